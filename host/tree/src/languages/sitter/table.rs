//! What each construct of a grammar becomes, written with names and looked up by number.

use tree_sitter::Language;

use super::{Reader, Syntax};
use crate::{Class, Field, Flags, Kind};

/// Which field each child goes to. A child that nothing selects is left out.
///
/// | Selector | Takes |
/// |---|---|
/// | `name:` | the children that the grammar labels so |
/// | `block`, `'this'` | the children of that kind; a token is quoted |
/// | `_` | the next of the others; the last `_` takes all that remain |
///
/// Several selectors may share an entry, with spaces between them.
pub(crate) type Roles = &'static [(&'static str, Field)];

/// In [`Roles`], the field that the parent itself was given.
pub(crate) const SAME: Field = Field::None;

/// Makes no node: parentheses, and wrappers of lists.
pub(crate) const THROUGH: Form = Form::Inline(&[("_", SAME)]);

#[derive(Clone, Copy)]
pub(crate) enum Form {
    Node(Kind, Roles),
    /// No node of its own: the children go to the node being built.
    Inline(Roles),
    /// A node whose value is its text.
    Word(Kind),
    /// A literal that needs no decoding.
    Literal(Class),
    /// A keyword that flags the node being built.
    Flag(Flags),
    /// Built by a function, for which [`Reader::place`] applies the roles.
    Custom(fn(&mut Reader, Field, Syntax), Roles),
    Comment,
    Skip,
}

/// One language. A construct that `forms` lacks keeps its children in a node of no known kind, and
/// a token that it lacks is skipped.
pub(crate) struct Spec {
    pub grammar: fn() -> Language,
    /// By kind. Several kinds may share an entry, with spaces between them.
    pub forms: &'static [(&'static str, Form)],
    /// Roles that hold in every construct, such as that of modifiers.
    pub everywhere: Roles,
    /// The kinds that name a type where they stand in the place of one.
    pub type_names: &'static str,
    /// Whether a field or a method can be named with nothing before it.
    pub members_in_scope: bool,
    /// Runs on each node once its children are built.
    pub finish: fn(&mut Reader),
}

/// A [`Spec`] with its names looked up.
pub(crate) struct Table {
    pub spec: &'static Spec,
    pub language: Language,
    /// By symbol. The last stands for text that the grammar could not read.
    symbols: Vec<Symbol>,
    labels: Vec<String>,
}

pub(super) struct Symbol {
    pub name: String,
    pub form: Form,
    pub roles: Vec<(Selector, Field)>,
    pub names_type: bool,
    /// Where it goes in any construct that gives it no role.
    pub usual_field: Option<Field>,
    /// 1 for a token that opens a bracket, and -1 for one that closes it.
    pub bracket: i8,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Selector {
    Label(u16),
    Kind(u16),
    Other,
}

impl Table {
    /// Panics if the grammar lacks a name, which any test of the language then shows.
    pub fn new(spec: &'static Spec) -> Self {
        let language = (spec.grammar)();
        let mut symbols: Vec<Symbol> = (0..language.node_kind_count() as u16)
            .map(|id| match language.node_kind_for_id(id).unwrap_or_default() {
                name if language.node_kind_is_named(id) => Symbol::construct(name, Kind::Unknown),
                text => Symbol::token(text),
            })
            .collect();
        let unread = Symbol::construct("ERROR", Kind::Unread);
        symbols.push(Symbol { usual_field: Some(Field::Item), ..unread });
        let labels = (0..=language.field_count() as u16)
            .map(|id| language.field_name_for_id(id).unwrap_or_default().to_owned())
            .collect();
        let mut table = Self { spec, language, symbols, labels };
        for &(kinds, form) in spec.forms {
            let roles = match form {
                Form::Node(_, roles) | Form::Inline(roles) | Form::Custom(_, roles) => roles,
                _ => &[],
            };
            let roles = table.selectors(roles);
            table.update(kinds, |symbol| (symbol.form, symbol.roles) = (form, roles.clone()));
        }
        for &(kinds, field) in spec.everywhere {
            table.update(kinds, |symbol| symbol.usual_field = Some(field));
        }
        table.update(spec.type_names, |symbol| symbol.names_type = true);
        table
    }

    #[inline]
    pub(super) fn symbol(&self, id: u16) -> &Symbol {
        &self.symbols[usize::from(id).min(self.symbols.len() - 1)]
    }

    #[inline]
    pub(super) fn label(&self, id: u16) -> &str {
        &self.labels[usize::from(id)]
    }

    fn update(&mut self, kinds: &str, change: impl Fn(&mut Symbol)) {
        for kind in kinds.split_ascii_whitespace() {
            let id = self.id_of(kind);
            change(&mut self.symbols[usize::from(id)]);
        }
    }

    fn selectors(&self, roles: Roles) -> Vec<(Selector, Field)> {
        let selector = |name: &str| match name.strip_suffix(':') {
            Some(label) => match self.language.field_id_for_name(label) {
                Some(id) => Selector::Label(id.get()),
                None => panic!("the grammar has no field `{label}`"),
            },
            None if name == "_" => Selector::Other,
            None => Selector::Kind(self.id_of(name)),
        };
        let mut selectors = Vec::new();
        for &(names, field) in roles {
            selectors.extend(names.split_ascii_whitespace().map(|name| (selector(name), field)));
        }
        selectors
    }

    fn id_of(&self, kind: &str) -> u16 {
        let id = self.language.id_for_node_kind(kind.trim_matches('\''), !kind.starts_with('\''));
        assert!(id != 0, "the grammar has no kind `{kind}`");
        id
    }
}

impl Symbol {
    fn construct(name: &str, kind: Kind) -> Self {
        Self {
            name: name.to_owned(),
            form: Form::Node(kind, &[]),
            roles: vec![(Selector::Other, Field::Item)],
            names_type: false,
            usual_field: None,
            bracket: 0,
        }
    }

    fn token(text: &str) -> Self {
        Self {
            name: format!("'{text}'"),
            form: Form::Skip,
            roles: Vec::new(),
            names_type: false,
            usual_field: None,
            bracket: i8::from(text.ends_with(['(', '[', '{']))
                - i8::from(text.starts_with([')', ']', '}'])),
        }
    }
}
