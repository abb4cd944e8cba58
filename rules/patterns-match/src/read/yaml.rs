//! A rule's YAML, with errors that name a line.

use lmp_rule::Snippet;
use lmp_rule::prelude::*;

#[derive(Clone, Copy)]
pub struct Yaml<'a> {
    pub node: &'a Snippet,
    pub text: &'a str,
    /// The key that it is under, and where that is.
    pub key: &'a str,
    pub at: u32,
}

impl<'a> Yaml<'a> {
    pub fn error(self, message: impl AsRef<str>) -> String {
        let line = self.text.bytes().take(self.at as usize).filter(|byte| *byte == b'\n').count();
        format!("line {}: {}", line + 1, message.as_ref())
    }

    pub fn unsupported(self) -> String {
        self.error(format!("`{}` is not supported here", self.key))
    }

    fn expect(self, what: &str, fits: bool) -> Result<(), String> {
        match (fits, self.node.kind) {
            (_, Kind::Alias) => Err(self.error("YAML's aliases are not supported; write it out")),
            (true, _) => Ok(()),
            (false, _) => Err(self.error(format!("`{}` must be {what}", self.key))),
        }
    }

    pub fn entries(self) -> Result<Vec<Self>, String> {
        self.expect("a mapping", self.node.class == Class::Object)?;
        let entry = |pair: &'a Snippet| Self {
            node: pair.children.iter().find(|child| child.field == Field::Value).unwrap_or(pair),
            key: pair.value.as_deref().unwrap_or_default(),
            at: pair.span.start,
            ..self
        };
        Ok(self.node.children.iter().map(entry).collect())
    }

    pub fn get(self, key: &str) -> Result<Option<Self>, String> {
        Ok(self.entries()?.into_iter().find(|entry| entry.key == key))
    }

    pub fn require(self, key: &str) -> Result<Self, String> {
        self.get(key)?.ok_or_else(|| self.error(format!("`{key}` is missing")))
    }

    /// Refuses any key but these.
    pub fn only(self, known: &[&[&str]]) -> Result<(), String> {
        let is_known = |entry: &Self| known.iter().any(|keys| keys.contains(&entry.key));
        self.entries()?
            .into_iter()
            .find(|entry| !is_known(entry))
            .map_or(Ok(()), |e| Err(e.unsupported()))
    }

    /// A list's items. Anything else is a list of one.
    pub fn items(self) -> Vec<Self> {
        match self.node.class {
            Class::Array => self
                .node
                .children
                .iter()
                .map(|node| Self { node, at: node.span.start, ..self })
                .collect(),
            _ => vec![self],
        }
    }

    pub fn string(self) -> Result<&'a str, String> {
        let is_scalar = matches!(self.node.class, Class::String | Class::Number | Class::Boolean);
        self.expect("text; put quotes around a pattern that looks like YAML", is_scalar)?;
        Ok(self.node.value.as_deref().unwrap_or_default())
    }

    pub fn flag(self, key: &str, default: bool) -> Result<bool, String> {
        self.get(key)?.map_or(Ok(default), |entry| Ok(entry.string()? != "false"))
    }
}
