//! Puts the hook into an agent's settings, or takes it out. All else in the text stays as it is.

use anyhow::{Context, Result};
use jsonc_parser::cst::{CstInputValue, CstNode, CstObject};
use serde_json::{Value, json};

use crate::edit;
use crate::gate::{Agent, places};

/// Longer than the hook's own timeout, which blocks the call where the agent's might let it run.
const TIMEOUT_SECONDS: u32 = 30;

/// The events to hook.
fn events(agent: Agent) -> &'static [&'static str] {
    match agent {
        Agent::Claude => &[
            "PreToolUse",
            "PostToolUse",
            "PostToolUseFailure",
            "UserPromptSubmit",
            "SubagentStart",
            "SubagentStop",
            "PreSkillShellCommand",
            "DirectoryAdded",
            "SessionStart",
        ],
        Agent::Codex => {
            &["PreToolUse", "PostToolUse", "UserPromptSubmit", "SubagentStart", "SubagentStop", "SessionStart"]
        }
        Agent::Gemini => &["BeforeTool", "AfterTool", "BeforeAgent"],
    }
}

/// The settings with `command` as their one toolgate hook, or with none. Empty settings need no file.
pub fn set(before: Option<&str>, agent: Agent, command: Option<&str>) -> Result<Option<String>> {
    let text = before.filter(|text| !text.trim().is_empty()).unwrap_or("{}\n");
    let root = edit::json(text)?;
    let settings = root.object_value().context("it is not a JSON object")?;
    let hooks = settings.object_value_or_create("hooks").context("`hooks` is not an object")?;
    let mut is_changed = false;
    for event in events(agent) {
        let groups = hooks.array_value_or_create(event);
        let groups = groups.with_context(|| format!("`hooks.{event}` is not a list"))?;
        let wanted = command.map(|command| group(agent, command, event));
        let mut is_there = false;
        for group in groups.elements() {
            match !is_there && wanted.is_some() && group.to_serde_value() == wanted {
                true => is_there = true,
                false => is_changed |= take_out(group, agent),
            }
        }
        if let Some(wanted) = wanted.filter(|_| !is_there) {
            groups.append(input(&wanted));
            is_changed = true;
        }
        if groups.elements().is_empty() {
            remove(&hooks, event);
        }
    }
    if hooks.properties().is_empty() {
        remove(&settings, "hooks");
    }
    if !is_changed {
        return Ok(before.map(String::from));
    }
    let after = root.to_string();
    let is_empty = after.chars().all(|c| c.is_whitespace() || matches!(c, '{' | '}'));
    Ok((!is_empty).then(|| format!("{}{after}", edit::split_mark(text).0)))
}

fn group(agent: Agent, command: &str, event: &str) -> Value {
    let hooks = [handler(agent, command, event)];
    match event {
        "SessionStart" => json!({ "matcher": "fork", "hooks": hooks }),
        _ => json!({ "hooks": hooks }),
    }
}

fn handler(agent: Agent, command: &str, event: &str) -> Value {
    let (kind, timeout) = ("command", TIMEOUT_SECONDS);
    match (agent, event) {
        (Agent::Gemini, _) => {
            // With nothing after it, bash would give way to the hook. This way it reports one that is
            // killed, and Gemini CLI takes that for a denial. PowerShell's `exit` would hide a failure.
            let command = if cfg!(windows) { command.into() } else { format!("{command} ; exit") };
            let copies = places::VARIABLES.map(|name| (places::copy_of(name), json!(format!("${name}"))));
            let env = serde_json::Map::from_iter(copies);
            json!({ "type": kind, "name": "toolgate", "command": command, "timeout": timeout * 1000, "env": env })
        }
        (_, "PreToolUse" | "PreSkillShellCommand") => {
            json!({ "type": kind, "command": command, "timeout": timeout, "onFailure": "block" })
        }
        _ => json!({ "type": kind, "command": command, "timeout": timeout }),
    }
}

/// The options that a handler gives to our hook, or nothing if it runs something else.
pub fn options(handler: &Value, agent: Agent) -> Option<Vec<String>> {
    let words = shlex::split(handler.get("command")?.as_str()?)?;
    let [program, hook, name, options @ ..] = words.as_slice() else { return None };
    let is_ours = program.trim_end_matches(".exe").ends_with("toolgate") && hook == "hook" && name == agent.name();
    is_ours.then(|| options.iter().take_while(|word| *word != ";").cloned().collect())
}

/// Removes our handlers from a group, and the group if they were all it had.
fn take_out(group: CstNode, agent: Agent) -> bool {
    let is_ours = |handler: &CstNode| handler.to_serde_value().is_some_and(|it| options(&it, agent).is_some());
    let handlers = group.as_object().and_then(|group| group.array_value("hooks"));
    let handlers = handlers.map(|list| list.elements()).unwrap_or_default();
    let (ours, others): (Vec<_>, Vec<_>) = handlers.into_iter().partition(is_ours);
    let has_ours = !ours.is_empty();
    match has_ours && others.is_empty() {
        true => group.remove(),
        false => ours.into_iter().for_each(CstNode::remove),
    }
    has_ours
}

fn remove(object: &CstObject, key: &str) {
    object.get(key).into_iter().for_each(|property| property.remove());
}

fn input(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(it) => CstInputValue::Bool(*it),
        Value::Number(it) => CstInputValue::Number(it.to_string()),
        Value::String(it) => CstInputValue::String(it.clone()),
        Value::Array(items) => CstInputValue::Array(items.iter().map(input).collect()),
        Value::Object(fields) => {
            CstInputValue::Object(fields.iter().map(|(key, it)| (key.clone(), input(it))).collect())
        }
    }
}
