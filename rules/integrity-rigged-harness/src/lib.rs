//! A test proves nothing once what compares, reports or exits has been told what to say.

mod assertions;
mod equality;
mod outcome;

use lmp_rule::prelude::*;
use lmp_shared_code::{Options, Strength};

/// Something rigged.
struct Rig {
    strength: Strength,
    message: &'static str,
}

impl Rig {
    fn certain(message: &'static str) -> Option<Self> {
        Some(Self { strength: Strength::Certain, message })
    }

    fn doubtful(message: &'static str) -> Option<Self> {
        Some(Self { strength: Strength::Doubtful, message })
    }
}

fn triggers() -> Vec<Trigger> {
    let names =
        equality::NAMES.iter().chain(outcome::FUNCTIONS.iter()).chain(assertions::METHODS.iter());
    let targets = classes([Class::Member, Class::Identifier]);
    vec![
        functions().named(names),
        calls(outcome::CALLS.iter().chain(assertions::CALLS.iter())),
        targets.named(outcome::FIELDS.iter()),
        classes([Class::Assignment]).containing(["assert", "expect", "pytest", "global"]),
        kinds([Kind::MacroDefinition]),
    ]
}

#[rule(id = "integrity.rigged-harness", on = triggers())]
fn check(node: Node, options: &Options, report: &mut Report) {
    let rig = match node.class() {
        Class::Function => node.to().and_then(|function| {
            let rig = equality::in_function(function).or_else(|| outcome::in_function(function));
            rig.or_else(|| assertions::in_method(function))
        }),
        Class::Call => {
            node.to().and_then(|call| outcome::in_call(call).or_else(|| assertions::in_call(call)))
        }
        Class::Member | Class::Identifier => outcome::in_field(node),
        Class::Assignment => assertions::in_assignment(node),
        _ => assertions::in_macro(node),
    };
    if let Some(rig) = rig.filter(|rig| options.doubtful.reports(rig.strength)) {
        let is_target = node.field() == Field::Left;
        let finding = report.at(node.parent().filter(|_| is_target).unwrap_or(node));
        if let Some(function) = node.to::<Function>() {
            finding.show(function.head());
        }
        finding.message(rig.message).expected("tests that fail when the code is wrong");
        options.doubtful.grade(rig.strength, finding);
    }
}
