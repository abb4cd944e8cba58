//! A Mind that the caller asks for, in place of the policy's.

use std::path::Path;

use lmp_bundled as bundled;
use lmp_evidence::Severity;
use lmp_mind::{Files, Refusal, Rule, VerifiedMind};
use lmp_policy::{Mode, Policy};
use lmp_trust::Trust;

use crate::{Error, Request};

/// One of the policy's Minds, else a bundled one.
pub fn named(name: &str, listed: &[VerifiedMind]) -> Result<VerifiedMind, Error> {
    let found = listed.iter().find(|mind| mind.name() == name).cloned();
    found.or_else(|| bundled::get(name)).ok_or_else(|| {
        let mut names: Vec<_> =
            listed.iter().map(VerifiedMind::name).chain(bundled::names()).collect();
        names.sort_unstable();
        names.dedup();
        Error::Invalid(format!(
            "there is no Mind {name:?}; name a package's folder, or one of: {}",
            names.join(", ")
        ))
    })
}

/// An error if there is no package, and a refusal if there is one that may not run.
pub fn packaged(
    path: &Path,
    trust: &Trust,
    request: &Request,
) -> Result<Result<VerifiedMind, Refusal>, Error> {
    let read = || {
        Files::read_dir(path)
            .map_err(|error| Error::Invalid(format!("there is no Mind there: {error}")))
    };
    match lmp_mind::verify(read()?, trust, None) {
        Err(Refusal::Unsigned)
            if request.caller.may_try_untrusted() && request.mode == Some(Mode::Advisory) =>
        {
            Ok(lmp_mind::accept_unsigned(read()?))
        }
        Err(refusal @ Refusal::NotAPackage { has_source: true }) => {
            Err(Error::Invalid(format!("{}: {refusal}", path.display())))
        }
        other => Ok(other),
    }
}

/// A rule that the policy may require of the `listed` Minds, and that `chosen` does not enforce alike.
pub fn lost_rule<'a>(
    policy: &Policy,
    listed: &'a [VerifiedMind],
    chosen: &VerifiedMind,
) -> Option<&'a str> {
    let may_be_required = |rule: &Rule| {
        let mut settings = policy.overrides().iter().map(Some).chain([None]);
        settings.any(|entry| policy.setting_under(rule, entry).severity == Some(Severity::Required))
    };
    listed.iter().find_map(|mind| {
        let mut languages = mind.manifest().languages().iter();
        let reads_as_much = languages.all(|known| chosen.manifest().languages().contains(known));
        let kept = |rule: &Rule| {
            chosen.manifest().rule(&rule.id).is_some_and(|other| {
                let (ours, theirs) = (policy.setting(rule, None), policy.setting(other, None));
                reads_as_much
                    && mind.component(rule).1 == chosen.component(other).1
                    && (&rule.scope, &rule.triggers, &rule.context)
                        == (&other.scope, &other.triggers, &other.context)
                    && rule.locked == other.locked
                    && ours.options == theirs.options
                    && ours.severity <= theirs.severity
            })
        };
        let lost = mind.manifest().rules.iter().find(|rule| may_be_required(rule) && !kept(rule));
        lost.map(|rule| rule.id.as_str())
    })
}

/// Evidence names no place outside the workspace.
pub fn within(path: &Path, workspace: &Path) -> Option<String> {
    Some(path.canonicalize().ok()?.strip_prefix(workspace).ok()?.to_str()?.replace('\\', "/"))
}
