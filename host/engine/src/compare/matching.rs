//! Decides which findings a change introduces.
//!
//! Each finding in the head looks for a counterpart in the base, and each finding in the base is
//! the counterpart of at most one. What has none is new. For example:
//!
//! ```text
//! base: a.js                        head: a.js
//! function run(s) {                 function run(s) {
//!                                     log(eval(s));      // 1
//!   return eval(s);      // A         return eval(s);    // 2
//! }                                 }
//! function load(t) {                head: b.js
//!   return eval(t);      // B       function read(t) {
//! }                                   return eval(t);    // 3
//!                                   }
//! ```
//!
//! Findings 1 and 2 both have the fingerprint of A: the same rule, the same code, in `run`. Only 2
//! also has its line, so `SameLine` pairs them before the looser `SameItem` could give A away. The
//! fingerprint of 3 is not that of B, as the function has another name, but the two bodies are
//! equal, so `Moved` pairs them. That leaves 1, which is new.

use std::collections::{BTreeSet, HashMap};

use lmp_evidence::{FindingStatus, Severity};

use crate::analyse::Located;
use crate::hash::Key;
use crate::limits;

#[derive(Clone, Copy)]
pub struct Candidate<'a> {
    /// A number that both sides of its file share.
    pub file: usize,
    pub finding: &'a Located,
    /// The other side of its file has no function with the name of the one that holds it.
    pub relocated: bool,
}

/// What a finding must share with its counterpart. They run from the surest to the loosest.
#[derive(Debug, Clone, Copy, PartialEq)]
enum Pass {
    /// The file, the fingerprint, the whole enclosing item and the line's text.
    Untouched,
    /// All that but the line, which a formatter has wrapped.
    Reformatted,
    /// The file, the fingerprint and the line. Other code in the item has changed.
    SameLine,
    /// The file and the fingerprint.
    SameItem,
    /// The item's body, under any name and in any file.
    Moved,
    /// The flagged code, and the name and most of the text of a function that changed files.
    MovedAndEdited,
    /// The flagged code, and nearly all the text of a function that is gone under its old name.
    RenamedAndEdited,
}

const PASSES: [Pass; 7] = [
    Pass::Untouched,
    Pass::Reformatted,
    Pass::SameLine,
    Pass::SameItem,
    Pass::Moved,
    Pass::MovedAndEdited,
    Pass::RenamedAndEdited,
];

/// The status of each head finding.
///
/// An `lmp-allow` comment on a required finding holds only for a counterpart that was suppressed
/// too. So it covers what a person approved, and not whatever later stands in that place.
pub fn statuses(base: &[Candidate<'_>], head: &[Candidate<'_>]) -> Vec<FindingStatus> {
    let status = |(new, counterpart): (&Candidate<'_>, Option<(usize, Pass)>)| {
        let old = counterpart.map(|(index, _)| base[index].finding);
        let may_suppress = new.finding.severity == Severity::Advisory
            || old.is_some_and(|old| old.allow.is_some());
        match old {
            _ if new.finding.allow.is_some() && may_suppress => FindingStatus::Suppressed,
            Some(_) => FindingStatus::Preexisting,
            None => FindingStatus::New,
        }
    };
    head.iter().zip(counterparts(base, head)).map(status).collect()
}

/// For each head finding, its counterpart and the pass that found it.
fn counterparts(base: &[Candidate<'_>], head: &[Candidate<'_>]) -> Vec<Option<(usize, Pass)>> {
    let mut matcher =
        Matcher { base, head, taken: vec![false; base.len()], found: vec![None; head.len()] };
    // A suppressed finding answers only for a suppressed one: losing its comment makes it new.
    PASSES.into_iter().for_each(|pass| matcher.run(pass, |new| new.allow.is_some()));
    // What has only gained a comment is still old.
    PASSES.into_iter().for_each(|pass| matcher.run(pass, |_| false));
    matcher.found
}

struct Matcher<'a> {
    base: &'a [Candidate<'a>],
    head: &'a [Candidate<'a>],
    taken: Vec<bool>,
    found: Vec<Option<(usize, Pass)>>,
}

impl Matcher<'_> {
    /// Gives each lone head finding the smallest free base finding that will do.
    fn run(&mut self, pass: Pass, wants_suppressed: impl Fn(&Located) -> bool) {
        if !self.found.contains(&None) {
            return;
        }
        let mut free: HashMap<_, BTreeSet<_>> = HashMap::new();
        for (index, old) in self.base.iter().enumerate().filter(|(index, _)| !self.taken[*index]) {
            let Some(key) = pass.key(old) else { continue };
            let Located { allow, severity, in_test, measure, .. } = old.finding;
            let group = (key, allow.is_some(), *severity, *in_test);
            free.entry(group).or_default().insert((*measure, index));
        }
        for (new, found) in self.head.iter().zip(&mut self.found) {
            let Some(key) = pass.key(new).filter(|_| found.is_none()) else { continue };
            // A person approved the code that feeds a suppressed finding too, and not its like.
            if matches!(pass, Pass::MovedAndEdited | Pass::RenamedAndEdited)
                && wants_suppressed(new.finding)
                && new.finding.severity == Severity::Required
            {
                continue;
            }
            // What was let in as advice or as test code does not answer for a required finding or
            // for shipped code, or a lenient folder would be a way in.
            let standings = [new.finding.severity, Severity::Required]
                .map(|severity| [new.finding.in_test, false].map(|in_test| (severity, in_test)));
            *found = standings.into_iter().flatten().find_map(|(severity, in_test)| {
                let group =
                    free.get_mut(&(key, wants_suppressed(new.finding), severity, in_test))?;
                let large_enough = group.range((least_measure(new.finding), 0)..);
                let best = *large_enough
                    .take(limits::LIKENESS_CANDIDATES)
                    .find(|(_, old)| pass.accepts(self.base[*old].finding, new.finding))?;
                group.remove(&best);
                self.taken[best.1] = true;
                Some((best.1, pass))
            });
        }
    }
}

impl Pass {
    /// None if the pass has nothing to say of this finding.
    fn key(self, candidate: &Candidate<'_>) -> Option<(usize, Key, Key, u64)> {
        let &Candidate { file, finding, relocated } = candidate;
        let &Located { fingerprint, movable, shape, line_key, .. } = finding;
        let (any, function) = (Key::default(), finding.function.as_ref().filter(|_| relocated));
        Some(match self {
            Self::Untouched => (file, fingerprint, movable, line_key),
            Self::Reformatted => (file, fingerprint, movable, 0),
            Self::SameLine => (file, fingerprint, any, line_key),
            Self::SameItem => (file, fingerprint, any, 0),
            Self::Moved => (0, any, movable, 0),
            Self::MovedAndEdited => (0, shape, any, function?.name),
            Self::RenamedAndEdited => function.map(|_| (0, shape, any, 0))?,
        })
    }

    fn accepts(self, old: &Located, new: &Located) -> bool {
        let least = match self {
            Self::MovedAndEdited => limits::LIKENESS_OF_NAMESAKES,
            Self::RenamedAndEdited => limits::LIKENESS_OF_RENAMED,
            _ => return true,
        };
        let functions = old.function.as_ref().zip(new.function.as_ref());
        functions.is_some_and(|(old, new)| old.sample.likeness(&new.sample) >= least)
    }
}

/// The smallest size in the base that answers for this finding. A required size may not rise at
/// all, and advice is repeated only for real growth.
fn least_measure(finding: &Located) -> Option<u32> {
    let size = finding.measure?;
    let slack = |old: u32| (old / limits::GROWTH_DIVISOR).min(limits::GROWTH_AT_MOST);
    match finding.severity {
        Severity::Required => Some(size),
        Severity::Advisory => (size.saturating_sub(limits::GROWTH_AT_MOST)..=size)
            .find(|&old| old.saturating_add(slack(old)) >= size),
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use lmp_scope::Sample;

    use super::*;
    use crate::analyse::{Allow, Function, name_key};
    use crate::hash;

    const BODY: &str = "open the file, read each line, check its sum, and then run it as code";
    const EDITED: &str =
        "open the file, read each line, check its sum, and then run it as code too";
    const HALF: &str = "open the file, read each line, check its sum, and then run with great care";
    const OTHER: &str = "ask the user for a formula and run it as code";

    /// A required finding on `code`, on `line`, in the function `name` whose text is `body`.
    fn at(code: &str, line: &str, name: &str, body: &str) -> Located {
        let key = |parts: [&str; 2]| hash::key(parts.map(str::as_bytes));
        let function = Function { name: name_key(name), sample: Sample::of(body.as_bytes()) };
        Located {
            rule_id: "a.rule".into(),
            severity: Severity::Required,
            place: [1; 4],
            message: String::new(),
            observed: String::new(),
            expected: String::new(),
            remediation: String::new(),
            measure: None,
            needs_approval: false,
            related: Vec::new(),
            fix: None,
            excerpt: None,
            fingerprint: key([code, name]),
            shape: key([code, ""]),
            line_key: name_key(line),
            movable: key([code, body]),
            function: Some(Arc::new(function)),
            in_test: false,
            sensitive: false,
            allow: None,
        }
    }

    fn old() -> Located {
        at("eval(s)", "x", "run", BODY)
    }

    fn candidate(file: usize, finding: &Located, relocated: bool) -> Candidate<'_> {
        Candidate { file, finding, relocated }
    }

    fn status(old: &Located, new: &Located) -> FindingStatus {
        statuses(&[candidate(0, old, false)], &[candidate(0, new, false)])[0]
    }

    #[test]
    fn each_edit_is_met_by_its_own_pass() {
        let table = [
            (0, at("eval(s)", "x", "run", BODY), false, Some(Pass::Untouched)),
            (0, at("eval(s)", "y", "run", BODY), false, Some(Pass::Reformatted)),
            (0, at("eval(s)", "x", "run", OTHER), false, Some(Pass::SameLine)),
            (0, at("eval(s)", "y", "run", OTHER), false, Some(Pass::SameItem)),
            (1, at("eval(s)", "x", "start", BODY), true, Some(Pass::Moved)),
            (1, at("eval(s)", "x", "run", HALF), true, Some(Pass::MovedAndEdited)),
            (0, at("eval(s)", "x", "start", EDITED), true, Some(Pass::RenamedAndEdited)),
            (0, at("eval(t)", "x", "run", BODY), false, None),
            (1, at("eval(s)", "x", "run", OTHER), true, None),
            (1, at("eval(s)", "x", "start", HALF), true, None),
            // Two functions that were always there, and always alike.
            (0, at("eval(s)", "x", "start", EDITED), false, None),
        ];
        for (row, (file, new, relocated, expected)) in table.into_iter().enumerate() {
            let old = old();
            let found =
                counterparts(&[candidate(0, &old, relocated)], &[candidate(file, &new, relocated)]);
            assert_eq!(found[0].map(|(_, pass)| pass), expected, "row {row}");
        }
    }

    #[test]
    fn the_worked_example_comes_out_as_described() {
        let base = [at("eval(s)", "return", "run", BODY), at("eval(t)", "return", "load", OTHER)];
        let head = [
            at("eval(s)", "log", "run", EDITED),
            at("eval(s)", "return", "run", EDITED),
            at("eval(t)", "return", "read", OTHER),
        ];
        let found = counterparts(
            &[candidate(0, &base[0], false), candidate(0, &base[1], true)],
            &[(0, 0), (0, 1), (1, 2)].map(|(file, at)| candidate(file, &head[at], file == 1)),
        );
        assert_eq!(found, [None, Some((0, Pass::SameLine)), Some((1, Pass::Moved))]);
    }

    #[test]
    fn what_was_let_in_leniently_answers_for_nothing_stricter() {
        let advisory = Located { severity: Severity::Advisory, ..old() };
        let in_test = Located { in_test: true, ..old() };
        for lenient in [advisory, in_test] {
            assert_eq!(status(&lenient, &old()), FindingStatus::New);
            assert_eq!(status(&old(), &lenient), FindingStatus::Preexisting);
        }
    }

    #[test]
    fn a_comment_holds_only_for_what_it_suppressed() {
        let commented =
            |found| Located { allow: Some(Allow { index: 0, reason: "why".into() }), ..found };
        let other = || at("eval(t)", "x", "run", BODY);
        let advice = |found| Located { severity: Severity::Advisory, ..found };
        let table = [
            (commented(old()), commented(old()), FindingStatus::Suppressed),
            (commented(old()), commented(other()), FindingStatus::New),
            (commented(old()), old(), FindingStatus::New),
            (old(), commented(old()), FindingStatus::Preexisting),
            (commented(advice(old())), commented(old()), FindingStatus::New),
            (old(), commented(advice(other())), FindingStatus::Suppressed),
        ];
        for (row, (old, new, expected)) in table.into_iter().enumerate() {
            assert_eq!(status(&old, &new), expected, "row {row}");
        }
    }

    #[test]
    fn a_required_size_may_not_rise_and_advice_waits_for_real_growth() {
        let table = [
            (Severity::Required, 30, 30, false),
            (Severity::Required, 30, 31, true),
            (Severity::Advisory, 30, 20, false),
            (Severity::Advisory, 30, 36, false),
            (Severity::Advisory, 30, 37, true),
            (Severity::Advisory, 4, 5, true),
            (Severity::Advisory, 1_000, 1_040, false),
            (Severity::Advisory, 1_000, 1_041, true),
        ];
        for (severity, before, after, is_new) in table {
            let sized = |size| Located { severity, measure: Some(size), ..old() };
            let found = status(&sized(before), &sized(after));
            assert_eq!(found == FindingStatus::New, is_new, "{severity} {before} to {after}");
        }
    }
}
