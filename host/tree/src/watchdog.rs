//! A backstop for a parse whose work no scan could bound.
//!
//! A parser cannot be interrupted, so it gets a thread that can be left behind. One that asks for
//! too much memory is put to sleep by the allocator, and one that is late is no longer waited for.

use std::alloc::{GlobalAlloc, Layout};
use std::cell::Cell;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use crate::Limit;
use crate::limits::{MAX_ABANDONED_PARSES, WATCHED_BLOCK_BASE, watched_block, watched_time};
use crate::nesting::StackSize;

thread_local! {
    static LARGEST_BLOCK: Cell<usize> = const { Cell::new(usize::MAX) };
}

/// A thread that was left behind, and its text: meeting that again should cost no further one.
type Abandoned = (JoinHandle<()>, Arc<str>);

const TICK: Duration = Duration::from_millis(100);

/// The global allocator of a program that parses strangers' files. Without it, a runaway parse is
/// still given up on, but goes on taking memory.
pub struct Watched<A>(pub A);

pub(crate) fn run<T: Send + 'static>(
    text: &str,
    stack: StackSize,
    parse: impl FnOnce(&str) -> T + Send + 'static,
) -> Result<T, Limit> {
    match &*abandoned() {
        parses if parses.iter().any(|(_, known)| **known == *text) => return Err(Limit::Runaway),
        parses if parses.len() >= MAX_ABANDONED_PARSES => return Err(Limit::Runaways),
        _ => {}
    }
    let text = Arc::<str>::from(text);
    let (copy, (sender, receiver)) = (Arc::clone(&text), mpsc::channel());
    let _turn = stack.wait_turn();
    let spawned = thread::Builder::new().stack_size(stack.with_margin()).spawn(move || {
        LARGEST_BLOCK.set(watched_block(copy.len()));
        // Nobody listens to a parse that was late.
        let _ = sender.send(parse(&copy));
    });
    let parser = spawned.map_err(|error| Limit::ParserFailed(error.to_string()))?;
    // Counting ticks leaves out any time for which the whole process was stopped.
    for _ in 0..watched_time(text.len()).as_millis() / TICK.as_millis() {
        let outcome = receiver.recv_timeout(TICK);
        if !matches!(outcome, Err(RecvTimeoutError::Timeout)) {
            parser.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
            return outcome.map_err(|error| Limit::ParserFailed(error.to_string()));
        }
    }
    abandoned().push((parser, text));
    Err(Limit::Runaway)
}

/// One that has ended since was only slow, and may be tried again.
fn abandoned() -> MutexGuard<'static, Vec<Abandoned>> {
    static PARSES: Mutex<Vec<Abandoned>> = Mutex::new(Vec::new());
    let mut parses = PARSES.lock().unwrap_or_else(PoisonError::into_inner);
    parses.retain(|(parser, _)| !parser.is_finished());
    parses
}

/// An allocator may not unwind, and a refusal would abort the process, so it never returns.
#[inline]
fn admit(size: usize) {
    while size > WATCHED_BLOCK_BASE && size > LARGEST_BLOCK.get() {
        thread::sleep(Duration::from_secs(86_400));
    }
}

#[expect(unsafe_code, reason = "an allocator is unsafe to implement")]
// SAFETY: each call goes to `A` unchanged. `admit` neither allocates nor unwinds, and holds no lock
// of `A`'s while it sleeps.
unsafe impl<A: GlobalAlloc> GlobalAlloc for Watched<A> {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        admit(layout.size());
        // SAFETY: as the caller promises.
        unsafe { self.0.alloc(layout) }
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        admit(layout.size());
        // SAFETY: as the caller promises.
        unsafe { self.0.alloc_zeroed(layout) }
    }

    #[inline]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        admit(size);
        // SAFETY: as the caller promises.
        unsafe { self.0.realloc(block, layout, size) }
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: as the caller promises.
        unsafe { self.0.dealloc(block, layout) }
    }
}
