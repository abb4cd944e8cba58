//! `lmp.unread`: what a rule needed and could not read does not count as clean.

use std::collections::HashSet;

use lmp_evidence::{Access, Severity};
use lmp_tree::Role;

use super::outcome::Outcome;
use super::placing::Placed;
use super::round::Round;
use crate::analyse::{Examined, Located, Reading, builtin};
use crate::authority::builtin::UNREAD;
use crate::select::{Obstacle, View};

const MAKE_READABLE: &str = "Make it a regular UTF-8 file of ordinary size and depth. If it has to stay as it is, ask a person to review it.";
const ASK: &str = "Ask a person to review it.";

/// Both sides get their findings, so that a file which is only moved is not new.
pub fn report(round: &Round<'_>, outcome: &Outcome, placed: &mut Placed) {
    let stats = outcome.reads.iter().filter(|read| read.access == Access::Stat);
    let by_digest = stats.map(|read| (read.rule_id.as_str(), read.path.as_str())).collect();
    let judge = Judge { round, by_digest };
    for pair in &round.pairs {
        let Some(head) = &pair.head else { continue };
        let Some(found) = judge.finding(&round.head, head, pair.base.as_ref()) else { continue };
        placed.head.push((head.path.clone(), found));
        if let Some((view, base)) = round.base.as_ref().zip(pair.base.as_ref()) {
            let old = judge.finding(view, base, None);
            placed.base.extend(old.map(|found| (base.path.clone(), found)));
        }
    }
}

struct Judge<'a> {
    round: &'a Round<'a>,
    /// The rules that have judged a file by its digest, and so need not read it.
    by_digest: HashSet<(&'a str, &'a str)>,
}

impl Judge<'_> {
    fn finding(&self, view: &View, file: &Examined, before: Option<&Examined>) -> Option<Located> {
        let (rules, path) = (&self.round.analyzer.rules, file.path.as_str());
        let cause = cause(file)?;
        let (by, what, fix) = match self.need(file, before) {
            Some(what) => (rules.builtin(UNREAD, path)?, what, MAKE_READABLE),
            None if is_code(file) => (rules.unread_language(path)?, "This code".to_owned(), ASK),
            None => return None,
        };
        let stat = || view.stat(&view.snapshot.get(path).ok()??).ok().map(|stat| stat.sha256);
        let identity = file.sha256.clone().or_else(stat).unwrap_or_default();
        let found =
            builtin::unread(by, path, &identity, format!("{what} was not read: {cause}"), fix);
        Some(Located { needs_approval: fix == ASK, ..found })
    }

    /// What makes the file one that must be read, whatever the policy's `unread` says.
    fn need(&self, file: &Examined, before: Option<&Examined>) -> Option<String> {
        let is_link = file.met(Obstacle::Link).is_some();
        let is_withheld = file.met(Obstacle::Withheld).is_some();
        let was_parsed = before.filter(|before| {
            before.class.role == Role::Source
                && matches!(before.reading(), Some(Reading::Tree { .. }))
        });
        match was_parsed {
            Some(before) if before.test && before.class == file.class => {
                return Some("This test file".to_owned());
            }
            Some(_) if is_link => return Some("This source file".to_owned()),
            _ if is_withheld && !file.is_dump() && file.class.role == Role::Source => {
                return Some("This source file".to_owned());
            }
            _ => {}
        }
        // Lockfiles are often past the limit, and a test's input may well be binary.
        let is_hidden = match file.reading() {
            _ if file.class.role == Role::Lockfile => false,
            Some(Reading::Unreadable(_)) => true,
            Some(Reading::Binary) => !file.test,
            _ => is_link || is_withheld,
        };
        let mut rules = file.rules.iter().filter(|_| is_hidden);
        let rule = rules.find(|rule| {
            let triggers = &rule.variant.triggers;
            rule.severity == Some(Severity::Required)
                && (triggers.name(&file.path, file.test) || file.is_dump_for(rule))
                && !self.by_digest.contains(&(rule.id(), file.path.as_str()))
        })?;
        Some(format!("This file, which {} judges,", rule.id()))
    }
}

/// Why a file was not read, unless it was, or that is already a finding or an error.
fn cause(file: &Examined) -> Option<String> {
    match (&file.analysis, file.class.role) {
        (Err(why), _) => {
            matches!(why.obstacle, Obstacle::Link | Obstacle::Withheld).then(|| why.reason.clone())
        }
        (Ok(analysis), role) => match (&analysis.reading, role) {
            (Reading::Unparsed(why) | Reading::Unreadable(why), _) => Some(why.clone()),
            (Reading::Binary, _) => Some("binary file".to_owned()),
            (Reading::Text, Role::Unsupported(name)) => Some(format!("no Mind here reads {name}")),
            _ => None,
        },
    }
}

fn is_code(file: &Examined) -> bool {
    matches!(file.class.role, Role::Source | Role::Unsupported(_))
}
