//! What the metavariables of a match stand for.

use lmp_rule::prelude::*;

use crate::read::metavariable;

#[derive(Clone, Default, PartialEq)]
pub struct Env(Vec<(&'static str, Bound)>);

/// All the ways in which something matches.
pub type Envs = Vec<Env>;

#[derive(Clone, Copy, PartialEq)]
pub struct Bound {
    pub span: Span,
    /// None for a list, or for part of a string or of a name.
    pub node: Option<Node>,
    /// Where it differs from the span's: a constant's value, or a name behind an alias.
    pub text: Option<&'static str>,
}

impl Bound {
    pub fn node(node: Node) -> Self {
        Self { span: node.span(), node: Some(node), text: None }
    }

    pub fn nodes(nodes: &[Node]) -> Self {
        let span =
            nodes.first().zip(nodes.last()).map(|(a, b)| Span::new(a.span().start, b.span().end));
        Self { span: span.unwrap_or(Span::new(0, 0)), node: None, text: None }
    }

    /// `text`, which is part of `node` or what it stands for.
    pub fn text_of(node: Node, text: &str) -> Self {
        let start = node.text().find(text).map(|at| node.span().start + at as u32);
        let span = start.map_or(node.span(), |start| Span::new(start, start + text.len() as u32));
        Self { span, node: None, text: Some(text.to_owned().leak()) }
    }

    pub fn text(&self) -> &'static str {
        self.text.unwrap_or_else(|| self.span.text())
    }

    fn is_same(&self, other: &Self) -> bool {
        self == other
            || self.text() == other.text()
            || self
                .node
                .zip(other.node)
                .is_some_and(|(a, b)| a.class() == b.class() && a.shape() == b.shape())
    }
}

impl Env {
    pub fn get(&self, name: &str) -> Option<&Bound> {
        self.0.iter().find(|(known, _)| *known == name).map(|(_, bound)| bound)
    }

    /// None if the name already stands for something else. `$_` stands for nothing.
    pub fn with(&self, name: &'static str, bound: Bound) -> Option<Self> {
        let mut env = self.clone();
        match self.get(name) {
            _ if name == "$_" || name == "$..._" => {}
            Some(known) if !known.is_same(&bound) => return None,
            Some(_) => {}
            None => env.0.push((name, bound)),
        }
        Some(env)
    }

    pub fn merged(&self, other: &Self) -> Option<Self> {
        other.0.iter().try_fold(self.clone(), |env, (name, bound)| env.with(name, *bound))
    }

    /// A message or a fix, with the code in place of its metavariables.
    pub fn fill(&self, template: &str) -> String {
        let (mut out, mut rest) = (String::new(), template);
        while let Some(at) = rest.find('$') {
            out.push_str(&rest[..at]);
            rest = &rest[at..];
            let names = self.0.iter().filter(|(name, _)| rest.starts_with(name));
            let (length, text) = match names.max_by_key(|(name, _)| name.len()) {
                Some((name, bound)) => (name.len(), bound.text()),
                None => metavariable(rest).map_or((1, "$"), |length| (length, &rest[..length])),
            };
            out.push_str(text);
            rest = &rest[length..];
        }
        out + rest
    }
}

/// Goes on from each of `envs`.
pub fn then(envs: impl IntoIterator<Item = Env>, next: &mut dyn FnMut(&Env) -> Envs) -> Envs {
    let mut all: Envs = envs.into_iter().flat_map(|env| next(&env)).collect();
    all.dedup();
    all
}

pub fn when(holds: bool, env: &Env) -> Envs {
    if holds { vec![env.clone()] } else { Vec::new() }
}
