//! `cargo xtask lint`.

use std::{env, fs};

use anyhow::{Result, ensure};

use crate::run::{Run, cargo, command, root};
use crate::{build, module, playground, python, shared_features, tarballs};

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
    tarballs::compile_launcher().arg("--noEmit").run()?;
    playground::typecheck()?;
    python::lint()?;
    cargo("clippy", "--all-targets -- --deny warnings").run()?;
    let clippy = |what: &str| {
        command(&format!("cargo clippy --locked --release --target-dir target {what} -- --deny warnings")).run()
    };
    clippy(&format!("--package toolgate-wasm --target {}", module::TARGET))?;
    APART.iter().try_for_each(|folder| {
        clippy(&format!("--manifest-path {folder}/Cargo.toml --no-default-features --all-targets"))
    })?;
    // Last, so that the notice of a skip stays in view.
    workflows()
}

/// Runs actionlint, which gives each script in a workflow to shellcheck if that is installed too.
pub fn workflows() -> Result<()> {
    const MISSING: &str = "actionlint is not installed, so .github/workflows was not checked. conda-forge has it.";
    if command("actionlint -version").read().is_err() {
        ensure!(env::var_os("CI").is_none(), MISSING);
        eprintln!("\nSKIPPED: {MISSING}");
        return Ok(());
    }
    // By itself it finds them only in a git repository.
    let mut actionlint = command("actionlint");
    for file in fs::read_dir(root().join(".github/workflows"))? {
        actionlint.arg(file?.path());
    }
    actionlint.run()
}
