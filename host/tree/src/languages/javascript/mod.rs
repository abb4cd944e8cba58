//! JavaScript, TypeScript and JSX, parsed by oxc.

mod declarations;
mod dialects;
mod expressions;
mod flow;
mod jsx;
mod modules;
mod names;
mod parser;
mod patterns;
mod salvage;
mod scan;
mod statements;
mod types;

pub(super) use dialects::parse_embedded;
use lmp_vocabulary::file_name;
pub(super) use salvage::salvage;

use crate::builder::{Builder, Parts};
use crate::grammar::Grammar;
use crate::paths::{folder_of, test_folder, without_extension};
use crate::{Field, Flags, Kind, NodeId, ParseError, Span};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum EcmaScript {
    JavaScript,
    TypeScript,
}

impl Grammar for EcmaScript {
    fn parse(&self, path: &str, text: &str, test: bool) -> Result<Parts, ParseError> {
        match self {
            Self::JavaScript => match dialects::parse_javascript(path, text, test) {
                Err(ParseError::Unsupported(reason)) => salvage(text, test, reason),
                result => result,
            },
            Self::TypeScript => dialects::parse_typescript(path, text, test),
        }
    }

    fn is_test_path(&self, path: &str) -> bool {
        let stem = file_name(path).rsplit_once('.').map_or("", |(stem, _)| stem);
        let marks = |part| matches!(part, "test" | "test-d" | "spec" | "e2e-spec" | "cy" | "bench");
        (stem == "test" && !self.is_product_path(path)) || stem.split('.').skip(1).any(marks)
    }

    /// A framework serves these by their paths, so a folder named `test` is part of a URL.
    fn is_product_path(&self, path: &str) -> bool {
        let stem = without_extension(file_name(path));
        let outer =
            folder_of(test_folder(path).map_or(path, |folder| folder.trim_end_matches('/')));
        let is_within = |name| outer.split('/').any(|folder| folder == name);
        !path.contains("__")
            && ((is_within("app") && matches!(stem, "page" | "route" | "layout"))
                || (is_within("routes") && stem.starts_with('+'))
                || (is_within("pages") && (is_within("api") || path.ends_with(".astro"))))
    }
}

#[derive(Default)]
struct JavaScript {
    /// Within `declare`, which describes names that exist anyway and so hides none.
    is_ambient: bool,
}

type Js<'s> = Builder<'s, JavaScript>;

#[inline]
fn at(span: oxc_span::Span) -> Span {
    Span::new(span.start, span.end)
}

impl Js<'_> {
    #[inline]
    fn word(&mut self, kind: Kind, field: Field, span: oxc_span::Span, name: &str) -> NodeId {
        let value = self.intern(at(span), name);
        self.leaf(kind, field, at(span), value)
    }

    #[inline]
    fn identifier(&mut self, field: Field, span: oxc_span::Span, name: &str) -> NodeId {
        self.word(Kind::Identifier, field, span, name)
    }

    #[inline]
    fn declare(&mut self, field: Field, name: &oxc_ast::ast::BindingIdentifier<'_>) -> NodeId {
        let id = self.identifier(field, name.span, &name.name);
        self.flag_node(id, Flags::DECLARES.when(!self.language.is_ambient));
        id
    }

    /// Appends the current node's `Name`, which is its value too.
    fn declare_name(&mut self, name: &oxc_ast::ast::BindingIdentifier<'_>) {
        let id = self.declare(Field::Name, name);
        self.name_after(id);
    }

    /// A node with no children and no value.
    fn bare(&mut self, kind: Kind, field: Field, span: oxc_span::Span) -> NodeId {
        self.leaf(kind, field, at(span), crate::builder::Value::NONE)
    }
}
