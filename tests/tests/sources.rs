//! Source files as they really come: however saved, in any dialect, and at any size.

use lmp_tests::{Project, files_in_scope, findings};
use serde_json::{Value, json};

const EVAL: &str = "security.eval";

fn evaluate<T: AsRef<[u8]>>(files: &[(&str, T)]) -> Value {
    let project = Project::empty();
    for (path, content) in files {
        project.write(path, content);
    }
    project.evaluate(&[])
}

fn finding<'a>(evidence: &'a Value, rule: &str) -> &'a Value {
    let found =
        evidence["findings"].as_array().unwrap().iter().find(|found| found["ruleId"] == rule);
    found.unwrap_or_else(|| panic!("no {rule} in {evidence:#}"))
}

#[test]
fn only_a_shells_own_code_hands_a_script_to_another_language() {
    let evidence = evaluate(&[
        ("comment", "#!/usr/bin/env python3\n# exec sh \"$0\"\neval(s)\n"),
        ("string", "#!/usr/bin/env python3\n' exec sh $0 '\neval(s)\n"),
        ("shell", "#!/bin/sh\n# exec node \"$0\"\ntrue # exec node \"$0\"\n"),
    ]);
    assert_eq!(findings(&evidence, EVAL), ["new comment:3", "new string:3"]);
    let files = evidence["scope"]["files"].as_array().unwrap();
    let languages: Vec<_> = files.iter().map(|file| &file["language"]).collect();
    assert_eq!(languages, ["python", "shell", "python"]);
}

/// The same text as different editors save it.
fn savings(text: &str) -> [(&'static str, Vec<u8>); 5] {
    let (marked, windows) = (format!("\u{feff}{text}"), text.replace('\n', "\r\n"));
    let wide = |order: fn(u16) -> [u8; 2]| {
        format!("\u{feff}{windows}").encode_utf16().flat_map(order).collect()
    };
    [
        ("UTF-8 with BOM", marked.into_bytes()),
        ("CRLF", windows.clone().into_bytes()),
        ("no last line end", text.trim_end().into()),
        ("UTF-16 LE", wide(u16::to_le_bytes)),
        ("UTF-16 BE", wide(u16::to_be_bytes)),
    ]
}

#[test]
fn however_a_file_was_saved_it_has_the_findings_of_the_clean_one() {
    let clean = [
        ("a.ts", "#!/usr/bin/env node\nconst é = '🦀'; eval(`a\n${é}`);\nvar x: any;\n"),
        ("b.py", "#!/usr/bin/env python3\né = '🦀'; eval(\n    é)\n"),
        (
            "src/c.rs",
            "#!/usr/bin/env rust-script\nfn é(o: Option<u8>) {\n    o\n        .unwrap();\n}\n",
        ),
        ("package.json", "{\n  \"dependencies\": { \"zod\": \"4\" }\n}\n"),
        ("d.js", "import 'zod';\nimport 'invented';\n"),
    ];
    let expected = evaluate(&clean);
    assert_eq!(findings(&expected, EVAL), ["new a.ts:2", "new b.py:2"]);
    assert_eq!(findings(&expected, "errors.unwrap").len(), 1);
    assert_eq!(findings(&expected, "dependencies.undeclared"), ["new d.js:2"]);
    for (at, (how, _)) in savings("").iter().enumerate() {
        let saved = clean.map(|(path, text)| (path, savings(text)[at].1.clone()));
        assert_eq!(evaluate(&saved)["findings"], expected["findings"], "{how}");
    }
}

#[test]
fn a_python_coding_line_is_obeyed() {
    let text = |coding| format!("# coding: {coding}\nname = 'café'; eval(name + 'é')\n");
    let latin: Vec<u8> = text("latin-1").chars().map(|c| c as u8).collect();
    let expected = evaluate(&[("a.py", text("utf-8"))]);
    assert_eq!(findings(&expected, EVAL), ["new a.py:2"]);
    assert_eq!(evaluate(&[("a.py", latin)])["findings"], expected["findings"]);
}

#[test]
fn a_script_is_known_by_its_shebang() {
    let evidence = evaluate(&[
        ("bin/a", "#!/usr/bin/env node\neval(s);"),
        ("bin/b", "#!/usr/bin/python3\neval(s)"),
    ]);
    assert_eq!(findings(&evidence, EVAL), ["new bin/a:2", "new bin/b:2"]);
}

#[test]
fn however_a_policy_or_a_mind_was_saved_it_means_the_same() {
    let project = Project::empty();
    project.lmp(&["mind", "new", "../team"]).exits(0);
    let build = || {
        project.lmp(&["mind", "build", "../team", "--out", "../built", "--json"]).exits(0).json()["digest"].clone()
    };
    let sources = ["mind.toml", "guidance.md", "fixtures/team.no-fetch.case"]
        .map(|file| format!("../team/{file}"));
    let (texts, digest) = (sources.each_ref().map(|file| project.read(file)), build());

    project.write("a.js", "eval(s);").lmp(&["init"]).exits(0);
    let result = || project.evaluate(&[])["resultDigest"].clone();
    let (policy, expected) = (project.read(".lending-mind/config.toml"), result());
    for (at, (how, saved)) in savings(&policy).into_iter().enumerate() {
        project.write(".lending-mind/config.toml", saved);
        assert_eq!(result(), expected, "{how}");
        for (file, text) in sources.iter().zip(&texts) {
            project.write(file, &savings(text)[at].1);
        }
        assert_eq!(build(), digest, "{how}");
    }
}

#[test]
fn columns_count_code_points() {
    let project = Project::empty();
    project.write("a.js", "f(\"🦀\"); eval(s)");
    let evidence = project.evaluate(&[]);
    let found = finding(&evidence, EVAL);
    assert_eq!((&found["column"], &found["endColumn"]), (&json!(9), &json!(16)));

    let sarif = project.lmp(&["evaluate", "--format", "sarif"]).json();
    let run = &sarif["runs"][0];
    let column = &run["results"][0]["locations"][0]["physicalLocation"]["region"]["startColumn"];
    assert_eq!(column, if run["columnKind"] == "unicodeCodePoints" { 9 } else { 10 });
}

#[test]
fn dialects_and_recent_syntax_parse_with_no_settings() {
    let files = [
        ("a.js", "export const A = () => <><b>{1}</b></>;"),
        ("b.d.ts", "export const n: number;\nexport function f(): void;"),
        ("c.mts", "export const c = await load<number>();"),
        ("d.cts", "import fs = require('fs');\nexport = <number>fs.size;"),
        ("e.cjs", "if (done) return;\nwith (scope) { run(010); }"),
        ("f.tsx", "@sealed export class F { accessor x = <T,>(v: T) => <i>{v satisfies T}</i>; }"),
        (
            "g.mjs",
            "import data from './g.json' with { type: 'json' };\n{ using file = open(data); }",
        ),
        (
            "h.py",
            "type Pair[T] = tuple[T, T]\nmatch p:\n    case [x, *_] if (y := x): f'{d[\"k\"]!r:>{y}}'\n",
        ),
        ("i.pyi", "def f(x: int, /) -> int: ...\n"),
        (
            "src/j.rs",
            "#[unsafe(no_mangle)]\nfn f() { if let Some(x) = o && x > 1 { c\"x\"; } }\nunsafe extern \"C\" { pub safe fn g(); }",
        ),
        ("tsconfig.json", "{\n  // why\n  \"compilerOptions\": { /* so */ \"strict\": true, },\n}"),
        ("k.yaml", "a: &x [1]\n---\nb: !Ref c\n"),
        ("l.toml", "[a.b]\nc = { d = 1979-05-27 }\n"),
        ("m.js", ""),
    ];
    let evidence = evaluate(&files);
    assert_eq!(findings(&evidence, "lmp.syntax"), [""; 0]);
    let listed = evidence["scope"]["files"].as_array().unwrap();
    assert_eq!(listed.len(), files.len());
    for file in listed {
        assert_eq!(
            (&file["status"], &file["analysis"]),
            (&json!("checked"), &json!("tree")),
            "{file}"
        );
    }
}

#[test]
fn what_cannot_be_parsed_never_looks_clean() {
    let flow =
        evaluate(&[("a.js", "// @flow\nfunction f(x: ?number): string { return eval(x); }\n")]);
    assert_eq!(findings(&flow, EVAL), ["new a.js:2"]);

    let broken: [(&str, &[u8]); 5] = [
        ("a.js", b"eval(s);\0\xff\xfe"),
        ("b.py", b"print 'old'\n"),
        ("c.py", b"# coding: no-such\nx = '\xe9'\n"),
        ("d.ts", b"<<<<<<< HEAD\na();\n=======\nb();\n>>>>>>> main\n"),
        ("src/e.rs", b"fn f( {"),
    ];
    for file in broken {
        assert_eq!(evaluate(&[file])["state"], "needs_revision", "{}", file.0);
    }
}

#[test]
fn code_within_other_formats_is_judged_in_place() {
    let page = "<p>text</p>\n<script>\neval(s);\n</script>\n";
    let notebook =
        "{\"cells\": [{\"cell_type\": \"code\", \"source\": [\n\"%cd a\\n\",\n\"eval(s)\"]}]}";
    let files = [
        ("a.astro", page),
        ("a.html", page),
        ("a.ipynb", notebook),
        ("a.svelte", page),
        ("a.vue", page),
    ];
    let evidence = evaluate(&files);
    assert_eq!(findings(&evidence, EVAL), files.map(|(path, _)| format!("new {path}:3")));
    assert_eq!(files_in_scope(&evidence), files.map(|(path, _)| format!("checked {path}")));
    let message = evidence["findings"][2]["message"].as_str().unwrap();
    assert!(message.ends_with("(cell 1)"), "{message}");
}

#[test]
fn long_chains_are_checked() {
    let (sum, calls) = (" + a".repeat(20_000), ".f()".repeat(5_000));
    let evidence = evaluate(&[
        ("a.js", format!("x = eval(s){sum};\ny = eval(s){calls};")),
        ("b.py", format!("x = eval(s){sum}\n")),
        ("src/c.rs", format!("fn f() {{ let x = o.unwrap(){sum}; }}")),
    ]);
    assert_eq!(findings(&evidence, EVAL), ["new a.js:1", "new a.js:2", "new b.py:1"]);
    assert_eq!(findings(&evidence, "errors.unwrap"), ["new src/c.rs:1"]);
    assert_eq!(evidence["skippedChecks"], json!([]));
}

#[test]
fn endless_nesting_is_refused_file_by_file() {
    let nested =
        |open: &str, close: &str| format!("x = {}a{}", open.repeat(100_000), close.repeat(100_000));
    let in_rust = |open, close| format!("fn f() {{ {}; }}", nested(open, close));
    let files = [
        ("brackets.js", nested("[", "]")),
        ("prefix.ts", nested("!", "")),
        ("arrows.js", nested("a=>", "")),
        ("brackets.py", nested("(", ")")),
        ("prefix.py", nested("-", "")),
        ("src/brackets.rs", in_rust("(", ")")),
        ("src/closures.rs", in_rust("|| ", "")),
        ("ordinary.js", "eval(s);".to_owned()),
    ];
    let evidence = evaluate(&files);
    assert_eq!(evidence["state"], "evaluation_error");
    assert_eq!(finding(&evidence, EVAL)["path"], "ordinary.js");
    assert_eq!(
        evidence["errors"].as_array().unwrap().len(),
        files.len() - 1,
        "{:#}",
        evidence["errors"]
    );

    let data = evaluate(&[("deep.json", "[".repeat(100_000)), ("deep.yaml", "- ".repeat(100_000))]);
    assert_eq!(files_in_scope(&data), ["skipped deep.json", "skipped deep.yaml"]);
}

#[test]
fn a_long_line_is_searched_whole_and_only_its_excerpt_is_clipped() {
    let filler = "é".repeat(5_000);
    let evidence = evaluate(&[("a.js", format!("f('{filler}'); eval(s + '{filler}');"))]);
    let found = finding(&evidence, EVAL);
    assert_eq!(found["column"], 5_008);
    assert!(found["observed"].as_str().unwrap().starts_with("eval(s"));
    assert!(!evidence.to_string().contains(&filler[..1_000]));
}

#[test]
fn macro_arguments_are_read_and_opaque_ones_counted() {
    let source = "fn f() {\n    vec![o.unwrap()];\n    format!(\"{}\", vec![p.unwrap(); 2].len());\n    html! { <p>@@</p> };\n}\n";
    let evidence = evaluate(&[("src/a.rs", source)]);
    assert_eq!(findings(&evidence, "errors.unwrap"), ["new src/a.rs:2", "new src/a.rs:3"]);
    let note = evidence["scope"]["files"][0]["reason"].as_str().unwrap();
    assert!(note.contains("macro") && note.contains('1'), "{note}");
}
