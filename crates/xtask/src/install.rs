//! The suites that take the crates as their users do, from outside the checkout: packaged, as a git
//! dependency, and through `cargo install --git`.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};

use crate::package::{self, copy};
use crate::run::{Run, built, command, root};

const VERSION: &str = env!("CARGO_PKG_VERSION");

pub fn packaged() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let at = |path: &str| folder.path().join(path);
    let project = at("project");
    for file in package::crates()? {
        command("tar -xzf").arg(file).current_dir(&folder).run()?;
    }
    let unpacked = |name: &str| format!("{name} = {{ path = \"../{name}-{VERSION}\" }}\n");
    lay_out(
        &project,
        &at(&format!("toolgate-cli-{VERSION}")),
        &(unpacked("toolgate") + &unpacked("toolgate-protocol")),
    )?;
    cargo("build --release --workspace", &project).env("TOOLGATE_MODULE_DIR", at("module")).run()?;
    ensure!(!at("module").exists(), "the packaged crate should need no wasm toolchain");
    check_example(&project)?;
    check_command(&project.join("target/release/toolgate"))
}

pub fn from_git() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let at = |path: &str| folder.path().join(path);
    let (project, repository) = (at("project"), at("repository"));
    package::copy_workspace(&repository)?;
    pin(&repository.join("crates/toolgate-cli"))?;
    cargo("update --workspace --offline", &repository).run()?;
    let commit = "-c user.name=test -c user.email=test@example.com commit --quiet --no-gpg-sign -m test";
    for task in ["init --quiet", "add --all", commit] {
        command(&format!("git {task}")).current_dir(&repository).run()?;
    }
    let url = format!("file://{}", repository.display());
    lay_out(&project, &root().join("crates/toolgate-cli"), &format!("toolgate = {{ git = \"{url}\" }}\n"))?;
    cargo("build --release --workspace --bin toolgate-example", &project).run()?;
    check_example(&project)?;

    let mut install = cargo("install --locked toolgate-cli --git", folder.path());
    install.arg(&url).arg("--root").arg(at("installed")).run()?;
    check_command(&at("installed/bin/toolgate"))
}

/// Cargo in another folder. Its programs stay there, but it may reuse the checkout's dependencies.
fn cargo(task: &str, folder: &Path) -> Command {
    let mut cargo = command(&format!("cargo {task}"));
    cargo.current_dir(folder).env_remove("TOOLGATE_MODULE_DIR");
    cargo.env("CARGO_TARGET_DIR", folder.join("target"));
    cargo.env("CARGO_BUILD_BUILD_DIR", root().join("target"));
    cargo
}

/// Manifest lines that give wasmtime's dependencies the features that they have in this workspace.
/// A few differ without the test-only crates, which would cost minutes for a second wasmtime.
fn wasmtime_features() -> Result<String> {
    let tree = |of: &str| -> Result<BTreeSet<String>> {
        let tree = command(&format!("cargo tree --prefix none --format {{p}}|{{f}} {of}")).read()?;
        Ok(tree.lines().map(|line| line.replace(" (proc-macro)", "").replace(" (*)", "")).collect())
    };
    let (all, own) = (tree("--workspace --all-features")?, tree("--package wasmtime --edges no-dev")?);
    let pin = |(index, line): (usize, &String)| {
        let (package, features) = line.split_once('|')?;
        own.iter().find(|own| own.starts_with(&format!("{package}|")))?;
        let (name, version) = package.split_once(" v")?;
        let features: Vec<_> = features.split_terminator(',').collect();
        Some(format!(
            "[dependencies.pin-{index}]\npackage = {name:?}\nversion = \"={version}\"\n\
             default-features = false\nfeatures = {features:?}\n"
        ))
    };
    Ok(all.iter().enumerate().filter_map(pin).collect())
}

/// A user's project: the Rust example and a copy of the command's crate, with this workspace's profiles.
fn lay_out(project: &Path, cli: &Path, patch: &str) -> Result<()> {
    copy(cli, &project.join("cli"))?;
    pin(&project.join("cli"))?;
    let line = |line: &str| match line.split_once(" = ") {
        Some(("members", _)) => "members = [\"rust\", \"cli\"]\n".into(),
        Some(("toolgate", _)) => format!("toolgate = \"{VERSION}\"\n"),
        Some((name, _)) if name.starts_with("toolgate-") => String::new(),
        _ => format!("{line}\n"),
    };
    let manifest: String = fs::read_to_string(root().join("Cargo.toml"))?.lines().map(line).collect();
    fs::write(project.join("Cargo.toml"), format!("{manifest}\n[patch.crates-io]\n{patch}"))?;
    copy(&root().join("Cargo.lock"), &project.join("Cargo.lock"))?;
    copy(&root().join("host-examples/rust"), &project.join("rust"))?;
    copy(&root().join("host-examples/node"), &project.join("node"))
}

/// Gives a copy of a crate an empty build dependency that has wasmtime's dependencies.
fn pin(package: &Path) -> Result<()> {
    let dependencies = wasmtime_features()?;
    let head = "[package]\nname = \"pins\"\nedition = \"2024\"\n";
    fs::create_dir_all(package.join("pins/src"))?;
    fs::write(package.join("pins/src/lib.rs"), "")?;
    fs::write(package.join("pins/Cargo.toml"), format!("{head}{dependencies}"))?;
    let manifest = fs::read_to_string(package.join("Cargo.toml"))?;
    let manifest = manifest + "\n[build-dependencies.pins]\npath = \"pins\"\n";
    Ok(fs::write(package.join("Cargo.toml"), manifest)?)
}

fn check_example(project: &Path) -> Result<()> {
    let program = project.join("target/release/toolgate-example");
    let ours = Command::new(built("toolgate-example")).read()?;
    ensure!(Command::new(&program).read()? == ours, "the example decides differently");
    check_module(&program)
}

fn check_command(program: &Path) -> Result<()> {
    let events = tempfile::NamedTempFile::new()?;
    fs::write(&events, r#"{"event":"call","id":"1","tool":"deploy"}"#)?;
    let answer = Command::new(program).args(["eval", "cautious"]).stdin(File::open(&events)?).read()?;
    ensure!(answer.starts_with(r#"{"decision":"ask""#), "the command answered {answer}");
    check_module(program)
}

/// Wherever a program was built, it holds the very bytes of the npm package's module.
fn check_module(program: &Path) -> Result<()> {
    let module = fs::read(package::built_module())?;
    let same = fs::read(program)?.windows(module.len()).any(|bytes| bytes == module);
    ensure!(same, "{} holds another module", program.display());
    Ok(())
}
