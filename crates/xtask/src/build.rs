//! `cargo xtask build` and `cargo xtask module`.

use std::fs;

use anyhow::Result;

use crate::module;
use crate::run::{Run, cargo, command, npm, root};

/// Builds the command as it ships, and the npm package.
pub fn run() -> Result<()> {
    // Beside a package that uses the library, it would get that package's wasmtime, compiler and all.
    command("cargo build --locked --release --all-features --package toolgate-cli --package shared-features")
        .env("CARGO_TARGET_DIR", root().join("target"))
        .run()?;
    npm_package()
}

/// Builds these of cargo's targets, and the npm package. Cargo goes first, since it has other work for the
/// cores while the module is linked.
pub fn for_tests(targets: &str) -> Result<()> {
    cargo("build", targets).run()?;
    npm_package()
}

/// Writes all that the npm package takes from Rust.
pub fn module() -> Result<()> {
    let generated = root().join("pkg/src/generated");
    module::build(root(), &root().join("target/module"), &generated)?;
    Ok(fs::write(generated.join("protocol.ts"), toolgate_protocol::typescript::declarations())?)
}

pub fn npm_package() -> Result<()> {
    module()?;
    npm(".", "run --silent build")?.run()
}
