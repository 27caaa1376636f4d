//! What a call takes when it is let run, and gives back if it then does not.

use toolgate_protocol::Amount;

use super::SessionState;
use super::marks::Touched;
use super::meters::Charge;

/// Each entry of a list comes with the agent that keeps the meter or mark.
#[derive(Clone, Debug, Default)]
pub struct Reservation {
    pub serial: u64,
    pub cost: Amount,
    /// What it adds to limits.
    pub charges: Vec<(String, Charge)>,
    /// What its cost adds to `budgets`.
    pub spending: Vec<(String, Charge)>,
    /// The flags that it raised, as they were before.
    pub raised: Vec<(String, Touched)>,
    /// The flags that its success would lower.
    pub promised: Vec<(String, Touched)>,
}

impl Reservation {
    pub fn take(&self, state: &mut SessionState, caller: &str) {
        state.serial = self.serial;
        for (owner, charge) in self.all_charges() {
            state.charge(owner, charge);
        }
        state.agents.each_upward(caller, &mut |agent| {
            agent.spent.add_call(self.cost);
            for before in kept_by(&self.raised, &agent.id) {
                agent.marks.raise(&before.key, self.serial);
            }
        });
    }

    pub fn release(&self, state: &mut SessionState, caller: &str) {
        self.refund_limits(state);
        self.refund_budgets(state);
        state.agents.each_upward(caller, &mut |agent| {
            agent.spent.remove_call(self.cost, self.serial);
            for before in kept_by(&self.raised, &agent.id) {
                agent.marks.undo(before, self.serial);
            }
        });
    }

    pub fn all_charges(&self) -> impl Iterator<Item = &(String, Charge)> {
        self.charges.iter().chain(&self.spending)
    }

    /// Whether something that it took has left its window, and so no longer counts.
    pub fn has_lapsed(&self, now: u64) -> bool {
        self.all_charges().any(|(_, charge)| charge.window.is_some_and(|window| window.end_for(charge.at) <= now))
    }

    pub fn refund_limits(&self, state: &mut SessionState) {
        for (owner, charge) in &self.charges {
            state.refund(owner, charge);
        }
    }

    fn refund_budgets(&self, state: &mut SessionState) {
        for (owner, charge) in &self.spending {
            state.refund(owner, charge);
        }
    }

    /// Takes back what the call declared as its cost.
    pub fn refund_cost(&self, state: &mut SessionState, caller: &str) {
        self.refund_budgets(state);
        state.agents.each_upward(caller, &mut |agent| agent.spent.cost = agent.spent.cost.minus(self.cost));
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
