//! Whether a test's imports still lead to the same code.

use lmp_tree::{Class, Field, NodeId, Tree};

use crate::product::Product;
use crate::syntax::{self, class, in_field, text, value};
use crate::words::imported_name;

/// One name that an import binds.
pub struct Imported<'a> {
    /// Empty where a module is loaded for its effects.
    pub local: &'a str,
    module: &'a str,
    key: &'a str,
}

/// `None` for an item that is no import.
pub fn bound_by(tree: &Tree, item: NodeId) -> Option<Vec<Imported<'_>>> {
    match class(tree, item) {
        Class::Import => Some(import(tree, item)),
        Class::Binding => required(tree, item),
        Class::Statement => {
            let parts = in_field(tree, item, Field::Item).map(|part| bound_by(tree, part));
            let parts: Vec<_> = parts.collect::<Option<_>>()?;
            (!parts.is_empty()).then(|| parts.into_iter().flatten().collect())
        }
        _ => None,
    }
}

fn import(tree: &Tree, id: NodeId) -> Vec<Imported<'_>> {
    let module = value(tree, id);
    let name = |id| tree.child(id, Field::Name).map(|name| value(tree, name));
    let named = in_field(tree, id, Field::Item);
    let named: Vec<_> = named
        .map(|item| Imported { local: name(item).unwrap_or("*"), module, key: value(tree, item) })
        .collect();
    if !named.is_empty() {
        return named;
    }
    let key = imported_name(module);
    let unnamed = if tree.child(id, Field::Source).is_some() { "" } else { key };
    let module = module.rsplit_once("::").map_or(module, |(outer, _)| outer);
    vec![Imported { local: name(id).unwrap_or(unnamed), module, key }]
}

/// `const { a } = require("m")`.
fn required(tree: &Tree, binding: NodeId) -> Option<Vec<Imported<'_>>> {
    let call = tree.child(binding, Field::Value).filter(|&id| class(tree, id) == Class::Call)?;
    let module = tree.child(call, Field::Argument).filter(|_| value(tree, call) == "require")?;
    let names = syntax::below(tree, tree.child(binding, Field::Name)?).into_iter();
    let imported = |id| {
        let pair = tree.parent(id).filter(|&pair| class(tree, pair) == Class::Pair);
        let key = pair.map_or("default", |pair| value(tree, pair));
        Imported { local: value(tree, id), module: value(tree, module), key }
    };
    Some(names.filter(|&id| syntax::declares(tree, id)).map(imported).collect())
}

pub fn among<'a>(tree: &'a Tree, items: &[NodeId]) -> Vec<Imported<'a>> {
    items.iter().filter_map(|&item| bound_by(tree, item)).flatten().collect()
}

/// Whether each name that both sides import means what it did.
pub fn follow(old: &[Imported<'_>], new: &[Imported<'_>], product: &Product<'_>) -> bool {
    old.iter().all(|old| {
        let mut namesakes = new.iter().filter(|new| product.follows(old.local, new.local));
        match old.local {
            "" => namesakes.any(|new| is_same(old, new, product)),
            "*" => true,
            _ => namesakes.all(|new| is_same(old, new, product) || was_there(old, new)),
        }
    })
}

/// Python's `import a.b` and `import a.c` both bind `a`.
fn was_there(old: &Imported<'_>, new: &Imported<'_>) -> bool {
    let within = |import: &Imported<'_>| {
        import.module.strip_prefix(import.local).is_some_and(|rest| rest.starts_with('.'))
    };
    within(old) && within(new)
}

fn is_same(old: &Imported<'_>, new: &Imported<'_>, product: &Product<'_>) -> bool {
    let has_moved = product.is_moved(new.key) || product.is_moved(imported_name(new.module));
    let was_wrong = product.offers(new.module, new.key) && !product.offers(old.module, old.key);
    product.follows(old.key, new.key)
        && (product.follows(old.module, new.module)
            || ((has_moved || was_wrong) && !product.is_test_module(new.module)))
}

/// The text of `old`, with the imports of `new` in place of those that bind the same names.
pub fn replace(old: &Tree, new: &Tree, product: &Product<'_>) -> Option<String> {
    let imports = |tree| -> Vec<NodeId> {
        Tree::children(tree, 0).filter(|&item| bound_by(tree, item).is_some()).collect()
    };
    let (old_items, new_items) = (imports(old), imports(new));
    let (before, after) = (among(old, &old_items), among(new, &new_items));
    let rebound = |old: &Imported<'_>| after.iter().find(|new| new.local == old.local);
    let has_moved = |old: &Imported<'_>| rebound(old).is_some_and(|new| new.module != old.module);
    if !before.iter().any(has_moved) || !follow(&before, &after, product) {
        return None;
    }
    let mut heirs: Vec<_> = new_items.iter().map(|&item| text(new, item)).collect();
    let (mut replaced, mut done) = (String::new(), 0);
    for item in old_items {
        if bound_by(old, item)?.iter().any(|name| rebound(name).is_some()) {
            replaced += &old.source()[done..old.span(item).start as usize];
            replaced += &std::mem::take(&mut heirs).join("\n");
            done = old.span(item).end as usize;
        }
    }
    Some(replaced + &old.source()[done..])
}
