//! The host's own tests, in one binary so that the module is compiled once.
#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic, clippy::indexing_slicing)]

#[cfg(unix)]
mod audit;
mod bare;
mod cost;
#[cfg(all(unix, feature = "postgres", feature = "sqlite"))]
mod fleet;
mod gate;
#[cfg(unix)]
mod links;
mod module;
mod policy;
#[cfg(all(unix, feature = "postgres"))]
mod postgres;
mod run;
mod services;
mod session;
mod soak;
mod stores;
mod telemetry;
mod traps;
mod typed;

use serde_json::Value;
use toolgate::{Call, Context, Policy, Resolve, Session};

fn session(policy: &str) -> Session {
    Policy::from_text(policy).unwrap().session(Context::default()).unwrap()
}

fn named(id: &str) -> Context {
    Context { id: Some(id.into()), ..Context::default() }
}

fn call(id: &str, tool: &str, args: Value) -> Call {
    Call::new(id, tool, serde_json::from_value(args).unwrap())
}

fn yes() -> Resolve {
    Resolve { approve: true, ..Resolve::default() }
}

/// Says that a test cannot run here, past the harness's capture. Under CI that is a failure.
fn skip(why: &str) {
    assert!(std::env::var_os("CI").is_none(), "{why}");
    std::io::Write::write_all(&mut std::io::stderr(), format!("SKIPPED: {why}\n").as_bytes()).unwrap();
}
