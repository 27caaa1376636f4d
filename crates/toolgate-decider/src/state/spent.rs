//! What an agent has spent.

use toolgate_protocol::json::MAX_SAFE_INTEGER;
use toolgate_protocol::{Amount, Totals};

/// What an agent and its descendants have used. Open calls count at their declared cost.
#[derive(Clone, Debug, Default)]
pub struct Spent {
    pub calls: u64,
    pub calls_in_step: u64,
    /// The session's serial when this step began.
    pub step_began: u64,
    pub turns: u64,
    pub tokens: u64,
    pub cost: Amount,
    /// Some usage had neither a cost nor a price, and no approver has accepted that.
    pub is_unpriced: bool,
}

impl Spent {
    pub fn add(&mut self, tokens: u64, cost: Amount) {
        self.tokens = self.tokens.saturating_add(tokens).min(MAX_SAFE_INTEGER);
        self.cost = self.cost.plus(cost);
    }

    pub fn add_call(&mut self, cost: Amount) {
        self.calls = self.calls.saturating_add(1);
        self.calls_in_step = self.calls_in_step.saturating_add(1);
        self.cost = self.cost.plus(cost);
    }

    /// Takes back a call that was let run at `serial` and then did not.
    pub fn remove_call(&mut self, cost: Amount, serial: u64) {
        self.calls = self.calls.saturating_sub(1);
        self.calls_in_step = self.calls_in_step.saturating_sub((serial > self.step_began).into());
        self.cost = self.cost.minus(cost);
    }

    pub fn totals(&self) -> Totals {
        Totals { calls: self.calls, turns: self.turns, tokens: self.tokens, cost: self.cost }
    }
}
