//! `cargo xtask build` and `cargo xtask module`.

use std::fs;
use std::path::Path;

use anyhow::Result;

use crate::module;
use crate::run::{Run, cargo, command, root};

pub fn all() -> Result<()> {
    npm_package()?;
    cargo("build", "--bins").run()
}

/// Writes all that the npm package takes from Rust.
pub fn module() -> Result<()> {
    let generated = root().join("pkg/src/generated");
    module::build(root(), &root().join("target/module"), &generated)?;
    Ok(fs::write(generated.join("protocol.ts"), toolgate_protocol::typescript::declarations())?)
}

pub fn npm_package() -> Result<()> {
    let modified = |file| Path::metadata(&root().join(file)).and_then(|file| file.modified()).ok();
    if modified("node_modules/.package-lock.json") < modified("package-lock.json") {
        // The package's own `prepare` script would only repeat the steps below.
        command("npm ci --ignore-scripts --no-audit --no-fund").run()?;
    }
    module()?;
    command("npm run --silent build").run()
}
