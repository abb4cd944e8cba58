//! Decides which findings a change introduces.

use std::collections::{BTreeSet, HashMap};
use std::hash::Hash;

use lmp_evidence::{FindingStatus, Severity};

use crate::hash::Key;
use crate::locate::Located;

/// A finding, and a number that both sides of its file share.
pub type InFile<'a> = (usize, &'a Located);

/// The status of each head finding. Every base finding answers for at most one.
pub fn statuses(base: &[InFile<'_>], head: &[InFile<'_>]) -> Vec<FindingStatus> {
    let mut twins =
        Twins { base, head, taken: vec![false; base.len()], of_head: vec![None; head.len()] };
    // A suppressed finding answers only for a suppressed one: losing its comment makes it new.
    let alike = |finding: &Located| finding.allow.is_some();
    twins.pair(alike, |(file, f)| (*file, f.fingerprint, f.movable, f.line_key));
    twins.pair(alike, |(file, f)| (*file, f.fingerprint, f.movable));
    twins.pair(alike, |(file, f)| (*file, f.fingerprint, f.line_key));
    twins.pair(alike, |(file, f)| (*file, f.fingerprint));
    twins.pair(alike, |(_, f)| f.movable);
    twins.pair(|_| false, |(file, f)| (*file, f.fingerprint));
    twins.pair(|_| false, |(_, f)| f.movable);

    let (before, after) = (covered(base), covered(head));
    let status = |(&(file, finding), twin): (&InFile<'_>, Option<usize>)| {
        let suppressed = finding.allow.as_ref().is_some_and(|allow| {
            let uses = |side: &Covered| side.get(&(file, allow.key)).copied();
            finding.severity == Severity::Advisory
                || twin.is_some_and(|twin| base[twin].1.allow.is_some())
                || uses(&after) <= uses(&before)
        });
        match (suppressed, twin) {
            (true, _) => FindingStatus::Suppressed,
            (false, Some(_)) => FindingStatus::Preexisting,
            (false, None) => FindingStatus::New,
        }
    };
    head.iter().zip(twins.of_head).map(status).collect()
}

struct Twins<'a> {
    base: &'a [InFile<'a>],
    head: &'a [InFile<'a>],
    taken: Vec<bool>,
    of_head: Vec<Option<usize>>,
}

impl Twins<'_> {
    /// Gives each lone head finding the smallest free base finding with its key that is at least
    /// as large, and is suppressed or not as `wants_suppressed` says. What was let in as advisory
    /// does not answer for a required finding, or a lenient folder would be a way in.
    fn pair<K: Hash + Eq>(
        &mut self,
        wants_suppressed: impl Fn(&Located) -> bool,
        key: impl Fn(&InFile<'_>) -> K,
    ) {
        if !self.of_head.contains(&None) {
            return;
        }
        let mut free: HashMap<_, BTreeSet<_>> = HashMap::new();
        for (index, old) in self.base.iter().enumerate().filter(|(index, _)| !self.taken[*index]) {
            free.entry((key(old), old.1.allow.is_some(), old.1.severity))
                .or_default()
                .insert((old.1.measure, index));
        }
        for (new, twin) in
            self.head.iter().zip(&mut self.of_head).filter(|(_, twin)| twin.is_none())
        {
            *twin = [new.1.severity, Severity::Required].into_iter().find_map(|severity| {
                let candidates = free.get_mut(&(key(new), wants_suppressed(new.1), severity))?;
                let best = *candidates.range((new.1.measure, 0)..).next()?;
                candidates.remove(&best);
                self.taken[best.1] = true;
                Some(best.1)
            });
        }
    }
}

type Covered = HashMap<(usize, Key), usize>;

/// How many findings each comment covers. An old comment may go on covering as many as it did, but
/// cannot be stretched over more, nor planted in one change for use in the next.
fn covered(findings: &[InFile<'_>]) -> Covered {
    let mut covered = Covered::new();
    for (file, finding) in findings {
        if let Some(allow) = &finding.allow {
            *covered.entry((*file, allow.key)).or_default() += 1;
        }
    }
    covered
}
