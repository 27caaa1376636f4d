//! The meters of limits and budgets: how much has been used, and when.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize, Serializer};
use toolgate_protocol::Amount;

use super::table::Table;
use crate::policy::Policy;
use crate::policy::counter::SHARED_PREFIX;
use crate::policy::window::Window;

/// Meters outlive their limit, in case a later policy has it again, until there are this many.
const MAX_METERS: usize = 4096;

/// By the name that each limit or budget gives its own.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Meters(Table<String, Meter>);

#[derive(Clone, Debug, Default)]
pub struct Meter {
    pub total: Amount,
    /// For one with a window: what makes up the total, oldest first.
    pub slots: VecDeque<Slot>,
}

/// When it was last added to, and its sum.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Slot(u64, #[serde(serialize_with = "exactly")] Amount);

/// What one call or response adds to one meter.
#[derive(Clone, Debug, Default)]
pub struct Charge {
    pub meter: String,
    pub amount: Amount,
    pub window: Option<Window>,
    pub at: u64,
}

pub fn is_shared(meter: &str) -> bool {
    meter.starts_with(SHARED_PREFIX)
}

impl Meter {
    /// When it was last added to, if it has a window.
    pub fn latest(&self) -> Option<u64> {
        self.slots.back().map(|slot| slot.0)
    }

    /// How many slots have left the window, and their sum.
    fn expired(&self, window: Option<Window>, now: u64) -> (usize, Amount) {
        let is_old = |slot: &&Slot| window.is_some_and(|window| window.end_for(slot.0) <= now);
        self.slots.iter().take_while(is_old).fold((0, Amount::ZERO), |(count, sum), slot| (count + 1, sum.plus(slot.1)))
    }

    /// Where the slot for this time is, or else belongs. Sessions that share a meter do not come to it in order.
    fn find_slot(&self, window: Window, at: u64) -> Result<usize, usize> {
        let wanted = window.slot_of(at);
        self.slots.binary_search_by_key(&wanted, |slot| window.slot_of(slot.0))
    }

    fn add(&mut self, charge: &Charge) {
        let (count, expired) = self.expired(charge.window, charge.at);
        self.slots.drain(..count);
        self.total = self.total.minus(expired).plus(charge.amount);
        let Some(window) = charge.window else { return };
        // Once another session has begun the next period, the last one's count is gone. A straggler counts in the new.
        let at = if window.is_calendar() { charge.at.max(self.latest().unwrap_or(0)) } else { charge.at };
        match self.find_slot(window, at) {
            Ok(index) => {
                if let Some(slot) = self.slots.get_mut(index) {
                    *slot = Slot(slot.0.max(at), slot.1.plus(charge.amount));
                }
            }
            Err(index) => self.slots.insert(index, Slot(at, charge.amount)),
        }
    }

    fn take_back(&mut self, charge: &Charge) {
        if let Some(window) = charge.window {
            let index = self.find_slot(window, charge.at).ok();
            let Some(slot) = index.and_then(|index| self.slots.get_mut(index)) else { return };
            slot.1 = slot.1.minus(charge.amount);
        }
        self.total = self.total.minus(charge.amount);
    }
}

impl Meters {
    pub fn get(&self, name: &str) -> Option<&Meter> {
        self.0.get(name)
    }

    pub fn put(&mut self, name: String, meter: Meter) {
        self.0.insert(name, meter);
    }

    pub fn used(&self, name: &str, window: Option<Window>, now: u64) -> Amount {
        self.0.get(name).map_or(Amount::ZERO, |meter| meter.total.minus(meter.expired(window, now).1))
    }

    pub fn charge(&mut self, charge: &Charge) {
        self.0.entry(charge.meter.clone()).or_default().add(charge);
    }

    pub fn refund(&mut self, charge: &Charge) {
        if let Some(meter) = self.0.get_mut(&charge.meter) {
            meter.take_back(charge);
        }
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
            self.0.retain(|name, _| policy.counters().any(|counter| counter.meter == *name));
        }
    }
}

/// An amount as text, since a JSON number would round a long one.
fn exactly<S: Serializer>(amount: &Amount, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(amount)
}
