//! What the built-in stores add: requests in rows of their own, and records that all sessions share.

use toolgate_protocol::{Change, Commit, RequestRow, SharedRecord, WantedRecords, WantedRequests};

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
    /// The value of the record `fleet`.
    pub fleet: Option<String>,
    /// Reads more, in the same transaction.
    pub reader: &'a mut dyn PartReader,
}

/// Reads what an event turns out to need.
pub trait PartReader {
    /// Some of the session's rows.
    fn requests(&mut self, wanted: &WantedRequests) -> Result<FoundRequests, StoreError>;

    /// The value of each of these records that the store has.
    fn records(&mut self, wanted: &WantedRecords) -> Result<Vec<Option<String>>, StoreError>;
}

/// Decides one or more events, and returns what to write, if anything.
pub type StepInParts<'a> = dyn FnMut(LockedSession<'_>) -> Option<Change> + Send + 'a;

/// Takes a record's value, and returns the records to write.
pub type RecordStep<'a> = dyn FnMut(Option<String>) -> Vec<SharedRecord> + Send + 'a;

/// What a store adds to [`Store`](super::Store) to keep sessions in parts.
pub trait StoreInParts {
    /// Calls `step` once, and commits what it returns, all or nothing.
    fn transact_in_parts(&self, session: &str, step: &mut StepInParts<'_>) -> Result<(), StoreError>;

    /// The value of each of these records that the store has.
    fn records(&self, names: &[String]) -> Result<Vec<Option<String>>, StoreError>;

    /// The records whose names begin with this.
    fn records_under(&self, prefix: &str) -> Result<Vec<SharedRecord>, StoreError>;

    /// Calls `step` once, while nobody else can change this record, and commits what it returns, all or nothing.
    fn change_record(&self, name: &str, step: &mut RecordStep<'_>) -> Result<(), StoreError>;
}

/// A session's snapshot, from its head and its rows. Each of those is `[state,body]`, with commas between.
pub fn whole_snapshot(mut head: String, rows: &str) -> String {
    if !rows.is_empty() {
        head.pop();
        head.extend([r#","requests":["#, rows, "]}"]);
    }
    head
}

/// What to write for a session that is given whole. Its requests are in its snapshot, so their rows only list them.
pub fn change_of(commit: Commit) -> Result<Change, StoreError> {
    let mut change = Change::new(commit.snapshot, vec![commit.entry], commit.labels);
    change.clear = true;
    for (place, pending) in (0..).zip(commit.pending) {
        let mut row = RequestRow::default();
        row.place = place;
        row.body = serde_json::to_string(&pending)?;
        row.request = pending.request;
        row.at = pending.at;
        row.expires_at = pending.ask.expires_at;
        change.put.push(row);
    }
    Ok(change)
}
