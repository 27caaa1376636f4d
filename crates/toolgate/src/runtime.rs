//! The module, and compiling it ahead of time.
//!
//! A process compiles the module once, when it first needs it. A short-lived program saves that time
//! by calling [`precompile`] in its build script and [`use_precompiled`] at its start.

#[cfg(target_os = "linux")]
mod in_place;

use std::sync::OnceLock;

use wasmtime::{Config, Engine, InstancePre, Linker, Module, StoreLimits};

use crate::{Error, Result};

/// The WebAssembly module that makes every decision.
pub const MODULE: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/toolgate.wasm"));

static LINKED: OnceLock<Result<InstancePre<StoreLimits>, String>> = OnceLock::new();

/// Compiles the module for the baseline CPU of a target triple, such as cargo's `TARGET`.
///
/// # Errors
/// [`Error::Runtime`] if this build of wasmtime cannot compile for that target.
pub fn precompile(target: &str) -> Result<Vec<u8>> {
    let compile = || Engine::new(config().target(target)?)?.precompile_module(MODULE);
    compile().map_err(failed)
}

/// Uses what [`precompile`] made, unless the module has been compiled already. On Linux, bytes
/// that begin at a page boundary are run in place, which saves a few milliseconds more.
///
/// # Errors
/// [`Error::Runtime`] if it was made for another machine. The module is then compiled when needed.
///
/// # Safety
/// The bytes are machine code, and will be run. They must be just as [`precompile`] returned them,
/// so embed them in the program: never read them from where an agent could write.
#[expect(unsafe_code, reason = "the caller vouches for the machine code")]
pub unsafe fn use_precompiled(compiled: &'static [u8]) -> Result<()> {
    // SAFETY: this function's contract is that of `deserialize`.
    let copy = || unsafe { Module::deserialize(&Engine::new(&config())?, compiled) };
    #[cfg(target_os = "linux")]
    let module = unsafe { in_place::load(config(), compiled) }.or_else(|_| copy());
    #[cfg(not(target_os = "linux"))]
    let module = copy();
    let linked = module.and_then(link).map_err(failed)?;
    LINKED.get_or_init(|| Ok(linked));
    Ok(())
}

pub(crate) fn linked() -> Result<&'static InstancePre<StoreLimits>> {
    let compile = || link(Module::new(&Engine::new(&config())?, MODULE)?);
    let linked = LINKED.get_or_init(|| compile().map_err(|error| format!("{error:#}")));
    linked.as_ref().map_err(|cause| Error::Runtime(cause.clone()))
}

pub(crate) fn failed(error: wasmtime::Error) -> Error {
    Error::Runtime(format!("{error:#}"))
}

fn link(module: Module) -> wasmtime::Result<InstancePre<StoreLimits>> {
    Linker::new(module.engine()).instantiate_pre(&module)
}

fn config() -> Config {
    let mut config = Config::new();
    // The module has no names to show in a backtrace, and without these tables it loads faster.
    config.wasm_backtrace_max_frames(None).generate_address_map(false);
    config
}
