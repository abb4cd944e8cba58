//! `lmp rule`: from an empty folder to a tested component.

mod build;
mod new;
mod test;

use crate::exit::Exit;

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Start a working rule, with its cases and a copy of the SDK
    New(new::Args),
    /// Compile rules to components
    Build(build::Args),
    /// Build rules, and run their cases in the sandbox
    Test(test::Args),
}

pub fn run(args: Args) -> anyhow::Result<Exit> {
    match args.command {
        Command::New(args) => new::run(args),
        Command::Build(args) => build::run(args),
        Command::Test(args) => test::run(args),
    }
}
