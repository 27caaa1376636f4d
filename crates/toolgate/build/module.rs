//! Builds the WebAssembly module from source. The host's build script and `cargo xtask module` both
//! use this file, so the crate and the npm package get the same bytes.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io};

use anyhow::{Context, Result, ensure};

/// The module's file name.
pub const FILE: &str = "toolgate.wasm";
/// What it is compiled for.
pub const TARGET: &str = "wasm32-unknown-unknown";

/// The beginnings of the variables by which an outer build would change this one.
const OUTER_SETTINGS: [&str; 11] = [
    "CARGO_BUILD_",
    "CARGO_CFG_",
    "CARGO_FEATURE_",
    "CARGO_INCREMENTAL",
    "CARGO_MANIFEST_",
    "CARGO_PROFILE_",
    "CARGO_TARGET_",
    "CLIPPY_",
    "RUSTC_BOOTSTRAP",
    "RUSTC_WORKSPACE_WRAPPER",
    "RUSTC_WRAPPER",
];

/// Writes the module to the folder `out`, and returns the files that it was made from. It compiles in
/// `TOOLGATE_MODULE_DIR`, or in `scratch` if that is unset.
pub fn build(workspace: &Path, scratch: &Path, out: &Path) -> Result<Vec<PathBuf>> {
    install_target()?;
    let scratch = env::var_os("TOOLGATE_MODULE_DIR").map_or(scratch.into(), PathBuf::from);
    let compiled = compile(workspace, &scratch)?;
    fs::create_dir_all(out)?;
    fs::write(out.join(FILE), fs::read(&compiled)?)?;
    sources(workspace, &compiled)
}

/// Adds the target with rustup, unless the toolchain has it.
pub fn install_target() -> Result<()> {
    let mut rustc = Command::new(program("RUSTC", "rustc"));
    let libraries = rustc.args(["--print", "target-libdir", "--target", TARGET]).output()?.stdout;
    if Path::new(String::from_utf8(libraries)?.trim()).exists() {
        return Ok(());
    }
    let rustup = Command::new("rustup").args(["target", "add", TARGET]).stdout(io::stderr()).status();
    ensure!(
        rustup.is_ok_and(|status| status.success()),
        "Building toolgate from source needs Rust's {TARGET} target, and rustup could not add it. \
         Install it with `rustup target add {TARGET}`, or from wherever your Rust came."
    );
    Ok(())
}

fn compile(workspace: &Path, scratch: &Path) -> Result<PathBuf> {
    let mut cargo = Command::new(program("CARGO", "cargo"));
    for (name, _) in env::vars_os() {
        if OUTER_SETTINGS.iter().any(|start| name.as_encoded_bytes().starts_with(start.as_bytes())) {
            cargo.env_remove(name);
        }
    }
    let mut flags = remapped_paths(scratch);
    // The linker would otherwise leave five bytes for every address.
    flags.push("-Clink-arg=--compress-relocations".into());
    let status = cargo
        .current_dir(workspace)
        .env("CARGO_ENCODED_RUSTFLAGS", flags.join("\x1f"))
        .args(["build", "--locked", "--package", "toolgate-wasm", "--profile", "module"])
        .args(["--target", TARGET, "--target-dir"])
        .arg(scratch)
        .status()
        .context("cargo did not start")?;
    ensure!(status.success(), "The WebAssembly module did not compile.");
    Ok(scratch.join(TARGET).join("module/toolgate_wasm.wasm"))
}

/// Panic messages hold source paths. The workspace's own are relative; these would name the machine.
fn remapped_paths(scratch: &Path) -> Vec<String> {
    let home = env::var_os("CARGO_HOME").map(PathBuf::from);
    let home = home.or_else(|| Some(env::home_dir()?.join(".cargo")));
    [(home.as_deref(), "/cargo"), (Some(scratch), "/target")]
        .into_iter()
        .filter_map(|(from, to)| Some(format!("--remap-path-prefix={}={to}", from?.display())))
        .collect()
}

/// The workspace's files that cargo read. Those of other crates change only with the lock file.
fn sources(workspace: &Path, compiled: &Path) -> Result<Vec<PathBuf>> {
    let rule = fs::read_to_string(compiled.with_extension("d"))?.replace("\\ ", "\0");
    let read = rule.split_whitespace().skip(1).map(|path| workspace.join(path.replace('\0', " ")));
    let manifests = ["protocol", "shell", "decider", "core", "wasm"]
        .map(|name| workspace.join(format!("crates/toolgate-{name}/Cargo.toml")));
    let shared = ["Cargo.toml", "Cargo.lock"].map(|name| workspace.join(name));
    Ok(read.filter(|path| path.starts_with(workspace)).chain(manifests).chain(shared).collect())
}

fn program(variable: &str, default: &str) -> OsString {
    env::var_os(variable).unwrap_or_else(|| default.into())
}
