//! The core, tested through its public face with no wasm in between.

#![allow(
    clippy::unwrap_used,
    clippy::indexing_slicing,
    clippy::panic,
    reason = "a test's helpers fail by panicking"
)]

mod cases;
mod schema;
mod support;
mod tool_sets;
