//! Which declaration a name refers to, worked out from the flat tree alone.

use rustc_hash::FxHashSet;

use crate::names::{Around, Namespace, Opens, Visibility};
use crate::{Class, Field, Flags, Kind, NodeId, Tree};

#[derive(Clone, Copy)]
pub(crate) struct Declaration {
    /// The declaring identifier.
    pub name: NodeId,
    /// No other declaration or assignment gives the name another value.
    pub fixed: bool,
    /// The value of a variable that is declared without one, and assigned to.
    pub assigned: Option<NodeId>,
}

pub(crate) struct Scopes {
    /// Sorted by key, then from the widest range to the narrowest.
    entries: Vec<Entry>,
    /// For each node, the scopes that it lies in.
    around: Vec<Around>,
}

struct Entry {
    key: Key,
    /// The nodes that can see the name.
    from: NodeId,
    to: NodeId,
    /// The nearest earlier entry for the name whose range goes on after this one's.
    outer: Option<usize>,
    /// The class whose own statements alone can see the name.
    class: Option<NodeId>,
    declaration: Declaration,
}

/// Sorting hashes is much quicker than sorting names. At 128 bits, no two names share one.
type Key = (u128, Namespace);

impl Scopes {
    pub fn new(tree: &Tree) -> Self {
        let mut scopes = Self { entries: Vec::new(), around: surroundings(tree) };
        let outer_names = scopes.outer_names(tree);
        for id in tree.of_class(Class::Identifier).filter(|&id| tree.node(id).has(Flags::DECLARES))
        {
            let Some(name) = tree.value(id) else { continue };
            let holder = scopes.holder(id);
            let Visibility { scope, from, to, is_shallow } =
                tree.grammar.visibility(tree, holder, &scopes.around);
            if outer_names.contains(&(scope, name)) {
                continue;
            }
            let declaration = Declaration { name: id, fixed: true, assigned: None };
            for &namespace in tree.grammar.declared_in(tree, holder) {
                let (key, class) = (key(name, namespace), is_shallow.then_some(scope));
                scopes.entries.push(Entry { key, from, to, outer: None, class, declaration });
            }
        }
        scopes.link(tree);
        scopes.note_assignments(tree);
        scopes
    }

    /// The declaration of `name` that is in sight at a node.
    pub fn lookup(&self, name: &str, namespace: Namespace, at: NodeId) -> Option<Declaration> {
        self.find(name, namespace, at).map(|index| self.entries[index].declaration)
    }

    /// The declaration, parameter, clause or statement that a declaring identifier belongs to.
    pub fn holder(&self, name: NodeId) -> NodeId {
        self.around[name as usize].holder
    }

    fn find(&self, name: &str, namespace: Namespace, at: NodeId) -> Option<usize> {
        let key = key(name, namespace);
        let last = self.entries.partition_point(|entry| (entry.key, entry.from) <= (key, at));
        let mut index = last.checked_sub(1).filter(|&index| self.entries[index].key == key)?;
        let function = self.around[at as usize].function;
        while let entry = &self.entries[index]
            && (at >= entry.to || entry.class.is_some_and(|class| class != function))
        {
            index = entry.outer?;
        }
        Some(index)
    }

    fn note_assignments(&mut self, tree: &Tree) {
        for assignment in tree.of_class(Class::Assignment) {
            let target = tree.child(assignment, Field::Left).filter(|&id| {
                tree.node(id).class() == Class::Identifier && !tree.node(id).has(Flags::DECLARES)
            });
            let Some(index) =
                target.and_then(|id| self.find(tree.value(id)?, Namespace::Value, id))
            else {
                continue;
            };
            let holder = self.holder(self.entries[index].declaration.name);
            let declaration = &mut self.entries[index].declaration;
            let is_first = declaration.assigned.is_none()
                && tree.value(assignment) == Some("=")
                && tree.node(holder).class() == Class::Binding
                && tree.child(holder, Field::Value).is_none()
                && tree.node(tree.node(holder).parent).field() != Field::Left;
            declaration.fixed &= is_first;
            declaration.assigned = tree.child(assignment, Field::Right);
        }
    }

    fn link(&mut self, tree: &Tree) {
        // Of a scope's declarations of one name, an import says the most: `except ImportError`
        // commonly assigns `None` to it.
        let is_import = |entry: &Entry| {
            matches!(
                tree.parent_node(entry.declaration.name).class(),
                Class::Import | Class::ImportedName
            )
        };
        self.entries.sort_by_key(|entry| (entry.key, entry.from, !entry.to, !is_import(entry)));
        self.entries.dedup_by(|later, first| {
            let same = (later.key, later.from, later.to) == (first.key, first.from, first.to);
            first.declaration.fixed &= !same;
            same
        });
        for index in 1..self.entries.len() {
            let Entry { key, to, class, .. } = self.entries[index];
            let mut outer = Some(index - 1).filter(|&previous| self.entries[previous].key == key);
            // A class's names hide nothing from its methods, so what it shadows stays linked.
            while let Some(hidden) = outer.map(|outer| &self.entries[outer])
                && (hidden.to < to || (hidden.to == to && class.is_none()))
            {
                outer = hidden.outer;
            }
            self.entries[index].outer = outer;
        }
    }

    /// The names that each function says are `global` or `nonlocal`.
    fn outer_names<'t>(&self, tree: &'t Tree) -> FxHashSet<(NodeId, &'t str)> {
        let statements = tree.of_kind(Kind::Global).chain(tree.of_kind(Kind::Nonlocal));
        statements
            .flat_map(|statement| tree.children(statement))
            .filter_map(|name| Some((self.around[name as usize].function, tree.value(name)?)))
            .filter(|&(function, _)| function != 0)
            .collect()
    }
}

fn key(name: &str, namespace: Namespace) -> Key {
    (xxhash_rust::xxh3::xxh3_128(name.as_bytes()), namespace)
}

fn surroundings(tree: &Tree) -> Vec<Around> {
    let mut all = vec![Around::default(); tree.len()];
    for id in 1..tree.len() as NodeId {
        let node = tree.node(id);
        let (scope, parent) = (node.parent, tree.node(node.parent));
        let mut around = Around { body: 0, ..all[scope as usize] };
        if !matches!(
            parent.class(),
            Class::Pattern | Class::Pair | Class::Spread | Class::Array | Class::Unary
        ) {
            around.holder = scope;
        }
        match tree.grammar.opens(parent, node) {
            Opens::Nothing => {}
            Opens::Block => around.block = scope,
            Opens::Function => (around.block, around.function) = (scope, scope),
            Opens::Body => {
                around.function = scope;
                if all[scope as usize].body == 0 {
                    all[scope as usize].body = id;
                }
            }
        }
        all[id as usize] = around;
    }
    all
}
