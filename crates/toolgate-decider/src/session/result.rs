//! The events `result` and `give_back`, which settle a call.

use serde_json::Value;
use toolgate_protocol::{Amount, CallResult, Error, Receipt, RequestChange, RequestState};

use super::Session;
use crate::decide::{Sending, reservation};
use crate::digest::{Digest, Hasher};
use crate::render::{errors, messages};
use crate::state::{OpenCall, Outcome, Phase};

impl Session {
    #[inline(never)]
    pub(super) fn result(&mut self, agent: &str, result: &CallResult) -> Result<Receipt, Error> {
        let Some(mut open) = self.state.calls.take(agent, &result.id) else {
            // It was settled at its declared cost when newer calls pushed it out.
            if self.state.old_claims.remove(agent, &result.id) {
                return Ok(Receipt::default());
            }
            return Err(errors::unknown_call(&result.id));
        };
        match &open.phase {
            Phase::Denied(_) => {
                self.state.calls.put(open);
                Ok(Receipt::default())
            }
            // Once claimed it may have run, so cancelling it gives nothing back.
            Phase::Pending(_) | Phase::Allowed if result.cancelled => self.cancel(&open, result),
            // It ran, so it was approved elsewhere.
            Phase::Pending(request) if open.reservation.is_none() => {
                let lineage = self.lineage(agent)?;
                let effects = self.effects_of(&lineage, &request.call, None);
                let taken = reservation::plan(&self.case(lineage, &request.call, &effects, &open, Sending::Again));
                self.let_run(&mut open, Some(taken))?;
                self.settle(&open, result)
            }
            _ => self.settle(&open, result),
        }
    }

    /// The call still counts as made and as failed, so that failing is no way around the guards and safeguards.
    #[inline(never)]
    pub(super) fn give_back(&mut self, agent: &str, id: String) -> Result<Receipt, Error> {
        let open = self.state.calls.get(agent, &id);
        let is_waiting = open.is_some_and(|open| open.request().is_some());
        if let Some(reservation) = open.and_then(|open| open.reservation.clone()).filter(|_| !is_waiting) {
            reservation.refund_limits(&mut self.state);
        }
        let cost = Some(Amount::ZERO);
        self.result(agent, &CallResult { id, failed: true, cancelled: is_waiting, cost, ..CallResult::default() })
    }

    fn cancel(&mut self, open: &OpenCall, result: &CallResult) -> Result<Receipt, Error> {
        if let Some(reservation) = &open.reservation {
            reservation.release(&mut self.state, &open.agent);
        }
        if let Some(cost) = result.cost {
            self.spend(&open.agent, cost, 0)?;
        }
        self.withdraw(open);
        self.agent_mut(&open.agent)?.history.report(open.serial, Some(Outcome::NotRun));
        Ok(Receipt::default())
    }

    fn settle(&mut self, open: &OpenCall, result: &CallResult) -> Result<Receipt, Error> {
        let succeeded = !result.failed && !result.cancelled;
        if let Some(reservation) = &open.reservation {
            if let Some(cost) = result.cost {
                reservation.refund_cost(&mut self.state, &open.agent);
                self.spend(&open.agent, cost, 0)?;
            }
            if succeeded && !result.unconfirmed {
                reservation.keep_promises(&mut self.state, &open.agent);
            }
        }

        let state = if succeeded { RequestState::Done } else { RequestState::Failed };
        self.state.ended.follow(open.serial, state);
        if let Some(ending) = self.begin_ending(open) {
            self.end_request(ending, RequestChange::Answered, state);
        }

        let mut receipt = Receipt::default();
        let lineage = self.lineage(&open.agent)?;
        if !self.context.tools_only {
            receipt.reminder = lineage.wants_explanations().map(messages::reminder);
        }
        if result.cost.is_some() {
            receipt.warning = self.budget_warning(&lineage);
        }

        let output = digest(result).short();
        let outcome = if succeeded { Outcome::Output(output) } else { Outcome::Failed };
        let caller = self.agent_mut(&open.agent)?;
        caller.history.settle(open.serial, caller.epoch, outcome, output);
        caller.debt.owed |= receipt.reminder.is_some();
        Ok(receipt)
    }
}

/// The same whether a host sends an output, or the digest that a log holds in its place.
pub(super) fn digest(result: &CallResult) -> Digest {
    match (&result.digest, &result.output) {
        (Some(text), _) => text.parse().unwrap_or_else(|_| Digest::of(text)),
        (None, Some(output)) => Hasher::default().value(output).finish(),
        (None, None) => Digest::default(),
    }
}

/// The digest of an output's JSON text. A tool's result is never an error, so what an event could not hold,
/// such as JSON that is nested too deeply, is taken as plain text.
pub fn digest_of_output(json: &str) -> Digest {
    match serde_json::from_str::<Value>(json) {
        Ok(output) => Hasher::default().value(&output).finish(),
        Err(_) => Digest::of(json),
    }
}
