//! The time-out flag, and progress on standard error.

use std::io::{self, IsTerminal, Write};
use std::time::Duration;

use lmp_ipfs::{Client, Progress, limits};

use crate::output;

#[derive(clap::Args)]
pub struct NetworkArgs {
    /// How long a server may stay silent
    #[arg(long, value_name = "SECONDS", default_value_t = limits::DEFAULT_TIMEOUT.as_secs(),
          value_parser = clap::value_parser!(u64).range(1..=3600))]
    timeout: u64,
}

impl NetworkArgs {
    pub fn client(&self) -> Client<'static> {
        Client::new(Duration::from_secs(self.timeout), &show)
    }
}

fn show(progress: Progress<'_>) {
    match progress {
        Progress::Uploading { to, bytes } => {
            output::log(format_args!("Uploading {} KiB to {to}", bytes.div_ceil(1024)));
        }
        Progress::Downloading { from, how } => {
            output::log(format_args!("Reading from {from} {how}"))
        }
        Progress::Retrying { cause, wait } => {
            output::log(format_args!("Trying again in {:.1} s: {cause}", wait.as_secs_f32()));
        }
        // The cursor returns to the start, so whatever is printed next covers the count.
        Progress::Files { done, total } if io::stderr().is_terminal() => {
            let end = if done == total { '\n' } else { '\r' };
            let _ = write!(io::stderr(), "  {done} of {total} files{end}");
        }
        Progress::Files { .. } => {}
    }
}
