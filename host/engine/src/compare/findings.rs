//! Gathers the findings of both sides, and gives each one of the head its status.

use std::collections::{BTreeSet, HashMap};

use lmp_evidence::{Finding, FindingStatus};
use lmp_policy::{POLICY_FILE, POLICY_PATH};
use lmp_scope::ScopeError;
use lmp_tree::Role;
use rayon::prelude::*;

use super::matching::{self, Candidate};
use super::outcome::Outcome;
use super::placing::Placed;
use super::round::{Pair, Round};
use crate::analyse::{Examined, Located};
use crate::select::Source;

const GENERATED: &str = "the base marks this file as generated";

pub fn decide(round: &Round<'_>, placed: &Placed) -> Result<Vec<Finding>, ScopeError> {
    let mut files = Files { pairs: &round.pairs, others: Vec::new(), numbers: HashMap::new() };
    let base = files.candidates(&placed.base, |pair| (&pair.base, &pair.head));
    let head = files.candidates(&placed.head, |pair| (&pair.head, &pair.base));
    let statuses = match round.base {
        Some(_) => matching::statuses(&base, &head),
        None => head.iter().map(|candidate| alone(candidate.finding)).collect(),
    };
    let with_news = head.iter().zip(&statuses).filter(|(_, status)| **status == FindingStatus::New);
    let generated = generated(round, with_news.map(|(candidate, _)| candidate.file).collect())?;

    let finish = |(Candidate { file, finding, .. }, status): (Candidate<'_>, _)| {
        let (path, shown) = match round.pairs.get(file) {
            Some(pair) => (pair.named().path.as_str(), round.shows(pair)),
            None => {
                let path = files.others[file - round.pairs.len()];
                (path, round.filter.shows(path))
            }
        };
        let finished = |status| shown.then(|| finding.clone().into_finding(path, status));
        // Nobody can act on what a generator writes, unless it leaks or needs a person's consent.
        let is_excused = status == FindingStatus::New
            && generated.contains(&file)
            && !(finding.sensitive
                || finding.needs_approval
                || finding.rule_id.starts_with("lmp."));
        if !is_excused {
            return finished(status);
        }
        let suppression = Some(GENERATED.to_owned());
        Some(Finding { suppression, ..finished(FindingStatus::Suppressed)? })
    };
    Ok(head.into_par_iter().zip(statuses).filter_map(finish).collect())
}

/// Rules do not judge the policy, but a secret in it is as public as one in any other file.
pub fn report_secrets_in_policy(
    round: &Round<'_>,
    outcome: &mut Outcome,
    placed: &mut Placed,
) -> Result<(), ScopeError> {
    let after = round.head.snapshot.policy_file(POLICY_FILE)?;
    let before = match &round.base {
        Some(base) if after.is_some() => base.snapshot.policy_file(POLICY_FILE)?,
        _ => None,
    };
    if before == after {
        return Ok(());
    }
    for (bytes, side) in [(before, &mut placed.base), (after, &mut placed.head)] {
        let Some(bytes) = bytes else { continue };
        let file = round.analyzer.examine_source(&Source::detached(POLICY_PATH, bytes));
        file.secrets().for_each(|secret| outcome.secrets.add(secret));
        let found = file.findings().iter().filter(|finding| finding.sensitive);
        side.extend(found.map(|finding| (POLICY_PATH.to_owned(), finding.clone())));
    }
    Ok(())
}

/// Numbers the files. One that a change rule names need not be in scope, and is then its own pair.
struct Files<'a> {
    pairs: &'a [Pair],
    others: Vec<&'a str>,
    /// Of the others.
    numbers: HashMap<&'a str, usize>,
}

impl<'a> Files<'a> {
    /// `sides` gives the side in question, and then the other.
    fn candidates(
        &mut self,
        placed: &'a [(String, Located)],
        sides: fn(&Pair) -> (&Option<Examined>, &Option<Examined>),
    ) -> Vec<Candidate<'a>> {
        let pairs = self.pairs;
        let path_of = |pair: &'a Pair| sides(pair).0.as_ref().unwrap_or(pair.named()).path.as_str();
        let in_scope: HashMap<_, _> = pairs.iter().map(path_of).zip(0..).collect();
        let mut number = |path: &'a str| {
            in_scope.get(path).copied().unwrap_or_else(|| {
                *self.numbers.entry(path).or_insert_with(|| {
                    self.others.push(path);
                    pairs.len() + self.others.len() - 1
                })
            })
        };
        let own = pairs.iter().enumerate().flat_map(|(file, pair)| {
            sides(pair).0.iter().flat_map(Examined::findings).map(move |finding| (file, finding))
        });
        let all = placed.iter().map(|(path, finding)| (number(path), finding)).chain(own);
        let candidate = |(file, finding): (usize, &'a Located)| {
            let relocated =
                pairs.get(file).zip(finding.function.as_ref()).is_some_and(|(pair, f)| {
                    let other =
                        sides(pair).1.as_ref().and_then(|other| other.analysis.as_ref().ok());
                    other.is_none_or(|other| other.functions.binary_search(&f.name).is_err())
                });
            Candidate { file, finding, relocated }
        };
        all.map(candidate).collect()
    }
}

fn alone(finding: &Located) -> FindingStatus {
    if finding.allow.is_some() { FindingStatus::Suppressed } else { FindingStatus::New }
}

/// Those of these files that the base marks as generated, in their own first lines or in its
/// `.gitattributes`. A mark that the change adds earns nothing, and neither does one on a test.
fn generated(round: &Round<'_>, files: BTreeSet<usize>) -> Result<BTreeSet<usize>, ScopeError> {
    let Some(base) = &round.base else { return Ok(BTreeSet::new()) };
    let has_header = |file: &Examined| file.analysis.as_ref().is_ok_and(|it| it.generated);
    let mut attributes = lmp_scope::Attributes::of(&base.snapshot);
    let mut generated = BTreeSet::new();
    for file in files {
        let Some(Pair { base, head: Some(head) }) = round.pairs.get(file) else { continue };
        if head.class.role == Role::Source
            && !head.test
            && ((has_header(head) && base.as_ref().is_some_and(has_header))
                || attributes.is_set(&head.path, "linguist-generated")?)
        {
            generated.insert(file);
        }
    }
    Ok(generated)
}
