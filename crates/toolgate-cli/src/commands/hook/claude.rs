//! The protocol of Claude Code. Codex sends the same messages, and honours fewer replies.

pub mod attachments;

use std::path::PathBuf;
use std::{env, mem};

use anyhow::{Context, Result};
use serde::Deserialize;
use serde_json::{Value, json};
use toolgate::protocol::coding_agents::{CLAUDE_NOTIFICATIONS, CLAUDE_SHELLS};
use toolgate::{Call, CallResult};

use super::message::{Happening, Message, tool_call};
use super::order::{Order, Role, without_nulls};
use crate::gate::Agent;

/// How the prompts begin that Claude Code sends in place of a scheduled `<<autonomous-loop>>` or `<<loop.md>>`.
const LOOP_TICKS: [&str; 2] = ["# Autonomous loop ", "# /loop tick "];

#[derive(Deserialize)]
struct Input {
    hook_event_name: String,
    session_id: String,
    cwd: String,
    agent_id: Option<String>,
    tool_name: Option<String>,
    tool_use_id: Option<String>,
    #[serde(default)]
    tool_input: Value,
    #[serde(default)]
    tool_response: Value,
    mcp_server: Option<McpServer>,
    transcript_path: Option<PathBuf>,
    permission_mode: Option<String>,
    prompt: Option<String>,
    /// Who wrote a prompt, or how a session began.
    source: Option<String>,
    /// From `/add-dir`.
    directory: Option<PathBuf>,
    /// From Codex.
    #[serde(default)]
    review_only: bool,
    /// From Codex, when `cwd` is the call's own.
    workspace_cwd: Option<String>,
}

#[derive(Deserialize)]
struct McpServer {
    name: Option<String>,
}

pub fn read(text: &str, agent: Agent) -> Result<Message> {
    let mut input: Input = serde_json::from_str(text)?;
    let worktree = input.worktree();
    let happening = match input.hook_event_name.as_str() {
        "UserPromptSubmit" if input.agent_id.is_none() => input.prompt(),
        "PreToolUse" if input.review_only => Happening::Review(input.call()?),
        "PreToolUse" => Happening::Call(input.call()?),
        "PreSkillShellCommand" => Happening::SkillCommand(input.call()?),
        "PostToolUse" => Happening::Result(input.result(agent)?, mem::take(&mut input.tool_response)),
        "PostToolUseFailure" => {
            Happening::Result(CallResult { failed: true, ..input.result(agent)? }, mem::take(&mut input.tool_response))
        }
        "SubagentStart" => Happening::SubAgentStart,
        "SubagentStop" => Happening::SubAgentStop,
        "SessionStart" if input.source.as_deref() == Some("fork") => Happening::Fork,
        "SessionEnd" => Happening::End,
        "DirectoryAdded" => Happening::FolderAdded(input.directory.clone().context("`directory` is missing")?),
        // A message that is about a call, in a form that is not ours, means a hook for the wrong agent.
        "BeforeTool" => anyhow::bail!("`BeforeTool` is an event of Gemini CLI"),
        _ => Happening::Other,
    };
    let project = if agent == Agent::Claude { env::var("CLAUDE_PROJECT_DIR").ok() } else { None };
    let killed_agent = input.killed_task();
    let folder = project.or(input.workspace_cwd).unwrap_or(input.cwd).into();
    Ok(Message {
        worktree,
        transcript: input.transcript_path,
        sub_agent: input.agent_id,
        killed_agent,
        bypasses_prompts: input.permission_mode.as_deref() == Some("bypassPermissions"),
        // This is `claude -p`.
        is_unattended: agent == Agent::Claude && env::var("CLAUDE_CODE_ENTRYPOINT").is_ok_and(|way| way == "sdk-cli"),
        ..Message::new(input.session_id, folder, happening)
    })
}

/// The prompt that a call has Claude Code send later, as if the user had.
pub fn scheduled_prompt(call: &Call) -> Option<&str> {
    if !matches!(call.tool.as_str(), "ScheduleWakeup" | "CronCreate") {
        return None;
    }
    call.args.get("prompt")?.as_str()
}

impl Input {
    fn prompt(&self) -> Happening {
        let text = self.prompt.as_deref().unwrap_or_default();
        let begins_with = |openings: &[&str]| openings.iter().any(|opening| text.trim_start().starts_with(opening));
        match self.source.as_deref() {
            Some("user") => Happening::Prompt,
            Some("loop_wakeup" | "schedule_wakeup") => Happening::Wakeup,
            Some("system" | "poll_event") => Happening::Other,
            _ if begins_with(&CLAUDE_NOTIFICATIONS) => Happening::Other,
            _ if begins_with(&LOOP_TICKS) => Happening::Wakeup,
            _ => Happening::UnsignedPrompt(text.into()),
        }
    }

    fn worktree(&self) -> Option<PathBuf> {
        if self.tool_name.as_deref() != Some("EnterWorktree") {
            return None;
        }
        Some(self.tool_response.get("worktreePath")?.as_str()?.into())
    }

    /// A sub-agent's task has the agent's own id, and no `SubagentStop` follows.
    fn killed_task(&self) -> Option<String> {
        if self.hook_event_name != "PostToolUse" || self.tool_name.as_deref() != Some("TaskStop") {
            return None;
        }
        Some(self.tool_input.get("task_id")?.as_str()?.into())
    }

    fn id(&self) -> Result<String> {
        self.tool_use_id.clone().context("`tool_use_id` is missing")
    }

    fn call(&self) -> Result<Call> {
        let name = self.tool_name.as_deref().context("`tool_name` is missing")?;
        let call = tool_call(self.id()?, name.into(), self.tool_input.clone(), &CLAUDE_SHELLS);
        let call = Call { cwd: Some(self.cwd.clone()), ..call };
        let joined = name.strip_prefix("mcp__").unwrap_or_default();
        let Some((server, tool)) = joined.split_once("__") else { return Ok(call) };
        let mut call = Call { server: Some(server.into()), tool: tool.into(), ..call };
        if let Some(alias) = self.configured_name(joined)
            && alias != format!("{server}/{tool}")
        {
            call.facts.insert("toolgate.alias".into(), alias.into());
        }
        Ok(call)
    }

    /// `server/tool` as the user knows it. A server's name has its odd characters turned into `_`, so it
    /// may hold the very `__` that joins the two. Codex does not say what the name was.
    fn configured_name(&self, joined: &str) -> Option<String> {
        let named = self.mcp_server.as_ref().and_then(|server| server.name.as_deref());
        let exact = named.and_then(|server| Some((server, joined.get(server.chars().count()..)?.strip_prefix("__")?)));
        let (server, tool) = exact.or(joined.rsplit_once("__"))?;
        Some(format!("{server}/{tool}"))
    }

    fn result(&self, agent: Agent) -> Result<CallResult> {
        let response = &self.tool_response;
        let has = |value: &Value, field| {
            value.get(field).is_some_and(|value| !matches!(value, Value::Null | Value::Bool(false)))
        };
        // Codex gives a command's output without its exit code. Claude Code reports a command as done
        // when it moves to the background, and when it takes a failing code to be harmless.
        let is_shell = self.tool_name.as_deref().is_some_and(|tool| CLAUDE_SHELLS.contains(&tool));
        let has_ended_well = agent == Agent::Claude
            && self.tool_name.as_deref() != Some("Monitor")
            && !has(&self.tool_input, "run_in_background")
            && !has(response, "backgroundTaskId")
            && !has(response, "returnCodeInterpretation");
        Ok(CallResult {
            id: self.id()?,
            failed: has(response, "interrupted") || has(response, "isError"),
            unconfirmed: is_shell && !has_ended_well,
            ..CallResult::default()
        })
    }
}

/// With no `permissionDecision` the agent's own rules and prompt decide, and `allow` skips them.
pub fn reply(order: Order, role: Role, warning: Option<String>, notice: Option<String>) -> Value {
    let (verdict, reason, stop) = match order {
        Order::Defer => (None, None, None),
        Order::Run(reason) => (Some("allow"), Some(reason), None),
        Order::Ask(reason) => (Some("ask"), Some(reason), None),
        Order::Block(reason) => (Some("deny"), Some(reason), None),
        Order::Stop(reason) => (Some("deny"), Some(reason.clone()), Some(reason)),
    };
    let (event, warning) =
        if role == Role::SkillGate { ("PreSkillShellCommand", None) } else { ("PreToolUse", warning) };
    let specific = (verdict.is_some() || warning.is_some()).then(|| {
        without_nulls(json!({
            "hookEventName": event,
            "permissionDecision": verdict,
            "permissionDecisionReason": reason,
            "additionalContext": warning,
        }))
    });
    let goes_on = stop.is_some().then_some(false);
    json!({ "hookSpecificOutput": specific, "continue": goes_on, "stopReason": stop, "systemMessage": notice })
}
