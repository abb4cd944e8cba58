//! The files that a Rust module declaration stands for.

use memchr::memmem;

use crate::paths::{folder_of, normalize};
use crate::{Class, Field, Flags, Kind, NodeId, Tree, classify, parse};
use lmp_vocabulary::file_name;

/// The files that may declare a Rust file's module, or a module above it; nearest first.
pub fn rust_parents(path: &str) -> Vec<String> {
    let mut parents = Vec::new();
    let mut folder = folder_of(path);
    loop {
        parents.extend(["mod.rs", "lib.rs", "main.rs"].map(|name| format!("{folder}{name}")));
        let Some(module) = folder.strip_suffix('/').filter(|module| file_name(module) != "src")
        else {
            break;
        };
        parents.push(format!("{module}.rs"));
        folder = folder_of(module);
    }
    parents.retain(|parent| parent != path);
    parents
}

/// The files, and folders ending in `/`, that a Rust file's `#[cfg(test)] mod x;` makes test code.
pub fn test_modules(path: &str, text: &str) -> Vec<String> {
    if !may_declare_test_module(text) {
        return Vec::new();
    }
    let Ok(tree) = parse(path, classify("lib.rs"), text.to_owned(), false) else {
        return Vec::new();
    };
    let is_file = |&id: &NodeId| text[tree.span(id).range()].ends_with(';');
    let modules =
        tree.of_kind(Kind::Mod).filter(|&id| tree.node(id).has(Flags::TEST)).filter(is_file);
    modules.flat_map(|module| module_files(&tree, module)).collect()
}

/// Spares most files a parse: they declare their modules first, and their tests inline after them.
fn may_declare_test_module(text: &str) -> bool {
    let mut read_to = 0;
    for at in memmem::find_iter(text.as_bytes(), "mod") {
        let rest = &text[at + "mod".len()..];
        let in_name = |c: char| c.is_alphanumeric() || matches!(c, '_' | '#');
        let is_file_module = rest.starts_with(char::is_whitespace)
            && rest.trim_start().trim_start_matches(in_name).trim_start().starts_with(';');
        if is_file_module {
            read_to = at;
        }
    }
    // An attribute comes before what it governs.
    text[..read_to].contains("test") && text[..read_to].contains("cfg")
}

fn module_files(tree: &Tree, module: NodeId) -> Vec<String> {
    let path = tree.path();
    let mut outer: Vec<&str> = tree
        .ancestry(module)
        .skip(1)
        .filter(|&id| tree.node(id).class() == Class::Module)
        .filter_map(|id| tree.value(id))
        .collect();
    outer.reverse();
    let inline: String = outer.iter().flat_map(|&name| [name, "/"]).collect();
    // Where a crate's root has another name, such as `src/bin/tool.rs`, its modules lie beside it.
    let is_root = matches!(file_name(path), "mod.rs" | "lib.rs" | "main.rs" | "build.rs")
        || matches!(file_name(folder_of(path).trim_end_matches('/')), "bin" | "examples");
    let own_folder = if is_root {
        folder_of(path).to_owned()
    } else {
        format!("{}/", path.trim_end_matches(".rs"))
    };
    if let Some(explicit) = explicit_path(tree, module) {
        let base = if outer.is_empty() { folder_of(path) } else { &own_folder };
        let file = normalize(&format!("{base}{inline}{explicit}"));
        let folder = file.strip_suffix("/mod.rs").map(|folder| format!("{folder}/"));
        return std::iter::once(file).chain(folder).collect();
    }
    let name = tree.value(module).unwrap_or_default();
    vec![format!("{own_folder}{inline}{name}.rs"), format!("{own_folder}{inline}{name}/")]
}

fn explicit_path(tree: &Tree, module: NodeId) -> Option<&str> {
    let is_path =
        |&id: &NodeId| tree.node(id).class() == Class::Attribute && tree.value(id) == Some("path");
    let pair = tree.child(tree.children(module).find(is_path)?, Field::Value)?;
    tree.value(tree.child(pair, Field::Value)?)
}
