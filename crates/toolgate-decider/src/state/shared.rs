//! The counters that a session shares with others, as far as one event sees them. None of this is in a snapshot.

use std::cell::RefCell;
use std::rc::Rc;

use toolgate_protocol::Amount;

use super::SessionState;
use super::meters::{Charge, Meters, is_shared};
use super::table::Table;
use crate::policy::window::Window;

/// Where the meters of limits and budgets with a `by` are.
#[derive(Clone, Debug, Default)]
pub enum SharedCounters {
    /// Nowhere, so whatever needs one is refused.
    #[default]
    Absent,
    /// Among the session's own, as if it were the only one. That is for tests and replays.
    Simulated,
    Stored(Box<StoredCounters>),
    /// A log tells what each read.
    Logged(Table<String, Amount>),
}

/// The meters that have been brought from a store. Any other reads as empty, and is noted all the same.
#[derive(Clone, Debug, Default)]
pub struct StoredCounters {
    pub meters: Meters,
    /// Each that has been added to or taken from, with its window.
    pub changed: Table<String, Option<Window>>,
    /// Each that an earlier event has read.
    pub read: Vec<String>,
    /// What each has read in this event. A copy of the session that tries something out notes its readings here too.
    pub readings: Rc<RefCell<Table<String, Amount>>>,
}

impl StoredCounters {
    pub fn names_read(&self) -> Vec<String> {
        self.read.iter().chain(self.readings.borrow().keys()).cloned().collect()
    }
}

impl SessionState {
    /// What is used of a meter that `owner` keeps, or that is shared. There is no telling of a shared one with no store.
    pub fn used(&self, owner: &str, meter: &str, window: Option<Window>) -> Option<Amount> {
        match &self.shared {
            SharedCounters::Absent if is_shared(meter) => None,
            SharedCounters::Logged(readings) if is_shared(meter) => readings.get(meter).copied(),
            SharedCounters::Stored(stored) if is_shared(meter) => {
                let used = stored.meters.used(meter, window, self.now);
                stored.readings.borrow_mut().insert(meter.into(), used);
                Some(used)
            }
            _ => Some(self.agents.get(owner)?.meters.used(meter, window, self.now)),
        }
    }

    pub fn charge(&mut self, owner: &str, charge: &Charge) {
        if let Some(meters) = self.meters_for(owner, charge) {
            meters.charge(charge);
        }
    }

    pub fn refund(&mut self, owner: &str, charge: &Charge) {
        if let Some(meters) = self.meters_for(owner, charge) {
            meters.refund(charge);
        }
    }

    fn meters_for(&mut self, owner: &str, charge: &Charge) -> Option<&mut Meters> {
        match &mut self.shared {
            SharedCounters::Absent | SharedCounters::Logged(_) if is_shared(&charge.meter) => None,
            SharedCounters::Stored(stored) if is_shared(&charge.meter) => {
                stored.changed.insert(charge.meter.clone(), charge.window);
                Some(&mut stored.meters)
            }
            _ => Some(&mut self.agents.get_mut(owner)?.meters),
        }
    }
}
