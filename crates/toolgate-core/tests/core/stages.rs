//! Each stage of a decision at its boundary: the last thing that it lets by, and the first that it does not.

mod approval;
mod explanation;
mod guards;
mod rules;
mod safeguards;

use serde_json::{Value, json};

use crate::support::{Gate, gist};

const ALLOWED: &str = "allow auto_approve";

/// A session in which only the stage under test stands in a call's way.
fn gate(settings: &str) -> Gate {
    Gate::new(&format!("extends: full-auto\n{settings}"))
}

fn lookup(gate: &mut Gate, n: usize) -> Value {
    gate.call("lookup", json!({ "n": n }), json!({}))
}

fn limit(answer: &Value) -> String {
    format!("{} {} of {}", gist(answer), answer["limit"]["observed"], answer["limit"]["max"])
}
