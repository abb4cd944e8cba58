//! Gathers the findings of both sides, and gives each one of the head its status.

use std::cell::LazyCell;
use std::collections::{HashMap, HashSet};

use lmp_evidence::{Finding, FindingStatus};
use lmp_scope::ScopeError;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::generated;
use super::matching::{self, Candidate};
use super::outcome::Outcome;
use super::placing::Placed;
use super::round::{Pair, Round};
use crate::analyse::{Examined, Located};
use crate::select::Source;

pub fn decide(round: &Round<'_>, placed: &Placed) -> Result<Vec<Finding>, ScopeError> {
    let mut files = Files { pairs: &round.pairs, others: Vec::new(), numbers: HashMap::new() };
    let base = files.candidates(&placed.base, |pair| (&pair.base, &pair.head));
    let head = files.candidates(&placed.head, |pair| (&pair.head, &pair.base));
    let statuses = match round.base {
        Some(_) => matching::statuses(&base, &head),
        None => head.iter().map(|candidate| alone(candidate.finding)).collect(),
    };
    let with_news = head.iter().zip(&statuses).filter(|(_, status)| **status == FindingStatus::New);
    let with_news = with_news.map(|(candidate, _)| candidate.file).collect();
    let generated = generated::among(round, with_news)?;

    let path_of = |file: usize| match round.pairs.get(file) {
        Some(pair) => pair.named().path.as_str(),
        None => files.others[file - round.pairs.len()],
    };
    let is_shown = |file: usize| match round.pairs.get(file) {
        Some(pair) => round.shows(pair),
        None => round.filter.shows(path_of(file)),
    };
    let finish = |(Candidate { file, finding, .. }, status): (Candidate<'_>, _)| {
        let finished = |status| finding.clone().into_finding(path_of(file), status);
        let is_excused = status == FindingStatus::New
            && generated.contains(&file)
            && generated::may_excuse(round, finding);
        if !is_excused {
            return finished(status);
        }
        let suppression = Some(generated::EXCUSE.to_owned());
        Finding { suppression, ..finished(FindingStatus::Suppressed) }
    };
    let shown = head.into_iter().zip(statuses).filter(|(candidate, _)| is_shown(candidate.file));
    Ok(Vec::from_iter(shown).into_par_iter().map(finish).collect())
}

/// Rules do not judge the policy, but a secret in it is as public as one in any other file.
pub fn report_secrets_in_policy(
    round: &Round<'_>,
    outcome: &mut Outcome,
    placed: &mut Placed,
) -> Result<(), ScopeError> {
    let after = Source::of_policy(&round.head.snapshot)?;
    let before = match &round.base {
        Some(base) if !after.is_empty() => Source::of_policy(&base.snapshot)?,
        _ => Vec::new(),
    };
    for (own, other, side) in
        [(&before, &after, &mut placed.base), (&after, &before, &mut placed.head)]
    {
        let same: HashSet<_> = other.iter().map(|file| (&file.path, &file.sha256)).collect();
        for source in own.iter().filter(|file| !same.contains(&(&file.path, &file.sha256))) {
            let file = round.analyzer.examine_source(source);
            file.secrets().for_each(|secret| outcome.secrets.add(secret));
            let found = file.findings().iter().filter(|finding| finding.sensitive);
            side.extend(found.map(|finding| (source.path.clone(), finding.clone())));
        }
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
        let in_scope = LazyCell::new(|| FxHashMap::from_iter(pairs.iter().map(path_of).zip(0..)));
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
