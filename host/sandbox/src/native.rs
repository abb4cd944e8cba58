//! Rules that were compiled when this program was built.
//!
//! Copying their code to fresh memory would be a tenth of the check of one edit, so on x86-64 Linux
//! it runs where it lies. Other processors and systems ask more of whoever makes memory executable.

use std::collections::BTreeSet;
use std::sync::{Mutex, PoisonError};

use wasmtime::component::Component;
use wasmtime::{Config, Engine, Result};

pub struct NativeCode {
    pub(crate) sha256: &'static str,
    code: &'static PageAligned<[u8]>,
}

#[repr(C, align(4096))]
pub struct PageAligned<T: ?Sized>(pub T);

#[expect(unsafe_code, reason = "native code cannot be validated")]
impl NativeCode {
    /// # Safety
    ///
    /// `code` is what [`lmp_codegen::Compiler`] made of the component whose digest is `sha256`.
    pub const unsafe fn new(sha256: &'static str, code: &'static PageAligned<[u8]>) -> Self {
        Self { sha256, code }
    }

    /// The engine's settings must come from [`allow_in_place`].
    pub(crate) fn load(&self, engine: &Engine) -> Result<Component> {
        // Wasmtime knows code by its address, and panics if two components have the same.
        static TAKEN: Mutex<BTreeSet<&str>> = Mutex::new(BTreeSet::new());
        let is_first = TAKEN.lock().unwrap_or_else(PoisonError::into_inner).insert(self.sha256);
        // SAFETY: `new` vouches for the bytes, which never change or go. Wasmtime refuses code that
        // was compiled under other settings than this engine's.
        unsafe {
            match is_first && cfg!(all(target_os = "linux", target_arch = "x86_64")) {
                true => Component::deserialize_raw(engine, (&self.code.0).into()),
                false => Component::deserialize(engine, &self.code.0),
            }
        }
    }
}

impl std::fmt::Debug for NativeCode {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("NativeCode").field("sha256", &self.sha256).finish_non_exhaustive()
    }
}

#[cfg(not(all(target_os = "linux", target_arch = "x86_64")))]
pub(crate) fn allow_in_place(config: Config) -> Config {
    config
}

/// Wasmtime makes only its own mappings executable, so this takes over that step for all code.
#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
pub(crate) fn allow_in_place(mut config: Config) -> Config {
    use rustix::mm::{MprotectFlags, mprotect};

    struct InPlace;

    impl wasmtime::CustomCodeMemory for InPlace {
        fn required_alignment(&self) -> usize {
            align_of::<PageAligned<u8>>()
        }

        #[expect(unsafe_code, reason = "it changes what memory may be used for")]
        fn publish_executable(&self, code: *const u8, length: usize) -> Result<()> {
            let flags = MprotectFlags::READ | MprotectFlags::EXEC;
            // SAFETY: the pages are those of one component's code, which is already read-only.
            Ok(unsafe { mprotect(code.cast_mut().cast(), length, flags) }?)
        }

        /// Wasmtime unmaps its own code next, and the program's is never written.
        fn unpublish_executable(&self, _: *const u8, _: usize) -> Result<()> {
            Ok(())
        }
    }

    config.with_custom_code_memory(Some(std::sync::Arc::new(InPlace)));
    config
}
