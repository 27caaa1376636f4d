//! What has been used: of budgets, and of `limits`.

use std::collections::{BTreeMap, VecDeque};

use serde::{Deserialize, Serialize};
use toolgate_protocol::json::MAX_SAFE_INTEGER;
use toolgate_protocol::{Amount, Duration, Totals};

use crate::Policy;
use crate::policy::rules::Limit;

/// A window is kept in this many slots, so a meter is bounded and errs on the strict side by a thousandth at most.
const SLOTS: u64 = 1000;
/// Meters outlive their limit, in case a later policy has it again, until there are this many.
const MOST_METERS: usize = 4096;

/// What an agent and its descendants have used. Open calls count at their declared cost.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Spent {
    pub calls: u64,
    pub calls_in_step: u64,
    /// The session's serial when this step began.
    pub step_began: u64,
    pub turns: u64,
    pub tokens: u64,
    #[serde(with = "exact")]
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

/// The meters of a policy's limits, by the limit's key.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Meters(BTreeMap<String, Meter>);

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
struct Meter {
    #[serde(with = "exact")]
    total: Amount,
    /// For a limit with a window: what makes up the total, oldest first.
    slots: VecDeque<Slot>,
}

/// When it was last added to, and its sum.
#[derive(Clone, Debug, Serialize, Deserialize)]
struct Slot(u64, #[serde(with = "exact")] Amount);

/// What one call adds to one meter.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Charge {
    pub key: String,
    #[serde(with = "exact")]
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
    fn expired(&self, window: Option<Duration>, now: u64) -> (usize, Amount) {
        let is_old = |slot: &&Slot| window.is_some_and(|window| now.saturating_sub(slot.0) >= window.millis());
        self.slots.iter().take_while(is_old).fold((0, Amount::ZERO), |(count, sum), slot| (count + 1, sum.plus(slot.1)))
    }
}

impl Meters {
    pub fn used(&self, limit: &Limit, now: u64) -> Amount {
        self.0.get(&limit.key).map_or(Amount::ZERO, |meter| meter.total.minus(meter.expired(limit.per, now).1))
    }

    pub fn charge(&mut self, charge: &Charge) {
        let meter = self.0.entry(charge.key.clone()).or_default();
        let (count, expired) = meter.expired(charge.window, charge.at);
        meter.slots.drain(..count);
        meter.total = meter.total.minus(expired).plus(charge.amount);
        match charge.slot(meter) {
            Some(slot) => *slot = Slot(charge.at, slot.1.plus(charge.amount)),
            None => meter.slots.extend(charge.window.map(|_| Slot(charge.at, charge.amount))),
        }
    }

    pub fn refund(&mut self, charge: &Charge) {
        let Some(meter) = self.0.get_mut(&charge.key) else { return };
        match charge.slot(meter) {
            Some(slot) => slot.1 = slot.1.minus(charge.amount),
            None if charge.window.is_some() => return,
            None => {}
        }
        meter.total = meter.total.minus(charge.amount);
    }

    /// Gives each limit with exceptions the count that it shared with those that differed only in them.
    pub fn count_exceptions_apart(&mut self, policy: &Policy) {
        for limit in &policy.limits {
            if let Some(shared) = self.0.get(&limit.key_without_exceptions).cloned() {
                self.0.entry(limit.key.clone()).or_insert(shared);
            }
        }
    }

    pub fn adopt(&mut self, policy: &Policy) {
        if self.0.len() > MOST_METERS {
            self.0.retain(|key, _| policy.limits.iter().any(|limit| limit.key == *key));
        }
    }
}

/// An amount as text, since a JSON number would round a long one.
pub mod exact {
    use serde::{Deserialize, Deserializer, Serializer};
    use toolgate_protocol::Amount;

    pub fn serialize<S: Serializer>(amount: &Amount, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(amount)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Amount, D::Error> {
        Amount::deserialize(deserializer)
    }
}
