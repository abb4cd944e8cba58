//! What the host holds for the length of one call.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::time::Duration;

use lmp_tree::Tree;
use wasmtime::{PoolConcurrencyLimitError, ResourceLimiter, Trap, UpdateDeadline};

use crate::backstop::ticks;
use crate::error::chain;
use crate::limits::{self, MIB};
use crate::log::Log;
use crate::wasi::Wasi;
use crate::{ChangeFinding, Context, Failure, Finding, Limits, Side, wire};

pub struct State {
    pub subject: Subject,
    pub limits: Limits,
    /// All the fuel granted so far.
    pub fuel: u64,
    /// The time allowed from the start.
    pub time: Duration,
    /// Time granted since, and not yet added to the deadline.
    pub extra_time: Duration,
    pub in_file: Vec<Finding>,
    pub in_change: Vec<ChangeFinding>,
    pub log: Log,
    /// Made on first use.
    pub wasi: Option<Box<Wasi>>,
    output_bytes: usize,
}

/// What the call is about, which decides the imports that it may use.
pub enum Subject {
    Nothing,
    File(Arc<Tree>),
    Change(Box<Reach>),
}

/// The context of a `check-change` call, and what the rule has had from it. A file earns fuel only
/// the first time, so the total is bounded by the size of the workspace.
pub struct Reach {
    pub context: Arc<dyn Context>,
    pub listed: HashSet<(Side, String)>,
    pub read: HashSet<(Side, String)>,
    pub facts: HashMap<(Side, String), wire::Version>,
    pub stats: HashMap<(Side, String), wire::Entry>,
    pub searches: u32,
}

impl Reach {
    pub fn new(context: Arc<dyn Context>) -> Self {
        Self {
            context,
            listed: HashSet::new(),
            read: HashSet::new(),
            facts: HashMap::new(),
            stats: HashMap::new(),
            searches: 0,
        }
    }
}

impl State {
    pub fn new(subject: Subject, limits: &Limits, standard_fuel: u64) -> Self {
        let limits = limits.capped();
        Self::empty(subject, limits, standard_fuel.saturating_mul(limits.fuel.into()))
    }

    /// Without whatever a failed attempt to instantiate left.
    pub fn restarted(self) -> Self {
        Self::empty(self.subject, self.limits, self.fuel)
    }

    fn empty(subject: Subject, limits: Limits, fuel: u64) -> Self {
        Self {
            subject,
            limits,
            fuel,
            time: limits::time_allowed(fuel),
            extra_time: Duration::ZERO,
            in_file: Vec::new(),
            in_change: Vec::new(),
            log: Log::default(),
            wasi: None,
            output_bytes: 0,
        }
    }

    /// Counts one more finding, of this many bytes, against the caps.
    pub fn keep_finding(&mut self, bytes: usize) -> Result<(), Failure> {
        let limit = match self.subject {
            Subject::Change(_) => self.limits.findings * limits::CHANGE_FINDINGS_FACTOR,
            _ => self.limits.findings,
        };
        if self.in_file.len() + self.in_change.len() >= limit as usize {
            return Err(Failure::TooManyFindings { limit });
        }
        self.keep_bytes(bytes)
    }

    pub fn keep_bytes(&mut self, bytes: usize) -> Result<(), Failure> {
        let limit = match self.subject {
            Subject::Change(_) => limits::CHANGE_OUTPUT_BYTES,
            _ => limits::OUTPUT_BYTES,
        };
        self.output_bytes += bytes;
        if self.output_bytes > limit {
            return Err(Failure::TooMuchOutput { mib: limit / MIB });
        }
        Ok(())
    }

    pub fn deadline_reached(&mut self) -> wasmtime::Result<UpdateDeadline> {
        if self.extra_time.is_zero() {
            return Err(Failure::OutOfTime { seconds: self.time.as_secs() }.into());
        }
        let extra = std::mem::take(&mut self.extra_time);
        self.time += extra;
        Ok(UpdateDeadline::Continue(ticks(extra)))
    }

    /// Moves what the rule has printed through WASI into its log.
    pub fn collect_prints(&mut self) {
        if let Some(wasi) = &self.wasi {
            wasi.take_prints().for_each(|text| self.log.push(text));
        }
    }

    pub fn explain(&self, error: wasmtime::Error) -> Failure {
        if let Some(failure) = error.downcast_ref::<Failure>() {
            return failure.clone();
        }
        match error.downcast_ref::<Trap>() {
            Some(Trap::OutOfFuel) => Failure::OutOfFuel { fuel: self.fuel },
            Some(Trap::StackOverflow) => Failure::OutOfStack,
            Some(Trap::UnreachableCodeReached) => match self.log.panic() {
                Some(panic) => Failure::Panicked(panic),
                None => Failure::Trapped("it aborted without a message".into()),
            },
            // Rust keeps a second stack at the bottom of linear memory, and overflows it this way.
            Some(Trap::MemoryOutOfBounds) => Failure::Trapped(
                "it reached outside its memory, as it does when deep recursion overflows its stack"
                    .into(),
            ),
            Some(trap) => Failure::Trapped(trap.to_string().replace("wasm trap: ", "")),
            None if error.is::<wasmtime_wasi::I32Exit>() => {
                Failure::Trapped("it tried to exit the process".into())
            }
            None if error.is::<PoolConcurrencyLimitError>() => {
                Failure::Host("too many rules are running at once".into())
            }
            // The runtime's type for this error is private.
            None if chain(&error).contains("fuel allocated for hostcalls") => {
                Failure::TooMuchOutput { mib: limits::OUTPUT_BYTES / MIB }
            }
            // The runtime does not say whether the rule or the machine was at fault, so this must
            // be a failure that is never cached.
            None => Failure::Host(chain(&error)),
        }
    }
}

impl ResourceLimiter for State {
    /// Ends the call rather than let `memory.grow` fail, so that the failure names its cause.
    fn memory_growing(
        &mut self,
        _current: usize,
        desired: usize,
        declared_maximum: Option<usize>,
    ) -> wasmtime::Result<bool> {
        let limit = self.limits.memory_mib as usize * MIB;
        let limit = declared_maximum.map_or(limit, |maximum| maximum.min(limit));
        if desired > limit {
            return Err(Failure::OutOfMemory { mib: limit.div_ceil(MIB) as u32 }.into());
        }
        Ok(true)
    }

    /// A rule must not see, and carry on from, a refusal that depends on the machine.
    fn memory_grow_failed(&mut self, error: wasmtime::Error) -> wasmtime::Result<()> {
        Err(Failure::Host(format!("the system has no memory for it: {}", chain(&error))).into())
    }

    fn table_growing(
        &mut self,
        _: usize,
        desired: usize,
        _: Option<usize>,
    ) -> wasmtime::Result<bool> {
        Ok(desired <= limits::TABLE_ELEMENTS)
    }

    fn instances(&self) -> usize {
        limits::CORE_INSTANCES as usize
    }

    fn tables(&self) -> usize {
        limits::TABLES as usize
    }

    fn memories(&self) -> usize {
        1
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_deadline_moves_once_for_time_spent_in_the_host() {
        let mut state = State::new(Subject::Nothing, &Limits::default(), 0);
        state.extra_time = Duration::from_secs(5);
        assert!(matches!(state.deadline_reached(), Ok(UpdateDeadline::Continue(_))));
        let error = state.deadline_reached().err().unwrap();
        let failure = state.explain(error);
        assert_eq!(failure, Failure::OutOfTime { seconds: 15 });
        assert!(!failure.is_deterministic());
    }
}
