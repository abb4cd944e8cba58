//! Go, Java, C#, the shell and SQL.

mod csharp;
mod go;
mod hostile;
mod java;
mod shell;
mod sql;

use lmp_tree::{Class, Field, Flags, NodeId, Tree};

use crate::{nodes, parse, text};

/// Parses what the grammar must read whole.
#[track_caller]
fn read(path: &str, code: &str) -> Tree {
    let tree = parse(path, code);
    assert_eq!(tree.unread(), None, "{code}");
    tree
}

/// `Class:value(Field=child …)`, with names and literals as their values alone.
fn sketch(tree: &Tree, id: NodeId) -> String {
    let (node, value) = (tree.node(id), tree.value(id));
    let children: Vec<String> = tree
        .children(id)
        .map(|child| match tree.node(child).field() {
            Field::Item | Field::None => sketch(tree, child),
            field => format!("{field:?}={}", sketch(tree, child)),
        })
        .collect();
    let head = match (node.class(), value) {
        (Class::String | Class::Text, Some(value)) => format!("{value:?}"),
        (Class::Identifier | Class::Number | Class::Boolean, Some(value)) => value.to_owned(),
        (Class::Type, Some(value)) if children.len() == 1 => return format!("<{value}>"),
        (Class::Other, Some(value)) if children.is_empty() => value.to_owned(),
        (Class::Other, value) => format!("{:?}{}", node.kind(), value.unwrap_or_default()),
        (class, Some(value)) => format!("{class:?}:{value}"),
        (class, None) => format!("{class:?}"),
    };
    if children.is_empty() { head } else { format!("{head}({})", children.join(" ")) }
}

/// Checks the first node of a class in each piece of code, which stands for `…` in the frame.
#[track_caller]
fn check(path: &str, frame: &str, cases: &[(&str, Class, &str)]) {
    let wrong = cases.iter().filter_map(|&(code, class, expected)| {
        let tree = read(path, &frame.replace('…', code));
        let start = frame.find('…').unwrap() as u32;
        let first = nodes(&tree, class).into_iter().find(|&id| tree.span(id).start >= start);
        let found = first.map(|id| sketch(&tree, id)).unwrap_or_default();
        (found != expected).then(|| format!("{code}\n  is   {found}\n  want {expected}"))
    });
    let wrong: Vec<String> = wrong.collect();
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

/// What each call with the one argument `s` resolves to.
fn targets(tree: &Tree) -> Vec<String> {
    let calls = nodes(tree, Class::Call).into_iter().filter(|&id| text(tree, id).ends_with("(s)"));
    calls.map(|id| tree.resolve(id)).map(|to| format!("{:?} {}", to.origin, to.name)).collect()
}

fn flagged(tree: &Tree, class: Class, flag: Flags) -> Vec<&str> {
    let ids = nodes(tree, class).into_iter().filter(|&id| tree.node(id).has(flag));
    ids.map(|id| tree.value(id).unwrap_or("-")).collect()
}

#[test]
fn one_function_has_the_classes_that_it_has_in_typescript() {
    use Class as C;
    let wanted = [C::Function, C::Parameter, C::Loop, C::Branch, C::Logical, C::Call, C::Member];
    let wanted = [&wanted[..], &[C::Number, C::Return, C::Jump]].concat();
    let classes = |path, code: &str| {
        let tree = read(path, code);
        let found = tree.find(0, &wanted.iter().map(|class| class.0).collect::<Vec<_>>());
        let described = |&id: &NodeId| (tree.node(id).class(), tree.node(id).has(Flags::ELSE_IF));
        found.iter().map(described).collect::<Vec<_>>()
    };
    let body = "{ if (x && b) { o.g(1); } else if (c) { return; } else { break; } }";
    let expected = classes("a.ts", &format!("function f(a: T, b: U) {{ for (x of a) {body} }}"));
    for (path, code) in [
        ("a.go", format!("package p\nfunc f(a T, b U) {{ for x := range a {body} }}\n")),
        ("A.java", format!("class A {{ void f(T a, U b) {{ for (T x : a) {body} }} }}")),
        ("A.cs", format!("class A {{ void f(T a, U b) {{ foreach (T x in a) {body} }} }}")),
    ] {
        assert_eq!(classes(path, &code), expected, "{path}");
    }
}

#[test]
fn a_suppression_covers_the_next_statement_or_its_own() {
    for (path, code, covered) in [
        ("a.go", "package p\nfunc f() {\n// lmp-allow a.b: why\n_ = g()\nh()\n}\n", "_ = g()"),
        ("a.go", "package p\n// lmp-allow a.b: why\ntype T struct{}\n", "type T struct{}"),
        ("A.java", "class A { void f() {\ng(); // lmp-allow a.b: why\nh(); } }", "g();"),
        ("A.cs", "class A {\n// lmp-allow a.b: why\n[X] int a = 1;\nint b; }", "[X] int a = 1;"),
        ("a.sh", "# lmp-allow a.b: why\neval \"$x\" > f\nls\n", "eval \"$x\" > f"),
        ("a.sql", "-- lmp-allow a.b: why\nDROP TABLE a;\nDROP TABLE b;\n", "DROP TABLE a;"),
        ("a.sql", "DROP TABLE a; -- lmp-allow a.b: why\nDROP TABLE b;\n", "DROP TABLE a;"),
    ] {
        let found = read(path, code).suppressions();
        let found: Vec<&str> = found.iter().map(|it| &code[it.covers.range()]).collect();
        assert_eq!(found, [covered], "{path}");
    }
}

#[test]
fn layout_changes_no_shape_and_an_edit_does() {
    for (path, code, reformatted, edited) in [
        (
            "a.go",
            "package p\nvar a = f(16, \"b\")\n",
            "package p\n\nvar a = f(\n0x10, // c\n`b`,\n)\n",
            "package p\nvar a = f(17, \"b\")\n",
        ),
        (
            "A.java",
            "class A { int a = (b + 1000); }",
            "class A {\n  int a = b /* c */ + 1_000;\n}",
            "class A { int a = b - 1000; }",
        ),
        ("A.cs", "var a = \"b\\\\c\";", "var a =\n  @\"b\\c\";", "var a = \"b/c\";"),
        ("a.sh", "rm -f 'a b'", "rm \\\n  -f \"a b\"", "rm -f a b"),
        ("a.sql", "drop table a;", "DROP\n  TABLE \"a\" -- c\n", "drop table b;"),
    ] {
        let shape = |code| read(path, code).shape_hash(0, false);
        assert_eq!(shape(code), shape(reformatted), "{path}");
        assert_ne!(shape(code), shape(edited), "{path}");
    }
}

#[test]
fn what_a_grammar_lacks_is_a_gap_and_the_rest_is_read() {
    for (path, code) in [
        ("a.go", "package p\nfunc f() {\n  x := a ?? b\n}\nfunc g() { after() }\n"),
        ("A.java", "class A {\n  void f() {\n int x = a ?: b; }\n void g() { after(); } }"),
        ("A.cs", "class A {\n  void f() {\n int x = a <|> b; }\n void g() { after(); } }"),
        ("a.sh", "ls\nls\necho )\nafter\n"),
    ] {
        let tree = parse(path, code);
        assert!(tree.unread().is_some_and(|note| note.contains("line 3")), "{:?}", tree.unread());
        assert!(crate::values(&tree, Class::Call).contains(&"after"), "{path}");
    }
}

#[test]
fn test_files_are_known_by_their_runners_conventions() {
    for (path, expected) in [
        ("api/user_test.go", true),
        ("api/latest.go", false),
        ("app/src/integrationTest/java/Seed.java", true),
        ("app/UserIT.java", true),
        ("app/src/main/java/AbTest.java", false),
        ("app/src/main/java/exam/test/Paper.java", false),
        ("Shop.UnitTests/Seed.cs", true),
        ("Shop/CartTests.cs", true),
        ("Shop/Contests/Prize.cs", false),
        ("ci/deploy.bats", true),
        ("ci/deploy_test.sh", true),
        ("ci/test.sh", false),
    ] {
        assert_eq!(lmp_tree::is_test_path(path), expected, "{path}");
    }
}
