//! Expressions.

use oxc_ast::ast::*;
use oxc_span::GetSpan;

use super::{Js, at};
use crate::builder::Value;
use crate::{Class, Field, Flags, Kind, NodeId};

impl Js<'_> {
    pub(super) fn expression(&mut self, field: Field, expression: &Expression<'_>) -> NodeId {
        use Expression as E;
        match expression {
            E::Identifier(e) => self.identifier(field, e.span, &e.name),
            E::StaticMemberExpression(_)
            | E::ComputedMemberExpression(_)
            | E::PrivateFieldExpression(_) => self.member(field, expression.to_member_expression()),
            E::CallExpression(e) => self.call(field, e),
            E::ThisExpression(e) => self.word(Kind::ThisExpression, field, e.span, "this"),
            E::Super(e) => self.word(Kind::Super, field, e.span, "super"),
            E::ImportMeta(e) => self.word(Kind::MetaProperty, field, e.span, "import.meta"),
            E::NewTarget(e) => self.word(Kind::MetaProperty, field, e.span, "new.target"),
            E::StringLiteral(e) => self.string(field, e),
            E::NumericLiteral(e) => self.number(field, e.span, e.value),
            E::BigIntLiteral(e) => self.number(field, e.span, e.value.as_str()),
            E::BooleanLiteral(e) => self.boolean(field, at(e.span), e.value),
            E::NullLiteral(e) => self.literal(Class::Null, field, at(e.span), Value::NONE),
            E::RegExpLiteral(e) => {
                self.literal(Class::Regex, field, at(e.span), Value::written(at(e.span)))
            }
            E::TemplateLiteral(e) => self.template(field, e),
            E::TaggedTemplateExpression(e) => {
                self.node(Kind::TaggedTemplateExpression, field, at(e.span), |js| {
                    js.callee(&e.tag, e.type_arguments.as_deref());
                    js.template(Field::Argument, &e.quasi);
                })
            }
            E::NewExpression(e) => self.node(Kind::NewExpression, field, at(e.span), |js| {
                js.callee(&e.callee, e.type_arguments.as_deref());
                js.arguments(&e.arguments);
            }),
            E::V8IntrinsicExpression(e) => {
                self.node(Kind::Unknown, field, at(e.span), |js| js.arguments(&e.arguments))
            }
            E::ImportExpression(e) => self.import_expression(field, e),
            E::ArrayExpression(e) => self.array(field, e),
            E::ObjectExpression(e) => self.object(field, e),
            E::ArrowFunctionExpression(e) => self.arrow(field, e),
            E::FunctionExpression(e) => self.function(field, e),
            E::ClassExpression(e) => self.class(field, e),
            E::AssignmentExpression(e) => self.assignment(field, e),
            E::BinaryExpression(e) => self.infix(
                Kind::BinaryExpression,
                field,
                e.span,
                &e.left,
                e.operator.as_str(),
                &e.right,
            ),
            E::LogicalExpression(e) => self.infix(
                Kind::LogicalExpression,
                field,
                e.span,
                &e.left,
                e.operator.as_str(),
                &e.right,
            ),
            E::PrivateInExpression(e) => {
                self.node(Kind::BinaryExpression, field, at(e.span), |js| {
                    js.set_operator("in");
                    js.private_name(Field::Left, &e.left);
                    js.expression(Field::Right, &e.right);
                })
            }
            E::UnaryExpression(e) => self.unary(field, e),
            E::UpdateExpression(e) => self.node(Kind::UpdateExpression, field, at(e.span), |js| {
                js.set_operator(e.operator.as_str());
                js.simple_target(Field::Value, &e.argument);
            }),
            E::ConditionalExpression(e) => {
                self.node(Kind::ConditionalExpression, field, at(e.span), |js| {
                    js.expression(Field::Condition, &e.test);
                    js.expression(Field::Then, &e.consequent);
                    js.expression(Field::Else, &e.alternate);
                })
            }
            E::SequenceExpression(e) => {
                self.node(Kind::SequenceExpression, field, at(e.span), |js| {
                    for item in &e.expressions {
                        js.expression(Field::Item, item);
                    }
                })
            }
            E::AwaitExpression(e) => self.wrap(Kind::AwaitExpression, field, e.span, &e.argument),
            E::YieldExpression(e) => self.node(Kind::YieldExpression, field, at(e.span), |js| {
                js.flag(Flags::REST.when(e.delegate));
                js.optional(Field::Value, e.argument.as_ref());
            }),
            E::ChainExpression(e) => match &e.expression {
                ChainElement::CallExpression(call) => self.call(field, call),
                ChainElement::TSNonNullExpression(e) => {
                    self.wrap(Kind::TSNonNullExpression, field, e.span, &e.expression)
                }
                member => self.member(field, member.to_member_expression()),
            },
            E::ParenthesizedExpression(e) => self.expression(field, &e.expression),
            E::JSXElement(e) => self.element(field, e),
            E::JSXFragment(e) => self.fragment(field, e),
            E::TSAsExpression(e) => {
                self.cast(Kind::TSAsExpression, field, e.span, &e.expression, &e.type_annotation)
            }
            E::TSSatisfiesExpression(e) => self.cast(
                Kind::TSSatisfiesExpression,
                field,
                e.span,
                &e.expression,
                &e.type_annotation,
            ),
            E::TSTypeAssertion(e) => self.type_assertion(field, e),
            E::TSNonNullExpression(e) => {
                self.wrap(Kind::TSNonNullExpression, field, e.span, &e.expression)
            }
            E::TSInstantiationExpression(e) => {
                self.node(Kind::TSInstantiationExpression, field, at(e.span), |js| {
                    js.expression(Field::Value, &e.expression);
                    js.type_arguments(Some(&e.type_arguments));
                })
            }
        }
    }

    pub(super) fn optional(&mut self, field: Field, expression: Option<&Expression<'_>>) {
        if let Some(expression) = expression {
            self.expression(field, expression);
        }
    }

    /// Appends the current node's `Value`, and names it after that node if it has no name.
    pub(super) fn held_value(&mut self, expression: Option<&Expression<'_>>) {
        if let Some(expression) = expression {
            let held = self.expression(Field::Value, expression);
            self.lend_name(self.current(), held);
        }
    }

    /// A node whose only child is its `Value`.
    pub(super) fn wrap(
        &mut self,
        kind: Kind,
        field: Field,
        span: oxc_span::Span,
        value: &Expression<'_>,
    ) -> NodeId {
        self.node(kind, field, at(span), |js| {
            js.expression(Field::Value, value);
        })
    }

    pub(super) fn string(&mut self, field: Field, string: &StringLiteral<'_>) -> NodeId {
        let value = self.intern_quoted(at(string.span), &string.value);
        self.literal(Class::String, field, at(string.span), value)
    }

    pub(super) fn number(
        &mut self,
        field: Field,
        span: oxc_span::Span,
        number: impl std::fmt::Display,
    ) -> NodeId {
        let value = self.decimal(at(span), number);
        self.literal(Class::Number, field, at(span), value)
    }

    pub(super) fn template(&mut self, field: Field, template: &TemplateLiteral<'_>) -> NodeId {
        self.node(Kind::TemplateLiteral, field, at(template.span), |js| {
            if let [only] = template.quasis.as_slice() {
                let value = js.intern_quoted(at(template.span), cooked(only));
                js.set_value(value);
                return js.set_class(Class::String);
            }
            for (index, text) in template.quasis.iter().enumerate() {
                js.template_text(text);
                js.optional(Field::Item, template.expressions.get(index));
            }
        })
    }

    pub(super) fn template_text(&mut self, text: &TemplateElement<'_>) {
        if !cooked(text).is_empty() {
            self.word(Kind::TemplateElement, Field::Item, text.span, cooked(text));
        }
    }

    pub(super) fn member(&mut self, field: Field, member: &MemberExpression<'_>) -> NodeId {
        self.node(Kind::MemberExpression, field, at(member.span()), |js| {
            let object = js.expression(Field::Object, member.object());
            js.optional_link(member.optional(), object);
            let property = match member {
                MemberExpression::StaticMemberExpression(e) => {
                    js.identifier(Field::Property, e.property.span, &e.property.name)
                }
                MemberExpression::PrivateFieldExpression(e) => {
                    js.private_name(Field::Property, &e.field)
                }
                MemberExpression::ComputedMemberExpression(e) => {
                    js.expression(Field::Property, &e.expression)
                }
            };
            js.name_after_key(property, member.is_computed());
        })
    }

    /// Appends a key, which is the current node's value too.
    pub(super) fn key(&mut self, field: Field, key: &PropertyKey<'_>, computed: bool) {
        let id = match key {
            PropertyKey::StaticIdentifier(name) => self.identifier(field, name.span, &name.name),
            PropertyKey::PrivateIdentifier(name) => self.private_name(field, name),
            expression => self.expression(field, expression.to_expression()),
        };
        self.name_after_key(id, computed);
    }

    pub(super) fn unary(&mut self, field: Field, unary: &UnaryExpression<'_>) -> NodeId {
        self.node(Kind::UnaryExpression, field, at(unary.span), |js| {
            js.set_operator(unary.operator.as_str());
            js.expression(Field::Value, &unary.argument);
        })
    }

    pub(super) fn cast(
        &mut self,
        kind: Kind,
        field: Field,
        span: oxc_span::Span,
        value: &Expression<'_>,
        to: &TSType<'_>,
    ) -> NodeId {
        self.node(kind, field, at(span), |js| {
            js.expression(Field::Value, value);
            js.ty(Field::Type, to);
        })
    }

    pub(super) fn type_assertion(&mut self, field: Field, cast: &TSTypeAssertion<'_>) -> NodeId {
        self.node(Kind::TSTypeAssertion, field, at(cast.span), |js| {
            js.ty(Field::Type, &cast.type_annotation);
            js.expression(Field::Value, &cast.expression);
        })
    }

    pub(super) fn object(&mut self, field: Field, object: &ObjectExpression<'_>) -> NodeId {
        self.node(Kind::ObjectExpression, field, at(object.span), |js| {
            for property in &object.properties {
                match property {
                    ObjectPropertyKind::SpreadProperty(spread) => js.spread(Field::Item, spread),
                    ObjectPropertyKind::ObjectProperty(property) => js.property(property),
                };
            }
        })
    }

    fn property(&mut self, property: &ObjectProperty<'_>) -> NodeId {
        match &property.value {
            Expression::FunctionExpression(function)
                if property.method || property.kind != PropertyKind::Init =>
            {
                self.node(Kind::MethodDefinition, Field::Item, at(property.span), |js| {
                    js.flag(Flags::METHOD);
                    js.key(Field::Name, &property.key, property.computed);
                    js.signature_and_body(function);
                })
            }
            value => self.node(Kind::Property, Field::Item, at(property.span), |js| {
                js.key(Field::Key, &property.key, property.computed);
                js.held_value(Some(value));
            }),
        }
    }

    fn array(&mut self, field: Field, array: &ArrayExpression<'_>) -> NodeId {
        self.node(Kind::ArrayExpression, field, at(array.span), |js| {
            for element in &array.elements {
                match element {
                    ArrayExpressionElement::Elision(_) => continue,
                    ArrayExpressionElement::SpreadElement(spread) => js.spread(Field::Item, spread),
                    expression => js.expression(Field::Item, expression.to_expression()),
                };
            }
        })
    }

    fn spread(&mut self, field: Field, spread: &SpreadElement<'_>) -> NodeId {
        self.wrap(Kind::SpreadElement, field, spread.span, &spread.argument)
    }

    fn call(&mut self, field: Field, call: &CallExpression<'_>) -> NodeId {
        self.node(Kind::CallExpression, field, at(call.span), |js| {
            let callee = js.callee(&call.callee, call.type_arguments.as_deref());
            js.optional_link(call.optional, callee);
            js.arguments(&call.arguments);
        })
    }

    fn callee(
        &mut self,
        callee: &Expression<'_>,
        types: Option<&TSTypeParameterInstantiation<'_>>,
    ) -> NodeId {
        let id = self.expression(Field::Callee, callee);
        // `(0, eval)(s)` and `(eval as any)(s)` call `eval`.
        let named = self.unwrapped(id);
        if matches!(self.get(named).class(), Class::Identifier | Class::Member) {
            self.name_after(named);
        }
        self.type_arguments(types);
        id
    }

    fn arguments(&mut self, arguments: &[Argument<'_>]) {
        for argument in arguments {
            match argument {
                Argument::SpreadElement(spread) => self.spread(Field::Argument, spread),
                expression => self.expression(Field::Argument, expression.to_expression()),
            };
        }
    }

    fn optional_link(&mut self, is_optional: bool, after: NodeId) {
        if is_optional {
            self.flag(Flags::OPTIONAL);
            self.shortcut(self.get(after).span.end);
        }
    }

    fn infix(
        &mut self,
        kind: Kind,
        field: Field,
        span: oxc_span::Span,
        left: &Expression<'_>,
        operator: &str,
        right: &Expression<'_>,
    ) -> NodeId {
        self.node(kind, field, at(span), |js| {
            js.set_operator(operator);
            js.expression(Field::Left, left);
            js.expression(Field::Right, right);
        })
    }

    fn assignment(&mut self, field: Field, assignment: &AssignmentExpression<'_>) -> NodeId {
        self.node(Kind::AssignmentExpression, field, at(assignment.span), |js| {
            js.set_operator(assignment.operator.as_str());
            let left = js.target(Field::Left, &assignment.left);
            if assignment.operator.is_logical() {
                js.shortcut(js.get(left).span.end);
            }
            let right = js.expression(Field::Right, &assignment.right);
            js.lend_name(left, right);
        })
    }

    fn private_name(&mut self, field: Field, name: &PrivateIdentifier<'_>) -> NodeId {
        self.leaf(Kind::PrivateIdentifier, field, at(name.span), Value::written(at(name.span)))
    }
}

/// A tagged template may hold an escape that has no meaning; its text is then as written.
fn cooked<'a>(text: &TemplateElement<'a>) -> &'a str {
    text.value.cooked.unwrap_or(text.value.raw).as_str()
}
