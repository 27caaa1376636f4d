//! toolgate's decisions.
//!
//! The core is pure: it has no clock, file, network or randomness. Time, usage and what the file
//! system looks like arrive in events, so the same events always give the same answers.
//!
//! Data flows one way. Text becomes a [`Policy`]. In a [`Session`], a call becomes its effects
//! (`effects`), the effects become a verdict (`decide`), and only then does the state change
//! (`session`). An [`Engine`] puts all this behind one function from bytes to bytes.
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

mod author;
mod decide;
mod digest;
mod effects;
mod engine;
mod memory;
mod output;
mod pattern;
mod policy;
mod prompt;
mod registry;
mod session;
mod text;
mod trace;

pub use author::check;
#[cfg(feature = "schema")]
pub use author::generate_schema;
pub use engine::Engine;
pub use policy::Policy;
pub use session::Session;
pub use toolgate_protocol as protocol;
