//! The flags and the report that `lmp rule test` and `lmp mind test` share.

use std::fmt::Write;

use anyhow::{Result, ensure};
use lmp_author::cases::{CaseOutcome, FaultKind, RuleOutcome};
use serde::Serialize;

use crate::exit::Exit;
use crate::output;

#[derive(clap::Args)]
pub struct CaseArgs {
    /// Run only the cases whose title contains this
    #[arg(long, value_name = "TEXT", default_value = "", hide_default_value = true)]
    pub filter: String,
    /// Show only the cases that fail
    #[arg(long, short)]
    quiet: bool,
    /// Print the outcome as JSON
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Summary<'a> {
    passed: usize,
    failed: usize,
    rules: &'a [RuleOutcome],
}

impl CaseArgs {
    pub fn report(&self, rules: &[RuleOutcome]) -> Result<Exit> {
        let total: usize = rules.iter().map(|rule| rule.cases.len()).sum();
        ensure!(total > 0 || self.filter.is_empty(), "no case has `{}` in its title", self.filter);
        let failed = rules.iter().map(RuleOutcome::failed).sum();
        let summary = Summary { passed: total - failed, failed, rules };
        if self.json {
            output::json(&summary)?;
        } else {
            output::text(self.text(&summary)?)?;
        }
        Ok(if failed == 0 { Exit::PASS } else { Exit::FAILED })
    }

    fn text(&self, summary: &Summary<'_>) -> Result<String> {
        let mut text = String::new();
        for rule in summary.rules {
            let shown = rule.cases.iter().filter(|case| !self.quiet || !case.faults.is_empty());
            for (index, case) in shown.enumerate() {
                if index == 0 {
                    writeln!(text, "{}", rule.rule_id)?;
                }
                write_case(&mut text, case)?;
            }
            if rule.cases.is_empty() && self.filter.is_empty() {
                writeln!(text, "{}\n  has no cases", rule.rule_id)?;
            }
        }
        write!(text, "{} passed, {} failed", summary.passed, summary.failed)?;
        Ok(text)
    }
}

fn write_case(text: &mut String, case: &CaseOutcome) -> std::fmt::Result {
    let verdict = if case.faults.is_empty() { "ok  " } else { "FAIL" };
    writeln!(text, "  {verdict} {} ({} fuel)", case.title, case.fuel)?;
    for fault in &case.faults {
        let kind = match fault.kind {
            FaultKind::Noisy => "noisy",
            FaultKind::Missing => "missing",
            FaultKind::Narrowed => "narrowed",
            FaultKind::Error => "error",
        };
        writeln!(text, "       {kind} at {}:{}: {}", case.file, fault.line, fault.message)?;
        fault.excerpt.iter().try_for_each(|line| writeln!(text, "         | {line}"))?;
    }
    let mut log = case.log.iter().flat_map(|entry| entry.lines());
    log.try_for_each(|line| writeln!(text, "       log: {line}"))
}
