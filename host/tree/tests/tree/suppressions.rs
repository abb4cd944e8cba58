//! `lmp-allow` comments.

use crate::parse;

fn covered(path: &str, code: &str) -> Vec<String> {
    let tree = parse(path, &code.replace('§', "lmp-allow a.b: why"));
    tree.suppressions()
        .iter()
        .map(|found| tree.source()[found.covers.range()].replace("lmp-allow a.b: why", "§"))
        .collect()
}

#[test]
fn a_comment_covers_the_same_statement_or_the_next() {
    for (path, code, expected) in [
        ("a.js", "a();\n// §\n// more\nb(\n1);\nc();", "b(\n1);"),
        ("a.js", "a(); b(); // §\nc();", "b();"),
        ("a.js", "/* § */ a(); b();", "a();"),
        ("a.js", "/**\n * Docs.\n * §\n */\nfunction f() {}\nb();", "function f() {}"),
        ("a.js", "a(\n  // §\n  b,\n);\nc();", "a(\n  // §\n  b,\n);"),
        ("a.js", "x = {\n  // §\n  a: b(),\n  c: d(),\n}", "a: b()"),
        ("a.js", "try { a() } catch {\n  // §\n}\nb()", "catch {\n  // §\n}"),
        ("a.js", "try { a() } catch { // §\n}\nb()", "catch { // §\n}"),
        ("a.js", "x = <p>\n  {/* § */}\n  <a />\n  <b />\n</p>", "<a />"),
        ("a.js", "function f() {\n  a();\n  // §\n}\nb();", "// §"),
        ("a.js", "a();\n// §", "// §"),
        ("a.rs", "// §\n#[inline]\nfn f() {}\nfn g() {}", "#[inline]\nfn f() {}"),
        ("a.rs", "#[inline]\n// §\nfn f() {}\nfn g() {}", "#[inline]\n// §\nfn f() {}"),
        (
            "a.rs",
            "fn f() {\n  a()\n    // §\n    .unwrap();\n  b();\n}",
            "a()\n    // §\n    .unwrap();",
        ),
        ("a.rs", "fn f() { match a {\n  A => b(), // §\n  B => c(),\n} }", "A => b()"),
        ("a.py", "def f():\n  # §\n  a()\n  b()", "a()"),
        ("a.py", "try: a()\nexcept E:  # §\n  pass\nb()", "except E:  # §\n  pass"),
        ("a.py", "a()  # noqa: S307  # §\nb()", "a()"),
        ("a.toml", "[a]\n# §\nb = 1\nc = 2", "b = 1"),
        ("a.json", "{\n  \"a\": 1, // §\n  \"b\": 2\n}", "\"a\": 1"),
        ("a.yaml", "a:\n  # §\n  b: 1\n  c: 2", "b: 1"),
        (".env", "# §\nA=1\nB=2", "A=1"),
        ("a.env", "A=1 # §\nB=2", "A=1 # §"),
    ] {
        assert_eq!(covered(path, code), [expected], "{code}");
    }
}

#[test]
fn only_a_comment_that_starts_with_the_word_counts() {
    assert!(covered("a.js", "x = '// §'; // see §\n// lmp-allowed a.b: why").is_empty());
    assert!(covered("a.md", "Write `// §` or §.").is_empty());
}

#[test]
fn a_malformed_comment_says_what_is_wrong() {
    let read = |comment: &str| parse("a.js", &format!("{comment}\na()")).suppressions().remove(0);
    let good = read("/* lmp-allow a.b-c: see http://x: it is safe */");
    assert_eq!(
        (&*good.rule, &*good.reason, good.problem),
        ("a.b-c", "see http://x: it is safe", None)
    );
    for (comment, problem) in [
        ("// lmp-allow", "no rule"),
        ("// lmp-allow: why", "no rule"),
        ("// lmp-allow a.b", "no reason"),
        ("/* lmp-allow a.b: */", "no reason"),
        ("// lmp-allow a.b, c.d: why", "exactly one"),
        ("// lmp-allow *: why", "exactly one"),
    ] {
        assert!(read(comment).problem.is_some_and(|found| found.contains(problem)), "{comment}");
    }
}
