//! Statements.

use oxc_ast::ast::*;

use super::{Js, at};
use crate::{Field, Flags, Kind, NodeId};

impl Js<'_> {
    pub(super) fn body(&mut self, directives: &[Directive<'_>], statements: &[Statement<'_>]) {
        for directive in directives {
            self.node(Kind::ExpressionStatement, Field::Item, at(directive.span), |js| {
                js.string(Field::Value, &directive.expression);
            });
        }
        self.statements(Field::Item, statements);
    }

    pub(super) fn statements(&mut self, field: Field, statements: &[Statement<'_>]) {
        for statement in statements {
            if !matches!(statement, Statement::EmptyStatement(_)) {
                self.statement(field, statement);
            }
        }
    }

    fn statement(&mut self, field: Field, statement: &Statement<'_>) -> NodeId {
        use Statement as S;
        match statement {
            S::ExpressionStatement(s) => {
                self.wrap(Kind::ExpressionStatement, field, s.span, &s.expression)
            }
            S::BlockStatement(s) => self.block(field, s),
            S::EmptyStatement(s) => self.bare(Kind::EmptyStatement, field, s.span),
            S::DebuggerStatement(s) => self.bare(Kind::DebuggerStatement, field, s.span),
            S::ReturnStatement(s) => self.node(Kind::ReturnStatement, field, at(s.span), |js| {
                js.optional(Field::Value, s.argument.as_ref())
            }),
            S::ThrowStatement(s) => self.wrap(Kind::ThrowStatement, field, s.span, &s.argument),
            S::BreakStatement(s) => {
                self.node(Kind::BreakStatement, field, at(s.span), |js| js.label(s.label.as_ref()))
            }
            S::ContinueStatement(s) => {
                self.node(Kind::ContinueStatement, field, at(s.span), |js| {
                    js.label(s.label.as_ref())
                })
            }
            S::LabeledStatement(s) => self.node(Kind::LabeledStatement, field, at(s.span), |js| {
                js.label(Some(&s.label));
                js.statement(Field::Body, &s.body);
            }),
            S::IfStatement(s) => self.branch(field, s),
            S::SwitchStatement(s) => self.switch(field, s),
            S::TryStatement(s) => self.try_statement(field, s),
            S::WhileStatement(s) => self.node(Kind::WhileStatement, field, at(s.span), |js| {
                js.expression(Field::Condition, &s.test);
                js.statement(Field::Body, &s.body);
            }),
            S::DoWhileStatement(s) => self.node(Kind::DoWhileStatement, field, at(s.span), |js| {
                js.statement(Field::Body, &s.body);
                js.expression(Field::Condition, &s.test);
            }),
            S::ForStatement(s) => self.counted_loop(field, s),
            S::ForInStatement(s) => self.node(Kind::ForInStatement, field, at(s.span), |js| {
                js.each(&s.left, &s.right, &s.body)
            }),
            S::ForOfStatement(s) => self.node(Kind::ForOfStatement, field, at(s.span), |js| {
                js.flag(Flags::ASYNC.when(s.r#await));
                js.each(&s.left, &s.right, &s.body);
            }),
            S::WithStatement(s) => self.node(Kind::WithStatement, field, at(s.span), |js| {
                js.wrap(Kind::WithItem, Field::Item, oxc_span::GetSpan::span(&s.object), &s.object);
                js.statement(Field::Body, &s.body);
            }),
            other => match other.as_declaration() {
                Some(declaration) => self.declaration(field, declaration),
                None => self.module_declaration(field, other.to_module_declaration()),
            },
        }
    }

    fn block(&mut self, field: Field, block: &BlockStatement<'_>) -> NodeId {
        self.node(Kind::BlockStatement, field, at(block.span), |js| {
            js.statements(Field::Item, &block.body)
        })
    }

    fn label(&mut self, label: Option<&LabelIdentifier<'_>>) {
        if let Some(label) = label {
            self.identifier(Field::Label, label.span, &label.name);
        }
    }

    fn branch(&mut self, field: Field, branch: &IfStatement<'_>) -> NodeId {
        self.node(Kind::IfStatement, field, at(branch.span), |js| {
            js.flag(Flags::ELSE_IF.when(field == Field::Else));
            // Vitest runs the tests that a source file keeps under this condition.
            let is_vitest = matches!(&branch.test, Expression::StaticMemberExpression(member)
                if matches!(member.object, Expression::ImportMeta(_)) && member.property.name == "vitest");
            if is_vitest && branch.alternate.is_none() {
                js.enter_test_code();
            }
            js.expression(Field::Condition, &branch.test);
            js.statement(Field::Then, &branch.consequent);
            if let Some(alternate) = &branch.alternate {
                js.statement(Field::Else, alternate);
            }
        })
    }

    fn switch(&mut self, field: Field, switch: &SwitchStatement<'_>) -> NodeId {
        self.node(Kind::SwitchStatement, field, at(switch.span), |js| {
            js.expression(Field::Value, &switch.discriminant);
            for case in &switch.cases {
                js.node(Kind::SwitchCase, Field::Case, at(case.span), |js| {
                    js.flag(Flags::DEFAULT.when(case.test.is_none()));
                    js.optional(Field::Pattern, case.test.as_ref());
                    js.statements(Field::Body, &case.consequent);
                });
            }
        })
    }

    fn try_statement(&mut self, field: Field, statement: &TryStatement<'_>) -> NodeId {
        self.node(Kind::TryStatement, field, at(statement.span), |js| {
            js.block(Field::Body, &statement.block);
            if let Some(clause) = &statement.handler {
                js.node(Kind::CatchClause, Field::Catch, at(clause.span), |js| {
                    js.flag(Flags::DEFAULT);
                    if let Some(parameter) = &clause.param {
                        js.name_pattern(&parameter.pattern);
                        js.annotation(parameter.type_annotation.as_deref());
                    }
                    js.block(Field::Body, &clause.body);
                });
            }
            if let Some(finalizer) = &statement.finalizer {
                js.block(Field::Finally, finalizer);
            }
        })
    }

    fn counted_loop(&mut self, field: Field, statement: &ForStatement<'_>) -> NodeId {
        self.node(Kind::ForStatement, field, at(statement.span), |js| {
            if let Some(init) = &statement.init {
                match init {
                    ForStatementInit::VariableDeclaration(variables) => {
                        js.variables(Field::Init, variables)
                    }
                    expression => js.expression(Field::Init, expression.to_expression()),
                };
            }
            js.optional(Field::Condition, statement.test.as_ref());
            js.optional(Field::Update, statement.update.as_ref());
            js.statement(Field::Body, &statement.body);
        })
    }

    fn each(&mut self, left: &ForStatementLeft<'_>, right: &Expression<'_>, body: &Statement<'_>) {
        match left {
            ForStatementLeft::VariableDeclaration(variables) => {
                self.variables(Field::Left, variables)
            }
            target => self.target(Field::Left, target.to_assignment_target()),
        };
        self.expression(Field::Right, right);
        self.statement(Field::Body, body);
    }
}
