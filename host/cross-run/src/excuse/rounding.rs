//! An exact comparison of floating-point numbers that becomes one within rounding error.

use lmp_tree::{Class, Field, NodeId, Tree};

use crate::limits::ROUNDING;
use crate::syntax::{class, in_field, value};

/// The two sides of a statement that asserts them to be exactly equal.
pub fn exact(tree: &Tree, statement: NodeId) -> Option<[NodeId; 2]> {
    let claim = claim(tree, statement)?;
    match value(tree, claim) {
        "==" | "===" => sides(tree, claim),
        "equal" | "strictEqual" | "assertEqual" | "assert_eq" | "toBe" | "toEqual" => {
            operands(tree, claim).first_chunk().copied()
        }
        _ => None,
    }
}

/// The two sides of a statement that asserts them to differ by no more than rounding does.
pub fn nearly(tree: &Tree, statement: NodeId) -> Option<[NodeId; 2]> {
    let claim = claim(tree, statement)?;
    let (pair, bounds, tolerance) = match value(tree, claim) {
        "==" => {
            let [actual, call] =
                sides(tree, claim).filter(|[_, call]| value(tree, *call) == "approx")?;
            let operands = operands(tree, call);
            let (expected, bounds) = operands.split_first()?;
            ([actual, *expected], bounds.to_vec(), Tolerance::Distance)
        }
        "<" | "<=" => {
            let [call, bound] =
                sides(tree, claim).filter(|[call, _]| value(tree, *call) == "abs")?;
            let receiver = || tree.child(tree.child(call, Field::Callee)?, Field::Object);
            let difference = tree.child(call, Field::Argument).or_else(receiver)?;
            let pair = sides(tree, difference).filter(|_| value(tree, difference) == "-")?;
            (pair, vec![bound], Tolerance::Distance)
        }
        name @ ("isclose" | "assertAlmostEqual" | "toBeCloseTo") => {
            let operands = operands(tree, claim);
            let (pair, bounds) = operands.split_first_chunk()?;
            // Unless told otherwise, Jest and Vitest compare two digits.
            if name == "toBeCloseTo" && bounds.is_empty() {
                return None;
            }
            let tolerance = if name == "isclose" { Tolerance::Distance } else { Tolerance::Digits };
            (*pair, bounds.to_vec(), tolerance)
        }
        _ => return None,
    };
    let expected = number(tree, pair[1]).filter(|expected| *expected != 0.0).unwrap_or(1.0);
    let is_tight = |&bound: &NodeId| {
        let given = number(tree, tree.child(bound, Field::Value).unwrap_or(bound));
        let distance = given.map(|given| match (tolerance, value(tree, bound)) {
            (Tolerance::Distance, _) | (_, "delta") => given,
            (Tolerance::Digits, _) => 10f64.powf(-given),
        });
        distance.is_some_and(|distance| distance <= ROUNDING * expected.min(1.0))
    };
    bounds.iter().all(is_tight).then_some(pair)
}

#[derive(Clone, Copy)]
enum Tolerance {
    Distance,
    Digits,
}

/// What a statement asserts, without an `assert.ok` or the like around it.
fn claim(tree: &Tree, statement: NodeId) -> Option<NodeId> {
    match class(tree, statement) {
        Class::Assert => tree.child(statement, Field::Condition),
        Class::Statement => {
            let call = tree.child(statement, Field::Value)?;
            let is_call = matches!(class(tree, call), Class::Call | Class::Macro);
            match value(tree, call) {
                "assert" | "ok" | "assertTrue" => tree.child(call, Field::Argument),
                "isclose" => None,
                _ => is_call.then_some(call),
            }
        }
        _ => None,
    }
}

fn sides(tree: &Tree, binary: NodeId) -> Option<[NodeId; 2]> {
    Some([tree.child(binary, Field::Left)?, tree.child(binary, Field::Right)?])
}

/// The arguments, after the subject of `expect(subject)` if the call is on that.
fn operands(tree: &Tree, call: NodeId) -> Vec<NodeId> {
    let receiver =
        tree.child(call, Field::Callee).and_then(|callee| tree.child(callee, Field::Object));
    if receiver.is_some_and(|receiver| value(tree, receiver) == "not") {
        return Vec::new();
    }
    let subject = receiver.and_then(|expect| tree.child(expect, Field::Argument));
    subject.into_iter().chain(in_field(tree, call, Field::Argument)).collect()
}

fn number(tree: &Tree, id: NodeId) -> Option<f64> {
    value(tree, id).parse().ok().filter(|_| class(tree, id) == Class::Number)
}
