//! The `lmp-mcp` command.

use std::process::ExitCode;

use clap::Parser;

#[global_allocator]
static ALLOCATOR: lmp_tree::Watched<mimalloc::MiMalloc> = lmp_tree::Watched(mimalloc::MiMalloc);

/// Serves LMP over the Model Context Protocol.
#[derive(Parser)]
#[command(name = "lmp-mcp", version)]
struct Cli {
    #[command(flatten)]
    options: lmp_mcp::Options,
}

fn main() -> ExitCode {
    if let Err(error) = lmp_trust::keys::refuse_key_text(std::env::args_os()) {
        eprintln!("error: {error}");
        return ExitCode::from(2);
    }
    match lmp_mcp::serve(&Cli::parse().options) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {}", lmp_report::plain(&error.to_string()));
            ExitCode::from(2)
        }
    }
}
