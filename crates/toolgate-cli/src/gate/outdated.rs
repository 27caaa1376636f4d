//! Finds a hook that an earlier `init` set up, and that lacks something which is needed now.

use std::path::Path;

use anyhow::Result;
use serde_json::Value;

use super::host::Agent;
use super::settings;
use crate::edit;

const FORKS: (&str, &str) = ("SessionStart", "a forked session may lose its marks");

/// The events that were not always hooked, and what is lost without each.
fn later_events(agent: Agent) -> &'static [(&'static str, &'static str)] {
    match agent {
        Agent::Claude => &[
            ("PreSkillShellCommand", "a skill's commands are not judged"),
            ("DirectoryAdded", "rules miss a folder from /add-dir"),
            FORKS,
        ],
        Agent::Codex => &[FORKS],
        Agent::Gemini => &[],
    }
}

/// A sentence for each of the agent's settings files that has to be brought up to date.
pub fn notices(agent: Agent, project: &Path) -> Result<Vec<String>> {
    let mut files = Vec::new();
    for (scope, flag) in [(None, " --user"), (Some(project), "")] {
        let file = agent.hook_settings(scope)?;
        if files.iter().all(|(known, _, _)| *known != file) {
            let settings = read(&file).unwrap_or_default();
            files.push((file, flag, settings));
        }
    }
    let is_hooked = |event| files.iter().any(|(_, _, settings)| our_handler(settings, agent, event).is_some());
    let missing = later_events(agent).iter().filter(|(event, _)| !is_hooked(event));
    let losses: Vec<_> = missing.map(|(event, loss)| format!("without `{event}`, {loss}")).collect();

    let mut notices = Vec::new();
    for (file, scope, settings) in &files {
        let before_call = if agent == Agent::Gemini { "BeforeTool" } else { "PreToolUse" };
        let Some((handler, options)) = our_handler(settings, agent, before_call) else { continue };
        let mut losses = losses.clone();
        if agent == Agent::Gemini && handler.get("env").is_none() {
            losses.push("without `env`, it may look for your policy in the wrong place".into());
        }
        if losses.is_empty() {
            continue;
        }
        let has_only_gate = options.iter().any(|option| option == "--only-gate");
        let only_gate = if has_only_gate { " --only-gate" } else { "" };
        let has_others = options.iter().any(|option| option != "--only-gate");
        let then = if has_others { ", then give the hook your own options again" } else { "" };
        notices.push(format!(
            "The hook in {} is out of date: {}. Run `toolgate init --hook {}{scope}{only_gate}`{then}.",
            file.display(),
            losses.join("; "),
            agent.name()
        ));
    }
    Ok(notices)
}

/// Settings that cannot be read are for the agent to complain about.
fn read(file: &Path) -> Option<Value> {
    if !file.is_file() {
        return None;
    }
    let Ok(Some(text)) = edit::read(file) else { return None };
    edit::json(&text).ok()?.value()?.to_serde_value()
}

fn our_handler<'a>(settings: &'a Value, agent: Agent, event: &str) -> Option<(&'a Value, Vec<String>)> {
    let groups = settings.get("hooks")?.get(event)?.as_array()?;
    let mut handlers = groups.iter().filter_map(|group| group.get("hooks")?.as_array()).flatten();
    handlers.find_map(|handler| Some((handler, settings::options(handler, agent)?)))
}
