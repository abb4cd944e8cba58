//! Runs the rules on one file.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, Mutex};

use lmp_sandbox::{Failure, Sandbox, Version};
use lmp_scope::Entry;
use lmp_tree::{DecodeError, FileClass, ParseError, Role, Span, Tree};
use serde::{Deserialize, Serialize};

use crate::cache::Cache;
use crate::hash::{self, Key};
use crate::locate::{self, Located, Locator};
use crate::rules::{Bound, RuleSet};
use crate::triggers::Subject;
use crate::view::{Source, Unread, View};
use crate::{builtin, limits, lock};

pub struct Analyzer {
    pub rules: Arc<RuleSet>,
    pub sandbox: Arc<Sandbox>,
    pub cache: Option<Cache>,
    /// There is a base side.
    pub for_matching: bool,
    /// Where a rule's author wants them: what the rules logged.
    pub log: Option<Mutex<Vec<String>>>,
    /// A file may be met again as context, on the other side or against another base.
    seen: Mutex<HashMap<Key, Arc<Analysis>>>,
    rules_key: Key,
}

/// A file on one side, and what became of it.
pub struct Examined {
    pub path: String,
    pub class: FileClass,
    pub test: bool,
    pub sha256: Option<String>,
    /// The rules whose scope it is in.
    pub rules: Vec<Arc<Bound>>,
    pub analysis: Result<Arc<Analysis>, Unread>,
}

/// All that follows from one file's bytes, path, test flag and rules, and so can be cached.
#[derive(Default, Serialize, Deserialize)]
pub struct Analysis {
    pub reading: Reading,
    pub runs: Vec<Run>,
    pub findings: Vec<Located>,
    /// A file that has some is never cached.
    #[serde(skip)]
    pub secrets: Vec<(Span, String)>,
}

/// How far a file could be read.
#[derive(Default, Clone, Serialize, Deserialize)]
pub enum Reading {
    Tree {
        opaque_macros: u32,
        /// What the tree leaves out, where the grammar has a gap.
        unread: Option<String>,
    },
    /// Text is all that such a file has.
    Text,
    /// It should have a tree, and is a finding for having none.
    Broken,
    /// It has no tree, for a reason that is nobody's fault.
    Unparsed(String),
    /// Source that is past one of the parser's limits.
    Refused(String),
    #[default]
    Binary,
}

#[derive(Serialize, Deserialize)]
pub struct Run {
    /// Its place in [`Examined::rules`].
    pub rule: usize,
    pub fuel: u64,
    pub outcome: Result<Option<Vec<u8>>, Failure>,
}

/// A file made ready for rules.
pub struct Parsed {
    /// Only a root, unless `reading` is [`Reading::Tree`].
    pub tree: Arc<Tree>,
    reading: Reading,
    syntax: Option<lmp_sandbox::Finding>,
}

impl Analyzer {
    pub fn new(rules: Arc<RuleSet>, sandbox: Arc<Sandbox>, for_matching: bool) -> Self {
        let rules_key = rules.key();
        Self {
            rules,
            sandbox,
            cache: None,
            for_matching,
            log: None,
            seen: Mutex::default(),
            rules_key,
        }
    }

    pub fn examine(&self, view: &View, entry: &Entry) -> Examined {
        match view.open(entry) {
            Ok(source) => self.examine_source(&source),
            Err(unread) => {
                let path = entry.path.as_str();
                let class = lmp_tree::classify(path);
                Examined {
                    path: path.to_owned(),
                    class,
                    test: lmp_tree::is_test_path(path),
                    sha256: None,
                    rules: self.rules.for_file(path, class.language),
                    analysis: Err(unread),
                }
            }
        }
    }

    pub fn examine_source(&self, source: &Source) -> Examined {
        let rules = self.rules.for_file(&source.path, source.class.language);
        let flags = [u8::from(source.test), u8::from(self.for_matching)];
        let file = [source.path.as_bytes(), source.sha256.as_bytes(), &flags, &self.rules_key];
        let key = hash::key(file.into_iter().chain(rules.iter().map(|rule| &rule.key[..])));
        let known = lock(&self.seen).get(&key).cloned();
        let analysis = known.unwrap_or_else(|| {
            let analysis = Arc::new(self.through_cache(&key, || self.analyse(source, &rules)));
            lock(&self.seen).insert(key, Arc::clone(&analysis));
            analysis
        });
        Examined {
            path: source.path.clone(),
            class: source.class,
            test: source.test,
            sha256: Some(source.sha256.clone()),
            rules,
            analysis: Ok(analysis),
        }
    }

    pub fn note(&self, lines: Vec<String>) {
        if let Some(log) = &self.log {
            lock(log).extend(lines);
        }
    }

    fn through_cache(&self, key: &Key, analyse: impl FnOnce() -> Analysis) -> Analysis {
        let Some(cache) = &self.cache else { return analyse() };
        cache.get(key).unwrap_or_else(|| {
            let analysis = analyse();
            let mut failures = analysis.runs.iter().filter_map(|run| run.outcome.as_ref().err());
            if analysis.secrets.is_empty()
                && !matches!(analysis.reading, Reading::Refused(_))
                && failures.all(Failure::is_deterministic)
            {
                cache.put(key, &analysis);
            }
            analysis
        })
    }

    fn analyse(&self, source: &Source, rules: &[Arc<Bound>]) -> Analysis {
        let Parsed { tree, reading, syntax } = parse(source);
        let (runs, reported) = match reading {
            Reading::Binary => Default::default(),
            _ => self.run_rules(&tree, &reading, rules),
        };
        let sensitive = reported.iter().filter(|(_, found)| found.marks.sensitive);
        let secrets: Vec<_> =
            sensitive.filter_map(|(_, found)| locate::span_of(&tree, found)).collect();
        let comments = tree.suppressions();
        let mut locator = Locator::new(&tree, &secrets, &comments, self.for_matching);

        let mut findings = Vec::with_capacity(reported.len());
        for (rule, found) in &reported {
            findings.extend(rules[*rule].reporter().map(|by| locator.locate(by, found)));
        }
        findings.extend(
            syntax.map(|found| Located { allow: None, ..locator.locate(builtin::SYNTAX, &found) }),
        );

        let failed =
            |id: &str| runs.iter().any(|run| run.outcome.is_err() && rules[run.rule].id() == id);
        let used: HashSet<_> =
            findings.iter().filter_map(|found| Some(found.allow.as_ref()?.index)).collect();
        let unused = comments.iter().enumerate().filter(|(index, _)| !used.contains(index));
        let idle = unused.filter_map(|(_, comment)| {
            // Prose may quote the syntax, and a file with no tree has hidden its findings.
            let judged = matches!(reading, Reading::Tree { .. }) && !failed(&comment.rule);
            let found = builtin::idle_comment(comment, &self.rules, rules).filter(|_| judged)?;
            Some(Located { allow: None, ..locator.locate(builtin::SUPPRESSION, &found) })
        });
        // One past the limit is enough to have the run refused.
        findings.extend(idle.take(limits::FINDINGS + 1));
        let secrets =
            secrets.iter().map(|&span| (span, locate::slice(tree.source(), span).to_owned()));
        Analysis { reading, runs, findings, secrets: secrets.collect() }
    }

    fn run_rules(
        &self,
        tree: &Arc<Tree>,
        reading: &Reading,
        rules: &[Arc<Bound>],
    ) -> (Vec<Run>, Vec<(usize, lmp_sandbox::Finding)>) {
        let lost_tree = !matches!(reading, Reading::Tree { .. } | Reading::Text);
        let subject = Subject::new(tree, lost_tree);
        let (mut runs, mut reported, mut nodes) = (Vec::new(), Vec::new(), Vec::new());
        // Workers start at different rules, so that on a first run they compile different ones.
        let first =
            rayon::current_thread_index().unwrap_or(0) * rules.len() / rayon::current_num_threads();
        for index in (first..rules.len()).chain(0..first) {
            let variant = &rules[index].variant;
            variant.triggers.select(&subject, &mut nodes);
            if nodes.is_empty() {
                continue;
            }
            let call = variant.call(&self.sandbox, |rule| {
                rule.check_file(&variant.options, &variant.limits, tree, &nodes)
            });
            self.note(call.log);
            let outcome = call.result.map(|output| {
                reported.extend(output.findings.into_iter().map(|found| (index, found)));
                output.facts
            });
            runs.push(Run { rule: index, fuel: call.fuel, outcome });
        }
        runs.sort_by_key(|run| run.rule);
        reported.sort_by_key(|(rule, _)| *rule);
        (runs, reported)
    }
}

impl Examined {
    pub fn runs(&self) -> impl Iterator<Item = (&Arc<Bound>, &Run)> {
        let runs = self.analysis.iter().flat_map(|analysis| &analysis.runs);
        runs.map(|run| (&self.rules[run.rule], run))
    }

    /// Rules had all of the file: its tree, or its text if that is all it has.
    pub fn was_read(&self) -> bool {
        let reading = self.analysis.as_ref().map(|analysis| &analysis.reading);
        matches!(reading, Ok(Reading::Tree { .. } | Reading::Text))
    }

    /// The file as a change rule sees it. Where the policy gives the rule other options for this
    /// path, the facts are those found with them.
    pub fn version(&self, rule: &Bound) -> Version {
        let own = self.runs().filter(|(bound, _)| bound.variant.is_kin_of(&rule.variant));
        let run =
            own.min_by_key(|(bound, _)| bound.variant.key != rule.variant.key).map(|(_, run)| run);
        Version {
            path: self.path.clone(),
            language: self.class.language.name().to_owned(),
            test: self.test,
            analysed: self.was_read() && run.is_none_or(|run| run.outcome.is_ok()),
            facts: run.and_then(|run| run.outcome.clone().ok().flatten()),
        }
    }
}

pub fn parse(source: &Source) -> Parsed {
    let Source { path, class, test, .. } = source;
    let flat = |text: String, reading, syntax| Parsed {
        tree: Arc::new(Tree::text_only(path, class.language, text, *test)),
        reading,
        syntax,
    };
    let lossy = || String::from_utf8_lossy(&source.bytes).into_owned();
    let has_grammar = matches!(class.role, Role::Source | Role::Data | Role::Lockfile);
    let text = match lmp_tree::decode(&source.bytes, class.language) {
        Ok(text) if has_grammar => text,
        Ok(text) => return flat(text, Reading::Text, None),
        Err(error) if class.role == Role::Source => {
            let found = builtin::syntax(source, None, &error.to_string(), None);
            return flat(lossy(), Reading::Broken, Some(found));
        }
        Err(DecodeError::Binary) => return flat(String::new(), Reading::Binary, None),
        Err(error) if has_grammar => {
            return flat(lossy(), Reading::Unparsed(error.to_string()), None);
        }
        Err(_) => return flat(lossy(), Reading::Text, None),
    };
    let failure = match lmp_tree::parse(path, *class, text, *test) {
        Ok(tree) => {
            let reading =
                Reading::Tree { opaque_macros: tree.opaque_macros(), unread: tree.unread() };
            return Parsed { tree: Arc::new(tree), reading, syntax: None };
        }
        Err(failure) => failure,
    };
    match &failure.error {
        ParseError::Syntax { span, message, hint } if must_parse(source, &failure.text) => {
            let span = Some(*span)
                .filter(|s| failure.text.get(s.start as usize..s.end as usize).is_some());
            let found = builtin::syntax(source, span, message, hint.as_deref());
            flat(failure.text, Reading::Broken, Some(found))
        }
        error @ ParseError::Limit(_) if class.role == Role::Source => {
            flat(failure.text, Reading::Refused(error.to_string()), None)
        }
        error => flat(failure.text, Reading::Unparsed(error.to_string()), None),
    }
}

/// Data that is broken on purpose, as a test's input or a template, is a skip and no finding.
fn must_parse(source: &Source, text: &str) -> bool {
    let opens_template = |(at, _)| !text[..at].ends_with('$');
    let template = || {
        text.contains("{%") || text.contains("<%") || text.match_indices("{{").any(opens_template)
    };
    source.class.role == Role::Source
        || (source.class.role == Role::Data && !source.test && !template())
}
