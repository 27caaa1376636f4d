//! What has been used: of budgets, and of `limits`.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize, Serializer};
use toolgate_protocol::json::MAX_SAFE_INTEGER;
use toolgate_protocol::{Amount, Duration, Totals};

use super::table::Table;
use crate::policy::Policy;
use crate::policy::limits::Limit;

/// A window is kept in this many slots, so a meter is bounded and errs on the strict side by a thousandth at most.
const SLOTS: u64 = 1000;
/// Meters outlive their limit, in case a later policy has it again, until there are this many.
const MAX_METERS: usize = 4096;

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
    pub fn add_turn(&mut self, tokens: u64, cost: Amount) {
        self.turns = self.turns.saturating_add(1);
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

/// The meters of a policy's limits, by the name that each limit gives its own.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Meters(Table<String, Meter>);

#[derive(Clone, Debug, Default)]
pub struct Meter {
    pub total: Amount,
    /// For a limit with a window: what makes up the total, oldest first.
    pub slots: VecDeque<Slot>,
}

/// When it was last added to, and its sum.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Slot(u64, #[serde(serialize_with = "exactly")] Amount);

/// What one call adds to one meter.
#[derive(Clone, Debug, Default)]
pub struct Charge {
    pub meter: String,
    pub amount: Amount,
    pub window: Option<Duration>,
    pub at: u64,
}

impl Charge {
    fn slot<'a>(&self, meter: &'a mut Meter) -> Option<&'a mut Slot> {
        let width = self.window?.millis().div_ceil(SLOTS);
        meter
            .slots
            .iter_mut()
            .rev()
            .take_while(|slot| slot.0 / width >= self.at / width)
            .find(|slot| slot.0 / width == self.at / width)
    }
}

impl Meter {
    /// How many slots have left the window, and their sum.
    fn expired(&self, window: Option<Duration>, now: u64) -> (usize, Amount) {
        let is_old = |slot: &&Slot| window.is_some_and(|window| now.saturating_sub(slot.0) >= window.millis());
        self.slots.iter().take_while(is_old).fold((0, Amount::ZERO), |(count, sum), slot| (count + 1, sum.plus(slot.1)))
    }
}

impl Meters {
    pub fn used(&self, limit: &Limit, now: u64) -> Amount {
        self.0.get(&limit.meter).map_or(Amount::ZERO, |meter| meter.total.minus(meter.expired(limit.per, now).1))
    }

    pub fn charge(&mut self, charge: &Charge) {
        let meter = self.0.entry(charge.meter.clone()).or_default();
        let (count, expired) = meter.expired(charge.window, charge.at);
        for _ in 0..count {
            meter.slots.pop_front();
        }
        meter.total = meter.total.minus(expired).plus(charge.amount);
        match charge.slot(meter) {
            Some(slot) => *slot = Slot(charge.at, slot.1.plus(charge.amount)),
            None if charge.window.is_some() => meter.slots.push_back(Slot(charge.at, charge.amount)),
            None => {}
        }
    }

    pub fn refund(&mut self, charge: &Charge) {
        let Some(meter) = self.0.get_mut(&charge.meter) else { return };
        match charge.slot(meter) {
            Some(slot) => slot.1 = slot.1.minus(charge.amount),
            None if charge.window.is_some() => return,
            None => {}
        }
        meter.total = meter.total.minus(charge.amount);
    }

    /// Starts the meter `to` at the count of `from`, unless it has a count of its own.
    pub fn copy(&mut self, from: &str, to: &str) {
        if let Some(meter) = self.0.get(from)
            && !self.0.contains_key(to)
        {
            let meter = meter.clone();
            self.0.insert(to.into(), meter);
        }
    }

    pub fn remove(&mut self, name: &str) {
        self.0.remove(name);
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(String::as_str)
    }

    pub fn adopt(&mut self, policy: &Policy) {
        if self.0.len() > MAX_METERS {
            self.0.retain(|name, _| policy.limits.iter().any(|limit| limit.meter == *name));
        }
    }
}

/// An amount as text, since a JSON number would round a long one.
fn exactly<S: Serializer>(amount: &Amount, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(amount)
}
