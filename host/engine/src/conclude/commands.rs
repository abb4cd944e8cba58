//! Gate 2: runs the declared commands on the bytes that gate 1 judged, or accepts an attester's word.

use lmp_checks::{Backend, Limits, Spec, Stage, Status};
use lmp_evidence::{
    Artifact, ArtifactError, Assurance, CheckRecord, CheckStatus, Evidence, Mode, Problem,
    ProblemKind, Skip, digest_of,
};
use lmp_mind::{Check, CheckLimits};
use lmp_scope::{Entry, EntryKind, ReadError, Snapshot};
use lmp_trust::Role;
use rayon::prelude::*;

use crate::authority::Authority;
use crate::{Error, Request, limits};

pub fn run(
    evidence: &mut Evidence,
    authority: &Authority,
    head: &Snapshot,
    request: &Request,
    believed: Option<&[CheckRecord]>,
) -> Result<(), Error> {
    let attestations = attestations(request, authority, &mut evidence.notes)?;
    let declared = declared(authority);
    if declared.is_empty() {
        evidence.notes.extend(
            request.run_checks.then(|| "no check is declared, so no command ran".to_owned()),
        );
        return Ok(());
    }
    let not_run = match () {
        () if !evidence.errors.is_empty() => Some("the run had already failed"),
        () if evidence.mode == Mode::Audit => Some("audit mode runs no command"),
        () if !request.run_checks => Some("commands run only with --run-checks"),
        () => None,
    };
    let mut stage = None;
    if evidence.errors.is_empty() && (not_run.is_none() || !attestations.is_empty()) {
        match copy(head, evidence, not_run.is_none()) {
            Ok((digest, copy)) => (evidence.scope.content_digest, stage) = (Some(digest), copy),
            Err(cause) => evidence.errors.push(Problem::new(ProblemKind::File, cause)),
        }
    }

    let mut proven = declared.iter().any(|(check, _)| check.required);
    for (check, allowed) in declared {
        let record = match &stage {
            _ if !allowed => Err("the policy's `allow-checks` does not name this Mind's command"),
            Some(stage) => Ok(execute(check, stage)),
            None if believed.is_some() => {
                let same = |ran: &&CheckRecord| {
                    ran.digest == digest_of(check) && ran.required == check.required
                };
                believed.into_iter().flatten().find(same).cloned().ok_or("it did not run")
            }
            None => attested(check, evidence, &attestations).ok_or(match &attestations[..] {
                [] => not_run.unwrap_or("the files could not be copied for it"),
                _ => "no attestation says that it passed on these very bytes",
            }),
        };
        proven &= !check.required
            || record.as_ref().is_ok_and(|record| record.status == CheckStatus::Passed);
        match record {
            Ok(record) => {
                if check.required && record.status == CheckStatus::Unavailable {
                    let message =
                        format!("the check `{}` cannot run: {}", check.name, record.output);
                    evidence.errors.push(Problem::new(ProblemKind::Sandbox, message));
                }
                evidence.checks.push(record);
            }
            Err(reason) => {
                let skip = Skip {
                    check: Some(check.name.clone()),
                    reason: reason.to_owned(),
                    ..Skip::default()
                };
                evidence.skipped_checks.push(skip);
            }
        }
    }
    evidence.assurance = if proven { Assurance::Proven } else { Assurance::Checked };
    Ok(())
}

/// Each check, and whether it may run.
fn declared(authority: &Authority) -> Vec<(&Check, bool)> {
    let policy = authority.policy.as_ref();
    let mut checks: Vec<_> =
        policy.iter().flat_map(|policy| policy.checks()).map(|check| (check, true)).collect();
    for check in authority.minds.iter().flat_map(|mind| &mind.manifest().checks) {
        if !checks.iter().any(|(known, _)| *known == check) {
            checks.push((check, policy.is_some_and(|policy| policy.allows_check(&check.name))));
        }
    }
    checks
}

/// The intact ones that a trusted attester signed, each with that key.
fn attestations(
    request: &Request,
    authority: &Authority,
    notes: &mut Vec<String>,
) -> Result<Vec<(Evidence, String)>, Error> {
    let mut accepted = Vec::new();
    for path in &request.attestations {
        let name = path.file_name().unwrap_or_default().display();
        match Artifact::read(path) {
            Err(error @ ArtifactError::Unreadable { .. }) => {
                return Err(Error::Invalid(error.to_string()));
            }
            Err(error) => notes.push(format!("the attestation {name} does not count: {error}")),
            Ok(Artifact { evidence, signers }) => {
                match signers.iter().find(|key| authority.trust.allows(key, Role::Attester, None)) {
                    Some(key) => accepted.push((evidence, key.to_string())),
                    None => notes.push(format!(
                        "the attestation {name} does not count: no trusted attester signed it"
                    )),
                }
            }
        }
    }
    Ok(accepted)
}

fn attested(
    check: &Check,
    evidence: &Evidence,
    attestations: &[(Evidence, String)],
) -> Option<CheckRecord> {
    let (bytes, digest) = (evidence.scope.content_digest.as_ref()?, digest_of(check));
    attestations
        .iter()
        .filter(|(earlier, _)| earlier.scope.content_digest.as_ref() == Some(bytes))
        .find_map(|(earlier, attester)| {
            // Hearsay would outlive the revocation of whoever said it first.
            let mut witnessed = earlier.checks.iter().filter(|ran| ran.attested_by.is_none());
            let passed =
                witnessed.find(|ran| ran.digest == digest && ran.status == CheckStatus::Passed)?;
            Some(CheckRecord { attested_by: Some(attester.clone()), ..passed.clone() })
        })
}

/// The digest of all files and, if commands are to run, a copy that nobody can edit meanwhile.
fn copy(
    head: &Snapshot,
    evidence: &Evidence,
    staged: bool,
) -> Result<(String, Option<Stage>), String> {
    let stage = staged.then(Stage::new).transpose().map_err(|error| error.to_string())?;
    let entries = head.entries().map_err(|error| error.to_string())?;
    let copy_one = |entry: &Entry| {
        let path = entry.path.as_str();
        let bytes = match head.read(entry, limits::STAGED_FILE_BYTES) {
            Ok(bytes) => bytes,
            Err(ReadError::Skipped(_)) => return Ok(None),
            Err(error) => return Err(format!("{path} cannot be given to the checks: {error}")),
        };
        let sha256 = lmp_trust::sha256_hex(&bytes);
        if let Some(stage) = &stage {
            stage.write(path, &bytes, entry.is_executable()).map_err(|error| error.to_string())?;
        }
        Ok(Some((entry.path.as_str().to_owned(), sha256, entry.is_executable())))
    };
    let files = entries.par_iter().filter(|entry| entry.kind == EntryKind::File).map(copy_one);
    let files: Vec<_> = files.filter_map(Result::transpose).collect::<Result<_, String>>()?;
    for judged in evidence.scope.files.iter().filter(|file| file.sha256.is_some()) {
        let copied = files.binary_search_by_key(&&judged.path, |(path, ..)| path).ok();
        if copied.map(|index| &files[index].1) != judged.sha256.as_ref() {
            return Err(format!("{} was edited during the run; run again", judged.path));
        }
    }
    Ok((digest_of(&files), stage))
}

fn execute(check: &Check, stage: &Stage) -> CheckRecord {
    let CheckLimits { memory_mib, timeout_seconds, cpus, processes, scratch_mib, output_kib } =
        check.limits;
    let spec = Spec {
        command: check.command.clone(),
        image: check.image.clone(),
        backend: match check.backend {
            lmp_mind::Backend::Auto => None,
            lmp_mind::Backend::Docker => Some(Backend::Docker),
            lmp_mind::Backend::Podman => Some(Backend::Podman),
            lmp_mind::Backend::Bubblewrap => Some(Backend::Bubblewrap),
        },
        env: check.env.clone(),
        limits: Limits { memory_mib, timeout_seconds, cpus, processes, scratch_mib, output_kib },
    };
    let outcome = lmp_checks::run(&spec, stage.path());
    let (status, output) = match outcome.status {
        Status::Passed => (CheckStatus::Passed, outcome.output),
        Status::Failed => (CheckStatus::Failed, outcome.output),
        Status::TimedOut => (CheckStatus::TimedOut, outcome.output),
        Status::OutOfMemory => (
            CheckStatus::Failed,
            format!("{}\nstopped at its memory limit of {memory_mib} MiB", outcome.output),
        ),
        Status::Unavailable(cause) => (CheckStatus::Unavailable, cause.to_string()),
    };
    CheckRecord {
        name: check.name.clone(),
        digest: digest_of(check),
        command: spec.command,
        image: spec.image,
        image_id: outcome.image_id,
        required: check.required,
        backs: check.backs.clone(),
        status,
        backend: outcome.backend.map(|backend| backend.name().to_owned()),
        exit_code: outcome.exit_code,
        output,
        unenforced: outcome.unenforced,
        attested_by: None,
    }
}
