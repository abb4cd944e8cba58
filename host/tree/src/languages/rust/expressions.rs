//! Expressions.

use syn::spanned::Spanned;
use syn::{Attribute, BinOp, Expr, Lit, Member, RangeLimits, UnOp};

use super::Rs;
use crate::builder::Value;
use crate::{Class, Field, Flags, Kind, NodeId};

impl Rs<'_> {
    pub(super) fn expression(&mut self, field: Field, mut expression: &Expr) -> NodeId {
        while let Expr::Paren(inner) = expression {
            self.attributes(&inner.attrs);
            self.token(inner.paren_token.span.join());
            expression = &inner.expr;
        }
        match expression {
            Expr::Path(e) => self.path_expression(field, e),
            Expr::Lit(e) => {
                self.attributes(&e.attrs);
                self.lit(field, &e.lit)
            }
            Expr::Call(e) => self.call(field, e),
            Expr::MethodCall(e) => self.method_call(field, e),
            Expr::Macro(e) => self.macro_item(field, &e.attrs, &e.mac, None),
            Expr::Field(e) => self.part(Kind::MemberExpression, field, &e.attrs, |rs| {
                rs.expression(Field::Object, &e.base);
                rs.member(Field::Property, &e.member);
            }),
            Expr::Index(e) => self.part(Kind::MemberExpression, field, &e.attrs, |rs| {
                rs.expression(Field::Object, &e.expr);
                let index = rs.expression(Field::Property, &e.index);
                rs.name_after_key(index, true);
                rs.token(e.bracket_token.span.join());
            }),
            Expr::Binary(e) => self.binary(field, e),
            Expr::Assign(e) => {
                self.infix(Kind::AssignmentExpression, field, &e.attrs, &e.left, "=", &e.right)
            }
            Expr::Unary(e) => {
                let (operator, span) = match &e.op {
                    UnOp::Deref(token) => ("*", token.span),
                    UnOp::Not(token) => ("!", token.span),
                    other => ("-", other.span()),
                };
                self.prefixed(Kind::UnaryExpression, field, &e.attrs, operator, span, &e.expr)
            }
            Expr::Reference(e) => {
                let operator = if e.mutability.is_some() { "&mut" } else { "&" };
                self.prefixed(Kind::Reference, field, &e.attrs, operator, e.and_token.span, &e.expr)
            }
            Expr::RawAddr(e) => {
                self.prefixed(Kind::Reference, field, &e.attrs, "&raw", e.and_token.span, &e.expr)
            }
            Expr::Try(e) => {
                self.wrap(Kind::Try, field, &e.attrs, e.question_token.span, Some(&e.expr))
            }
            Expr::Await(e) => {
                self.wrap(Kind::AwaitExpression, field, &e.attrs, e.await_token.span, Some(&e.base))
            }
            Expr::Return(e) => self.wrap(
                Kind::ReturnStatement,
                field,
                &e.attrs,
                e.return_token.span,
                e.expr.as_deref(),
            ),
            Expr::Yield(e) => self.wrap(
                Kind::YieldExpression,
                field,
                &e.attrs,
                e.yield_token.span,
                e.expr.as_deref(),
            ),
            Expr::Break(e) => self.part(Kind::BreakStatement, field, &e.attrs, |rs| {
                rs.token(e.break_token.span);
                rs.label(e.label.as_ref());
                rs.optional(Field::Value, e.expr.as_deref());
            }),
            Expr::Continue(e) => self.part(Kind::ContinueStatement, field, &e.attrs, |rs| {
                rs.token(e.continue_token.span);
                rs.label(e.label.as_ref());
            }),
            Expr::Cast(e) => self.part(Kind::Cast, field, &e.attrs, |rs| {
                rs.expression(Field::Value, &e.expr);
                rs.ty(Field::Type, &e.ty);
            }),
            Expr::Array(e) => self.list(
                Kind::ArrayExpression,
                field,
                &e.attrs,
                e.bracket_token.span.join(),
                &e.elems,
            ),
            Expr::Tuple(e) => self.list(
                Kind::TupleExpression,
                field,
                &e.attrs,
                e.paren_token.span.join(),
                &e.elems,
            ),
            Expr::Repeat(e) => self.list(
                Kind::RepeatExpression,
                field,
                &e.attrs,
                e.bracket_token.span.join(),
                [&*e.expr, &*e.len],
            ),
            Expr::Struct(e) => self.struct_literal(field, e),
            Expr::Range(e) => self.range(field, e),
            Expr::Closure(e) => self.closure(field, e),
            Expr::Let(e) => self.part(Kind::LetCondition, field, &e.attrs, |rs| {
                rs.token(e.let_token.span);
                rs.name_pattern(&e.pat);
                rs.expression(Field::Value, &e.expr);
            }),
            Expr::Infer(e) => {
                self.leaf(Kind::Wildcard, field, self.at(e.underscore_token.span), Value::NONE)
            }
            other => self.block_like(field, other),
        }
    }

    pub(super) fn optional(&mut self, field: Field, expression: Option<&Expr>) {
        if let Some(expression) = expression {
            self.expression(field, expression);
        }
    }

    pub(super) fn lit(&mut self, field: Field, literal: &Lit) -> NodeId {
        let span = self.at(literal.span());
        let (class, value) = match literal {
            Lit::Bool(boolean) => return self.boolean(field, span, boolean.value),
            Lit::Int(number) => (Class::Number, self.intern(span, number.base10_digits())),
            Lit::Float(number) => (Class::Number, self.intern(span, number.base10_digits())),
            Lit::Str(string) => (Class::String, self.intern_quoted(span, &string.value())),
            Lit::Char(character) => (
                Class::String,
                self.intern_quoted(span, character.value().encode_utf8(&mut [0; 4])),
            ),
            Lit::ByteStr(bytes) => {
                (Class::String, self.store(&String::from_utf8_lossy(&bytes.value())))
            }
            Lit::CStr(string) => (Class::String, self.store(&string.value().to_string_lossy())),
            Lit::Byte(byte) => {
                (Class::String, self.store(char::from(byte.value()).encode_utf8(&mut [0; 4])))
            }
            _ => (Class::Other, Value::written(span)),
        };
        self.literal(class, field, span, value)
    }

    /// Appends a field's name or number, which is the current node's value too.
    pub(super) fn member(&mut self, field: Field, member: &Member) {
        let id = match member {
            Member::Named(name) => self.identifier(field, name),
            Member::Unnamed(index) => {
                let span = self.at(index.span);
                let value = self.decimal(span, index.index);
                self.literal(Class::Number, field, span, value)
            }
        };
        self.name_after(id);
    }

    pub(super) fn range(&mut self, field: Field, range: &syn::ExprRange) -> NodeId {
        self.part(Kind::RangeExpression, field, &range.attrs, |rs| {
            let (operator, first, last) = match &range.limits {
                RangeLimits::HalfOpen(dots) => ("..", dots.spans[0], dots.spans[1]),
                RangeLimits::Closed(dots) => ("..=", dots.spans[0], dots.spans[2]),
            };
            rs.set_operator(operator);
            rs.between(first, last);
            rs.optional(Field::Left, range.start.as_deref());
            rs.optional(Field::Right, range.end.as_deref());
        })
    }

    pub(super) fn path_expression(&mut self, field: Field, e: &syn::ExprPath) -> NodeId {
        self.attributes(&e.attrs);
        if e.path.segments.last().is_none_or(|last| last.arguments.is_none()) {
            return self.path(field, e.qself.as_ref(), &e.path);
        }
        self.part(Kind::Instantiation, field, &[], |rs| {
            rs.path(Field::Value, e.qself.as_ref(), &e.path);
            rs.last_arguments(&e.path);
        })
    }

    fn call(&mut self, field: Field, call: &syn::ExprCall) -> NodeId {
        self.part(Kind::CallExpression, field, &call.attrs, |rs| {
            if let Expr::Path(callee) = &*call.func {
                let id = rs.path(Field::Callee, callee.qself.as_ref(), &callee.path);
                rs.name_after(id);
                rs.last_arguments(&callee.path);
            } else {
                let id = rs.expression(Field::Callee, &call.func);
                rs.name_after(id);
            }
            rs.token(call.paren_token.span.join());
            call.args.iter().for_each(|argument| _ = rs.expression(Field::Argument, argument));
        })
    }

    fn method_call(&mut self, field: Field, call: &syn::ExprMethodCall) -> NodeId {
        self.part(Kind::MethodCall, field, &call.attrs, |rs| {
            let callee = rs.part(Kind::MemberExpression, Field::Callee, &[], |rs| {
                rs.expression(Field::Object, &call.receiver);
                let method = rs.identifier(Field::Property, &call.method);
                rs.name_after(method);
            });
            rs.name_after(callee);
            if let Some(types) = &call.turbofish {
                rs.generic_arguments(types);
            }
            rs.token(call.paren_token.span.join());
            call.args.iter().for_each(|argument| _ = rs.expression(Field::Argument, argument));
        })
    }

    fn closure(&mut self, field: Field, closure: &syn::ExprClosure) -> NodeId {
        self.part(Kind::Closure, field, &closure.attrs, |rs| {
            rs.flag(Flags::INLINE);
            rs.optional_token(closure.asyncness.as_ref().map(|keyword| keyword.span));
            rs.optional_token(closure.capture.as_ref().map(|keyword| keyword.span));
            rs.token(closure.inputs_begin.span);
            for input in &closure.inputs {
                rs.part(Kind::Parameter, Field::Parameter, &[], |rs| rs.name_pattern(input));
            }
            rs.return_type(&closure.output);
            rs.enter_function(closure.asyncness.is_some());
            rs.expression(Field::Body, &closure.body);
        })
    }

    fn struct_literal(&mut self, field: Field, literal: &syn::ExprStruct) -> NodeId {
        self.part(Kind::StructExpression, field, &literal.attrs, |rs| {
            rs.named_type(Field::Type, literal.qself.as_ref(), &literal.path);
            rs.token(literal.brace_token.span.join());
            for entry in &literal.fields {
                rs.part(Kind::Property, Field::Item, &entry.attrs, |rs| {
                    rs.member(Field::Key, &entry.member);
                    rs.expression(Field::Value, &entry.expr);
                });
            }
            if let (Some(dots), Some(rest)) = (&literal.dot2_token, &literal.rest) {
                rs.wrap(Kind::SpreadElement, Field::Item, &[], dots.spans[0], Some(rest));
            }
        })
    }

    fn binary(&mut self, field: Field, binary: &syn::ExprBinary) -> NodeId {
        let operator = operator(&binary.op);
        let kind = match operator {
            "&&" | "||" => Kind::LogicalExpression,
            "==" | "!=" | "<=" | ">=" => Kind::BinaryExpression,
            _ if operator.ends_with('=') => Kind::AssignmentExpression,
            _ => Kind::BinaryExpression,
        };
        self.infix(kind, field, &binary.attrs, &binary.left, operator, &binary.right)
    }

    fn infix(
        &mut self,
        kind: Kind,
        field: Field,
        attributes: &[Attribute],
        left: &Expr,
        operator: &str,
        right: &Expr,
    ) -> NodeId {
        self.part(kind, field, attributes, |rs| {
            rs.set_operator(operator);
            rs.expression(Field::Left, left);
            rs.expression(Field::Right, right);
        })
    }

    fn prefixed(
        &mut self,
        kind: Kind,
        field: Field,
        attributes: &[Attribute],
        operator: &str,
        span: proc_macro2::Span,
        value: &Expr,
    ) -> NodeId {
        self.part(kind, field, attributes, |rs| {
            rs.set_operator(operator);
            rs.token(span);
            rs.expression(Field::Value, value);
        })
    }

    fn wrap(
        &mut self,
        kind: Kind,
        field: Field,
        attributes: &[Attribute],
        token: proc_macro2::Span,
        value: Option<&Expr>,
    ) -> NodeId {
        self.part(kind, field, attributes, |rs| {
            rs.token(token);
            rs.optional(Field::Value, value);
        })
    }

    fn list<'e>(
        &mut self,
        kind: Kind,
        field: Field,
        attributes: &[Attribute],
        brackets: proc_macro2::Span,
        items: impl IntoIterator<Item = &'e Expr>,
    ) -> NodeId {
        self.part(kind, field, attributes, |rs| {
            rs.token(brackets);
            items.into_iter().for_each(|item| _ = rs.expression(Field::Item, item));
        })
    }
}

#[rustfmt::skip]
fn operator(operator: &BinOp) -> &'static str {
    use BinOp::*;
    match operator {
        Add(_) => "+", Sub(_) => "-", Mul(_) => "*", Div(_) => "/", Rem(_) => "%",
        And(_) => "&&", Or(_) => "||", BitXor(_) => "^", BitAnd(_) => "&", BitOr(_) => "|",
        Shl(_) => "<<", Shr(_) => ">>",
        Eq(_) => "==", Ne(_) => "!=", Lt(_) => "<", Le(_) => "<=", Gt(_) => ">", Ge(_) => ">=",
        AddAssign(_) => "+=", SubAssign(_) => "-=", MulAssign(_) => "*=", DivAssign(_) => "/=",
        RemAssign(_) => "%=", BitXorAssign(_) => "^=", BitAndAssign(_) => "&=",
        BitOrAssign(_) => "|=", ShlAssign(_) => "<<=", ShrAssign(_) => ">>=",
        _ => "",
    }
}
