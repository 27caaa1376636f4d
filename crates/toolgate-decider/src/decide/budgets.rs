//! `budgets`. Other sessions may draw on one too, so nobody in this session can lift it.

use toolgate_protocol::{Amount, Verdict};

use super::case::Case;
use super::counters::{Books, Reading};
use super::finding::{Cause, Finding};
use super::spending::{self, NearCap};
use crate::policy::Policy;
use crate::policy::budgets::{Budget, Measure};
use crate::state::{Charge, Lineage};

/// What a call costs, as far as a budget goes.
#[derive(Clone, Copy, Default)]
struct CallCost {
    /// What it has taken already, when it was allowed.
    held: Amount,
    /// What it would take now.
    declared: Amount,
}

/// Other sessions may have spent a budget since a call was allowed, so one that is sent again is judged too.
pub fn judge<'a>(case: &Case<'a>, found: &mut Vec<Finding<'a>>) {
    let cost = match &case.open.reservation {
        Some(reservation) => CallCost { held: reservation.cost, ..CallCost::default() },
        None => CallCost { declared: case.call.effects.cost, ..CallCost::default() },
    };
    find_spent(case.books(), &case.lineage, cost, found);
}

/// A budget that is spent stops the agent. One that only lacks room for what a call declares denies that call.
fn find_spent<'a>(books: Books<'_>, lineage: &Lineage<'a>, cost: CallCost, found: &mut Vec<Finding<'a>>) {
    for (owner, budget) in binding(lineage) {
        let Reading { used, max } = match books.read(owner, &budget.counter) {
            Ok(reading) => reading,
            Err(why) => {
                found.push(Finding::new(Verdict::Stop, Cause::BudgetUnkept { budget, why }, owner));
                continue;
            }
        };
        let CallCost { held, declared } = if budget.measure == Measure::Cost { cost } else { CallCost::default() };
        let used = used.minus(held);
        let total = used.plus(declared);
        if used >= max {
            found.push(Finding::new(Verdict::Stop, Cause::Budget { budget, total: used, max }, owner));
        } else if total > max {
            found.push(Finding::new(Verdict::Deny, Cause::Budget { budget, total, max }, owner));
        }
    }
}

/// What stops a turn or a sub-agent, if anything does.
pub fn stop<'a>(books: Books<'_>, lineage: &Lineage<'a>) -> Option<Finding<'a>> {
    let mut found = Vec::new();
    find_spent(books, lineage, CallCost::default(), &mut found);
    found.into_iter().min_by(Finding::precedence)
}

/// The first cap that is nearly reached, of the guards and then of `budgets`.
pub fn nearly_spent(books: Books<'_>, lineage: &Lineage<'_>) -> Option<NearCap> {
    let near = |(owner, budget): (&str, &Budget)| {
        let Reading { used, max } = books.read(owner, &budget.counter).ok()?;
        NearCap::of(budget.measure, used, max)
    };
    spending::nearly_spent(lineage).or_else(|| binding(lineage).find_map(near))
}

/// What this much spending adds to the budgets of these policies, each of which comes with its agent.
pub fn charges<'a>(
    books: Books<'_>,
    policies: impl Iterator<Item = (&'a str, &'a Policy)>,
    cost: Amount,
    tokens: u64,
) -> Vec<(String, Charge)> {
    let mut charges = Vec::new();
    for (owner, policy) in policies {
        for budget in &policy.budgets {
            let amount = if budget.measure == Measure::Cost { cost } else { tokens.into() };
            if amount > Amount::ZERO {
                books.add_charge(&mut charges, owner, &budget.counter, amount);
            }
        }
    }
    charges
}

fn binding<'a>(lineage: &Lineage<'a>) -> impl Iterator<Item = (&'a str, &'a Budget)> {
    lineage.policies().flat_map(|(owner, policy)| policy.budgets.iter().map(|budget| (owner.id.as_str(), budget)))
}
