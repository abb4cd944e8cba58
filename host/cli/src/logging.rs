//! `--verbose` and `LMP_LOG`: where the time went, and why a file or rule was skipped.

use std::io;

use anyhow::{Result, anyhow};
use tracing::level_filters::LevelFilter;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::fmt::format::FmtSpan;
use tracing_subscriber::fmt::time::uptime;
use tracing_subscriber::prelude::*;

use crate::output;

const VARIABLE: &str = "LMP_LOG";

pub fn start(verbose: bool) -> Result<()> {
    let asked = match std::env::var(VARIABLE).ok().filter(|level| !level.is_empty()) {
        Some(level) => level.parse().map_err(|_| {
            anyhow!("{VARIABLE} is not a level; set it to off, info, debug or trace")
        })?,
        None => LevelFilter::OFF,
    };
    let level = if verbose { asked.max(LevelFilter::INFO) } else { asked };
    if level != LevelFilter::OFF {
        let lines = tracing_subscriber::fmt::layer()
            .with_writer(|| StandardError)
            .with_timer(uptime())
            .with_target(false)
            .with_span_events(FmtSpan::CLOSE);
        // Other crates log what they are given, which may be a secret.
        let ours = Targets::new().with_target("lmp", level);
        tracing_subscriber::registry().with(ours).with(lines).init();
    }
    Ok(())
}

/// Gets one event at a time, and keeps the paths in it from acting on a terminal or a CI runner.
struct StandardError;

impl io::Write for StandardError {
    fn write(&mut self, event: &[u8]) -> io::Result<usize> {
        output::log(String::from_utf8_lossy(event));
        Ok(event.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
