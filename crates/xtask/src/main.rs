//! `cargo xtask`: builds, tests and packages toolgate. Each task does all of its own set-up.

mod bench;
mod build;
mod demo;
mod files;
mod fuzz;
mod install;
mod lint;
#[path = "../../toolgate/build/module.rs"]
mod module;
mod package;
mod playground;
mod python;
mod run;
mod shared_features;
mod suites;
mod tarballs;
mod test;

use std::process::ExitCode;

const USAGE: &str = "\
Usage: cargo xtask TASK

  build             Build target/release/toolgate as it ships, and the npm package
  demo              Run the Node and Rust examples, and compare their decisions
  playground        Build the playground into target/playground/, and serve it
  test [SUITE...]   Run the tests; `test --list` names the suites
  lint              Run rustfmt, clippy, Biome, tsc, ruff, mypy and actionlint
  lint workflows    Run actionlint alone
  bench [PART...]   Time toolgate beside its peers: decisions, shell, start, size, memory, stores, python
  fuzz [TARGET...]  Fuzz for ten minutes each: policy, protocol, snapshot, shell, transcript
  package [PART...] Make the npm tarballs, the crates and the wheel, in target/package/: library, command, crates, wheel
  tarballs          Pack what is built already, into target/tarballs/, as `test` does for its suites
  module            Build the WebAssembly module alone, into pkg/src/generated/";

fn main() -> ExitCode {
    let args: Vec<String> = std::env::args().skip(1).collect();
    let args: Vec<&str> = args.iter().map(String::as_str).collect();
    let done = match args.as_slice() {
        ["build"] => build::run(),
        ["demo"] => demo::run(),
        ["playground"] => playground::serve(),
        ["test", suites @ ..] => test::run(suites),
        // How `test` runs each suite, once all is built.
        ["suite", name] => test::one(name),
        ["lint"] => lint::run(),
        ["lint", "workflows"] => lint::workflows(),
        ["bench", parts @ ..] => bench::run(parts),
        ["fuzz", targets @ ..] => fuzz::run(targets),
        ["package", parts @ ..] => package::run(parts),
        ["tarballs"] => tarballs::for_tests(),
        ["module"] => build::module(),
        ["help" | "--help" | "-h"] => {
            println!("{USAGE}");
            Ok(())
        }
        _ => {
            eprintln!("{USAGE}");
            return ExitCode::from(2);
        }
    };
    done.inspect_err(|error| eprintln!("error: {error:#}")).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}
