//! The tools that verify and read stored runs. Neither evaluates anything.

use std::path::{Path, PathBuf};

use lmp_evidence::{Artifact, Evidence, Outline, State};
use lmp_policy::PolicyFile;
use lmp_trust::{Home, Role};
use serde_json::json;

use super::tool::Call;
use super::verdict::{Action, Signature, Verdict};
use crate::answer::{Answer, Failure};
use crate::limits;
use crate::project::{Place, Project};

pub fn artifact(call: &Call) -> Result<Answer, Failure> {
    Stored::named(call)?.page(call.project, call.arguments.cursor.as_deref())
}

pub fn loop_status(call: &Call) -> Result<Answer, Failure> {
    let run = Stored::named(call)?;
    let (evidence, now, earlier) =
        (&run.evidence, Outline::of(&run.evidence), run.failures_before());
    let (fixed, added) = earlier.first().map_or((0, 0), |previous| now.fixed_and_added(previous));

    // As in hooks, progress is having fewer faults than at any time before in this loop.
    let faults = |run: &Outline| run.summary.required + run.summary.errors;
    let counts: Vec<_> = earlier.iter().rev().chain([&now]).map(faults).collect();
    let best = counts
        .iter()
        .enumerate()
        .min_by_key(|(_, faults)| **faults)
        .map_or(0, |(attempt, _)| attempt);
    let without_progress = if evidence.state == State::Pass { 0 } else { counts.len() - 1 - best };
    let (action, next) = match Action::after(evidence) {
        Action::Revise if without_progress >= limits::TRIES => {
            (Action::AskAPerson, "Your revisions are not helping. Ask a person.")
        }
        action => (action, action.advice()),
    };

    let (attempt, path, headline) =
        (counts.len(), call.project.name_of(&run.path), lmp_report::headline(evidence));
    let text = format!(
        "{headline}\nnext: {next}\nattempt {attempt}: fixed {fixed}, added {added}, {without_progress} without progress\n\
         as of {}; later edits are not reflected\nartifactPath: {}\nresultDigest: {}\nsignature: {}",
        lmp_report::plain(&evidence.created_at),
        lmp_report::plain(&path),
        evidence.result_digest,
        run.signature.meaning(),
    );
    let data = json!({
        "state": evidence.state,
        "headline": headline,
        "action": action,
        "next": next,
        "attempt": attempt,
        "fixed": fixed,
        "added": added,
        "attemptsWithoutProgress": without_progress,
        "repeatOf": evidence.repeat_of,
        "summary": evidence.summary,
        "runId": evidence.run_id,
        "createdAt": evidence.created_at,
        "resultDigest": evidence.result_digest,
        "artifactPath": path,
        "signature": run.signature,
    });
    Ok(Answer { text, data })
}

/// A page of a run of the project at the root; by default, of the latest.
pub fn stored_page(
    project: &Project,
    path: Option<&str>,
    cursor: Option<&str>,
) -> Result<Answer, Failure> {
    Stored::open(project, &project.place(None)?, path)?.page(project, cursor)
}

/// Newest first.
pub fn stored_runs(project: &Project, place: &Place) -> Result<Vec<PathBuf>, Failure> {
    let folder = project.runs_folder(place)?;
    let unlisted = |error| format!("cannot list {}: {error}", project.name_of(&folder));
    lmp_evidence::list(&folder).map_err(|error| Failure::Invalid(unlisted(error)))
}

struct Stored {
    path: PathBuf,
    evidence: Evidence,
    signature: Signature,
}

impl Stored {
    fn named(call: &Call) -> Result<Self, Failure> {
        let place = call.project.place(call.arguments.workspace.as_deref())?;
        Self::open(call.project, &place, call.arguments.artifact_path.as_deref())
    }

    fn open(project: &Project, place: &Place, path: Option<&str>) -> Result<Self, Failure> {
        let path = match path {
            Some(path) => project.find_run(place, path)?,
            None => match stored_runs(project, place)?.first() {
                Some(latest) => project.find_run(place, &project.name_of(latest))?,
                None => {
                    return Err(Failure::Invalid(
                        "there is no run yet; call enforce_architectural_axioms first".into(),
                    ));
                }
            },
        };
        let unusable =
            |error| Failure::Invalid(format!("cannot use {}: {error}", project.name_of(&path)));
        let Artifact { evidence, signers } = Artifact::read(&path).map_err(unusable)?;

        let own = lmp_trust::own_attesters(Home::locate().as_ref());
        let policy = project.resolve(&place.workspace, lmp_policy::POLICY_PATH).ok();
        let policy = policy.and_then(|_| PolicyFile::open(&place.workspace).ok()?);
        let attests = |key| {
            policy
                .as_ref()
                .is_some_and(|file| file.policy().trust().allows(key, Role::Attester, None))
        };
        let signature = match signers.as_slice() {
            [] => Signature::Unsigned,
            _ if own.iter().any(|key| signers.contains(key)) => Signature::ThisMachine,
            _ if signers.iter().any(attests) => Signature::Attester,
            _ => Signature::Unknown,
        };
        Ok(Self { path, evidence, signature })
    }

    fn page(&self, project: &Project, cursor: Option<&str>) -> Result<Answer, Failure> {
        Verdict {
            evidence: &self.evidence,
            path: Some(project.name_of(&self.path)),
            signature: Some(self.signature),
        }
        .page(cursor)
    }

    /// The unbroken series of failing runs of the same kind of scope before this one, newest first.
    fn failures_before(&self) -> Vec<Outline> {
        let folder = self.path.parent().unwrap_or(Path::new(""));
        let older = lmp_evidence::list(folder)
            .unwrap_or_default()
            .into_iter()
            .skip_while(|path| *path != self.path)
            .skip(1);
        // A link could lead outside the root.
        let read =
            |path: PathBuf| Outline::read(Some(path).filter(|path| !path.is_symlink())?).ok();
        let alike = older
            .take(limits::LOOP_RUNS)
            .filter_map(read)
            .filter(|run| run.scope_kind == self.evidence.scope.kind);
        alike.take_while(|run| run.state != State::Pass).collect()
    }
}
