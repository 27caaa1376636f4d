//! `cargo xtask test`.

use std::time::Instant;

use anyhow::{Result, bail, ensure};

use crate::build;
use crate::run::{Run, cargo, command, npm, root};

struct Suite {
    name: &'static str,
    about: &'static str,
    /// Runs only when it is named, or under CI.
    slow: bool,
    run: fn() -> Result<()>,
}

const SUITES: &[Suite] = &[
    Suite {
        name: "rust",
        about: "every crate's tests, and the behaviour spec on the Rust host",
        slow: false,
        run: || cargo("test", "--no-fail-fast").run(),
    },
    Suite {
        name: "node",
        about: "the npm package's tests, and the behaviour spec on it",
        slow: false,
        run: || script("test"),
    },
    Suite { name: "parity", about: "both hosts give the same bytes", slow: false, run: || script("test:parity") },
    Suite {
        name: "soak",
        about: "millions of events and a full module, in Node",
        slow: true,
        run: || command("node --test --test-reporter=spec tests/soak/node.test.js").run(),
    },
    Suite {
        name: "calibration",
        about: "the default safeguards on real agent runs, where those are at hand",
        slow: false,
        run: || script("test:calibration"),
    },
    Suite {
        name: "packaging",
        about: "the npm package, packed or from git, in each runtime and bundler",
        slow: true,
        run: || script("test:packaging"),
    },
    Suite {
        name: "frameworks",
        about: "the adapters and their examples, through each real framework",
        slow: false,
        run: || script("test:frameworks"),
    },
    Suite { name: "docs", about: "every example and link in the manual", slow: false, run: || script("test:docs") },
    Suite {
        name: "examples",
        about: "the two agent loops print the same decisions",
        slow: false,
        run: crate::demo::run,
    },
    Suite {
        name: "playground",
        about: "the page in Chromium, axe, and the browser's bytes against wasmtime's",
        slow: false,
        run: crate::playground::test,
    },
    Suite {
        name: "agents",
        about: "the hooks in the real agents, and the proxy between real MCP programs",
        slow: true,
        run: || npm("tests/agents", "test")?.run(),
    },
    Suite { name: "rig", about: "the rig example, on its mock model", slow: true, run: rig },
    Suite {
        name: "crates",
        about: "the packaged crates, a git dependency and `cargo install --git` all work",
        slow: true,
        run: crate::install::run,
    },
];

pub fn run(names: &[&str]) -> Result<()> {
    if names == ["--list"] {
        for Suite { name, about, slow, .. } in SUITES {
            println!("{name:12}{about}{}", if *slow { " (slow: only by name, or in CI)" } else { "" });
        }
        return Ok(());
    }
    if let Some(name) = names.iter().find(|name| SUITES.iter().all(|suite| suite.name != **name)) {
        bail!("no suite is called `{name}`; `cargo xtask test --list` names them");
    }
    let in_ci = std::env::var_os("CI").is_some();
    let chosen = |suite: &&Suite| match names {
        [] => in_ci || !suite.slow,
        _ => names.contains(&suite.name),
    };

    build::all()?;
    let timed = |suite: &Suite| {
        let start = Instant::now();
        (suite.name, (suite.run)(), start.elapsed().as_secs())
    };
    let outcomes: Vec<_> = SUITES.iter().filter(chosen).map(timed).collect();
    println!();
    for (name, outcome, seconds) in &outcomes {
        match outcome {
            Ok(()) => println!("{name:12}passed in {seconds} s"),
            Err(error) => println!("{name:12}FAILED: {error:#}"),
        }
    }
    ensure!(outcomes.iter().all(|(_, outcome, _)| outcome.is_ok()), "some suites failed");
    Ok(())
}

/// The example is a workspace of its own, with its own wasmtime, so one build both lints and tests it.
fn rig() -> Result<()> {
    command("cargo test --no-default-features --manifest-path host-examples/rust-rig/Cargo.toml")
        .env("CARGO_TARGET_DIR", root().join("target/rig"))
        .env("RUSTC_WORKSPACE_WRAPPER", "clippy-driver")
        .env("CLIPPY_ARGS", "--deny=warnings")
        .run()
}

fn script(name: &str) -> Result<()> {
    command("npm run --silent").arg(name).run()
}
