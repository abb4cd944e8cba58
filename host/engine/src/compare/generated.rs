//! Nobody can act on what a generator writes, so a person decides which code counts as that.

use std::collections::{BTreeSet, HashSet};

use lmp_evidence::{Finding, Severity};
use lmp_scope::{Attributes, ScopeError};
use lmp_tree::Role;

use super::placing::Placed;
use super::round::{Pair, Round};
use crate::analyse::{Examined, Located, Workers, builtin};
use crate::authority::SECURITY;
use crate::authority::builtin::GENERATED;
use crate::limits;
use crate::select::View;

const ATTRIBUTE: &str = "linguist-generated";
const SHORTCUTS: &str = "integrity.";
/// Why a finding is suppressed.
pub const EXCUSE: &str = "the base marks this file as generated";

/// Those of these files that both sides mark as generated, under one path.
pub fn among(round: &Round<'_>, files: BTreeSet<usize>) -> Result<BTreeSet<usize>, ScopeError> {
    let Some(mut marks) = Marks::of(round) else { return Ok(BTreeSet::new()) };
    let mut generated = BTreeSet::new();
    for file in files {
        if let Some(Pair { base: Some(base), head: Some(head) }) = round.pairs.get(file)
            && base.path == head.path
            && marks.on(base, head)? == (true, true)
        {
            generated.insert(file);
        }
    }
    Ok(generated)
}

/// What is dangerous is so whoever wrote it, and a mark stands in for no person's consent. Anyone
/// can add a file with a mark, so it does not excuse a shortcut either: generators take none.
pub fn may_excuse(round: &Round<'_>, finding: &Located) -> bool {
    let id = finding.rule_id.as_str();
    !(finding.sensitive
        || finding.needs_approval
        || finding.allow.is_some()
        || id.starts_with("lmp.")
        || id.starts_with(SECURITY)
        || (id.starts_with(SHORTCUTS) && finding.severity == Severity::Required)
        || round.analyzer.rules.is_locked(id))
}

/// Tells the reviewer where a mark alone has kept the change from being stopped.
pub fn note(findings: &[Finding]) -> Option<String> {
    let is_excused = |found: &&Finding| {
        found.severity == Severity::Required && found.suppression.as_deref() == Some(EXCUSE)
    };
    let places = BTreeSet::from_iter(
        findings
            .iter()
            .filter(is_excused)
            .map(|found| format!("{} in {}", found.rule_id, found.path)),
    );
    let named =
        Vec::from_iter(places.iter().take(limits::NAMES_IN_NOTE).map(String::as_str)).join(", ");
    let more = if places.len() > limits::NAMES_IN_NOTE { " and more" } else { "" };
    (!places.is_empty())
        .then(|| format!("excused as generated code, so check that a tool wrote it: {named}{more}"))
}

/// `lmp.generated`, wherever the change marks code that the base has unmarked.
pub fn report_new_marks(round: &Round<'_>, placed: &mut Placed) -> Result<(), ScopeError> {
    let Some(mut marks) = Marks::of(round) else { return Ok(()) };
    let mut report = |at: &Examined, path: &str, key: &str| {
        let by = round.analyzer.rules.builtin(GENERATED, path);
        let found = by.map(|by| builtin::generated(by, &at.path, path, key));
        placed.head.extend(found.map(|found| (at.path.clone(), found)));
    };
    let is_attributes = |file: &&Examined| file.path.rsplit('/').next() == Some(".gitattributes");
    for pair in &round.pairs {
        if let Pair { base: Some(base), head: Some(head) } = pair
            && marks.on(base, head)? == (false, true)
        {
            report(head, &head.path, &head.path);
        }
    }

    let sides = || round.pairs.iter().flat_map(|pair| pair.head.iter().chain(&pair.base));
    let Some(attributes) = sides().find(is_attributes) else { return Ok(()) };
    let changed: HashSet<_> = sides().map(|file| file.path.as_str()).collect();
    let mut marked = Vec::new();
    for entry in round.head.snapshot.entries()? {
        let path = entry.path.as_str();
        if !changed.contains(path)
            && !round.filter.exclude.matches(path)
            && marks.head.is_set(path, ATTRIBUTE)?
            && !marks.base.is_set(path, ATTRIBUTE)?
            && round.analyzer.rules.builtin(GENERATED, path).is_some()
        {
            let file = round.analyzer.examine(&round.head, entry, Workers::All);
            marked.extend((is_product(&file) && !has_header(&file)).then_some(path));
        }
    }
    if let Some(first) = marked.first() {
        report(attributes, first, &marked.join("\n"));
    }
    Ok(())
}

struct Marks<'a> {
    base: Attributes<'a>,
    head: Attributes<'a>,
}

impl<'a> Marks<'a> {
    fn of(round: &'a Round<'_>) -> Option<Self> {
        let of = |view: &'a View| Attributes::of(&view.snapshot);
        Some(Self { base: of(round.base.as_ref()?), head: of(&round.head) })
    }

    /// Whether the file is marked in the base, and in the head.
    fn on(&mut self, base: &Examined, head: &Examined) -> Result<(bool, bool), ScopeError> {
        let is_marked = |file: &Examined, attributes: &mut Attributes<'_>| {
            Ok::<_, ScopeError>(has_header(file) || attributes.is_set(&file.path, ATTRIBUTE)?)
        };
        if !is_product(head) {
            return Ok((false, false));
        }
        Ok((is_marked(base, &mut self.base)?, is_marked(head, &mut self.head)?))
    }
}

/// A mark on a test earns nothing.
fn is_product(file: &Examined) -> bool {
    file.class.role == Role::Source && !file.test
}

fn has_header(file: &Examined) -> bool {
    file.analysis.as_ref().is_ok_and(|analysis| analysis.generated)
}
