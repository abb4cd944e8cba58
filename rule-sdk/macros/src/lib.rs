//! The macros of `lmp-rule`. Use them through that crate, which documents them.

mod facts;
mod options;
mod rule;

use proc_macro::TokenStream;
use syn::{Error, parse_macro_input};

#[proc_macro_attribute]
pub fn rule(arguments: TokenStream, item: TokenStream) -> TokenStream {
    let mut settings = rule::Settings::default();
    let parser = syn::meta::parser(|meta| settings.parse(&meta));
    parse_macro_input!(arguments with parser);
    finish(rule::expand(settings, &parse_macro_input!(item)))
}

#[proc_macro_derive(Options, attributes(option))]
pub fn derive_options(item: TokenStream) -> TokenStream {
    finish(options::expand(&parse_macro_input!(item)))
}

#[proc_macro_derive(Facts)]
pub fn derive_facts(item: TokenStream) -> TokenStream {
    finish(facts::expand(&parse_macro_input!(item)))
}

fn finish(expansion: syn::Result<proc_macro2::TokenStream>) -> TokenStream {
    expansion.unwrap_or_else(Error::into_compile_error).into()
}
