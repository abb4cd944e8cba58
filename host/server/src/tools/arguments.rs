//! One description of a parameter gives both its schema and its check.
//!
//! Schemas are flat and plain, as many clients choke on `$ref`, `oneOf`, formats and nullable types.

use lmp_evidence::Mode;
use rmcp::model::JsonObject;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::answer::Failure;

pub struct Parameter {
    pub name: &'static str,
    pub kind: Kind,
    pub required: bool,
    pub description: &'static str,
}

#[derive(Clone, Copy)]
pub enum Kind {
    Text,
    Texts,
    Flag,
    Mode,
}

/// Every tool's arguments. Only those among its parameters can be set.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Arguments {
    pub mind: Option<String>,
    pub workspace: Option<String>,
    pub package_path: Option<String>,
    pub paths: Vec<String>,
    pub rule_id: String,
    pub mode: Option<Mode>,
    pub changed_only: Option<bool>,
    pub base: Option<String>,
    pub artifact_path: Option<String>,
    pub cursor: Option<String>,
}

const MODES: [Mode; 3] = [Mode::Enforced, Mode::Advisory, Mode::Audit];

pub fn schema(parameters: &[Parameter]) -> JsonObject {
    let property = |parameter: &Parameter| {
        let mut property = match parameter.kind {
            Kind::Text => json!({ "type": "string" }),
            Kind::Texts => json!({ "type": "array", "items": { "type": "string" } }),
            Kind::Flag => json!({ "type": "boolean" }),
            Kind::Mode => json!({ "type": "string", "enum": MODES }),
        };
        property["description"] = parameter.description.into();
        (parameter.name.to_owned(), property)
    };
    let required: Vec<_> = parameters
        .iter()
        .filter(|parameter| parameter.required)
        .map(|parameter| parameter.name)
        .collect();
    let mut schema = JsonObject::new();
    schema.insert("type".into(), "object".into());
    schema.insert("properties".into(), parameters.iter().map(property).collect());
    schema.extend((!required.is_empty()).then(|| ("required".into(), required.into())));
    schema
}

impl Arguments {
    pub fn check(parameters: &[Parameter], mut given: JsonObject) -> Result<Self, Failure> {
        // Models and forms fill in what they mean to leave out.
        given.retain(|_, value| !value.is_null() && *value != "");
        for (name, value) in &mut given {
            // A misspelt `changedOnly` must not quietly judge something else.
            let Some(parameter) = parameters.iter().find(|parameter| parameter.name == name) else {
                let known: Vec<_> = parameters.iter().map(|parameter| parameter.name).collect();
                return Err(Failure::Invalid(format!(
                    "this tool takes {}, and no argument {name:?}",
                    known.join(", ")
                )));
            };
            // Some clients send every argument as a string.
            if let (Kind::Texts | Kind::Flag, Some(text)) = (parameter.kind, value.as_str()) {
                let flag = text.to_ascii_lowercase().parse::<bool>().ok().map(Value::from);
                *value = flag.or_else(|| serde_json::from_str(text).ok()).unwrap_or_default();
            }
            let (fits, expected) = match parameter.kind {
                Kind::Text => (value.is_string(), "a string"),
                Kind::Texts => (
                    value.as_array().is_some_and(|items| items.iter().all(Value::is_string)),
                    "a list of strings",
                ),
                Kind::Flag => (value.is_boolean(), "true or false"),
                Kind::Mode => {
                    (MODES.iter().any(|mode| *value == mode.name()), "enforced, advisory or audit")
                }
            };
            if !fits {
                return Err(Failure::Invalid(format!("`{name}` must be {expected}")));
            }
        }
        if let Some(missing) = parameters
            .iter()
            .find(|parameter| parameter.required && !given.contains_key(parameter.name))
        {
            return Err(Failure::Invalid(format!(
                "`{}` is required: {}",
                missing.name, missing.description
            )));
        }
        serde_json::from_value(given.into()).map_err(|error| Failure::Invalid(error.to_string()))
    }
}
