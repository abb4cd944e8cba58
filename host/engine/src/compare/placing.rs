//! Finds the places that change rules name, long after the files' trees were dropped.

use std::collections::BTreeMap;
use std::sync::Arc;

use lmp_sandbox::{ChangeFinding, Failure, Side};
use lmp_tree::{Span, Tree};
use rayon::prelude::*;

use super::outcome::Outcome;
use super::round::Round;
use crate::analyse::locate::{self, Locator};
use crate::analyse::{Located, parse};
use crate::authority::Bound;
use crate::select::Source;

/// Findings that no file's own analysis holds, each with its path.
#[derive(Default)]
pub struct Placed {
    pub base: Vec<(String, Located)>,
    pub head: Vec<(String, Located)>,
}

/// What one file contributes: its findings, and the positions of places that others point at.
#[derive(Default)]
struct InOneFile {
    located: Vec<(usize, Located)>,
    pointed_at: Vec<(usize, (String, u32, u32, String))>,
    /// Findings with a node or span that the file does not have.
    invalid: Vec<usize>,
    secrets: Vec<String>,
}

#[derive(Default)]
struct Wanted<'a> {
    findings: Vec<usize>,
    related: Vec<(usize, &'a lmp_sandbox::Related)>,
}

type Reported = [(Arc<Bound>, ChangeFinding)];

pub fn place(round: &Round<'_>, reported: &Reported, outcome: &mut Outcome) -> Placed {
    let mut by_file: BTreeMap<(Side, &str), Wanted<'_>> = BTreeMap::new();
    for (index, (_, found)) in reported.iter().enumerate() {
        by_file.entry((found.side, &found.path)).or_default().findings.push(index);
        // The base side's findings are only ever matched, never shown.
        for related in found.finding.related.iter().filter(|_| found.side == Side::Head) {
            if let Some(path) = &related.path {
                by_file.entry((Side::Head, path)).or_default().related.push((index, related));
            }
        }
    }
    let files = by_file.into_par_iter().map(|((side, path), wanted)| {
        // A head finding may name a file that the change deleted.
        let views = [(side == Side::Head).then_some(&round.head), round.base.as_ref()];
        let found = views
            .into_iter()
            .flatten()
            .find_map(|view| Some((view, view.snapshot.get(path).ok()??)));
        let source = found.and_then(|(view, entry)| view.open(&entry).ok());
        in_one_file(round, path, source.as_ref(), &wanted, reported)
    });

    let mut located = BTreeMap::new();
    let mut pointed_at = Vec::new();
    for file in files.collect::<Vec<_>>() {
        located.extend(file.located);
        pointed_at.extend(file.pointed_at);
        file.secrets.iter().for_each(|secret| outcome.secrets.add(secret));
        let invalid = file.invalid.iter().map(|&index| &reported[index]);
        let mut invalid: Vec<_> = invalid.filter(|(_, found)| found.side == Side::Head).collect();
        invalid.dedup_by_key(|(rule, _)| rule.variant.key);
        for (rule, found) in invalid {
            let failure =
                Failure::Misuse("reported a node or span that the file does not have".into());
            outcome.fail(rule, Some(&found.path), &failure);
        }
    }
    for (index, related) in pointed_at {
        located.entry(index).and_modify(|finding: &mut Located| finding.related.push(related));
    }
    let mut placed = Placed::default();
    for (index, finding) in located {
        let found = &reported[index].1;
        let side = if found.side == Side::Base { &mut placed.base } else { &mut placed.head };
        side.push((found.path.clone(), finding));
    }
    placed
}

fn in_one_file(
    round: &Round<'_>,
    path: &str,
    source: Option<&Source>,
    wanted: &Wanted<'_>,
    reported: &Reported,
) -> InOneFile {
    let class = source.map_or_else(|| round.head.classify(path, &[]), |source| source.class);
    let language = class.language;
    let text_only = |text| Arc::new(Tree::text_only(path, language, text, false));
    let tree = match source {
        Some(source) if wanted.findings.is_empty() => {
            text_only(lmp_tree::decode(&source.bytes, language).unwrap_or_default())
        }
        Some(source) => parse(source).tree,
        None => text_only(String::new()),
    };
    let mut file = InOneFile::default();
    for &(index, related) in
        wanted.related.iter().filter(|(_, related)| locate::has(&tree, related.span))
    {
        let at = tree.position(related.span.start);
        file.pointed_at.push((
            index,
            (path.to_owned(), at.line, at.column, locate::sentence(&related.message)),
        ));
    }
    let (valid, invalid): (Vec<usize>, _) = wanted
        .findings
        .iter()
        .partition(|&&index| locate::valid(&tree, &reported[index].1.finding));
    file.invalid = invalid;
    if valid.is_empty() {
        return file;
    }

    let analysis = source.and_then(|source| round.analyzer.examine_source(source).analysis.ok());
    let mut secrets: Vec<Span> =
        analysis.iter().flat_map(|a| &a.secrets).map(|(span, _)| *span).collect();
    let sensitive =
        valid.iter().map(|&index| &reported[index].1.finding).filter(|found| found.marks.sensitive);
    secrets.extend(sensitive.filter_map(|found| locate::span_of(&tree, found)));
    file.secrets =
        secrets.iter().map(|&span| locate::slice(tree.source(), span).to_owned()).collect();

    let comments = tree.suppressions();
    let mut locator = Locator::new(&tree, &secrets, &comments, round.base.is_some());
    // The policy may set another severity for this path, or other options, whose call then answers.
    let here = round.analyzer.rules.for_file(path, class);
    for index in valid {
        let (rule, found) = &reported[index];
        let bound = here.iter().find(|bound| bound.variant.key == rule.variant.key);
        if let Some(by) = bound.and_then(|bound| bound.reporter()) {
            file.located.push((index, locator.locate(by, &found.finding)));
        }
    }
    file
}
