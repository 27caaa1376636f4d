//! The `toolgate` command.

mod commands;
mod diagnostics;
mod edit;
mod exit;
mod failure;
mod gate;
mod output;
mod policy;
mod policy_args;
mod table;
mod text;
mod traces;

use std::process::ExitCode;

use clap::Parser;

use crate::commands::Cli;
use crate::output::Output;

/// On a page boundary, the module's machine code can run in place.
#[repr(C, align(4096))]
struct Aligned<T: ?Sized>(T);

static PRECOMPILED: &Aligned<[u8]> = &Aligned(*include_bytes!(concat!(env!("OUT_DIR"), "/toolgate.cwasm")));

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
            failure::report(&error, output);
            ExitCode::from(2)
        }
    }
}
