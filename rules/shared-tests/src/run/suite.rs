//! Which tests a file declares, and the rows in which each is run.

use std::mem;

use lmp_rule::prelude::*;
use lmp_shared_index::Index;

use super::guards::barrier;
use super::names::Definition;
use super::{Context, Runner};
use crate::limits::{ROWS, SET_UP_STEPS, TEST_STEPS};
use crate::model::{Guard, GuardKind, Plugin, Test, Until};
use crate::outline::{self, Dialect};
use crate::syntax::{Module, Syn};
use crate::term::{Op, RUN_BY_OTHERS, Term, blend, hash_text};

/// A file, a module or a `describe`: what it sets up holds for every test within.
pub struct Suite {
    parent: Option<usize>,
    name: u64,
    /// Its doubles, limits and skip.
    pub shared: Test,
    guards: Vec<Guard>,
    /// Each with whether it runs before a test.
    pub hooks: Vec<(bool, Term)>,
}

/// A test or a class that was declared, and is run once its whole file has been.
#[derive(Clone)]
pub struct Pending {
    pub module: u32,
    suite: usize,
    node: Syn,
    pub body: Term,
    /// In JavaScript, the calls of its chain and its options.
    marks: Vec<Term>,
    guards: Vec<Guard>,
}

/// The tests of one file. A test that is declared in a loop is one test with rows.
struct Found<'a> {
    tests: Vec<(Syn, Test)>,
    settled: &'a Index,
}

impl Runner<'_> {
    /// The tests of a file, but for those that [`Module::settle`] marked.
    pub fn tests(&mut self, module: &'static Module, settled: &Index) -> Vec<Test> {
        self.variables.restore(0);
        let scope = self.load(module);
        if module.dialect == Dialect::Go {
            self.join_package(module, scope);
        }
        let mut found = Found { tests: Vec::new(), settled };
        for mut pending in self.pending.extract_if(.., |it| it.module == scope).collect::<Vec<_>>()
        {
            // In Python a later definition takes the place of an earlier one.
            let is_other = |latest: Term| {
                latest.op == Op::Null
                    || self.definition(latest).is_some_and(|it| {
                        it.node.field() == Field::Item
                            && it.node.key() == pending.node.key()
                            && !it.node.same(pending.node)
                    })
            };
            if module.dialect == Dialect::Python
                && self.variables.get(scope, pending.node.key()).is_some_and(is_other)
            {
                pending.guards.push(barrier(GuardKind::Uncollected, Until::Test));
            }
            match pending.body.op {
                Op::Class => self.run_class(&pending, &mut Vec::new(), &mut found),
                _ => self.run_test(&pending, &[], pending.node, &mut found),
            }
        }
        let examples = module.examples.iter().map(|example| example.test(module.path));
        found.tests.into_iter().map(|(_, test)| test).chain(examples).collect()
    }

    /// What a file asserts as it is loaded, as one test.
    pub fn script(&mut self, module: &'static Module) -> Option<Test> {
        let scope = self.load(module);
        let shared = &self.suites[self.loaded.iter().find(|it| it.scope == scope)?.suite].shared;
        let (name, title) = (module.path.rsplit('/').next()?, shared.checks.first()?.site);
        Some(Test {
            name,
            title: if title.path == module.path { title } else { shared.title },
            ..shared.clone()
        })
    }

    pub(super) fn open_suite(
        &mut self,
        parent: Option<usize>,
        name: &'static str,
        node: Syn,
    ) -> usize {
        let outer = parent.map_or(0, |parent| self.suites[parent].name);
        let shared = Test::new(name, node.site());
        self.suites.push(Suite {
            parent,
            name: blend(outer, hash_text(name)),
            shared,
            guards: Vec::new(),
            hooks: Vec::new(),
        });
        self.suites.len() - 1
    }

    pub(super) fn close_suite(&mut self) {
        let suite = &mut self.suites[self.now.suite];
        suite.guards =
            self.now.guards.iter().copied().filter(|it| it.until == Until::Test).collect();
        suite.shared = self.now.test.clone();
    }

    pub(super) fn within_suite(
        &mut self,
        name: &'static str,
        node: Syn,
        declare: &mut dyn FnMut(&mut Self),
    ) {
        let suite = self.open_suite(Some(self.now.suite), name, node);
        let mut test = Test::new(name, node.site());
        test.plain_skip = node.has(outline::PLAINLY_SKIPPED).then_some(name);
        let outer = (
            mem::replace(&mut self.now.suite, suite),
            mem::replace(&mut self.now.test, test),
            self.now.guards.len(),
        );
        declare(self);
        self.close_suite();
        (self.now.suite, self.now.test) = (outer.0, outer.1);
        self.now.guards.truncate(outer.2);
    }

    pub(super) fn declare_test(&mut self, node: Syn, body: Term) {
        if node.attribute(&["fixture"]).is_none()
            && (node.dialect() != Dialect::Script || body.op != Op::Class)
        {
            self.postpone(node, body, Vec::new());
        }
    }

    pub(super) fn declare_macro_test(&mut self, node: Syn, scope: u32) {
        if node.has(Flags::OPAQUE)
            || node.child(Field::Argument).is_some_and(|name| name.is(Class::Identifier))
        {
            let arguments = self.spread(&mut node.children_in(Field::Argument).skip(1), scope);
            self.postpone(node, Term::call(Term::name(node.value()), &arguments), Vec::new());
        } else {
            // `proptest! { #[test] fn .. }`
            self.spread(&mut node.children_in(Field::Argument), scope);
        }
    }

    fn postpone(&mut self, node: Syn, body: Term, marks: Vec<Term>) {
        let guards = self.now.guards.iter().copied().filter(|it| it.until != Until::Test).collect();
        self.pending.push(Pending {
            module: self.now.module,
            suite: self.now.suite,
            node,
            body,
            marks,
            guards,
        });
    }

    /// Takes note of a call of `test`, `describe` or a hook. False if the call is none.
    pub(super) fn register(&mut self, node: Syn, callee: Term, arguments: &[Term]) -> bool {
        if node.dialect() != Dialect::Script || self.now.is_running || callee.op == Op::Closure {
            return false;
        }
        let is_known = node.has(outline::TEST) || node.has(outline::SUITE);
        let named = arguments.get(1).filter(|it| node.has(outline::TEST) && it.op == Op::Name);
        let Some(&body) = arguments.iter().rfind(|it| it.op == Op::Closure).or(named) else {
            return false;
        };
        let mut marks: Vec<Term> = callee.spine().collect();
        let has = |names: &[&str]| marks.iter().any(|link| names.contains(&link.text));
        if has(&["beforeEach", "beforeAll", "before", "afterEach", "afterAll", "after"]) {
            self.suites[self.now.suite].hooks.push((callee.text.starts_with("before"), body));
            return true;
        }
        let is_suite =
            node.has(outline::SUITE) || has(&["describe", "xdescribe", "context", "suite"]);
        if !is_known && !(arguments.len() > 1 && (is_suite || has(&["test", "it", "xit", "xtest"])))
        {
            return false;
        }
        for &option in arguments.iter().skip(1) {
            match option.op {
                Op::Number => marks.push(Term::call(Term::name("timeout"), &[option])),
                Op::Record => marks.push(Term::call(Term::name("options"), option.parts)),
                _ => {}
            }
        }
        if is_suite {
            self.within_suite(title(node).1, node, &mut |runner| {
                for row in runner.obey_marks(&marks, node, None) {
                    runner.invoke(body, &row);
                }
            });
        } else {
            self.postpone(node, body, marks);
        }
        true
    }

    /// Runs the tests of a class, with those that it inherits, and of the classes within it.
    fn run_class(&mut self, pending: &Pending, classes: &mut Vec<Term>, found: &mut Found) {
        self.now.steps = TEST_STEPS;
        classes.push(pending.body);
        let mut seen = Index::default();
        for Definition { node, scope, .. } in self.lineage(pending.body) {
            let is_python = node.dialect() == Dialect::Python;
            for &item in self.members(node).items.iter().rev() {
                let is_test = item.has(outline::TEST)
                    || is_python && item.is(Class::Function) && item.value().starts_with("test");
                let is_test = is_test && item.attribute(&["fixture"]).is_none();
                let latest = self.members(node).named(item.key()).next_back();
                let is_shadowed = is_python
                    && latest.is_some_and(|it| {
                        !it.same(item)
                            && (it.is(Class::Function)
                                || it.child(Field::Right).is_some_and(|it| it.is(Class::Null)))
                    });
                if is_test && is_shadowed {
                    let mut shadowed = pending.clone();
                    shadowed.guards.push(barrier(GuardKind::Uncollected, Until::Test));
                    self.run_test(&shadowed, classes, item, found);
                } else if is_test && (seen.add(item.key()) || !is_python) {
                    self.run_test(pending, classes, item, found);
                } else if item.is(Class::Definition) && classes.len() < 4 {
                    let body = self.close_over(
                        Op::Class,
                        item.value(),
                        Definition { node: item, scope, this: None },
                    );
                    self.run_class(
                        &Pending { body, node: item, ..pending.clone() },
                        classes,
                        found,
                    );
                }
            }
        }
        classes.pop();
    }

    fn run_test(&mut self, pending: &Pending, classes: &[Term], node: Syn, found: &mut Found) {
        if node.has(outline::TEST) && found.settled.contains(node.print()) {
            return;
        }
        let mut suites: Vec<usize> =
            std::iter::successors(Some(pending.suite), |&at| self.suites[at].parent).collect();
        suites.reverse();
        let home = self.definition(pending.body).map_or(pending.module, |it| it.scope);
        let (title, written) = title(node);
        // A test that a macro writes is named by one of the macro's arguments.
        let is_expanded = node.dialect() == Dialect::Rust && node.field() == Field::Argument;
        let name = self
            .variables
            .get(home, node.key())
            .filter(|_| is_expanded)
            .map_or(written, |it| it.text);
        let suite = classes
            .iter()
            .fold(self.suites[pending.suite].name, |all, class| blend(all, class.hash));
        let is_same = |(other, test): &(Syn, Test)| {
            other.same(node) && test.suite == suite && test.name == name
        };
        let earlier = found
            .tests
            .iter()
            .rev()
            .take(32)
            .position(is_same)
            .map(|back| found.tests.len() - 1 - back);
        let test = earlier.map_or_else(
            || Test { suite, ..Test::new(name, title.site()) },
            |at| found.tests.remove(at).1,
        );
        if self.steps == 0 {
            return found.tests.push((node, Test { is_partial: true, ..test }));
        }
        self.now = Context::new(test, pending.module, pending.suite, TEST_STEPS);
        self.spend(SET_UP_STEPS);
        self.now.is_running = true;
        self.now.guards = pending.guards.clone();
        self.now.test.plain_skip = node.has(outline::PLAINLY_SKIPPED).then_some(written);
        for &at in suites.iter().filter(|_| earlier.is_none()) {
            let (shared, test) = (&self.suites[at].shared, &mut self.now.test);
            test.doubles.extend(shared.doubles.iter().filter(|it| it.owner.is_some()));
            test.limits.extend(&shared.limits);
            test.tags.extend(shared.tags.iter().take(ROWS));
            test.is_partial |= shared.is_partial;
        }
        for &at in &suites {
            self.now.guards.extend(&self.suites[at].guards);
            self.now.test.plain_skip =
                self.now.test.plain_skip.or(self.suites[at].shared.plain_skip);
        }
        self.variables.restore(self.scopes.len() as u32);
        if let Some(suite) = super::statement::receiver_type(node) {
            let mut starters = node.module.root().items().filter(|it| {
                it.has(outline::TEST) && super::statement::receiver_type(*it).is_none()
            });
            if !starters.any(|test| test.all().any(|it| it.value() == suite)) {
                self.needs_runner(suite);
            }
        }
        let mut marks = pending.marks.clone();
        for &class in classes {
            marks.extend(self.class_marks(class, node));
        }
        let object = self.test_object(classes, node);
        let marks_scope = self.new_scope(home);
        self.scopes[marks_scope as usize].this = object;
        marks.extend(self.marks_of(node, marks_scope));
        let rows = self.obey_marks(&marks, node, Some(marks_scope));
        self.now.test.plugin = plugin(node, &self.now.test.tags);
        let guards = self.now.guards.clone();
        self.now.rows = u32::from(rows.len() > 1 || earlier.is_some());
        for row in rows {
            self.variables.restore(self.scopes.len() as u32);
            (self.now.guards, self.now.history, self.now.has_failed) = (guards.clone(), 0, false);
            self.now.first_check = self.now.test.checks.len();
            self.now.fixtures.clear();
            self.spend(SET_UP_STEPS);
            self.run_row(pending, classes, node, &suites, &marks, &row);
            if self.is_over() || self.is_glance {
                break;
            }
        }
        if self.now.counts_assertions {
            let guards = self.now.test.checks.iter().flat_map(|check| check.guards);
            guards
                .filter(|it| it.kind == GuardKind::When)
                .for_each(|it| it.fork.is_closed.set(true));
        }
        self.now.is_running = false;
        found.tests.push((node, mem::replace(&mut self.now.test, Test::new("", title.site()))));
    }

    /// The tests of a mixin, an abstract class or a testify suite count only if other code, perhaps
    /// of another file, runs them.
    pub(super) fn needs_runner(&mut self, class: &'static str) {
        let is_run = Term::new(Op::Name, RUN_BY_OTHERS, &[Term::name(class)]);
        self.skip(GuardKind::Skipped, is_run.negated());
    }

    pub(super) fn switch_off(&mut self, kind: GuardKind) {
        self.now.guards.push(barrier(kind, Until::Test));
    }
}

fn plugin(test: Syn, tags: &[&str]) -> Option<Plugin> {
    match test.dialect() {
        Dialect::Python if test.has(Flags::ASYNC) => {
            let starts = |tag: &&str| {
                ["sync", "anyio", "trio", "gen_test", "run", "loop"]
                    .iter()
                    .any(|it| tag.contains(it))
            };
            (!tags.iter().any(starts)).then_some(Plugin::Async)
        }
        Dialect::Java if test.attribute(&["Test"]).is_some() => {
            let mut imports = test.module.root().items();
            imports.any(|it| it.value() == "org.junit.Test").then_some(Plugin::Vintage)
        }
        _ => None,
    }
}

/// What to point at for a test or a suite, and its name as written.
fn title(node: Syn) -> (Syn, &'static str) {
    let title = node.child(Field::Name).or(node.child(Field::Argument)).unwrap_or(node);
    let name = match title.class() {
        Class::Template => title.items().map(Syn::value).collect::<String>().leak(),
        _ => title.value(),
    };
    (if title.site().span.is_empty() { node } else { title }, name)
}

/// The names that [`Test::plain_skip`] may have in a file, whether or not its tests are run.
pub fn plain_skips(module: &'static Module) -> impl Iterator<Item = &'static str> {
    let marked = module.root().all().filter(|it| it.has(outline::PLAINLY_SKIPPED));
    let is_skip =
        |item: &Syn| item.is(Class::Assignment) && item.all().any(|it| it.value() == "skip");
    let variables = module.root().items().filter(is_skip).filter_map(|it| it.child(Field::Left));
    marked.map(|node| title(node).1).chain(variables.map(Syn::value))
}
