//! Tells an approver what an edit of the policy does.

use lmp_mind::differing;
use lmp_trust::TrustedKey;

use crate::overrides::Override;
use crate::policy::{Meaning, Policy};

/// One line for each difference. There is at least one whenever the digests differ.
pub fn describe_changes(old: &Policy, new: &Policy) -> Vec<String> {
    let mut lines: Vec<_> = differing(statements(&old.meaning), statements(&new.meaning))
        .map(|(what, old, new)| match (old, new) {
            (Some(old), Some(new)) => format!("changes {what} from {old} to {new}"),
            (None, Some(new)) if !new.is_empty() => format!("adds {what}: {new}"),
            (Some(old), None) if !old.is_empty() => format!("removes {what}: {old}"),
            (None, _) => format!("adds {what}"),
            (_, None) => format!("removes {what}"),
        })
        .collect();
    if lines.is_empty() && old.meaning != new.meaning {
        lines.push("changes the order of the Minds, or the record of a revoked key".to_owned());
    }
    lines
}

/// What the policy says, as pairs of a subject and its value.
fn statements(meaning: &Meaning) -> Vec<(String, String)> {
    // No `..`: a field added later must not go undescribed.
    let Meaning {
        min_lmp,
        mode,
        base,
        more_bases,
        exclude,
        minds,
        trust,
        rules,
        overrides,
        checks,
        allow_checks,
        unread,
        rule_files,
        review,
    } = meaning;
    let mut all = vec![("the mode".to_owned(), mode.to_string())];
    all.extend(
        min_lmp.iter().map(|version| ("the least lmp version".to_owned(), version.to_string())),
    );
    all.extend(unread.iter().map(|severity| ("`unread`".to_owned(), severity.to_string())));
    all.extend(
        rule_files
            .iter()
            .map(|(path, digest)| (format!("the file {path:?}"), format!("{digest:.19}"))),
    );
    all.extend(more_bases.iter().map(|base| (format!("the base {base:?}"), String::new())));
    all.extend(base.iter().map(|base| ("the base".to_owned(), format!("{base:?}"))));
    all.extend(
        exclude
            .as_slice()
            .iter()
            .map(|pattern| (format!("the exclusion of {pattern:?}"), String::new())),
    );
    all.extend(minds.iter().map(|mind| {
        (format!("the Mind `{}`", mind.name), format!("{} in {}/", mind.digest, mind.folder))
    }));
    all.extend(
        trust.keys().map(|entry| (format!("the key {}", entry.key.fingerprint()), powers(entry))),
    );
    let approver = |name| (format!("the reviewer {name:?} as an approver"), String::new());
    all.extend(review.approvers.iter().map(approver));
    if review.policy_edits {
        all.push(("leave to approve an edit of the policy by review".to_owned(), String::new()));
    }
    all.extend(trust.revoked().iter().map(|entry| {
        let notes: Vec<_> =
            entry.name.iter().chain(&entry.reason).map(|note| format!("{note:?}")).collect();
        (format!("the revocation of {}", entry.key.fingerprint()), notes.join(", "))
    }));
    all.extend(
        rules.iter().map(|(id, entry)| (format!("the override of `{id}`"), entry.to_string())),
    );
    all.extend(
        overrides
            .iter()
            .enumerate()
            .map(|(at, entry)| (format!("path override {}", at + 1), effect(entry))),
    );
    all.extend(checks.iter().map(|check| {
        let mut declared = serde_json::json!(check);
        declared["limits"] = serde_json::json!(check.limits_in_force());
        (format!("the check `{}`", check.name), declared.to_string())
    }));
    all.extend(
        allow_checks
            .iter()
            .map(|name| (format!("leave to run a Mind's check {name:?}"), String::new())),
    );
    all
}

fn powers(entry: &TrustedKey) -> String {
    let name = entry.name.as_ref().map(|name| format!(" named {name:?}")).unwrap_or_default();
    format!("{}{name}", entry.describe_roles())
}

fn effect(entry: &Override) -> String {
    let rules: Vec<_> =
        entry.rules.iter().map(|(id, setting)| format!("`{id}` {setting}")).collect();
    format!("{} in {:?}", rules.join("; "), entry.paths.as_slice())
}
