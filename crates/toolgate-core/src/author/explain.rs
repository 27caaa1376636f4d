//! Shows how a call is decided, stage by stage.

use toolgate_protocol::{Explanation, Stage, StageReport, Verdict};

use crate::decide::{self, Case};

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

pub fn explain(case: &Case<'_>) -> Explanation {
    let files = &case.lineage.root_policy().files;
    let found = decide::findings(case);
    let report = |stage| {
        let first = found.iter().filter(|finding| finding.stage == stage).min_by_key(|finding| finding.precedence());
        StageReport {
            stage,
            decision: first.map_or(Verdict::Allow, |finding| finding.verdict),
            code: first.map(|finding| finding.code),
            reason: first.map(|finding| finding.reason.clone()),
            rule: first.and_then(|finding| finding.rule.clone()),
            location: first.and_then(|finding| finding.span).map(|span| files.locate(span)),
        }
    };
    let ruling = decide::judge(case);
    Explanation {
        effects: case.act.effects.iter().map(|effect| case.act.show(effect)).collect(),
        stages: STAGES.map(report).into(),
        location: ruling.span.map(|span| files.locate(span)),
        decision: ruling.decision,
    }
}
