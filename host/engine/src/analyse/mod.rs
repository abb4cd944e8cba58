//! Step 3: runs the rules on one file.

mod analysis;
pub mod builtin;
mod cache;
mod covers;
pub mod locate;
mod located;
mod mark;
mod parse;
pub mod secrets;
mod shelves;

use std::cell::LazyCell;
use std::collections::{BTreeMap, HashSet};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use lmp_sandbox::{Call, Failure};
use lmp_scope::Entry;
use lmp_tree::{Class, Language, Role, Tree};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use self::analysis::{Analysis, Run};
pub use self::analysis::{Examined, Reading};
pub use self::cache::Cache;
use self::locate::Locator;
#[cfg(test)]
pub use self::located::{Allow, Function};
pub use self::located::{Located, name_key};
use self::parse::Parsed;
pub use self::parse::parse;
pub use self::secrets::Secrets;
pub use self::shelves::Shelves;
use self::shelves::Stored;
use crate::authority::builtin::{Reporter, SUPPRESSION, SYNTAX};
use crate::authority::{Bound, RuleSet, Subject, Variant};
use crate::hash::{self, Key};
use crate::limits;
use crate::lock::lock;
use crate::select::{self, Source, Unopened, View};

/// Serves one run.
pub struct Analyzer {
    pub rules: Arc<RuleSet>,
    cache: Option<Shelves>,
    /// Where a rule's author wants them: what the rules logged.
    pub log: Option<Mutex<Vec<String>>>,
    /// By rule id, and only while someone is listening.
    times: Mutex<BTreeMap<String, Duration>>,
    /// A file may be met again as context, on the other side or against another base.
    seen: Mutex<FxHashMap<Key, Seen>>,
    rules_key: Key,
}

#[derive(Clone)]
struct Seen {
    stored: Stored,
    is_cached: bool,
}

/// Who runs a file's rules.
#[derive(Clone, Copy)]
pub enum Workers {
    /// For a caller inside a rule's call. A worker that waits for another takes on further calls
    /// meanwhile, and the sandbox has room for only two on each.
    One,
    /// Any that are idle, as all but one are when a change has a single file.
    All,
}

/// The host's own rules for one file, where the policy leaves them on.
struct Builtins {
    syntax: Option<Reporter<'static>>,
    suppression: Option<Reporter<'static>>,
}

impl Analyzer {
    pub fn new(rules: Arc<RuleSet>, cache: Option<Shelves>) -> Self {
        let rules_key = rules.key();
        Self { rules, cache, log: None, times: Mutex::default(), seen: Mutex::default(), rules_key }
    }

    pub fn examine(&self, view: &View, entry: &Entry, workers: Workers) -> Examined {
        match view.open(entry) {
            Ok(source) => self.examine_with(&source, workers),
            Err(why) => self.pass_over(view, entry, why),
        }
    }

    pub fn pass_over(&self, view: &View, entry: &Entry, why: Unopened) -> Examined {
        let path = entry.path.as_str();
        let class = view.classify(path, &[]);
        Examined {
            path: path.to_owned(),
            class,
            test: view.is_test(path, class),
            sha256: None,
            size: why.size,
            rules: self.rules.for_file(path, class),
            analysis: Err(why),
        }
    }

    pub fn examine_source(&self, source: &Source) -> Examined {
        self.examine_with(source, Workers::One)
    }

    fn examine_with(&self, source: &Source, workers: Workers) -> Examined {
        let rules = self.rules.for_file(&source.path, source.class);
        let builtins = Builtins {
            syntax: self.rules.builtin(SYNTAX, &source.path),
            suppression: self.rules.builtin(SUPPRESSION, &source.path),
        };
        let key = self.key(source, &rules, &builtins);
        let known = lock(&self.seen).get(&key).cloned();
        let seen = known.unwrap_or_else(|| {
            let _span = tracing::debug_span!("file", path = source.path).entered();
            let path = name_key(&source.path);
            let cached = self.cache.as_ref().and_then(|cache| cache.get(path, &key));
            let is_cached = cached.is_some();
            tracing::debug!(is_cached);
            let analysis =
                cached.unwrap_or_else(|| self.analyse(source, &rules, &builtins, workers).into());
            let seen = Seen { stored: Stored { path, key, analysis }, is_cached };
            lock(&self.seen).insert(key, seen.clone());
            seen
        });
        Examined {
            path: source.path.clone(),
            class: source.class,
            test: source.test,
            sha256: Some(source.sha256.clone()),
            size: source.bytes.len() as u64,
            rules,
            analysis: Ok(seen.stored.analysis),
        }
    }

    /// Every call of a rule goes through here.
    pub fn call<T>(
        &self,
        rule: &Bound,
        call: impl FnOnce(&lmp_sandbox::Rule) -> Call<T>,
    ) -> Call<T> {
        let started = tracing::enabled!(tracing::Level::INFO).then(Instant::now);
        let mut call = rule.variant.call(&self.rules.sandbox, call);
        if let Some(started) = started {
            *lock(&self.times).entry(rule.id().to_owned()).or_default() += started.elapsed();
        }
        if let Some(log) = &self.log {
            lock(log).append(&mut call.log);
        }
        call
    }

    pub fn time_in(&self, rule: &str) -> Duration {
        lock(&self.times).get(rule).copied().unwrap_or_default()
    }

    /// Ends the run. Only now are all its secrets known, and a file may quote another file's.
    pub fn update_cache(&self, secrets: &Secrets) {
        let Some(cache) = &self.cache else { return };
        let _span = tracing::info_span!("cache").entered();
        let seen = lock(&self.seen);
        let added = seen.values().filter(|seen| !seen.is_cached).map(|seen| seen.stored.clone());
        let added = added.collect();
        drop(seen);
        cache.update(added, &|analysis| may_be_cached(analysis, secrets));
    }

    fn key(&self, source: &Source, rules: &[Arc<Bound>], builtins: &Builtins) -> Key {
        let level = |rule: Option<Reporter<'_>>| rule.map_or(0, |rule| 1 + rule.severity as u8);
        let flags = [
            u8::from(source.test),
            u8::from(self.rules.selection.has_base),
            level(builtins.syntax),
            level(builtins.suppression),
        ];
        let format = source.class.format().name();
        let file = [&source.path, &source.sha256, format].map(str::as_bytes);
        let rules = rules.iter().map(|rule| &rule.key[..]);
        hash::key(file.into_iter().chain([&flags[..], &self.rules_key]).chain(rules))
    }

    fn analyse(
        &self,
        source: &Source,
        rules: &[Arc<Bound>],
        builtins: &Builtins,
        workers: Workers,
    ) -> Analysis {
        let Parsed { tree, reading, syntax } = parse(source);
        let (runs, reported) = match reading {
            Reading::Binary => Default::default(),
            _ => self.run_rules(source, &tree, &reading, rules, workers),
        };
        let sensitive = reported.iter().filter(|(_, found)| found.marks.sensitive);
        let secrets: Vec<_> =
            sensitive.filter_map(|(_, found)| locate::span_of(&tree, found)).collect();
        let comments = tree.suppressions();
        let has_base = self.rules.selection.has_base;
        let mut locator = Locator::new(&tree, &secrets, &comments, has_base);

        let mut findings = Vec::with_capacity(reported.len());
        for (rule, found) in &reported {
            findings.extend(rules[*rule].reporter().map(|by| locator.locate(by, found)));
        }
        if let Some((by, found)) = builtins.syntax.zip(syntax) {
            findings.push(Located { allow: None, ..locator.locate(by, &found) });
        }

        let failed =
            |id: &str| runs.iter().any(|run| run.outcome.is_err() && rules[run.rule].id() == id);
        let used: HashSet<_> =
            findings.iter().filter_map(|found| Some(found.allow.as_ref()?.index)).collect();
        let others = comments.iter().enumerate().filter(|(index, _)| !used.contains(index));
        let unused = others.filter_map(|(_, comment)| {
            // Prose may quote the syntax, and a file with no tree has hidden its findings.
            let judged = matches!(reading, Reading::Tree { .. }) && !failed(&comment.rule);
            let by = builtins.suppression.filter(|_| judged)?;
            let found = builtin::unused_comment(comment, &self.rules, rules)?;
            Some(Located { allow: None, ..locator.locate(by, &found) })
        });
        // One past the limit is enough to have the run refused.
        findings.extend(unused.take(limits::FINDINGS + 1));

        let is_compared_code = has_base && source.class.role == Role::Source;
        let secrets =
            secrets.iter().map(|&span| (span, locate::slice(tree.source(), span).to_owned()));
        let loads_nothing = !has_base
            && matches!(reading, Reading::Tree { .. })
            && select::loads_nothing(&source.path, tree.source());
        Analysis {
            reading,
            runs,
            findings,
            generated: is_compared_code && mark::is_generated(&tree),
            functions: if is_compared_code { function_names(&tree) } else { Vec::new() },
            loads_nothing,
            secrets: secrets.collect(),
        }
    }

    fn run_rules(
        &self,
        source: &Source,
        tree: &Arc<Tree>,
        reading: &Reading,
        rules: &[Arc<Bound>],
        workers: Workers,
    ) -> (Vec<Run>, Vec<(usize, lmp_sandbox::Finding)>) {
        let lost_tree = !matches!(reading, Reading::Tree { .. } | Reading::Text);
        let subject = Subject::new(tree, lost_tree);
        // For the rules of a Mind that does not list the file's language, beside one that does.
        let text = LazyCell::new(|| {
            let text = tree.source().to_owned();
            Arc::new(Tree::text_only(&source.path, Language::Text, text, source.test))
        });
        let text_subject = LazyCell::new(|| Subject::new(&text, false));
        let (mut due, mut nodes) = (Vec::new(), Vec::new());
        // Workers start at different rules, so that on a first run they compile different ones.
        let first =
            rayon::current_thread_index().unwrap_or(0) * rules.len() / rayon::current_num_threads();
        for index in (first..rules.len()).chain(0..first) {
            let (bound, variant) = (&rules[index], &rules[index].variant);
            let (tree, subject) = match bound.sees(source.class) == source.class.language {
                true => (tree, &subject),
                false => (&*text, &*text_subject),
            };
            variant.triggers.select(subject, &mut nodes);
            if nodes.is_empty() {
                tracing::trace!(rule = bound.id(), "not started: no trigger holds");
                continue;
            }
            due.push((index, tree, nodes.clone()));
        }
        let batch = match workers {
            Workers::One => usize::MAX,
            Workers::All => 1,
        };
        let calls = due.into_par_iter().with_min_len(batch).with_max_len(batch);
        let calls = calls.map(|(index, tree, nodes)| {
            let Variant { options, limits, .. } = &*rules[index].variant;
            (index, self.call(&rules[index], |rule| rule.check_file(options, limits, tree, &nodes)))
        });
        let mut calls: Vec<_> = calls.collect();
        calls.sort_by_key(|(index, _)| *index);

        let (mut runs, mut reported) = (Vec::with_capacity(calls.len()), Vec::new());
        for (index, call) in calls {
            let outcome = call.result.map(|output| {
                reported.extend(output.findings.into_iter().map(|found| (index, found)));
                output.facts
            });
            runs.push(Run { rule: index, fuel: call.fuel, outcome });
        }
        (runs, reported)
    }
}

fn may_be_cached(analysis: &Analysis, secrets: &Secrets) -> bool {
    let quotes_secret = || postcard::to_stdvec(analysis).is_ok_and(|it| secrets.occur_in(&it));
    let mut failures = analysis.runs.iter().filter_map(|run| run.outcome.as_ref().err());
    analysis.secrets.is_empty()
        && !matches!(analysis.reading, Reading::Refused(_))
        && failures.all(Failure::is_deterministic)
        && (secrets.is_empty() || !quotes_secret())
}

fn function_names(tree: &Tree) -> Vec<u64> {
    let functions = (0..tree.len() as u32).filter(|&id| tree.node(id).class() == Class::Function);
    let mut names: Vec<_> = functions.filter_map(|id| tree.value(id)).map(name_key).collect();
    names.sort_unstable();
    names.dedup();
    names
}
