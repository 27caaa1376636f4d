//! `cargo xtask lint`.

use anyhow::Result;

use crate::run::{Run, cargo, command, root};
use crate::{build, module, playground, shared_features};

/// The crates that are workspaces of their own.
const APART: [&str; 3] = ["host-examples/rust-rig", "fuzz", "tests/bench/cedar"];

pub fn run() -> Result<()> {
    if command("cargo clippy --version").read().and(command("cargo fmt --version").read()).is_err() {
        command("rustup component add clippy rustfmt").run()?;
    }
    command("cargo fmt --all --check").run()?;
    APART.iter().try_for_each(|folder| command("cargo fmt --check").current_dir(root().join(folder)).run())?;
    shared_features::check()?;
    // The TypeScript tools read the types that are generated from Rust.
    build::npm_package()?;
    command("npm run --silent lint").run()?;
    command("npm run --silent typecheck").run()?;
    playground::typecheck()?;
    cargo("clippy", "--all-targets -- --deny warnings").run()?;
    let clippy = |what: &str| {
        command(&format!("cargo clippy --locked --release --target-dir target {what} -- --deny warnings")).run()
    };
    clippy(&format!("--package toolgate-wasm --target {}", module::TARGET))?;
    APART.iter().try_for_each(|folder| {
        clippy(&format!("--manifest-path {folder}/Cargo.toml --no-default-features --all-targets"))
    })
}
