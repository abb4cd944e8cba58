//! Checks in a callback that may never be called, or whose failure may never reach the runner.

use lmp_rule::prelude::*;

use super::Runner;
use super::guards::{barrier, guard};
use crate::model::{Guard, GuardKind, Until};
use crate::outline::Dialect;
use crate::styles::{Called, outcome};
use crate::syntax::Syn;
use crate::term::{Term, hash_text};

impl Runner<'_> {
    /// Guards the checks since `first`, which were made within a call of outside code.
    pub(super) fn hand_over(&mut self, call: &Called, first: usize, scope: u32) {
        let name = call.name.as_str();
        let is_join = match call.dialect {
            Dialect::Rust if matches!(name, "unwrap" | "expect") => {
                let mut asked = call.term.spine();
                self.now.detached.iter().any(|(task, _)| task.owner() == "tokio")
                    || !self.now.detached.is_empty()
                        && asked.any(|it| matches!(it.text, "join" | "catch_unwind"))
            }
            Dialect::Rust => name == "resumeunwind",
            _ => matches!(
                name,
                "result" | "get" | "join" | "wait" | "waitall" | "getresult" | "sleep"
            ),
        };
        if is_join {
            self.join();
        }
        if self.now.test.checks.len() == first
            || call.positional.iter().all(|it| !it.is_operator("fn"))
        {
            return;
        }
        let condition = match (call.dialect, name) {
            // A scope waits for its threads itself.
            (Dialect::Rust, "spawn")
                if call
                    .term
                    .spine()
                    .any(|it| matches!(it.owner(), "thread" | "tokio" | "Builder")) =>
            {
                None
            }
            (Dialect::Rust, "catchunwind")
            | (Dialect::Python | Dialect::Java, "submit" | "runasync" | "supplyasync" | "thread") => {
                None
            }
            (Dialect::CSharp, "run" | "startnew")
                if matches!(call.owner.as_str(), "task" | "factory") =>
            {
                None
            }
            (Dialect::Java, "assumingthat") => call.argument(0),
            // A test that waits for `done`, or for a promise of its own, fails if nothing calls.
            (
                Dialect::Script,
                "on" | "once" | "addeventlistener" | "addlistener" | "subscribe" | "settimeout",
            ) if self.now.callbacks == 0
                && self.lookup("done", hash_text("done"), scope).is_none() =>
            {
                Some(Term::name("the callback is called"))
            }
            _ => return,
        };
        match condition {
            Some(condition) => {
                self.guard_since(first, guard(GuardKind::When, condition, Until::Test))
            }
            None => self.detach(call.term, first, GuardKind::Swallowed),
        }
    }

    /// The checks since `first` count only once the test asks how their task ended.
    pub(super) fn detach(&mut self, task: Term, first: usize, kind: GuardKind) {
        if !self.is_glance {
            let guard = barrier(kind, Until::Test);
            self.guard_since(first, guard);
            self.now.detached.push((task, guard));
        }
    }

    /// Which task is waited for is not followed: they are often kept in lists.
    pub(super) fn join(&mut self) {
        self.now.detached.drain(..).for_each(|(_, guard)| guard.fork.is_closed.set(true));
    }

    /// Notes that the checks since `first` depend on a promise that a variable now holds.
    pub(super) fn note_promise(&mut self, name: Syn, first: usize) {
        let checks = first..self.now.test.checks.len();
        if self.now.is_promise && !checks.is_empty() {
            self.now.promised.push((name.key(), checks));
        }
    }

    /// `Promise.allSettled` and its like keep the failures of the promises that they are given.
    pub(super) fn settle(&mut self, call: &Called, node: Syn, first: usize) {
        let keeps_failures = match call.name.as_str() {
            "allsettled" => true,
            "catch" => {
                call.argument(0).is_some_and(|it| it.owner() == "console" || it.text == "noop")
            }
            "exceptionally" => {
                call.argument(0).is_some_and(|it| outcome(it).is_data) && !node.holds(Class::Throw)
            }
            "any" => call.owner == "promise",
            "gather" => call.term.get("return_exceptions").and_then(Term::truth) == Some(true),
            _ => false,
        };
        if keeps_failures {
            let guard = self.swallow(node, first);
            self.now.settled.push(guard);
        }
    }

    /// Guards the checks since `first`, and those of the promises that a call names.
    pub(super) fn swallow(&mut self, call: Syn, first: usize) -> Guard {
        let guard = barrier(GuardKind::Swallowed, Until::Test);
        self.guard_since(first, guard);
        for (name, checks) in self.now.promised.clone() {
            if names(call, name) {
                self.now.handled.push((name, guard));
                self.guard_within(checks.start..checks.end.min(first), guard);
            }
        }
        guard
    }

    /// An `await` or a `return` fails with a promise that it names, though that was handled before.
    pub(super) fn hand_on(&self, node: Syn) {
        for (_, guard) in self.now.handled.iter().filter(|it| names(node, it.0)) {
            guard.fork.is_closed.set(true);
        }
    }

    /// The checks since `first` may lose a `Promise.race` to something that does not fail.
    pub(super) fn race(&mut self, call: Syn, first: usize) {
        let has = |names: &[&str]| call.all().any(|it| names.contains(&it.value()));
        if has(&["resolve", "setTimeout", "setImmediate", "sleep", "delay", "wait"])
            && !has(&["reject", "Error", "fail"])
            && !call.holds(Class::Throw)
        {
            let condition = Term::name("it settles first");
            self.guard_since(first, guard(GuardKind::When, condition, Until::Test));
        }
    }

    /// Runs a statement of a Rust block. An `async` block or an iterator that is never used never runs.
    pub(super) fn rust_item(&mut self, item: Syn, block: Syn, scope: u32) -> Term {
        let first = self.now.test.checks.len();
        let value = self.configured_item(item, scope);
        let is_lazy = |value: Syn| match value.class() {
            Class::Block => value.has(Flags::ASYNC),
            Class::Call => {
                // An `Option` is mapped at once.
                let source = value.child(Field::Callee).and_then(|it| it.child(Field::Object));
                let is_option = matches!(
                    source.map_or("", Syn::value),
                    "next" | "last" | "nth" | "find" | "max" | "min"
                );
                matches!(value.value(), "map" | "inspect")
                    && !is_option
                    && value.all().any(|it| matches!(it.value(), "iter" | "into_iter"))
            }
            _ => false,
        };
        let is_future = (item.is(Class::Statement) || item.is(Class::Binding))
            && item.child(Field::Value).is_some_and(is_lazy);
        // A macro may use it in a way that the tree does not show.
        let is_used = |name: Syn| {
            name.kind() != Kind::Wildcard
                && (!name.is(Class::Identifier)
                    || block.all().any(|it| {
                        it.has(Flags::OPAQUE)
                            || it.key() == name.key() && !it.same(name) && !it.same(item)
                    }))
        };
        if is_future
            && self.now.test.checks.len() > first
            && !item.child(Field::Name).is_some_and(is_used)
        {
            self.guard_since(first, barrier(GuardKind::Unreachable, Until::Test));
        }
        value
    }

    /// Runs a Rust statement that may have a `#[cfg(..)]` of its own.
    fn configured_item(&mut self, item: Syn, scope: u32) -> Term {
        let marked = item.child(Field::Value).filter(|_| item.is(Class::Statement)).unwrap_or(item);
        if marked.attribute(&["cfg"]).is_none() {
            return self.eval(item, scope);
        }
        let (guards, first) = (self.now.guards.len(), self.now.test.checks.len());
        self.read_marks(marked, scope);
        let own = self.now.guards.split_off(guards);
        let value = self.eval(item, scope);
        own.into_iter().for_each(|guard| self.guard_since(first, guard));
        value
    }
}

fn names(node: Syn, variable: u64) -> bool {
    node.all().any(|it| it.is(Class::Identifier) && it.key() == variable)
}
