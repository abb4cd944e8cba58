//! A blocking call in async code stalls every task on its thread.

use lmp_rule::prelude::*;
use lmp_shared_names::{first_of, refers_to};

const DOTNET_CALLS: [&str; 5] = ["Sleep", "Wait", "WaitAll", "WaitAny", "GetResult"];
/// The methods of `File` that have an `…Async` form.
const DOTNET_FILES: [&str; 8] = [
    "ReadAllText",
    "ReadAllLines",
    "ReadAllBytes",
    "WriteAllText",
    "WriteAllLines",
    "WriteAllBytes",
    "AppendAllText",
    "AppendAllLines",
];

#[derive(Options)]
struct Options {
    /// Check test code too.
    tests: bool,
}

fn triggers(options: &Options) -> [Trigger; 5] {
    let every_call = || classes([Class::Call]).with(Flags::IN_ASYNC);
    [
        every_call().languages(Language::ECMASCRIPT).containing([
            "fs",
            "child_process",
            "crypto",
            "zlib",
        ]),
        every_call().languages([Language::Python]),
        every_call().languages([Language::Rust]),
        calls(DOTNET_CALLS.iter().chain(&DOTNET_FILES))
            .with(Flags::IN_ASYNC)
            .languages([Language::CSharp]),
        classes([Class::Member])
            .named(["Result"])
            .with(Flags::IN_ASYNC)
            .languages([Language::CSharp]),
    ]
    .map(|trigger| trigger.without(Flags::TEST.when(!options.tests)))
}

#[rule(id = "runtime.blocking-in-async", on = triggers(options))]
fn check(blocker: Node, _: &Options, report: &mut Report) {
    if blocker.parent().is_some_and(|parent| parent.is(Class::Await)) {
        return;
    }
    let (call, name) = (blocker.to::<Call>(), blocker.external_name().unwrap_or_default());
    let alternative = match blocker.language() {
        Language::Rust => call.and_then(|call| rust(call, &name)),
        Language::Python => python(&name),
        Language::CSharp => dotnet(blocker),
        _ => node(&name),
    };
    if let Some(alternative) = alternative {
        let name = blocker.value().unwrap_or_default();
        let finding = report
            .at(blocker)
            .message(["`", name, "` blocks the thread that runs other tasks"].concat())
            .expected(alternative);
        if let Some(call) = call.filter(|call| call.kind() == Kind::MethodCall) {
            finding.show(call.tail());
        }
    }
}

fn dotnet(blocker: Node) -> Option<&'static str> {
    let receiver = |node: Node| node.to::<Call>().map_or(node.child(Field::Object), Call::receiver);
    // A task in a variable may well have finished, as after `await Task.WhenAll(…)`.
    let starts_task = |node: Node| {
        let is_setting = |link: &Node| link.value() == Some("ConfigureAwait");
        let task = Some(node).filter(is_setting).and_then(receiver).unwrap_or(node);
        task.is(Class::Call)
            && (task.value().is_some_and(|name| name.ends_with("Async"))
                || refers_to(task, "System.Threading.Tasks.Task.Run")
                || refers_to(task, "System.Threading.Tasks.Task.Delay"))
    };
    let waits = ["System.Threading.Tasks.Task.WaitAll", "System.Threading.Tasks.Task.WaitAny"];
    match blocker.value()? {
        "Result" | "Wait" => starts_task(receiver(blocker)?).then_some("`await`"),
        "GetResult" => {
            let awaiter = receiver(blocker).filter(|it| it.value() == Some("GetAwaiter"))?;
            receiver(awaiter)?.is(Class::Call).then_some("`await`")
        }
        _ if refers_to(blocker, "System.Threading.Thread.Sleep") => Some("`await Task.Delay(…)`"),
        _ if first_of(blocker, &waits).is_some() => Some("`await Task.WhenAll(…)` or `WhenAny`"),
        name => (DOTNET_FILES.contains(&name)
            && refers_to(blocker, &["System.IO.File.", name].concat()))
        .then_some("its `…Async` form, awaited"),
    }
}

fn node(name: &str) -> Option<&'static str> {
    let (module, function) = name.split_once('.')?;
    // `existsSync` has no async twin.
    let blocks = function.ends_with("Sync") && function != "existsSync";
    let is_node = matches!(module, "fs" | "fs-extra" | "child_process" | "crypto" | "zlib");
    (blocks && is_node).then_some("its asynchronous form, awaited")
}

fn python(name: &str) -> Option<&'static str> {
    const THREAD: &str = "the call moved to `asyncio.to_thread`";
    match name.rsplit_once('.').unwrap_or(("", name)) {
        ("time", "sleep") => Some("`await asyncio.sleep(…)`"),
        (
            "requests" | "httpx",
            "get" | "post" | "put" | "patch" | "delete" | "head" | "options" | "request",
        )
        | ("urllib.request", "urlopen") => Some("an async HTTP client"),
        (
            "subprocess",
            "run" | "call" | "check_call" | "check_output" | "getoutput" | "getstatusoutput",
        )
        | ("os", "system" | "popen" | "wait" | "waitpid") => {
            Some("`asyncio.create_subprocess_exec`")
        }
        ("", "open" | "input") | ("io", "open") | ("socket", "create_connection") => Some(THREAD),
        _ => None,
    }
}

fn rust(call: Call, name: &str) -> Option<&'static str> {
    const RUNTIME: &str = "the runtime's async form, or `spawn_blocking`";
    if call.kind() == Kind::MethodCall {
        return match call.name() {
            "block_on" | "blocking_lock" | "blocking_read" | "blocking_write" | "blocking_recv"
            | "blocking_send" => Some("`.await`"),
            "output" | "status" if starts_from(call)? == "std.process.Command.new" => Some(RUNTIME),
            "read_line" if starts_from(call)? == "std.io.stdin" => Some(RUNTIME),
            _ => None,
        };
    }
    match name.rsplit_once('.')? {
        ("std.thread", "sleep") => Some("the runtime's `sleep`, awaited"),
        ("futures.executor" | "pollster", "block_on") => Some("`.await`"),
        ("std.fs", _)
        | ("std.fs.File", "open" | "create")
        | ("std.net.TcpStream", "connect")
        | ("reqwest.blocking", "get")
        | ("reqwest.blocking.Client", "new") => Some(RUNTIME),
        _ => None,
    }
}

/// The full name of the first call in a chain.
fn starts_from(call: Call) -> Option<String> {
    let links = std::iter::successors(Some(call), |link| link.receiver()?.to());
    links.last()?.external_name()
}
