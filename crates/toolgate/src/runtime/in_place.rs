//! Runs precompiled code where it lies in the program's file. wasmtime would otherwise copy it, and
//! touching every page of it takes longer than all the rest of a short run.
#![expect(unsafe_code, reason = "it makes part of the program's own data executable")]

use std::sync::Arc;

use rustix::mm::{MprotectFlags, mprotect};
use rustix::param::page_size;
use wasmtime::{Config, CustomCodeMemory, Engine, Module, Result, ensure};

/// # Safety
/// As for [`Module::deserialize`].
pub unsafe fn load(mut config: Config, compiled: &'static [u8]) -> Result<Module> {
    ensure!(compiled.as_ptr().addr().is_multiple_of(page_size()), "it does not begin a page");
    let engine = Engine::new(config.with_custom_code_memory(Some(Arc::new(InPlace))))?;
    // SAFETY: the caller vouches for the bytes, which never move or change.
    unsafe { Module::deserialize_raw(&engine, compiled.into()) }
}

struct InPlace;

impl CustomCodeMemory for InPlace {
    fn required_alignment(&self) -> usize {
        page_size()
    }

    fn publish_executable(&self, code: *const u8, len: usize) -> Result<()> {
        // SAFETY: wasmtime passes whole pages of code that it owns, which nothing writes to.
        Ok(unsafe { mprotect(code.cast_mut().cast(), len, MprotectFlags::READ | MprotectFlags::EXEC) }?)
    }

    fn unpublish_executable(&self, code: *const u8, len: usize) -> Result<()> {
        // SAFETY: wasmtime is done with these pages, and may reuse them if they were its own.
        Ok(unsafe { mprotect(code.cast_mut().cast(), len, MprotectFlags::READ | MprotectFlags::WRITE) }?)
    }
}
