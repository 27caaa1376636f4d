//! The command as its users run it. Each of its commands has a module here.
#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic, clippy::indexing_slicing)]

mod address_space;
mod afar;
mod allow;
mod approvals;
mod check;
mod developer;
mod eval;
mod explain;
mod history;
mod hook;
mod hook_agents;
mod hook_endings;
mod hook_readings;
mod hook_sessions;
mod import;
mod init;
mod log;
mod mcp;
mod mending;
mod pause;
#[cfg(unix)]
#[path = "../../../toolgate/tests/host/postgres/server.rs"]
mod postgres;
mod profiles;
#[cfg(unix)]
mod read_only;
#[cfg(unix)]
mod server;
mod status;
mod test;
mod traces;
mod trust;
mod usage;

use std::fs::{self, File};
use std::io::{Seek, Write};
use std::path::PathBuf;
use std::process::Command;

use serde_json::Value;

/// An empty folder to run the command in, which is also its home.
struct Folder(tempfile::TempDir);

#[derive(Debug)]
struct Ran {
    code: i32,
    stdout: String,
    stderr: String,
}

impl Folder {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn with(self, name: &str, contents: impl AsRef<[u8]>) -> Self {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), contents).unwrap();
        self
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn command(&self, args: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_toolgate"));
        command.args(args).current_dir(&self.0).env_clear().env("HOME", self.path("home"));
        command
    }

    fn run(&self, args: &[&str]) -> Ran {
        self.feed(args, "")
    }

    fn feed(&self, args: &[&str], input: impl AsRef<[u8]>) -> Ran {
        Ran::of(&mut self.command(args), input)
    }

    /// Runs the command in the project, which is the folder `work`.
    fn in_work(&self, args: &[&str]) -> Ran {
        Ran::of(self.command(args).current_dir(self.path("work")), "")
    }

    fn git(&self, args: &[&str]) -> String {
        let mut git = Command::new("git");
        git.args(["-c", "user.name=test", "-c", "user.email=test@example.com"]).args(args);
        let ran = Ran::of(git.current_dir(self.path("work")).env("HOME", self.path("home")), "");
        assert_eq!(ran.code, 0, "{ran:?}");
        ran.stdout
    }

    /// Makes the project a repository, with all that it holds committed.
    fn committed(self) -> Self {
        for args in [&["init"][..], &["add", "."], &["commit", "-m", "Begin"]] {
            self.git(args);
        }
        self
    }
}

impl Ran {
    fn of(command: &mut Command, input: impl AsRef<[u8]>) -> Self {
        let mut stdin: File = tempfile::tempfile().unwrap();
        stdin.write_all(input.as_ref()).and_then(|()| stdin.rewind()).unwrap();
        let output = command.stdin(stdin).output().unwrap();
        let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Self { code: output.status.code().unwrap(), stdout, stderr }
    }

    fn json(&self) -> Value {
        self.stdout.parse().unwrap_or_else(|_| panic!("{self:?}"))
    }

    fn json_lines(&self) -> Vec<Value> {
        self.stdout.lines().map(|line| line.parse().unwrap()).collect()
    }
}

/// Says that a test cannot run here, past the harness's capture. Under CI that is a failure.
#[cfg(unix)]
fn skip(why: &str) {
    assert!(std::env::var_os("CI").is_none(), "{why}");
    std::io::stderr().write_all(format!("SKIPPED: {why}\n").as_bytes()).unwrap();
}
