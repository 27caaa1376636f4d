//! `cargo xtask demo`: one agent loop on both hosts.

use std::process::Command;

use anyhow::{Result, ensure};

use crate::build;
use crate::run::{Run, built, command};

pub fn run() -> Result<()> {
    eprintln!("The first build compiles wasmtime, which takes a few minutes.");
    build::all("--bin toolgate-example")?;
    compare()
}

/// Runs both examples, which are built already.
pub fn compare() -> Result<()> {
    let node = command("npm run --silent example:node").read()?;
    println!("\nIn Node (host-examples/node):\n\n{node}");

    let rust = Command::new(built("toolgate-example")).read()?;
    println!("\nIn Rust (host-examples/rust):\n\n{rust}");

    ensure!(!node.is_empty() && node == rust, "the hosts' decisions differ");
    println!("Both hosts printed the same {} lines.", node.lines().count());
    Ok(())
}
