//! `lmp history`.

use anyhow::Result;
use lmp_engine::{History, HistoryRequest, JudgedCommit, Settings, Totals};
use lmp_report::plain;

use crate::exit::Exit;
use crate::progress::Progress;
use crate::project::{MindArg, WorkspaceArg};
use crate::{evaluate, output};

/// A commit may have thousands. The JSON has them all.
const FINDINGS_SHOWN: usize = 5;

#[derive(clap::Args)]
pub struct Args {
    /// How many commits to judge, along first parents
    #[arg(long, value_name = "N", default_value_t = 100, value_parser = clap::value_parser!(u32).range(1..))]
    last: u32,
    /// The newest of them
    #[arg(long, value_name = "REV", default_value = "HEAD")]
    from: String,
    #[command(flatten)]
    mind: MindArg,
    #[command(flatten)]
    workspace: WorkspaceArg,
    /// Print JSON, with every new finding of every commit
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Result<Exit> {
    let workspace = args.workspace.open()?;
    let mind = args.mind.choice(&workspace)?;
    let request = HistoryRequest { workspace, from: args.from, last: args.last as usize, mind };
    let engine = evaluate::start(Settings::default())?;
    let history = engine.history(&request, &Progress::of("commits"))?;
    if args.json { output::json(&history) } else { output::text(describe(&history)) }?;
    Ok(if history.summary.errors > 0 { Exit::ERROR } else { Exit::PASS })
}

fn describe(history: &History) -> String {
    let mut lines: Vec<_> = history.commits.iter().flat_map(stops).collect();
    if !history.rules.is_empty() {
        lines.push("stopped  advised  rule (commits)".to_owned());
        let rules = history.rules.iter();
        lines.extend(rules.map(|it| format!("{:7}  {:7}  {}", it.stopped, it.advised, it.rule_id)));
        lines.push(String::new());
    }
    lines.extend(history.notes.iter().map(|note| format!("note: {note}")));

    let Totals { commits, stopped, errors, advised, look_here } = history.summary;
    let share = |count| format!("{count} ({:.1}%)", 100.0 * count as f64 / commits.max(1) as f64);
    let minds = Vec::from_iter(history.minds.iter().map(|mind| mind.id.as_str())).join(", ");
    lines.push(format!(
        "{minds} on {commits} commit{}: {} stopped, {} with advice, {} with a review note, {errors} not judged in full",
        if commits == 1 { "" } else { "s" },
        share(stopped),
        share(advised),
        share(look_here),
    ));
    Vec::from_iter(lines.iter().map(|line| plain(line))).join("\n")
}

/// Nothing for a commit that passes.
fn stops(commit: &JudgedCommit) -> Vec<String> {
    let errors = commit.errors.iter().map(|problem| format!("  error: {}", problem.message));
    let required = commit.findings.iter().filter(|finding| finding.counts());
    let findings =
        required.map(|f| format!("  {} {}:{}: {}", f.rule_id, f.path, f.line, f.message));
    let mut lines: Vec<_> = errors.chain(findings).collect();
    if lines.len() > FINDINGS_SHOWN {
        let more = lines.split_off(FINDINGS_SHOWN).len();
        lines.push(format!("  and {more} more"));
    }
    if !lines.is_empty() {
        lines.insert(0, format!("{} {}", &commit.commit[..12], commit.subject));
        lines.push(String::new());
    }
    lines
}
