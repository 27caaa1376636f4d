//! The tasks that look at a session and change nothing. In a store they take no lock.

use std::cell::RefCell;
use std::rc::Rc;

use toolgate_protocol::{Answer, Body, CounterStatus, Error, Event, FLEET_RECORD, FullExplanation, Resume, Step};

use super::Home;
use super::counters::Brought;
use super::exchange::Exchange;
use super::host::wanting;
use super::records::{Fleet, StoreHome};
use crate::policy::Policy;
use crate::render::errors;
use crate::session::{Session, Snapshot};

pub struct View {
    pub session: Rc<RefCell<Session>>,
    /// The store's time, if it keeps one.
    pub now: Option<u64>,
    host_policy: Option<Rc<Policy>>,
}

pub async fn read(exchange: &Exchange) -> Result<View, Error> {
    let home = match &exchange.home {
        Home::Module(session) => return Ok(View { session: session.clone(), now: None, host_policy: None }),
        Home::Store(home) => home,
    };
    let reply = exchange.host.perform(Step::Read {}).await.reply;
    let snapshot = Snapshot::read(reply.snapshot.as_deref().ok_or_else(errors::session_not_begun)?)?;
    let (session, host_policy) = Fleet::new(&exchange.host, home, &reply)?.open(snapshot).await?;
    session.check_whole()?;
    Ok(View { session: Rc::new(RefCell::new(session)), now: reply.now, host_policy: Some(host_policy) })
}

pub async fn join(exchange: &Exchange) -> Result<Answer, Error> {
    let View { session, host_policy, .. } = read(exchange).await?;
    let session = session.borrow();
    Ok(host_policy.map_or_else(|| session.resumed(), |policy| session.resumed_with(&policy)))
}

pub async fn explain(exchange: &Exchange, mut event: Event) -> Result<FullExplanation, Error> {
    let view = read(exchange).await?;
    event.at = view.now.or(event.at);
    exchange.look_up(&view.session, &mut event).await;
    with_counters(exchange, &view.session, |session| session.explain_in_full(event.clone())).await?
}

pub async fn usage(exchange: &Exchange, event: Option<Event>, at: Option<u64>) -> Result<Vec<CounterStatus>, Error> {
    let (view, is_of_no_session) = match (&exchange.home, event) {
        (Home::Store(home), Some(start)) => (imagine(exchange, home, start).await?, true),
        _ => (read(exchange).await?, false),
    };
    let mut usage = with_counters(exchange, &view.session, |session| session.usage(view.now.or(at))).await?;
    usage.retain(|status| status.by.is_some() || !is_of_no_session);
    Ok(usage)
}

/// The session that this `start` would begin. Nothing of it is stored.
async fn imagine(exchange: &Exchange, home: &StoreHome, start: Event) -> Result<View, Error> {
    let Body::Start(context) = &start.body else { return Err(errors::has_no_context()) };
    let mut reply: Resume = exchange.host.perform(Step::Records(wanting(FLEET_RECORD))).await.reply;
    if !reply.in_parts {
        return Err(errors::no_shared_records());
    }
    reply.fleet = reply.records.pop().flatten();
    let (mut session, _) = Fleet::new(&exchange.host, home, &reply)?.begin(&context.labels).await?;
    session.handle(start)?;
    Ok(View { session: Rc::new(RefCell::new(session)), now: reply.now, host_policy: None })
}

/// Looks once to find which shared counters that reads, and again with them.
async fn with_counters<T>(
    exchange: &Exchange,
    session: &RefCell<Session>,
    look: impl Fn(&Session) -> T,
) -> Result<T, Error> {
    let mut counters = Brought::default();
    let seen = look(&session.borrow());
    let Some(wanted) = counters.lacking_for(&mut session.borrow_mut()) else { return Ok(seen) };
    let mut session = session.borrow().clone();
    counters.bring(wanted, &exchange.host, &mut session).await?;
    Ok(look(&session))
}
