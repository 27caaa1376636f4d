//! `cargo xtask test`.

use std::io::{self, Seek, Write};
use std::process::Command;
use std::sync::Mutex;
use std::time::Instant;
use std::{env, iter, thread};

use anyhow::{Context, Result, ensure};

use crate::suites::{SUITES, Suite, WITH_TARBALLS, When, prepare_python};
use crate::{build, tarballs};

/// Most suites keep only one core busy, so they run this many at a time.
const LANES: usize = 2;

pub fn run(names: &[&str]) -> Result<()> {
    if names == ["--list"] {
        SUITES.iter().for_each(list);
        return Ok(());
    }
    let is_due =
        |suite: &&Suite| suite.when == When::Always || (suite.when == When::InCi && env::var_os("CI").is_some());
    let chosen = match names {
        [] => SUITES.iter().filter(is_due).collect(),
        _ => names.iter().map(|name| find(name)).collect::<Result<Vec<_>>>()?,
    };
    build::for_tests(if chosen.iter().any(|suite| suite.name == "rust") { "--all-targets" } else { "--bins" })?;
    if chosen.iter().any(|suite| WITH_TARBALLS.contains(&suite.name)) {
        tarballs::for_tests()?;
    }
    prepare_python(&chosen)?;

    let queue = Mutex::new(chosen.iter());
    let lane =
        || iter::from_fn(|| queue.lock().ok()?.next()).map(|suite| (suite.name, apart(suite))).collect::<Vec<_>>();
    let outcomes: Vec<_> = thread::scope(|scope| {
        let lanes = [(); LANES].map(|()| scope.spawn(lane));
        lanes.into_iter().flat_map(|lane| lane.join().unwrap_or_default()).collect()
    });
    println!();
    for (name, outcome) in &outcomes {
        match outcome {
            Ok(seconds) => println!("{name:12}passed in {seconds} s"),
            Err(error) => println!("{name:12}FAILED: {error:#}"),
        }
    }
    ensure!(outcomes.iter().filter(|(_, outcome)| outcome.is_ok()).count() == chosen.len(), "some suites failed");
    Ok(())
}

pub fn one(name: &str) -> Result<()> {
    (find(name)?.run)()
}

/// Runs a suite in a process of its own, and prints its output in one piece. It returns the seconds that it took.
fn apart(suite: &Suite) -> Result<u64> {
    println!("Running the suite `{}`.", suite.name);
    let (start, mut log) = (Instant::now(), tempfile::tempfile()?);
    let mut child = Command::new(env::current_exe()?);
    let status = child.args(["suite", suite.name]).stdout(log.try_clone()?).stderr(log.try_clone()?).status()?;
    let mut out = io::stdout().lock();
    writeln!(out, "\n== {} ==", suite.name)?;
    log.rewind()?;
    io::copy(&mut log, &mut out)?;
    ensure!(status.success(), "its output is above");
    Ok(start.elapsed().as_secs())
}

fn find(name: &str) -> Result<&'static Suite> {
    let suite = SUITES.iter().find(|suite| suite.name == name);
    suite.with_context(|| format!("no suite is called `{name}`; `cargo xtask test --list` names them"))
}

fn list(Suite { name, when, about, .. }: &Suite) {
    let when = match when {
        When::Always => "",
        When::InCi => " (by name, or in CI)",
        When::Named => " (by name only)",
    };
    println!("{name:12}{about}{when}");
}
