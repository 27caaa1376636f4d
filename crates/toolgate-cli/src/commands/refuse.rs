use std::fmt::Write;

use anyhow::Result;
use toolgate::Resolve;

use crate::exit::Exit;
use crate::gate::requests::{self, CallLine};
use crate::output::Output;

const EXAMPLES: &str = "\
Examples:
  toolgate refuse 3f9c2a71d04e --reason 'Not on a Friday'";

/// Turn a waiting call down
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The request, as `toolgate pending` lists it
    request: String,
    /// Why, for the log
    #[arg(long)]
    reason: Option<String>,
}

pub fn run(Args { request, reason }: Args, output: Output) -> Result<Exit> {
    let (call, decision) = requests::answer(request, Resolve { reason, ..Resolve::default() })?;
    output.show(&decision, |text| writeln!(text, "Refused {}", CallLine(&call)))?;
    Ok(Exit::Fine)
}
