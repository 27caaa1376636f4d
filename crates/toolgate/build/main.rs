//! Puts the WebAssembly module in `OUT_DIR`: the one packaged with the crate, or else one built now.

mod module;

use std::path::PathBuf;
use std::{env, fs};

use anyhow::{Context, Result};

fn main() -> Result<()> {
    let package = PathBuf::from(env::var("CARGO_MANIFEST_DIR")?);
    let out = PathBuf::from(env::var("OUT_DIR")?);

    let packaged = package.join(module::FILE);
    let sources = if packaged.exists() {
        fs::copy(&packaged, out.join(module::FILE))?;
        vec![packaged]
    } else {
        let workspace = package.ancestors().nth(2).context("the crate is outside its workspace")?;
        module::build(workspace, &out.join("module"), &out)?
    };
    // The package `toolgate-slim` has the same source, and no build script.
    println!("cargo::rustc-cfg=has_compiler");
    // The tests precompile the module for their worker processes.
    println!("cargo::rustc-env=TOOLGATE_TARGET={}", env::var("TARGET")?);
    for source in sources {
        println!("cargo::rerun-if-changed={}", source.display());
    }
    Ok(())
}
