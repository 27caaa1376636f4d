//! `cargo xtask playground`, and the playground's share of `test` and `lint`.

use std::process::Command;

use anyhow::Result;

use crate::build;
use crate::run::{Run, command, root};

const FOLDER: &str = "host-examples/playground";

/// Builds the page into `target/playground/` and serves it on loopback.
pub fn serve() -> Result<()> {
    build::npm_package()?;
    script("build")?;
    script("serve")
}

/// Drives the page in Chromium. The npm package and the command are already built.
pub fn test() -> Result<()> {
    script("build")?;
    script("test")
}

/// The linter needs no run of its own: it covers the whole checkout.
pub fn typecheck() -> Result<()> {
    script("typecheck")
}

fn script(name: &str) -> Result<()> {
    let modified = |file| root().join(FOLDER).join(file).metadata().and_then(|it| it.modified()).ok();
    if modified("node_modules/.package-lock.json") < modified("package-lock.json") {
        npm("ci --ignore-scripts --no-audit --no-fund").run()?;
    }
    npm("run --silent").arg(name).run()
}

fn npm(words: &str) -> Command {
    let mut npm = command(&format!("npm {words}"));
    npm.current_dir(root().join(FOLDER));
    npm
}
