//! A profile's guards. Each asks, and only an approver lifts one.

use toolgate_protocol::{Amount, ROOT, Verdict};

use super::case::Case;
use super::finding::{Cause, Finding};
use super::spending;
use crate::effect::ToolName;
use crate::policy::guards::Guards;
use crate::state::Spent;

/// The step that makes staged work real.
const APPLY: &str = "__apply__";

/// What the guards look at in a call.
#[derive(Clone, Copy)]
pub struct GuardedCall<'a> {
    pub tool: ToolName<'a>,
    pub is_write: bool,
    /// The calls so far in this step, unless this one is already among them.
    pub calls: Option<u64>,
}

pub fn judge<'a>(case: &Case<'a>, found: &mut Vec<Finding<'a>>) {
    let effects = case.call.effects;
    for (owner, policy) in case.lineage.policies() {
        let calls = if case.is_counted() { None } else { Some(owner.spent.calls_in_step) };
        let call = GuardedCall { tool: case.call.tool, is_write: effects.is_write, calls };
        check(&policy.guards, &call, &owner.id, found);
    }
    if case.is_counted() {
        return;
    }
    for (owner, past) in spending::overspending(&case.lineage, effects.cost) {
        found.push(Finding::new(Verdict::Ask, Cause::Overspent(past), owner));
    }
}

fn check<'a>(guards: &Guards, call: &GuardedCall<'_>, owner: &'a str, found: &mut Vec<Finding<'a>>) {
    let mut ask = |cause| found.push(Finding::new(Verdict::Ask, cause, owner));
    if guards.denylists(call.tool) {
        ask(Cause::Denylisted);
    }
    if guards.omits(call.tool) {
        ask(Cause::NotAllowlisted);
    }
    if let (Some(max), Some(calls)) = (guards.max_calls, call.calls)
        && calls >= max
    {
        ask(Cause::TooManyCalls { calls, max });
    }
    if guards.asks_for_writes && call.is_write {
        ask(Cause::Write);
    }
    if guards.asks_for_apply && call.tool.name == APPLY {
        ask(Cause::Apply);
    }
}

/// What the guards alone say of a call, outside any session. `cost` is what has been spent.
pub fn query(guards: &Guards, call: &GuardedCall<'_>, cost: Amount) -> Option<Finding<'static>> {
    let mut found = Vec::new();
    check(guards, call, ROOT, &mut found);
    if let Some(past) = spending::past_cost(&guards.budget, &Spent { cost, ..Spent::default() }, Amount::ZERO) {
        found.push(Finding::new(Verdict::Ask, Cause::Overspent(past), ROOT));
    }
    found.into_iter().min_by_key(Finding::code)
}
