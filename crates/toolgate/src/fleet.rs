//! All the sessions of a store, for those who run them.

use std::sync::Arc;

use serde::de::DeserializeOwned;
use toolgate_protocol::json::Object;
use toolgate_protocol::{
    DecisionNews, ErrorCode, Expire, FLEET_RECORD, FleetAction, FleetState, POLICY_RECORD_PREFIX, Request, RequestNews,
    SharedRecord,
};

use crate::listeners::Listeners;
use crate::store::{QueueQuery, QueueState, Store, StoredPending};
use crate::{Error, Policy, Registry, Result, Session, records, system, telemetry};

/// How many overdue requests are read at a time.
const PAGE: u32 = 100;

/// The sessions of one store: their policies, their stops and their requests. Clones are the same fleet.
///
/// What it changes holds for each session from its next event on, in every process. A store of your own keeps none
/// of this, and each method but [`queue`](Self::queue) then fails.
///
/// ```
/// use std::sync::Arc;
/// use toolgate::store::MemoryStore;
/// use toolgate::{Code, Context, Fleet, Policy, Turn};
///
/// let store = Arc::new(MemoryStore::default());
/// let session = Policy::from_text("cautious")?.stored_session(store.clone(), Context::default())?;
///
/// Fleet::new(store)?.stop(Default::default(), Some("Payments are down."))?;
/// assert_eq!(session.decide(Turn::default()).code, Code::Halted);
/// # Ok::<(), toolgate::Error>(())
/// ```
#[derive(Clone)]
pub struct Fleet {
    store: Arc<dyn Store>,
    /// Lends its instance of the module to the sessions, which bring their own policies.
    stand_in: Policy,
    listeners: Listeners,
}

impl Fleet {
    /// The fleet in this store.
    ///
    /// # Errors
    /// Only if the module fails.
    pub fn new(store: Arc<dyn Store>) -> Result<Self> {
        Ok(Self { store, stand_in: Policy::from_text("manual")?, listeners: Listeners::default() })
    }

    /// The same fleet, with [`Session::on_decision`] for each session that it takes up.
    #[must_use]
    pub fn on_decision(self, listener: impl Fn(&DecisionNews) + Send + Sync + 'static) -> Self {
        Self { listeners: self.listeners.with_decisions(listener), ..self }
    }

    /// The same fleet, with [`Session::on_request`] for each session that it takes up.
    #[must_use]
    pub fn on_request(self, listener: impl Fn(&RequestNews) + Send + Sync + 'static) -> Self {
        Self { listeners: self.listeners.with_requests(listener), ..self }
    }

    /// The same fleet, with [`Session::with_counters`] for each session that it takes up.
    #[must_use]
    pub fn with_counters(self) -> Self {
        self.on_decision(telemetry::count_decision).on_request(telemetry::count_request)
    }

    /// Takes up a session under the policy that it last ran under, whichever that is.
    ///
    /// # Errors
    /// If the store has no such session or lacks its policy, or fails.
    pub fn resume(&self, id: &str) -> Result<Session> {
        let session = self.session(id);
        session.join()?;
        Ok(session)
    }

    /// The requests that wait, or the approved calls that have not run.
    ///
    /// # Errors
    /// [`Error::Store`].
    pub fn queue(&self, query: &QueueQuery) -> Result<Vec<StoredPending>> {
        self.store.queue(query).map_err(Error::Store)
    }

    /// Ends each request whose time is up, and counts them. That is logged and heard, and lets go of its arguments.
    /// Call it now and then: a session that has no further turn does not do so itself.
    ///
    /// # Errors
    /// [`Error::Store`].
    pub fn expire(&self) -> Result<u64> {
        let mut query = QueueQuery::default().state(QueueState::Overdue).limit(PAGE);
        let mut ended = 0;
        loop {
            let page = self.queue(&query)?;
            for StoredPending { session, pending, .. } in &page {
                match self.session(session).send(Expire::new(&pending.request)) {
                    Ok(_) => ended += 1,
                    Err(error) if matches!(error.code(), ErrorCode::Store | ErrorCode::Trap) => return Err(error),
                    // Another was there first, or this session is at fault. The rest need not wait for it.
                    Err(error) => tracing::debug!(%error, session, "a request was not expired"),
                }
            }
            let Some(last) = page.last() else { return Ok(ended) };
            query = query.after(last);
        }
    }

    /// Its stops, rollouts and candidates.
    ///
    /// # Errors
    /// [`Error::Store`].
    pub fn state(&self) -> Result<FleetState> {
        records::read(&*self.store, FLEET_RECORD, |record| Request::Fleet {
            record,
            at: 0,
            action: FleetAction::Show {},
        })
    }

    /// Stops every agent in the sessions that have these labels, or in all if there are none. Requests stay pending.
    ///
    /// # Errors
    /// [`Error::Store`].
    pub fn stop(&self, labels: Object, reason: Option<&str>) -> Result<FleetState> {
        self.act(FleetAction::Stop { labels: labels.into(), reason: reason.map(Into::into) })
    }

    /// Ends the stop that has exactly these labels.
    ///
    /// # Errors
    /// [`Error::Request`] if there is none, and [`Error::Store`].
    pub fn lift_stop(&self, labels: Object) -> Result<FleetState> {
        self.act(FleetAction::LiftStop { labels: labels.into() })
    }

    /// Puts the sessions that have these labels under this policy, whichever one their hosts have loaded.
    ///
    /// # Errors
    /// [`Error::Store`].
    pub fn roll_out(&self, labels: Object, policy: &Policy) -> Result<FleetState> {
        self.act(FleetAction::RollOut { labels: labels.into(), policy: policy.source().clone() })
    }

    /// Ends the rollout that has exactly these labels.
    ///
    /// # Errors
    /// As for [`lift_stop`](Self::lift_stop).
    pub fn end_rollout(&self, labels: Object) -> Result<FleetState> {
        self.act(FleetAction::EndRollout { labels: labels.into() })
    }

    /// Runs this policy in shadow beside the live one, in the sessions that have these labels. A
    /// [`LogQuery`](crate::store::LogQuery) with `differs` finds where its verdicts are others.
    ///
    /// # Errors
    /// [`Error::Store`].
    pub fn try_candidate(&self, labels: Object, policy: &Policy) -> Result<FleetState> {
        self.act(FleetAction::TryCandidate { labels: labels.into(), policy: policy.source().clone() })
    }

    /// Ends the candidate that has exactly these labels.
    ///
    /// # Errors
    /// As for [`lift_stop`](Self::lift_stop).
    pub fn end_candidate(&self, labels: Object) -> Result<FleetState> {
        self.act(FleetAction::EndCandidate { labels: labels.into() })
    }

    /// The named profiles in the store. A sub-agent of any of its sessions can take one.
    pub fn profiles(&self) -> Registry {
        Registry::stored(self.store.clone())
    }

    /// The record of each policy that the store's sessions have run under, for verifying their logs.
    #[doc(hidden)]
    pub fn policies(&self) -> Result<Vec<SharedRecord>> {
        records::of(&*self.store)?.records_under(POLICY_RECORD_PREFIX).map_err(Error::Store)
    }

    /// [`resume`](Self::resume), without blocking on the store.
    ///
    /// # Errors
    /// The same.
    pub async fn resume_async(&self, id: &str) -> Result<Session> {
        let id = id.to_owned();
        self.unblock(move |fleet| fleet.resume(&id)).await
    }

    /// [`queue`](Self::queue), without blocking on the store.
    ///
    /// # Errors
    /// The same.
    pub async fn queue_async(&self, query: QueueQuery) -> Result<Vec<StoredPending>> {
        self.unblock(move |fleet| fleet.queue(&query)).await
    }

    /// Does anything else with the fleet on a thread that may block, as in `fleet.unblock(Fleet::expire).await`.
    pub async fn unblock<T: Send + 'static>(&self, work: impl FnOnce(&Self) -> T + Send + 'static) -> T {
        let fleet = self.clone();
        system::unblock(move || work(&fleet)).await
    }

    fn session(&self, id: &str) -> Session {
        Session::under_its_own_policy(&self.stand_in, self.store.clone(), id.into(), self.listeners.clone())
    }

    fn act<T: DeserializeOwned>(&self, action: FleetAction) -> Result<T> {
        let at = self.store.now().map_err(Error::Store)?;
        records::change(&*self.store, FLEET_RECORD, |record| Request::Fleet { record, at, action: action.clone() })
    }
}
