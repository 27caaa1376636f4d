use std::io;

use anyhow::Result;
use toolgate::protocol::Request;

use crate::exit::Exit;
use crate::output;

const EXAMPLES: &str = "\
Examples:
  toolgate schema > toolgate.schema.json

and at the top of a policy:
  # yaml-language-server: $schema=toolgate.schema.json";

/// Print the JSON Schema of a policy file, for editors
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {}

pub fn run() -> Result<Exit> {
    let schema: String = toolgate::request(&Request::Schema {})?;
    output::print(io::stdout(), &format!("{}\n", schema.trim_end()))?;
    Ok(Exit::Fine)
}
