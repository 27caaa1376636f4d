//! What a call takes when it is let run, and gives back if it then does not.

use toolgate_protocol::Amount;

use super::SessionState;
use super::ledger::Charge;
use super::marks::Touched;

/// Each entry of a list comes with the agent that keeps the meter or mark.
#[derive(Clone, Debug, Default)]
pub struct Reservation {
    pub serial: u64,
    pub cost: Amount,
    pub charges: Vec<(String, Charge)>,
    /// The flags that it raised, as they were before.
    pub raised: Vec<(String, Touched)>,
    /// The flags that its success would lower.
    pub promised: Vec<(String, Touched)>,
}

impl Reservation {
    pub fn take(&self, state: &mut SessionState, caller: &str) {
        state.serial = self.serial;
        state.agents.each_upward(caller, &mut |agent| {
            agent.spent.add_call(self.cost);
            for charge in kept_by(&self.charges, &agent.id) {
                agent.meters.charge(charge);
            }
            for before in kept_by(&self.raised, &agent.id) {
                agent.marks.raise(&before.key, self.serial);
            }
        });
    }

    pub fn release(&self, state: &mut SessionState, caller: &str) {
        state.agents.each_upward(caller, &mut |agent| {
            agent.spent.remove_call(self.cost, self.serial);
            for charge in kept_by(&self.charges, &agent.id) {
                agent.meters.refund(charge);
            }
            for before in kept_by(&self.raised, &agent.id) {
                agent.marks.undo(before, self.serial);
            }
        });
    }

    /// Puts what the call really cost in place of what it declared.
    pub fn correct_cost(&self, state: &mut SessionState, caller: &str, cost: Amount) {
        state.agents.each_upward(caller, &mut |agent| agent.spent.cost = agent.spent.cost.minus(self.cost).plus(cost));
    }

    /// Lowers the flags that the call's success has proven.
    pub fn keep_promises(&self, state: &mut SessionState, caller: &str) {
        state.agents.each_upward(caller, &mut |agent| {
            for seen in kept_by(&self.promised, &agent.id) {
                agent.marks.lower(seen);
            }
        });
    }
}

fn kept_by<'a, T>(list: &'a [(String, T)], agent: &'a str) -> impl Iterator<Item = &'a T> {
    list.iter().filter(move |(owner, _)| owner == agent).map(|(_, item)| item)
}
