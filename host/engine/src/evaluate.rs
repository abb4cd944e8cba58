//! One run, from a request to stored evidence.

use std::collections::{BTreeMap, HashSet};
use std::path::{Component, Path};
use std::sync::Arc;

use lmp_evidence::{
    ARTIFACT_VERSION, Assurance, EngineRecord, Evidence, Finding, Mode, Problem, ProblemKind,
    RuleRecord, Scope, State, Store, Summary, WorkspaceRecord,
};
use lmp_mind::Patterns;
use lmp_policy::Policy;
use rayon::slice::ParallelSliceMut;

use crate::analysis::Analyzer;
use crate::authority::{self, Authority};
use crate::judge::{Judge, Verdict};
use crate::rules::RuleSet;
use crate::sides::{Pins, Sides};
use crate::view::View;
use crate::{Engine, Error, Keep, Observer, Request, SEMANTICS, VERSION, commands, guide, listing};

impl Engine {
    /// Judges, and stores the evidence. Every state is a result; an error means no evaluation.
    pub fn evaluate(&self, request: &Request, observer: &dyn Observer) -> Result<Evidence, Error> {
        Ok(self.evaluate_and(request, observer, |_| ())?.0)
    }

    /// Also renders the final evidence, while it is being signed and stored: with thousands of
    /// findings, each takes a good part of the run.
    pub fn evaluate_and<T: Send>(
        &self,
        request: &Request,
        observer: &dyn Observer,
        render: impl Fn(&Evidence) -> T + Sync,
    ) -> Result<(Evidence, T), Error> {
        let (store, place): (_, &Path) = match &request.keep {
            Keep::InWorkspace => {
                (Store::of_workspace(&request.workspace), lmp_evidence::ARTIFACTS_FOLDER.as_ref())
            }
            Keep::In(folder) => (
                Store::at(folder, &request.workspace),
                folder.file_name().unwrap_or_default().as_ref(),
            ),
            Keep::Nowhere => {
                let evidence = self.run(request, &Pins::default(), observer)?;
                let rendered = render(&evidence);
                return Ok((evidence, rendered));
            }
        };
        let key = lmp_trust::evidence_key(self.home.as_ref())
            .map_err(|error| Error::Invalid(error.to_string()))?;
        let mut evidence = self.run(request, &Pins::default(), observer)?;
        if key.is_none() {
            evidence
                .notes
                .push("the evidence is unsigned, as there is nowhere to keep a key".into());
        }
        let kept = store.reserve(&mut evidence).and_then(|slot| {
            let (written, rendered) =
                self.workers.join(|| slot.fill(&evidence, key.as_ref()), || render(&evidence));
            written.map(|()| rendered)
        });
        let rendered = kept.unwrap_or_else(|cause| {
            let message = format!(
                "the evidence could not be written to {}: {cause}; make room there, or name another folder with --artifact-dir",
                place.display()
            );
            evidence.artifact_path = None;
            evidence.errors.push(Problem::new(ProblemKind::Evidence, message));
            evidence.conclude();
            render(&evidence)
        });
        Ok((evidence, rendered))
    }

    pub(crate) fn run(
        &self,
        request: &Request,
        pins: &Pins<'_>,
        observer: &dyn Observer,
    ) -> Result<Evidence, Error> {
        let mut evidence = blank(request);
        match self.workers.install(|| self.fill(&mut evidence, request, pins, observer)) {
            Ok(()) => {}
            Err(Error::Refused(problem)) => evidence.errors.push(*problem),
            Err(error) => return Err(error),
        }
        evidence.conclude();
        evidence.stamp();
        Ok(evidence)
    }

    fn fill(
        &self,
        evidence: &mut Evidence,
        request: &Request,
        pins: &Pins<'_>,
        observer: &dyn Observer,
    ) -> Result<(), Error> {
        let sides = Sides::select(request, pins)?;
        evidence.scope.paths = narrowed(request, &sides)?;
        (evidence.scope.kind, evidence.scope.reason) = (sides.kind, sides.reason.clone());
        if !evidence.scope.paths.is_empty() {
            evidence.scope.reason += &format!(", narrowed to {}", evidence.scope.paths.join(", "));
        }
        evidence.workspace = WorkspaceRecord {
            path_hash: evidence.workspace.path_hash.clone(),
            ..sides.record.clone()
        };

        // The files are listed meanwhile. If that fails, it fails again where they are needed.
        let (prepared, _) = rayon::join(|| self.prepare(&sides, request), || sides.head.entries());
        let (mut authority, rules) = prepared?;
        evidence.mode = authority.mode;
        evidence.minds = authority
            .minds
            .iter()
            .map(authority::record)
            .chain(authority.refused.drain(..))
            .collect();
        evidence.workspace.policy_digest = authority.policy.as_ref().map(Policy::digest);
        evidence.workspace.overrides.append(&mut authority.overrides);
        evidence.notes.append(&mut authority.notes);
        evidence.errors.append(&mut authority.problems);
        evidence.policy_change = authority.policy_change.take();
        evidence.approvals.clone_from(&authority.approvals.used);
        let Some(rules) = rules else {
            evidence.workspace.dirty = authority.uncommitted || sides.is_dirty(None)?;
            return Ok(());
        };

        // An unapproved edit of the policy blocks the run, but must not hide the change's findings.
        let nothing = Patterns::default();
        let judge = Judge {
            analyzer: self.analyzer(rules, &sides, request),
            head: View::new(sides.head.clone()),
            exclude: authority.policy.as_ref().map_or(&nothing, Policy::exclude),
            paths: &evidence.scope.paths,
            observer,
        };
        let mut verdict =
            judge.judge(&Vec::from_iter(sides.bases().iter().cloned().map(View::new)))?;
        evidence.workspace.dirty =
            authority.uncommitted || sides.is_dirty(Some(verdict.changed))?;
        sort(&mut verdict.findings);
        authority.approvals.apply(&mut verdict.findings);
        if authority.approvals.used.len() > evidence.approvals.len() {
            evidence.approvals.clone_from(&authority.approvals.used);
            sort(&mut verdict.findings);
        }
        list_unseen(&mut verdict, &sides, &evidence.scope.paths, &authority.strays)?;
        evidence.rules = rule_records(&authority, &verdict);
        evidence.findings = verdict.findings;
        evidence.scope.files = verdict.files;
        evidence.scope.files.sort_by(|a, b| a.path.cmp(&b.path));
        evidence.scope.context_reads = verdict.reads.into_iter().collect();
        evidence.summary.files_excluded = verdict.excluded;
        evidence.skipped_checks = verdict.skips;
        evidence.errors.append(&mut verdict.errors);
        commands::run(evidence, &authority, &sides.head, request, pins.checks)?;
        verdict.secrets.scrub(evidence);
        Ok(())
    }

    /// No rules, if a Mind was refused.
    fn prepare(
        &self,
        sides: &Sides,
        request: &Request,
    ) -> Result<(Authority, Option<Arc<RuleSet>>), Error> {
        let authority = Authority::establish(sides, request, self.home.as_ref())?;
        let rules = (!authority.minds.is_empty()).then(|| {
            let policy = authority.policy.clone().unwrap_or_default();
            self.recent_rules.get(
                &authority.minds,
                &policy,
                !sides.bases().is_empty(),
                &self.sandbox,
            )
        });
        Ok((authority, rules.transpose()?))
    }

    fn analyzer(&self, rules: Arc<RuleSet>, sides: &Sides, request: &Request) -> Arc<Analyzer> {
        let mut analyzer =
            Analyzer::new(rules, Arc::clone(&self.sandbox), !sides.bases().is_empty());
        analyzer.cache = self.cache.clone().filter(|_| request.use_cache);
        Arc::new(analyzer)
    }
}

/// The digest that stands for a workspace's path in evidence.
pub fn path_hash(workspace: &Path) -> String {
    lmp_trust::digest(workspace.as_os_str().as_encoded_bytes())
}

pub(crate) fn sort(findings: &mut [Finding]) {
    fn key(f: &Finding) -> impl Ord {
        let severity = std::cmp::Reverse(f.severity);
        (f.status, severity, &f.path, [f.line, f.column, f.end_line, f.end_column], &f.rule_id)
    }
    findings.par_sort_by(|a, b| key(a).cmp(&key(b)));
}

/// A path that the caller names, as the workspace knows it. The root is the empty path.
pub fn relative(path: &Path, workspace: &Path) -> Result<String, Error> {
    let joined = workspace.join(path);
    // The last part may be a link, which is then listed and not followed, or may have been deleted.
    let kept = usize::from(
        joined.file_name().is_some() && !joined.canonicalize().is_ok_and(|real| real == workspace),
    );
    let real = joined
        .ancestors()
        .skip(kept)
        .find_map(|known| Some(known.canonicalize().ok()?.join(joined.strip_prefix(known).ok()?)));
    let inside = real.as_deref().and_then(|real| real.strip_prefix(workspace).ok());
    let parts = inside.and_then(|inside| {
        let name = |part| if let Component::Normal(name) = part { name.to_str() } else { None };
        inside.components().map(name).collect::<Option<Vec<_>>>()
    });
    parts.map(|parts| parts.join("/")).ok_or_else(|| {
        let (path, workspace) = (path.display(), workspace.display());
        Error::Invalid(format!(
            "{path} is outside the workspace {workspace}; name its own with --workspace"
        ))
    })
}

fn narrowed(request: &Request, sides: &Sides) -> Result<Vec<String>, Error> {
    let mut paths = Vec::new();
    for asked in &request.paths {
        let path = relative(asked, &request.workspace)?;
        if request.workspace.join(&path).symlink_metadata().is_err() && !is_in(sides, &path)? {
            return Err(Error::Invalid(format!(
                "{} does not exist; check the path",
                asked.display()
            )));
        }
        paths.push(path);
    }
    paths.sort();
    paths.dedup();
    Ok(if paths.contains(&String::new()) { Vec::new() } else { paths })
}

/// Lists what the caller named, or the change put, where no rule looks.
fn list_unseen(
    verdict: &mut Verdict,
    sides: &Sides,
    paths: &[String],
    strays: &[String],
) -> Result<(), Error> {
    let mut unseen: Vec<_> =
        strays.iter().map(|path| (path, "rules do not see LMP's own folder")).collect();
    for path in paths {
        if !strays.contains(path) && !is_in(sides, path)? {
            unseen.push((path, "it is empty, ignored by Git, or in one of LMP's own folders"));
        }
    }
    unseen.into_iter().for_each(|(path, reason)| listing::unseen(path, reason, verdict));
    Ok(())
}

fn is_in(sides: &Sides, path: &str) -> Result<bool, Error> {
    for side in [&sides.head].into_iter().chain(sides.bases()) {
        if !side.entries_within(path)?.is_empty() {
            return Ok(true);
        }
    }
    Ok(false)
}

fn rule_records(authority: &Authority, verdict: &Verdict) -> Vec<RuleRecord> {
    let found: HashSet<&str> =
        verdict.findings.iter().map(|finding| finding.rule_id.as_str()).collect();
    let mut records = BTreeMap::new();
    for mind in &authority.minds {
        for rule in &mind.manifest().rules {
            let set = authority
                .policy
                .as_ref()
                .map_or(Some(rule.severity), |policy| policy.setting(rule, None).severity);
            let usage = verdict.usage.get(&rule.id).copied();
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
                trail: found.contains(rule.id.as_str()).then(|| guide::trail(mind, rule)),
            };
            records.insert(&rule.id, record);
        }
    }
    records.into_values().collect()
}

fn blank(request: &Request) -> Evidence {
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
            path_hash: path_hash(&request.workspace),
            ..WorkspaceRecord::default()
        },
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
