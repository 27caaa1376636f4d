use std::fmt::{self, Write};
use std::path::PathBuf;

use anyhow::{Result, ensure};
use serde_json::Value;
use toolgate::protocol::json::Object;
use toolgate::protocol::{FleetState, Rollout};
use toolgate::{Fleet, Policy};

use crate::exit::Exit;
use crate::gate::person;
use crate::output::Output;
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
            change(&place, to_add(&labels)?, |fleet, labels| fleet.stop(labels, reason.as_deref()))?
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
        change(place, to_add(&self.labels)?, |fleet, labels| add(fleet, labels, &policy))
    }
}

fn state_in(place: &Place) -> Result<FleetState> {
    place.read(|store| Ok(Fleet::new(store)?.state()?))
}

fn change(
    place: &Place,
    spellings: Vec<Object>,
    act: impl Fn(&Fleet, Object) -> toolgate::Result<FleetState>,
) -> Result<FleetState> {
    place.write(|store| {
        let fleet = Fleet::new(store)?;
        for labels in spellings {
            act(&fleet, labels)?;
        }
        Ok(fleet.state()?)
    })
}

/// A fleet itself takes a number and its text for the same label.
fn to_add(labels: &LabelArgs) -> Result<Vec<Object>> {
    let mut spellings = labels.spellings()?;
    spellings.retain(|labels| !labels.values().any(Value::is_number));
    Ok(spellings)
}

fn to_end(what: &str, labels: &LabelArgs, present: impl Iterator<Item = Object>) -> Result<Vec<Object>> {
    let spellings = labels.spellings()?;
    let meant: Vec<_> = present.filter(|labels| spellings.contains(labels)).collect();
    let which = if labels.is_empty() { "is for all sessions" } else { "has exactly these labels" };
    ensure!(!meant.is_empty(), "no {what} {which}; `toolgate fleet show` lists those that there are");
    Ok(meant)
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
