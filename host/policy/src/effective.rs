//! What replacing a Mind changes for a project, which has a policy and perhaps other Minds.

use lmp_mind::{Area, Detail, Difference, Manifest, MindDiff, Package, Severity, Verb};

use crate::policy::Policy;

/// A policy with the manifests of its Minds.
pub struct InForce<'a> {
    pub policy: &'a Policy,
    pub minds: Vec<&'a Manifest>,
}

/// The diff of two versions of a Mind, in which a rule is added, removed or of another severity only
/// if it is so for the project. `before` holds the old version, and `after` the new.
pub fn effective_diff(
    (old, before): (&Package, &InForce),
    (new, after): (&Package, &InForce),
) -> MindDiff {
    let mut diff = MindDiff::between(old, new);
    for change in diff.changes.iter_mut().filter(|change| change.area == Area::Rule) {
        let own = new.manifest().rule(&change.id).map(|rule| rule.severity);
        restate(change, own, before, after);
    }
    diff
}

fn restate(change: &mut Difference, own: Option<Severity>, before: &InForce, after: &InForce) {
    let (bringers, were) = (after.bringers(&change.id), before.bringers(&change.id));
    let (severity, was) = (after.severity(&change.id), before.severity(&change.id));
    let stays = !bringers.is_empty() && !were.is_empty();
    if stays {
        if change.change != Verb::Changed {
            // Another Mind has it on the side where this one does not.
            let (old, new) = (Some(were.join(", ")), Some(bringers.join(", ")));
            if change.change == Verb::Removed {
                change.details.clear();
            }
            change.details.insert(0, Detail { field: "brought by", old, new });
            change.change = Verb::Changed;
        }
        change.details.retain(|detail| detail.field != "severity");
        if severity != was {
            let [old, new] = [was, severity].map(|severity| Some(name(severity).to_owned()));
            change.details.push(Detail { field: "severity", old, new });
        }
    }
    if !bringers.is_empty() && (own.is_none() || severity != own) {
        let still = if stays && severity == was { "still " } else { "" };
        let (severity, bringers) = (name(severity), bringers.join(", "));
        change.effect = Some(format!("{still}{severity}, under the policy and {bringers}"));
    }
}

impl InForce<'_> {
    fn bringers(&self, id: &str) -> Vec<&str> {
        let minds = self.minds.iter().filter(|mind| mind.rule(id).is_some());
        minds.map(|mind| mind.name.as_str()).collect()
    }

    /// The strictest that any Mind comes to, as in a run. None if the rule is off.
    fn severity(&self, id: &str) -> Option<Severity> {
        let rules = self.minds.iter().filter_map(|mind| mind.rule(id));
        rules.filter_map(|rule| self.policy.setting(rule, None).severity).max()
    }
}

fn name(severity: Option<Severity>) -> &'static str {
    severity.map_or("off", Severity::name)
}
