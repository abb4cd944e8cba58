//! From the text of `config.toml` to a policy.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use lmp_mind::toml_text::{JsonTable, LooseVersion, TomlText};
use lmp_mind::{CheckTable, Level, Patterns, TextError, check_name, check_pattern_id};
use lmp_trust::{ANY_MIND, Digest, PublicKey, RevokedKey, Role, Trust, TrustedKey};
use serde::de::value::{MapAccessDeserializer, StrDeserializer};
use serde::de::{IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};
use toml::Spanned;

use crate::overrides::{Mention, Mentioned, Override, RuleOverride, RuleOverrides};
use crate::policy::{Meaning, Mode, POLICY_PATH, PinnedMind, Policy, PolicyError};
use crate::review::ReviewTable;
use crate::settings::HOST_RULES;

impl Policy {
    /// Reads a project's `config.toml`. It refuses one that needs a later `lmp`.
    pub fn parse(bytes: &[u8]) -> Result<Self, PolicyError> {
        Ok(policy(TomlText::decode(POLICY_PATH, bytes)?)?)
    }
}

pub(crate) fn policy(source: TomlText) -> Result<Policy, TextError> {
    let table: PolicyTable = source.parse()?;
    let mut reader = Reader { text: &source, mentions: Vec::new() };
    let mut bases = table.base.map_or(Ok(Vec::new()), |base| reader.bases(&base))?.into_iter();
    let mut meaning = Meaning {
        min_lmp: table.min_lmp.map(|version| version.0),
        mode: table.mode,
        base: bases.next(),
        more_bases: bases.collect(),
        exclude: table.exclude,
        unread: table.unread.and_then(Level::severity),
        minds: reader.minds(table.minds)?,
        trust: reader.trust(table.keys, table.revoked)?,
        rules: reader.rules(table.rules)?,
        review: table.review.read(&source)?,
        ..Meaning::default()
    };
    for OverrideTable { paths, rules } in table.overrides {
        if paths.get_ref().is_empty() {
            return Err(
                source.error(&paths, "an override needs `paths`; for every path, use [rules]")
            );
        }
        meaning.overrides.push(Override { paths: paths.into_inner(), rules: reader.rules(rules)? });
    }
    for (name, check) in table.checks {
        check.backs.iter().for_each(|id| reader.mention(Mentioned::BackedRule, id));
        meaning.checks.push(check.read(&name, &source)?);
    }
    for name in table.allow_checks {
        reader.mention(Mentioned::Check, &name);
        meaning.allow_checks.insert(name.into_inner());
    }
    let mentions = reader.mentions;
    Ok(Policy { meaning, source, mentions })
}

struct Reader<'a> {
    text: &'a TomlText,
    mentions: Vec<Mention>,
}

impl Reader<'_> {
    fn bases(&self, base: &Spanned<Revisions>) -> Result<Vec<String>, TextError> {
        let names = match base.get_ref() {
            Revisions::One(name) => std::slice::from_ref(name),
            Revisions::Several(names) => &names[..],
        };
        if names.is_empty() || names.iter().any(|name| name.trim().is_empty()) {
            let message = "`base` is empty; name a revision such as \"origin/main\"";
            return Err(self.text.error(base, message));
        }
        Ok(names.iter().map(|name| name.trim().to_owned()).collect())
    }

    fn minds(&self, tables: Vec<MindTable>) -> Result<Vec<PinnedMind>, TextError> {
        let mut minds: Vec<PinnedMind> = Vec::new();
        for MindTable { name, folder, digest } in tables {
            check_name(name.get_ref()).map_err(|why| self.text.error(&name, why))?;
            let own_folder = format!("minds/{name}");
            let folder = match folder {
                Some(folder)
                    if [own_folder.as_str(), "mind"].contains(&folder.get_ref().as_str()) =>
                {
                    folder.into_inner()
                }
                Some(folder) => {
                    return Err(self
                        .text
                        .error(&folder, format!("`folder` must be \"mind\" or {own_folder:?}")));
                }
                None if minds.is_empty() => "mind".to_owned(),
                None => own_folder,
            };
            if minds.iter().any(|mind| mind.name == *name.get_ref() || mind.folder == folder) {
                return Err(self
                    .text
                    .error(&name, format!("`{name}` or its folder is listed twice; remove one")));
            }
            let digest =
                digest.get_ref().parse::<Digest>().map_err(|why| self.text.error(&digest, why))?;
            minds.push(PinnedMind { name: name.into_inner(), folder, digest });
        }
        Ok(minds)
    }

    fn trust(&self, keys: Vec<KeyTable>, revoked: Vec<RevokedKey>) -> Result<Trust, TextError> {
        let mut trust = Trust::default();
        for KeyTable { name, key, roles, minds } in keys {
            let problem = match (roles.get_ref().contains(&Role::Publisher), minds.is_empty()) {
                _ if roles.get_ref().is_empty() => {
                    Some("a key needs a role: publisher, approver or attester")
                }
                (true, true) => {
                    Some("a publisher needs `minds`: the names that it may sign, or [\"*\"]")
                }
                (false, false) => Some("only a publisher has `minds`"),
                _ => None,
            };
            if let Some(problem) = problem {
                return Err(self.text.error(&roles, problem));
            }
            for mind in minds.iter().filter(|mind| mind.get_ref() != ANY_MIND) {
                check_name(mind.get_ref()).map_err(|why| self.text.error(mind, why))?;
            }
            let minds = minds.into_iter().map(Spanned::into_inner).collect();
            trust.grant(TrustedKey { key, name, roles: roles.into_inner(), minds });
        }
        revoked.into_iter().for_each(|key| trust.revoke(key));
        Ok(trust)
    }

    fn rules(&mut self, table: RulesTable) -> Result<RuleOverrides, TextError> {
        let mut rules = RuleOverrides::new();
        for (key, RuleEntry(entry)) in table {
            let id = key.get_ref();
            let checked = match id.strip_suffix(".*") {
                Some(_) if !entry.options.is_empty() => {
                    Err("options belong to one rule, not to a family".to_owned())
                }
                Some(family) => check_name(family),
                None if HOST_RULES.contains(&id.as_str()) => match entry.options.is_empty() {
                    true => Ok(()),
                    false => Err(format!("`{id}` has no options; give it a severity")),
                },
                None => check_pattern_id(id),
            };
            checked.map_err(|why| self.text.error(&key, why))?;
            if entry != RuleOverride::default() {
                self.mention(Mentioned::Override, &key);
                rules.insert(key.into_inner(), entry);
            }
        }
        Ok(rules)
    }

    fn mention(&mut self, kind: Mentioned, name: &Spanned<String>) {
        self.mentions.push(Mention {
            kind,
            name: name.get_ref().clone(),
            offset: name.span().start,
        });
    }
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "kebab-case", deny_unknown_fields)]
struct PolicyTable {
    #[serde(rename = "format")]
    _format: IgnoredAny,
    min_lmp: Option<LooseVersion>,
    mode: Mode,
    base: Option<Spanned<Revisions>>,
    exclude: Patterns,
    unread: Option<Level>,
    allow_checks: Vec<Spanned<String>>,
    minds: Vec<MindTable>,
    keys: Vec<KeyTable>,
    review: ReviewTable,
    revoked: Vec<RevokedKey>,
    rules: RulesTable,
    overrides: Vec<OverrideTable>,
    checks: BTreeMap<Spanned<String>, CheckTable>,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "`base` is a revision in quotes, or a list of them")]
enum Revisions {
    One(String),
    Several(Vec<String>),
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a [[minds]] table with a name and a digest")]
struct MindTable {
    name: Spanned<String>,
    folder: Option<Spanned<String>>,
    digest: Spanned<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a [[keys]] table with a key and its roles")]
struct KeyTable {
    name: Option<String>,
    key: PublicKey,
    roles: Spanned<BTreeSet<Role>>,
    #[serde(default)]
    minds: Vec<Spanned<String>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "an [[overrides]] table with paths and rules")]
struct OverrideTable {
    paths: Spanned<Patterns>,
    rules: RulesTable,
}

type RulesTable = BTreeMap<Spanned<String>, RuleEntry>;

/// A severity alone, or a table. An untagged enum would hide what is wrong with either.
struct RuleEntry(RuleOverride);

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct RuleTable {
    severity: Option<Level>,
    #[serde(default)]
    options: JsonTable,
}

impl<'de> Deserialize<'de> for RuleEntry {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(RuleEntryVisitor).map(Self)
    }
}

struct RuleEntryVisitor;

impl<'de> Visitor<'de> for RuleEntryVisitor {
    type Value = RuleOverride;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("\"required\", \"advisory\", \"off\", or a table of `severity` and `options`")
    }

    fn visit_str<E: serde::de::Error>(self, text: &str) -> Result<RuleOverride, E> {
        let level = Level::deserialize(StrDeserializer::<E>::new(text))?;
        Ok(RuleOverride { severity: Some(level), ..RuleOverride::default() })
    }

    fn visit_seq<A: SeqAccess<'de>>(self, _: A) -> Result<RuleOverride, A::Error> {
        Err(serde::de::Error::custom(
            "a rule takes a severity, not a list; a key of the whole policy goes above the first [table]",
        ))
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<RuleOverride, A::Error> {
        let RuleTable { severity, options } =
            RuleTable::deserialize(MapAccessDeserializer::new(map))?;
        Ok(RuleOverride { severity, options: options.0 })
    }
}
