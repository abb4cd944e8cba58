//! A WASI that grants nothing, for components that were built against it.
//!
//! There are no folders, addresses, variables or arguments. The clocks stand still, the seed is
//! fixed, timers are ready at once, and what is printed goes to the log.

use std::sync::{Arc, LazyLock, Mutex, PoisonError};
use std::time::Duration;

use bytes::Bytes;
use tokio::runtime::{self, EnterGuard, Runtime};
use wasmtime::Result;
use wasmtime::component::{HasData, Linker, Resource, ResourceTable};
use wasmtime_wasi::cli::{IsTerminal, StdoutStream};
use wasmtime_wasi::p2::bindings::clocks::monotonic_clock;
use wasmtime_wasi::p2::{DynPollable, OutputStream, Pollable, StreamResult, subscribe};
use wasmtime_wasi::{Deterministic, HostWallClock, WasiCtx, WasiCtxView, WasiView, async_trait};

use crate::call::State;
use crate::limits::{self, KIB};

pub struct Wasi {
    context: WasiCtx,
    table: ResourceTable,
    stdout: Printed,
    stderr: Printed,
}

pub fn add_to(mut linker: Linker<State>) -> Result<Linker<State>> {
    wasmtime_wasi::p2::add_to_linker_sync(&mut linker)?;
    // The stock timers really sleep, where neither fuel nor the backstop can interrupt.
    linker.allow_shadowing(true);
    monotonic_clock::add_to_linker::<State, StillClock<'static>>(&mut linker, |state| {
        StillClock(state.ctx().table)
    })?;
    Ok(linker)
}

/// WASI's blocking calls run futures on the current executor, and failing one start threads and a
/// socket pair of their own. Here every future is ready, so an executor with no drivers will do.
pub fn enter_executor() -> Option<EnterGuard<'static>> {
    static EXECUTOR: LazyLock<Option<Runtime>> =
        LazyLock::new(|| runtime::Builder::new_current_thread().build().ok());
    EXECUTOR.as_ref().map(Runtime::enter)
}

impl Wasi {
    /// What was printed since the last time. Standard error comes last, as a panic does.
    pub fn take_prints(&self) -> impl Iterator<Item = String> + use<> {
        [self.stdout.take(), self.stderr.take()].into_iter().filter(|text| !text.is_empty())
    }

    fn new() -> Self {
        let (stdout, stderr) = (Printed::default(), Printed::default());
        let context = WasiCtx::builder()
            .stdout(stdout.clone())
            .stderr(stderr.clone())
            .wall_clock(Epoch)
            .secure_random(Deterministic::new(fixed_bytes()))
            .insecure_random(Deterministic::new(fixed_bytes()))
            .insecure_random_seed(0)
            .max_random_size(limits::WASI_RANDOM_BYTES)
            .allow_tcp(false)
            .allow_udp(false)
            .allow_ip_name_lookup(false)
            .build();
        let mut table = ResourceTable::new();
        table.set_max_capacity(limits::WASI_HANDLES);
        Self { context, table, stdout, stderr }
    }
}

impl WasiView for State {
    fn ctx(&mut self) -> WasiCtxView<'_> {
        let wasi = self.wasi.get_or_insert_with(|| Box::new(Wasi::new()));
        WasiCtxView { ctx: &mut wasi.context, table: &mut wasi.table }
    }
}

/// Varied enough for a hash map's seed. The period is prime, so that words do not repeat with it.
fn fixed_bytes() -> Vec<u8> {
    (0..251_u8).map(|n| n.wrapping_mul(167).wrapping_add(13)).collect()
}

struct Epoch;

impl HostWallClock for Epoch {
    fn resolution(&self) -> Duration {
        Duration::from_secs(1)
    }

    fn now(&self) -> Duration {
        Duration::ZERO
    }
}

struct StillClock<'a>(&'a mut ResourceTable);

impl HasData for StillClock<'static> {
    type Data<'a> = StillClock<'a>;
}

impl monotonic_clock::Host for StillClock<'_> {
    fn now(&mut self) -> Result<u64> {
        Ok(0)
    }

    fn resolution(&mut self) -> Result<u64> {
        Ok(1)
    }

    fn subscribe_instant(&mut self, _: u64) -> Result<Resource<DynPollable>> {
        self.subscribe_duration(0)
    }

    fn subscribe_duration(&mut self, _: u64) -> Result<Resource<DynPollable>> {
        let timer = self.0.push(Elapsed)?;
        subscribe(self.0, timer)
    }
}

struct Elapsed;

#[async_trait]
impl Pollable for Elapsed {
    async fn ready(&mut self) {}
}

/// A stream that takes any amount and keeps the end of it.
#[derive(Clone, Default)]
struct Printed(Arc<Mutex<Vec<u8>>>);

impl Printed {
    fn take(&self) -> String {
        let bytes = std::mem::take(&mut *self.0.lock().unwrap_or_else(PoisonError::into_inner));
        String::from_utf8_lossy(&bytes).trim().to_owned()
    }
}

impl IsTerminal for Printed {
    fn is_terminal(&self) -> bool {
        false
    }
}

impl StdoutStream for Printed {
    fn p2_stream(&self) -> Box<dyn OutputStream> {
        Box::new(self.clone())
    }

    /// Only WASI 0.3 asks for this.
    fn async_stream(&self) -> Box<dyn tokio::io::AsyncWrite + Send + Sync> {
        Box::new(tokio::io::sink())
    }
}

impl OutputStream for Printed {
    fn write(&mut self, bytes: Bytes) -> StreamResult<()> {
        let mut kept = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        kept.extend_from_slice(&bytes[bytes.len().saturating_sub(limits::LOG_LINE_BYTES)..]);
        let excess = kept.len().saturating_sub(limits::LOG_LINE_BYTES);
        kept.drain(..excess);
        Ok(())
    }

    fn flush(&mut self) -> StreamResult<()> {
        Ok(())
    }

    fn check_write(&mut self) -> StreamResult<usize> {
        Ok(64 * KIB)
    }
}

#[async_trait]
impl Pollable for Printed {
    async fn ready(&mut self) {}
}
