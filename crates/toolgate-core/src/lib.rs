//! toolgate's core.
//!
//! It is pure: it has no clock, file, network or randomness. Time, usage and what the file system
//! looks like arrive in events, so the same events always give the same answers.
//!
//! [`Policy`] and [`Session`] come from `toolgate-decider`, which holds all that a verdict depends on. This crate
//! adds what builds on those: tools for a policy's author, the registry of profiles, and readers of recorded runs.
//! An [`Engine`] puts it all behind one function from bytes to bytes.
//!
//! ```
//! use std::rc::Rc;
//! use toolgate_core::protocol::{PolicySource, Verdict};
//! use toolgate_core::{Policy, Session};
//!
//! let policy = Policy::load(&PolicySource::from_text("deny: [tool(refund)]"))?;
//! let mut session = Session::new(Rc::new(policy));
//! let answer = session.handle_json(r#"{"event": "call", "id": "1", "tool": "refund"}"#)?;
//! assert_eq!(answer.decision().map(|it| it.decision), Some(Verdict::Deny));
//! # Ok::<(), toolgate_core::protocol::Error>(())
//! ```

mod adapter;
mod author;
mod engine;
mod memory;
mod registry;
mod trace;

pub use author::check;
#[cfg(feature = "schema")]
pub use author::generate_schema;
pub use engine::Engine;
pub use toolgate_decider::{Policy, Session};
pub use toolgate_protocol as protocol;
