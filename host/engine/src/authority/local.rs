//! The rules that a policy sets up itself: its `rules/*.yaml`, and bundled rules that no Mind brings.

use lmp_mind::{Severity, VerifiedMind, differing};
use lmp_patterns::{LocalMind, MATCHER, is_rule_file};
use lmp_policy::{FOLDER, Policy};
use lmp_sandbox::Sandbox;

use super::folder::Folder;
use crate::Error;

/// None if the policy has no rules of its own.
pub fn mind(
    folder: &Folder,
    policy: &Policy,
    minds: &[VerifiedMind],
    sandbox: &Sandbox,
) -> Result<Option<VerifiedMind>, Error> {
    let invalid = |error: &dyn ToString| Error::Invalid(error.to_string());
    let holder = |id: &str| minds.iter().find(|mind| mind.manifest().rule(id).is_some());
    let mut local = LocalMind::new(sandbox);
    for (path, bytes) in folder.rule_files().filter(|(path, _)| is_rule_file(path)) {
        local.add_file(&format!("{FOLDER}/{path}"), bytes).map_err(|error| invalid(&error))?;
    }
    for (id, setting) in policy.rules() {
        if id != MATCHER && lmp_bundled::component(id).is_some() && holder(id).is_none() {
            let added = local.add_bundled(id, &setting.options);
            added.map_err(|why| invalid(&policy.rejected_options(id, why)))?;
        }
    }
    let local = local.finish();
    for rule in local.iter().flat_map(|local| &local.manifest().rules) {
        if let Some(mind) = holder(&rule.id) {
            let (id, name) = (&rule.id, mind.name());
            return Err(Error::Invalid(format!(
                "{FOLDER}/rules has a rule `{id}`, and so has the Mind `{name}`; give it another id"
            )));
        }
    }
    Ok(local)
}

/// A digest tells an approver nothing, so this says which rules an edit of the files is about.
pub fn changes(old: &Folder, new: &Folder) -> Vec<String> {
    let rules = |folder: &Folder| -> Vec<_> {
        let files = folder.rule_files().filter(|(path, _)| is_rule_file(path));
        let rules =
            files.flat_map(|(path, bytes)| lmp_patterns::read(path, bytes).unwrap_or_default());
        rules.map(|rule| (rule.id().to_owned(), (rule.severity(), rule.source()))).collect()
    };
    let describe =
        |(id, old, new): (_, Option<(Severity, _)>, Option<(Severity, _)>)| match (old, new) {
            (Some((old, _)), Some((new, _))) if old != new => {
                format!("makes the rule `{id}` {}", new.name())
            }
            (Some(_), Some(_)) => format!("rewrites the rule `{id}`"),
            (None, _) => format!("adds the rule `{id}`"),
            (_, None) => format!("removes the rule `{id}`"),
        };
    differing(rules(old), rules(new)).map(describe).collect()
}
