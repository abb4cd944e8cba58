//! Runs one rule on files in memory, just as an evaluation would, for its author.

use std::sync::{Arc, Mutex};

use lmp_evidence::{Finding, FindingStatus, Problem, ProblemKind};
use lmp_mind::{Patterns, Rule, Scope, Severity};
use lmp_policy::Policy;
use lmp_sandbox::{Limits, Trigger};
use lmp_scope::Snapshot;

use crate::analysis::Analyzer;
use crate::judge::Judge;
use crate::rules::{Component, Declared, RuleSet};
use crate::view::View;
use crate::{Engine, evaluate, lock};

#[derive(Clone, Copy)]
pub struct TrialRule<'a> {
    pub id: &'a str,
    pub component: &'a [u8],
    /// A JSON object.
    pub options: &'a str,
    pub triggers: &'a [Trigger],
    pub change: bool,
    pub needs_base: bool,
    pub context: &'a [String],
    pub limits: Limits,
    pub scope: &'a Scope,
}

#[derive(Debug, Default)]
pub struct Trial {
    /// The new ones. The rule runs as required, so only an uncertain finding is advisory.
    pub findings: Vec<Finding>,
    pub errors: Vec<Problem>,
    pub fuel: u64,
    pub log: Vec<String>,
}

impl Engine {
    pub fn try_rule(&self, rule: &TrialRule<'_>, base: Option<Snapshot>, head: Snapshot) -> Trial {
        let trial = self.workers.install(|| self.trial(rule, base, head));
        trial.unwrap_or_else(|cause| Trial {
            errors: vec![Problem::new(ProblemKind::Rule, cause)],
            ..Trial::default()
        })
    }

    fn trial(
        &self,
        rule: &TrialRule<'_>,
        base: Option<Snapshot>,
        head: Snapshot,
    ) -> Result<Trial, String> {
        let rules = RuleSet::new(
            vec![rule.declared()?],
            Policy::default(),
            base.is_some(),
            Arc::clone(&self.sandbox),
        );
        let mut analyzer = Analyzer::new(
            Arc::new(rules.map_err(|error| error.to_string())?),
            Arc::clone(&self.sandbox),
            base.is_some(),
        );
        analyzer.log = Some(Mutex::default());
        let exclude = &Patterns::default();
        let judge = Judge {
            analyzer: Arc::new(analyzer),
            head: View::new(head),
            exclude,
            paths: &[],
            observer: &(),
        };
        let mut verdict =
            judge.judge(&Vec::from_iter(base.map(View::new))).map_err(|error| error.to_string())?;
        verdict.findings.retain(|finding| finding.status == FindingStatus::New);
        evaluate::sort(&mut verdict.findings);
        Ok(Trial {
            findings: verdict.findings,
            errors: verdict.errors,
            fuel: verdict.usage.values().map(|(_, fuel)| fuel).sum(),
            log: judge.analyzer.log.iter().flat_map(|log| lock(log).clone()).collect(),
        })
    }
}

impl TrialRule<'_> {
    fn declared(&self) -> Result<Declared, String> {
        let rule = Rule {
            id: self.id.to_owned(),
            component: String::new(),
            severity: Severity::Required,
            locked: false,
            options: serde_json::from_str(self.options)
                .map_err(|error| format!("the options are not a JSON object: {error}"))?,
            scope: self.scope.clone(),
            triggers: self.triggers.to_vec(),
            change: self.change,
            needs_base: self.needs_base,
            context: self.context.to_vec(),
            context_declared: true,
            limits: self.limits,
            summary: String::new(),
            remediation: None,
            docs: String::new(),
            preference: None,
            guidance: None,
            fixtures: Vec::new(),
        };
        Ok(Declared {
            rule,
            component: Component::Loose(
                self.component.to_vec(),
                lmp_trust::sha256_hex(self.component),
            ),
        })
    }
}
