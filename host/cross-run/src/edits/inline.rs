//! Tests that stand in a file of code: test modules, and examples in documentation.

use lmp_tree::{Class, Flags, Language, NodeId, Tree};

use crate::syntax::{self, class, text, value};

/// The outermost items that are test code.
pub fn items(tree: &Tree) -> Vec<NodeId> {
    let is_test = |id: NodeId| id != 0 && tree.node(id).has(Flags::TEST);
    let holds_items = |id: NodeId| {
        let is_impl = class(tree, id) == Class::Definition && tree.language() == Language::Rust;
        !is_test(id) && (matches!(class(tree, id), Class::File | Class::Module) || is_impl)
    };
    // A field that only tests have is part of its type, unlike a `const` or a `static`.
    let is_field = |id: NodeId| class(tree, id) == Class::Binding && !text(tree, id).ends_with(';');
    let nodes = syntax::walk(tree, 0, holds_items).into_iter();
    nodes.filter(|&id| is_test(id) && !is_field(id)).collect()
}

/// The text of `code`, with the test items of `tests` in place of its own.
pub fn graft(code: &Tree, tests: Option<&Tree>, adapt: impl Fn(&str) -> String) -> String {
    let own = items(code);
    let mut cuts: Vec<_> =
        own.iter().map(|&id| (code.span(id).start, code.span(id).end, String::new())).collect();
    for (tree, item) in
        tests.iter().flat_map(|&tree| items(tree).into_iter().map(move |id| (tree, id)))
    {
        let place = holder(tree, item);
        let beside =
            own.iter().find(|&&id| holder(code, id) == place).map(|&id| code.span(id).start);
        let at = beside.or_else(|| end_of(code, &place)).unwrap_or(code.source().len() as u32);
        cuts.push((at, at, format!("\n{}\n", adapt(text(tree, item)))));
    }
    cuts.sort_by_key(|&(start, end, _)| (start, end));
    let (mut grafted, mut done) = (String::new(), 0);
    for (start, end, text) in cuts {
        grafted += &code.source()[done..start as usize];
        grafted += &text;
        done = end as usize;
    }
    grafted + &code.source()[done..]
}

fn holder(tree: &Tree, item: NodeId) -> Vec<String> {
    tree.parent(item).map(|parent| tree.item_path(parent)).unwrap_or_default()
}

/// Just before the closing brace of the module or `impl` with this path.
fn end_of(tree: &Tree, place: &[String]) -> Option<u32> {
    let is_it = |&id: &NodeId| {
        matches!(class(tree, id), Class::Module | Class::Definition)
            && text(tree, id).ends_with('}')
            && tree.item_path(id) == place
    };
    // An `impl` comes after the type of the same name.
    syntax::below(tree, 0).into_iter().rfind(is_it).map(|id| tree.span(id).end - 1)
}

/// The doctests: Rust's fenced blocks, and Python's docstrings from their first prompt on.
pub fn examples(tree: &Tree) -> Vec<String> {
    match tree.language() {
        Language::Rust => fenced(tree.source()),
        Language::Python => {
            let is_alone =
                |id: NodeId| tree.parent(id).is_some_and(|up| class(tree, up) == Class::Statement);
            let nodes = syntax::below(tree, 0).into_iter();
            let docstrings = nodes.filter(|&id| class(tree, id) == Class::String && is_alone(id));
            docstrings.filter_map(|id| prompted(value(tree, id))).collect()
        }
        _ => Vec::new(),
    }
}

/// An item that holds nothing but an example, so that the runner finds it wherever it stood.
pub fn carrier(language: Language, number: usize, example: &str) -> String {
    if language == Language::Rust {
        let lines: String = example.lines().map(|line| format!("///{line}\n")).collect();
        return format!("\n{lines}mod base_doctest_{number} {{}}\n");
    }
    // A JSON string is a Python string too.
    format!("\n\ndef _base_doctest_{number}():\n    {}\n", serde_json::Value::from(example))
}

fn fenced(source: &str) -> Vec<String> {
    let (mut examples, mut open) = (Vec::new(), None::<String>);
    for line in source.lines().map(str::trim) {
        let Some(line) = line.strip_prefix("///").or(line.strip_prefix("//!")) else {
            open = None;
            continue;
        };
        match (open.take(), line.trim_start().starts_with("```")) {
            (Some(example), true) => examples.push(format!("{example}{line}\n")),
            (Some(example), false) => open = Some(format!("{example}{line}\n")),
            (None, true) => open = Some(format!("{line}\n")),
            (None, false) => {}
        }
    }
    examples
}

fn prompted(docstring: &str) -> Option<String> {
    let at = docstring.find(">>> ")?;
    let start = docstring[..at].rfind('\n').map_or(0, |end| end + 1);
    Some(format!("{}\n", docstring[start..].trim_end()))
}
