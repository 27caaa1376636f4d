//! This crate is its manifest. Cargo chooses features for build scripts apart from those for programs, and
//! anew for each choice of packages. Any difference among wasmtime's dependencies costs minutes for another
//! wasmtime, so `cargo xtask` adds this crate to every build. `cargo xtask lint` says what it lacks.
