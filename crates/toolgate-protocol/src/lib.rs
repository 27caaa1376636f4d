//! Everything that a toolgate host shares with the core, as types.
//!
//! A host sends an [`Event`] to a session and gets an [`Answer`] or an [`Error`]. All else that it
//! asks of the module is a [`Request`]. The JSON form of these types is the wire format, and the
//! TypeScript types are generated from them.
//!
//! # How it grows
//!
//! A released struct keeps exactly its fields, for good. Adding one would break each literal and pattern
//! that names them all, and so would marking the struct `#[non_exhaustive]`. Likewise an enum without that
//! mark keeps exactly its variants, and each variant keeps its fields.
//!
//! On the wire, an object grows only by optional keys, so a reader passes over those that it does not know.
//! In Rust, new data comes as a new variant of a `#[non_exhaustive]` enum, or as a new `#[non_exhaustive]`
//! type that new methods take or return. Such a type may hold the released struct, flattened, as
//! [`FullReport`] holds a [`TraceReport`].

mod adapter;
mod amount;
mod answer;
#[doc(hidden)]
pub mod coding_agents;
mod drive;
mod duration;
mod error;
mod event;
mod fleet;
mod hooks;
pub mod json;
mod news;
mod overview;
mod profile;
mod report;
mod request;
mod rows;
#[doc(hidden)]
pub mod spelling;
#[doc(hidden)]
pub mod text;
mod trace;
#[cfg(feature = "typescript")]
pub mod typescript;
mod verdict;
mod view;
#[doc(hidden)]
pub mod wording;

pub use adapter::*;
pub use amount::Amount;
pub use answer::*;
pub use drive::*;
pub use duration::Duration;
pub use error::*;
pub use event::*;
pub use fleet::*;
pub use hooks::*;
pub use news::*;
pub use overview::*;
pub use profile::*;
pub use report::*;
pub use request::*;
pub use rows::*;
pub use trace::*;
pub use verdict::*;
pub use view::*;

/// The version of the module's ABI.
pub const ABI_VERSION: u32 = 1;
/// The agent that an event concerns when it names none.
pub const ROOT: &str = "root";
/// The fact in which a host gives another name of a tool, as `server/name`.
pub const ALIAS_FACT: &str = "toolgate.alias";
/// The fact by which an adapter says that a call was made with a context, which is itself never stored.
pub const CONTEXT_FACT: &str = "toolgate.context";
/// A built-in profile whose name was free in the first release. A user's own profile of this name comes before it.
#[doc(hidden)]
pub const YIELDING_PROFILE: &str = "developer";
/// The folder of the gate's own machine code. A write inside it asks, under any policy.
pub const GATE_FOLDER: &str = "~/.local/share/toolgate";
/// How many characters count as a token, where a host has no better figure.
pub const CHARS_PER_TOKEN: u64 = 4;
/// The size of the largest event, in bytes.
pub const MAX_EVENT_BYTES: usize = 16 << 20;
/// The size of the largest policy file, in bytes.
pub const MAX_POLICY_BYTES: usize = 1 << 20;
/// The most that a host has to read of such a file. UTF-16 takes twice the bytes, and two for its byte order mark.
pub const MAX_ENCODED_POLICY_BYTES: usize = 2 * MAX_POLICY_BYTES + 2;
/// The module's memory never shrinks, so an output that is larger than this is not sent to a driver. The host
/// sends it to `digest` in pieces of about this size, and gives the list of their digests as the output.
pub const MAX_OUTPUT_BYTES: usize = 256 << 10;
/// How many requests a session keeps pending.
pub const MAX_PENDING_REQUESTS: usize = 256;

fn is_false(flag: &bool) -> bool {
    !flag
}
