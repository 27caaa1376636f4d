//! What a call takes when it is let run, and gives back if it then does not.

use serde::{Deserialize, Serialize};
use toolgate_protocol::Amount;

use super::State;
use super::ledger::{Charge, exact};
use super::marks::{Flag, Touched};
use crate::decide::{Case, limits, marks};

/// Each entry of a list comes with the agent that keeps the meter or mark.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Hold {
    pub serial: u64,
    #[serde(with = "exact")]
    pub cost: Amount,
    charges: Vec<(String, Charge)>,
    /// The flags that it raised, as they were before.
    pub raised: Vec<(String, Touched)>,
    /// The flags that its success would lower.
    promised: Vec<(String, Touched)>,
}

impl Hold {
    /// What letting the call run would take.
    pub fn plan(case: &Case<'_>) -> Self {
        let (act, state) = (case.act, case.state);
        let mut hold = Self { serial: state.serial.saturating_add(1), cost: act.cost, ..Self::default() };
        for (owner, policy) in case.lineage.policies() {
            for limit in &policy.limits {
                // Two limits that differ only in their cap share a meter.
                let is_charged = hold.charges.iter().any(|(id, it)| *id == owner.id && it.key == limit.key);
                if let Some(amount) = limits::draw(act, limit).and_then(|draw| draw.amount).filter(|_| !is_charged) {
                    let charge = Charge { key: limit.key.clone(), amount, window: limit.per, at: state.now };
                    hold.charges.push((owner.id.clone(), charge));
                }
            }
            for watch in &policy.watches {
                let touched = |flag| (owner.id.clone(), Touched { key: watch.key.clone(), flag });
                let mut flag = owner.marks.flag(watch);
                if marks::raises(act, watch) {
                    hold.raised.push(touched(flag));
                    flag = Flag { is_raised: true, by: hold.serial };
                }
                // A call from an earlier step that never got its result is not still running.
                let overlaps = |other: &&Self| other.serial > owner.spent.step_began;
                let mut still_open = state.calls.holds().filter(overlaps).flat_map(|other| &other.raised);
                if marks::would_lower(act, watch) && !still_open.any(|(id, it)| *id == owner.id && it.key == watch.key)
                {
                    hold.promised.push(touched(flag));
                }
            }
        }
        hold
    }

    pub fn take(&self, state: &mut State, agent: &str) {
        state.serial = self.serial;
        state.agents.each_upward(agent, |agent| {
            agent.spent.add_call(self.cost);
            kept_by(&self.charges, &agent.id).for_each(|charge| agent.meters.charge(charge));
            kept_by(&self.raised, &agent.id).for_each(|before| agent.marks.raise(&before.key, self.serial));
        });
    }

    pub fn release(&self, state: &mut State, agent: &str) {
        state.agents.each_upward(agent, |agent| {
            agent.spent.remove_call(self.cost, self.serial);
            kept_by(&self.charges, &agent.id).for_each(|charge| agent.meters.refund(charge));
            kept_by(&self.raised, &agent.id).for_each(|before| agent.marks.undo(before, self.serial));
        });
    }

    pub fn settle(&self, state: &mut State, agent: &str, cost: Option<Amount>, succeeded: bool) {
        state.agents.each_upward(agent, |agent| {
            if let Some(cost) = cost {
                agent.spent.cost = agent.spent.cost.minus(self.cost).plus(cost);
            }
            kept_by(&self.promised, &agent.id).filter(|_| succeeded).for_each(|seen| agent.marks.lower(seen));
        });
    }
}

fn kept_by<'a, T>(list: &'a [(String, T)], agent: &'a str) -> impl Iterator<Item = &'a T> {
    list.iter().filter(move |(owner, _)| owner == agent).map(|(_, item)| item)
}
