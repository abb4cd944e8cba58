//! Random histories and working trees, on which this crate must agree with Git.

use std::collections::BTreeSet;
use std::fs;

use lmp_scope::{Snapshot, Workspace, changes};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};

use crate::repo::Repo;

/// Names that are files at one time and folders at another, and that sort around `/`.
const PATHS: &[&str] = &[
    "a",
    "a.js",
    "a-b",
    "a/b",
    "a/b/c.js",
    "a0",
    "b.log",
    ".hidden",
    "é ü.txt",
    "sub/a",
    "sub/a/x",
    "sub/b.log",
    "sub/c.txt",
    "sub/deep/d.js",
    "sub.js",
    "out/x.js",
    "sub/out/keep.js",
];
const TEXTS: &[&str] = &["", "one\n", "two\n", "one\r\n", "one\r\ntwo\n", "a\0b\r\n", "one\ntwo\n"];
const IGNORES: &[&str] =
    &["*.log\n", "out/\n", "/a\n!a.js\n", "*\n!*/\n!*.js\n", "out/*\n!keep.js\n"];

#[derive(Debug, Clone)]
enum Step {
    Write(&'static str, &'static str),
    Remove(&'static str),
    Move(&'static str, &'static str),
    Link(&'static str, &'static str),
    MakeExecutable(&'static str),
    Stage(&'static str),
    ForceStage(&'static str),
    IntendToAdd(&'static str),
    Untrack(&'static str),
    StageAll,
    CommitAll,
    Commit,
    Switch(&'static str),
    Merge(&'static str),
    Pack,
}

#[derive(Debug, Clone)]
struct Setup {
    init_flag: &'static str,
    config: (&'static str, &'static str),
    attributes: &'static str,
    workspace: &'static str,
}

fn step() -> impl Strategy<Value = Step> {
    let (path, branch) = (|| select(PATHS), || select(&["main", "topic"][..]));
    let ignore_file = select(&[".gitignore", "sub/.gitignore"][..]);
    prop_oneof![
        14 => (path(), select(TEXTS)).prop_map(|(path, text)| Step::Write(path, text)),
        2 => (ignore_file, select(IGNORES)).prop_map(|(path, text)| Step::Write(path, text)),
        3 => path().prop_map(Step::Remove),
        3 => (path(), path()).prop_map(|(from, to)| Step::Move(from, to)),
        1 => (path(), path()).prop_map(|(path, target)| Step::Link(path, target)),
        2 => path().prop_map(Step::MakeExecutable),
        2 => path().prop_map(Step::Stage),
        1 => path().prop_map(Step::ForceStage),
        1 => path().prop_map(Step::IntendToAdd),
        1 => path().prop_map(Step::Untrack),
        1 => Just(Step::StageAll),
        3 => Just(Step::CommitAll),
        1 => Just(Step::Commit),
        2 => branch().prop_map(Step::Switch),
        1 => branch().prop_map(Step::Merge),
        1 => Just(Step::Pack),
    ]
}

fn setup() -> impl Strategy<Value = Setup> {
    let configs = &[
        ("core.autocrlf", "false"),
        ("core.autocrlf", "input"),
        ("core.fileMode", "false"),
        ("core.splitIndex", "true"),
        ("feature.manyFiles", "true"),
    ];
    (
        select(&["--object-format=sha1", "--object-format=sha256"][..]),
        select(&configs[..]),
        select(&["", "", "* text=auto\n", "*.js text\n*.txt -text\n"][..]),
        select(&["", "", "sub"][..]),
    )
        .prop_map(|(init_flag, config, attributes, workspace)| Setup {
            init_flag,
            config,
            attributes,
            workspace,
        })
}

proptest! {
    // `PROPTEST_CASES` raises the number for a long run.
    #![proptest_config(Config {
        cases: std::env::var("PROPTEST_CASES").map_or(40, |cases| cases.parse().unwrap()),
        rng_seed: RngSeed::Fixed(3),
        failure_persistence: None,
        max_shrink_iters: 150,
        ..Config::default()
    })]

    #[test]
    fn changed_files_equal_those_of_git(setup in setup(), steps in prop::collection::vec(step(), 5..45)) {
        let repo = Repo::init(&[setup.init_flag]);
        repo.git(&["config", setup.config.0, setup.config.1]);
        repo.commit(&[(".gitattributes", setup.attributes), ("sub/anchor", ""), ("a.js", "one\n")]);
        repo.git(&["branch", "topic"]);
        for step in &steps {
            apply(&repo, step);
        }
        compare_with_git(&repo.inside(setup.workspace));
    }
}

/// Many steps make no sense in the state that they meet, and then do nothing.
fn apply(repo: &Repo, step: &Step) {
    let git = |args: &[&str]| drop(repo.try_git(args));
    match *step {
        Step::Write(path, text) => fs::write(vacate(repo, path), text).unwrap(),
        Step::Remove(path) => drop(vacate(repo, path)),
        Step::Move(from, to) => drop(fs::rename(repo.dir.join(from), vacate(repo, to))),
        Step::Link(path, target) => link(&vacate(repo, path), target),
        Step::MakeExecutable(path) => make_executable(&repo.dir.join(path)),
        Step::Stage(path) => git(&["add", "--", path]),
        Step::ForceStage(path) => git(&["add", "-f", "--", path]),
        Step::IntendToAdd(path) => git(&["add", "-f", "-N", "--", path]),
        Step::Untrack(path) => git(&["rm", "-q", "-r", "-f", "--cached", "--", path]),
        Step::StageAll => git(&["add", "-A"]),
        Step::CommitAll => repo.commit(&[]),
        Step::Commit => git(&["commit", "-q", "-m", "step"]),
        Step::Switch(branch) => git(&["switch", "-q", branch]),
        Step::Merge(branch) => git(&["merge", "-q", "--no-edit", branch]),
        Step::Pack => git(&["repack", "-q", "-a", "-d"]),
    }
}

/// Removes whatever is at `path` or in the way of it.
fn vacate(repo: &Repo, path: &str) -> std::path::PathBuf {
    for (slash, _) in path.match_indices('/') {
        let _ = fs::remove_file(repo.dir.join(&path[..slash]));
    }
    let file = repo.dir.join(path);
    let _ = fs::remove_file(&file).or_else(|_| fs::remove_dir_all(&file));
    fs::create_dir_all(file.parent().unwrap()).unwrap();
    file
}

#[cfg(unix)]
fn link(file: &std::path::Path, target: &str) {
    std::os::unix::fs::symlink(target, file).unwrap();
}

#[cfg(unix)]
fn make_executable(file: &std::path::Path) {
    let _ = fs::set_permissions(file, std::os::unix::fs::PermissionsExt::from_mode(0o755));
}

#[cfg(not(unix))]
fn link(_: &std::path::Path, _: &str) {}

#[cfg(not(unix))]
fn make_executable(_: &std::path::Path) {}

fn compare_with_git(repo: &Repo) {
    let workspace = Workspace::open(&repo.dir).unwrap();
    let git = workspace.git().unwrap();
    let head = git.head().unwrap().unwrap();
    let fork = git.merge_base(&git.resolve("main").unwrap(), &git.resolve("topic").unwrap());
    let fork = fork.unwrap();
    assert_eq!(head.to_string(), repo.git(&["rev-parse", "HEAD"]));
    assert!((repo.git(&["merge-base", "--all", "main", "topic"])).contains(&fork.to_string()));

    let staged_by_git = |base: &str| -> BTreeSet<String> {
        let flags = ["--name-only", "--no-renames", "--relative", "-z"];
        let names = repo.git(&[&["diff", "--cached"], &flags[..], &[base]].concat());
        names.split_terminator('\0').map(str::to_owned).collect()
    };
    let bases = [head, fork].map(|base| (git.commit(&base), base.to_string()));
    if repo.git(&["ls-files", "--unmerged"]).is_empty() {
        for (base, id) in &bases {
            assert_eq!(changed_paths(base, &git.index()), staged_by_git(id), "staged");
        }
    } else {
        assert!(git.index().entries().is_err());
    }

    let working = workspace.working_tree().unwrap();
    let singly: Vec<_> = PATHS.iter().map(|path| working.get(path).unwrap()).collect();
    let ours = (bases.each_ref()).map(|(base, _)| changed_paths(base, &working));
    for (path, found) in PATHS.iter().zip(singly) {
        assert_eq!(found, working.get(path).unwrap(), "{path} alone");
    }
    // Staging everything makes Git state the whole working tree, untracked files included.
    repo.git(&["add", "-A"]);
    for (ours, (_, id)) in ours.iter().zip(&bases) {
        assert_eq!(*ours, staged_by_git(id), "working tree");
    }
}

fn changed_paths(base: &Snapshot, head: &Snapshot) -> BTreeSet<String> {
    let sides = changes(base, head).unwrap().into_iter();
    let entries = sides.flat_map(|change| [change.base, change.head]).flatten();
    entries.map(|entry| entry.path.to_string()).collect()
}
