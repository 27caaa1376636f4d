//! `cargo xtask test`.

use std::process::Command;
use std::sync::Mutex;
use std::time::Instant;
use std::{env, fs, iter, thread};

use anyhow::{Context, Result, bail, ensure};

use crate::suites::{SUITES, Suite, WITH_TARBALLS, When, prepare_python};
use crate::{build, tarballs};

/// Most suites keep only one core busy, so they run this many at a time.
const LANES: usize = 2;

/// Test runners end with their failures, which this many lines usually hold.
const REPEATED_LINES: usize = 120;

struct Outcome {
    name: &'static str,
    has_passed: bool,
    seconds: u64,
    output: String,
}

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
    let lane = || iter::from_fn(|| queue.lock().ok()?.next()).map(|suite| apart(suite)).collect::<Result<Vec<_>>>();
    let lanes = thread::scope(|scope| [(); LANES].map(|()| scope.spawn(lane)).map(|lane| lane.join()));
    let mut outcomes = Vec::new();
    for lane in lanes {
        let Ok(finished) = lane else { bail!("the suites were cut short by a panic") };
        outcomes.extend(finished?);
    }
    summarise(&outcomes)
}

pub fn one(name: &str) -> Result<()> {
    (find(name)?.run)()
}

/// Runs a suite in a process of its own, and prints its output in one piece.
fn apart(suite: &Suite) -> Result<Outcome> {
    println!("Running the suite `{}`.", suite.name);
    let (start, log) = (Instant::now(), tempfile::NamedTempFile::new()?);
    let mut child = Command::new(env::current_exe()?);
    child.args(["suite", suite.name]).stdout(log.as_file().try_clone()?).stderr(log.as_file().try_clone()?);
    let has_passed = child.status()?.success();
    let output = String::from_utf8_lossy(&fs::read(&log)?).into_owned();
    print!("\n== {} ==\n{output}", suite.name);
    Ok(Outcome { name: suite.name, has_passed, seconds: start.elapsed().as_secs(), output })
}

/// The end of a long log may be all that is kept of it, so what failed is told there again.
fn summarise(outcomes: &[Outcome]) -> Result<()> {
    let failed: Vec<_> = outcomes.iter().filter(|outcome| !outcome.has_passed).collect();
    for Outcome { name, output, .. } in &failed {
        let earlier = output.lines().count().saturating_sub(REPEATED_LINES);
        let last: Vec<_> = output.lines().skip(earlier).collect();
        println!("\n== {name} FAILED, and ended like this ==\n{}", last.join("\n"));
    }
    println!();
    for Outcome { name, has_passed, seconds, .. } in outcomes {
        println!("{name:12}{} in {seconds} s", if *has_passed { "passed" } else { "FAILED" });
    }
    ensure!(failed.is_empty(), "some suites failed");
    Ok(())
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
