use std::fmt::Write;

use anyhow::Result;
use toolgate::Resolve;

use crate::exit::Exit;
use crate::gate::requests::CallLine;
use crate::output::Output;
use crate::server::answer::RequestArgs;

const EXAMPLES: &str = "\
Examples:
  toolgate refuse 3f9c2a71d04e --reason 'Not on a Friday'
  toolgate refuse 3f9c2a71d04e --store gate.db";

/// Turn a waiting call down
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    request: RequestArgs,
    /// Why, for the log
    #[arg(long)]
    reason: Option<String>,
}

pub fn run(Args { request, reason }: Args, output: Output) -> Result<Exit> {
    let (call, decision) = request.answer(Resolve { reason, ..Resolve::default() })?;
    output.show(&decision, |text| writeln!(text, "Refused {}", CallLine(&call)))?;
    Ok(Exit::Fine)
}
