//! Scopes and variables.

use lmp_rule::prelude::*;

use super::Runner;
use crate::outline::Dialect;
use crate::syntax::{Module, Syn};
use crate::term::{Op, Term, blend, hash_text};

pub struct Scope {
    pub parent: Option<u32>,
    pub module: &'static Module,
    /// The object whose method this is, or, in an object's own scope, its class.
    pub this: Option<Term>,
    /// How many undecided branches were open where it began.
    pub forks: usize,
}

/// A function, class or not yet evaluated constant, with what it closes over.
#[derive(Clone, Copy)]
pub struct Definition {
    pub node: Syn,
    pub scope: u32,
    pub this: Option<Term>,
}

/// All variables, by the hash of their scope and name. What a test does to older scopes is undone
/// after it, so that no test's checks depend on the tests before it.
#[derive(Default)]
pub struct Variables {
    slots: Vec<(u64, Option<Term>)>,
    used: usize,
    protected: u32,
    undo: Vec<(u64, Option<Term>)>,
}

impl Variables {
    fn position(&self, key: u64) -> usize {
        let mask = self.slots.len().saturating_sub(1);
        let mut at = key as usize & mask;
        while self.slots.get(at).is_some_and(|slot| slot.0 != key && slot.0 != 0) {
            at = (at + 1) & mask;
        }
        at
    }

    pub fn get(&self, scope: u32, name: u64) -> Option<Term> {
        self.slots.get(self.position(blend(name, scope.into())))?.1
    }

    pub fn set(&mut self, scope: u32, name: u64, value: Term) {
        if self.used * 2 >= self.slots.len() {
            let size = (self.slots.len() * 2).max(256);
            for slot in std::mem::replace(&mut self.slots, vec![(0, None); size]) {
                let at = self.position(slot.0);
                self.slots[at] = slot;
            }
        }
        let key = blend(name, scope.into());
        let at = self.position(key);
        self.used += usize::from(self.slots[at].0 == 0);
        if scope < self.protected {
            self.undo.push((key, self.slots[at].1));
        }
        self.slots[at] = (key, Some(value));
    }

    /// Undoes what was done since the last call, and from now on protects the first `scopes`.
    pub fn restore(&mut self, scopes: u32) {
        while let Some(slot) = self.undo.pop() {
            let at = self.position(slot.0);
            self.slots[at] = slot;
        }
        self.protected = scopes;
    }
}

/// The text of a closure that stands for a constant, to be evaluated when it is first used.
pub const LAZY: &str = "=";

impl Runner<'_> {
    pub(super) fn new_scope(&mut self, parent: u32) -> u32 {
        let module = self.scopes[parent as usize].module;
        self.scopes.push(Scope {
            parent: Some(parent),
            module,
            this: None,
            forks: self.open_forks(),
        });
        self.scopes.len() as u32 - 1
    }

    pub(super) fn close_over(
        &mut self,
        op: Op,
        text: &'static str,
        definition: Definition,
    ) -> Term {
        self.definitions.push(definition);
        Term::new(op, text, &[]).in_slot(self.definitions.len() - 1)
    }

    pub(super) fn definition(&self, term: Term) -> Option<Definition> {
        matches!(term.op, Op::Closure | Op::Class).then(|| self.definitions[term.slot as usize])
    }

    pub(super) fn identifier(&mut self, node: Syn, scope: u32) -> Term {
        let name = node.value();
        if let Some(value) = self.lookup(name, node.key(), scope) {
            return value;
        }
        match name {
            "undefined" | "None" => Term::null(),
            "this" | "self" | "cls" => self.this(scope).unwrap_or_else(|| Term::name("self")),
            _ if matches!(node.dialect(), Dialect::Java | Dialect::CSharp)
                && node.field() != Field::Callee =>
            {
                self.class_named(name, scope)
            }
            _ => Term::name(name),
        }
    }

    pub(super) fn this(&self, scope: u32) -> Option<Term> {
        self.outwards(scope).find_map(|at| self.scopes[at as usize].this)
    }

    fn outwards(&self, scope: u32) -> impl Iterator<Item = u32> {
        std::iter::successors(Some(scope), |&at| self.scopes[at as usize].parent)
    }

    pub(super) fn lookup(&mut self, name: &'static str, key: u64, scope: u32) -> Option<Term> {
        let mut next = Some(scope);
        while let Some(at) = next {
            let Scope { parent, module, this, .. } = self.scopes[at as usize];
            let others = self.wildcards.iter().filter(|pair| parent.is_none() && pair.0 == at);
            let mut homes = [at].into_iter().chain(others.map(|pair| pair.1));
            if let Some((home, value)) =
                homes.find_map(|home| Some((home, self.variables.get(home, key)?)))
            {
                return Some(self.force(value, home, key));
            }
            if matches!(module.dialect, Dialect::Java | Dialect::CSharp)
                && let Some(found) = this.and_then(|this| self.own_member(this, name))
            {
                return Some(found);
            }
            next = parent;
        }
        None
    }

    fn force(&mut self, value: Term, home: u32, key: u64) -> Term {
        let Some(constant) = self.definition(value).filter(|_| value.text == LAZY) else {
            return value;
        };
        let value = self.initial_value(constant.node, constant.scope);
        self.variables.set(home, key, value);
        value
    }

    pub(super) fn declare(&mut self, name: Syn, value: Term, scope: u32) {
        let value = match value.op {
            // Two mocks differ only by their names.
            Op::Double if value.text.is_empty() => Term::new(Op::Double, name.value(), value.parts),
            _ if name.module.mutated.contains(name.key()) => value.volatile(),
            _ => value,
        };
        self.variables.set(scope, name.key(), value);
    }

    /// Gives a new value to a variable. False if there is none of that name.
    pub(super) fn reassign(&mut self, name: Syn, value: Term, scope: u32, is_exact: bool) -> bool {
        let find = |at| Some((at, self.variables.get(at, name.key())?));
        let field = |at: u32| Some((self.scopes[at as usize].this?.slot, Term::null()));
        let has_fields = matches!(name.dialect(), Dialect::Java | Dialect::CSharp);
        let found = self.outwards(scope).find_map(find);
        let Some((home, old)) =
            found.or_else(|| self.outwards(scope).filter(|_| has_fields).find_map(field))
        else {
            return false;
        };
        let is_doubtful = self.open_forks() > self.scopes[home as usize].forks && !is_exact;
        let value = if is_doubtful && old.op != Op::Null { old.either(value) } else { value };
        self.declare(name, value, home);
        true
    }
}

/// Where a Rust or Go module keeps a type's method.
pub fn method_key(class: &str, name: &str) -> u64 {
    blend(hash_text(class), hash_text(name))
}

/// A name from another module is the same however it was imported.
pub fn qualified(module: Term, name: &'static str) -> Term {
    match (module.text, name) {
        ("time", "Millisecond") => Term::number(1.0),
        ("time", "Microsecond") => Term::number(1e-3),
        ("time", "Nanosecond") => Term::number(1e-6),
        ("time", "Second") => Term::number(1e3),
        ("time", "Minute") => Term::number(6e4),
        ("time", "Hour") => Term::number(36e5),
        ("f64", "EPSILON") => Term::number(f64::EPSILON),
        ("f32", "EPSILON") => Term::number(f32::EPSILON.into()),
        ("mock", "ANY" | "Anything") => Term::new(Op::Any, "", &[]),
        _ => Term::new(Op::Name, name, &[module]),
    }
}
