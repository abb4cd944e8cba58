//! One self-contained page for a reviewer.
//!
//! The verdict is written here, so that it reads without scripts. Findings travel as JSON and
//! `findings.js` shows a page of them at a time, always as text nodes.

mod dashboard;
mod markup;
mod sections;

use std::collections::BTreeMap;
use std::io::{self, Write};

use lmp_evidence::{Evidence, Finding, RuleRecord};
use serde::Serialize;

pub use self::dashboard::write_dashboard;
use self::markup::{Text, source_hash};
use crate::plain::defuse_json;
use crate::wording;

const STYLE: &str = include_str!("page.css");
const SCRIPT: &str = include_str!("findings.js");

pub(crate) fn write(out: &mut dyn Write, evidence: &Evidence) -> io::Result<()> {
    // Were any markup to slip through, it could still run no script and load nothing.
    let (style, script) = (source_hash(STYLE), source_hash(SCRIPT));
    write!(
        out,
        r#"<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src '{style}'; script-src '{script}'; base-uri 'none'; form-action 'none'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="referrer" content="no-referrer">
<title>LMP: {}</title>
<style>{STYLE}</style>
<main>
"#,
        Text(&wording::headline(evidence))
    )?;
    sections::write(out, evidence)?;
    let data = serde_json::to_string(&Data::of(evidence))?;
    let data = defuse_json(&data).replace('<', "\\u003c");
    write!(
        out,
        "</main>\n<script type=\"application/json\" id=\"data\">{data}</script>\n<script>{SCRIPT}</script>\n</html>\n"
    )
}

/// What `findings.js` reads.
#[derive(Serialize)]
struct Data<'a> {
    findings: Vec<Row<'a>>,
    rules: Vec<&'a RuleRecord>,
}

#[derive(Serialize)]
struct Row<'a> {
    #[serde(flatten)]
    finding: &'a Finding,
    label: &'static str,
    /// Its `expected` and `observed` are a before and an after.
    review: bool,
    /// The line before, in and after the highlight.
    source: Option<[&'a str; 3]>,
}

impl<'a> Data<'a> {
    fn of(evidence: &'a Evidence) -> Self {
        let row = |finding: &'a Finding| {
            let source = finding.excerpt.as_ref().and_then(|excerpt| {
                let (text, range) = (&excerpt.text, &excerpt.highlight);
                Some([
                    text.get(..range.start)?.trim_start(),
                    text.get(range.clone())?,
                    text.get(range.end..)?,
                ])
            });
            let review = lmp_evidence::is_review_rule(&finding.rule_id);
            Row { finding, label: wording::label(finding), review, source }
        };
        // Two Minds may have a rule of one id with different options; the first explains it.
        let rules = BTreeMap::from_iter(
            evidence
                .rules
                .iter()
                .rev()
                .filter(|rule| rule.trail.is_some())
                .map(|rule| (&rule.id, rule)),
        );
        Self {
            findings: wording::in_reading_order(evidence).map(row).collect(),
            rules: rules.into_values().collect(),
        }
    }
}
