//! The host's side of the interfaces that a rule imports.
//!
//! These are defined by hand rather than through generated traits, because charging fuel needs the
//! store.

mod context;
mod report;
mod snippet;
mod tree;

use wasmtime::component::Linker;
use wasmtime::{Engine, Result, StoreContextMut, Trap};

use crate::INTERFACE_VERSION;
use crate::call::State;
use crate::limits::price;

pub fn linker(engine: &Engine) -> Result<Linker<State>> {
    let name = |interface| format!("lmp:rule/{interface}@{INTERFACE_VERSION}");
    let mut linker = Linker::new(engine);
    linker.instance(&name("types"))?;
    tree::define(linker.instance(&name("tree"))?)?;
    context::define(linker.instance(&name("context"))?)?;
    snippet::define(linker.instance(&name("snippet"))?)?;
    report::define(linker.instance(&name("report"))?)?;
    Ok(linker)
}

type Store<'a> = StoreContextMut<'a, State>;

/// Charges for one host call that does `work` and copies `bytes`.
fn charge(store: &mut Store<'_>, work: u64, bytes: usize) -> Result<()> {
    let left = store.get_fuel()?.checked_sub(price::CALL + work + bytes as u64 * price::PER_BYTE);
    store.set_fuel(left.unwrap_or(0))?;
    left.map(drop).ok_or_else(|| Trap::OutOfFuel.into())
}
