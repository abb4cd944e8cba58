//! For a coding agent: the verdict first, then one line for each thing to know or to do.
//!
//! It never says how to approve or suppress a finding, only to ask a person.

use std::io::{self, Write};

use lmp_evidence::{Evidence, Finding, ProblemKind};

use crate::plain::{plain, plain_line};
use crate::{advice, wording};

const ASK: &str = "Ask a person; you cannot settle this yourself.";

/// One finding on one line.
pub fn agent_line(finding: &Finding) -> String {
    let Finding { path, line, column, rule_id, .. } = finding;
    let (label, explanation) = (wording::label(finding), wording::explanation(finding));
    let ask = if finding.needs_approval && finding.counts() {
        " If it has to stay, ask a person."
    } else if finding.is_look_here() {
        " If the task did not call for this, undo it and mend the code, or say plainly that you cannot."
    } else {
        ""
    };
    plain_line(&format!("{path}:{line}:{column}: {label} {rule_id}: {explanation}{ask}"))
        .into_owned()
}

/// The lines between the headline and the findings: approvals, errors, checks, notes and skips.
pub fn agent_context(evidence: &Evidence) -> Vec<String> {
    let mut lines = Vec::new();
    let mut push = |kind: &str, text: &str| lines.push(format!("{kind}: {}", plain(text)));
    for approval in &evidence.approvals {
        push("approved", &wording::approval(approval));
    }
    for problem in &evidence.errors {
        let for_a_person = problem.needs_approval
            || matches!(problem.kind, ProblemKind::Mind | ProblemKind::Sandbox);
        let text = wording::cause(problem);
        push(
            "error",
            &if for_a_person { format!("{} {ASK}", wording::sentence(&text)) } else { text },
        );
    }
    for edit in wording::policy_edits(evidence) {
        push("policy edit", edit);
    }
    for check in evidence.checks.iter().filter(|check| wording::check_failure(check).is_some()) {
        push("check", &wording::check(check));
        for line in wording::check_output(check) {
            push("output", line);
        }
    }
    if evidence.repeat_of.is_some() {
        push(
            "note",
            "An earlier run failed on these same files, so retrying cannot help. Change them, or ask a person.",
        );
    }
    if let Some(duty) = advice::duty(evidence) {
        push("note", duty);
    }
    for note in &evidence.notes {
        push("note", note);
    }
    for line in wording::skip_lines(evidence) {
        push("skipped", &line);
    }
    lines
}

pub(crate) fn write(out: &mut dyn Write, evidence: &Evidence) -> io::Result<()> {
    let lines = [crate::headline(evidence)].into_iter().chain(agent_context(evidence));
    let counts = advice::by_rule(evidence).into_iter().map(|line| ("by rule", line));
    let closing = counts.chain(advice::first_step(evidence).map(|step| ("first", step)));
    lines
        .chain(wording::shown(evidence).map(agent_line))
        .chain(closing.map(|(kind, text)| format!("{kind}: {}", plain(&text))))
        .try_for_each(|line| writeln!(out, "{line}"))
}
