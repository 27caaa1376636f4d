//! `limits`: counts, sums and rates of matching calls.

use toolgate_protocol::{Amount, Verdict};
use toolgate_shell::Fit;

use super::case::Case;
use super::counters::Reading;
use super::finding::{Cause, Finding, LimitStanding};
use crate::effect::{AnalysedCall, Effect, EffectKind};
use crate::path::Path;
use crate::pattern::{ArgumentPath, Found, Selector, Shape, number};
use crate::policy::limits::Limit;
use crate::sort::sort_and_dedup;

/// What a call would use of a limit.
pub struct Draw {
    /// Unset if the argument to sum is no number.
    pub amount: Option<Amount>,
    fit: Fit,
    parts: Vec<usize>,
    /// Some part is counted once, but may stand for any number.
    may_repeat: bool,
}

pub fn draw(call: &AnalysedCall<'_>, limit: &Limit) -> Option<Draw> {
    let mut fit = Fit::No;
    let mut parts = Vec::new();
    let mut words = Vec::new();
    let mut may_repeat = false;
    for (index, effect) in call.effects.list.iter().enumerate().filter(|(_, effect)| !effect.is_mention()) {
        let met = limit.selectors.iter().map(|it| it.meets(call, effect)).max().unwrap_or(Fit::No);
        if met != Fit::No {
            fit = fit.max(met);
            parts.push(index);
            // A filter narrows a search that is counted already.
            if !matches!(&effect.kind, EffectKind::Read(place) if place.is_filter) {
                words.push(effect.word);
            }
            may_repeat |= is_open_ended(call, effect);
        }
    }
    // A task that deploys is one deployment, whatever it is called.
    for (index, effect) in call.effects.inside.iter().enumerate() {
        let names_its_kind =
            |it: &Selector| matches!(it.pattern.shape, Shape::Does(_)) && it.meets(call, effect) == Fit::Yes;
        if !effect.does.grave().is_empty() && limit.selectors.iter().any(names_its_kind) {
            fit = Fit::Yes;
            parts.push(call.effects.list.len() + index);
            words.push(effect.word);
        }
    }
    if fit == Fit::No {
        return None;
    }
    sort_and_dedup(&mut words);
    Some(match &limit.sum {
        Some(path) => Draw { amount: sum(call, path), fit, parts, may_repeat: false },
        None => Draw { amount: Some(Amount::from(words.len().max(1) as u64)), fit, parts, may_repeat },
    })
}

fn sum(call: &AnalysedCall<'_>, path: &ArgumentPath) -> Option<Amount> {
    let mut total = Amount::ZERO;
    for found in path.find(call.inputs) {
        let Found::Value(value) = found else { return None };
        // A negative amount buys no room.
        let amount = number(value)?.as_f64()?.max(0.0);
        total = total.plus(amount.try_into().unwrap_or(Amount::MAX));
    }
    Some(total)
}

/// Whether there is no telling how many uses an effect is: in a loop, by a glob, or of all that a folder holds.
fn is_open_ended(call: &AnalysedCall<'_>, effect: &Effect) -> bool {
    let command = call.effects.command(effect);
    if command.is_some_and(|command| command.repeats) {
        return true;
    }
    // A move or a link is one change, whatever the folder holds.
    let programs = || command.and_then(|command| command.programs()).unwrap_or_default();
    let renames = || programs().iter().any(|program| matches!(*program, "mv" | "ln"));
    match &effect.kind {
        EffectKind::Run => call.effects.readable_command(effect).is_none(),
        EffectKind::Read(place) if place.is_filter => false,
        EffectKind::Write(place) if place.recursive && !renames() => true,
        EffectKind::Read(place) | EffectKind::Write(place) => !place.resolved().is_some_and(Path::is_literal),
        EffectKind::Fetch(address) => address.is_none() && command.is_some(),
        _ => false,
    }
}

pub fn judge<'a>(case: &Case<'a>, found: &mut Vec<Finding<'a>>) {
    if case.is_counted() {
        return;
    }
    for (owner, policy) in case.lineage.policies() {
        for limit in &policy.limits {
            let Some(Draw { amount, fit, parts, may_repeat }) = draw(&case.call, limit) else { continue };
            let Reading { used, max } = match case.books().read(&owner.id, &limit.counter) {
                Ok(reading) => reading,
                Err(why) => {
                    let cause = Cause::LimitUnkept { limit, why };
                    found.push(Finding { parts, ..Finding::new(Verdict::Deny, cause, &owner.id) });
                    continue;
                }
            };
            let total = used.plus(amount.unwrap_or_default());
            let is_past = total > max;
            // No approval may take a shared count past its cap, so there a doubt is as good as a breach.
            let in_doubt = if limit.counter.by.is_some() { limit.verdict } else { Verdict::Ask };
            let (verdict, standing) = if amount.is_none() {
                (in_doubt, LimitStanding::Uncountable)
            } else if is_past && fit == Fit::Yes {
                (limit.verdict, LimitStanding::Past)
            } else if is_past || may_repeat {
                (in_doubt, LimitStanding::MightPass)
            } else {
                continue;
            };
            let cause = Cause::Limit { limit, total, max, standing };
            found.push(Finding { parts, ..Finding::new(verdict, cause, &owner.id) });
        }
    }
}
