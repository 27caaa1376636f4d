//! From what the stages found to one decision.

use serde::{Deserialize, Serialize};
use toolgate_protocol::{Code, Concern, Decision, Notice, Stage, Verdict};

use super::{Case, Finding, budget, remember, safeguards};
use crate::policy::files::Span;
use crate::session::Approval;

/// As much as a person will read of an ask.
const MOST_SHOWN: usize = 16;

pub struct Ruling {
    pub decision: Decision,
    /// The stage that decided.
    pub stage: Stage,
    /// Where the deciding rule is written.
    pub span: Option<Span>,
    /// With an ask: all that approving it would lift.
    pub shown: Vec<Shown>,
}

/// One thing that an ask put before the approver.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Shown {
    pub key: u64,
    pub role: Option<String>,
    /// The agent whose budget is spent, if that is what asked.
    pub budget_of: Option<String>,
}

pub fn weigh(case: &Case<'_>, mut found: Vec<Finding>) -> Ruling {
    let approval = case.open.approval.as_ref();
    if let Some(approval) = approval {
        apply_approval(approval, case, &mut found);
    }
    defer_risk(case, &mut found);
    found.sort_by(|a, b| a.precedence().cmp(&b.precedence()));
    let verdict = found.first().map_or(Verdict::Allow, |finding| finding.verdict);
    found.retain(|finding| finding.verdict == verdict && (verdict != Verdict::Allow || approval.is_none()));

    let mut parts: Vec<usize> = found.iter().flat_map(|finding| finding.parts.iter().copied()).collect();
    parts.sort_unstable();
    parts.dedup();
    let asks = if verdict == Verdict::Ask { found.as_slice() } else { &[] };
    let shown = asks.iter().map(show).collect();
    let role = asks.iter().filter_map(|finding| finding.role.clone()).min();
    let (also, remember) = (further_concerns(asks), remember::offer(case, asks));

    let approved = || Finding::new(Stage::Approval, Verdict::Allow, Code::Approved, "The call was approved.");
    let deciding = found.into_iter().next().unwrap_or_else(approved);
    let (stage, span) = (deciding.stage, deciding.span);
    let decision = Decision {
        risk: Some(case.act.risk),
        parts: parts
            .iter()
            .filter_map(|&index| case.act.effects.get(index))
            .take(MOST_SHOWN)
            .map(|it| case.act.show(it))
            .collect(),
        warning: safeguards::warning(case)
            .or_else(|| budget::warning(&case.lineage))
            .filter(|_| verdict != Verdict::Stop),
        notice: (stage == Stage::Explanation).then_some(Notice::CallDropped),
        also,
        role,
        remember,
        ..deciding.into()
    };
    Ruling { decision, stage, span, shown }
}

/// Leaves a call to the host's own prompt, if nothing but its risk stands against it.
fn defer_risk(case: &Case<'_>, found: &mut [Finding]) {
    let is_mere = |it: &Finding| it.verdict == Verdict::Allow || it.code == Code::RiskThreshold;
    if case.act.call.defer_risk && found.iter().all(is_mere) {
        for finding in found.iter_mut().filter(|it| it.code == Code::RiskThreshold) {
            finding.verdict = Verdict::Allow;
            finding.reason = "Only its risk speaks against the call, and the host decides that.".into();
        }
    }
}

/// Drops what has been approved. What is left must not fall to just anyone, if the call has needed a role.
fn apply_approval(approval: &Approval, case: &Case<'_>, found: &mut Vec<Finding>) {
    found.retain(|finding| !lifts(approval, finding, case));
    if approval.role.is_some() {
        for finding in found.iter_mut().filter(|finding| finding.role.is_none()) {
            finding.role.clone_from(&approval.role);
        }
        found.retain(|finding| !lifts(approval, finding, case));
    }
}

/// An approval lifts only the rules, guards and level of risk that its request showed.
fn lifts(approval: &Approval, finding: &Finding, case: &Case<'_>) -> bool {
    let is_within_risk = case.act.risk <= approval.risk;
    finding.verdict == Verdict::Ask
        && match finding.code {
            Code::RiskThreshold => is_within_risk,
            Code::RequiresApproval => is_within_risk && approval.lifted.contains(&finding.key()),
            _ => approval.lifted.contains(&finding.key()),
        }
}

fn show(finding: &Finding) -> Shown {
    let budget_of =
        finding.limit.as_ref().filter(|_| budget::is_about_budget(finding)).map(|limit| limit.agent.clone());
    Shown { key: finding.key(), role: finding.role.clone(), budget_of }
}

fn further_concerns(asks: &[Finding]) -> Vec<Concern> {
    let mut rest = asks.iter().zip(asks.iter().skip(1)).filter(|(a, b)| a.reason != b.reason).map(|(_, b)| b);
    let concern = |finding: &Finding| Concern { code: finding.code, reason: finding.reason.clone() };
    let mut concerns: Vec<_> = rest.by_ref().take(MOST_SHOWN).map(concern).collect();
    if let Some(next) = rest.next() {
        concerns.push(Concern { code: next.code, reason: format!("And {} more.", rest.count() + 1) });
    }
    concerns
}
