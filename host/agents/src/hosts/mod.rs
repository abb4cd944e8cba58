//! The agent hosts. To add one, describe it in a file of its own, and add its line to [`ALL`].

mod claude_code;
mod claude_desktop;
mod cline;
mod codex;
mod copilot_cli;
mod cursor;
mod description;
mod gemini;
mod opencode;
mod vscode;
mod zed;

use std::fmt;
use std::ops::Deref;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

pub use description::{Description, Form, Hooks, Server};

static ALL: &[&Description] = &[
    &claude_code::HOST,
    &cursor::HOST,
    &vscode::HOST,
    &codex::HOST,
    &gemini::HOST,
    &copilot_cli::HOST,
    &opencode::HOST,
    &zed::HOST,
    &cline::HOST,
    &claude_desktop::HOST,
];

#[derive(Clone, Copy)]
pub struct Host(&'static Description);

impl Host {
    pub fn all() -> impl Iterator<Item = Self> {
        ALL.iter().map(|description| Self(description))
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::all().find(|host| host.name == name)
    }

    pub fn name(self) -> &'static str {
        self.0.name
    }

    /// Whether `lmp hook` can be called in its name.
    pub fn has_hooks(self) -> bool {
        self.0.hooks.is_some()
    }

    pub(crate) fn hooks(self) -> Option<&'static Hooks> {
        self.0.hooks.as_ref()
    }

    /// The host whose file of hooks it reads.
    pub(crate) fn hook_owner(self) -> Self {
        self.shares_hooks_of.and_then(Self::named).unwrap_or(self)
    }
}

impl Deref for Host {
    type Target = Description;

    fn deref(&self) -> &Description {
        self.0
    }
}

impl PartialEq for Host {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl Eq for Host {}

impl fmt::Display for Host {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name)
    }
}

impl fmt::Debug for Host {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name)
    }
}

impl Serialize for Host {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name)
    }
}

impl<'de> Deserialize<'de> for Host {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let name = String::deserialize(deserializer)?;
        let unknown = || serde::de::Error::custom(format!("this lmp knows no host {name:?}"));
        Self::named(&name).ok_or_else(unknown)
    }
}
