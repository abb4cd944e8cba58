//! A test that checks nothing passes whatever the code does.

use lmp_rule::prelude::*;
use lmp_shared_tests::{Assertions, Block, BlockKind, Strength, blocks, triggers};

/// How a title or a comment says that getting to the end is the point.
const SMOKE: [&str; 12] = [
    "smoke",
    "compile",
    "not throw",
    "n't throw",
    "not raise",
    "n't raise",
    "not crash",
    "no crash",
    "not panic",
    "no panic",
    "no error",
    "ts-expect-error",
];

#[derive(Options)]
struct Options {
    /// The names of further functions or macros that assert, such as helpers from other files.
    assertions: Vec<String>,
}

#[rule(id = "tests.no-assertion", on = triggers())]
fn check(file: File, options: &Options, report: &mut Report) {
    let mut assertions = Assertions::new(file);
    let all = blocks(file);
    let disabled: Vec<_> = all.iter().filter(|block| block.is_disabled()).collect();
    for test in all.iter().filter(|block| block.kind == BlockKind::Test) {
        let Some(body) = test.body else { continue };
        let found = assertions.of(test);
        if found.iter().any(|assertion| assertion.strength > Strength::Trivial)
            || disabled.iter().any(|block| block.node.contains(test.node))
            || calls_any(body, &options.assertions)
            || found.is_empty()
                && (is_smoke_test(test) || checks_types(body) || runs_a_harness(body))
        {
            continue;
        }
        let problem =
            if found.is_empty() { "` asserts nothing" } else { "` asserts only what cannot fail" };
        report
            .at(test.title)
            .key(test.name)
            .message(["`", test.name, problem].concat())
            .expected("an assertion about the result");
    }
}

fn calls_any(body: Node, names: &[String]) -> bool {
    let mut calls = body.find(&[Class::Call, Class::Macro]).chain([body]);
    !names.is_empty() && calls.any(|call| names.iter().any(|name| call.value() == Some(name)))
}

/// The compiler is what such a test asks: it declares types, or says which type a value has.
fn checks_types(body: Node) -> bool {
    let mut nodes = body.find(&[Class::Definition, Class::Cast, Class::Binding]);
    nodes.any(|node| match node.kind() {
        Kind::TSTypeAliasDeclaration | Kind::TSSatisfiesExpression | Kind::Impl => true,
        _ => {
            let is_unused =
                node.child(Field::Name).is_some_and(|name| name.text().starts_with('_'));
            node.is(Class::Binding) && is_unused && node.child(Field::Type).is_some()
        }
    })
}

/// `run_ui_tests(…)`, `test_parse_error!(…)`, `Tester::new(…).test()`. JavaScript's `test` is a
/// regular expression's.
fn runs_a_harness(body: Node) -> bool {
    let mut names = body.find(&[Class::Call, Class::Macro]).filter_map(Node::value);
    names.any(|name| {
        let name = name.trim_start_matches('_');
        let is_bare = name == "test" && body.language().is_ecmascript();
        !is_bare
            && (name.starts_with("test")
                || name.starts_with("run") && name.to_ascii_lowercase().contains("test"))
    })
}

fn is_smoke_test(test: &Block) -> bool {
    let mut texts = test.node.comments().map(Comment::text).chain([test.name]);
    texts.any(|text| {
        let text = text.to_ascii_lowercase().replace('_', " ");
        SMOKE.iter().any(|phrase| text.contains(phrase))
    })
}
