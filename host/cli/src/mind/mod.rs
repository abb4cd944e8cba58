//! `lmp mind`: three groups of subcommands under one name.

mod author;
mod distribute;
mod inspect;
pub mod locate;
mod package;
mod vendor;

use crate::exit::Exit;

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    #[command(flatten)]
    Author(author::Command),
    #[command(flatten)]
    Package(package::Command),
    #[command(flatten)]
    Distribute(distribute::Command),
}

pub fn run(args: Args) -> anyhow::Result<Exit> {
    match args.command {
        Command::Author(command) => author::run(command),
        Command::Package(command) => package::run(command),
        Command::Distribute(command) => distribute::run(command),
    }
}
