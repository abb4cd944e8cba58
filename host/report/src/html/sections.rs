//! The parts of the page that need no script, in the order in which a reviewer needs them.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::io::{self, Write};

use lmp_evidence::{Assurance, CheckStatus, Evidence};

use super::markup::{Prose, Text};
use crate::advice;
use crate::wording::{self, count, number};

pub(super) fn write(out: &mut dyn Write, evidence: &Evidence) -> io::Result<()> {
    verdict(out, evidence)?;
    list(out, "approvals", "Approvals used", evidence.approvals.iter().map(wording::approval))?;
    list(out, "policy", "Edits to the policy", wording::policy_edits(evidence).iter().cloned())?;
    list(out, "errors", "Errors", evidence.errors.iter().map(wording::problem))?;
    look_here(out, evidence)?;
    tiles(out, evidence)?;
    checks(out, evidence)?;
    if !evidence.findings.is_empty() {
        out.write_all(include_bytes!("findings.html"))?;
    }
    list(out, "by-rule", "By rule", advice::by_rule(evidence).into_iter())?;
    let steps = advice::first_step(evidence).into_iter().chain(advice::ways_forward(evidence));
    list(out, "help", "What to do next", Vec::from_iter(steps).into_iter())?;
    skips(out, evidence)?;
    fuel(out, evidence)?;
    provenance(out, evidence)
}

fn verdict(out: &mut dyn Write, evidence: &Evidence) -> io::Result<()> {
    let title = wording::title(evidence.state);
    writeln!(out, "<header class=\"{}\">\n<h1>{title}</h1>", evidence.state)?;
    writeln!(out, "<p id=\"why\">{}</p>\n<ul class=\"chips\">", Prose(&why(evidence)))?;
    for caveat in wording::caveats(evidence) {
        writeln!(out, "<li class=\"caution\">{}", Text(&caveat))?;
    }
    let assurance = match evidence.assurance {
        Assurance::Checked => "checked by rules",
        Assurance::Proven => "proven by rules and commands",
    };
    writeln!(out, "<li>{assurance}\n<li>{}\n</ul>", Text(&wording::subject(evidence)))?;
    for note in &evidence.notes {
        writeln!(out, "<p class=\"quiet\">{}</p>", Prose(note))?;
    }
    writeln!(out, "</header>")
}

fn why(evidence: &Evidence) -> String {
    let summary = &evidence.summary;
    let mut reasons = Vec::new();
    if let Some(worst) = evidence.errors.iter().rev().max_by_key(|problem| problem.kind.state()) {
        reasons.push(wording::cause(worst));
    }
    if summary.required > 0 {
        let required = || evidence.findings.iter().filter(|finding| finding.counts());
        let files = BTreeSet::from_iter(required().map(|finding| &finding.path));
        let rules =
            Vec::from_iter(BTreeSet::from_iter(required().map(|finding| finding.rule_id.as_str())));
        let rules = if rules.len() <= 3 { rules.join(", ") } else { count(rules.len(), "rule") };
        let (findings, files) =
            (count(summary.required, "required finding"), count(files.len(), "file"));
        reasons.push(format!("{findings} in {files}, from {rules}"));
    }
    let failed = evidence.checks.iter().filter(|check| wording::check_fails_run(check));
    reasons.extend(failed.map(|check| format!("The required check {} did not pass", check.name)));
    if evidence.awaits_only_approval() {
        reasons.push("Only an approval is missing".into());
    }
    if reasons.is_empty() {
        reasons.push(match summary.files_checked + summary.files_deleted {
            0 => "Nothing was checked".into(),
            _ => format!(
                "No required finding counts against the {} checked",
                count(summary.files_checked, "file")
            ),
        });
    }
    Vec::from_iter(reasons.iter().map(|reason| wording::sentence(reason))).join(" ")
}

fn list(
    out: &mut dyn Write,
    id: &str,
    title: &str,
    items: impl ExactSizeIterator<Item = String>,
) -> io::Result<()> {
    if items.len() == 0 {
        return Ok(());
    }
    writeln!(out, "<section id=\"{id}\">\n<h2>{title}</h2>\n<ul>")?;
    for item in items {
        writeln!(out, "<li>{}", Prose(&item))?;
    }
    writeln!(out, "</ul>\n</section>")
}

fn look_here(out: &mut dyn Write, evidence: &Evidence) -> io::Result<()> {
    let mut notes = evidence.findings.iter().filter(|finding| finding.is_look_here()).peekable();
    if notes.peek().is_none() {
        return Ok(());
    }
    writeln!(out, "<section id=\"look-here\">\n<h2>Look here</h2>\n<ul>")?;
    for note in notes {
        let (path, line, message) = (Text(&note.path), note.line, Prose(&note.message));
        writeln!(out, "<li><code>{path}:{line}</code> {message}\n<dl>")?;
        for (name, text) in [("Before", &note.expected), ("After", &note.observed)] {
            if !text.is_empty() {
                writeln!(out, "<dt>{name}<dd><code>{}</code>", Text(text))?;
            }
        }
        writeln!(out, "</dl>")?;
    }
    writeln!(out, "</ul>\n</section>")
}

fn tiles(out: &mut dyn Write, evidence: &Evidence) -> io::Result<()> {
    let summary = &evidence.summary;
    writeln!(out, "<section id=\"totals\" aria-label=\"Totals\">")?;
    let totals = [
        ("required", summary.required),
        ("advisory", summary.advisory),
        ("approved", summary.approved),
        ("suppressed", summary.suppressed),
        ("pre-existing", summary.preexisting),
    ];
    for (position, (label, amount)) in totals.into_iter().enumerate() {
        if position < 2 || amount > 0 {
            let tone = if amount > 0 { label } else { "none" };
            writeln!(out, "<p class=\"{tone}\"><b>{}</b> {label}</p>", number(amount))?;
        }
    }
    let (checked, skipped) = (summary.files_checked, summary.files_skipped);
    write!(
        out,
        "<p id=\"coverage\"><b>{}</b> of {} checked",
        number(checked),
        count(checked + skipped, "file")
    )?;
    if skipped > 0 {
        write!(out, ", <a href=\"#skipped\">{} skipped</a>", number(skipped))?;
    }
    for (amount, what) in [(summary.files_deleted, "deleted"), (summary.files_excluded, "excluded")]
    {
        if amount > 0 {
            write!(out, ", {} {what}", number(amount))?;
        }
    }
    if let Some(percent) = evidence.percent_read() {
        write!(out, "; {percent}% of the code read")?;
    }
    bar(out, checked as u64, (checked + skipped) as u64)?;
    writeln!(out, "</p>\n</section>")
}

fn checks(out: &mut dyn Write, evidence: &Evidence) -> io::Result<()> {
    if evidence.checks.is_empty() {
        return Ok(());
    }
    writeln!(out, "<section id=\"checks\">\n<h2>Commands</h2>")?;
    for check in &evidence.checks {
        let (open, tone, label) = match check.status {
            CheckStatus::Passed => ("", "passed", "passed"),
            _ if check.required => (" open", "required", "required"),
            _ => ("", "advisory", "advisory"),
        };
        let summary = wording::check(check);
        writeln!(
            out,
            "<details{open}><summary><span class=\"tag {tone}\">{label}</span> {}</summary>",
            Text(&summary)
        )?;
        writeln!(out, "<pre tabindex=\"0\">")?;
        for line in wording::check_failure(check).unwrap_or(&check.output).lines() {
            writeln!(out, "{}", Text(line))?;
        }
        writeln!(out, "</pre>")?;
        for limit in &check.unenforced {
            writeln!(out, "<p class=\"quiet\">Not fully enforced: {}</p>", Text(limit))?;
        }
        writeln!(out, "</details>")?;
    }
    writeln!(out, "</section>")
}

fn skips(out: &mut dyn Write, evidence: &Evidence) -> io::Result<()> {
    let groups = wording::skips(evidence);
    if groups.is_empty() {
        return Ok(());
    }
    writeln!(out, "<section id=\"skipped\">\n<h2>Not checked</h2>")?;
    for (reason, names) in groups {
        writeln!(
            out,
            "<details><summary><span class=\"tag\">{}</span> {}</summary>\n<ul>",
            number(names.len()),
            Text(reason)
        )?;
        for name in names {
            writeln!(out, "<li><code>{}</code>", Text(&name))?;
        }
        writeln!(out, "</ul></details>")?;
    }
    writeln!(out, "</section>")
}

fn fuel(out: &mut dyn Write, evidence: &Evidence) -> io::Result<()> {
    let (mut ran, idle): (Vec<_>, Vec<_>) =
        evidence.rules.iter().partition(|rule| rule.invocations > 0);
    ran.sort_by_key(|rule| Reverse(rule.fuel));
    let Some(most) = ran.first().map(|rule| rule.fuel) else {
        return Ok(());
    };
    writeln!(out, "<section id=\"fuel\">\n<h2>Fuel per rule</h2>")?;
    writeln!(
        out,
        "<p class=\"quiet\">One unit is about one WebAssembly instruction, on any machine.</p>"
    )?;
    writeln!(
        out,
        "<table>\n<thead><tr><th scope=\"col\">Rule<td><th scope=\"col\">Fuel<th scope=\"col\">Calls\n<tbody>"
    )?;
    for rule in ran {
        write!(out, "<tr><th scope=\"row\"><code>{}</code><td>", Text(&rule.id))?;
        bar(out, rule.fuel, most)?;
        writeln!(out, "<td>{}<td>{}", number(rule.fuel), number(rule.invocations))?;
    }
    writeln!(out, "</table>")?;
    if !idle.is_empty() {
        let ids = Vec::from_iter(idle.iter().map(|rule| rule.id.as_str())).join(", ");
        writeln!(out, "<p class=\"quiet\">Never started: {}.</p>", Text(&ids))?;
    }
    writeln!(out, "</section>")
}

fn provenance(out: &mut dyn Write, evidence: &Evidence) -> io::Result<()> {
    writeln!(out, "<section id=\"run\">\n<h2>This run</h2>\n<dl>")?;
    let mut row = |name: &str, value: Option<&str>| match value {
        Some(value) => writeln!(out, "<dt>{name}<dd><code>{}</code>", Text(value)),
        None => Ok(()),
    };
    let workspace = &evidence.workspace;
    row(
        "Run",
        Some(&format!(
            "{} at {}, by lmp {}",
            evidence.run_id, evidence.created_at, evidence.engine.version
        )),
    )?;
    let dirty = if workspace.dirty { ", with uncommitted changes" } else { "" };
    row(
        "Revision",
        workspace.revision.as_ref().map(|revision| format!("{revision}{dirty}")).as_deref(),
    )?;
    row("Base", workspace.base.as_deref())?;
    for mind in &evidence.minds {
        row(
            "Mind",
            Some(&format!(
                "{} {} ({}) {}",
                mind.id, mind.version, mind.signature_status, mind.digest
            )),
        )?;
        row("Signer", mind.signer.as_deref())?;
    }
    row("Policy", workspace.policy_digest.as_deref())?;
    row("Result", Some(&evidence.result_digest))?;
    row("Evidence", evidence.artifact_path.as_deref())?;
    writeln!(
        out,
        "</dl>\n<p class=\"quiet\">This page is not signed. <code>lmp evidence verify</code> checks the evidence that it shows.</p>\n</section>"
    )
}

/// Drawn in SVG, as the page's policy allows no `style` attribute. The figure stands beside it.
fn bar(out: &mut dyn Write, part: u64, whole: u64) -> io::Result<()> {
    let percent = 100.0 * part as f64 / whole.max(1) as f64;
    write!(
        out,
        "<svg class=\"bar\" aria-hidden=\"true\"><rect width=\"{percent:.2}%\" height=\"100%\"/></svg>"
    )
}
