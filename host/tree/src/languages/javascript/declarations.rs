//! Variables, functions, classes, enums and namespaces.

use oxc_ast::ast::{self, *};

use super::{Js, at};
use crate::{Class, Field, Flags, Kind, NodeId};

impl Js<'_> {
    pub(super) fn declaration(&mut self, field: Field, declaration: &Declaration<'_>) -> NodeId {
        use Declaration as D;
        let was_ambient = self.language.is_ambient;
        self.language.is_ambient |= declaration.declare();
        let id = match declaration {
            D::VariableDeclaration(d) => self.variables(field, d),
            D::FunctionDeclaration(d) => self.function(field, d),
            D::ClassDeclaration(d) => self.class(field, d),
            D::TSTypeAliasDeclaration(d) => {
                self.node(Kind::TSTypeAliasDeclaration, field, at(d.span), |js| {
                    js.declare_name(&d.id);
                    js.type_parameters(d.type_parameters.as_deref());
                    js.ty(Field::Type, &d.type_annotation);
                })
            }
            D::TSInterfaceDeclaration(d) => self.interface(field, d),
            D::TSEnumDeclaration(d) => self.enumeration(field, d),
            D::TSNamespaceDeclaration(d) => self.namespace(field, d),
            D::TSExternalModuleDeclaration(d) => {
                self.node(Kind::TSModuleDeclaration, field, at(d.span), |js| {
                    let name = js.string(Field::Name, &d.id);
                    js.name_after(name);
                    if let Some(block) = &d.body {
                        js.body(&block.directives, &block.body);
                    }
                })
            }
            D::TSGlobalDeclaration(d) => {
                self.node(Kind::TSModuleDeclaration, field, at(d.span), |js| {
                    let name = js.identifier(Field::Name, d.global_span, "global");
                    js.name_after(name);
                    js.body(&d.body.directives, &d.body.body);
                })
            }
            D::TSImportEqualsDeclaration(d) => self.import_equals(field, d),
        };
        self.language.is_ambient = was_ambient;
        id
    }

    pub(super) fn variables(
        &mut self,
        field: Field,
        variables: &VariableDeclaration<'_>,
    ) -> NodeId {
        let (keyword, flags) = match variables.kind {
            VariableDeclarationKind::Var => ("var", Flags::NONE),
            VariableDeclarationKind::Let => ("let", Flags::NONE),
            VariableDeclarationKind::Const => ("const", Flags::CONSTANT),
            VariableDeclarationKind::Using => ("using", Flags::CONSTANT),
            VariableDeclarationKind::AwaitUsing => ("using", Flags::CONSTANT | Flags::ASYNC),
        };
        self.node(Kind::VariableDeclaration, field, at(variables.span), |js| {
            js.set_operator(keyword);
            for variable in &variables.declarations {
                js.node(Kind::VariableDeclarator, Field::Item, at(variable.span), |js| {
                    js.flag(flags);
                    js.name_pattern(&variable.id);
                    js.annotation(variable.type_annotation.as_deref());
                    js.held_value(variable.init.as_ref());
                });
            }
        })
    }

    pub(super) fn function(&mut self, field: Field, function: &Function<'_>) -> NodeId {
        let kind = match function.body {
            None => Kind::TSDeclareFunction,
            Some(_) if function.is_expression() => Kind::FunctionExpression,
            Some(_) => Kind::FunctionDeclaration,
        };
        self.node(kind, field, at(function.span), |js| {
            js.flag(Flags::INLINE.when(function.is_expression()));
            if let Some(name) = &function.id {
                js.declare_name(name);
            }
            js.signature_and_body(function);
        })
    }

    pub(super) fn signature_and_body(&mut self, function: &Function<'_>) {
        self.enter_function(function.r#async);
        let (types, this) = (function.type_parameters.as_deref(), function.this_param.as_deref());
        self.signature(types, this, &function.params, function.return_type.as_deref());
        match &function.body {
            Some(body) => self.function_body(body),
            None => self.set_class(Class::Signature),
        }
    }

    pub(super) fn arrow(&mut self, field: Field, arrow: &ArrowFunctionExpression<'_>) -> NodeId {
        self.node(Kind::ArrowFunctionExpression, field, at(arrow.span), |js| {
            js.flag(Flags::INLINE);
            js.enter_function(arrow.r#async);
            js.signature(
                arrow.type_parameters.as_deref(),
                None,
                &arrow.params,
                arrow.return_type.as_deref(),
            );
            match &arrow.body {
                ArrowFunctionBody::FunctionBody(body) => js.function_body(body),
                expression => js.optional(Field::Body, expression.as_expression()),
            }
        })
    }

    pub(super) fn signature(
        &mut self,
        types: Option<&TSTypeParameterDeclaration<'_>>,
        this: Option<&TSThisParameter<'_>>,
        parameters: &FormalParameters<'_>,
        returns: Option<&TSTypeAnnotation<'_>>,
    ) {
        self.type_parameters(types);
        if let Some(this) = this {
            self.node(Kind::Parameter, Field::Parameter, at(this.span), |js| {
                js.flag(Flags::RECEIVER);
                let name = js.word(Kind::ThisExpression, Field::Name, this.this_span, "this");
                js.name_after(name);
                js.annotation(this.type_annotation.as_deref());
            });
        }
        for parameter in &parameters.items {
            self.node(Kind::Parameter, Field::Parameter, at(parameter.span), |js| {
                js.flag(Flags::OPTIONAL.when(parameter.optional));
                js.decorators(&parameter.decorators);
                js.name_pattern(&parameter.pattern);
                js.annotation(parameter.type_annotation.as_deref());
                if let Some(default) = &parameter.initializer {
                    js.shortcut(oxc_span::GetSpan::span(&**default).start);
                    js.expression(Field::Value, default);
                }
            });
        }
        if let Some(rest) = &parameters.rest {
            self.node(Kind::Parameter, Field::Parameter, at(rest.span), |js| {
                js.flag(Flags::REST);
                js.decorators(&rest.decorators);
                js.name_pattern(&rest.rest.argument);
                js.annotation(rest.type_annotation.as_deref());
            });
        }
        self.annotation(returns);
    }

    pub(super) fn class(&mut self, field: Field, class: &ast::Class<'_>) -> NodeId {
        let kind =
            if class.is_expression() { Kind::ClassExpression } else { Kind::ClassDeclaration };
        self.node(kind, field, at(class.span), |js| {
            js.flag(Flags::INLINE.when(class.is_expression()));
            js.decorators(&class.decorators);
            if let Some(name) = &class.id {
                js.declare_name(name);
            }
            js.type_parameters(class.type_parameters.as_deref());
            if let Some(heritage) = &class.heritage {
                js.expression(Field::Base, &heritage.expression);
                js.type_arguments(heritage.type_arguments.as_deref());
            }
            for base in &class.implements {
                js.type_reference(
                    Field::Base,
                    base.span,
                    &base.expression,
                    base.type_arguments.as_deref(),
                );
            }
            for element in &class.body.body {
                js.class_element(element);
            }
        })
    }

    fn class_element(&mut self, element: &ClassElement<'_>) -> NodeId {
        match element {
            ClassElement::MethodDefinition(method) => {
                self.node(Kind::MethodDefinition, Field::Item, at(method.span), |js| {
                    js.flag(
                        Flags::METHOD
                            | Flags::STATIC.when(method.r#static)
                            | Flags::OPTIONAL.when(method.optional),
                    );
                    js.decorators(&method.decorators);
                    js.key(Field::Name, &method.key, method.computed);
                    js.signature_and_body(&method.value);
                })
            }
            ClassElement::PropertyDefinition(property) => {
                self.node(Kind::PropertyDefinition, Field::Item, at(property.span), |js| {
                    js.flag(
                        Flags::STATIC.when(property.r#static)
                            | Flags::CONSTANT.when(property.readonly),
                    );
                    js.flag(Flags::OPTIONAL.when(property.optional));
                    js.decorators(&property.decorators);
                    js.key(Field::Name, &property.key, property.computed);
                    js.annotation(property.type_annotation.as_deref());
                    js.held_value(property.value.as_ref());
                })
            }
            ClassElement::AccessorProperty(property) => {
                self.node(Kind::AccessorProperty, Field::Item, at(property.span), |js| {
                    js.flag(Flags::STATIC.when(property.r#static));
                    js.decorators(&property.decorators);
                    js.key(Field::Name, &property.key, property.computed);
                    js.annotation(property.type_annotation.as_deref());
                    js.held_value(property.value.as_ref());
                })
            }
            ClassElement::StaticBlock(block) => {
                self.node(Kind::StaticBlock, Field::Item, at(block.span), |js| {
                    js.statements(Field::Item, &block.body)
                })
            }
            ClassElement::TSIndexSignature(signature) => self.index_signature(signature),
        }
    }

    fn decorators(&mut self, decorators: &[Decorator<'_>]) {
        for decorator in decorators {
            self.node(Kind::Decorator, Field::Attribute, at(decorator.span), |js| {
                let value = js.expression(Field::Value, &decorator.expression);
                js.name_attribute_after(value);
            });
        }
    }

    fn function_body(&mut self, body: &FunctionBody<'_>) {
        self.node(Kind::BlockStatement, Field::Body, at(body.span), |js| {
            js.body(&body.directives, &body.statements)
        });
    }

    fn enumeration(&mut self, field: Field, enumeration: &TSEnumDeclaration<'_>) -> NodeId {
        self.node(Kind::TSEnumDeclaration, field, at(enumeration.span), |js| {
            js.flag(Flags::CONSTANT.when(enumeration.r#const));
            js.declare_name(&enumeration.id);
            for member in &enumeration.body.members {
                js.node(Kind::TSEnumMember, Field::Item, at(member.span), |js| {
                    let name = match &member.id {
                        TSEnumMemberName::Identifier(name) => {
                            js.identifier(Field::Name, name.span, &name.name)
                        }
                        TSEnumMemberName::String(name) | TSEnumMemberName::ComputedString(name) => {
                            js.string(Field::Name, name)
                        }
                        TSEnumMemberName::ComputedTemplateString(name) => {
                            js.template(Field::Name, name)
                        }
                    };
                    js.name_after(name);
                    js.optional(Field::Value, member.initializer.as_ref());
                });
            }
        })
    }

    fn namespace(&mut self, field: Field, namespace: &TSNamespaceDeclaration<'_>) -> NodeId {
        self.node(Kind::TSModuleDeclaration, field, at(namespace.span), |js| {
            js.declare_name(&namespace.id);
            match &namespace.body {
                TSNamespaceDeclarationBody::TSModuleBlock(block) => {
                    js.body(&block.directives, &block.body)
                }
                TSNamespaceDeclarationBody::TSNamespaceDeclaration(inner) => {
                    js.namespace(Field::Item, inner);
                }
            }
        })
    }
}
