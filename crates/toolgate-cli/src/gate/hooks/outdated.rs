//! Finds a hook that an earlier `init` set up, and that lacks something which is needed now.
//!
//! Such a hook goes on working, and says so at the start of each session. `codex exec` does not show that.

use super::hook::Hook;
use crate::gate::agent::Agent;

const FORKS: (&str, &str) = ("SessionStart", "a forked session may lose its marks");

/// The events that were not always hooked, and what is lost without each.
fn later_events(agent: Agent) -> &'static [(&'static str, &'static str)] {
    match agent {
        Agent::Claude => &[
            ("PreSkillShellCommand", "a skill's commands are not judged"),
            ("DirectoryAdded", "rules miss a folder from /add-dir"),
            FORKS,
            ("SessionEnd", "a stop of `claude -p` is silent"),
        ],
        Agent::Codex => &[FORKS],
        _ => &[],
    }
}

/// A sentence for each of an agent's hooks that has to be brought up to date.
pub fn notices(agent: Agent, hooks: &[Hook]) -> Vec<String> {
    let is_hooked = |event| hooks.iter().any(|hook| hook.events.contains(event));
    let missing = later_events(agent).iter().filter(|(event, _)| !is_hooked(event));
    let losses: Vec<_> = missing.map(|(event, loss)| format!("without `{event}`, {loss}")).collect();

    let mut notices = Vec::new();
    for hook in hooks {
        let mut losses = losses.clone();
        if agent == Agent::Gemini && hook.handler.as_ref().is_some_and(|handler| handler.fields.get("env").is_none()) {
            losses.push("without `env`, it may look for your policy in the wrong place".into());
        }
        if !losses.is_empty() {
            notices.push(format!(
                "The hook in {} is out of date: {}. Run `{}`.",
                hook.file.display(),
                losses.join("; "),
                hook.scope.init_line(agent)
            ));
        }
    }
    notices
}
