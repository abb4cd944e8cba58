//! Recognises a change that is the exact inverse of commits in its base. No message is believed.

use lmp_scope::{CommitId, Repository, Snapshot};
use lmp_tree::{Flags, Role};

use super::edit::{Edit, Line, read, size};
use super::references::is_product;
use crate::limits;

pub struct Revert {
    /// Newest first.
    pub commits: Vec<CommitId>,
    /// The files before those commits, and after them.
    pub before: Snapshot,
    pub after: Snapshot,
    /// It undoes some shipped code, and not only tests or checks.
    pub undoes_code: bool,
}

impl Revert {
    /// `change` starts from the commit `fork`.
    pub fn find(git: &Repository, fork: &CommitId, change: Edit<'_>) -> Option<Self> {
        let line = Some(Line::down_from(git, fork, None)).filter(|line| line.commits.len() > 1)?;
        let paths = change.paths()?;
        // One file narrows the search to the few commits that could have been undone.
        let (path, sides) = (paths.first()?, &line.snapshots);
        let touching = line.touching(path);
        let sizes = touching.iter().map(|&at| [at, at + 1].map(|at| size(&sides[at], path)));
        let sizes = Vec::from_iter(sizes);
        let growth = size(change.after, path) - size(change.before, path);
        let undoing = |new: usize, old: usize| Edit { before: &sides[new], after: &sides[old] };

        let runs = (0..touching.len()).flat_map(|a| (a..touching.len()).map(move |b| (a, b)));
        let mut likely = runs.filter(|&(a, b)| {
            sizes[b][1] - sizes[a][0] == growth
                && change.is_same_in(undoing(touching[a], touching[b] + 1), path)
        });
        // Neighbouring commits that leave that file alone may have been undone with them.
        let (newest, oldest) =
            likely.by_ref().take(limits::REVERT_CANDIDATES).find_map(|(a, b)| {
                let newer = touching[a].saturating_sub(limits::REVERT_REACH)..=touching[a];
                let older =
                    touching[b] + 1..sides.len().min(touching[b] + 2 + limits::REVERT_REACH);
                let mut ranges =
                    newer.rev().flat_map(|new| older.clone().map(move |old| (new, old)));
                ranges.find(|&(new, old)| change.is_same_as(undoing(new, old)))
            })?;
        Some(Self {
            commits: line.commits[newest..oldest].to_vec(),
            before: sides[oldest].clone(),
            after: sides[newest].clone(),
            undoes_code: paths.iter().any(|path| changes_shipped_code(change, path)),
        })
    }
}

/// Comments do not count, and neither do tests that stand in the same file.
fn changes_shipped_code(change: Edit<'_>, path: &str) -> bool {
    let class = lmp_tree::classify(path);
    let shipped = |side| {
        let text = lmp_tree::decode(&read(side, path)?, class.language).ok()?;
        let tree = lmp_tree::parse(path, class, text, false).ok()?;
        let nodes = (1..tree.len() as u32).filter(|&id| !tree.node(id).has(Flags::TEST));
        Some(Vec::from_iter(
            nodes.map(|id| (tree.node(id).kind(), tree.value(id).map(String::from))),
        ))
    };
    match class.role {
        _ if !is_product(path) => false,
        Role::Source => {
            shipped(change.before).unwrap_or_default() != shipped(change.after).unwrap_or_default()
        }
        role => matches!(role, Role::Unsupported(_)),
    }
}
