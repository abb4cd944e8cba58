//! Names, member chains and imports.

use lmp_rule::prelude::*;

use super::{child, lists, matches};
use crate::matching::env::{Bound, Env, Envs, then, when};
use crate::matching::meaning;
use crate::read::{Hole, Pattern, as_hole};

/// As it is written, or else by the name that it was imported under.
pub fn name(pattern: &Pattern, node: Node, env: &Env) -> Envs {
    let envs = as_written(pattern, node, env);
    if !envs.is_empty() || !matches!(node.class(), Class::Identifier | Class::Member) {
        return envs;
    }
    let mut ours = Vec::new();
    // Resolving costs a call to the host, and an alias renames only the start of a chain.
    let could_match = segments(pattern, &mut ours)
        && !ours[0].starts_with('$')
        && node.field() != Field::Property
        && (node.is(Class::Identifier)
            || ours
                .last()
                .is_some_and(|last| last.starts_with('$') || Some(*last) == node.value()));
    let Some(theirs) = could_match.then(|| meaning::imported_name(node)).flatten() else {
        return envs;
    };
    let theirs: Vec<&str> = theirs.iter().map(String::as_str).collect();
    path(&ours, &theirs, node, env).filter(|_| ours.len() == theirs.len()).into_iter().collect()
}

fn as_written(pattern: &Pattern, node: Node, env: &Env) -> Envs {
    let (object, property) = (pattern.child(Field::Object), pattern.child(Field::Property));
    let computed = pattern.flags.contains(Flags::COMPUTED);
    if let Some(object) = object.filter(|_| !computed && property.is_some_and(Pattern::is_ellipsis))
    {
        let chain = std::iter::successors(Some(node), |link| match link.class() {
            Class::Member => link.child(Field::Object),
            Class::Call => link
                .child(Field::Callee)
                .filter(|callee| callee.is(Class::Member))?
                .child(Field::Object),
            Class::Await | Class::Shortcut => link.child(Field::Value),
            _ => None,
        });
        return chain.flat_map(|link| matches(object, link, env)).collect();
    }
    match (pattern.class, node.class()) {
        (Class::Identifier, Class::Identifier) => when(pattern.value() == node.value(), env),
        (Class::Member, Class::Member)
            if computed == node.has(Flags::COMPUTED) && pattern.kind == node.kind() =>
        {
            let envs = child(property, node.child(Field::Property), env);
            then(envs, &mut |env| child(object, node.child(Field::Object), env))
        }
        _ => Vec::new(),
    }
}

/// Fills in `a`, `$B`, `c` for `a.$B.c`. False if the pattern is not such a chain.
fn segments<'a>(pattern: &'a Pattern, found: &mut Vec<&'a str>) -> bool {
    match (&pattern.hole, pattern.class) {
        (Some(Hole::Metavariable(name, None)), _) => found.push(name),
        (None, Class::Identifier) => found.extend(pattern.value()),
        (None, Class::Member) if !pattern.flags.contains(Flags::COMPUTED) => {
            return pattern.children.iter().all(|part| segments(part, found)) && !found.is_empty();
        }
        _ => return false,
    }
    !found.is_empty()
}

/// `ours` against the start of `theirs`.
fn path(ours: &[&str], theirs: &[&str], node: Node, env: &Env) -> Option<Env> {
    let mut pairs = ours.iter().zip(theirs.get(..ours.len())?);
    pairs.try_fold(env.clone(), |env, (ours, theirs)| match as_hole(ours) {
        Some(Hole::Metavariable(name, _)) => env.with(name, Bound::text_of(node, theirs)),
        Some(_) => Some(env),
        None => (ours == theirs).then_some(env),
    })
}

/// `import a` also matches `import a.b` and `from a import b`.
pub fn import(pattern: &Pattern, node: Node, env: &Env) -> Envs {
    let (ours, theirs) = (pattern.value().unwrap_or_default(), node.value().unwrap_or_default());
    let names = pattern.children_in(Field::Item);
    let split =
        |module| str::split(module, ['.', ':']).filter(|s| !s.is_empty()).collect::<Vec<_>>();
    let is_dotted = !node.language().is_ecmascript() && node.language() != Language::Go;
    let module = match as_hole(ours) {
        _ if pattern.kind != node.kind() && !is_dotted => None,
        None if is_dotted => {
            let (ours, theirs) = (split(ours), split(theirs));
            path(&ours, &theirs, node, env)
                .filter(|_| names.is_empty() || ours.len() == theirs.len())
        }
        _ => path(&[ours], &[theirs], node, env),
    };
    // Every import has a local name, which counts only where the pattern spells it out.
    let alias = pattern.child(Field::Name).filter(|name| match name.hole {
        Some(Hole::Metavariable(name, _)) => !ours.contains(name),
        _ => !ours.contains(name.value().unwrap_or_default()),
    });
    let envs = then(module, &mut |env| child(alias, node.child(Field::Name), env));
    then(envs, &mut |env| lists::among(&names, &node.items().collect::<Vec<_>>(), env, true))
}

pub fn imported_name(pattern: &Pattern, node: Node, env: &Env) -> Envs {
    let (ours, theirs) = (pattern.value().unwrap_or_default(), node.value().unwrap_or_default());
    let local = pattern.child(Field::Name).filter(|name| name.value() != pattern.value());
    then(path(&[ours], &[theirs], node, env), &mut |env| child(local, node.child(Field::Name), env))
}
