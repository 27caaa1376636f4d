//! wasmtime's settings. Machine code loads only under those that it was compiled with.

use wasmtime::Config;

/// Where wasmtime maps the memory itself, it is copied each time that it has grown by this much.
const GROWTH_BYTES: u64 = 128 << 20;
/// One bounds check covers all the fields of a struct, up to this offset.
const GUARD_BYTES: u64 = 64 << 10;

/// The fastest decisions. Each instance reserves 4 GiB of address space, so that no access needs a bounds check.
pub fn for_library() -> Config {
    let mut config = Config::new();
    // The module has no names to show in a backtrace, and without these tables it loads faster.
    config.wasm_backtrace_max_frames(None).generate_address_map(false);
    config
}

/// The fastest start, in little address space: an agent's sandbox may set `ulimit -v` for its hooks.
pub fn for_command() -> Config {
    let mut config = for_library();
    config.memory_reservation(0).memory_reservation_for_growth(GROWTH_BYTES).memory_guard_size(GUARD_BYTES);
    #[cfg(target_os = "linux")]
    config.with_host_memory(std::sync::Arc::new(super::memory::MovableMemories));
    // A copy-on-write image has to be written to a file first, which pays only over many instances.
    config.memory_init_cow(false);
    config
}
