//! What a rule found, against what was expected of it.

use lmp_evidence::Finding;
use lmp_mind::Severity;
use lmp_mind::cases::{Carets, Case, CaseFile, Expected};

use super::outcome::{Fault, FaultKind};

/// Pairs findings with markers, one to one, and reports what is left of each.
pub fn with_markers(case: &Case, found: &[Finding]) -> Vec<Fault> {
    let answers = |marker: usize, finding: usize| answers(&case.expected[marker], &found[finding]);
    let mut partners = vec![None; found.len()];
    let mut faults = Vec::new();
    for (marker, expected) in case.expected.iter().enumerate() {
        if !pair(marker, &answers, &mut partners, &mut vec![false; found.len()]) {
            faults.push(missing(case, expected));
        }
    }
    let unexpected = found.iter().zip(partners).filter(|(_, partner)| partner.is_none());
    faults.extend(unexpected.map(|(finding, _)| {
        let certainty = if is_uncertain(finding) { " (uncertain)" } else { "" };
        about(case, finding, FaultKind::Noisy, format!("{}{certainty}", finding.message))
    }));
    faults.sort_by_key(|fault| fault.line);
    faults
}

/// The findings that only one of the two runs has.
pub fn with_wider_run(case: &Case, found: &[Finding], wider: &[Finding]) -> Vec<Fault> {
    let only_in = |these: &[Finding], those: &[Finding], when: &str| -> Vec<Fault> {
        let absent = |this: &&Finding| !those.iter().any(|that| identity(this) == identity(that));
        let fault = |finding: &Finding| {
            let message = format!(
                "\"{}\" is found only {when} the triggers' `containing`, `min_lines` and \
                 `holding`; they must pass all that the rule reports, and the rule must not rely \
                 on them",
                finding.message
            );
            about(case, finding, FaultKind::Narrowed, message)
        };
        these.iter().filter(absent).map(fault).collect()
    };
    [only_in(wider, found, "without"), only_in(found, wider, "with")].concat()
}

/// Finds `marker` a finding, moving earlier markers to other findings if it has to. First come,
/// first served would let a loose marker take the only finding that a strict one can have.
fn pair(
    marker: usize,
    answers: &impl Fn(usize, usize) -> bool,
    partners: &mut [Option<usize>],
    tried: &mut [bool],
) -> bool {
    (0..partners.len()).any(|finding| {
        if tried[finding] || !answers(marker, finding) {
            return false;
        }
        tried[finding] = true;
        let free = partners[finding].is_none_or(|other| pair(other, answers, partners, tried));
        if free {
            partners[finding] = Some(marker);
        }
        free
    })
}

fn answers(expected: &Expected, finding: &Finding) -> bool {
    expected.path == finding.path
        && expected.uncertain == is_uncertain(finding)
        && finding.message.contains(&expected.text)
        && expected.carets.is_none_or(|carets| underline(carets, finding))
}

fn underline(carets: Carets, finding: &Finding) -> bool {
    let same_end = if finding.end_line > finding.line {
        carets.reach_line_end
    } else {
        // An empty span has one caret.
        carets.end_column == finding.end_column.max(finding.column + 1)
    };
    (carets.line, carets.column) == (finding.line, finding.column) && same_end
}

/// A trial runs its rule as required, so only an uncertain finding is advisory.
fn is_uncertain(finding: &Finding) -> bool {
    finding.severity == Severity::Advisory
}

fn identity(finding: &Finding) -> (&str, u32, u32, &str) {
    (&finding.path, finding.line, finding.column, &finding.message)
}

fn missing(case: &Case, expected: &Expected) -> Fault {
    let kind = if expected.uncertain { "an uncertain finding" } else { "a finding" };
    let saying = match expected.text.as_str() {
        "" => String::new(),
        text => format!(" that says \"{text}\""),
    };
    let excerpt = expected
        .carets
        .zip(head_file(case, &expected.path))
        .map(|(carets, file)| excerpt(file, carets.line, carets.column, Some(carets.end_column)));
    Fault {
        kind: FaultKind::Missing,
        line: expected.line,
        message: format!("expected {kind} in {}{saying}", expected.path),
        excerpt: excerpt.unwrap_or_default(),
    }
}

fn about(case: &Case, finding: &Finding, kind: FaultKind, message: String) -> Fault {
    let file = head_file(case, &finding.path);
    let line = file.and_then(|file| file.lines.get(finding.line.checked_sub(1)? as usize));
    let end_column = (finding.end_line == finding.line).then_some(finding.end_column);
    Fault {
        kind,
        line: line.copied().unwrap_or(case.line),
        message: format!("{}: {message}", finding.path),
        excerpt: file
            .map(|file| excerpt(file, finding.line, finding.column, end_column))
            .unwrap_or_default(),
    }
}

fn head_file<'a>(case: &'a Case, path: &str) -> Option<&'a CaseFile> {
    case.head_files().find(|file| file.path == path)
}

/// The line and a marker for it, as they would be written in the case.
fn excerpt(file: &CaseFile, line: u32, column: u32, end_column: Option<u32>) -> Vec<String> {
    let Some(text) = file.text.lines().nth(line.saturating_sub(1) as usize) else {
        return Vec::new();
    };
    let start = column.saturating_sub(1) as usize;
    let end =
        end_column.map_or(text.trim_end().chars().count(), |end| end.saturating_sub(1) as usize);
    let carets = "^".repeat(end.saturating_sub(start).max(1));
    vec![text.replace('\t', " "), format!("{}{carets}", " ".repeat(start))]
}

#[cfg(test)]
mod tests {
    use lmp_evidence::FindingStatus;

    use super::*;

    fn finding(start: (u32, u32), end: (u32, u32), message: &str) -> Finding {
        Finding {
            rule_id: "team.rule".into(),
            severity: Severity::Required,
            status: FindingStatus::New,
            path: "a.js".into(),
            line: start.0,
            column: start.1,
            end_line: end.0,
            end_column: end.1,
            message: message.into(),
            observed: String::new(),
            expected: String::new(),
            remediation: String::new(),
            fingerprint: String::new(),
            needs_approval: false,
            measure: None,
            suppression: None,
            related: Vec::new(),
            fix: None,
            excerpt: None,
        }
    }

    fn faults(body: &str, found: &[Finding]) -> Vec<(FaultKind, u32)> {
        let cases = lmp_mind::cases::parse(&format!("=== t\n--- a.js\n{body}")).unwrap();
        with_markers(&cases[0], found).iter().map(|fault| (fault.kind, fault.line)).collect()
    }

    #[test]
    fn a_finding_in_the_wrong_place_or_words_is_both_noisy_and_missing() {
        let both = [(FaultKind::Noisy, 3), (FaultKind::Missing, 4)];
        let body = "f(a);\n^^^^ bad\n";
        assert_eq!(faults(body, &[finding((1, 1), (1, 5), "a bad call")]), []);
        assert_eq!(faults(body, &[finding((1, 1), (1, 6), "a bad call")]), both);
        assert_eq!(faults(body, &[finding((1, 1), (1, 5), "a call")]), both);
        let unsure = Finding { severity: Severity::Advisory, ..finding((1, 1), (1, 5), "bad") };
        assert_eq!(faults(body, &[unsure]), both);
    }

    #[test]
    fn a_span_of_several_lines_is_marked_to_the_end_of_its_first() {
        let found = [finding((1, 1), (2, 2), "")];
        assert_eq!(faults("f(\n^^\n)\n", &found), []);
        assert_eq!(faults("f(\n^\n)\n", &found).len(), 2);
    }

    #[test]
    fn each_marker_takes_one_finding_and_a_loose_one_gives_way() {
        let found = [finding((1, 1), (1, 2), "x"), finding((2, 1), (2, 2), "x")];
        assert_eq!(faults("!!! a.js\na\n^\nb\n", &found), []);
        assert_eq!(faults("a\n^\nb\n", &found), [(FaultKind::Noisy, 5)]);
        assert_eq!(faults("a\n^\n^\nb\n^\n", &found), [(FaultKind::Missing, 5)]);
    }
}
