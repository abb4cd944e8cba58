//! A comment for a pull request.
//!
//! Every forge has references and commands of its own, and no escape stops them all. So text that
//! is not ours stands only in code spans and indented code blocks, and never starts a line.

use std::io::{self, Write};

use lmp_evidence::{CheckRecord, Evidence, Finding, FindingStatus, ProblemKind};

use crate::plain::{plain, plain_line};
use crate::{Options, advice, limits, wording};

pub(crate) fn write(out: &mut dyn Write, evidence: &Evidence, options: &Options) -> io::Result<()> {
    writeln!(out, "## LMP: {}\n", wording::title(evidence.state))?;
    writeln!(out, "{}\n", code(&wording::headline(evidence)))?;
    let findings = |wanted: fn(&Finding) -> bool| {
        let shown = wording::shown(evidence).filter(move |finding| wanted(finding));
        shown.map(move |finding| describe(finding, options))
    };
    let errors = evidence.errors.iter().map(wording::problem);
    section(out, "Errors", errors.map(|error| wrapped(&error)))?;
    section(out, "Look here", findings(Finding::is_look_here))?;
    section(out, "To fix", findings(|finding| finding.counts() && !finding.needs_approval))?;
    section(out, "Checks", evidence.checks.iter().map(check))?;
    let edits = wording::policy_edits(evidence).iter();
    section(out, "Edits of the policy", edits.map(|edit| wrapped(edit)))?;
    section(out, "Awaiting approval", findings(|f| f.counts() && f.needs_approval))?;
    how_to_approve(out, evidence)?;
    let approvals = evidence.approvals.iter().map(wording::approval);
    section(out, "Approved", approvals.map(|approval| wrapped(&approval)))?;
    section(out, "Advice", findings(|finding| !finding.counts() && !finding.is_look_here()))?;
    let skips = wording::skip_lines(evidence).into_iter().map(|line| format!("skipped: {line}"));
    section(out, "Notes", evidence.notes.iter().cloned().chain(skips).map(|note| wrapped(&note)))?;

    let pull = evidence.ci.as_ref().and_then(|ci| ci.pull_request.as_ref());
    let commit = pull.map(|pull| &pull.head).or(evidence.workspace.revision.as_ref());
    let commit = commit.map(|id| format!(" at {}", code(&format!("{id:.12}"))));
    writeln!(out, "Judged {}{}.", code(&wording::subject(evidence)), commit.unwrap_or_default())
}

/// As many entries as fit its share, so that no section crowds out another.
fn section(
    out: &mut dyn Write,
    title: &str,
    mut entries: impl Iterator<Item = String>,
) -> io::Result<()> {
    let mut text = String::new();
    while let Some(entry) = entries.next() {
        if text.len() + entry.len() > limits::COMMENT_SECTION_BYTES {
            let more = wording::number(1 + entries.count());
            text += &format!("And {more} more, in the job's log and evidence.\n\n");
            break;
        }
        text += &entry;
    }
    if text.is_empty() { Ok(()) } else { write!(out, "### {title}\n\n{text}") }
}

fn describe(finding: &Finding, options: &Options) -> String {
    let Finding { rule_id, message, expected, observed, remediation, .. } = finding;
    let place = format!("{}:{}", options.in_repository(&finding.path), finding.line);
    let status = match finding.status {
        FindingStatus::New => String::new(),
        _ => format!(" ({})", wording::label(finding)),
    };
    let mut facts = match lmp_evidence::is_review_rule(rule_id) {
        true => vec![("", message), ("before: ", expected), ("after:  ", observed)],
        false => vec![("", message), ("found: ", observed), ("fix:   ", remediation)],
    };
    facts.extend(finding.suppression.iter().map(|reason| ("lmp-allow: ", reason)));
    facts.retain(|(_, text)| !text.is_empty());
    let lines = facts.into_iter().map(|(name, text)| format!("{name}{text}"));
    format!("**{}**{status} at {}\n\n{}", code(rule_id), code(&place), block(lines))
}

fn check(check: &CheckRecord) -> String {
    let output = wording::check_output(check);
    let end = &output[output.len().saturating_sub(limits::COMMENT_BLOCK_LINES)..];
    format!("{}\n\n{}", code(&wording::check(check)), block(end.iter()))
}

fn how_to_approve(out: &mut dyn Write, evidence: &Evidence) -> io::Result<()> {
    let awaits = |finding: &Finding| finding.counts() && finding.needs_approval;
    let has_edit = evidence.errors.iter().any(|problem| problem.kind == ProblemKind::Policy);
    let has_finding = evidence.findings.iter().any(awaits);
    let mut steps = Vec::new();
    if let Some(ci) = evidence.ci.as_ref().filter(|ci| !ci.approvers.is_empty()) {
        if has_finding || (has_edit && ci.policy_edits) {
            steps.push(format!(
                "An approving review of this commit settles what awaits approval. It must be by one of {}, and not by the author. Then run the job again, if it does not start by itself.",
                code(&ci.approvers.join(", "))
            ));
        }
        if evidence.findings.iter().any(|finding| finding.counts() && !finding.needs_approval) {
            steps.push(
                "No review settles what is to be fixed. To ask for an exception, put a comment `lmp-allow RULE: reason` above the code.".into(),
            );
        }
        if has_edit && !ci.policy_edits {
            steps.push("A review does not settle the edit of the policy: that takes a key.".into());
        }
    }
    if has_finding && evidence.workspace.policy_digest.is_some() {
        let command = code(&advice::approval_command(evidence).replace('`', ""));
        steps.push(format!(
            "The holder of an approver's key can run {command} and commit the result."
        ));
    }
    let steps = steps.into_iter().map(|step| step + "\n\n");
    section(out, "How to approve", steps)
}

fn code(text: &str) -> String {
    let text = clipped(&plain(text));
    let longest = text.split(|char| char != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest + 1);
    let padding = if longest > 0 || text.is_empty() { " " } else { "" };
    format!("{fence}{padding}{text}{padding}{fence}")
}

/// It has no fence for its text to close, and must follow a blank line outside any list.
fn block(lines: impl Iterator<Item = impl AsRef<str>>) -> String {
    let line = |line: &str| format!("    {}\n", clipped(&plain_line(line)));
    let lines = lines.take(limits::COMMENT_BLOCK_LINES).map(|text| line(text.as_ref()));
    lines.collect::<String>() + "\n"
}

/// Prose in a block, which no forge wraps by itself.
fn wrapped(text: &str) -> String {
    let mut lines = vec![String::new()];
    for word in text.split_inclusive(' ') {
        match lines.last_mut() {
            Some(line) if line.is_empty() || line.len() + word.len() <= limits::COMMENT_WIDTH => {
                line.push_str(word);
            }
            _ => lines.push(word.to_owned()),
        }
    }
    block(lines.iter().map(|line| line.trim_end()))
}

fn clipped(text: &str) -> String {
    let end = text.floor_char_boundary(limits::COMMENT_LINE_BYTES);
    if end < text.len() { format!("{}…", &text[..end]) } else { text.to_owned() }
}
