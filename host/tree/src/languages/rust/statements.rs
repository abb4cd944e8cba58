//! Statements, blocks and control flow.

use syn::{Attribute, Block, Expr, Pat, Stmt};

use super::Rs;
use crate::{Field, Flags, Kind, NodeId};

impl Rs<'_> {
    pub(super) fn block(&mut self, field: Field, block: &Block) -> NodeId {
        self.part(Kind::BlockStatement, field, &[], |rs| rs.block_content(block))
    }

    pub(super) fn statement(&mut self, field: Field, statement: &Stmt) {
        match statement {
            Stmt::Local(local) => self.local(field, local),
            Stmt::Item(item) => self.item(field, item),
            // A lone `;`.
            Stmt::Expr(Expr::Verbatim(tokens), _) if tokens.is_empty() => return,
            Stmt::Expr(tail, None) => self.expression(field, tail),
            Stmt::Expr(value, Some(semi)) => {
                self.part(Kind::ExpressionStatement, field, &[], |rs| {
                    rs.expression(Field::Value, value);
                    rs.token(semi.span);
                })
            }
            Stmt::Macro(s) => match &s.semi_token {
                None => self.macro_item(field, &s.attrs, &s.mac, None),
                Some(semi) => self.part(Kind::ExpressionStatement, field, &[], |rs| {
                    rs.macro_item(Field::Value, &s.attrs, &s.mac, None);
                    rs.token(semi.span);
                }),
            },
        };
    }

    pub(super) fn const_block(&mut self, field: Field, e: &syn::ExprConst) -> NodeId {
        self.marked_block(field, &e.attrs, e.const_token.span, Flags::CONSTANT, &e.block)
    }

    pub(super) fn block_like(&mut self, field: Field, expression: &Expr) -> NodeId {
        match expression {
            Expr::Block(e) => self.part(Kind::BlockStatement, field, &e.attrs, |rs| {
                rs.optional_token(e.label.as_ref().map(|label| label.name.apostrophe));
                rs.block_content(&e.block);
            }),
            Expr::Unsafe(e) => {
                self.marked_block(field, &e.attrs, e.unsafe_token.span, Flags::UNSAFE, &e.block)
            }
            Expr::Async(e) => {
                self.marked_block(field, &e.attrs, e.async_token.span, Flags::ASYNC, &e.block)
            }
            Expr::TryBlock(e) => {
                self.marked_block(field, &e.attrs, e.try_token.span, Flags::NONE, &e.block)
            }
            Expr::Const(e) => self.const_block(field, e),
            Expr::If(e) => self.part(Kind::IfStatement, field, &e.attrs, |rs| {
                rs.flag(Flags::ELSE_IF.when(field == Field::Else));
                rs.token(e.if_token.span);
                rs.expression(Field::Condition, &e.cond);
                rs.block(Field::Then, &e.then_branch);
                rs.optional(Field::Else, e.else_branch.as_ref().map(|(_, other)| &**other));
            }),
            Expr::Match(e) => self.part(Kind::MatchExpression, field, &e.attrs, |rs| {
                rs.between(e.match_token.span, e.brace_token.span.join());
                rs.expression(Field::Value, &e.expr);
                e.arms.iter().for_each(|arm| rs.arm(arm));
            }),
            Expr::Loop(e) => self.part(Kind::Loop, field, &e.attrs, |rs| {
                rs.loop_head(e.label.as_ref(), e.loop_token.span);
                rs.block(Field::Body, &e.body);
            }),
            Expr::While(e) => self.part(Kind::WhileStatement, field, &e.attrs, |rs| {
                rs.loop_head(e.label.as_ref(), e.while_token.span);
                rs.expression(Field::Condition, &e.cond);
                rs.block(Field::Body, &e.body);
            }),
            Expr::ForLoop(e) => self.part(Kind::ForInStatement, field, &e.attrs, |rs| {
                rs.loop_head(e.label.as_ref(), e.for_token.span);
                rs.pattern(Field::Left, &e.pat);
                rs.expression(Field::Right, &e.expr);
                rs.block(Field::Body, &e.body);
            }),
            other => self.verbatim(field, other),
        }
    }

    pub(super) fn label(&mut self, label: Option<&syn::Lifetime>) {
        if let Some(label) = label {
            self.lifetime(Field::Label, label);
        }
    }

    fn marked_block(
        &mut self,
        field: Field,
        attributes: &[Attribute],
        keyword: proc_macro2::Span,
        flags: Flags,
        block: &Block,
    ) -> NodeId {
        self.part(Kind::BlockStatement, field, attributes, |rs| {
            rs.token(keyword);
            rs.flag(flags);
            if flags == Flags::ASYNC {
                rs.enter_function(true);
            }
            rs.block_content(block);
        })
    }

    fn block_content(&mut self, block: &Block) {
        self.token(block.brace_token.span.join());
        block.stmts.iter().for_each(|statement| self.statement(Field::Item, statement));
    }

    fn local(&mut self, field: Field, local: &syn::Local) -> NodeId {
        self.part(Kind::Let, field, &local.attrs, |rs| {
            rs.between(local.let_token.span, local.semi_token.span);
            rs.name_pattern(&local.pat);
            let Some(init) = &local.init else { return };
            let held = rs.expression(Field::Value, &init.expr);
            rs.lend_name(rs.current(), held);
            if let Some((keyword, otherwise)) = &init.diverge {
                rs.shortcut(rs.at(keyword.span).start);
                rs.expression(Field::Else, otherwise);
            }
        })
    }

    fn arm(&mut self, arm: &syn::Arm) {
        self.part(Kind::MatchArm, Field::Case, &arm.attrs, |rs| {
            if let Pat::Guard(guarded) = &arm.pat {
                rs.pattern(Field::Pattern, &guarded.pat);
                rs.guard(guarded);
            } else {
                let pattern = rs.pattern(Field::Pattern, &arm.pat);
                let takes_all = rs.get(pattern).kind() == Kind::Wildcard
                    || rs.get(pattern).has(Flags::DECLARES);
                rs.flag(Flags::DEFAULT.when(takes_all));
            }
            rs.expression(Field::Body, &arm.body);
        });
    }

    fn loop_head(&mut self, label: Option<&syn::Label>, keyword: proc_macro2::Span) {
        self.label(label.map(|label| &label.name));
        self.token(keyword);
    }
}
