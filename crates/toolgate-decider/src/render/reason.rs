//! Why: a sentence or two for each finding and each warning.

use std::borrow::Cow;

use toolgate_protocol::{Amount, Code, Decision, Risk, Verdict};
use toolgate_shell::{Consequence, Fit};

use super::effect::{phrase, tool_name};
use super::{counter, harm, limit, rule};
use crate::decide::safeguards::{Runaway, Safeguard};
use crate::decide::spending::{NearCap, Overspending, WARN_AT_PERCENT};
use crate::decide::{Cause, Finding, LimitStanding, Warning};
use crate::effect::{AnalysedCall, ArgumentFault, Effect, EffectKind, InvalidArgument, ToolName};
use crate::pattern::Shape;
use crate::policy::budgets::Measure;
use crate::policy::rules::Rule;
use crate::text::{join, quote};

const NEEDS_APPROVAL: &str = ", so it needs approval.";

/// What a finding is about.
#[derive(Clone, Copy)]
pub enum Subject<'a> {
    Call(&'a AnalysedCall<'a>),
    /// A tool that the guards or the gate are asked about alone.
    Tool(ToolName<'a>),
    /// A turn or a sub-agent.
    Agent,
}

impl<'a> Subject<'a> {
    fn tool(self) -> Cow<'a, str> {
        match self {
            Self::Call(call) => tool_name(call.tool),
            Self::Tool(tool) => tool_name(tool),
            Self::Agent => "".into(),
        }
    }

    fn effect(self, index: Option<usize>) -> Option<(&'a AnalysedCall<'a>, &'a Effect)> {
        let Self::Call(call) = self else { return None };
        Some((call, call.effects.get(index?)?))
    }

    /// One of its effects as the subject of a sentence, or else the use of its tool.
    fn doing(self, index: Option<usize>) -> String {
        let Some((call, effect)) = self.effect(index) else { return join(&["Using `", &self.tool(), "`"]) };
        match (harm::runner(call, effect), &effect.kind) {
            (Some(runner), EffectKind::Run) => join(&[&runner, ", and that"]),
            (Some(runner), _) => join(&[&runner, ", and that access"]),
            (None, _) => phrase(call, effect),
        }
    }
}

pub fn reason(finding: &Finding<'_>, subject: Subject<'_>) -> String {
    match finding.cause {
        Cause::AllowRule { pattern, .. } => join(&["Allowed by the rule `", &pattern.text, "`."]),
        Cause::Grant(pattern) => join(&["Allowed by the remembered approval `", &pattern.text, "`."]),
        Cause::AutoApproved => "The policy approves calls automatically.".into(),
        Cause::BelowThreshold => "The call's risk is below the threshold.".into(),
        Cause::RiskDeferred => "Only its risk speaks against the call, and the host decides that.".into(),
        Cause::Approved => "The call was approved.".into(),
        Cause::Risky { risk, effect } => of_risk(risk, effect, subject),
        Cause::Rule { rule, fit: Fit::Yes, harm } => of_rule(rule, harm, finding.parts.first().copied(), subject),
        Cause::Rule { rule, .. } => of_doubt(rule, finding.parts.first().copied(), subject, ending(finding.verdict)),
        Cause::Runaway(runaway) => of_runaway(runaway, subject),
        Cause::InvalidArgument(invalid) => of_argument(invalid, subject),
        Cause::Limit { limit, total, max, standing: LimitStanding::Past } => counter::past_limit(limit, total, max),
        Cause::Limit { limit, max, standing, .. } => counter::doubt(limit, max, standing) + ending(finding.verdict),
        Cause::LimitUnkept { limit, why } => counter::unkept(&counter::measure_of_limit(limit), why),
        Cause::Budget { budget, total, max } => counter::past_budget(budget, total, max, finding.verdict),
        Cause::BudgetUnkept { budget, why } => counter::unkept(&counter::measure_of_budget(budget), why),
        Cause::Overspent(past) if finding.verdict == Verdict::Deny => of_budget(past, "Tell the user."),
        Cause::Overspent(past) => of_budget(past, "Going on needs approval."),
        Cause::Protected => {
            let doing = subject.doing(finding.parts.first().copied());
            join(&[&doing, " could change the policy or the gate's own state, so it needs approval."])
        }
        Cause::SecondCall => {
            "Only the first call of a response runs. Explain its result, then make this call again.".into()
        }
        Cause::Unexplained => {
            "The last tool result has to be explained, in a reply with no tool calls, before this call.".into()
        }
        Cause::NeverExplained { replies, .. } => {
            format!("The model was asked {replies} times to explain a tool result, and said nothing.")
        }
        Cause::TooManyCalls { max, .. } => {
            format!("The limit of {max} tool calls in one step is reached, so another needs approval.")
        }
        Cause::Apply => "Applying staged work needs approval.".into(),
        Cause::Denylisted => about_tool("The tool", subject, " is on the denylist, so it needs approval."),
        Cause::NotAllowlisted => about_tool("The tool", subject, " is not on the allowlist, so it needs approval."),
        Cause::Write => about_tool("Writes need approval, and this call to", subject, " may write."),
        Cause::Flagged => about_tool("The tool", subject, " always needs approval."),
        Cause::Overridden if finding.verdict == Verdict::Allow => about_tool("The policy always allows", subject, "."),
        Cause::Overridden => about_tool("The policy switches", subject, " off. Go on without it, or tell the user."),
    }
}

/// How a sentence ends that says what cannot be told.
fn ending(verdict: Verdict) -> &'static str {
    if verdict == Verdict::Deny { ", and the policy denies what it cannot tell." } else { NEEDS_APPROVAL }
}

fn about_tool(before: &str, subject: Subject<'_>, after: &str) -> String {
    join(&[before, " `", &subject.tool(), "`", after])
}

fn word_for(risk: Risk) -> &'static str {
    match risk {
        Risk::Low => "low",
        Risk::Medium => "medium",
        Risk::High => "high",
        Risk::Critical => "critical",
    }
}

fn of_risk(risk: Risk, effect: Option<usize>, subject: Subject<'_>) -> String {
    let found = subject.effect(effect);
    if let Some(why) = found.and_then(|(call, effect)| harm::of_risk(call, effect)) {
        return why + NEEDS_APPROVAL;
    }
    if found.is_some_and(|(_, effect)| !matches!(effect.kind, EffectKind::Tool)) {
        return subject.doing(effect) + " needs approval under this policy.";
    }
    join(&["The tool `", &subject.tool(), "` is ", word_for(risk), " risk", NEEDS_APPROVAL])
}

fn of_rule(rule: &Rule, harm: Option<Consequence>, part: Option<usize>, subject: Subject<'_>) -> String {
    let label = rule::label(rule);
    let is_about_harm = matches!(rule.selector.pattern.shape, Shape::Does(_) | Shape::WholeHome);
    let harm = match (harm, subject.effect(part)) {
        // To call deleting `.git` a write would make light of it.
        (Some(kind), Some((call, effect))) if is_about_harm || is_loss_of_files(rule, effect) => {
            Some(harm::of_kind(call, effect, kind))
        }
        _ => None,
    };
    if rule.verdict == Verdict::Deny {
        let advice =
            rule.reason.as_deref().unwrap_or("Do not try to get around it; go on without it, or tell the user.");
        return match harm {
            Some(harm) => join(&[&harm, ", so the rule `", &label, "` denies it. ", advice]),
            None => join(&[&subject.doing(part), " is denied by the rule `", &label, "`. ", advice]),
        };
    }
    match (harm, &rule.reason) {
        // A shipped rule's reason is the end of a sentence.
        (Some(harm), _) if rule.is_shipped() && !is_about_harm => harm + NEEDS_APPROVAL,
        (_, Some(why)) if rule.is_shipped() => join(&[&subject.doing(part), " needs approval, since ", why]),
        (Some(harm), _) => with_own_reason(harm + NEEDS_APPROVAL, rule),
        (None, _) => {
            with_own_reason(join(&[&subject.doing(part), " needs approval under the rule `", &label, "`."]), rule)
        }
    }
}

fn is_loss_of_files(rule: &Rule, effect: &Effect) -> bool {
    rule.is_shipped() && matches!(effect.kind, EffectKind::Write(_)) && effect.does.has(Consequence::Destroy)
}

/// Many shipped rules might meet what is not known, and naming one of them would mislead.
fn of_doubt(rule: &Rule, part: Option<usize>, subject: Subject<'_>, ending: &str) -> String {
    let found = subject.effect(part);
    let doubt = found.and_then(|(call, effect)| harm::doubt(call, effect));
    if let Some(doubt) = doubt.as_ref().filter(|_| rule.is_shipped()) {
        return join(&[doubt, ending]);
    }
    if let Some((call, effect)) = found.filter(|(_, effect)| rule.is_shipped() && effect.is_mention()) {
        return join(&[&harm::given(call, effect), ", which the rule `", &rule::label(rule), "` guards", ending]);
    }
    let word = found.and_then(|(_, effect)| effect.unknown_word.as_deref());
    let subject = match (doubt, word) {
        (Some(doubt), _) => doubt + ", and",
        (None, Some(word)) => join(&["`", &quote(word), "` is not known, and"]),
        (None, None) => subject.doing(part),
    };
    let kind = if rule.verdict == Verdict::Deny { "deny" } else { "ask" };
    let reason = join(&[&subject, " might meet the ", kind, " rule `", &rule::label(rule), "`", ending]);
    if rule.is_shipped() { reason } else { with_own_reason(reason, rule) }
}

fn with_own_reason(reason: String, rule: &Rule) -> String {
    match &rule.reason {
        Some(own) => join(&[&reason, " ", own]),
        None => reason,
    }
}

#[inline(never)]
fn of_argument(InvalidArgument { path, fault }: &InvalidArgument, subject: Subject<'_>) -> String {
    let fault = match fault {
        ArgumentFault::Missing => "is missing",
        ArgumentFault::NotAPath => "has to be a path",
        ArgumentFault::NotText => "has to be a string or a list of strings",
    };
    format!("In the arguments of `{}`, `{path}` {fault}. Correct the call and try again.", subject.tool())
}

#[inline(never)]
fn of_budget(past: Overspending, way_on: &str) -> String {
    match past {
        Overspending::Cost { spent, declared: Amount::ZERO, max } => {
            format!("Cost limit reached: {spent} of {max} is spent. {way_on}")
        }
        Overspending::Cost { spent, declared, max } => {
            format!("Cost limit reached: {spent} of {max} is spent, and this call costs {declared}. {way_on}")
        }
        Overspending::Unpriced { max, .. } => {
            let cap = max.map_or("budget of cost".into(), |max| format!("cost limit of {max}"));
            format!(
                "A model's usage came with no cost and has no entry in `prices`, so the {cap} cannot be kept. {way_on}"
            )
        }
        Overspending::Tokens { used, max } => format!("Token limit reached: {used} of {max} are used. {way_on}"),
    }
}

/// The decision where an agent's budget asked and nobody lifted it.
pub fn budget_refusal(verdict: Verdict, owner: &str, past: Overspending) -> Decision {
    let code = if matches!(past, Overspending::Tokens { .. }) { Code::TokenLimit } else { Code::CostLimit };
    let mut decision = Decision::new(verdict, code, of_budget(past, "Report what is done so far."));
    decision.limit = limit::met_by(&Finding::new(verdict, Cause::Overspent(past), owner));
    decision
}

#[inline(never)]
fn of_runaway(runaway: Runaway<'_>, subject: Subject<'_>) -> String {
    match runaway {
        Runaway::Stopped(stop) => stop.reason.clone(),
        Runaway::TooLong { max, .. } => {
            format!("The session has run for longer than its limit of {max}. Report what is done so far.")
        }
        Runaway::Polling { max, .. } => {
            format!("Polling has gone on for longer than its limit of {max}. Report what is still awaited.")
        }
        Runaway::Loop { period, rounds, is_idle, .. } => {
            let outcome = if is_idle { " with nothing new" } else { "" };
            format!("{}{outcome}, so the agent is stopped.", repeated(period, rounds, subject))
        }
        Runaway::Stall { rounds, .. } => format!("{}, so the agent is stopped.", nothing_new(rounds)),
        Runaway::Resent { sends, .. } => {
            format!("The same call to `{}` has been sent {sends} times, so the agent is stopped.", subject.tool())
        }
        Runaway::Oversized { tokens, max, has_growth_limit } => {
            let way_on = if has_growth_limit {
                "Shrink it and try again."
            } else {
                "Shrink it and try again, or for long conversations raise the limit and set `per_turn_growth_max`."
            };
            format!("The turn's input of {tokens} tokens is over the limit of {max}. {way_on}")
        }
        Runaway::Swollen { growth, max } => {
            format!(
                "The turn's input has grown by {growth} tokens, which is over the limit of {max}. Shrink it and try again."
            )
        }
        Runaway::Crowded { safeguard, max, .. } => {
            let (kind, counted) = match safeguard {
                Safeguard::Children => ("Spawn", "children of one agent"),
                Safeguard::Depth => ("Depth", "levels below the root"),
                _ => ("Agent", "agents in all"),
            };
            format!("{kind} limit exceeded: at most {max} {counted}. Do this work without another sub-agent.")
        }
    }
}

fn repeated(period: usize, rounds: u32, subject: Subject<'_>) -> String {
    match period {
        1 => format!("The same call to `{}` has been made {rounds} times in a row", subject.tool()),
        _ => format!("The same {period} calls have been made {rounds} times in a row"),
    }
}

fn nothing_new(rounds: u32) -> String {
    format!("Calls have got the same results or errors again {rounds} times, with nothing new between")
}

#[inline(never)]
pub fn warning(warning: Warning, subject: Subject<'_>) -> String {
    const WAY_ON: &str = ". Try something else, or the agent will be stopped.";
    match warning {
        Warning::Looping(streak) => repeated(streak.period, streak.rounds + 1, subject) + WAY_ON,
        Warning::Stalling { rounds } => nothing_new(rounds) + WAY_ON,
        Warning::NearCap(NearCap { measure, used, max }) => {
            let measure = match measure {
                Measure::Cost => "cost",
                Measure::Tokens => "token",
            };
            format!(
                "{used} of the {measure} budget of {max} is used, which is {WARN_AT_PERCENT}% or more. Plan to finish."
            )
        }
    }
}
