//! The words without which a rule cannot match, so that most files never start it.

use lmp_rule::prelude::*;

use crate::read::{Clause, Formula, Pattern, Search};

/// One of these occurs in every file that has a finding. Empty if nothing is certain.
pub fn needed(search: &Search) -> Vec<String> {
    let words = match search {
        Search::Formula(formula) => of_formula(formula),
        Search::Taint(taint) => {
            let lists = [&taint.sources, &taint.sinks].into_iter();
            rarest(lists.filter_map(|list| either(list.iter().map(|marker| &marker.formula))))
        }
    };
    words.into_iter().flatten().map(str::to_owned).collect()
}

fn of_formula(formula: &Formula) -> Option<Vec<&str>> {
    match formula {
        Formula::Pattern(patterns) => {
            let name = patterns.iter().filter_map(longest_name).max_by_key(|name| name.len());
            Some(vec![name.or_else(|| patterns.iter().find_map(keyword))?])
        }
        Formula::Regex(_) => None,
        Formula::Either(formulas) => either(formulas.iter()),
        Formula::All(clauses) => rarest(clauses.iter().filter_map(|clause| match clause {
            Clause::Is(formula) | Clause::Inside(formula) => of_formula(formula),
            _ => None,
        })),
    }
}

fn either<'a>(formulas: impl Iterator<Item = &'a Formula>) -> Option<Vec<&'a str>> {
    Some(formulas.map(of_formula).collect::<Option<Vec<_>>>()?.concat())
}

/// Longer words are rarer.
fn rarest<'a>(choices: impl Iterator<Item = Vec<&'a str>>) -> Option<Vec<&'a str>> {
    choices.max_by_key(|words| words.iter().map(|word| word.len()).min())
}

/// An operator that is a word. It is commoner than a name, and better than nothing.
fn keyword(pattern: &Pattern) -> Option<&str> {
    let own = match pattern.class {
        Class::Await => Some("await"),
        Class::Unary => pattern.value().filter(|it| matches!(*it, "delete" | "typeof" | "void")),
        _ => None,
    };
    own.or_else(|| pattern.children.iter().find_map(keyword))
}

/// A name stands in the file even behind an alias, in its import. A string may be put together.
fn longest_name(pattern: &Pattern) -> Option<&str> {
    let own = match pattern.class {
        _ if pattern.hole.is_some() => None,
        Class::Identifier | Class::Import | Class::Pair => pattern.value(),
        _ => None,
    };
    let own = own
        .filter(|value| !value.contains('$'))
        .into_iter()
        .flat_map(|value| value.split(|c: char| !c.is_alphanumeric() && c != '_'));
    own.chain(pattern.children.iter().filter_map(longest_name))
        .filter(|word| !word.is_empty())
        .max_by_key(|word| word.len())
}
