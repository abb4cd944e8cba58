//! Shapes and items, from which findings are fingerprinted.

use lmp_tree::{Class, Tree};

use crate::{nodes, parse};

fn shape(path: &str, code: &str) -> Vec<u8> {
    let mut bytes = Vec::new();
    parse(path, code).write_shape(0, true, &mut bytes);
    bytes
}

fn first_function(code: &str, write: impl Fn(&Tree, u32, &mut Vec<u8>)) -> Vec<u8> {
    let (tree, mut bytes) = (parse("a.js", code), Vec::new());
    write(&tree, nodes(&tree, Class::Function)[0], &mut bytes);
    bytes
}

#[test]
fn formatters_change_no_shape() {
    for (path, before, after) in [
        ("a.js", "f( 'a',(b) ,) ;; // c\nnew D", "f(\"a\", b);\nnew D();"),
        ("a.js", "x = {'a': 0XAB, '1': 1.50, b: /c/ig}", "x = { a: 0xab, 1: 1.5, b: /c/gi };"),
        ("a.js", "a && (b && c); x => (x, y)", "a && b && c;\n(x) => (x, y);"),
        (
            "a.js",
            "<p a='\"'>one two <b>c</b> d</p>",
            "<p a=\"&quot;\">\n  one\n  two{\" \"}\n  <b>c</b>{\" \"}\n  d\n</p>;",
        ),
        (
            "a.ts",
            "type A = (B) | (C | D); type E = | F",
            "type A =\n  | B\n  | C\n  | D;\ntype E = F;",
        ),
        (
            "a.rs",
            "fn f() { match a { | A => { b } B => return, } }",
            "fn f() { match a { A => b, B => { return; } } }",
        ),
        (
            "a.rs",
            "fn f() { use b; use a; g(|| { c }, m!(a b,)) }",
            "fn f() { use a; use b; g(|| c, m![a b],) }",
        ),
        (
            "a.py",
            "def f():\n  ''' a\n  b '''\n  return (1E5, u'c',)",
            "def f():\n    \"\"\"a\n    b\"\"\"\n    return 1e5, \"c\"",
        ),
    ] {
        assert_eq!(shape(path, before), shape(path, after), "{before}");
    }
}

#[test]
fn different_code_has_different_shapes() {
    let long = "f(a);".repeat(200);
    let (long_b, long_c) = (format!("{{{long}b}}"), format!("{{{long}c}}"));
    let all = [
        "f(a)",
        "f('a')",
        "f(a, b)",
        "f(ab)",
        "f(a)(b)",
        "f(a(b))",
        "f?.(a)",
        "new f(a)",
        "f.a",
        "f[a]",
        "f['a']",
        "a + b * c",
        "(a + b) * c",
        "a - (b - c)",
        "a - b - c",
        "a && (b || c)",
        "(a && b) || c",
        "f('a b')",
        "f('a  b')",
        "x = {a: 1}",
        "x = {[a]: 1}",
        "var a",
        "let a",
        "if (a) b; c",
        "if (a) b; else c",
        "'a b'",
        "'a'; 'b'",
        &long_b,
        &long_c,
    ];
    let shapes: std::collections::HashSet<_> = all.iter().map(|code| shape("a.js", code)).collect();
    assert_eq!(shapes.len(), all.len());
}

#[test]
fn a_shape_is_the_same_whatever_was_written_before_it() {
    let code = format!("function f() {{ {} }}", "if (a) { g(b, c, d) }".repeat(100)).repeat(2);
    let (tree, mut bytes) = (parse("a.js", &code), Vec::new());
    for id in nodes(&tree, Class::Block) {
        tree.write_shape(id, id % 2 == 0, &mut Vec::new());
        tree.write_item_body(tree.enclosing_item(id).unwrap(), &mut Vec::new());
    }
    tree.write_shape(0, true, &mut bytes);
    assert_eq!(bytes, shape("a.js", &code));
}

#[test]
fn a_measured_function_is_its_name_and_a_moved_one_its_body() {
    let head = |code| first_function(code, |tree, id, out| tree.write_shape(id, false, out));
    assert_eq!(head("function f(a) { b }"), head("async function f(a, c) { d }"));
    assert_ne!(head("function f() {}"), head("function g() {}"));
    let body = |code| first_function(code, Tree::write_item_body);
    assert_eq!(body("function f(a) { b }"), body("export function g(a) { b }"));
    assert_ne!(body("function f(a) { b }"), body("function f(a) { c }"));
}

#[test]
fn anonymous_hashes_set_declared_names_aside() {
    let hash = |code| {
        let tree = parse("a.js", code);
        tree.shape_hash(nodes(&tree, Class::Block)[0], true)
    };
    let original = hash("function f(a) { const b = a.a; return f(b) }");
    assert_eq!(original, hash("function g(x) { const y = x.a; return g(y) }"));
    assert_ne!(original, hash("function f(a) { const b = a.c; return f(b) }"));
    assert_ne!(original, hash("function f(a) { const b = a.a; return f(a) }"));
    assert_ne!(original, hash("function f(a) { const b = a.a; return other(b) }"));
}

#[test]
fn item_paths_name_what_encloses_a_node() {
    for (path, code, expected) in [
        ("a.ts", "namespace N { class K { m() { const v = [1].map(() => here) } } }", "N.K.m"),
        ("a.js", "export const f = () => here", "f"),
        ("a.js", "export const table = wrap({ g() { here } })", "table.g"),
        ("a.rs", "mod m { impl<T> Tr for &a::K<T> { fn f() { here } } }", "m.K.f"),
        ("a.py", "class K:\n def f(self): here", "K.f"),
        ("a.toml", "[a.b]\nc = 'here'", "a.b.c"),
        ("a.js", "here", ""),
    ] {
        let (tree, at) = (parse(path, code), code.find("here").unwrap());
        assert_eq!(tree.item_path(tree.covering((at..at + 4).into())).join("."), expected);
    }
}
