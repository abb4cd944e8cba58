//! Finds the nodes that trigger a rule.

use crate::limits::MAX_ALIAS_HOPS;
use crate::{Class, Field, Flags, Kind, NodeId, Tree};

/// Conditions on a node, all of which must hold. An empty list or a zero sets none.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Selector {
    /// The node has one of these kinds or one of `classes`. With neither, it is the root.
    pub kinds: Vec<u16>,
    pub classes: Vec<u8>,
    /// Its value is one of these or, for a call, macro or attribute, an alias of one.
    pub names: Vec<String>,
    pub with_flags: u32,
    pub without_flags: u32,
    pub min_lines: u32,
    /// At least `min_inside` nodes below it have one of these classes.
    pub inside: Vec<u8>,
    pub min_inside: u32,
}

impl Tree {
    /// Appends the nodes that match, in order.
    pub fn select(&self, selector: &Selector, out: &mut Vec<NodeId>) {
        // Searching the text for a few names is quicker than collecting its aliases.
        let occurs = |name: &String| {
            let finder = memchr::memmem::Finder::new(name);
            finder
                .find(self.source().as_bytes())
                .or_else(|| finder.find(self.parts.decoded.as_bytes()))
                .is_some()
        };
        if matches!(selector.names.len(), 1..=8) && !selector.names.iter().any(occurs) {
            return;
        }
        let mut found = Vec::new();
        let (with, without) = (Flags(selector.with_flags), Flags(selector.without_flags));
        let min_inside = if selector.inside.is_empty() { 0 } else { selector.min_inside };
        let mut aliases = None;
        let mut consider = |id: NodeId| {
            let node = self.node(id);
            if node.flags().contains(with)
                && !node.has(without)
                && node.end - id > min_inside
                && self.is_named(id, &selector.names, &mut aliases)
                && self.spans_lines(id, selector.min_lines)
            {
                found.push(id);
            }
        };
        for &class in &selector.classes {
            self.of_class(Class(class)).for_each(&mut consider);
        }
        for &kind in &selector.kinds {
            self.of_kind(Kind(kind)).for_each(&mut consider);
        }
        match selector.classes.len() + selector.kinds.len() {
            0 => consider(0),
            1 => {}
            _ => {
                found.sort_unstable();
                found.dedup();
            }
        }
        if !found.is_empty() && min_inside > 0 {
            self.keep_those_holding(&mut found, &selector.inside, min_inside as usize);
        }
        out.append(&mut found);
    }

    fn spans_lines(&self, id: NodeId, lines: u32) -> bool {
        let span = self.span(id);
        let breaks = match self.source().as_bytes().get(span.range()) {
            _ if lines <= 1 || span.len() < lines - 1 => return lines <= 1,
            // Counting is quicker than indexing the file's lines, unless long nodes nest.
            Some(short) if short.len() <= 8192 => memchr::memchr_iter(b'\n', short).count() as u32,
            _ => self.line(span.end) - self.line(span.start),
        };
        breaks >= lines - 1
    }

    fn keep_those_holding(&self, found: &mut Vec<NodeId>, classes: &[u8], least: usize) {
        let mut inside: Vec<NodeId> =
            classes.iter().flat_map(|&class| self.of_class(Class(class))).collect();
        if inside.len() < least {
            return found.clear();
        }
        inside.sort_unstable();
        found.retain(|&id| {
            let first = inside.partition_point(|&other| other <= id);
            inside.get(first + least - 1).is_some_and(|&last| last < self.node(id).end)
        });
    }

    fn is_named<'t>(
        &'t self,
        id: NodeId,
        names: &[String],
        aliases: &mut Option<Vec<&'t str>>,
    ) -> bool {
        if names.is_empty() {
            return true;
        }
        let calls = matches!(self.node(id).class(), Class::Call | Class::Macro | Class::Attribute);
        let Some(value) = self.value(id) else {
            // `getattr(os, "system")(…)` has no name of its own.
            let callee = self.child(id, Field::Callee).filter(|_| calls);
            let original = callee.and_then(|callee| self.value(self.alias_source(callee)?));
            return original.is_some_and(|original| names.iter().any(|name| name == original));
        };
        let is_wanted = |written: &str| names.iter().any(|name| name == written);
        // Resolving needs the file's scopes, so it waits for a name that may be an alias.
        is_wanted(value)
            || (calls
                && aliases
                    .get_or_insert_with(|| self.aliases_of(names))
                    .binary_search(&value)
                    .is_ok()
                && is_wanted(last_segment(&self.resolve(id).name)))
    }

    /// Every local name that stands for one of `names` in some scope, sorted.
    fn aliases_of(&self, names: &[String]) -> Vec<&str> {
        let aliases = self.aliases.get_or_init(|| self.collect_aliases());
        let mut known: Vec<&str> = Vec::new();
        for _ in 0..MAX_ALIAS_HOPS {
            let stands_for = |alias: &&Alias| {
                let original = self.value(alias.original).map(last_segment).unwrap_or_default();
                names.iter().any(|name| name == original) || known.binary_search(&original).is_ok()
            };
            let mut next: Vec<&str> = aliases
                .iter()
                .filter(stands_for)
                .filter_map(|alias| self.value(alias.local))
                .collect();
            next.sort_unstable();
            next.dedup();
            if next.len() == known.len() {
                break;
            }
            known = next;
        }
        known
    }

    fn collect_aliases(&self) -> Vec<Alias> {
        let mut aliases = Vec::new();
        let mut add = |local: Option<NodeId>, original: Option<NodeId>| {
            if let (Some(local), Some(original)) = (local, original)
                && self.node(local).class() == Class::Identifier
                && self.value(local) != self.value(original)
            {
                aliases.push(Alias { local, original });
            }
        };
        for id in self.of_class(Class::ImportedName) {
            let whole_module = matches!(self.value(id), Some("default" | "*"));
            add(
                self.child(id, Field::Name),
                Some(if whole_module { self.node(id).parent } else { id }),
            );
        }
        for id in self.of_class(Class::Import) {
            add(self.child(id, Field::Name), Some(id));
        }
        let source = |id, field| self.child(id, field).and_then(|value| self.alias_source(value));
        for id in self.of_class(Class::Binding) {
            add(self.child(id, Field::Name), source(id, Field::Value));
        }
        for id in self.of_class(Class::Assignment) {
            add(self.child(id, Field::Left), source(id, Field::Right));
        }
        for pattern in self.of_kind(Kind::ObjectPattern) {
            for pair in self.children(pattern) {
                let value = self.child(pair, Field::Value);
                add(value.map(|value| self.child(value, Field::Left).unwrap_or(value)), Some(pair));
            }
        }
        aliases
    }

    /// The node whose value ends the name that an expression may resolve to.
    fn alias_source(&self, expression: NodeId) -> Option<NodeId> {
        let id = self.parts.unwrapped(expression);
        match self.node(id).class() {
            Class::Identifier | Class::Member => Some(id),
            Class::Call if let Some(function) = self.grammar.wrapped(self, id) => {
                Some(self.parts.unwrapped(function))
            }
            Class::Call if let Some((_, name)) = self.grammar.reflected(self, id) => Some(name),
            _ => self.loaded_module(id),
        }
    }
}

/// A name that is declared to stand for another.
pub(crate) struct Alias {
    local: NodeId,
    original: NodeId,
}

fn last_segment(name: &str) -> &str {
    let start = name.bytes().rposition(|byte| matches!(byte, b'.' | b':'));
    start.map_or(name, |separator| &name[separator + 1..])
}
