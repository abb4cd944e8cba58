//! `lmp ci`: judges a job's commit, and reports to its forge.

use std::fs::OpenOptions;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use lmp_engine::{Keep, Request, Settings, Workspace};
use lmp_evidence::{CiRecord, Evidence, ScopeKind};
use lmp_forge::{Checkout, Forge, Job};
use lmp_report::{Format, Options};

use crate::exit::Exit;
use crate::progress::Progress;
use crate::project::{WorkspaceArg, absolute};
use crate::records::CODE_QUALITY_FILE;
use crate::{evaluate, output};

/// They are written beside the evidence.
const REPORTS: [(&str, Format); 4] = [
    ("report.html", Format::Html),
    ("report.md", Format::Markdown),
    ("report.sarif", Format::Sarif),
    (CODE_QUALITY_FILE, Format::Gitlab),
];

const NO_VERDICT: &str =
    "## LMP: No verdict\n\nThis commit could not be judged. The job's log says why.\n";

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    workspace: WorkspaceArg,
    /// Where to keep the evidence and the reports [default: .lending-mind/artifacts]
    #[arg(long, value_name = "DIR")]
    artifact_dir: Option<PathBuf>,
    /// Write no comment on the pull request
    #[arg(long)]
    no_comment: bool,
    /// Print the evidence document
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Result<Exit> {
    let workspace = args.workspace.open()?;
    let git = workspace.git()?.context("this is no Git repository; check it out with Git first")?;
    let head = git.head()?.context("the repository has no commit; check out the job's")?;
    let parents = git.parents(&head)?.iter().map(ToString::to_string).collect();
    let job = Job::from_env(Checkout { commit: head.to_string(), parents })?;
    let comment = |markdown: &str| {
        if !args.no_comment {
            warn_of(job.comment(git.prefix(), markdown).context("no comment was written"));
        }
    };
    // The comment on an earlier commit must not pass for this one's.
    let evidence = judge(&job, &workspace, &args).inspect_err(|_| comment(NO_VERDICT))?;

    let options = Options { workspace_folder: git.prefix().to_owned(), color: output::has_color() };
    let format = match job.forge() {
        _ if args.json => Format::Json,
        Forge::Github => Format::Github,
        Forge::Gitlab | Forge::Gitea => Format::Text,
    };
    output::with_stdout(|out| lmp_report::write(out, &evidence, format, &options))
        .map_err(|error| Exit::ERROR.because(error))?;

    // The verdict is out, and nothing that fails from here on changes it.
    warn_of(write_reports(&evidence, workspace.root(), &options));
    let markdown = render(&evidence, Format::Markdown, &options);
    warn_of(write_summary(&markdown));
    comment(&markdown);
    Ok(Exit(evidence.exit_code()))
}

fn judge(job: &Job, workspace: &Workspace, args: &Args) -> Result<Evidence> {
    let (forge, repository) = (job.forge().name().to_owned(), job.repository().to_owned());
    let mut ci = CiRecord { forge, repository, ..CiRecord::default() };
    match job.pull_request() {
        Ok(pull_request) => ci.pull_request = pull_request,
        Err(error) => ci.error = Some(error.to_string()),
    }
    let (base, folder) = (job.base(), args.artifact_dir.as_deref().map(absolute).transpose()?);
    let request = Request {
        scope: if base.is_some() { ScopeKind::Changed } else { ScopeKind::Workspace },
        base,
        // What was reviewed and will be merged, whatever earlier steps did to the files.
        revision: Some("HEAD".to_owned()),
        ci: Some(ci),
        // A runner's cache may have been filled by another branch's job.
        use_cache: false,
        run_checks: true,
        keep: folder.map_or(Keep::InWorkspace, Keep::In),
        ..Request::new(workspace.clone())
    };
    Ok(evaluate::start(Settings::default())?.evaluate(&request, &Progress::new())?)
}

fn write_reports(evidence: &Evidence, root: &Path, options: &Options) -> Result<()> {
    // Without a place for the evidence, the run has said so already.
    let Some(stored) = &evidence.artifact_path else { return Ok(()) };
    REPORTS.into_iter().try_for_each(|(name, format)| {
        let (path, report) = (root.join(stored), render(evidence, format, options));
        Ok(lmp_trust::disk::write_atomically(&path.with_file_name(name), report.as_bytes())?)
    })
}

/// The job's own page, which a fork's job can write too.
fn write_summary(markdown: &str) -> Result<()> {
    let Some(path) = std::env::var_os("GITHUB_STEP_SUMMARY") else { return Ok(()) };
    let file = OpenOptions::new().create(true).append(true).open(path);
    file.and_then(|mut file| file.write_all(markdown.as_bytes()))
        .context("cannot write to GITHUB_STEP_SUMMARY")
}

fn render(evidence: &Evidence, format: Format, options: &Options) -> String {
    let mut report = Vec::new();
    lmp_report::write(&mut report, evidence, format, options).expect("memory takes any write");
    String::from_utf8_lossy(&report).into_owned()
}

fn warn_of(outcome: Result<()>) {
    if let Err(error) = outcome {
        output::log(format_args!("warning: {}", lmp_report::plain(&format!("{error:#}"))));
    }
}
