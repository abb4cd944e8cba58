//! Imports and exports.

use oxc_ast::ast::*;
use oxc_span::GetSpan;

use super::{Js, at};
use crate::{Class, Field, Flags, Kind, NodeId};

impl Js<'_> {
    pub(super) fn module_declaration(
        &mut self,
        field: Field,
        declaration: &ModuleDeclaration<'_>,
    ) -> NodeId {
        use ModuleDeclaration as M;
        match declaration {
            M::ImportDeclaration(d) => self.import(field, d),
            M::ExportDeclaration(d) => {
                self.node(Kind::ExportNamedDeclaration, field, at(d.span), |js| {
                    let declared = js.declaration(Field::Value, &d.declaration);
                    js.export(declared);
                })
            }
            M::ExportNamedDeclaration(d) => {
                self.node(Kind::ExportNamedDeclaration, field, at(d.span), |js| {
                    js.flag(type_only(d.export_kind));
                    for specifier in &d.specifiers {
                        js.export_specifier(specifier, false);
                    }
                })
            }
            M::ExportFromDeclaration(d) => {
                self.node(Kind::ExportNamedDeclaration, field, at(d.span), |js| {
                    let all_types = !d.specifiers.is_empty()
                        && d.specifiers.iter().all(|one| one.export_kind.is_type());
                    js.set_class(Class::Import);
                    js.flag(
                        Flags::EXPORTED
                            | type_only(d.export_kind)
                            | Flags::TYPE_ONLY.when(all_types),
                    );
                    for specifier in &d.specifiers {
                        js.export_specifier(specifier, true);
                    }
                    js.module_source(&d.source, d.with_clause.as_deref());
                })
            }
            M::ExportAllDeclaration(d) => {
                self.node(Kind::ExportAllDeclaration, field, at(d.span), |js| {
                    js.flag(Flags::EXPORTED | type_only(d.export_kind));
                    if let Some(name) = &d.exported {
                        js.node(
                            Kind::ImportNamespaceSpecifier,
                            Field::Item,
                            at(name.span()),
                            |js| {
                                js.set_operator("*");
                                js.export_name(Field::Name, name);
                            },
                        );
                    }
                    js.module_source(&d.source, d.with_clause.as_deref());
                })
            }
            M::ExportDefaultDeclaration(d) => {
                self.node(Kind::ExportDefaultDeclaration, field, at(d.span), |js| {
                    use ExportDefaultDeclarationKind as K;
                    let exported = match &d.declaration {
                        K::FunctionDeclaration(function) => js.function(Field::Value, function),
                        K::ClassDeclaration(class) => js.class(Field::Value, class),
                        K::TSInterfaceDeclaration(interface) => {
                            js.interface(Field::Value, interface)
                        }
                        expression => js.expression(Field::Value, expression.to_expression()),
                    };
                    js.flag_node(exported, Flags::EXPORTED);
                })
            }
            M::TSExportAssignment(d) => {
                self.wrap(Kind::TSExportAssignment, field, d.span, &d.expression)
            }
            M::TSNamespaceExportDeclaration(d) => {
                self.node(Kind::TSNamespaceExportDeclaration, field, at(d.span), |js| {
                    js.identifier(Field::Name, d.id.span, &d.id.name);
                })
            }
        }
    }

    pub(super) fn import_expression(
        &mut self,
        field: Field,
        import: &ImportExpression<'_>,
    ) -> NodeId {
        self.node(Kind::ImportExpression, field, at(import.span), |js| {
            let source = js.expression(Field::Source, &import.source);
            if js.get(source).class() == Class::String {
                js.name_after(source);
            }
            js.optional(Field::Argument, import.options.as_ref());
        })
    }

    pub(super) fn import_equals(
        &mut self,
        field: Field,
        import: &TSImportEqualsDeclaration<'_>,
    ) -> NodeId {
        self.node(Kind::TSImportEqualsDeclaration, field, at(import.span), |js| {
            js.flag(type_only(import.import_kind));
            let name = js.declare(Field::Name, &import.id);
            match &import.module_reference {
                TSModuleReference::ExternalModuleReference(module) => {
                    return js.module_source(&module.expression, None);
                }
                TSModuleReference::IdentifierReference(other) => {
                    js.identifier(Field::Value, other.span, &other.name)
                }
                TSModuleReference::QualifiedName(other) => js.qualified_name(Field::Value, other),
            };
            // `import a = b.c` names no module: it is an alias.
            js.set_class(Class::Binding);
            js.name_after(name);
        })
    }

    /// Appends the current node's `Source`, which is its value too.
    pub(super) fn module_source(
        &mut self,
        source: &StringLiteral<'_>,
        with: Option<&WithClause<'_>>,
    ) {
        let id = self.string(Field::Source, source);
        self.name_after(id);
        for attribute in with.iter().flat_map(|with| &with.with_entries) {
            self.node(Kind::ImportAttribute, Field::Attribute, at(attribute.span), |js| {
                let key = match &attribute.key {
                    ImportAttributeKey::Identifier(key) => {
                        js.identifier(Field::Key, key.span, &key.name)
                    }
                    ImportAttributeKey::StringLiteral(key) => js.string(Field::Key, key),
                };
                js.name_after(key);
                js.string(Field::Value, &attribute.value);
            });
        }
    }

    fn import(&mut self, field: Field, import: &ImportDeclaration<'_>) -> NodeId {
        use ImportDeclarationSpecifier as S;
        self.node(Kind::ImportDeclaration, field, at(import.span), |js| {
            let specifiers = import.specifiers.as_ref().map_or(&[][..], |list| list.as_slice());
            let is_type =
                |one: &S<'_>| matches!(one, S::ImportSpecifier(one) if one.import_kind.is_type());
            let all_types = !specifiers.is_empty() && specifiers.iter().all(is_type);
            js.flag(type_only(import.import_kind) | Flags::TYPE_ONLY.when(all_types));
            for specifier in specifiers {
                let kind = match specifier {
                    S::ImportSpecifier(_) => Kind::ImportSpecifier,
                    S::ImportDefaultSpecifier(_) => Kind::ImportDefaultSpecifier,
                    S::ImportNamespaceSpecifier(_) => Kind::ImportNamespaceSpecifier,
                };
                js.node(kind, Field::Item, at(specifier.span()), |js| {
                    js.flag(
                        type_only(import.import_kind) | Flags::TYPE_ONLY.when(is_type(specifier)),
                    );
                    match specifier {
                        S::ImportSpecifier(one) if one.imported.span() == one.local.span => {
                            return js.declare_name(&one.local);
                        }
                        S::ImportSpecifier(one) => {
                            let key = js.export_name(Field::Key, &one.imported);
                            js.name_after(key);
                        }
                        S::ImportDefaultSpecifier(_) => js.set_operator("default"),
                        S::ImportNamespaceSpecifier(_) => js.set_operator("*"),
                    }
                    js.declare(Field::Name, specifier.local());
                });
            }
            js.module_source(&import.source, import.with_clause.as_deref());
        })
    }

    fn export_specifier(&mut self, specifier: &ExportSpecifier<'_>, is_from_module: bool) {
        self.node(Kind::ExportSpecifier, Field::Item, at(specifier.span), |js| {
            js.flag(type_only(specifier.export_kind));
            let is_renamed = specifier.local.span() != specifier.exported.span();
            let field = match (is_from_module, is_renamed) {
                (false, _) => Field::Value,
                (true, true) => Field::Key,
                (true, false) => Field::Name,
            };
            let local = js.export_name(field, &specifier.local);
            js.name_after(local);
            if is_renamed {
                js.export_name(Field::Name, &specifier.exported);
            }
            if is_from_module {
                js.set_class(Class::ImportedName);
            }
        });
    }

    fn export_name(&mut self, field: Field, name: &ModuleExportName<'_>) -> NodeId {
        match name {
            ModuleExportName::IdentifierName(name) => self.identifier(field, name.span, &name.name),
            ModuleExportName::IdentifierReference(name) => {
                self.identifier(field, name.span, &name.name)
            }
            ModuleExportName::StringLiteral(name) => self.string(field, name),
        }
    }

    /// Flags a declaration; for variables, each binding too, and a function or class that it holds.
    fn export(&mut self, declared: NodeId) {
        self.flag_node(declared, Flags::EXPORTED);
        if self.get(declared).kind() != Kind::VariableDeclaration {
            return;
        }
        let mut id = declared + 1;
        while id < self.get(declared).end {
            let node = *self.get(id);
            let is_binding = node.parent == declared;
            let is_held = matches!(node.class(), Class::Function | Class::Definition);
            self.flag_node(id, Flags::EXPORTED.when(is_binding || is_held));
            id = if is_binding { id + 1 } else { node.end };
        }
    }
}

fn type_only(kind: ImportOrExportKind) -> Flags {
    Flags::TYPE_ONLY.when(kind.is_type())
}
