//! `limits`: counts, sums and rates of matching calls.

use toolgate_protocol::{Amount, Code, Stage, Verdict};
use toolgate_shell::Fit;

use super::{Case, Finding};
use crate::effects::Act;
use crate::pattern::number;
use crate::policy::rules::Limit;

/// What a call would use of a limit.
pub struct Draw {
    /// Unset if the argument to sum is no number.
    pub amount: Option<Amount>,
    fit: Fit,
    parts: Vec<usize>,
    /// It is counted once, but stands in a loop.
    may_repeat: bool,
}

pub fn draw(act: &Act<'_>, limit: &Limit) -> Option<Draw> {
    let (mut fit, mut parts, mut places) = (Fit::No, Vec::new(), Vec::new());
    for (index, effect) in act.effects.iter().enumerate().filter(|(_, effect)| !effect.is_mention()) {
        let Some(met) = limit.selectors.iter().map(|it| it.meets(act, effect)).max().filter(|&it| it != Fit::No) else {
            continue;
        };
        fit = fit.max(met);
        parts.push(index);
        // After a `cd` that may have failed, one word is two effects but only one use.
        places.push(effect.span.map_or(Err(index), |span| Ok((effect.command, span))));
    }
    places.dedup();
    let amount = match &limit.sum {
        _ if fit == Fit::No => return None,
        None => Some(Amount::from(places.len() as u64)),
        // A negative amount buys no room.
        Some(path) => path
            .get(act.inputs())
            .and_then(number)
            .and_then(|it| it.as_f64())
            .map(|it| it.max(0.0).try_into().unwrap_or(Amount::MAX)),
    };
    let repeats = |&index: &usize| act.effects.get(index).and_then(|it| act.command(it)).is_some_and(|it| it.repeats);
    Some(Draw { amount, fit, may_repeat: limit.sum.is_none() && parts.iter().any(repeats), parts })
}

pub fn judge(case: &Case<'_>, found: &mut Vec<Finding>) {
    for (owner, policy) in case.lineage.policies().filter(|_| !case.is_counted()) {
        for limit in &policy.limits {
            let Some(Draw { amount, fit, parts, may_repeat }) = draw(case.act, limit) else {
                continue;
            };
            let (key, max) = (&limit.key, limit.max);
            let used = owner.meters.used(limit, case.state.now);
            let total = used.plus(amount.unwrap_or_default());
            let (verdict, code, reason) = match (amount, fit) {
                (None, _) => (
                    Verdict::Ask,
                    Code::Unresolved,
                    format!(
                        "The {key} is limited to {max}, and this call gives no number to add, so it needs approval."
                    ),
                ),
                _ if total <= max && !may_repeat => continue,
                (_, Fit::Yes) if total > max => {
                    let next = if limit.per.is_some() { "Wait before trying again." } else { "Tell the user." };
                    let advice = limit.reason.as_deref().unwrap_or(if limit.verdict == Verdict::Ask {
                        "It needs approval."
                    } else {
                        next
                    });
                    (
                        limit.verdict,
                        Code::UsageLimit,
                        format!("This call would bring the {key} to {total}, past the limit of {max}. {advice}"),
                    )
                }
                _ => (
                    Verdict::Ask,
                    Code::Unresolved,
                    format!("This call might take the {key} past the limit of {max}, so it needs approval."),
                ),
            };
            let pattern = limit.selectors.first().map(|selector| &selector.pattern);
            found.push(Finding {
                rule: pattern.map(|pattern| pattern.text.clone()),
                span: pattern.map(|pattern| pattern.span).filter(|_| owner.parent.is_none()),
                subject: Some(format!("{key} {max}")),
                parts,
                ..Finding::new(Stage::Limits, verdict, code, reason).limit(&owner.id, "limits", max, total)
            });
        }
    }
}
