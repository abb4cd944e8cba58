//! A language by its name.

use std::fmt;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use crate::description::Role;
use crate::languages::Language;

impl Language {
    /// The languages of a Mind that lists none, since it was built before Minds did.
    pub const FIRST_RELEASE: [Self; 8] = [
        Self::JavaScript,
        Self::TypeScript,
        Self::Rust,
        Self::Python,
        Self::Json,
        Self::Toml,
        Self::Yaml,
        Self::Text,
    ];

    const NAMES: [&'static str; Self::ALL.len()] = {
        let (mut names, mut index) = ([""; Self::ALL.len()], 0);
        while index < names.len() {
            names[index] = Self::ALL[index].name();
            index += 1;
        }
        names
    };

    /// The name that rules, Minds and evidence use.
    pub const fn name(self) -> &'static str {
        self.description().name
    }

    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|language| language.name() == name)
    }

    pub const fn is_data(self) -> bool {
        matches!(self.description().role, Role::Data)
    }
}

impl fmt::Display for Language {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl Serialize for Language {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}

impl<'de> Deserialize<'de> for Language {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_str(Name)
    }
}

/// Only an error raised while the string is visited gets that string's line.
struct Name;

impl de::Visitor<'_> for Name {
    type Value = Language;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("the name of a language")
    }

    fn visit_str<E: de::Error>(self, name: &str) -> Result<Language, E> {
        Language::from_name(name).ok_or_else(|| E::unknown_variant(name, &Language::NAMES))
    }
}
