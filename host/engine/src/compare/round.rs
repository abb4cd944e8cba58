//! The head against one base, with every file examined on both sides.

use std::collections::HashSet;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use lmp_evidence::ProblemKind;
use lmp_scope::{Change, Entry, EntryKind};
use lmp_tree::Role;
use rayon::prelude::*;

use crate::analyse::{Analyzer, Examined, Workers};
use crate::select::{Filter, Obstacle, Unopened, View};
use crate::{Error, Observer, limits};

pub struct Round<'a> {
    pub analyzer: &'a Arc<Analyzer>,
    pub filter: Filter<'a>,
    pub base: Option<View>,
    pub head: View,
    pub pairs: Vec<Pair>,
}

/// One file in scope. At least one side is present.
pub struct Pair {
    pub base: Option<Examined>,
    pub head: Option<Examined>,
}

impl Round<'_> {
    pub fn examine(&self, changes: &[Change], observer: &dyn Observer) -> Result<Vec<Pair>, Error> {
        let _span = tracing::info_span!("analyse", files = changes.len()).entered();
        let [done, in_base, in_head] = [0; 3].map(AtomicUsize::new);
        let is_too_many = || in_base.load(Relaxed).max(in_head.load(Relaxed)) > limits::FINDINGS;
        let examine = |change: &Change| {
            if observer.cancelled() || is_too_many() {
                return None;
            }
            let side = |view: Option<&View>, entry: &Option<Entry>, found: &AtomicUsize| {
                let file = self.examine_one(view?, entry.as_ref()?, change);
                found.fetch_add(file.findings().len(), Relaxed);
                file.met(Obstacle::Gone).is_none().then_some(file)
            };
            let base = || side(self.base.as_ref(), &change.base, &in_base);
            let head = || side(Some(&self.head), &change.head, &in_head);
            let (base, head) =
                if change.base.is_some() { rayon::join(base, head) } else { (None, head()) };
            observer.progress(done.fetch_add(1, Relaxed) + 1, changes.len());
            (base.is_some() || head.is_some()).then_some(Pair { base, head })
        };
        // Files differ too much in size to be dealt out in large batches, and a parallel filter
        // would allocate a list for each batch.
        let batch = changes.len().div_ceil(limits::BATCHES);
        let pairs: Vec<_> = changes.par_iter().with_max_len(batch).map(examine).collect();
        if observer.cancelled() {
            return Err(Error::Cancelled);
        }
        if is_too_many() {
            return Err(too_many_findings());
        }
        #[expect(clippy::filter_map_identity, reason = "unlike `flatten`, it reuses the buffer")]
        Ok(pairs.into_iter().filter_map(|pair| pair).collect())
    }

    /// A whole run first takes each file for what its name says, which spares reading them all
    /// twice. This examines again the few that another file makes something else of.
    pub fn follow_references(&mut self, changes: &[Change]) -> Result<(), Error> {
        let _span = tracing::info_span!("references").entered();
        let files = self.pairs.iter().flat_map(|pair| &pair.head);
        let inert = files.filter(|file| file.analysis.as_ref().is_ok_and(|it| it.loads_nothing));
        let inert = inert.map(|file| file.path.as_str()).collect();
        let entries: Vec<_> = changes.iter().flat_map(|change| &change.head).collect();
        let affected = self.head.follow_references(&entries, &inert)?;
        if affected.is_empty() {
            return Ok(());
        }
        let is_affected = |entry: &Entry| entry.is_link() || affected.contains(entry.path.as_str());
        let again = changes.iter().filter(|change| change.head.as_ref().is_some_and(is_affected));
        let again = self.examine(&Vec::from_iter(again.cloned()), &())?;
        let paths: HashSet<_> = again.iter().map(|pair| &pair.named().path).collect();
        self.pairs.retain(|pair| !paths.contains(&pair.named().path));
        self.pairs.extend(again);
        self.pairs.sort_by(|a, b| a.named().path.cmp(&b.named().path));
        Ok(())
    }

    /// Whether the run reports on the file, under either of its names.
    pub fn shows(&self, pair: &Pair) -> bool {
        pair.base.iter().chain(&pair.head).any(|file| self.filter.shows(&file.path))
    }

    fn examine_one(&self, view: &View, entry: &Entry, change: &Change) -> Examined {
        // A link that takes a file's place is compared with that file, wherever it leads.
        let replaces = change.base.iter().chain(&change.head).any(|e| e.kind == EntryKind::File);
        match view.snapshot.follow(entry) {
            Some(target) if !replaces && self.adds_nothing(view, entry, &target) => {
                let reason = format!("symbolic link to {}", target.path);
                let why = Unopened { obstacle: Obstacle::NoContent, reason, size: 0 };
                self.analyzer.pass_over(view, entry, why)
            }
            _ => self.analyzer.examine(view, entry, Workers::All),
        }
    }

    /// The link's own name brings no rule to bear that its target's does not.
    fn adds_nothing(&self, view: &View, link: &Entry, target: &Entry) -> bool {
        let treatment = |entry: &Entry| {
            let path = entry.path.as_str();
            let class = view.classify(path, &[]);
            (class, view.is_test(path, class), self.analyzer.rules.for_file(path, class))
        };
        let (class, test, rules) = treatment(link);
        let (its_class, its_test, its_rules) = treatment(target);
        let is_alike = (class, test) == (its_class, its_test)
            && rules.iter().map(|rule| rule.key).eq(its_rules.iter().map(|rule| rule.key))
            && !self.filter.exclude.matches(target.path.as_str());
        (class.role == Role::Text || is_alike)
            && !rules.iter().any(|rule| rule.variant.triggers.name(link.path.as_str(), test))
    }
}

impl Pair {
    /// The side that names the file in reports.
    pub fn named(&self) -> &Examined {
        self.head.as_ref().or(self.base.as_ref()).expect("a change has a side")
    }
}

fn too_many_findings() -> Error {
    let message = format!(
        "there are more than {} findings; judge fewer files, with --changed-only or a path, or exclude generated code in the policy",
        limits::FINDINGS
    );
    Error::refused(ProblemKind::Limit, message)
}
