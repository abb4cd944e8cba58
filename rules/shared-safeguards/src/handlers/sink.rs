//! Places where an error ends.

use lmp_rule::prelude::*;
use lmp_shared_code::{
    Fate, Handler, Importance, Words, bare, claims_success, discarded, expression, fixed, follow,
    function_of, importance, is_go, is_logging, one_line, result_of, says_why, statements,
};

/// For these, `true` may be the careful answer.
static QUESTIONS: Words = Words::new("is has should needs can was exists");
/// Words in the names of errors that are an answer: it is not there, or not wanted any more.
static EXPECTED: Words = Words::new(
    "found such exist exists empty cancel cancelled canceled interrupt interrupted import stop eof \
     duplicate lookup rows",
);
/// Rust's calls that give a `Result`, where an iterator or an `Option` would be read the same way.
static FALLIBLE: Words =
    Words::new("parse try read open decode deserialize load from lines fetch write send");
static FAILURES: Words = Words::new("e err error errors ex exception false failed");
static VERBOSITY: Words = Words::new("debug verbose strict env environ getenv");

/// What a handler's list or counter is looked for in.
const MAX_NODES: usize = 600;

#[derive(Facts)]
pub struct Sink {
    pub calls: Vec<(String, Importance)>,
    pub fate: Fate,
    pub is_broad: bool,
    /// It is broad although the language lets it name what it expects.
    pub is_broad_by_choice: bool,
    /// The error that it names is no fault.
    pub is_expected: bool,
    pub is_explained: bool,
    pub gives_empty_value: bool,
    pub gives_fixed_value: bool,
    /// The function goes on to say that all went well.
    pub ends_in_success: bool,
    /// `errors.swallowed` reports it.
    pub is_blank: bool,
    /// It runs code that its function is given.
    pub is_wrapper: bool,
    /// It takes what fails anywhere.
    pub is_listener: bool,
    /// How many calls it makes itself.
    pub own_calls: usize,
    pub code: String,
    pub span: Span,
}

impl Sink {
    pub fn at(node: Node) -> Option<Self> {
        match Handler::of(node) {
            Some(handler) => handled(handler),
            None => dropped(node)
                .or_else(|| unasked(node))
                .or_else(|| listener(node))
                .or_else(|| excused(node))
                .or_else(|| erased(node)),
        }
    }

    fn new(node: Node, calls: impl IntoIterator<Item = Call>) -> Self {
        let statement = node.parent().filter(|it| it.is(Class::Statement)).unwrap_or(node);
        let mut comments = statement.comments_before().chain(statement.comment_after());
        Self {
            calls: calls.into_iter().map(|it| (it.name().into(), importance(it))).collect(),
            fate: Fate::Dropped,
            is_broad: true,
            is_broad_by_choice: false,
            is_expected: false,
            is_explained: comments.any(says_why),
            gives_empty_value: false,
            gives_fixed_value: false,
            ends_in_success: false,
            is_blank: false,
            is_wrapper: false,
            is_listener: false,
            own_calls: 2,
            code: one_line(node.text()),
            span: node.span(),
        }
    }
}

fn handled(handler: Handler) -> Option<Sink> {
    let node = handler.node;
    // One try of several, after which the function fails.
    let end =
        function_of(node).filter(|_| node.is(Class::Catch)).and_then(|it| it.body().items().last());
    if end.is_some_and(|it| it.is(Class::Throw))
        && handler.guarded.find(&[Class::Return]).next().is_some()
        && handler.values().is_empty()
    {
        return None;
    }
    let fate = match handler.fate() {
        // Whatever it returns, a `finally` never looks at the error.
        _ if node.field() == Field::Finally => Fate::Dropped,
        Fate::PassedOn if handler.statements().iter().all(|it| tells_nobody(*it)) => Fate::Logged,
        Fate::PassedOn => return lets_bugs_pass(handler),
        fate => fate,
    };
    let values: Vec<Node> = handler.values().into_iter().filter(|it| !is_logging(*it)).collect();
    if values.iter().any(|it| {
        it.value().is_some_and(|name| name.contains("NotFound") || name.contains("Conflict"))
    }) {
        return None;
    }
    // `Optional.empty()` says that there is no answer, and the log says why.
    let is_frank = values.iter().any(|it| it.value() == Some("empty"))
        && handler.statements().iter().any(|it| is_logging(*it));
    let literals: Option<Vec<Vec<String>>> = values.iter().map(|it| fixed(*it)).collect();
    let literals = literals.filter(|it| !it.is_empty()).map(|it| it.concat());
    let is_empty = |all: &Vec<String>| all.iter().all(|it| matches!(it.as_str(), "" | "0"));
    let gives_empty_value = literals.as_ref().is_some_and(is_empty);
    let shown = if node.is(Class::Call) { handler.body } else { node };
    let comments = || shown.comments().chain(shown.comment_after()).chain(node.comments_before());
    let is_typed =
        matches!(node.class(), Class::Catch | Class::With) && !node.language().is_ecmascript();
    let caught = Span::new(node.span().start, handler.body.span().start.max(node.span().start));
    let caught = if node.is(Class::With) { handler.body.span() } else { caught };
    let calls = handler.calls();
    Some(Sink {
        fate: if gives_empty_value && fate == Fate::Dropped { Fate::Replaced } else { fate },
        is_broad: handler.is_broad,
        is_broad_by_choice: handler.is_broad && is_typed,
        is_expected: !handler.is_broad && (EXPECTED.in_name(caught.text()) || is_frank),
        is_explained: comments().any(says_why),
        gives_empty_value,
        gives_fixed_value: literals.is_some(),
        ends_in_success: ends_in_success(handler, &values),
        is_blank: handler.is_broad
            && handler.statements().is_empty()
            && comments().next().is_none()
            && handler.loses_work(),
        is_wrapper: calls.iter().any(|it| is_parameter(*it))
            || is_given(handler.guarded)
            || handler
                .guarded
                .find(&[Class::Await])
                .filter_map(|it| it.child(Field::Value))
                .any(is_given)
            || handler.guarded.items().any(|it| expression(it).is(Class::Yield)),
        own_calls: handler.body.find(&[Class::Call]).count() + 1,
        ..Sink::new(shown, calls)
    })
}

/// A handler that throws on all but the errors which a mistake in the code gives.
fn lets_bugs_pass(handler: Handler) -> Option<Sink> {
    let first = *handler.statements().first()?;
    let test = first.child(Field::Condition).filter(|it| it.value() == Some("instanceof"))?;
    matches!(
        test.child(Field::Right)?.value()?,
        "TypeError" | "ReferenceError" | "RangeError" | "SyntaxError"
    )
    .then_some(())?;
    fixed(result_of(first.child(Field::Then)?)?)?;
    let sink = Sink::new(handler.node, handler.calls());
    Some(Sink { fate: Fate::Replaced, is_broad: false, gives_fixed_value: true, ..sink })
}

/// A step of a handler that only seems to make the failure known: it ends with status 0 or 200, throws only
/// for debugging, or adds to a list or a count that nothing reads.
fn tells_nobody(step: Node) -> bool {
    let step = expression(step);
    let argument = step.child(Field::Argument).and_then(Node::whole_number);
    match step.class() {
        _ if is_logging(step) => true,
        Class::Jump => true,
        Class::Return | Class::Call
            if ["(200)", "StatusOK"].iter().any(|it| step.text().contains(it)) =>
        {
            !FAILURES.in_name(step.text())
        }
        Class::Branch if step.child(Field::Else).is_none() => {
            step.child(Field::Condition).is_some_and(|it| VERBOSITY.in_name(it.text()))
        }
        Class::Call if matches!(step.value(), Some("exit" | "Exit")) => argument == Some(0),
        Class::Call if matches!(step.value(), Some("push" | "append" | "add" | "Add")) => {
            step.to::<Call>().and_then(Call::receiver).is_some_and(|it| is_never_read(it, step))
        }
        Class::Assignment | Class::Unary => {
            let target = step.child(Field::Left).or(step.child(Field::Value));
            target.is_some_and(|it| is_never_read(it, step)) && !is_go(step)
        }
        _ => false,
    }
}

fn is_never_read(name: Node, step: Node) -> bool {
    let Some(function) = function_of(step).filter(|_| name.is(Class::Identifier)) else {
        return false;
    };
    let body = function.body();
    let mut uses =
        body.descendants().filter(|it| it.is(Class::Identifier) && it.value() == name.value());
    body.descendants().nth(MAX_NODES).is_none()
        && name.resolve().declaration.is_some_and(|it| body.contains(it))
        && uses.all(|it| it.has(Flags::DECLARES) || step.contains(it))
}

/// A call of what the function is given.
fn is_parameter(call: Call) -> bool {
    let invokes = matches!(call.name(), "run" | "call" | "apply" | "get" | "Invoke");
    is_given(call.receiver().filter(|_| invokes).unwrap_or(call.callee()))
}

fn is_given(name: Node) -> bool {
    let declared = name.is(Class::Identifier).then(|| name.resolve().declaration).flatten();
    declared.is_some_and(|it| {
        it.is(Class::Parameter) || it.parent().is_some_and(|it| it.is(Class::Parameter))
    })
}

fn ends_in_success(handler: Handler, values: &[Node]) -> bool {
    let Some(function) = function_of(handler.node) else { return false };
    let returns_error = function.return_type().is_some_and(|it| it.text().contains("error"));
    let is_no_error = |value: &Node| match is_go(*value) {
        true => returns_error && value.items().last().unwrap_or(*value).is(Class::Null),
        false => value.is(Class::Call) && value.value() == Some("Ok"),
    };
    let is_question = QUESTIONS.starts(function.name().unwrap_or_default());
    let is_claim =
        |value: Node| claims_success(value) && !(is_question && bare(value).is(Class::Boolean));
    match values {
        [] => {
            let leaves = handler.body.find_outside_functions(&[Class::Return]).next().is_some();
            let last = result_of(function.body()).filter(|last| *last > handler.node);
            !leaves && last.is_some_and(is_claim)
        }
        _ => values.iter().any(|value| is_no_error(value) || is_claim(*value)),
    }
}

fn dropped(node: Node) -> Option<Sink> {
    let holder = node.ancestors().find(|it| !it.is(Class::Await));
    let is_used = node.is(Class::Call) && holder.is_some_and(|it| !it.is(Class::Statement));
    let gathers = || {
        node.value() == Some("gather")
            && node.get("return_exceptions").and_then(Node::boolean) == Some(true)
    };
    if node.is(Class::Call) && (node.value() == Some("allSettled") || is_used && gathers()) {
        let looks = || {
            function_of(node).is_none_or(|it| {
                ["reason", "rejected", "raise ", "log"].iter().any(|word| it.text().contains(word))
            })
        };
        let calls = vec![(if gathers() { "gather" } else { "all" }.into(), Importance::Needed)];
        let fate = if is_used { Fate::Replaced } else { Fate::Dropped };
        let sink = Sink { calls, fate, gives_empty_value: is_used, ..Sink::new(node, []) };
        return (!is_used || !looks()).then_some(sink);
    }
    if let Some(call) =
        node.to::<Call>().filter(|it| it.name() == "then" && it.receiver().is_some_and(is_given))
    {
        let result = result_of(call.argument(1)?.to::<Function>()?.body())?;
        let ends_in_success = fixed(result).map(|_| claims_success(result))?;
        return Some(Sink {
            fate: Fate::Replaced,
            is_wrapper: true,
            ends_in_success,
            ..Sink::new(node, [])
        });
    }
    let call = discarded(node).or_else(|| passed_over(node))?;
    let last = node.children_in(Field::Argument).last();
    let fate = match last.map(Node::text) {
        _ if is_used => Fate::Replaced,
        Some(handler) if handler.contains("log") || handler.contains("console") => Fate::Logged,
        _ => Fate::Dropped,
    };
    Some(Sink { fate, gives_empty_value: is_used, ..Sink::new(node, [call]) })
}

/// The call whose error an adapter leaves out: `flat_map(|it| it.parse())`, `.catch(noop)`.
fn passed_over(node: Node) -> Option<Call> {
    let call = node.to::<Call>()?;
    let given = |call: Call| {
        let argument = call.argument(0)?;
        argument.to::<Function>().map_or(Some(argument), |it| result_of(it.body()))
    };
    let earlier = || {
        let link = call.receiver()?.to::<Call>()?;
        if link.name() == "map" { given(link)?.to() } else { Some(link) }
    };
    let is_mute = |it: Node| match follow(it).to::<Function>() {
        Some(function) => {
            let acts = [Class::Call, Class::Throw, Class::Assignment];
            // It is not even given the error.
            function.parameters().next().is_none() && function.find(&acts).next().is_none()
                || statements(function.body())
                    .iter()
                    .all(|it| is_logging(*it) || fixed(*it).is_some())
        }
        None => matches!(it.value(), Some("noop" | "ignore" | "log" | "warn" | "error")),
    };
    let inner: Call = match call.name() {
        "catch" => return call.argument(0).filter(|it| is_mute(*it)).and(call.receiver()?.to()),
        "then" => return call.argument(1).filter(|it| is_mute(*it)).and(call.receiver()?.to()),
        "onErrorReturn" | "onErrorComplete" => return call.receiver()?.to(),
        _ if node.language() != Language::Rust => return None,
        "filter_map" | "map_while" | "flat_map" if given(call)?.text() == "Result::ok" => {
            return earlier();
        }
        "flat_map" => given(call)?.to()?,
        "flatten" | "map_or" => earlier()?,
        _ => return None,
    };
    Some(inner).filter(|it| {
        FALLIBLE.starts(it.name()) && it.name() != "lines"
            || it.name() == "lines" && call.name() == "flatten"
    })
}

/// Code that looks only at success: `if let Ok(x) = f()`, `if err == nil`.
fn unasked(node: Node) -> Option<Sink> {
    let is_ok = |it: Node| it.child(Field::Name).and_then(Node::value) == Some("Ok");
    let is_quiet = |body: Node| {
        let leaves = |it: Node| {
            it.is(Class::Jump)
                || it.is(Class::Return)
                    && it
                        .child(Field::Value)
                        .is_none_or(|it| fixed(it).is_some() && it.value() != Some("Err"))
        };
        statements(body).into_iter().all(|it| is_logging(it) || leaves(expression(it)))
    };
    let source = match node.class() {
        Class::Binding if is_ok(node) && node.kind() == Kind::Let => {
            node.child(Field::Else).filter(|it| is_quiet(*it)).and(node.child(Field::Value))?
        }
        Class::Case if node.has(Flags::DEFAULT) => {
            let (switch, body) = (node.parent()?, node.child(Field::Body)?);
            let first = node.previous_sibling()?.child(Field::Pattern)?;
            let is_plain = is_quiet(body) || fixed(body).is_some() && body.value() != Some("Err");
            (first.value() == Some("Ok") && is_plain).then_some(switch.child(Field::Value)?)?
        }
        Class::Branch if node.child(Field::Else).is_none_or(is_quiet) => {
            let test = node.child(Field::Condition)?;
            if test.kind() == Kind::LetCondition && is_ok(test) {
                test.child(Field::Value)?
            } else {
                (is_go(node) && test.text() == "err == nil").then_some(())?;
                node.child(Field::Init).or(node.previous_sibling())?
            }
        }
        _ => return None,
    };
    let call = [source].into_iter().chain(source.descendants().take(8)).find_map(Node::to)?;
    Some(Sink { fate: Fate::Replaced, gives_empty_value: true, ..Sink::new(node, [call]) })
}

/// Go's `if err != nil && !harmless(err)`, and a function that turns an error into `nil`.
fn excused(node: Node) -> Option<Sink> {
    let test = node.child(Field::Condition).filter(|_| node.is(Class::Branch) && is_go(node))?;
    let head = Span::new(node.span().start, test.span().end).text();
    let narrow = |calls| Sink {
        is_broad: false,
        is_expected: EXPECTED.in_name(head),
        ..Sink::new(node, calls)
    };
    if test.text().starts_with("err != nil &&") {
        let source = node.child(Field::Init).or(node.previous_sibling())?;
        return Some(narrow(source.descendants().take(8).find_map(Node::to)));
    }
    result_of(node.child(Field::Then)?)
        .filter(|it| it.is(Class::Null) && test.text() != "err == nil")?;
    let is_error = |it: Node| it.child(Field::Type).and_then(Node::value) == Some("error");
    let sink = narrow(None);
    (function_of(node)?.parameters().any(is_error) && !sink.is_expected)
        .then_some(Sink { is_wrapper: true, ..sink })
}

/// Go's `defer func() { err = nil }()`, and a function that takes an error and can only return `nil`.
fn erased(node: Node) -> Option<Sink> {
    (matches!(node.class(), Class::Assignment | Class::Return) && is_go(node)).then_some(())?;
    let sink = || Sink { ends_in_success: true, ..Sink::new(node, []) };
    if node.text() == "err = nil" {
        let is_deferred = node.ancestors().take(5).any(|it| it.kind() == Kind::DeferStatement);
        return is_deferred.then(|| Sink { is_listener: true, ..sink() });
    }
    let function = Some(node).filter(|it| it.text() == "return nil").and_then(function_of)?;
    let is_error = |it: Node| it.child(Field::Type).and_then(Node::value) == Some("error");
    let is_only_exit = || function.body().find(&[Class::Return]).count() == 1;
    let only_logs = || function.body().find(&[Class::Call]).all(is_logging);
    (function.parameters().any(is_error) && is_only_exit() && only_logs())
        .then(|| Sink { is_wrapper: true, ..sink() })
}

/// What takes every failure of its function or its program: Go's `recover()`, an `__exit__` that returns true, and a listener for
/// errors that does nothing with them.
fn listener(node: Node) -> Option<Sink> {
    if node.is(Class::Return) {
        let exit =
            function_of(node).filter(|it| it.name().is_some_and(|it| it.ends_with("exit__")))?;
        let value = follow(node.child(Field::Value)?);
        let is_true = value.boolean() == Some(true);
        let is_on_failure = ["is not None", "!= None"].iter().any(|it| value.text().ends_with(it));
        let is_choosy = || {
            ["Error", "issubclass", "isinstance"].iter().any(|it| exit.body().text().contains(it))
        };
        let is_always = is_true && node.parent() == Some(exit.body());
        return (is_always || (is_true || is_on_failure) && !is_choosy()).then(|| Sink {
            is_wrapper: true,
            is_listener: true,
            ..Sink::new(node, [])
        });
    }
    let call = node.to::<Call>()?;
    let body = match call.name() {
        "recover" if is_go(node) => function_of(node)?.body(),
        "on" | "once" => {
            let event = call.argument(0)?.string()?;
            matches!(event, "error" | "uncaughtException" | "unhandledRejection").then_some(())?;
            call.argument(1)?.to::<Function>()?.body()
        }
        _ => return None,
    };
    let works = |it: Node| match it.class() {
        Class::Call => it != node && !is_logging(it),
        _ => it.child(Field::Left).is_none_or(|it| it.kind() != Kind::Wildcard),
    };
    let is_idle = !body.find(&[Class::Call, Class::Assignment, Class::Throw]).any(works);
    is_idle.then(|| Sink { is_listener: true, ..Sink::new(node, []) })
}
