//! The `lmp` command.

mod approvals;
mod approve;
mod cases;
mod ci;
mod completions;
mod dashboard;
mod doctor;
mod evaluate;
mod evidence;
mod exit;
mod fix;
mod guidance;
mod history;
mod hook;
mod init;
mod key;
mod logging;
mod mcp;
mod mind;
mod output;
mod policy;
mod progress;
mod project;
mod records;
mod rule;
mod tree;
mod trust;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

use crate::exit::Exit;

#[global_allocator]
static ALLOCATOR: lmp_tree::Watched<mimalloc::MiMalloc> = lmp_tree::Watched(mimalloc::MiMalloc);

/// Judges code changes against a team's signed rules, and leaves evidence that anyone can replay.
#[derive(Parser)]
#[command(name = "lmp", version, after_help = exit::HELP)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// Say on standard error where the time went, and why a file or rule was skipped [also: LMP_LOG=info|debug|trace]
    #[arg(long, global = true)]
    verbose: bool,
}

#[derive(Subcommand)]
enum Command {
    /// Judge a workspace or a change
    Evaluate(evaluate::Args),
    /// Judge a CI job's commit, run the checks, and report to the pull request
    Ci(ci::Args),
    /// Show what the policy would have stopped in recent commits
    History(history::Args),
    /// Apply the safe fixes of a workspace's or a change's findings
    Fix(fix::Args),
    /// Print the guidance for an agent
    Instructions(guidance::InstructionsArgs),
    /// Show a rule's source, guidance and enforcement
    Explain(guidance::ExplainArgs),
    /// Print the tree that rules see for a file
    Tree(tree::Args),
    /// Adopt LMP in a project, and wire up agent hosts
    Init(init::Args),
    /// Check the Minds, trust, Git, hooks and MCP server of a project
    Doctor(doctor::Args),
    /// Answer a hook of Git or of an agent host
    Hook(hook::Args),
    /// Serve the Model Context Protocol
    #[command(version)]
    Mcp(mcp::Args),
    /// Sign a person's acceptance of a finding or of a policy change
    Approve(approve::Args),
    /// List the exceptions that were granted: who, when, what and why
    Approvals(approvals::Args),
    /// Make signing keys
    Key(key::Args),
    /// Say which keys are trusted, and for what
    Trust(trust::Args),
    /// Write, build and test rules
    Rule(rule::Args),
    /// Write, sign, inspect and distribute Minds
    Mind(mind::Args),
    /// Verify, replay and read the records of earlier runs
    Evidence(evidence::Args),
    /// Print one page that sums up the evidence of many repositories
    Dashboard(dashboard::Args),
    /// Print shell completions or the manual page
    Completions(completions::Args),
}

fn main() -> ExitCode {
    if let Err(error) = lmp_trust::keys::refuse_key_text(std::env::args_os()) {
        return Exit::report(&error.into()).into();
    }
    let Cli { command, verbose } = Cli::parse();
    if let Err(error) = logging::start(verbose) {
        return Exit::report(&error).into();
    }
    let outcome = match command {
        Command::Evaluate(args) => evaluate::run(args),
        Command::Ci(args) => ci::run(args),
        Command::History(args) => history::run(args),
        Command::Fix(args) => fix::run(args),
        Command::Instructions(args) => guidance::instructions(args),
        Command::Explain(args) => guidance::explain(args),
        Command::Tree(args) => tree::run(args),
        Command::Init(args) => init::run(args),
        Command::Doctor(args) => doctor::run(args),
        Command::Hook(args) => hook::run(args),
        Command::Mcp(args) => mcp::run(args),
        Command::Approve(args) => approve::run(args),
        Command::Approvals(args) => approvals::run(args),
        Command::Key(args) => key::run(args),
        Command::Trust(args) => trust::run(args),
        Command::Rule(args) => rule::run(args),
        Command::Mind(args) => mind::run(args),
        Command::Evidence(args) => evidence::run(args),
        Command::Dashboard(args) => dashboard::run(args),
        Command::Completions(args) => completions::run(args),
    };
    outcome.unwrap_or_else(|error| Exit::report(&error)).into()
}
