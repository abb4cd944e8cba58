//! Why a check that makes the same claim as before may be worth less.

use lmp_shared_tests::{Check, Claim, Grip, GuardKind, Op, Term};

use crate::loss::Kind;
use crate::sides::Entry;

pub fn hindrance((was, old): (&Entry, &Check), (is, new): (&Entry, &Check)) -> Option<Kind> {
    if is.collected < was.collected {
        return Some(Kind::Uncollected(is.collected));
    }
    if let Some(worst) =
        new.open_guards().map(|guard| guard.kind).max().filter(|&kind| kind > GuardKind::Unless)
    {
        return Some(Kind::Disabled(worst));
    }
    // As many conditions as before are the same ones, written anew.
    if new.open_guards().count() > old.open_guards().count() {
        let added = new
            .open_guards()
            .filter(|guard| old.open_guards().all(|it| it.condition != guard.condition));
        let on_result = added.clone().find(|guard| is_about(guard.condition, new.claim.subject));
        if let Some(guard) = on_result.or(added.clone().next()) {
            let (condition, has_alternative) = (guard.condition, guard.has_alternative());
            return Some(Kind::Conditional {
                condition,
                is_on_result: on_result.is_some(),
                has_alternative,
            });
        }
    }
    if is_wider(&old.claim, &new.claim) {
        return Some(Kind::Widened);
    }
    match (old.grip, new.grip) {
        (Grip::Strict(was), Grip::Lax(is)) if was == is => Some(Kind::Laxer(was)),
        _ => None,
    }
}

/// Rounding error, and the difference between two libraries' ways to say the same, do not count.
pub fn is_wider(old: &Claim, new: &Claim) -> bool {
    new.tolerance > old.tolerance * 1.05 && share(new) > 2e-6
}

/// A claim's tolerance as a share of the value that it expects.
pub fn share(claim: &Claim) -> f64 {
    let size = claim
        .expected
        .walk()
        .filter_map(Term::as_number)
        .fold(0.0, |size: f64, it| size.max(it.abs()));
    claim.tolerance / if size > 0.0 { size } else { 1.0 }
}

/// The calls from which a subject was derived, or else the subject itself.
pub fn origins(subject: Term) -> impl Iterator<Item = Term> {
    subject.spine().filter(|link| link.op == Op::Call).take(4).chain([subject])
}

fn is_about(condition: Term, subject: Term) -> bool {
    origins(subject).any(|origin| condition.holds(origin))
        || condition.walk().any(|part| part.text == "the test")
}
