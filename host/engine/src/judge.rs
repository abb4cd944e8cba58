//! Gate 1: runs the rules on the two sides of a change and says what is new.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use lmp_evidence::{
    ContextRead, FileRecord, Finding, FindingStatus, Problem, ProblemKind, Severity, Skip,
};
use lmp_mind::Patterns;
use lmp_sandbox::Failure;
use lmp_scope::{Change, Entry, ScopeError, WorkspacePath};
use rayon::prelude::*;

use crate::analysis::{Analyzer, Examined};
use crate::change_rules::{self, Placed};
use crate::locate::Located;
use crate::mask::Secrets;
use crate::matching::{self, InFile};
use crate::rules::Bound;
use crate::view::View;
use crate::{Error, Observer, limits, listing};

pub struct Judge<'a> {
    pub analyzer: Arc<Analyzer>,
    pub head: View,
    pub exclude: &'a Patterns,
    /// The files and folders to judge; empty for all.
    pub paths: &'a [String],
    pub observer: &'a dyn Observer,
}

/// One file in scope.
pub struct Pair {
    pub base: Option<Examined>,
    pub head: Option<Examined>,
}

#[derive(Default)]
pub struct Verdict {
    pub files: Vec<FileRecord>,
    pub excluded: usize,
    /// The sides differ, if only in files that are out of scope.
    pub changed: bool,
    pub findings: Vec<Finding>,
    pub reads: BTreeSet<ContextRead>,
    pub skips: Vec<Skip>,
    pub errors: Vec<Problem>,
    /// By rule id: calls and fuel.
    pub usage: BTreeMap<String, (u64, u64)>,
    pub secrets: Secrets,
}

impl Judge<'_> {
    /// With no base, every file is judged whole. With several, only what is new against all is new.
    pub fn judge(&self, bases: &[View]) -> Result<Verdict, Error> {
        let mut verdict = self.against(bases.first())?;
        for other in bases.iter().skip(1) {
            let second = self.against(Some(other))?;
            let statuses: HashMap<_, _> =
                second.findings.iter().map(|f| (identity(f), f.status)).collect();
            for finding in verdict.findings.iter_mut().filter(|f| f.status == FindingStatus::New) {
                finding.status =
                    statuses.get(&identity(finding)).copied().unwrap_or(FindingStatus::Preexisting);
                finding.needs_approval &= finding.status == FindingStatus::New;
            }
            // A rule that failed there has reported nothing, which must not read as an acquittal.
            let further: Vec<_> =
                second.errors.into_iter().filter(|e| !verdict.errors.contains(e)).collect();
            verdict.errors.extend(further);
            verdict.reads.extend(second.reads);
        }
        Ok(verdict)
    }

    /// Whether findings in this file belong to the run.
    pub fn covers(&self, path: &str) -> bool {
        self.selects(path) && !self.exclude.matches(path)
    }

    fn selects(&self, path: &str) -> bool {
        let within = |path: WorkspacePath| self.paths.iter().any(|folder| path.is_within(folder));
        self.paths.is_empty() || WorkspacePath::new(path).is_ok_and(within)
    }

    fn against(&self, base: Option<&View>) -> Result<Verdict, Error> {
        let mut verdict = Verdict::default();
        let changes = self.changes(base, &mut verdict)?;
        let pairs = self.examine(base, &changes)?;
        for pair in &pairs {
            listing::list(pair, &mut verdict);
        }
        let placed = change_rules::run(self, base, &pairs, &mut verdict);
        if self.observer.cancelled() {
            return Err(Error::Cancelled);
        }
        verdict.findings = findings(&pairs, &placed, base.is_some());
        Ok(verdict)
    }

    fn changes(
        &self,
        base: Option<&View>,
        verdict: &mut Verdict,
    ) -> Result<Vec<Change>, ScopeError> {
        let added = |entry: &Entry| Change { base: None, head: Some(entry.clone()) };
        let mut changes = match base {
            Some(base) => lmp_scope::changes(&base.snapshot, &self.head.snapshot)?,
            None => self.head.snapshot.entries()?.iter().map(added).collect(),
        };
        verdict.changed = !changes.is_empty();
        changes.retain_mut(|change| {
            if !change
                .base
                .iter()
                .chain(&change.head)
                .any(|entry| self.selects(entry.path.as_str()))
            {
                return false;
            }
            // A file moved out of an excluded folder is new code, and one moved into it is gone.
            for side in [&mut change.base, &mut change.head] {
                side.take_if(|entry| self.exclude.matches(entry.path.as_str()));
            }
            let judged = change.base.is_some() || change.head.is_some();
            verdict.excluded += usize::from(!judged);
            judged
        });
        Ok(changes)
    }

    fn examine(&self, base: Option<&View>, changes: &[Change]) -> Result<Vec<Pair>, Error> {
        let (done, found) = (AtomicUsize::new(0), AtomicUsize::new(0));
        let side = |view: Option<&View>, entry: &Option<Entry>| {
            let file = self.analyzer.examine(view?, entry.as_ref()?);
            found.fetch_add(
                file.analysis.as_ref().map_or(0, |analysis| analysis.findings.len()),
                Relaxed,
            );
            Some(file)
        };
        let examine = |change: &Change| {
            if self.observer.cancelled() {
                return Err(Error::Cancelled);
            }
            let (base, head) =
                rayon::join(|| side(base, &change.base), || side(Some(&self.head), &change.head));
            if found.load(Relaxed) > limits::FINDINGS {
                return Err(too_many_findings());
            }
            self.observer.progress(done.fetch_add(1, Relaxed) + 1, changes.len());
            Ok(Pair { base, head })
        };
        // Files differ too much in size to be dealt out in batches.
        changes.par_iter().with_max_len(1).map(examine).collect()
    }
}

impl Pair {
    /// The side that names the file in reports.
    pub fn named(&self) -> &Examined {
        self.head.as_ref().or(self.base.as_ref()).expect("a change has a side")
    }
}

impl Verdict {
    pub fn spend(&mut self, rule: &Bound, fuel: u64) {
        match self.usage.get_mut(rule.id()) {
            Some((calls, total)) => (*calls, *total) = (*calls + 1, *total + fuel),
            None => drop(self.usage.insert(rule.id().to_owned(), (1, fuel))),
        }
    }

    /// A required rule that fails is an error; any other is a skip.
    pub fn fail(&mut self, rule: &Bound, path: Option<&str>, failure: &Failure) {
        let (rule_id, path) = (Some(rule.id().to_owned()), path.map(str::to_owned));
        let reason = format!("the rule {} {failure}", rule.id());
        if rule.severity == Some(Severity::Required) {
            let kind =
                if failure.is_deterministic() { ProblemKind::Rule } else { ProblemKind::Resources };
            self.errors.push(Problem { rule_id, path, ..Problem::new(kind, reason) });
        } else {
            self.skips.push(Skip { rule_id, path, check: None, reason });
        }
    }
}

fn too_many_findings() -> Error {
    let message = format!(
        "there are more than {} findings; judge fewer files, with --changed-only or a path, or exclude generated code in the policy",
        limits::FINDINGS
    );
    Error::Refused(Box::new(Problem::new(ProblemKind::Limit, message)))
}

fn identity(finding: &Finding) -> (&str, u32, u32, &str) {
    (&finding.path, finding.line, finding.column, &finding.fingerprint)
}

/// Matches the sides. A file that a change rule names need not be in scope, and is then its own pair.
fn findings(pairs: &[Pair], placed: &Placed, has_base: bool) -> Vec<Finding> {
    let mut paths: Vec<&str> = pairs.iter().map(|pair| pair.named().path.as_str()).collect();
    let mut unchanged = HashMap::new();
    let mut gather = |side: fn(&Pair) -> Option<&Examined>,
                      from_change_rules: &'_ [(String, Located)]| {
        let numbered = pairs.iter().enumerate();
        let numbers: HashMap<&str, usize> = numbered
            .map(|(number, pair)| (side(pair).unwrap_or(pair.named()).path.as_str(), number))
            .collect();
        let number = |(path, _): &(String, Located)| {
            let next = pairs.len() + unchanged.len();
            numbers
                .get(path.as_str())
                .copied()
                .unwrap_or_else(|| *unchanged.entry(path.clone()).or_insert(next))
        };
        from_change_rules.iter().map(number).collect::<Vec<_>>()
    };
    let base_numbers = gather(|pair| pair.base.as_ref(), &placed.base);
    let head_numbers = gather(|pair| pair.head.as_ref(), &placed.head);
    paths.resize(pairs.len() + unchanged.len(), "");
    for (path, &number) in &unchanged {
        paths[number] = path;
    }
    let base = one_side(pairs.iter().map(|pair| pair.base.as_ref()), base_numbers, &placed.base);
    let head = one_side(pairs.iter().map(|pair| pair.head.as_ref()), head_numbers, &placed.head);

    let alone = |(_, f): &InFile<'_>| {
        if f.allow.is_some() { FindingStatus::Suppressed } else { FindingStatus::New }
    };
    let statuses =
        if has_base { matching::statuses(&base, &head) } else { head.iter().map(alone).collect() };
    let finish =
        |((file, found), status): (InFile<'_>, _)| found.clone().into_finding(paths[file], status);
    head.into_par_iter().zip(statuses).map(finish).collect()
}

fn one_side<'a>(
    files: impl Iterator<Item = Option<&'a Examined>>,
    numbers: Vec<usize>,
    from_change_rules: &'a [(String, Located)],
) -> Vec<InFile<'a>> {
    let mut findings: Vec<InFile<'a>> =
        numbers.into_iter().zip(from_change_rules.iter().map(|(_, f)| f)).collect();
    for (number, file) in files.enumerate() {
        let Some(Ok(analysis)) = file.map(|file| &file.analysis) else { continue };
        findings.extend(analysis.findings.iter().map(|finding| (number, finding)));
    }
    findings
}
