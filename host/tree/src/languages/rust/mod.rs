//! Rust, parsed by syn.
//!
//! syn knows where tokens are but not where nodes are. So a node starts with no span, covers its
//! own first and last tokens, and takes in its children's spans when the tree is finished.

mod expressions;
mod items;
mod macros;
pub(super) mod modules;
mod names;
mod patterns;
mod scan;
mod statements;
mod types;

use lmp_vocabulary::file_name;
use proc_macro2::{Ident, LineColumn, TokenStream};
use syn::Attribute;
use syn::parse::{ParseStream, Parser};

use crate::builder::{Builder, Parts, Value};
use crate::characters::Characters;
use crate::grammar::Grammar;
use crate::nesting::StackSize;
use crate::{Class, Field, Flags, Kind, NodeId, ParseError, Span, Tree};

pub(super) struct Rust;

impl Grammar for Rust {
    fn parse(&self, path: &str, text: &str, test: bool) -> Result<Parts, ParseError> {
        // `include!` may read any other file as one expression.
        let is_module = matches!(file_name(path), "lib.rs" | "main.rs" | "mod.rs" | "build.rs");
        match parse(text, test, |rs, input| rs.file(input)) {
            Err(error @ ParseError::Syntax { .. }) if !is_module => {
                parse(text, test, |rs, input| {
                    input.parse().map(|value| _ = rs.expression(Field::Item, &value))
                })
                .map_err(|_| error)
            }
            result => result,
        }
    }

    fn is_test_path(&self, path: &str) -> bool {
        let name = file_name(path);
        name == "tests.rs" || name.ends_with("_test.rs") || name.ends_with("_tests.rs")
    }

    /// rustfmt adds and removes final semicolons, and braces around an arm or a closure's body.
    fn is_layout(&self, tree: &Tree, id: NodeId) -> bool {
        let (node, parent) = (tree.node(id), tree.parent_node(id));
        match node.kind() {
            Kind::ExpressionStatement => true,
            Kind::BlockStatement => {
                (matches!(parent.kind(), Kind::Closure | Kind::MatchArm)
                    || parent.class() == Class::Block)
                    && !node.has(Flags::ASYNC | Flags::UNSAFE | Flags::CONSTANT)
                    && tree.has_one_child(id)
            }
            _ => false,
        }
    }
}

fn parse(
    text: &str,
    test: bool,
    read: fn(&mut Rs<'_>, ParseStream<'_>) -> syn::Result<()>,
) -> Result<Parts, ParseError> {
    let (stack, comments) = scan::measure(text)?;
    let code = without_comments(text, &comments)?;
    let parts = stack.run(|| {
        let state =
            State { characters: Characters::new(&code), stack, macro_depth: 0, left_tokens: false };
        let mut rs = Rs::new(text, test, state);
        let tokens: TokenStream = code.parse().map_err(|error: proc_macro2::LexError| {
            let message = "this bracket or quote is not matched, or is no part of Rust";
            ParseError::syntax(text, rs.at(error.span()), message, None)
        })?;
        (|input: ParseStream| read(&mut rs, input)).parse2(tokens).map_err(|error| {
            // An error at the end of the file has no token to point to.
            let end = Span::from(text.trim_end().len()..text.trim_end().len());
            let span = Some(rs.at(error.span())).filter(|span| !span.is_empty());
            ParseError::syntax(text, span.unwrap_or(end), &error.to_string(), None)
        })?;
        rs.parts.comments = comments;
        Ok(rs.finish()?)
    });
    // Otherwise the thread keeps a copy of every file that it has parsed.
    proc_macro2::extra::invalidate_current_thread_spans();
    parts
}

struct State {
    characters: Characters,
    stack: StackSize,
    macro_depth: u32,
    /// Whether the macro or attribute being read has kept any argument as tokens.
    left_tokens: bool,
}

type Rs<'s> = Builder<'s, State>;

/// Spaces for comments keep every offset, and spare syn an attribute for each line of docs.
fn without_comments(text: &str, comments: &[Span]) -> Result<String, ParseError> {
    let mut code = String::with_capacity(text.len());
    for comment in comments {
        if comment.end as usize > text.len() {
            let opener = Span::new(comment.start, comment.start + 2);
            return Err(ParseError::syntax(text, opener, "this comment is never closed", None));
        }
        code.push_str(&text[code.len()..comment.start as usize]);
        code.extend(std::iter::repeat_n(' ', comment.len() as usize));
    }
    code.push_str(&text[code.len()..]);
    Ok(code)
}

impl Rs<'_> {
    /// Each item is freed before the next is parsed, which then reuses memory that is still in the
    /// processor's cache. A whole `syn::File` would not fit there.
    fn file(&mut self, input: ParseStream) -> syn::Result<()> {
        self.attributes(&input.call(Attribute::parse_inner)?);
        while !input.is_empty() {
            self.item(Field::Item, &input.parse()?);
        }
        Ok(())
    }

    /// `byte_range` would be simpler, but it fills a map with every offset asked of it.
    #[inline]
    fn at(&self, span: proc_macro2::Span) -> Span {
        let offset = |LineColumn { line, column }| self.language.characters.offset(line, column);
        Span::new(offset(span.start()), offset(span.end()))
    }

    /// Makes a token part of the current node.
    fn token(&mut self, span: proc_macro2::Span) {
        self.cover(self.at(span));
    }

    fn optional_token(&mut self, span: Option<proc_macro2::Span>) {
        if let Some(span) = span {
            self.token(span);
        }
    }

    fn part(
        &mut self,
        kind: Kind,
        field: Field,
        attributes: &[Attribute],
        fill: impl FnOnce(&mut Self),
    ) -> NodeId {
        self.node(kind, field, Span::NOWHERE, |rs| {
            rs.attributes(attributes);
            fill(rs);
        })
    }

    fn word(&mut self, kind: Kind, field: Field, span: proc_macro2::Span) -> NodeId {
        let span = self.at(span);
        let is_raw = self.source.as_bytes()[span.range()].starts_with(b"r#");
        let name = Span::new(span.start + if is_raw { 2 } else { 0 }, span.end);
        self.leaf(kind, field, span, Value::written(name))
    }

    fn identifier(&mut self, field: Field, name: &Ident) -> NodeId {
        self.word(Kind::Identifier, field, name.span())
    }

    /// Appends the current node's `Name`, which is its value too. The members of a type are
    /// reached through it, so they declare nothing in a scope.
    fn name(&mut self, name: &Ident, declares: bool) {
        let id = self.identifier(Field::Name, name);
        self.flag_node(id, Flags::DECLARES.when(declares));
        self.name_after(id);
    }

    fn lifetime(&mut self, field: Field, lifetime: &syn::Lifetime) -> NodeId {
        let span = self.at(lifetime.apostrophe).union(self.at(lifetime.ident.span()));
        self.leaf(Kind::Lifetime, field, span, Value::written(span))
    }
}
