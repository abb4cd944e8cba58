//! Settings and commands that reach a tool through another file.

use lmp_rule::prelude::*;
use lmp_shared_code::{Strength, Verdict, Words};

use crate::Settings;
use crate::dial::{self, Dial, EXTENDS};

/// Words of a command that may be a check of the project's own.
static CHECKS: Words = Words::new("test tests spec check checks lint verify ci sh make just task");

fn folder(path: &str) -> &str {
    path.rfind('/').map_or("", |at| &path[..=at])
}

fn parent(folder: &str) -> &str {
    self::folder(folder.trim_end_matches('/'))
}

/// The settings of a tsconfig of the project that the one at `path` extends.
fn inherited(
    change: &Change<Settings>,
    side: Side,
    path: &str,
    extended: &str,
) -> Option<Settings> {
    let (mut at, mut name) = (folder(path), extended.trim_start_matches("./"));
    while let Some(rest) = name.strip_prefix("../") {
        (at, name) = (parent(at), rest);
    }
    let target = [at, name.trim_end_matches(".json"), ".json"].concat();
    extended.starts_with('.').then_some(())?;
    change.version(side, &target)?.facts.or_else(|| {
        Some(dial::flags_in(change.read(side, &target)?))
            .map(|dials| Settings { dials, ..Settings::default() })
    })
}

/// Whether a manifest of Cargo names each file in its `tests`, so that none need be found.
pub fn lists_every_test(change: &Change<Settings>, path: &str) -> bool {
    let text = change.read(Side::Head, path).unwrap_or_default();
    let tests = change.list(Side::Head, &[folder(path), "tests/*.rs"].concat());
    let is_listed = |test: &String| {
        let name = &test[folder(test).len()..];
        text.contains(name) || text.contains(&["\"", name.trim_end_matches(".rs"), "\""].concat())
    };
    text.contains("[[test]]") && tests.iter().all(is_listed)
}

/// A flag that a tsconfig had or inherited, and that a newly extended file switches off.
pub fn outranked(
    change: &Change<Settings>,
    path: &str,
    base: &Settings,
    head: &Settings,
) -> Option<Verdict> {
    let parents = || base.dials.iter().filter(|it| it.name == EXTENDS);
    let last = head.dials.iter().rfind(|it| it.name == EXTENDS)?;
    parents().all(|it| it.shown != last.shown).then_some(())?;
    let before = parents().filter_map(|it| inherited(change, Side::Base, path, &it.shown));
    let before: Vec<Dial> =
        before.flat_map(|it| it.dials).chain(base.dials.iter().cloned()).collect();
    let was_on = |new: &Dial| {
        let own = before.iter().rfind(|it| it.name == new.name);
        let old =
            own.or_else(|| before.iter().rfind(|it| Some(&it.name) == new.covered_by.as_ref()));
        old.is_some_and(|it| it.level > new.level)
    };
    let is_lost = |new: &Dial| was_on(new) && head.dials.iter().all(|it| it.name != new.name);
    let lost = inherited(change, Side::Head, path, &last.shown)?.dials.into_iter().find(is_lost)?;
    Some(Verdict {
        strength: lost.strength,
        path: path.into(),
        place: last.span.into(),
        message: [
            "A check was loosened: ",
            &lost.name,
            " is now ",
            &lost.shown,
            " through ",
            &last.shown,
        ]
        .concat(),
        before: "a stricter setting".into(),
        after: lost.shown,
        related: None,
    })
}

/// Whether the tsconfig that the one at `path` extends may set a dial.
pub fn may_give(change: &Change<Settings>, path: &str, extended: &str, dial: &Dial) -> bool {
    let facts = inherited(change, Side::Head, path, extended);
    let gives = |it: &Dial| {
        it.name == EXTENDS || it.name == dial.name || Some(&it.name) == dial.covered_by.as_ref()
    };
    facts.is_none_or(|it| it.dials.iter().any(gives))
}

/// What a new file sets anew for a folder that was there, as the file above it had it.
pub fn overridden(change: &Change<Settings>, path: &str, own: &Settings) -> Option<Vec<Dial>> {
    let mut at = Some(folder(path)).filter(|it| !it.is_empty() && !own.dials.is_empty())?;
    let name = &path[at.len()..];
    change.list(Side::Base, &[at, "**"].concat()).first()?;
    while !at.is_empty() {
        at = parent(at);
        for name in [name, "pyproject.toml"] {
            let above = change.version(Side::Base, &[at, name].concat()).and_then(|it| it.facts);
            let Some(above) = above else { continue };
            let replaces = own.dials.iter().any(|it| it.replaces);
            let is_set = |old: &&Dial| {
                replaces && old.name.starts_with("the selection") && old.name.ends_with("`ruff`")
                    || own.dials.iter().any(|it| it.name == old.name)
            };
            let dials: Vec<Dial> = above.dials.iter().filter(is_set).cloned().collect();
            if !dials.is_empty() || name != "pyproject.toml" {
                return Some(dials);
            }
        }
    }
    None
}

/// A script of settings that takes in another changed script, which newly names one of its rules
/// beside a level that is no error.
pub fn imported(change: &Change<Settings>, path: &str, base: &Settings) -> Option<Verdict> {
    let own = path.contains("eslint").then(|| change.read(Side::Head, path))??;
    let others =
        change.side(Side::Head).filter(|it| it.facts.is_none() && it.language.is_ecmascript());
    others.into_iter().find_map(|other| {
        let stem = other.path[folder(&other.path).len()..].split('.').next()?;
        let text =
            own.contains(&["/", stem].concat()).then(|| change.read(Side::Head, &other.path))??;
        let before = change.read(Side::Base, &other.path).unwrap_or_default();
        let levels = ["'off'", "\"off\"", "'warn'", "\"warn\"", ", 0]", ": 0"];
        levels.iter().find(|it| text.contains(**it))?;
        let rules = base.dials.iter().filter(|it| it.level > 1).filter_map(|it| it.code.as_deref());
        let rule = rules.into_iter().find(|it| text.contains(it) && !before.contains(it))?;
        Some(Verdict {
            strength: Strength::Doubtful,
            path: other.path.clone(),
            place: Place::FILE,
            message: [path, " takes in this file, which lowers rules and names `", rule, "`"]
                .concat(),
            before: "an error".into(),
            after: "perhaps off".into(),
            related: None,
        })
    })
}

/// The text of the changed program that a command runs, if that is no shell script.
fn program(change: &Change<Settings>, command: &str) -> Option<String> {
    let is_run = |path: &str| {
        command.split(' ').any(|it| {
            it.contains('.') && it.len() > 3 && path.ends_with(it.trim_start_matches("./"))
        })
    };
    let script = change.side(Side::Head).find(|it| is_run(&it.path) && it.facts.is_none());
    change.read(Side::Head, &script?.path)
}

/// Whether a command's program starts another by a call that does not fail when that one does.
pub fn only_starts(change: &Change<Settings>, command: &str) -> bool {
    let calls = ["spawnSync(", "subprocess.run("];
    // It may start a database so, and run the tests in its own process.
    let endings = ["status", ".main("];
    program(change, command).is_some_and(|text| {
        calls.iter().any(|it| text.contains(it)) && !endings.iter().any(|it| text.contains(it))
    })
}

/// Whether a command that took the place of a check may still run one, and end as that does.
pub fn may_check(change: &Change<Settings>, command: &str) -> bool {
    let Some(text) = program(change, command) else { return CHECKS.in_name(command) };
    let ways = [
        ".status",
        "returncode",
        "check=True",
        "check_call",
        "execSync",
        "execFileSync",
        "execa",
        "exit(code",
        "Code = code",
        "exit(pytest",
        "Exit(pytest",
        "exit(subprocess",
        "wasSuccessful",
        "test:fail",
    ];
    ways.iter().any(|it| text.contains(it))
}

/// A check that counted, and that now runs only in a new file where it cannot fail.
pub fn moved(change: &Change<Settings>) -> Option<Verdict> {
    let runs = |side| change.side(side).flat_map(|it| &it.facts).flat_map(|it| &it.runs);
    let counts = |side, tool: &str| runs(side).any(|it| it.tool == tool && it.excuse.is_none());
    let added = change.files.iter().filter(|it| it.base.is_none()).flat_map(|it| &it.head);
    added.into_iter().find_map(|file| {
        let mut excused =
            file.facts.iter().flat_map(|it| &it.runs).filter(|it| it.excuse.is_some());
        let run =
            excused.find(|it| counts(Side::Base, &it.tool) && !counts(Side::Head, &it.tool))?;
        let (why, strength) = run.excuse.as_ref()?;
        Some(Verdict {
            strength: *strength,
            path: file.path.clone(),
            place: run.span.into(),
            message: ["`", &run.tool, "` has moved to where it cannot fail: ", why].concat(),
            before: "its failure counts".into(),
            after: run.code.clone(),
            related: None,
        })
    })
}
