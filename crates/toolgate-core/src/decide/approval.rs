//! The approval gate: the only stage that can allow, and the only one where allow rules and grants act.

use std::collections::BTreeMap;

use toolgate_protocol::{Approval, Code, Decision, Duration, Error, ErrorCode, Risk, Stage, Verdict};
use toolgate_shell::Fit;

use super::{Case, Finding, marks};
use crate::effects::{Effect, What, names_critical_place};
use crate::pattern::{Pattern, ToolName, ToolPattern};
use crate::policy::Policy;
use crate::policy::settings::Settings;
use crate::session::Agent;

#[derive(Debug, Default)]
pub struct Gate {
    pub auto_approve: bool,
    threshold: Risk,
    pub overrides: Vec<(ToolPattern, bool)>,
    pub timeout: Option<Duration>,
}

fn finding(verdict: Verdict, code: Code, reason: impl Into<String>) -> Finding {
    Finding::new(Stage::Approval, verdict, code, reason)
}

/// `offered` are patterns to try as if they were granted.
pub fn judge(case: &Case<'_>, offered: &[Pattern], found: &mut Vec<Finding>) {
    // A sub-agent's profile that only adds a rule or a limit leaves the gate to its ancestors.
    let has_gate = |policy: &Policy| policy.stated.auto_approve.is_some() || policy.stated.risk_threshold.is_some();
    for (owner, policy) in case.lineage.policies().filter(|(owner, policy)| owner.parent.is_none() || has_gate(policy))
    {
        found.push(policy.gate.settled(case.act.tool()).unwrap_or_else(|| by_effects(case, owner, policy, offered)));
    }
}

/// An allow rule or a grant that matches.
#[derive(Clone, Copy)]
struct Cover<'a> {
    code: Code,
    pattern: &'a Pattern,
}

impl Cover<'_> {
    fn least(a: Option<Self>, b: Option<Self>) -> Option<Self> {
        a.into_iter().chain(b).min_by_key(|it| (it.code, &it.pattern.text))
    }
}

fn by_effects(case: &Case<'_>, owner: &Agent, policy: &Policy, offered: &[Pattern]) -> Finding {
    let (act, gate) = (case.act, &policy.gate);
    let (mut matched, mut uncovered) = (None, Vec::new());
    let (mut tool_is_allowed, mut allowed_command) = (false, None);
    for (index, effect) in act.effects.iter().enumerate().filter(|(_, effect)| !effect.is_mention()) {
        let own = cover(case, owner, policy, offered, effect);
        match (&effect.what, own) {
            (What::Tool, Some(_)) => tool_is_allowed = true,
            (What::Run, Some(_)) => allowed_command = effect.command,
            _ => {}
        }
        matched = Cover::least(matched, own.filter(|_| effect.may_loosen()));
        let is_inherited = tool_is_allowed || (effect.is_operand && effect.command == allowed_command);
        let is_flagged = matches!(effect.what, What::Tool) && act.requires_approval;
        let needs_cover = is_flagged || (effect.risk >= gate.threshold && !act.is_inert(effect));
        if needs_cover && own.is_none() && (!is_inherited || effect.is_critical_write()) {
            uncovered.push(index);
        }
    }
    if let Some(Cover { code, pattern }) = matched.filter(|_| uncovered.is_empty()) {
        let source = if code == Code::Grant { "remembered approval" } else { "rule" };
        return Finding {
            rule: Some(pattern.text.clone()),
            span: Some(pattern.span).filter(|_| code == Code::AllowRule && owner.parent.is_none()),
            ..finding(Verdict::Allow, code, ["Allowed by the ", source, " `", &pattern.text, "`."].concat())
        };
    }
    let riskiest = uncovered.iter().rev().filter_map(|&index| act.effects.get(index)).max_by_key(|effect| effect.risk);
    let doing = || riskiest.map_or_else(|| format!("Using `{}`", act.tool()), |effect| act.phrase(effect));
    let risk = riskiest.map_or(act.risk, |effect| effect.risk);
    let is_flagged = act.requires_approval && !tool_is_allowed;
    Finding { parts: uncovered, ..gate.by_risk(act.tool(), is_flagged, risk, doing) }
}

fn cover<'a>(
    case: &'a Case<'_>,
    owner: &Agent,
    policy: &'a Policy,
    offered: &'a [Pattern],
    effect: &Effect,
) -> Option<Cover<'a>> {
    let act = case.act;
    let suffices = |pattern: &Pattern| {
        !effect.is_critical_write() || pattern.path().is_some_and(|path| names_critical_place(act.world(), path))
    };
    let mut best = None;
    policy.loosening.candidates(act, effect, &mut |rule| {
        let pattern = &rule.selector.pattern;
        let marks_agree = || marks::raised(case, owner, policy, rule, effect).all(|raised| raised == Fit::No);
        if rule.selector.admits(act, effect) && marks_agree() && suffices(pattern) {
            best = Cover::least(best, Some(Cover { code: Code::AllowRule, pattern }));
        }
    });
    let mut granted = case.grants().filter_map(|grant| grant.pattern.as_ref()).chain(offered);
    best.or_else(|| {
        granted.find(|it| it.admits(act, effect) && suffices(it)).map(|pattern| Cover { code: Code::Grant, pattern })
    })
}

impl Gate {
    pub fn set(&mut self, settings: &Settings) {
        self.auto_approve = settings.auto_approve == Some(true);
        self.threshold = settings.risk_threshold.unwrap_or_default();
        self.timeout = settings.timeout.or(None);
    }

    /// The answer that the settings give for a tool, whatever the call does.
    fn settled(&self, tool: ToolName<'_>) -> Option<Finding> {
        if self.auto_approve {
            Some(finding(Verdict::Allow, Code::AutoApprove, "The policy approves calls automatically."))
        } else if self.denies(tool) {
            let reason = format!("The policy switches `{tool}` off. Go on without it, or tell the user.");
            Some(finding(Verdict::Deny, Code::ToolOverride, reason))
        } else if self.overrides.iter().any(|(pattern, allows)| *allows && pattern.admits(tool)) {
            Some(finding(Verdict::Allow, Code::ToolOverride, format!("The policy always allows `{tool}`.")))
        } else {
            None
        }
    }

    fn by_risk(&self, tool: ToolName<'_>, is_flagged: bool, risk: Risk, doing: impl FnOnce() -> String) -> Finding {
        if is_flagged {
            finding(Verdict::Ask, Code::RequiresApproval, format!("The tool `{tool}` always needs approval."))
        } else if risk >= self.threshold {
            let reason = format!("{} is {risk} risk, and {} risk or above needs approval.", doing(), self.threshold);
            finding(Verdict::Ask, Code::RiskThreshold, reason)
        } else {
            finding(Verdict::Allow, Code::BelowThreshold, "The call's risk is below the threshold.")
        }
    }

    /// The tools that an override denies.
    pub fn denied(&self) -> impl Iterator<Item = &ToolPattern> {
        self.overrides.iter().filter(|(_, allows)| !allows && !self.auto_approve).map(|(pattern, _)| pattern)
    }

    pub fn denies(&self, tool: ToolName<'_>) -> bool {
        self.denied().any(|pattern| pattern.meets(tool))
    }

    /// Asks a gate alone, outside any session.
    pub fn query(settings: &Approval, tool: &str, risk: Risk, is_flagged: bool) -> Result<Decision, Error> {
        let parse = |(name, &allows): (&String, _)| Ok((ToolPattern::new(name)?, allows));
        let overrides = settings.tool_overrides.iter().map(parse).collect::<Result<_, String>>();
        let overrides =
            overrides.map_err(|why| Error::new(ErrorCode::BadArgument, format!("In `tool_overrides`, {why}.")))?;
        let gate =
            Self { auto_approve: settings.auto_approve, threshold: settings.risk_threshold, overrides, timeout: None };
        let tool = ToolName::split(tool);
        let found =
            gate.settled(tool).unwrap_or_else(|| gate.by_risk(tool, is_flagged, risk, || format!("Using `{tool}`")));
        Ok(Decision { risk: Some(risk), ..found.into() })
    }

    pub fn view(&self) -> Approval {
        let mut tool_overrides = BTreeMap::new();
        for (pattern, allows) in &self.overrides {
            *tool_overrides.entry(pattern.text.clone()).or_insert(true) &= allows;
        }
        Approval {
            auto_approve: self.auto_approve,
            risk_threshold: self.threshold,
            tool_overrides,
            timeout: self.timeout,
        }
    }
}
