//! The suites of tests. Each may take it that the programs and the npm package are built.

use anyhow::Result;

use self::When::{Always, InCi, Named};
use crate::run::{Run, cargo, command, npm, root};
use crate::{demo, install, playground, python};

pub struct Suite {
    pub name: &'static str,
    pub when: When,
    pub about: &'static str,
    pub run: fn() -> Result<()>,
}

/// When a suite runs without being named.
#[derive(Clone, Copy, PartialEq)]
pub enum When {
    Always,
    InCi,
    /// Never: it builds the module or wasmtime once more.
    Named,
}

const fn suite(name: &'static str, when: When, about: &'static str, run: fn() -> Result<()>) -> Suite {
    Suite { name, when, about, run }
}

/// The suites that install the npm tarballs, which are packed once, before any suite starts.
pub const WITH_TARBALLS: [&str; 3] = ["packaging", "npx", "agents"];

/// Installing the Python package builds the module again, which no suite must see half written.
pub fn prepare_python(chosen: &[&Suite]) -> Result<()> {
    let has = |name: &str| chosen.iter().any(|suite| suite.name == name);
    let is_needed = ["rust", "python", "python3.10", "wheel", "git", "parity", "docs"].into_iter().any(has);
    if !is_needed || !python::prepare()? {
        return Ok(());
    }
    if has("python3.10") {
        python::OLDEST.prepare()?;
    }
    if has("wheel") {
        python::wheel(&root().join(python::TESTED_WHEELS))?;
    }
    Ok(())
}

/// The longest come first, so that they do not end alone.
pub const SUITES: &[Suite] = &[
    suite("rust", Always, "every crate's tests, and the behaviour spec", || cargo("test", "--no-fail-fast").run()),
    suite("packaging", InCi, "the npm tarball in each runtime and bundler", || script("test:packaging")),
    suite("git", Named, "installs from git, by npm, cargo and pip", git),
    suite("rig", Named, "the rig example, on its mock model", rig),
    suite("playground", Always, "the page in Chromium and Firefox, axe, and their bytes", playground::test),
    suite("desk", Always, "the support desk in Chromium, on both stores", desk),
    suite("agents", InCi, "the real agents and MCP programs", || npm("tests/agents", "test")?.run()),
    suite("parity", Always, "all three hosts give the same bytes", parity),
    suite("python", Always, "the Python package, its adapters, and the behaviour spec", || {
        python::test(&python::USUAL)
    }),
    suite("python3.10", InCi, "the same on the oldest Python and frameworks", || python::test(&python::OLDEST)),
    suite("wheel", InCi, "the wheel, from outside the checkout", python::install_wheel),
    suite("crates", InCi, "the packaged crates, from outside the checkout", install::packaged),
    suite("frameworks", Always, "the adapters, through each real framework", || script("test:frameworks")),
    suite("docs", Always, "every example and link in the manual", || script("test:docs")),
    suite("compat", Always, "what each release's programs and files still get", compat),
    suite("reality", Always, "the gate against the files that bash really touches", || script("test:reality")),
    suite("npx", InCi, "the command from the npm tarballs, with no Rust", npx),
    suite("examples", Always, "the two agent loops print the same decisions", demo::compare),
    suite("soak", InCi, "millions of events and a full module, in Node", || script("test:soak")),
    suite("node", Always, "the npm package's tests, and the behaviour spec", || script("test")),
    suite("calibration", Always, "the default safeguards on real runs, if at hand", || script("test:calibration")),
];

fn compat() -> Result<()> {
    cargo("test", "--test released_api").run()?;
    cargo("build", "--example resume").run()?;
    script("test:compat")
}

fn desk() -> Result<()> {
    npm("host-examples/support-desk/test", "test")?.run()
}

fn git() -> Result<()> {
    script("test:git")?;
    install::from_git()?;
    python::install_from_git()
}

fn npx() -> Result<()> {
    command("node --test --test-reporter=spec tests/packaging/command.test.js tests/packaging/launcher.test.js").run()
}

fn parity() -> Result<()> {
    cargo("build", "--example wrap").run()?;
    script("test:parity")
}

fn rig() -> Result<()> {
    command("cargo test --locked --no-default-features --manifest-path host-examples/rust-rig/Cargo.toml")
        .env("CARGO_TARGET_DIR", root().join("target/rig"))
        .run()
}

fn script(name: &str) -> Result<()> {
    command("npm run --silent").arg(name).run()
}
