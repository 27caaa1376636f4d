//! The `toolgate` command.

// The library without its compiler: the build script has compiled the module.
extern crate toolgate_slim as toolgate;

mod amend;
mod commands;
mod diagnostics;
mod edit;
mod exit;
mod failure;
mod gate;
mod html;
mod mask;
mod moment;
mod output;
mod policy;
mod policy_args;
mod server;
mod table;
mod text;
mod traces;
mod version;

use std::process::ExitCode;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use clap::Parser;
use signal_hook::consts::SIGABRT;

use crate::commands::Cli;
use crate::output::Output;

/// On a page boundary, the module's machine code can run in place.
#[repr(C, align(4096))]
struct Aligned<T: ?Sized>(T);

static PRECOMPILED: &Aligned<[u8]> = &Aligned(*include_bytes!(concat!(env!("OUT_DIR"), "/toolgate.cwasm")));

const COULD_NOT_RUN: u8 = 2;

fn main() -> ExitCode {
    exit_on_abort();
    let Cli { command, json } = Cli::parse();
    // A refusal is left for the command to meet when it needs the module, so that a hook still answers, and blocks.
    // SAFETY: the build script made these bytes.
    #[expect(unsafe_code, reason = "wasmtime cannot check machine code")]
    let _ = unsafe { toolgate::runtime::use_precompiled(&PRECOMPILED.0) };

    let output = Output { json };
    match command.run(output) {
        Ok(exit) => ExitCode::from(exit as u8),
        Err(error) if output::is_broken_pipe(&error) => ExitCode::SUCCESS,
        Err(error) => {
            failure::report(&error, output);
            ExitCode::from(COULD_NOT_RUN)
        }
    }
}

/// A process aborts when it runs out of memory, as it may under `ulimit -v`. An agent lets a call run when its
/// hook is killed by a signal, but blocks the call on this exit code.
fn exit_on_abort() {
    let always = Arc::new(AtomicBool::new(true));
    let _ = signal_hook::flag::register_conditional_shutdown(SIGABRT, COULD_NOT_RUN.into(), always);
}
