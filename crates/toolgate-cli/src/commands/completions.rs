use std::io;

use anyhow::Result;
use clap_complete::Shell;

use crate::exit::Exit;
use crate::output;

const EXAMPLES: &str = "\
Examples:
  source <(toolgate completions bash)
  toolgate completions fish > ~/.config/fish/completions/toolgate.fish";

/// Print the script by which a shell completes these commands
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    shell: Shell,
}

pub fn run(args: Args, mut cli: clap::Command) -> Result<Exit> {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut cli, "toolgate", &mut script);
    output::print(io::stdout(), &String::from_utf8(script)?)?;
    Ok(Exit::Fine)
}
