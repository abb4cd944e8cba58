//! What a project would gain from newer Minds.

use std::collections::BTreeMap;

use lmp_mind::{SignatureStatus, VerifiedMind};
use lmp_tree::Language;

use crate::limits;

/// One line for each gain, given the language of each of the project's files.
pub fn advice(minds: &[VerifiedMind], files: impl Iterator<Item = Language>) -> Vec<String> {
    // A policy's own rules read every language, but do not stand in for a Mind's.
    let minds = minds.iter().filter(|mind| mind.signature_status() != SignatureStatus::Local);
    if minds.clone().next().is_none() {
        return Vec::new();
    }
    let mut unread = BTreeMap::<_, usize>::new();
    let is_read = |language: &Language| {
        *language == Language::Text
            || minds.clone().any(|mind| mind.manifest().languages().contains(language))
    };
    for language in files.filter(|language| !is_read(language)) {
        *unread.entry(language.name()).or_default() += 1;
    }
    let mut lines = Vec::new();
    if !unread.is_empty() {
        let (count, names) = (unread.values().sum::<usize>(), list(unread.into_keys().collect()));
        let files = if count == 1 { "file" } else { "files" };
        lines.push(format!(
            "a newer Mind would read {count} more {files} here ({names}); a person can take one with `lmp mind upgrade`"
        ));
    }
    for mind in minds {
        let mended = mended_rules(mind);
        if !mended.is_empty() {
            let (name, rules) = (mind.name(), list(mended));
            lines.push(format!(
                "this lmp has newer versions of rules in `{name}` ({rules}); a person can take them with `lmp mind upgrade`"
            ));
        }
    }
    lines
}

/// Those that it took from a bundled Mind, and that this `lmp` bundles in another build.
fn mended_rules(mind: &VerifiedMind) -> Vec<&str> {
    let manifest = mind.manifest();
    if mind.signature_status() == SignatureStatus::Builtin {
        return Vec::new();
    }
    let differs = |rule: &&lmp_mind::Rule| {
        lmp_bundled::component_sha256(&rule.id).is_some_and(|own| own != mind.component(rule).1)
    };
    let mut rules: Vec<_> =
        manifest.rules.iter().filter(differs).map(|rule| rule.id.as_str()).collect();
    if !rules.is_empty() {
        let own = format!("{}@{}", manifest.name, manifest.version);
        let origins: Vec<_> = manifest.extends.iter().chain([&own]).filter_map(bundled).collect();
        rules.retain(|id| origins.iter().any(|origin| origin.manifest().rule(id).is_some()));
    }
    rules
}

/// The bundled Mind for a `name@version`, unless it is older than that.
fn bundled(release: impl AsRef<str>) -> Option<VerifiedMind> {
    let (name, version) = release.as_ref().split_once('@')?;
    let version: lmp_mind::Version = version.parse().ok()?;
    lmp_bundled::get(name).filter(|mind| mind.manifest().version >= version)
}

fn list(names: Vec<&str>) -> String {
    let (named, others) = names.split_at(names.len().min(limits::NAMES_IN_NOTE));
    match others.len() {
        0 => named.join(", "),
        more => format!("{} and {more} more", named.join(", ")),
    }
}
