//! Whether a call's verdict may turn on its facts, which a host has to know before it goes on without fresh ones.

use toolgate_shell::Fit;

use super::case::Case;
use crate::effect::AnalysedCall;
use crate::pattern::{ArgumentPath, Selector};
use crate::policy::Policy;
use crate::policy::limits::Limit;
use crate::policy::tools::Description;

pub fn are_read(case: &Case<'_>) -> bool {
    case.lineage.policies().any(|(_, policy)| are_read_by(policy, &case.call))
}

fn are_read_by(policy: &Policy, call: &AnalysedCall<'_>) -> bool {
    let is_about_call =
        |it: &Selector| call.effects.list.iter().any(|effect| it.meets_apart_from_conditions(call, effect) != Fit::No);
    let sums_a_fact = |it: &&Limit| it.sum.as_ref().is_some_and(ArgumentPath::is_fact);
    let testing = policy.selectors().filter(|selector| selector.when.reads_facts());
    let summing = policy.limits.iter().filter(sums_a_fact).flat_map(|limit| &limit.selectors);
    let entries = policy.tools.iter().flat_map(|table| table.best_entries(call.tool));
    testing.chain(summing).any(is_about_call)
        || entries.flat_map(|entry| &entry.descriptions).any(Description::reads_facts)
}
