//! `Cargo.toml`.

use lmp_rule::prelude::*;

use crate::{Ecosystem, Manifest, entries, source_in_toml};

pub fn read(data: Node) -> Manifest {
    let mut manifest = Manifest::new(Ecosystem::Cargo, data.lookup(&["package", "name"]));
    let targets = entries(data.get("target")).map(|(_, target, _)| target);
    for holder in [data].into_iter().chain(targets) {
        for (section, table, _) in entries(Some(holder)) {
            if section.ends_with("dependencies") {
                add(&mut manifest, Some(table), false);
            }
        }
    }
    add(&mut manifest, data.lookup(&["workspace", "dependencies"]), true);
    for (_, patches, _) in entries(data.get("patch")) {
        add(&mut manifest, Some(patches), true);
    }
    manifest
}

fn add(manifest: &mut Manifest, table: Option<Node>, is_indirect: bool) {
    for (name, value, span) in entries(table) {
        let dependency = manifest.add(name, source_in_toml(value), span);
        dependency.package = value.get("package").and_then(Node::string).map(String::from);
        dependency.is_indirect = is_indirect;
    }
}
