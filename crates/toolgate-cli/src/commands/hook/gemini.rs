//! The protocol of Gemini CLI.

use std::env;

use anyhow::{Context, Result, bail};
use serde::Deserialize;
use serde_json::{Value, json};
use toolgate::{Call, CallResult, Decision, Verdict};

use super::{Happening, Message};
use crate::gate::digest;
use crate::gate::requests::how_to_approve;

const SHELL: &str = "run_shell_command";

#[derive(Deserialize)]
struct Input {
    hook_event_name: String,
    session_id: String,
    cwd: String,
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
        "BeforeAgent" => Happening::Prompt,
        "BeforeTool" => Happening::Call(input.call()?),
        "AfterTool" => Happening::Result(input.result()?),
        "PreToolUse" => bail!("`PreToolUse` is an event of Claude Code and Codex"),
        _ => Happening::Other,
    };
    let folder = env::var("GEMINI_PROJECT_DIR").unwrap_or(input.cwd).into();
    Ok(Message { session: input.session_id, folder, sub_agent: None, happening })
}

impl Input {
    /// Calls come with no id, so the tool and arguments stand for one. Each is claimed: only that
    /// tells a second call from the first one sent again.
    fn call(&self) -> Result<Call> {
        let name = self.tool_name.clone().context("`tool_name` is missing")?;
        let mut call = super::call(String::new(), name, self.tool_input.clone(), &[SHELL]);
        if let Some(McpContext { server_name, tool_name }) = &self.mcp_context {
            (call.server, call.tool) = (Some(server_name.clone()), tool_name.clone());
        }
        if let ("web_fetch", Some(Value::String(prompt))) = (&*call.tool, call.args.get("prompt")) {
            // As the tool itself finds them. JavaScript counts U+FEFF as a space.
            let words = prompt.split(|c: char| c.is_whitespace() || c == '\u{feff}');
            let urls: Vec<_> = words.filter(|word| word.contains("://")).collect();
            call.facts.extend((!urls.is_empty()).then(|| ("urls".into(), urls.into())));
        }
        let id = digest(json!([call.server, call.tool, call.args]).to_string());
        Ok(Call { id, cwd: Some(self.cwd.clone()), claim: true, ..call })
    }

    fn result(&self) -> Result<CallResult> {
        let field = |name| self.tool_response.get(name).unwrap_or(&Value::Null);
        let result = CallResult {
            id: self.call()?.id,
            digest: Some(digest(field("llmContent").to_string())),
            failed: !field("error").is_null(),
            ..CallResult::default()
        };
        let report = field("llmContent").as_str().unwrap_or_default();
        if self.tool_name.as_deref() != Some(SHELL) {
            return Ok(result);
        }
        // How a command ended is told in lines after its output, with a process id that always differs.
        let lines = || report.lines().filter(|line| !line.starts_with("Process Group PGID:"));
        let says = |start: &str| lines().any(|line| line.starts_with(start));
        let is_background = self.tool_input.get("is_background") == Some(&Value::Bool(true));
        let has_bad_code = lines().filter_map(|it| it.strip_prefix("Exit Code: ")).any(|it| it != "0");
        Ok(CallResult {
            digest: Some(digest(Vec::from_iter(lines()).join("\n"))),
            failed: result.failed || has_bad_code,
            unconfirmed: is_background || !says("Output:") || says("Signal:") || says("Background PIDs:"),
            ..result
        })
    }
}

/// Its undocumented `ask` ends a headless run without a word, so an ask is a denial here.
pub fn reply(answer: &Decision) -> Value {
    let told = |text: &str| {
        let warning = answer.warning.iter().map(String::as_str);
        Vec::from_iter(["toolgate:", text].into_iter().chain(warning)).join(" ")
    };
    let reason = told(&answer.reason);
    match answer.decision {
        Verdict::Allow => match &answer.warning {
            Some(warning) => json!({ "systemMessage": format!("toolgate: {warning}") }),
            None => json!({}),
        },
        Verdict::Ask => json!({ "decision": "deny", "reason": told(&how_to_approve(answer)) }),
        Verdict::Deny => json!({ "decision": "deny", "reason": reason }),
        Verdict::Stop => {
            json!({ "decision": "deny", "reason": reason, "continue": false, "stopReason": reason })
        }
    }
}
