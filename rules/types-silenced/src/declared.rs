//! The declared types of parameters, results, fields, variables and aliases.

use lmp_rule::prelude::*;
use lmp_shared_code::{Strength, one_line, words};
use lmp_shared_index::hash;

pub const CLASSES: [Class; 6] = [
    Class::Parameter,
    Class::Function,
    Class::Signature,
    Class::Binding,
    Class::Assignment,
    Class::Definition,
];

#[derive(Facts)]
pub struct Declared {
    /// A hash of its name and its owners'.
    pub key: u64,
    pub name: String,
    /// Empty if it has no type.
    pub code: String,
    /// It gives a name to its type.
    pub is_alias: bool,
    /// Without a type, nothing is inferred for it.
    is_unchecked_if_bare: bool,
    pub span: Span,
}

pub fn at(node: Node) -> Option<Declared> {
    let is_python = node.language() == Language::Python;
    // Python's aliases are assignments.
    let meant = node.child(Field::Right).filter(|it| {
        is_python
            && node.parent().is_some_and(|it| it.is(Class::File))
            && matches!(it.class(), Class::Identifier | Class::Member)
    });
    let written = meant.or(node.child(Field::Type));
    let is_unchecked_if_bare =
        is_python && matches!(node.class(), Class::Parameter | Class::Function);
    let name = node.child(Field::Left).unwrap_or(node).value()?;
    (written.is_some() || is_unchecked_if_bare).then_some(())?;
    let owners = node.ancestors().take(8);
    let mut owners = owners.filter(|it| matches!(it.class(), Class::Function | Class::Definition));
    let mut owner = || owners.next().and_then(Node::value).unwrap_or_default();
    Some(Declared {
        key: hash(&[name, owner(), owner()]),
        name: name.into(),
        code: written.map(|it| one_line(it.text())).unwrap_or_default(),
        is_alias: meant.is_some() || node.is(Class::Definition),
        is_unchecked_if_bare,
        span: written.or(node.child(Field::Name)).unwrap_or(node).span(),
    })
}

/// How sure it is that the new type was chosen to check less, if it does. `aliases` are the new ones.
pub fn loosening(
    old: &Declared,
    new: &Declared,
    language: Language,
    aliases: &[&Declared],
) -> Option<Strength> {
    let tops: &[&str] = match language {
        Language::Go => &["any", "interface"],
        Language::Java => &["Object"],
        Language::CSharp => &["dynamic", "object"],
        Language::Python => &["Any"],
        _ => &["any"],
    };
    fn names(code: &str) -> impl Iterator<Item = &str> {
        code.split(|it: char| !it.is_ascii_alphanumeric() && it != '_')
    }
    let is_top = |name: &str| {
        let alias = aliases.iter().find(|it| it.name == name);
        tops.contains(&name) || alias.is_some_and(|it| names(&it.code).any(|it| tops.contains(&it)))
    };
    let count = |code: &str| names(code).filter(|it| is_top(it)).count();
    let is_vague = |code: &str| matches!(code, "" | "var" | "object" | "dict" | "list" | "Object");
    let without_arguments = old.code.split(['<', '[']).next().unwrap_or_default();
    // A long type is kept only in part, and a comment may say "any".
    if is_vague(&old.code) || old.code.ends_with('…') || new.code.contains('/') {
        None
    } else if count(&new.code) > count(&old.code) {
        let meant = aliases.iter().find(|it| it.name == new.code).map_or(&new.code, |it| &it.code);
        let is_whole =
            words(meant).last().is_some_and(|it| matches!(it, "any" | "Any" | "dynamic"))
                && !meant.contains(['<', '[', '{', '(', '|'])
                && language != Language::Go
                && count(&old.code) == 0;
        Some(if is_whole { Strength::Certain } else { Strength::Doubtful })
    } else {
        let is_raw = matches!(language, Language::Java | Language::Python)
            && new.code == without_arguments
            && new.code != old.code;
        (is_raw || new.code.is_empty() && new.is_unchecked_if_bare).then_some(Strength::Doubtful)
    }
}
