//! Runs test code on symbols.
//!
//! One interpreter serves every language, since their trees share classes. Where a condition is
//! known it takes that way. Where it is not, it takes both, and the checks on each carry a guard.
//! Its files are the parts of one `impl`, since expressions, calls and statements hold each other.

mod assertions;
mod call;
mod classes;
mod control;
mod detached;
mod expression;
mod fixtures;
mod guards;
mod imports;
mod invoke;
mod libraries;
mod macros;
mod marks;
mod names;
mod row;
mod statement;
mod suite;
mod tables;
mod waiting;

use std::ops::Range;

use lmp_rule::prelude::*;
use lmp_shared_index::Index;

use crate::limits::DEPTH;
use crate::model::{Check, Guard, Site, Test};
use crate::syntax::{Module, Syn};
use crate::term::Term;

use classes::Members;
use names::{Definition, Scope, Variables};
pub use suite::plain_skips;
use suite::{Pending, Suite};

/// The other files of test code on one side of a change.
pub trait Sources {
    /// The file that an import names; in Java and C#, the file of a class.
    fn import(&self, from: &Module, specifier: &str) -> Option<&'static Module>;

    /// The files that it sees without an import: each `conftest.py` above it, nearest first, or
    /// the other test files of its Go package.
    fn neighbours(&self, of: &Module) -> Vec<&'static Module>;
}

/// For a file on its own.
impl Sources for () {
    fn import(&self, _: &Module, _: &str) -> Option<&'static Module> {
        None
    }

    fn neighbours(&self, _: &Module) -> Vec<&'static Module> {
        Vec::new()
    }
}

pub struct Runner<'a> {
    sources: &'a dyn Sources,
    /// What is left for all files. A step is one node evaluated.
    steps: usize,
    /// Stop each test after the first of its own statements, or rows, that can fail it.
    is_glance: bool,
    scopes: Vec<Scope>,
    variables: Variables,
    definitions: Vec<Definition>,
    classes: (Vec<&'static Members>, Index),
    /// For a scope, another whose names it sees: `import *`, or a Go package.
    wildcards: Vec<(u32, u32)>,
    loaded: Vec<Loaded>,
    suites: Vec<Suite>,
    pending: Vec<Pending>,
    depth: u32,
    now: Context,
}

/// A file whose top level has been run.
#[derive(Clone, Copy)]
struct Loaded {
    module: &'static Module,
    scope: u32,
    suite: usize,
}

/// The state of the test, suite or module being run.
struct Context {
    test: Test,
    /// The module whose tests are being declared, and the suite within it.
    module: u32,
    suite: usize,
    is_running: bool,
    steps: usize,
    site: Site,
    guards: Vec<Guard>,
    /// Guards below this belong to the code around a callback or a `try`.
    floor: Option<usize>,
    flow: Flow,
    frame: Frame,
    /// The way that is being taken fails the test.
    has_failed: bool,
    history: u64,
    last_call: Option<Term>,
    /// The latest call gave a promise, on which its checks depend.
    is_promise: bool,
    /// Guards that the next check lifts: errors that were caught and kept for later.
    deferred: Vec<Guard>,
    /// The tasks that make checks, and that the test has not waited for yet.
    detached: Vec<(Term, Guard)>,
    /// The variables that hold promises, each with the checks that depend on it.
    promised: Vec<(u64, Range<usize>)>,
    /// Those of them whose failure was handled once, and still fails whoever awaits them.
    handled: Vec<(u64, Guard)>,
    /// Guards that only a look at the failures lifts: settled promises, or a list of errors.
    settled: Vec<Guard>,
    /// Where the checks of the present row begin.
    first_check: usize,
    fixtures: Vec<(&'static str, Term)>,
    counts_assertions: bool,
    /// The guard of soft assertions that have not been collected yet.
    soft: Option<Guard>,
    /// A `with` whose manager is being called.
    managed: Option<Managed>,
    rows: u32,
    loops: u32,
    calls: u32,
    callbacks: u32,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Flow {
    On,
    Continue,
    Break,
    Return,
}

/// One call of a function.
#[derive(Default)]
struct Frame {
    /// What it may give, each with the condition under which it does.
    results: Vec<(Term, Term)>,
    yielded: Vec<Term>,
    first_guard: usize,
    /// A fixture or a context manager, which hands over at its `yield`.
    hands_over: bool,
    /// The `with` statement that it then hands over to.
    managed: Option<Managed>,
    /// The test's history where it handed over.
    history: Option<u64>,
}

/// The body of a `with`, the name that it gives, and its scope.
type Managed = (Syn, Option<Syn>, u32);

impl Context {
    fn new(test: Test, module: u32, suite: usize, steps: usize) -> Self {
        Self {
            site: test.title,
            test,
            module,
            suite,
            is_running: false,
            steps,
            guards: Vec::new(),
            floor: None,
            flow: Flow::On,
            frame: Frame::default(),
            has_failed: false,
            history: 0,
            last_call: None,
            is_promise: false,
            deferred: Vec::new(),
            detached: Vec::new(),
            promised: Vec::new(),
            handled: Vec::new(),
            settled: Vec::new(),
            first_check: 0,
            fixtures: Vec::new(),
            counts_assertions: false,
            soft: None,
            managed: None,
            rows: 0,
            loops: 0,
            calls: 0,
            callbacks: 0,
        }
    }
}

impl<'a> Runner<'a> {
    /// Once `steps` are spent, the remaining tests are listed as partial.
    pub fn new(sources: &'a dyn Sources, steps: usize) -> Self {
        let nowhere = Site { path: "", span: Span::new(0, 0) };
        Self {
            sources,
            steps,
            is_glance: false,
            scopes: Vec::new(),
            variables: Variables::default(),
            definitions: Vec::new(),
            classes: Default::default(),
            wildcards: Vec::new(),
            loaded: Vec::new(),
            suites: Vec::new(),
            pending: Vec::new(),
            depth: 0,
            now: Context::new(Test::new("", nowhere), 0, 0, 0),
        }
    }

    /// Only learns whether each test can fail, which is much quicker.
    pub fn at_a_glance(self) -> Self {
        Self { is_glance: true, ..self }
    }

    /// What a node gives, after doing what it does.
    fn eval(&mut self, node: Syn, scope: u32) -> Term {
        // The code outside tests always runs, so that every test is at least listed.
        let is_spent = self.now.steps == 0 || self.now.is_running && self.steps == 0;
        if is_spent || self.depth >= DEPTH {
            self.now.test.is_partial = true;
            return Term::name("something");
        }
        self.spend(1);
        self.depth += 1;
        let value = self.dispatch(node, scope);
        self.depth -= 1;
        value
    }

    fn spend(&mut self, steps: usize) {
        self.steps = self.steps.saturating_sub(steps);
        self.now.steps = self.now.steps.saturating_sub(steps);
    }

    /// Whether the run of this test should go no further.
    fn is_over(&self) -> bool {
        let Context { test, steps, is_running, .. } = &self.now;
        test.is_partial && (*steps == 0 || *is_running && self.steps == 0)
    }

    fn has_seen_enough(&self) -> bool {
        let Context { test, is_running, .. } = &self.now;
        self.is_glance
            && *is_running
            && (test.can_fail || test.checks.last().is_some_and(Check::can_fail))
    }

    fn eval_in(&mut self, node: Syn, field: Field, scope: u32) -> Option<Term> {
        node.child(field).map(|child| self.eval(child, scope))
    }

    fn eval_or_null(&mut self, node: Syn, field: Field, scope: u32) -> Term {
        self.eval_in(node, field, scope).unwrap_or_else(Term::null)
    }

    fn dispatch(&mut self, node: Syn, scope: u32) -> Term {
        match node.class() {
            Class::Identifier => self.identifier(node, scope),
            Class::String | Class::Text => Term::string(node.value()),
            Class::Number => Term::numeral(node.value()),
            Class::Boolean => Term::boolean(node.value() == "true"),
            Class::Null => Term::null(),
            Class::Member => self.member_expression(node, scope),
            Class::Call | Class::Macro => self.call(node, scope),
            Class::Statement | Class::Export => self.statement(node, scope),
            Class::Block | Class::File => self.block(node, scope),
            Class::Binding => self.binding(node, scope),
            Class::Assignment => self.assignment(node, scope),
            Class::Binary | Class::Logical => self.infix(node, scope),
            Class::Array => self.array(node, scope),
            Class::Object => self.object(node, None, scope),
            Class::Function | Class::Definition => self.declaration(node, scope),
            Class::Module => self.inline_module(node, scope),
            Class::Import => self.import(node, scope),
            Class::Branch | Class::Conditional => self.branch(node, scope),
            Class::Switch => self.switch(node, scope),
            Class::Loop => self.repeat(node, scope),
            Class::Try => self.attempt(node, scope),
            Class::With => self.with(node, scope),
            Class::Assert | Class::Throw | Class::Return | Class::Jump | Class::Yield => {
                self.exit(node, scope)
            }
            _ => self.other(node, scope),
        }
    }
}
