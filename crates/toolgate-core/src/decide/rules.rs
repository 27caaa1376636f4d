//! `ask` and `deny` rules. One that only might apply asks.

use std::collections::BTreeMap;

use toolgate_protocol::{Code, Stage, Verdict};
use toolgate_shell::Fit;

use super::{Case, Finding, evidence, marks};
use crate::policy::rules::Rule;

pub fn judge(case: &Case<'_>, found: &mut Vec<Finding>) {
    let act = case.act;
    for (owner, policy) in case.lineage.policies() {
        // For each rule that is met: how surely, and by which effects.
        let mut met = BTreeMap::<*const Rule, (&Rule, Fit, Vec<usize>)>::new();
        for (index, effect) in act.effects.iter().enumerate() {
            policy.tightening.candidates(act, effect, &mut |rule| {
                let fit = match rule.selector.meets(act, effect) {
                    Fit::No => return,
                    Fit::Maybe if policy.is_shipped(rule) && evidence::is_coincidence(rule, effect) => return,
                    fit => marks::raised(case, owner, policy, rule, effect).fold(fit, Fit::min),
                };
                let (_, surest, parts) = met.entry(rule).or_insert((rule, Fit::No, Vec::new()));
                if fit > *surest {
                    (*surest, *parts) = (fit, Vec::new());
                }
                parts.extend((fit == *surest).then_some(index));
            });
        }
        let met = met.into_values().filter(|(_, fit, _)| *fit != Fit::No);
        found.extend(met.map(|(rule, fit, parts)| Finding {
            span: Some(rule.selector.pattern.span).filter(|_| owner.parent.is_none()),
            ..finding(case, rule, fit, parts)
        }));
    }
}

fn finding(case: &Case<'_>, rule: &Rule, fit: Fit, parts: Vec<usize>) -> Finding {
    let doing = parts.first().and_then(|&index| case.act.effects.get(index)).map(|it| case.act.phrase(it));
    let (doing, label) = (doing.unwrap_or_default(), &rule.label);
    let (verdict, code, reason) = match (fit, rule.verdict) {
        (Fit::Yes, Verdict::Deny) => {
            let advice =
                rule.reason.as_deref().unwrap_or("Do not try to get around it; go on without it, or tell the user.");
            (Verdict::Deny, Code::DenyRule, format!("{doing} is denied by the rule `{label}`. {advice}"))
        }
        (Fit::Yes, _) => (Verdict::Ask, Code::AskRule, format!("{doing} needs approval under the rule `{label}`.")),
        (_, kind) => {
            let reason =
                format!("{doing} might meet the {kind} rule `{label}`; that cannot be told, so it needs approval.");
            (Verdict::Ask, Code::Unresolved, reason)
        }
    };
    let reason = match &rule.reason {
        Some(own) if verdict == Verdict::Ask => format!("{reason} {own}"),
        _ => reason,
    };
    Finding {
        rule: Some(rule.selector.pattern.text.clone()),
        role: rule.approver.clone(),
        subject: Some(format!("{} {label}", rule.verdict)),
        parts,
        ..Finding::new(Stage::Rules, verdict, code, reason)
    }
}
