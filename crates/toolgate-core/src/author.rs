//! Tools for a policy's author: warnings, tests, explanations and the schema.

mod check;
mod explain;
#[cfg(feature = "schema")]
mod schema;
mod test;

pub use check::check;
pub use explain::explain;
#[cfg(feature = "schema")]
pub use schema::{generate_schema, or_pattern};
pub use test::{Test, run_tests};

/// The JSON Schema of a profile. A test keeps it equal to what the types generate.
pub const SCHEMA: &str = include_str!("../policy.schema.json");
