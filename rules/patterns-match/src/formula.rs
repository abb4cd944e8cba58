//! Combines the places where patterns match, as `patterns` and `pattern-either` say.

use lmp_rule::prelude::*;

use crate::comparison;
use crate::matching::meaning::{self, Constant};
use crate::matching::{self, Bound, Env};
use crate::read::{Clause, Condition, Formula};
use crate::regex::{Found, Regex};

#[derive(Clone)]
pub struct Place {
    pub span: Span,
    /// None for text that a regular expression found.
    pub node: Option<Node>,
    pub env: Env,
    /// It came from `pattern-inside`, and so only narrows others.
    surrounds: bool,
}

impl Place {
    pub fn whole(file: File) -> Self {
        Self::of(&Bound { span: file.span(), node: Some(file.root()), text: None }, Env::default())
    }

    fn of(bound: &Bound, env: Env) -> Self {
        Self { span: bound.span, node: bound.node, env, surrounds: false }
    }

    fn agrees_with(&self, other: &Self) -> bool {
        self.env.merged(&other.env).is_some()
    }
}

pub fn within(inner: Span, outer: Span) -> bool {
    outer.start <= inner.start && inner.end <= outer.end
}

/// Where the formula holds within `scope`.
pub fn places(formula: &Formula, scope: &Place) -> Vec<Place> {
    match formula {
        Formula::Pattern(patterns) => {
            let root = scope.node.or(File::current().map(File::root));
            let found = root.into_iter().flat_map(|root| matching::search(patterns, root));
            let found =
                found.filter(|found| scope.node.is_some() || within(found.span, scope.span));
            found
                .map(|m| Place { span: m.span, node: Some(m.node), env: m.env, surrounds: false })
                .collect()
        }
        Formula::Regex(regex) => text_places(regex, scope),
        Formula::Either(formulas) => {
            formulas.iter().flat_map(|formula| places(formula, scope)).collect()
        }
        Formula::All(clauses) => all(clauses, scope),
    }
}

fn text_places(regex: &Regex, scope: &Place) -> Vec<Place> {
    let place = |found: Found| {
        let span = shifted(&found.range, scope.span);
        let env = with_groups(&found, scope.span, &Env::default())?;
        Some(Place { span, node: None, env, surrounds: false })
    };
    regex
        .find_all(scope.span.text())
        .filter(|found| !found.range.is_empty())
        .filter_map(place)
        .collect()
}

fn shifted(range: &std::ops::Range<usize>, by: Span) -> Span {
    Span::new(by.start + range.start as u32, by.start + range.end as u32)
}

/// Named groups are metavariables, and so are numbered ones where the number is free.
fn with_groups(found: &Found, searched: Span, env: &Env) -> Option<Env> {
    found.groups.iter().try_fold(env.clone(), |env, (name, range)| {
        let bound = Bound { span: shifted(range, searched), node: None, text: None };
        let is_number = name.starts_with(|c: char| c.is_ascii_digit());
        env.with(["$", name].concat().leak(), bound).or(is_number.then_some(env))
    })
}

/// The order of the clauses does not matter: what must hold comes first, then what must not, then the
/// conditions, then the focus.
fn all(clauses: &[Clause], scope: &Place) -> Vec<Place> {
    let mut kept: Option<Vec<Place>> = None;
    for clause in clauses {
        let (Clause::Is(formula) | Clause::Inside(formula)) = clause else { continue };
        if kept.as_ref().is_some_and(Vec::is_empty) {
            break;
        }
        let mut found = places(formula, scope);
        found.iter_mut().for_each(|place| place.surrounds |= matches!(clause, Clause::Inside(_)));
        kept = Some(match kept {
            Some(kept) => [inside(&kept, &found), inside(&found, &kept)].concat(),
            None => found,
        });
    }
    let mut kept = kept.unwrap_or_else(|| vec![scope.clone()]);
    for clause in clauses {
        let (found, rules_out): (_, fn(Span, Span) -> bool) = match clause {
            _ if kept.is_empty() => break,
            Clause::Not(formula) => (places(formula, scope), |ours, theirs| ours == theirs),
            Clause::NotInside(formula) => (places(formula, scope), within),
            Clause::NotRegex(regex) => {
                (text_places(regex, scope), |a, b| within(a, b) || within(b, a))
            }
            _ => continue,
        };
        kept.retain(|place| {
            !found.iter().any(|other| rules_out(place.span, other.span) && place.agrees_with(other))
        });
    }
    for clause in clauses {
        match clause {
            Clause::Where(name, condition) => {
                kept = kept
                    .into_iter()
                    .filter_map(|place| satisfying(place, name, condition))
                    .collect();
            }
            Clause::Comparison(comparison) => {
                kept.retain(|place| comparison::holds(comparison, &place.env))
            }
            _ => {}
        }
    }
    for clause in clauses {
        let Clause::Focus(names) = clause else { continue };
        let focus = |place: &Place, name| Some(Place::of(place.env.get(name)?, place.env.clone()));
        kept = kept
            .iter()
            .flat_map(|place| names.iter().filter_map(|name| focus(place, name)))
            .collect();
    }
    kept
}

/// Those of `inner` that lie within one of `outer` whose metavariables agree, with these added.
fn inside(inner: &[Place], outer: &[Place]) -> Vec<Place> {
    let mut kept: Vec<Place> = Vec::new();
    for place in inner {
        let around = outer.iter().filter(|other| {
            within(place.span, other.span) && (!place.surrounds || other.surrounds)
        });
        let mut envs: Vec<_> = around.filter_map(|other| place.env.merged(&other.env)).collect();
        envs.dedup();
        kept.extend(envs.into_iter().map(|env| Place { env, ..place.clone() }));
    }
    kept
}

fn satisfying(place: Place, name: &str, condition: &Condition) -> Option<Place> {
    let bound = place.env.get(name)?;
    let env = match condition {
        Condition::Regex(regex, as_constant) => {
            let constant = bound.node.filter(|_| *as_constant).and_then(meaning::constant);
            let text = if let Some(Constant::Text(text)) = &constant { text } else { bound.text() };
            let found = regex.find_all(text).next()?;
            match text == bound.span.text() {
                true => with_groups(&found, bound.span, &place.env)?,
                false => place.env.clone(),
            }
        }
        Condition::Formula(formula) => {
            let found = places(formula, &Place::of(bound, Env::default()));
            found.iter().find_map(|inner| place.env.merged(&inner.env))?
        }
        Condition::Type(wanted) => {
            let types = meaning::type_names(bound.node?);
            wanted
                .iter()
                .any(|name| types.contains(&name.replace(' ', "")))
                .then(|| place.env.clone())?
        }
    };
    Some(Place { env, ..place })
}
