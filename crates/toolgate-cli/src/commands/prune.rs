use std::fmt::Write;

use anyhow::Result;
use serde_json::json;
use toolgate::protocol::Duration;

use crate::exit::Exit;
use crate::gate::{self, notes};
use crate::output::{Output, Safe};
use crate::table::counted;

const EXAMPLES: &str = "\
Examples:
  toolgate prune
  toolgate prune --older-than 7d
  toolgate prune --restart claude-49b73d82-5c1e-4f0a-9b7d-2e6a8c3f1d05";

/// Delete idle sessions of the hooks and the proxy, with their logs
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// How long a session must have been idle
    #[arg(long, value_name = "DURATION", default_value = "30d")]
    older_than: Duration,
    /// Delete nothing, and let this pruned session begin again, without its limits and marks
    #[arg(long, value_name = "SESSION", conflicts_with = "older_than")]
    restart: Option<String>,
}

pub fn run(args: Args, output: Output) -> Result<Exit> {
    let store = gate::store()?;
    if let Some(id) = args.restart {
        notes::restart(&*store, &id)?;
        output.show(&json!({ "restarted": id }), |text| {
            writeln!(text, "The session {} begins again at its next call.", Safe(&id))
        })?;
        return Ok(Exit::Fine);
    }
    let idle = std::time::Duration::from_millis(args.older_than.millis());
    let pruned = notes::prune(&*store, idle)?;
    output.show(&json!({ "pruned": pruned }), |text| writeln!(text, "Deleted {}.", counted(pruned, "session")))?;
    Ok(Exit::Fine)
}
