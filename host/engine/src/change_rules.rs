//! Calls `check-change`, and finds the places that it names.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use lmp_evidence::Severity;
use lmp_sandbox::{Change, ChangeFinding, ChangedFile, Failure, Side};
use lmp_tree::{Span, Tree};
use rayon::prelude::*;

use crate::analysis::{self, Examined};
use crate::context::Context;
use crate::judge::{Judge, Pair, Verdict};
use crate::locate::{self, Located, Locator};
use crate::lock;
use crate::rules::Bound;
use crate::view::View;

/// The findings of all change rules, each with its path.
#[derive(Default)]
pub struct Placed {
    pub base: Vec<(String, Located)>,
    pub head: Vec<(String, Located)>,
}

pub fn run(
    judge: &Judge<'_>,
    base: Option<&View>,
    pairs: &[Pair],
    verdict: &mut Verdict,
) -> Placed {
    let calls: Vec<_> =
        due(pairs).into_par_iter().map(|rule| call(judge, base, pairs, rule)).collect();
    let mut reported = Vec::new();
    for (context, call) in calls {
        let rule = &context.rule;
        verdict.spend(rule, call.fuel);
        verdict.reads.append(&mut lock(&context.reads));
        lock(&context.secrets).iter().for_each(|secret| verdict.secrets.add(secret));
        judge.analyzer.note(call.log);
        match call.result.and_then(|findings| confined(rule, pairs, findings)) {
            Ok(findings) => {
                reported.extend(findings.into_iter().map(|found| (Arc::clone(rule), found)))
            }
            Err(failure) => verdict.fail(rule, None, &failure),
        }
    }
    reported.retain(|(_, found)| {
        judge.covers(&found.path) && (base.is_some() || found.side == Side::Head)
    });
    place(judge, base, &reported, verdict)
}

/// The change rules that have something to look at, each at the strictest severity that it has.
fn due(pairs: &[Pair]) -> Vec<Arc<Bound>> {
    let mut due: BTreeMap<_, &Arc<Bound>> = BTreeMap::new();
    let mut required = HashSet::new();
    for file in pairs.iter().flat_map(|pair| pair.base.iter().chain(&pair.head)) {
        // Nobody knows whether a trigger holds in a file that could not be read.
        let untriggered = file.rules.iter().filter(|rule| {
            let triggers = &rule.variant.triggers;
            triggers.is_empty()
                || (!file.was_read() && triggers.cover(&file.path, file.class.language))
        });
        for rule in
            file.runs().map(|(rule, _)| rule).chain(untriggered).filter(|rule| rule.variant.change)
        {
            let key = (rule.id(), rule.variant.key);
            if !required.contains(&key) {
                due.insert(key, rule);
                required.extend((rule.severity == Some(Severity::Required)).then_some(key));
            }
        }
    }
    due.into_values().cloned().collect()
}

fn call(
    judge: &Judge<'_>,
    base: Option<&View>,
    pairs: &[Pair],
    rule: Arc<Bound>,
) -> (Arc<Context>, lmp_sandbox::Call<Vec<ChangeFinding>>) {
    let version = |file: &Option<Examined>| {
        let in_scope = |file: &&Examined| {
            file.rules.iter().any(|other| other.variant.is_kin_of(&rule.variant))
        };
        file.as_ref().filter(in_scope).map(|file| file.version(&rule))
    };
    let files = pairs
        .iter()
        .map(|pair| ChangedFile { base: version(&pair.base), head: version(&pair.head) });
    let files = files.filter(|file| file.base.is_some() || file.head.is_some()).collect();
    let change = Change { has_base: base.is_some(), files };
    let versions = change.files.iter().flat_map(|file| file.base.iter().chain(&file.head));
    let context = Arc::new(Context {
        rule,
        analyzer: Arc::clone(&judge.analyzer),
        base: base.cloned(),
        head: judge.head.clone(),
        changed: versions.map(|version| version.path.clone()).collect(),
        reads: Default::default(),
        secrets: Default::default(),
    });
    let variant = &context.rule.variant;
    let call = variant.call(&judge.analyzer.sandbox, |loaded| {
        loaded.check_change(&variant.options, &variant.limits, &change, context.clone())
    });
    (context, call)
}

/// A finding quotes its file, so a rule may name only files that it could see anyway.
fn confined(
    rule: &Bound,
    pairs: &[Pair],
    findings: Vec<ChangeFinding>,
) -> Result<Vec<ChangeFinding>, Failure> {
    if findings.is_empty() {
        return Ok(findings);
    }
    let files = pairs.iter().flat_map(|pair| pair.base.iter().chain(&pair.head));
    let changed: HashSet<&str> = files.map(|file| file.path.as_str()).collect();
    for found in &findings {
        let related = found.finding.related.iter().filter_map(|related| related.path.as_ref());
        for path in related.chain([&found.path]) {
            if !changed.contains(path.as_str()) && !rule.variant.context.is_match(path) {
                let path = locate::sentence(path);
                return Err(Failure::Misuse(format!(
                    "reported on {path:?}, which is neither changed nor in its context"
                )));
            }
        }
    }
    Ok(findings)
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

fn place(
    judge: &Judge<'_>,
    base: Option<&View>,
    reported: &Reported,
    verdict: &mut Verdict,
) -> Placed {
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
        let views = [(side == Side::Head).then_some(&judge.head), base];
        let found = views
            .into_iter()
            .flatten()
            .find_map(|view| Some((view, view.snapshot.get(path).ok()??)));
        let source = found.and_then(|(view, entry)| view.open(&entry).ok());
        in_one_file(judge, path, source.as_ref(), &wanted, reported)
    });

    let mut located = BTreeMap::new();
    let mut pointed_at = Vec::new();
    for file in files.collect::<Vec<_>>() {
        located.extend(file.located);
        pointed_at.extend(file.pointed_at);
        file.secrets.iter().for_each(|secret| verdict.secrets.add(secret));
        let invalid = file.invalid.iter().map(|&index| &reported[index]);
        let mut invalid: Vec<_> = invalid.filter(|(_, found)| found.side == Side::Head).collect();
        invalid.dedup_by_key(|(rule, _)| rule.variant.key);
        for (rule, found) in invalid {
            let failure =
                Failure::Misuse("reported a node or span that the file does not have".into());
            verdict.fail(rule, Some(&found.path), &failure);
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
    judge: &Judge<'_>,
    path: &str,
    source: Option<&crate::view::Source>,
    wanted: &Wanted<'_>,
    reported: &Reported,
) -> InOneFile {
    let language = source.map_or_else(|| lmp_tree::classify(path), |source| source.class).language;
    let text_only = |text| Arc::new(Tree::text_only(path, language, text, false));
    let tree = match source {
        Some(source) if wanted.findings.is_empty() => {
            text_only(lmp_tree::decode(&source.bytes, language).unwrap_or_default())
        }
        Some(source) => analysis::parse(source).tree,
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

    let analysis = source.and_then(|source| judge.analyzer.examine_source(source).analysis.ok());
    let mut secrets: Vec<Span> =
        analysis.iter().flat_map(|a| &a.secrets).map(|(span, _)| *span).collect();
    let sensitive =
        valid.iter().map(|&index| &reported[index].1.finding).filter(|found| found.marks.sensitive);
    secrets.extend(sensitive.filter_map(|found| locate::span_of(&tree, found)));
    file.secrets =
        secrets.iter().map(|&span| locate::slice(tree.source(), span).to_owned()).collect();

    let comments = tree.suppressions();
    let mut locator = Locator::new(&tree, &secrets, &comments, judge.analyzer.for_matching);
    // The policy may set another severity for this path, or other options, whose call then answers.
    let here = judge.analyzer.rules.for_file(path, language);
    for index in valid {
        let (rule, found) = &reported[index];
        let bound = here.iter().find(|bound| bound.variant.key == rule.variant.key);
        if let Some(by) = bound.and_then(|bound| bound.reporter()) {
            file.located.push((index, locator.locate(by, &found.finding)));
        }
    }
    file
}
