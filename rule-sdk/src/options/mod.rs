//! A rule's options: their schema, their defaults and their validation.

mod reader;

pub use reader::{Invalid, Reader};

/// A value that a Mind or a policy can set. Derive it; see [`macro@crate::Options`].
///
/// `bool`, `u32`, `String`, `Vec<T>` and `Option<T>` have it, and `()` stands for no options.
pub trait Options: Sized {
    /// Writes the members of its JSON Schema, without the braces.
    #[doc(hidden)]
    fn schema(out: &mut String);

    #[doc(hidden)]
    fn read(input: &mut Reader) -> Result<Self, Invalid>;

    /// The JSON that stands in when the option is left out and has no default of its own.
    #[doc(hidden)]
    const ABSENT: Option<&'static str> = None;
}

impl Options for () {
    const ABSENT: Option<&'static str> = Some("{}");

    fn schema(out: &mut String) {
        out.push_str(r#""type":"object","additionalProperties":false,"properties":{}"#);
    }

    fn read(input: &mut Reader) -> Result<Self, Invalid> {
        input.table("this rule has no options", &mut |_, _| Ok(false))
    }
}

impl Options for bool {
    const ABSENT: Option<&'static str> = Some("false");

    fn schema(out: &mut String) {
        out.push_str(r#""type":"boolean""#);
    }

    fn read(input: &mut Reader) -> Result<Self, Invalid> {
        input.boolean()
    }
}

impl Options for u32 {
    fn schema(out: &mut String) {
        out.push_str(r#""type":"integer","minimum":0"#);
    }

    fn read(input: &mut Reader) -> Result<Self, Invalid> {
        input.whole_number()
    }
}

impl Options for String {
    fn schema(out: &mut String) {
        out.push_str(r#""type":"string""#);
    }

    fn read(input: &mut Reader) -> Result<Self, Invalid> {
        input.string()
    }
}

impl<T: Options> Options for Vec<T> {
    const ABSENT: Option<&'static str> = Some("[]");

    fn schema(out: &mut String) {
        out.push_str(r#""type":"array","items":{"#);
        T::schema(out);
        out.push('}');
    }

    fn read(input: &mut Reader) -> Result<Self, Invalid> {
        let mut items = Vec::new();
        input.list(&mut |input| T::read(input).map(|item| items.push(item)))?;
        Ok(items)
    }
}

impl<T: Options> Options for Option<T> {
    const ABSENT: Option<&'static str> = Some("null");

    fn schema(out: &mut String) {
        T::schema(out);
    }

    fn read(input: &mut Reader) -> Result<Self, Invalid> {
        if input.eat("null") {
            return Ok(None);
        }
        T::read(input).map(Some)
    }
}

pub fn parse<T: Options>(json: &str) -> Result<T, String> {
    T::read(&mut Reader::new(json)).map_err(Invalid::into_message)
}

pub fn schema<T: Options>() -> String {
    let mut out = String::from("{");
    T::schema(&mut out);
    out + "}"
}

/// A field's value: the one given, else its default.
pub fn or_default<T: Options>(
    given: Option<T>,
    key: &str,
    default: Option<&str>,
) -> Result<T, Invalid> {
    match (given, default.or(T::ABSENT)) {
        (Some(value), _) => Ok(value),
        (None, Some(json)) => T::read(&mut Reader::new(json)).map_err(|invalid| invalid.under(key)),
        (None, None) => Err(Invalid::new(&["a value is required"]).under(key)),
    }
}

/// One field of a derived struct, as its schema needs it. The strings are JSON.
pub struct Property {
    pub key: &'static str,
    pub description: &'static str,
    pub default: Option<&'static str>,
    pub absent: Option<&'static str>,
    pub schema: fn(&mut String),
}

pub fn table_schema(properties: &[Property], out: &mut String) {
    let mut required = String::new();
    out.push_str(r#""type":"object","additionalProperties":false,"properties":{"#);
    for (index, property) in properties.iter().enumerate() {
        let comma = if index == 0 { "" } else { "," };
        let description = r#":{"description":"#;
        out.push_str(&[comma, property.key, description, property.description, ","].concat());
        match property.default.or(property.absent) {
            Some("null" | "{}") => {}
            Some(default) => out.push_str(&[r#""default":"#, default, ","].concat()),
            None if required.is_empty() => required.push_str(property.key),
            None => required.push_str(&[",", property.key].concat()),
        }
        (property.schema)(out);
        out.push('}');
    }
    out.push_str(&[r#"},"required":["#, &required, "]"].concat());
}
