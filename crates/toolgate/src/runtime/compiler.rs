//! All that needs the module's bytes or the compiler. The package `toolgate-slim` leaves this file out.

use wasmtime::{Config, Engine, Module};

use super::{config, failed};
use crate::Result;

/// The WebAssembly module that makes every decision.
pub const MODULE: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/toolgate.wasm"));

/// Compiles the module for the baseline CPU of a target triple, such as cargo's `TARGET`.
///
/// # Errors
/// [`Error::Runtime`](crate::Error::Runtime) if this build of wasmtime cannot compile for that target.
pub fn precompile(target: &str) -> Result<Vec<u8>> {
    precompile_with(config::for_library(), target).map_err(failed)
}

/// As [`precompile`], but for `toolgate-slim` to load.
#[doc(hidden)]
pub fn precompile_for_command(target: &str) -> Result<Vec<u8>> {
    let mut config = config::for_command();
    // These tables are registered at every start. Only native debuggers read them, but Windows requires them.
    config.native_unwind_info(target.contains("windows"));
    // SAFETY: every access is still checked. This only hardens the checks against a module that reads through
    // speculation, and ours is trusted. It would make decisions a quarter slower.
    #[expect(unsafe_code, reason = "wasmtime has no safe setter for this flag")]
    unsafe {
        config.cranelift_flag_set("enable_heap_access_spectre_mitigation", "false");
    }
    precompile_with(config, target).map_err(failed)
}

fn precompile_with(mut config: Config, target: &str) -> wasmtime::Result<Vec<u8>> {
    Engine::new(config.target(target)?)?.precompile_module(MODULE)
}

pub(super) fn compile() -> wasmtime::Result<Module> {
    Module::new(&Engine::new(&config::for_library())?, MODULE)
}
