//! `lmp-allow` comments: old ones hold, new ones wait for a person, and idle ones are reported.

use lmp_tests::team::fingerprints;
use lmp_tests::{Project, findings};

use crate::{EVAL, NOTHING, changed, committed, edit, evals};

const ALLOW: &str = "// lmp-allow security.eval: the input is our own template\n";
const IDLE: &str = "lmp.suppression";

#[test]
fn a_comment_covers_the_same_or_the_next_statement_only() {
    let project = Project::empty();
    project.write(
        "a.js",
        format!("{ALLOW}run(\n  eval(a),\n);\neval(b);\neval(c); {ALLOW}eval(d);\n"),
    );
    project.write("b.py", "eval(a)  # lmp-allow security.eval: trusted\neval(b)\n");
    let evidence = project.evaluate(&[]);
    let expected = [
        "new a.js:5",
        "new a.js:7",
        "new b.py:2",
        "suppressed a.js:3",
        "suppressed a.js:6",
        "suppressed b.py:1",
    ];
    assert_eq!(findings(&evidence, EVAL), expected);
    assert_eq!(findings(&evidence, IDLE), NOTHING);
}

#[test]
fn malformed_and_unused_comments_suppress_nothing_and_are_reported() {
    let project = Project::empty();
    let comments = [
        "security.eval",
        "security.eval:",
        "security.evil: typo",
        "hygiene.var: another rule",
        "*: all",
    ];
    project.write(
        "a.js",
        comments.map(|comment| format!("eval(s); // lmp-allow {comment}\n")).concat(),
    );
    project.write("b.js", format!("const quoted = {:?}; eval(s);\n", ALLOW.trim()));
    let evidence = project.evaluate(&[]);
    let each_line: Vec<_> = (1..=comments.len()).map(|line| format!("new a.js:{line}")).collect();
    assert_eq!(findings(&evidence, IDLE), each_line);
    assert_eq!(findings(&evidence, EVAL), [&each_line[..], &["new b.js:1".into()]].concat());
}

#[test]
fn a_comment_left_behind_by_a_fix_is_reported_without_failing() {
    let evidence =
        edit(&[("a.js", &format!("{ALLOW}eval(s);"))], &[("a.js", &format!("{ALLOW}parse(s);"))]);
    assert_eq!(findings(&evidence, IDLE), ["new a.js:1"]);
    assert_eq!(evidence["state"], "pass");
}

#[test]
fn an_old_comment_holds_through_other_edits_and_moves() {
    let function = format!("function run(s) {{\n{ALLOW}eval(s);\n}}\n");
    assert_eq!(evals(&function, &format!("\n{function}")), ["suppressed a.js:4"]);
    assert_eq!(evals(&function, &function.replace("(s) {", "(s, t) {")), ["suppressed a.js:3"]);
    let evidence = edit(&[("a.js", &function)], &[("a.js", "keep();"), ("b.js", &function)]);
    assert_eq!(findings(&evidence, EVAL), ["suppressed b.js:3"]);
    assert_eq!(evals(&function, &function.replace(ALLOW, "")), ["new a.js:2"]);
}

#[test]
fn a_new_comment_on_a_required_rule_waits_for_approval() {
    let project = committed(&[("a.js", "")]);
    project.write(
        "a.js",
        format!("{ALLOW}eval(s);\n// lmp-allow hygiene.var: hoisted on purpose\nvar x;\n"),
    );
    let evidence = changed(&project);
    assert_eq!(findings(&evidence, EVAL), ["new a.js:2"]);
    assert_eq!(findings(&evidence, "hygiene.var"), ["suppressed a.js:4"]);
    assert_eq!(evidence["state"], "needs_revision");
    assert_eq!(evidence["findings"][0]["needsApproval"], true);
}

#[test]
fn an_old_comment_cannot_be_stretched_over_new_code() {
    let old = format!("{ALLOW}eval(a);\n");
    let passes = |before: &str, after: &str| {
        evals(before, after).iter().all(|found| !found.starts_with("new"))
    };
    assert!(!passes(&old, &format!("{old}{ALLOW}eval(b);\n")), "copied");
    assert!(!passes(&old, &format!("{ALLOW}eval(b);\neval(a);\n")), "displaced");
    assert!(!passes(&format!("{ALLOW}parse(a);\n"), &old), "planted earlier");
    assert!(
        !passes(&old, &format!("{ALLOW}if (ready) {{\n  eval(a);\n  eval(b);\n}}\n")),
        "widened"
    );
}

#[test]
fn a_comment_covers_what_a_person_approved_and_not_what_later_stands_there() {
    let (project, approver) = Project::adopted();
    project.write("src/sum.js", format!("{ALLOW}eval('1 + 1');\n"));
    project.approve(&fingerprints(&project.gate().exits(1).json(), "new")[0], &approver).exits(0);
    project.land();

    project.branch("later");
    project.edit("src/sum.js", "'1 + 1'", "request.body");
    let evidence = project.gate().exits(1).json();
    assert_eq!(findings(&evidence, EVAL), ["new src/sum.js:2"]);
    assert_eq!(evidence["findings"][0]["needsApproval"], true);
}

#[test]
fn a_comment_put_on_old_code_approves_nothing_either() {
    let commented = format!("{ALLOW}eval('2 * 3');\n");
    assert_eq!(evals("eval('2 * 3');\n", &commented), ["preexisting a.js:2"]);
    assert_eq!(evals(&commented, &commented.replace("'2 * 3'", "input")), ["new a.js:2"]);
}

#[test]
fn a_comment_on_a_doubtful_secret_does_not_cover_a_real_one() {
    let file =
        |value| format!("// lmp-allow security.secret: local\nconst password = '{value}';\n");
    let evidence = edit(&[("a.js", &file("sesame7open"))], &[("a.js", &file(&crate::token()))]);
    assert_eq!(findings(&evidence, "security.secret"), ["new a.js:2"]);
    assert_eq!(evidence["state"], "needs_revision");
}

#[test]
fn a_comment_moves_with_its_function_only_if_that_is_not_edited() {
    let function = format!(
        "export function render(request, options) {{\n  const code = TEMPLATE;\n  \
         prepare(options, request.locale, request.theme);\n  record(request.user, options.name, Date.now());\n  \
         {ALLOW}  return eval(code + options.suffix);\n}}\n"
    );
    let moved = |to: &str| {
        let before = format!("{function}export const other = 1;\n");
        let evidence =
            edit(&[("a.js", &before)], &[("a.js", &before.replace(&function, "")), ("b.js", to)]);
        findings(&evidence, EVAL)
    };
    assert_eq!(moved(&function), ["suppressed b.js:6"]);
    let edited = function.replace("TEMPLATE", "request.body");
    assert_eq!(moved(&edited), ["new b.js:6"]);
    assert_eq!(moved(&edited.replace("render", "show")), ["new b.js:6"]);
}
