//! The `result` event: settles a call.

use toolgate_protocol::{CallResult, Error, ErrorCode, Receipt};

use super::history::Outcome;
use super::hold::Hold;
use super::{Phase, Session};
use crate::decide::budget;
use crate::digest::{Digest, Hasher};
use crate::text::quote;

impl Session {
    pub(super) fn result(&mut self, agent: &str, result: &CallResult) -> Result<Receipt, Error> {
        let Some(mut open) = self.state.calls.take(agent, &result.id) else {
            // It was settled at its declared cost when newer calls pushed it out.
            if self.state.old_claims.remove(agent, &result.id) {
                return Ok(Receipt::default());
            }
            let message =
                format!("No call `{}` is open: it was never made, or already has its result.", quote(&result.id));
            return Err(Error::new(ErrorCode::UnknownCall, message));
        };
        match &open.phase {
            Phase::Denied { .. } => {
                self.state.calls.put(open);
                return Ok(Receipt::default());
            }
            // Once claimed it may have run, so cancelling it gives nothing back.
            Phase::Pending(_) | Phase::Allowed if result.cancelled => {
                open.hold.iter().for_each(|hold| hold.release(&mut self.state, agent));
                Hold::default().settle(&mut self.state, agent, result.cost, false);
                self.state.agents.get_mut(agent)?.history.report(open.serial, Some(Outcome::NotRun));
                return Ok(Receipt::default());
            }
            // It ran, so it was approved elsewhere.
            Phase::Pending(request) if open.hold.is_none() => {
                let hold = self.with_case(&request.call, &open, false, false, Hold::plan)?;
                self.admit(&mut open, Some(hold))?;
            }
            _ => {}
        }
        let succeeded = !result.failed && !result.cancelled;
        let is_proven = succeeded && !result.unconfirmed;
        open.hold.iter().for_each(|hold| hold.settle(&mut self.state, agent, result.cost, is_proven));

        let lineage = self.lineage(agent)?;
        let (reminder, warning) = (
            lineage.reminder().filter(|_| !self.context.tools_only).map(String::from),
            result.cost.and_then(|_| budget::warning(&lineage)),
        );
        let caller = self.state.agents.get_mut(agent)?;
        caller.history.settle(open.serial, caller.epoch, succeeded, digest(result).short());
        if reminder.is_some() {
            caller.debt.incur();
        }
        Ok(Receipt { reminder, warning, ..Receipt::default() })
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
