//! The protocol of Claude Code. Codex sends the same messages, and honours fewer replies.

use std::env;

use anyhow::{Context, Result};
use serde::Deserialize;
use serde_json::{Value, json};
use toolgate::{Call, CallResult, Code, Decision, Verdict};

use super::{Happening, Message};
use crate::gate::requests::{approving_line, how_to_approve, reasons};
use crate::gate::{Agent, digest};

const SHELLS: [&str; 3] = ["Bash", "PowerShell", "Monitor"];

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
    /// From Codex.
    #[serde(default)]
    review_only: bool,
    /// From Codex, when `cwd` is the call's own.
    workspace_cwd: Option<String>,
}

pub fn read(text: &str, agent: Agent) -> Result<Message> {
    let input: Input = serde_json::from_str(text)?;
    let happening = match input.hook_event_name.as_str() {
        "UserPromptSubmit" if input.agent_id.is_none() => Happening::Prompt,
        "PreToolUse" if input.review_only => Happening::Review(input.call()?),
        "PreToolUse" => Happening::Call(input.call()?),
        "PostToolUse" => Happening::Result(input.result(agent)?),
        "PostToolUseFailure" => Happening::Result(CallResult { failed: true, ..input.result(agent)? }),
        "SubagentStart" => Happening::SubAgentStart,
        "SubagentStop" => Happening::SubAgentStop,
        // A message that is about a call, in a form that is not ours, means a hook for the wrong agent.
        "BeforeTool" => anyhow::bail!("`BeforeTool` is an event of Gemini CLI"),
        _ => Happening::Other,
    };
    let project = env::var("CLAUDE_PROJECT_DIR").ok().filter(|_| agent == Agent::Claude);
    let folder = project.or(input.workspace_cwd).unwrap_or(input.cwd).into();
    Ok(Message { session: input.session_id, folder, sub_agent: input.agent_id, happening })
}

impl Input {
    fn id(&self) -> Result<String> {
        self.tool_use_id.clone().context("`tool_use_id` is missing")
    }

    fn call(&self) -> Result<Call> {
        let name = self.tool_name.as_deref().context("`tool_name` is missing")?;
        let call = super::call(self.id()?, name.into(), self.tool_input.clone(), &SHELLS);
        let call = Call { cwd: Some(self.cwd.clone()), ..call };
        Ok(match name.strip_prefix("mcp__").and_then(|rest| rest.split_once("__")) {
            Some((server, tool)) => Call { server: Some(server.into()), tool: tool.into(), ..call },
            None => call,
        })
    }

    fn result(&self, agent: Agent) -> Result<CallResult> {
        let response = &self.tool_response;
        let has =
            |value: &Value, field| value.get(field).is_some_and(|it| !matches!(it, Value::Null | Value::Bool(false)));
        // Codex gives a command's output without its exit code. Claude Code reports a command as done
        // when it moves to the background, and when it takes a failing code to be harmless.
        let is_shell = self.tool_name.as_deref().is_some_and(|tool| SHELLS.contains(&tool));
        let has_ended_well = agent == Agent::Claude
            && self.tool_name.as_deref() != Some("Monitor")
            && !has(&self.tool_input, "run_in_background")
            && !has(response, "backgroundTaskId")
            && !has(response, "returnCodeInterpretation");
        Ok(CallResult {
            id: self.id()?,
            digest: Some(digest(response.to_string())),
            failed: has(response, "interrupted") || has(response, "isError"),
            unconfirmed: is_shell && !has_ended_well,
            ..CallResult::default()
        })
    }
}

/// With no `permissionDecision` the agent's own rules and prompt decide, and `allow` skips them.
pub fn reply(answer: &Decision, only_gate: bool) -> Value {
    let reason = format!("toolgate: {}", answer.reason);
    let reply = match answer.decision {
        Verdict::Allow if only_gate || answer.code == Code::Approved => decision("allow", &reason),
        Verdict::Allow => json!({}),
        // The agent's prompt cannot tell who answers it.
        Verdict::Ask if answer.role.is_some() => cannot_ask(answer),
        // When nobody attends, the model gets this as a denial.
        Verdict::Ask => {
            let line = approving_line(answer).map(|line| {
                format!(" (If nobody is asked here, the user can run `{line}`, and the same call then passes.)")
            });
            decision("ask", &format!("toolgate: {}{}", reasons(answer), line.unwrap_or_default()))
        }
        Verdict::Deny => decision("deny", &reason),
        Verdict::Stop => json!({
            "continue": false,
            "stopReason": reason,
            "hookSpecificOutput": specific("deny", &reason),
        }),
    };
    with_warning(reply, answer)
}

/// Codex takes any reply but a denial for a failed hook. A stop holds, so each later call is denied too.
pub fn reply_to_codex(answer: &Decision) -> Value {
    let reply = match answer.decision {
        Verdict::Allow => json!({}),
        Verdict::Ask => cannot_ask(answer),
        Verdict::Deny => decision("deny", &format!("toolgate: {}", answer.reason)),
        Verdict::Stop => {
            decision("deny", &format!("toolgate: {} Make no more calls, and end your turn.", answer.reason))
        }
    };
    with_warning(reply, answer)
}

pub fn decision(verdict: &str, reason: &str) -> Value {
    json!({ "hookSpecificOutput": specific(verdict, reason) })
}

fn specific(verdict: &str, reason: &str) -> Value {
    json!({
        "hookEventName": "PreToolUse",
        "permissionDecision": verdict,
        "permissionDecisionReason": reason,
    })
}

fn cannot_ask(ask: &Decision) -> Value {
    decision("deny", &format!("toolgate: {}", how_to_approve(ask)))
}

fn with_warning(mut reply: Value, answer: &Decision) -> Value {
    let (Some(warning), Some(fields)) = (&answer.warning, reply.as_object_mut()) else {
        return reply;
    };
    let bare = json!({ "hookEventName": "PreToolUse" });
    if let Some(specific) = fields.entry("hookSpecificOutput").or_insert(bare).as_object_mut() {
        specific.insert("additionalContext".into(), format!("toolgate: {warning}").into());
    }
    reply
}
