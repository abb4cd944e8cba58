//! The wall clock that ends a call which fuel has failed to end.

use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::Duration;

use wasmtime::Engine;

use crate::Failure;
use crate::limits::{KIB, TICK};

/// A thread that advances the engine's epoch. It starts with the first call, so a run that starts
/// no rule pays nothing, and it ends with the engine. Counting ticks rather than reading the time
/// means that a suspended machine does not fail its rules on waking.
#[derive(Debug, Default)]
pub struct Backstop {
    started: AtomicBool,
}

impl Backstop {
    pub fn ensure_running(&self, engine: &Engine) -> Result<(), Failure> {
        if self.started.load(Ordering::Relaxed) || self.started.swap(true, Ordering::Relaxed) {
            return Ok(());
        }
        let engine = engine.weak();
        let tick = move || {
            loop {
                thread::sleep(TICK);
                let Some(engine) = engine.upgrade() else {
                    return;
                };
                engine.increment_epoch();
            }
        };
        let thread = thread::Builder::new().name("lmp-backstop".into()).stack_size(256 * KIB);
        thread.spawn(tick).map(drop).map_err(|error| {
            self.started.store(false, Ordering::Relaxed);
            Failure::Host(format!("no thread to keep time: {error}"))
        })
    }
}

/// Enough ticks to cover `time`, given that the first may come at once.
pub fn ticks(time: Duration) -> u64 {
    time.as_millis().div_ceil(TICK.as_millis()) as u64 + 1
}
