//! Tries rules in Semgrep's syntax: on a project's files, or on samples that say what they expect.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use lmp_engine::{Engine, TrialRule};
use lmp_mind::{Rule, Scope, VerifiedMind};
use lmp_patterns::{LocalMind, is_rule_file};
use lmp_scope::Snapshot;
use lmp_trust::limits::TEXT_BYTES;
use lmp_trust::{DiskError, disk};

use crate::Error;
use crate::cases::{CaseOutcome, Fault, FaultKind, RuleOutcome};

/// The rule files that a path names: itself, or those in a folder.
pub fn rule_files(path: &Path) -> Result<Vec<PathBuf>, Error> {
    let is_rules = |path: &PathBuf| is_rule_file(&path.to_string_lossy());
    let all = if path.is_dir() { siblings(path)? } else { vec![path.to_owned()] };
    Ok(all.into_iter().filter(is_rules).collect())
}

/// A Mind of the rules in a file, or in a folder's files.
pub fn mind(engine: &Engine, path: &Path) -> Result<VerifiedMind, Error> {
    let mut local = LocalMind::new(engine.sandbox());
    for file in if path.is_dir() { rule_files(path)? } else { vec![path.to_owned()] } {
        local.add_file(&file.display().to_string(), &disk::read_stream(&file, TEXT_BYTES)?)?;
    }
    let none =
        || Error::Invalid(format!("{} has no rules; list one under `rules:`", path.display()));
    local.finish().ok_or_else(none)
}

/// Runs a file's rules on `samples` or, with none, on the files beside it that share its name.
pub fn test(
    engine: &Engine,
    file: &Path,
    samples: &[PathBuf],
    filter: &str,
) -> Result<Vec<RuleOutcome>, Error> {
    let mind = mind(engine, file)?;
    let samples = if samples.is_empty() { samples_beside(file)? } else { samples.to_vec() };
    let mut outcomes: Vec<_> = (mind.manifest().rules.iter())
        .map(|rule| RuleOutcome { rule_id: rule.id.clone(), cases: Vec::new() })
        .collect();
    for path in samples.iter().filter(|path| path.to_string_lossy().contains(filter)) {
        let sample = Sample::read(path)?;
        if let Some((id, line)) =
            sample.marks.iter().find(|(id, _)| mind.manifest().rule(id).is_none())
        {
            let (path, file) = (path.display(), file.display());
            return Err(Error::Invalid(format!("{path}:{line}: {file} has no rule `{id}`")));
        }
        for (rule, outcome) in mind.manifest().rules.iter().zip(&mut outcomes) {
            if rule.scope.has_language(lmp_vocabulary::classify(&sample.name).language) {
                outcome.cases.push(sample.judge(engine, &mind, rule, path));
            }
        }
    }
    Ok(outcomes)
}

fn siblings(folder: &Path) -> Result<Vec<PathBuf>, DiskError> {
    let paths =
        fs::read_dir(folder).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut paths: Vec<PathBuf> = paths.map_err(DiskError::of("read", folder))?;
    paths.sort();
    Ok(paths)
}

fn samples_beside(file: &Path) -> Result<Vec<PathBuf>, Error> {
    let stem = format!("{}.", file.file_stem().unwrap_or_default().to_string_lossy());
    let is_sample = |path: &PathBuf| {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        name.starts_with(&stem)
            && !is_rule_file(&name)
            && !name.contains(".fixed.")
            && path.is_file()
    };
    let samples: Vec<_> = siblings(disk::parent(file))?.into_iter().filter(is_sample).collect();
    if samples.is_empty() {
        return Err(Error::Invalid(format!(
            "{} has no sample; put code with `ruleid:` and `ok:` comments beside it, as in {stem}py",
            file.display()
        )));
    }
    Ok(samples)
}

struct Sample {
    name: String,
    text: String,
    /// A rule's id, and a line where it must have a finding.
    marks: BTreeSet<(String, u32)>,
}

impl Sample {
    /// `ok:` says only what holds of every unmarked line.
    fn read(path: &Path) -> Result<Self, Error> {
        let invalid = |why| Error::Invalid(format!("{}: {why}", path.display()));
        let text = lmp_vocabulary::decode_text(&disk::read(path, TEXT_BYTES)?).map_err(invalid)?;
        let (mut marks, mut waiting) = (BTreeSet::new(), Vec::new());
        for (line, number) in text.lines().zip(1..) {
            let comment =
                line.trim_start().trim_start_matches(['#', '/', '*', '{', '<', '!', '-', ' ']);
            match comment.split_once(':').filter(|_| comment.len() < line.trim_start().len()) {
                Some(("ruleid" | "todook", ids)) => {
                    waiting.extend(ids.split(',').filter_map(|id| id.split_whitespace().next()));
                }
                Some(("ok" | "todoruleid", _)) => {}
                _ => marks.extend(waiting.drain(..).map(|id| (id.to_owned(), number))),
            }
        }
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        Ok(Self { name: name.trim_end_matches(".txt").to_owned(), marks, text })
    }

    /// A rule's `paths` do not count here, or its sample would have to lie at one of them.
    fn judge(&self, engine: &Engine, mind: &VerifiedMind, rule: &Rule, path: &Path) -> CaseOutcome {
        let subject = TrialRule {
            id: &rule.id,
            component: mind.component(rule).0,
            options: &rule.options_json(),
            triggers: &rule.triggers,
            change: false,
            needs_base: false,
            context: &[],
            limits: rule.limits,
            scope: &Scope::default(),
        };
        let files = Snapshot::from_files([(self.name.clone(), self.text.clone().into_bytes())]);
        let trial = engine.try_rule(&subject, None, files);
        let (own, others): (Vec<_>, Vec<_>) =
            trial.findings.iter().partition(|f| f.rule_id == rule.id);
        let found: BTreeSet<_> = own.iter().map(|finding| finding.line).collect();
        let marked: BTreeSet<_> =
            self.marks.iter().filter(|(id, _)| *id == rule.id).map(|m| m.1).collect();
        let fault = |kind, line: u32, message: &str| Fault {
            kind,
            line,
            message: message.to_owned(),
            excerpt: self
                .text
                .lines()
                .nth(line as usize - 1)
                .map(str::to_owned)
                .into_iter()
                .collect(),
        };
        let faults =
            (trial.errors.iter().map(|problem| fault(FaultKind::Error, 1, &problem.message)))
                .chain(
                    others
                        .iter()
                        .filter(|f| f.rule_id == "lmp.syntax")
                        .map(|f| fault(FaultKind::Error, f.line, &f.message)),
                )
                .chain(
                    marked
                        .difference(&found)
                        .map(|line| fault(FaultKind::Missing, *line, "no finding starts here")),
                )
                .chain(found.difference(&marked).map(|line| {
                    fault(FaultKind::Noisy, *line, "no `ruleid:` expects this finding")
                }));
        let file = path.display().to_string();
        CaseOutcome {
            title: file.clone(),
            file,
            line: 1,
            faults: faults.collect(),
            fuel: trial.fuel,
            log: trial.log,
        }
    }
}
