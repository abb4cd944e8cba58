//! A queue with no limit turns a slow consumer into an out-of-memory crash.

use lmp_rule::prelude::*;
use lmp_shared_names::{first_of, refers_to};

/// Java's and .NET's queues that have a limit only if they are given one.
const OPTIONALLY_BOUNDED: [&str; 3] = [
    "java.util.concurrent.LinkedBlockingQueue",
    "java.util.concurrent.LinkedBlockingDeque",
    "System.Collections.Concurrent.BlockingCollection",
];

#[derive(Options)]
struct Options {
    /// Check test code too.
    tests: bool,
}

fn triggers(options: &Options) -> [Trigger; 5] {
    [
        calls(["channel", "unbounded", "unbounded_channel"]).languages([Language::Rust]),
        calls(["Queue", "LifoQueue", "PriorityQueue", "JoinableQueue", "SimpleQueue"])
            .languages([Language::Python]),
        calls(["unbounded", "ReplaySubject"]).languages(Language::ECMASCRIPT),
        calls(["LinkedBlockingQueue", "LinkedBlockingDeque"]).languages([Language::Java]),
        calls(["CreateUnbounded", "BlockingCollection"]).languages([Language::CSharp]),
    ]
    .map(|trigger| trigger.without(Flags::TEST.when(!options.tests)))
}

#[rule(id = "runtime.unbounded", on = triggers(options))]
fn check(call: Call, _: &Options, report: &mut Report) {
    if is_unbounded(call) == Some(true) {
        report
            .at(call)
            .message("this queue can grow without limit")
            .expected("a capacity, so that a full queue slows the producer down");
    }
}

fn is_unbounded(call: Call) -> Option<bool> {
    if matches!(call.language(), Language::Java | Language::CSharp) {
        let is_bare = call.child(Field::Argument).is_none();
        return Some(
            is_bare && first_of(*call, &OPTIONALLY_BOUNDED).is_some()
                || refers_to(*call, "System.Threading.Channels.Channel.CreateUnbounded"),
        );
    }
    let name = call.external_name()?;
    let (module, function) = name.rsplit_once('.')?;
    let capacity = call.argument(0).or(call.get("maxsize"));
    Some(match (call.language(), function) {
        (Language::Rust, "channel") => module == "std.sync.mpsc",
        (Language::Rust, _) => {
            let is_channel =
                ["mpsc", "channel", "flume", "kanal"].iter().any(|it| module.ends_with(it));
            is_channel && function.starts_with("unbounded")
        }
        (Language::Python, _) => {
            matches!(module, "queue" | "asyncio" | "multiprocessing")
                && (function, module) != ("SimpleQueue", "multiprocessing")
                && capacity.is_none_or(is_zero_or_less)
        }
        (_, "ReplaySubject") => module == "rxjs" && capacity.is_none(),
        _ => {
            module.starts_with("effect")
                && (module.ends_with("Queue") || module.ends_with("PubSub"))
        }
    })
}

/// Python's queues read both as "no limit".
fn is_zero_or_less(size: Node) -> bool {
    size.whole_number() == Some(0) || size.is(Class::Unary) && size.value() == Some("-")
}
