//! Keeps an agent from changing the policy or the gate's own state, under any profile.

use toolgate_protocol::{Code, Stage, Verdict};
use toolgate_shell::{Command, Fit, Programs, RunPattern};

use super::{Case, Finding};
use crate::effects::{Act, Effect, Place, What};

/// The subcommands of `toolgate` that answer requests, change policies or write to a session.
const CONTROLS: [&str; 9] = ["approve", "refuse", "allow", "trust", "init", "import", "hook", "prune", "revoke"];

pub fn judge(case: &Case<'_>, found: &mut Vec<Finding>) {
    let act = case.act;
    if act.effects.len() == 1 {
        return;
    }
    let places: Vec<Place> = act.context.protected.iter().map(|it| act.world().locate_from_workspace(it)).collect();
    // What cannot be known counts only where the host has named something to protect.
    let at_least = if places.is_empty() { Fit::Yes } else { Fit::Maybe };
    let reaching = act.effects.iter().enumerate().filter(|(_, effect)| reaches(act, effect, &places) >= at_least);
    let (parts, effects): (Vec<_>, Vec<_>) = reaching.unzip();
    if let Some(first) = effects.first() {
        let reason =
            format!("{} could change the policy or the gate's own state, so it needs approval.", act.phrase(first));
        found.push(Finding { parts, ..Finding::new(Stage::Protected, Verdict::Ask, Code::Protected, reason) });
    }
}

fn reaches(act: &Act<'_>, effect: &Effect, protected: &[Place]) -> Fit {
    let touches = |place: &Place| protected.iter().map(|it| place.touches(it, act.world().ignore_case)).max();
    match &effect.what {
        What::Run => act.readable_command(effect).map_or(Fit::Maybe, controls_gate),
        What::Write(place) => touches(place).unwrap_or(Fit::No),
        // Asking about every `$word` that a program is handed would nag.
        What::MentionPath(place) if place.resolved().is_some() => touches(place).unwrap_or(Fit::No),
        _ => Fit::No,
    }
}

fn controls_gate(command: &Command) -> Fit {
    if command.programs().is_some_and(|programs| !programs.contains(&"toolgate")) {
        return Fit::No;
    }
    let pattern = |control| RunPattern::parse(&format!("toolgate {control}"), &Programs::default());
    let meets = |control| pattern(control).map_or(Fit::Yes, |pattern| pattern.meets(command, &|_, _| false));
    CONTROLS.into_iter().map(meets).max().unwrap_or(Fit::No)
}
