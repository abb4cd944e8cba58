//! `lmp evaluate`.

use std::io;
use std::path::{Path, PathBuf};

use anyhow::Result;
use lmp_engine::{Caller, Engine, Keep, Request, Settings};
use lmp_evidence::{Evidence, Mode, ScopeKind};
use lmp_report::Format;

use crate::exit::Exit;
use crate::output;
use crate::progress::Progress;
use crate::project::{MindArg, WorkspaceArg, absolute, resolve_path};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    target: TargetArgs,
    /// enforced, advisory (exit 0 on needs_revision) or audit (advisory, and shows old findings too)
    #[arg(long)]
    mode: Option<Mode>,
    /// Judge only what is staged, as it is in the index
    #[arg(long, conflicts_with = "changed_only")]
    staged_only: bool,
    #[command(flatten)]
    format: FormatArg,
    /// Where to keep the evidence [default: .lending-mind/artifacts]
    #[arg(long, value_name = "DIR")]
    artifact_dir: Option<PathBuf>,
    /// Neither use nor store cached results
    #[arg(long)]
    no_cache: bool,
    /// Start rules without their triggers' shortcuts: slower, and the findings should be the same
    #[arg(long)]
    no_shortcuts: bool,
    /// How many files to work on at once [default: one for each core]
    #[arg(long, short, value_name = "N", value_parser = clap::value_parser!(u16).range(1..))]
    jobs: Option<u16>,
    /// Also run the declared commands, in a sandbox
    #[arg(long)]
    run_checks: bool,
    /// Earlier evidence, signed by a trusted attester, that the commands passed on these bytes
    #[arg(long, value_name = "FILE")]
    attestation: Vec<PathBuf>,
    /// Try out an edited policy, in advisory mode
    #[arg(long)]
    preview_policy: bool,
}

#[derive(clap::Args)]
pub struct TargetArgs {
    /// Files and folders to judge [default: all]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    mind: MindArg,
    #[command(flatten)]
    workspace: WorkspaceArg,
    /// Judge only what differs from the base: commits, staged, unstaged and untracked files
    #[arg(long)]
    changed_only: bool,
    /// The revision to compare with; implies --changed-only [default: the policy's, else HEAD]
    #[arg(long, value_name = "REV")]
    base: Option<String>,
}

#[derive(clap::Args)]
pub struct FormatArg {
    /// Print the evidence document; short for --format json
    #[arg(long, conflicts_with = "format")]
    json: bool,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

pub fn run(args: Args) -> Result<Exit> {
    let target = args.target.request()?;
    let request = Request {
        mode: args.mode,
        scope: if args.staged_only { ScopeKind::Staged } else { target.scope },
        preview_policy: args.preview_policy,
        use_cache: !args.no_cache,
        shortcuts: !args.no_shortcuts,
        run_checks: args.run_checks,
        attestations: args.attestation,
        keep: args
            .artifact_dir
            .as_deref()
            .map(absolute)
            .transpose()?
            .map_or(Keep::InWorkspace, Keep::In),
        ..target
    };
    let engine = start(Settings { jobs: args.jobs.map(usize::from), ..Settings::default() })?;
    let render = |evidence: &Evidence| args.format.render(evidence, &request.workspace);
    let (evidence, report) = engine.evaluate_and(&request, &Progress::new(), render)?;
    print(report)?;
    let exit = Exit(evidence.exit_code());
    // The process is about to end, and frees them faster than their destructors would.
    std::mem::forget((engine, evidence));
    Ok(exit)
}

pub fn start(settings: Settings) -> Result<Engine> {
    Engine::new(settings).map_err(|error| Exit::ERROR.because(error))
}

impl TargetArgs {
    pub fn request(self) -> Result<Request> {
        let root = self.workspace.open()?;
        let is_change = self.changed_only || self.base.is_some();
        Ok(Request {
            caller: Caller::Person,
            paths: self
                .paths
                .iter()
                .map(|path| resolve_path(path, &root))
                .collect::<Result<_>>()?,
            mind: self.mind.choice(&root)?,
            scope: if is_change { ScopeKind::Changed } else { ScopeKind::Workspace },
            base: self.base,
            ..Request::new(root)
        })
    }
}

impl FormatArg {
    pub fn print(&self, evidence: &Evidence, workspace: &Path) -> Result<()> {
        print(self.render(evidence, workspace))
    }

    fn render(&self, evidence: &Evidence, workspace: &Path) -> io::Result<Vec<Vec<u8>>> {
        let format = if self.json { Format::Json } else { self.format };
        let mut options = lmp_report::Options { color: output::has_color(), ..Default::default() };
        if matches!(format, Format::Sarif | Format::Github | Format::Gitlab | Format::Markdown)
            && let Ok(workspace) = lmp_scope::Workspace::open(workspace)
            && let Some(git) = workspace.git()
        {
            options.workspace_folder = git.prefix().to_owned();
        }
        lmp_report::render(evidence, format, &options)
    }
}

fn print(report: io::Result<Vec<Vec<u8>>>) -> Result<()> {
    output::with_stdout(|out| report?.iter().try_for_each(|piece| out.write_all(piece)))
        .map_err(|error| Exit::ERROR.because(error))
}
