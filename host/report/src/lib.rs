//! Renders LMP evidence for people, agents and CI.
//!
//! A report is a function of the evidence alone, so a stored run renders like a fresh one, less
//! its source excerpts. Text from files, rules and Minds is untrusted, and stays text in each.

mod advice;
mod agent;
mod dashboard;
mod exception;
mod github;
mod gitlab;
mod html;
mod limits;
mod markdown;
mod plain;
mod sarif;
mod text;
mod wording;

use std::io::{self, Write};

use lmp_evidence::{Evidence, Pieces};

pub use agent::{agent_context, agent_line};
pub use dashboard::Dashboard;
pub use exception::Exception;
pub use html::write_dashboard;
pub use plain::{plain, plain_line, write_json};
pub use wording::shown;

pub fn write(
    out: &mut dyn Write,
    evidence: &Evidence,
    format: Format,
    options: &Options,
) -> io::Result<()> {
    match format {
        Format::Text => text::write(out, evidence, options.color),
        Format::Json => write_json(out, evidence),
        Format::Agent => agent::write(out, evidence),
        Format::Sarif => sarif::write(out, evidence, options),
        Format::Github => github::write(out, evidence, options),
        Format::Gitlab => gitlab::write(out, evidence, options),
        Format::Markdown => markdown::write(out, evidence, options),
        Format::Html => html::write(out, evidence),
    }
}

/// The same in memory, in pieces, with no second copy of a large document.
pub fn render(evidence: &Evidence, format: Format, options: &Options) -> io::Result<Vec<Vec<u8>>> {
    if format == Format::Json {
        return plain::json(evidence);
    }
    let mut report = Pieces::default();
    write(&mut report, evidence, format, options).map(|()| report.into_vec())
}

/// The state, the counts and any overrides, on one plain line.
pub fn headline(evidence: &Evidence) -> String {
    plain(&wording::headline(evidence)).into_owned()
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
pub enum Format {
    /// For a person at a terminal
    #[default]
    Text,
    /// The evidence document
    Json,
    /// One line per finding, for a coding agent
    Agent,
    /// SARIF 2.1.0, for code scanning
    Sarif,
    /// Annotations for GitHub Actions
    Github,
    /// A Code Quality report for GitLab
    Gitlab,
    /// A comment for a pull request
    Markdown,
    /// One self-contained page for a reviewer
    Html,
}

#[derive(Debug, Clone, Default)]
pub struct Options {
    /// Colours `text`. For a terminal only.
    pub color: bool,
    /// The workspace's folder within its repository, with `/`; empty if it is the root. A forge
    /// resolves paths from the repository's root.
    pub workspace_folder: String,
}

impl Options {
    fn in_repository(&self, path: &str) -> String {
        match self.workspace_folder.trim_end_matches('/') {
            "" => path.to_owned(),
            folder => format!("{folder}/{path}"),
        }
    }
}
