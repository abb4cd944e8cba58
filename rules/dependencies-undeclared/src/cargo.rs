//! Rust.

use lmp_rule::prelude::*;
use lmp_shared_manifests::Ecosystem;

use crate::facts::{FileFacts, is_listed};
use crate::project::{Project, Setting, Verdict, declares, folder, manifests};

/// The first segments that are no dependency: keywords, the toolchain's crates, tools, primitives.
const BUILT_IN: &str = "std crate self super core alloc proc_macro test clippy rustfmt diagnostic \
    str char bool u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize f16 f32 f64 f128";

pub fn read_source(file: File, facts: &mut FileFacts) {
    let mut candidates: Vec<(&str, Node)> = Vec::new();
    let mut built_in = Vec::new();
    for node in file.triggered() {
        let first = match node.class() {
            Class::Import => {
                node.value().and_then(|path| path.trim_start_matches(':').split(':').next())
            }
            Class::Member => node
                .child(Field::Object)
                .filter(|it| it.is(Class::Identifier))
                .and_then(Node::value),
            _ => None,
        };
        if node.is(Class::Import) && node.kind() == Kind::ExternCrate {
            facts.provides.extend(
                node.child(Field::Name)
                    .and_then(Node::value)
                    .map(String::from)
                    .filter(|name| Some(name.as_str()) != first),
            );
        }
        let Some(first) =
            first.filter(|first| first.starts_with(|it: char| it.is_ascii_lowercase()))
        else {
            continue;
        };
        if built_in.contains(&first) || candidates.iter().any(|known| known.0 == first) {
            continue;
        }
        if is_listed(BUILT_IN, first) || first.starts_with("rustc_") {
            built_in.push(first);
        } else if !is_quoted(node) {
            candidates.push((first, node));
        }
    }
    if candidates.is_empty() {
        return;
    }

    let scope = Scope::of(file);
    for (name, node) in candidates.into_iter().filter(|(name, _)| !scope.names.contains(name)) {
        // Where names may come from unseen, only a `use` is worth a doubtful finding.
        if node.is(Class::Import) || !scope.is_open {
            facts.add_use(name, node, false, scope.is_open && node.kind() != Kind::ExternCrate);
        }
    }
}

pub fn read_manifest(file: File, facts: &mut FileFacts) {
    let Some(data) = file.data() else { return };
    facts.provides.extend(data.lookup(&["lib", "name"]).and_then(Node::string).map(String::from));
    // In the 2015 edition a `use` starts at the crate's root, where any module may be.
    let edition = data.lookup(&["package", "edition"]);
    facts.is_lax = edition.is_none_or(|edition| edition.string() == Some("2015"));
}

pub fn verdict(project: &Project, around: &[Setting], package: &str) -> Verdict {
    let is_package = |(path, facts): &&Setting| {
        path.ends_with("Cargo.toml") && facts.manifest.as_ref().is_none_or(|it| it.name.is_some())
    };
    let Some((path, facts)) = around.iter().find(is_package) else { return Verdict::Declared };
    let Some(manifest) = &facts.manifest else { return Verdict::Unsure };
    if declares(manifest, package) || facts.provides(package) {
        return Verdict::Declared;
    }

    // A library need not have its package's name. Within the workspace its own can be looked up.
    let members = project.everywhere(&|path| path.ends_with("Cargo.toml"));
    let libraries: Vec<Setting> =
        members.into_iter().filter(|(_, facts)| facts.provides(package)).collect();
    let libraries = manifests(&libraries, Ecosystem::Cargo);
    let is_library =
        |name: &str| libraries.iter().any(|(_, library)| library.name.as_deref() == Some(name));
    let mut names =
        manifest.dependencies.iter().filter(|it| it.package.is_none() && !it.is_indirect);
    if names.any(|it| is_library(&it.name) || stem(&it.name) == stem(package)) {
        return Verdict::Declared;
    }
    let root = folder(path);
    let mut roots = ["src/lib.rs", "src/main.rs"]
        .into_iter()
        .filter_map(|it| project.facts(&[root, it].concat()));
    if roots.any(|facts| facts.provides(package)) {
        return Verdict::Declared;
    }
    match (
        facts.is_lax,
        facts.is_lax && project.has(root, &format!("**/{{{package}.rs,{package}/mod.rs}}")),
    ) {
        (_, true) => Verdict::Declared,
        (true, _) => Verdict::Unsure,
        _ => Verdict::Missing,
    }
}

/// What is left of `md-5`, `xml-rs` or `rust-ini` in the name of its library.
fn stem(name: &str) -> String {
    let words = name.split(['-', '_']).filter(|word| !is_listed("rs rust lib new", word));
    words.collect()
}

/// Within a macro or an attribute a path may be anything, such as code to be generated.
fn is_quoted(node: Node) -> bool {
    let mut inner = node;
    node.ancestors().any(|above| {
        let is_argument = std::mem::replace(&mut inner, above).field() == Field::Argument;
        above.kind() == Kind::MacroDefinition
            || is_argument
                && (above.is(Class::Macro)
                    || above.kind() == Kind::MetaList && above.value() != Some("derive"))
    })
}

/// The names that a file brings into scope anywhere.
struct Scope {
    names: Vec<&'static str>,
    /// A glob import or a macro among the items may bring more.
    is_open: bool,
}

impl Scope {
    fn of(file: File) -> Self {
        let mut scope = Self { names: Vec::new(), is_open: false };
        for node in
            file.root().find(&[Class::Module, Class::Import, Class::Definition, Class::Macro])
        {
            let value = node.value().unwrap_or_default();
            let holder =
                || node.ancestors().find(|above| !above.is(Class::Statement)).map(Node::class);
            match node.class() {
                Class::Macro => {
                    let is_item = matches!(holder(), Some(Class::File | Class::Module));
                    scope.is_open |= is_item
                        && (value.contains("include")
                            || node.has(Flags::OPAQUE) && node.text().contains("mod "));
                }
                Class::Import if value.ends_with('*') => {
                    let is_enum = value
                        .rsplit("::")
                        .nth(1)
                        .is_some_and(|last| last.starts_with(|it: char| it.is_ascii_uppercase()));
                    let is_this_file = value == "super::*" && holder() == Some(Class::Module);
                    scope.is_open |= !is_enum && !is_this_file && !value.starts_with("std::");
                }
                Class::Import => {
                    let path = value.trim_end_matches("::self");
                    let name = node
                        .child(Field::Name)
                        .and_then(Node::value)
                        .filter(|name| *name != "self");
                    let name = name.or(path.rsplit(':').next());
                    // `use anyhow::anyhow` takes a macro from the crate of the same name.
                    scope.names.extend(name.filter(|name| path.split(':').next() != Some(name)));
                }
                _ => scope.names.push(value),
            }
        }
        scope
    }
}
