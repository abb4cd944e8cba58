//! What one version of a Mind changes against another, for a reviewer.

use std::fmt;

use lmp_trust::Digest;
use serde::Serialize;
use serde_json::json;

use crate::check::Check;
use crate::compare::differing;
use crate::manifest::{Manifest, Rule, Section};
use crate::options::options_json;
use crate::package::Package;

#[derive(Clone, Debug, Serialize)]
pub struct MindDiff {
    pub from: Release,
    pub to: Release,
    pub changes: Vec<Difference>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Release {
    pub name: String,
    pub version: semver::Version,
    pub digest: Digest,
}

#[derive(Clone, Debug, Serialize)]
pub struct Difference {
    pub area: Area,
    pub id: String,
    pub change: Verb,
    pub details: Vec<Detail>,
    /// Where a project's policy or other Minds make the result another than this Mind's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub effect: Option<String>,
}

/// In the order in which a reviewer should look.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Area {
    Mind,
    Check,
    Rule,
    Guidance,
    Preference,
    Source,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Verb {
    Added,
    Removed,
    Changed,
}

#[derive(Clone, Debug, Serialize)]
pub struct Detail {
    pub field: &'static str,
    pub old: Option<String>,
    pub new: Option<String>,
}

impl Release {
    pub fn of(package: &Package) -> Self {
        let Manifest { name, version, .. } = package.manifest();
        Self { name: name.clone(), version: version.clone(), digest: package.digest() }
    }
}

impl MindDiff {
    pub fn between(old: &Package, new: &Package) -> Self {
        let changes = differing(entries(old), entries(new)).map(|((area, id), old, new)| {
            let change = match (&old, &new) {
                (None, _) => Verb::Added,
                (_, None) => Verb::Removed,
                _ => Verb::Changed,
            };
            let set = |fields: Option<Fields>| {
                fields.into_iter().flatten().filter(|(_, value)| !value.is_empty())
            };
            let details =
                differing(set(old), set(new)).map(|(field, old, new)| Detail { field, old, new });
            Difference { area, id, change, details: details.collect(), effect: None }
        });
        Self { from: Release::of(old), to: Release::of(new), changes: changes.collect() }
    }
}

impl fmt::Display for MindDiff {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { from, to, changes } = self;
        writeln!(f, "{} {} -> {} {}", from.name, from.version, to.name, to.version)?;
        if changes.is_empty() {
            writeln!(f, "No rule, check or guidance changes.")?;
        }
        changes.iter().try_for_each(|change| write!(f, "{change}"))
    }
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.change.serialize(&mut *f)?;
        f.write_str(" ")?;
        self.area.serialize(&mut *f)?;
        writeln!(f, " {}", self.id)?;
        for Detail { field, old, new } in &self.details {
            let (old, new) =
                (old.as_deref().unwrap_or_default(), new.as_deref().unwrap_or_default());
            match self.change {
                Verb::Removed if *field != "severity" => {}
                Verb::Changed if OPAQUE.contains(field) => writeln!(f, "    {field}: changed")?,
                _ if OPAQUE.contains(field) => {}
                _ if *field == "text" || old.contains('\n') || new.contains('\n') => {
                    write_lines(f, field, old, new)?
                }
                Verb::Changed => {
                    let [old, new] =
                        [old, new].map(|text| if text.is_empty() { "(none)" } else { text });
                    writeln!(f, "    {field}: {old} -> {new}")?;
                }
                _ => writeln!(f, "    {field}: {old}{new}")?,
            }
        }
        self.effect.iter().try_for_each(|effect| writeln!(f, "    in effect: {effect}"))
    }
}

/// Fields whose values tell a reader little. The JSON has them.
const OPAQUE: [&str; 4] = ["code", "docs", "fixtures", "triggers"];

/// An empty value is an unset one.
type Fields = Vec<(&'static str, String)>;

fn entries(package: &Package) -> Vec<((Area, String), Fields)> {
    let manifest = package.manifest();
    let mut all = Vec::new();
    let mut add = |area, id: &str, fields| all.push(((area, id.to_owned()), fields));
    let heading = vec![
        ("publisher", manifest.publisher.clone()),
        ("description", manifest.description.clone()),
        ("review", manifest.review.to_string()),
        ("extends", manifest.extends.join(", ")),
        ("languages", Vec::from_iter(manifest.languages().iter().map(|it| it.name())).join(", ")),
    ];
    add(Area::Mind, "details", heading);
    for check in &manifest.checks {
        add(Area::Check, &check.name, check_fields(check));
    }
    for rule in &manifest.rules {
        add(Area::Rule, &rule.id, rule_fields(rule, manifest));
    }
    for section in &manifest.guidance {
        add(Area::Guidance, &section.id, section_fields(section, package));
    }
    for preference in &manifest.preferences {
        let fields = vec![
            ("statement", preference.statement.clone()),
            ("sources", preference.sources.join(", ")),
        ];
        add(Area::Preference, &preference.id, fields);
    }
    for source in &manifest.sources {
        let fields = vec![
            ("title", format!("{} ({}, {})", source.title, source.publisher, source.kind)),
            ("url", source.url.clone().unwrap_or_default()),
            ("digest", source.digest.clone().unwrap_or_default()),
            ("interpretation", source.interpretation.clone()),
        ];
        add(Area::Source, &source.id, fields);
    }
    all
}

fn rule_fields(rule: &Rule, manifest: &Manifest) -> Fields {
    let hash = |path: &String| manifest.files.get(path).cloned().unwrap_or_default();
    let when = |set: bool, text: String| if set { text } else { String::new() };
    vec![
        ("severity", rule.severity.to_string()),
        ("locked", when(rule.locked, "yes".to_owned())),
        ("options", when(!rule.options.is_empty(), options_json(&rule.options))),
        ("scope", rule.scope.to_string()),
        ("context reads", rule.context.join(", ")),
        ("limits", when(rule.limits != Default::default(), json!(rule.limits).to_string())),
        ("summary", rule.summary.clone()),
        ("remediation", rule.remediation.clone().unwrap_or_default()),
        ("guidance", rule.guidance.clone().unwrap_or_default()),
        ("preference", rule.preference.clone().unwrap_or_default()),
        ("code", hash(&rule.component)),
        ("docs", rule.docs.clone()),
        ("fixtures", rule.fixtures.iter().map(hash).collect::<Vec<_>>().join(" ")),
        (
            "triggers",
            json!([rule.triggers, rule.change, rule.needs_base, rule.context_declared]).to_string(),
        ),
    ]
}

fn check_fields(check: &Check) -> Fields {
    vec![
        ("command", json!(check.command).to_string()),
        ("image", check.image.clone().unwrap_or_default()),
        ("backend", json!(check.backend).to_string()),
        ("required", check.required.to_string()),
        ("backs", check.backs.join(", ")),
        ("env", if check.env.is_empty() { String::new() } else { json!(check.env).to_string() }),
        ("cross-run", check.cross_run.to_string()),
        ("limits", json!(check.limits).to_string()),
    ]
}

fn section_fields(section: &Section, package: &Package) -> Fields {
    vec![
        ("title", section.title.clone()),
        ("scope", section.scope.to_string()),
        ("preference", section.preference.clone().unwrap_or_default()),
        ("text", package.text(section).unwrap_or_default().to_owned()),
    ]
}

/// The lines between the two texts' common start and common end. A section is a few paragraphs, so
/// this is seldom longer than the shortest diff, and it is never quadratic.
fn write_lines(f: &mut fmt::Formatter<'_>, field: &str, old: &str, new: &str) -> fmt::Result {
    let (old, new): (Vec<_>, Vec<_>) = (old.lines().collect(), new.lines().collect());
    let start = old.iter().zip(&new).take_while(|(a, b)| a == b).count();
    let (old, new) = (&old[start..], &new[start..]);
    let end = old.iter().rev().zip(new.iter().rev()).take_while(|(a, b)| a == b).count();
    writeln!(f, "    {field}:")?;
    for (sign, lines) in [('-', old), ('+', new)] {
        lines[..lines.len() - end]
            .iter()
            .try_for_each(|line| writeln!(f, "      {sign} {line}"))?;
    }
    Ok(())
}
