//! Cost and token budgets, over an agent and all its ancestors.

use toolgate_protocol::{Amount, Budget, Code, Decision, Stage, Verdict};

use super::Finding;
use crate::session::{Lineage, Spent};

/// Late enough not to nag, and early enough to finish the work in hand.
const WARN_AT_PERCENT: u64 = 80;

fn ask(code: Code, reason: String) -> Finding {
    Finding::new(Stage::Guards, Verdict::Ask, code, reason)
}

/// A budget is spent when the amount so far has reached it, or `declared` would pass it.
pub fn check(agent: &str, caps: &Budget, spent: &Spent, declared: Amount, found: &mut Vec<Finding>) {
    let after = spent.cost.plus(declared);
    if let Some(max) = caps.cost.filter(|&max| spent.cost >= max || after > max) {
        let more = if declared == Amount::ZERO { String::new() } else { format!(", and this call costs {declared}") };
        let reason = format!("Cost limit reached: {} of {max} is spent{more}. Going on needs approval.", spent.cost);
        found.push(ask(Code::CostLimit, reason).limit(agent, "max_total_cost", max, after));
    } else if let Some(max) = caps.cost.filter(|_| spent.is_unpriced) {
        let reason = format!(
            "A model's usage came with no cost and has no entry in `prices`, so the cost limit of {max} cannot be kept. \
             Going on needs approval."
        );
        found.push(ask(Code::Unresolved, reason).limit(agent, "max_total_cost", max, spent.cost));
    }
    if let Some(max) = caps.tokens.filter(|&max| spent.tokens >= max) {
        let reason = format!("Token limit reached: {} of {max} are used. Going on needs approval.", spent.tokens);
        found.push(ask(Code::TokenLimit, reason).limit(agent, "max_total_tokens", max, spent.tokens));
    }
}

pub fn is_about_budget(finding: &Finding) -> bool {
    finding.stage == Stage::Guards && matches!(finding.code, Code::CostLimit | Code::TokenLimit | Code::Unresolved)
}

/// What is wrong with the budgets in a lineage, from the root down.
pub fn findings(lineage: &Lineage<'_>, declared: Amount) -> Vec<Finding> {
    let mut found = Vec::new();
    lineage.budgets().for_each(|(agent, caps)| check(&agent.id, &caps, &agent.spent, declared, &mut found));
    found
}

/// The decision where a budget asked and nobody lifted it.
pub fn enforce(finding: Finding, verdict: Verdict) -> Decision {
    let reason = finding.reason.replace("Going on needs approval.", "Report what is done so far.");
    let code = if finding.code == Code::Unresolved { Code::CostLimit } else { finding.code };
    Finding { verdict, code, reason, ..finding }.into()
}

pub fn warning(lineage: &Lineage<'_>) -> Option<String> {
    let near = |what: &str, spent: Amount, max: Option<Amount>| {
        let max = max.filter(|&max| spent < max && spent.scaled(100, 1) >= max.scaled(WARN_AT_PERCENT, 1))?;
        Some(format!(
            "{spent} of the {what} budget of {max} is used, which is {WARN_AT_PERCENT}% or more. Plan to finish."
        ))
    };
    lineage.budgets().find_map(|(agent, caps)| {
        near("cost", agent.spent.cost, caps.cost)
            .or_else(|| near("token", agent.spent.tokens.into(), caps.tokens.map(Amount::from)))
    })
}
