//! `ask` and `deny` rules. One that only might apply asks.

use hashbrown::HashMap;
use toolgate_protocol::Verdict;
use toolgate_shell::Fit;

use super::case::Case;
use super::finding::{Cause, Finding};
use super::{evidence, marks};
use crate::effect::Effect;
use crate::policy::Policy;
use crate::policy::rules::Rule;
use crate::state::Agent;

/// A rule gives one finding, about the effects that meet it most surely.
pub fn judge<'a>(case: &Case<'a>, found: &mut Vec<Finding<'a>>) {
    for (owner, policy) in case.lineage.policies() {
        // For each rule that an effect has met: how surely, and where its finding is.
        let mut met = HashMap::<usize, (Fit, usize)>::new();
        for (part, effect) in case.call.effects.list.iter().enumerate() {
            policy.tightening.candidates(&case.call, effect, &mut |index, rule| {
                let fit = meets(case, owner, policy, rule, effect);
                if fit == Fit::No {
                    return;
                }
                let (surest, place) = met.entry(index).or_insert((fit, found.len()));
                match found.get_mut(*place) {
                    None => found.push(finding(owner, rule, fit, part)),
                    Some(earlier) if fit > *surest => *earlier = finding(owner, rule, fit, part),
                    Some(earlier) if fit == *surest => earlier.parts.push(part),
                    Some(_) => {}
                }
                *surest = fit.max(*surest);
            });
        }
    }
}

fn meets(case: &Case<'_>, owner: &Agent, policy: &Policy, rule: &Rule, effect: &Effect) -> Fit {
    match rule.selector.meets(&case.call, effect) {
        Fit::No => Fit::No,
        Fit::Maybe if policy.is_shipped(rule) && evidence::is_coincidence(rule, effect) => Fit::No,
        fit => marks::raised(case, owner, policy, rule, effect).fold(fit, Fit::min),
    }
}

fn finding<'a>(owner: &'a Agent, rule: &'a Rule, fit: Fit, part: usize) -> Finding<'a> {
    Finding {
        verdict: if fit == Fit::Yes { rule.verdict } else { Verdict::Ask },
        cause: Cause::Rule { rule, fit },
        owner: &owner.id,
        parts: vec![part],
        role: rule.approver.as_deref(),
    }
}
