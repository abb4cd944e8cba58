//! The layout that `docs/trees.md` promises, in each language.

use lmp_tree::{Class, Field, Flags, Kind, Tree};

use crate::{comments, nodes, parse, text, texts, values};

fn fields(tree: &Tree, id: u32) -> Vec<Field> {
    tree.children(id).map(|child| tree.node(child).field()).collect()
}

fn flagged(tree: &Tree, class: Class, flag: Flags) -> Vec<&str> {
    let ids = nodes(tree, class).into_iter().filter(|&id| tree.node(id).has(flag));
    ids.map(|id| tree.value(id).unwrap_or(text(tree, id))).collect()
}

#[test]
fn one_function_has_the_same_classes_in_every_language() {
    for (path, code) in [
        (
            "a.ts",
            "function f(a: T, b) { for (x of a) { if (x && b) { o.g(1) } else if (c) { return } else { break } } }",
        ),
        (
            "a.rs",
            "fn f(a: T, b: U) { for x in a { if x && b { o.g(1); } else if c { return } else { break } } }",
        ),
        (
            "a.py",
            "def f(a: T, b):\n for x in a:\n  if x and b: o.g(1)\n  elif c: return\n  else: break",
        ),
    ] {
        use Class as C;
        let tree = parse(path, code);
        let wanted = [
            C::Function,
            C::Parameter,
            C::Loop,
            C::Branch,
            C::Logical,
            C::Call,
            C::Member,
            C::Number,
            C::Return,
            C::Jump,
        ];
        let found: Vec<Class> = tree
            .find(0, &wanted.map(|class| class.0))
            .iter()
            .map(|&id| tree.node(id).class())
            .collect();
        assert_eq!(
            found,
            [
                C::Function,
                C::Parameter,
                C::Parameter,
                C::Loop,
                C::Branch,
                C::Logical,
                C::Call,
                C::Member,
                C::Number,
                C::Branch,
                C::Return,
                C::Jump
            ]
        );
        let first = |class| fields(&tree, nodes(&tree, class)[0]);
        assert_eq!(
            first(C::Function),
            [Field::Name, Field::Parameter, Field::Parameter, Field::Body]
        );
        assert_eq!(first(C::Parameter), [Field::Name, Field::Type]);
        assert_eq!(first(C::Loop), [Field::Left, Field::Right, Field::Body]);
        assert_eq!(first(C::Branch), [Field::Condition, Field::Then, Field::Else]);
        assert_eq!(first(C::Call), [Field::Callee, Field::Argument]);
        assert_eq!(first(C::Member), [Field::Object, Field::Property]);
        assert_eq!((values(&tree, C::Function), values(&tree, C::Call)), (vec!["f"], vec!["g"]));
        assert_eq!(texts(&tree, C::Function), [code]);
        assert_eq!(flagged(&tree, C::Branch, Flags::ELSE_IF).len(), 1);
    }
}

#[test]
fn the_outline_shows_every_part_of_a_node() {
    let expected = "\
File (Program)  1:1-1:13
  Item: Statement (ExpressionStatement)  1:1-1:13
    Value: Call (CallExpression) \"b\"  1:1-1:13
      Callee: Member (MemberExpression) \"b\" +optional  1:1-1:5
        Object: Identifier \"a\"  1:1-1:2
        Shortcut (ShortCircuit)  1:2-1:2
        Property: Identifier \"b\"  1:4-1:5
      Argument: String (Literal) \"\\u{1b}\"  1:6-1:12
";
    assert_eq!(parse("a.js", r"a?.b('\x1b')").outline(true).to_string(), expected);
}

#[test]
fn literals_are_decoded() {
    let tree = parse("a.js", r"['a\n', `b`, `c${d}\x65`, 0x10, 1_000, 1.50, 10n, \u0065val]");
    assert_eq!(values(&tree, Class::String), ["a\n", "b"]);
    assert_eq!(values(&tree, Class::Text), ["c", "e"]);
    assert_eq!(values(&tree, Class::Number), ["16", "1000", "1.5", "10"]);
    assert_eq!(values(&tree, Class::Identifier), ["d", "eval"]);
    let tree = parse("a.rs", r##"const r#fn: T = ("a\n", r#"b"#, b"c", 'é', 0x10_u8, 1.5f32);"##);
    assert_eq!(values(&tree, Class::String), ["a\n", "b", "c", "é"]);
    assert_eq!(values(&tree, Class::Number), ["16", "1.5"]);
    assert_eq!(values(&tree, Class::Binding), ["fn"]);
    let tree = parse("a.py", r"['a\n' 'b', b'c', f'd' 'e', 'f' f'{g:>{h}}i', 0x10, True, ｅval]");
    assert_eq!(values(&tree, Class::String), ["a\nb", "c", "de"]);
    assert_eq!(values(&tree, Class::Text), ["f", "i"]);
    assert_eq!(values(&tree, Class::Identifier), ["g", "h", "eval"]);
    assert_eq!(
        (values(&tree, Class::Number), values(&tree, Class::Boolean)),
        (vec!["16"], vec!["true"])
    );
}

#[test]
fn unnamed_functions_take_their_holders_names() {
    let tree = parse(
        "a.js",
        "const a = () => {}; x.b = function () {}; ({c() {}, d: () => {}}); class K { #e = () => {} }; f(() => {})",
    );
    assert_eq!(values(&tree, Class::Function), ["a", "b", "c", "d", "#e", "-"]);
    assert_eq!(values(&parse("a.py", "a = lambda: 1"), Class::Function), ["a"]);
    assert_eq!(values(&parse("a.rs", "fn f() { let a = || 1; }"), Class::Function), ["f", "a"]);
}

#[test]
fn imports_name_their_modules() {
    let tree = parse(
        "a.ts",
        "import a, {b as c, type D} from 'm'; import type E from 'n'; export * from 'o';
        export {f} from 'p'; import g = require('q'); import('r'); import(s); let t: import('u').V",
    );
    assert_eq!(values(&tree, Class::Import), ["m", "n", "o", "p", "q", "r", "-", "u"]);
    assert_eq!(values(&tree, Class::ImportedName), ["default", "b", "D", "default", "f"]);
    assert_eq!(flagged(&tree, Class::Import, Flags::TYPE_ONLY), ["n", "u"]);
    let tree = parse("a.rs", "use a::{self, b, c::{d as e, *}}; extern crate f as g;");
    assert_eq!(values(&tree, Class::Import), ["a", "a::b", "a::c::d", "a::c::*", "f"]);
    assert_eq!(values(&tree, Class::Identifier), ["a", "b", "e", "g"]);
    let tree = parse(
        "a.py",
        "import a.b, c as d\nif TYPE_CHECKING:\n from ..e import f as g\nfrom . import *",
    );
    assert_eq!(values(&tree, Class::Import), ["a.b", "c", "..e", "."]);
    assert_eq!(values(&tree, Class::ImportedName), ["f", "*"]);
    assert_eq!(flagged(&tree, Class::Import, Flags::TYPE_ONLY), ["..e"]);
}

#[test]
fn implicit_branches_are_marked() {
    assert_eq!(
        nodes(&parse("a.js", "function f(a = 1, {b = 2}) { a ||= b?.c?.() }"), Class::Shortcut)
            .len(),
        5
    );
    assert_eq!(
        nodes(&parse("a.rs", "fn f() { let A(a) = b()? else { return }; }"), Class::Shortcut).len(),
        2
    );
    assert_eq!(texts(&parse("a.py", "a or b or c"), Class::Logical), ["a or b or c", "a or b"]);
    let tree = parse("a.rs", "fn f() { match a { None => 1, b if b > 1 => 2, _ => 3 } }");
    assert_eq!(flagged(&tree, Class::Case, Flags::DEFAULT), ["_ => 3"]);
    assert_eq!(texts(&tree, Class::Conditional), ["if b > 1"]);
}

#[test]
fn async_code_ends_at_the_next_function() {
    for (path, code) in [
        ("a.js", "async function f() { a(); () => b(); async () => c() }; d()"),
        ("a.rs", "async fn f() { a(); || b(); } fn g() { async { c() }; d() }"),
        ("a.py", "@d()\nasync def f():\n a(lambda: b())\n c()"),
    ] {
        assert_eq!(flagged(&parse(path, code), Class::Call, Flags::IN_ASYNC), ["a", "c"], "{path}");
    }
}

#[test]
fn exports_and_receivers_are_flagged() {
    let exported =
        |path, code| flagged(&parse(path, code), Class::Function, Flags::EXPORTED).join(" ");
    assert_eq!(
        exported(
            "a.js",
            "export function a() { function b() {} }; export const c = () => {}; function d() {}"
        ),
        "a c"
    );
    assert_eq!(
        exported("a.rs", "pub fn a() {} pub(crate) fn b() {} impl T { pub fn c() {} }"),
        "a c"
    );
    assert_eq!(
        exported("a.py", "def a():\n def b(): pass\ndef _d(): pass\nclass K:\n def c(self): pass"),
        "a c"
    );
    let tree = parse("a.py", "class K:\n def a(self, b): pass\n @staticmethod\n def c(d): pass");
    assert_eq!(flagged(&tree, Class::Parameter, Flags::RECEIVER), ["self"]);
}

#[test]
fn rust_spans_take_in_every_token() {
    let items = [
        "#[inline] pub(crate) const unsafe fn f<T>(&mut self) -> ::a::B<T> where T: C { (1 + 2) * 3 }",
        "pub struct S(pub [u8; 4]);",
        "unsafe impl<T> A for B<T> {}",
        "pub use a::{b, c};",
        "m!(a);",
    ];
    let tree = parse("a.rs", &items.map(|item| format!("/// Döcs.\n{item}\n")).concat());
    assert_eq!(tree.children(0).map(|id| text(&tree, id)).collect::<Vec<_>>(), items);
    assert_eq!(texts(&tree, Class::Binary), ["(1 + 2) * 3", "1 + 2"]);
    assert!(texts(&tree, Class::Type).contains(&"::a::B<T>"));
}

#[test]
fn rust_comments_are_recovered() {
    let tree = parse(
        "a.rs",
        "//! a\nfn f<'b>() { /* c /* d */ */ g(\"// e\", r#\"\"/*\"#, '\"'); m!(/** f */); } // g",
    );
    assert_eq!(comments(&tree), ["//! a", "/* c /* d */ */", "/** f */", "// g"]);
}

#[test]
fn macro_arguments_are_parsed_where_they_are_expressions() {
    for (call, opaque) in [
        ("vec![o.unwrap()]", 0),
        ("vec![o.unwrap(); 3]", 0),
        ("println!(\"{a}\", a = format!(\"{}\", o.unwrap()))", 0),
        ("assert!(matches!(o.unwrap(), Some(ref a @ 1..) | None if a > 1))", 0),
        ("thread_local! { static A: u8 = o.unwrap(); }", 0),
        ("json!({ \"a\": [o.unwrap()], \"b\": null })", 1),
        ("info!(id = %o.unwrap(), \"text\")", 1),
        ("select! { a = b() => { o.unwrap() } c = d() => {} }", 1),
        ("lazy_static! { static ref A: T = o.unwrap(); }", 1),
    ] {
        let tree = parse("a.rs", &format!("fn f() {{ {call} }}"));
        assert!(texts(&tree, Class::Call).contains(&"o.unwrap()"), "{call}");
        assert_eq!(tree.opaque_macros(), opaque, "{call}");
    }
}

#[test]
fn attributes_are_not_calls_in_rust() {
    let tree = parse(
        "a.rs",
        "#[tokio::main(flavor = \"a\")] #[allow(clippy::b)] #[unsafe(no_mangle)] #[path = \"c\"] fn f() {}",
    );
    assert_eq!(values(&tree, Class::Attribute), ["main", "allow", "no_mangle", "path"]);
    assert_eq!(flagged(&tree, Class::Attribute, Flags::UNSAFE), ["no_mangle"]);
    assert_eq!(tree.node(nodes(&tree, Class::Attribute)[0] + 1).kind(), Kind::MetaList);
    assert!(nodes(&tree, Class::Call).is_empty());
}
