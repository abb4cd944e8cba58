//! Annotations, as workflow commands for GitHub Actions.
//!
//! GitHub shows only the first ten of each level, so the order of the findings matters.

use std::io::{self, Write};

use lmp_evidence::{CheckStatus, Evidence, Finding, FindingStatus};

use crate::plain::{plain, plain_lines};
use crate::{Options, advice, wording};

pub(crate) fn write(out: &mut dyn Write, evidence: &Evidence, options: &Options) -> io::Result<()> {
    for approval in &evidence.approvals {
        annotate(
            out,
            "notice",
            &[("title", "LMP: approval used")],
            &plain(&wording::approval(approval)),
        )?;
    }
    for edit in wording::policy_edits(evidence) {
        writeln!(out, "policy edit: {}", plain(edit))?;
    }
    for problem in &evidence.errors {
        let title = format!("LMP: {}", problem.kind.state());
        let file = problem.path.as_ref().map(|path| options.in_repository(path));
        let properties =
            file.iter().map(|file| ("file", file.as_str())).chain([("title", title.as_str())]);
        annotate(out, "error", &Vec::from_iter(properties), &plain(&wording::problem(problem)))?;
    }
    for check in &evidence.checks {
        let summary = wording::check(check);
        if check.status == CheckStatus::Passed {
            writeln!(out, "check: {}", plain(&summary))?;
            continue;
        }
        let level = if check.required { "error" } else { "warning" };
        let message = format!("{}\n{}", plain(&summary), wording::check_output(check).join("\n"));
        annotate(out, level, &[("title", "LMP: check")], &plain_lines(&message))?;
    }
    for finding in wording::shown(evidence) {
        annotate_finding(out, finding, options)?;
    }
    let closing = [
        ("note", evidence.notes.clone()),
        ("skipped", wording::skip_lines(evidence)),
        ("by rule", advice::by_rule(evidence)),
        ("first", Vec::from_iter(advice::first_step(evidence))),
        ("help", advice::ways_forward(evidence)),
    ];
    for (kind, lines) in closing {
        lines.iter().try_for_each(|line| writeln!(out, "{kind}: {}", plain(line)))?;
    }
    writeln!(out, "{}", crate::headline(evidence))
}

fn annotate_finding(out: &mut dyn Write, finding: &Finding, options: &Options) -> io::Result<()> {
    let level = match finding.status {
        _ if finding.counts() => "error",
        FindingStatus::New => "warning",
        _ => "notice",
    };
    let file = options.in_repository(&finding.path);
    let title = format!("{} ({})", finding.rule_id, wording::label(finding));
    let [line, end_line, column, end_column] =
        [finding.line, finding.end_line, finding.column, finding.end_column]
            .map(|number| number.to_string());
    let mut properties = vec![("file", file.as_str()), ("line", &line), ("endLine", &end_line)];
    // GitHub takes columns only within one line.
    if finding.line == finding.end_line {
        properties.extend([("col", column.as_str()), ("endColumn", &end_column)]);
    }
    properties.push(("title", &title));
    // The log shows the message without its properties.
    let message = format!("{file}:{line}:{column}: {}", wording::explanation(finding));
    annotate(out, level, &properties, &plain(&message))
}

/// `message` is already plain, and may have several lines.
fn annotate(
    out: &mut dyn Write,
    level: &str,
    properties: &[(&str, &str)],
    message: &str,
) -> io::Result<()> {
    let property = |(name, value): &(&str, &str)| {
        format!("{name}={}", escape(&plain(value)).replace(':', "%3A").replace(',', "%2C"))
    };
    let properties = Vec::from_iter(properties.iter().map(property)).join(",");
    writeln!(out, "::{level} {properties}::{}", escape(message))
}

fn escape(text: &str) -> String {
    text.replace('%', "%25").replace('\n', "%0A")
}
