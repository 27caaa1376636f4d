//! The core, tested through its public face with no wasm in between.

#![allow(clippy::unwrap_used, clippy::indexing_slicing, clippy::panic, reason = "a test's helpers fail by panicking")]

mod adapters;
mod approvals;
mod authoring;
mod budgets;
mod cases;
mod consequences;
mod corpus;
mod counting;
mod developer;
mod driver;
mod end_users;
mod hosting;
mod invariants;
mod layers;
mod loading;
mod marks;
mod names;
mod obstacles;
mod paths;
mod properties;
mod random;
mod redaction;
mod schema;
mod sets;
mod snapshots;
mod stages;
mod state;
mod support;
mod targets;
mod tool_sets;
mod trace;
mod windows;
