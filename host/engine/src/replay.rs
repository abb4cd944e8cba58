//! Runs a recorded evaluation again, and says whether it comes out the same.

use std::collections::BTreeMap;
use std::fmt::Debug;
use std::path::PathBuf;

use lmp_evidence::{
    Evidence, FileRecord, Finding, Mode, ProblemKind, ScopeKind, Setting, SignatureStatus, Skip,
    State,
};
use serde::Serialize;

use crate::sides::Pins;
use crate::{Engine, Error, Keep, MindChoice, Observer, Request, SEMANTICS};

/// Where to find the inputs of a recorded run.
#[derive(Debug, Clone)]
pub struct ReplayRequest {
    pub workspace: PathBuf,
    /// The commit that holds the files; by default, the working tree or the index.
    pub revision: Option<String>,
    /// The run should be that base's policy's judgement of the whole change. By default the
    /// recorded commits, narrowing and overrides are believed.
    pub base: Option<String>,
    /// The package, if the run used one from outside the workspace.
    pub mind: Option<MindChoice>,
    /// Runs the declared commands again. By default their recorded outcomes are believed.
    pub run_checks: bool,
}

#[derive(Debug, Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Replay {
    pub outcome: ReplayOutcome,
    pub recorded_state: State,
    pub recorded_digest: String,
    /// Null if nothing was run.
    pub state: Option<State>,
    pub result_digest: Option<String>,
    pub differences: Vec<String>,
    /// What was taken from the record on trust, and so is not confirmed.
    pub believed: Vec<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum ReplayOutcome {
    Confirmed,
    Differs,
    /// Another engine made the record. That is no sign of forgery, but this one cannot check it.
    OtherSemantics,
    /// The inputs could not be had.
    Failed,
}

impl Engine {
    /// Uses no cached result and stores nothing. Make the engine with `fresh_code`, so that it
    /// trusts no cached native code either.
    pub fn replay(
        &self,
        recorded: &Evidence,
        from: &ReplayRequest,
        observer: &dyn Observer,
    ) -> Result<Replay, Error> {
        let mut replay = Replay {
            outcome: ReplayOutcome::OtherSemantics,
            recorded_state: recorded.state,
            recorded_digest: recorded.result_digest.clone(),
            state: None,
            result_digest: None,
            differences: Vec::new(),
            believed: Vec::new(),
        };
        if recorded.engine.semantics != SEMANTICS {
            let (version, semantics) = (&recorded.engine.version, recorded.engine.semantics);
            replay.differences.push(format!(
                "lmp {version} made it with engine semantics {semantics}, and this lmp has semantics {SEMANTICS}; replay it with that version"
            ));
            return Ok(replay);
        }
        let pins = Pins {
            revision: from.revision.as_deref(),
            recorded: from.base.is_none().then_some(&recorded.workspace),
            checks: (!from.run_checks).then_some(&recorded.checks),
        };
        let again = self.run(&request(recorded, from), &pins, observer)?;
        replay.differences = differences(recorded, &again);
        let (claimed, found) = (&recorded.workspace, &again.workspace);
        if from.revision.is_some() && !claimed.dirty && claimed.revision != found.revision {
            let (claimed, found) = (list(claimed.revision.clone()), list(found.revision.clone()));
            replay.differences.push(format!("revision: recorded {claimed}, now {found}"));
        }
        let unreachable =
            again.errors.iter().any(|e| e.kind == ProblemKind::Git && !recorded.errors.contains(e));
        replay.outcome = match (unreachable, replay.differences.is_empty()) {
            (true, _) => ReplayOutcome::Failed,
            (false, true) => ReplayOutcome::Confirmed,
            (false, false) => ReplayOutcome::Differs,
        };
        replay.believed = believed(recorded, from);
        (replay.state, replay.result_digest) = (Some(again.state), Some(again.result_digest));
        Ok(replay)
    }
}

fn request(recorded: &Evidence, from: &ReplayRequest) -> Request {
    let believe = from.base.is_none();
    let overridden = |setting| {
        recorded.workspace.overrides.iter().find(|entry| believe && entry.setting == setting)
    };
    let named = overridden(Setting::Mind).map(|entry| match entry.value.strip_prefix("./") {
        Some(path) => MindChoice::Path(from.workspace.join(path)),
        None => MindChoice::Name(entry.value.clone()),
    });
    Request {
        paths: recorded.scope.paths.iter().filter(|_| believe).map(PathBuf::from).collect(),
        mind: from.mind.clone().or(named),
        mode: overridden(Setting::Mode)
            .map(|_| recorded.mode)
            .or(from.mind.is_some().then_some(recorded.mode)),
        scope: if believe || recorded.scope.kind != ScopeKind::Staged {
            recorded.scope.kind
        } else {
            ScopeKind::Changed
        },
        base: from.base.clone(),
        allow_unsigned: recorded.mode == Mode::Advisory
            && recorded.minds.iter().any(|mind| mind.signature_status == SignatureStatus::Unsigned),
        preview_policy: overridden(Setting::Policy).is_some(),
        use_cache: false,
        run_checks: from.run_checks,
        keep: Keep::Nowhere,
        ..Request::new(from.workspace.clone())
    }
}

fn believed(recorded: &Evidence, from: &ReplayRequest) -> Vec<String> {
    let workspace = &recorded.workspace;
    let mut believed = Vec::new();
    if from.base.is_none() {
        let commits: Vec<_> =
            workspace.base.iter().chain(&workspace.other_bases).map(String::as_str).collect();
        believed.extend(
            (!commits.is_empty()).then(|| {
                format!("the choice of base, {} (check it with --base)", commits.join(", "))
            }),
        );
        believed.push(match &workspace.base_tip {
            Some(tip) => format!("the choice of the policy at {tip} (check it with --base)"),
            None => "that no commit's policy applied (check it with --base)".to_owned(),
        });
        if !recorded.scope.paths.is_empty() {
            believed.push(format!("the narrowing to {}", recorded.scope.paths.join(", ")));
        }
        let departures = workspace.overrides.iter().filter(|entry| entry.setting != Setting::Base);
        believed.extend(departures.map(|entry| {
            format!("the override of the {:?}: {}", entry.setting, entry.value).to_lowercase()
        }));
    }
    if !from.run_checks && !recorded.checks.is_empty() {
        believed.push("the outcomes of its commands (check them with --run-checks)".to_owned());
    }
    believed
}

fn differences(old: &Evidence, new: &Evidence) -> Vec<String> {
    let mut lines = Vec::new();
    let mut compare = |what: &str, old: String, new: String| {
        lines.extend((old != new).then(|| format!("{what}: recorded {old}, now {new}")));
    };
    let minds = |evidence: &Evidence| {
        list(evidence.minds.iter().map(|mind| format!("{} {}", mind.id, mind.digest)))
    };
    let approvals = |evidence: &Evidence| {
        list(evidence.approvals.iter().map(|used| format!("{} by {}", used.file, used.signer)))
    };
    compare("state", old.state.to_string(), new.state.to_string());
    let checks = |evidence: &Evidence| {
        list(evidence.checks.iter().map(|check| format!("{} {:?}", check.name, check.status)))
    };
    let edit = |evidence: &Evidence| {
        list(evidence.policy_change.iter().map(|edit| format!("{} to {}", edit.from, edit.to)))
    };
    compare("assurance", format!("{:?}", old.assurance), format!("{:?}", new.assurance));
    compare("commands", checks(old), checks(new));
    compare("edit of the policy", edit(old), edit(new));
    compare("errors", old.errors.len().to_string(), new.errors.len().to_string());
    let excluded = |evidence: &Evidence| evidence.summary.files_excluded.to_string();
    compare("excluded files", excluded(old), excluded(new));
    compare("mode", old.mode.to_string(), new.mode.to_string());
    compare(
        "policy",
        list(old.workspace.policy_digest.clone()),
        list(new.workspace.policy_digest.clone()),
    );
    compare("Minds", minds(old), minds(new));
    compare("approvals", approvals(old), approvals(new));
    compare("base", list(old.workspace.base.clone()), list(new.workspace.base.clone()));
    lines.extend(
        new.errors
            .iter()
            .filter(|problem| !old.errors.contains(problem) && old.state != new.state)
            .map(|e| e.message.clone()),
    );

    let hashes = |file: &FileRecord| {
        (file.sha256.clone(), file.base_sha256.clone(), file.base_path.clone(), file.status)
    };
    let files = |evidence: &Evidence| {
        evidence
            .scope
            .files
            .iter()
            .map(|file| (format!("file {}", file.path), hashes(file)))
            .collect()
    };
    lines.extend(unlike(files(old), files(new)));
    let reads = |evidence: &Evidence| {
        let reads = evidence.scope.context_reads.iter();
        reads
            .map(|read| (format!("context {} ({:?})", read.path, read.side), read.sha256.clone()))
            .collect()
    };
    lines.extend(unlike(reads(old), reads(new)));
    let skips = |evidence: &Evidence| {
        let parts = |skip: &Skip| {
            list([&skip.rule_id, &skip.check, &skip.path].into_iter().flatten().cloned())
        };
        evidence
            .skipped_checks
            .iter()
            .map(|skip| (format!("skip of {}", parts(skip)), ()))
            .collect()
    };
    lines.extend(unlike(skips(old), skips(new)));
    let name = |f: &Finding| format!("finding {} at {}:{}:{}", f.rule_id, f.path, f.line, f.column);
    let findings = |evidence: &Evidence| {
        evidence
            .findings
            .iter()
            .map(|f| (name(f), Finding { excerpt: None, ..f.clone() }))
            .collect()
    };
    lines.extend(unlike(findings(old), findings(new)));
    if lines.is_empty() && old.result_digest != new.result_digest {
        lines.push(format!(
            "resultDigest: recorded {}, now {}",
            old.result_digest, new.result_digest
        ));
    }
    lines
}

fn unlike<T: PartialEq + Debug>(old: BTreeMap<String, T>, new: BTreeMap<String, T>) -> Vec<String> {
    let changed = old.iter().filter_map(|(name, value)| match new.get(name) {
        None => Some(format!("{name}: recorded, but not there now")),
        Some(other) => (other != value).then(|| format!("{name}: differs from the record")),
    });
    let added = new
        .keys()
        .filter(|name| !old.contains_key(*name))
        .map(|name| format!("{name}: not in the record"));
    changed.chain(added).collect()
}

fn list(items: impl IntoIterator<Item = String>) -> String {
    let items: Vec<_> = items.into_iter().collect();
    if items.is_empty() { "none".to_owned() } else { items.join(", ") }
}
