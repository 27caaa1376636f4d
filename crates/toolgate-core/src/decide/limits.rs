//! `limits`: counts, sums and rates of matching calls.

use toolgate_protocol::{Amount, Code, Stage, Verdict};
use toolgate_shell::Fit;

use super::{Case, Finding};
use crate::effects::{Act, Effect, Path, What};
use crate::pattern::{ArgumentPath, Found, number};
use crate::policy::rules::Limit;

/// What a call would use of a limit.
pub struct Draw {
    /// Unset if the argument to sum is no number.
    pub amount: Option<Amount>,
    fit: Fit,
    parts: Vec<usize>,
    /// Some part is counted once, but may stand for any number.
    may_repeat: bool,
}

pub fn draw(act: &Act<'_>, limit: &Limit) -> Option<Draw> {
    let (mut fit, mut parts, mut words, mut may_repeat) = (Fit::No, Vec::new(), Vec::new(), false);
    for (index, effect) in act.effects.iter().enumerate().filter(|(_, effect)| !effect.is_mention()) {
        let met = limit.selectors.iter().map(|it| it.meets(act, effect)).max().unwrap_or(Fit::No);
        if met != Fit::No {
            fit = fit.max(met);
            parts.push(index);
            // A filter narrows a search that is counted already.
            if !matches!(&effect.what, What::Read(place) if place.is_filter) {
                words.push(effect.word);
            }
            may_repeat |= is_open_ended(act, effect);
        }
    }
    if fit == Fit::No {
        return None;
    }
    words.dedup();
    Some(match &limit.sum {
        Some(path) => Draw { amount: sum(act, path), fit, parts, may_repeat: false },
        None => Draw { amount: Some(Amount::from(words.len().max(1) as u64)), fit, parts, may_repeat },
    })
}

fn sum(act: &Act<'_>, path: &ArgumentPath) -> Option<Amount> {
    let mut total = Amount::ZERO;
    for found in path.find(act.inputs()) {
        let Found::Value(value) = found else { return None };
        // A negative amount buys no room.
        let amount = number(value)?.as_f64()?.max(0.0);
        total = total.plus(amount.try_into().unwrap_or(Amount::MAX));
    }
    Some(total)
}

/// Whether there is no telling how many uses an effect is: in a loop, by a glob, or of all that a folder holds.
fn is_open_ended(act: &Act<'_>, effect: &Effect) -> bool {
    let command = act.command(effect);
    if command.is_some_and(|command| command.repeats) {
        return true;
    }
    // A move or a link is one change, whatever the folder holds.
    let programs = || command.and_then(|command| command.programs()).unwrap_or_default();
    let renames = || programs().iter().any(|program| matches!(*program, "mv" | "ln"));
    match &effect.what {
        What::Run => act.readable_command(effect).is_none(),
        What::Read(place) if place.is_filter => false,
        What::Write(place) if place.recursive && !renames() => true,
        What::Read(place) | What::Write(place) => !place.resolved().is_some_and(Path::is_literal),
        What::Fetch(address) => address.is_none() && command.is_some(),
        _ => false,
    }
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
