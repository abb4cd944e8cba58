//! A parsed pattern: code with holes in it.

use lmp_rule::prelude::*;

pub struct Pattern {
    pub class: Class,
    pub kind: Kind,
    pub field: Field,
    pub flags: Flags,
    pub value: Option<String>,
    pub children: Vec<Pattern>,
    pub hole: Option<Hole>,
    /// What declares a variable: `let`, `var`, `:=`.
    pub keyword: Option<String>,
    /// Such as `private` and `async`. The code must have these, and may have more.
    pub modifiers: Vec<&'static str>,
}

#[derive(Clone)]
pub enum Hole {
    /// `...`, or `$...NAME`.
    Ellipsis(Option<&'static str>),
    /// `$NAME`, perhaps with the type that it must have.
    Metavariable(&'static str, Option<&'static str>),
    /// `<... inner ...>`, whose one child is the inner pattern.
    Deep,
}

impl Pattern {
    pub fn is_ellipsis(&self) -> bool {
        matches!(self.hole, Some(Hole::Ellipsis(_)))
    }

    /// An ellipsis such as `$...ARGS`.
    pub fn is_named(&self) -> bool {
        matches!(self.hole, Some(Hole::Ellipsis(Some(_))))
    }

    pub fn children_in(&self, field: Field) -> Vec<&Self> {
        self.children.iter().filter(|child| child.field == field).collect()
    }

    pub fn child(&self, field: Field) -> Option<&Self> {
        self.children.iter().find(|child| child.field == field)
    }

    pub fn value(&self) -> Option<&str> {
        self.value.as_deref()
    }
}

const MODIFIERS: [&str; 18] = [
    "abstract",
    "async",
    "const",
    "default",
    "export",
    "final",
    "internal",
    "mut",
    "override",
    "private",
    "protected",
    "pub",
    "public",
    "readonly",
    "sealed",
    "static",
    "unsafe",
    "virtual",
];

/// The modifiers among the words that come before a declaration's name.
pub fn modifiers_in(head: &str) -> Vec<&'static str> {
    let words = head.split(|c: char| !c.is_alphanumeric() && c != '_');
    words.filter_map(|word| MODIFIERS.into_iter().find(|known| *known == word)).collect()
}

/// A statement that only holds expressions, declarators or imports, and so stands for them.
pub fn is_wrapper(class: Class, kind: Kind) -> bool {
    let kinds = [Kind::ExpressionStatement, Kind::VariableDeclaration, Kind::Import, Kind::Use];
    class == Class::Export || (class == Class::Statement && kinds.contains(&kind))
}
