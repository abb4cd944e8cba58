//! A blocking call in async code stalls every task on its thread.

use lmp_rule::prelude::*;

#[derive(Options)]
struct Options {
    /// Check test code too.
    tests: bool,
}

fn triggers(options: &Options) -> [Trigger; 3] {
    let every_call = || classes([Class::Call]).with(Flags::IN_ASYNC);
    [
        every_call().languages(Language::ECMASCRIPT).containing(["Sync(", "Sync as", "Sync:"]),
        every_call().languages([Language::Python]),
        every_call().languages([Language::Rust]),
    ]
    .map(|trigger| trigger.without(Flags::TEST.when(!options.tests)))
}

#[rule(id = "runtime.blocking-in-async", on = triggers(options))]
fn check(call: Call, _: &Options, report: &mut Report) {
    let is_awaited = call.parent().is_some_and(|parent| parent.is(Class::Await));
    if is_awaited {
        return;
    }
    let name = call.external_name().unwrap_or_default();
    let alternative = match call.language() {
        Language::Rust => rust(call, &name),
        Language::Python => python(&name),
        _ => node(&name),
    };
    if let Some(alternative) = alternative {
        let finding = report
            .at(call)
            .message(["`", call.name(), "` blocks the thread that runs other tasks"].concat())
            .expected(alternative);
        if call.kind() == Kind::MethodCall {
            finding.show(call.tail());
        }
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
