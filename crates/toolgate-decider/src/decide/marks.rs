//! What a call finds of the session's marks, and what it would do to them.

use toolgate_shell::{Command, Fit};

use super::case::Case;
use crate::effect::{AnalysedCall, Effect, EffectKind};
use crate::policy::Policy;
use crate::policy::marks::Watch;
use crate::policy::rules::Rule;
use crate::state::Agent;

/// For each watch of a rule, whether it is raised as `effect` happens.
pub fn raised<'a>(
    case: &'a Case<'_>,
    owner: &'a Agent,
    policy: &'a Policy,
    rule: &'a Rule,
    effect: &'a Effect,
) -> impl Iterator<Item = Fit> + 'a {
    rule.watches.iter().filter_map(|&index| policy.watches.get(index)).map(move |watch| {
        if owner.marks.is_raised(watch, case.open) {
            return Fit::Yes;
        }
        let earlier = raisers(&case.call, watch).filter(|(other, _)| may_precede(&case.call, other, effect));
        earlier.map(|(_, fit)| fit).max().unwrap_or(Fit::No)
    })
}

/// Whether one effect of a call counts as coming before another: the edit in `sed -i ... && git push`,
/// or the read in `curl -d @file`. What a command fetches cannot have steered that same command.
fn may_precede(call: &AnalysedCall<'_>, other: &Effect, effect: &Effect) -> bool {
    let is_same_command = match effect.kind {
        EffectKind::Tool => call.effects.list.iter().all(|it| it.command <= Some(0)),
        _ => other.command == effect.command,
    };
    match (&other.kind, &effect.kind) {
        (EffectKind::Tool, _) => false,
        _ if !is_same_command || call.effects.command(other).is_some_and(|it| it.repeats) => true,
        (EffectKind::Read(_), EffectKind::Read(_)) | (EffectKind::Write(_), EffectKind::Write(_)) => false,
        (EffectKind::Read(_) | EffectKind::Write(_), _) | (EffectKind::Fetch(_), EffectKind::Write(_)) => true,
        _ => false,
    }
}

fn raisers<'a>(call: &'a AnalysedCall<'_>, watch: &'a Watch) -> impl Iterator<Item = (&'a Effect, Fit)> {
    let fit = |effect| watch.raised_by.iter().map(|selector| selector.meets(call, effect)).max().unwrap_or(Fit::No);
    call.effects.list.iter().map(move |effect| (effect, fit(effect))).filter(|(_, fit)| *fit != Fit::No)
}

/// Whether letting the call run raises the watch.
pub fn raises(call: &AnalysedCall<'_>, watch: &Watch) -> bool {
    raisers(call, watch).next().is_some()
}

/// Whether the call's success would prove that the watch can be lowered.
pub fn would_lower(call: &AnalysedCall<'_>, watch: &Watch) -> bool {
    let is_proven =
        |effect: &&Effect| effect.may_loosen() && call.effects.command(effect).is_none_or(|it| it.proves_success);
    let mut proofs =
        call.effects.list.iter().filter(is_proven).filter(|it| watch.lowered_by.iter().any(|by| by.admits(call, it)));
    proofs.next().is_some_and(|proof| raisers(call, watch).all(|(it, _)| leaves_intact(call, it, proof)))
}

/// A proof survives naming a file, as `cargo test src/a.rs` does, and a change that has ended before it begins.
fn leaves_intact(call: &AnalysedCall<'_>, raiser: &Effect, proof: &Effect) -> bool {
    let has_ended = |(first, then): (&Command, &Command)| {
        first.proves_success && !first.span.is_empty() && first.span.end <= then.span.start
    };
    (raiser.is_mention() && raiser.command == proof.command)
        || call.effects.command(raiser).zip(call.effects.command(proof)).is_some_and(has_ended)
}
