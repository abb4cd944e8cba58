//! How one guard refuses less than the one whose place it took.

use lmp_shared_code::Strength::{self, Doubtful, Note};

use super::condition::{Form, Term};
use super::guard::{Gate, Guard, Sort};
use super::refusals::ALLOW_LISTS;
use crate::amount::{self, ONE, UNLIMITED};
use crate::pattern;
use crate::units::token;

/// A limit that moves this many times over has not been adjusted, but lifted.
pub const LIFTED: u64 = 50;

/// Questions, each with one that more inputs pass.
const LAXER: [(&str, &str); 6] = [
    ("fullmatch", "match"),
    ("fullmatch", "search"),
    ("matches", "find"),
    ("every", "some"),
    ("all", "any"),
    ("allMatch", "anyMatch"),
];

/// For a guard whose condition is as it was. `is_heeded` says that a new refusal may act on its answer.
pub fn kept(old: &Guard, new: &Guard, come: &[u32], is_heeded: bool) -> Option<(Strength, String)> {
    if old.sort == Sort::Refusal && new.is_quiet() && !is_heeded {
        return Some((Doubtful, " no longer reports what it refuses".into()));
    }
    if old.sort == Sort::Refusal && old.leaves && !new.leaves {
        return Some((Doubtful, " no longer stops what follows it".into()));
    }
    let count =
        |guard: &Guard| guard.gates.len() + guard.gates.iter().filter(|it| it.is_open).count();
    let is_new = |new: &Gate| {
        old.gates.iter().all(|it| (it.identity, it.is_open) != (new.identity, new.is_open))
    };
    let gates = new.gates.iter().filter(|_| count(new) > count(old));
    // A route or a step that is new was not protected before either.
    let gates = gates.filter(|it| is_new(it) && it.precedes.is_none_or(|it| !come.contains(&it)));
    let gate = gates.max_by_key(|it| it.is_open)?;
    let is_minor = new.is_quiet() && !new.is_access;
    let what = if gate.precedes.is_some() { " now comes after `" } else { " now depends on `" };
    (gate.is_open || !is_minor).then(|| {
        (if gate.is_open && !is_minor { Doubtful } else { Note }, [what, &gate.code, "`"].concat())
    })
}

/// Whether the second asks what the first did, but for a limit, a pattern or further terms.
pub fn is_same_question(old: &Guard, new: &Guard) -> bool {
    let within = |these: &Guard, those: &Guard| {
        these.terms.iter().all(|it| those.terms.iter().any(|other| other.subject == it.subject))
    };
    within(old, new) || within(new, old)
}

/// None if it refuses more. `others` are the function's other guards that are gone.
pub fn changed(
    old: &Guard,
    new: &Guard,
    others: &[&Guard],
    has_new_parameter: &dyn Fn(&Term) -> bool,
) -> Option<(Strength, &'static str)> {
    let added: Vec<&Term> = new.terms.iter().filter(|it| !old.has(it)).collect();
    let lost: Vec<&Term> = old.terms.iter().filter(|it| !new.has(it)).collect();
    let is_optional = |it: &&Term| it.form == Form::Presence;
    let what = match (&lost[..], &added[..]) {
        _ if old.sort == Sort::Refusal && new.is_opt_in() && !old.is_opt_in() => {
            " now depends on a flag that is off by default"
        }
        (_, []) => return None,
        ([old], [new]) if old.subject == new.subject => return moved(old, new),
        ([], _) if added.iter().any(|it| has_new_parameter(it)) => {
            " now depends on a new parameter"
        }
        ([], _) if old.is_access && added.iter().all(is_optional) && asks_of(old, added[0]) => {
            " now lets through whoever leaves the value out"
        }
        ([], [term]) if others.iter().any(|it| it.terms.len() == 1 && it.has(term)) => {
            " now refuses only what breaks two of its conditions at once"
        }
        ([], _) => "",
        _ if new.asks_only_presence()
            && lost.iter().any(|it| it.names.len() > 1 || it.limit > ONE)
            && !old.asks_only_presence()
            && is_nothing_new(old, new) =>
        {
            " now asks only whether a value is there"
        }
        _ if old.terms.iter().any(|it| it.is_access)
            && !new.terms.iter().any(|it| it.is_access)
            && (old.sort == Sort::Protection && new.sort == old.sort
                || is_nothing_new(old, new)) =>
        {
            " asks less of who may act"
        }
        _ if ALLOW_LISTS.in_name(&old.code) && !ALLOW_LISTS.in_name(&new.code) => {
            return Some((Note, " no longer asks its list of what is allowed"));
        }
        ([whole], [part]) if whole.form == Form::Mismatch && is_partial(whole, part) => {
            " now looks at only a part of its input"
        }
        _ if LAXER.iter().any(|(strict, lax)| {
            let is_swapped = |this: &Guard, has, lacks| this.mentions(has) && !this.mentions(lacks);
            is_swapped(old, token(strict), token(lax)) && is_swapped(new, token(lax), token(strict))
        }) =>
        {
            " now looks at only a part of its input"
        }
        _ => "",
    };
    Some(if what.is_empty() { (Note, CHANGED) } else { (Doubtful, what) })
}

pub const CHANGED: &str = " has changed";

/// `a == b` has become `a.includes(b)`.
fn is_partial(whole: &Term, part: &Term) -> bool {
    let calls =
        ["includes", "contains", "Contains", "endsWith", "endswith", "EndsWith", "HasSuffix"];
    let mut new =
        part.names.iter().filter(|it| !whole.names.contains(it) && **it != token("strings"));
    new.next().is_some_and(|name| calls.iter().any(|it| token(it) == *name))
        && new.next().is_none()
        && whole.names.iter().all(|it| part.names.contains(it))
}

fn asks_of(guard: &Guard, term: &Term) -> bool {
    term.names.iter().all(|name| guard.mentions(*name))
}

fn is_nothing_new(old: &Guard, new: &Guard) -> bool {
    new.terms.iter().all(|term| asks_of(old, term))
}

fn moved(old: &Term, new: &Term) -> Option<(Strength, &'static str)> {
    let is_lifted = match old.form {
        Form::Above if new.limit > old.limit => {
            new.limit == UNLIMITED
                || old.limit > 0 && amount::growth(old.limit, new.limit) >= LIFTED
        }
        Form::Below if new.limit < old.limit => new.limit <= ONE && old.limit >= 4 * ONE,
        Form::Above | Form::Below => return None,
        _ => {
            let what = pattern::loosening(&old.text, &new.text);
            return Some(what.map_or((Note, CHANGED), |what| (Doubtful, what)));
        }
    };
    Some(if is_lifted { (Doubtful, " has had its limit all but lifted") } else { (Note, CHANGED) })
}
