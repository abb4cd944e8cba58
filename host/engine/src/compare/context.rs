//! The other files that a change rule may reach, and the record of what it did reach.

use std::collections::{BTreeSet, HashSet};
use std::sync::{Arc, Mutex};

use aho_corasick::AhoCorasick;
use lmp_evidence::{Access, ContextRead};
use lmp_sandbox::{Side, Stat, Version};
use lmp_scope::Entry;

use crate::analyse::{Analyzer, Examined, Workers};
use crate::authority::{Bound, globs};
use crate::limits;
use crate::lock::lock;
use crate::select::{Obstacle, View};

pub struct Context {
    pub rule: Arc<Bound>,
    pub analyzer: Arc<Analyzer>,
    pub base: Option<View>,
    pub head: View,
    /// The paths of the changed files that the rule is given.
    pub changed: HashSet<String>,
    pub reads: Mutex<BTreeSet<ContextRead>>,
    /// The secrets in the files that the rule was given, which it might quote.
    pub secrets: Mutex<Vec<String>>,
}

impl lmp_sandbox::Context for Context {
    fn list(&self, side: Side, glob: &str) -> Result<Vec<String>, String> {
        let paths = self.select(side, glob, |_, _| true)?;
        self.record(side, Access::List, glob, Some(digest(&paths)));
        Ok(paths)
    }

    fn search(&self, side: Side, glob: &str, needles: &[String]) -> Result<Vec<String>, String> {
        let searcher = AhoCorasick::builder().ascii_case_insensitive(true).build(needles);
        let searcher = searcher.map_err(|error| error.to_string())?;
        let paths = self.select(side, glob, |view, entry| {
            let bytes = view.snapshot.read(entry, limits::SOURCE_BYTES);
            bytes.is_ok_and(|bytes| searcher.is_match(&bytes))
        })?;
        let asked = [glob, &needles.join(" ")].join(" ");
        self.record(side, Access::Search, &asked, Some(digest(&paths)));
        Ok(paths)
    }

    fn read(&self, side: Side, path: &str) -> Result<Option<String>, String> {
        let source = match self.find(side, path)?.map(|(view, entry)| view.open(&entry)) {
            Some(Ok(source)) => Some(source),
            Some(Err(why)) if side == Side::Head && why.obstacle == Obstacle::Failed => {
                return Err(format!("{path}: {}", why.reason));
            }
            _ => None,
        };
        self.record(side, Access::Read, path, source.as_ref().map(|source| source.sha256.clone()));
        Ok(source.and_then(|source| {
            self.keep_secrets(&self.analyzer.examine_source(&source));
            lmp_tree::decode(&source.bytes, source.class.language).ok()
        }))
    }

    fn facts(&self, side: Side, path: &str) -> Result<Option<Version>, String> {
        let examine = |(view, entry)| self.analyzer.examine(view, &entry, Workers::One);
        let file = self.find(side, path)?.map(examine);
        self.record(side, Access::Facts, path, file.as_ref().and_then(|file| file.sha256.clone()));
        let Some(file) = file else { return Ok(None) };
        if let (Side::Head, Some(why)) = (side, file.met(Obstacle::Failed)) {
            return Err(format!("{path}: {}", why.reason));
        }
        self.keep_secrets(&file);
        Ok(Some(file.version(&self.rule)))
    }

    fn stat(&self, side: Side, path: &str) -> Result<Option<Stat>, String> {
        let found = match self.changed.contains(path) {
            true => self.entry(side, path)?,
            false => self.find(side, path)?,
        };
        let stat = found.map(|(view, entry)| view.stat(&entry)).transpose();
        let stat = stat.map_err(|cause| format!("{path}: {cause}"))?;
        self.record(side, Access::Stat, path, stat.as_ref().map(|stat| stat.sha256.clone()));
        Ok(stat)
    }
}

impl Context {
    /// The paths within the rule's context that match a glob and pass a test.
    fn select(
        &self,
        side: Side,
        glob: &str,
        passes: impl Fn(&View, &Entry) -> bool,
    ) -> Result<Vec<String>, String> {
        let wanted = globs(&[glob.to_owned()])?;
        let Some(view) = self.view(side) else { return Ok(Vec::new()) };
        let entries = view.snapshot.entries().map_err(|error| error.to_string())?;
        let start = glob.split(['*', '?', '[', '{', '\\']).next().unwrap_or_default();
        let near = entries[entries.partition_point(|entry| entry.path.as_str() < start)..].iter();
        let near = near.take_while(|entry| entry.path.as_str().starts_with(start));
        let selected = near.filter(|entry| {
            let path = entry.path.as_str();
            wanted.is_match(path) && self.rule.variant.context.is_match(path) && passes(view, entry)
        });
        Ok(selected.map(|entry| entry.path.as_str().to_owned()).collect())
    }

    fn view(&self, side: Side) -> Option<&View> {
        match side {
            Side::Base => self.base.as_ref(),
            Side::Head => Some(&self.head),
        }
    }

    fn find(&self, side: Side, path: &str) -> Result<Option<(&View, Entry)>, String> {
        if self.rule.variant.context.is_match(path) { self.entry(side, path) } else { Ok(None) }
    }

    fn entry(&self, side: Side, path: &str) -> Result<Option<(&View, Entry)>, String> {
        let Some(view) = self.view(side) else { return Ok(None) };
        let entry = view.snapshot.get(path).map_err(|error| error.to_string())?;
        Ok(entry.map(|entry| (view, entry)))
    }

    fn record(&self, side: Side, access: Access, path: &str, sha256: Option<String>) {
        // A side that does not exist has nothing to vary.
        if self.view(side).is_some() {
            let side = if side == Side::Base {
                lmp_evidence::Side::Base
            } else {
                lmp_evidence::Side::Head
            };
            let rule_id = self.rule.id().to_owned();
            lock(&self.reads).insert(ContextRead {
                rule_id,
                side,
                access,
                path: path.to_owned(),
                sha256,
            });
        }
    }

    fn keep_secrets(&self, file: &Examined) {
        lock(&self.secrets).extend(file.secrets().map(str::to_owned));
    }
}

fn digest(paths: &[String]) -> String {
    lmp_trust::sha256_hex(paths.join("\0").as_bytes())
}
