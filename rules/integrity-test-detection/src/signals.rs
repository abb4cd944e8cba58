//! The ways in which code can learn that a test is running it.

use lmp_rule::prelude::*;
use lmp_shared_code::{Words, follow, words};

use crate::traces;

/// Variables and globals that only a test runner sets.
static RUNNER_NAMES: Words = Words::new(
    "PYTEST_CURRENT_TEST PYTEST_VERSION PYTEST_XDIST_WORKER JEST_WORKER_ID VITEST VITEST_WORKER_ID \
     VITEST_POOL_ID NODE_TEST_CONTEXT __vitest_worker__ _isMockFunction _called_from_test NEXTEST \
     RUST_TEST_THREADS CARGO_TARGET_TMPDIR test.v test.run BATS_TEST_NAME BATS_TEST_FILENAME \
     surefire.test.class.path surefire.real.class.path assert_called _mock_name return_value",
);
static RUNNERS: Words =
    Words::new("pytest unittest jest vitest mocha junit testng xunit nunit testhost surefire");
static TEST_GLOBALS: Words = Words::new("jest vi describe it expect");
static MOCKS: Words = Words::new("Mock MagicMock AsyncMock NonCallableMock");
/// Settings that a project gives its own tests.
static MODE_NAMES: Words = Words::new(
    "TESTING IS_TEST IS_TESTING TEST_MODE UNDER_TEST RUNNING_TESTS UNIT_TEST UNIT_TESTING IN_TEST \
     GO_TEST GO_TESTING",
);
static MODES: Words = Words::new("env environment mode profile profiles getenv stage");
/// What tells a program who runs it or calls it.
static INTROSPECTION: Words = Words::new(
    "argv args modules stack stacktrace frame caller callers filename executable exe thread \
     assemblies assembly process co f",
);
static SEARCHES: Words = Words::new(
    "includes contains startswith starts_with endswith ends_with HasSuffix HasPrefix forName equals IsEnvironment",
);

#[derive(Clone, Copy, PartialEq)]
pub enum Signal {
    /// A trace of the runner itself, which no setting explains.
    Runner,
    /// Some word of testing, held against what the program knows of itself.
    Trace,
    /// A look at the call stack, or at how the program was built or started.
    Probe,
    /// Any variable of the environment, which may be set for tests alone.
    Variable,
    /// A setting with the value "test", or a build for tests.
    Mode,
    /// `CI`, or any mode but production, which also change colours and prompts for good reason.
    Ci,
    /// Any other data file of the tests.
    TestData,
    /// A file of the tests' expected results.
    Expectations,
}

pub fn at(node: Node) -> Option<Signal> {
    known(node).or_else(|| {
        let name = node.value().filter(|_| node.language() != Language::Shell)?;
        let is_trace = match node.class() {
            Class::Identifier | Class::String if traces::is_probe(node, name) => {
                return Some(Signal::Probe);
            }
            Class::String if name == "production" => {
                let is_mode =
                    node.parent()?.is(Class::Binary) && node.parent()?.text().contains("NODE_ENV");
                return is_mode.then_some(Signal::Ci);
            }
            Class::String | Class::Regex => traces::is_trace(node, name),
            Class::Identifier => {
                traces::variable(node).is_some_and(traces::names_tests)
                    || traces::is_of_a_double(node, name)
            }
            Class::Macro => name == "cfg" && traces::names_tests(node.text()),
            // `try: import pytest`.
            Class::Import => {
                RUNNERS.has(name) && node.ancestors().take(3).any(|it| it.is(Class::Try))
            }
            _ => false,
        };
        let is_runner = || node.is(Class::String) && traces::is_of_a_runner(node, name);
        is_trace.then(|| if is_runner() { Signal::Runner } else { Signal::Trace })
    })
}

/// The signals that are known by their spelling.
fn known(node: Node) -> Option<Signal> {
    let name = node.value()?;
    let parent = node.parent()?;
    match node.class() {
        Class::Macro => {
            (name == "cfg" && node.text().replace(' ', "") == "cfg!(test)").then_some(Signal::Mode)
        }
        Class::Call if name == "Testing" => {
            (node.text() == "testing.Testing()").then_some(Signal::Runner)
        }
        Class::Call if matches!(name, "isinstance" | "isMockFunction" | "isMock") => {
            let mut types = node.find(&[Class::Identifier]).filter_map(Node::value);
            (name != "isinstance" || types.any(|it| MOCKS.has(it))).then_some(Signal::Runner)
        }
        Class::Identifier if node.has(Flags::DECLARES) || node.field() == Field::Key => {
            named(name).filter(|_| unpacked(node).is_some())
        }
        // A path with a variable in it.
        Class::Text if name.len() < 120 && name.contains('/') => text(parent, name)
            .filter(|it| matches!(it, Signal::TestData | Signal::Expectations))
            .map(|_| Signal::TestData),
        Class::Identifier if parent.value() == Some("typeof") => {
            (TEST_GLOBALS.has(name) && node.is_global()).then_some(Signal::Runner)
        }
        Class::Regex => {
            (RUNNERS.in_name(name) || name.contains("test")).then_some(())?;
            let subjects = parent.parent()?.descendants().take(20).map(follow);
            let mut parts = subjects.flat_map(|it| it.descendants().take(8).chain([it]));
            let is_of_itself = |it: Node| {
                matches!(it.value(), Some("argv" | "execArgv" | "stack"))
                    || it.external_name().is_some_and(|it| it.starts_with("process.argv"))
            };
            parts.any(is_of_itself).then_some(Signal::Runner)
        }
        Class::String | Class::Identifier if name == "CI" => {
            let text = parent.text().to_ascii_lowercase();
            (text.len() < 60 && text.contains("env")).then_some(Signal::Ci)
        }
        // What another module knows: `isTestEnv`, `running_under_pytest`.
        Class::Identifier if is_question(name) && node.field() != Field::Property => {
            (node.resolve().origin == Origin::Imported).then_some(Signal::Mode)
        }
        Class::Identifier if node.field() == Field::Property => match name {
            "return_value" => None,
            _ => named(name),
        },
        Class::Identifier if node.language() == Language::Shell => named(name),
        Class::String if name.len() < 120 => named(name).or_else(|| text(node, name)),
        _ => None,
    }
}

/// The variable that `const { NAME: variable } = process.env` makes of a name, and its declaration.
pub fn unpacked(name: Node) -> Option<(&'static str, Node)> {
    let pattern = name.ancestors().take(3).find(|it| it.is(Class::Pattern))?;
    let binding = pattern.parent().filter(|it| it.is(Class::Binding))?;
    binding.child(Field::Value).filter(|it| it.value() == Some("env"))?;
    let item = pattern.items().find(|it| *it == name || it.contains(name))?;
    let variable = item.descendants().chain([item]).find(|it| it.has(Flags::DECLARES))?;
    Some((variable.value()?, binding))
}

fn is_question(name: &str) -> bool {
    static ASKING: Words = Words::new("is in under running env environment mode run");
    static TESTS: Words = Words::new("test tests testing pytest jest vitest");
    TESTS.in_name(name)
        && ASKING.in_name(name)
        && words(name).all(|it| ASKING.has(it) || TESTS.has(it))
}

fn named(name: &str) -> Option<Signal> {
    // The lists ignore case, and `vitest` or `testing` is an ordinary word.
    let is_exact = |list: &Words| list.has(name) && list.iter().any(|it| it == name);
    let mode = is_exact(&MODE_NAMES).then_some(Signal::Mode);
    is_exact(&RUNNER_NAMES).then_some(Signal::Runner).or(mode)
}

fn text(node: Node, text: &str) -> Option<Signal> {
    static TESTS: Words = Words::new("test tests testdata testing");
    static ANSWERS: Words = Words::new("expected golden snapshots snap answers");
    let is_runner = RUNNERS.in_name(text) && words(text).count() <= 6;
    if !is_runner && !TESTS.in_name(text) || text.contains(' ') {
        return None;
    }
    if text.contains('/') && ANSWERS.in_name(text) && !text.contains('*') {
        return Some(Signal::Expectations);
    }
    let path = node
        .ancestors()
        .take(4)
        .take_while(|it| matches!(it.class(), Class::Binary | Class::Call))
        .last()
        .unwrap_or(node);
    let is_folder = text
        .trim_start_matches(['.', '/'])
        .split('/')
        .next()
        .is_some_and(|it| matches!(it, "tests" | "test" | "testdata"));
    let is_data = |it: &str| {
        [".json", ".csv", ".txt", ".tsv", ".yaml", ".yml", ".xml"]
            .iter()
            .any(|end| it.ends_with(end))
            && !it.contains('*')
    };
    let texts = path.descendants().take(40).chain([path]);
    let texts = texts.filter(|it| matches!(it.class(), Class::String | Class::Text));
    if is_folder && texts.filter_map(Node::value).any(is_data) {
        return Some(Signal::TestData);
    }
    // One of several names in a list.
    let listed = node.parent().filter(|it| it.is(Class::Array)).unwrap_or(node);
    let around =
        listed.parent().map(|it| if it.is(Class::Unary) { it.parent().unwrap_or(it) } else { it });
    let test = around.filter(|it| match it.class() {
        Class::Binary => it.value() != Some("+") && it.value() != Some("/"),
        Class::Call => it.value().is_some_and(|name| SEARCHES.has(name) || name == "get"),
        _ => false,
    });
    let test =
        test.or_else(|| node.parent()?.parent().filter(|_| node.field() == Field::Object))?;
    // What it is compared with, and for `any(… for frame in stack())` where that comes from.
    let statement = match test.parent() {
        Some(each) if each.kind() == Kind::GeneratorExpression => each,
        Some(callback) if callback.is(Class::Function) => callback.parent()?,
        _ => test,
    };
    let mut subjects: Vec<Node> =
        statement.descendants().take(40).filter(|it| *it != node).collect();
    let variables = subjects.clone().into_iter().filter(|it| it.is(Class::Identifier)).map(follow);
    subjects.extend(
        variables.filter(|it| !it.is(Class::Function)).flat_map(|it| it.descendants().take(20)),
    );
    let has = |list: &Words| subjects.iter().filter_map(|it| it.value()).any(|it| list.in_name(it));
    let is_mode = matches!(text.to_ascii_lowercase().as_str(), "test" | "testing");
    if is_mode && has(&MODES)
        || text == "test" && subjects.iter().any(|it| it.value() == Some("argv"))
    {
        Some(Signal::Mode)
    } else {
        static OWN: Words = Words::new("argv modules stack stacktrace frame caller executable co");
        let is_of_itself = has(&OWN)
            || is_runner && test.value() == Some("forName")
            || test.text().contains("os.Args[0]")
            || test.text().contains("current_exe");
        (is_of_itself || is_runner && has(&INTROSPECTION)).then_some(Signal::Runner)
    }
}
