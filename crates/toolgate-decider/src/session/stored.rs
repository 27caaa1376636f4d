//! One step of a session that lives in a store.

use std::rc::Rc;

use toolgate_protocol::{Answer, Body, Commit, Error, Event, LogEntry, Receipt, Transaction};

use super::Session;
use crate::json::answer_text;
use crate::policy::Policy;
use crate::render::errors;

impl Session {
    /// One step of a stored session: from its snapshot, through an event, to what the store commits.
    ///
    /// # Errors
    /// `bad_snapshot`. A bad event is not an error here: it has an answer like any other.
    pub fn transact(
        policy: Rc<Policy>,
        snapshot: Option<&str>,
        event: &str,
        at: Option<u64>,
    ) -> Result<Transaction, Error> {
        let unchanged = |answer| Ok(Transaction { answer: answer_text(&answer), commit: None });
        let mut event = match event.parse::<Event>() {
            Ok(event) => event,
            Err(error) => return unchanged(Err(error)),
        };
        event.at = at.or(event.at);
        let is_start = matches!(event.body, Body::Start(_));
        let mut session = match snapshot {
            Some(snapshot) if is_start => return unchanged(Ok(Self::restore(policy, snapshot)?.resumed())),
            Some(snapshot) => Self::restore(policy, snapshot)?,
            None if is_start => Self::new(policy),
            // Beginning afresh would hand a pruned session a new budget and no context.
            None => return unchanged(Err(errors::session_not_begun())),
        };
        let (answer, entry) = session.record_analysed(event, None);
        Ok(Transaction { answer: answer_text(&answer), commit: Some(session.commit(entry)) })
    }

    /// The answer to a `start` that finds the session in its store.
    pub(crate) fn resumed(&self) -> Answer {
        let warning = self.replacement_notice().map(String::from);
        Answer::Receipt(Receipt { resumed: true, shadow: self.context.shadow, warning, ..Receipt::default() })
    }

    /// What a store that keeps sessions whole has to write.
    pub(crate) fn commit(&self, entry: LogEntry) -> Commit {
        let pending = self.pending(self.state.clock());
        Commit { snapshot: self.snapshot(), labels: self.context.labels.clone(), pending, entry }
    }
}
