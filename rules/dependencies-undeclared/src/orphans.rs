//! Imports in unchanged files whose declaration the change removes.

use lmp_rule::prelude::*;
use lmp_shared_index::{Index, hash, mix};
use lmp_shared_manifests::{Format, Role, path, report_unreadable};

use crate::facts::FileFacts;
use crate::judge::Judge;
use crate::names;

/// Reports the first import of each package, which is enough to restore it.
pub fn report(change: &Change<FileFacts>, judge: &Judge, report: &mut ChangeReport) {
    let ecosystem = judge.head.ecosystem;
    let (mut changed, mut reported) = (None, Index::default());
    for file in &change.files {
        let Some(Version { path: manifest, facts: Some(before), .. }) = &file.base else {
            continue;
        };
        let Some(declared) = before.manifest.as_ref().filter(|it| it.ecosystem == ecosystem) else {
            continue;
        };
        let is_included =
            || judge.base.everywhere().manifests.iter().any(|it| it.path == *manifest);
        let scope = match Format::of(manifest) {
            Some(Format::Fragment) if is_included() => "",
            Some(Format::Fragment) | None => continue,
            _ => path::owner(manifest),
        };
        if let Some(head) = file.head.as_ref().filter(|head| !head.analysed) {
            report_unreadable(change, &head.path, report);
            continue;
        }

        let is_in_place =
            |head: &&Version<FileFacts>| path::owner(&head.path) == path::owner(manifest);
        let after = file.head.as_ref().filter(is_in_place).and_then(|head| head.facts.as_ref());
        let mut kept = Index::default();
        for dependency in after.iter().flat_map(|it| &it.manifest).flat_map(|it| &it.dependencies) {
            kept.add(mix(hash(&[&dependency.name]), dependency.role as u64));
        }
        let (mut words, mut lost) = (Vec::new(), Index::default());
        for dependency in declared.with_role(Role::Direct) {
            if !kept.contains(mix(hash(&[&dependency.name]), Role::Direct as u64)) {
                let keys = names::dependency_keys(ecosystem, &dependency.name);
                // Most removals only move a declaration, and then no source need be read.
                let around = judge.head.around(&[scope, "_"].concat());
                if !keys.iter().all(|key| around.iter().any(|it| it.facts.declared.contains(key))) {
                    words.extend(names::import_names(ecosystem, &dependency.name));
                    keys.into_iter().for_each(|key| _ = lost.add(key));
                }
            }
        }
        if words.is_empty() {
            continue;
        }

        let changed = changed.get_or_insert_with(|| changed_paths(change));
        let paths = judge.head.sources_mentioning(scope, &words);
        let unchanged = paths.iter().filter(|path| !changed.contains(hash(&[path])));
        for source in unchanged.filter_map(|path| judge.head.load(path)) {
            for used in &source.facts.uses {
                let key = mix(hash(&[scope, &used.package]), used.is_doubtful.into());
                if names::import_keys(ecosystem, &used.package).iter().any(|it| lost.contains(*it))
                    && !reported.contains(key)
                    && let Some(cause) = judge.judge(source.into(), used, Some(source.into()))
                {
                    reported.add(key);
                    cause.report(&source.path, used, report);
                }
            }
        }
    }
}

fn changed_paths(change: &Change<FileFacts>) -> Index {
    let mut paths = Index::default();
    change.side(Side::Head).for_each(|version| _ = paths.add(hash(&[&version.path])));
    paths
}
