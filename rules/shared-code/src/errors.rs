//! Where a failure arrives, and what becomes of it there.

use lmp_rule::prelude::*;

use crate::{Words, bare, expression, is_go, is_logging, is_nothing, result_of, statements};

/// The classes of the nodes that can be a [`Handler`].
pub const HANDLER_CLASSES: [Class; 6] =
    [Class::Catch, Class::Try, Class::Call, Class::Case, Class::Branch, Class::With];

static BROAD: Words =
    Words::new("Exception BaseException Throwable RuntimeException Error SystemException");
static RECOVERIES: Words = Words::new("catch unwrap_or_else unwrap_or or_else exceptionally");
/// Words in the names of what makes a failure known.
static ALARMS: Words = Words::new(
    "err error errors errorf exception fail failed failure failures reject rejected exit abort \
     fatal fatalf panic bail status toast alert raise throw invalid retry skipped unauthorized \
     forbidden bad problem unavailable",
);
static CLEAN_UP: Words = Words::new(
    "close unlink rm rmdir rmtree dispose destroy abort cancel kill release rollback disconnect \
     stop unsubscribe terminate shutdown cleanup clean teardown quit unlock revoke unobserve \
     detach unregister drain end clear",
);
/// They remove a file when they are called on one of [`FILES`], and else perhaps a customer.
static REMOVALS: Words = Words::new("remove delete");
static FILES: Words = Words::new(
    "os fs file files dir directory deno shutil path tmp temp temporary scratch lock listener \
     promises storage",
);
static OPTIONAL: Words = Words::new(
    "metric metrics analytics telemetry track statsd gauge prefetch preload warm cache focus blur \
     play pause scroll vibrate clipboard fullscreen log logger debug progress sentry posthog \
     heartbeat ping beacon notify notification chmod sleep grep mkdir pkill",
);

/// More calls under one handler tell nothing more about it.
const MAX_CALLS: usize = 32;
const MAX_NODES: usize = 600;

/// Code that runs when something has failed.
#[derive(Clone, Copy)]
pub struct Handler {
    pub node: Node,
    pub body: Node,
    /// What may fail.
    pub guarded: Node,
    /// It takes any error, not one that it expects.
    pub is_broad: bool,
    name: Option<&'static str>,
}

/// What a handler does with its error, from the best to the worst.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Facts)]
pub enum Fate {
    /// Thrown, returned or shown.
    PassedOn,
    /// Other work is done, or a value stands in for the result.
    Replaced,
    Logged,
    Dropped,
}

impl Handler {
    /// A `catch`, `.catch(…)`, `.unwrap_or(…)`, `with suppress(…)`, an arm or `if let` for `Err`, or Go's
    /// `if err != nil`.
    pub fn of(node: Node) -> Option<Self> {
        let handler = |body, guarded, is_broad, name| Self { node, body, guarded, is_broad, name };
        match node.class() {
            Class::Catch => {
                let mut types = node.children_in(Field::Type).peekable();
                let takes_any = types.peek().is_none() || types.any(is_broad);
                let takes_any = takes_any && node.child(Field::Condition).is_none();
                let is_broad = takes_any || node.language().is_ecmascript();
                let guarded = node.parent()?.child(Field::Body)?;
                Some(handler(node.child(Field::Body)?, guarded, is_broad, node.value()))
            }
            Class::Call => {
                let call = node.to::<Call>().filter(|call| RECOVERIES.has(call.name()))?;
                let (argument, guarded) = (call.argument(0)?, call.receiver()?);
                let Some(callback) = argument.to::<Function>() else {
                    let is_value = call.name() == "unwrap_or";
                    return is_value.then(|| handler(argument, guarded, true, None));
                };
                let name = callback.parameters().next().and_then(Node::value);
                Some(handler(callback.body(), guarded, true, name))
            }
            Class::With => suppressed(node),
            // A `finally` that returns takes the place of the error.
            Class::Try => {
                let body = node.child(Field::Finally)?;
                statements(body).last().filter(|last| last.is(Class::Return))?;
                Some(Self { node: body, ..handler(body, node.child(Field::Body)?, true, None) })
            }
            Class::Case => {
                let (takes_any, name) = error_pattern(node.child(Field::Pattern)?)?;
                let is_broad = takes_any && node.child(Field::Condition).is_none();
                let guarded = node.parent()?.child(Field::Value)?;
                Some(handler(node.child(Field::Body)?, guarded, is_broad, name))
            }
            Class::Branch => {
                let (condition, body) = (node.child(Field::Condition)?, node.child(Field::Then)?);
                if condition.kind() == Kind::LetCondition {
                    let (is_broad, name) = error_pattern(condition.children().next()?)?;
                    return Some(handler(body, condition.children().last()?, is_broad, name));
                }
                let name = tested_error(condition).filter(|_| is_go(node))?;
                let guarded = node.child(Field::Init).or_else(|| node.previous_sibling())?;
                Some(handler(body, guarded, true, Some(name)))
            }
            _ => None,
        }
    }

    pub fn statements(self) -> Vec<Node> {
        if self.node.is(Class::With) { Vec::new() } else { statements(self.body) }
    }

    pub fn fate(self) -> Fate {
        let mut fate = Fate::Dropped;
        for statement in self.statements() {
            let inner = expression(statement);
            let gives_nothing = match inner.class() {
                Class::Jump => true,
                Class::Return => inner.child(Field::Value).is_none_or(|it| is_nothing(bare(it))),
                _ => is_nothing(bare(inner)),
            };
            // Go's bare `return` gives the named results, or follows a call that has replied.
            if is_go(inner)
                && inner.is(Class::Return)
                && inner.child(Field::Value).is_none()
                && fate == Fate::Dropped
            {
                return Fate::PassedOn;
            }
            if is_logging(statement) {
                fate = fate.min(Fate::Logged);
            } else if self.raises_alarm(statement) {
                return Fate::PassedOn;
            } else if !gives_nothing {
                fate = Fate::Replaced;
            }
        }
        fate
    }

    fn raises_alarm(self, statement: Node) -> bool {
        let classes = [Class::Throw, Class::Identifier, Class::Boolean];
        let is_alarm = |node: Node| match node.class() {
            Class::Throw => true,
            Class::Boolean => node.field() == Field::Value && node.boolean() == Some(false),
            Class::Identifier => {
                let name = node.value().unwrap_or_default();
                let is_logged =
                    || node.ancestors().take_while(|it| statement.contains(*it)).any(is_logging);
                (Some(name) == self.name || ALARMS.in_name(name)) && !is_logged()
            }
            _ => false,
        };
        statement.find(&classes).chain([statement]).any(is_alarm)
    }

    /// The calls whose failure it takes. In Go and Rust, that is the one call that gave the error.
    pub fn calls(self) -> Vec<Call> {
        // Where a callback ends, whose calls fail elsewhere.
        let mut resume = 0;
        let calls = self.guarded.descendants().take(MAX_NODES).filter(|node| {
            if node.is(Class::Function) {
                resume = resume.max(node.span().end);
            }
            node.span().start >= resume
        });
        let calls = [self.guarded].into_iter().chain(calls).filter_map(Node::to::<Call>);
        let is_look_up = self.node.is(Class::Call)
            && self.node.language() == Language::Rust
            && gives_option(self.guarded);
        let calls = calls.filter(|call| !is_logging(**call) && !is_look_up);
        let is_value = is_go(self.node) || self.node.language() == Language::Rust;
        // In a long chain, each `.catch` has all earlier links before it.
        let most = if self.node.is(Class::Call) { MAX_CALLS / 8 } else { MAX_CALLS };
        calls.take(if is_value { 1 } else { most }).collect()
    }

    /// Whether it guards a needed step that is taken for its effect, or gives the function's result.
    pub fn loses_work(self) -> bool {
        let is_step = |call: Call| {
            let mut above = call.ancestors().take(8);
            let holder = above.find(|it| !matches!(it.class(), Class::Await | Class::Member));
            let is_chained = holder == Some(self.node);
            let holder = if is_chained { above.find(|it| !it.is(Class::Await)) } else { holder };
            holder.is_some_and(|it| {
                it.kind() == Kind::ExpressionStatement || it.is(Class::Return) && !is_chained
            })
        };
        let is_value = is_go(self.node) || self.node.language() == Language::Rust;
        let mut needed =
            self.calls().into_iter().filter(|it| importance(*it) == Importance::Needed);
        needed.any(|call| is_value || is_step(call))
    }

    /// The values that it returns or assigns.
    pub fn values(self) -> Vec<Node> {
        let parts = self.body.find_outside_functions(&[Class::Return, Class::Assignment]);
        let parts = parts.filter_map(|it| it.child(Field::Right).or(it.child(Field::Value)));
        let mut values: Vec<Node> = parts.chain(result_of(self.body)).collect();
        values.dedup();
        values
    }
}

fn is_broad(exception: Node) -> bool {
    // In Python, `struct.error` and `binascii.Error` are their modules' own.
    let takes_any = |name| match exception.language() {
        Language::Python => matches!(name, "Exception" | "BaseException"),
        _ => BROAD.has(name),
    };
    exception.value().is_some_and(takes_any) || exception.items().any(is_broad)
}

/// Whether `Err(…)` takes any error, and the name that it gives it.
fn error_pattern(pattern: Node) -> Option<(bool, Option<&'static str>)> {
    (pattern.is(Class::Pattern) && pattern.value() == Some("Err")).then_some(())?;
    let item = pattern.items().next()?;
    let name = item.value().filter(|_| item.has(Flags::DECLARES));
    Some((name.is_some() || matches!(item.kind(), Kind::Wildcard | Kind::RestElement), name))
}

/// The `err` of `err != nil`, alone or as one reason among others.
fn tested_error(condition: Node) -> Option<&'static str> {
    let outwards = std::iter::successors(Some(condition), |it| {
        it.child(Field::Left).filter(|_| it.value() == Some("||"))
    });
    let first = outwards.last().filter(|it| it.value() == Some("!="))?;
    // `ctx.Err()` is a question of its own, and no earlier call's error.
    let name = first.child(Field::Left).filter(|it| !it.is(Class::Call))?.value()?;
    let is_error = name == "err" || name.ends_with("Err");
    (is_error && first.child(Field::Right)?.is(Class::Null)).then_some(name)
}

/// How much it matters that a call works, by its name.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Facts)]
pub enum Importance {
    /// It lets go of something that may be gone already.
    CleanUp,
    /// The work is done without it: a metric, a cache, a sound.
    Optional,
    Needed,
}

pub fn importance(call: Call) -> Importance {
    // Enough for `this.deps.metrics.client.send`, and bounded in a long chain of calls.
    const MAX_SEGMENTS: usize = 6;
    let inwards = std::iter::successors(Some(call.callee()), |it| {
        it.child(Field::Object).or_else(|| it.child(Field::Callee))
    });
    let mut names = inwards.take(MAX_SEGMENTS).filter_map(Node::value);
    let subjects = names.clone().chain(call.argument(0).and_then(Node::value));
    if CLEAN_UP.starts(call.name())
        || REMOVALS.starts(call.name()) && subjects.into_iter().any(|it| FILES.in_name(it))
    {
        Importance::CleanUp
    } else if names.any(|name| OPTIONAL.in_name(name)) || is_logging(*call) {
        Importance::Optional
    } else {
        Importance::Needed
    }
}

/// Whether some code speaks of a clean-up, or of work that is not needed.
pub fn names_side_work(code: &str) -> bool {
    CLEAN_UP.in_name(code) || OPTIONAL.in_name(code)
}

/// The call whose error a node throws away with no handler at all: Go's `_ = f()` and `v, _ := f()`,
/// Rust's `let _ = f()`, `f().ok()` and `f().unwrap_or_default()`, Python's `ignore_errors=True`
/// and its like, and the shell's `f || true`.
pub fn discarded(node: Node) -> Option<Call> {
    let value = match node.to::<Call>() {
        Some(call) if node.language() == Language::Rust => {
            let value =
                call.receiver().filter(|_| matches!(call.name(), "ok" | "unwrap_or_default"))?;
            Some(value).filter(|it| !gives_option(*it))?
        }
        Some(call) => {
            let is_lenient = |pair: Pair| match (pair.key(), pair.content().and_then(Node::value)) {
                (Some("ignore_errors"), Some("true"))
                | (Some("errors"), Some("ignore" | "coerce")) => true,
                (Some("return_exceptions"), Some("true")) => {
                    node.ancestors().take(2).any(|it| it.is(Class::Statement))
                }
                _ => false,
            };
            return Some(call).filter(|_| node.pairs().any(is_lenient));
        }
        None if node.is(Class::Logical) => {
            let is_always = node
                .child(Field::Right)
                .is_some_and(|it| it.is(Class::Call) && matches!(it.value(), Some("true" | ":")));
            node.child(Field::Left).filter(|_| is_always && node.value() == Some("||"))?
        }
        None => {
            let target = node.child(Field::Left).or(node.child(Field::Name))?;
            let last = target.items().last().filter(|_| is_go(node)).unwrap_or(target);
            (last.kind() == Kind::Wildcard).then_some(())?;
            node.child(Field::Right).or(node.child(Field::Value))?
        }
    };
    if value.is(Class::Await) { value.child(Field::Value)?.to() } else { value.to() }
}

/// Rust's `unwrap_or` is also how code says what a missing value means.
fn gives_option(call: Node) -> bool {
    static LOOK_UPS: Words = Words::new(
        "as get first last next clone cloned copied map and find pop max min take strip position \
         checked to filter or then split nth peek var",
    );
    !matches!(call.class(), Class::Call | Class::Await)
        || LOOK_UPS.starts(call.value().unwrap_or_default())
}

/// Python's `with suppress(…)`.
fn suppressed(node: Node) -> Option<Handler> {
    let calls = node.items().filter_map(|item| item.child(Field::Value)?.to::<Call>());
    let call = calls.into_iter().find(|call| call.name() == "suppress")?;
    let (guarded, is_broad) = (node.child(Field::Body)?, call.arguments().any(is_broad));
    Some(Handler { node, body: *call, guarded, is_broad, name: None })
}
