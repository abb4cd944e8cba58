//! The same result on an odd machine, and whatever the caches hold.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Stdio;

use lmp_tests::{Project, Run, binary, repository};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use serde_json::Value;

/// A project whose Mind has one rule, which lmp has to compile: an empty custom section sets it
/// apart from the bundled one.
fn small() -> Project {
    let project = Project::empty();
    let bundled =
        fs::read(repository().join("host/bundled/files/rules/security.eval.wasm")).unwrap();
    fs::write(project.outside("own.wasm"), [&bundled[..], b"\0\x02\x01x"].concat()).unwrap();
    let package = project.mind_package("team", "1.0.0", "component = \"../own.wasm\"\n");
    project.lmp(&["init", "--mind", &package, "--agent", "claude-desktop"]).exits(0);
    project.write("a.js", "eval(s);\n");
    project
}

fn files_below(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    entries.flat_map(|path| if path.is_dir() { files_below(&path) } else { vec![path] }).collect()
}

fn digest(run: Run) -> Value {
    run.exits(1).json()["resultDigest"].clone()
}

#[test]
fn it_runs_with_no_environment_and_with_an_unusable_home() {
    let project = small();
    let usual = digest(project.lmp(&["evaluate", "--json"]));
    let mut bare = project.command(binary("lmp"));
    bare.env_clear().args(["evaluate", "--json"]);
    let run = Run::of(&mut bare).says("unsigned");
    assert_eq!(digest(run), usual);
    // Nobody, not even root, can make a folder below a file.
    assert_eq!(digest(Run::of(bare.env("LMP_HOME", project.path("a.js/home")))), usual);
}

#[cfg(target_os = "linux")]
#[test]
fn it_runs_in_little_address_space() {
    let project = small();
    let usual = digest(project.lmp(&["evaluate", "--json"]));
    for jobs in ["2", "8"] {
        let script = "ulimit -v 4000000 && exec \"$0\" evaluate --json --no-cache --jobs $1";
        let run = Run::of(project.command("sh").args(["-c", script]).arg(binary("lmp")).arg(jobs));
        assert_eq!(digest(run), usual);
    }
}

/// Native code in the binary expects a layout of memory that a small address space rules out.
#[cfg(target_os = "linux")]
#[test]
fn a_first_run_compiles_no_bundled_rule_and_judges_as_one_that_does() {
    let project = Project::empty();
    project.write("a.ts", "import 'zod';\ntry { eval(s as any); } catch {}\n");
    project.write("package.json", "{}");
    let first_run = |limit: &str| {
        let home = project.outside(limit);
        let mut sh = project.command("sh");
        sh.args(["-c", "ulimit -v $1 && exec \"$0\" evaluate --json --jobs 2"]);
        let run = Run::of(sh.arg(binary("lmp")).arg(limit).env("LMP_HOME", &home));
        (run.exits(1).json(), home.join("cache/code").exists())
    };
    let ((built_in, compiled_first), (fresh, compiled_second)) =
        (first_run("unlimited"), first_run("4000000"));
    assert_eq!((compiled_first, compiled_second), (false, true));
    for field in ["resultDigest", "rules"] {
        assert_eq!(built_in[field], fresh[field]);
    }
}

#[test]
fn sixteen_runs_share_an_empty_cache_and_survive_its_damage() {
    let project = small();
    let home = project.outside("empty-home");
    let lmp = || {
        let mut lmp = project.command(binary("lmp"));
        lmp.env("LMP_HOME", &home).args(["evaluate", "--json"]).stdout(Stdio::piped());
        lmp
    };
    let usual = digest(project.lmp(&["evaluate", "--json"]));
    let runs: Vec<_> = (0..16).map(|_| lmp().spawn().unwrap()).collect();
    for run in runs {
        assert_eq!(digest(run.wait_with_output().unwrap().into()), usual);
    }
    let damages: [fn(&mut Vec<u8>); 2] =
        [|bytes| bytes.truncate(bytes.len() / 2), |bytes| *bytes.last_mut().unwrap() ^= 1];
    for damage in damages {
        let entries = files_below(&home.join("cache"));
        assert!(entries.len() >= 2, "compiled code and a result: {entries:?}");
        for entry in entries {
            let mut bytes = fs::read(&entry).unwrap();
            damage(&mut bytes);
            fs::write(entry, bytes).unwrap();
        }
        assert_eq!(digest(Run::of(&mut lmp())), usual);
    }
}

/// Each file has a few versions, which differ in what a cache key could forget.
const VERSIONS: &[(&str, &[&str])] = &[
    (
        "src/a.js",
        &[
            "eval(a);\n",
            "eval(b);\n",
            "import 'zod';\n",
            "// lmp-allow security.eval: ok\neval(a);\n",
        ],
    ),
    (
        "src/b.ts",
        &[
            "export function f(a: any, b, c) {}\n",
            "// lmp-allow architecture.boundary: ok\nf();\n",
            "f(\n",
        ],
    ),
    (
        "tests/a.js",
        &["eval(a);\n", "test('a', () => { expect(f()).toBe(1); });\n", "test('a', () => {});\n"],
    ),
    ("package.json", &["{}", "{\"dependencies\": {\"zod\": \"1.0.0\"}}"]),
    ("src/lib.rs", &["mod checks;\n", "#[cfg(test)]\nmod checks;\n"]),
    ("src/checks.rs", &["pub fn f(o: Option<u8>) -> u8 { o.unwrap() }\n"]),
    (
        ".lending-mind/config.toml",
        &[
            "",
            "[rules]\n\"density.parameters\" = { options = { max = 2 } }\n",
            "[rules]\n\"types.explicit-any\" = \"required\"\n\"security.eval\" = \"advisory\"\n",
            "[[overrides]]\npaths = [\"src/\"]\nrules = { \"security.eval\" = \"off\" }\n",
        ],
    ),
];

#[test]
fn cached_and_uncached_runs_agree_under_random_edits() {
    let project = Project::repository();
    for (path, versions) in VERSIONS {
        project.write(path, versions[0]);
    }
    project.commit("Start");
    let step = (0..VERSIONS.len(), 0..12usize, any::<[bool; 3]>());
    let config = Config {
        cases: 60,
        rng_seed: RngSeed::Fixed(9),
        failure_persistence: None,
        max_shrink_iters: 0,
        ..Config::default()
    };
    let outcome =
        TestRunner::new(config).run(&step, |(file, version, [commit, changed, strict])| {
            let (path, versions) = VERSIONS[file];
            project.write(path, versions[version % versions.len()]);
            if commit {
                project.commit("Edit");
            }
            let mut args = vec!["--mind", if strict { "strict" } else { "baseline" }];
            args.extend(changed.then_some("--changed-only"));
            let cached = project.evaluate(&args);
            args.push("--no-cache");
            let fresh = project.evaluate(&args);
            for field in ["resultDigest", "findings", "rules", "skippedChecks", "errors"] {
                prop_assert_eq!(&cached[field], &fresh[field]);
            }
            Ok(())
        });
    outcome.unwrap();
    assert!(files_below(&project.home().join("cache/results")).len() > VERSIONS.len());
}
