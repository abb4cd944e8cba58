//! `#[rule(...)]`: turns a function, or an `impl ChangeRule`, into the crate's component.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::meta::ParseNestedMeta;
use syn::spanned::Spanned;
use syn::{Error, Expr, FnArg, Item, ItemFn, ItemImpl, LitStr, PatType, Type};

#[derive(Default)]
pub struct Settings {
    id: Option<LitStr>,
    on: Option<Expr>,
    docs: Option<Expr>,
}

impl Settings {
    pub fn parse(&mut self, meta: &ParseNestedMeta) -> syn::Result<()> {
        if meta.path.is_ident("id") {
            self.id = Some(meta.value()?.parse()?);
        } else if meta.path.is_ident("on") {
            self.on = Some(meta.value()?.parse()?);
        } else if meta.path.is_ident("docs") {
            self.docs = Some(meta.value()?.parse()?);
        } else {
            return Err(meta.error("expected `id`, `on` or `docs`"));
        }
        Ok(())
    }
}

pub fn expand(settings: Settings, item: &Item) -> syn::Result<TokenStream> {
    let id = settings.id.ok_or_else(|| missing(r#"an id, as in `id = "team.no-sleep"`"#))?;
    let docs = settings.docs.map_or_else(
        || quote!(include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/README.md"))),
        Expr::into_token_stream,
    );
    let behaviour = match (item, settings.on) {
        (Item::Fn(function), Some(on)) => file_rule(function, &on)?,
        (Item::Fn(_), None) => return Err(missing(r#"triggers, as in `on = calls(["sleep"])`"#)),
        (Item::Impl(block), None) => change_rule(block),
        (Item::Impl(_), Some(on)) => {
            let problem = "a change rule gives its triggers in `fn triggers`";
            return Err(Error::new_spanned(on, problem));
        }
        _ => {
            let problem = "`#[rule]` goes on a function or on an `impl ChangeRule`";
            return Err(Error::new_spanned(item, problem));
        }
    };
    Ok(quote! {
        #item

        const _: () = {
            use ::lmp_rule::__private as __sdk;

            struct __Rule;

            // A native build exports nothing, and would take the whole rule for dead code.
            const _: __Rule = __Rule;

            impl __sdk::Rule for __Rule {
                const ID: &'static str = #id;
                const DOCS: &'static str = #docs;
                #behaviour
            }

            #[cfg(target_family = "wasm")]
            const _: () = {
                type Component = __sdk::Component<__Rule>;
                __sdk::bindings::export_rule!(Component with_types_in __sdk::bindings);
            };
        };
    })
}

fn missing(what: &str) -> Error {
    Error::new(Span::call_site(), format!("a rule needs {what}"))
}

fn file_rule(function: &ItemFn, on: &Expr) -> syn::Result<TokenStream> {
    let inputs = &function.sig.inputs;
    let (subject, options) = match inputs.iter().collect::<Vec<_>>()[..] {
        [FnArg::Typed(subject), _] => (subject, None),
        [FnArg::Typed(subject), FnArg::Typed(options), _] => (subject, Some(options)),
        _ => {
            let problem = "expected `(node, report: &mut Report)` \
                or `(node, options: &Options, report: &mut Report)`";
            return Err(Error::new(function.sig.paren_token.span.join(), problem));
        }
    };
    let (name, subject) = (&function.sig.ident, &subject.ty);
    let (options_type, passed) = match options {
        Some(options) => (referent(options)?, quote!(options,)),
        None => (quote!(()), quote!()),
    };
    let triggers = quote_spanned!(on.span()=> ::core::iter::IntoIterator::into_iter(#on).collect());
    Ok(quote! {
        type Options = #options_type;

        fn plan(options: &Self::Options) -> __sdk::Plan {
            __sdk::file_plan(#triggers)
        }

        fn check_file(
            file: ::lmp_rule::File,
            options: &Self::Options,
            report: &mut ::lmp_rule::Report,
        ) -> Option<Vec<u8>> {
            <#subject as __sdk::Subject>::each(file, |subject| #name(subject, #passed report));
            None
        }
    })
}

fn referent(options: &PatType) -> syn::Result<TokenStream> {
    match &*options.ty {
        Type::Reference(reference) => Ok(reference.elem.to_token_stream()),
        other => Err(Error::new_spanned(other, "take the options by reference")),
    }
}

fn change_rule(block: &ItemImpl) -> TokenStream {
    let rule = &block.self_ty;
    quote! {
        type Options = <#rule as ::lmp_rule::ChangeRule>::Options;

        fn plan(options: &Self::Options) -> __sdk::Plan {
            __sdk::change_plan::<#rule>(options)
        }

        fn check_file(
            file: ::lmp_rule::File,
            options: &Self::Options,
            report: &mut ::lmp_rule::Report,
        ) -> Option<Vec<u8>> {
            __sdk::gather_facts::<#rule>(file, options, report)
        }

        fn check_change(change: __sdk::bindings::Change, options: &str) {
            __sdk::judge_change::<#rule>(change, options, Self::DOCS);
        }
    }
}
