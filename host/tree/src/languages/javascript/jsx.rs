//! JSX.

use oxc_ast::ast::*;

use super::{Js, at};
use crate::builder::Value;
use crate::{Field, Kind, NodeId};

impl Js<'_> {
    pub(super) fn element(&mut self, field: Field, element: &JSXElement<'_>) -> NodeId {
        self.node(Kind::JSXElement, field, at(element.span), |js| {
            let opening = &element.opening_element;
            let name = match &opening.name {
                JSXElementName::Identifier(name) => js.markup_name(Field::Name, name.span),
                JSXElementName::NamespacedName(name) => js.markup_name(Field::Name, name.span),
                JSXElementName::IdentifierReference(name) => {
                    js.identifier(Field::Name, name.span, &name.name)
                }
                JSXElementName::MemberExpression(member) => js.element_member(Field::Name, member),
                JSXElementName::ThisExpression(this) => {
                    js.word(Kind::ThisExpression, Field::Name, this.span, "this")
                }
            };
            js.name_after(name);
            js.type_arguments(opening.type_arguments.as_deref());
            for attribute in &opening.attributes {
                match attribute {
                    JSXAttributeItem::Attribute(attribute) => js.attribute(attribute),
                    JSXAttributeItem::SpreadAttribute(spread) => js.wrap(
                        Kind::JSXSpreadAttribute,
                        Field::Attribute,
                        spread.span,
                        &spread.argument,
                    ),
                };
            }
            js.content(&element.children);
        })
    }

    pub(super) fn fragment(&mut self, field: Field, fragment: &JSXFragment<'_>) -> NodeId {
        self.node(Kind::JSXFragment, field, at(fragment.span), |js| js.content(&fragment.children))
    }

    fn attribute(&mut self, attribute: &JSXAttribute<'_>) -> NodeId {
        self.node(Kind::JSXAttribute, Field::Attribute, at(attribute.span), |js| {
            let key = js.markup_name(Field::Key, oxc_span::GetSpan::span(&attribute.name));
            js.name_after(key);
            match &attribute.value {
                Some(JSXAttributeValue::StringLiteral(string)) => js.attribute_string(string),
                Some(JSXAttributeValue::Element(element)) => js.element(Field::Value, element),
                Some(JSXAttributeValue::Fragment(fragment)) => js.fragment(Field::Value, fragment),
                Some(JSXAttributeValue::ExpressionContainer(braces)) => {
                    match braces.expression.as_expression() {
                        Some(value) => js.expression(Field::Value, value),
                        None => return,
                    }
                }
                None => return,
            };
        })
    }

    /// Formatters choose an attribute's quotes, and escape the ones inside it to suit.
    fn attribute_string(&mut self, string: &StringLiteral<'_>) -> NodeId {
        if !string.value.contains('&') {
            return self.string(Field::Value, string);
        }
        let value = self.store(&string.value.replace("&quot;", "\"").replace("&apos;", "'"));
        self.literal(crate::Class::String, Field::Value, at(string.span), value)
    }

    fn content(&mut self, children: &[JSXChild<'_>]) {
        for child in children {
            match child {
                JSXChild::Text(text) if text.value.trim_ascii().is_empty() => continue,
                JSXChild::Text(text) => {
                    self.word(Kind::JSXText, Field::Item, text.span, &text.value)
                }
                JSXChild::Element(element) => self.element(Field::Item, element),
                JSXChild::Fragment(fragment) => self.fragment(Field::Item, fragment),
                JSXChild::Spread(spread) => {
                    self.wrap(Kind::JSXSpreadChild, Field::Item, spread.span, &spread.expression)
                }
                JSXChild::ExpressionContainer(braces) => match braces.expression.as_expression() {
                    Some(expression) => self.expression(Field::Item, expression),
                    None => continue,
                },
            };
        }
    }

    fn element_member(&mut self, field: Field, member: &JSXMemberExpression<'_>) -> NodeId {
        self.node(Kind::JSXMemberExpression, field, at(member.span), |js| {
            match &member.object {
                JSXMemberExpressionObject::IdentifierReference(name) => {
                    js.identifier(Field::Object, name.span, &name.name)
                }
                JSXMemberExpressionObject::MemberExpression(inner) => {
                    js.element_member(Field::Object, inner)
                }
                JSXMemberExpressionObject::ThisExpression(this) => {
                    js.word(Kind::ThisExpression, Field::Object, this.span, "this")
                }
            };
            let property = js.markup_name(Field::Property, member.property.span);
            js.name_after(property);
        })
    }

    fn markup_name(&mut self, field: Field, span: oxc_span::Span) -> NodeId {
        self.leaf(Kind::JSXIdentifier, field, at(span), Value::written(at(span)))
    }
}
