//! Fills in the evidence, step by step.

use std::collections::{BTreeMap, HashSet};

use lmp_evidence::{
    ARTIFACT_VERSION, Assurance, EngineRecord, Evidence, Mode, RuleRecord, Scope, ScopeKind, State,
    Summary, WorkspaceRecord,
};

use crate::authority::{self, Authority};
use crate::compare::Outcome;
use crate::select::Sides;
use crate::{Request, SEMANTICS, VERSION};

pub fn blank(request: &Request) -> Evidence {
    Evidence {
        artifact_version: ARTIFACT_VERSION,
        run_id: String::new(),
        created_at: String::new(),
        artifact_path: None,
        state: State::EvaluationError,
        mode: request.mode.unwrap_or(Mode::Enforced),
        assurance: Assurance::Checked,
        result_digest: String::new(),
        repeat_of: None,
        summary: Summary::default(),
        engine: EngineRecord { version: VERSION.to_owned(), semantics: SEMANTICS },
        minds: Vec::new(),
        workspace: WorkspaceRecord {
            path_hash: request.workspace.path_hash(),
            ..WorkspaceRecord::default()
        },
        ci: request.ci.clone(),
        notes: Vec::new(),
        errors: Vec::new(),
        approvals: Vec::new(),
        policy_change: None,
        findings: Vec::new(),
        scope: Scope {
            kind: request.scope,
            reason: "no file could be selected".into(),
            ..Scope::default()
        },
        rules: Vec::new(),
        skipped_checks: Vec::new(),
        checks: Vec::new(),
    }
}

pub fn sides(evidence: &mut Evidence, sides: &Sides, request: &Request, paths: Vec<String>) {
    let scope = &mut evidence.scope;
    (scope.kind, scope.reason) = match sides.kind {
        ScopeKind::Workspace if request.start.is_some() => {
            (ScopeKind::Changed, "changes since the work began".to_owned())
        }
        kind => (kind, sides.reason.clone()),
    };
    if !paths.is_empty() {
        scope.reason += &format!(", narrowed to {}", paths.join(", "));
    }
    scope.paths = paths;
    evidence.workspace = WorkspaceRecord {
        path_hash: request.workspace.path_hash(),
        uncommitted_base: request.start.as_ref().is_some_and(|start| !start.is_a_commit()),
        ..sides.record.clone()
    };
}

pub fn authority(evidence: &mut Evidence, authority: &mut Authority) {
    evidence.mode = authority.mode;
    evidence.minds =
        authority.minds.iter().map(authority::record).chain(authority.refused.drain(..)).collect();
    evidence.workspace.policy_digest =
        authority.policy.as_ref().map(|policy| policy.digest().into());
    evidence.workspace.overrides.append(&mut authority.overrides);
    evidence.notes.append(&mut authority.notes);
    evidence.errors.append(&mut authority.problems);
    evidence.ci.clone_from(&authority.reviews.record);
    evidence.policy_change = authority.policy_change.take();
    evidence.approvals.clone_from(&authority.approvals.used);
}

/// Takes all but the secrets.
pub fn outcome(evidence: &mut Evidence, authority: &Authority, outcome: &mut Outcome) {
    evidence.rules = rules(authority, outcome);
    evidence.findings = std::mem::take(&mut outcome.findings);
    evidence.scope.files = std::mem::take(&mut outcome.files);
    evidence.scope.files.sort_by(|a, b| a.path.cmp(&b.path));
    evidence.scope.context_reads = std::mem::take(&mut outcome.reads).into_iter().collect();
    evidence.summary.files_excluded = outcome.excluded;
    evidence.skipped_checks = std::mem::take(&mut outcome.skips);
    evidence.errors.append(&mut outcome.errors);
}

fn rules(authority: &Authority, outcome: &Outcome) -> Vec<RuleRecord> {
    let found: HashSet<&str> =
        outcome.findings.iter().map(|finding| finding.rule_id.as_str()).collect();
    let mut records = BTreeMap::new();
    for mind in &authority.minds {
        for rule in &mind.manifest().rules {
            let set = authority
                .policy
                .as_ref()
                .map_or(Some(rule.severity), |policy| policy.setting(rule, None).severity);
            let usage = outcome.usage.get(&rule.id).copied();
            let Some(severity) = set.or(usage.map(|_| rule.severity)) else { continue };
            if records.get(&rule.id).is_some_and(|known: &RuleRecord| known.severity >= severity) {
                continue;
            }
            let (invocations, fuel) = usage.unwrap_or_default();
            let record = RuleRecord {
                id: rule.id.clone(),
                digest: format!("sha256:{}", mind.component(rule).1),
                mind: mind.name().to_owned(),
                severity,
                summary: rule.summary.clone(),
                preference: rule.preference.clone(),
                invocations,
                fuel,
                trail: found.contains(rule.id.as_str()).then(|| authority::trail(mind, rule)),
            };
            records.insert(&rule.id, record);
        }
    }
    records.into_values().collect()
}
