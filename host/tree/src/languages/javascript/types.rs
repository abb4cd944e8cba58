//! TypeScript's types.

use oxc_ast::ast::*;

use super::{Js, at};
use crate::{Field, Flags, Kind, NodeId};

impl Js<'_> {
    pub(super) fn ty(&mut self, field: Field, ty: &TSType<'_>) -> NodeId {
        use TSType as T;
        match ty {
            T::TSTypeReference(t) => {
                self.type_reference(field, t.span, &t.type_name, t.type_arguments.as_deref())
            }
            T::TSAnyKeyword(t) => self.word(Kind::TSAnyKeyword, field, t.span, "any"),
            T::TSBigIntKeyword(t) => self.word(Kind::TSBigIntKeyword, field, t.span, "bigint"),
            T::TSBooleanKeyword(t) => self.word(Kind::TSBooleanKeyword, field, t.span, "boolean"),
            T::TSIntrinsicKeyword(t) => {
                self.word(Kind::TSIntrinsicKeyword, field, t.span, "intrinsic")
            }
            T::TSNeverKeyword(t) => self.word(Kind::TSNeverKeyword, field, t.span, "never"),
            T::TSNullKeyword(t) => self.word(Kind::TSNullKeyword, field, t.span, "null"),
            T::TSNumberKeyword(t) => self.word(Kind::TSNumberKeyword, field, t.span, "number"),
            T::TSObjectKeyword(t) => self.word(Kind::TSObjectKeyword, field, t.span, "object"),
            T::TSStringKeyword(t) => self.word(Kind::TSStringKeyword, field, t.span, "string"),
            T::TSSymbolKeyword(t) => self.word(Kind::TSSymbolKeyword, field, t.span, "symbol"),
            T::TSUndefinedKeyword(t) => {
                self.word(Kind::TSUndefinedKeyword, field, t.span, "undefined")
            }
            T::TSUnknownKeyword(t) => self.word(Kind::TSUnknownKeyword, field, t.span, "unknown"),
            T::TSVoidKeyword(t) => self.word(Kind::TSVoidKeyword, field, t.span, "void"),
            T::TSThisType(t) => self.word(Kind::TSThisType, field, t.span, "this"),
            T::TSArrayType(t) => self.wrap_type(Kind::TSArrayType, field, t.span, &t.element_type),
            T::TSUnionType(t) => self
                .node(Kind::TSUnionType, field, at(t.span), |js| js.types(Field::Item, &t.types)),
            T::TSIntersectionType(t) => {
                self.node(Kind::TSIntersectionType, field, at(t.span), |js| {
                    js.types(Field::Item, &t.types)
                })
            }
            T::TSTypeLiteral(t) => {
                self.node(Kind::TSTypeLiteral, field, at(t.span), |js| js.members(&t.members))
            }
            T::TSTupleType(t) => self.node(Kind::TSTupleType, field, at(t.span), |js| {
                for element in &t.element_types {
                    js.tuple_element(Field::Item, element);
                }
            }),
            T::TSNamedTupleMember(t) => {
                self.node(Kind::TSNamedTupleMember, field, at(t.span), |js| {
                    js.flag(Flags::OPTIONAL.when(t.optional));
                    js.identifier(Field::Label, t.label.span, &t.label.name);
                    js.tuple_element(Field::Type, &t.element_type);
                })
            }
            T::TSConditionalType(t) => {
                self.node(Kind::TSConditionalType, field, at(t.span), |js| {
                    js.ty(Field::Left, &t.check_type);
                    js.ty(Field::Right, &t.extends_type);
                    js.ty(Field::Then, &t.true_type);
                    js.ty(Field::Else, &t.false_type);
                })
            }
            T::TSFunctionType(t) => self.node(Kind::TSFunctionType, field, at(t.span), |js| {
                js.signature(
                    t.type_parameters.as_deref(),
                    t.this_param.as_deref(),
                    &t.params,
                    Some(&t.return_type),
                );
            }),
            T::TSConstructorType(t) => {
                self.node(Kind::TSConstructorType, field, at(t.span), |js| {
                    js.signature(
                        t.type_parameters.as_deref(),
                        None,
                        &t.params,
                        Some(&t.return_type),
                    );
                })
            }
            T::TSIndexedAccessType(t) => {
                self.node(Kind::TSIndexedAccessType, field, at(t.span), |js| {
                    js.ty(Field::Object, &t.object_type);
                    js.ty(Field::Property, &t.index_type);
                })
            }
            T::TSInferType(t) => self.node(Kind::TSInferType, field, at(t.span), |js| {
                js.type_parameter(&t.type_parameter)
            }),
            T::TSLiteralType(t) => {
                self.node(Kind::TSLiteralType, field, at(t.span), |js| js.literal_type(&t.literal))
            }
            T::TSMappedType(t) => self.mapped_type(field, t),
            T::TSTemplateLiteralType(t) => {
                self.node(Kind::TSTemplateLiteralType, field, at(t.span), |js| {
                    for (index, text) in t.quasis.iter().enumerate() {
                        js.template_text(text);
                        js.optional_type(Field::Item, t.types.get(index));
                    }
                })
            }
            T::TSTypeOperatorType(t) => self.node(Kind::TSTypeOperator, field, at(t.span), |js| {
                js.set_operator(t.operator.to_str());
                js.ty(Field::Type, &t.type_annotation);
            }),
            T::TSTypePredicate(t) => self.node(Kind::TSTypePredicate, field, at(t.span), |js| {
                match &t.parameter_name {
                    TSTypePredicateName::Identifier(name) => {
                        js.identifier(Field::Value, name.span, &name.name)
                    }
                    TSTypePredicateName::This(this) => {
                        js.word(Kind::ThisExpression, Field::Value, this.span, "this")
                    }
                };
                js.annotation(t.type_annotation.as_deref());
            }),
            T::TSTypeQuery(t) => self.node(Kind::TSTypeQuery, field, at(t.span), |js| {
                match &t.expr_name {
                    TSTypeQueryExprName::TSImportType(import) => {
                        js.import_type(Field::Value, import)
                    }
                    name => js.type_name(Field::Value, name.to_ts_type_name()),
                };
                js.type_arguments(t.type_arguments.as_deref());
            }),
            T::TSImportType(t) => self.import_type(field, t),
            T::TSParenthesizedType(t) => self.ty(field, &t.type_annotation),
            T::JSDocNullableType(t) => {
                self.wrap_type(Kind::TSOptionalType, field, t.span, &t.type_annotation)
            }
            T::JSDocNonNullableType(t) => {
                self.wrap_type(Kind::Unknown, field, t.span, &t.type_annotation)
            }
            T::JSDocUnknownType(t) => self.bare(Kind::Unknown, field, t.span),
        }
    }

    pub(super) fn annotation(&mut self, annotation: Option<&TSTypeAnnotation<'_>>) {
        self.optional_type(Field::Type, annotation.map(|annotation| &annotation.type_annotation));
    }

    pub(super) fn type_arguments(&mut self, arguments: Option<&TSTypeParameterInstantiation<'_>>) {
        if let Some(arguments) = arguments {
            self.types(Field::TypeArgument, &arguments.params);
            self.cover(at(arguments.span));
        }
    }

    pub(super) fn type_parameters(&mut self, parameters: Option<&TSTypeParameterDeclaration<'_>>) {
        for parameter in parameters.iter().flat_map(|list| &list.params) {
            self.type_parameter(parameter);
        }
    }

    pub(super) fn type_reference(
        &mut self,
        field: Field,
        span: oxc_span::Span,
        name: &TSTypeName<'_>,
        arguments: Option<&TSTypeParameterInstantiation<'_>>,
    ) -> NodeId {
        self.node(Kind::TSTypeReference, field, at(span), |js| {
            let name = js.type_name(Field::Name, name);
            js.name_after(name);
            js.type_arguments(arguments);
        })
    }

    pub(super) fn qualified_name(&mut self, field: Field, name: &TSQualifiedName<'_>) -> NodeId {
        self.node(Kind::TSQualifiedName, field, at(name.span), |js| {
            js.type_name(Field::Object, &name.left);
            let property = js.identifier(Field::Property, name.right.span, &name.right.name);
            js.name_after(property);
        })
    }

    pub(super) fn interface(
        &mut self,
        field: Field,
        interface: &TSInterfaceDeclaration<'_>,
    ) -> NodeId {
        self.node(Kind::TSInterfaceDeclaration, field, at(interface.span), |js| {
            js.declare_name(&interface.id);
            js.type_parameters(interface.type_parameters.as_deref());
            for base in &interface.extends {
                js.type_reference(
                    Field::Base,
                    base.span,
                    &base.type_name,
                    base.type_arguments.as_deref(),
                );
            }
            js.members(&interface.body.body);
        })
    }

    pub(super) fn index_signature(&mut self, signature: &TSIndexSignature<'_>) -> NodeId {
        self.node(Kind::TSIndexSignature, Field::Item, at(signature.span), |js| {
            js.flag(
                Flags::CONSTANT.when(signature.readonly) | Flags::STATIC.when(signature.r#static),
            );
            js.ty(Field::Key, &signature.parameter.type_annotation.type_annotation);
            js.annotation(Some(&signature.type_annotation));
        })
    }

    fn members(&mut self, members: &[TSSignature<'_>]) {
        for member in members {
            match member {
                TSSignature::TSIndexSignature(m) => self.index_signature(m),
                TSSignature::TSPropertySignature(m) => {
                    self.node(Kind::TSPropertySignature, Field::Item, at(m.span), |js| {
                        js.flag(
                            Flags::OPTIONAL.when(m.optional) | Flags::CONSTANT.when(m.readonly),
                        );
                        js.key(Field::Name, &m.key, m.computed);
                        js.annotation(m.type_annotation.as_deref());
                    })
                }
                TSSignature::TSMethodSignature(m) => {
                    self.node(Kind::TSMethodSignature, Field::Item, at(m.span), |js| {
                        js.flag(Flags::METHOD | Flags::OPTIONAL.when(m.optional));
                        js.key(Field::Name, &m.key, m.computed);
                        js.signature(
                            m.type_parameters.as_deref(),
                            m.this_param.as_deref(),
                            &m.params,
                            m.return_type.as_deref(),
                        );
                    })
                }
                TSSignature::TSCallSignatureDeclaration(m) => {
                    self.node(Kind::TSCallSignatureDeclaration, Field::Item, at(m.span), |js| {
                        js.signature(
                            m.type_parameters.as_deref(),
                            m.this_param.as_deref(),
                            &m.params,
                            m.return_type.as_deref(),
                        );
                    })
                }
                TSSignature::TSConstructSignatureDeclaration(m) => self.node(
                    Kind::TSConstructSignatureDeclaration,
                    Field::Item,
                    at(m.span),
                    |js| {
                        js.signature(
                            m.type_parameters.as_deref(),
                            None,
                            &m.params,
                            m.return_type.as_deref(),
                        );
                    },
                ),
            };
        }
    }

    fn types(&mut self, field: Field, types: &[TSType<'_>]) {
        for ty in types {
            self.ty(field, ty);
        }
    }

    fn optional_type(&mut self, field: Field, ty: Option<&TSType<'_>>) {
        if let Some(ty) = ty {
            self.ty(field, ty);
        }
    }

    fn wrap_type(
        &mut self,
        kind: Kind,
        field: Field,
        span: oxc_span::Span,
        inner: &TSType<'_>,
    ) -> NodeId {
        self.node(kind, field, at(span), |js| {
            js.ty(Field::Type, inner);
        })
    }

    fn type_name(&mut self, field: Field, name: &TSTypeName<'_>) -> NodeId {
        match name {
            TSTypeName::IdentifierReference(name) => self.identifier(field, name.span, &name.name),
            TSTypeName::QualifiedName(name) => self.qualified_name(field, name),
            TSTypeName::ThisExpression(this) => {
                self.word(Kind::ThisExpression, field, this.span, "this")
            }
        }
    }

    fn type_parameter(&mut self, parameter: &TSTypeParameter<'_>) {
        self.node(Kind::TSTypeParameter, Field::TypeParameter, at(parameter.span), |js| {
            js.declare_name(&parameter.name);
            js.optional_type(Field::Base, parameter.constraint.as_ref());
            js.optional_type(Field::Value, parameter.default.as_ref());
        });
    }

    fn tuple_element(&mut self, field: Field, element: &TSTupleElement<'_>) -> NodeId {
        match element {
            TSTupleElement::TSOptionalType(t) => {
                self.wrap_type(Kind::TSOptionalType, field, t.span, &t.type_annotation)
            }
            TSTupleElement::TSRestType(t) => {
                self.wrap_type(Kind::TSRestType, field, t.span, &t.type_annotation)
            }
            ty => self.ty(field, ty.to_ts_type()),
        }
    }

    fn literal_type(&mut self, literal: &TSLiteral<'_>) {
        match literal {
            TSLiteral::BooleanLiteral(l) => self.boolean(Field::Value, at(l.span), l.value),
            TSLiteral::NumericLiteral(l) => self.number(Field::Value, l.span, l.value),
            TSLiteral::BigIntLiteral(l) => self.number(Field::Value, l.span, l.value.as_str()),
            TSLiteral::StringLiteral(l) => self.string(Field::Value, l),
            TSLiteral::TemplateLiteral(l) => self.template(Field::Value, l),
            TSLiteral::UnaryExpression(l) => self.unary(Field::Value, l),
        };
    }

    fn mapped_type(&mut self, field: Field, mapped: &TSMappedType<'_>) -> NodeId {
        self.node(Kind::TSMappedType, field, at(mapped.span), |js| {
            js.flag(
                Flags::OPTIONAL.when(mapped.optional.is_some())
                    | Flags::CONSTANT.when(mapped.readonly.is_some()),
            );
            js.node(Kind::TSTypeParameter, Field::TypeParameter, at(mapped.key.span), |js| {
                js.declare_name(&mapped.key);
                js.ty(Field::Base, &mapped.constraint);
            });
            js.optional_type(Field::Key, mapped.name_type.as_ref());
            js.optional_type(Field::Type, mapped.type_annotation.as_ref());
        })
    }

    fn import_type(&mut self, field: Field, import: &TSImportType<'_>) -> NodeId {
        self.node(Kind::TSImportType, field, at(import.span), |js| {
            js.flag(Flags::TYPE_ONLY);
            js.module_source(&import.source, None);
            if let Some(options) = &import.options {
                js.object(Field::Argument, options);
            }
            let mut names = Vec::new();
            let mut qualifier = import.qualifier.as_ref();
            while let Some(part) = qualifier {
                let (name, left) = match part {
                    TSImportTypeQualifier::Identifier(name) => (&**name, None),
                    TSImportTypeQualifier::QualifiedName(name) => (&name.right, Some(&name.left)),
                };
                names.push(name);
                qualifier = left;
            }
            for name in names.into_iter().rev() {
                js.identifier(Field::Property, name.span, &name.name);
            }
            js.type_arguments(import.type_arguments.as_deref());
        })
    }
}
