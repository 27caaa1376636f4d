//! Sends one event or several, wherever the session is. In a store that can, they are one transaction.

use toolgate_protocol::{Answer, Body, Error, Event};

use super::Home;
use super::exchange::Exchange;
use super::records::StoreHome;
use super::transaction::{Attempt, Transaction};
use crate::session::Session;

/// Sends an event, after those that have to come before it.
pub async fn send(exchange: &Exchange, event: Event) -> Result<Answer, Error> {
    if let Home::Module(session) = &exchange.home
        && !exchange.has_events_before()
        && !matches!(event.body, Body::Turn(_))
    {
        return exchange.send_in_module(session, event).await;
    }
    Box::pin(async {
        let mut visit = Visit::begin(exchange, &event).await?;
        let answer = visit.send(event).await?;
        visit.end().await?;
        answer
    })
    .await
}

/// Its methods fail where the store does, or the session in it cannot be read. An answer counts only once `end` has
/// succeeded.
pub struct Visit<'a> {
    exchange: &'a Exchange,
    /// There is one while the session is locked in its store.
    transaction: Option<Box<Transaction<'a>>>,
}

/// Which of a session's pending requests are to be looked at.
#[derive(Clone, Copy, PartialEq)]
pub enum Looking {
    AtAll,
    /// At those whose time may be up.
    AtOverdue,
}

impl<'a> Visit<'a> {
    /// Sends all that comes before `event`: the host's own events, and before a turn the end of each overdue request.
    pub async fn begin(exchange: &'a Exchange, event: &Event) -> Result<Self, Error> {
        let mut visit = Self { exchange, transaction: None };
        visit.send_each(exchange.take_events_before(), event.at).await?;
        if exchange.adds_events && matches!(event.body, Body::Turn(_)) {
            let expiries = visit.look(Looking::AtOverdue, event.at, Session::expiries).await?;
            visit.send_each(expiries.into_iter().map(Event::from).collect(), event.at).await?;
        }
        Ok(visit)
    }

    /// Sends events whose answers are only logged.
    pub async fn send_each(&mut self, events: Vec<Event>, at: Option<u64>) -> Result<(), Error> {
        for event in events {
            _ = self.send(Event { at: event.at.or(at), ..event }).await?;
        }
        Ok(())
    }

    pub async fn send(&mut self, mut event: Event) -> Result<Result<Answer, Error>, Error> {
        let home = match &self.exchange.home {
            Home::Module(session) => return Ok(self.exchange.send_in_module(session, event).await),
            Home::Store(home) => home,
        };
        loop {
            let mut transaction = self.lock(home).await?;
            // A store that keeps sessions whole takes one event at a time, and may do without a lock.
            let spare = (!transaction.is_in_parts()).then(|| event.clone());
            event = match (Box::pin(transaction.attempt(event)).await?, spare) {
                (Attempt::Answered(answer), None) => {
                    self.transaction = Some(transaction);
                    return Ok(*answer);
                }
                (Attempt::Answered(answer), Some(spare)) => {
                    if transaction.commit().await? {
                        return Ok(*answer);
                    }
                    spare
                }
                (Attempt::NeedsItsOwnTransaction(event), _) => {
                    transaction.commit().await?;
                    *event
                }
            };
        }
    }

    /// Looks at the session and its time. A session that has not begun shows nothing.
    pub async fn look<T: Default>(
        &mut self,
        looking: Looking,
        at: Option<u64>,
        look: impl FnOnce(&Session, u64) -> T,
    ) -> Result<T, Error> {
        let home = match &self.exchange.home {
            Home::Module(session) => return Ok(look(&session.borrow(), at.unwrap_or(0))),
            Home::Store(home) => home,
        };
        let mut transaction = self.lock(home).await?;
        let at = transaction.now().or(at).unwrap_or(0);
        let is_needed = |session: &Session| looking == Looking::AtAll || session.may_have_expiries(at);
        let seen = transaction.look(is_needed, |session| look(session, at)).await?;
        self.transaction = Some(transaction);
        Ok(seen.unwrap_or_default())
    }

    pub async fn end(self) -> Result<(), Error> {
        if let Some(transaction) = self.transaction {
            transaction.commit().await?;
        }
        Ok(())
    }

    async fn lock(&mut self, home: &'a StoreHome) -> Result<Box<Transaction<'a>>, Error> {
        match self.transaction.take() {
            Some(transaction) => Ok(transaction),
            None => Box::pin(Transaction::open(self.exchange, home)).await.map(Box::new),
        }
    }
}
