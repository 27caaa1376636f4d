//! An agent runs this before and after each tool call. Its message becomes a [`Happening`], the
//! session answers, and the [`Reply`] goes back in the agent's own form.

mod claude;
mod fork;
mod gemini;
mod judge;
mod session;
mod supervisor;
mod transcript;

use std::io::{self, Read, Write};
use std::path::PathBuf;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::{panic, process, thread};

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};
use toolgate::protocol::Duration;
use toolgate::protocol::text::without_lone_surrogates;
use toolgate::{Call, CallResult};

use crate::gate::Agent;
use crate::output::Safe;

const EXAMPLES: &str = "\
Examples:
  toolgate init --hook claude          adds this command to the agent's settings
  toolgate hook codex --only-gate
  toolgate hook gemini --policy ~/policies/strict.yaml

Policies, unless --policy is given: /etc/toolgate/policy.yaml, ~/.config/toolgate/policy.yaml
and the project's toolgate.yaml. TOOLGATE_STATE names the folder that holds the sessions.";

/// A message holds a tool's whole output, which is only digested.
const MOST_INPUT_BYTES: u64 = 256 << 20;
const SUPERVISOR_GRACE_MILLIS: u64 = 2_000;

/// Answer one message of an agent's hook protocol, from standard input
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Whose protocol to speak
    agent: Agent,
    /// Use this file or built-in profile, and look for no other. Repeat it for layers
    #[arg(long)]
    policy: Vec<String>,
    /// Decide by risk as well, in place of the agent's own prompt
    #[arg(long)]
    only_gate: bool,
    /// Block the call if there is no answer by then. Keep it below the agent's own timeout
    #[arg(long, value_name = "DURATION", default_value = "20s")]
    timeout: Duration,
    /// Another process answers if this one dies
    #[arg(long, hide = true)]
    supervised: bool,
}

/// What an agent's message says.
struct Message {
    session: String,
    /// Where the agent was started, as far as this message tells.
    folder: PathBuf,
    /// A worktree that it has just entered.
    worktree: Option<PathBuf>,
    transcript: Option<PathBuf>,
    sub_agent: Option<String>,
    happening: Happening,
}

enum Happening {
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
    Result(CallResult),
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
    fn call(&self) -> Option<&Call> {
        match self {
            Self::Call(call) | Self::SkillCommand(call) | Self::Review(call) => Some(call),
            _ => None,
        }
    }
}

/// What to tell the agent.
#[derive(Default)]
struct Reply {
    decision: Option<toolgate::Decision>,
    /// For the user's eyes.
    notices: Vec<String>,
}

/// Until a message is known to be about something else, it may be about a call.
static MAY_BE_CALL: AtomicBool = AtomicBool::new(true);

pub fn run(args: &Args) -> ! {
    // Every agent lets a call run when its hook crashes or times out, so this one does neither.
    let (agent, timeout) = (args.agent, args.timeout);
    let supervises = agent == Agent::Gemini && !args.supervised;
    // A supervisor leaves its worker the time to say what is wrong.
    let patience = timeout.millis().saturating_add(if supervises { SUPERVISOR_GRACE_MILLIS } else { 0 });
    panic::set_hook(Box::new(move |panic| fail(agent, &format!("it crashed: {panic}"))));
    thread::spawn(move || {
        thread::sleep(std::time::Duration::from_millis(patience));
        fail(agent, &format!("there was no answer in {timeout}; its store may be locked"))
    });
    let reply = if supervises { supervisor::answer() } else { answer(args) };
    match reply {
        Ok(reply) => finish(&reply, None),
        Err(error) => fail(agent, &format!("{error:#}")),
    }
}

fn answer(args: &Args) -> Result<Value> {
    let mut input = Vec::new();
    io::stdin().take(MOST_INPUT_BYTES + 1).read_to_end(&mut input)?;
    ensure!(input.len() as u64 <= MOST_INPUT_BYTES, "the agent's message is larger than 256 MiB");
    let input = without_lone_surrogates(String::from_utf8_lossy(&input).trim_start_matches('\u{feff}'));
    let message = match args.agent {
        Agent::Claude | Agent::Codex => claude::read(&input, args.agent),
        Agent::Gemini => gemini::read(&input),
    };
    let mut message = message.with_context(|| format!("this is no hook message of {}", args.agent))?;
    MAY_BE_CALL.store(message.happening.call().is_some(), Relaxed);
    let role = claude::Role::of(&message.happening, args);
    match (args.agent, &mut message.happening) {
        (Agent::Claude, Happening::Call(call)) => claude::attachments::add(call, &message.folder)?,
        (Agent::Gemini, Happening::Call(call)) => gemini::add_readings(call)?,
        _ => {}
    }

    let Reply { decision, notices } = judge::judge(args, message)?;
    let mut reply = match (decision, args.agent) {
        (None, _) => json!({}),
        (Some(decision), Agent::Claude) => claude::reply(&decision, role),
        (Some(decision), Agent::Codex) => claude::reply_to_codex(&decision),
        (Some(decision), Agent::Gemini) => gemini::reply(&decision),
    };
    if let Some(fields) = reply.as_object_mut().filter(|_| !notices.is_empty()) {
        let lines = notices.iter().map(|notice| format!("toolgate: {}", Safe(notice)));
        fields.insert("systemMessage".into(), Vec::from_iter(lines).join("\n").into());
    }
    Ok(reply)
}

/// Blocks the call. After anything else there is nothing to block, and the user is told.
fn fail(agent: Agent, cause: &str) -> ! {
    let cause = Safe(cause);
    if !MAY_BE_CALL.load(Relaxed) {
        finish(&json!({ "systemMessage": format!("toolgate failed: {cause}") }), None);
    }
    let reason = format!("toolgate could not decide, so this call does not run: {cause}");
    match agent {
        Agent::Claude | Agent::Codex => finish(&claude::decision("deny", &reason), Some(&reason)),
        Agent::Gemini => finish(&json!({ "decision": "deny", "reason": reason }), None),
    }
}

/// Gives the one reply, whichever thread comes first. With a `failure`, the exit code blocks too.
fn finish(reply: &Value, failure: Option<&str>) -> ! {
    static TURN: Mutex<()> = Mutex::new(());
    let _turn = TURN.lock();
    let is_silent = reply.as_object().is_some_and(|fields| fields.is_empty());
    let printed = if is_silent { Ok(()) } else { writeln!(io::stdout(), "{reply}") };
    let failure = failure.or(printed.err().map(|_| "toolgate could not write its answer"));
    if let Some(failure) = failure {
        let _ = writeln!(io::stderr(), "{failure}");
    }
    process::exit(if failure.is_some() { 2 } else { 0 })
}

/// The call of a tool that an agent names in full. A shell's `description` is a caption for the
/// user, and a retry that words it afresh is still the same call.
fn call(id: String, tool: String, input: Value, shells: &[&str]) -> Call {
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
