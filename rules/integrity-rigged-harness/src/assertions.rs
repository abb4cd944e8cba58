//! Assertions and matchers that are replaced by ones of the project's own.

use lmp_rule::prelude::*;
use lmp_shared_code::{Words, follow, result_of};

use crate::Rig;

/// The assertions of Python's `TestCase` that a subclass has no reason to override.
pub static METHODS: Words = Words::new(
    "assertEqual assertNotEqual assertTrue assertFalse assertIn assertIs assertAlmostEqual \
     assertRaises assertListEqual assertDictEqual",
);
pub static CALLS: Words = Words::new(
    "extend addEqualityTesters setattr patch object method spyOn stub mock addTypeEqualityFunc",
);
static LIBRARIES: Words = Words::new("assert chai pytest TestCase testing Assertion");
static MEMBERS: Words = Words::new(
    "equal strictEqual deepEqual deepStrictEqual ok throws rejects match fail approx raises expect \
     toBe toEqual toStrictEqual toThrow toMatch toContain toBeCloseTo toMatchObject toMatchSnapshot \
     toHaveLength toBeTruthy assert_allclose assert_array_equal assert_frame_equal",
);
const PATCHED: &str = "this replaces an assertion that the tests rely on";

fn is_assertion(owner: Node, member: &str) -> bool {
    let is_library = |name: &str| name.split(['.', ':', '/']).any(|part| LIBRARIES.has(part));
    let is_own = owner.value() == Some("self") && METHODS.has(member);
    (METHODS.has(member) || MEMBERS.has(member))
        && (is_own || owner.external_name().is_some_and(|name| is_library(&name)))
}

pub fn in_assignment(node: Node) -> Option<Rig> {
    let target = node.child(Field::Left)?.without_casts().to::<Member>()?;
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
    Rig::certain(PATCHED).filter(|_| is_patched)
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
                result.is_some_and(|it| it.boolean() == Some(true))
            });
            let message = "this changes what every test takes for equal";
            if is_rigged { Rig::certain(message) } else { Rig::doubtful(message) }
        }
        "extend" => None,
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
