//! Patterns.

use syn::Pat;

use super::Rs;
use crate::builder::Value;
use crate::{Field, Flags, Kind, NodeId};

impl Rs<'_> {
    /// Appends the current node's `Name` and any `Type`. A plain name is its value too.
    pub(super) fn name_pattern(&mut self, pattern: &Pat) {
        let typed = if let Pat::Type(typed) = pattern { Some(typed) } else { None };
        let name = self.pattern(Field::Name, typed.map_or(pattern, |typed| &typed.pat));
        self.name_after(name);
        if let Some(typed) = typed {
            self.ty(Field::Type, &typed.ty);
        }
    }

    pub(super) fn pattern(&mut self, field: Field, mut pattern: &Pat) -> NodeId {
        while let Pat::Paren(inner) = pattern {
            self.token(inner.paren_token.span.join());
            pattern = &inner.pat;
        }
        match pattern {
            Pat::Ident(p) => match &p.subpat {
                None => self.bound_name(field, p),
                Some((_, inner)) => self.part(Kind::NamedPattern, field, &p.attrs, |rs| {
                    let name = rs.bound_name(Field::Name, p);
                    rs.name_after(name);
                    rs.pattern(Field::Item, inner);
                }),
            },
            Pat::Wild(p) => {
                self.leaf(Kind::Wildcard, field, self.at(p.underscore_token.span), Value::NONE)
            }
            Pat::Rest(p) => self.rest(field, p),
            Pat::Lit(p) => self.lit(field, &p.lit),
            Pat::Path(p) => self.path_expression(field, p),
            Pat::Range(p) => self.range(field, p),
            Pat::Const(p) => self.const_block(field, p),
            Pat::Macro(p) => self.macro_item(field, &p.attrs, &p.mac, None),
            Pat::Or(p) => self.part(Kind::OrPattern, field, &p.attrs, |rs| rs.patterns(&p.cases)),
            Pat::Reference(p) => self.part(Kind::Reference, field, &p.attrs, |rs| {
                rs.set_operator(if p.mutability.is_some() { "&mut" } else { "&" });
                rs.token(p.and_token.span);
                rs.pattern(Field::Value, &p.pat);
            }),
            Pat::Slice(p) => self.part(Kind::ArrayPattern, field, &p.attrs, |rs| {
                rs.token(p.bracket_token.span.join());
                rs.patterns(&p.elems);
            }),
            Pat::Tuple(p) => self.part(Kind::TuplePattern, field, &p.attrs, |rs| {
                rs.token(p.paren_token.span.join());
                rs.patterns(&p.elems);
            }),
            Pat::TupleStruct(p) => self.part(Kind::TuplePattern, field, &p.attrs, |rs| {
                rs.pattern_type(p.qself.as_ref(), &p.path);
                rs.token(p.paren_token.span.join());
                rs.patterns(&p.elems);
            }),
            Pat::Struct(p) => self.part(Kind::StructPattern, field, &p.attrs, |rs| {
                rs.pattern_type(p.qself.as_ref(), &p.path);
                rs.token(p.brace_token.span.join());
                for entry in &p.fields {
                    rs.part(Kind::Property, Field::Item, &entry.attrs, |rs| {
                        rs.member(Field::Key, &entry.member);
                        rs.pattern(Field::Value, &entry.pat);
                    });
                }
                if let Some(rest) = &p.rest {
                    rs.rest(Field::Item, rest);
                }
            }),
            Pat::Guard(p) => self.part(Kind::NamedPattern, field, &p.attrs, |rs| {
                rs.pattern(Field::Item, &p.pat);
                rs.guard(p);
            }),
            Pat::Type(_) => {
                self.part(Kind::NamedPattern, field, &[], |rs| rs.name_pattern(pattern))
            }
            other => self.verbatim(field, other),
        }
    }

    pub(super) fn guard(&mut self, guarded: &syn::PatGuard) {
        self.part(Kind::Guard, Field::Condition, &[], |rs| {
            rs.token(guarded.if_token.span);
            rs.expression(Field::Condition, &guarded.guard);
        });
    }

    /// Syntax cannot tell `None` from a new variable, but the naming convention can.
    fn bound_name(&mut self, field: Field, pattern: &syn::PatIdent) -> NodeId {
        self.optional_token(pattern.by_ref.as_ref().map(|keyword| keyword.span));
        self.optional_token(pattern.mutability.as_ref().map(|keyword| keyword.span));
        let id = self.identifier(field, &pattern.ident);
        let is_constant = self.text_of(id).is_some_and(|name| name.starts_with(char::is_uppercase));
        self.flag_node(id, Flags::DECLARES.when(!is_constant));
        id
    }

    fn pattern_type(&mut self, qself: Option<&syn::QSelf>, path: &syn::Path) {
        let id = self.path(Field::Type, qself, path);
        self.name_after(id);
        self.last_arguments(path);
    }

    fn patterns<'p>(&mut self, patterns: impl IntoIterator<Item = &'p Pat>) {
        for pattern in patterns {
            self.pattern(Field::Item, pattern);
        }
    }

    fn rest(&mut self, field: Field, rest: &syn::PatRest) -> NodeId {
        self.part(Kind::RestElement, field, &[], |rs| {
            rs.between(rest.dot2_token.spans[0], rest.dot2_token.spans[1])
        })
    }
}
