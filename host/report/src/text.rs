//! For a person at a terminal.
//!
//! Excerpts are one line each and there can be thousands, so they are written straight to the
//! stream rather than laid out by a diagnostics library.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::io::{self, Write};

use anstyle::{AnsiColor, Style};
use lmp_evidence::{CheckStatus, Evidence, Excerpt, Finding, FindingStatus, State};
use unicode_width::UnicodeWidthStr;

use crate::plain::{plain, plain_line};
use crate::{advice, limits, wording};

const BOLD: Style = Style::new().bold();
const BAD: Style = AnsiColor::Red.on_default().bold();
const CAUTION: Style = AnsiColor::Yellow.on_default().bold();
const GOOD: Style = AnsiColor::Green.on_default().bold();
const FRAME: Style = AnsiColor::Blue.on_default().bold();

pub(crate) fn write(out: &mut dyn Write, evidence: &Evidence, color: bool) -> io::Result<()> {
    let mut page = Page { out, color };
    page.opening(evidence)?;
    page.problems(evidence)?;
    page.findings(evidence)?;
    page.checks(evidence)?;
    page.closing(evidence)
}

struct Page<'a> {
    out: &'a mut dyn Write,
    color: bool,
}

impl Page<'_> {
    fn opening(&mut self, evidence: &Evidence) -> io::Result<()> {
        self.entry(BOLD, "lmp", &wording::subject(evidence))?;
        for caveat in wording::caveats(evidence) {
            self.entry(CAUTION, "caution", &caveat)?;
        }
        for approval in &evidence.approvals {
            self.entry(CAUTION, "approved", &wording::approval(approval))?;
        }
        for edit in wording::policy_edits(evidence) {
            self.entry(CAUTION, "policy edit", edit)?;
        }
        for note in &evidence.notes {
            self.entry(BOLD, "note", note)?;
        }
        writeln!(self.out)
    }

    fn problems(&mut self, evidence: &Evidence) -> io::Result<()> {
        for problem in &evidence.errors {
            self.entry(BAD, "error", &wording::problem(problem))?;
        }
        self.gap(!evidence.errors.is_empty())
    }

    fn findings(&mut self, evidence: &Evidence) -> io::Result<()> {
        let (in_full, rest): (Vec<_>, Vec<_>) =
            wording::shown(evidence).partition(|f| f.is_look_here() || f.counts());
        in_full.into_iter().try_for_each(|finding| self.finding(finding))?;
        if rest.len() <= limits::FULL_ADVISORIES {
            return rest.into_iter().try_for_each(|finding| self.finding(finding));
        }
        let mut groups = BTreeMap::<_, Vec<_>>::new();
        for finding in rest {
            groups
                .entry((
                    finding.status,
                    finding.severity == lmp_evidence::Severity::Advisory,
                    &finding.rule_id,
                ))
                .or_default()
                .push(finding);
        }
        for group in groups.values() {
            self.group(group)?;
        }
        Ok(())
    }

    fn finding(&mut self, finding: &Finding) -> io::Result<()> {
        self.details(finding)?;
        writeln!(self.out)
    }

    /// Findings of one rule and status: the first in full, the others on a line each.
    fn group(&mut self, group: &[&Finding]) -> io::Result<()> {
        let [first, others @ ..] = group else {
            return Ok(());
        };
        self.details(first)?;
        if !others.is_empty() {
            writeln!(self.out, "  and {} more:", wording::number(others.len()))?;
        }
        for Finding { path, line, column, message, .. } in others {
            writeln!(self.out, "    {}:{line}:{column}: {}", plain_line(path), plain(message))?;
        }
        writeln!(self.out)
    }

    fn details(&mut self, finding: &Finding) -> io::Result<()> {
        let tone = match finding.status {
            _ if finding.counts() => BAD,
            FindingStatus::New => CAUTION,
            _ => BOLD,
        };
        let Finding { line, column, .. } = finding;
        let (heading, bold, frame) = (self.style(tone), self.style(BOLD), self.style(FRAME));
        let gutter = " ".repeat(line.to_string().len());
        let (label, rule) = (wording::label(finding), plain(&finding.rule_id));
        writeln!(
            self.out,
            "{heading}{label}[{rule}]{heading:#}: {bold}{}{bold:#}",
            plain(&finding.message)
        )?;
        writeln!(self.out, "{gutter}{frame}-->{frame:#} {}:{line}:{column}", plain(&finding.path))?;
        if let Some((source, indent, width)) = finding.excerpt.as_ref().and_then(lay_out) {
            writeln!(self.out, "{frame}{line} |{frame:#} {source}")?;
            writeln!(
                self.out,
                "{gutter} {frame}|{frame:#} {:indent$}{heading}{}{heading:#}",
                "",
                "^".repeat(width)
            )?;
        }

        let mut note = |name: &str, text: &str| match text {
            "" => Ok(()),
            _ => writeln!(
                self.out,
                "{gutter} {frame}={frame:#} {bold}{name}{bold:#}: {}",
                plain(text.trim_end())
            ),
        };
        if lmp_evidence::is_review_rule(&finding.rule_id) {
            note("before", &finding.expected)?;
            note("after", &finding.observed)?;
        } else {
            note("observed", &finding.observed)?;
            note("expected", &finding.expected)?;
        }
        note("remediation", &finding.remediation)?;
        for related in &finding.related {
            note(
                "see",
                &format!(
                    "{}:{}:{}: {}",
                    related.path, related.line, related.column, related.message
                ),
            )?;
        }
        note("lmp-allow", finding.suppression.as_deref().unwrap_or_default())?;
        if finding.needs_approval && finding.counts() {
            note("needs approval", &finding.fingerprint)?;
        }
        Ok(())
    }

    fn checks(&mut self, evidence: &Evidence) -> io::Result<()> {
        let frame = self.style(FRAME);
        for check in &evidence.checks {
            let tone = match check.status {
                CheckStatus::Passed => GOOD,
                _ if check.required => BAD,
                _ => CAUTION,
            };
            self.entry(tone, "check", &wording::check(check))?;
            for line in wording::check_output(check) {
                writeln!(self.out, "  {frame}|{frame:#} {}", plain(line))?;
            }
            for limit in &check.unenforced {
                writeln!(self.out, "  {frame}={frame:#} not fully enforced: {}", plain(limit))?;
            }
        }
        self.gap(!evidence.checks.is_empty())
    }

    fn closing(&mut self, evidence: &Evidence) -> io::Result<()> {
        for line in wording::skip_lines(evidence) {
            self.entry(CAUTION, "skipped", &line)?;
        }
        for line in advice::by_rule(evidence) {
            self.entry(BOLD, "by rule", &line)?;
        }
        if let Some(step) = advice::first_step(evidence) {
            self.entry(BOLD, "first", &step)?;
        }
        for way in advice::ways_forward(evidence) {
            self.entry(BOLD, "help", &way)?;
        }
        if let Some(run) = &evidence.repeat_of {
            self.entry(
                BOLD,
                "note",
                &format!("the run {run} failed on these same files, so retrying cannot help"),
            )?;
        }
        if let Some(path) = &evidence.artifact_path {
            self.entry(BOLD, "evidence", path)?;
        }
        let tone = self.style(if evidence.state == State::Pass { GOOD } else { BAD });
        writeln!(
            self.out,
            "{tone}{}{tone:#}{}",
            evidence.state,
            plain(&wording::after_state(evidence))
        )
    }

    fn entry(&mut self, style: Style, kind: impl Display, text: &str) -> io::Result<()> {
        let style = self.style(style);
        writeln!(self.out, "{style}{kind}{style:#}: {}", plain(text))
    }

    fn gap(&mut self, wanted: bool) -> io::Result<()> {
        if wanted { writeln!(self.out) } else { Ok(()) }
    }

    fn style(&self, style: Style) -> Style {
        if self.color { style } else { Style::new() }
    }
}

/// The line as it is printed, and the terminal columns before and under its highlight.
fn lay_out(excerpt: &Excerpt) -> Option<(String, usize, usize)> {
    let shown = |text: &str| plain(text).replace('\t', "    ");
    let indent = shown(excerpt.text.get(..excerpt.highlight.start)?).width();
    let end = shown(excerpt.text.get(..excerpt.highlight.end)?).width();
    Some((shown(excerpt.text.trim_end()), indent, end.saturating_sub(indent).max(1)))
}
