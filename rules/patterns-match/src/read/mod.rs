//! Reads a rule's YAML. A key that is not understood is refused, never ignored.

mod dialect;
mod parse;
mod pattern;
mod spec;
mod tokens;
mod yaml;

use lmp_rule::Snippet;
use lmp_rule::prelude::*;

use self::dialect::Dialect;
pub use self::pattern::{Hole, Pattern, is_wrapper, modifiers_in};
pub use self::spec::{Clause, Comparison, Condition, Formula, Marker, Search, Spec, Taint};
pub use self::tokens::{as_hole, metavariable};
use self::yaml::Yaml;
use crate::regex::Regex;

/// The host reads the first five.
const HEADING: &[&str] = &[
    "id",
    "severity",
    "paths",
    "languages",
    "message",
    "fix",
    "mode",
    "metadata",
    "min-version",
    "max-version",
];
const FORMULAS: &[&str] = &["pattern", "patterns", "pattern-either", "pattern-regex"];
const TAINT: &[&str] =
    &["pattern-sources", "pattern-sinks", "pattern-sanitizers", "pattern-propagators"];
/// Names in `languages` for any text.
const TEXT: [&str; 3] = ["generic", "regex", "none"];

/// The rule in each of its languages; none stands for any text.
pub fn for_each_language(text: &str) -> Result<Vec<(Option<Language>, Spec)>, String> {
    with_rule(text, |rule| {
        let mut specs = Vec::new();
        for dialect in dialects(rule)? {
            specs.push((dialect.map(|dialect| dialect.language), Reader(dialect).spec(rule)?));
        }
        Ok(specs)
    })
}

pub fn for_file(text: &str, language: Language) -> Result<Spec, String> {
    with_rule(text, |rule| {
        let mut listed = dialects(rule)?.into_iter().flatten();
        Reader(listed.find(|dialect| dialect.language == language)).spec(rule)
    })
}

fn with_rule<T>(text: &str, read: impl FnOnce(Yaml) -> Result<T, String>) -> Result<T, String> {
    let root = Snippet::parse("rule.yaml", text).map_err(|error| error.message)?;
    let node = root.children.first().ok_or("the rule is empty")?;
    read(Yaml { node, text, key: "a rule", at: node.span.start })
}

fn dialects(rule: Yaml) -> Result<Vec<Option<&'static Dialect>>, String> {
    let mut dialects = Vec::new();
    for item in rule.require("languages")?.items() {
        let name = item.string()?.to_ascii_lowercase();
        match dialect::all().find(|dialect| dialect.names.contains(&name.as_str())) {
            // A rule for JavaScript runs on TypeScript too, as in Semgrep.
            Some(found) if found.language == Language::JavaScript => {
                dialects.extend(dialect::all().filter(|d| d.language.is_ecmascript()).map(Some));
            }
            Some(found) => dialects.push(Some(found)),
            None if TEXT.contains(&name.as_str()) => dialects.push(None),
            None => return Err(item.error(format!("patterns in `{name}` are not supported"))),
        }
    }
    dialects.sort_by_key(|dialect| dialect.map(|dialect| dialect.names[0]));
    dialects.dedup_by_key(|dialect| dialect.map(|dialect| dialect.language));
    Ok(dialects)
}

#[derive(Clone, Copy)]
struct Reader(Option<&'static Dialect>);

impl Reader {
    fn spec(self, rule: Yaml) -> Result<Spec, String> {
        let search = match rule.get("mode")? {
            Some(mode) if mode.string()? == "taint" => {
                rule.only(&[HEADING, TAINT])?;
                Search::Taint(self.taint(rule)?)
            }
            Some(mode) if mode.string()? != "search" => {
                return Err(mode.error(format!("`mode: {}` is not supported", mode.string()?)));
            }
            _ => Search::Formula(self.formula_in(rule, HEADING)?),
        };
        let fix = rule.get("fix")?.map(Yaml::string).transpose()?.map(str::to_owned);
        Ok(Spec { message: rule.require("message")?.string()?.to_owned(), fix, search })
    }

    /// The one formula of a mapping that may also have the keys `others`.
    fn formula_in(self, mapping: Yaml, others: &[&str]) -> Result<Formula, String> {
        mapping.only(&[FORMULAS, others])?;
        let mut formulas = mapping.entries()?.into_iter().filter(|e| FORMULAS.contains(&e.key));
        match (formulas.next(), formulas.next()) {
            (Some(entry), None) => self.formula(entry),
            _ => Err(mapping.error(format!("give exactly one of `{}`", FORMULAS.join("`, `")))),
        }
    }

    fn formula(self, entry: Yaml) -> Result<Formula, String> {
        let items = entry.items().into_iter();
        Ok(match entry.key {
            "pattern-regex" => Formula::Regex(regex(entry, Regex::in_lines)?),
            "pattern-either" => {
                let either = |item: Yaml| match item.get("pattern-inside")? {
                    Some(_) => Ok(Formula::All(vec![self.clause(item)?])),
                    None => self.formula_in(item, &[]),
                };
                Formula::Either(items.map(either).collect::<Result<_, _>>()?)
            }
            "patterns" => {
                Formula::All(items.map(|item| self.clause(item)).collect::<Result<_, _>>()?)
            }
            _ if entry.node.class == Class::Object => self.formula_in(entry, &[])?,
            _ => {
                let no_grammar =
                    || entry.error("a rule for any text can only have regular expressions");
                let parsed = parse::parse(entry.string()?, self.0.ok_or_else(no_grammar)?);
                Formula::Pattern(parsed.map_err(|why| entry.error(why))?)
            }
        })
    }

    fn clause(self, item: Yaml) -> Result<Clause, String> {
        let [entry] = item.entries()?[..] else {
            return Err(item.error("an entry of `patterns` has one key; start each with `- `"));
        };
        let subject = || name(entry.require("metavariable")?);
        Ok(match entry.key {
            key if FORMULAS.contains(&key) => Clause::Is(self.formula(entry)?),
            "pattern-inside" => Clause::Inside(self.formula(entry)?),
            "pattern-not" => Clause::Not(self.formula(entry)?),
            "pattern-not-inside" => Clause::NotInside(self.formula(entry)?),
            "pattern-not-regex" => Clause::NotRegex(regex(entry, Regex::in_lines)?),
            "focus-metavariable" => {
                Clause::Focus(entry.items().into_iter().map(name).collect::<Result<_, _>>()?)
            }
            "metavariable-regex" => {
                entry.only(&[&["metavariable", "regex", "constant-propagation"]])?;
                let regex = regex(entry.require("regex")?, Regex::anchored)?;
                let constant = entry.flag("constant-propagation", false)?;
                Clause::Where(subject()?, Condition::Regex(regex, constant))
            }
            "metavariable-pattern" => {
                let reader = match entry.get("language")? {
                    None => self,
                    Some(language) if TEXT.contains(&language.string()?) => Self(None),
                    Some(language) => return Err(language.unsupported()),
                };
                let formula = reader.formula_in(entry, &["metavariable", "language"])?;
                Clause::Where(subject()?, Condition::Formula(formula))
            }
            "metavariable-type" => {
                entry.only(&[&["metavariable", "type", "types"]])?;
                let types = entry.get("types")?.map_or_else(|| entry.require("type"), Ok)?.items();
                let types = types.into_iter().map(|item| item.string().map(str::to_owned));
                Clause::Where(subject()?, Condition::Type(types.collect::<Result<_, _>>()?))
            }
            "metavariable-comparison" => Clause::Comparison(comparison(entry)?),
            _ => return Err(entry.unsupported()),
        })
    }

    fn taint(self, rule: Yaml) -> Result<Taint, String> {
        let markers = |list: Option<Yaml>, exact: bool| {
            let marker = |item: Yaml| {
                Ok(Marker {
                    formula: self.formula_in(item, &["by-side-effect", "exact"])?,
                    by_side_effect: item.flag("by-side-effect", false)?,
                    exact: item.flag("exact", exact)?,
                })
            };
            list.into_iter().flat_map(Yaml::items).map(marker).collect::<Result<Vec<_>, String>>()
        };
        let mut taint = Taint {
            sources: markers(Some(rule.require("pattern-sources")?), false)?,
            sanitizers: markers(rule.get("pattern-sanitizers")?, false)?,
            sinks: markers(Some(rule.require("pattern-sinks")?), true)?,
            ..Taint::default()
        };
        for item in rule.get("pattern-propagators")?.into_iter().flat_map(Yaml::items) {
            let formula = self.formula_in(item, &["from", "to"])?;
            taint.propagators.push((
                formula,
                name(item.require("from")?)?,
                name(item.require("to")?)?,
            ));
        }
        Ok(taint)
    }
}

fn regex(entry: Yaml, compile: fn(&str) -> Result<Regex, String>) -> Result<Regex, String> {
    compile(entry.string()?).map_err(|why| entry.error(why))
}

fn name(entry: Yaml) -> Result<&'static str, String> {
    match as_hole(entry.string()?) {
        Some(Hole::Metavariable(name, _) | Hole::Ellipsis(Some(name))) => Ok(name),
        _ => Err(entry.error(format!("`{}` must be a metavariable, such as `$X`", entry.key))),
    }
}

fn comparison(entry: Yaml) -> Result<Comparison, String> {
    entry.only(&[&["metavariable", "comparison", "strip"]])?;
    let text = entry.require("comparison")?;
    let python = dialect::all().find(|dialect| dialect.language == Language::Python);
    let parsed = parse::parse(text.string()?, python.expect("it is listed"));
    let expression = parsed.map_err(|why| text.error(why))?.swap_remove(0);
    crate::comparison::validate(&expression).map_err(|why| text.error(why))?;
    Ok(Comparison { expression, strip: entry.flag("strip", false)? })
}
