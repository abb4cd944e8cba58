//! Sequences of statements.
//!
//! An ellipsis may stop inside a nested block: `lock(); ...; sleep();` matches a `sleep()` within a
//! later `if`. So the statements of a scope are taken as one list, in the order of the text.

use std::cell::OnceCell;

use lmp_rule::prelude::*;

use super::{anywhere_in, child, is_expression, lists, matches};
use crate::matching::Match;
use crate::matching::env::{Env, Envs, when};
use crate::read::{Pattern, is_wrapper};

/// A function's body, an arm or a block, with or without braces on either side.
pub fn body(pattern: &Pattern, node: Node, env: &Env) -> Envs {
    let ours = match pattern.class {
        _ if pattern.hole.is_some() => return matches(pattern, node, env),
        Class::Block => pattern.children_in(Field::Item),
        _ => vec![pattern],
    };
    let theirs: Vec<_> = if node.is(Class::Block) { node.items().collect() } else { vec![node] };
    list(&ours, &theirs, env)
}

/// The patterns against all of these sibling statements.
pub fn list(patterns: &[&Pattern], nodes: &[Node], env: &Env) -> Envs {
    match (patterns, nodes) {
        ([only], _) if only.is_ellipsis() => {
            lists::skipping(only, nodes, env).into_iter().collect()
        }
        (_, []) => when(patterns.iter().all(|pattern| pattern.is_ellipsis()), env),
        (_, [first, ..]) => {
            let scope = Statements::from(*first, nodes[nodes.len() - 1]);
            let mut ends = Vec::new();
            scope.run(patterns, 0, 0, env, &mut ends);
            let whole = ends.into_iter().filter(|end| end.next == scope.0.len());
            let mut envs: Envs = whole.map(|end| end.env).collect();
            envs.dedup();
            envs
        }
    }
}

/// Some siblings and the statements within them, in order.
pub struct Statements(&'static [Node]);

/// A way to match: the index of the statement after it, and the offset where it ends.
struct End {
    next: usize,
    offset: u32,
    env: Env,
}

impl Statements {
    fn from(first: Node, last: Node) -> Self {
        let all = all_statements(first.file());
        let start = all.partition_point(|node| *node < first);
        let end = all.partition_point(|node| *node <= last || last.contains(*node));
        Self(&all[start..end])
    }

    /// Every run of statements below `root` that the patterns match.
    pub fn search(patterns: &[Pattern], root: Node) -> Vec<Match> {
        let patterns: Vec<_> = patterns.iter().collect();
        let mut found = Vec::new();
        for holder in [root].into_iter().chain(root.find(HOLDERS)) {
            let own: Vec<_> = statements_of(holder).collect();
            // A leading ellipsis covers every later start.
            let starts = if patterns[0].is_ellipsis() { own.len().min(1) } else { own.len() };
            for &node in &own[..starts] {
                let mut ends = Vec::new();
                Self::from(node, own[own.len() - 1]).run(
                    &patterns,
                    0,
                    0,
                    &Env::default(),
                    &mut ends,
                );
                let start = node.span().start;
                found.extend(ends.into_iter().map(|End { offset, env, .. }| Match {
                    span: Span::new(start, offset.max(start)),
                    node,
                    env,
                }));
            }
        }
        found
    }

    fn run(&self, patterns: &[&Pattern], at: usize, offset: u32, env: &Env, ends: &mut Vec<End>) {
        let Some((first, rest)) = patterns.split_first() else {
            return ends.push(End { next: at, offset, env: env.clone() });
        };
        if first.is_ellipsis() {
            let least = if rest.is_empty() { self.0.len() } else { at };
            for stop in least..=self.0.len() {
                let skipped = self.outermost(at, stop, rest.is_empty() || first.is_named());
                let offset = skipped.last().map_or(offset, |last| last.span().end);
                if let Some(env) = lists::skipping(first, &skipped, env) {
                    self.run(rest, stop, offset, &env, ends);
                }
            }
        } else if let Some(&node) = self.0.get(at) {
            for env in statement(first, node, env) {
                self.run(rest, self.after(at), node.span().end, &env, ends);
            }
        }
    }

    fn after(&self, at: usize) -> usize {
        at + self.0[at..].partition_point(|node| self.0[at].contains(*node))
    }

    /// The statements in `from..to` that are in no other, if they are `wanted` at all.
    fn outermost(&self, from: usize, to: usize, wanted: bool) -> Vec<Node> {
        let next = |at: &usize| Some(self.after(*at)).filter(|next| *next < to);
        let indexes = std::iter::successors((wanted && from < to).then_some(from), next);
        indexes.map(|at| self.0[at]).collect()
    }
}

/// An expression as a statement also matches one that assigns, returns or passes it on.
fn statement(pattern: &Pattern, node: Node, env: &Env) -> Envs {
    let envs = matches(pattern, node, env);
    let is_simple = is_expression(node.class())
        || is_wrapper(node.class(), node.kind()) && !node.is(Class::Export)
        || matches!(node.class(), Class::Return | Class::Binding);
    match pattern.class {
        _ if !envs.is_empty() || pattern.hole.is_some() => envs,
        Class::Return if is_result(node) => child(pattern.child(Field::Value), Some(node), env),
        class if is_simple && is_expression(class) && class != Class::Assignment => {
            anywhere_in(pattern, node, env)
        }
        _ => envs,
    }
}

/// An expression that is a function's body, or in Rust the last of it.
fn is_result(node: Node) -> bool {
    let ends_body = || {
        node.next_sibling().is_none()
            && node.parent().is_some_and(|block| block.field() == Field::Body)
    };
    is_expression(node.class())
        && (node.field() == Field::Body || (node.language() == Language::Rust && ends_body()))
}

const HOLDERS: &[Class] = &[
    Class::Block,
    Class::Case,
    Class::Branch,
    Class::Loop,
    Class::Function,
    Class::Definition,
    Class::Module,
];

fn statements_of(holder: Node) -> impl Iterator<Item = Node> {
    let holds = holder.is(Class::File) || HOLDERS.contains(&holder.class());
    holder.children().filter(move |child| match child.field() {
        Field::Item => holds,
        Field::Body | Field::Then | Field::Else => {
            holds && (!child.is(Class::Block) || holder.is(Class::Case))
        }
        _ => false,
    })
}

fn all_statements(file: File) -> &'static [Node] {
    thread_local!(static ALL: OnceCell<&'static [Node]> = const { OnceCell::new() });
    let find = || {
        let holders = [file.root()].into_iter().chain(file.root().find(HOLDERS));
        let mut all: Vec<_> = holders.flat_map(statements_of).collect();
        all.sort_unstable();
        &*all.leak()
    };
    ALL.with(|all| *all.get_or_init(find))
}
