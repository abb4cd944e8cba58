//! GitLab's Code Quality report.

use std::collections::HashMap;
use std::io::{self, Write};

use lmp_evidence::{Evidence, FindingStatus, digest_of};
use serde_json::json;

use crate::plain::{plain, write_json};
use crate::{Options, wording};

/// Every entry needs a place, and this is where a check or a Mind is declared.
const POLICY_PATH: &str = ".lending-mind/config.toml";

/// Errors and failed checks are entries too, or a run that was blocked would look clean.
pub(crate) fn write(out: &mut dyn Write, evidence: &Evidence, options: &Options) -> io::Result<()> {
    let (mut entries, mut occurrences) = (Vec::new(), HashMap::<String, u32>::new());
    let mut add = |name: &str, severity: &str, text: &str, place: (&str, u32), identity: &str| {
        let path = options.in_repository(place.0);
        // GitLab shows one entry for each fingerprint.
        let identity = digest_of(&(name, &path, identity));
        let occurrence = occurrences.entry(identity.clone()).or_default();
        *occurrence += 1;
        entries.push(json!({
            "check_name": plain(name),
            "description": plain(text),
            "severity": severity,
            "fingerprint": digest_of(&(identity, *occurrence)).trim_start_matches("sha256:"),
            "location": { "path": path, "lines": { "begin": place.1 } },
        }));
    };
    for problem in &evidence.errors {
        let name = format!("lmp.{}", problem.kind.state());
        let place = (problem.path.as_deref().unwrap_or(POLICY_PATH), 1);
        add(&name, "blocker", &wording::problem(problem), place, &problem.message);
    }
    for check in evidence.checks.iter().filter(|check| wording::check_fails_run(check)) {
        add("lmp.check", "critical", &wording::check(check), (POLICY_PATH, 1), &check.name);
    }
    for finding in wording::shown(evidence) {
        let severity = match finding.status {
            _ if finding.counts() => "critical",
            _ if finding.is_look_here() => "major",
            FindingStatus::New => "minor",
            _ => "info",
        };
        let text = format!("{}: {}", wording::label(finding), wording::explanation(finding));
        add(&finding.rule_id, severity, &text, (&finding.path, finding.line), &finding.fingerprint);
    }
    write_json(out, &entries)
}
