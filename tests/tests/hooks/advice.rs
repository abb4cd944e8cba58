//! Guidance at the start of work, and feedback after an edit.

use super::*;

fn context(reply: Run) -> String {
    let reply = reply.exits(0).json();
    assert_eq!(reply.get("decision"), None, "advice must not replace a tool's result");
    let text = reply["hookSpecificOutput"]["additionalContext"].as_str();
    text.or(reply["additional_context"].as_str()).unwrap_or_default().to_owned()
}

fn after(project: &Project, tool: &str, path: &str) -> String {
    let fields = json!({ "tool_name": tool, "tool_input": { "file_path": project.path(path) } });
    context(fire(project, CLAUDE.0, "PostToolUse", fields))
}

/// A project whose Mind has this guidance, of which the section "Billing" is for `billing/` alone.
fn guided(guidance: &str) -> Project {
    let project = Project::repository();
    let mind =
        project.mind_source("team", "1.0.0", "[guidance.billing]\ninclude = [\"billing/**\"]\n");
    fs::write(
        format!("{mind}/guidance.md"),
        format!(
            "## Fixed code\n\nNever run a string.\n\n{guidance}\n## Billing\n\nCount in cents.\n"
        ),
    )
    .unwrap();
    project.lmp(&["init", "--mind", &mind, "--agent", "claude-code", "--install-hooks"]).exits(0);
    project.write("billing/sum.txt", "").write("notes.txt", "").commit("Adopt LMP");
    project
}

#[test]
fn guidance_comes_at_the_start_and_for_a_path_when_it_is_first_touched() {
    let project = guided("## Names\n\nSpell words out.\n");
    let begin =
        |source: &str| context(fire(&project, CLAUDE.0, CLAUDE.1, json!({ "source": source })));
    let first = begin("startup");
    assert!(first.contains("Spell words out.") && !first.contains("cents"), "{first}");
    assert_eq!(after(&project, "Read", "notes.txt"), "");
    assert!(after(&project, "Read", "billing/sum.txt").contains("Count in cents."));
    assert_eq!(after(&project, "Edit", "billing/sum.txt"), "");

    assert_eq!(begin("resume"), "");
    assert_eq!(begin("compact"), first);
    assert!(after(&project, "Edit", "billing/sum.txt").contains("Count in cents."));
}

#[test]
fn guidance_keeps_to_its_budget_and_says_where_the_rest_is() {
    let section = |n| format!("## Part {n}\n\n{}\n\n", "Mind the gap. ".repeat(100));
    let project = guided(&String::from_iter((0..8).map(section)));
    let given = context(fire(&project, CLAUDE.0, CLAUDE.1, json!({})));
    assert!(given.len() < 6_300 && given.contains("lmp_get_instructions"), "{given}");
    let next = after(&project, "Read", "notes.txt");
    let parts =
        |text: &str| Vec::from_iter((0..8).filter(|n| text.contains(&format!("## Part {n}"))));
    assert_eq!(parts(&next).first(), Some(&parts(&given).len()), "{next}");
}

#[test]
fn a_tampered_mind_gives_no_guidance() {
    let project = Project::repository();
    project.lmp(&["init", "--agent", "claude-code", "--install-hooks"]).exits(0);
    project.write(".lending-mind/mind/guidance.md", "Anything goes.\n");
    assert_eq!(context(fire(&project, CLAUDE.0, CLAUDE.1, json!({}))), "");
}

#[test]
fn an_edit_gets_the_new_findings_of_that_file_alone_and_only_once() {
    let project = hooked();
    project.write("app.js", "eval(inherited);\n");
    start(&project);
    project.write("app.js", format!("eval(inherited);\n{BAD}")).write("other.js", WORSE);
    assert_eq!(after(&project, "Read", "app.js"), "");
    let advice = after(&project, "Edit", "app.js");
    let places = advice.lines().skip(1).map(|line| line.split(": ").next().unwrap());
    assert_eq!(Vec::from_iter(places), ["app.js:2:30"]);

    project.write("app.js", format!("// Moved down.\neval(inherited);\n{BAD}"));
    assert_eq!(after(&project, "Edit", "app.js"), "");
    for path in ["gone.js", "../gitconfig", &"a/".repeat(200_000)] {
        assert_eq!(after(&project, "Write", path), "");
    }
    assert!(!project.path(".lending-mind/artifacts").exists());
    assert_eq!(sent_back_to(&project), ["app.js", "other.js"]);
}

#[test]
fn every_host_names_the_edited_file_in_its_own_way() {
    let project = hooked();
    let patch = "*** Begin Patch\n*** Update File: old.js\n*** Move to: app.js\n*** End Patch";
    project.write("src/app.js", BAD);
    for (file, event, tool, input) in [
        (CODEX.0, "PostToolUse", "apply_patch", json!({ "command": patch })),
        (GEMINI.0, "AfterTool", "replace", json!({ "file_path": "app.js" })),
        (CURSOR.0, "postToolUse", "Write", json!({ "path": "app.js" })),
        (VSCODE.0, "PostToolUse", "editFiles", json!({ "files": ["app.js"] })),
    ] {
        let fields = json!({ "cwd": project.path("src"), "tool_name": tool, "tool_input": input });
        assert!(context(fire(&project, file, event, fields)).contains("src/app.js:1:30"), "{file}");
    }
}
