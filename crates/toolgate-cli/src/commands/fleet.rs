use std::fmt::{self, Write};
use std::path::PathBuf;

use anyhow::{Result, ensure};
use toolgate::protocol::json::Object;
use toolgate::protocol::{FleetState, Rollout, are_same_labels};
use toolgate::store::LogQuery;
use toolgate::{Error, Fleet, Policy};

use crate::exit::Exit;
use crate::gate::person;
use crate::output::{self, Output, Safe};
use crate::policy;
use crate::server::labels::{self, LabelArgs};
use crate::server::place::{Place, StoreArgs};
use crate::table::{Table, time};

const EXAMPLES: &str = "\
Examples:
  toolgate fleet --store gate.db
  toolgate fleet stop --reason 'Payments are down.' --store gate.db
  toolgate fleet lift --store gate.db
  toolgate fleet try stricter.yaml --label plan=free --store gate.db
  toolgate fleet roll-out stricter.yaml --label plan=free --store gate.db

With no --label, an action is for all sessions. A change holds for each session from its next event on.";

/// Enough of a digest to tell policies apart. `--json` has all of it.
const DIGEST_CHARS: usize = 12;

/// Stop the agents of a store, or put them under another policy
#[derive(clap::Args)]
#[command(after_help = EXAMPLES, mut_arg("store", |arg| arg.global(true)))]
pub struct Args {
    #[command(subcommand)]
    action: Option<Action>,
    #[command(flatten)]
    store: StoreArgs,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Show the stops, rollouts and candidates. This is the default
    Show,
    /// Stop every agent. Requests stay pending
    Stop {
        #[command(flatten)]
        labels: LabelArgs,
        /// Why, for each stop's reason
        #[arg(long)]
        reason: Option<String>,
    },
    /// End the stop that has exactly these labels
    Lift(LabelArgs),
    /// Put sessions under this policy, whichever one their hosts have loaded
    RollOut(PolicyFor),
    /// End the rollout that has exactly these labels
    EndRollout(LabelArgs),
    /// Run a candidate in shadow beside the live policy, for `toolgate log --differs`
    Try(PolicyFor),
    /// End the candidate that has exactly these labels
    EndCandidate(LabelArgs),
}

#[derive(clap::Args)]
struct PolicyFor {
    /// A policy file, or the name of a built-in profile
    policy: PathBuf,
    /// A further layer: rules are pooled, and each setting takes the strictest value
    #[arg(long, value_name = "POLICY")]
    layer: Vec<PathBuf>,
    #[command(flatten)]
    labels: LabelArgs,
}

pub fn run(args: Args, output: Output) -> Result<Exit> {
    let action = args.action.unwrap_or(Action::Show);
    if !matches!(action, Action::Show) {
        person::require("fleet")?;
    }
    let place = args.store.required_by("`toolgate fleet`")?;
    let state = match action {
        Action::Show => state_in(&place)?,
        Action::Stop { labels, reason } => {
            add_for(&place, &labels, |fleet, labels| fleet.stop(labels, reason.as_deref()))?
        }
        Action::RollOut(given) => given.add(&place, Fleet::roll_out)?,
        Action::Try(given) => given.add(&place, Fleet::try_candidate)?,
        Action::Lift(labels) => {
            let present = state_in(&place)?.stops.into_iter().map(|stop| stop.labels);
            change(&place, to_end("stop", &labels, present)?, Fleet::lift_stop)?
        }
        Action::EndRollout(labels) => {
            let present = state_in(&place)?.rollouts.into_iter().map(|rollout| rollout.labels);
            change(&place, to_end("rollout", &labels, present)?, Fleet::end_rollout)?
        }
        Action::EndCandidate(labels) => {
            let present = state_in(&place)?.candidates.into_iter().map(|candidate| candidate.labels);
            change(&place, to_end("candidate", &labels, present)?, Fleet::end_candidate)?
        }
    };
    output.show(&state, |text| write_state(text, &state))?;
    Ok(Exit::Fine)
}

impl PolicyFor {
    fn add(
        &self,
        place: &Place,
        add: fn(&Fleet, Object, &Policy) -> toolgate::Result<FleetState>,
    ) -> Result<FleetState> {
        let layers = self.layer.iter().fold(Policy::builder().layer(&self.policy), |layers, layer| layers.layer(layer));
        let policy = policy::load_unless_empty(layers)?;
        add_for(place, &self.labels, |fleet, labels| add(fleet, labels, &policy))
    }
}

fn state_in(place: &Place) -> Result<FleetState> {
    place.read(|store| Ok(Fleet::new(store)?.state()?))
}

fn change(
    place: &Place,
    labels: Object,
    act: impl FnOnce(&Fleet, Object) -> toolgate::Result<FleetState>,
) -> Result<FleetState> {
    place.write(|store| Ok(act(&Fleet::new(store)?, labels)?))
}

/// Adds an entry, and says so if it fits nobody. Whoever misspells a label would believe the agents stopped.
fn add_for(
    place: &Place,
    labels: &LabelArgs,
    add: impl FnOnce(&Fleet, Object) -> toolgate::Result<FleetState>,
) -> Result<FleetState> {
    let mut query = LogQuery::default();
    query.labels = labels.wanted()?;
    query.limit = 1;
    let state = change(place, query.labels.clone(), add)?;
    if !labels.is_empty() && place.read(|store| Ok(store.search(&query).map_err(Error::Store)?))?.is_empty() {
        let labels = labels::in_words(&query.labels);
        output::notice(format_args!(
            "No session has the labels {} yet. If that is a slip, end this entry.",
            Safe(labels)
        ))?;
    }
    Ok(state)
}

/// Looking first keeps a misspelt label from upgrading a store.
fn to_end(what: &str, labels: &LabelArgs, mut present: impl Iterator<Item = Object>) -> Result<Object> {
    let wanted = labels.wanted()?;
    let is_present = present.any(|own| are_same_labels(&own, &wanted));
    let which = if labels.is_empty() { "is for all sessions" } else { "has exactly these labels" };
    ensure!(is_present, "no {what} {which}; `toolgate fleet show` lists those that there are");
    Ok(wanted)
}

fn write_state(text: &mut String, state: &FleetState) -> fmt::Result {
    let mut table = Table::new(&["What", "Sessions", "Since", "Reason or policy"]);
    let mut add = |what: &str, labels: &Object, at: u64, detail: String| {
        let sessions = if labels.is_empty() { "all".into() } else { labels::in_words(labels) };
        table.row([what.into(), sessions, time(at).to_string(), detail]);
    };
    for stop in &state.stops {
        add("stop", &stop.labels, stop.at, stop.reason.clone().unwrap_or_default());
    }
    for (what, rollouts) in [("rollout", &state.rollouts), ("candidate", &state.candidates)] {
        for Rollout { labels, policy, name, at, .. } in rollouts {
            add(what, labels, *at, format!("{policy:.DIGEST_CHARS$} {}", name.as_deref().unwrap_or_default()));
        }
    }
    if table.rows.is_empty() {
        writeln!(text, "There is no stop, rollout or candidate.")
    } else {
        write!(text, "{table}")
    }
}
