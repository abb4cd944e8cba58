//! What an agent is told beforehand, and where a rule comes from.

use std::fmt;
use std::path::Path;

use lmp_evidence::{MindRecord, ProblemKind, Severity, Trail};
use lmp_mind::{Options, Rule, VerifiedMind};
use lmp_policy::Policy;
use lmp_tree::Language;
use lmp_trust::Digest;
use serde::Serialize;

use crate::authority::{self, Authority, builtin, trail, upgrade};
use crate::select::{Pins, Sides};
use crate::{Engine, Error, MindChoice, Request};

/// The verified Minds that judge a workspace.
pub struct Guide {
    minds: Vec<VerifiedMind>,
    policy: Option<Policy>,
    head: lmp_scope::Snapshot,
}

#[derive(Debug, Clone, Serialize)]
pub struct Instructions {
    pub minds: Vec<MindRecord>,
    /// Of `text`.
    pub digest: Digest,
    /// Markdown.
    pub text: String,
}

#[derive(Debug, Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Explanation {
    pub rule_id: String,
    /// Null for the findings that the host makes itself.
    pub mind: Option<MindRecord>,
    /// Under the policy; null if the rule is off.
    pub severity: Option<Severity>,
    pub locked: bool,
    pub scope: String,
    pub options: Options,
    pub summary: String,
    pub remediation: Option<String>,
    /// Code that breaks the rule and code that keeps it, in Markdown. Empty if it has no fixtures.
    pub examples: String,
    #[serde(flatten)]
    pub trail: Trail,
}

impl Engine {
    /// Fails with [`Error::Refused`] where an evaluation would refuse a Mind.
    pub fn guide(&self, workspace: &Path, mind: Option<&MindChoice>) -> Result<Guide, Error> {
        let request = Request { mind: mind.cloned(), ..Request::new(workspace.to_owned()) };
        self.workers.install(|| {
            let sides = Sides::select(&request, &Pins::default())?;
            let Authority { minds, policy, problems, .. } = self.authority(&sides, &request)?;
            match problems.into_iter().find(|problem| problem.kind == ProblemKind::Mind) {
                Some(problem) => Err(Error::Refused(Box::new(problem))),
                None => Ok(Guide { minds, policy, head: sides.head }),
            }
        })
    }
}

impl Guide {
    pub fn minds(&self) -> &[VerifiedMind] {
        &self.minds
    }

    pub fn policy(&self) -> Option<&Policy> {
        self.policy.as_ref()
    }

    /// What newer Minds would do for this project, a line for each gain.
    pub fn upgrade_advice(&self) -> Result<Vec<String>, Error> {
        let paths = self.head.entries()?.iter().map(|entry| entry.path.as_str());
        let excluded = |path: &str| self.policy.as_ref().is_some_and(|p| p.exclude().matches(path));
        let judged = paths.filter(|path| !excluded(path));
        Ok(upgrade::advice(&self.minds, judged.map(|path| lmp_tree::classify(path).format())))
    }

    /// The guidance for these workspace-relative files and folders, which need not exist yet; with
    /// none, all of it. It ends with the rules that will be required.
    pub fn instructions(&self, paths: &[String]) -> Instructions {
        let paths = self.files_at(paths);
        let files: Vec<(&str, Language)> =
            paths.iter().map(|path| (path.as_str(), lmp_tree::classify(path).language)).collect();
        let mut parts = Vec::new();
        for mind in &self.minds {
            parts.push(format!("# {} {}", mind.name(), mind.manifest().version));
            for guidance in mind.guidance(&files) {
                let title = &guidance.section.title;
                let heading =
                    if title.is_empty() { String::new() } else { format!("## {title}\n\n") };
                let part = heading + guidance.text.trim();
                // Minds that extend the same one repeat it.
                if !parts.contains(&part) {
                    parts.push(part);
                }
            }
        }
        let rules = self.minds.iter().flat_map(|mind| &mind.manifest().rules);
        let mut required: Vec<_> = rules
            .filter(|rule| self.requires(rule, &files))
            .map(|rule| format!("`{}`", rule.id))
            .collect();
        required.sort();
        required.dedup();
        if !required.is_empty() {
            parts.push(format!(
                "## Required rules\n\nA new finding of any of these fails the change: {}.",
                required.join(", ")
            ));
        }
        let text = parts.join("\n\n") + "\n";
        Instructions {
            minds: self.minds.iter().map(authority::record).collect(),
            digest: Digest::of(text.as_bytes()),
            text,
        }
    }

    pub fn explain(&self, id: &str) -> Result<Explanation, Error> {
        let policy = self.policy.clone().unwrap_or_default();
        let listed =
            self.minds.iter().rev().filter_map(|mind| Some((mind, mind.manifest().rule(id)?)));
        if let Some((mind, rule)) =
            listed.max_by_key(|(_, rule)| policy.setting(rule, None).severity)
        {
            let setting = policy.setting(rule, None);
            return Ok(Explanation {
                rule_id: rule.id.clone(),
                mind: Some(authority::record(mind)),
                severity: setting.severity,
                locked: rule.locked,
                scope: rule.scope.to_string(),
                options: setting.options,
                summary: rule.summary.clone(),
                remediation: rule.remediation.clone(),
                examples: mind.examples(rule),
                trail: trail(mind, rule),
            });
        }
        let of_checks = builtin::OF_CHECKS.into_iter().find(|own| own.id == id);
        let own = builtin::OF_FILES.into_iter().find(|own| own.id == id).or(of_checks);
        let scope = match of_checks {
            Some(_) => "every check with `cross-run = true`",
            None => "every file of a supported language",
        };
        let own = own.ok_or_else(|| self.unknown(id))?;
        Ok(Explanation {
            rule_id: id.to_owned(),
            mind: None,
            severity: policy.host_severity(id, Some(own.severity), None),
            locked: of_checks.is_some(),
            scope: scope.to_owned(),
            options: Options::new(),
            summary: own.summary.to_owned(),
            remediation: own.remediation.map(str::to_owned),
            examples: String::new(),
            trail: Trail { docs: own.summary.to_owned(), ..Trail::default() },
        })
    }

    fn unknown(&self, id: &str) -> Error {
        let has = |name: &&str| {
            lmp_bundled::get(name).is_some_and(|mind| mind.manifest().rule(id).is_some())
        };
        let hint = match lmp_bundled::names().into_iter().find(has) {
            Some(name) => format!("; the bundled Mind `{name}` has it, so name that Mind"),
            None if lmp_bundled::component(id).is_some() => {
                "; it is bundled, and LMP's docs/rules.md gives the options that turn it on".into()
            }
            None => {
                let ids = self
                    .minds
                    .iter()
                    .flat_map(|mind| &mind.manifest().rules)
                    .map(|rule| rule.id.as_str());
                lmp_mind::did_you_mean(id, ids)
            }
        };
        Error::Invalid(format!("no Mind in use has a rule {id:?}{hint}"))
    }

    /// Each folder stands for the files in it, and the root for everything.
    fn files_at(&self, paths: &[String]) -> Vec<String> {
        if paths.iter().any(|path| path.is_empty() || path == ".") {
            return Vec::new();
        }
        let expand = |path: &String| match self.head.entries_within(path.trim_end_matches('/')) {
            Ok(entries) if !entries.is_empty() => {
                entries.iter().map(|entry| entry.path.as_str().to_owned()).collect()
            }
            _ => vec![path.clone()],
        };
        paths.iter().flat_map(expand).collect()
    }

    fn requires(&self, rule: &Rule, files: &[(&str, Language)]) -> bool {
        let required = |path| {
            let set = self
                .policy
                .as_ref()
                .map_or(Some(rule.severity), |policy| policy.setting(rule, path).severity);
            set == Some(Severity::Required)
        };
        match files {
            [] => required(None),
            _ => files.iter().any(|&(path, language)| {
                rule.scope.contains(path, language) && required(Some(path))
            }),
        }
    }
}

impl fmt::Display for Instructions {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

impl fmt::Display for Explanation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Trail { sources, preference, guidance, docs } = &self.trail;
        let origin = self
            .mind
            .as_ref()
            .map_or("LMP itself".to_owned(), |mind| format!("{} {}", mind.id, mind.version));
        let (severity, locked) = (
            self.severity.map_or("off", Severity::name),
            if self.locked { ", locked" } else { "" },
        );
        writeln!(f, "{} ({severity}{locked}), from {origin}", self.rule_id)?;

        writeln!(
            f,
            "\nSOURCE: what is recommended, as the Mind's author reads it. No endorsement is implied."
        )?;
        indented(f, if preference.is_empty() { "None is cited." } else { preference })?;
        for source in sources {
            indented(
                f,
                &format!("- {}, \"{}\" ({})", source.publisher, source.title, source.kind),
            )?;
            for line in source.url.iter().chain(&source.digest).chain([&source.interpretation]) {
                indented(f, &format!("  {line}"))?;
            }
        }
        writeln!(f, "\nGUIDANCE: what the agent is told.")?;
        indented(f, if guidance.is_empty() { "No section is linked." } else { guidance })?;

        writeln!(f, "\nRULE: what is checked.")?;
        indented(f, &format!("Scope: {}", self.scope))?;
        if !self.options.is_empty() {
            indented(f, &format!("Options: {}", lmp_mind::options_json(&self.options)))?;
        }
        if let Some(remediation) = &self.remediation {
            indented(f, &format!("Remediation: {remediation}"))?;
        }
        writeln!(f)?;
        indented(f, docs)?;
        if !self.examples.is_empty() {
            writeln!(f, "\nEXAMPLES: from the cases that the rule passes.")?;
        }
        indented(f, &self.examples)
    }
}

fn indented(f: &mut fmt::Formatter<'_>, text: &str) -> fmt::Result {
    text.lines()
        .try_for_each(|line| if line.is_empty() { writeln!(f) } else { writeln!(f, "  {line}") })
}
