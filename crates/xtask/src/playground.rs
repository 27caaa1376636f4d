//! `cargo xtask playground`, and the playground's share of `test` and `lint`.

use anyhow::Result;

use crate::build;
use crate::run::{Run, npm};

const FOLDER: &str = "host-examples/playground";

/// Builds the page into `target/playground/` and serves it on loopback.
pub fn serve() -> Result<()> {
    build::npm_package()?;
    script("build")?;
    script("serve")
}

/// Drives the page in Chromium and Firefox. The npm package and the command are already built.
pub fn test() -> Result<()> {
    script("build")?;
    script("test")
}

/// The linter needs no run of its own: it covers the whole checkout.
pub fn typecheck() -> Result<()> {
    script("typecheck")
}

fn script(name: &str) -> Result<()> {
    npm(FOLDER, "run --silent")?.arg(name).run()
}
