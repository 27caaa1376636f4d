//! Why there is no answer, and the denial that it becomes.

use std::fmt;
use std::sync::Arc;

use toolgate_protocol::{self as protocol, Code, Decision, ErrorCode, Verdict};

use crate::store::StoreError;

/// A result with toolgate's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why there is no answer. None of these means that a call may run.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The policy does not load. Its `diagnostics` give each fault's line and column.
    #[error(transparent)]
    Policy(protocol::Error),
    /// The event is malformed, or does not fit the session. Nothing has changed.
    #[error(transparent)]
    Event(protocol::Error),
    /// Some other argument is refused, such as a snapshot or a profile's name. Nothing has changed.
    #[error(transparent)]
    Request(protocol::Error),
    /// The module trapped. The policy still opens new sessions, and stored ones go on.
    #[error(transparent)]
    Trap(Arc<Trap>),
    /// The store or the audit log failed.
    #[error("The store failed: {}", WithCauses(&**.0))]
    Store(StoreError),
    /// wasmtime cannot compile or start the module here.
    #[error("The module cannot run: {0}")]
    Runtime(String),
}

/// A crash of the module, and the sessions that were in its memory.
#[derive(Debug, thiserror::Error)]
#[error("The module trapped ({cause}), and lost {lost} session(s).")]
#[non_exhaustive]
pub struct Trap {
    /// What wasmtime reported.
    pub cause: String,
    /// How many sessions were lost.
    pub lost: usize,
    /// The ids of those that were started with one, in order.
    pub lost_ids: Vec<String>,
}

impl Error {
    /// The kind of fault, as every host names it.
    pub fn code(&self) -> ErrorCode {
        match self {
            Self::Policy(error) | Self::Event(error) | Self::Request(error) => error.code,
            Self::Trap(_) | Self::Runtime(_) => ErrorCode::Trap,
            Self::Store(_) => ErrorCode::Store,
        }
    }

    /// The error as it goes over the wire.
    pub fn detail(&self) -> protocol::Error {
        match self {
            Self::Policy(error) | Self::Event(error) | Self::Request(error) => error.clone(),
            _ => protocol::Error::new(self.code(), self.to_string()),
        }
    }

    pub(crate) fn of_request(error: protocol::Error) -> Self {
        match error.code {
            ErrorCode::BadPolicy | ErrorCode::MissingFile => Self::Policy(error),
            _ => Self::Request(error),
        }
    }

    pub(crate) fn of_event(error: protocol::Error) -> Self {
        match error.code {
            ErrorCode::BadPolicy | ErrorCode::MissingFile => Self::Policy(error),
            _ => Self::Event(error),
        }
    }

    pub(crate) fn unreadable(cause: serde_json::Error) -> Self {
        Self::Runtime(format!("its reply cannot be read: {cause}"))
    }

    pub(crate) fn unexpected_step() -> Self {
        Self::Runtime("it asked for a step that does not fit its task".into())
    }

    pub(crate) fn bad_argument(message: impl Into<String>) -> Self {
        Self::Request(protocol::Error::new(ErrorCode::BadArgument, message))
    }
}

/// Failing closed: an error is a denial, with the code `gate_error`.
impl From<Error> for Decision {
    fn from(error: Error) -> Self {
        let reason = format!("The gate could not decide, so this does not run. {error}");
        Self { result: Some(reason.clone()), ..Self::new(Verdict::Deny, Code::GateError, reason) }
    }
}

/// An error with its causes. A database driver's own message is often just "db error".
struct WithCauses<'a>(&'a dyn std::error::Error);

impl fmt::Display for WithCauses<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.0)?;
        if let Some(cause) = self.0.source() {
            write!(f, ": {}", Self(cause))?;
        }
        Ok(())
    }
}
