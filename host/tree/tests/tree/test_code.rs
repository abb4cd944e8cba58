//! What counts as test code.

use lmp_tree::{Class, Flags, is_test_path, rust_parents, test_modules};

use crate::{nodes, parse};

fn test_calls(path: &str, code: &str) -> String {
    let tree = parse(path, code);
    let calls = nodes(&tree, Class::Call).into_iter().filter(|&id| tree.node(id).has(Flags::TEST));
    calls.filter_map(|id| tree.value(id)).collect()
}

#[test]
fn paths_follow_each_languages_conventions() {
    for path in [
        "tests/io.rs",
        "a/__tests__/b.js",
        "a.test.tsx",
        "a.spec.mjs",
        "test_a.py",
        "a_test.py",
        "conftest.py",
        "src/tests.rs",
    ] {
        assert!(is_test_path(path), "{path}");
    }
    for path in [
        "src/latest.rs",
        "contest/a.js",
        "attest.py",
        "src/test.rs",
        "spec.ts",
        "a.spec.json",
        "testing.py",
        "src/main/java/shop/test/Probe.java",
        "internal/spec/schema.go",
        "app/test/page.tsx",
        "pages/api/test.ts",
        "src/routes/spec/+page.svelte",
    ] {
        assert!(!is_test_path(path), "{path}");
    }
}

#[test]
fn attributes_and_conventions_mark_parts_of_a_file() {
    let rust = "#[test] fn f() { a() } #[tokio::test] async fn g() { b() } fn h() { x(); #[cfg(test)] c(); x() }
        #[cfg(all(unix, test))] mod m { fn f() { d() } } #[cfg(not(test))] fn i() { x() }
        #[cfg(any(test, unix))] fn j() { x() } #[cfg(feature = \"test\")] fn k() { x() } #[cfg_attr(test, a)] fn l() { x() }";
    assert_eq!(test_calls("a.rs", rust), "abcd");
    assert!(parse("a.rs", "#![cfg(test)]").is_test());
    assert_eq!(test_calls("a.py", "class T(unittest.TestCase):\n def f(self): a()\nx()"), "a");
    assert_eq!(test_calls("a.ts", "x(); if (import.meta.vitest) { a() } x()"), "a");
}

#[test]
fn a_module_declared_for_tests_makes_its_files_test_code() {
    let code = "mod real; #[cfg(test)] mod checks; #[cfg(test)] mod inline {}";
    assert_eq!(test_modules("src/lib.rs", code), ["src/checks.rs", "src/checks/"]);
    assert_eq!(test_modules("src/net.rs", code), ["src/net/checks.rs", "src/net/checks/"]);
    assert_eq!(test_modules("lib.rs", "#[cfg(test)] mod a { mod b; }"), ["a/b.rs", "a/b/"]);
    assert_eq!(
        test_modules("src/a/b.rs", "#[cfg(test)] #[path = \"../c.rs\"] mod d;"),
        ["src/c.rs"]
    );
    assert!(test_modules("src/lib.rs", "// #[cfg(test)]\nmod real;").is_empty());
}

#[test]
fn parents_stop_at_the_crates_source_folder() {
    let expected = [
        "k/src/a/lib.rs",
        "k/src/a/main.rs",
        "k/src/a.rs",
        "k/src/mod.rs",
        "k/src/lib.rs",
        "k/src/main.rs",
    ];
    assert_eq!(rust_parents("k/src/a/mod.rs"), expected);
}
