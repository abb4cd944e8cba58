//! A Mind that the caller asks for, in place of the policy's.

use std::path::Path;

use lmp_bundled as bundled;
use lmp_evidence::{Override, Setting, Severity};
use lmp_mind::{Files, Refusal, Rule, VerifiedMind};
use lmp_policy::Mode;

use super::Authority;
use crate::{Error, MindChoice, Request};

impl Authority {
    pub(super) fn follow(&mut self, choice: &MindChoice, request: &Request) -> Result<(), Error> {
        let (mind, value) = match choice {
            MindChoice::Name(name) => (self.named(name)?, name.clone()),
            MindChoice::Path(path) => {
                let Some(mind) = self.packaged(path, request)? else { return Ok(()) };
                let value = within(path, &request.workspace)
                    .map_or(mind.name().to_owned(), |path| format!("./{path}"));
                (mind, value)
            }
        };
        if matches!(&self.minds[..], [only] if only.digest() == mind.digest()) {
            return Ok(());
        }
        if let Some(lost) =
            self.required_rule_missing_from(&mind).filter(|_| request.refuse_weakening)
        {
            return Err(Error::Weakens(format!(
                "the Mind `{}` does not enforce {lost} as the policy does; leave the Mind out",
                mind.name()
            )));
        }
        self.overrides.push(Override { setting: Setting::Mind, value });
        self.minds = vec![mind];
        Ok(())
    }

    fn named(&self, name: &str) -> Result<VerifiedMind, Error> {
        let listed = self.minds.iter().find(|mind| mind.name() == name).cloned();
        listed.or_else(|| bundled::get(name)).ok_or_else(|| {
            let mut names: Vec<_> =
                self.minds.iter().map(VerifiedMind::name).chain(bundled::names()).collect();
            names.sort_unstable();
            names.dedup();
            Error::Invalid(format!(
                "there is no Mind {name:?}; name a package's folder, or one of: {}",
                names.join(", ")
            ))
        })
    }

    /// None if it is refused.
    fn packaged(&mut self, path: &Path, request: &Request) -> Result<Option<VerifiedMind>, Error> {
        let read = || {
            Files::read_dir(path)
                .map_err(|error| Error::Invalid(format!("there is no Mind there: {error}")))
        };
        let verified = match lmp_mind::verify(read()?, &self.trust, None) {
            Err(Refusal::Unsigned)
                if request.allow_unsigned && request.mode == Some(Mode::Advisory) =>
            {
                lmp_mind::accept_unsigned(read()?)
            }
            Err(refusal @ Refusal::NotAPackage { has_source: true }) => {
                return Err(Error::Invalid(format!("{}: {refusal}", path.display())));
            }
            other => other,
        };
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        Ok(verified
            .map_err(|refusal| self.refuse(&name, "", within(path, &request.workspace), &refusal))
            .ok())
    }

    fn required_rule_missing_from(&self, chosen: &VerifiedMind) -> Option<&str> {
        let policy = self.policy.as_ref()?;
        let may_be_required = |rule: &Rule| {
            let mut settings = policy.overrides().iter().map(Some).chain([None]);
            settings
                .any(|entry| policy.setting_under(rule, entry).severity == Some(Severity::Required))
        };
        self.minds.iter().find_map(|mind| {
            let kept = |rule: &Rule| {
                chosen.manifest().rule(&rule.id).is_some_and(|other| {
                    let (ours, theirs) = (policy.setting(rule, None), policy.setting(other, None));
                    mind.component(rule).1 == chosen.component(other).1
                        && (&rule.scope, &rule.triggers, &rule.context)
                            == (&other.scope, &other.triggers, &other.context)
                        && rule.locked == other.locked
                        && ours.options == theirs.options
                        && ours.severity <= theirs.severity
                })
            };
            mind.manifest()
                .rules
                .iter()
                .find(|rule| may_be_required(rule) && !kept(rule))
                .map(|rule| rule.id.as_str())
        })
    }
}

/// Evidence names no place outside the workspace.
fn within(path: &Path, workspace: &Path) -> Option<String> {
    Some(path.canonicalize().ok()?.strip_prefix(workspace).ok()?.to_str()?.replace('\\', "/"))
}
