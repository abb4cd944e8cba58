//! What declarations and assignments take values apart with.

use oxc_ast::ast::*;

use super::{Js, at};
use crate::{Field, Kind, NodeId};

impl Js<'_> {
    pub(super) fn pattern(&mut self, field: Field, pattern: &BindingPattern<'_>) -> NodeId {
        match pattern {
            BindingPattern::BindingIdentifier(name) => self.declare(field, name),
            BindingPattern::ObjectPattern(object) => {
                self.node(Kind::ObjectPattern, field, at(object.span), |js| {
                    for property in &object.properties {
                        js.node(Kind::Property, Field::Item, at(property.span), |js| {
                            js.key(Field::Key, &property.key, property.computed);
                            js.pattern(Field::Value, &property.value);
                        });
                    }
                    js.rest_pattern(object.rest.as_deref());
                })
            }
            BindingPattern::ArrayPattern(array) => {
                self.node(Kind::ArrayPattern, field, at(array.span), |js| {
                    for element in array.elements.iter().flatten() {
                        js.pattern(Field::Item, element);
                    }
                    js.rest_pattern(array.rest.as_deref());
                })
            }
            BindingPattern::AssignmentPattern(default) => {
                self.with_default(field, default.span, &default.right, |js| {
                    js.pattern(Field::Left, &default.left)
                })
            }
        }
    }

    /// Appends the current node's `Name`, which is its value too unless it is a pattern.
    pub(super) fn name_pattern(&mut self, pattern: &BindingPattern<'_>) -> NodeId {
        let id = self.pattern(Field::Name, pattern);
        self.name_after(id);
        id
    }

    pub(super) fn target(&mut self, field: Field, target: &AssignmentTarget<'_>) -> NodeId {
        match target {
            AssignmentTarget::ArrayAssignmentTarget(array) => {
                self.node(Kind::ArrayPattern, field, at(array.span), |js| {
                    for element in array.elements.iter().flatten() {
                        js.target_or_default(Field::Item, element);
                    }
                    js.rest_target(array.rest.as_deref());
                })
            }
            AssignmentTarget::ObjectAssignmentTarget(object) => {
                self.node(Kind::ObjectPattern, field, at(object.span), |js| {
                    for property in &object.properties {
                        js.target_property(property);
                    }
                    js.rest_target(object.rest.as_deref());
                })
            }
            simple => self.simple_target(field, simple.to_simple_assignment_target()),
        }
    }

    pub(super) fn simple_target(
        &mut self,
        field: Field,
        target: &SimpleAssignmentTarget<'_>,
    ) -> NodeId {
        use SimpleAssignmentTarget as T;
        match target {
            T::AssignmentTargetIdentifier(name) => self.identifier(field, name.span, &name.name),
            T::TSAsExpression(e) => {
                self.cast(Kind::TSAsExpression, field, e.span, &e.expression, &e.type_annotation)
            }
            T::TSSatisfiesExpression(e) => self.cast(
                Kind::TSSatisfiesExpression,
                field,
                e.span,
                &e.expression,
                &e.type_annotation,
            ),
            T::TSNonNullExpression(e) => {
                self.wrap(Kind::TSNonNullExpression, field, e.span, &e.expression)
            }
            T::TSTypeAssertion(e) => self.type_assertion(field, e),
            member => self.member(field, member.to_member_expression()),
        }
    }

    fn target_property(&mut self, property: &AssignmentTargetProperty<'_>) -> NodeId {
        match property {
            AssignmentTargetProperty::AssignmentTargetPropertyIdentifier(short) => {
                self.node(Kind::Property, Field::Item, at(short.span), |js| {
                    let name = |js: &mut Self, field| {
                        js.identifier(field, short.binding.span, &short.binding.name)
                    };
                    let key = name(js, Field::Key);
                    js.name_after(key);
                    match &short.init {
                        Some(default) => js.with_default(Field::Value, short.span, default, |js| {
                            name(js, Field::Left)
                        }),
                        None => name(js, Field::Value),
                    };
                })
            }
            AssignmentTargetProperty::AssignmentTargetPropertyProperty(long) => {
                self.node(Kind::Property, Field::Item, at(long.span), |js| {
                    js.key(Field::Key, &long.name, long.computed);
                    js.target_or_default(Field::Value, &long.binding);
                })
            }
        }
    }

    fn target_or_default(
        &mut self,
        field: Field,
        target: &AssignmentTargetMaybeDefault<'_>,
    ) -> NodeId {
        match target {
            AssignmentTargetMaybeDefault::AssignmentTargetWithDefault(default) => self
                .with_default(field, default.span, &default.init, |js| {
                    js.target(Field::Left, &default.binding)
                }),
            target => self.target(field, target.to_assignment_target()),
        }
    }

    fn with_default(
        &mut self,
        field: Field,
        span: oxc_span::Span,
        default: &Expression<'_>,
        left: impl FnOnce(&mut Self) -> NodeId,
    ) -> NodeId {
        self.node(Kind::AssignmentPattern, field, at(span), |js| {
            let left = left(js);
            js.shortcut(js.get(left).span.end);
            js.expression(Field::Right, default);
        })
    }

    fn rest_pattern(&mut self, rest: Option<&BindingRestElement<'_>>) {
        if let Some(rest) = rest {
            self.node(Kind::RestElement, Field::Item, at(rest.span), |js| {
                js.pattern(Field::Value, &rest.argument);
            });
        }
    }

    fn rest_target(&mut self, rest: Option<&AssignmentTargetRest<'_>>) {
        if let Some(rest) = rest {
            self.node(Kind::RestElement, Field::Item, at(rest.span), |js| {
                js.target(Field::Value, &rest.target);
            });
        }
    }
}
