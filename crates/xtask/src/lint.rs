//! `cargo xtask lint`.

use anyhow::Result;

use crate::run::{Run, cargo, command};
use crate::{build, module, playground};

pub fn run() -> Result<()> {
    if command("cargo clippy --version").read().and(command("cargo fmt --version").read()).is_err() {
        command("rustup component add clippy rustfmt").run()?;
    }
    command("cargo fmt --all --check").run()?;
    command("cargo fmt --check --manifest-path host-examples/rust-rig/Cargo.toml").run()?;
    // The TypeScript tools read the types that are generated from Rust.
    build::npm_package()?;
    command("npm run --silent lint").run()?;
    command("npm run --silent typecheck").run()?;
    playground::typecheck()?;
    cargo("clippy", "--all-targets -- --deny warnings").run()?;
    let wasm = format!("--package toolgate-wasm --target {}", module::TARGET);
    command(&format!("cargo clippy --locked {wasm} -- --deny warnings")).run()
}
