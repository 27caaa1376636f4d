//! The module, and compiling it ahead of time.
//!
//! A process compiles the module once, when it first needs it. A short-lived program saves that time
//! by calling [`precompile`] in its build script and [`use_precompiled`] at its start.

#[cfg(has_compiler)]
mod compiler;
mod config;
#[cfg(target_os = "linux")]
mod in_place;
#[cfg(target_os = "linux")]
mod memory;

use std::sync::OnceLock;

use wasmtime::{Engine, InstancePre, Linker, Module, StoreLimits};

#[cfg(has_compiler)]
use self::compiler::compile;
#[cfg(has_compiler)]
pub use self::compiler::{MODULE, precompile, precompile_for_command};
use crate::{Error, Result};

static LINKED: OnceLock<Result<InstancePre<StoreLimits>, String>> = OnceLock::new();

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
    let config = if cfg!(has_compiler) { config::for_library } else { config::for_command };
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
    let linked = LINKED.get_or_init(|| compile().and_then(link).map_err(|error| format!("{error:#}")));
    linked.as_ref().map_err(|cause| Error::Runtime(cause.clone()))
}

#[cfg(not(has_compiler))]
fn compile() -> wasmtime::Result<Module> {
    wasmtime::bail!("its machine code could not be loaded, and this program has no compiler")
}

pub(crate) fn failed(error: wasmtime::Error) -> Error {
    Error::Runtime(format!("{error:#}"))
}

fn link(module: Module) -> wasmtime::Result<InstancePre<StoreLimits>> {
    Linker::new(module.engine()).instantiate_pre(&module)
}
