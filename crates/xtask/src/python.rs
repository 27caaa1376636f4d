//! The Python package: the environments that its tests run in, its wheel, and the suites that install it.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, ensure};

use crate::files::copy;
use crate::package::built_module;
use crate::run::{Run, VERSION, command, program, root};

/// An interpreter, and where the tools that python/requirements.txt pins are installed for it.
pub struct Environment {
    program: &'static str,
    folder: &'static str,
}

/// The tests that span hosts look for this folder too.
pub const USUAL: Environment =
    Environment { program: if cfg!(windows) { "python" } else { "python3" }, folder: "target/python" };
/// The oldest Python that is supported gets the oldest frameworks that are.
pub const OLDEST: Environment = Environment { program: "python3.10", folder: "target/python-oldest" };

/// Where the suite `wheel` finds its own.
pub const TESTED_WHEELS: &str = "target/wheel";

impl Environment {
    /// Brings it up to date. If the interpreter is missing it says so, which under CI is a failure.
    pub fn prepare(&self) -> Result<bool> {
        if command(self.program).arg("--version").read().is_err() {
            let missing = format!("{} is not installed, so the Python package was not checked with it.", self.program);
            ensure!(env::var_os("CI").is_none(), missing);
            eprintln!("\nSKIPPED: {missing}");
            return Ok(false);
        }
        let folder = root().join(self.folder);
        let (wanted, installed) = (root().join("python/requirements.txt"), folder.join("requirements.txt"));
        if fs::read(&installed).ok() != Some(fs::read(&wanted)?) {
            self.create(&folder)?;
            self.run("-m pip install --quiet --no-compile --requirement python/requirements.txt --editable python")?;
            fs::copy(wanted, installed)?;
        }
        Ok(true)
    }

    pub fn run(&self, words: &str) -> Result<()> {
        python_in(&root().join(self.folder), words).run()
    }

    fn create(&self, folder: &Path) -> Result<()> {
        command(self.program).args(["-m", "venv", "--clear"]).arg(folder).run()
    }
}

/// Gives the package the module and the types that have just been built, and prepares the usual environment.
pub fn prepare() -> Result<bool> {
    let is_ready = USUAL.prepare()?;
    if is_ready {
        USUAL.run("python/backend/toolgate_build.py")?;
    }
    Ok(is_ready)
}

pub fn test(environment: &Environment) -> Result<()> {
    if !environment.prepare()? {
        return Ok(());
    }
    environment.run("-m behave --format progress")?;
    environment.run("-m pytest --quiet -rs")
}

pub fn lint() -> Result<()> {
    if !prepare()? {
        return Ok(());
    }
    ["-m ruff format --check", "-m ruff check", "-m mypy"].into_iter().try_for_each(|words| USUAL.run(words))
}

/// Builds the wheel into `out`, as pip does for anyone who installs from the source.
pub fn wheel(out: &Path) -> Result<PathBuf> {
    let scratch = tempfile::tempdir()?;
    USUAL.create(scratch.path())?;
    python_in(scratch.path(), "-m pip wheel --quiet --no-deps ./python --wheel-dir").arg(out).run()?;
    Ok(wheel_in(out))
}

fn wheel_in(folder: &Path) -> PathBuf {
    folder.join(format!("toolgate-{VERSION}-py3-none-any.whl"))
}

pub fn install_wheel() -> Result<()> {
    if !USUAL.prepare()? {
        return Ok(());
    }
    check_install(&wheel_in(&root().join(TESTED_WHEELS)).to_string_lossy())
}

/// It installs the last commit, by each of the two URLs that a user might write.
pub fn install_from_git() -> Result<()> {
    ensure!(USUAL.prepare()?, "this suite needs Python");
    let url = format!("git+file://{}@{}", root().display(), command("git rev-parse HEAD").read()?.trim());
    check_install(&url)?;
    check_install(&format!("{url}#subdirectory=python"))
}

/// Outside the checkout, the example decides as it does inside, and with the very bytes of the npm package's module.
fn check_install(requirement: &str) -> Result<()> {
    let project = tempfile::tempdir()?;
    let environment = project.path().join(".venv");
    copy(&root().join("host-examples/python"), project.path())?;
    USUAL.create(&environment)?;
    python_in(&environment, "-m pip install --quiet").arg(requirement).run()?;
    let installed = |words| {
        let mut python = python_in(&environment, words);
        python.current_dir(&project).env_remove("PYTHONPATH");
        python
    };

    let ours = python_in(&root().join(USUAL.folder), "host-examples/python/agent.py").read()?;
    ensure!(installed("agent.py").read()? == ours, "the example decides differently");
    let folder = installed("-c").arg(OPEN_A_STORE).read()?;
    let module = fs::read(Path::new(folder.trim()).join("toolgate.wasm")).context("the package has no module")?;
    ensure!(module == fs::read(built_module())?, "the package holds another module");
    Ok(())
}

/// A store needs the schemas, which are files of their own. It prints the package's folder.
const OPEN_A_STORE: &str = "\
import toolgate
from toolgate.stores.sqlite import SqliteStore
toolgate.load_policy('manual').stored_session(SqliteStore('state.db'))
print(toolgate.__path__[0])";

fn python_in(environment: &Path, words: &str) -> Command {
    let mut python = program(&environment.join(if cfg!(windows) { "Scripts/python" } else { "bin/python" }));
    python.args(words.split_whitespace());
    python
}
