//! Shows on standard error that a long run is alive.

use std::io::{IsTerminal, stderr};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};
use lmp_engine::Observer;

use crate::output;

/// A run that is over sooner shows nothing.
const QUIET: Duration = Duration::from_millis(700);

/// A log gets a line this often, in place of a bar.
const LOG_SECONDS: u64 = 10;

pub struct Progress {
    /// What is counted, in the plural.
    unit: &'static str,
    started: Instant,
    bar: OnceLock<Option<ProgressBar>>,
    lines: AtomicU64,
}

impl Progress {
    pub fn new() -> Self {
        Self::of("files")
    }

    pub fn of(unit: &'static str) -> Self {
        Self { unit, started: Instant::now(), bar: OnceLock::new(), lines: AtomicU64::new(0) }
    }
}

impl Observer for Progress {
    fn progress(&self, done: usize, total: usize) {
        let elapsed = self.started.elapsed();
        if elapsed < QUIET {
            return;
        }
        let due = elapsed.as_secs() / LOG_SECONDS;
        match self.bar.get_or_init(|| stderr().is_terminal().then(|| bar(self.unit))) {
            Some(bar) => {
                bar.set_length(total as u64);
                bar.set_position(done as u64);
            }
            None if self.lines.fetch_max(due, Relaxed) < due => {
                output::log(format_args!("lmp: {done} of {total} {}", self.unit))
            }
            None => {}
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.bar.get().into_iter().flatten().for_each(ProgressBar::finish_and_clear);
    }
}

fn bar(unit: &str) -> ProgressBar {
    let style = ProgressStyle::with_template(&format!(
        "checking {{pos}}/{{len}} {unit} {{wide_bar}} {{eta}}"
    ));
    ProgressBar::no_length().with_style(style.expect("the template is valid"))
}
