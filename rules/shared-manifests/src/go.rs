//! `go.mod` and `go.work`.

use lmp_rule::prelude::*;

use crate::manifest::{Ecosystem, Manifest, Role, Source};
use crate::path;
use crate::table::span_in;

pub fn read(file: File) -> Manifest {
    let mut manifest = Manifest::new(Ecosystem::Go, None);
    let text = file.text();
    let mut block = None;
    let mut local = Vec::new();
    for line in text.split('\n') {
        let (code, comment) = line.split_once("//").unwrap_or((line, ""));
        let words = code.split([' ', '\t', '(', ')', '"', '`']).filter(|word| !word.is_empty());
        let words: Vec<&str> = block.into_iter().chain(words).collect();
        match words[..] {
            ["module", name] => manifest.name = Some(name.into()),
            ["use", folder] => {
                manifest.includes.push(path::join(file.path(), &[folder, "/go.mod"].concat()))
            }
            ["require", name, version] => {
                let dependency = manifest.add(name, Source::Registry, version, span_in(text, name));
                if comment.trim_ascii().split(';').next() == Some("indirect") {
                    dependency.role = Role::Transitive;
                }
            }
            ["replace", name, .., "=>", _folder] => local.push(name),
            ["replace", name, .., "=>", other, version] => {
                let dependency =
                    manifest.add(name, Source::Registry, version, span_in(text, other));
                (dependency.package, dependency.role) = (Some(other.into()), Role::Override);
            }
            _ => {}
        }
        if code.contains(')') {
            block = None;
        } else if code.contains('(') {
            block = words.first().copied();
        }
    }
    for dependency in manifest.dependencies.iter_mut().filter(|it| it.role != Role::Override) {
        if local.contains(&dependency.name.as_str()) {
            dependency.source = Source::Local;
        }
    }
    manifest
}
