//! `#[derive(Options)]`. Keys, descriptions and defaults become JSON here, so that the guest needs
//! no code to write any.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::ext::IdentExt;
use syn::{Attribute, Data, DataEnum, DeriveInput, Error, Expr, Fields, Ident, Lit, Meta, Path};

pub fn expand(item: &DeriveInput) -> syn::Result<TokenStream> {
    let body = match &item.data {
        Data::Struct(data) if !matches!(data.fields, Fields::Unnamed(_)) => {
            table(&data.fields, &Settings::of(&item.attrs)?)?
        }
        Data::Enum(data) => choice(data)?,
        _ => {
            let problem = "options are a struct with named fields, or an enum without any";
            return Err(Error::new_spanned(&item.ident, problem));
        }
    };
    let name = &item.ident;
    Ok(quote! {
        const _: () = {
            use ::lmp_rule::__private as __sdk;

            impl ::lmp_rule::Options for #name { #body }
        };
    })
}

/// What `#[option(...)]` says.
#[derive(Default)]
struct Settings {
    default: Option<String>,
    check: Option<Path>,
    shorthand: bool,
}

impl Settings {
    fn of(attributes: &[Attribute]) -> syn::Result<Self> {
        let mut settings = Self::default();
        for attribute in attributes.iter().filter(|a| a.path().is_ident("option")) {
            attribute.parse_nested_meta(|meta| {
                if meta.path.is_ident("default") {
                    settings.default = Some(json(&meta.value()?.parse()?)?);
                } else if meta.path.is_ident("check") {
                    settings.check = Some(meta.value()?.parse()?);
                } else if meta.path.is_ident("shorthand") {
                    settings.shorthand = true;
                } else {
                    let problem = "expected `default = VALUE`, `check = FUNCTION` or `shorthand`";
                    return Err(meta.error(problem));
                }
                Ok(())
            })?;
        }
        Ok(settings)
    }

    fn check(&self, value: &Ident, key: Option<&str>) -> Option<TokenStream> {
        let (check, key) = (self.check.as_ref()?, key.into_iter());
        Some(quote! {
            #check(&#value).map_err(|problem| __sdk::Invalid::new(&[&problem])#(.under(#key))*)?;
        })
    }
}

fn table(fields: &Fields, whole: &Settings) -> syn::Result<TokenStream> {
    let (mut keys, mut values) = (Vec::new(), Vec::new());
    let (mut properties, mut completions) = (Vec::new(), Vec::new());
    let mut shorthand = None;
    for (field, name) in fields.iter().filter_map(|f| Some((f, f.ident.as_ref()?))) {
        let (key, value, ty) = (kebab_case(name), format_ident!("given_{}", name), &field.ty);
        let settings = Settings::of(&field.attrs)?;
        let default = match &settings.default {
            Some(json) => quote!(Some(#json)),
            None => quote!(None),
        };
        let (quoted_key, description) = (quoted(&key), quoted(&documentation(&field.attrs)));
        properties.push(quote! {
            __sdk::Property {
                key: #quoted_key,
                description: #description,
                default: #default,
                absent: <#ty as ::lmp_rule::Options>::ABSENT,
                schema: <#ty as ::lmp_rule::Options>::schema,
            }
        });
        let check = settings.check(&value, Some(&key));
        completions
            .push(quote!(let #value: #ty = __sdk::or_default(#value, #key, #default)?; #check));
        if settings.shorthand {
            shorthand = Some((value.clone(), ty));
        }
        keys.push(key);
        values.push(value);
    }

    let known = format!("the options are `{}`", keys.join("`, `"));
    let mut schema = quote!(__sdk::table_schema(const { &[#(#properties),*] }, out););
    let mut read = quote! {
        input.table(#known, &mut |key, input| match key {
            #(#keys => {
                #values = Some(::lmp_rule::Options::read(input)?);
                Ok(true)
            })*
            _ => Ok(false),
        })?;
    };
    if let Some((value, ty)) = shorthand {
        schema = quote! {
            out.push_str(r#""anyOf":[{"#);
            <#ty as ::lmp_rule::Options>::schema(out);
            out.push_str("},{");
            #schema
            out.push_str("}]");
        };
        read = quote! {
            if input.is_at_table() { #read } else { #value = Some(::lmp_rule::Options::read(input)?); }
        };
    }
    let members = fields.members();
    let options = format_ident!("options");
    let check = whole.check(&options, None);
    Ok(quote! {
        const ABSENT: Option<&'static str> = Some("{}");

        fn schema(out: &mut String) {
            #schema
        }

        fn read(input: &mut __sdk::Reader) -> ::core::result::Result<Self, __sdk::Invalid> {
            #(let mut #values = None;)*
            #read
            #(#completions)*
            let #options = Self { #(#members: #values),* };
            #check
            Ok(#options)
        }
    })
}

fn choice(data: &DataEnum) -> syn::Result<TokenStream> {
    if let Some(variant) = data.variants.iter().find(|v| !v.fields.is_empty()) {
        let problem = "a choice among options cannot hold fields";
        return Err(Error::new_spanned(variant, problem));
    }
    let variants = data.variants.iter().map(|variant| &variant.ident);
    let names: Vec<_> = variants.clone().map(kebab_case).collect();
    let listed: Vec<_> = names.iter().map(|name| quoted(name)).collect();
    let schema = format!(r#""type":"string","enum":[{}]"#, listed.join(","));
    let expected = format!("expected one of {}, found \"", listed.join(", "));
    Ok(quote! {
        fn schema(out: &mut String) {
            out.push_str(#schema);
        }

        fn read(input: &mut __sdk::Reader) -> ::core::result::Result<Self, __sdk::Invalid> {
            match input.string()?.as_str() {
                #(#names => Ok(Self::#variants),)*
                other => Err(__sdk::Invalid::new(&[#expected, other, "\""])),
            }
        }
    })
}

fn json(value: &Expr) -> syn::Result<String> {
    let problem = "a default is a whole number, a boolean, a string, or a list of those";
    match value {
        Expr::Lit(literal) => match &literal.lit {
            Lit::Str(text) => Ok(quoted(&text.value())),
            Lit::Int(number) => Ok(number.base10_parse::<u32>()?.to_string()),
            Lit::Bool(flag) => Ok(flag.value.to_string()),
            _ => Err(Error::new_spanned(value, problem)),
        },
        Expr::Array(list) => {
            let items: syn::Result<Vec<_>> = list.elems.iter().map(json).collect();
            Ok(format!("[{}]", items?.join(",")))
        }
        _ => Err(Error::new_spanned(value, problem)),
    }
}

fn quoted(text: &str) -> String {
    let escaped = text.chars().map(|character| match character {
        '"' | '\\' => format!("\\{character}"),
        ..' ' => format!("\\u{:04x}", u32::from(character)),
        _ => character.to_string(),
    });
    format!("\"{}\"", escaped.collect::<String>())
}

fn documentation(attributes: &[Attribute]) -> String {
    let mut lines = Vec::new();
    for attribute in attributes {
        if let Meta::NameValue(pair) = &attribute.meta
            && pair.path.is_ident("doc")
            && let Expr::Lit(literal) = &pair.value
            && let Lit::Str(line) = &literal.lit
        {
            lines.extend(line.value().split_whitespace().map(str::to_owned));
        }
    }
    lines.join(" ")
}

/// `allow_comment` and `AllowComment` both become `allow-comment`.
fn kebab_case(name: &Ident) -> String {
    let mut key = String::new();
    for character in name.unraw().to_string().chars() {
        if character == '_' || character.is_uppercase() && !key.is_empty() {
            key.push('-');
        }
        if character != '_' {
            key.extend(character.to_lowercase());
        }
    }
    key
}
