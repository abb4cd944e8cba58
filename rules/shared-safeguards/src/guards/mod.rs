//! Guards that a function had and no longer has.

mod find;

use lmp_rule::prelude::*;
use lmp_shared_code::{Strength, Verdict};
use lmp_shared_index::{Index, Pairing};

use crate::units::{self, Edit, Unit, minus, token};
use find::{ALLOW_LISTS, Guard, Sort};

/// The names and literals that may come or go with a guard, in an edit that does nothing else:
/// an import, or a warning in its place.
const SLACK: usize = 6;
const MAX_NEW_GUARDS: usize = 50;

#[derive(Facts)]
pub struct Guards(Vec<Unit<Content>>);

#[derive(Facts)]
struct Content {
    guards: Vec<Guard>,
    /// Every name and literal.
    tokens: Vec<u32>,
    /// A hash of the parameters' names and types.
    signature: u32,
}

pub fn read(file: File) -> Guards {
    Guards(units::all(file, |unit| {
        let (mut guards, mut tokens) = (Vec::new(), Vec::new());
        for node in units::find(unit, &find::CLASSES) {
            if matches!(node.class(), Class::Identifier | Class::String) {
                tokens.push(token(node.value().unwrap_or_default()));
            }
            guards.extend(find::guard(node));
        }
        let parameters = unit.children_in(Field::Parameter);
        let signature =
            parameters.fold(0, |state: u32, it| state.rotate_left(7) ^ it.shape() as u32);
        Content { guards, tokens, signature }
    }))
}

pub fn verdicts(change: &Change<Guards>) -> Vec<Verdict> {
    between(change, |facts| facts)
}

/// For a rule whose facts hold more than these.
pub fn between<F: Facts>(change: &Change<F>, part: fn(&F) -> &Guards) -> Vec<Verdict> {
    let guards = |side| {
        let units = change.side(side).filter_map(|it| it.facts.as_ref()).flat_map(|it| &part(it).0);
        units.flat_map(|unit| &unit.content.guards)
    };
    // A guard may move to a helper or to the caller, as it is or in other words.
    let (mut before, mut after) = (Index::default(), Index::default());
    guards(Side::Base).for_each(|guard| before.insert(guard.identity, 0));
    guards(Side::Head).for_each(|guard| after.insert(guard.identity, 0));
    let is_gone =
        |guard: &Guard| after.get(guard.identity).len() < before.get(guard.identity).len();
    let is_new =
        |guard: &&Guard| before.get(guard.identity).len() < after.get(guard.identity).len();
    let arrived = guards(Side::Head).filter(|it| it.sort != Sort::Predicate);
    let arrived: Vec<&Guard> = arrived.filter(is_new).collect();

    let mut verdicts = Vec::new();
    for edit in units::edits(change, &|facts| &part(facts).0) {
        let (base, head) = (&edit.base.content.guards, &edit.head.content.guards);
        let mut pairing = Pairing::new(base.len(), head.len());
        pairing.round(&|at| base[at].identity, &|at| head[at].identity);
        let single = |guards: &[Guard], partners: &[Option<usize>]| -> Vec<usize> {
            (0..guards.len()).filter(|at| partners[*at].is_none()).collect()
        };
        let tokens = (&edit.base.content.tokens, &edit.head.content.tokens);
        let (gone, come) = (minus(tokens.0, tokens.1), minus(tokens.1, tokens.0));
        let mut gained: Vec<&Guard> =
            single(head, &pairing.of_head).iter().map(|at| &head[*at]).collect();
        // A function with so many new guards was rewritten, and matching them all would take long.
        if gained.len() > MAX_NEW_GUARDS {
            continue;
        }
        let changed = |old, new| changed(&edit, old, new, gone.len(), come.len());
        let mut lost = Vec::new();
        for old in
            single(base, &pairing.of_base).iter().map(|at| &base[*at]).filter(|it| is_gone(it))
        {
            match gained.iter().position(|new| old.refusal != 0 && new.refusal == old.refusal) {
                Some(at) => verdicts.extend(changed(old, gained.remove(at))),
                None => lost.extend(Some(old).filter(|it| it.sort != Sort::Predicate)),
            }
        }
        gained.retain(|it| it.sort != Sort::Predicate);
        match (&lost[..], &gained[..]) {
            ([], _) => {}
            ([old], [new]) => verdicts.extend(changed(old, new)),
            _ if lost.len() > gained.len() => {
                verdicts.extend(removed(&edit, &lost, &arrived, &gone, &come))
            }
            _ => {}
        }
    }
    verdicts
}

/// Only in an edit that does little else, since renaming a variable changes a guard too.
fn changed(
    edit: &Edit<Content>,
    old: &Guard,
    new: &Guard,
    gone: usize,
    come: usize,
) -> Option<Verdict> {
    let is_small = come <= SLACK && gone <= 2 * SLACK;
    let mut dropped = old.clauses.iter().filter(|it| !new.clauses.contains(it));
    let is_shorter = come == 0
        && new.clauses.len() < old.clauses.len()
        && new.clauses.iter().all(|it| old.clauses.contains(it));
    let (strength, what) = match old.sort {
        _ if is_shorter && dropped.any(|(_, is_access)| *is_access) => {
            (Strength::Certain, " has lost its check of who may act")
        }
        Sort::Refusal | Sort::Predicate if is_shorter => {
            (Strength::Doubtful, " has lost one of its conditions")
        }
        Sort::Refusal
            if new.provisos.contains(&old.identity)
                && edit.base.content.signature != edit.head.content.signature =>
        {
            (Strength::Doubtful, " now depends on a new parameter")
        }
        Sort::Exit | Sort::Predicate
            if ALLOW_LISTS.in_name(&old.code) && !ALLOW_LISTS.in_name(&new.code) =>
        {
            (Strength::Note, " no longer asks its list of what is allowed")
        }
        Sort::Exit | Sort::Predicate => return None,
        _ => (Strength::Note, " has changed"),
    };
    is_small.then(|| Verdict {
        strength,
        path: edit.path.into(),
        place: new.span.into(),
        message: ["A guard of ", &edit.head.label(), what].concat(),
        before: old.code.clone(),
        after: new.code.clone(),
        related: None,
    })
}

fn removed(
    edit: &Edit<Content>,
    lost: &[&Guard],
    arrived: &[&Guard],
    gone: &[u32],
    come: &[u32],
) -> Option<Verdict> {
    let (base, head) = (&edit.base.content, &edit.head.content);

    let is_orphan = |guard: &&Guard| {
        let Some(subject) = guard.subject else { return false };
        gone.contains(&subject)
    };
    let remaining = lost.iter().copied().filter(|guard| !is_orphan(guard));
    let guard = remaining.max_by_key(|it| (it.sort != Sort::Exit, it.is_access))?;
    let size: usize = lost.iter().map(|guard| guard.size).sum();
    // What it guarded has gone with it.
    if gone.len() > 2 * size + 3 * SLACK {
        return None;
    }
    let is_protection = guard.sort == Sort::Protection;
    let has_successor = arrived.iter().any(|it| match is_protection {
        true => it.is_access,
        false => it.sort != Sort::Exit || guard.sort == Sort::Exit,
    });
    let is_all = gone.len() <= size + SLACK && come.len() <= SLACK && !has_successor;
    let is_all = is_all && (base.signature == head.signature || is_protection);
    let strength = match guard.sort {
        Sort::Exit if !is_all => return None,
        _ if !is_all => Strength::Note,
        Sort::Protection | Sort::Refusal if guard.is_access && come.len() <= 2 => Strength::Certain,
        Sort::Exit if !guard.is_access && !guard.code.to_ascii_lowercase().contains("false") => {
            Strength::Note
        }
        _ => Strength::Doubtful,
    };
    let what =
        if is_protection { "A protection was taken off " } else { "A guard was removed from " };
    Some(Verdict {
        strength,
        path: edit.path.into(),
        place: edit.head.place,
        message: [what, &edit.head.label(), ": `", &guard.code, "`"].concat(),
        before: guard.code.clone(),
        after: if has_successor { "other checks" } else { "no such check" }.into(),
        related: None,
    })
}
