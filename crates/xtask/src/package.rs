//! `cargo xtask package`: the npm tarball and the crates, each with the module inside.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::run::{Run, command, root};
use crate::{build, module};

/// The crates that users install. The core reaches them only as the module.
pub const CRATES: [&str; 4] = ["toolgate-protocol", "toolgate", "toolgate-slim", "toolgate-cli"];

pub fn run() -> Result<()> {
    build::npm_package()?;
    fs::create_dir_all(root().join("target/package"))?;
    command("npm pack --silent --ignore-scripts --pack-destination target/package").run()?;
    for file in crates()? {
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
        for licence in ["LICENSE-APACHE", "LICENSE-MIT"] {
            fs::copy(root().join(licence), stage.path().join("crates").join(name).join(licence))?;
        }
        cargo.args(["--package", name]);
    }
    fs::copy(built_module(), stage.path().join("crates/toolgate").join(module::FILE))?;
    cargo.arg("--target-dir").arg(root().join("target")).current_dir(&stage).run()?;
    let file = |name| root().join(format!("target/package/{name}-{}.crate", env!("CARGO_PKG_VERSION")));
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

pub fn copy(from: &Path, to: &Path) -> Result<()> {
    if from.is_file() {
        fs::create_dir_all(to.with_file_name(""))?;
        fs::copy(from, to)?;
    } else if !from.ends_with("target") {
        for entry in fs::read_dir(from)? {
            let name = entry?.file_name();
            copy(&from.join(&name), &to.join(&name))?;
        }
    }
    Ok(())
}
