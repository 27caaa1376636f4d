//! `cargo xtask fuzz`: cargo-fuzz on each place where text comes into the core.

use std::fs;

use anyhow::Result;

use crate::run::{Run, chosen, command, root};

const TARGETS: [&str; 5] = ["policy", "protocol", "snapshot", "shell", "transcript"];
/// An input that takes seconds, or much memory, is a finding too.
const LIMITS: &str = "-max_total_time=600 -max_len=4096 -timeout=5 -rss_limit_mb=1024";

pub fn run(names: &[&str]) -> Result<()> {
    let targets = chosen(names, &TARGETS)?;
    if command("cargo fuzz --version").read().is_err() {
        command("cargo install --locked cargo-fuzz").run()?;
    }
    for target in targets {
        let corpus = format!("target/fuzz/corpus/{target}");
        fs::create_dir_all(root().join(&corpus))?;
        // The core has no unsafe code for a sanitizer to watch, and without one stable Rust will do.
        command(&format!("cargo fuzz run --sanitizer none --target-dir target/fuzz invariants {corpus} -- {LIMITS}"))
            .envs([("FUZZ_TARGET", *target), ("FUZZ_CORPUS", &corpus)])
            .run()?;
    }
    Ok(())
}
