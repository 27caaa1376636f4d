//! Whether a call's verdict may turn on its facts, which a host has to know before it goes on without fresh ones.

use toolgate_shell::Fit;

use super::Case;
use crate::Policy;
use crate::effects::Act;
use crate::pattern::{ArgumentPath, Selector};
use crate::policy::rules::Limit;
use crate::policy::tools::Description;

pub fn are_read(case: &Case<'_>) -> bool {
    case.lineage.policies().any(|(_, policy)| are_read_by(policy, case.act))
}

fn are_read_by(policy: &Policy, act: &Act<'_>) -> bool {
    let is_about_call =
        |it: &Selector| act.effects.iter().any(|effect| it.meets_apart_from_conditions(act, effect) != Fit::No);
    let sums_a_fact = |it: &&Limit| it.sum.as_ref().is_some_and(ArgumentPath::is_fact);
    let testing = policy.selectors().filter(|selector| selector.when.reads_facts());
    let summing = policy.limits.iter().filter(sums_a_fact).flat_map(|limit| &limit.selectors);
    let entries = policy.tools.iter().flat_map(|table| table.best_entries(act.tool()));
    testing.chain(summing).any(is_about_call)
        || entries.flat_map(|entry| &entry.descriptions).any(Description::reads_facts)
}
