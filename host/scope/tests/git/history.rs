//! Revisions, merge bases and remotes.

use lmp_scope::ScopeError;

use crate::repo::Repo;

/// `main` and `topic`, each two commits past their fork, with `topic` checked out.
fn forked() -> Repo {
    let repo = Repo::with(&[("a.js", "a")]);
    repo.git(&["branch", "topic"]);
    for branch in ["main", "topic"] {
        repo.git(&["switch", "-q", branch]);
        repo.commit(&[(branch, "1")]);
        repo.commit(&[(branch, "2")]);
    }
    repo
}

#[test]
fn the_merge_base_is_the_fork() {
    let repo = forked();
    let git = repo.repository();
    let [main, topic, fork] = ["main", "topic", "main~2"].map(|name| git.resolve(name).unwrap());
    assert_eq!(git.merge_base(&main, &topic).unwrap(), fork);
    assert!(git.is_ancestor(&fork, &topic).unwrap() && !git.is_ancestor(&main, &topic).unwrap());
    assert_eq!(git.parents(&main).unwrap(), [git.resolve("main^").unwrap()]);
    assert_eq!(git.head_log().unwrap().last().unwrap().0, topic);
}

#[test]
fn the_fetch_named_for_a_shallow_clone_cures_it() {
    let clone = forked().clone_with(&["--depth=1"]);
    let message = clone.repository().resolve("origin/main").unwrap_err().to_string();
    let cure = message.split('`').find(|part| part.starts_with("git fetch"));
    clone.git(&cure.unwrap().split(' ').skip(1).collect::<Vec<_>>());
    let git = clone.repository();
    let (head, base) = (git.resolve("HEAD").unwrap(), git.resolve("origin/main").unwrap());
    assert!(git.merge_base(&head, &base).is_ok());
}

#[test]
fn shallow_and_unrelated_histories_are_told_apart() {
    let origin = forked();
    let clone = origin.clone_with(&["--depth=1", "--no-single-branch"]);
    let git = clone.repository();
    let (head, base) = (git.resolve("HEAD").unwrap(), git.resolve("origin/main").unwrap());
    assert!(matches!(git.merge_base(&head, &base), Err(ScopeError::ShallowHistory { .. })));
    assert_eq!(git.parents(&head).unwrap(), []);

    origin.git(&["switch", "-q", "--orphan", "other"]);
    origin.commit(&[("other", "")]);
    let git = origin.repository();
    let (head, base) = (git.resolve("HEAD").unwrap(), git.resolve("main").unwrap());
    assert!(matches!(git.merge_base(&head, &base), Err(ScopeError::UnrelatedHistory { .. })));
}

#[test]
fn nothing_can_pose_as_the_base() {
    let clone = forked().clone_with(&[]);
    let main = clone.git(&["rev-parse", "origin/main"]);
    clone.git(&["replace", &main, "HEAD"]);
    let git = clone.repository();
    let base = git.commit(&git.resolve("origin/main").unwrap());
    assert!(base.get("main").unwrap().is_some());

    clone.git(&["tag", "origin/main", "HEAD"]);
    let resolved = clone.repository().resolve("origin/main");
    assert!(matches!(resolved, Err(ScopeError::AmbiguousRevision { .. })));
    assert_eq!(git.resolve("refs/remotes/origin/main").unwrap().to_string(), main);
}

#[test]
fn nonsense_is_an_unknown_revision() {
    let repo = forked();
    for revision in
        ["", "nope", "main~9", "main..topic", "HEAD:a.js", "HEAD^{tree}", "-x", "a b", "../config"]
    {
        let resolved = repo.repository().resolve(revision);
        assert!(
            matches!(resolved, Err(ScopeError::UnknownRevision { .. })),
            "{revision}: {resolved:?}"
        );
    }
}

#[test]
fn the_default_branch_is_the_remotes() {
    let origin = forked();
    assert_eq!(origin.repository().default_branch().unwrap(), None);
    let clone = origin.clone_with(&[]);
    assert_eq!(clone.repository().default_branch().unwrap().unwrap(), "origin/topic");
    clone.git(&["remote", "set-head", "origin", "--delete"]);
    assert_eq!(clone.repository().default_branch().unwrap().unwrap(), "origin/main");
}
