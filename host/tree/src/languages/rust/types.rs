//! Types, paths and generics.

use syn::punctuated::Punctuated;
use syn::{
    GenericArgument, GenericParam, Generics, Path, PathArguments, PointerMutability, QSelf,
    ReturnType, Token, Type, TypeParamBound, WherePredicate,
};

use super::Rs;
use crate::builder::Value;
use crate::{Field, Kind, NodeId, Span};

impl Rs<'_> {
    pub(super) fn ty(&mut self, field: Field, mut ty: &Type) -> NodeId {
        while let Type::Paren(inner) = ty {
            self.token(inner.paren_token.span.join());
            ty = &inner.elem;
        }
        match ty {
            Type::Path(t) => self.named_type(field, t.qself.as_ref(), &t.path),
            Type::Reference(t) => self.part(Kind::ReferenceType, field, &[], |rs| {
                rs.set_operator(if t.mutability.is_some() { "&mut" } else { "&" });
                rs.token(t.and_token.span);
                if let Some(lifetime) = &t.lifetime {
                    rs.lifetime(Field::TypeArgument, lifetime);
                }
                rs.ty(Field::Type, &t.elem);
            }),
            Type::Ptr(t) => self.part(Kind::PointerType, field, &[], |rs| {
                rs.set_operator(if matches!(t.mutability, PointerMutability::Mut(_)) {
                    "*mut"
                } else {
                    "*const"
                });
                rs.token(t.star_token.span);
                rs.ty(Field::Type, &t.elem);
            }),
            Type::Slice(t) => self.part(Kind::SliceType, field, &[], |rs| {
                rs.token(t.bracket_token.span.join());
                rs.ty(Field::Type, &t.elem);
            }),
            Type::Array(t) => self.part(Kind::ArrayType, field, &[], |rs| {
                rs.token(t.bracket_token.span.join());
                rs.ty(Field::Type, &t.elem);
                rs.expression(Field::Value, &t.len);
            }),
            Type::Tuple(t) => self.part(Kind::TupleType, field, &[], |rs| {
                rs.token(t.paren_token.span.join());
                t.elems.iter().for_each(|element| _ = rs.ty(Field::Item, element));
            }),
            Type::FnPtr(t) => self.part(Kind::FunctionType, field, &[], |rs| {
                rs.unsafety(t.unsafety.as_ref());
                rs.optional_token(t.abi.as_ref().map(|abi| abi.extern_token.span));
                rs.between(t.fn_token.span, t.paren_token.span.join());
                for input in &t.inputs {
                    rs.part(Kind::Parameter, Field::Parameter, &input.attrs, |rs| {
                        if let Some((name, _)) = &input.name {
                            rs.name(name, false);
                        }
                        rs.ty(Field::Type, &input.ty);
                    });
                }
                rs.return_type(&t.output);
            }),
            Type::ImplTrait(t) => self.part(Kind::ImplTraitType, field, &[], |rs| {
                rs.token(t.impl_token.span);
                rs.bounds(&t.bounds);
            }),
            Type::TraitObject(t) => self.part(Kind::DynTraitType, field, &[], |rs| {
                rs.optional_token(t.dyn_token.as_ref().map(|keyword| keyword.span));
                rs.bounds(&t.bounds);
            }),
            Type::Never(t) => {
                self.leaf(Kind::NeverType, field, self.at(t.bang_token.span), Value::NONE)
            }
            Type::Infer(t) => {
                self.leaf(Kind::InferredType, field, self.at(t.underscore_token.span), Value::NONE)
            }
            Type::Macro(t) => self.macro_item(field, &[], &t.mac, None),
            other => self.verbatim(field, other),
        }
    }

    pub(super) fn return_type(&mut self, output: &ReturnType) {
        if let ReturnType::Type(_, ty) = output {
            self.ty(Field::Type, ty);
        }
    }

    pub(super) fn named_type(
        &mut self,
        field: Field,
        qself: Option<&QSelf>,
        path: &Path,
    ) -> NodeId {
        self.part(Kind::TypeReference, field, &[], |rs| {
            let name = rs.path(Field::Name, qself, path);
            rs.name_after(name);
            rs.last_arguments(path);
        })
    }

    /// A name or a chain of members. The last segment's arguments are left to the caller.
    pub(super) fn path(&mut self, field: Field, qself: Option<&QSelf>, path: &Path) -> NodeId {
        self.path_up_to(field, qself, path, path.segments.len())
    }

    pub(super) fn last_arguments(&mut self, path: &Path) {
        if let Some(last) = path.segments.last() {
            self.path_arguments(&last.arguments);
        }
    }

    pub(super) fn generic_arguments(&mut self, arguments: &syn::AngleBracketedGenericArguments) {
        self.token(arguments.gt_token.span);
        for argument in &arguments.args {
            let field = Field::TypeArgument;
            match argument {
                GenericArgument::Type(ty) => self.ty(field, ty),
                GenericArgument::Lifetime(lifetime) => self.lifetime(field, lifetime),
                GenericArgument::Const(value) => self.expression(field, value),
                GenericArgument::AssocType(a) => {
                    self.keyword_argument(field, &a.ident, |rs| _ = rs.ty(Field::Value, &a.ty))
                }
                GenericArgument::AssocConst(a) => self.keyword_argument(field, &a.ident, |rs| {
                    _ = rs.expression(Field::Value, &a.value)
                }),
                GenericArgument::Constraint(a) => {
                    self.keyword_argument(field, &a.ident, |rs| rs.bounds(&a.bounds))
                }
                other => self.verbatim(field, other),
            };
        }
    }

    pub(super) fn keyword_argument(
        &mut self,
        field: Field,
        key: &syn::Ident,
        value: impl FnOnce(&mut Self),
    ) -> NodeId {
        self.part(Kind::KeywordArgument, field, &[], |rs| {
            let key = rs.identifier(Field::Key, key);
            rs.name_after(key);
            value(rs);
        })
    }

    pub(super) fn generics(&mut self, generics: &Generics) {
        self.generic_parameters(generics);
        self.where_clause(generics);
    }

    pub(super) fn generic_parameters(&mut self, generics: &Generics) {
        let (kind, field) = (Kind::TypeParameter, Field::TypeParameter);
        for parameter in &generics.params {
            match parameter {
                GenericParam::Lifetime(p) => self.part(kind, field, &p.attrs, |rs| {
                    rs.outlives(Field::Name, &p.lifetime, &p.bounds)
                }),
                GenericParam::Type(p) => self.part(kind, field, &p.attrs, |rs| {
                    rs.name(&p.ident, true);
                    rs.bounds(&p.bounds);
                    if let Some((_, default)) = &p.default {
                        rs.ty(Field::Value, default);
                    }
                }),
                GenericParam::Const(p) => self.part(kind, field, &p.attrs, |rs| {
                    rs.token(p.const_token.span);
                    rs.name(&p.ident, true);
                    rs.ty(Field::Type, &p.ty);
                    rs.optional(Field::Value, p.default.as_ref().map(|(_, value)| value));
                }),
            };
        }
    }

    pub(super) fn where_clause(&mut self, generics: &Generics) {
        let (kind, field) = (Kind::WherePredicate, Field::TypeParameter);
        for predicate in generics.where_clause.iter().flat_map(|clause| &clause.predicates) {
            match predicate {
                WherePredicate::Lifetime(p) => self.part(kind, field, &p.attrs, |rs| {
                    rs.outlives(Field::Type, &p.lifetime, &p.bounds)
                }),
                WherePredicate::Type(p) => self.part(kind, field, &p.attrs, |rs| {
                    rs.ty(Field::Type, &p.bounded_ty);
                    rs.bounds(&p.bounds);
                }),
                other => self.verbatim(field, other),
            };
        }
    }

    pub(super) fn bounds(&mut self, bounds: &Punctuated<TypeParamBound, Token![+]>) {
        for bound in bounds {
            match bound {
                TypeParamBound::Trait(bound) => {
                    self.optional_token(
                        bound.paren_token.as_ref().map(|parens| parens.span.join()),
                    );
                    self.named_type(Field::Base, None, &bound.path)
                }
                TypeParamBound::Lifetime(lifetime) => self.lifetime(Field::Base, lifetime),
                TypeParamBound::PreciseCapture(capture) => {
                    self.part(Kind::Use, Field::Base, &[], |rs| {
                        rs.set_class(crate::Class::Other);
                        rs.between(capture.use_token.span, capture.gt_token.span);
                    })
                }
                other => self.verbatim(Field::Base, other),
            };
        }
    }

    fn outlives(
        &mut self,
        field: Field,
        lifetime: &syn::Lifetime,
        bounds: &Punctuated<syn::Lifetime, Token![+]>,
    ) {
        self.lifetime(field, lifetime);
        bounds.iter().for_each(|bound| _ = self.lifetime(Field::Base, bound));
    }

    fn path_up_to(
        &mut self,
        field: Field,
        qself: Option<&QSelf>,
        path: &Path,
        end: usize,
    ) -> NodeId {
        let first_member = qself.map_or(1, |qself| qself.position);
        let outermost = self.parts.nodes.len() as NodeId;
        let mut field = field;
        for _ in first_member..end {
            self.open(Kind::Path, field, Span::NOWHERE);
            field = Field::Object;
        }
        match (qself, path.segments.first()) {
            (Some(qself), _) => self.qualified_self(field, qself, path),
            (None, Some(first)) => {
                self.optional_token(path.leading_colon.as_ref().map(|colons| colons.spans[0]));
                self.identifier(field, &first.ident);
            }
            (None, None) => {}
        }
        for index in first_member..end {
            if index > first_member || qself.is_none() {
                self.path_arguments(&path.segments[index - 1].arguments);
            }
            let property = self.identifier(Field::Property, &path.segments[index].ident);
            self.name_after(property);
            self.close();
        }
        outermost
    }

    /// The `<T as Trait>` of `<T as Trait>::name`.
    fn qualified_self(&mut self, field: Field, qself: &QSelf, path: &Path) {
        self.part(Kind::QualifiedSelf, field, &[], |rs| {
            rs.between(qself.lt_token.span, qself.gt_token.span);
            rs.ty(Field::Type, &qself.ty);
            if let Some(last) = qself.position.checked_sub(1) {
                rs.path_up_to(Field::Base, None, path, qself.position);
                rs.path_arguments(&path.segments[last].arguments);
            }
        });
    }

    fn path_arguments(&mut self, arguments: &PathArguments) {
        match arguments {
            PathArguments::None => {}
            PathArguments::AngleBracketed(arguments) => self.generic_arguments(arguments),
            PathArguments::Parenthesized(signature) => {
                self.token(signature.paren_token.span.join());
                signature
                    .inputs
                    .iter()
                    .for_each(|input| _ = self.ty(Field::TypeArgument, &input.ty));
                self.return_type(&signature.output);
            }
        }
    }
}
