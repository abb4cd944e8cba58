//! Git's pre-commit hook: judges the index.

use anyhow::Result;
use lmp_engine::{Engine, Request, Settings};
use lmp_evidence::{Mode, ScopeKind, State};

use super::session::Faults;
use super::wording;
use crate::exit::Exit;
use crate::output;
use crate::project::WorkspaceArg;

pub fn judge(workspace: &WorkspaceArg) -> Result<Exit> {
    // All branches and worktrees share the hook, those from before the project or its policy too.
    if workspace.workspace.as_ref().is_some_and(|folder| !folder.exists()) {
        return Ok(Exit::PASS);
    }
    let root = workspace.root()?;
    if !has_policy(&root)? {
        output::log("LMP: this branch has no policy, so the commit is not checked.");
        return Ok(Exit::PASS);
    }
    let request = Request { scope: ScopeKind::Staged, ..Request::new(root) };
    let evidence = Engine::new(Settings::default())?.evaluate(&request, &())?;
    let mut own = Faults::of(&evidence);
    let awaiting = own.take_needing_approval();
    let only_advises = evidence.mode != Mode::Enforced && evidence.state == State::NeedsRevision;
    if own.is_empty() {
        wording::for_review(&evidence, &awaiting, &own).into_iter().for_each(output::log);
    } else if only_advises {
        output::log(wording::advisory(&evidence, &own));
    } else {
        output::log(wording::refused_commit(&evidence, &own));
        return Ok(Exit(evidence.exit_code()));
    }
    Ok(Exit::PASS)
}

/// On disk or in `HEAD`, so that the commit that deletes a policy is still judged by it.
fn has_policy(root: &std::path::Path) -> Result<bool> {
    if root.join(lmp_policy::POLICY_PATH).symlink_metadata().is_ok() {
        return Ok(true);
    }
    let workspace = lmp_scope::Workspace::open(root)?;
    let Some(git) = workspace.git() else { return Ok(false) };
    let committed = git.head()?.map(|head| git.commit(&head).policy_file(lmp_policy::POLICY_FILE));
    Ok(committed.transpose()?.flatten().is_some())
}
