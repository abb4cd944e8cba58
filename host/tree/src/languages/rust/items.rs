//! Items, and the members of traits, `impl` blocks and extern blocks.

use syn::spanned::Spanned;
use syn::{
    Attribute, Fields, FnArg, ForeignItem, ImplItem, Item, ReceiverKind, Safety, TraitItem,
    UseTree, Visibility,
};

use super::Rs;
use crate::builder::Value;
use crate::{Class, Field, Flags, Kind, NodeId, Span};

impl Rs<'_> {
    pub(super) fn item(&mut self, field: Field, item: &Item) -> NodeId {
        match item {
            Item::Fn(i) => {
                self.declared(Kind::FunctionDeclaration, field, &i.attrs, &i.vis, |rs| {
                    rs.function(&i.sig, Some(&i.block));
                })
            }
            Item::Const(i) => self.declared(Kind::Const, field, &i.attrs, &i.vis, |rs| {
                rs.between(i.const_token.span, i.semi_token.span);
                rs.variable(&i.ident, true, &i.ty, Some(&i.expr));
            }),
            Item::Static(i) => self.declared(Kind::Static, field, &i.attrs, &i.vis, |rs| {
                rs.between(i.static_token.span, i.semi_token.span);
                rs.variable(&i.ident, true, &i.ty, Some(&i.expr));
            }),
            Item::Struct(i) => self.declared(Kind::Struct, field, &i.attrs, &i.vis, |rs| {
                rs.definition(i.struct_token.span, &i.ident, &i.generics);
                rs.fields(&i.fields);
                rs.optional_token(i.semi_token.as_ref().map(|semi| semi.span));
            }),
            Item::Enum(i) => self.declared(Kind::Enum, field, &i.attrs, &i.vis, |rs| {
                rs.definition(i.enum_token.span, &i.ident, &i.generics);
                rs.token(i.brace_token.span.join());
                i.variants.iter().for_each(|variant| rs.variant(variant));
            }),
            Item::Union(i) => self.declared(Kind::Union, field, &i.attrs, &i.vis, |rs| {
                rs.definition(i.union_token.span, &i.ident, &i.generics);
                rs.token(i.fields.brace_token.span.join());
                i.fields.named.iter().for_each(|field| rs.field(field));
            }),
            Item::Type(i) => self.declared(Kind::TypeAlias, field, &i.attrs, &i.vis, |rs| {
                rs.definition(i.type_token.span, &i.ident, &i.generics);
                rs.ty(Field::Type, &i.ty);
                rs.token(i.semi_token.span);
            }),
            Item::Trait(i) => self.declared(Kind::Trait, field, &i.attrs, &i.vis, |rs| {
                rs.unsafety(i.unsafety.as_ref());
                rs.definition(i.trait_token.span, &i.ident, &i.generics);
                rs.bounds(&i.supertraits);
                rs.token(i.brace_token.span.join());
                for item in &i.items {
                    let id = rs.trait_item(item);
                    rs.flag_node(id, Flags::EXPORTED.when(matches!(i.vis, Visibility::Public(_))));
                }
            }),
            Item::TraitAlias(i) => self.declared(Kind::Trait, field, &i.attrs, &i.vis, |rs| {
                rs.definition(i.trait_token.span, &i.ident, &i.generics);
                rs.bounds(&i.bounds);
                rs.token(i.semi_token.span);
            }),
            Item::Impl(i) => self.implementation(field, i),
            Item::Mod(i) => self.declared(Kind::Mod, field, &i.attrs, &i.vis, |rs| {
                rs.token(i.mod_token.span);
                rs.name(&i.ident, true);
                rs.optional_token(i.semi.as_ref().map(|semi| semi.span));
                if let Some((braces, items)) = &i.content {
                    rs.token(braces.span.join());
                    for item in items {
                        rs.item(Field::Item, item);
                    }
                }
            }),
            Item::Use(i) => self.declared(Kind::Use, field, &i.attrs, &i.vis, |rs| {
                rs.between(i.use_token.span, i.semi_token.span);
                rs.use_tree(&i.tree, &mut String::new());
            }),
            Item::ExternCrate(i) => {
                self.declared(Kind::ExternCrate, field, &i.attrs, &i.vis, |rs| {
                    rs.between(i.extern_token.span, i.semi_token.span);
                    rs.name(i.rename.as_ref().map_or(&i.ident, |(_, name)| name), true);
                    rs.set_value(Value::written(rs.at(i.ident.span())));
                })
            }
            Item::ForeignMod(i) => self.part(Kind::ExternBlock, field, &i.attrs, |rs| {
                rs.unsafety(i.unsafety.as_ref());
                rs.between(i.abi.extern_token.span, i.brace_token.span.join());
                for item in &i.items {
                    rs.foreign_item(item);
                }
            }),
            Item::Macro(i) => match &i.ident {
                Some(name) => self.macro_definition(field, &i.attrs, name, &i.mac),
                None => self.macro_item(field, &i.attrs, &i.mac, i.semi_token.as_ref()),
            },
            other => self.verbatim(field, other),
        }
    }

    fn declared(
        &mut self,
        kind: Kind,
        field: Field,
        attributes: &[Attribute],
        visibility: &Visibility,
        fill: impl FnOnce(&mut Self),
    ) -> NodeId {
        self.part(kind, field, attributes, |rs| {
            match visibility {
                Visibility::Public(public) => {
                    rs.token(public.span);
                    rs.flag(Flags::EXPORTED);
                }
                Visibility::Restricted(restricted) => rs.token(restricted.pub_token.span),
                Visibility::Inherited => {}
            }
            fill(rs);
        })
    }

    pub(super) fn between(&mut self, first: proc_macro2::Span, last: proc_macro2::Span) {
        self.token(first);
        self.token(last);
    }

    pub(super) fn unsafety(&mut self, keyword: Option<&syn::Token![unsafe]>) {
        self.flag(Flags::UNSAFE.when(keyword.is_some()));
        self.optional_token(keyword.map(|keyword| keyword.span));
    }

    fn safety(&mut self, safety: &Safety) {
        match safety {
            Safety::Unsafe(keyword) => self.unsafety(Some(keyword)),
            Safety::Safe(keyword) => self.token(keyword.span),
            _ => {}
        }
    }

    fn definition(
        &mut self,
        keyword: proc_macro2::Span,
        name: &syn::Ident,
        generics: &syn::Generics,
    ) {
        let is_member = self.get(self.get(self.current()).parent).class() == Class::Definition;
        self.token(keyword);
        self.name(name, !is_member);
        self.generics(generics);
    }

    fn variable(
        &mut self,
        name: &syn::Ident,
        declares: bool,
        ty: &syn::Type,
        value: Option<&syn::Expr>,
    ) {
        self.flag(Flags::CONSTANT.when(self.get(self.current()).kind() == Kind::Const));
        self.name(name, declares);
        self.ty(Field::Type, ty);
        self.optional(Field::Value, value);
    }

    fn function(&mut self, signature: &syn::Signature, body: Option<&syn::Block>) {
        let is_method = self.get(self.current()).kind() == Kind::MethodDefinition;
        self.flag(
            Flags::METHOD.when(is_method)
                | Flags::STATIC.when(is_method && signature.receiver().is_none()),
        );
        self.flag(Flags::CONSTANT.when(signature.constness.is_some()));
        self.optional_token(signature.constness.as_ref().map(|keyword| keyword.span));
        self.optional_token(signature.asyncness.as_ref().map(|keyword| keyword.span));
        self.optional_token(signature.abi.as_ref().map(|abi| abi.extern_token.span));
        self.safety(&signature.safety);
        self.between(signature.fn_token.span, signature.paren_token.span.join());
        self.name(&signature.ident, !is_method);
        self.generic_parameters(&signature.generics);
        for input in &signature.inputs {
            match input {
                FnArg::Receiver(receiver) => self.receiver(receiver),
                FnArg::Typed(typed) => {
                    self.part(Kind::Parameter, Field::Parameter, &typed.attrs, |rs| {
                        rs.name_pattern(&typed.pat);
                        rs.ty(Field::Type, &typed.ty);
                    })
                }
            };
        }
        self.return_type(&signature.output);
        self.where_clause(&signature.generics);
        self.enter_function(signature.asyncness.is_some());
        match body {
            Some(body) => _ = self.block(Field::Body, body),
            None => self.set_class(Class::Signature),
        }
    }

    fn receiver(&mut self, receiver: &syn::Receiver) -> NodeId {
        self.part(Kind::Parameter, Field::Parameter, &receiver.attrs, |rs| {
            rs.flag(Flags::RECEIVER);
            rs.optional_token(receiver.mutability.as_ref().map(|keyword| keyword.span));
            let name = rs.word(Kind::Identifier, Field::Name, receiver.self_token.span);
            rs.name_after(name);
            match &receiver.kind {
                ReceiverKind::Reference(and, ..) => rs.token(and.span),
                ReceiverKind::Typed(_, ty) => _ = rs.ty(Field::Type, ty),
                _ => {}
            }
        })
    }

    fn variant(&mut self, variant: &syn::Variant) {
        self.part(Kind::Variant, Field::Item, &variant.attrs, |rs| {
            rs.name(&variant.ident, false);
            rs.fields(&variant.fields);
            rs.optional(Field::Value, variant.discriminant.as_ref().map(|(_, value)| value));
        });
    }

    fn fields(&mut self, fields: &Fields) {
        match fields {
            Fields::Named(named) => self.token(named.brace_token.span.join()),
            Fields::Unnamed(unnamed) => self.token(unnamed.paren_token.span.join()),
            Fields::Unit => {}
        }
        fields.iter().for_each(|field| self.field(field));
    }

    fn field(&mut self, field: &syn::Field) {
        self.declared(Kind::FieldDefinition, Field::Item, &field.attrs, &field.vis, |rs| {
            if let Some(name) = &field.ident {
                rs.name(name, false);
            }
            rs.ty(Field::Type, &field.ty);
            rs.optional(Field::Value, field.default.as_ref().map(|(_, value)| value));
        });
    }

    fn implementation(&mut self, field: Field, block: &syn::ItemImpl) -> NodeId {
        self.part(Kind::Impl, field, &block.attrs, |rs| {
            rs.unsafety(block.unsafety.as_ref());
            rs.between(block.impl_token.span, block.brace_token.span.join());
            rs.generic_parameters(&block.generics);
            if let Some((path, _)) = &block.trait_ {
                rs.named_type(Field::Base, None, path);
            }
            let ty = rs.ty(Field::Type, &block.self_ty);
            let named = (ty..rs.get(ty).end).find(|&id| rs.get(id).kind() == Kind::TypeReference);
            rs.set_value(named.map_or(Value::NONE, |id| rs.value_of(id)));
            rs.where_clause(&block.generics);
            for item in &block.items {
                rs.impl_item(item);
            }
        })
    }

    fn impl_item(&mut self, item: &ImplItem) -> NodeId {
        let field = Field::Item;
        match item {
            ImplItem::Fn(i) => {
                self.declared(Kind::MethodDefinition, field, &i.attrs, &i.vis, |rs| {
                    rs.function(&i.sig, Some(&i.block))
                })
            }
            ImplItem::Const(i) => self.declared(Kind::Const, field, &i.attrs, &i.vis, |rs| {
                rs.between(i.const_token.span, i.semi_token.span);
                rs.variable(&i.ident, false, &i.ty, Some(&i.expr));
            }),
            ImplItem::Type(i) => self.declared(Kind::TypeAlias, field, &i.attrs, &i.vis, |rs| {
                rs.definition(i.type_token.span, &i.ident, &i.generics);
                rs.ty(Field::Type, &i.ty);
                rs.token(i.semi_token.span);
            }),
            ImplItem::Macro(i) => self.macro_item(field, &i.attrs, &i.mac, i.semi_token.as_ref()),
            other => self.verbatim(field, other),
        }
    }

    fn trait_item(&mut self, item: &TraitItem) -> NodeId {
        let field = Field::Item;
        match item {
            TraitItem::Fn(i) => self.part(Kind::MethodDefinition, field, &i.attrs, |rs| {
                rs.function(&i.sig, i.default.as_ref());
                rs.optional_token(i.semi_token.as_ref().map(|semi| semi.span));
            }),
            TraitItem::Const(i) => self.part(Kind::Const, field, &i.attrs, |rs| {
                rs.between(i.const_token.span, i.semi_token.span);
                rs.variable(&i.ident, false, &i.ty, i.default.as_ref().map(|(_, value)| value));
            }),
            TraitItem::Type(i) => self.part(Kind::TypeAlias, field, &i.attrs, |rs| {
                rs.definition(i.type_token.span, &i.ident, &i.generics);
                rs.bounds(&i.bounds);
                if let Some((_, ty)) = &i.default {
                    rs.ty(Field::Type, ty);
                }
                rs.token(i.semi_token.span);
            }),
            TraitItem::Macro(i) => self.macro_item(field, &i.attrs, &i.mac, i.semi_token.as_ref()),
            other => self.verbatim(field, other),
        }
    }

    fn foreign_item(&mut self, item: &ForeignItem) -> NodeId {
        let field = Field::Item;
        match item {
            ForeignItem::Fn(i) => {
                self.declared(Kind::FunctionDeclaration, field, &i.attrs, &i.vis, |rs| {
                    rs.function(&i.sig, None);
                    rs.token(i.semi_token.span);
                })
            }
            ForeignItem::Static(i) => self.declared(Kind::Static, field, &i.attrs, &i.vis, |rs| {
                rs.safety(&i.safety);
                rs.between(i.static_token.span, i.semi_token.span);
                rs.variable(&i.ident, true, &i.ty, None);
            }),
            ForeignItem::Type(i) => self.declared(Kind::TypeAlias, field, &i.attrs, &i.vis, |rs| {
                rs.definition(i.type_token.span, &i.ident, &i.generics);
                rs.token(i.semi_token.span);
            }),
            ForeignItem::Macro(i) => {
                self.macro_item(field, &i.attrs, &i.mac, i.semi_token.as_ref())
            }
            other => self.verbatim(field, other),
        }
    }

    /// Appends one import for each leaf. `path` is what comes before the tree, and is restored.
    fn use_tree(&mut self, mut tree: &UseTree, path: &mut String) {
        let (outer, mut span) = (path.len(), Span::NOWHERE);
        while let UseTree::Path(step) = tree {
            span = span.union(self.push_segment(path, step.ident.span()));
            tree = &step.tree;
        }
        match tree {
            UseTree::Group(group) => group.items.iter().for_each(|item| self.use_tree(item, path)),
            UseTree::Name(leaf) => self.import(path, span, leaf.ident.span(), Some(&leaf.ident)),
            UseTree::Rename(leaf) => self.import(path, span, leaf.ident.span(), Some(&leaf.rename)),
            UseTree::Glob(leaf) => self.import(path, span, leaf.star_token.span(), None),
            UseTree::Path(_) => {}
        }
        path.truncate(outer);
    }

    fn import(
        &mut self,
        path: &mut String,
        span: Span,
        last: proc_macro2::Span,
        local: Option<&syn::Ident>,
    ) {
        let is_self = &self.source[self.at(last).range()] == "self" && !path.is_empty();
        let last = if is_self { self.at(last) } else { self.push_segment(path, last) };
        let is_exported = self.get(self.current()).has(Flags::EXPORTED);
        self.node(Kind::ImportPath, Field::Item, span.union(last), |rs| {
            rs.flag(Flags::EXPORTED.when(is_exported));
            if let Some(local) = local {
                rs.name(local, local != "_");
                // `a::b::{self}` declares `b`.
                if is_self && local == "self" {
                    let name = rs.current() as usize + 1;
                    rs.parts.values[name] =
                        rs.store(&path[path.rfind(':').map_or(0, |colon| colon + 1)..]);
                }
            }
            let whole = rs.store(path);
            rs.set_value(whole);
        });
    }

    fn push_segment(&self, path: &mut String, segment: proc_macro2::Span) -> Span {
        let span = self.at(segment);
        if !path.is_empty() {
            path.push_str("::");
        }
        path.push_str(self.source[span.range()].trim_start_matches("r#"));
        span
    }
}
