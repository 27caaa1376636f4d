//! One step of a session that lives in a store.

use std::rc::Rc;

use serde_json::Value;
use toolgate_protocol::{Answer, Body, Commit, Context, Error, Event, LogEntry, Receipt, Transaction};

use super::Session;
use super::redact::MASK;
use crate::json::{answer_text, json};
use crate::policy::Policy;
use crate::render::{errors, messages};
use crate::state::HostPolicy;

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

    /// Notes the policy that a host has brought, and tells whether it is new to the session.
    pub(crate) fn note_host_policy(&mut self, policy: &Policy) -> bool {
        let is_new = self.state.host_policy.is_none_or(|known| known.digest != policy.digest);
        if is_new {
            self.state.host_policy = Some(HostPolicy { digest: policy.digest, authored: policy.authored_digest() });
        }
        is_new
    }

    /// The same answer, with a warning if the host has brought another policy than the last one did. A release that
    /// only changes a shipped set is no cause for that.
    pub(crate) fn resumed_with(&self, policy: &Policy) -> Answer {
        let mut answer = self.resumed();
        if let (Answer::Receipt(receipt), Some(known)) = (&mut answer, self.state.host_policy)
            && known.authored != policy.authored_digest()
        {
            receipt.warning.get_or_insert_with(|| messages::other_policy(known.digest, policy.digest));
        }
        answer
    }

    /// The same for a `start`, with a warning if that brings a var or a label which will have no effect.
    pub(crate) fn started_again(&self, policy: &Policy, given: &Context) -> Answer {
        let mut answer = self.resumed_with(policy);
        let Answer::Receipt(receipt) = &mut answer else { return answer };
        let is_kept =
            |own: Option<&Value>, given: &Value| own.is_some_and(|own| own == given || json(own).contains(MASK));
        for (kind, own, given) in
            [("var", &self.context.vars, &given.vars), ("label", &self.context.labels, &given.labels)]
        {
            if let Some((name, _)) = given.iter().find(|(name, value)| !is_kept(own.get(*name), value)) {
                receipt.warning.get_or_insert_with(|| messages::context_kept(kind, name));
            }
        }
        answer
    }

    /// What a store that keeps sessions whole has to write.
    pub(crate) fn commit(&self, entry: LogEntry) -> Commit {
        let pending = self.pending(self.state.clock());
        Commit { snapshot: self.snapshot(), labels: self.context.labels.clone(), pending, entry }
    }
}
