//! A run as an agent gets it: the state and totals, then a page of corrections.

use std::fmt::Write;

use lmp_evidence::{Evidence, Finding, Fix, ProblemKind, State};
use lmp_report::{agent_context, agent_line, headline, plain, shown};
use serde::Serialize;
use serde_json::{Value, json};

use super::paging::{self, Cursors};
use crate::answer::{Answer, Failure, clip};
use crate::limits;

pub struct Verdict<'a> {
    pub evidence: &'a Evidence,
    /// Of the stored run, from the root.
    pub path: Option<String>,
    /// Given when the run was read back.
    pub signature: Option<Signature>,
}

/// Who vouches for a stored run. It is intact in any case.
#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Signature {
    ThisMachine,
    Attester,
    Unknown,
    Unsigned,
}

/// What an agent should do about a run.
#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Action {
    Finish,
    Revise,
    AskAPerson,
}

/// No finding is shorter than this in a result's two forms together.
const SHORTEST_FINDING: usize = 250;

impl Verdict<'_> {
    pub fn page(&self, cursor: Option<&str>) -> Result<Answer, Failure> {
        let (cursors, total) = (Cursors::of(&self.evidence.run_id), shown(self.evidence).count());
        let start = cursors.offset(cursor, |offset| offset < total)?;
        let candidates =
            shown(self.evidence).skip(start).take(limits::RESULT_BYTES / SHORTEST_FINDING);
        let (lines, findings): (Vec<_>, Vec<_>) = candidates.map(correction).unzip();
        let (head, foot) = (self.head(start == 0), self.foot());

        Ok(paging::fullest(findings.len(), |count| {
            let (mut text, mut data) = (head.text.clone(), head.data.clone());
            lines[..count].iter().for_each(|line| text += &format!("{line}\n"));
            data["findings"] = findings[..count].into();
            let left = total - start - count;
            data["findingsLeft"] = left.into();
            if left > 0 && self.path.is_some() {
                let next = cursors.at(start + count);
                writeln!(text, "{left} more findings: call lmp_get_artifact with this artifactPath and cursor \"{next}\".").ok();
                data["nextCursor"] = next.into();
            }
            Answer { text: text + &foot, data }
        }))
    }

    fn head(&self, with_context: bool) -> Answer {
        let evidence = self.evidence;
        let (action, headline) =
            (Action::after(evidence), clip(&headline(evidence), limits::FIELD_BYTES).into_owned());
        let scope = clip(&evidence.scope.reason, limits::FIELD_BYTES);
        let notes = if with_context { context(evidence) } else { Vec::new() };
        let mut text = format!("{headline}\nnext: {}\nscope: {}\n", action.advice(), plain(&scope));
        notes.iter().for_each(|line| text += &format!("{line}\n"));
        let minds = evidence.minds.iter().map(|mind| json!({ "id": mind.id, "version": mind.version, "signatureStatus": mind.signature_status }));
        let mut data = json!({
            "state": evidence.state,
            "headline": headline,
            "action": action,
            "next": action.advice(),
            "summary": evidence.summary,
            "mode": evidence.mode,
            "minds": minds.collect::<Value>(),
            "scope": { "kind": evidence.scope.kind, "reason": scope },
            "notes": notes,
            "runId": evidence.run_id,
            "resultDigest": evidence.result_digest,
            "artifactPath": self.path,
        });
        if let Some(signature) = self.signature {
            data["signature"] = json!(signature);
        }
        Answer { text, data }
    }

    fn foot(&self) -> String {
        let signature = self
            .signature
            .map(|signature| format!("\nsignature: {}", signature.meaning()))
            .unwrap_or_default();
        let path = plain(self.path.as_deref().unwrap_or("none"));
        format!("artifactPath: {path}\nresultDigest: {}{signature}", self.evidence.result_digest)
    }
}

impl Signature {
    pub fn meaning(self) -> &'static str {
        match self {
            Self::ThisMachine => "by this machine's key",
            Self::Attester => "by an attester of the policy",
            Self::Unknown => "by an unknown key, so anyone could have written this",
            Self::Unsigned => "none, so anyone could have written this",
        }
    }
}

impl Action {
    pub fn after(evidence: &Evidence) -> Self {
        // An agent can shrink a file or mend what a rule trips over, but not Git, trust or the machine.
        let mendable =
            |kind| matches!(kind, ProblemKind::File | ProblemKind::Limit | ProblemKind::Rule);
        let has_work =
            evidence.findings.iter().any(|finding| finding.counts() && !finding.needs_approval)
                || evidence.errors.iter().any(|problem| mendable(problem.kind));
        match evidence.state {
            State::Pass => Self::Finish,
            _ if has_work => Self::Revise,
            _ => Self::AskAPerson,
        }
    }

    pub fn advice(self) -> &'static str {
        match self {
            Self::Finish => "Nothing is required of you. Evaluate again after any further edit.",
            Self::Revise => "Fix the required findings and errors, then evaluate again.",
            Self::AskAPerson => {
                "This is not a pass. Undo what caused it if that was your edit; otherwise ask a person."
            }
        }
    }
}

/// One finding as a line and as data.
fn correction(finding: &Finding) -> (String, Value) {
    let mut finding = finding.clone();
    for field in [
        &mut finding.path,
        &mut finding.message,
        &mut finding.observed,
        &mut finding.expected,
        &mut finding.remediation,
    ] {
        *field = clip(field, limits::FIELD_BYTES).into_owned();
    }
    let observed = if finding.observed.is_empty() {
        String::new()
    } else {
        format!(" Observed: {}", plain(&finding.observed))
    };
    let mut data = json!({
        "ruleId": finding.rule_id,
        "severity": finding.severity,
        "status": finding.status,
        "path": finding.path,
        "line": finding.line,
        "column": finding.column,
        "message": finding.message,
        "observed": finding.observed,
        "expected": finding.expected,
        "remediation": finding.remediation,
        "needsApproval": finding.needs_approval,
        "lookHere": finding.is_look_here(),
    });
    // Part of a fix is no fix, so a long one is left out.
    let is_short = |fix: &&Fix| {
        fix.edits.iter().map(|edit| edit.text.len()).sum::<usize>() <= limits::FIELD_BYTES
    };
    if let Some(fix) = finding.fix.as_ref().filter(is_short) {
        data["fix"] = json!(fix);
    }
    (agent_line(&finding) + &observed, data)
}

/// Errors, approvals, notes and skips, as many as fit.
fn context(evidence: &Evidence) -> Vec<String> {
    let all = agent_context(evidence);
    let mut bytes = 0;
    let clipped = all.iter().map(|line| clip(line, 2 * limits::FIELD_BYTES).into_owned());
    let mut lines = Vec::from_iter(clipped.take_while(|line| {
        bytes += line.len();
        bytes <= limits::CONTEXT_BYTES
    }));
    if lines.len() < all.len() {
        lines
            .push(format!("note: {} more such lines are in the evidence", all.len() - lines.len()));
    }
    lines
}
