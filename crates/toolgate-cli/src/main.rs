//! The `toolgate` command.

mod commands;
mod diagnostics;
mod edit;
mod gate;
mod lines;
mod output;
mod policy;
mod table;
mod traces;

use std::process::ExitCode;

use clap::Parser;

use crate::commands::Command;
use crate::output::Output;

/// On a page boundary, the module's machine code can run in place.
#[repr(C, align(4096))]
struct Aligned<T: ?Sized>(T);

static PRECOMPILED: &Aligned<[u8]> = &Aligned(*include_bytes!(concat!(env!("OUT_DIR"), "/toolgate.cwasm")));

const EXAMPLES: &str = "\
Examples:
  toolgate init --hook claude
  toolgate profiles
  toolgate explain cautious 'git log | head'
  toolgate check policy.yaml && toolgate test policy.yaml

Exit codes: 0 all is well, 1 a finding, 2 could not run.";

/// A policy gate for AI agents: allow, ask, deny or stop, with the reason
#[derive(Parser)]
#[command(name = "toolgate", version, after_help = EXAMPLES)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// Print JSON, for programs
    #[arg(long, global = true, display_order = 100)]
    json: bool,
}

/// How a command that ran came out.
#[derive(Clone, Copy, PartialEq)]
pub enum Exit {
    /// All is well.
    Fine = 0,
    /// Something is amiss in what it looked at, such as a failed test.
    Finding = 1,
}

fn main() -> ExitCode {
    let Cli { command, json } = Cli::parse();
    // SAFETY: the build script made these bytes. If they are refused, the module is compiled instead.
    #[expect(unsafe_code, reason = "wasmtime cannot check machine code")]
    let _ = unsafe { toolgate::runtime::use_precompiled(&PRECOMPILED.0) };

    let output = Output { json };
    match command.run(output) {
        Ok(exit) => ExitCode::from(exit as u8),
        Err(error) if output::is_broken_pipe(&error) => ExitCode::SUCCESS,
        Err(error) => {
            output.fail(&error);
            ExitCode::from(2)
        }
    }
}
