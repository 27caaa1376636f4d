//! Shows how a call is decided, stage by stage.

use toolgate_protocol::{Consequence, Explanation, FullExplanation, Location, ROOT, Stage, StageReport, Verdict};

use super::Quoting;
use super::effect::show;
use super::reason::{Subject, reason};
use crate::decide::{self, Case, Cause, Finding};
use crate::effect::Effect;

const STAGES: [Stage; 8] = [
    Stage::Safeguards,
    Stage::Explanation,
    Stage::Arguments,
    Stage::Rules,
    Stage::Limits,
    Stage::Protected,
    Stage::Guards,
    Stage::Approval,
];

pub fn explanation(case: &Case<'_>) -> FullExplanation {
    let found = decide::findings(case);
    let ruling = decide::judge(case);
    // Of all that a script does, only its commands are listed, and what has harm in it.
    let is_of_note = |effect: &&Effect| effect.outer.is_none() || !effect.kinds().is_empty();
    let mut effects = Vec::new();
    let mut consequences = Vec::new();
    for effect in case.call.effects.all().filter(is_of_note) {
        let shown = show(&case.call, effect);
        consequences.extend(effect.does.kinds().map(|kind| Consequence::new(kind.name(), &shown)));
        effects.push(shown);
    }
    let explanation = Explanation {
        effects,
        stages: STAGES.iter().map(|&stage| report(case, stage, &found)).collect(),
        location: location(case, &ruling.deciding),
        decision: super::decision(ruling, &case.call, Quoting::Freely),
    };
    FullExplanation::new(explanation, consequences)
}

fn report(case: &Case<'_>, stage: Stage, found: &[Finding<'_>]) -> StageReport {
    let of_stage = found.iter().filter(|finding| finding.stage() == stage);
    let Some(first) = of_stage.min_by(|a, b| a.precedence(b)) else {
        return StageReport { stage, decision: Verdict::Allow, code: None, reason: None, rule: None, location: None };
    };
    StageReport {
        stage,
        decision: first.verdict,
        code: Some(first.code()),
        reason: Some(reason(first, Subject::Call(&case.call))),
        rule: first.rule_name().map(String::from),
        location: location(case, first),
    }
}

/// Where the rule that was met is written, if that is in the session's own policy.
fn location(case: &Case<'_>, finding: &Finding<'_>) -> Option<Location> {
    if finding.owner != ROOT || matches!(finding.cause, Cause::Grant(_)) {
        return None;
    }
    Some(case.lineage.policy.files.locate(finding.pattern()?.span))
}
