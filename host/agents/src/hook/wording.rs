//! What hooks say. An agent may read any of it, so none of it says how to approve or suppress.

use std::fmt::Write;

use lmp_evidence::{Evidence, Finding, Problem, ProblemKind};
use lmp_report::{agent_line, plain_line};

use super::faults::Faults;
use crate::limits;

pub const POLICY_SWAPPED: &str = "LMP: the policy was edited during this session, and the work was judged by the \
    edited one. Review .lending-mind and commit it; from then on, an edit needs approval.";

pub fn send_back(evidence: &Evidence, own: &Faults, awaiting: &Faults, last: bool) -> String {
    let mut text = format!(
        "LMP: {}. Fix {} in your work, then finish again.\n{}",
        evidence.state,
        count(own),
        list(own)
    );
    if own.errors.iter().any(|problem| problem.kind == ProblemKind::Mind) {
        text.push_str("If you changed .lending-mind, undo that. Otherwise ask a person.\n");
    }
    if !awaiting.is_empty() {
        writeln!(
            text,
            "Apart from that, ask a person about {} that only they can settle.",
            count(awaiting)
        )
        .ok();
    }
    text.push_str(match last {
        true => "This is the last try. If you cannot fix it, tell the person what is still failing, and why.",
        false => "Do not work around a rule. If one seems wrong, ask a person.",
    });
    text
}

pub fn given_up(evidence: &Evidence, own: &Faults) -> String {
    format!(
        "LMP stopped sending the agent back, as it made no progress. The state is still {}, with {}:\n{}{}",
        evidence.state,
        count(own),
        list(own),
        pointer(evidence)
    )
}

pub fn uncounted(evidence: &Evidence, own: &Faults, cause: &anyhow::Error) -> String {
    format!(
        "LMP: {}, with {}. The agent is not sent back, as its tries cannot be counted: {}\n{}",
        evidence.state,
        count(own),
        plain_line(&cause.to_string()),
        list(own)
    )
}

pub fn after_edit(findings: Vec<&Finding>) -> String {
    let news = Faults { findings, errors: Vec::new() };
    format!(
        "LMP: this edit was made, and has {}. A required one must be fixed before you finish.\n{}",
        count(&news),
        list(&news)
    )
}

pub fn to_pass_on(notice: &str) -> String {
    format!("{notice}\nThe person may not see this message. Say it plainly in your final answer.")
}

pub fn advisory(evidence: &Evidence, own: &Faults) -> String {
    format!(
        "LMP: {} ({} mode, so nothing is held up):\n{}{}",
        evidence.state,
        evidence.mode,
        list(own),
        pointer(evidence)
    )
}

/// What is let through here though the state is a failure; `None` if there is nothing.
pub fn for_review(evidence: &Evidence, awaiting: &Faults, unresolved: &Faults) -> Option<String> {
    let mut text = String::new();
    if !awaiting.is_empty() {
        text += "LMP: this work needs a person's approval, and CI will fail until it has it:\n";
        text += &list(awaiting);
    }
    if !unresolved.is_empty() {
        text += "LMP could not check this work in full, for reasons from before the session:\n";
        text += &list(unresolved);
    }
    (!text.is_empty()).then(|| text + &pointer(evidence))
}

pub fn refused_commit(evidence: &Evidence, own: &Faults) -> String {
    format!(
        "LMP: {}. The commit is refused over {}:\n{}{}",
        evidence.state,
        count(own),
        list(own),
        pointer(evidence)
    )
}

pub fn unchecked(error: &anyhow::Error) -> String {
    let cause = plain_line(&format!("{error:#}")).into_owned();
    format!(
        "LMP could not check this work: {cause}\nIf a change of the agent's caused that, it should be undone. If not, it needs a person."
    )
}

fn count(faults: &Faults) -> String {
    let noun = if faults.errors.is_empty() { "finding" } else { "problem" };
    format!("{} {noun}{}", faults.len(), if faults.len() == 1 { "" } else { "s" })
}

fn list(faults: &Faults) -> String {
    let errors = faults.errors.iter().copied().map(error_line);
    let mut text = String::new();
    for (listed, line) in errors.chain(faults.findings.iter().copied().map(agent_line)).enumerate()
    {
        let line = &line[..line.floor_char_boundary(limits::LINE_BYTES)];
        if text.len() + line.len() > limits::FEEDBACK_BYTES {
            writeln!(text, "... and {} more.", faults.len() - listed).ok();
            break;
        }
        writeln!(text, "{line}").ok();
    }
    text
}

fn error_line(problem: &Problem) -> String {
    let unnamed = problem.path.as_ref().filter(|path| !problem.message.contains(*path));
    let place = unnamed.map(|path| format!("{path}: ")).unwrap_or_default();
    plain_line(&format!("error: {place}{}", problem.message)).into_owned()
}

fn pointer(evidence: &Evidence) -> String {
    evidence
        .artifact_path
        .as_ref()
        .map(|path| format!("For all of it: lmp evidence show {path}"))
        .unwrap_or_default()
}
