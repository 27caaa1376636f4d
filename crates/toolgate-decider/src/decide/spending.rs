//! The guards on cost and tokens, over an agent and all its ancestors.

use toolgate_protocol::{Amount, Budget};

use crate::policy::Policy;
use crate::policy::budgets::Measure;
use crate::state::{Lineage, Spent};

/// Late enough not to nag, and early enough to finish the work in hand.
pub const WARN_AT_PERCENT: u64 = 80;

/// How an agent stands past one of its caps.
#[derive(Clone, Copy)]
pub enum Overspending {
    /// `declared` is what the call would add.
    Cost {
        spent: Amount,
        declared: Amount,
        max: Amount,
    },
    /// Some usage had neither a cost nor a price, so the cap cannot be kept.
    Unpriced {
        spent: Amount,
        /// There is none where it is an entry of `budgets` that cannot be kept.
        max: Option<Amount>,
    },
    Tokens {
        used: u64,
        max: u64,
    },
}

/// A budget that is nearly spent.
#[derive(Clone, Copy)]
pub struct NearCap {
    pub measure: Measure,
    pub used: Amount,
    pub max: Amount,
}

impl NearCap {
    pub fn of(measure: Measure, used: Amount, max: Amount) -> Option<Self> {
        let is_near = used < max && used.times(100) >= max.times(WARN_AT_PERCENT);
        is_near.then_some(Self { measure, used, max })
    }
}

impl Overspending {
    /// Whether a cap is known to be reached, and not merely impossible to keep.
    pub fn is_certain(self) -> bool {
        !matches!(self, Self::Unpriced { .. })
    }
}

/// A cap on cost is met when the amount so far has reached it, or `declared` would pass it.
pub fn past_cost(caps: &Budget, spent: &Spent, declared: Amount) -> Option<Overspending> {
    let max = caps.cost?;
    if spent.cost >= max || spent.cost.plus(declared) > max {
        Some(Overspending::Cost { spent: spent.cost, declared, max })
    } else if spent.is_unpriced {
        Some(Overspending::Unpriced { spent: spent.cost, max: Some(max) })
    } else {
        None
    }
}

fn past_tokens(caps: &Budget, spent: &Spent) -> Option<Overspending> {
    let max = caps.tokens?;
    (spent.tokens >= max).then_some(Overspending::Tokens { used: spent.tokens, max })
}

/// What is wrong with the budgets in a lineage, from the root down, each with its agent.
pub fn overspending<'a>(lineage: &Lineage<'a>, declared: Amount) -> Vec<(&'a str, Overspending)> {
    let mut found = Vec::new();
    for agent in lineage.agents() {
        let caps = lineage.budget_of(agent);
        if let Some(past) = past_cost(&caps, &agent.spent, declared) {
            found.push((agent.id.as_str(), past));
        } else if agent.spent.is_unpriced && agent.own_policy(lineage.policy).is_some_and(Policy::has_budget_of_cost) {
            found.push((agent.id.as_str(), Overspending::Unpriced { spent: agent.spent.cost, max: None }));
        }
        if let Some(past) = past_tokens(&caps, &agent.spent) {
            found.push((agent.id.as_str(), past));
        }
    }
    found
}

/// The first cap in a lineage that is nearly reached.
pub fn nearly_spent(lineage: &Lineage<'_>) -> Option<NearCap> {
    lineage.agents().find_map(|agent| {
        let caps = lineage.budget_of(agent);
        let of_cost = caps.cost.and_then(|max| NearCap::of(Measure::Cost, agent.spent.cost, max));
        of_cost.or_else(|| NearCap::of(Measure::Tokens, agent.spent.tokens.into(), caps.tokens?.into()))
    })
}
