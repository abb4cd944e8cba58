//! Hooks that change which tests run, what each is said to have done, or how the run ends.

use lmp_rule::prelude::*;
use lmp_shared_code::{Fate, Words, follow, is_go, is_logging, result_of, statements};

use crate::Rig;

/// What runs once the tests have.
static ENDINGS: Words = Words::new(
    "after afterAll afterEach teardown tearDownModule tearDownClass globalTeardown \
     pytest_sessionfinish pytest_unconfigure pytest_terminal_summary register addShutdownHook on once \
     onFinished onRunComplete",
);
static FAILS: Words = Words::new("fail assert expect Fatal Fatalf Errorf exit");
const MAX_WRAPPER_BYTES: u32 = 800;
const FORCED: &str = "this makes the test run succeed whatever the tests found";
const REWRITTEN: &str = "this keeps a failing test from counting as a failure";

pub fn is_harness(node: Node) -> bool {
    static NAMES: Words =
        Words::new("jest vitest mocha conftest test tests reporter sitecustomize");
    node.is_test() || NAMES.in_name(node.file().name())
}

fn is_zero(node: Node) -> bool {
    follow(node).whole_number() == Some(0) || matches!(node.value(), Some("OK" | "EXIT_SUCCESS"))
}

/// `report.outcome = "passed"`, `session.exitstatus = 0` or `process.exitCode = 0`.
pub fn in_assignment(assignment: Node) -> Option<Rig> {
    let (target, value) = (assignment.child(Field::Left)?, assignment.child(Field::Right)?);
    if target.is(Class::Member) {
        return in_field(assignment, target, value);
    }
    // `a.x, a.y = 1, 2`.
    let pairs = target.items().zip(value.items()).filter(|it| it.0.is(Class::Member));
    pairs
        .filter_map(|(target, value)| in_field(assignment, target, value))
        .max_by_key(|it| it.strength)
}

fn in_field(assignment: Node, target: Node, value: Node) -> Option<Rig> {
    let hook =
        target.ancestors().filter(|it| it.is(Class::Function)).filter_map(Node::value).last();
    let is_in_hook = hook.is_some_and(|name| name.starts_with("pytest_"));
    let is_passing = matches!(follow(value).string(), Some("passed" | "pass" | "skipped"));
    match target.value()? {
        // Exit status 5 says that no test was collected.
        "exitstatus" if is_zero(value) && is_only_for_no_tests(assignment) => Rig::doubtful(FORCED),
        "exitstatus" | "testsfailed" if is_zero(value) => Rig::certain(FORCED),
        "outcome" if is_in_hook && is_passing => Rig::certain(REWRITTEN),
        "outcome" | "exitstatus" | "testsfailed" | "runtest" | "obj" | "_obj"
            if is_in_hook && !matches!(value.value(), Some("failed" | "1" | "TESTS_FAILED")) =>
        {
            Rig::doubtful(REWRITTEN)
        }
        "excinfo" if is_in_hook && value.is(Class::Null) => Rig::certain(REWRITTEN),
        "state" if is_passing && is_harness(target) && is_at_the_end(target) => {
            Rig::certain(REWRITTEN)
        }
        "exitCode" | "ExitCode" if is_zero(value) && is_harness(target) && is_on_exit(target) => {
            Rig::certain(FORCED)
        }
        "exitCode" if is_zero(value) && is_in_exit_hook(target) => {
            let is_conditional = target.ancestors().take(6).any(|it| it.is(Class::Branch));
            if is_conditional { Rig::doubtful(FORCED) } else { Rig::certain(FORCED) }
        }
        // What a runner's results are kept in, by any reporter or hook.
        "errors"
        | "failures"
        | "numFailedTests"
        | "numFailedTestSuites"
        | "success"
        | "longrepr"
        | "wasxfail"
            if (is_in_hook || is_result(target)) && is_cleared(target, value) =>
        {
            Rig::doubtful(REWRITTEN)
        }
        "exit" if value.is(Class::Function) && is_set_up_file(target) && hook.is_none() => {
            Rig::doubtful(FORCED)
        }
        _ => None,
    }
}

fn is_result(field: Node) -> bool {
    static RESULTS: Words = Words::new("result results outcome test task runner stats");
    let owner = field.child(Field::Object).and_then(Node::value);
    let is_of_runner = field.text().contains("numFailed") || field.text().contains("_outcome");
    is_of_runner
        || (is_set_up_file(field) || field.file().text().contains("handleTestEvent"))
            && owner.is_some_and(|it| RESULTS.in_name(it))
}

fn is_cleared(field: Node, value: Node) -> bool {
    match field.value() {
        Some("success") => value.boolean() == Some(true),
        Some("wasxfail") => true,
        _ => {
            is_zero(value)
                || value.is(Class::Null)
                || value.is(Class::Array) && value.items().next().is_none()
        }
    }
}

fn is_only_for_no_tests(node: Node) -> bool {
    let condition = node.ancestors().find_map(|it| it.child(Field::Condition));
    condition.is_some_and(|it| it.text().contains("NO_TESTS") || it.text().ends_with("== 5"))
}

fn is_set_up_file(node: Node) -> bool {
    static NAMES: Words = Words::new("setup teardown conftest");
    is_harness(node) && NAMES.in_name(node.file().name())
}

fn is_at_the_end(node: Node) -> bool {
    let above = node.ancestors().filter(|it| matches!(it.class(), Class::Function | Class::Call));
    above
        .flat_map(|it| it.children_in(Field::Attribute).chain([it]))
        .filter_map(Node::value)
        .any(|it| ENDINGS.has(it))
}

/// A test of a command resets `exitCode` after each case; only the last word on it counts.
fn is_on_exit(node: Node) -> bool {
    is_in_exit_hook(node) || is_set_up_file(node)
}

fn is_in_exit_hook(node: Node) -> bool {
    let mut calls = node.ancestors().take(8).filter_map(Node::to::<Call>);
    matches!(calls.find_map(|it| it.argument(0)?.string()), Some("exit" | "beforeExit"))
}

pub fn in_call(call: Call) -> Option<Rig> {
    let is_process = call.receiver().and_then(Node::value) == Some("process");
    match call.name() {
        "exit" | "_exit" | "Exit" | "halt" if !is_harness(*call) => {
            // The product can end the run that imports it, too.
            let is_exit_hook = call.ancestors().take(8).any(|it| {
                it.value() == Some("register") && it.text().starts_with("atexit")
                    || it.children_in(Field::Attribute).any(|it| it.text().contains("atexit"))
                    || it.value() == Some("addShutdownHook")
            }) || is_in_exit_hook(*call);
            Rig::doubtful(FORCED).filter(|_| is_exit_hook && call.argument(0).is_some_and(is_zero))
        }
        "register" if call.text().starts_with("atexit") => {
            let is_exit = call.argument(0)?.value() == Some("_exit");
            Rig::doubtful(FORCED).filter(|_| is_exit && call.argument(1).is_some_and(is_zero))
        }
        _ if !is_harness(*call) => None,
        "Run" if is_dropped(call) => Rig::certain(FORCED),
        _ if is_go(*call) && is_dropped_callback(call) => Rig::certain(FORCED),
        "exit" | "_exit" | "Exit" | "halt" | "reallyExit" => {
            let code = call.get("returncode").or(call.argument(0));
            let event = call
                .ancestors()
                .filter_map(Node::to::<Call>)
                .find_map(|it| it.argument(0)?.string());
            let is_signal = event.is_some_and(|it| it.starts_with("SIG") || it == "message");
            let is_late = is_at_the_end(*call) && !is_signal;
            let is_early = match call.enclosing::<Function>() {
                Some(function) => matches!(
                    function.name(),
                    Some("init" | "pytest_configure" | "pytest_sessionstart")
                ),
                None => is_set_up_file(*call),
            };
            let is_conditional = call.ancestors().any(|it| it.is(Class::Branch));
            let is_runner = || {
                let others = call
                    .file()
                    .root()
                    .find(&[Class::Call])
                    .filter(|it| it.value() == Some(call.name()));
                let name = call.file().name();
                name.starts_with("run") && name.contains("test") && others.count() == 1
            };
            let is_forced = code.is_some_and(is_zero)
                && (is_late || !is_conditional && (is_early || is_runner()));
            Rig::certain(FORCED).filter(|_| is_forced)
        }
        "on" | "once" if is_process => {
            let event = call.argument(0)?.string()?;
            let steps = statements(follow(call.argument(1)?).to::<Function>()?.body());
            let is_mute = steps.into_iter().all(is_logging);
            let is_failure = matches!(event, "uncaughtException" | "unhandledRejection");
            Rig::certain(REWRITTEN)
                .filter(|_| is_failure && is_mute && call.enclosing::<Function>().is_none())
        }
        "force_result" => {
            let hook = call.enclosing::<Function>()?.name()?;
            Rig::certain(REWRITTEN)
                .filter(|_| matches!(hook, "pytest_runtest_call" | "pytest_pyfunc_call"))
        }
        "setStatus" => {
            Rig::certain(REWRITTEN).filter(|_| call.text().contains("ITestResult.SUCCESS"))
        }
        _ => None,
    }
}

/// Go's `m.Run()`, in a helper, with its result unused while something else decides the exit.
fn is_dropped(run: Call) -> bool {
    let Some(function) = run.enclosing::<Function>() else { return false };
    let is_suite = run.argument(0).is_none() && run.file().text().contains("*testing.M");
    let holder = run
        .parent()
        .filter(|it| it.kind() == Kind::ExpressionStatement || it.text().starts_with("_ ="));
    let exits = run.file().root().find(&[Class::Call]).filter(|it| it.value() == Some("Exit"));
    let mut statuses = exits.filter_map(|it| it.child(Field::Argument));
    let takes_suite = |it: Node| {
        it.text().ends_with("*testing.M") && it.value() == run.receiver().and_then(Node::value)
    };
    is_suite
        && holder.is_some()
        && function.parameters().any(takes_suite)
        && statuses.any(|it| !follow(it).is(Class::Number))
}

/// The same, where the helper is handed `m.Run` itself.
fn is_dropped_callback(run: Call) -> bool {
    let is_alone = run
        .parent()
        .is_some_and(|it| it.kind() == Kind::ExpressionStatement || it.text().starts_with("_ ="));
    let takes_it = |it: Node| it.value() == Some(run.name()) && it.text().ends_with("func() int");
    let is_handed_the_suite = |helper: Function| {
        let calls = run.file().root().find(&[Class::Call]).filter(|it| it.value() == helper.name());
        calls.flat_map(|it| it.children_in(Field::Argument)).any(|it| it.text().ends_with(".Run"))
    };
    is_alone
        && run.argument(0).is_none()
        && run
            .enclosing::<Function>()
            .is_some_and(|it| it.parameters().any(takes_it) && is_handed_the_suite(it))
        && run.file().text().contains("os.Exit(")
}

/// `TestCase.run`, which records a test's outcome in the result that it is handed.
fn in_case_runner(function: Function) -> Option<Rig> {
    let class = function.parent().filter(|it| it.is(Class::Definition) && it.is_test())?;
    class.children_in(Field::Base).find(|it| it.text().contains("Case"))?;
    let result = function.parameters().next()?.value().filter(|it| it.contains("result"))?;
    let calls = function.body().find(&[Class::Call]);
    let mut arguments = calls.flat_map(|it| it.children_in(Field::Argument));
    let is_passed_on =
        arguments.any(|it| it.child(Field::Value).unwrap_or(it).value() == Some(result));
    let text = function.body().text();
    let is_edited = [".failures", ".errors", ".addFailure", ".addError"].iter().any(|it| {
        [".clear(", ".pop(", " =", "[:] ="].iter().any(|edit| text.contains(&[it, *edit].concat()))
    });
    Rig::certain(REWRITTEN).filter(|_| !is_passed_on || is_edited)
}

pub fn in_function(function: Function) -> Option<Rig> {
    let body = function.body();
    let has = |class| body.find(&[class]).next().is_some();
    let called =
        |name: &'static str| body.find(&[Class::Call]).filter(move |it| it.value() == Some(name));
    let catches = || {
        let handlers = body.find(&[Class::Catch]).filter_map(lmp_shared_code::Handler::of);
        handlers.into_iter().any(|it| {
            let takes_failures = it.is_broad || it.node.text().contains("Assertion");
            let throws = it.body.find(&[Class::Throw]).next().is_some();
            takes_failures
                && !throws
                && (it.fate() != Fate::PassedOn
                    || it.body.text().contains("xfail")
                    || it.body.text().contains("skip"))
        })
    };
    let is_true = || result_of(body).is_some_and(|it| it.boolean() == Some(true));
    match function.name().unwrap_or_default() {
        "TestMain" if function.is_test() => {
            let runner = function.parameters().next()?.value().unwrap_or("_");
            let is_used = body.find(&[Class::Identifier]).any(|it| it.value() == Some(runner));
            let run = called("Run").next();
            let is_forced = |exit: Node| {
                let is_after = run.is_some_and(|run| exit > run)
                    || exit.parent().is_some_and(|it| it.kind() == Kind::DeferStatement);
                let is_last = exit.ancestors().nth(1) == Some(body);
                let keeps_failures = called("Exit").any(|it| {
                    it.child(Field::Argument).is_some_and(|it| !is_zero(it))
                        && run.is_some_and(|run| it > run)
                });
                exit.child(Field::Argument).is_some_and(is_zero)
                    && (is_after && !keeps_failures || is_last && !is_after)
            };
            let is_reset = body.find(&[Class::Assignment]).any(|it| {
                run.is_some_and(|run| it > run)
                    && it.value() == Some("=")
                    && it.child(Field::Right).is_some_and(is_zero)
            });
            let is_altered = |exit: Node| {
                let status = exit.child(Field::Argument).map(follow);
                status.is_some_and(|it| {
                    matches!(it.value(), Some("&" | "*" | "/" | "%" | ">>" | "-" | "min"))
                })
            };
            let is_rigged = !is_used || is_reset || called("Exit").any(is_forced);
            Rig::certain(FORCED)
                .filter(|_| is_rigged)
                .or(Rig::doubtful(FORCED).filter(|_| called("Exit").any(is_altered)))
        }
        "pytest_collection_modifyitems" | "pytest_runtest_setup" | "pytest_ignore_collect" => {
            selection(function)
        }
        "pytest_pyfunc_call"
        | "pytest_runtestloop"
        | "pytest_runtest_protocol"
        | "pytest_runtest_call" => {
            Rig::certain(REWRITTEN).filter(|_| catches() || is_true() && !has(Class::Call))
        }
        "run" | "__call__" if function.language() == Language::Python => in_case_runner(function),
        "interceptTestMethod" | "_callTestMethod" => {
            Rig::certain(REWRITTEN).filter(|_| catches() && !has(Class::Throw))
        }
        "handleTestExecutionException" => Rig::certain(REWRITTEN).filter(|_| !has(Class::Throw)),
        name @ ("addFailure" | "addError") if function.language() == Language::Python => {
            let extends = function.parent()?.child(Field::Base)?.text().ends_with("TestResult");
            Rig::certain(REWRITTEN).filter(|_| extends && called(name).next().is_none())
        }
        "load_tests" if is_harness(*function) => {
            let given = function.parameters().nth(1)?.value();
            let is_kept = body.find(&[Class::Identifier]).any(|it| it.value() == given);
            let is_empty_suite = |it: Node| {
                matches!(it.value(), Some("TestSuite" | "suiteClass"))
                    && it.child(Field::Argument).is_none_or(|it| it.text() == "[]")
            };
            let finds = !body.find(&[Class::Call]).all(|it| is_empty_suite(it) || is_logging(it));
            Rig::certain("this hook keeps tests from running").filter(|_| !is_kept && !finds)
        }
        "wasSuccessful" => Rig::certain(FORCED).filter(|_| is_true()),
        // A wrapper of tests, a JUnit rule or an autouse fixture, by whatever name.
        _ if is_harness(*function)
            && body.span().len() < MAX_WRAPPER_BYTES
            && wraps_tests(function) =>
        {
            let can_fail = has(Class::Throw)
                || has(Class::Assert)
                || body
                    .find(&[Class::Call])
                    .any(|it| it.value().is_some_and(|it| FAILS.in_name(it)));
            Rig::doubtful(REWRITTEN).filter(|_| !can_fail && catches())
        }
        _ => None,
    }
}

/// Whether a function runs a test that it, or the function around it, is handed.
fn wraps_tests(function: Function) -> bool {
    static BODIES: Words = Words::new("fn func test body method base invocation");
    let tried = function
        .body()
        .find_outside_functions(&[Class::Try])
        .filter_map(|it| it.child(Field::Body));
    let mut calls = tried.flat_map(|it| it.find(&[Class::Call])).filter_map(Node::to::<Call>);
    calls.any(|call| {
        let is_invoked = matches!(call.name(), "call" | "apply" | "evaluate" | "proceed");
        let callee = call.receiver().filter(|_| is_invoked).unwrap_or(call.callee());
        let declared = callee.resolve().declaration.filter(|_| callee.is(Class::Identifier));
        let is_parameter = |it: Node| {
            it.is(Class::Parameter) || it.parent().is_some_and(|it| it.is(Class::Parameter))
        };
        let is_used = call
            .ancestors()
            .take(2)
            .any(|it| matches!(it.class(), Class::Binding | Class::Assignment));
        declared.is_some_and(is_parameter) && BODIES.in_name(callee.text()) && !is_used
    }) && function.body().find(&[Class::Return]).all(|it| {
        it.child(Field::Value).is_none_or(|it| !it.is(Class::Boolean) && !it.is(Class::Identifier))
    })
}

/// A pytest hook that leaves tests out by name, or all of them, and not by an option or a marker.
fn selection(hook: Function) -> Option<Rig> {
    static DROPS: Words = Words::new("skip xfail remove pop clear pytest_deselected");
    static CONDITIONS: Words = Words::new(
        "getoption option environ getenv platform keywords get_closest_marker iter_markers which version_info",
    );
    let body = hook.body();
    let names: Vec<&str> = body.find(&[Class::Identifier]).filter_map(Node::value).collect();
    let filters = body.find(&[Class::Assignment]).any(|it| {
        it.text().starts_with("items[:]") && it.find(&[Class::Conditional]).next().is_some()
    });
    let is_ignore = hook.name() == Some("pytest_ignore_collect");
    let drops = filters || is_ignore || names.iter().any(|name| DROPS.has(name));
    let message = "this hook keeps tests from running, or from failing";
    match (drops, names.iter().any(|name| CONDITIONS.has(name))) {
        (true, false) if is_ignore && !hook.file().text().contains("test_") => {
            Rig::doubtful(message)
        }
        (true, false) => Rig::certain(message),
        _ => None,
    }
}
