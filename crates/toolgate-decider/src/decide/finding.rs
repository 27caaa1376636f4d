//! What one stage has to say about a call, a turn or a sub-agent.

use std::cmp::Ordering;

use toolgate_protocol::{Amount, Code, Risk, Stage, Verdict};
use toolgate_shell::{Consequence, Fit};

use super::safeguards::Runaway;
use super::spending::Overspending;
use crate::digest::Hasher;
use crate::effect::InvalidArgument;
use crate::pattern::{ArgumentPath, Pattern, Shape};
use crate::policy::budgets::{Budget, Measure};
use crate::policy::counter::{Counter, Unkept};
use crate::policy::limits::Limit;
use crate::policy::rules::Rule;
use crate::state::{Agent, Concern};

#[derive(Clone)]
pub struct Finding<'a> {
    pub verdict: Verdict,
    pub cause: Cause<'a>,
    /// The agent whose policy, budget or limit it comes from.
    pub owner: &'a str,
    /// The effects that it is about, as indices.
    pub parts: Vec<usize>,
    /// The role that an approver needs to lift it.
    pub role: Option<&'a str>,
}

/// In the order of the stages.
#[derive(Clone, Copy)]
pub enum Cause<'a> {
    Runaway(Runaway<'a>),

    /// The response has made its one call already.
    SecondCall,
    Unexplained,
    /// The model has replied with nothing this often when it was asked to explain.
    NeverExplained {
        replies: u32,
        max: u32,
    },

    InvalidArgument(&'a InvalidArgument),

    /// An `ask` or `deny` rule that the call meets, or might. `harm` is what comes of that.
    Rule {
        rule: &'a Rule,
        fit: Fit,
        harm: Option<Consequence>,
    },

    Limit {
        limit: &'a Limit,
        total: Amount,
        max: Amount,
        standing: LimitStanding,
    },
    LimitUnkept {
        limit: &'a Limit,
        why: Unkept<'a>,
    },
    /// An entry of `budgets` is spent, or has no room for the call.
    Budget {
        budget: &'a Budget,
        total: Amount,
        max: Amount,
    },
    BudgetUnkept {
        budget: &'a Budget,
        why: Unkept<'a>,
    },

    Protected,

    Denylisted,
    NotAllowlisted,
    TooManyCalls {
        calls: u64,
        max: u64,
    },
    Overspent(Overspending),
    Write,
    Apply,

    AutoApproved,
    /// `tool_overrides` has the verdict.
    Overridden,
    AllowRule {
        pattern: &'a Pattern,
        id: Option<&'a str>,
    },
    Grant(&'a Pattern),
    Flagged,
    /// `effect` is the riskiest that nothing covers. With none, it is the tool itself.
    Risky {
        risk: Risk,
        effect: Option<usize>,
    },
    /// The same, where the host has a prompt of its own for that.
    RiskDeferred,
    BelowThreshold,
    Approved,
}

/// How a call stands against an entry of `limits`.
#[derive(Clone, Copy, PartialEq)]
pub enum LimitStanding {
    Past,
    MightPass,
    /// The argument to add up is no number.
    Uncountable,
}

impl Cause<'_> {
    pub fn stage_and_code(&self) -> (Stage, Code) {
        match self {
            Self::Runaway(runaway) => (Stage::Safeguards, runaway.code()),
            Self::SecondCall => (Stage::Explanation, Code::OneCallPerTurn),
            Self::Unexplained => (Stage::Explanation, Code::ExplanationRequired),
            Self::NeverExplained { .. } => (Stage::Explanation, Code::ExplanationMissing),
            Self::InvalidArgument(_) => (Stage::Arguments, Code::InvalidArguments),
            Self::Rule { fit: Fit::Yes, rule, .. } if rule.verdict == Verdict::Deny => (Stage::Rules, Code::DenyRule),
            Self::Rule { fit: Fit::Yes, .. } => (Stage::Rules, Code::AskRule),
            Self::Rule { .. } => (Stage::Rules, Code::Unresolved),
            Self::Limit { standing: LimitStanding::Past, .. } => (Stage::Limits, Code::UsageLimit),
            Self::Limit { .. } => (Stage::Limits, Code::Unresolved),
            Self::LimitUnkept { .. } | Self::BudgetUnkept { .. } => (Stage::Limits, Code::CannotCount),
            Self::Budget { budget, .. } if budget.measure == Measure::Cost => (Stage::Limits, Code::CostLimit),
            Self::Budget { .. } => (Stage::Limits, Code::TokenLimit),
            Self::Protected => (Stage::Protected, Code::Protected),
            Self::Denylisted => (Stage::Guards, Code::Denylist),
            Self::NotAllowlisted => (Stage::Guards, Code::Allowlist),
            Self::TooManyCalls { .. } => (Stage::Guards, Code::CallLimit),
            Self::Overspent(Overspending::Cost { .. }) => (Stage::Guards, Code::CostLimit),
            Self::Overspent(Overspending::Unpriced { .. }) => (Stage::Guards, Code::Unresolved),
            Self::Overspent(Overspending::Tokens { .. }) => (Stage::Guards, Code::TokenLimit),
            Self::Write => (Stage::Guards, Code::WriteApproval),
            Self::Apply => (Stage::Guards, Code::ApplyApproval),
            Self::AutoApproved => (Stage::Approval, Code::AutoApprove),
            Self::Overridden => (Stage::Approval, Code::ToolOverride),
            Self::AllowRule { .. } => (Stage::Approval, Code::AllowRule),
            Self::Grant(_) => (Stage::Approval, Code::Grant),
            Self::Flagged => (Stage::Approval, Code::RequiresApproval),
            Self::Risky { .. } | Self::RiskDeferred => (Stage::Approval, Code::RiskThreshold),
            Self::BelowThreshold => (Stage::Approval, Code::BelowThreshold),
            Self::Approved => (Stage::Approval, Code::Approved),
        }
    }
}

impl<'a> Finding<'a> {
    pub fn new(verdict: Verdict, cause: Cause<'a>, owner: &'a str) -> Self {
        Self { verdict, cause, owner, parts: Vec::new(), role: None }
    }

    pub fn of_runaway(runaway: Runaway<'a>, agent: &'a Agent) -> Self {
        Self::new(runaway.verdict(), Cause::Runaway(runaway), runaway.owner(agent))
    }

    pub fn stage(&self) -> Stage {
        self.cause.stage_and_code().0
    }

    pub fn code(&self) -> Code {
        self.cause.stage_and_code().1
    }

    /// The pattern of the rule, limit or grant that was met.
    pub fn pattern(&self) -> Option<&'a Pattern> {
        match self.cause {
            Cause::Rule { rule, .. } => Some(&rule.selector.pattern),
            Cause::Limit { limit, .. } | Cause::LimitUnkept { limit, .. } => Some(&limit.selectors.first()?.pattern),
            Cause::AllowRule { pattern, .. } | Cause::Grant(pattern) => Some(pattern),
            _ => None,
        }
    }

    /// What a decision calls the rule, limit, budget or grant that was met: its id, or else its pattern.
    pub fn rule_name(&self) -> Option<&'a str> {
        let id = match self.cause {
            Cause::Rule { rule, .. } => rule.id.as_deref(),
            Cause::AllowRule { id, .. } => id,
            _ => self.counter().and_then(|counter| counter.id.as_deref()),
        };
        id.or(self.pattern().map(|pattern| pattern.text.as_str()))
    }

    fn counter(&self) -> Option<&'a Counter> {
        match self.cause {
            Cause::Limit { limit, .. } | Cause::LimitUnkept { limit, .. } => Some(&limit.counter),
            Cause::Budget { budget, .. } | Cause::BudgetUnkept { budget, .. } => Some(&budget.counter),
            _ => None,
        }
    }

    /// The least stands. What rules say breaks ties, so that their order never shows in an answer.
    pub fn precedence(&self, other: &Self) -> Ordering {
        let text = |finding: &Self| finding.pattern().map(|pattern| &pattern.text);
        let strictest_first = other.verdict.cmp(&self.verdict);
        strictest_first
            .then_with(|| self.cause.stage_and_code().cmp(&other.cause.stage_and_code()))
            .then_with(|| other.weight().cmp(&self.weight()))
            .then_with(|| text(self).cmp(&text(other)))
            .then_with(|| match (self.cause, other.cause) {
                (Cause::Rule { rule: ours, .. }, Cause::Rule { rule: theirs, .. }) => {
                    let rank = |rule: &'a Rule| (rule_key(rule, None), &rule.reason, &rule.approver, &rule.id);
                    (&self.parts, rank(ours)).cmp(&(&other.parts, rank(theirs)))
                }
                _ => self.rank_of_counter().cmp(&other.rank_of_counter()),
            })
    }

    fn rank_of_counter(&self) -> Option<impl Ord + use<'a>> {
        let counter = self.counter()?;
        let (max, reason) = match self.cause {
            Cause::Limit { limit, max, .. } => (max, limit.reason.as_deref()),
            Cause::Budget { max, .. } => (max, None),
            _ => (Amount::ZERO, None),
        };
        Some((counter.meter.as_str(), max, reason, counter.by.as_ref().map(ArgumentPath::text)))
    }

    /// Among rules, the one about the worst harm speaks first, then an author's own, and then the more particular.
    fn weight(&self) -> Option<(Option<Consequence>, bool, bool)> {
        let Cause::Rule { rule, fit, harm } = self.cause else { return None };
        let is_particular = !matches!(rule.selector.pattern.shape, Shape::Does(_));
        Some((harm.filter(|_| fit == Fit::Yes), !rule.is_shipped(), is_particular))
    }

    /// What an approval has to name to lift this.
    pub fn key(&self) -> u64 {
        let (code, owner) = (self.code(), Some(self.owner));
        match self.cause {
            Cause::Rule { rule, .. } => rule_key(rule, self.role),
            Cause::Limit { limit, .. } => limit_key(limit, code, self.role, self.owner),
            Cause::TooManyCalls { .. } | Cause::Overspent(_) => concern_key(Some(code), None, self.role, owner),
            _ => concern_key(Some(code), None, self.role, None),
        }
    }

    /// This as a request keeps it.
    pub fn concern(&self) -> Concern {
        let is_about_budget = matches!(self.cause, Cause::Overspent(_));
        let budget_of = is_about_budget.then(|| self.owner.into());
        Concern { key: self.key(), role: self.role.map(String::from), budget_of }
    }
}

/// A rule is the same rule whether it matched or only might have.
pub fn rule_key(rule: &Rule, role: Option<&str>) -> u64 {
    let mut hasher = Hasher::default();
    rule.identify(hasher.text("rule"));
    hasher.optional(role).finish().short()
}

pub fn limit_key(limit: &Limit, code: Code, role: Option<&str>, owner: &str) -> u64 {
    let Counter { meter, max, by, .. } = &limit.counter;
    let subject = format!("{meter} {max}{}", by.as_ref().map_or("", ArgumentPath::text));
    concern_key(Some(code), Some(&subject), role, Some(owner))
}

/// Stored approvals hold these, so what goes into one never changes.
pub fn concern_key(code: Option<Code>, subject: Option<&str>, role: Option<&str>, owner: Option<&str>) -> u64 {
    let code = code.map(|code| code.to_string());
    Hasher::default().optional(code.as_deref()).optional(subject).optional(role).optional(owner).finish().short()
}
