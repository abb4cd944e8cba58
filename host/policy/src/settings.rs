//! What a policy makes of a Mind's rules.

use std::fmt;

use lmp_mind::{Level, Manifest, Options, Rule, Severity, did_you_mean};

use crate::overrides::{Mention, Mentioned, Override, covers};
use crate::policy::{Policy, PolicyError};

/// The host's own rules that a policy may set, as it does a Mind's.
pub(crate) const HOST_RULES: [&str; 4] =
    ["lmp.generated", "lmp.suppression", "lmp.syntax", "lmp.unread"];

/// How a rule runs. If its options are not the Mind's, neither are its triggers.
#[derive(Clone, Debug, PartialEq)]
pub struct Setting {
    /// None if the rule is off.
    pub severity: Option<Severity>,
    pub options: Options,
}

impl Policy {
    /// How `rule` runs on the file at `path` or, with none, where no path's override applies.
    pub fn setting(&self, rule: &Rule, path: Option<&str>) -> Setting {
        let applies = |entry: &&Override| {
            path.is_some_and(|path| entry.affects(rule) && entry.paths.matches(path))
        };
        self.setting_under(rule, self.overrides().iter().filter(applies))
    }

    /// How `rule` runs on a file that matches exactly these of [`Self::overrides`].
    pub fn setting_under<'a>(
        &'a self,
        rule: &Rule,
        overrides: impl IntoIterator<Item = &'a Override>,
    ) -> Setting {
        let mut setting = Setting { severity: Some(rule.severity), options: rule.options.clone() };
        if rule.locked {
            return setting;
        }
        let tables =
            std::iter::once(self.rules()).chain(overrides.into_iter().map(|entry| &entry.rules));
        for (_, entry) in tables.flatten().filter(|(key, _)| covers(key, &rule.id)) {
            setting.severity = entry.severity.map_or(setting.severity, Level::severity);
            setting.options.extend(entry.options.clone());
        }
        setting
    }

    /// The severity of one of the host's own rules at a path, given its usual one; none if it is off.
    pub fn host_severity(
        &self,
        id: &str,
        usual: Option<Severity>,
        path: Option<&str>,
    ) -> Option<Severity> {
        let applies = |entry: &&Override| {
            entry.rules.keys().any(|key| covers(key, id))
                && path.is_some_and(|path| entry.paths.matches(path))
        };
        let overrides = self.overrides().iter().filter(applies).flat_map(|entry| &entry.rules);
        let entries = self.rules().iter().chain(overrides).filter(|(key, _)| covers(key, id));
        entries.fold(usual, |set, (_, entry)| entry.severity.map_or(set, Level::severity))
    }

    /// Refuses a policy that names a rule or check that its Minds lack, or overrides a locked rule.
    pub fn validate_against<'a>(
        &self,
        minds: impl IntoIterator<Item = &'a Manifest>,
    ) -> Result<(), PolicyError> {
        let minds: Vec<_> = minds.into_iter().collect();
        let rules = || minds.iter().flat_map(|mind| &mind.rules);
        let checks = || minds.iter().flat_map(|mind| &mind.checks).map(|check| check.name.as_str());
        for Mention { kind, name, offset } in &self.mentions {
            let locking = minds.iter().find(|mind| mind.rule(name).is_some_and(|rule| rule.locked));
            let message = match (kind, locking) {
                (Mentioned::Check, _) if checks().any(|check| check == name) => continue,
                (Mentioned::Check, _) => {
                    format!(
                        "no Mind of this policy has a check `{name}`{}",
                        did_you_mean(name, checks())
                    )
                }
                (Mentioned::Override, Some(mind)) => {
                    format!("the Mind `{}` locks `{name}`, so a policy cannot change it", mind.name)
                }
                (Mentioned::Override, _) if HOST_RULES.iter().any(|id| covers(name, id)) => {
                    continue;
                }
                _ if rules().any(|rule| covers(name, &rule.id)) => continue,
                _ => {
                    let hint = did_you_mean(name, rules().map(|rule| rule.id.as_str()));
                    format!("no Mind of this policy has a rule `{name}`{hint}")
                }
            };
            return Err(self.source.error_at(*offset, message).into());
        }
        Ok(())
    }

    /// An error at the line that overrides the rule, for when its component rejects the options.
    pub fn rejected_options(&self, rule_id: &str, why: impl fmt::Display) -> PolicyError {
        let mention =
            self.mentions.iter().find(|m| m.kind == Mentioned::Override && m.name == rule_id);
        let message = format!("`{rule_id}` rejects its options: {why}");
        self.source.error_at(mention.map_or(0, |mention| mention.offset), message).into()
    }
}
