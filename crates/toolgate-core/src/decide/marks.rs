//! What a call finds of the session's marks, and what it would do to them.

use toolgate_shell::{Command, Fit};

use super::Case;
use crate::effects::{Act, Effect, What};
use crate::policy::Policy;
use crate::policy::rules::{Rule, Watch};
use crate::session::Agent;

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
        let earlier = raisers(case.act, watch).filter(|(other, _)| may_precede(case.act, other, effect));
        earlier.map(|(_, fit)| fit).max().unwrap_or(Fit::No)
    })
}

/// Whether one effect of a call counts as coming before another: the edit in `sed -i ... && git push`,
/// or the read in `curl -d @file`. What a command fetches cannot have steered that same command.
fn may_precede(act: &Act<'_>, other: &Effect, effect: &Effect) -> bool {
    let is_same_command = match effect.what {
        What::Tool => act.effects.iter().all(|it| it.command <= Some(0)),
        _ => other.command == effect.command,
    };
    match (&other.what, &effect.what) {
        (What::Tool, _) => false,
        _ if !is_same_command || act.command(other).is_some_and(|it| it.repeats) => true,
        (What::Read(_), What::Read(_)) | (What::Write(_), What::Write(_)) => false,
        (What::Read(_) | What::Write(_), _) | (What::Fetch(_), What::Write(_)) => true,
        _ => false,
    }
}

fn raisers<'a>(act: &'a Act<'_>, watch: &'a Watch) -> impl Iterator<Item = (&'a Effect, Fit)> {
    let fit = |effect| watch.raised_by.iter().map(|selector| selector.meets(act, effect)).max().unwrap_or(Fit::No);
    act.effects.iter().map(move |effect| (effect, fit(effect))).filter(|(_, fit)| *fit != Fit::No)
}

/// Whether letting the call run raises the watch.
pub fn raises(act: &Act<'_>, watch: &Watch) -> bool {
    raisers(act, watch).next().is_some()
}

/// Whether the call's success would prove that the watch can be lowered.
pub fn would_lower(act: &Act<'_>, watch: &Watch) -> bool {
    let is_proven = |effect: &&Effect| effect.may_loosen() && act.command(effect).is_none_or(|it| it.proves_success);
    let mut proofs =
        act.effects.iter().filter(is_proven).filter(|it| watch.lowered_by.iter().any(|by| by.admits(act, it)));
    proofs.next().is_some_and(|proof| raisers(act, watch).all(|(it, _)| leaves_intact(act, it, proof)))
}

/// A proof survives naming a file, as `cargo test src/a.rs` does, and a change that has ended before it begins.
fn leaves_intact(act: &Act<'_>, raiser: &Effect, proof: &Effect) -> bool {
    let has_ended = |(first, then): (&Command, &Command)| {
        first.proves_success && !first.span.is_empty() && first.span.end <= then.span.start
    };
    (raiser.is_mention() && raiser.command == proof.command)
        || act.command(raiser).zip(act.command(proof)).is_some_and(has_ended)
}
