//! `cargo xtask bench`: builds toolgate and its peers, and runs the parts in tests/bench.

use std::fs;
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::run::{Run, cargo, chosen, command, npm, root};
use crate::{build, python};

const PARTS: [&str; 7] = ["decisions", "shell", "start", "size", "memory", "stores", "python"];
const REGO: &str = "tests/bench/engines/policy.rego";
const OPA_VERSION: &str = "1.17";

pub fn run(names: &[&str]) -> Result<()> {
    let parts = chosen(names, &PARTS)?;
    build::npm_package()?;
    fs::create_dir_all(root().join("target/bench"))?;
    opa()?.args("build -t wasm -e gate/allow -o target/bench/policy.tar.gz".split(' ')).arg(REGO).run()?;
    command("tar -xzf policy.tar.gz").current_dir(root().join("target/bench")).run()?;
    if parts.contains(&"decisions") {
        // What a decision passes through is optimised as in a user's release build, and as Cedar is.
        let optimised = ["toolgate", "toolgate-protocol", "serde_json"]
            .map(|package| format!("--config=profile.release.package.{package}.opt-level=3"));
        cargo("build", "--example bench").args(optimised).run()?;
        command(
            "cargo build --locked --release --manifest-path tests/bench/cedar/Cargo.toml --target-dir target/bench",
        )
        .run()?;
    }
    if parts.contains(&"stores") {
        build::run()?;
    }
    if parts.contains(&"python") {
        ensure!(python::prepare()?, "the part `python` needs Python");
        python::USUAL.run("-m pip install --quiet --requirement tests/bench/python/requirements.txt")?;
    }
    parts.iter().try_for_each(|part| npm("tests/bench", "run --silent part")?.arg(format!("parts/{part}.js")).run())
}

/// The `opa` on the path, or else one from conda-forge.
fn opa() -> Result<Command> {
    const FOLDER: &str = "target/bench/opa";
    if command("opa version").read().is_ok() {
        return Ok(command("opa"));
    }
    if !root().join(FOLDER).exists() {
        command(&format!("micromamba create --quiet --yes --channel conda-forge opa={OPA_VERSION} --prefix"))
            .arg(root().join(FOLDER))
            .run()
            .context("the benchmark needs `opa`, or micromamba to install it")?;
    }
    let mut opa = Command::new(root().join(FOLDER).join("bin/opa"));
    opa.current_dir(root());
    Ok(opa)
}
