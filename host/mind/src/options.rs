//! What a rule is configured with.

/// A rule's options. Keys are sorted, so equal options print alike.
pub type Options = serde_json::Map<String, serde_json::Value>;

pub fn options_json(options: &Options) -> String {
    serde_json::Value::Object(options.clone()).to_string()
}
