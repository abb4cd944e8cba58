//! No input kills the process, whatever stack its thread has.

use lmp_tree::limits::MAX_RUST_TOKENS;
use lmp_tree::{Class, Limit, ParseError, Span, Tree};

use crate::{nodes, parse, try_parse};

/// A file, a prefix, what is repeated before and after a middle, and a suffix.
type Nest = (&'static str, [&'static str; 5]);

/// Nesting that needs no bracket, so only the stack limits it.
#[rustfmt::skip]
const CHAINS: &[Nest] = &[
    ("a.js", ["", "!", "a", "", ""]), ("a.js", ["", "a=>", "a", "", ""]),
    ("a.js", ["", "a=", "a", "", ""]), ("a.js", ["", "a?b:", "a", "", ""]),
    ("a.js", ["", "a**", "a", "", ""]), ("a.js", ["", "new ", "a", "", ""]),
    ("a.js", ["", "async a=>", "a", "", ""]), ("a.js", ["", "()=>", "a", "", ""]),
    ("a.js", ["function*f(){", "yield ", "a", "", "}"]), ("a.js", ["", "await ", "a", "", ""]),
    ("a.js", ["", "if(a)b;else ", "c", "", ""]), ("a.js", ["", "if(a)b,c;/**/else ", "c", "", ""]),
    ("a.js", ["", "do ", "a;", "while(a);", ""]), ("a.js", ["", "l:", "a", "", ""]),
    ("a.js", ["", "for(;;)", "a", "", ""]), ("a.js", ["x=", "class extends ", "a", "{}", ""]),
    ("a.js", ["", "new\u{a0}", "a", "", ""]), ("a.js", ["", "@", "a", "", " class A{}"]),
    ("a.js", ["a", "", "", ".b()", ""]), ("a.js", ["a", "", "", "``", ""]),
    ("a.js", ["", "<a>", "", "</a>", ""]), ("a.js", ["", "<a b=", "'c'", "/>", ""]),
    ("a.ts", ["let a:", "keyof ", "T", "", ""]), ("a.ts", ["let a:", "()=>", "T", "", ""]),
    ("a.ts", ["let a:T", "", "", "[]", ""]), ("a.ts", ["a", "", "", "!", ""]),
    ("a.ts", ["type A=", "A extends B?C:", "T", "", ""]), ("a.ts", ["namespace a", "", "", ".a", "{}"]),
    ("a.ts", ["let a:", "A<B,", "T", ">", ""]), ("a.ts", ["", "<T>", "a", "", ""]),
    ("a.ts", ["", "declare ", "let a", "", ""]), ("a.ts", ["", "export ", "let a", "", ""]),
    ("a.rs", ["fn f(){", "||", "a", "", "}"]), ("a.rs", ["fn f(){", "|a,b|", "a", "", "}"]),
    ("a.rs", ["fn f(){", "!", "a", "", "}"]), ("a.rs", ["fn f(){", "&", "a", "", "}"]),
    ("a.rs", ["fn f(){", "return ", "a", "", "}"]), ("a.rs", ["fn f(){", "a=", "a", "", "}"]),
    ("a.rs", ["fn f(){", "if ", "a", "{}", "}"]), ("a.rs", ["fn f(){", "match ", "a", "{}", "}"]),
    ("a.rs", ["fn f(){", "if a{}else ", "{}", "", "}"]), ("a.rs", ["fn f(){", ".. ", "a", "", "}"]),
    ("a.rs", ["fn f(){a", "", "", "?", "}"]), ("a.rs", ["fn f(){a", "", "", ".b()", "}"]),
    ("a.rs", ["fn f(){let ", "a@", "b", "", ";}"]), ("a.rs", ["fn f(){let ", "&", "b", "", ";}"]),
    ("a.rs", ["type A=", "&", "T", "", ";"]), ("a.rs", ["type A=", "A<B,", "T", ">", ";"]),
    ("a.rs", ["type A=", "<", "T", ">::B", ";"]), ("a.rs", ["type A=", "fn()->", "T", "", ";"]),
    ("a.rs", ["type A=", "impl A<", "T", ">", ";"]), ("a.rs", ["use ", "a::", "b", "", ";"]),
    ("a.rs", ["m!(", "||", "a", "", ");"]), ("a.rs", ["#[a(b=", "!", "a", "", ")]fn f(){}"]),
    ("a.py", ["", "-", "a", "", ""]), ("a.py", ["", "not ", "a", "", ""]),
    ("a.py", ["", "lambda a,b:", "a", "", ""]), ("a.py", ["", "a if b else ", "a", "", ""]),
    ("a.py", ["", "a**", "a", "", ""]), ("a.py", ["a", "", "", ".b()", ""]),
    ("a.py", ["if a:b\n", "elif a:b\n", "", "", ""]), ("a.py", ["a", "", "", " or a", ""]),
    ("a.py", ["f'{", "-", "a", "", "}'"]), ("a.py", ["a", "", "", "+a", "=1"]),
    ("a.py", ["", "yield a,", "a", "", ""]), ("a.py", ["", "*", "a", "", "=1"]),
    ("a.yaml", ["", "- ", "a", "", ""]), ("a.yaml", ["", "? ", "a", "", ""]),
    ("a.toml", ["", "a.", "a", "", "=1"]),
];

#[rustfmt::skip]
const BRACKETS: &[Nest] = &[
    ("a.js", ["", "(", "a", ")", ""]), ("a.js", ["", "[", "a", "]", ""]),
    ("a.js", ["", "{", "a", "}", ""]), ("a.js", ["x=", "{a:", "a", "}", ""]),
    ("a.js", ["", "`${", "a", "}`", ""]), ("a.js", ["let ", "[", "a", "]", "=b"]),
    ("a.js", ["", "function f(){", "a", "}", ""]), ("a.js", ["x=", "class{a=", "a", "}", ""]),
    ("a.ts", ["let a:", "{a:", "T", "}", ""]), ("a.ts", ["let a:", "[", "T", "]", ""]),
    ("a.rs", ["fn f(){", "(", "a", ")", "}"]), ("a.rs", ["fn f(){", "{", "a", "}", "}"]),
    ("a.rs", ["fn f(){", "S{a:", "a", "}", "}"]), ("a.rs", ["", "mod a{", "", "}", ""]),
    ("a.rs", ["", "fn f(){", "", "}", ""]), ("a.rs", ["type A=", "(", "T", ",)", ";"]),
    ("a.rs", ["fn f(){", "m![", "a", "]", "}"]), ("a.rs", ["m!{", "$(", "a", ")", "}"]),
    ("a.rs", ["#[", "a(", "a", ")", "]fn f(){}"]), ("a.rs", ["use ", "a::{", "b", "}", ";"]),
    ("a.py", ["", "(", "a", ")", ""]), ("a.py", ["", "[", "a", "]", "=b"]),
    ("a.py", ["", "f(a=", "a", ")", ""]), ("a.py", ["match a:\n case ", "[", "a", "]", ":pass"]),
];

fn nest([prefix, before, middle, after, suffix]: [&str; 5], depth: usize) -> String {
    [prefix, &before.repeat(depth), middle, &after.repeat(depth), suffix].concat()
}

/// Parses, uses and drops a tree on a thread with next to no stack.
fn on_small_stack(path: &'static str, text: String) -> Result<(), ParseError> {
    let use_all = |tree: Tree| {
        let last = tree.len() as u32 - 1;
        tree.write_shape(0, true, &mut Vec::new());
        tree.resolve(last.min(2));
        tree.item_path(tree.covering(tree.span(last)));
    };
    let thread =
        std::thread::Builder::new().name(format!("{path} {text:.40}")).stack_size(128 << 10);
    thread.spawn(move || try_parse(path, &text).map(use_all)).unwrap().join().unwrap()
}

#[track_caller]
fn refusal(path: &'static str, text: String) -> Limit {
    let start = format!("{path} {text:.40}");
    match on_small_stack(path, text) {
        Err(ParseError::Limit(Limit::ParserFailed(why))) => panic!("{start}: {why}"),
        Err(ParseError::Limit(limit)) => limit,
        other => panic!("{start}: {other:?}"),
    }
}

#[test]
fn long_chains_end_in_a_tree_or_an_error() {
    for &(path, parts) in CHAINS {
        let result = on_small_stack(path, nest(parts, 4_000));
        assert!(
            !matches!(result, Err(ParseError::Limit(Limit::ParserFailed(_)))),
            "{parts:?}: {result:?}"
        );
    }
}

#[test]
fn brackets_parse_up_to_the_limit_and_are_refused_past_it() {
    for &(path, parts) in BRACKETS {
        assert_eq!(on_small_stack(path, nest(parts, 990)), Ok(()), "{path} {parts:?}");
        assert_eq!(refusal(path, nest(parts, 100_000)), Limit::BracketDepth, "{path} {parts:?}");
    }
}

#[test]
fn deep_data_is_refused() {
    for (path, parts) in [
        ("a.json", ["", "[", "1", "]", ""]),
        ("a.json", ["", "{\"a\":", "1", "}", ""]),
        ("a.toml", ["a=", "[", "1", "]", ""]),
        ("a.toml", ["a=", "{a=", "1", "}", ""]),
        ("a.yaml", ["", "[", "1", "]", ""]),
        ("a.yaml", ["", "- ", "1", "", ""]),
    ] {
        assert_eq!(refusal(path, nest(parts, 100_000)), Limit::DataDepth, "{path} {parts:?}");
    }
}

#[test]
fn toml_keys_and_tables_nested_in_each_other_fit_the_stack() {
    let key = ["a"; 79].join(".");
    assert_eq!(
        on_small_stack(
            "a.toml",
            nest([&format!("[{key}]\nb="), &format!("{{{key}="), "1", "}", ""], 78)
        ),
        Ok(())
    );
}

#[test]
fn a_hundred_thousand_prefix_operators_are_refused() {
    refusal("a.js", nest(["", "!", "a", "", ""], 100_000));
    refusal("a.rs", nest(["fn f(){", "!", "a", "", "}"], 110_000));
    refusal("a.py", nest(["", "-", "a", "", ""], 100_000));
    assert_eq!(refusal("a.js", nest(["", "!", "a", "", ""], 2_000_000)), Limit::Stack);
}

#[test]
fn a_sum_of_twenty_thousand_terms_is_checked() {
    for (path, prefix, suffix) in
        [("a.ts", "x = ", ""), ("a.py", "x = ", ""), ("a.rs", "fn f() { x = ", "; }")]
    {
        let tree = parse(path, &nest([prefix, "a + ", "eval(s)", "", suffix], 20_000));
        assert_eq!(nodes(&tree, Class::Binary).len(), 20_000);
        assert_eq!(tree.resolve(nodes(&tree, Class::Call)[0]).name, "eval");
    }
}

#[test]
fn nesting_cannot_hide_behind_what_only_a_parser_can_read() {
    let deep = nest(["", "[", "a", "]", ""], 30_000);
    // Each prefix makes a simple lexer take the rest of its line for a string or a comment.
    for (path, prefix, suffix) in [
        ("a.js", "if (a) /\"/.test(b); ", "; '\"'"),
        ("a.js", "function f() {} /\"/.test(b); ", "; '\"'"),
        ("a.js", "let a\n/\"/.test(b); ", "; '\"'"),
        ("a.js", "a++ / 2; ", "; b / 2"),
        ("a.js", "x = {} / 2; ", "; b / 2"),
        ("a.js", "a.return / 2; ", "; b / 2"),
        ("a.js", "x = /[/*]/; ", "; /**/"),
        ("a.js", "x = <p>\"</p>; ", "; '\"'"),
        ("a.js", "x = <p>/*</p>; ", "; /**/"),
        ("a.js", "// \u{2028}", ""),
        ("a.js", "<!-- `\n", "; '`'"),
        ("a.ts", "a! / 2; ", "; b / 2"),
        ("a.ts", "a as B<C> / 2; ", "; b / 2"),
        ("a.rs", "const A: char = '\"'; const B: T = ", "; // \""),
        ("a.rs", "const A: T = r#\"\\\"#; const B: T = ", "; // \""),
        ("a.rs", "/* /* */ \" */ const B: T = ", "; // \""),
        ("a.py", "f\"{\"#\"}\"; ", " = 1"),
        ("a.py", "f\"{'}' + \"#\"}\"; ", " = 1"),
    ] {
        let result = on_small_stack(path, [prefix, &deep, suffix].concat());
        assert!(
            !matches!(result, Err(ParseError::Limit(Limit::ParserFailed(_)))),
            "{prefix}: {result:?}"
        );
    }
}

#[test]
fn brackets_in_strings_and_comments_do_not_count() {
    let open = "([{".repeat(2_000);
    parse(
        "a.js",
        &format!("// {open}\n/* {open} */ x = ['{open}', `{open}`, /{}/]", "\\(".repeat(2_000)),
    );
    parse("a.rs", &format!("// {open}\nconst A: [&str; 2] = [\"{open}\", r#\"\"{open}\"#];"));
    parse("a.py", &format!("# {open}\nx = ['{open}', \"\"\"\n{open}\"\"\"]"));
    parse("a.jsx", &"x = a.map(b => <p>Don't {b} :)</p>);\n".repeat(2_000));
}

#[test]
fn a_long_bundle_may_spell_a_name_with_escapes() {
    parse("a.js", &format!("x = {{\\u0644\\u0622b: 1}};{}", "f(a);".repeat(200_000)));
}

#[test]
fn wrong_guesses_that_would_multiply_are_refused() {
    for (parts, depth) in [
        (["", "f<(a=", "1", ")", ""], 40),
        (["", "f<{[", "a", "]:1}", ""], 40),
        (["", "a<", "a", "", ""], 20_000),
        (["", "a?(b):c=>", "a", "", ""], 20_000),
    ] {
        assert_eq!(refusal("a.ts", nest(parts, depth)), Limit::Ambiguity, "{parts:?}");
    }
    let wide = format!("[{}]", "a,".repeat(20_000));
    assert_eq!(refusal("a.js", nest(["", "(a=", &wide, ")", ""], 900)), Limit::Ambiguity);
    let long = format!("'{}'", "x".repeat(1 << 20));
    assert_eq!(refusal("a.ts", nest(["", "f<(a=", &long, ")", ""], 12)), Limit::Ambiguity);
}

#[test]
fn work_that_would_grow_with_the_square_of_the_input_is_refused() {
    assert_eq!(
        refusal("a.rs", format!("const A: u8 = {};", "9".repeat(100_000))),
        Limit::NumberLength
    );
    assert_eq!(refusal("a.js", format!("0x{}n", "f".repeat(100_000))), Limit::NumberLength);
    let imports = format!("use {}::{{{}}};", "a".repeat(10_000), "b,".repeat(10_000));
    assert_eq!(refusal("a.rs", imports), Limit::ImportPaths);
}

#[test]
fn a_file_with_too_many_tokens_is_refused() {
    let list = format!("const A: T = [{}];", "1,".repeat(MAX_RUST_TOKENS / 2));
    assert_eq!(refusal("a.rs", list), Limit::Tokens(MAX_RUST_TOKENS));
    assert_eq!(refusal("a.py", "$".repeat(2_000_000)), Limit::Tokens(1_500_000));
    assert_eq!(refusal("a.yaml", format!("[{}]", "a,".repeat(700_000))), Limit::Tokens(600_000));
    assert_eq!(refusal("a.toml", "[[a]]\nb.c.d = 1\n".repeat(30_000)), Limit::Tables);
    parse("a.toml", &format!("a = '{}'", ".[{".repeat(100_000)));
}

#[test]
fn many_tokens_leave_less_room_for_the_stack() {
    assert_eq!(refusal("a.rs", format!("fn f(){{f{}}}", "()".repeat(490_000))), Limit::Stack);
}

#[test]
fn the_far_end_of_a_chain_knows_its_item() {
    let tree = parse("a.js", &nest(["function f() { a", "", "", ".b", "}"], 500));
    assert_eq!(tree.item_path(nodes(&tree, Class::Identifier)[1]), ["f"]);
}

#[test]
fn findings_that_nest_have_short_shapes() {
    let tree = parse("a.ts", &nest(["a", "", "", "!", ""], 10_000));
    for id in nodes(&tree, Class::Cast) {
        let mut shape = Vec::new();
        tree.write_shape(id, true, &mut shape);
        assert!(shape.len() <= 1025);
    }
    assert_eq!(tree.span(tree.covering(Span::new(0, 1))), Span::new(0, 1));
}

#[test]
fn large_flat_jsx_is_read() {
    let row = "<Row<Item> key={a} note='it\"s' {...b}>Don't / {c ? <i>`</i> : null}</Row>";
    let tree = parse("a.tsx", &format!("const rows = [{}];", format!("{row},\n").repeat(30_000)));
    assert_eq!(nodes(&tree, Class::Element).len(), 60_000);
    let outline = "M1.5-2.25,3 4.75".repeat(170_000);
    for before in ["", "const same = <T extends object>(a: T) => a;"] {
        let tree = parse("a.tsx", &format!("{before}x = <path d=\"{outline}\" />"));
        assert_eq!(nodes(&tree, Class::Element).len(), 1);
    }
}

#[test]
fn nesting_cannot_hide_between_jsx_and_types() {
    let deep = nest(["", "[", "a", "]", ""], 30_000);
    for (prefix, suffix) in [
        ("x = <T>(\"{", "}\")</T>"),
        ("let f: <T>(a = ", ") => T"),
        ("x = <T extends U>\"{", "}\"</T>"),
        ("x = <T = U>(a = ", ") => a"),
        ("x = <a b='\\' c={", "} d='' />"),
        ("x = <a /* > */ c={", "} />"),
        ("x = <a>//{", "}</a>"),
        ("x = <a b=<c>'</c> d={", "} e='' />"),
    ] {
        let result = on_small_stack("a.tsx", [prefix, &deep, suffix].concat());
        assert!(
            !matches!(result, Err(ParseError::Limit(Limit::ParserFailed(_)))),
            "{prefix}: {result:?}"
        );
    }
}

#[test]
fn parses_that_run_away_leave_the_process_as_it_was() {
    // The scan takes the guesses for a comment, which to the parser is an element's text.
    let hidden = |name: &str| {
        format!("x = <{name}>(/*</{name}>; {} /**/", nest(["", "f<(a=", "1", ")", ""], 40))
    };
    for name in ["A", "B", "C", "D", "E"] {
        assert_eq!(refusal("a.tsx", hidden(name)), Limit::Runaway);
    }
    assert_eq!(nodes(&parse("a.tsx", "x = <A>(so)</A>"), Class::Element).len(), 1);
}

#[test]
fn limits_hold_for_code_within_other_formats() {
    let deep = nest(["", "[", "a", "]", ""], 2_000);
    for (path, prefix, suffix) in [
        ("a.html", "<script>", "</script>"),
        ("a.vue", "<template><p :a='", "'/></template>"),
        ("a.svelte", "{", "}"),
        ("a.ipynb", r#"{"cells": [{"cell_type": "code", "source": ""#, "\"}]}"),
    ] {
        assert_eq!(refusal(path, [prefix, &deep, suffix].concat()), Limit::BracketDepth, "{path}");
    }
    assert_eq!(refusal("a.ipynb", deep), Limit::DataDepth);
    for (path, unclosed) in [("a.svelte", "{ "), ("a.html", "<title> ")] {
        assert_eq!(refusal(path, unclosed.repeat(30_000)), Limit::Markup, "{path}");
    }
}
