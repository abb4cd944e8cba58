//! Reads the TOML that people write, however their editor saved it, with errors that name a line.

use std::fmt;

use lmp_trust::limits::TEXT_BYTES;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use toml::Spanned;

use crate::names::did_you_mean;
use crate::options::Options;

/// The version of `mind.toml`, `config.toml` and `trust.toml`.
pub const FORMAT: u32 = 1;

/// The version of this `lmp`.
pub fn version() -> semver::Version {
    env!("CARGO_PKG_VERSION").parse().expect("Cargo has checked it")
}

/// A problem at a place in a text file.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub struct TextError {
    pub file: String,
    /// Line and column, from 1. None if the problem is the file's as a whole.
    pub position: Option<(usize, usize)>,
    pub message: String,
}

impl TextError {
    pub fn in_file(file: &str, message: impl fmt::Display) -> Self {
        Self { file: file.to_owned(), position: None, message: message.to_string() }
    }
}

impl fmt::Display for TextError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.position {
            Some((line, column)) => write!(f, "{}:{line}:{column}: {}", self.file, self.message),
            None => write!(f, "{}: {}", self.file, self.message),
        }
    }
}

/// Text without its byte order mark, and with `\n` for every kind of line end.
pub fn decode(file: &str, bytes: &[u8]) -> Result<String, TextError> {
    let text =
        lmp_vocabulary::decode_text(bytes).map_err(|error| TextError::in_file(file, error))?;
    Ok(if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n") } else { text })
}

#[derive(Clone, Debug, Default)]
pub struct TomlText {
    pub file: String,
    pub text: String,
}

impl TomlText {
    pub fn decode(file: &str, bytes: &[u8]) -> Result<Self, TextError> {
        if bytes.len() as u64 > TEXT_BYTES {
            let message = format!("it is larger than {} MiB; shorten it", TEXT_BYTES >> 20);
            return Err(TextError::in_file(file, message));
        }
        Ok(Self { file: file.to_owned(), text: decode(file, bytes)? })
    }

    /// Checks the versions first: a newer file's new keys must not be reported as mistakes.
    pub fn parse<T: DeserializeOwned>(&self) -> Result<T, TextError> {
        let Versions { format, min_lmp } = self.deserialize()?;
        if let Some(format) = format.filter(|format| !(1..=FORMAT).contains(format.get_ref())) {
            let cure = if *format.get_ref() > FORMAT { "; upgrade lmp" } else { "" };
            let message =
                format!("this is format {format}, and this lmp reads format {FORMAT}{cure}");
            return Err(self.error(&format, message));
        }
        if let Some(least) = min_lmp.filter(|least| least.get_ref().0 > version()) {
            let (needed, own) = (&least.get_ref().0, version());
            return Err(self.error(
                &least,
                format!("this needs lmp {needed} or later, not {own}; upgrade lmp"),
            ));
        }
        self.deserialize()
    }

    pub fn error<T>(&self, at: &Spanned<T>, message: impl fmt::Display) -> TextError {
        self.error_at(at.span().start, message)
    }

    pub fn error_at(&self, offset: usize, message: impl fmt::Display) -> TextError {
        let before = self.text.get(..offset).unwrap_or(&self.text);
        let column = before.rsplit('\n').next().unwrap_or_default().chars().count() + 1;
        let position = Some((before.matches('\n').count() + 1, column));
        TextError { file: self.file.clone(), position, message: message.to_string() }
    }

    fn deserialize<T: DeserializeOwned>(&self) -> Result<T, TextError> {
        toml::from_str(&self.text).map_err(|error| {
            let offset = error.span().map_or(0, |span| span.start);
            let mut located = self.error_at(offset, "");
            let number = located.position.map_or(0, |(line, _)| line - 1);
            located.message =
                explain(error.message(), self.text.lines().nth(number).unwrap_or_default());
            located
        })
    }
}

/// A version, in which `1` and `1.2` are short for `1.0.0` and `1.2.0`.
#[derive(Deserialize)]
#[serde(try_from = "String")]
pub struct LooseVersion(pub semver::Version);

impl TryFrom<String> for LooseVersion {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let bare = text.trim().trim_start_matches('v');
        let padding = ".0".repeat(2usize.saturating_sub(bare.matches('.').count()));
        let version = format!("{bare}{padding}").parse();
        version.map(Self).map_err(|_| format!("{text:?} is not a version such as \"1.2.0\""))
    }
}

/// A TOML table as the JSON that rules read.
#[derive(Default, Deserialize)]
#[serde(try_from = "toml::Table")]
pub struct JsonTable(pub Options);

impl TryFrom<toml::Table> for JsonTable {
    type Error = String;

    fn try_from(table: toml::Table) -> Result<Self, String> {
        let entries = table.into_iter().map(|(key, value)| Ok((key, to_json(value)?)));
        entries.collect::<Result<_, String>>().map(Self)
    }
}

fn to_json(value: toml::Value) -> Result<Value, String> {
    Ok(match value {
        toml::Value::String(text) => text.into(),
        toml::Value::Integer(number) => number.into(),
        toml::Value::Float(number) if number.is_finite() => number.into(),
        toml::Value::Float(number) => {
            return Err(format!("{number} is not a number that a rule can read"));
        }
        toml::Value::Boolean(flag) => flag.into(),
        toml::Value::Datetime(date) => date.to_string().into(),
        toml::Value::Array(items) => {
            Value::Array(items.into_iter().map(to_json).collect::<Result<_, _>>()?)
        }
        toml::Value::Table(table) => Value::Object(JsonTable::try_from(table)?.0),
    })
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
struct Versions {
    format: Option<Spanned<u32>>,
    min_lmp: Option<Spanned<LooseVersion>>,
}

/// Puts serde's message into TOML's terms, and adds the likely cure.
fn explain(message: &str, line: &str) -> String {
    let mut quoted = message.split('`').skip(1).step_by(2);
    let hint = if ["<<<<<<<", "=======", ">>>>>>>"].iter().any(|marker| line.starts_with(marker)) {
        "; this line is left from a merge conflict".to_owned()
    } else if !message.starts_with("unknown ") {
        let typographic = line.contains(['“', '”', '‘', '’', '\u{a0}']);
        if typographic { "; TOML needs straight quotes and plain spaces" } else { "" }.to_owned()
    } else if let Some(name) = quoted.next() {
        let before = line.split_once(&format!(".{name}")).map(|(before, _)| before);
        match before.and_then(|before| before.rsplit(['.', '[', ' ', '{']).next()) {
            Some(family)
                if !family.contains(['"', '\''])
                    && !line.contains("guidance.")
                    && !line.contains("checks.") =>
            {
                format!("; if this is a rule's id, quote it: \"{family}.{name}\"")
            }
            _ => did_you_mean(name, quoted),
        }
    } else {
        String::new()
    };
    let message = (message.trim_end())
        .replace("unknown field", "unknown key")
        .replace("missing field", "missing key")
        .replace("unknown variant", "unknown value")
        .replace("expected u32", "expected a whole number")
        .replace("a sequence", "a list in [brackets]");
    format!("{message}{hint}")
}
