use std::fmt::Write;

use anyhow::Result;
use toolgate::protocol::Remember;
use toolgate::{Resolve, Verdict};

use crate::exit::Exit;
use crate::gate::person;
use crate::gate::requests::{self, CallLine};
use crate::output::{Output, Safe};
use crate::server::answer::RequestArgs;
use crate::server::place::Place;

const EXAMPLES: &str = "\
Examples:
  toolgate approve 3f9c2a71d04e
  toolgate approve 3f9c2a71d04e --remember 1h
  toolgate approve 3f9c2a71d04e --role manager --store gate.db";

/// Let a waiting call pass, once, when the agent makes it again
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    request: RequestArgs,
    /// Also allow what the request offers to remember: for the `session`, or for a time such as 1h
    #[arg(long, value_name = "SPAN", num_args = 0..=1, default_missing_value = "session")]
    remember: Option<Remember>,
    /// The role that you approve in, where a rule asks for one
    #[arg(long)]
    role: Option<String>,
    /// Why, for the log
    #[arg(long)]
    reason: Option<String>,
}

pub fn run(Args { request, remember, role, reason }: Args, output: Output) -> Result<Exit> {
    person::require("approve")?;
    let resolve = Resolve { approve: true, remember, role, reason, ..Resolve::default() };
    let (call, decision) = request.answer(resolve)?;
    let place = request.store.place()?;
    let store_option = place.as_ref().map(Place::option).unwrap_or_default();
    let passes = decision.decision == Verdict::Allow;
    output.show(&decision, |text| {
        if !passes {
            let next = requests::approving_line(&decision).map(|line| format!(" Run `{line}{store_option}`."));
            let why = decision.reason.clone() + &next.unwrap_or_default();
            return writeln!(text, "{} still cannot run. {}", CallLine(&call), Safe(why));
        }
        let next = if place.is_none() {
            "If the agent is not waiting for this, tell it to make the call again, in the same session."
        } else {
            "It runs when a worker finishes it. Until then, `toolgate pending --approved` lists it."
        };
        writeln!(text, "Approved {}\n{next}", CallLine(&call))?;
        for rule in &decision.remember {
            writeln!(text, "Remembered {}", Safe(rule))?;
        }
        if let Some(warning) = &decision.warning {
            writeln!(text, "{}", Safe(warning))?;
        }
        Ok(())
    })?;
    Ok(if passes { Exit::Fine } else { Exit::Finding })
}
