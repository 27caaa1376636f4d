//! The behaviour spec in features/, on this host. Its README defines the steps.
#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic, clippy::indexing_slicing)]
// The step macros name a target that this Rust does not know.
#![allow(unexpected_cfgs)]

mod agent;
mod checks;
mod gate;
mod policy;
mod session;

use std::fmt;

use cucumber::World as _;
use serde::Serialize;
use serde_json::{Value, json};
use toolgate::{Policy, Registry, Session};

#[derive(Default, cucumber::World)]
struct World {
    answer: Value,
    policy_text: String,
    policy: Option<Policy>,
    session: Option<Session>,
    registry: Option<Registry>,
    environment: Option<String>,
    gate: gate::Gate,
    notices: session::Notices,
}

impl World {
    /// Keeps what an action came to, for the checks to read.
    fn answered(&mut self, answer: toolgate::Result<impl Serialize>) {
        assert!(self.answer["error"].is_null(), "an earlier action failed: {}", self.answer);
        self.answer = answer.map_or_else(|error| json!({ "error": error.detail() }), |answer| json!(answer));
    }

    fn policy(&mut self) -> &Policy {
        self.policy.get_or_insert_with(|| Policy::from_text(&self.policy_text).unwrap())
    }
}

impl fmt::Debug for World {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:#}", self.answer)
    }
}

/// A JSON string in a step.
struct Text(String);

impl std::str::FromStr for Text {
    type Err = serde_json::Error;

    fn from_str(quoted: &str) -> serde_json::Result<Self> {
        serde_json::from_str(quoted).map(Self)
    }
}

/// Takes cargo's test arguments, so that a filter meant for other tests is no error here.
fn main() {
    let filter = std::env::args().skip(1).find(|word| !word.starts_with('-')).unwrap_or_default();
    if std::env::args().any(|word| word == "--list") {
        return;
    }
    let features = concat!(env!("CARGO_MANIFEST_DIR"), "/../../features");
    let run = World::cucumber().with_default_cli().fail_on_skipped();
    let run = run.filter_run_and_exit(features, move |_, _, scenario| scenario.name.contains(&filter));
    futures_lite::future::block_on(run);
}
