//! The words of every answer. No other layer builds, parses or keys on a sentence.

pub mod counter;
mod effect;
pub mod errors;
mod explanation;
mod harm;
mod limit;
pub mod messages;
pub mod outcome;
pub mod prompt;
mod reason;
pub mod rule;

use toolgate_protocol::{Concern, Decision, Notice, Stage, Verdict};

pub use self::explanation::explanation;
pub use self::reason::{Subject, budget_refusal, reason, warning};
use crate::decide::{Cause, Finding, Ruling};
use crate::effect::{AnalysedCall, EffectKind};
use crate::sort::sort_and_dedup;

/// As many parts and concerns as a person will read of an ask.
const MAX_SHOWN: usize = 16;

/// What a decision may show of its call.
#[derive(Clone, Copy, PartialEq)]
pub enum Quoting {
    Freely,
    /// Some argument is to be redacted, and a decision is kept in the log and in the state.
    NoArguments,
}

/// The decision on a call. Only the finding that stands is worded, and for an ask what else it would lift.
pub fn decision(mut ruling: Ruling<'_>, call: &AnalysedCall<'_>, quoting: Quoting) -> Decision {
    let subject = if quoting == Quoting::Freely { Subject::Call(call) } else { Subject::Tool(call.tool) };
    let mut decision = lone_decision(&ruling.deciding, subject);
    decision.risk = Some(call.effects.risk);

    let mut parts = Vec::new();
    for finding in ruling.findings() {
        parts.extend_from_slice(&finding.parts);
    }
    sort_and_dedup(&mut parts);
    if quoting == Quoting::NoArguments {
        parts.retain(|&index| call.effects.get(index).is_some_and(|part| matches!(part.kind, EffectKind::Tool)));
        ruling.remember.retain(|rule| rule.starts_with("tool("));
    }
    for part in parts.into_iter().take(MAX_SHOWN).filter_map(|index| call.effects.get(index)) {
        decision.parts.push(effect::show(call, part));
    }

    if decision.decision == Verdict::Ask {
        decision.role = ruling.findings().filter_map(|finding| finding.role).min().map(String::from);
        decision.also = further_concerns(&decision.reason, &ruling, call, subject);
    }
    if ruling.deciding.stage() == Stage::Explanation {
        decision.notice = Some(Notice::CallDropped);
    }
    decision.warning = ruling.warning.map(|found| warning(found, subject));
    decision.remember = ruling.remember;
    decision
}

/// The decision that one finding makes by itself.
pub fn lone_decision(finding: &Finding<'_>, subject: Subject<'_>) -> Decision {
    let mut decision = Decision::new(finding.verdict, finding.code(), reason(finding, subject));
    decision.rule = finding.rule_name().map(String::from);
    decision.limit = limit::met_by(finding);
    decision
}

/// Several layers or rules often find the same, and that is said once.
fn further_concerns(first: &str, ruling: &Ruling<'_>, call: &AnalysedCall<'_>, subject: Subject<'_>) -> Vec<Concern> {
    let others = &ruling.others;
    let command_of = |finding: &Finding<'_>| {
        let effect = call.effects.get(*finding.parts.first()?)?;
        effect.outer.and_then(|outer| call.effects.get(outer)).unwrap_or(effect).command
    };
    let is_in_doubt = |finding: &Finding<'_>| {
        let mut effects = finding.parts.iter().filter_map(|&part| call.effects.get(part));
        effects.all(|effect| harm::doubt(call, effect).is_some())
    };
    let mut told = vec![command_of(&ruling.deciding)];
    let mut concerns: Vec<Concern> = Vec::new();
    for (index, finding) in others.iter().enumerate() {
        // Once the worst about a command is said, its risk and the other shipped rules add nothing.
        let is_general = match finding.cause {
            Cause::Rule { rule, .. } => rule.is_shipped(),
            Cause::Protected => is_in_doubt(finding),
            cause => matches!(cause, Cause::Risky { .. }),
        };
        let command = command_of(finding);
        if is_general && command.is_some() && told.contains(&command) {
            continue;
        }
        told.push(command);
        let reason = reason(finding, subject);
        if reason == first || concerns.iter().any(|concern| concern.reason == reason) {
            continue;
        }
        if concerns.len() == MAX_SHOWN {
            concerns.push(Concern { code: finding.code(), reason: format!("And {} more.", others.len() - index) });
            break;
        }
        concerns.push(Concern { code: finding.code(), reason });
    }
    concerns
}
