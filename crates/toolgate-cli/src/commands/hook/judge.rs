//! From what happens in an agent to the events of its stored session.

use anyhow::Result;
use toolgate::{Answer, Body, Call, CallResult, Code, Decision, ErrorCode, Session, Spawn, Verdict};

use super::args::Args;
use super::hook_session::HookSession;
use super::message::{Happening, Message};
use super::{claude, session};
use crate::gate::notes::Note;
use crate::gate::{self, Agent};

/// What to tell the agent.
#[derive(Default)]
pub struct Reply {
    pub decision: Option<Decision>,
    /// For the user's eyes.
    pub notices: Vec<String>,
}

pub fn judge(args: &Args, message: Message) -> Result<Reply> {
    if matches!(message.happening, Happening::Other) {
        return Ok(Reply::default());
    }
    let HookSession { root, mut notes, notices, .. } = session::open(args, &message)?;
    let sub_agent = message.sub_agent.as_deref();
    let session = sub_agent.map_or_else(|| root.clone(), |agent| root.for_agent(agent));
    let prepared = |call| Call { defer_risk: !args.only_gate, ..call };
    let scheduled = |prompt: &str| Note::Scheduled(gate::digest(prompt.trim()));
    let admit = |call: &Call| {
        let decide = || decide(&session, prepared(call.clone()), args.agent);
        // No hook can keep a sub-agent from starting. One that was refused has its calls denied.
        match (decide(), sub_agent) {
            (Err(error), Some(child)) if error.code() == ErrorCode::UnknownAgent => match spawn(&root, child)? {
                Some(refusal) => Ok(refusal),
                None => decide(),
            },
            (decision, _) => decision,
        }
    };
    let mut decision = None;
    match (message.happening, sub_agent) {
        (Happening::Wakeup, _) => wake(&root)?,
        (Happening::UnsignedPrompt(text), _) if notes.has(&scheduled(&text)) => wake(&root)?,
        (Happening::Prompt | Happening::UnsignedPrompt(_), _) => {
            root.report(Body::User)?;
        }
        (Happening::Review(call), _) => decision = Some(root.explain(prepared(call))?.decision),
        (Happening::Call(call), _) => {
            if let Some(prompt) = claude::scheduled_prompt(&call) {
                notes.add(scheduled(prompt))?;
            }
            decision = Some(admit(&call)?);
        }
        (Happening::SkillCommand(call), _) => {
            let answer = admit(&call)?;
            if answer.decision == Verdict::Allow {
                // Its output is never seen, so it is like no other's.
                let digest = Some(call.id.clone());
                let result = CallResult { id: call.id, digest, unconfirmed: true, ..CallResult::default() };
                unless_unknown(session.report(result))?;
            }
            decision = Some(answer);
        }
        (Happening::Result(result, output), _) => unless_unknown(session.report_output(result, &output))?,
        (Happening::SubAgentStart, Some(child)) => {
            spawn(&root, child)?;
        }
        (Happening::SubAgentStop, Some(_)) => unless_unknown(session.report(Body::Exit))?,
        _ => {}
    }
    Ok(Reply { decision, notices })
}

/// A scheduled prompt begins a new turn, which may well repeat the last. But only a person lifts a stop.
fn wake(root: &Session) -> toolgate::Result<()> {
    let is_stopped = root.status()?.agents.first().is_some_and(|root| root.stop_reason.is_some());
    if !is_stopped {
        root.report(Body::User)?;
    }
    Ok(())
}

fn decide(session: &Session, call: Call, agent: Agent) -> toolgate::Result<Decision> {
    loop {
        let decision = session.begin_admission(call.clone())?.decision;
        if agent != Agent::Gemini || decision.code != Code::AlreadyStarted {
            return Ok(decision);
        }
        // An earlier call just like this one has had no result: the user declined it, or it still runs.
        let over = CallResult { id: call.id.clone(), cancelled: true, ..CallResult::default() };
        unless_unknown(session.report(over))?;
    }
}

/// Adds a sub-agent, or says why not. Hooks do not tell who started it, so it is the root's child.
fn spawn(root: &Session, child: &str) -> toolgate::Result<Option<Decision>> {
    match root.send(Spawn { child: child.into(), ..Spawn::default() }) {
        Err(error) if error.code() == ErrorCode::DuplicateAgent => Ok(None),
        Err(error) => Err(error),
        Ok(Answer::Decision(refusal)) if refusal.decision != Verdict::Allow => Ok(Some(refusal)),
        Ok(_) => Ok(None),
    }
}

/// A hook may hear of the end of something that began before it was set up, or hear of it twice.
fn unless_unknown<T>(reported: toolgate::Result<T>) -> toolgate::Result<()> {
    match reported {
        Err(error) if !matches!(error.code(), ErrorCode::UnknownCall | ErrorCode::UnknownAgent) => Err(error),
        _ => Ok(()),
    }
}
