//! Compiles the module to machine code now, so that the command starts in milliseconds. It then needs no
//! compiler, and no cache, which an agent could write to.

use std::path::Path;
use std::{env, fs};

use anyhow::{Context, Result};
use sha2::{Digest, Sha256};
use toolgate::runtime::{MODULE, precompile_for_command};

fn main() -> Result<()> {
    println!("cargo::rerun-if-changed=build.rs");
    let target = env::var("TARGET")?;
    let compiled = precompile_for_command(&target).with_context(|| {
        format!(
            "The module cannot be compiled for {target}. \
             If that is another architecture than this machine's, add `--features wasmtime/all-arch`."
        )
    })?;
    fs::write(Path::new(&env::var("OUT_DIR")?).join("toolgate.cwasm"), compiled)?;

    // The command holds only the machine code, so `--version` says which module that came from.
    println!("cargo::rustc-env=TOOLGATE_MODULE_DIGEST={:.16x}", Sha256::digest(MODULE));
    Ok(())
}
