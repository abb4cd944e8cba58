//! `lmp init --ci`: writes the workflow that runs `lmp ci`.

use std::fmt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use lmp_engine::Workspace;
use lmp_forge::{Archive, Forge, GITLAB_PIPELINE, Workflow};
use lmp_trust::disk::{self, Readers};
use serde::Serialize;

#[derive(clap::Args)]
pub struct WorkflowArgs {
    /// Write the workflow that judges pull requests on this forge
    #[arg(long, value_name = "FORGE", value_enum, conflicts_with = "uninstall")]
    ci: Option<Forge>,
    /// Where CI's runners download the release archive of this version
    #[arg(long, value_name = "URL", requires = "ci", requires = "archive_sha256")]
    archive: Option<String>,
    /// That archive's checksum, which pins it
    #[arg(long, value_name = "HEX", requires = "archive")]
    archive_sha256: Option<String>,
}

/// Made before anything is written, so that bad flags change nothing.
pub struct Plan {
    forge: Forge,
    top: PathBuf,
    workflow: Workflow,
    has_archive: bool,
}

#[derive(Serialize)]
pub struct Written {
    path: &'static str,
    status: Status,
    /// What is left for a person to do.
    next: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
enum Status {
    Written,
    Unchanged,
    /// Another text is there, and stays.
    Conflict,
}

impl WorkflowArgs {
    pub fn plan(&self, workspace: &Workspace) -> Result<Option<Plan>> {
        let Some(forge) = self.ci else { return Ok(None) };
        let git = workspace.git()?.context("--ci needs a Git repository; run `git init` first")?;
        let given = self.archive.as_deref().zip(self.archive_sha256.as_deref());
        let archive = given.map(|(url, sha256)| Archive::new(url, sha256)).transpose()?;
        let workflow = Workflow::new(forge, &archive.unwrap_or_default(), git.prefix())?;
        Ok(Some(Plan { forge, top: git.top().to_owned(), workflow, has_archive: given.is_some() }))
    }
}

impl Plan {
    pub fn write(self) -> Result<Written> {
        let Workflow { path, text } = self.workflow;
        let status = write_if_absent(&self.top.join(path), &text)?;
        let mut next = Vec::new();
        if status == Status::Conflict {
            next.push(format!("to write it anew, move {path} away and run this again"));
        } else if !self.has_archive {
            next.push(format!("set LMP_ARCHIVE_URL and LMP_ARCHIVE_SHA256 in {path}"));
        }
        if self.forge == Forge::Gitlab {
            let (pipeline, including) = GITLAB_PIPELINE;
            write_if_absent(&self.top.join(pipeline), including)?;
            let text = std::fs::read(self.top.join(pipeline)).context(pipeline)?;
            if !String::from_utf8_lossy(&text).contains(path) {
                next.push(format!("add `- local: {path}` under `include:` in {pipeline}"));
            }
        }
        next.push(
            "list who may approve by review, as `approvers` under [review] in the policy".into(),
        );
        next.push("require the `lmp` job, and a maintainer's review of the workflow".into());
        Ok(Written { path, status, next })
    }
}

fn write_if_absent(path: &Path, text: &str) -> Result<Status> {
    if path.symlink_metadata().is_err() {
        disk::write_new(path, text.as_bytes(), Readers::Anyone)?;
        return Ok(Status::Written);
    }
    let is_same = std::fs::read_to_string(path).is_ok_and(|old| old.lines().eq(text.lines()));
    Ok(if is_same { Status::Unchanged } else { Status::Conflict })
}

impl Written {
    pub fn is_conflict(&self) -> bool {
        self.status == Status::Conflict
    }
}

impl fmt::Display for Written {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let what = match self.status {
            Status::Written => "Wrote the workflow",
            Status::Unchanged => "The workflow is in place",
            Status::Conflict => "Left a different workflow as it is",
        };
        writeln!(f, "{what}: {}", self.path)?;
        self.next.iter().try_for_each(|step| writeln!(f, "  next: {step}"))
    }
}
