use std::fmt::Write;
use std::fs;

use anyhow::{Result, ensure};
use serde_json::json;
use toolgate::protocol::Duration;
use toolgate::store::{QueueQuery, QueueState};
use toolgate::{Error, Fleet};

use crate::exit::Exit;
use crate::gate::store::{self, Trouble};
use crate::gate::{self, afar, notes, pause};
use crate::output::{Output, Safe};
use crate::server::labels::LabelArgs;
use crate::server::place::{Place, StoreArgs};
use crate::table::{counted, size};

const EXAMPLES: &str = "\
Examples:
  toolgate prune
  toolgate prune --older-than 7d
  toolgate prune --restart claude-49b73d82-5c1e-4f0a-9b7d-2e6a8c3f1d05
  toolgate prune --reset
  toolgate prune --store gate.db --older-than 90d
  toolgate prune --store gate.db --label tenant=42

In a store that is named, it also ends the requests whose time is up.";

const LABEL_HELP: &str = "Delete instead all the sessions that have this label, idle or not. It may be repeated";

/// Delete idle sessions, with their logs
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
#[command(mut_arg("store", |arg| arg.conflicts_with_all(["restart", "reset"])))]
#[command(mut_arg("label", |arg| arg.help(LABEL_HELP).conflicts_with_all(["older_than", "restart", "reset"])))]
pub struct Args {
    /// How long a session must have been idle
    #[arg(long, value_name = "DURATION", default_value = "30d")]
    older_than: Duration,
    /// Delete nothing, and let this pruned session begin again, without its limits and marks
    #[arg(long, value_name = "SESSION", conflicts_with = "older_than")]
    restart: Option<String>,
    /// Set a corrupt store aside. Every session begins again, without its limits and marks
    #[arg(long, conflicts_with_all = ["older_than", "restart"])]
    reset: bool,
    #[command(flatten)]
    store: StoreArgs,
    #[command(flatten)]
    labels: LabelArgs,
}

pub fn run(args: Args, output: Output) -> Result<Exit> {
    match args.restart {
        Some(id) => restart(&id, output)?,
        None if args.reset => reset(output)?,
        None if !args.labels.is_empty() => delete(&args.store.required_by("--label")?, &args.labels, output)?,
        None => match args.store.place()? {
            Some(place) => prune_in(&place, args.older_than, output)?,
            None => prune(args.older_than, output)?,
        },
    }
    Ok(Exit::Fine)
}

fn delete(place: &Place, labels: &LabelArgs, output: Output) -> Result<()> {
    let labels = labels.wanted()?;
    let deleted = place.write(|store| Ok(store.delete(&labels).map_err(Error::Store)?))?;
    output.show(&json!({ "pruned": deleted }), |text| {
        writeln!(text, "Deleted {} from {place}.", counted(deleted, "session"))
    })
}

fn prune_in(place: &Place, idle: Duration, output: Output) -> Result<()> {
    let (pruned, expired, overdue) = place.write(|store| {
        // Ending a request is an event, after which its session would not be idle.
        let pruned = store.prune(std::time::Duration::from_millis(idle.millis())).map_err(Error::Store)?;
        let fleet = Fleet::new(store)?;
        let expired = fleet.expire()?;
        let overdue = fleet.queue(&QueueQuery::default().state(QueueState::Overdue))?.len() as u64;
        Ok((pruned, expired, overdue))
    })?;
    output.show(&json!({ "pruned": pruned, "expired": expired, "still_overdue": overdue }), |text| {
        let [sessions, requests] = [counted(pruned, "session"), counted(expired, "overdue request")];
        writeln!(text, "Deleted {sessions} from {place}, and ended {requests}.")?;
        if overdue > 0 {
            writeln!(
                text,
                "Still overdue: {}. A session whose policy the store lacks ends its own at its next turn.",
                counted(overdue, "request")
            )?;
        }
        Ok(())
    })
}

fn prune(idle: Duration, output: Output) -> Result<()> {
    let before = store::bytes()?;
    let pruned = store::with_reserve_freed(|store| {
        let pruned = notes::prune(store, std::time::Duration::from_millis(idle.millis()))?;
        afar::forget_ended(store)?;
        store.shrink().map_err(Error::Store)?;
        Ok(pruned)
    })?;
    let freed = before.saturating_sub(store::bytes()?);
    output.show(&json!({ "pruned": pruned, "freed_bytes": freed }), |text| {
        writeln!(text, "Deleted {}, and freed {}.", counted(pruned, "session"), size(freed))
    })
}

fn restart(id: &str, output: Output) -> Result<()> {
    notes::restart(&*gate::store()?, id)?;
    output.show(&json!({ "restarted": id }), |text| {
        writeln!(text, "The session {} begins again at its next call.", Safe(id))
    })
}

fn reset(output: Output) -> Result<()> {
    ensure!(store::trouble() == Some(Trouble::Corrupt), "the store is not corrupt, so it is left as it is");
    let file = store::file()?;
    let kept = file.with_file_name(format!("corrupt-{}.db", pause::now()));
    for (from, to) in store::parts(&file).into_iter().zip(store::parts(&kept)) {
        if from.exists() {
            fs::rename(from, to)?;
        }
    }
    notes::forget_all()?;
    output.show(&json!({ "set_aside": kept }), |text| {
        writeln!(text, "The corrupt store is now {}. Each session begins again at its next call.", Safe(kept.display()))
    })
}
