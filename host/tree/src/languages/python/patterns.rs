//! `match` and its patterns.

use ruff_python_ast::{self as ast, Pattern, Singleton};
use ruff_text_size::Ranged;

use super::{Py, at};
use crate::builder::Value;
use crate::{Class, Field, Flags, Kind, NodeId};

impl Py<'_> {
    pub(super) fn match_statement(&mut self, statement: &ast::StmtMatch) -> NodeId {
        self.node(Kind::MatchExpression, Field::Item, at(statement.range), |py| {
            py.expression(Field::Value, &statement.subject);
            for case in &statement.cases {
                py.node(Kind::MatchArm, Field::Case, at(case.range), |py| {
                    let takes_all = matches!(&case.pattern, Pattern::MatchAs(capture) if capture.pattern.is_none());
                    py.flag(Flags::DEFAULT.when(takes_all && case.guard.is_none()));
                    py.pattern(Field::Pattern, &case.pattern);
                    if let Some(guard) = &case.guard {
                        py.condition(Kind::Guard, Field::Condition, guard);
                    }
                    py.block(Field::Body, &case.body);
                });
            }
        })
    }

    fn pattern(&mut self, field: Field, pattern: &Pattern) -> NodeId {
        let span = at(pattern.range());
        match pattern {
            Pattern::MatchValue(p) => self.expression(field, &p.value),
            Pattern::MatchSingleton(p) => match p.value {
                Singleton::None => self.literal(Class::Null, field, span, Value::NONE),
                value => self.boolean(field, span, value == Singleton::True),
            },
            Pattern::MatchSequence(p) => {
                self.node(Kind::ArrayPattern, field, span, |py| py.patterns(&p.patterns))
            }
            Pattern::MatchOr(p) => {
                self.node(Kind::OrPattern, field, span, |py| py.patterns(&p.patterns))
            }
            Pattern::MatchStar(p) => self.rest(field, span, p.name.as_ref()),
            Pattern::MatchMapping(p) => self.node(Kind::ObjectPattern, field, span, |py| {
                for (key, value) in p.keys.iter().zip(&p.patterns) {
                    py.node(Kind::Property, Field::Item, at(key.range()), |py| {
                        py.dictionary_key(key);
                        py.pattern(Field::Value, value);
                    });
                }
                if let Some(rest) = &p.rest {
                    py.rest(Field::Item, at(rest.range), Some(rest));
                }
            }),
            Pattern::MatchClass(p) => self.node(Kind::StructPattern, field, span, |py| {
                let class = py.expression(Field::Type, &p.cls);
                py.name_after(class);
                py.patterns(&p.arguments.patterns);
                for keyword in &p.arguments.keywords {
                    py.node(Kind::Property, Field::Item, at(keyword.range), |py| {
                        let key = py.identifier(Field::Key, &keyword.attr);
                        py.name_after(key);
                        py.pattern(Field::Value, &keyword.pattern);
                    });
                }
            }),
            Pattern::MatchAs(p) => match (&p.pattern, &p.name) {
                (None, None) => self.leaf(Kind::Wildcard, field, span, Value::NONE),
                (None, Some(name)) => self.declare(field, name),
                (Some(inner), name) => self.node(Kind::NamedPattern, field, span, |py| {
                    py.pattern(Field::Item, inner);
                    if let Some(name) = name {
                        py.declare_name(name);
                    }
                }),
            },
        }
    }

    fn patterns(&mut self, patterns: &[Pattern]) {
        for pattern in patterns {
            self.pattern(Field::Item, pattern);
        }
    }

    fn rest(&mut self, field: Field, span: crate::Span, name: Option<&ast::Identifier>) -> NodeId {
        self.node(Kind::RestElement, field, span, |py| {
            if let Some(name) = name {
                py.declare(Field::Value, name);
            }
        })
    }
}
