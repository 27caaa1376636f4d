//! Compiles the module to machine code now, so that the command starts in milliseconds and needs no
//! cache, which an agent could write to.

use std::path::Path;
use std::{env, fs};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=build.rs");
    // wasmtime has a code generator only for the machine that it is built on.
    let compiled = toolgate::runtime::precompile(&env::var("TARGET")?).unwrap_or_else(|error| {
        println!("cargo::warning=toolgate will compile its module at each start. {error}");
        Vec::new()
    });
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("toolgate.cwasm"), compiled)?)
}
