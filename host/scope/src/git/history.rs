//! Commits, and how they are related.

use std::{fs, io};

use gix::ObjectId;

use super::references::Target;
use super::{CommitId, Repository};
use crate::ScopeError;

impl Repository {
    /// The commit that is checked out, or `None` before a branch's first commit.
    pub fn head(&self) -> Result<Option<CommitId>, ScopeError> {
        if self.reference("HEAD")?.is_none() {
            return Err(ScopeError::git("read HEAD", "it is missing"));
        }
        let id = self.follow("HEAD")?;
        id.map(|id| self.peel(id, "HEAD")).transpose()
    }

    /// The commit that a branch, tag, id or expression such as `HEAD~2` names.
    ///
    /// Where Git would prefer a tag to a branch of the same name, this refuses: pushing a tag
    /// called `origin/main` must not choose the base.
    pub fn resolve(&self, revision: &str) -> Result<CommitId, ScopeError> {
        let (name, suffix) = revision.split_at(revision.find(['~', '^']).unwrap_or(revision.len()));
        let spec = match self.named_object(if name == "@" { "HEAD" } else { name })? {
            Some(id) if suffix.is_empty() => return self.peel(id, revision),
            Some(id) => format!("{id}{suffix}"),
            None => revision.to_owned(),
        };
        let found = self.with(|repo| {
            let object = repo.rev_parse_single(spec.as_str()).and_then(|id| id.object());
            let commit = object.and_then(|object| object.peel_to_commit());
            Ok(commit.ok().map(|commit| CommitId(commit.id().detach())))
        })?;
        found.ok_or_else(|| ScopeError::UnknownRevision {
            revision: revision.to_owned(),
            cure: self.how_to_fetch(name, !suffix.is_empty()),
        })
    }

    /// The newest commit in both histories. Having none is an error that says what to fetch.
    pub fn merge_base(&self, one: &CommitId, other: &CommitId) -> Result<CommitId, ScopeError> {
        self.common_ancestor(one, other)?.ok_or_else(|| {
            let short = |commit: &CommitId| commit.0.to_hex_with_len(12).to_string();
            let (one, other) = (short(one), short(other));
            match self.is_shallow() {
                true => ScopeError::ShallowHistory { one, other },
                false => ScopeError::UnrelatedHistory { one, other },
            }
        })
    }

    /// Whether `ancestor` is `descendant` or in its history, as far as that was fetched.
    pub fn is_ancestor(
        &self,
        ancestor: &CommitId,
        descendant: &CommitId,
    ) -> Result<bool, ScopeError> {
        Ok(self.common_ancestor(ancestor, descendant)?.as_ref() == Some(ancestor))
    }

    /// A commit's parents, without those that a shallow clone left out.
    pub fn parents(&self, commit: &CommitId) -> Result<Vec<CommitId>, ScopeError> {
        self.with(|repo| {
            let found = repo.find_commit(commit.0);
            let found = found.map_err(|error| ScopeError::git(format!("read {commit}"), error))?;
            let parents = found.parent_ids().map(|id| id.detach());
            Ok(parents.filter(|id| repo.has_object(id)).map(CommitId).collect())
        })
    }

    /// The first line of a commit's message.
    pub fn subject(&self, commit: &CommitId) -> Result<String, ScopeError> {
        self.with(|repo| {
            let found = repo.find_commit(commit.0);
            let found = found.map_err(|error| ScopeError::git(format!("read {commit}"), error))?;
            let message = found.message_raw_sloppy().to_string();
            Ok(message.lines().next().unwrap_or_default().to_owned())
        })
    }

    /// Where following first parents ends: the project's first commit, or a shallow clone's edge.
    pub fn first_commit(&self, commit: &CommitId) -> Result<CommitId, ScopeError> {
        let mut first = commit.clone();
        while let Some(parent) = self.parents(&first)?.into_iter().next() {
            first = parent;
        }
        Ok(first)
    }

    /// When it was committed by its committer's clock, in seconds since 1970.
    pub fn commit_time(&self, commit: &CommitId) -> Result<i64, ScopeError> {
        self.with(|repo| {
            let action = format!("read {commit}");
            let found = repo.find_commit(commit.0).map_err(|why| ScopeError::git(&action, why))?;
            Ok(found.time().map_err(|why| ScopeError::git(&action, why))?.seconds)
        })
    }

    /// The commits that a merge in progress brings in; empty at any other time.
    pub fn merge_heads(&self) -> Result<Vec<CommitId>, ScopeError> {
        let failed = |cause: String| ScopeError::git("read MERGE_HEAD", cause);
        let text = match fs::read_to_string(self.git_dir().join("MERGE_HEAD")) {
            Ok(text) => text,
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Vec::new()),
            Err(error) => return Err(failed(error.to_string())),
        };
        let commits = text.split_whitespace().map(|hex| {
            let id = ObjectId::from_hex(hex.as_bytes()).map_err(|e| failed(e.to_string()))?;
            self.peel(id, "MERGE_HEAD")
        });
        commits.collect()
    }

    /// The remote's default branch as a revision, such as `origin/main`.
    pub fn default_branch(&self) -> Result<Option<String>, ScopeError> {
        let mut remotes = self.remotes();
        remotes.sort_by_key(|remote| remote != "origin");
        for remote in remotes {
            let named = |branch| format!("refs/remotes/{remote}/{branch}");
            let recorded = match self.reference(&named("HEAD"))? {
                Some(Target::Symbolic(name)) => Some(name),
                _ => None,
            };
            // Only a clone records the default; a repository that was pushed from here has none.
            for name in recorded.into_iter().chain(["main", "master"].map(named)) {
                if self.follow(&name)?.is_some() {
                    return Ok(Some(name.trim_start_matches("refs/remotes/").to_owned()));
                }
            }
        }
        Ok(None)
    }

    /// The short name of the branch that is checked out, unless `HEAD` is detached.
    pub fn current_branch(&self) -> Option<String> {
        match self.reference("HEAD").ok()?? {
            Target::Symbolic(name) => Some(name.strip_prefix("refs/heads/")?.to_owned()),
            Target::Object(_) => None,
        }
    }

    /// Where `HEAD` has been and why, oldest first. Empty where Git keeps no such file, as with
    /// reftable. The commits may since have been pruned.
    pub fn head_log(&self) -> Result<Vec<(CommitId, String)>, ScopeError> {
        let bytes = match fs::read(self.git_dir().join("logs/HEAD")) {
            Ok(bytes) => bytes,
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Vec::new()),
            Err(error) => return Err(ScopeError::git("read the log of HEAD", error)),
        };
        let lines = gix::refs::file::log::iter::forward(&bytes).flatten();
        let steps = lines.map(|line| (CommitId(line.new_oid()), line.message.to_string()));
        Ok(steps.filter(|(commit, _)| !commit.0.is_null()).collect())
    }

    pub fn is_shallow(&self) -> bool {
        fs::metadata(self.common_dir().join("shallow")).is_ok_and(|meta| meta.len() > 0)
    }

    fn common_ancestor(
        &self,
        one: &CommitId,
        other: &CommitId,
    ) -> Result<Option<CommitId>, ScopeError> {
        if one == other {
            return Ok(Some(one.clone()));
        }
        self.with(|repo| {
            let found = repo.merge_base(one.0, other.0);
            let found = found.map_err(|error| ScopeError::git("find the merge base", error))?;
            Ok(found.map(|id| CommitId(id.detach())))
        })
    }

    fn named_object(&self, name: &str) -> Result<Option<ObjectId>, ScopeError> {
        if name.len() == self.hash_kind().len_in_hex()
            && ObjectId::from_hex(name.as_bytes()).is_ok()
        {
            return Ok(None);
        }
        if name == "HEAD" || name.starts_with("refs/") {
            return self.follow(name);
        }
        let mut found = Vec::new();
        for folder in ["refs", "refs/tags", "refs/heads", "refs/remotes"] {
            let full = format!("{folder}/{name}");
            found.extend(self.follow(&full)?.map(|id| (full, id)));
        }
        let Some(&(_, first)) = found.first() else {
            return self.follow(&format!("refs/remotes/{name}/HEAD"));
        };
        for (full, id) in &found[1..] {
            if self.peel(*id, full)? != self.peel(first, name)? {
                return Err(ScopeError::AmbiguousRevision {
                    revision: name.to_owned(),
                    candidates: found.iter().map(|(full, _)| full.clone()).collect(),
                });
            }
        }
        Ok(Some(first))
    }

    fn peel(&self, id: ObjectId, name: &str) -> Result<CommitId, ScopeError> {
        self.with(|repo| {
            let commit = repo.find_object(id).and_then(|found| found.peel_to_commit());
            let commit =
                commit.map_err(|e| ScopeError::git(format!("read the commit {name}"), e))?;
            Ok(CommitId(commit.id().detach()))
        })
    }

    fn remotes(&self) -> Vec<String> {
        let names =
            self.with(|repo| Ok(repo.remote_names().iter().map(|n| n.to_string()).collect()));
        names.unwrap_or_default()
    }

    fn how_to_fetch(&self, name: &str, looks_back: bool) -> String {
        let (remotes, shallow) = (self.remotes(), self.is_shallow());
        let fetch = if shallow { "git fetch --unshallow" } else { "git fetch" };
        let actions = match shallow {
            true => " (in GitHub Actions, check out with `fetch-depth: 0`)",
            false => "",
        };
        let on_remote = remotes.iter().find_map(|remote| {
            let branch = name.trim_start_matches("refs/remotes/").strip_prefix(remote)?;
            Some((remote, branch.strip_prefix('/')?))
        });
        let is_id = name.bytes().all(|byte| byte.is_ascii_hexdigit());
        // A clone of one branch fetches no other unless it is named with its destination.
        match (on_remote, remotes.first()) {
            (Some((remote, branch)), _) => format!(
                "check its spelling, or run `{fetch} {remote} {branch}:refs/remotes/{remote}/{branch}`{actions}"
            ),
            (None, Some(remote)) if !is_id && !looks_back && name != "HEAD" => format!(
                "check its spelling, or run `{fetch} {remote} {name}:refs/remotes/{remote}/{name}` and use {remote}/{name}{actions}"
            ),
            _ if shallow || (is_id && !remotes.is_empty()) => {
                format!("check its spelling, or run `{fetch}`{actions}")
            }
            _ => "check its spelling against `git branch --all` and `git log`".to_owned(),
        }
    }
}
