//! A session while it is locked in its store: from `open`, through its events, to what is written.

use std::cell::RefCell;
use std::rc::Rc;

use toolgate_protocol::{Answer, Body, Error, Event, LogEntry, Step};

use super::counters::Brought;
use super::exchange::Exchange;
use super::records::{Fleet, StoreHome};
use crate::policy::Policy;
use crate::render::errors;
use crate::session::{Session, Snapshot, Unparked};

pub struct Transaction<'a> {
    exchange: &'a Exchange,
    fleet: Fleet<'a>,
    now: Option<u64>,
    /// There is none for a session that has not begun.
    open: Option<Open>,
    counters: Brought,
    entries: Vec<LogEntry>,
}

struct Open {
    session: RefCell<Session>,
    /// The policy that the host has brought, whether or not a rollout takes its place.
    host_policy: Rc<Policy>,
    unparked: Unparked,
}

pub enum Attempt {
    Answered(Box<Result<Answer, Error>>),
    /// Counters are locked all at once and in one order, or two sessions could wait for each other. So an event
    /// that needs more of them than an earlier one has locked is given back.
    NeedsItsOwnTransaction(Box<Event>),
}

impl<'a> Transaction<'a> {
    pub async fn open(exchange: &'a Exchange, home: &'a StoreHome) -> Result<Self, Error> {
        let reply = exchange.host.perform(Step::Open {}).await.reply;
        let fleet = Fleet::new(&exchange.host, home, &reply)?;
        let mut open = None;
        if let Some(text) = &reply.snapshot {
            let (session, host_policy) = fleet.open(Snapshot::read(text)?).await?;
            if !reply.in_parts {
                session.check_whole()?;
            }
            open = Some(Open::new(session, host_policy));
        }
        Ok(Self { exchange, fleet, now: reply.now, open, counters: Brought::default(), entries: Vec::new() })
    }

    pub fn is_in_parts(&self) -> bool {
        self.fleet.has_records()
    }

    /// The store's time, if it keeps one.
    pub fn now(&self) -> Option<u64> {
        self.now
    }

    /// Looks at the session, with all its pending requests if it `needs_requests`.
    pub async fn look<T>(
        &mut self,
        needs_requests: impl FnOnce(&Session) -> bool,
        look: impl FnOnce(&Session) -> T,
    ) -> Result<Option<T>, Error> {
        let Some(Open { session, unparked, .. }) = &mut self.open else { return Ok(None) };
        let session = session.get_mut();
        if needs_requests(session)
            && let Some(wanted) = session.all_wanted(unparked)
        {
            session.unpark(self.exchange.host.perform(Step::Requests(wanted)).await.reply.requests, unparked)?;
        }
        Ok(Some(look(session)))
    }

    pub async fn attempt(&mut self, mut event: Event) -> Result<Attempt, Error> {
        event.at = self.now.or(event.at);
        let answered = |answer| Ok(Attempt::Answered(Box::new(answer)));
        let open = match (&mut self.open, &event.body) {
            (Some(open), Body::Start(context)) => {
                return answered(Ok(open.session.get_mut().started_again(&open.host_policy, context)));
            }
            (Some(open), _) => open,
            (none, Body::Start(context)) => {
                let (session, host_policy) = self.fleet.begin(&context.labels).await?;
                none.insert(Open::new(session, host_policy))
            }
            // Beginning afresh would hand a pruned session a new budget and no context.
            (None, _) => return answered(Err(errors::session_not_begun())),
        };
        if let Body::Spawn(spawn) = &mut event.body {
            self.fleet.fill_in_profile(spawn).await?;
        }

        // An edit is looked up as part of the call that waits, and what is found adds to the call's weight.
        open.unpark(self.exchange, &event).await?;
        let analysis = self.exchange.look_up(&open.session, &mut event).await;
        open.unpark(self.exchange, &event).await?;

        let session = open.session.get_mut();
        let (answer, entry) = if session.may_use_stored_counters() {
            // Only handling an event shows which counters it touches. So a copy handles it, until all those are here.
            loop {
                let mut trial = session.clone();
                let recorded = trial.record_analysed(event.clone(), None);
                let Some(wanted) = self.counters.lacking_for(&mut trial) else {
                    *session = trial;
                    break recorded;
                };
                if !wanted.lock.is_empty() && self.counters.holds_locks() && !self.entries.is_empty() {
                    return Ok(Attempt::NeedsItsOwnTransaction(event.into()));
                }
                self.counters.bring(wanted, &self.exchange.host, session).await?;
            }
        } else {
            session.record_analysed(event, analysis)
        };
        self.exchange.note_request(session, &answer);
        self.entries.push(entry);
        answered(answer)
    }

    /// Has the store write all that has changed, and then tells of it. It is false if another has written first.
    pub async fn commit(self: Box<Self>) -> Result<bool, Error> {
        let Self { exchange, fleet, open, mut entries, .. } = *self;
        let (mut ending, mut news) = (Step::Release {}, Vec::new());
        if let Some(Open { session, host_policy, unparked }) = open
            && !entries.is_empty()
        {
            let mut session = session.into_inner();
            let gathered = session.end_gathering();
            let is_new_policy = session.note_host_policy(&host_policy);
            news = gathered.news;
            if fleet.has_records() {
                let mut change = session.park(unparked, gathered.approved, entries);
                change.records = Brought::changed_in(&mut session);
                if is_new_policy {
                    change.records.extend(fleet.record_if_unknown(&host_policy).await);
                }
                ending = Step::Save(change.into());
            } else if let Some(entry) = entries.pop() {
                ending = Step::Commit(session.commit(entry).into());
            }
        }
        if exchange.host.perform(ending).await.reply.conflict {
            // A store with records holds a lock, so nobody else can have written.
            return if fleet.has_records() { Err(errors::wrong_reply()) } else { Ok(false) };
        }
        exchange.tell(news).await;
        Ok(true)
    }
}

impl Open {
    fn new(mut session: Session, host_policy: Rc<Policy>) -> Self {
        session.begin_gathering();
        Self { unparked: session.begin_unparking(), session: RefCell::new(session), host_policy }
    }

    /// Brings the parked calls that an event could touch.
    async fn unpark(&mut self, exchange: &Exchange, event: &Event) -> Result<(), Error> {
        let session = self.session.get_mut();
        let Some(wanted) = session.wanted_for(event, &mut self.unparked) else { return Ok(()) };
        session.unpark(exchange.host.perform(Step::Requests(wanted)).await.reply.requests, &mut self.unparked)
    }
}
