//! One run, from a request to stored evidence.

use std::path::Path;

use lmp_evidence::{ARTIFACTS_FOLDER, Evidence, Problem, ProblemKind, Store};
use lmp_mind::Patterns;
use lmp_policy::Policy;

use crate::analyse::Secrets;
use crate::compare::Comparison;
use crate::conclude::{Conclusion, record};
use crate::select::{Filter, Pins, Sides};
use crate::{Engine, Error, Keep, Observer, Request};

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
        let (workspace, mut notes) = (&request.workspace, Vec::new());
        let (store, place): (_, &Path) = match &request.keep {
            Keep::InWorkspace => {
                match workspace.spare_runs_folder(self.home.as_ref()) {
                    Some(spare) => {
                        notes.push("the workspace is read-only, so the evidence is in the user's own folder");
                        (Store::own(&spare, workspace), "the user's own folder".as_ref())
                    }
                    None => (Store::of_workspace(workspace), ARTIFACTS_FOLDER.as_ref()),
                }
            }
            Keep::In(folder) => {
                (Store::at(folder, workspace), folder.file_name().unwrap_or_default().as_ref())
            }
            Keep::Nowhere => {
                let evidence = self.run(request, &Pins::default(), observer)?;
                let rendered = render(&evidence);
                return Ok((evidence, rendered));
            }
        };
        let key = lmp_trust::evidence_key(self.home.as_ref())
            .map_err(|error| Error::Invalid(error.to_string()))?;
        if key.is_none() {
            notes.push("the evidence is unsigned, as there is nowhere to keep a key");
        }
        let mut evidence = self.run(request, &Pins::default(), observer)?;
        evidence.notes.extend(notes.into_iter().map(str::to_owned));

        let _span = tracing::info_span!("store").entered();
        let kept = store.reserve(&mut evidence).and_then(|slot| {
            let (written, rendered) =
                self.workers.join(|| slot.fill(&evidence, key.as_ref()), || render(&evidence));
            written.map(|()| rendered)
        });
        let rendered = kept.unwrap_or_else(|cause| {
            let message =
                format!("the evidence could not be written to {}: {cause}", place.display());
            let cure = "make room there, or give `lmp evaluate` another folder with --artifact-dir";
            let problem = Problem::new(ProblemKind::Evidence, message);
            evidence.artifact_path = None;
            evidence.errors.push(Problem { cure: Some(cure.to_owned()), ..problem });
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
        Ok(self.run_with_secrets(request, pins, observer)?.0)
    }

    /// Also gives the secrets that the run met, for whatever else shows its files.
    pub(crate) fn run_with_secrets(
        &self,
        request: &Request,
        pins: &Pins<'_>,
        observer: &dyn Observer,
    ) -> Result<(Evidence, Secrets), Error> {
        let (mut evidence, mut secrets) = (record::blank(request), Secrets::default());
        // The record is dated with the very time that judged its approvals, for a replay to use.
        let now = jiff::Timestamp::now();
        let revision = pins.revision.or(request.revision.as_deref());
        let pins = &Pins { time: pins.time.or(Some(now)), revision, ..*pins };
        match self
            .workers
            .install(|| self.steps(&mut evidence, &mut secrets, request, pins, observer))
        {
            Ok(()) => {}
            Err(Error::Refused(problem)) => {
                // What was not searched for secrets must not be quoted.
                evidence.policy_change.iter_mut().for_each(|edit| edit.changes.clear());
                evidence.errors.push(*problem);
            }
            Err(error) => return Err(error),
        }
        evidence.conclude();
        evidence.stamp(now);
        Ok((evidence, secrets))
    }

    fn steps(
        &self,
        evidence: &mut Evidence,
        secrets: &mut Secrets,
        request: &Request,
        pins: &Pins<'_>,
        observer: &dyn Observer,
    ) -> Result<(), Error> {
        let sides = Sides::select(request, pins)?;
        record::sides(evidence, &sides, request, sides.narrowing(request)?);

        let establish = || {
            let authority = self.authority(&sides, request)?;
            let has_base = !sides.bases().is_empty() || request.start.is_some();
            Ok::<_, Error>((self.analyzer(&authority, request, has_base)?, authority))
        };
        sides.head.prepare()?;
        // The files are listed meanwhile. If that fails, it fails again where they are needed.
        let (analyzer, mut authority) = rayon::join(establish, || sides.head.entries()).0?;
        record::authority(evidence, &mut authority);

        // An unapproved edit of the policy blocks the run, but must not hide the change's findings.
        let outcome = if authority.minds.is_empty() {
            None
        } else {
            let nothing = Patterns::default();
            let exclude = authority.policy.as_ref().map_or(&nothing, Policy::exclude);
            let filter = Filter { exclude, paths: &evidence.scope.paths };
            let bases = match &request.start {
                Some(start) => start.among_bases(&sides, &request.workspace, &analyzer)?,
                None => sides.bases().to_vec(),
            };
            let comparison =
                Comparison { analyzer: &analyzer, head: &sides.head, filter, observer };
            Some(comparison.against(&bases)?)
        };

        let written = Conclusion { request, pins, sides: &sides, authority, analyzer: &analyzer }
            .write(evidence, outcome, secrets);
        rayon::spawn(move || drop((analyzer, sides)));
        written
    }
}
