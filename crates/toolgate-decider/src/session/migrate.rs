//! Brings the state of an older release up to date.
//!
//! | Revision | Changed |
//! |---|---|
//! | 1 | Limits that differ only in their exceptions no longer share a meter. |
//! | 2 | Meters and approvals are named by a digest of their rule, and no longer by its words. |

use hashbrown::HashMap;
use toolgate_protocol::Code;

use super::Session;
use crate::decide::{concern_key, limit_key, rule_key};
use crate::policy::Policy;
use crate::policy::limits::Limit;
use crate::render::rule::{label, measure};
use crate::state::{Lineage, OpenCall, Phase, REVISION};

impl Session {
    /// This runs whenever the session goes on under a policy, since a meter outlives its limit, and only
    /// a policy that has the limit again can tell the meter's new name.
    pub(super) fn migrate(&mut self) {
        let has_worded_meters = self.state.agents.iter_mut().any(|agent| agent.meters.names().any(is_worded));
        if has_worded_meters {
            self.rename_meters();
        }
        if self.state.revision < 2 {
            self.rename_approvals();
        }
        self.state.revision = self.state.revision.max(REVISION);
    }

    #[inline(never)]
    fn rename_meters(&mut self) {
        // Each limit's agent, the words that named its meter, and that meter's name now.
        let mut renamed = Vec::new();
        for agent in self.state.agents.iter_mut() {
            let policy = match &agent.profile {
                Some(own) => &own.policy,
                None if agent.is_root() => &self.policy,
                None => continue,
            };
            let first = renamed.len();
            for limit in &policy.limits {
                let words = old_words(limit, self.state.revision);
                agent.meters.copy(&words, &limit.counter.meter);
                renamed.push((agent.id.clone(), words, limit.counter.meter.clone()));
            }
            for (_, words, _) in renamed.iter().skip(first) {
                agent.meters.remove(words);
            }
        }
        // What an open call has charged goes back to the same meter if it does not run. Where several
        // limits shared that, there is no telling which it drew on, and they all stay charged.
        for open in self.state.calls.iter_mut() {
            for (owner, charge) in open.reservation.iter_mut().flat_map(|reservation| &mut reservation.charges) {
                let mut heirs = renamed.iter().filter(|(agent, words, _)| agent == owner && *words == charge.meter);
                if let Some((_, _, meter)) = heirs.next()
                    && heirs.all(|(_, _, other)| other == meter)
                {
                    charge.meter.clone_from(meter);
                }
            }
        }
    }

    /// A key whose rule the policy no longer has is left as it is, and lifts nothing.
    #[inline(never)]
    fn rename_approvals(&mut self) {
        let mut renamed = HashMap::new();
        for open in self.state.calls.all() {
            let Ok(lineage) = self.lineage(&open.agent) else { continue };
            if open.approval.is_some() || open.request().is_some() {
                note_new_keys(&lineage, open, self.state.revision, &mut renamed);
            }
        }
        let rename = |key: &mut u64| *key = renamed.get(key).copied().unwrap_or(*key);
        for open in self.state.calls.iter_mut() {
            if let Some(approval) = &mut open.approval {
                approval.lifted.iter_mut().for_each(rename);
            }
            if let Phase::Pending(request) = &mut open.phase {
                request.concerns.iter_mut().for_each(|concern| rename(&mut concern.key));
            }
        }
    }
}

/// A digest has no spaces.
fn is_worded(meter: &str) -> bool {
    meter.contains(' ')
}

fn old_words(limit: &Limit, revision: u32) -> String {
    if revision == 0 { measure(limit, &[]) } else { measure(limit, &limit.exceptions()) }
}

/// Notes the new key of each rule and limit that binds a call, by its old one.
fn note_new_keys(lineage: &Lineage<'_>, open: &OpenCall, revision: u32, renamed: &mut HashMap<u64, u64>) {
    let approved_role = open.approval.as_ref().and_then(|approval| approval.role.as_deref());
    for (owner, policy) in lineage.policies() {
        for role in [None, approved_role] {
            note_keys_of(policy, &owner.id, role, revision, renamed);
        }
    }
}

fn note_keys_of(policy: &Policy, owner: &str, role: Option<&str>, revision: u32, renamed: &mut HashMap<u64, u64>) {
    for rule in policy.tightening.iter() {
        let role = rule.approver.as_deref().or(role);
        let words = format!("{} {}", rule.verdict, label(rule));
        renamed.insert(concern_key(None, Some(&words), role, None), rule_key(rule, role));
    }
    for limit in &policy.limits {
        let words = format!("{} {}", old_words(limit, revision), limit.counter.max);
        for code in [Code::UsageLimit, Code::Unresolved] {
            let old = concern_key(Some(code), Some(&words), role, Some(owner));
            renamed.insert(old, limit_key(limit, code, role, owner));
        }
    }
}
