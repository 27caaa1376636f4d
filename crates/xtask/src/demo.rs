//! `cargo xtask demo`: one agent loop on both hosts. Node goes first, since it needs no wasmtime.

use std::process::Command;

use anyhow::{Result, ensure};

use crate::build;
use crate::run::{Run, built, cargo, command, npm};

pub fn run() -> Result<()> {
    step(1, "Building the WebAssembly module that makes every decision (under 2 minutes the first time, on two cores)");
    build::module()?;
    step(2, "Building the npm package around it (20 seconds the first time)");
    npm(".", "run --silent build")?.run()?;
    step(3, "Running an agent in Node: host-examples/node");
    let node = in_node()?;
    println!("\n{node}");

    step(4, "Building wasmtime and the Rust host (8 minutes the first time; stop here if Node is all that you need)");
    cargo("build", "--bin toolgate-example").run()?;
    step(5, "Running the same agent in Rust: host-examples/rust");
    let rust = in_rust()?;
    ensure_same(&node, &rust)?;
    print!("\nRust printed the same {} lines as Node:\n\n{rust}", rust.lines().count());
    Ok(())
}

/// Runs both examples, which are built already.
pub fn compare() -> Result<()> {
    ensure_same(&in_node()?, &in_rust()?)
}

fn step(number: u8, what: &str) {
    eprintln!("\n[{number}/5] {what}");
}

fn in_node() -> Result<String> {
    command("npm run --silent example:node").read()
}

fn in_rust() -> Result<String> {
    Command::new(built("toolgate-example")).read()
}

fn ensure_same(node: &str, rust: &str) -> Result<()> {
    ensure!(!node.is_empty() && node == rust, "the hosts' decisions differ.\n\nNode:\n{node}\nRust:\n{rust}");
    Ok(())
}
