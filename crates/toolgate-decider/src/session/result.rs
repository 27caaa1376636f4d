//! The `result` event: settles a call.

use serde_json::Value;
use toolgate_protocol::{CallResult, Error, Receipt};

use super::Session;
use super::turn::budget_warning;
use crate::decide::{Sending, reservation};
use crate::digest::{Digest, Hasher};
use crate::render::{errors, messages};
use crate::state::{OpenCall, Outcome, Phase, Reservation};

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

    fn cancel(&mut self, open: &OpenCall, result: &CallResult) -> Result<Receipt, Error> {
        if let Some(reservation) = &open.reservation {
            reservation.release(&mut self.state, &open.agent);
        }
        if let Some(cost) = result.cost {
            Reservation::default().correct_cost(&mut self.state, &open.agent, cost);
        }
        self.agent_mut(&open.agent)?.history.report(open.serial, Some(Outcome::NotRun));
        Ok(Receipt::default())
    }

    fn settle(&mut self, open: &OpenCall, result: &CallResult) -> Result<Receipt, Error> {
        let succeeded = !result.failed && !result.cancelled;
        if let Some(reservation) = &open.reservation {
            if let Some(cost) = result.cost {
                reservation.correct_cost(&mut self.state, &open.agent, cost);
            }
            if succeeded && !result.unconfirmed {
                reservation.keep_promises(&mut self.state, &open.agent);
            }
        }

        let mut receipt = Receipt::default();
        let lineage = self.lineage(&open.agent)?;
        if !self.context.tools_only {
            receipt.reminder = lineage.wants_explanations().map(messages::reminder);
        }
        if result.cost.is_some() {
            receipt.warning = budget_warning(&lineage);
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
