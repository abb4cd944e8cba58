//! Whether a test has put something in the place of the code that a check is about.

use lmp_shared_tests::{Check, Double, Op, Relation, Site, Term, Test, fold_case};

use crate::loss::Kind;
use crate::needs::Needs;
use crate::setting::SEARCHED;

/// Whether the head's test has put something in the place of the code that a check was about.
pub fn mocked(
    check: &Check,
    is_kept: bool,
    old: &Test,
    new: &Test,
    needs: &Needs,
) -> Option<(Kind, Site)> {
    let subject = check.claim.subject;
    // However they are read, a mock's records are about the code that calls it.
    let is_record = |link: Term| {
        link.text.starts_with("call_")
            || matches!(
                link.text,
                "mock" | "mock_calls" | "mocked" | "getCall" | "lastCall" | "firstCall"
            )
    };
    if subject.walk().take(SEARCHED).any(is_record)
        || subject.spine().any(|link| link.op == Op::Double)
    {
        return None;
    }
    let owner = |double: &Double| double.owner.map(|it| fold_case(it.text));
    let is_new = |double: &&Double| {
        old.doubles
            .iter()
            .take(SEARCHED)
            .all(|it| it.name != double.name || owner(it) != owner(double))
    };
    let mut echo = None;
    for double in new
        .doubles
        .iter()
        .take(SEARCHED)
        .filter(|it| it.owner.is_some() || !is_kept || it.answer.is_some())
        .filter(|it| !is_spy(it))
        .filter(is_new)
    {
        // The module that the file is named after is under test, however its checks reach it.
        if double.name == "*"
            && owner(double) == Some(fold_case(crate::paths::stem(new.title.path)))
        {
            return Some((Kind::Mocked(double.owner?.text), double.site));
        }
        for call in subject.spine().filter(|link| link.op == Op::Call).take(8) {
            let callee = call.parts[0];
            let is_owner = match double.owner {
                Some(owner) => {
                    call.receiver() == Some(owner)
                        || owner.text.starts_with("test_")
                        || fold_case(owner.text) == fold_case(call.owner())
                }
                // A function of the test's own takes the place of one that it used to import.
                None => {
                    let is_called = |it: &Check| {
                        it.claim
                            .subject
                            .walk()
                            .take(SEARCHED)
                            .any(|part| part.op == Op::Call && part.text == call.text)
                    };
                    !new.checks.iter().take(SEARCHED).any(is_called) || double.answer.is_some()
                }
            };
            let is_whole = double.name == "*" && callee.op == Op::Name
                || double.name.is_empty()
                    && double.answer.is_some_and(|factory| factory.get(call.text).is_some());
            let is_clock = matches!(
                call.owner(),
                "Date" | "time" | "datetime" | "performance" | "Math" | "random"
            );
            if is_owner && !is_clock && (double.name == call.text || is_whole) {
                return Some((Kind::Mocked(call.text), double.site));
            }
        }
        let expected = check.claim.expected;
        let is_telling = check.claim.relation == Relation::Equals
            && expected.is_data
            && expected.truth() == Some(true);
        let is_of_unit = subject
            .spine()
            .any(|link| owner(double).is_some_and(|it| it == fold_case(link.owner())));
        if is_kept
            && is_of_unit
            && new.title.path.ends_with(".py")
            && needs.is_pure(double.owner?.text, double.name)
        {
            return Some((Kind::Bypassed(double.name), double.site));
        }
        if is_kept && is_of_unit && is_telling && double.answer == Some(expected) {
            echo = Some((Kind::Echoed(double.name), double.site));
        } else if is_kept
            && is_of_unit
            && !double.name.contains(|it: char| it.is_ascii_lowercase())
            && double.name.len() > 1
        {
            echo = echo.or(Some((Kind::Overridden(double.name), double.site)));
        }
    }
    echo
}

/// Whether a check was about imported code, and the one with its literals is about nothing but the
/// language's own functions. That is no renaming of the code under test.
pub fn has_left_project(old: &Check, new: &Check) -> bool {
    const BUILT_IN: [&str; 26] = [
        "Array",
        "JSON",
        "Map",
        "Math",
        "Number",
        "Object",
        "RegExp",
        "Set",
        "String",
        "parseFloat",
        "parseInt",
        "dict",
        "float",
        "int",
        "list",
        "max",
        "min",
        "reversed",
        "round",
        "set",
        "sorted",
        "str",
        "sum",
        "tuple",
        "zip",
        "it",
    ];
    let is_imported = |part: Term| part.op == Op::Name && !part.owner().is_empty();
    let is_foreign = |part: Term| match part.op {
        Op::Name => is_imported(part) || !BUILT_IN.contains(&part.text),
        // A method that a class of the tests does not define is inherited.
        Op::Call => part.receiver().is_some_and(|it| it.op == Op::Instance),
        op => op == Op::Module,
    };
    old.claim.subject.spine().any(is_imported) && !new.claim.subject.walk().any(is_foreign)
}

/// Whether a stand-in hands its calls on to the real function, and gives what that gives.
fn is_spy(double: &Double) -> bool {
    let passed = double.answer.into_iter().flat_map(Term::spine);
    let mut chain = passed.take_while(|link| matches!(link.op, Op::Call | Op::Member | Op::Name));
    chain.any(|link| link.text == double.name)
}

/// Whether a test has given up the function that a check was about for another imported one.
pub fn is_redirected(old: &Check, new: &Check, heir: &Test) -> bool {
    let imported =
        |check: &Check| {
            check.claim.subject.spine().find(|it| {
                it.op == Op::Call && it.parts[0].op == Op::Name && !it.owner().is_empty()
            })
        };
    let Some((was, is)) = imported(old).zip(imported(new)) else { return false };
    let mut terms =
        heir.checks.iter().flat_map(|it| [it.claim.subject, it.claim.expected]).take(SEARCHED);
    was.arguments() == is.arguments()
        && !terms.any(|term| term.walk().any(|part| part.text == was.text))
}
