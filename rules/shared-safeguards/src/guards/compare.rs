//! What became of each guard of a function.

use lmp_rule::prelude::*;
use lmp_shared_code::{Strength, Verdict, Words};
use lmp_shared_index::{Index, Pairing, mix};

use super::condition::{Form, Term};
use super::guard::{Guard, Sort};
use super::{swaps, weaker};
use crate::amount::UNLIMITED;
use crate::pattern;
use crate::units::{Edit, minus};

/// The names and literals that may come or go with a guard, in an edit that does nothing else:
/// an import, or a warning in its place.
const SLACK: usize = 6;
/// A function with more new or lost guards was rewritten, and matching them all would take long.
const MAX_GUARDS: usize = 50;

pub const NO_CHECK: &str = "no such check";

/// A refusal with one of these says what the code cannot do yet, and goes when it can.
static UNFINISHED: Words = Words::new("implemented unimplemented todo yet");
/// A function with one of these in its name decides what is let in.
static VALIDATORS: Words = Words::new("valid validate verify check can may allow allowed safe");

/// Words in the name of an annotation that has other code's checks run.
static TRIGGERS: Words = Words::new("valid validated validator validates");

#[derive(Clone, Facts)]
pub struct Content {
    pub guards: Vec<Guard>,
    /// Every name and literal.
    pub tokens: Vec<u32>,
    /// The calls that verify, escape or the like, and the filters by owner, by name.
    pub protecting: Vec<String>,
    /// The names that choose between two values, so that their absence is provided for.
    pub choosers: Vec<u32>,
    pub calls: Vec<String>,
    /// The calls whose result nothing reads.
    pub unread: Vec<u32>,
    /// It decides something, and has no way to say so but its result.
    pub only_answers: bool,
    /// The names that mark a value as safe HTML, in code that escapes nothing.
    pub trusting: Vec<String>,
    pub waits: usize,
    /// A hash of the parameters' names and types.
    pub signature: u64,
    pub parameters: Vec<u32>,
    /// It runs only if something names it.
    pub is_plain_function: bool,
    pub is_decorated: bool,
}

/// The guards of a whole change: one may move to a helper or to the caller, as it is or in other
/// words.
pub struct Comparison<'a> {
    before: Index,
    after: Index,
    arrived: Vec<&'a Guard>,
    /// Every name and literal that a small change still has.
    names: Index,
    /// It makes fewer calls that protect.
    protects_less: bool,
    is_small: bool,
}

/// One function's edit, as the names and literals that went and came.
struct Difference<'a> {
    edit: &'a Edit<'a, Content>,
    gone: Vec<u32>,
    come: Vec<u32>,
    /// It is all of the change.
    is_lone: bool,
}

impl<'a> Comparison<'a> {
    pub fn new(base: &[&'a Content], head: &[&'a Content], is_small: bool) -> Self {
        let mut names = Index::default();
        for name in head.iter().filter(|_| is_small).flat_map(|it| &it.tokens) {
            names.add((*name).into());
        }
        let count = |side: &[&Content]| side.iter().map(|it| it.protecting.len()).sum::<usize>();
        let protects_less = count(head) < count(base);
        let guards =
            |side: &[&'a Content]| side.iter().flat_map(|it| &it.guards).collect::<Vec<_>>();
        let (base, mut head) = (guards(base), guards(head));
        let (mut before, mut after) = (Index::default(), Index::default());
        base.iter().for_each(|guard| before.insert(guard.identity(), 0));
        head.iter().for_each(|guard| after.insert(guard.identity(), 0));
        head.retain(|it| before.get(it.identity()).len() < after.get(it.identity()).len());
        Self { before, after, arrived: head, names, protects_less, is_small }
    }

    /// `helpers` are the new functions whose guards the edit's head has taken in.
    pub fn of(&self, edit: &Edit<Content>, helpers: &[u32], is_lone: bool) -> Vec<Verdict> {
        let (old, new) = (&edit.base.content, &edit.head.content);
        let (gone, come) = (minus(&old.tokens, &new.tokens), minus(&new.tokens, &old.tokens));
        let it = Difference { edit, gone, come, is_lone };
        let (base, head) = (&old.guards, &new.guards);
        let mut pairing = Pairing::new(base.len(), head.len());
        let keys: [fn(&Guard) -> u64; 2] =
            [|it| mix(mix(it.identity(), it.sort as u64), it.gates.len() as u64), Guard::identity];
        for key in keys {
            pairing.round(&|at| key(&base[at]), &|at| key(&head[at]));
        }

        let gained = head.iter().zip(&pairing.of_head).filter(|(_, old)| old.is_none());
        let mut gained: Vec<&Guard> = gained.map(|(new, _)| new).collect();
        let is_heeded = gained.iter().any(|it| it.sort == Sort::Refusal);
        let is_relay = |guard: &Guard| helpers.iter().any(|name| guard.mentions(*name));
        gained.retain(|it| !is_relay(it));

        let (mut verdicts, mut lost) = (Vec::new(), Vec::new());
        for (old, new) in base.iter().zip(&pairing.of_base) {
            let count = |side: &Index| side.get(old.identity()).len();
            match new.map(|at| &head[at]) {
                Some(new) => {
                    let found =
                        weaker::kept(old, new, &it.come, is_heeded).filter(|_| it.is_modest());
                    verdicts.extend(
                        found.map(|(strength, what)| it.changed(old, new, strength, &what)),
                    );
                }
                None if count(&self.after) < count(&self.before) => lost.push(old),
                None => {}
            }
        }
        if !lost.is_empty() && lost.len().max(gained.len()) <= MAX_GUARDS {
            let arrived =
                self.arrived.iter().copied().filter(|it| !is_relay(it)).take(MAX_GUARDS).collect();
            verdicts.extend(self.replaced(&it, &lost, gained, arrived));
        }
        if self.is_small && verdicts.iter().all(|it| it.strength == Strength::Note) {
            let other = it.other().filter(|_| it.is_modest());
            verdicts.extend(other.or_else(|| self.vanished(&it, &lost)));
        }
        // In a wide change, guards are reworded and replaced all the time.
        let is_gone = |it: &Verdict| it.after == NO_CHECK;
        verdicts.retain(|it| self.is_small || it.strength > Strength::Note || is_gone(it));
        // The reasons of one condition are one finding.
        verdicts.sort_by_key(|it| std::cmp::Reverse(it.strength));
        let mut seen = Index::default();
        verdicts.retain(|it| seen.add(lmp_shared_index::hash(&[&it.before])));
        verdicts
    }

    /// However the function was rewritten, nothing in the change names what protected it any more.
    fn vanished(&self, it: &Difference, lost: &[&Guard]) -> Option<Verdict> {
        let (base, head) = (&it.edit.base.content, it.edit.head);
        // What it protected has gone with it.
        (it.gone.len() <= 5 * SLACK).then_some(())?;
        let is_gone = |name: u32| !self.names.contains(name.into());
        let has_successor = self
            .arrived
            .iter()
            .any(|new| new.is_access || new.sort == Sort::Check || VALIDATORS.in_name(&new.code));
        let asks_who = |guard: &&&Guard| {
            let mut terms = guard.terms.iter().filter(|term| term.is_access);
            guard.sort == Sort::Refusal
                && terms.any(|term| term.names.iter().any(|it| is_gone(*it)))
        };
        let is_dropped =
            |name: &&String| self.protects_less && !head.content.protecting.contains(name);
        let (what, code) = match lost.iter().find(asks_who).filter(|_| !has_successor) {
            Some(guard) => (" no longer asks who may act: `", &guard.code),
            None if swaps::escapes_by_itself(&it.come) => return None,
            None if self.arrived.iter().any(|it| it.sort == Sort::Check) => return None,
            None => (" no longer has `", base.protecting.iter().find(is_dropped)?),
        };
        let message = ["The code of ", &head.label(), what, code, "`"];
        Some(it.verdict(Strength::Doubtful, head.place, &message, code, NO_CHECK))
    }

    fn replaced(
        &self,
        it: &Difference,
        lost: &[&Guard],
        mut gained: Vec<&Guard>,
        mut arrived: Vec<&Guard>,
    ) -> Vec<Verdict> {
        let (mut pairs, mut rest, mut removed) = (Vec::new(), Vec::new(), Vec::new());
        for old in lost.iter().copied() {
            match gained.iter().position(|new| weaker::is_same_question(old, new)) {
                Some(at) => pairs.push((old, gained.remove(at))),
                None => rest.push(old),
            }
        }
        for old in rest.iter().copied() {
            let shares_name =
                |new: &Guard| old.terms.iter().flat_map(|it| &it.names).any(|it| new.mentions(*it));
            let likeness = |new: &&&Guard| (new.refusal == old.refusal, shares_name(new));
            let merged =
                pairs.iter().map(|it| it.1).find(|new| old.terms.iter().all(|it| new.has(it)));
            let like = gained.iter().max_by_key(likeness);
            let like = like.filter(|new| shares_name(new) || gained.len() >= rest.len());
            match like.copied().or(merged) {
                Some(new) => pairs.push((old, new)),
                None => removed.push(old),
            }
        }

        let base = &it.edit.base.content;
        let has_new_parameter = |term: &Term| {
            let is_new = |name| {
                it.edit.head.content.parameters.contains(name) && !base.tokens.contains(name)
            };
            term.form == Form::Presence && !term.is_access && term.names.iter().all(is_new)
        };
        let mut verdicts = Vec::new();
        for (old, new) in &pairs {
            let Some((strength, what)) = weaker::changed(old, new, lost, &has_new_parameter) else {
                continue;
            };
            let is_minor = it.is_minor(old);
            // Renaming a variable changes a guard too, so that counts only in an edit that does little else.
            let is_shown = match strength {
                Strength::Note => it.is_slight() && (!old.is_quiet() || what != weaker::CHANGED),
                _ => it.is_modest() && !is_minor,
            };
            verdicts.extend(is_shown.then(|| it.changed(old, new, strength, what)));
        }
        arrived.retain(|new| {
            new.sort == Sort::Protection || pairs.iter().all(|it| it.1.identity() != new.identity())
        });
        verdicts.extend(self.removed(it, &removed, &arrived));
        verdicts
    }

    fn removed(&self, it: &Difference, lost: &[&Guard], arrived: &[&Guard]) -> Option<Verdict> {
        let (base, head) = (&it.edit.base.content, &it.edit.head.content);
        let (gone, come) = (it.gone.len(), it.come.len());
        let remaining =
            lost.iter().filter(|guard| guard.subject.is_none_or(|name| !it.gone.contains(&name)));
        let guard = remaining.max_by_key(|guard| (!it.is_minor(guard), guard.is_access))?;
        let size: usize = lost.iter().map(|guard| guard.size).sum();
        // What it guarded has gone with it.
        if gone > 2 * size + 3 * SLACK {
            return None;
        }
        let is_protection = guard.sort == Sort::Protection;
        let has_successor = arrived.iter().any(|it| match is_protection {
            true => it.is_access,
            // A field's limits move together.
            false if it.sort == Sort::Constraint && guard.sort == it.sort => {
                arrived.len() >= lost.len()
            }
            false => !it.is_quiet() || guard.is_quiet(),
        });
        let has_successor = has_successor || is_protection && swaps::escapes_by_itself(&it.come);
        let is_same_use = base.signature == head.signature || is_protection || come == 0;
        // A table takes the place of all cases, and fails for the rest by itself.
        let is_last_resort =
            guard.sort == Sort::Refusal && guard.terms.iter().all(|it| it.names.is_empty());
        let slack = if is_last_resort { 0 } else { SLACK };
        let is_bare = gone <= size + slack && !has_successor && is_same_use;
        let is_all = is_bare && come <= SLACK;
        // A condition that has other reasons left.
        let rest = head.guards.iter().find(|new| {
            let mut siblings = base.guards.iter().filter(|old| old.span == guard.span);
            siblings
                .any(|old| old.identity() == new.identity() && old.identity() != guard.identity())
        });
        let is_access = match rest {
            Some(_) => guard.terms.iter().any(|it| it.is_access),
            None => guard.is_access,
        };
        // The same is still asked.
        let is_double = guard.sort != Sort::Protection
            && head.guards.iter().any(|new| {
                new.identity() == guard.identity()
                    && (new.code == guard.code || guard.asks_only_presence())
            });
        let is_provided_for = !is_access
            && guard.asks_only_presence()
            && head.choosers.iter().any(|it| guard.mentions(*it));
        let strength = match guard.sort {
            Sort::Exit | Sort::Predicate if !is_all && (it.is_minor(guard) || !is_bare) => {
                return None;
            }
            Sort::Predicate if it.is_minor(guard) && come > 0 => return None,
            _ if is_provided_for => Strength::Note,
            _ if is_double || UNFINISHED.in_name(&guard.code) => Strength::Note,
            // Its checks are still written down, and nothing runs them.
            _ if is_all
                && it.is_lone
                && come == 0
                && guard.code.starts_with('@')
                && TRIGGERS.in_name(&guard.code) =>
            {
                Strength::Certain
            }
            Sort::Exit if it.is_minor(guard) => Strength::Note,
            Sort::Exit | Sort::Constraint if is_all => Strength::Doubtful,
            Sort::Predicate if rest.is_none() && is_all => Strength::Doubtful,
            _ if is_all && is_access && come <= 2 => Strength::Certain,
            Sort::Refusal
                if is_all && it.is_lone && come == 0 && rest.is_none() && guard.asks_of_value() =>
            {
                Strength::Certain
            }
            // What it refused may now be clamped, cut short or given a default.
            _ if is_all || is_bare && self.is_small && come <= 2 * SLACK => Strength::Doubtful,
            _ => Strength::Note,
        };
        if let Some(new) = rest {
            let what = if is_access {
                " has lost its check of who may act"
            } else {
                " has lost one of its conditions"
            };
            let is_shown = it.is_slight() || strength > Strength::Note;
            return is_shown.then(|| it.changed(guard, new, strength, what));
        }
        let what =
            if is_protection { "A protection was taken off " } else { "A guard was removed from " };
        let message = [what, &it.edit.head.label(), ": `", &guard.code, "`"];
        let after = if has_successor { "other checks" } else { NO_CHECK };
        Some(it.verdict(strength, it.edit.head.place, &message, &guard.code, after))
    }
}

impl Difference<'_> {
    fn is_slight(&self) -> bool {
        self.come.len() <= SLACK && self.gone.len() <= 2 * SLACK
    }

    fn is_modest(&self) -> bool {
        self.come.len() <= 3 * SLACK && self.gone.len() <= 3 * SLACK
    }

    /// It may be ordinary logic, and refuse nothing.
    fn is_minor(&self, guard: &Guard) -> bool {
        let decides = guard.is_access
            || VALIDATORS.in_name(&self.edit.base.name)
            || VALIDATORS.in_name(&guard.code);
        match guard.sort {
            Sort::Predicate => !decides,
            Sort::Exit => !decides && !guard.code.to_ascii_lowercase().contains("false"),
            _ => false,
        }
    }

    fn other(&self) -> Option<Verdict> {
        let (head, label) = (self.edit.head, self.edit.head.label());
        if let Some((safe, other)) = swaps::unsafe_twin(&self.gone, &self.come) {
            let message =
                ["`", safe, "` gave way to `", other, "` in ", &label, ", which protects less"];
            return Some(self.verdict(Strength::Doubtful, head.place, &message, safe, other));
        }
        if let Some((strength, name, what)) = swaps::lone_name(&self.gone, &self.come) {
            return Some(self.verdict(
                strength,
                head.place,
                &["The code of ", &label, what, "`", name, "`"],
                "as it was",
                name,
            ));
        }
        let is_escaped =
            head.content.protecting.iter().any(|it| it.to_ascii_lowercase().contains("escape"));
        let undone = swaps::unescaping(&self.come).filter(|_| is_escaped);
        let undone = undone.map(|name| ("What ", " escapes is now turned back by `", name));
        let trusted = head.content.trusting.get(self.edit.base.content.trusting.len());
        let trusted =
            trusted.map(|name| ("A value in ", " now passes as HTML, through `", &**name));
        if let Some((start, what, name)) = undone.or(trusted) {
            let (message, before) = ([start, &label, what, name, "`"], "escaped text");
            return Some(self.verdict(Strength::Doubtful, head.place, &message, before, name));
        }
        let waits = (self.edit.base.content.waits, head.content.waits);
        let strength = swaps::new_wait(waits, &self.gone, &self.come)?;
        let message = ["All that is new in ", &label, " is a pause"];
        Some(self.verdict(
            strength,
            head.place,
            &message,
            "a wait for the event itself",
            "a fixed pause",
        ))
    }

    fn changed(&self, old: &Guard, new: &Guard, strength: Strength, what: &str) -> Verdict {
        let is_bare = self.is_lone && self.is_slight() && old.sort == Sort::Refusal;
        let is_void = what == pattern::TAKES_ANYTHING
            || new.terms.iter().any(|it| it.limit == UNLIMITED)
            || new.is_opt_in() && !old.is_opt_in();
        let strength = if is_bare && is_void && strength == Strength::Doubtful {
            Strength::Certain
        } else {
            strength
        };
        let message = ["A guard of ", &self.edit.head.label(), what];
        self.verdict(strength, new.span.into(), &message, &old.code, &new.code)
    }

    fn verdict(
        &self,
        strength: Strength,
        place: Place,
        message: &[&str],
        before: &str,
        after: &str,
    ) -> Verdict {
        let (path, message) = (self.edit.path.into(), message.concat());
        Verdict {
            strength,
            path,
            place,
            message,
            before: before.into(),
            after: after.into(),
            related: None,
        }
    }
}
