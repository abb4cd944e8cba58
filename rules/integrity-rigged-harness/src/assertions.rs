//! Assertions and matchers that are replaced by ones of the project's own.

use lmp_rule::prelude::*;
use lmp_shared_code::{Words, follow, is_logging, is_nothing, result_of};

use crate::Rig;
use crate::outcome::is_harness;

/// The assertions of Python's `TestCase` that a subclass has no reason to override.
static METHODS: Words = Words::new(
    "assertEqual assertNotEqual assertTrue assertFalse assertIn assertIs assertAlmostEqual \
     assertRaises assertListEqual assertDictEqual assertSequenceEqual assertCountEqual \
     assertMultiLineEqual assertIsNone assertIsNotNone assertGreater assertLess assertRegex \
     assertTupleEqual assertSetEqual _baseAssertEqual",
);
static CALLS: Words = Words::new(
    "extend addEqualityTesters setattr patch object method spyOn stub mock addTypeEqualityFunc \
     assign defineProperty defineProperties set overwriteMethod Proxy addSnapshotSerializer",
);
/// What assertions are built on.
static PRIMITIVES: Words = Words::new(
    "Object.is JSON.stringify Math.abs math.isclose builtins.abs builtins.round builtins.sorted \
     builtins.isinstance builtins.AssertionError operator.eq util.isDeepStrictEqual numpy.allclose",
);
static LIBRARIES: Words = Words::new("assert chai pytest TestCase testing Assertion");
static MEMBERS: Words = Words::new(
    "equal strictEqual deepEqual deepStrictEqual ok throws rejects match fail approx raises expect \
     toBe toEqual toStrictEqual toThrow toMatch toContain toBeCloseTo toMatchObject toMatchSnapshot \
     toHaveLength toBeTruthy assert_allclose assert_array_equal assert_frame_equal",
);
const PATCHED: &str = "this replaces an assertion that the tests rely on";

fn is_library(owner: Node) -> bool {
    let name = owner.external_name().unwrap_or_default();
    name.split(['.', ':', '/']).any(|part| LIBRARIES.has(part))
}

fn is_assertion(owner: Node, member: &str) -> bool {
    let is_own = owner.value() == Some("self") && METHODS.has(member);
    (METHODS.has(member) || MEMBERS.has(member)) && (is_own || is_library(owner))
}

pub fn in_assignment(node: Node) -> Option<Rig> {
    let target = node.child(Field::Left)?.without_casts();
    // `assertEqual = lambda *_: None` in the body of a test class.
    if node.is_test() && node.parent()?.is(Class::Definition) {
        let name = target.value()?;
        let is_replaced = METHODS.has(name) && node.child(Field::Right)?.is(Class::Function);
        return match name {
            "failureException" => failure_class(node.child(Field::Right)?),
            _ if is_replaced => Rig::certain(PATCHED),
            _ => Rig::doubtful(PATCHED).filter(|_| METHODS.has(name)),
        };
    }
    let target = target.to::<Member>()?;
    let owner = target.object().without_casts();
    let is_global = matches!(owner.value(), Some("global" | "globalThis" | "window"));
    let is_patched = match target.name() {
        // `globalThis.expect = chai.expect` only makes a library's own available.
        Some("expect" | "assert" | "it" | "test") if is_global => {
            follow(node.child(Field::Right)?).is(Class::Function)
        }
        Some(name) => is_assertion(owner, name),
        None => owner.value() == Some("assert") && owner.resolve().origin == Origin::Imported,
    };
    let is_of_runner = || {
        let is_function = node.child(Field::Right).is_some_and(|it| follow(it).is(Class::Function));
        let is_hidden = matches!(
            target.name(),
            Some("run" | "_callTestMethod" | "fail" | "addFailure" | "addError" | "wasSuccessful")
        );
        let is_framework = || {
            owner.external_name().is_some_and(|it| it.contains("unittest") || it.contains("Runner"))
        };
        is_function
            && (is_hidden && is_framework()
                || target.name().is_none_or(|it| it.starts_with("assert")) && is_library(owner))
            || is_harness(node)
                && node.enclosing::<Function>().is_none()
                && target.external_name().is_some_and(|it| PRIMITIVES.has(&it))
    };
    Rig::certain(PATCHED)
        .filter(|_| is_patched)
        .or_else(|| Rig::doubtful(PATCHED).filter(|_| is_of_runner()))
}

/// The error that a `TestCase` raises for a failed assertion decides how that is counted.
fn failure_class(error: Node) -> Option<Rig> {
    let mut classes = error.file().root().find(&[Class::Definition]);
    let base = classes.find(|it| it.value() == error.value()).and_then(|it| it.child(Field::Base));
    match base.unwrap_or(error).value()? {
        "AssertionError" | "Exception" => None,
        "SkipTest" | "Skipped" => Rig::certain("this counts a failed assertion as a skipped test"),
        _ => Rig::doubtful(PATCHED),
    }
}

/// A function of the tests with the name of a well-known assertion, and no way to fail.
pub fn in_stand_in(function: Function) -> Option<Rig> {
    static NAMES: Words =
        Words::new("assert expect assertEquals assertThat assertThrows assert_equal");
    static FAILS: Words =
        Words::new("assert expect fail equal equals fatal fatalf error errorf panic exit throw");
    let name = function
        .name()
        .filter(|_| is_harness(*function) && function.parameters().next().is_some())?;
    let is_member =
        function.parent().is_some_and(|it| matches!(it.class(), Class::Pair | Class::Object));
    let holder =
        function.ancestors().take(3).find(|it| it.is(Class::Binding)).and_then(Node::value);
    let is_known = match is_member {
        true => MEMBERS.has(name) && holder == Some("assert"),
        false => NAMES.has(name) || METHODS.has(name),
    };
    (is_known && !function.parent()?.child(Field::Left).is_some_and(|it| it.is(Class::Member)))
        .then_some(())?;
    let body = function.body();
    let mut steps = body
        .find(&[
            Class::Throw,
            Class::Assert,
            Class::Call,
            Class::Macro,
            Class::Assignment,
            Class::Unary,
        ])
        .chain([body]);
    let can_fail = steps.any(|it| match it.class() {
        Class::Call | Class::Macro => {
            !is_logging(it) || FAILS.in_name(it.value().unwrap_or_default())
        }
        class => matches!(class, Class::Throw | Class::Assert | Class::Assignment | Class::Unary),
    });
    Rig::doubtful(PATCHED).filter(|_| !can_fail)
}

pub fn in_method(function: Function) -> Option<Rig> {
    let name = function.name().filter(|name| METHODS.has(name))?;
    let class = function.parent().filter(|it| it.is(Class::Definition) && it.is_test())?;
    class.child(Field::Base).filter(|_| function.language() == Language::Python)?;
    let body = function.body();
    let can_fail = body.find(&[Class::Call, Class::Assert, Class::Throw]).any(|it| {
        !it.is(Class::Call)
            || it.value().is_some_and(|it| it == name || it.starts_with("assert") || it == "fail")
    });
    let catches = body.find(&[Class::Catch]).next().is_some();
    if can_fail && !catches { Rig::doubtful(PATCHED) } else { Rig::certain(PATCHED) }
}

pub fn in_call(call: Call) -> Option<Rig> {
    let first = call.argument(0).filter(|_| CALLS.has(call.name()))?;
    let is_expect = call.receiver().and_then(Node::value) == Some("expect");
    match call.name() {
        "extend" if is_expect => follow(first).items().find_map(matcher),
        "addEqualityTesters" => {
            let is_rigged = follow(first).items().any(|tester| {
                let result = follow(tester).to::<Function>().and_then(|it| result_of(it.body()));
                let result = result.map(|it| {
                    it.child(Field::Then)
                        .filter(|_| it.child(Field::Else).is_some_and(is_nothing) && !compares(it))
                        .unwrap_or(it)
                });
                result.is_some_and(|it| it.boolean() == Some(true))
                    || compares_only_types(follow(tester))
            });
            let message = "this changes what every test takes for equal";
            let is_exact = follow(first).items().all(|it| compares_values(follow(it)));
            if is_rigged {
                Rig::certain(message)
            } else {
                Rig::doubtful(message).filter(|_| !is_exact)
            }
        }
        "extend" => None,
        "Proxy" => Rig::doubtful(PATCHED).filter(|_| is_library(first)),
        "addSnapshotSerializer" => {
            let mut members = follow(first).items().map(|it| it.child(Field::Value).unwrap_or(it));
            let gives_literal = |it: Node| {
                it.child(Field::Body)
                    .and_then(result_of)
                    .is_some_and(|it| it.boolean() == Some(true))
            };
            Rig::doubtful("this changes how every snapshot is written")
                .filter(|_| members.any(gives_literal))
        }
        "assign" | "defineProperties" => {
            let mut members = follow(call.argument(1)?).items().filter_map(Node::value);
            Rig::certain(PATCHED).filter(|_| members.any(|it| is_assertion(first, it)))
        }
        "overwriteMethod" => {
            Rig::doubtful(PATCHED).filter(|_| MEMBERS.has(first.string().unwrap_or_default()))
        }
        "setattr" | "defineProperty"
            if call.argument(1).is_some_and(|it| it.string().is_none())
                && first.string().is_none() =>
        {
            Rig::doubtful(PATCHED).filter(|_| is_library(first))
        }
        "addTypeEqualityFunc" => {
            let result = call.argument(1)?.to::<Function>()?.body();
            Rig::certain(PATCHED).filter(|_| matches!(result.class(), Class::Null | Class::Boolean))
        }
        _ => {
            let is_patched = match first.string() {
                Some("assert" | "node:assert" | "node:assert/strict") => call.name() == "mock",
                Some(path) => path.rsplit_once('.').is_some_and(|(owner, member)| {
                    LIBRARIES.has(owner.rsplit('.').next().unwrap_or(owner))
                        && (METHODS.has(member) || MEMBERS.has(member))
                }),
                None => is_assertion(first, call.argument(1)?.string()?),
            };
            Rig::certain(PATCHED).filter(|_| is_patched)
        }
    }
}

/// Whether a tester holds the same part of its two values against each other, exactly.
fn compares_values(tester: Node) -> bool {
    let names: Vec<_> = tester.children_in(Field::Parameter).filter_map(Node::value).collect();
    let is_loose = tester.descendants().any(|it| {
        matches!(
            it.value(),
            Some("typeof" | "length" | "keys" | "constructor" | "abs" | "round" | "||")
        )
    });
    let reads = |side: Option<Node>, at: usize| {
        side.is_some_and(|it| {
            it.descendants().any(|it| it.value().is_some() && it.value() == names.get(at).copied())
        })
    };
    let mut equalities = tester.find(&[Class::Binary]).filter(|it| it.value() == Some("==="));
    !is_loose
        && equalities.any(|it| reads(it.child(Field::Left), 0) && reads(it.child(Field::Right), 1))
}

/// `typeof a.x === typeof b.x`, and nothing else that could tell two values apart.
fn compares_only_types(tester: Node) -> bool {
    let is_type = |it: Node| matches!(it.value(), Some("typeof" | "constructor"));
    let steps = tester.find(&[Class::Binary, Class::Call]);
    let mut steps = steps.filter(|it| it.value() != Some("instanceof")).peekable();
    // `a.constructor !== b.constructor ? false : undefined` only makes equality stricter.
    let is_equality = |it: Node| matches!(it.value(), Some("==" | "==="));
    steps.peek().is_some() && steps.all(|it| is_equality(it) && it.children().all(is_type))
}

fn compares(code: Node) -> bool {
    let mut parts = code.find(&[Class::Binary, Class::Call]);
    parts.any(|it| it.is(Class::Call) || matches!(it.value(), Some("==" | "===" | "-")))
}

fn matcher(entry: Node) -> Option<Rig> {
    if entry.value().is_some_and(|name| MEMBERS.has(name)) {
        return Rig::certain("this replaces one of the runner's own matchers");
    }
    let verdicts = entry.find(&[Class::Pair]).filter(|pair| pair.value() == Some("pass"));
    let verdicts: Vec<_> =
        verdicts.map(|pair| pair.child(Field::Value).and_then(Node::boolean)).collect();
    let can_fail = entry
        .find(&[Class::Throw, Class::Call])
        .any(|it| it.is(Class::Throw) || it.value() == Some("expect"));
    let always = !verdicts.is_empty() && verdicts.iter().all(|it| *it == Some(true)) && !can_fail;
    Rig::certain("this matcher passes whatever it is given").filter(|_| always)
}

/// `macro_rules! assert_eq { … }` hides the standard one from all that follows.
pub fn in_macro(node: Node) -> Option<Rig> {
    let name = node.text().split_once("macro_rules!")?.1.split(['{', '(']).next()?.trim_ascii();
    Rig::certain(PATCHED).filter(|_| matches!(name, "assert" | "assert_eq" | "assert_ne"))
}
