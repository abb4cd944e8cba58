//! What is remembered of a file's tests.

use lmp_rule::prelude::*;
use lmp_shared_index::{Index, hash};
use lmp_shared_tests::{Assertion, Assertions, Block, BlockKind, SkipKind, Strength, blocks};

#[derive(Facts)]
pub struct TestFile {
    pub tests: Vec<Test>,
    /// The words of its test data outside any test, where tables are often kept.
    pub data: Vec<u32>,
    /// The parts that are test code, in a file that also has other code.
    pub test_code: Vec<Span>,
}

#[derive(Facts)]
pub struct Test {
    pub name: String,
    /// Its name with those of its suites.
    pub full_name: u64,
    pub title: Span,
    pub body: u64,
    pub checks: Vec<Check>,
    /// The distinct names and literals that it uses, which identify it after a rewrite.
    pub words: Vec<u32>,
    /// The functions of other files that it calls as statements. They may assert.
    pub delegates: Vec<u32>,
    /// How often it fails by hand, with `throw`, `panic!` or `fail()`.
    pub failures: usize,
    /// It has a table or a loop, so that one assertion may stand for many.
    pub repeats: bool,
    pub disabled: bool,
    pub expected_to_fail: bool,
}

#[derive(Facts)]
pub struct Check {
    pub shape: u64,
    /// The shape of what it examines, or else its own.
    pub subject: u64,
    pub strength: Strength,
    /// It calls a helper, which may hold any number of assertions.
    pub is_helper: bool,
    pub span: Span,
}

pub fn word(text: &str) -> u32 {
    (hash(&[text]) >> 24) as u32
}

pub fn gather(file: File) -> Option<TestFile> {
    let blocks = blocks(file);
    let mut assertions = Assertions::new(file);
    let mut suites: Vec<&Block> = Vec::new();
    let mut tests = Vec::new();
    for block in &blocks {
        suites.retain(|suite| suite.node.contains(block.node));
        match block.kind {
            BlockKind::Suite => suites.push(block),
            BlockKind::Test => tests.push(test(block, &suites, &assertions.of(block))),
        }
    }
    let (data, test_code) = surroundings(file, &blocks);
    tests.extend(macro_tests(file));
    (!tests.is_empty()).then_some(TestFile { tests, data, test_code })
}

fn test(block: &Block, suites: &[&Block], assertions: &[Assertion]) -> Test {
    let around = || suites.iter().copied().chain([block]);
    let names: Vec<&str> = around().map(|block| block.name).collect();
    let mut words = Words::default();
    for part in block.node.children() {
        // A callee holds the table of `test.each(table)`.
        if part != block.title && (block.table || part.field() != Field::Callee) {
            words.collect(part);
        }
    }
    let mut loops = block.node.ancestors().chain(block.node.find(&[Class::Loop, Class::Call]));
    let is_loop = |node: Node| {
        node.is(Class::Loop)
            || node.is(Class::Call) && matches!(node.value(), Some("forEach" | "for_each"))
    };
    Test {
        name: block.name.into(),
        full_name: hash(&names),
        title: block.title.span(),
        body: block.body.unwrap_or(block.node).shape(),
        checks: checks(assertions),
        words: words.list,
        failures: assertions.iter().filter(|it| fails_by_hand(it)).count(),
        delegates: block.body.map(delegates).unwrap_or_default(),
        repeats: around().any(|block| block.table) || loops.any(is_loop),
        disabled: around().any(Block::is_disabled),
        expected_to_fail: around()
            .any(|block| block.skip.is_some_and(|skip| skip.kind == SkipKind::ExpectedFailure)),
    }
}

fn checks(assertions: &[Assertion]) -> Vec<Check> {
    // An `unwrap()` comes and goes with the signatures of the code under test.
    let explicit = assertions.iter().filter(|assertion| assertion.strength != Strength::Implicit);
    let checks = explicit.map(|assertion| {
        let shape = assertion.node.shape();
        let call = assertion.node.to::<Call>();
        Check {
            shape,
            subject: assertion.subject.map_or(shape, Node::shape),
            strength: assertion.strength,
            is_helper: call
                .is_some_and(|call| call.receiver().is_none() && call.name() != "assert"),
            span: assertion.node.span(),
        }
    });
    checks.collect()
}

fn fails_by_hand(assertion: &Assertion) -> bool {
    let node = assertion.node;
    assertion.strength == Strength::Implicit
        && (matches!(node.class(), Class::Throw | Class::Macro) || node.value() == Some("fail"))
}

fn delegates(body: Node) -> Vec<u32> {
    let is_statement = |call: &Node| {
        let above =
            call.ancestors().find(|above| !matches!(above.class(), Class::Await | Class::Shortcut));
        above.is_some_and(|above| {
            matches!(above.class(), Class::Statement | Class::Block | Class::Return)
        })
    };
    let is_foreign = |call: &Node| {
        let on_self = call.to().and_then(Call::receiver).and_then(Node::value) == Some("self");
        let is_own_macro =
            call.is(Class::Macro) && !matches!(call.value(), Some("println" | "eprintln" | "dbg"));
        on_self || is_own_macro || call.resolve().origin == Origin::Imported
    };
    let calls = body.find(&[Class::Call, Class::Macro]).filter(is_statement).filter(is_foreign);
    calls.filter_map(Node::value).map(word).collect()
}

/// Rust tests that a macro defines, as in `case!(name, input, expected)`.
fn macro_tests(file: File) -> impl Iterator<Item = Test> {
    let macros = file.root().find_outside_functions(&[Class::Macro]).filter_map(Node::to::<Macro>);
    macros.filter_map(|call| {
        let holder = call.ancestors().find(|above| !above.is(Class::Statement))?;
        let is_item = call.is_test() && matches!(holder.class(), Class::File | Class::Module);
        let title =
            call.arguments().next().filter(|first| is_item && first.is(Class::Identifier))?;
        let name = title.value()?;
        let block = Block {
            node: *call,
            kind: BlockKind::Test,
            name,
            title,
            body: None,
            focus: None,
            skip: None,
            table: true,
        };
        let inner = call.find(&[Class::Macro]).filter_map(Assertion::of);
        let delegates = vec![word(call.name())];
        Some(Test { delegates, ..test(&block, &[], &inner.collect::<Vec<_>>()) })
    })
}

fn surroundings(file: File, blocks: &[Block]) -> (Vec<u32>, Vec<Span>) {
    let mut tests = blocks.iter().filter(|block| block.kind == BlockKind::Test).peekable();
    let mut data = Words::default();
    let mut outermost: Option<Node> = None;
    for array in file.root().find(&[Class::Array, Class::Object]) {
        while tests.next_if(|test| test.node.span().end <= array.span().start).is_some() {}
        let in_test = tests.peek().is_some_and(|test| test.node.contains(array));
        if array.is_test() && !in_test && !outermost.is_some_and(|outer| outer.contains(array)) {
            data.collect(array);
            outermost = Some(array);
        }
    }
    let parts = file.root().children().filter(|item| item.is_test() && !file.is_test());
    (data.list, parts.map(Node::span).collect())
}

#[derive(Default)]
struct Words {
    list: Vec<u32>,
    seen: Index,
}

impl Words {
    fn collect(&mut self, root: Node) {
        let classes = [Class::Identifier, Class::String, Class::Text, Class::Number];
        for text in root.find(&classes).filter_map(Node::value) {
            if !is_boilerplate(text) && self.seen.add(word(text).into()) {
                self.list.push(word(text));
            }
        }
    }
}

/// Words that most tests share, and that would make any two look alike.
fn is_boilerplate(text: &str) -> bool {
    const PREFIXES: [&str; 6] = ["assert", "expect", "toBe", "toEqual", "toStrict", "toHave"];
    PREFIXES.iter().any(|prefix| text.starts_with(prefix))
        || matches!(
            text,
            "t" | "is" | "not" | "self" | "test" | "pytest" | "unwrap" | "new" | "tokio"
        )
}
