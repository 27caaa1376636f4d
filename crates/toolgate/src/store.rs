//! Where sessions outlive a process. Each event is one atomic read, decide and write.
//!
//! ```
//! use std::sync::Arc;
//! use toolgate::store::{MemoryStore, Store};
//! use toolgate::{Call, Context, Policy, Resolve, Verdict};
//!
//! let (policy, store) = (Policy::from_text("manual")?, Arc::new(MemoryStore::default()));
//! let session = policy.stored_session(store.clone(), Context::default())?;
//! session.decide(Call::new("c1", "deploy", Default::default()));
//!
//! // Later, and with a durable store in another process:
//! for waiting in store.pending(&Default::default())? {
//!     let request = Some(waiting.pending.request);
//!     let answer = Resolve { request, approve: true, ..Resolve::default() };
//!     let decision = policy.resume(store.clone(), &waiting.session)?.decide(answer);
//!     assert_eq!(decision.decision, Verdict::Allow);
//! }
//! # Ok::<(), toolgate::store::StoreError>(())
//! ```

mod memory;
mod parts;
#[cfg(feature = "postgres")]
mod postgres;
mod queue;
mod search;
#[cfg(feature = "sqlite")]
mod sqlite;

use std::path::PathBuf;
use std::time::Duration;

use serde::Serialize;
use toolgate_protocol::json::Object;
use toolgate_protocol::{Commit, Pending, has_labels};

pub use self::memory::MemoryStore;
#[doc(hidden)]
pub use self::parts::{LockedSession, PartReader, RecordStep, StepInParts, StoreInParts};
#[cfg(feature = "postgres")]
pub use self::postgres::PostgresStore;
pub use self::queue::{QueueQuery, QueueState};
pub use self::search::{FoundLine, LogQuery};
#[cfg(feature = "sqlite")]
pub use self::sqlite::SqliteStore;

/// Why a store failed. A session then denies.
pub type StoreError = Box<dyn std::error::Error + Send + Sync>;

/// Decides one event. It takes the session's snapshot, if there is one, and the time, if the store has
/// a clock of its own that all its users must share. It returns what to commit, if anything.
pub type Step<'a> = dyn FnMut(Option<String>, Option<u64>) -> Option<Commit> + Send + 'a;

/// Keeps sessions, their logs and their pending requests. Every method may block.
pub trait Store: Send + Sync {
    /// Calls `step` while no other user of the store can change this session, and commits what it
    /// returns, all or nothing.
    fn transact(&self, session: &str, step: &mut Step<'_>) -> Result<(), StoreError>;

    /// One session as it was last committed.
    fn session(&self, id: &str) -> Result<Option<SessionRecord>, StoreError>;

    /// The labels of one session, if the store has it. A store may be able to tell them without its state.
    fn labels(&self, id: &str) -> Result<Option<Object>, StoreError> {
        Ok(self.session(id)?.map(|session| session.labels))
    }

    /// The ids of all sessions, the most recently active first.
    fn sessions(&self) -> Result<Vec<String>, StoreError>;

    /// A session's audit log, one JSON text for each event.
    fn log(&self, session: &str) -> Result<Vec<String>, StoreError>;

    /// The requests that still wait, oldest first, across sessions.
    fn pending(&self, filter: &PendingFilter) -> Result<Vec<StoredPending>, StoreError>;

    /// The same by role and in pages, and also the approved calls that have not run.
    fn queue(&self, query: &QueueQuery) -> Result<Vec<StoredPending>, StoreError> {
        if query.state != QueueState::Waiting {
            return Err("it lists only the requests that wait".into());
        }
        let filter = PendingFilter { labels: query.labels.clone(), request: query.request.clone() };
        Ok(query.select(self.pending(&filter)?))
    }

    /// Finds lines in the logs of all sessions, newest first.
    fn search(&self, query: &LogQuery) -> Result<Vec<FoundLine>, StoreError> {
        search::scan(self, query)
    }

    /// Deletes the sessions that have been idle this long, with their logs, and counts them. Shared counters go
    /// once nothing in them counts any more.
    fn prune(&self, idle: Duration) -> Result<u64, StoreError>;

    /// Deletes the sessions that have each of these labels, with their logs and requests, and counts them.
    /// There has to be at least one label.
    fn delete(&self, _labels: &Object) -> Result<u64, StoreError> {
        Err("it cannot delete sessions by their labels".into())
    }

    /// The time by which requests expire, in milliseconds.
    fn now(&self) -> Result<u64, StoreError> {
        Ok(crate::system::now())
    }

    /// The files that hold the store, which its sessions protect from their agents.
    fn files(&self) -> Vec<PathBuf> {
        Vec::new()
    }

    /// This store, if it can keep each pending request apart from its session, and records that sessions share.
    #[doc(hidden)]
    fn in_parts(&self) -> Option<&dyn StoreInParts> {
        None
    }
}

/// A session in a store.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct SessionRecord {
    /// Its whole state.
    pub snapshot: String,
    /// The labels that it was started with.
    pub labels: Object,
    /// How many lines its log has.
    pub seq: u64,
    /// The hash of the last of them. A copy of the log that ends otherwise has lost its tail.
    pub head: String,
    /// When it last changed, in milliseconds.
    pub updated_at: u64,
}

/// Which pending requests to list. The default is all of them.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct PendingFilter {
    /// Those of sessions that have each of these labels.
    pub labels: Object,
    /// The one with this token.
    pub request: Option<String>,
}

/// A pending request, and the session that it is in.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct StoredPending {
    /// The session's id.
    pub session: String,
    /// The session's labels.
    pub labels: Object,
    /// The request.
    #[serde(flatten)]
    pub pending: Pending,
}

impl PendingFilter {
    /// Filters and orders requests, for the stores that do not do so in a query.
    fn select(&self, mut all: Vec<StoredPending>) -> Vec<StoredPending> {
        all.retain(|StoredPending { labels, pending, .. }| {
            self.request.as_ref().is_none_or(|token| *token == pending.request)
                && has_exact_labels(labels, &self.labels)
        });
        all.sort_by_key(|waiting| waiting.pending.at);
        all
    }
}

/// Requests are listed by these, where `7` is not `"7"`. That is as the first release had it.
fn has_exact_labels(labels: &Object, wanted: &Object) -> bool {
    wanted.iter().all(|(name, value)| labels.get(name) == Some(value))
}

/// Labels that are missing by mistake must not come to mean every session.
fn check_some_labels(labels: &Object) -> Result<(), StoreError> {
    if labels.is_empty() {
        return Err("deleting takes at least one label; to delete every session, prune".into());
    }
    Ok(())
}

/// A length of time as a database takes it.
fn millis(duration: Duration) -> i64 {
    duration.as_millis().try_into().unwrap_or(i64::MAX)
}
