//! `lmp rule`: from an empty folder to a tested component.

mod build;
mod new;
mod run;
mod test;

use crate::exit::Exit;

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Try rules in Semgrep's syntax on some files, with no Mind or policy
    Run(run::Args),
    /// Start a working rule, with its cases and a copy of the SDK
    New(new::Args),
    /// Compile rules to components
    Build(build::Args),
    /// Run rules on their cases or samples
    Test(test::Args),
}

pub fn run(args: Args) -> anyhow::Result<Exit> {
    match args.command {
        Command::Run(args) => run::run(args),
        Command::New(args) => new::run(args),
        Command::Build(args) => build::run(args),
        Command::Test(args) => test::run(args),
    }
}
