//! Lists of patterns against lists of nodes.

use lmp_rule::prelude::*;

use super::matches;
use crate::matching::env::{Bound, Env, Envs, then, when};
use crate::read::{Hole, Pattern};

/// What an ellipsis skips is bound to its name, if it has one.
pub fn skipping(ellipsis: &Pattern, skipped: &[Node], env: &Env) -> Option<Env> {
    match ellipsis.hole {
        Some(Hole::Ellipsis(Some(name))) => env.with(name, Bound::nodes(skipped)),
        _ => Some(env.clone()),
    }
}

pub fn in_order(patterns: &[&Pattern], nodes: &[Node], env: &Env) -> Envs {
    let Some((first, rest)) = patterns.split_first() else { return when(nodes.is_empty(), env) };
    if !first.is_ellipsis() {
        let Some((node, later)) = nodes.split_first() else { return Vec::new() };
        return then(matches(first, *node, env), &mut |env| in_order(rest, later, env));
    }
    let least = if rest.is_empty() { nodes.len() } else { 0 };
    let after = |count| {
        then(skipping(first, &nodes[..count], env), &mut |env| in_order(rest, &nodes[count..], env))
    };
    (least..=nodes.len()).flat_map(after).collect()
}

/// In any order. Nodes may be left over if there is an ellipsis, or the list is `open` anyway.
pub fn among(patterns: &[&Pattern], nodes: &[Node], env: &Env, open: bool) -> Envs {
    let (ellipses, wanted): (Vec<&Pattern>, Vec<_>) =
        patterns.iter().partition(|p| p.is_ellipsis());
    take(&wanted, nodes, env, &|left, env| match ellipses.first() {
        Some(ellipsis) => skipping(ellipsis, left, env).into_iter().collect(),
        None => when(open || left.is_empty(), env),
    })
}

/// Keyword arguments in any order, and the rest in theirs.
pub fn arguments(patterns: &[&Pattern], nodes: &[Node], env: &Env) -> Envs {
    let is_keyword = |pattern: &&Pattern| pattern.class == Class::Pair && pattern.hole.is_none();
    let (keywords, positional): (Vec<_>, Vec<_>) = patterns.iter().copied().partition(is_keyword);
    take(&keywords, nodes, env, &|left, env| in_order(&positional, left, env))
}

/// Gives each pattern a node of its own, and the nodes that are left to `finish`.
fn take(
    patterns: &[&Pattern],
    nodes: &[Node],
    env: &Env,
    finish: &dyn Fn(&[Node], &Env) -> Envs,
) -> Envs {
    let Some((first, rest)) = patterns.split_first() else { return finish(nodes, env) };
    let with = |at: usize| {
        then(matches(first, nodes[at], env), &mut |env| {
            take(rest, &[&nodes[..at], &nodes[at + 1..]].concat(), env, finish)
        })
    };
    (0..nodes.len()).flat_map(with).collect()
}
