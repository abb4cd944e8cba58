//! Whether one node asserts something, and how much.

use lmp_rule::prelude::*;

/// Something that can make a test fail.
#[derive(Clone, Copy)]
pub struct Assertion {
    pub node: Node,
    /// What it examines.
    pub subject: Option<Node>,
    pub strength: Strength,
}

/// How much an assertion says, from least to most.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Facts)]
pub enum Strength {
    /// It cannot fail: `assert True`, `expect(a).toBe(a)`.
    Trivial,
    /// It fails a test in passing: `unwrap()`, `?`, `throw`, `getByText(..)`.
    Implicit,
    /// There is a value: `toBeDefined()`, `is not None`.
    Presence,
    /// The value is truthy or within a bound, or the call fails somehow: `assert x > 0`, `toThrow()`.
    Truth,
    /// Anything that says more.
    Exact,
}

impl Assertion {
    /// The assertion that a node is, judged by names. In a chain such as `expect(a).toBe(b)` the
    /// node to ask about is `expect(a)`, and the answer covers the whole chain.
    pub fn of(node: Node) -> Option<Self> {
        match node.class() {
            Class::Assert => Some(Self::that(node, node.child(Field::Condition)?)),
            Class::Throw => Some(Self::implicit(node)),
            Class::Shortcut if node.kind() == Kind::Try => Some(Self::implicit(node)),
            Class::Macro => Self::of_macro(node.to()?),
            Class::Call => Self::of_call(node.to()?),
            Class::Member if node.value() == Some("should") => {
                Some(Self::chain(node, node.child(Field::Object)))
            }
            _ => None,
        }
    }

    fn of_macro(call: Macro) -> Option<Self> {
        let (first, second) = (call.arguments().next(), call.arguments().nth(1));
        match call.name() {
            "assert" | "debug_assert" | "prop_assert" | "ensure" => Some(Self::that(*call, first?)),
            "panic" | "unreachable" | "bail" => Some(Self::implicit(*call)),
            _ if call.has(Flags::OPAQUE) && is_assertive(call.name()) => {
                Some(Self::comparing(*call, None, None))
            }
            name => (is_assertive(name) || name.starts_with("eqnice"))
                .then(|| Self::comparing(*call, first, second)),
        }
    }

    fn of_call(call: Call) -> Option<Self> {
        let (name, receiver) = (call.name(), call.receiver());
        let (first, second) = (call.argument(0), call.argument(1));
        let owner = receiver.and_then(Node::value).unwrap_or_default();
        if call.kind() == Kind::MethodCall && matches!(name, "unwrap" | "expect") {
            return Some(Self::implicit(*call));
        }
        let is_library =
            matches!(owner, "assert" | "strict") || owner == "t" && is_method_of_t(name);
        let strength = match name {
            "expect" | "expectTypeOf" if receiver.is_none() => {
                return Some(Self::chain(*call, first));
            }
            "soft" | "poll" | "element" if owner == "expect" => {
                return Some(Self::chain(*call, first));
            }
            // `expect.any(..)` and its kind are values; `.should(..)` is found as a member.
            "assertions" | "hasAssertions" if owner == "expect" => Strength::Implicit,
            _ if owner == "expect" || name == "should" => return None,
            "assert" | "assertTrue" | "assert_" if first.is_some() => {
                return Some(Self::that(*call, first?));
            }
            "ok" | "true" | "truthy" | "isTrue" | "isOk" if is_library => {
                return Some(Self::that(*call, first?));
            }
            "pass" if is_library => Strength::Trivial,
            "fail" | "plan" | "notThrows" | "notThrowsAsync" => Strength::Implicit,
            "assertIsNotNone" | "isDefined" | "exists" if is_library || name.len() > 9 => {
                Strength::Presence
            }
            "raises" | "assertRaises" if first.and_then(Node::value) == Some("Exception") => {
                Strength::Presence
            }
            "raises" | "unwrap_err" | "expect_err" => Strength::Exact,
            // A warning is expected for as long as a deprecation lasts.
            "deprecated_call" => Strength::Implicit,
            "warns" | "assertWarns" if call.text().contains("Deprecat") => Strength::Implicit,
            "warns" => Strength::Exact,
            _ if is_bound(name) && name.starts_with("assert") => Strength::Truth,
            _ if is_library || is_assertive(name) => {
                return Some(Self::comparing(*call, first, second));
            }
            _ if is_query(name) => Strength::Implicit,
            _ => return None,
        };
        Some(Self { node: *call, subject: first, strength })
    }

    /// An assertion that a condition holds.
    fn that(node: Node, condition: Node) -> Self {
        let (left, right) = (condition.child(Field::Left), condition.child(Field::Right));
        let is_absent = |side: Node| side.is(Class::Null) || side.value() == Some("undefined");
        let is_true = |side: Option<Node>| side.and_then(Node::boolean) == Some(true);
        let (subject, strength) = match (condition.class(), condition.value().unwrap_or_default()) {
            (Class::Boolean, "false") => (None, Strength::Implicit),
            (Class::Logical, "or" | "||") if is_true(left) || is_true(right) => {
                (None, Strength::Trivial)
            }
            (Class::Binary, "is not" | "!=" | "!==") if right.is_some_and(is_absent) => {
                (left, Strength::Presence)
            }
            (Class::Binary, "<" | "<=" | ">" | ">=") => {
                let comparison = Self::comparing(node, left, right);
                (comparison.subject, comparison.strength.min(Strength::Truth))
            }
            (Class::Binary, _) => return Self::comparing(node, left, right),
            (Class::Call, "is_some" | "is_ok") => {
                (condition.to().and_then(Call::receiver), Strength::Truth)
            }
            (Class::Call | Class::Identifier | Class::Member | Class::Await, _) => {
                (Some(condition), Strength::Truth)
            }
            _ if is_literal(condition) => (None, Strength::Trivial),
            _ => (Some(condition), Strength::Exact),
        };
        Self { node, subject, strength }
    }

    /// An assertion about two values, in either order.
    fn comparing(node: Node, first: Option<Node>, second: Option<Node>) -> Self {
        let mut subject = first;
        let mut strength = Strength::Exact;
        if let Some((first, second)) = first.zip(second) {
            if is_literal(first) && !is_literal(second) {
                subject = Some(second);
            }
            if first.shape() == second.shape() {
                strength = Strength::Trivial;
            } else if second.boolean() == Some(true) {
                strength = Strength::Truth;
            }
        }
        Self { node, subject, strength }
    }

    /// `expect(subject).not.toBe(x)` or `subject.should.equal(x)`, from its first link.
    fn chain(start: Node, subject: Option<Node>) -> Self {
        let (mut node, mut negated) = (start, false);
        while matches!(node.field(), Field::Object | Field::Callee)
            && let Some(next) = node.parent()
        {
            negated |= next.value() == Some("not");
            node = next;
        }
        let expected = node.child(Field::Argument).filter(|_| node != start);
        let strength = match (node.value().unwrap_or_default(), negated, subject) {
            // With no matcher nothing is checked, unless a later statement supplies one.
            ("expect", ..) if node.parent().is_some_and(|above| above.is(Class::Statement)) => {
                Strength::Trivial
            }
            ("toBeDefined" | "exist", false, _) => Strength::Presence,
            ("toBeUndefined" | "toBeNull" | "undefined" | "null", true, _) => Strength::Presence,
            ("toBeTruthy" | "ok" | "true", false, Some(subject)) => {
                Self::that(node, subject).strength
            }
            (
                "toThrow" | "toThrowError" | "throw" | "toHaveBeenCalled" | "toBeCalled" | "called",
                false,
                _,
            ) if expected.is_none() => Strength::Truth,
            _ if expected.is_some_and(|value| {
                value.is(Class::Call) && value.value() == Some("anything")
            }) =>
            {
                Strength::Presence
            }
            (matcher, false, _) if is_bound(matcher) => Strength::Truth,
            (_, false, _) => Self::comparing(node, subject, expected).strength,
            _ => Strength::Exact,
        };
        let is_constant = strength == Strength::Presence && subject.is_some_and(is_literal);
        Self { node, subject, strength: if is_constant { Strength::Trivial } else { strength } }
    }

    fn implicit(node: Node) -> Self {
        Self { node, subject: None, strength: Strength::Implicit }
    }
}

/// `assertEqual`, `assert_called_once`, `expectError`, `check_round_trip` and the like.
fn is_assertive(name: &str) -> bool {
    let name = name.trim_start_matches('_');
    let starts_word = |verb: &&str| {
        name.strip_prefix(verb)
            .is_some_and(|rest| !rest.starts_with(|next: char| next.is_ascii_lowercase()))
    };
    ["assert", "debug_assert", "prop_assert", "expect", "verify", "check"].iter().any(starts_word)
        || matches!(
            name,
            "strictEqual"
                | "deepEqual"
                | "deepStrictEqual"
                | "notStrictEqual"
                | "throws"
                | "rejects"
        )
}

fn is_bound(name: &str) -> bool {
    ["toBeGreater", "toBeLess", "assertGreater", "assertLess"]
        .iter()
        .any(|prefix| name.starts_with(prefix))
}

/// Testing Library's queries throw when they find nothing.
fn is_query(name: &str) -> bool {
    ["getBy", "findBy", "getAllBy", "findAllBy"].iter().any(|prefix| name.starts_with(prefix))
}

/// The assertions of AVA, tap and tape, whose `t` also has hooks, mocks and logs.
fn is_method_of_t(name: &str) -> bool {
    const PREFIXES: [&str; 19] = [
        "is", "not", "ok", "true", "false", "truthy", "falsy", "deep", "equal", "same", "strict",
        "like", "match", "regex", "throws", "rejects", "snapshot", "pass", "error",
    ];
    PREFIXES.iter().any(|prefix| name.starts_with(prefix))
}

fn is_literal(node: Node) -> bool {
    matches!(node.class(), Class::String | Class::Number | Class::Boolean | Class::Null)
}
