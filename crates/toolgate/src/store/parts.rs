//! Sessions whose pending requests are in rows of their own, so that an event reads and writes only its own.

use toolgate_protocol::{Change, WantedRequests};

use super::StoreError;

/// The `state` and the `body` of each of some rows.
pub type FoundRequests = Vec<(String, String)>;

/// A session that no other user of the store can change for now.
#[non_exhaustive]
pub struct LockedSession<'a> {
    /// Its snapshot less its pending requests, unless the store has no such session.
    pub head: Option<String>,
    /// The time, if the store has a clock of its own.
    pub now: Option<u64>,
    /// Reads some of its rows.
    pub read_requests: &'a mut dyn FnMut(&WantedRequests) -> Result<FoundRequests, StoreError>,
}

/// Decides one event, and returns what to write, if anything.
pub type StepInParts<'a> = dyn FnMut(LockedSession<'_>) -> Option<Change> + Send + 'a;

/// What a store adds to [`Store`](super::Store) to keep sessions in parts.
pub trait StoreInParts {
    /// Calls `step` once, and commits what it returns, all or nothing.
    fn transact_in_parts(&self, session: &str, step: &mut StepInParts<'_>) -> Result<(), StoreError>;
}
