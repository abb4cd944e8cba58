//! Runs a recorded evaluation again, and says whether it comes out the same.

use std::collections::BTreeMap;
use std::fmt::Debug;
use std::path::PathBuf;

use lmp_evidence::{
    Evidence, FileRecord, Finding, Mode, ProblemKind, ScopeKind, Setting, SignatureStatus, Skip,
    State,
};
use lmp_scope::CommitId;
use serde::Serialize;

use crate::select::Pins;
use crate::{Caller, Engine, Error, Keep, MindChoice, Observer, Request, SEMANTICS, Workspace};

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
    /// A later engine made the record, or an earlier one that judged otherwise. That is no sign of
    /// forgery, but this one cannot confirm it.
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
        let (version, semantics) = (&recorded.engine.version, recorded.engine.semantics);
        let other_engine = format!(
            "lmp {version} made it with engine semantics {semantics}, and this lmp has semantics {SEMANTICS}; replay it with that version"
        );
        if semantics > SEMANTICS {
            replay.differences.push(other_engine);
            return Ok(replay);
        }
        if recorded.workspace.uncommitted_base {
            let cause = "its base held uncommitted files, from the start of an agent's work";
            replay.differences.push(cause.to_owned());
            return Ok(Replay { outcome: ReplayOutcome::Failed, ..replay });
        }
        let pins = Pins {
            time: recorded.created_at.parse().ok(),
            revision: from.revision.as_deref(),
            recorded: from.base.is_none().then_some(&recorded.workspace),
            checks: (!from.run_checks).then_some(&recorded.checks),
        };
        let mut request = request(recorded, from);
        request.base = base_before_landing(recorded, from).or(request.base);
        let again = self.run(&request, &pins, observer)?;
        replay.differences = differences(recorded, &again);
        let unreachable =
            again.errors.iter().any(|e| e.kind == ProblemKind::Git && !recorded.errors.contains(e));
        replay.outcome = match (unreachable, replay.differences.is_empty()) {
            (true, _) => ReplayOutcome::Failed,
            (false, true) => ReplayOutcome::Confirmed,
            (false, false) if semantics < SEMANTICS => {
                replay.differences.insert(0, other_engine);
                ReplayOutcome::OtherSemantics
            }
            (false, false) => ReplayOutcome::Differs,
        };
        replay.believed = believed(recorded, from);
        // A forge's merge commit or a squash has the same change under another name.
        let (claimed, found) = (&recorded.workspace.revision, &again.workspace.revision);
        if let Some(claimed) =
            claimed.as_ref().filter(|_| from.revision.is_some() && claimed != found)
        {
            replay.believed.push(format!("that {claimed}, which it names, holds this same change"));
        }
        (replay.state, replay.result_digest) = (Some(again.state), Some(again.result_digest));
        Ok(replay)
    }
}

/// The recorded tip, if the revision is what `--base` made of it next. Once a change has landed, it
/// can be told from its base only as that stood before.
fn base_before_landing(recorded: &Evidence, from: &ReplayRequest) -> Option<String> {
    let git = Workspace::from(from.workspace.clone()).git().ok()??;
    let revision = git.resolve(from.revision.as_ref()?).ok()?;
    let parent = |commit: &CommitId| git.parents(commit).ok()?.into_iter().next();
    let mut line = std::iter::successors(git.resolve(from.base.as_ref()?).ok(), parent);
    line.find(|commit| *commit == revision)?;
    let before = line.next()?.to_string();
    (recorded.workspace.base_tip.as_ref() == Some(&before)).then_some(before)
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
    let tried_untrusted = overridden(Setting::Policy).is_some()
        || (recorded.mode == Mode::Advisory
            && recorded
                .minds
                .iter()
                .any(|mind| mind.signature_status == SignatureStatus::Unsigned));
    Request {
        caller: if tried_untrusted { Caller::Person } else { Caller::Ci },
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
        preview_policy: overridden(Setting::Policy).is_some(),
        use_cache: false,
        run_checks: from.run_checks,
        ci: recorded.ci.clone(),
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
    if !recorded.approvals.is_empty() {
        believed.push(format!("that its approvals were judged at {}", recorded.created_at));
    }
    if recorded.approvals.iter().any(|used| used.file.is_empty()) {
        believed.push("its reviews (check who signed it with `lmp evidence verify`)".to_owned());
    }
    if !from.run_checks && !recorded.checks.is_empty() {
        believed.push("the outcomes of its commands (check them with --run-checks)".to_owned());
    }
    believed
}

/// Of an earlier engine's record, how it went to work is left out: its bundled Minds, what its
/// rules looked at, and so its digest.
fn differences(old: &Evidence, new: &Evidence) -> Vec<String> {
    let same_engine = old.engine.semantics == new.engine.semantics;
    let mut lines = Vec::new();
    let mut compare = |what: &str, old: String, new: String| {
        lines.extend((old != new).then(|| format!("{what}: recorded {old}, now {new}")));
    };
    let minds = |evidence: &Evidence| {
        list(evidence.minds.iter().map(|mind| match mind.signature_status {
            SignatureStatus::Builtin if !same_engine => mind.id.clone(),
            _ => format!("{} {}", mind.id, mind.digest),
        }))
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
    // Another base that gives the very same files and findings is as good.
    if old.result_digest != new.result_digest {
        compare("base", list(old.workspace.base.clone()), list(new.workspace.base.clone()));
    }
    lines.extend(
        new.errors
            .iter()
            .filter(|problem| !old.errors.contains(problem) && old.state != new.state)
            .map(|e| e.message.clone()),
    );

    let hashes = |file: &FileRecord| {
        let coverage = same_engine.then_some((file.code_bytes, file.unread_bytes));
        let hashes = (file.sha256.clone(), file.base_sha256.clone());
        (hashes, file.base_path.clone(), file.status, coverage)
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
    if same_engine {
        lines.extend(unlike(reads(old), reads(new)));
    }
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
        let mut by_place = BTreeMap::<_, Vec<_>>::new();
        for f in &evidence.findings {
            by_place.entry(name(f)).or_default().push(Finding { excerpt: None, ..f.clone() });
        }
        by_place
    };
    lines.extend(unlike(findings(old), findings(new)));
    if lines.is_empty() && same_engine && old.result_digest != new.result_digest {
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Settings;

    #[test]
    fn an_earlier_engines_record_is_confirmed_if_it_comes_out_the_same() {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("a.js"), "eval(s);\n").unwrap();
        let engine =
            Engine::new(Settings { jobs: Some(1), home: None, fresh_code: false }).unwrap();
        let workspace = Workspace::at(folder.path()).unwrap().root().to_owned();
        let request = Request { keep: Keep::Nowhere, ..Request::new(workspace.clone()) };
        let mut recorded = engine.evaluate(&request, &()).unwrap();
        recorded.engine.semantics -= 1;
        recorded.minds[0].digest = "sha256:the one that was bundled then".into();
        recorded.scope.context_reads.clear();
        recorded.conclude();

        let from =
            ReplayRequest { workspace, revision: None, base: None, mind: None, run_checks: false };
        let replay = |recorded: &Evidence| engine.replay(recorded, &from, &()).unwrap();
        assert_eq!(replay(&recorded).outcome, ReplayOutcome::Confirmed);

        recorded.findings.clear();
        recorded.conclude();
        let Replay { outcome, differences, .. } = replay(&recorded);
        assert_eq!(outcome, ReplayOutcome::OtherSemantics);
        assert!(differences[0].contains("engine semantics"), "{differences:?}");
        assert!(
            differences.contains(&"finding security.eval at a.js:1:1: not in the record".into())
        );
    }
}
