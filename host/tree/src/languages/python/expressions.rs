//! Expressions.

use ruff_python_ast::{
    self as ast, AnyParameterRef, ArgOrKeyword, Expr, FStringPart, InterpolatedStringElement,
    Number,
};
use ruff_text_size::Ranged;

use super::{Py, at};
use crate::builder::Value;
use crate::{Class, Field, Flags, Kind, NodeId, Span};

impl Py<'_> {
    pub(super) fn expression(&mut self, field: Field, expression: &Expr) -> NodeId {
        let span = at(expression.range());
        match expression {
            Expr::Name(e) => {
                let id = self.word(field, span, &e.id);
                self.flag_node(id, Flags::DECLARES.when(e.ctx.is_store()));
                id
            }
            Expr::Attribute(e) => self.node(Kind::MemberExpression, field, span, |py| {
                py.expression(Field::Object, &e.value);
                let property = py.identifier(Field::Property, &e.attr);
                py.name_after(property);
            }),
            Expr::Subscript(e) => self.node(Kind::MemberExpression, field, span, |py| {
                py.expression(Field::Object, &e.value);
                let property = py.expression(Field::Property, &e.slice);
                py.name_after_key(property, true);
            }),
            Expr::Call(e) => self.node(Kind::CallExpression, field, span, |py| {
                let callee = py.expression(Field::Callee, &e.func);
                py.name_after(callee);
                py.arguments(Field::Argument, &e.arguments);
            }),
            Expr::StringLiteral(e) => self.string(field, span, e.value.to_str()),
            Expr::BytesLiteral(e) => self.string(
                field,
                span,
                &String::from_utf8_lossy(&e.value.bytes().collect::<Vec<u8>>()),
            ),
            Expr::FString(e) => self.template(field, span, |py| {
                for part in &e.value {
                    match part {
                        FStringPart::Literal(text) => py.text(at(text.range), &text.value),
                        FStringPart::FString(string) => py.interpolated(&string.elements),
                    }
                }
            }),
            Expr::TString(e) => self.template(field, span, |py| {
                e.value.iter().for_each(|string| py.interpolated(&string.elements))
            }),
            Expr::NumberLiteral(e) => self.number(field, span, &e.value),
            Expr::BooleanLiteral(e) => self.boolean(field, span, e.value),
            Expr::NoneLiteral(_) => self.literal(Class::Null, field, span, Value::NONE),
            Expr::EllipsisLiteral(_) => self.leaf(Kind::Ellipsis, field, span, Value::NONE),
            Expr::IpyEscapeCommand(_) => self.leaf(Kind::Unknown, field, span, Value::NONE),
            Expr::List(e) => self.node(Kind::ArrayExpression, field, span, |py| {
                py.expressions(Field::Item, &e.elts)
            }),
            Expr::Tuple(e) => self.node(Kind::TupleExpression, field, span, |py| {
                py.expressions(Field::Item, &e.elts)
            }),
            Expr::Set(e) => self
                .node(Kind::SetExpression, field, span, |py| py.expressions(Field::Item, &e.elts)),
            Expr::Dict(e) => self.node(Kind::ObjectExpression, field, span, |py| {
                e.items
                    .iter()
                    .for_each(|item| py.entry(Field::Item, item.key.as_ref(), &item.value));
            }),
            Expr::ListComp(e) => {
                self.comprehension(Kind::ListComprehension, field, span, &e.elt, &e.generators)
            }
            Expr::SetComp(e) => {
                self.comprehension(Kind::SetComprehension, field, span, &e.elt, &e.generators)
            }
            Expr::Generator(e) => {
                self.comprehension(Kind::GeneratorExpression, field, span, &e.elt, &e.generators)
            }
            Expr::DictComp(e) => self.node(Kind::DictComprehension, field, span, |py| {
                py.entry(Field::Value, e.key.as_deref(), &e.value);
                py.generators(&e.generators);
            }),
            Expr::BinOp(e) => self.chain(
                Kind::BinaryExpression,
                field,
                span,
                &e.left,
                std::slice::from_ref(&e.right),
                |_| e.op.as_str(),
            ),
            Expr::Compare(e) => {
                self.chain(Kind::BinaryExpression, field, span, &e.left, &e.comparators, |index| {
                    e.ops[index].as_str()
                })
            }
            Expr::BoolOp(e) => self.chain(
                Kind::LogicalExpression,
                field,
                span,
                &e.values[0],
                &e.values[1..],
                |_| e.op.as_str(),
            ),
            Expr::UnaryOp(e) => self.node(Kind::UnaryExpression, field, span, |py| {
                py.set_operator(e.op.as_str());
                py.expression(Field::Value, &e.operand);
            }),
            Expr::Named(e) => self.node(Kind::NamedExpression, field, span, |py| {
                py.set_operator(":=");
                py.expression(Field::Left, &e.target);
                py.expression(Field::Right, &e.value);
            }),
            Expr::If(e) => self.node(Kind::ConditionalExpression, field, span, |py| {
                py.expression(Field::Then, &e.body);
                py.expression(Field::Condition, &e.test);
                py.expression(Field::Else, &e.orelse);
            }),
            Expr::Lambda(e) => self.node(Kind::Lambda, field, span, |py| {
                py.flag(Flags::INLINE);
                if let Some(parameters) = &e.parameters {
                    py.parameters(parameters, false);
                }
                py.enter_function(false);
                py.expression(Field::Body, &e.body);
            }),
            Expr::Await(e) => self.wrap(Kind::AwaitExpression, field, span, Some(&e.value)),
            Expr::Yield(e) => self.wrap(Kind::YieldExpression, field, span, e.value.as_deref()),
            Expr::YieldFrom(e) => {
                let id = self.wrap(Kind::YieldExpression, field, span, Some(&e.value));
                self.flag_node(id, Flags::REST);
                id
            }
            Expr::Starred(e) => self.spread(field, span, "*", &e.value),
            Expr::Slice(e) => self.node(Kind::Slice, field, span, |py| {
                py.optional(Field::Left, e.lower.as_deref());
                py.optional(Field::Right, e.upper.as_deref());
                py.optional(Field::Update, e.step.as_deref());
            }),
        }
    }

    pub(super) fn expressions(&mut self, field: Field, expressions: &[Expr]) {
        for expression in expressions {
            self.expression(field, expression);
        }
    }

    pub(super) fn optional(&mut self, field: Field, expression: Option<&Expr>) {
        if let Some(expression) = expression {
            self.expression(field, expression);
        }
    }

    /// A node whose only child is its `Value`.
    pub(super) fn wrap(
        &mut self,
        kind: Kind,
        field: Field,
        span: Span,
        value: Option<&Expr>,
    ) -> NodeId {
        self.node(kind, field, span, |py| py.optional(Field::Value, value))
    }

    pub(super) fn condition(&mut self, kind: Kind, field: Field, condition: &Expr) {
        self.node(kind, field, at(condition.range()), |py| {
            py.expression(Field::Condition, condition);
        });
    }

    pub(super) fn arguments(&mut self, field: Field, arguments: &ast::Arguments) {
        for argument in arguments.iter_source_order() {
            match argument {
                ArgOrKeyword::Arg(value) => self.expression(field, value),
                ArgOrKeyword::Keyword(keyword) => match &keyword.arg {
                    None => self.spread(field, at(keyword.range), "**", &keyword.value),
                    Some(name) => {
                        self.node(Kind::KeywordArgument, field, at(keyword.range), |py| {
                            let key = py.identifier(Field::Key, name);
                            py.name_after(key);
                            py.expression(Field::Value, &keyword.value);
                        })
                    }
                },
            };
        }
    }

    pub(super) fn parameters(&mut self, parameters: &ast::Parameters, has_receiver: bool) {
        let has_receiver =
            has_receiver && !(parameters.posonlyargs.is_empty() && parameters.args.is_empty());
        for (index, parameter) in parameters.iter().enumerate() {
            self.node(Kind::Parameter, Field::Parameter, at(parameter.range()), |py| {
                py.flag(Flags::RECEIVER.when(has_receiver && index == 0));
                py.flag(Flags::REST.when(matches!(parameter, AnyParameterRef::Variadic(_))));
                py.declare_name(parameter.name());
                py.optional(Field::Type, parameter.annotation());
                py.optional(Field::Value, parameter.default());
            });
        }
    }

    /// A key that is no literal is a variable, as one in brackets is elsewhere.
    pub(super) fn dictionary_key(&mut self, key: &Expr) {
        let id = self.expression(Field::Key, key);
        self.name_after_key(id, !matches!(self.get(id).class(), Class::String | Class::Number));
    }

    fn entry(&mut self, field: Field, key: Option<&Expr>, value: &Expr) {
        match key {
            None => self.spread(field, at(value.range()), "**", value),
            Some(key) => self.node(Kind::Property, field, at(key.range()), |py| {
                py.dictionary_key(key);
                py.expression(Field::Value, value);
            }),
        };
    }

    fn spread(&mut self, field: Field, span: Span, operator: &str, value: &Expr) -> NodeId {
        self.node(Kind::SpreadElement, field, span, |py| {
            py.set_operator(operator);
            py.expression(Field::Value, value);
        })
    }

    /// `a or b or c` as `(a or b) or c`.
    fn chain(
        &mut self,
        kind: Kind,
        field: Field,
        span: Span,
        first: &Expr,
        rest: &[Expr],
        operator: impl Fn(usize) -> &'static str,
    ) -> NodeId {
        self.node(kind, field, span, |py| {
            for _ in 1..rest.len() {
                py.open(kind, Field::Left, Span::NOWHERE);
            }
            py.expression(Field::Left, first);
            for (index, operand) in rest.iter().enumerate() {
                if index > 0 {
                    py.close();
                }
                py.set_operator(operator(index));
                py.expression(Field::Right, operand);
            }
        })
    }

    fn comprehension(
        &mut self,
        kind: Kind,
        field: Field,
        span: Span,
        value: &Expr,
        generators: &[ast::Comprehension],
    ) -> NodeId {
        self.node(kind, field, span, |py| {
            py.expression(Field::Value, value);
            py.generators(generators);
        })
    }

    fn generators(&mut self, generators: &[ast::Comprehension]) {
        for generator in generators {
            self.node(Kind::ComprehensionFor, Field::Item, at(generator.range), |py| {
                py.flag(Flags::INLINE | Flags::ASYNC.when(generator.is_async));
                py.expression(Field::Left, &generator.target);
                py.expression(Field::Right, &generator.iter);
                for condition in &generator.ifs {
                    py.condition(Kind::ComprehensionIf, Field::Condition, condition);
                }
            });
        }
    }

    fn string(&mut self, field: Field, span: Span, text: &str) -> NodeId {
        let value = self.intern_quoted(span, text);
        self.literal(Class::String, field, span, value)
    }

    fn number(&mut self, field: Field, span: Span, number: &Number) -> NodeId {
        let value = match number {
            // One too large for 64 bits is kept as it was written, in either case.
            Number::Int(large) if large.as_u64().is_none() => {
                self.store(&large.to_string().to_lowercase())
            }
            Number::Int(small) => self.decimal(span, small),
            Number::Float(float) => self.decimal(span, float),
            Number::Complex { imag, .. } => self.decimal(span, format_args!("{imag}j")),
        };
        self.literal(Class::Number, field, span, value)
    }

    /// An f-string; with nothing substituted, a string.
    fn template(&mut self, field: Field, span: Span, fill: impl FnOnce(&mut Self)) -> NodeId {
        self.node(Kind::TemplateLiteral, field, span, |py| {
            fill(py);
            let children = py.current() + 1..py.parts.nodes.len() as NodeId;
            if children.clone().all(|child| py.get(child).class() == Class::Text) {
                let text: String = children.clone().filter_map(|child| py.text_of(child)).collect();
                py.parts.nodes.truncate(children.start as usize);
                py.parts.values.truncate(children.start as usize);
                py.set_operator(&text);
                py.set_class(Class::String);
            }
        })
    }

    fn interpolated(&mut self, elements: &[InterpolatedStringElement]) {
        for element in elements {
            match element {
                InterpolatedStringElement::Literal(text) => self.text(at(text.range), &text.value),
                InterpolatedStringElement::Interpolation(code) => {
                    self.expression(Field::Item, &code.expression);
                    self.format_substitutions(code);
                }
            }
        }
    }

    /// The `width` of `{value:>{width}}`. The rest of a format is no part of the text.
    fn format_substitutions(&mut self, code: &ast::InterpolatedElement) {
        for inner in code.format_spec.iter().flat_map(|format| format.elements.interpolations()) {
            self.expression(Field::Item, &inner.expression);
            self.format_substitutions(inner);
        }
    }

    fn text(&mut self, span: Span, text: &str) {
        if !text.is_empty() {
            let value = self.intern(span, text);
            self.leaf(Kind::TemplateElement, Field::Item, span, value);
        }
    }
}
