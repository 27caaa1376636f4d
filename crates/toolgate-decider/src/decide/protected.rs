//! Keeps an agent from changing the policy or the gate's own state, under any profile.

use std::cell::LazyCell;

use toolgate_protocol::{GATE_FOLDER, ROOT, Verdict, YIELDING_PROFILE};
use toolgate_shell::{Command, Fit, Programs, RunPattern};

use super::case::Case;
use super::finding::{Cause, Finding};
use crate::effect::EffectKind;
use crate::path::{Address, Path, Place, Segment};

/// The subcommands of `toolgate` that answer requests, change policies, pause the gate, lift stops or write to a session.
const CONTROLS: [&str; 12] =
    ["approve", "refuse", "allow", "trust", "init", "import", "hook", "prune", "revoke", "pause", "resume", "fleet"];

pub fn judge<'a>(case: &Case<'a>, found: &mut Vec<Finding<'a>>) {
    let effects = case.call.effects;
    if effects.is_only_tool() {
        return;
    }
    // Most calls only read, and the protected places are then not needed.
    let locate = |path: &String| effects.world().locate_from_workspace(path);
    let places: LazyCell<Vec<Place>, _> = LazyCell::new(|| case.context.protected.iter().map(locate).collect());
    let touches = |place: &Place| {
        let ignore_case = effects.world().ignore_case;
        let fit = |protected: &Place| match protected.resolved() {
            Some(path) if is_file(path, &places) => place.touches_file(protected, ignore_case),
            _ => place.touches(protected, ignore_case),
        };
        places.iter().map(fit).fold(Fit::No, Fit::max)
    };
    // What cannot be known counts only where the host has named something to protect.
    let at_least = if case.context.protected.is_empty() { Fit::Yes } else { Fit::Maybe };
    let mut parts = Vec::new();
    for (index, effect) in effects.all().enumerate() {
        let fit = match &effect.kind {
            EffectKind::Run => effects.readable_command(effect).map_or(Fit::Maybe, controls_gate),
            EffectKind::Write(place) | EffectKind::MentionPath(place) if reaches_gate_folder(place) => Fit::Yes,
            EffectKind::Write(place) => touches(place),
            EffectKind::Fetch(Some(address)) | EffectKind::MentionUrl(address) if carries_secrets(case, address) => {
                Fit::Yes
            }
            // Asking about every `$word` that a program is handed would nag.
            EffectKind::MentionPath(place) if place.resolved().is_some() && effect.outer.is_none() => touches(place),
            _ => Fit::No,
        };
        // Inside a script, only what is certain counts.
        if fit == Fit::Yes || (fit >= at_least && effect.outer.is_none()) {
            parts.push(index);
        }
    }
    if !parts.is_empty() {
        found.push(Finding { parts, ..Finding::new(Verdict::Ask, Cause::Protected, ROOT) });
    }
}

/// Any home folder counts, since a session may know none, or name another than its host's. Of the folders above,
/// only the nearest does when it is taken whole: `full-auto` still runs `tar xf x -C ~`.
fn reaches_gate_folder(place: &Place) -> bool {
    let (parent, name) = GATE_FOLDER.trim_start_matches("~/").rsplit_once('/').unwrap_or_default();
    let parent: Vec<&str> = parent.split('/').collect();
    let is_parent = |part: &[Segment]| part.iter().zip(&parent).all(|(it, name)| it.text().eq_ignore_ascii_case(name));
    place.names.iter().any(|path| {
        let Some(start) = path.segments.windows(parent.len()).position(is_parent) else { return false };
        match path.segments.get(start + parent.len()) {
            Some(child) => child.may_be(name, path.dots, true),
            None => place.recursive,
        }
    })
}

/// An ntfy server shows each request's secret to whoever asks for the topic, and one URL can ask for many topics.
fn carries_secrets(case: &Case<'_>, address: &Address) -> bool {
    let is_it = |server: &Address| {
        let usual_ports = [Some(80), Some(443)];
        let is_same_port =
            server.port == address.port || [server, address].iter().all(|it| usual_ports.contains(&it.port));
        server.host == address.host && is_same_port
    };
    case.lineage.policies().any(|(_, policy)| policy.hooks.servers.iter().any(is_it))
}

/// Beside a policy, hosts protect the name of the profile that a file could stand in for. It has no extension.
fn is_file(path: &Path, protected: &[Place]) -> bool {
    let Some((name, folder)) = path.segments.split_last() else { return false };
    let is_file_beside = |other: &Path| other.is_named_as_file() && matches!(other.below(folder, false), Some([_]));
    path.is_named_as_file()
        || (name.text() == YIELDING_PROFILE && protected.iter().filter_map(Place::resolved).any(is_file_beside))
}

fn controls_gate(command: &Command) -> Fit {
    if command.programs().is_some_and(|programs| !programs.contains(&"toolgate")) {
        return Fit::No;
    }
    let pattern = |control| RunPattern::parse(&format!("toolgate {control}"), &Programs::default());
    let meets = |control| pattern(control).map_or(Fit::Yes, |pattern| pattern.meets(command, &|_, _| false));
    CONTROLS.into_iter().map(meets).max().unwrap_or(Fit::No)
}
