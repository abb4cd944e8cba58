//! Writing rules and Minds with nothing but `lmp` and Rust.

use std::fs;

use lmp_tests::{
    Project, Run, binary, building_rules, hostile_rule, hostile_wasi_rule, repository,
};

/// Runs the `sh` blocks in one shell. Each line of a `text` block must be in what the block
/// before it printed.
#[cfg(unix)]
#[test]
fn the_tutorial_works_as_written() {
    const END: &str = "end-of-block";
    let page = fs::read_to_string(repository().join("docs/tutorial.md")).unwrap();
    let mut script = "set -e\nexec 2>&1\n".to_owned();
    let mut expected: Vec<&str> = Vec::new();
    for (language, body) in page.split("```").skip(1).step_by(2).filter_map(|b| b.split_once('\n'))
    {
        if language == "text" {
            *expected.last_mut().unwrap() = body;
            continue;
        }
        for line in body.lines() {
            script += &match line.split_once("# exits with ") {
                Some((command, code)) => format!("s=0; {command} || s=$?; [ $s = {code} ]\n"),
                None => format!("{line}\n"),
            };
        }
        script += &format!("echo {END}\n");
        expected.push("");
    }

    let project = Project::empty();
    let installed = binary("lmp").parent().unwrap().to_owned();
    let path = std::env::var_os("PATH").unwrap();
    let path = std::env::join_paths([installed].into_iter().chain(std::env::split_paths(&path)));
    let mut shell = project.command("sh");
    let run =
        Run::of(building_rules(shell.env("PATH", path.unwrap()).args(["-c", &script]))).exits(0);
    assert_eq!(run.stdout.matches(END).count(), expected.len());
    for (printed, expected) in run.stdout.split(END).zip(expected) {
        for line in expected.lines() {
            assert!(printed.contains(line), "no {line:?} in\n{printed}");
        }
    }

    let component = fs::read(project.path("no-sleep/rule.wasm")).unwrap();
    let component = String::from_utf8_lossy(&component);
    let home = std::env::home_dir().unwrap();
    for place in [project.root(), repository(), &home.join(".cargo"), &home.join(".rustup")] {
        assert!(!component.contains(place.to_str().unwrap()), "it names {}", place.display());
    }
}

#[test]
fn false_alarms_are_told_from_misses() {
    let run = test_cases(
        hostile_rule(),
        "=== right\noptions = {\"act\": \"behave\"}\n--- a.js\n!!! a.js behaved\n\
         === alarm\noptions = {\"act\": \"behave\"}\n--- a.js\nfine();\n\
         === miss\noptions = {\"act\": \"use-tree-in-change\"}\n--- both: a.js\nbad();\n^^^^^ bad\n\
         === refusal\noptions = {\"act\": \"dance\"}\nrejected = dance\n",
    );
    let run = run.exits(1).says("2 passed, 2 failed").says(" fuel)");
    run.says("noisy at ./cases/a.case:8: a.js: behaved").says("missing at ./cases/a.case:13");
}

#[test]
fn a_panic_shows_its_message_its_line_and_the_log() {
    let source = fs::read_to_string(repository().join("tests/rules/hostile/src/lib.rs")).unwrap();
    let line = source.lines().position(|line| line.contains("after the flood")).unwrap() + 1;
    let case = "=== t\noptions = {\"act\": \"flood-log-then-panic\"}\n--- a.js\n";
    for component in [hostile_rule(), hostile_wasi_rule()] {
        let run = test_cases(component, case).exits(1).says("log: line 0").says("lines dropped");
        run.says(&format!("panicked at src/lib.rs:{line}: after the flood"));
    }
}

#[test]
fn what_a_wasi_rule_prints_is_its_log() {
    let case = "=== t\noptions = {\"act\": \"probe\", \"target\": \"\"}\n--- a.js\n!!! a.js\n";
    let run = test_cases(hostile_wasi_rule(), case).exits(0);
    run.says("log: printed to stdout").says("log: printed to stderr");
}

#[test]
fn a_rule_that_relies_on_a_shortcut_fails_its_cases() {
    let case = "=== t\noptions = {\"act\": \"trust-shortcut\"}\n--- a.js\nharmless();\n";
    test_cases(hostile_rule(), case).exits(1).says("narrowed at").says("only without");
}

#[test]
fn a_case_that_cannot_be_judged_never_passes() {
    let behave = "=== t\noptions = {\"act\": \"behave\"}\n";
    for (cases, words) in [
        (format!("{behave}--- a.js\nlet = = 1;\n!!! a.js\n"), "lmp.syntax"),
        (format!("{behave}rejected = act\n"), "accepted the options"),
        (format!("{behave}--- a.js\n^^^\n"), "a.case:4: the carets run past"),
        ("=== t\n--- a.js\n".to_owned(), "rejected its options"),
    ] {
        test_cases(hostile_rule(), &cases).exits(1).says(words);
    }
}

#[test]
fn a_component_that_does_not_fit_is_refused_in_plain_words() {
    for (from, to, words) in [
        ("@1.1.0", "@1.2.0", "built for version 1.2.0 of the rule interface"),
        ("lmp:rule/report", "acme:io/network", "imports `acme:io/network@1.1.0`"),
        ("check-change", "check-chance", "does not export `check-change`"),
        ("options-schema", "options-scheme", "does not fit `lmp:rule@1.1.0`"),
        ("in-change", "in-chance", "does not fit `lmp:rule@1.1.0`"),
        ("\0asm", "\0elf", "not WebAssembly"),
    ] {
        let mut component = hostile_rule().to_vec();
        for at in 0..component.len() {
            if component[at..].starts_with(from.as_bytes()) {
                component[at..][..to.len()].copy_from_slice(to.as_bytes());
            }
        }
        test_cases(&component, "=== t\n--- a.js\n").exits(2).says(words);
    }
}

#[test]
fn rules_compiled_for_released_interfaces_still_work() {
    let project = Project::empty();
    let folders = |path| fs::read_dir(path).unwrap().map(|entry| entry.unwrap().path());
    let versions = folders(repository().join("tests/rules/compiled")).filter(|path| path.is_dir());
    let rules: Vec<_> = versions.flat_map(folders).collect();
    assert!(!rules.is_empty());
    for rule in rules {
        let mut lmp = project.command(binary("lmp"));
        lmp.args(["rule", "test"]).arg(&rule).arg("--component").arg(rule.join("component.wasm"));
        Run::of(&mut lmp).exits(0);
    }
}

#[test]
fn scaffolds_overwrite_nothing_and_refuse_bad_names() {
    let project = Project::empty();
    project.write("taken/notes.txt", "mine");
    for noun in ["rule", "mind"] {
        project.lmp(&[noun, "new", "taken"]).exits(2).says("taken is not empty");
        project.lmp(&[noun, "new", "taken/notes.txt"]).exits(2).says("name a new folder");
    }
    project.lmp(&["rule", "new", "r", "--id", "Bad\"Id"]).exits(2).says("--id");
    project.lmp(&["mind", "new", "baseline"]).exits(2).says("bundled");
    assert_eq!(fs::read_dir(project.root()).unwrap().count(), 1);
    assert_eq!(project.read("taken/notes.txt"), "mine");
    assert_eq!(project.lmp(&["rule", "new", "My Rule_2", "--json"]).json()["id"], "team.my-rule-2");
}

#[test]
fn a_minds_fixtures_run_with_its_options() {
    let project = Project::empty();
    project.lmp(&["mind", "new", "team"]).exits(0);
    let test = || project.lmp(&["mind", "test", "team", "--filter", "a direct request"]);
    test().exits(0).says("1 passed");
    project.write("team/mind.toml", project.read("team/mind.toml").replace("\"fetch\"", "\"got\""));
    test().exits(1).says("missing at fixtures/");
    project.lmp(&["mind", "test", "team", "--filter", "no such title"]).exits(2);
    project.lmp(&["mind", "test", "nowhere"]).exits(2).says("lmp mind new");
}

#[cfg(unix)]
#[test]
fn missing_tools_get_the_exact_cure() {
    use std::os::unix::fs::PermissionsExt;

    let project = Project::empty();
    project.lmp(&["rule", "build"]).exits(2).says("no Cargo.toml");
    project.lmp(&["rule", "new", "r"]).exits(0);
    let build = || {
        let mut lmp = project.command(binary("lmp"));
        lmp.env("PATH", project.path("bin")).env_remove("RUSTC");
        Run::of(lmp.args(["rule", "build", "r"])).exits(2)
    };
    build().says("needs Rust");
    // What a toolchain without the target answers.
    project.write("bin/rustc", "#!/bin/sh\necho /toolchain\necho /toolchain/no-such-target/lib\n");
    fs::set_permissions(project.path("bin/rustc"), fs::Permissions::from_mode(0o755)).unwrap();
    build().says("rustup target add wasm32-unknown-unknown");
}

fn test_cases(component: &[u8], cases: &str) -> Run {
    let project = Project::empty();
    project.write("cases/a.case", cases).write("rule.wasm", component);
    project.lmp(&["rule", "test", "--component", "rule.wasm"])
}
