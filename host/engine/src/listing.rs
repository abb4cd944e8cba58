//! Says what became of each file, so that nothing unchecked looks clean.

use lmp_evidence::{Analysis, FileRecord, FileStatus, Problem, ProblemKind, Skip};
use lmp_tree::Role;

use crate::analysis::{Examined, Reading};
use crate::judge::{Pair, Verdict};
use crate::view::Unread;

pub fn list(pair: &Pair, verdict: &mut Verdict) {
    for file in pair.base.iter().chain(&pair.head) {
        file.runs().for_each(|(rule, run)| verdict.spend(rule, run.fuel));
        let secrets = file.analysis.iter().flat_map(|analysis| &analysis.secrets);
        secrets.for_each(|(_, secret)| verdict.secrets.add(secret));
    }
    let named = pair.named();
    let (status, analysis, reason) = match &pair.head {
        Some(head) => judged(head, verdict),
        None => (FileStatus::Deleted, Analysis::None, None),
    };
    if status == FileStatus::Skipped {
        let reason = reason.clone().unwrap_or_default();
        verdict.skips.push(Skip { path: Some(named.path.clone()), reason, ..Skip::default() });
    }
    verdict.files.push(FileRecord {
        path: named.path.clone(),
        sha256: pair.head.as_ref().and_then(|head| head.sha256.clone()),
        language: match named.class.role {
            Role::Unsupported(language) => language.to_owned(),
            _ => named.class.format().name().to_owned(),
        },
        status,
        analysis,
        reason,
        test_code: named.test,
        base_path: pair
            .base
            .as_ref()
            .map(|base| &base.path)
            .filter(|path| **path != named.path)
            .cloned(),
        base_sha256: pair.base.as_ref().and_then(|base| base.sha256.clone()),
    });
}

/// A path that no side has, though a reader may think that it was checked.
pub fn unseen(path: &str, reason: &str, verdict: &mut Verdict) {
    verdict.skips.push(Skip { path: Some(path.into()), reason: reason.into(), ..Skip::default() });
    verdict.files.push(FileRecord {
        path: path.into(),
        sha256: None,
        language: lmp_tree::classify(path).language.name().into(),
        status: FileStatus::Skipped,
        analysis: Analysis::None,
        reason: Some(reason.into()),
        test_code: false,
        base_path: None,
        base_sha256: None,
    });
}

fn judged(file: &Examined, verdict: &mut Verdict) -> (FileStatus, Analysis, Option<String>) {
    for (rule, run) in file.runs() {
        if let Err(failure) = &run.outcome {
            verdict.fail(rule, Some(&file.path), failure);
        }
    }
    let mut refuse = |kind, cause: &str| {
        let message = format!("{} cannot be checked: {cause}", file.path);
        verdict
            .errors
            .push(Problem { path: Some(file.path.clone()), ..Problem::new(kind, message) });
        (FileStatus::Skipped, Analysis::None, Some(cause.to_owned()))
    };
    let reading = match &file.analysis {
        Ok(analysis) => &analysis.reading,
        Err(Unread::Skipped(reason)) => {
            return (FileStatus::Skipped, Analysis::None, Some(reason.clone()));
        }
        Err(Unread::Failed(cause)) => return refuse(ProblemKind::File, cause),
    };
    let as_text = || {
        let mut rules = file.rules.iter();
        let read =
            rules.any(|rule| rule.variant.triggers.read_text(&file.path, lmp_tree::Language::Text));
        if read { Analysis::Text } else { Analysis::None }
    };
    let skipped = |analysis, reason: &str| (FileStatus::Skipped, analysis, Some(reason.to_owned()));
    match (reading, file.class.role) {
        (Reading::Tree { unread: Some(unread), .. }, _) => {
            (FileStatus::Checked, Analysis::Tree, Some(unread.clone()))
        }
        (Reading::Tree { opaque_macros: 0, .. }, _) => (FileStatus::Checked, Analysis::Tree, None),
        (Reading::Tree { opaque_macros, .. }, _) => {
            let reason =
                format!("macro calls whose arguments could not be read as code: {opaque_macros}");
            (FileStatus::Checked, Analysis::Tree, Some(reason))
        }
        (Reading::Text, Role::Unsupported(language)) => {
            skipped(as_text(), &format!("unsupported language: {language}"))
        }
        (Reading::Text, _) if as_text() == Analysis::Text => {
            (FileStatus::Checked, Analysis::Text, None)
        }
        (Reading::Text, _) => skipped(Analysis::None, "no rule reads this kind of file"),
        (Reading::Broken, _) => skipped(as_text(), "it does not parse (lmp.syntax)"),
        (Reading::Unparsed(cause), _) => skipped(as_text(), &format!("it does not parse: {cause}")),
        (Reading::Refused(cause), _) => refuse(ProblemKind::Limit, cause),
        (Reading::Binary, _) => skipped(Analysis::None, "binary file"),
    }
}
