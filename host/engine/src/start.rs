//! Records the start of an agent's work, and later makes a base of it.

use std::collections::HashMap;

use aho_corasick::{AhoCorasick, MatchKind};
use lmp_evidence::ScopeKind;
use lmp_scope::{Change, Patch, Snapshot};
use lmp_trust::sha256_hex;
use rayon::prelude::*;

use crate::analyse::{Analyzer, secrets};
use crate::saved::{Piece, SavedFile};
use crate::select::{Pins, Sides, Source};
use crate::{Engine, Error, Request, Start, Workspace, limits};

impl Engine {
    /// Where the workspace stands now, for [`Request::start`].
    pub fn start(&self, workspace: &Workspace) -> Result<Start, Error> {
        let request = Request {
            scope: ScopeKind::Changed,
            base: Some("HEAD".to_owned()),
            use_cache: false,
            ..Request::new(workspace.clone())
        };
        self.workers.install(|| {
            let sides = Sides::select(&request, &Pins::default())?;
            let mut start = Start::at(sides.record.revision.clone());
            let commit = sides.committed.clone().unwrap_or_else(Snapshot::empty);
            let changes = lmp_scope::changes(&commit, &sides.head)?;
            if changes.is_empty() {
                return Ok(start);
            }
            // A broken policy is for the run to report. The default rules can find secrets too.
            let authority = self.authority(&sides, &request);
            let analyzer = self.analyzer(&authority.unwrap_or_default(), &request, true)?;

            let mut room = limits::START_BYTES;
            let mut texts = Vec::new();
            for Change { base, head } in &changes {
                let path = head.as_ref().map(|entry| &entry.path);
                let gone = base.as_ref().filter(|old| Some(&old.path) != path);
                start.deleted.extend(gone.map(|old| old.path.to_string()));
                let Some(entry) = head else { continue };
                let text = sides.head.read(entry, limits::DATA_BYTES.min(room as u64)).ok();
                let language = lmp_tree::classify(entry.path.as_str()).language;
                let text = text.and_then(|bytes| lmp_tree::decode(&bytes, language).ok());
                room = room.saturating_sub(text.as_ref().map_or(0, String::len));
                texts.push((entry, text));
            }
            let readable = texts.iter().filter_map(|(entry, text)| {
                Some(Source::detached(entry.path.as_str(), text.clone()?.into()))
            });
            let found = secrets_in(&analyzer, readable.collect());
            let searcher =
                AhoCorasick::builder().match_kind(MatchKind::LeftmostLongest).build(found);
            let searcher = searcher.map_err(|error| Error::Invalid(error.to_string()))?;
            for (entry, text) in texts {
                let (id, text) = (sides.head.object_id(entry), text.map(|it| cut(&it, &searcher)));
                start.files.insert(entry.path.to_string(), SavedFile { id, text });
            }
            Ok(start)
        })
    }
}

impl Start {
    /// The run's bases, with this in the place of its commit, or else after them.
    pub(crate) fn among_bases(
        &self,
        sides: &Sides,
        workspace: &Workspace,
        analyzer: &Analyzer,
    ) -> Result<Vec<Snapshot>, Error> {
        let mut bases = sides.bases().to_vec();
        let others = sides.record.other_bases.iter().map(Some);
        let commits = [sides.record.base.as_ref()].into_iter().chain(others);
        if let Some(at) = commits.take(bases.len()).position(|id| id == self.commit.as_ref()) {
            bases[at] = self.over(&bases[at], &sides.head, analyzer)?;
            return Ok(bases);
        }
        // Without its commit, which Git may have pruned, the agent answers for more and never less.
        let git = workspace.git()?;
        let commit = git.zip(self.commit.as_ref());
        let commit = commit.and_then(|(git, id)| Some(git.commit(&git.resolve(id).ok()?)));
        bases.push(self.over(&commit.unwrap_or_else(Snapshot::empty), &sides.head, analyzer)?);
        Ok(bases)
    }

    fn over(
        &self,
        commit: &Snapshot,
        now: &Snapshot,
        analyzer: &Analyzer,
    ) -> Result<Snapshot, Error> {
        if self.is_a_commit() {
            return Ok(commit.clone());
        }
        let mut patches: Vec<_> =
            self.deleted.iter().map(|path| (path.clone(), Patch::Absent)).collect();
        let mut edited = Vec::new();
        for (path, saved) in &self.files {
            match now.get(path)? {
                Some(entry) if now.object_id(&entry) == saved.id => {
                    patches.push((path.clone(), Patch::AsNow(entry)));
                }
                _ => edited.extend(saved.text.as_ref().map(|pieces| (path, pieces))),
            }
        }

        // A secret that was cut out is put back if the files still have it, so that it stays old.
        let mut pieces = edited.iter().flat_map(|(_, pieces)| *pieces);
        let mut secrets = HashMap::new();
        if pieces.any(|piece| matches!(piece, Piece::Secret { .. })) {
            let changes = lmp_scope::changes(commit, now)?;
            let sources = changes.iter().filter_map(|change| {
                let entry = change.head.as_ref()?;
                let bytes = now.read(entry, limits::DATA_BYTES).ok()?;
                Some(Source::detached(entry.path.as_str(), bytes))
            });
            let found = secrets_in(analyzer, sources.collect()).into_iter();
            secrets.extend(found.map(|secret| (sha256_hex(secret.as_bytes()), secret)));
        }
        for (path, pieces) in edited {
            let text = pieces.iter().map(|piece| match piece {
                Piece::Text(text) => text.clone(),
                Piece::Secret { sha256, length } => {
                    secrets.get(sha256).cloned().unwrap_or_else(|| "x".repeat((*length).into()))
                }
            });
            patches.push((path.clone(), Patch::Bytes(String::from_iter(text).into())));
        }
        Ok(commit.patched(now, patches)?)
    }
}

fn secrets_in(analyzer: &Analyzer, sources: Vec<Source>) -> Vec<String> {
    let in_one = |source: Source| {
        let file = analyzer.examine_source(&source);
        Vec::from_iter(file.secrets().filter_map(secrets::bare).map(str::to_owned))
    };
    sources.into_par_iter().flat_map_iter(in_one).collect()
}

fn cut(text: &str, secrets: &AhoCorasick) -> Vec<Piece> {
    let (mut pieces, mut kept) = (Vec::new(), 0);
    for found in secrets.find_iter(text) {
        pieces.push(Piece::Text(text[kept..found.start()].to_owned()));
        let sha256 = sha256_hex(text[found.range()].as_bytes());
        pieces.push(Piece::Secret { sha256, length: found.len().try_into().unwrap_or(u16::MAX) });
        kept = found.end();
    }
    pieces.push(Piece::Text(text[kept..].to_owned()));
    pieces
}

#[cfg(test)]
mod tests {
    use std::fs;

    use lmp_evidence::FindingStatus;

    use super::*;
    use crate::{Keep, Settings};

    #[test]
    fn only_what_was_done_since_the_start_is_new_and_no_secret_is_kept() {
        let token = ["ghp", "Zq8LmX3vT7bN1cR5wY9kD2hF6jP0sG4aU8eV"].join("_");
        let code = format!("const token = '{token}';\nfunction run(s) {{ return eval(s); }}\n");
        let test = "test('adds', () => { expect(add(1, 2)).toBe(3); });\n";
        let folder = tempfile::tempdir().unwrap();
        let write = |path: &str, text: &str| fs::write(folder.path().join(path), text).unwrap();
        write("a.js", &code);
        write("add.test.js", test);
        write("untouched.js", "eval(old);\n");

        let engine =
            Engine::new(Settings { jobs: Some(1), home: None, fresh_code: false }).unwrap();
        let workspace = Workspace::at(folder.path()).unwrap();
        let stored = serde_json::to_string(&engine.start(&workspace).unwrap()).unwrap();
        assert!(!stored.contains(&token[4..]), "{stored}");
        let start = Some(serde_json::from_str(&stored).unwrap());
        let request = Request { start, keep: Keep::Nowhere, ..Request::new(workspace) };
        let new = || {
            let findings = engine.evaluate(&request, &()).unwrap().findings.into_iter();
            let new = findings.filter(|finding| finding.status == FindingStatus::New);
            Vec::from_iter(new.map(|finding| format!("{} {}", finding.rule_id, finding.path)))
        };

        write("a.js", &code.replace("run", "start"));
        assert_eq!(new(), [""; 0]);
        write("b.js", "eval(fresh);\n");
        write("add.test.js", "");
        assert_eq!(new(), ["tests.weakened add.test.js", "security.eval b.js"]);
    }
}
