//! An agent runs this before and after each tool call. Its message becomes a [`Happening`], the
//! session answers, and the [`Reply`] goes back in the agent's own form.

mod args;
mod claude;
mod folders;
mod fork;
mod gemini;
mod hook_session;
mod judge;
mod message;
mod session;
mod supervisor;
mod transcript;

use std::io::{self, Read, Write};
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::{panic, process, thread};

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};
use toolgate::protocol::text::without_lone_surrogates;

pub use self::args::Args;
use self::judge::Reply;
use self::message::Happening;
use crate::gate::Agent;
use crate::output::Safe;
use crate::text;

/// A message holds a tool's whole output, which is only digested.
const MAX_INPUT_BYTES: u64 = 256 << 20;
const SUPERVISOR_GRACE_MILLIS: u64 = 2_000;

/// Until a message is known to be about something else, it may be about a call.
static MAY_BE_CALL: AtomicBool = AtomicBool::new(true);

pub fn run(args: &Args) -> ! {
    // Every agent lets a call run when its hook crashes or times out, so this one does neither.
    let Args { agent, timeout, .. } = *args;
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
    io::stdin().take(MAX_INPUT_BYTES + 1).read_to_end(&mut input)?;
    ensure!(input.len() as u64 <= MAX_INPUT_BYTES, "the agent's message is larger than 256 MiB");
    let input = without_lone_surrogates(&text::lossy(&input));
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
    if !notices.is_empty()
        && let Some(fields) = reply.as_object_mut()
    {
        let lines: Vec<_> = notices.iter().map(|notice| format!("toolgate: {}", Safe(notice))).collect();
        fields.insert("systemMessage".into(), lines.join("\n").into());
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
fn finish(reply: &Value, mut failure: Option<&str>) -> ! {
    static TURN: Mutex<()> = Mutex::new(());
    let _turn = TURN.lock();
    let is_silent = reply.as_object().is_some_and(|fields| fields.is_empty());
    if !is_silent && writeln!(io::stdout(), "{reply}").is_err() {
        failure.get_or_insert("toolgate could not write its answer");
    }
    if let Some(failure) = failure {
        let _ = writeln!(io::stderr(), "{failure}");
    }
    process::exit(if failure.is_some() { 2 } else { 0 })
}
