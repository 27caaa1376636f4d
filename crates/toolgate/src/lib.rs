//! A policy gate for AI agents. Before each tool call, model turn and sub-agent, ask a [`Session`]:
//! it answers allow, ask, deny or stop, and says why.
//!
//! Every decision is made by one WebAssembly module, the same that the npm package holds. This crate
//! runs it on wasmtime, and does the I/O that the module cannot: files, clocks, terminals and stores.
//!
//! ```
//! use serde_json::json;
//! use toolgate::{CallError, Code, Context, Policy};
//!
//! let policy = Policy::from_text(
//!     "
//!     extends: cautious
//!     tools: { bash: { runs: command } }
//!     deny: [run(git push --force)]
//!     ",
//! )?;
//! let session = policy.session(Context::default())?;
//! let bash = session.wrap("bash", |args| Ok::<_, String>(format!("ran {}", args["command"])));
//!
//! assert!(bash(json!({ "command": "git log | head" })).is_ok());
//! let pushed = bash(json!({ "command": "git -C . push -f" }));
//! assert!(matches!(pushed, Err(CallError::Denied(why)) if why.code == Code::DenyRule));
//! # Ok::<(), toolgate::Error>(())
//! ```

mod abi;
mod approver;
mod builder;
mod disk;
mod driver;
mod error;
mod fleet;
mod gate;
mod instance;
mod listeners;
mod policy;
mod records;
mod registry;
pub mod runtime;
mod session;
pub mod store;
mod system;
mod telemetry;
mod terminal;

pub use approver::Approver;
pub use builder::PolicyBuilder;
pub use error::{Error, Result, Trap};
pub use fleet::Fleet;
pub use gate::{ApprovalGate, GateDecision};
#[doc(hidden)]
pub use instance::request;
pub use policy::Policy;
pub use registry::Registry;
#[doc(hidden)]
pub use session::Admission;
pub use session::{CallError, Outcome, Permit, Session, TypedTool};
pub use terminal::TerminalApprover;
/// Every type of the wire format. Those in daily use are also at the top of this crate.
pub use toolgate_protocol as protocol;
#[doc(no_inline)]
pub use toolgate_protocol::{
    Answer, Body, Call, CallResult, Code, Context, Decision, ErrorCode, Event, GuardQuery, GuardResult, Pending,
    Receipt, Resolve, Response, Risk, Spawn, Turn, Verdict,
};

const _: () = {
    const fn send_and_sync<T: Send + Sync>() {}
    send_and_sync::<(Policy, Session, Permit, Registry, Fleet, ApprovalGate, TerminalApprover, Error)>();
};

/// Runs the examples in the manual.
#[cfg(all(doctest, feature = "sqlite"))]
#[doc = include_str!("../../../docs/rust.md")]
#[doc = include_str!("../../../docs/stores.md")]
struct Manual;
