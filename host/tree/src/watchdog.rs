//! A backstop for a parse whose work no scan could bound.
//!
//! A parser cannot be interrupted, but its arena can be refused memory, which unwinds it. Going
//! over a long token takes no memory, so it also gets a thread that need not be waited for.

use std::alloc::{GlobalAlloc, Layout};
use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use crate::Limit;
use crate::limits::{MAX_ABANDONED_PARSES, watched_memory, watched_time};
use crate::nesting::StackSize;

thread_local! {
    static MEMORY_LEFT: Cell<Option<usize>> = const { Cell::new(None) };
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
        MEMORY_LEFT.set(Some(watched_memory(copy.len())));
        let outcome = catch_unwind(AssertUnwindSafe(|| parse(&copy))).map_err(|panic| {
            match MEMORY_LEFT.get() {
                Some(0) => Limit::Runaway,
                _ => Limit::panic(&*panic),
            }
        });
        // Nobody listens to a parse that was late.
        let _ = sender.send(outcome);
    });
    let parser = spawned.map_err(|error| Limit::ParserFailed(error.to_string()))?;
    // Counting ticks leaves out any time for which the whole process was stopped.
    for _ in 0..watched_time(text.len()).as_millis() / TICK.as_millis() {
        let outcome = receiver.recv_timeout(TICK);
        if !matches!(outcome, Err(RecvTimeoutError::Timeout)) {
            // Its stack must be gone before the turn is. It has caught its own panics.
            let _ = parser.join();
            return outcome.map_err(|error| Limit::ParserFailed(error.to_string()))?;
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

/// Whether a block is more than the thread's parse may have. A refusal aborts the process, but for
/// the arena's, which it alone asks for in this shape: whole pages, less a header of `malloc`'s.
#[inline]
fn refuses(layout: Layout) -> bool {
    if layout.size() % 4096 != 4096 - 16 || layout.align() != 16 {
        return false;
    }
    let Some(left) = MEMORY_LEFT.get() else { return false };
    MEMORY_LEFT.set(Some(left.saturating_sub(layout.size())));
    left <= layout.size()
}

#[expect(unsafe_code, reason = "an allocator is unsafe to implement")]
// SAFETY: each call goes to `A` unchanged, or fails. `refuses` neither allocates nor unwinds.
unsafe impl<A: GlobalAlloc> GlobalAlloc for Watched<A> {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        if refuses(layout) {
            return std::ptr::null_mut();
        }
        // SAFETY: as the caller promises.
        unsafe { self.0.alloc(layout) }
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: as the caller promises.
        unsafe { self.0.alloc_zeroed(layout) }
    }

    #[inline]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: as the caller promises.
        unsafe { self.0.realloc(block, layout, size) }
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: as the caller promises.
        unsafe { self.0.dealloc(block, layout) }
    }
}
