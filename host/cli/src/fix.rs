//! `lmp fix`.

use std::fmt::Write;
use std::path::{Path, PathBuf};

use anyhow::Result;
use lmp_engine::{Caller, FixedFile, Keep, Request, Settings};
use lmp_evidence::{Evidence, ScopeKind};
use lmp_report::plain;

use crate::exit::Exit;
use crate::progress::Progress;
use crate::project::{MindArg, WorkspaceArg, resolve_path};
use crate::{evaluate, output};

#[derive(clap::Args)]
pub struct Args {
    /// Files and folders to fix [default: all]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    mind: MindArg,
    #[command(flatten)]
    workspace: WorkspaceArg,
    /// Fix only the findings that the change brings
    #[arg(long)]
    changed_only: bool,
    /// The revision to compare with; implies --changed-only
    #[arg(long, value_name = "REV")]
    base: Option<String>,
    /// Show the edits as a diff, and write nothing
    #[arg(long)]
    dry_run: bool,
}

pub fn run(args: Args) -> Result<Exit> {
    let root = args.workspace.open()?;
    let is_change = args.changed_only || args.base.is_some();
    let request = Request {
        caller: Caller::Person,
        paths: args.paths.iter().map(|path| resolve_path(path, &root)).collect::<Result<_>>()?,
        mind: args.mind.choice(&root)?,
        scope: if is_change { ScopeKind::Changed } else { ScopeKind::Workspace },
        base: args.base,
        keep: Keep::Nowhere,
        ..Request::new(root)
    };
    let evidence = evaluate::start(Settings::default())?.evaluate(&request, &Progress::new())?;
    if let Some(problem) = evidence.errors.first() {
        return Err(Exit(evidence.exit_code())
            .because(anyhow::anyhow!("nothing was fixed: {}", problem.message)));
    }
    let (text, all_applied) = apply(&evidence, &request.workspace, args.dry_run)?;
    output::text(text)?;
    Ok(if all_applied { Exit::PASS } else { Exit::FAILED })
}

/// Says what was done, and whether every file could be fixed.
pub fn apply(evidence: &Evidence, workspace: &Path, dry_run: bool) -> Result<(String, bool)> {
    let (mut text, mut fixed, mut refused) = (String::new(), 0, 0);
    for FixedFile { path, fixes, outcome } in lmp_engine::fixed_files(evidence, workspace) {
        match outcome {
            Ok(rewrite) if dry_run => {
                let diff = similar::TextDiff::from_lines(&rewrite.before, &rewrite.after);
                write!(
                    text,
                    "{}",
                    diff.unified_diff().header(&format!("a/{path}"), &format!("b/{path}"))
                )?;
            }
            Ok(rewrite) => lmp_trust::write_atomically(&workspace.join(&path), &rewrite.bytes)?,
            Err(why) => {
                writeln!(text, "{} is left as it was: {}", plain(&path), plain(&why))?;
                refused += 1;
                continue;
            }
        }
        fixed += fixes;
    }
    let (verb, noun) = (
        if dry_run { "Would fix" } else { "Fixed" },
        if fixed == 1 { "finding" } else { "findings" },
    );
    write!(text, "{verb} {fixed} {noun}.")?;
    Ok((text, refused == 0))
}
