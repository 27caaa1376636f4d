//! The part of toolgate's core that decides. Use it through `toolgate-core`, which has the stable API.
//!
//! It is pure: it has no clock, file, network or randomness. Time, usage and what the disk holds arrive
//! in events, so the same events always give the same answers.
//!
//! Its modules are layers, and each imports only those that come before it in docs/architecture.md:
//! `path`, `effect`, `pattern`, `policy`, `analyse`, `state`, `decide`, `render`, `fleet`, `session`, `driver`.
//! The other modules are small helpers that know nothing of any layer.

#![allow(missing_docs, reason = "all but `Policy` and `Session` is public only for `toolgate-core`")]

pub mod digest;
pub mod json;
pub mod sort;
pub mod source;
pub mod text;

pub mod path;

pub mod effect;

pub mod pattern;

pub mod policy;

pub mod analyse;

pub mod state;

pub mod decide;

pub mod render;

pub mod fleet;

pub mod session;

pub mod driver;

pub use policy::Policy;
pub use session::Session;
