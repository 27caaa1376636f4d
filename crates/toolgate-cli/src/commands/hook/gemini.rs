//! The protocol of Gemini CLI.

mod paths;
mod wrapper;

use std::env;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use serde::Deserialize;
use serde_json::{Value, json};
use toolgate::protocol::coding_agents::{GEMINI_NOTIFICATION, GeminiShellReport, gemini_urls};
use toolgate::{Call, CallResult};

use super::message::{Happening, Message, tool_call, without_id};
use super::order::Order;
use crate::gate::digest;

const SHELL: &str = "run_shell_command";

#[derive(Deserialize)]
struct Input {
    hook_event_name: String,
    session_id: String,
    cwd: String,
    transcript_path: Option<PathBuf>,
    #[serde(default)]
    prompt: String,
    tool_name: Option<String>,
    #[serde(default)]
    tool_input: Value,
    #[serde(default)]
    tool_response: Value,
    mcp_context: Option<McpContext>,
}

#[derive(Deserialize)]
struct McpContext {
    server_name: String,
    tool_name: String,
}

pub fn read(text: &str) -> Result<Message> {
    let input: Input = serde_json::from_str(text)?;
    let happening = match input.hook_event_name.as_str() {
        "BeforeAgent" if !input.prompt.starts_with(GEMINI_NOTIFICATION) => Happening::Prompt,
        "BeforeTool" => Happening::Call(input.call()?),
        "AfterTool" => input.result()?,
        "PreToolUse" => bail!("`PreToolUse` is an event of Claude Code and Codex"),
        _ => Happening::Other,
    };
    let folder = env::var("GEMINI_PROJECT_DIR").unwrap_or(input.cwd).into();
    let transcript = input.transcript_path;
    Ok(Message { transcript, stamp: Some(digest(text)), ..Message::new(input.session_id, folder, happening) })
}

/// Adds what Gemini CLI makes of a call's arguments, as the facts that the `gemini-cli` set reads.
pub fn add_readings(call: &mut Call) -> Result<()> {
    if call.server.is_some() {
        return Ok(());
    }
    let cwd = Path::new(call.cwd.as_deref().unwrap_or_default());
    let text = |name| call.args.get(name).and_then(Value::as_str).unwrap_or_default();
    let (fact, readings): (_, Vec<String>) = match call.tool.as_str() {
        // On Windows its shell is PowerShell, which is not read at all.
        SHELL if !cfg!(windows) => {
            if let Some(line) = wrapper::line_that_runs(text("command"))? {
                call.facts.insert("command".into(), line.into());
            }
            return Ok(());
        }
        "read_file" | "write_file" | "replace" => {
            let mut path = paths::cleaned(text("file_path"), cwd);
            if call.tool == "replace" && !text("old_string").is_empty() {
                path = paths::edited(path, cwd)?;
            }
            ("paths", if path == text("file_path") { Vec::new() } else { vec![path] })
        }
        // A URI may have its server's name before it.
        "read_mcp_resource" => match text("uri").split_once(':') {
            Some((_, uri)) if !uri.starts_with("//") => ("uris", vec![uri.into()]),
            _ => return Ok(()),
        },
        "web_fetch" => ("urls", gemini_urls(text("prompt"))),
        _ => return Ok(()),
    };
    if !readings.is_empty() {
        call.facts.insert(fact.into(), readings.into());
    }
    Ok(())
}

impl Input {
    fn call(&self) -> Result<Call> {
        let name = self.tool_name.clone().context("`tool_name` is missing")?;
        let mut call = tool_call(String::new(), name, self.tool_input.clone(), &[SHELL]);
        if let Some(McpContext { server_name, tool_name }) = &self.mcp_context {
            call.server = Some(server_name.clone());
            call.tool = tool_name.clone();
        }
        Ok(without_id(Call { cwd: Some(self.cwd.clone()), ..call }))
    }

    fn result(&self) -> Result<Happening> {
        let field = |name| self.tool_response.get(name).unwrap_or(&Value::Null);
        let result = CallResult { id: self.call()?.id, failed: !field("error").is_null(), ..CallResult::default() };
        if self.tool_name.as_deref() != Some(SHELL) {
            return Ok(Happening::Result(result, field("llmContent").clone()));
        }
        let report = GeminiShellReport::read(field("llmContent").as_str().unwrap_or_default(), &self.tool_input);
        let result =
            CallResult { failed: result.failed || report.has_failed, unconfirmed: report.is_unconfirmed, ..result };
        Ok(Happening::Result(result, report.output))
    }
}

/// Its undocumented `ask` ends a headless run without a word, so an ask is a denial here.
pub fn reply(order: Order, warning: Option<String>, notice: Option<String>) -> Value {
    let (reason, is_stop) = match order {
        Order::Defer | Order::Run(_) => {
            // No reply that lets a call run reaches the model.
            let message = notice.into_iter().chain(warning).reduce(|notice, warning| format!("{notice}\n{warning}"));
            return json!({ "systemMessage": message });
        }
        Order::Ask(reason) | Order::Block(reason) => (reason, false),
        Order::Stop(reason) => (reason, true),
    };
    let reason = warning.into_iter().fold(reason, |reason, warning| format!("{reason} {warning}"));
    let (goes_on, stop) = if is_stop { (Some(false), Some(&reason)) } else { (None, None) };
    json!({ "decision": "deny", "reason": reason, "continue": goes_on, "stopReason": stop, "systemMessage": notice })
}
