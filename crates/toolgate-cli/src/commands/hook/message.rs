//! An agent's message, in a form that is the same for every agent.

use std::path::PathBuf;

use serde_json::Value;
use toolgate::{Call, CallResult};

/// What an agent's message says.
pub struct Message {
    pub session: String,
    /// Where the agent was started, as far as this message tells.
    pub folder: PathBuf,
    /// A worktree that it has just entered.
    pub worktree: Option<PathBuf>,
    pub transcript: Option<PathBuf>,
    pub sub_agent: Option<String>,
    pub happening: Happening,
}

pub enum Happening {
    /// The user has spoken.
    Prompt,
    /// A prompt has come, and the agent does not say from whom.
    UnsignedPrompt(String),
    /// A prompt that was scheduled earlier has come.
    Wakeup,
    /// A call is about to run.
    Call(Call),
    /// A command in a skill's text is about to run. No result will follow.
    SkillCommand(Call),
    /// A call is being looked over, and will not run.
    Review(Call),
    /// A call has ended, with this output.
    Result(CallResult, Value),
    SubAgentStart,
    SubAgentStop,
    /// The session begins with another's conversation.
    Fork,
    FolderAdded(PathBuf),
    /// An event of no concern to the gate.
    Other,
}

impl Happening {
    /// The call that waits for a verdict.
    pub fn call(&self) -> Option<&Call> {
        match self {
            Self::Call(call) | Self::SkillCommand(call) | Self::Review(call) => Some(call),
            _ => None,
        }
    }
}

/// The call of a tool that an agent names in full. A shell's `description` is a caption for the
/// user, and a retry that words it afresh is still the same call.
pub fn tool_call(id: String, tool: String, input: Value, shells: &[&str]) -> Call {
    let mut args = match input {
        Value::Object(args) => args,
        Value::Null => serde_json::Map::new(),
        other => [("input".into(), other)].into_iter().collect(),
    };
    if shells.contains(&tool.as_str()) {
        args.remove("description");
    }
    Call::new(id, tool, args)
}
