//! From what the stages found to one verdict.

use toolgate_protocol::{ROOT, Risk, Verdict};

use super::case::Case;
use super::finding::{Cause, Finding};
use super::spending::NearCap;
use super::{budgets, remember, safeguards};
use crate::sort::sort_by;
use crate::state::{Approval, Concern, Streak};

pub struct Ruling<'a> {
    /// The finding that stands.
    pub deciding: Finding<'a>,
    /// The others with the same verdict, in order of precedence.
    pub others: Vec<Finding<'a>>,
    /// With an ask: the rules that would spare the approver the same question.
    pub remember: Vec<String>,
    pub warning: Option<Warning>,
}

/// Something that the model should hear while there is still time to change course.
#[derive(Clone, Copy)]
pub enum Warning {
    Looping(Streak),
    Stalling { rounds: u32 },
    NearCap(NearCap),
}

impl<'a> Ruling<'a> {
    pub fn findings(&self) -> impl Iterator<Item = &Finding<'a>> {
        std::iter::once(&self.deciding).chain(&self.others)
    }

    /// All that approving it would lift.
    pub fn concerns(&self) -> Vec<Concern> {
        if self.deciding.verdict == Verdict::Ask { self.findings().map(Finding::concern).collect() } else { Vec::new() }
    }
}

pub fn weigh<'a>(case: &Case<'a>, mut found: Vec<Finding<'a>>) -> Ruling<'a> {
    let default_role = case.lineage.default_role();
    if let Some(role) = default_role {
        give_default_role(role, &mut found);
    }
    if let Some(approval) = &case.open.approval {
        apply_approval(approval, case, &mut found);
    }
    if case.defers_risk && default_role.is_none() {
        defer_risk(&mut found);
    }
    if found.len() > 1 {
        let strictest = found.iter().map(|finding| finding.verdict).max();
        found.retain(|finding| Some(finding.verdict) == strictest);
        sort_by(&mut found, Finding::precedence);
    }
    let verdict = found.first().map_or(Verdict::Allow, |finding| finding.verdict);
    let remember = if verdict == Verdict::Ask { remember::offer(case, &found) } else { Vec::new() };
    let warning = if verdict == Verdict::Stop { None } else { warning(case) };

    if found.is_empty() || (verdict == Verdict::Allow && case.open.approval.is_some()) {
        let deciding = Finding::new(Verdict::Allow, Cause::Approved, ROOT);
        return Ruling { deciding, others: Vec::new(), remember, warning };
    }
    Ruling { deciding: found.remove(0), others: found, remember, warning }
}

fn warning(case: &Case<'_>) -> Option<Warning> {
    if let Some(streak) = safeguards::nearly_looping(case) {
        return Some(Warning::Looping(streak));
    }
    if let Some(rounds) = safeguards::nearly_stalled(case) {
        return Some(Warning::Stalling { rounds });
    }
    budgets::nearly_spent(case.books(), &case.lineage).map(Warning::NearCap)
}

/// Each finding that names no role needs the default one. Only the call's own risk goes with the role that a trusted
/// rule of the session's policy names for it. Else every such call would need two answers.
fn give_default_role<'a>(default: &'a str, found: &mut [Finding<'a>]) {
    let named = |finding: &Finding<'a>| match finding.cause {
        Cause::Rule { rule, .. } if rule.is_trusted && finding.owner == ROOT => finding.role,
        _ => None,
    };
    let for_risk = found.iter().filter_map(named).min().unwrap_or(default);
    for finding in found.iter_mut().filter(|finding| finding.role.is_none()) {
        let is_risk = matches!(finding.cause, Cause::Risky { .. } | Cause::Flagged);
        finding.role = Some(if is_risk { for_risk } else { default });
    }
}

/// Leaves a call to the host's own prompt, if nothing but its risk stands against it. That prompt may be
/// switched off, so a critical call is never left to it.
fn defer_risk(found: &mut [Finding<'_>]) {
    let is_risk = |finding: &Finding<'_>| matches!(finding.cause, Cause::Risky { risk, .. } if risk < Risk::Critical);
    if !found.iter().all(|finding| finding.verdict == Verdict::Allow || is_risk(finding)) {
        return;
    }
    for finding in found.iter_mut().filter(|finding| is_risk(finding)) {
        finding.verdict = Verdict::Allow;
        finding.cause = Cause::RiskDeferred;
    }
}

/// Drops what has been approved. What is left must not fall to just anyone, if the call has needed a role.
fn apply_approval<'a>(approval: &'a Approval, case: &Case<'_>, found: &mut Vec<Finding<'a>>) {
    let is_lifted = |finding: &Finding<'_>| lifts(approval, finding, case);
    found.retain_mut(|finding| {
        if is_lifted(finding) {
            return false;
        }
        finding.role = finding.role.or(approval.role.as_deref());
        !is_lifted(finding)
    });
}

/// An approval lifts only the rules, guards and level of risk that its request showed.
fn lifts(approval: &Approval, finding: &Finding<'_>, case: &Case<'_>) -> bool {
    if finding.verdict != Verdict::Ask {
        return false;
    }
    let is_within_risk = case.call.effects.risk <= approval.risk;
    match finding.cause {
        Cause::Risky { .. } if finding.role.is_none() => is_within_risk,
        Cause::Risky { .. } | Cause::Flagged => is_within_risk && approval.lifted.contains(&finding.key()),
        _ => approval.lifted.contains(&finding.key()),
    }
}
