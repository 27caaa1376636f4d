//! What a call finds of the session's marks, and what it would do to them.

use toolgate_shell::Fit;

use super::Case;
use crate::effects::{Act, Effect, What};
use crate::pattern::fit;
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
        // In `sed -i ... && git push`, the push comes after the edit.
        let has_several_commands = || case.act.effects.iter().any(|it| it.command > Some(0));
        let is_other = |other: &Effect| match (&effect.what, &other.what) {
            (_, What::Tool) => false,
            (What::Tool, _) => has_several_commands(),
            _ => other.command != effect.command,
        };
        raisers(case.act, watch)
            .filter(|(other, _)| is_other(other))
            .map(|(_, fit)| fit)
            .max()
            .unwrap_or(fit(false))
    })
}

fn raisers<'a>(act: &'a Act<'_>, watch: &'a Watch) -> impl Iterator<Item = (&'a Effect, Fit)> {
    let fit = |effect| {
        watch.raised_by.iter().map(|selector| selector.meets(act, effect)).max().unwrap_or(Fit::No)
    };
    act.effects.iter().map(move |effect| (effect, fit(effect))).filter(|(_, fit)| *fit != Fit::No)
}

/// Whether letting the call run raises the watch.
pub fn raises(act: &Act<'_>, watch: &Watch) -> bool {
    raisers(act, watch).next().is_some()
}

/// Whether the call's success would prove that the watch can be lowered.
pub fn would_lower(act: &Act<'_>, watch: &Watch) -> bool {
    let is_proven = |effect: &&Effect| {
        effect.may_loosen() && act.command(effect).is_none_or(|it| it.proves_success)
    };
    let mut proofs = act
        .effects
        .iter()
        .filter(is_proven)
        .filter(|it| watch.lowered_by.iter().any(|by| by.admits(act, it)));
    // That `cargo test src/a.rs` names a source file does not spoil what it proves.
    proofs.next().is_some_and(|proof| {
        raisers(act, watch).all(|(it, _)| it.is_mention() && it.command == proof.command)
    })
}
