//! `#[derive(Facts)]`: fields in order, after the variant's number in an enum.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::{Data, DeriveInput, Error, Fields, parse_quote};

pub fn expand(item: &DeriveInput) -> syn::Result<TokenStream> {
    let (write, read) = match &item.data {
        Data::Struct(data) => {
            let (pattern, write, read) = codec(&quote!(Self), &data.fields);
            (quote!(let #pattern = self; #write), read)
        }
        Data::Enum(data) => {
            let (mut writes, mut reads) = (Vec::new(), Vec::new());
            for (number, variant) in data.variants.iter().enumerate() {
                let name = &variant.ident;
                let (pattern, write, read) = codec(&quote!(Self::#name), &variant.fields);
                writes
                    .push(quote!(#pattern => { ::lmp_rule::Facts::write(&#number, out); #write }));
                reads.push(quote!(#number => #read));
            }
            let read = quote! {
                match <usize as ::lmp_rule::Facts>::read(input) {
                    #(#reads,)*
                    _ => ::lmp_rule::__private::corrupt(),
                }
            };
            (quote!(match self { #(#writes)* }), read)
        }
        Data::Union(_) => return Err(Error::new_spanned(item, "facts are structs or enums")),
    };

    let name = &item.ident;
    let mut generics = item.generics.clone();
    for parameter in generics.type_params_mut() {
        parameter.bounds.push(parse_quote!(::lmp_rule::Facts));
    }
    let (parameters, arguments, bounds) = generics.split_for_impl();
    Ok(quote! {
        impl #parameters ::lmp_rule::Facts for #name #arguments #bounds {
            fn write(&self, out: &mut ::std::vec::Vec<u8>) { #write }
            fn read(input: &mut &[u8]) -> Self { #read }
        }
    })
}

/// A pattern that binds the fields, statements that write them, and an expression that reads them.
fn codec(path: &TokenStream, fields: &Fields) -> (TokenStream, TokenStream, TokenStream) {
    let members: Vec<_> = fields.members().collect();
    let bound: Vec<_> = (0..members.len()).map(|index| format_ident!("field_{index}")).collect();
    (
        quote!(#path { #(#members: #bound),* }),
        quote!(#(::lmp_rule::Facts::write(#bound, out);)*),
        quote!(#path { #(#members: ::lmp_rule::Facts::read(input)),* }),
    )
}
