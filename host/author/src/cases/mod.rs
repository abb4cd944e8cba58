//! Runs cases through the same judging as a real change, and says where a rule disagrees.

mod compare;
mod outcome;

use lmp_engine::{Engine, Trial, TrialRule};
use lmp_evidence::Finding;
use lmp_mind::cases::{self, Case, CaseFile};
use lmp_mind::{Options, Rule, Scope, VerifiedMind, options_json};
use lmp_sandbox::{Failure, Limits, Plan, Trigger};
use lmp_scope::Snapshot;

pub use self::outcome::{CaseOutcome, Fault, FaultKind, RuleOutcome};

/// A rule as its cases find it: alone, or as a Mind has set it up.
#[derive(Clone, Copy, Debug)]
pub struct Subject<'a> {
    pub id: &'a str,
    pub component: &'a [u8],
    /// A case's own options replace these key by key.
    pub options: &'a Options,
    pub limits: Limits,
    pub scope: &'a Scope,
    /// With none, the rule gets what it asks for.
    pub context: Option<&'a [String]>,
}

/// Runs the cases in `text` whose titles contain `filter`. A malformed file is one failed case.
pub fn run(
    engine: &Engine,
    subject: Subject<'_>,
    file: &str,
    text: &str,
    filter: &str,
) -> Vec<CaseOutcome> {
    let outcome = |line, title: &str| CaseOutcome {
        file: file.to_owned(),
        line,
        title: title.to_owned(),
        faults: Vec::new(),
        fuel: 0,
        log: Vec::new(),
    };
    match cases::parse(text) {
        Ok(cases) => {
            let chosen = cases.iter().filter(|case| case.title.contains(filter));
            let run = |case: &Case| {
                let mut outcome = outcome(case.line, &case.title);
                if let Err(message) = judge(engine, subject, case, &mut outcome) {
                    outcome.faults.push(Fault::error(case.line, message));
                }
                outcome
            };
            chosen.map(run).collect()
        }
        Err(error) => vec![CaseOutcome {
            faults: vec![Fault::error(error.line, error.message)],
            ..outcome(error.line, "the file is malformed")
        }],
    }
}

/// Runs every fixture of a Mind, with the Mind's options, scopes and limits.
pub fn run_fixtures(engine: &Engine, mind: &VerifiedMind, filter: &str) -> Vec<RuleOutcome> {
    let test = |rule: &Rule| {
        let subject = Subject {
            id: &rule.id,
            component: mind.component(rule).0,
            options: &rule.options,
            limits: rule.limits,
            scope: &rule.scope,
            context: rule.context_declared.then_some(&rule.context),
        };
        let cases = rule.fixtures.iter().flat_map(|path| {
            run(engine, subject, path, &String::from_utf8_lossy(mind.file(path)), filter)
        });
        RuleOutcome { rule_id: rule.id.clone(), cases: cases.collect() }
    };
    mind.manifest().rules.iter().map(test).collect()
}

fn judge(
    engine: &Engine,
    subject: Subject<'_>,
    case: &Case,
    outcome: &mut CaseOutcome,
) -> Result<(), String> {
    let mut options = subject.options.clone();
    options.extend(case.options.clone());
    let options = options_json(&options);

    let rule = engine.sandbox().load_bytes(subject.component);
    let rule = rule.map_err(|error| format!("{} cannot be loaded: {error}", subject.id))?;
    let configured = rule.configure(&options);
    outcome.log = configured.log;
    let plan = match (configured.result, &case.rejected) {
        (Ok(plan), None) => plan,
        (Err(Failure::RejectedOptions(why)), Some(words)) if why.contains(words) => return Ok(()),
        (Ok(_), Some(_)) => return Err(format!("{} accepted the options", subject.id)),
        (Err(failure), _) => return Err(format!("{} {failure}", subject.id)),
    };

    let trial = try_case(engine, subject, &options, &plan, &plan.triggers, case);
    outcome.fuel = trial.fuel;
    outcome.log.extend_from_slice(&trial.log);
    let found = findings(subject, trial)?;
    outcome.faults = compare::with_markers(case, &found);

    let wider: Vec<Trigger> = plan.triggers.iter().map(Trigger::without_shortcuts).collect();
    if wider != plan.triggers {
        let trial = try_case(engine, subject, &options, &plan, &wider, case);
        let found_wider = findings(subject, trial)
            .map_err(|error| format!("without its triggers' shortcuts, {error}"))?;
        outcome.faults.extend(compare::with_wider_run(case, &found, &found_wider));
    }
    Ok(())
}

fn try_case(
    engine: &Engine,
    subject: Subject<'_>,
    options: &str,
    plan: &Plan,
    triggers: &[Trigger],
    case: &Case,
) -> Trial {
    let rule = TrialRule {
        id: subject.id,
        component: subject.component,
        options,
        triggers,
        change: plan.change,
        needs_base: plan.needs_base,
        context: subject.context.unwrap_or(&plan.context),
        limits: subject.limits,
        scope: subject.scope,
    };
    let base = case.is_change().then(|| snapshot(case.base_files()));
    engine.try_rule(&rule, base, snapshot(case.head_files()))
}

fn snapshot<'a>(files: impl Iterator<Item = &'a CaseFile>) -> Snapshot {
    Snapshot::from_files(files.map(|file| (file.path.clone(), file.text.clone().into_bytes())))
}

/// The rule's findings, unless something kept it from judging. The host's own finding of a syntax
/// error is such a thing: a case that does not parse proves nothing.
fn findings(subject: Subject<'_>, trial: Trial) -> Result<Vec<Finding>, String> {
    if let Some(problem) = trial.errors.into_iter().next() {
        return Err(problem.message);
    }
    match trial.findings.iter().find(|finding| finding.rule_id != subject.id) {
        Some(Finding { path, line, column, rule_id, message, .. }) => {
            Err(format!("{path}:{line}:{column}: {rule_id}: {message}"))
        }
        None => Ok(trial.findings),
    }
}
