//! Input past a limit gets a clear refusal, and the rest of the workspace is still judged.

use lmp_tests::{Project, files_in_scope, findings};

#[test]
fn oversized_source_is_an_error_and_oversized_data_a_skip() {
    let project = Project::empty();
    project
        .write("dump.json", format!("[{}0]", "0,".repeat(3 << 20)))
        .write("ok.js", "export {};\n");
    let evidence = project.lmp(&["evaluate", "--json"]).exits(0).says("larger than 4 MiB").json();
    assert_eq!(files_in_scope(&evidence), ["skipped dump.json", "checked ok.js"]);

    project.write("huge.js", " ".repeat(17 << 20));
    let evidence = project.lmp(&["evaluate", "--json"]).exits(4).says("may have 16 MiB").json();
    assert_eq!(evidence["errors"][0]["path"], "huge.js");
    assert_eq!(evidence["summary"]["filesChecked"], 1);
}

#[test]
fn oversized_dumps_and_pages_are_data_but_a_migration_must_be_read() {
    let row = "INSERT INTO seeds VALUES (1, 2, 3, 4, 5, 'kale');\n";
    let rows = |mib: usize| row.repeat((mib << 20) / row.len());
    let token = ["ghp", "Hn4Vb8Qs1LxT6cZ0mW3yRk7Dp2Jf9Ga5UeOi"].join("_");
    let project = Project::repository();
    project.write("README.md", "Seeds.\n").commit("Start");
    for path in ["dump.sql", "report.html", "study.ipynb"] {
        project.write(path, rows(17));
    }
    let strict = || project.evaluate(&["--changed-only", "--mind", "strict"]);
    let evidence = strict();
    let listed = ["skipped dump.sql", "skipped report.html", "skipped study.ipynb"];
    assert_eq!(files_in_scope(&evidence), listed);
    assert_eq!(evidence["state"], "pass");

    project.write("dump.sql", format!("-- {token}\n{}", rows(15)));
    project.write("migrations/1.sql", rows(15)).write("migrations/2.sql", rows(17));
    let evidence = strict();
    assert_eq!(evidence["state"], "needs_revision", "{:#}", evidence["errors"]);
    assert_eq!(findings(&evidence, "security.secret"), ["new dump.sql:1"]);
    let unread = ["new migrations/1.sql:1", "new migrations/2.sql:1"];
    assert_eq!(findings(&evidence, "lmp.unread"), unread);
}

/// To a scan, the `/*` in the element opens a comment, which hides what follows.
#[cfg(target_os = "linux")]
#[test]
fn a_parse_that_runs_away_fails_its_file_alone() {
    let hidden = |depth: usize, core: &str| {
        format!("<a>/*</a>;\n{}{core}{};\n", "f<(a=".repeat(depth), ")".repeat(depth))
    };
    let project = Project::empty();
    project
        .write("greedy.tsx", hidden(60, "1"))
        .write("slow.tsx", hidden(60, &format!("'{}'", "x".repeat(1 << 20))))
        .write("sound.tsx", "export const page = <a>/*</a>;\neval(s);\n");
    let script = "ulimit -v 1000000 && exec \"$0\" evaluate --json --jobs 2";
    let mut sh = project.command("sh");
    let run = lmp_tests::Run::of(sh.args(["-c", script]).arg(lmp_tests::binary("lmp")));
    let evidence = run.exits(4).says("far more time or memory").json();
    let failed: Vec<_> =
        evidence["errors"].as_array().unwrap().iter().map(|e| &e["path"]).collect();
    assert_eq!(failed, ["greedy.tsx", "slow.tsx"]);
    assert_eq!(evidence["findings"][0]["path"], "sound.tsx");
}

#[test]
fn an_oversized_policy_is_refused() {
    let project = Project::empty();
    project.write(".lending-mind/config.toml", "#".repeat(5 << 20));
    project.lmp(&["evaluate"]).exits(2).says("larger than 4 MiB");
}

#[test]
fn too_many_findings_are_refused_rather_than_cut_short() {
    let project = Project::empty();
    for file in 0..23 {
        project.write(&format!("{file}.js"), "debugger;\n".repeat(9_000));
    }
    project.lmp(&["evaluate", "--no-cache"]).exits(4).says("more than 200000 findings");
}

#[test]
fn evidence_that_cannot_be_written_fails_the_run() {
    let project = Project::empty();
    project.write("file", "text\n");
    let run = project.lmp(&["evaluate", "--json", "--artifact-dir", "file/runs"]).exits(4);
    assert_eq!(run.json()["errors"][0]["kind"], "evidence");
    assert!(run.json()["artifactPath"].is_null());
}
