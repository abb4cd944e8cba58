//! Judges recent commits by today's policy, to show what it would have stopped.

use std::collections::{BTreeMap, BTreeSet};

use lmp_evidence::{Finding, FindingStatus, MindRecord, Mode, Problem, ProblemKind, State};
use lmp_mind::Patterns;
use lmp_policy::Policy;
use lmp_scope::{CommitId, Repository, Snapshot};
use serde::Serialize;

use crate::authority::{self, Authority};
use crate::compare::{self, Comparison, Outcome};
use crate::conclude::record;
use crate::select::{Filter, Pins, Sides};
use crate::{Caller, Engine, Error, MindChoice, Observer, Request, Workspace};

#[derive(Debug, Clone)]
pub struct HistoryRequest {
    pub workspace: Workspace,
    /// The newest commit to judge.
    pub from: String,
    /// How many to judge.
    pub last: usize,
    /// In place of the policy's Minds.
    pub mind: Option<MindChoice>,
}

#[derive(Debug, Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct History {
    /// The version of this format.
    pub version: u32,
    pub minds: Vec<MindRecord>,
    pub policy_digest: Option<String>,
    pub summary: Totals,
    /// Those that found anything new, the ones that stopped most first.
    pub rules: Vec<RuleCount>,
    /// Newest first.
    pub commits: Vec<JudgedCommit>,
    pub notes: Vec<String>,
}

/// Counts of commits.
#[derive(Debug, Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Totals {
    pub commits: usize,
    pub stopped: usize,
    /// Could not be judged in full.
    pub errors: usize,
    /// With advisory findings other than a reviewer's notes.
    pub advised: usize,
    /// With a `review.*` note.
    pub look_here: usize,
}

/// On how many commits a rule had a required finding, and on how many an advisory one.
#[derive(Debug, Clone, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct RuleCount {
    pub rule_id: String,
    pub stopped: usize,
    pub advised: usize,
}

#[derive(Debug, Clone, Serialize)]
pub struct JudgedCommit {
    pub commit: String,
    pub subject: String,
    pub state: State,
    /// The new ones.
    pub findings: Vec<Finding>,
    pub errors: Vec<Problem>,
}

impl Engine {
    /// Compares each commit with its first parent, so a merge stands for its whole pull request. The
    /// policy is the working one, edits included. Nothing in the workspace is written.
    pub fn history(
        &self,
        asked: &HistoryRequest,
        observer: &dyn Observer,
    ) -> Result<History, Error> {
        let request = Request {
            caller: Caller::Person,
            mind: asked.mind.clone(),
            mode: Some(Mode::Advisory),
            preview_policy: true,
            ..Request::new(asked.workspace.clone())
        };
        let git = asked.workspace.git()?.ok_or_else(|| {
            Error::Invalid("the workspace is not in a Git repository; run in a clone".into())
        })?;
        if git.head()?.is_none() {
            return Err(Error::Invalid("the repository has no commit yet; run after one".into()));
        }
        let line = first_parents(&git, git.resolve(&asked.from)?, asked.last)?;
        self.workers.install(|| {
            let sides = Sides::select(&request, &Pins::default())?;
            let mut authority = self.authority(&sides, &request)?;
            if let Some(problem) = authority.problems.pop() {
                return Err(Error::Refused(Box::new(problem)));
            }
            let (mut commits, mut head) = (Vec::new(), git.commit(&line[0]));
            for (commit, parent) in line.iter().zip(&line[1..]) {
                let base = git.commit(parent);
                let about = (commit.to_string(), git.subject(commit)?);
                commits.push(self.judge_commit(about, &base, &head, &authority, &request)?);
                observer.progress(commits.len(), line.len() - 1);
                head = base;
            }
            let is_cut_short = commits.len() < asked.last && git.is_shallow();
            let note = "this shallow clone has no older commit; `git fetch --deepen N` brings more";
            Ok(History {
                version: 1,
                minds: authority.minds.iter().map(authority::record).collect(),
                policy_digest: authority.policy.as_ref().map(|policy| policy.digest().into()),
                summary: totals(&commits),
                rules: by_rule(&commits),
                commits,
                notes: Vec::from_iter(is_cut_short.then(|| note.to_owned())),
            })
        })
    }

    fn judge_commit(
        &self,
        (commit, mut subject): (String, String),
        base: &Snapshot,
        head: &Snapshot,
        authority: &Authority,
        request: &Request,
    ) -> Result<JudgedCommit, Error> {
        let _span = tracing::info_span!("commit", id = commit).entered();
        let (analyzer, nothing) = (self.analyzer(authority, request, true)?, Patterns::default());
        let exclude = authority.policy.as_ref().map_or(&nothing, Policy::exclude);
        let filter = Filter { exclude, paths: &[] };
        let comparison = Comparison { analyzer: &analyzer, head, filter, observer: &() };
        let Outcome { mut findings, errors, secrets, .. } =
            match comparison.against(std::slice::from_ref(base)) {
                Ok(outcome) => outcome,
                Err(Error::Refused(problem)) => {
                    Outcome { errors: vec![*problem], ..Outcome::default() }
                }
                Err(error) => return Err(error),
            };
        // A comparison that broke off has not told all its secrets.
        if !errors.iter().any(|problem| problem.kind == ProblemKind::Limit) {
            analyzer.update_cache(&secrets);
        }
        findings.retain(|finding| finding.status == FindingStatus::New);
        compare::sort(&mut findings);

        let mut evidence = record::blank(request);
        (evidence.findings, evidence.errors) = (findings, errors);
        evidence.edit_untrusted_text(&mut |text| secrets.mask(text));
        evidence.conclude();
        secrets.mask(&mut subject);
        let (state, findings, errors) = (evidence.state, evidence.findings, evidence.errors);
        Ok(JudgedCommit { commit, subject, state, findings, errors })
    }
}

/// A commit and up to `count` of its ancestors. The oldest serves only as a base.
fn first_parents(git: &Repository, newest: CommitId, count: usize) -> Result<Vec<CommitId>, Error> {
    let mut line = vec![newest];
    while line.len() <= count
        && let Some(parent) = git.parents(&line[line.len() - 1])?.into_iter().next()
    {
        line.push(parent);
    }
    Ok(line)
}

fn totals(commits: &[JudgedCommit]) -> Totals {
    let with = |is_wanted: fn(&Finding) -> bool| {
        commits.iter().filter(|commit| commit.findings.iter().any(is_wanted)).count()
    };
    Totals {
        commits: commits.len(),
        stopped: with(Finding::counts),
        errors: commits.iter().filter(|commit| !commit.errors.is_empty()).count(),
        advised: with(|finding| !finding.counts() && !finding.is_look_here()),
        look_here: with(Finding::is_look_here),
    }
}

fn by_rule(commits: &[JudgedCommit]) -> Vec<RuleCount> {
    let mut rules = BTreeMap::<_, RuleCount>::new();
    for commit in commits {
        let found = BTreeSet::from_iter(commit.findings.iter().map(|f| (&f.rule_id, f.counts())));
        for (id, stops) in found {
            let count = rules.entry(id).or_default();
            *if stops { &mut count.stopped } else { &mut count.advised } += 1;
        }
    }
    let named = rules.into_iter().map(|(id, count)| RuleCount { rule_id: id.clone(), ..count });
    let mut rules: Vec<_> = named.collect();
    rules.sort_by_key(|rule| std::cmp::Reverse((rule.stopped, rule.advised)));
    rules
}
