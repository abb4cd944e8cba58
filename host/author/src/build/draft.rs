//! A Mind while it is put together: what it inherits, with its own entries laid over that.

use std::collections::BTreeMap;

use lmp_mind::{
    Check, Files, GUIDANCE_FILE, MANIFEST_FILE, Manifest, Package, Preference, Rule, Section,
    Source,
};
use lmp_trust::sha256_hex;

/// The section above the first heading of `guidance.md`.
pub(super) const INTRODUCTION: &str = "introduction";

pub(super) struct Draft {
    heading: Manifest,
    pub(super) sources: BTreeMap<String, Source>,
    pub(super) preferences: BTreeMap<String, Preference>,
    /// Each with its text.
    pub(super) sections: Vec<(Section, String)>,
    /// The Mind that each section comes from.
    origins: BTreeMap<String, String>,
    pub(super) rules: BTreeMap<String, DraftRule>,
    pub(super) checks: BTreeMap<String, Check>,
}

/// A rule with its files. Their paths are wishes until the package is written.
#[derive(Clone)]
pub(super) struct DraftRule {
    pub(super) rule: Rule,
    pub(super) component: Vec<u8>,
    pub(super) fixtures: Vec<Fixture>,
}

#[derive(Clone)]
pub(super) struct Fixture {
    pub(super) path: String,
    pub(super) text: String,
}

impl Draft {
    pub(super) fn new(heading: Manifest) -> Self {
        Self {
            heading,
            sources: BTreeMap::new(),
            preferences: BTreeMap::new(),
            sections: Vec::new(),
            origins: BTreeMap::new(),
            rules: BTreeMap::new(),
            checks: BTreeMap::new(),
        }
    }

    /// Returns a note for each section of an earlier parent that this one replaces.
    pub(super) fn inherit(&mut self, parent: &Package) -> Vec<String> {
        let manifest = parent.manifest();
        let file = |path: &str| parent.files().get(path).unwrap_or_default();
        self.heading.languages.extend(manifest.languages());
        self.heading.extends.push(format!("{}@{}", manifest.name, manifest.version));
        self.sources
            .extend(manifest.sources.iter().map(|source| (source.id.clone(), source.clone())));
        self.preferences
            .extend(manifest.preferences.iter().map(|entry| (entry.id.clone(), entry.clone())));
        self.checks.extend(manifest.checks.iter().map(|check| (check.name.clone(), check.clone())));
        let mut notes = Vec::new();
        for section in &manifest.guidance {
            let text = parent.text(section).unwrap_or_default().to_owned();
            notes.extend(self.set_section(section.clone(), text));
            self.origins.insert(section.id.clone(), manifest.name.clone());
        }
        let strictness = |rule: &Rule| (rule.severity, rule.locked);
        for rule in &manifest.rules {
            if self
                .rules
                .get(&rule.id)
                .is_some_and(|earlier| strictness(&earlier.rule) > strictness(rule))
            {
                continue;
            }
            let fixture = |path: &String| Fixture {
                path: path.clone(),
                text: String::from_utf8_lossy(file(path)).into_owned(),
            };
            let inherited = DraftRule {
                rule: rule.clone(),
                component: file(&rule.component).to_vec(),
                fixtures: rule.fixtures.iter().map(fixture).collect(),
            };
            self.rules.insert(rule.id.clone(), inherited);
        }
        notes
    }

    /// Adds a section, or replaces the one with its id where that stands. Returns a note if other
    /// text is lost, as two Minds may choose one heading by chance.
    pub(super) fn set_section(&mut self, section: Section, text: String) -> Option<String> {
        let known = self.sections.iter().position(|(known, _)| known.id == section.id);
        let lost = known.filter(|at| self.sections[*at].1 != text);
        let note = lost.and_then(|_| self.replacement_note(&section.id));
        match known {
            Some(at) => self.sections[at] = (section, text),
            None if section.id == INTRODUCTION => self.sections.insert(0, (section, text)),
            None => self.sections.push((section, text)),
        }
        note
    }

    fn replacement_note(&self, id: &str) -> Option<String> {
        let origin = self.origins.get(id)?;
        let mut note = format!("the section `{id}` replaces the one inherited from `{origin}`");
        let rules = self.rules.values().map(|entry| &entry.rule);
        let linked = rules.filter(|rule| rule.guidance.as_deref() == Some(id));
        let linked: Vec<_> = linked.map(|rule| rule.id.as_str()).collect();
        if !linked.is_empty() {
            note += &format!(", and becomes the guidance of {}", linked.join(", "));
        }
        Some(note + "; to keep both, give one another heading")
    }

    pub(super) fn into_files(self) -> Files {
        let (mut manifest, mut files) = (self.heading, Files::default());
        let mut guidance = format!("# {}\n", manifest.name);
        for (mut section, text) in self.sections {
            if section.id != INTRODUCTION {
                guidance += &format!("\n## {}\n", section.title);
            }
            guidance.push('\n');
            (section.start, section.end) = (guidance.len(), guidance.len() + text.len());
            guidance += &text;
            guidance.push('\n');
            manifest.guidance.push(section);
        }
        files.insert(GUIDANCE_FILE, guidance.into_bytes());

        for DraftRule { mut rule, component, fixtures } in self.rules.into_values() {
            rule.component = place(&mut files, rule.component, component);
            rule.fixtures = fixtures
                .into_iter()
                .map(|Fixture { path, text }| place(&mut files, path, text.into()))
                .collect();
            manifest.rules.push(rule);
        }
        manifest.languages.extend(manifest.rules.iter().flat_map(|rule| &rule.scope.languages));
        manifest.languages.sort();
        manifest.languages.dedup();
        manifest.sources = self.sources.into_values().collect();
        manifest.preferences = self.preferences.into_values().collect();
        manifest.checks = self.checks.into_values().collect();
        for check in &mut manifest.checks {
            // An inherited check may back a rule that this Mind turns off.
            check.backs.retain(|id| manifest.rules.iter().any(|rule| rule.id == *id));
        }
        manifest.files =
            files.iter().map(|(path, bytes)| (path.to_owned(), sha256_hex(bytes))).collect();

        let mut json =
            serde_json::to_vec_pretty(&manifest).expect("every map of a manifest has string keys");
        json.push(b'\n');
        files.insert(MANIFEST_FILE, json);
        files
    }
}

/// Stores a file at `wish`, or beside it if other bytes are there, and returns its path.
fn place(files: &mut Files, wish: String, bytes: Vec<u8>) -> String {
    let path = match (files.get(&wish), wish.rsplit_once('.')) {
        (Some(other), Some((stem, suffix))) if other != bytes => {
            format!("{stem}.{}.{suffix}", &sha256_hex(&bytes)[..16])
        }
        _ => wish,
    };
    files.insert(path.clone(), bytes);
    path
}
