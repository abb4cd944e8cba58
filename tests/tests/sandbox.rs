//! Rules that misbehave end as they should, in a host that carries on.

use std::fs;
use std::io::ErrorKind;
use std::net::TcpListener;

use lmp_tests::{Project, Run, adopt, binary, hostile_rule, hostile_wasi_rule};
use serde_json::{Value, json};

/// Acts that fail, and the words in which they do.
const FAILURES: [(&str, &str); 16] = [
    ("eat-memory", "ran out of memory (128 MiB)"),
    ("flood-facts", "16 MiB of output"),
    ("flood-findings", "more than 10000 findings"),
    ("flood-log-then-panic", "after the flood"),
    ("loop", "ran out of fuel"),
    ("loop-in-change", "ran out of fuel"),
    ("loop-in-host", "ran out of fuel"),
    ("name-bad-node", "node 1000000"),
    ("name-bad-span", "0..1000000"),
    ("name-bad-span-in-change", "span that the file does not have"),
    ("panic", "on purpose"),
    ("read-from-file", "outside `check-change`"),
    ("recurse", "ran out of stack"),
    ("recurse-in-memory", "stack"),
    ("split-character", "no whole part"),
    ("use-tree-in-change", "outside `check-file`"),
];

#[test]
fn a_required_rule_that_fails_is_an_error_and_the_others_still_run() {
    let acts = FAILURES.map(|(act, _)| act).into_iter().chain(["behave"]);
    let project = adopt(hostile_rule(), "required", acts.map(|act| json!({ "act": act })));
    project.write("a.js", "'é';\n").write("allowed/a.txt", "text");

    let evidence = project.lmp(&["evaluate", "--json"]).exits(4).json();
    assert_eq!(evidence["state"], "evaluation_error");
    for (act, words) in FAILURES {
        let said = of_rule(&evidence, "errors", act, "message");
        assert!(said.len() == 1 && said[0].contains(words), "{act}: {said:?}");
        assert_eq!(of_rule(&evidence, "findings", act, "message"), [""; 0], "{act}");
    }
    assert_eq!(of_rule(&evidence, "findings", "behave", "message"), ["behaved"]);
}

#[test]
fn an_advisory_rule_that_fails_is_a_listed_skip() {
    let project = adopt(hostile_rule(), "advisory", [json!({ "act": "loop" })]);
    let evidence = project.write("a.js", "1;\n").lmp(&["evaluate", "--json"]).exits(0).json();
    let reasons = of_rule(&evidence, "skippedChecks", "loop", "reason");
    assert!(reasons.len() == 1 && reasons[0].contains("fuel"), "{reasons:?}");
}

#[test]
fn a_rule_remembers_nothing_between_calls() {
    let project = adopt(hostile_rule(), "advisory", [json!({ "act": "count-calls" })]);
    for file in 0..40 {
        project.write(&format!("{file}.js"), format!("{file};\n"));
    }
    for jobs in ["1", "4"] {
        let evidence = project.evaluate(&["--no-cache", "--jobs", jobs]);
        assert_eq!(of_rule(&evidence, "findings", "count-calls", "message"), ["call 1 and 1"; 40]);
    }
}

#[test]
fn a_nan_has_the_same_bits_on_every_cpu() {
    let project = adopt(hostile_rule(), "advisory", [json!({ "act": "divide-zero-by-zero" })]);
    let evidence = project.write("a.js", "1;\n").evaluate(&[]);
    assert_eq!(of_rule(&evidence, "findings", "divide-zero-by-zero", "message"), ["7fc00000"]);
}

#[test]
fn a_rule_reads_only_its_context() {
    let project = adopt(hostile_rule(), "advisory", [json!({ "act": "reach-beyond-context" })]);
    project.write("a.js", "1;\n").write("allowed/a.txt", "open").write("private.txt", "closed");
    assert_eq!(
        of_rule(&project.evaluate(&[]), "findings", "reach-beyond-context", "message"),
        [r#"["allowed/a.txt"] [Some("open"), None, None]"#]
    );
}

#[test]
fn wasi_grants_nothing_and_answers_the_same_every_time() {
    let outside = Project::empty();
    outside.write("secret.txt", "untouched");
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let target =
        format!("{} {}", outside.path("secret.txt").display(), listener.local_addr().unwrap());
    let options = [json!({ "act": "probe", "target": target }), json!({ "act": "sleep" })];
    let project = adopt(hostile_wasi_rule(), "advisory", options);
    project.write("a.js", "1;\n").write("b.js", "2;\n");

    let mut seen = Vec::new();
    for _ in 0..2 {
        let run = project.lmp(&["evaluate", "--json", "--no-cache"]).exits(0);
        assert!(!run.stdout.contains("printed to") && !run.stderr.contains("printed to"));
        assert_eq!(of_rule(&run.json(), "findings", "sleep", "message"), ["woke"; 2]);
        seen.extend(of_rule(&run.json(), "findings", "probe", "message"));
    }
    let nothing = "read=false write=false list=false connect=false variables=0 arguments=0 now=0ns \
                   elapsed=0ns random=";
    assert!(seen[0].starts_with(nothing), "{seen:?}");
    assert_eq!(seen, [seen[0].as_str(); 4]);
    assert_eq!(outside.read("secret.txt"), "untouched");
    listener.set_nonblocking(true).unwrap();
    assert_eq!(listener.accept().unwrap_err().kind(), ErrorKind::WouldBlock);
}

#[test]
fn wasi_gives_no_way_around_the_limits() {
    let failures = [
        ("exit", "exit the process"),
        ("hoard-handles", "resource table"),
        ("panic", "on purpose"),
        ("waste-time", "ran out of time"),
    ];
    let project =
        adopt(hostile_wasi_rule(), "required", failures.map(|(act, _)| json!({ "act": act })));
    let evidence = project.write("a.js", "1;\n").lmp(&["evaluate", "--json"]).exits(4).json();
    for (act, words) in failures {
        let said = of_rule(&evidence, "errors", act, "message");
        assert!(said.first().is_some_and(|said| said.contains(words)), "{act}: {said:?}");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn little_address_space_changes_neither_result_nor_fuel() {
    let acts = ["count-calls", "eat-memory", "reach-beyond-context"];
    let project = adopt(hostile_rule(), "advisory", acts.map(|act| json!({ "act": act })));
    for file in 0..16 {
        project.write(&format!("{file}.js"), format!("{file};\n"));
    }
    let unlimited = project.evaluate(&["--no-cache"]);
    // Two workers get a pool within this limit, and eight do not.
    for jobs in ["2", "8"] {
        let mut shell = project.command("sh");
        shell.args(["-c", "ulimit -v 4000000 && exec \"$0\" \"$@\""]).arg(binary("lmp"));
        let limited = Run::of(shell.args(["evaluate", "--json", "--no-cache", "--jobs", jobs]));
        let limited = limited.exits(0).json();
        for field in ["resultDigest", "rules", "skippedChecks"] {
            assert_eq!(limited[field], unlimited[field], "{field} with {jobs} jobs");
        }
    }
}

#[test]
fn damaged_native_code_is_compiled_again() {
    let project = adopt(hostile_rule(), "advisory", [json!({ "act": "behave" })]);
    project.write("a.js", "1;\n");
    let home = project.outside("own-home");
    let evaluate = || {
        let mut lmp = project.command(binary("lmp"));
        lmp.env("LMP_HOME", &home).args(["evaluate", "--json", "--no-cache"]);
        Run::of(&mut lmp).exits(0).json()["resultDigest"].clone()
    };
    let first = evaluate();
    let entry = fs::read_dir(home.join("cache/code")).unwrap().next().unwrap().unwrap().path();
    let code = fs::read(&entry).unwrap();
    let mut overwritten = code.clone();
    overwritten[code.len() / 4..code.len() / 2].fill(0xcc);
    for damaged in [&code[..code.len() / 2], &overwritten] {
        fs::write(&entry, damaged).unwrap();
        assert_eq!(evaluate(), first);
        assert!(fs::read(&entry).unwrap() == code, "the entry was not replaced");
    }
}

/// One field of the entries in a list of the evidence that are about `test.ACT`.
fn of_rule(evidence: &Value, list: &str, act: &str, field: &str) -> Vec<String> {
    let entries = evidence[list].as_array().unwrap().iter();
    let entries = entries.filter(|entry| entry["ruleId"] == format!("test.{act}"));
    entries.map(|entry| entry[field].as_str().unwrap().to_owned()).collect()
}
