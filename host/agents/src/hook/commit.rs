//! Git's pre-commit hook: judges the index.

use anyhow::Result;
use lmp_engine::{Engine, Request, Settings, Workspace};
use lmp_evidence::ScopeKind;

use super::faults::Faults;
use super::turn::only_advises;
use super::wording;

/// The verdict on a commit.
pub struct Commit {
    /// Zero lets it through.
    pub exit_code: u8,
    pub message: Option<String>,
}

pub fn judge_commit(workspace: &Workspace) -> Result<Commit> {
    let pass = |message| Ok(Commit { exit_code: 0, message });
    // All branches and worktrees share the hook, those from before the policy too.
    if !workspace.has_policy()? {
        return pass(Some("LMP: this branch has no policy, so the commit is not checked.".into()));
    }
    let request = Request { scope: ScopeKind::Staged, ..Request::new(workspace.root().to_owned()) };
    let evidence = Engine::new(Settings::default())?.evaluate(&request, &())?;
    let mut own = Faults::of(&evidence);
    let awaiting = own.take_needing_approval();
    if own.is_empty() {
        pass(wording::for_review(&evidence, &awaiting, &own))
    } else if only_advises(&evidence) {
        pass(Some(wording::advisory(&evidence, &own)))
    } else {
        let message = Some(wording::refused_commit(&evidence, &own));
        Ok(Commit { exit_code: evidence.exit_code(), message })
    }
}
