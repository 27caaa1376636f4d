use std::fmt::{self, Write};
use std::time::Duration;

use anyhow::Result;
use toolgate::Error;
use toolgate::store::{PendingFilter, StoredPending};

use crate::exit::Exit;
use crate::gate;
use crate::gate::requests::{CallLine, approving_line, reasons};
use crate::output::{DOUBTFUL, Output, Safe};

const EXAMPLES: &str = "\
Examples:
  toolgate pending
  toolgate pending --json | jq -r '.[].request'";

/// List the calls that wait for approval, oldest first
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {}

pub fn run(output: Output) -> Result<Exit> {
    let store = gate::store()?;
    let all = store.pending(&PendingFilter::default()).map_err(Error::Store)?;
    let now = store.now().map_err(Error::Store)?;
    output.show(&all, |text| match all.as_slice() {
        [] => writeln!(text, "Nothing is waiting."),
        _ => all.iter().try_for_each(|waiting| show(text, waiting, now)),
    })?;
    Ok(Exit::Fine)
}

fn show(text: &mut String, StoredPending { session, pending, .. }: &StoredPending, now: u64) -> fmt::Result {
    let age = humantime::format_duration(Duration::from_secs(now.saturating_sub(pending.at) / 1000));
    writeln!(text, "{DOUBTFUL}{}{DOUBTFUL:#}  {age} ago  {}", pending.request, Safe(session))?;
    writeln!(text, "  call:     {}", CallLine(&pending.call))?;
    if let Some(cwd) = &pending.call.cwd {
        writeln!(text, "  in:       {}", Safe(cwd))?;
    }
    writeln!(text, "  why:      {}", Safe(reasons(&pending.ask)))?;
    writeln!(text, "  approve:  {}", Safe(approving_line(&pending.ask).unwrap_or_default()))?;
    if !pending.ask.remember.is_empty() {
        writeln!(text, "  with --remember, also: {}", Safe(pending.ask.remember.join(", ")))?;
    }
    writeln!(text)
}
