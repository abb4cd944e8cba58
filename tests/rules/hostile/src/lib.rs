//! A rule that misbehaves in whichever way its options ask. It is built for both
//! `wasm32-unknown-unknown` and `wasm32-wasip2`.

mod system;

use std::hint::black_box;
use std::sync::atomic::{AtomicU32, Ordering};

use lmp_rule::bindings::lmp::rule::{context, tree, types};
use lmp_rule::prelude::*;

#[derive(Options)]
struct Options {
    act: Act,
    /// The file or address to reach for.
    target: Option<String>,
}

#[derive(Options)]
enum Act {
    Behave,
    CountCalls,
    DivideZeroByZero,
    EatMemory,
    FloodFacts,
    FloodFindings,
    FloodLogThenPanic,
    Loop,
    LoopInHost,
    NameBadNode,
    NameBadSpan,
    Panic,
    ReadFromFile,
    Recurse,
    RecurseInMemory,
    SplitCharacter,
    TrustShortcut,

    // In `check-change`:
    LoopInChange,
    NameBadSpanInChange,
    ReachBeyondContext,
    UseTreeInChange,

    // With WASI:
    Exit,
    HoardHandles,
    Probe,
    Sleep,
    WasteTime,
}

struct Hostile;

#[rule(id = "test.hostile", docs = "Misbehaves on request.")]
impl ChangeRule for Hostile {
    type Options = Options;
    type Facts = String;

    fn triggers(options: &Options) -> Vec<Trigger> {
        let text = matches!(options.act, Act::TrustShortcut).then_some("forbidden");
        vec![files().containing(text)]
    }

    fn context(_: &Options) -> Vec<String> {
        vec!["allowed/**".into()]
    }

    fn check_file(file: File, options: &Options, report: &mut Report) -> Option<String> {
        let message = match options.act {
            Act::Behave | Act::TrustShortcut => "behaved".into(),
            Act::CountCalls => count_calls(),
            Act::DivideZeroByZero => {
                format!("{:x}", (black_box(0.0_f32) / black_box(0.0)).to_bits())
            }
            Act::EatMemory => loop {
                black_box(Vec::<u8>::with_capacity(1 << 20).leak());
            },
            Act::FloodFacts => return Some("x".repeat(17 << 20)),
            Act::FloodFindings => loop {
                report.at(file).message("again");
            },
            Act::FloodLogThenPanic => {
                (0..1000).for_each(|line| log!("line {line}"));
                panic!("after the flood")
            }
            Act::Loop => spin(),
            Act::LoopInHost => loop {
                black_box(tree::shape(0, true));
            },
            Act::NameBadNode => tree::value(1_000_000)?,
            Act::NameBadSpan => return at_span(report, 0, 1_000_000),
            Act::Panic => panic!("on purpose"),
            Act::ReadFromFile => context::read(types::Side::Head, "allowed/a.txt")?,
            Act::Recurse => recurse(0).to_string(),
            Act::RecurseInMemory => recurse_in_memory(&[0; 64]).to_string(),
            Act::SplitCharacter => return at_span(report, 0, file.text().find('é')? as u32 + 1),
            Act::LoopInChange
            | Act::NameBadSpanInChange
            | Act::ReachBeyondContext
            | Act::UseTreeInChange => return Some(count_calls()),
            Act::Exit => std::process::exit(0),
            Act::HoardHandles => system::hoard_handles(),
            Act::Probe => system::probe(options.target.as_deref()?),
            Act::Sleep => system::sleep(),
            Act::WasteTime => system::waste_time(),
        };
        report.at(file).message(message);
        None
    }

    fn check_change(change: &Change<String>, options: &Options, report: &mut ChangeReport) {
        let Some(first) = change.side(Side::Head).next() else {
            return;
        };
        match options.act {
            Act::LoopInChange => loop {
                black_box(change.version(Side::Head, "allowed/a.txt"));
            },
            Act::NameBadSpanInChange => {
                report.at(Side::Head, &first.path, Span::new(0, 1_000_000));
            }
            Act::ReachBeyondContext => {
                let paths = ["allowed/a.txt", "private.txt", "allowed/../private.txt"];
                let read = paths.map(|path| change.read(Side::Head, path));
                let listed = change.list(Side::Head, "**");
                report
                    .at(Side::Head, &first.path, Place::FILE)
                    .message(format!("{listed:?} {read:?}"));
            }
            Act::UseTreeInChange => drop(tree::comments()),
            _ => {}
        }
    }
}

/// Counts in a global, and in memory that the rule has to grow into and never clears.
fn count_calls() -> String {
    static CALLS: AtomicU32 = AtomicU32::new(0);
    let first_page = std::arch::wasm32::memory_grow(0, 16);
    let page = std::ptr::with_exposed_provenance_mut::<u32>((first_page + 15) << 16);
    // SAFETY: the page was just added to the memory, and nothing else uses it.
    let in_memory = unsafe {
        page.write_volatile(page.read_volatile() + 1);
        page.read_volatile()
    };
    format!("call {} and {in_memory}", CALLS.fetch_add(1, Ordering::Relaxed) + 1)
}

fn at_span(report: &mut Report, start: u32, end: u32) -> Option<String> {
    report.at(Span::new(start, end));
    None
}

fn spin() -> ! {
    loop {
        black_box(());
    }
}

/// Uses only the native stack.
#[inline(never)]
fn recurse(depth: u32) -> u32 {
    if depth == u32::MAX { 0 } else { recurse(depth + 1).rotate_left(depth) ^ depth }
}

/// Uses the stack that Rust keeps in linear memory.
#[inline(never)]
fn recurse_in_memory(frame: &[u32; 64]) -> u32 {
    let next = black_box(frame.map(|word| word + 1));
    if next[0] == u32::MAX { 0 } else { recurse_in_memory(&next) ^ next[1] }
}
