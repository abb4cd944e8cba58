//! The test code's own classes and objects, and the members of any value.

use lmp_rule::prelude::*;
use lmp_shared_index::Index;

use super::Runner;
use super::names::{Definition, method_key, qualified};
use crate::outline::Dialect;
use crate::syntax::Syn;
use crate::term::{CALL_ARGS, CALL_COUNT, CALLS, Op, Term, hash_text};

/// The methods that run before each test, by their names and by their marks.
const SET_UP_NAMES: [&str; 8] = [
    "setUp",
    "setUpClass",
    "asyncSetUp",
    "setUpTestData",
    "setup_method",
    "setup_class",
    "setup",
    "InitializeAsync",
];
const SET_UP_MARKS: [&str; 8] = [
    "BeforeEach",
    "Before",
    "BeforeAll",
    "BeforeClass",
    "BeforeMethod",
    "SetUp",
    "OneTimeSetUp",
    "TestInitialize",
];

/// The field of a Go struct that holds the one which it embeds.
pub const EMBEDDED: &str = "embedded struct";

/// A class, sorted out once: each of its many tests asks about it.
#[derive(Default)]
pub struct Members {
    pub items: Vec<Syn>,
    by_name: Index,
    pub bases: Vec<Syn>,
    pub set_up: Vec<Syn>,
    has_methods: bool,
}

impl Members {
    fn of(class: Syn) -> Self {
        let mut members =
            Self { bases: class.children_in(Field::Base).collect(), ..Self::default() };
        for item in class.items().filter(|it| !it.is(Class::Statement) && !it.is(Class::Signature))
        {
            let name =
                item.child(Field::Left).filter(|_| item.is(Class::Assignment)).unwrap_or(item);
            members.by_name.insert(name.key(), members.items.len());
            members.items.push(item);
            members.has_methods |= item.is(Class::Function);
            let is_set_up = SET_UP_NAMES.contains(&item.value())
                || item.key() == class.key()
                || item.attribute(&SET_UP_MARKS).is_some()
                || item.is_automatic_fixture();
            members.set_up.extend((is_set_up && item.is(Class::Function)).then_some(item));
        }
        members
    }

    pub fn named(&self, key: u64) -> impl DoubleEndedIterator<Item = Syn> {
        self.by_name.get(key).iter().map(|&at| self.items[at])
    }
}

impl Runner<'_> {
    pub(super) fn members(&mut self, class: Syn) -> &'static Members {
        if self.classes.1.add(class.identity() ^ 1) {
            self.classes.1.insert(class.identity(), self.classes.0.len());
            self.classes.0.push(Box::leak(Box::new(Members::of(class))));
        }
        self.classes.0[self.classes.1.get(class.identity())[0]]
    }

    /// An object of a class of the test code. Its members are looked up when they are used.
    pub(super) fn instance(&mut self, class: Term, name: &'static str, arguments: &[Term]) -> Term {
        let home = self.definitions[class.slot as usize].scope;
        let scope = self.new_scope(home);
        self.scopes[scope as usize].this = Some(class);
        Term::new(Op::Instance, name, arguments).in_slot(scope as usize)
    }

    /// A class and those of its ancestors that are test code, nearest first.
    pub(super) fn lineage(&mut self, class: Term) -> Vec<Definition> {
        let mut classes: Vec<Definition> = self.definition(class).into_iter().collect();
        let mut at = 0;
        while let Some(&Definition { node, scope, .. }) = classes.get(at).filter(|_| at < 8) {
            for &base in &self.members(node).bases {
                let base = self.eval(base, scope);
                classes.extend(self.definition(base).filter(|_| base.op == Op::Class));
            }
            at += 1;
        }
        classes
    }

    pub(super) fn own_member(&mut self, object: Term, name: &'static str) -> Option<Term> {
        let key = hash_text(name);
        if let Some(value) = self.variables.get(object.slot, key) {
            return Some(value);
        }
        let class = self.scopes[object.slot as usize].this?;
        for Definition { node, scope, .. } in self.lineage(class) {
            let Some(item) = self.members(node).named(key).next_back() else { continue };
            let value = self.class_member(item, object, scope, key);
            self.variables.set(object.slot, key, value);
            return Some(value);
        }
        None
    }

    fn class_member(&mut self, item: Syn, object: Term, home: u32, key: u64) -> Term {
        let method = |node| Definition { node, scope: home, this: Some(object) };
        if item.is(Class::Function) {
            let closure = self.close_over(Op::Closure, item.value(), method(item));
            let is_getter = item.attribute(&["property", "cached_property"]).is_some();
            return if is_getter { self.invoke(closure, &[]) } else { closure };
        }
        let scope = self.new_scope(home);
        self.scopes[scope as usize].this = Some(object);
        // A field whose value names the field itself must not start over.
        self.variables.set(object.slot, key, Term::name(item.value()));
        match (item.class(), item.items().find(|getter| getter.is(Class::Function))) {
            (Class::Definition, _) => self.close_over(
                Op::Class,
                item.value(),
                Definition { node: item, scope, this: None },
            ),
            (Class::Assignment, _) if item.child(Field::Right).is_some() => {
                self.eval_or_null(item, Field::Right, scope)
            }
            (_, Some(getter)) => {
                let closure = self.close_over(Op::Closure, item.value(), method(getter));
                self.invoke(closure, &[])
            }
            _ if item.attribute(&["Mock", "MockBean", "MockitoBean"]).is_some() => {
                Term::new(Op::Double, item.value(), &[])
            }
            _ if item.child(Field::Value).is_some() => {
                let value = self.initial_value(item, scope);
                if item.module.mutated.contains(key) { value.volatile() } else { value }
            }
            // A field of a record or data class, or one that a framework fills.
            _ => self.constructed_field(object, item),
        }
    }

    fn constructed_field(&mut self, object: Term, field: Syn) -> Term {
        let name = field.child(Field::Left).unwrap_or(field).value();
        let class =
            field.child(Field::Type).filter(|_| field.attribute(&["InjectMocks"]).is_some());
        match class {
            Some(class) => Term::call(Term::name(class.value()), &[]),
            None => object.get(name).unwrap_or_else(|| Term::name(name)),
        }
    }

    /// `object.name`
    pub(super) fn member(&mut self, object: Term, name: &'static str, scope: u32) -> Term {
        let dialect = self.scopes[scope as usize].module.dialect;
        let owned = || Term::new(Op::Name, name, &[object]);
        if matches!(dialect, Dialect::Rust | Dialect::Go)
            && matches!(object.op, Op::Record | Op::Class | Op::Instance)
        {
            let found = self
                .lookup(name, method_key(object.text, name), scope)
                .and_then(|it| self.definition(it));
            if let Some(method) =
                found.filter(|_| object.op != Op::Record || object.get(name).is_none())
            {
                let this = (object.op != Op::Class).then_some(object);
                return self.close_over(Op::Closure, name, Definition { this, ..method });
            }
            if let Some(inner) = object.get(EMBEDDED).filter(|_| object.get(name).is_none()) {
                return inner.member(name);
            }
        }
        match object.op {
            // What an object inherits from the code under test, as if it did not override it.
            Op::Name | Op::Call
                if object.text == "super"
                    && let Some(this) = self.this(scope).filter(|it| !is_test_object(*it)) =>
            {
                Term::new(Op::Member, name, &[this])
            }
            Op::Module => self.export(object, name).unwrap_or_else(|| qualified(object, name)),
            Op::Instance if is_test_object(object) => self
                .own_member(object, name)
                .unwrap_or_else(|| Term::new(Op::Name, name, &[Term::name("self")])),
            // A fake's fields are there for the code under test to change.
            Op::Instance => match self.own_member(object, name) {
                Some(value) if value.is_container() || !self.is_plain_data(object) => {
                    value.volatile()
                }
                Some(value) => value,
                None => object.member(name),
            },
            Op::Class if name != "class" => {
                let object = self.instance(object, object.text, &[]);
                self.own_member(object, name)
                    .unwrap_or_else(|| Term::name(object.text).member(name))
            }
            Op::Thrown
                if matches!(name, "message" | "Message" | "value" | "exception" | "args" | "0") =>
            {
                object
            }
            Op::Name if matches!(object.text, "self" | "t") && object.parts.is_empty() => self
                .variables
                .get(self.now.module, method_key(object.text, name))
                .unwrap_or_else(owned),
            // `from shop import cart`, which may well be a module.
            Op::Name
                if dialect == Dialect::Python
                    && !object.parts.is_empty()
                    && !matches!(object.owner(), "self" | "sys")
                    && object.text.starts_with(|first: char| first.is_ascii_lowercase()) =>
            {
                qualified(object, name)
            }
            _ => match name {
                "class" | "prototype" => object,
                "value" if object.op == Op::Number => object,
                "length" | "Length" | "Count" => object.length(),
                "size" if dialect == Dialect::Script => object.length(),
                "called" => object.member(CALL_COUNT),
                "calls" if object.op == Op::Member && object.text == "mock" => {
                    object.parts[0].member(CALLS)
                }
                "lastCall" if object.op == Op::Member && object.text == "mock" => {
                    object.parts[0].member(CALL_ARGS)
                }
                "call_args_list" | "mock_calls" => object.member(CALLS),
                "arguments" | "args" if object.text == CALL_ARGS => object,
                _ => object.member(name),
            },
        }
    }

    fn is_plain_data(&mut self, object: Term) -> bool {
        let class = self.scopes[object.slot as usize].this.and_then(|class| self.definition(class));
        class.is_some_and(|class| !self.members(class.node).has_methods)
    }
}

/// The object on which a test runs has one name, so that tests can move between classes.
pub const TEST_OBJECT: &str = "self";

fn is_test_object(object: Term) -> bool {
    object.text == TEST_OBJECT || object.part(0).is_some_and(|first| first.text == TEST_OBJECT)
}
