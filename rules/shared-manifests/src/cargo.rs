//! `Cargo.toml`.

use lmp_rule::prelude::*;

use crate::manifest::{Ecosystem, Manifest, Role};
use crate::table::{add_entry, entries, string_at};

pub fn read(file: File) -> Manifest {
    let mut manifest =
        Manifest::new(Ecosystem::Cargo, string_at(file.data(), &["package", "name"]));
    let Some(data) = file.data() else { return manifest };
    let targets = entries(data.get("target")).map(|(_, target, _)| target);
    for holder in [data].into_iter().chain(targets) {
        for (section, table, _) in entries(Some(holder)) {
            if section.ends_with("dependencies") {
                add(&mut manifest, Some(table), Role::Direct);
            }
        }
    }
    add(&mut manifest, data.lookup(&["workspace", "dependencies"]), Role::Catalog);
    for (_, patches, _) in entries(data.get("patch")) {
        add(&mut manifest, Some(patches), Role::Override);
    }
    add(&mut manifest, data.get("replace"), Role::Override);
    manifest
}

fn add(manifest: &mut Manifest, table: Option<Node>, role: Role) {
    for (key, value, span) in entries(table) {
        // `[replace]` has `name:version`.
        let name = key.split([':', '@']).next().unwrap_or(key);
        let dependency = add_entry(manifest, name, value, span);
        dependency.package = value.get("package").and_then(Node::string).map(String::from);
        dependency.role = role;
    }
}
