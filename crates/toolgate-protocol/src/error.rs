use std::fmt;

use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

/// Why the module turned something down. Nothing has changed.
#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(optional_fields, rename = "ErrorDetail"))]
pub struct Error {
    /// The kind of fault.
    pub code: ErrorCode,
    /// The cause, for a person.
    pub message: String,
    /// With `bad_policy`: each fault, with its place.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[cfg_attr(feature = "typescript", ts(as = "Option<_>", optional))]
    pub diagnostics: Vec<Diagnostic>,
    /// With `missing_file`: the name to add to the source's `files` before trying again.
    pub file: Option<String>,
}

/// The kinds of fault.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ErrorCode {
    /// The policy does not load.
    BadPolicy,
    /// The policy extends a file whose text was not given.
    MissingFile,
    /// The event is malformed.
    BadEvent,
    /// The event names an agent that is not running.
    UnknownAgent,
    /// A child of that name is already running.
    DuplicateAgent,
    /// The result is for no open call.
    UnknownCall,
    /// No such request is pending.
    UnknownRequest,
    /// No such grant is held.
    UnknownGrant,
    /// The request needs a role that the approver lacks.
    RoleRequired,
    /// The key was used for another event.
    KeyReused,
    /// The snapshot is corrupt, or from a newer release.
    BadSnapshot,
    /// A line of a trace or log cannot be read.
    BadTrace,
    /// An argument of a request is malformed or out of range.
    BadArgument,
    /// The registry refuses the change, or a name is empty.
    Validation,
    /// No profile has that name.
    UnknownProfile,
    /// The handle is closed, or is of another kind.
    UnknownHandle,
    /// The input is past a stated limit.
    TooLarge,
    /// The module has too little memory left for this.
    OutOfMemory,
    /// From a host: the module trapped, and the sessions in it are lost.
    Trap,
    /// From a host: the store failed.
    Store,
    /// The store does not have the policy that a session ran under.
    UnknownPolicy,
}

/// How an [`Error`] goes over the wire.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Failure {
    /// What went wrong.
    pub error: Error,
}

/// A fault or a doubt, at a place in a policy's text.
#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(optional_fields))]
pub struct Diagnostic {
    /// Whether the policy still loads.
    pub severity: Severity,
    /// What is wrong.
    pub message: String,
    /// What to do about it.
    pub hint: Option<String>,
    /// Where.
    pub location: Location,
}

/// Whether a [`Diagnostic`] keeps a policy from loading.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "snake_case")]
pub enum Severity {
    /// It does not load.
    Error,
    /// It loads, but probably does not do what its author meant.
    Warning,
}

/// A stretch of one line of a policy file. Lines and columns count characters from 1.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Location {
    /// The file's name in the policy's source, or the name of a built-in profile or shipped set.
    pub file: String,
    /// The line.
    pub line: u32,
    /// The first column.
    pub column: u32,
    /// How many characters to underline.
    pub length: u32,
}

impl Error {
    /// An error with only a code and a message.
    pub fn new(code: ErrorCode, message: impl Into<String>) -> Self {
        Self { code, message: message.into(), diagnostics: Vec::new(), file: None }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Location { file, line, column, .. } = &self.location;
        write!(f, "{file}, line {line}, column {column}: {}.", self.message)?;
        self.hint.iter().try_for_each(|hint| write!(f, " {hint}"))
    }
}
