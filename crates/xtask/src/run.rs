//! Running other programs.

use std::env::consts::EXE_SUFFIX;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, bail, ensure};

/// The workspace's version.
pub const VERSION: &str = env!("CARGO_PKG_VERSION");

/// The top of the checkout.
pub fn root() -> &'static Path {
    let xtask = Path::new(env!("CARGO_MANIFEST_DIR"));
    xtask.ancestors().nth(2).unwrap_or(xtask)
}

/// Where [`cargo`] leaves a program.
pub fn built(name: &str) -> PathBuf {
    root().join("target/release").join(format!("{name}{EXE_SUFFIX}"))
}

/// A command, split at its spaces, that runs at the top of the checkout.
pub fn command(line: &str) -> Command {
    let mut words = line.split_whitespace();
    let mut command = program(Path::new(match words.next().unwrap_or_default() {
        "npm" if cfg!(windows) => "npm.cmd",
        name => name,
    }));
    command.args(words);
    command
}

/// The same for a program whose path may have spaces.
pub fn program(path: &Path) -> Command {
    let mut command = Command::new(path);
    command.current_dir(root());
    // `cargo run` describes xtask in these. Build scripts that watch them would run again.
    for (name, _) in std::env::vars_os() {
        let own = |start| name.to_string_lossy().starts_with(start);
        if own("CARGO_PKG_") || own("CARGO_MANIFEST_") {
            command.env_remove(name);
        }
    }
    command
}

/// Cargo on the whole workspace, as tests and examples are built. The packages share one wasmtime then, so
/// the command that this leaves in `target/release` has the compiler linked in, though it never calls it.
pub fn cargo(task: &str, rest: &str) -> Command {
    let mut cargo = quick_cargo(&format!("{task} --locked --release --workspace --all-features {rest}"));
    cargo.env("CARGO_TARGET_DIR", root().join("target"));
    cargo
}

/// Cargo with light optimisation, which shortens a first build by minutes, unless the environment sets a level.
pub fn quick_cargo(words: &str) -> Command {
    const OPT_LEVEL: &str = "CARGO_PROFILE_RELEASE_OPT_LEVEL";
    let mut cargo = command(&format!("cargo {words}"));
    if std::env::var_os(OPT_LEVEL).is_none() {
        cargo.env(OPT_LEVEL, "1");
    }
    cargo
}

/// npm, in a folder with a lock file of its own. Its packages are installed first, unless they are up to date.
pub fn npm(folder: &str, words: &str) -> Result<Command> {
    let npm = |words| {
        let mut npm = command(&format!("npm {words}"));
        npm.current_dir(root().join(folder));
        npm
    };
    let modified = |file| root().join(folder).join(file).metadata().and_then(|it| it.modified()).ok();
    if modified("node_modules/.package-lock.json") < modified("package-lock.json") {
        // toolgate's own `prepare` script would only build it again. The warnings are about frameworks under test.
        npm("ci --ignore-scripts --no-audit --no-fund --loglevel error").run()?;
    }
    Ok(npm(words))
}

/// Those of `all` that are named, or all of them if none is.
pub fn chosen<'a>(names: &'a [&'a str], all: &'a [&'a str]) -> Result<&'a [&'a str]> {
    if let Some(name) = names.iter().find(|name| !all.contains(name)) {
        bail!("`{name}` is not one of {}", all.join(", "));
    }
    Ok(if names.is_empty() { all } else { names })
}

/// Ways to run a command that must succeed.
pub trait Run {
    /// Runs it in plain view.
    fn run(&mut self) -> Result<()>;
    /// Runs it for what it prints.
    fn read(&mut self) -> Result<String>;
}

impl Run for Command {
    fn run(&mut self) -> Result<()> {
        self.stdout(Stdio::inherit()).read()?;
        Ok(())
    }

    fn read(&mut self) -> Result<String> {
        let words = [self.get_program()].into_iter().chain(self.get_args());
        let line = words.map(|word| word.to_string_lossy()).collect::<Vec<_>>().join(" ");
        eprintln!("$ {line}");
        let output = self.stderr(Stdio::inherit()).output();
        let output = output.with_context(|| format!("`{line}` did not start. Is it installed?"))?;
        ensure!(output.status.success(), "`{line}` failed ({})", output.status);
        Ok(String::from_utf8(output.stdout)?)
    }
}
