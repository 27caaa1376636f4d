//! `cargo xtask package`: the npm tarballs, the crates and the wheel, which need no wasm toolchain.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::files::{copy, copy_licences};
use crate::run::{Run, VERSION, chosen, command, root};
use crate::{build, module, python, tarballs};

/// The crates that users install. The core reaches them only as the module.
pub const CRATES: [&str; 4] = ["toolgate-protocol", "toolgate", "toolgate-slim", "toolgate-cli"];

/// A release makes `command` on each platform, and the others once.
const PARTS: [&str; 4] = ["library", "command", "crates", "wheel"];

pub fn run(names: &[&str]) -> Result<()> {
    let parts = chosen(names, &PARTS)?;
    let out = root().join("target/package");
    let mut files = Vec::new();
    if parts.contains(&"command") {
        // Refuse before the long build, and not after it.
        tarballs::this_platform()?;
        build::shipped_command()?;
        files.push(tarballs::native_command(&out)?);
    }
    if parts.contains(&"library") {
        build::npm_package()?;
        files.push(tarballs::library(&out)?);
    }
    if parts.contains(&"crates") {
        build::module()?;
        files.extend(crates()?);
    }
    if parts.contains(&"wheel") {
        files.push(python::wheel(&out)?);
    }
    for file in files {
        println!("{}", file.file_name().unwrap_or_default().display());
    }
    println!("These are in target/package/.");
    Ok(())
}

/// Packages a copy of the workspace, so that no module is ever left in the checkout to go stale.
pub fn crates() -> Result<Vec<PathBuf>> {
    let stage = tempfile::tempdir()?;
    copy_workspace(stage.path())?;
    give_slim_its_source(&stage.path().join("crates"))?;
    let mut cargo = command("cargo package --locked --no-verify --allow-dirty");
    for name in CRATES {
        copy_licences(&stage.path().join("crates").join(name))?;
        cargo.args(["--package", name]);
    }
    fs::copy(built_module(), stage.path().join("crates/toolgate").join(module::FILE))?;
    cargo.arg("--target-dir").arg(root().join("target")).current_dir(&stage).run()?;
    let file = |name| root().join(format!("target/package/{name}-{VERSION}.crate"));
    Ok(CRATES.map(file).into())
}

/// In the checkout `toolgate-slim` points at the source of `toolgate`, but a package holds only its own folder.
fn give_slim_its_source(crates: &Path) -> Result<()> {
    copy(&crates.join("toolgate/src"), &crates.join("toolgate-slim/src"))?;
    let manifest = crates.join("toolgate-slim/Cargo.toml");
    Ok(fs::write(&manifest, fs::read_to_string(&manifest)?.replace("../toolgate/src", "src"))?)
}

pub fn built_module() -> PathBuf {
    root().join("pkg/src/generated").join(module::FILE)
}

/// Copies all that cargo reads.
pub fn copy_workspace(to: &Path) -> Result<()> {
    ["Cargo.toml", "Cargo.lock", "crates", "host-examples/rust", "tests/compat"]
        .iter()
        .try_for_each(|path| copy(&root().join(path), &to.join(path)))
}
