//! Statements.

use ruff_python_ast::{self as ast, Expr, Stmt};
use ruff_text_size::Ranged;

use super::{Py, Within, at};
use crate::builder::Value;
use crate::{Field, Flags, Kind, NodeId, Span};

impl Py<'_> {
    pub(super) fn statements(&mut self, statements: &[Stmt]) {
        for statement in statements {
            self.statement(statement);
        }
    }

    pub(super) fn block(&mut self, field: Field, statements: &[Stmt]) {
        if !statements.is_empty() {
            self.node(Kind::BlockStatement, field, Span::NOWHERE, |py| py.statements(statements));
        }
    }

    fn statement(&mut self, statement: &Stmt) -> NodeId {
        let (field, span) = (Field::Item, at(statement.range()));
        match statement {
            Stmt::Expr(s) => self.wrap(Kind::ExpressionStatement, field, span, Some(&s.value)),
            Stmt::Return(s) => self.wrap(Kind::ReturnStatement, field, span, s.value.as_deref()),
            Stmt::Pass(_) => self.leaf(Kind::Pass, field, span, Value::NONE),
            Stmt::Break(_) => self.leaf(Kind::BreakStatement, field, span, Value::NONE),
            Stmt::Continue(_) => self.leaf(Kind::ContinueStatement, field, span, Value::NONE),
            Stmt::IpyEscapeCommand(_) => self.leaf(Kind::Unknown, field, span, Value::NONE),
            Stmt::FunctionDef(s) => self.function(s),
            Stmt::ClassDef(s) => self.class(s),
            Stmt::Assign(s) => self.assignment(span, &s.targets, None, Some(&s.value)),
            Stmt::AnnAssign(s) => self.assignment(
                span,
                std::slice::from_ref(&s.target),
                Some(&s.annotation),
                s.value.as_deref(),
            ),
            Stmt::AugAssign(s) => self.node(Kind::AssignmentExpression, field, span, |py| {
                py.set_operator(&format!("{}=", s.op.as_str()));
                py.expression(Field::Left, &s.target);
                py.expression(Field::Right, &s.value);
            }),
            Stmt::TypeAlias(s) => self.node(Kind::TypeAlias, field, span, |py| {
                let name = py.expression(Field::Name, &s.name);
                py.name_after(name);
                py.type_parameters(s.type_params.as_deref());
                py.expression(Field::Type, &s.value);
            }),
            Stmt::Delete(s) => {
                self.node(Kind::Delete, field, span, |py| py.expressions(Field::Item, &s.targets))
            }
            Stmt::If(s) => self.branch(s),
            Stmt::For(s) => self.node(Kind::ForInStatement, field, span, |py| {
                py.flag(Flags::ASYNC.when(s.is_async));
                py.expression(Field::Left, &s.target);
                py.expression(Field::Right, &s.iter);
                py.block(Field::Body, &s.body);
                py.block(Field::Else, &s.orelse);
            }),
            Stmt::While(s) => self.node(Kind::WhileStatement, field, span, |py| {
                py.expression(Field::Condition, &s.test);
                py.block(Field::Body, &s.body);
                py.block(Field::Else, &s.orelse);
            }),
            Stmt::With(s) => self.with(s),
            Stmt::Match(s) => self.match_statement(s),
            Stmt::Try(s) => self.try_statement(s),
            Stmt::Raise(s) => self.node(Kind::ThrowStatement, field, span, |py| {
                py.optional(Field::Value, s.exc.as_deref());
                py.optional(Field::Cause, s.cause.as_deref());
            }),
            Stmt::Assert(s) => self.node(Kind::Assert, field, span, |py| {
                py.expression(Field::Condition, &s.test);
                py.optional(Field::Value, s.msg.as_deref());
            }),
            Stmt::Import(s) => self.node(Kind::Import, field, span, |py| {
                s.names.iter().for_each(|alias| py.import(alias))
            }),
            Stmt::ImportFrom(s) => self.import_from(s),
            Stmt::Global(s) => self.names(Kind::Global, span, &s.names),
            Stmt::Nonlocal(s) => self.names(Kind::Nonlocal, span, &s.names),
        }
    }

    fn function(&mut self, function: &ast::StmtFunctionDef) -> NodeId {
        let outer = self.language;
        let decorated = |name| {
            function.decorator_list.iter().any(|d| last_segment(&d.expression) == Some(name))
        };
        let is_method = matches!(outer.within, Within::Class { .. });
        let is_static = is_method && decorated("staticmethod");
        let id = self.node(Kind::FunctionDeclaration, Field::Item, at(function.range), |py| {
            py.flag(Flags::METHOD.when(is_method) | Flags::STATIC.when(is_static));
            py.flag(Flags::EXPORTED.when(py.is_exported(&function.name)));
            py.decorators(&function.decorator_list);
            py.declare_name(&function.name);
            py.type_parameters(function.type_params.as_deref());
            py.parameters(&function.parameters, is_method && !is_static);
            py.optional(Field::Type, function.returns.as_deref());
            py.enter_function(function.is_async);
            py.language.within = Within::Function;
            py.block(Field::Body, &function.body);
        });
        self.language = outer;
        id
    }

    fn class(&mut self, class: &ast::StmtClassDef) -> NodeId {
        let outer = self.language;
        let public = self.is_exported(&class.name);
        let id = self.node(Kind::ClassDeclaration, Field::Item, at(class.range), |py| {
            let bases = class.arguments.iter().flat_map(|arguments| &arguments.args);
            if bases.filter_map(last_segment).any(|base| base.ends_with("TestCase")) {
                py.enter_test_code();
            }
            py.flag(Flags::EXPORTED.when(public));
            py.decorators(&class.decorator_list);
            py.declare_name(&class.name);
            py.type_parameters(class.type_params.as_deref());
            if let Some(arguments) = &class.arguments {
                py.arguments(Field::Base, arguments);
            }
            py.language.within = Within::Class { public };
            py.statements(&class.body);
        });
        self.language = outer;
        id
    }

    fn is_exported(&self, name: &str) -> bool {
        let is_special = name.starts_with("__") && name.ends_with("__");
        matches!(self.language.within, Within::Module | Within::Class { public: true })
            && (is_special || !name.starts_with('_'))
    }

    fn decorators(&mut self, decorators: &[ast::Decorator]) {
        for decorator in decorators {
            self.node(Kind::Decorator, Field::Attribute, at(decorator.range), |py| {
                let value = py.expression(Field::Value, &decorator.expression);
                py.name_attribute_after(value);
            });
        }
    }

    fn type_parameters(&mut self, parameters: Option<&ast::TypeParams>) {
        for parameter in parameters.iter().flat_map(|list| &list.type_params) {
            self.node(Kind::TypeParameter, Field::TypeParameter, at(parameter.range()), |py| {
                py.declare_name(parameter.name());
                py.optional(
                    Field::Base,
                    parameter.as_type_var().and_then(|variable| variable.bound.as_deref()),
                );
                py.optional(Field::Value, parameter.default());
            });
        }
    }

    fn assignment(
        &mut self,
        span: Span,
        targets: &[Expr],
        annotation: Option<&Expr>,
        value: Option<&Expr>,
    ) -> NodeId {
        self.node(Kind::AssignmentExpression, Field::Item, span, |py| {
            py.set_operator("=");
            let first_target = py.current() + 1;
            py.expressions(Field::Left, targets);
            py.optional(Field::Type, annotation);
            if let Some(value) = value {
                let held = py.expression(Field::Right, value);
                py.lend_name(first_target, held);
            }
        })
    }

    /// Each `elif` nests in the branch before it, as `else if` does elsewhere.
    fn branch(&mut self, branch: &ast::StmtIf) -> NodeId {
        self.node(Kind::IfStatement, Field::Item, at(branch.range), |py| {
            py.expression(Field::Condition, &branch.test);
            let was_type_only = py.language.is_type_only;
            py.language.is_type_only |= last_segment(&branch.test) == Some("TYPE_CHECKING");
            py.block(Field::Then, &branch.body);
            py.language.is_type_only = was_type_only;
            let first = py.current();
            for clause in &branch.elif_else_clauses {
                if let Some(test) = &clause.test {
                    py.open(Kind::IfStatement, Field::Else, at(clause.range));
                    py.flag(Flags::ELSE_IF);
                    py.expression(Field::Condition, test);
                }
                py.block(
                    if clause.test.is_some() { Field::Then } else { Field::Else },
                    &clause.body,
                );
            }
            while py.current() != first {
                py.close();
            }
        })
    }

    fn with(&mut self, statement: &ast::StmtWith) -> NodeId {
        self.node(Kind::WithStatement, Field::Item, at(statement.range), |py| {
            py.flag(Flags::ASYNC.when(statement.is_async));
            for item in &statement.items {
                py.node(Kind::WithItem, Field::Item, at(item.range), |py| {
                    py.expression(Field::Value, &item.context_expr);
                    py.optional(Field::Name, item.optional_vars.as_deref());
                });
            }
            py.block(Field::Body, &statement.body);
        })
    }

    fn try_statement(&mut self, statement: &ast::StmtTry) -> NodeId {
        self.node(Kind::TryStatement, Field::Item, at(statement.range), |py| {
            py.block(Field::Body, &statement.body);
            for ast::ExceptHandler::ExceptHandler(clause) in &statement.handlers {
                py.node(Kind::CatchClause, Field::Catch, at(clause.range), |py| {
                    py.flag(Flags::DEFAULT.when(clause.type_.is_none()));
                    py.optional(Field::Type, clause.type_.as_deref());
                    if let Some(name) = &clause.name {
                        py.declare_name(name);
                    }
                    py.block(Field::Body, &clause.body);
                });
            }
            py.block(Field::Else, &statement.orelse);
            py.block(Field::Finally, &statement.finalbody);
        })
    }

    fn import(&mut self, alias: &ast::Alias) {
        self.node(Kind::ImportPath, Field::Item, at(alias.range), |py| {
            let whole = at(alias.name.range);
            let module = py.intern(whole, &alias.name);
            py.set_value(module);
            py.flag(Flags::TYPE_ONLY.when(py.language.is_type_only));
            let name = match &alias.asname {
                Some(name) => py.identifier(Field::Name, name),
                None => {
                    let written = py.source[whole.range()].split('.').next().unwrap_or_default();
                    let first = Span::new(whole.start, whole.start + written.len() as u32);
                    py.word(Field::Name, first, alias.name.split('.').next().unwrap_or_default())
                }
            };
            py.flag_node(name, Flags::DECLARES);
        });
    }

    fn import_from(&mut self, import: &ast::StmtImportFrom) -> NodeId {
        self.node(Kind::ImportFrom, Field::Item, at(import.range), |py| {
            let name = import.module.as_ref().map_or("", |module| module.as_str());
            let module = py.store(&(".".repeat(import.level as usize) + name));
            py.set_value(module);
            py.flag(Flags::TYPE_ONLY.when(py.language.is_type_only));
            for alias in &import.names {
                py.node(Kind::ImportSpecifier, Field::Item, at(alias.range), |py| {
                    match &alias.asname {
                        _ if alias.name.as_str() == "*" => py.set_operator("*"),
                        None => py.declare_name(&alias.name),
                        Some(local) => {
                            let key = py.identifier(Field::Key, &alias.name);
                            py.name_after(key);
                            py.declare(Field::Name, local);
                        }
                    }
                });
            }
        })
    }

    fn names(&mut self, kind: Kind, span: Span, names: &[ast::Identifier]) -> NodeId {
        self.node(kind, Field::Item, span, |py| {
            for name in names {
                py.identifier(Field::Item, name);
            }
        })
    }
}

fn last_segment(expression: &Expr) -> Option<&str> {
    match expression {
        Expr::Name(name) => Some(name.id.as_str()),
        Expr::Attribute(member) => Some(member.attr.as_str()),
        _ => None,
    }
}
