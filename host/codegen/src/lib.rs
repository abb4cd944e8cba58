//! How rules become native code. The sandbox compiles with these settings as it runs, and the build
//! compiles the bundled rules with them ahead of time, so both kinds of code behave alike.

use std::hash::{DefaultHasher, Hash, Hasher};

use wasmtime::{Config, Engine, WasmBacktraceDetails};

/// Address space for one memory. With all that 32 bits can reach, code needs no bounds checks, and
/// compiles about an eighth sooner.
pub const FULL_RESERVATION: u64 = 1 << 32;
/// Native stack for a rule's frames.
const WASM_STACK: usize = 512 << 10;
/// Catches accesses at small constant offsets, so that they need no check of their own.
const GUARD_BYTES: u64 = 64 << 10;

/// What decides a rule's behaviour. How its memory is allocated does not.
pub fn semantics() -> Config {
    let mut config = Config::new();
    config
        .consume_fuel(true)
        .epoch_interruption(true)
        .max_wasm_stack(WASM_STACK)
        .cranelift_nan_canonicalization(true)
        .wasm_relaxed_simd(false)
        .wasm_memory64(false)
        .wasm_multi_memory(false)
        .memory_guard_size(GUARD_BYTES)
        // A rule has a few kilobytes of data. Copying them is cheaper than mapping them, and lets
        // any slot of the pool serve any rule with no system call.
        .memory_init_cow(false)
        // A panic logs its own place, so nothing needs what would make the code larger to load.
        .wasm_backtrace_max_frames(None)
        .wasm_backtrace_details(WasmBacktraceDetails::Disable)
        .generate_address_map(false)
        .debug_symbols(false)
        .native_unwind_info(cfg!(windows));
    config
}

/// For memories that stay where they are, in `reservation` bytes of address space.
pub fn fixed_memory(reservation: u64) -> Config {
    let mut config = semantics();
    config.memory_reservation(reservation).memory_may_move(false);
    config
}

/// Compiles for every processor of a platform, whatever extensions this one has.
pub struct Compiler(Engine);

impl Compiler {
    /// Fails for a target of another architecture than this program's.
    pub fn new(target: &str) -> Result<Self, String> {
        let mut config = fixed_memory(FULL_RESERVATION);
        config.native_unwind_info(target.contains("-windows-"));
        let engine = config.target(target).and_then(|config| Engine::new(config));
        engine.map(Self).map_err(|error| format!("{error:#}"))
    }

    /// Differs with the settings, all of which stand in the code of even an empty component.
    pub fn identity(&self) -> u64 {
        let mut hasher = DefaultHasher::new();
        self.compile(b"\0asm\x0d\0\x01\0").hash(&mut hasher);
        hasher.finish()
    }

    pub fn compile(&self, component: &[u8]) -> Result<Vec<u8>, String> {
        self.0.precompile_component(component).map_err(|error| format!("{error:#}"))
    }
}
