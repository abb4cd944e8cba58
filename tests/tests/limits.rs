//! Input past a limit gets a clear refusal, and the rest of the workspace is still judged.

use lmp_tests::{Project, files_in_scope};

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
