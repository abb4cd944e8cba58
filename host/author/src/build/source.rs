//! The tables of `mind.toml`, and the folder that its paths start from.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use lmp_mind::toml_text::{self, JsonTable, LooseVersion, TomlText};
use lmp_mind::{
    CheckTable, FORMAT, Level, Manifest, Patterns, Preference, Review, Scope, Source, SourceKind,
    TextError, check_name, did_you_mean,
};
use lmp_sandbox::Limits;
use lmp_trust::limits::TEXT_BYTES;
use lmp_trust::{Digest, disk};
use lmp_vocabulary::Language;
use serde::Deserialize;
use serde::de::IgnoredAny;
use toml::Spanned;

/// The file that makes a folder a Mind's source.
pub const SOURCE_FILE: &str = "mind.toml";

pub(super) type Text = Spanned<String>;

pub(super) struct Folder {
    path: PathBuf,
    pub(super) toml: TomlText,
}

impl Folder {
    pub(super) fn open(path: &Path) -> Result<Self, TextError> {
        let file = path.join(SOURCE_FILE);
        let name = file.display().to_string();
        if !file.exists() {
            let message = "there is no such file; name the folder of a Mind's source, or start one with `lmp mind new DIR`";
            return Err(TextError::in_file(&name, message));
        }
        Ok(Self { path: path.to_owned(), toml: TomlText { text: read_text(&file)?, file: name } })
    }

    /// A path as `mind.toml` spells it, with either separator.
    pub(super) fn resolve(&self, relative: &str) -> PathBuf {
        self.path.join(relative.replace('\\', "/"))
    }

    /// The id that a link names, if it is among `known`.
    pub(super) fn link<'a>(
        &self,
        link: &Text,
        what: &str,
        known: impl Iterator<Item = &'a String> + Clone,
    ) -> Result<String, TextError> {
        let id = link.get_ref();
        if known.clone().any(|known| known == id) {
            return Ok(id.clone());
        }
        let hint = did_you_mean(id, known.map(String::as_str));
        Err(self.toml.error(link, format!("this Mind has no {what} {id:?}{hint}")))
    }

    fn name(&self, name: &Text) -> Result<String, TextError> {
        check_name(name.get_ref()).map_err(|why| self.toml.error(name, why))?;
        Ok(name.get_ref().clone())
    }

    pub(super) fn prose(&self, text: &Text) -> Result<String, TextError> {
        match tidy(text.get_ref()) {
            tidied if tidied.is_empty() => Err(self.toml.error(text, "this text may not be empty")),
            tidied => Ok(tidied),
        }
    }
}

pub(super) fn read_text(path: &Path) -> Result<String, TextError> {
    let name = path.display().to_string();
    let bytes =
        disk::read(path, TEXT_BYTES).map_err(|error| TextError::in_file(&name, error.cause))?;
    toml_text::decode(&name, &bytes)
}

/// Without the white space that one editor keeps and another strips.
pub(super) fn tidy(text: &str) -> String {
    text.lines().map(str::trim_end).collect::<Vec<_>>().join("\n").trim_matches('\n').to_owned()
}

pub(super) fn is_path(text: &str) -> bool {
    text.contains(['/', '\\']) || matches!(text, "." | "..")
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct MindTable {
    #[serde(default, rename = "format")]
    _format: IgnoredAny,
    name: Text,
    version: LooseVersion,
    publisher: Text,
    #[serde(default)]
    description: String,
    #[serde(default)]
    review: Review,
    #[serde(default)]
    pub(super) extends: Vec<Text>,
    /// Files of rules in Semgrep's syntax, or folders of them.
    #[serde(default)]
    pub(super) patterns: Vec<Text>,
    #[serde(default)]
    pub(super) sources: BTreeMap<Text, SourceTable>,
    #[serde(default)]
    pub(super) preferences: BTreeMap<Text, PreferenceTable>,
    #[serde(default)]
    pub(super) guidance: BTreeMap<Text, SectionTable>,
    #[serde(default)]
    pub(super) rules: BTreeMap<Text, RuleTable>,
    #[serde(default)]
    pub(super) checks: BTreeMap<Text, CheckTable>,
}

impl MindTable {
    /// A manifest with only what a Mind does not inherit.
    pub(super) fn heading(&self, folder: &Folder) -> Result<Manifest, TextError> {
        Ok(Manifest {
            format: FORMAT,
            name: folder.name(&self.name)?,
            version: self.version.0.clone(),
            publisher: folder.prose(&self.publisher)?,
            description: tidy(&self.description),
            review: self.review,
            extends: Vec::new(),
            // One that extends others reads what they do.
            languages: if self.extends.is_empty() { Language::ALL.into() } else { Vec::new() },
            sources: Vec::new(),
            preferences: Vec::new(),
            guidance: Vec::new(),
            rules: Vec::new(),
            checks: Vec::new(),
            files: BTreeMap::new(),
        })
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a [sources.ID] table")]
pub(super) struct SourceTable {
    kind: SourceKind,
    publisher: Text,
    title: Text,
    url: Option<Text>,
    digest: Option<Text>,
    interpretation: Text,
}

impl SourceTable {
    pub(super) fn read(self, id: &Text, folder: &Folder) -> Result<Source, TextError> {
        if self.kind != SourceKind::TeamDecision && (self.url.is_none() || self.digest.is_none()) {
            let message = format!(
                "the source `{id}` needs a `url`, and the `digest` of the text that was read"
            );
            return Err(folder.toml.error(id, message));
        }
        let is_web = |url: &Text| {
            ["https://", "http://"].iter().any(|scheme| url.get_ref().starts_with(scheme))
        };
        if let Some(url) = self.url.as_ref().filter(|url| !is_web(url)) {
            return Err(folder.toml.error(url, "a `url` starts with https:// or http://"));
        }
        let digest = |text: Text| {
            text.get_ref()
                .parse::<Digest>()
                .map(String::from)
                .map_err(|why| folder.toml.error(&text, why))
        };
        Ok(Source {
            id: folder.name(id)?,
            kind: self.kind,
            publisher: folder.prose(&self.publisher)?,
            title: folder.prose(&self.title)?,
            url: self.url.map(Spanned::into_inner),
            digest: self.digest.map(digest).transpose()?,
            interpretation: folder.prose(&self.interpretation)?,
        })
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a [preferences.ID] table")]
pub(super) struct PreferenceTable {
    statement: Text,
    sources: Vec<Text>,
}

impl PreferenceTable {
    pub(super) fn read(
        self,
        id: &Text,
        folder: &Folder,
        known: &BTreeMap<String, Source>,
    ) -> Result<Preference, TextError> {
        if self.sources.is_empty() {
            let message =
                format!("the preference `{id}` needs a source; a team's own decision is one");
            return Err(folder.toml.error(id, message));
        }
        let sources = self.sources.iter().map(|source| folder.link(source, "source", known.keys()));
        Ok(Preference {
            id: folder.name(id)?,
            statement: folder.prose(&self.statement)?,
            sources: sources.collect::<Result<_, _>>()?,
        })
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a [guidance.ID] table")]
pub(super) struct SectionTable {
    pub(super) languages: Option<Vec<Language>>,
    pub(super) include: Option<Patterns>,
    pub(super) exclude: Option<Patterns>,
    pub(super) preference: Option<Text>,
    #[serde(default)]
    pub(super) remove: bool,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a [rules.\"ID\"] table")]
pub(super) struct RuleTable {
    pub(super) component: Option<Text>,
    pub(super) severity: Option<Level>,
    pub(super) locked: Option<bool>,
    pub(super) options: Option<Spanned<JsonTable>>,
    pub(super) languages: Option<Vec<Language>>,
    pub(super) include: Option<Patterns>,
    pub(super) exclude: Option<Patterns>,
    pub(super) summary: Option<Text>,
    pub(super) remediation: Option<Text>,
    pub(super) guidance: Option<Text>,
    pub(super) preference: Option<Text>,
    pub(super) fixtures: Option<Vec<Text>>,
    pub(super) context: Option<Vec<Text>>,
    pub(super) limits: Option<Spanned<Limits>>,
}

/// Replaces the parts of a scope that a table gives.
pub(super) fn rescope(
    scope: &mut Scope,
    languages: Option<Vec<Language>>,
    include: Option<Patterns>,
    exclude: Option<Patterns>,
) {
    if let Some(mut languages) = languages {
        languages.sort_by_key(|language| language.name());
        languages.dedup();
        scope.languages = languages;
    }
    if let Some(include) = include {
        scope.include = include;
    }
    if let Some(exclude) = exclude {
        scope.exclude = exclude;
    }
}
