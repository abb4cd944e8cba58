//! Finds where a stacked branch's own work begins, once its parent has been squashed into the base.

use lmp_scope::{CommitId, Repository, Snapshot};

use super::edit::{Edit, Line, size, version};

/// The newest commit of the branch up to which the base has made the same edits, else the `fork`.
pub fn own_start(git: &Repository, head: &CommitId, fork: CommitId, tip: &CommitId) -> CommitId {
    if fork == *head || fork == *tip {
        return fork;
    }
    let branch = Line::down_from(git, head, Some(&fork));
    if branch.commits.last() != Some(&fork) {
        return fork;
    }
    let base = Line::down_from(git, tip, Some(&fork));
    let mut start = branch.commits.len() - 1;
    while let Some(later) = landed(&branch.snapshots[..=start], &base) {
        start = later;
    }
    branch.commits[start].clone()
}

/// The place in `branch` up to which one commit of the base did the same. Its start is its last.
fn landed(branch: &[Snapshot], base: &Line) -> Option<usize> {
    let [.., first, start] = branch else { return None };
    let (tip, path) =
        (&base.snapshots[0], Edit { before: start, after: first }.paths()?.pop_first()?);
    if version(tip, &path) == version(start, &path) {
        return None;
    }
    let growth = |edit: Edit<'_>| size(edit.after, &path) - size(edit.before, &path);
    let own = |at: usize| Edit { before: start, after: &branch[at] };
    let growths = Vec::from_iter((0..branch.len() - 1).map(|at| growth(own(at))));
    base.touching(&path).into_iter().find_map(|at| {
        let squash = Edit { before: &base.snapshots[at + 1], after: &base.snapshots[at] };
        let wanted = growth(squash);
        let mut alike = (0..growths.len()).filter(|&at| growths[at] == wanted);
        let found =
            alike.find(|&at| own(at).is_same_in(squash, &path) && own(at).is_same_as(squash))?;
        // What the base has undone since would come back with this branch.
        let stands = |path: &String| {
            version(tip, path) != version(squash.before, path)
                && squash.is_touched_by(tip, path) != Some(true)
        };
        (squash.paths()?.iter().all(stands) && adds_no_policy(own(found), tip)?).then_some(found)
    })
}

/// Whatever the edit does in the policy's folder, the tip has too.
fn adds_no_policy(edit: Edit<'_>, tip: &Snapshot) -> Option<bool> {
    let files =
        |side: &Snapshot| side.policy_files().ok().map(std::collections::BTreeMap::from_iter);
    let (before, after, tip) = (files(edit.before)?, files(edit.after)?, files(tip)?);
    let mut names = before.keys().chain(after.keys());
    Some(names.all(|name| [before.get(name), tip.get(name)].contains(&after.get(name))))
}
