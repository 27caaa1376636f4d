use std::fmt::Write;

use anyhow::Result;
use serde_json::json;
use toolgate::protocol::Duration;

use crate::output::{Output, count};
use crate::{Exit, gate};

const EXAMPLES: &str = "\
Examples:
  toolgate prune
  toolgate prune --older-than 7d";

/// Delete idle sessions of the hooks and the proxy, with their logs
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// How long a session must have been idle
    #[arg(long, value_name = "DURATION", default_value = "30d")]
    older_than: Duration,
}

pub fn run(args: Args, output: Output) -> Result<Exit> {
    let idle = std::time::Duration::from_millis(args.older_than.millis());
    let pruned = gate::store()?.prune(idle).map_err(toolgate::Error::Store)?;
    output
        .show(&json!({ "pruned": pruned }), |text| writeln!(text, "Deleted {}.", count(pruned as usize, "session")))?;
    Ok(Exit::Fine)
}
