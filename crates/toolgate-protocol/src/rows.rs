//! What a store reads and writes of a session that it keeps in parts.

use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use crate::json::Object;
use crate::{LogEntry, SharedRecord};

/// Which of a session's rows to read.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct WantedRequests {
    /// Each that has one of these keys.
    pub keys: Vec<String>,
    /// And this many with the lowest places.
    pub oldest: u32,
}

/// What one or more events have changed of a session that is kept in parts.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct Change {
    /// Its snapshot, less its pending requests.
    pub head: String,
    /// The lines to add to its log. There is at least one.
    pub entries: Vec<LogEntry>,
    /// Its labels.
    #[cfg_attr(feature = "typescript", ts(type = "Record<string, unknown>"))]
    pub labels: Object,
    /// All its rows go first.
    pub clear: bool,
    /// The places of the rows that go.
    pub delete: Vec<u64>,
    /// The rows that are new, or that replace those in their places.
    pub put: Vec<RequestRow>,
    /// The store's records that are new, or that replace those of their names.
    pub records: Vec<SharedRecord>,
}

impl Change {
    /// A change that leaves every row and record alone.
    pub fn new(head: String, entries: Vec<LogEntry>, labels: Object) -> Self {
        Self { head, entries, labels, clear: false, delete: Vec::new(), put: Vec::new(), records: Vec::new() }
    }
}

/// A request in a store: one that waits, or one that is approved and whose call has not been claimed.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(optional_fields))]
#[non_exhaustive]
pub struct RequestRow {
    /// Its name among its session's rows, which also orders them.
    pub place: u64,
    /// What it can be found by: short texts of hexadecimal digits.
    pub keys: Vec<String>,
    /// Its token.
    pub request: String,
    /// When it was made.
    pub at: u64,
    /// When it expires.
    pub expires_at: Option<u64>,
    /// It is approved. Such a row only lists its call, and is never among those that the step `requests` reads.
    pub approved: bool,
    /// For one that waits: JSON text that only the core reads.
    pub state: Option<String>,
    /// The JSON text of its `Pending`.
    pub body: String,
}
