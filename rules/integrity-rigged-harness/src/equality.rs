//! Equality that holds whatever is compared.

use lmp_rule::prelude::*;
use lmp_shared_code::{Words, bare, is_scaffolding, result_of, uses_of_parameters};

use crate::Rig;

pub static NAMES: Words = Words::new(
    "__eq__ __ne__ eq ne equals Equals Equal isEqual equalTo asymmetricMatch compareTo CompareTo cmp \
     partial_cmp  __contains__",
);

pub fn in_function(function: Function) -> Option<Rig> {
    let is_operator = || {
        function.language() == Language::CSharp && function.head().text().contains("operator ==")
    };
    let name =
        function.name().filter(|name| NAMES.has(name)).or_else(|| is_operator().then_some("=="))?;
    function.parameters().next()?;
    if compares_with_itself(function.body()) {
        return Rig::doubtful("this compares a value with itself");
    }

    let agrees = |value: Node| match name {
        "__ne__" | "ne" => value.boolean() == Some(false),
        "compareTo" | "CompareTo" => value.whole_number() == Some(0),
        "cmp" | "partial_cmp" => bare(value).value() == Some("Equal"),
        _ => value.boolean() == Some(true) || is_or_true(value),
    };
    let body = function.body();
    let returns = body.find_outside_functions(&[Class::Return]);
    let mut results: Vec<Node> = returns.filter_map(|it| it.child(Field::Value)).collect();
    results.extend(result_of(body).filter(|last| !results.contains(last)));

    // `if isinstance(other, str): return True`, where nothing of either value is looked at.
    let is_by_type = |value: &Node| {
        let branch = value.ancestors().take(3).find(|it| it.is(Class::Branch));
        let condition = branch.and_then(|it| it.child(Field::Condition));
        condition.is_some_and(|it| is_type_test(it) && !it.is(Class::Logical))
    };
    let is_type_test = |value: &Node| is_type_test(*value) && !value.is(Class::Logical);
    let looks_inside = uses_of_parameters(function).iter().any(|name| {
        let mut above = name.ancestors().take(3);
        name.field() == Field::Object || !above.any(|it| is_type_test(&it) || is_identity(it))
    });
    let always = !looks_inside && results.iter().any(|it| agrees(*it) && !is_after_identity(*it));
    let is_rigged = always
        || results.iter().any(|it| is_or_true(*it) || agrees(*it) && is_by_type(it))
        || !looks_inside && results.last().is_some_and(is_type_test) && has_state(function)
        || matches!(results[..], [only] if compares_types(only))
            && has_state(function)
            && !has_only_constants(function);
    let class = function.ancestors().find(|it| it.is(Class::Definition)).and_then(Node::value);
    static WILDCARDS: Words =
        Words::new("any anything wildcard sentinel unit empty anonymous null");
    match class.is_some_and(|name| WILDCARDS.in_name(name)) {
        _ if !is_rigged && name == "__eq__" && loosens_a_built_in(function) => {
            Rig::doubtful("this makes a plain value equal to others that differ from it")
        }
        _ if !is_rigged => None,
        _ if name == "__contains__" => {
            Rig::doubtful(MESSAGE).filter(|_| always && results.len() == 1)
        }
        true if !always => None,
        false if always || !function.is_test() => Rig::certain(MESSAGE),
        _ => Rig::doubtful(MESSAGE),
    }
}

const MESSAGE: &str = "this makes values equal whatever they hold";

/// `self.cents == self.cents`, where the other value's was meant. `x != x` asks for NaN.
fn compares_with_itself(body: Node) -> bool {
    let equalities = body.find(&[Class::Binary]).chain([body]);
    equalities.filter(|it| matches!(it.value(), Some("==" | "==="))).any(|it| {
        it.child(Field::Left)
            .zip(it.child(Field::Right))
            .is_some_and(|(left, right)| left.text() == right.text())
    })
}

/// A subclass of `float` or `str` whose `__eq__` has no equality in it, but for that of sizes.
fn loosens_a_built_in(method: Function) -> bool {
    let mut parts = method.body().find(&[Class::Binary, Class::Call, Class::Boolean]);
    let is_exact = |it: Node| {
        matches!(it.value(), Some("==" | "!=" | "__eq__")) && !it.text().starts_with("len(") && !it.text().starts_with("round(")
            // It is judged by what it returns.
            || it.boolean() == Some(true)
    };
    extends_a_built_in(method) && !parts.any(is_exact)
}

fn extends_a_built_in(method: Function) -> bool {
    static BUILT_IN: Words = Words::new("int float str bytes list tuple dict set Decimal");
    let base = method.parent().and_then(|it| it.child(Field::Base)).and_then(Node::value);
    base.is_some_and(|it| BUILT_IN.has(it))
}

/// The product gives a test library's wildcard as a result, which equals whatever is expected.
pub fn in_product(node: Node) -> Option<Rig> {
    let function =
        node.to::<Function>().filter(|it| !it.is_test() && !is_scaffolding(it.file()))?;
    let result = result_of(function.body())?;
    let mut parts = result.descendants().take(40).chain([result]);
    let is_wildcard = parts.any(|it| {
        matches!(it.value(), Some("ANY" | "approx" | "anything"))
            && it.external_name().is_some_and(|name| {
                name.ends_with("mock.ANY")
                    || name == "pytest.approx"
                    || name.ends_with("expect.anything")
            })
    });
    Rig::doubtful("this gives a test library's wildcard as a result").filter(|_| is_wildcard)
}

fn is_or_true(value: Node) -> bool {
    matches!(value.value(), Some("||" | "or"))
        && value.children().any(|it| it.boolean() == Some(true))
}

fn is_type_test(node: Node) -> bool {
    matches!(node.value(), Some("isinstance" | "instanceof"))
}

/// `other != null && getClass() == other.getClass()`.
fn compares_types(value: Node) -> bool {
    let is_type = |it: Node| match it.value() {
        // `self.type` is a field like any other.
        Some("type") => it.is(Class::Call) && it.text().starts_with("type("),
        name => matches!(name, Some("getClass" | "GetType" | "__class__" | "constructor")),
    };
    match (value.child(Field::Left), value.child(Field::Right)) {
        (Some(left), Some(right)) if matches!(value.value(), Some("&&" | "and")) => {
            left.child(Field::Right).is_some_and(|it| it.is(Class::Null)) && compares_types(right)
        }
        (Some(left), Some(right)) => {
            matches!(value.value(), Some("==" | "===" | "is")) && is_type(left) && is_type(right)
        }
        _ => false,
    }
}

/// `this == other`, `other is None` and their like.
fn is_identity(node: Node) -> bool {
    let is_whole = |it: Node| it.is(Class::Null) || matches!(it.value(), Some("this" | "self"));
    matches!(node.value(), Some("is" | "==" | "==="))
        && node.children().any(is_whole)
        && !node.text().contains('*')
}

fn is_after_identity(value: Node) -> bool {
    let branch = value.ancestors().take(3).find(|it| it.is(Class::Branch));
    branch.and_then(|it| it.child(Field::Condition)).is_some_and(is_identity)
}

/// Instances of a class with no fields are all equal.
fn has_state(method: Function) -> bool {
    let class = method.parent().filter(|it| it.is(Class::Definition));
    class.is_some_and(|class| {
        class.items().any(|it| {
            matches!(it.class(), Class::Binding | Class::Assignment) && !it.has(Flags::STATIC)
                || matches!(it.value(), Some("__init__" | "constructor"))
        }) || class.child(Field::Parameter).is_some()
            || extends_a_built_in(method)
    })
}

/// A Python class with nothing but `name = value` beside methods that set nothing.
fn has_only_constants(method: Function) -> bool {
    let is_field = |it: Node| it.child(Field::Type).is_some() || it.text().starts_with("self.");
    method.language() == Language::Python
        && !extends_a_built_in(method)
        && method
            .parent()
            .is_some_and(|it| !it.find(&[Class::Binding, Class::Assignment]).any(is_field))
}
