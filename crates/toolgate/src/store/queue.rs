//! Which requests a back office wants to see.

use toolgate_protocol::json::Object;

use super::{StoredPending, has_exact_labels};

/// Which requests to list, oldest first. The default is all that wait.
///
/// ```
/// use toolgate::store::{MemoryStore, QueueQuery, Store};
///
/// let store = MemoryStore::default();
/// let mut query = QueueQuery::default().role("manager").limit(50);
/// while let [.., last] = store.queue(&query)?.as_slice() {
///     query = query.after(last);
/// }
/// # Ok::<(), toolgate::store::StoreError>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct QueueQuery {
    /// Those in this state.
    pub state: QueueState,
    /// Those of sessions that have each of these labels.
    pub labels: Object,
    /// Those that need this role.
    pub role: Option<String>,
    /// The one with this token.
    pub request: Option<String>,
    /// Those that come after this place: a request's time, session and token.
    pub after: Option<(u64, String, String)>,
    /// At most this many.
    pub limit: Option<u32>,
}

/// The requests that a store can list.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum QueueState {
    /// They wait for an approver.
    #[default]
    Waiting,
    /// They are approved, and nobody has claimed their calls. Each shows its call as it was approved.
    Approved,
    /// Their time is up, and nothing has ended them yet.
    Overdue,
}

impl QueueState {
    pub(super) fn of(is_approved: bool, expires_at: Option<u64>, now: u64) -> Self {
        if is_approved {
            Self::Approved
        } else if expires_at.is_some_and(|end| end <= now) {
            Self::Overdue
        } else {
            Self::Waiting
        }
    }
}

impl QueueQuery {
    /// Lists those in this state.
    #[must_use]
    pub fn state(self, state: QueueState) -> Self {
        Self { state, ..self }
    }

    /// Lists those of sessions that have each of these labels.
    #[must_use]
    pub fn labels(self, labels: Object) -> Self {
        Self { labels, ..self }
    }

    /// Lists those that need this role.
    #[must_use]
    pub fn role(self, role: impl Into<String>) -> Self {
        Self { role: Some(role.into()), ..self }
    }

    /// Lists the next page. It begins in the right place even if `last` has been answered since.
    #[must_use]
    pub fn after(self, last: &StoredPending) -> Self {
        let (at, session, request) = place(last);
        Self { after: Some((at, session.into(), request.into())), ..self }
    }

    /// Lists at most this many.
    #[must_use]
    pub fn limit(self, limit: u32) -> Self {
        Self { limit: Some(limit), ..self }
    }

    /// Filters, orders and cuts requests of the right state, for the stores that do not do so in a query.
    pub(super) fn select(&self, mut all: Vec<StoredPending>) -> Vec<StoredPending> {
        let after = self.after.as_ref().map(|(at, session, request)| (*at, session.as_str(), request.as_str()));
        all.retain(|found| {
            has_exact_labels(&found.labels, &self.labels)
                && (self.role.is_none() || self.role == found.pending.ask.role)
                && self.request.as_ref().is_none_or(|token| *token == found.pending.request)
                && after.is_none_or(|after| place(found) > after)
        });
        all.sort_by(|a, b| place(a).cmp(&place(b)));
        all.truncate(self.limit.map_or(usize::MAX, |limit| limit as usize));
        all
    }
}

fn place(found: &StoredPending) -> (u64, &str, &str) {
    (found.pending.at, &found.session, &found.pending.request)
}
