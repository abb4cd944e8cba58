//! Files that are not quite the language that their names say.

use lmp_tree::{Class, Flags, ParseError, classify, is_test_path};

use crate::{calls, nodes, parse, try_parse, values};

#[test]
fn the_code_in_a_dialect_is_read_in_place() {
    for (path, text, expected) in [
        ("a.js", "function f(a: ?string, b: {| +c: List<*> |}): ?T {\nrun(a) }", "run 2:1"),
        ("a.js", "import typeof A from 'a'; opaque type B = { a: 1, ... };\nrun()", "run 2:1"),
        ("a.js", "f = <T>(a: T) => a; g = <T: A>(a: T) =>\nrun(a)", "run 2:1"),
        ("a.js", "export a from 'a'; class B { static +c: D }\nrun()", "run 2:1"),
        ("a.js", "class A { f(@Param b) {\nrun(b) } }", "run 2:1"),
        ("a.js", "// é\n.pragma library\n.import \"b.js\" as B\nrun()", "run 4:1"),
        ("a.js", "---\ntitle: é (\n---\nrun()", "run 4:1"),
        ("a.js", "function (doc) {\nrun(doc) };", "run 2:1"),
        ("a.js", "{ \"a\": 1, \"b\":\nrun() }", "run 2:1"),
        ("a.rs", "#!/usr/bin/env cargo\n---\n[dependencies]\n---\nfn main() { run() }", "run 5:13"),
        ("table.rs", "&[(1,\nrun())]", "run 2:1"),
        ("a.py", "# %%\n%load_ext é \\\n it's\nif a:\n  %cd b\nlen?\nrun()", "run 7:1"),
        ("a.py", "# In[1]:\n%timeit -n 3 run()", "run 2:14"),
        ("a.py", "# %%\n%%time\nb = (1\n%run())", "run 4:2"),
    ] {
        let tree = parse(path, text);
        assert_eq!((calls(&tree), tree.unread()), (vec![expected.to_owned()], None), "{text}");
    }
}

#[test]
fn what_is_passed_over_is_said() {
    for (path, text, reason) in [
        ("a.js", "// @flow\nexport hook useCart(a: T) { run((a: any)) }", "only Flow"),
        (
            "a.js",
            "/* @flow */ type F = (List<A>, string => B) => void; f = <T: {...U}>(a: T) => run(a)",
            "only Flow",
        ),
        ("a.js", "a = (b: any); run((c.d: E))", "only Flow"),
        ("a.py", "# %%\nnames = !ls (\nrun()", "shell command"),
        ("a.py", "# %%\n%%sql\nselect (\n# %%\nrun()", "`sql`"),
        ("a.js", "---\n---\n{% if a %}run({{ b | json }}){% endif %}", "tag"),
        ("{{name}}/a.py", "import {{ name }}\nrun()", "tag"),
    ] {
        let tree = parse(path, text);
        assert_eq!(values(&tree, Class::Call), ["run"], "{text}");
        assert!(tree.unread().is_some_and(|unread| unread.contains(reason)), "{text}");
    }
}

#[test]
fn flow_that_is_past_repair_still_shows_its_calls() {
    let foreign = "declare hook useA((B) => C, D): E;\n".repeat(300);
    let tree = parse(
        "a.js",
        &format!("// @flow\n{foreign}const go = eval;\nlet a: (?B, C<D>) => E = go(\ns);"),
    );
    assert!(calls(&tree).contains(&"eval 303:26".to_owned()), "{:?}", calls(&tree).last());
    assert!(tree.unread().unwrap().contains("Flow"));
}

#[test]
fn broken_code_is_not_excused_by_looking_like_a_dialect() {
    for (path, text) in [
        ("a.js", "// @flow\nfunction f() {"),
        ("a.js", "let a = = 1 // @flow"),
        ("a.js", "// @flow\n<<<<<<< HEAD\na()\n=======\nb()\n>>>>>>> main"),
        ("a.js", "function f(a: string) {\nreturn a + ; }"),
        ("a.js", "run(a: 1)"),
        ("a.js", "a) + (b"),
        ("a.js", "run();\n.pragma library"),
        ("a.js", "---\n---\nlet = = 1"),
        ("a.py", "%matplotlib inline"),
        ("a.py", "# %%\n%cd a\ndef f("),
        ("a.py", "import {{ name }}"),
        ("templates/a.py", "a = '{{ b }}'\ndef f(: pass"),
        ("src/lib.rs", "[1, 2]"),
    ] {
        assert!(matches!(try_parse(path, text), Err(ParseError::Syntax { .. })), "{text}");
    }
}

#[test]
fn only_templates_and_input_for_tests_may_be_broken() {
    let is_skipped = |path: &str| {
        let outcome =
            lmp_tree::parse(path, classify(path), "{{ a }} = = (".into(), is_test_path(path));
        matches!(outcome.unwrap_err().error, ParseError::Unsupported(_))
    };
    for path in [
        "{{a}}/b.py",
        "templates/a.ts",
        "test/__fixtures__/a.js",
        "tests/data/a.py",
        "fixtures/a.rs",
        "tests/ui/a.rs",
    ] {
        assert!(is_skipped(path), "{path}");
    }
    for path in ["src/fixtures/a.js", "tests/helper.py", "tests/fixtures/test_a.py", "data/a.py"] {
        assert!(!is_skipped(path), "{path}");
    }
}

#[test]
fn the_body_of_a_macro_is_code() {
    for body in [
        "unsafe { $a.get() }",
        "$(let $b = unsafe { $a.get($($c),*) };)*",
        "impl $($t)* { x unsafe { $a.get() } }",
    ] {
        let tree = parse("a.rs", &format!("macro_rules! m {{ ($a:expr) => {{ {body} }} }}"));
        let blocks =
            nodes(&tree, Class::Block).into_iter().filter(|&id| tree.node(id).has(Flags::UNSAFE));
        assert_eq!(blocks.count(), 1, "{body}");
    }
}
