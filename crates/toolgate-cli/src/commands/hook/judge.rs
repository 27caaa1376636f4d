//! From what happens in an agent to the events of its stored session.

use anyhow::{Result, ensure};
use toolgate::protocol::Layer;
use toolgate::{Body, Call, CallResult, Code, Decision, ErrorCode, Policy, Session, Spawn, Verdict};

use super::{Args, Happening, Message, Reply};
use crate::gate::{self, Agent, Host, Setup};

pub fn judge(args: &Args, message: Message) -> Result<Reply> {
    if matches!(message.happening, Happening::Other) {
        return Ok(Reply::default());
    }
    let (root, notices) = open(args, &message)?;
    let sub_agent = message.sub_agent.as_deref();
    let session = sub_agent.map_or_else(|| root.clone(), |agent| root.for_agent(agent));
    let prepared = |call| Call { defer_risk: !args.only_gate, ..call };
    let mut decision = None;
    match (message.happening, sub_agent) {
        (Happening::Prompt, _) => drop(root.report(Body::User)?),
        (Happening::Review(call), _) => decision = Some(root.explain(prepared(call))?.decision),
        (Happening::Call(call), _) => {
            let decide = || decide(&session, prepared(call.clone()), args.agent);
            // No hook can keep a sub-agent from starting. One that was refused has its calls denied.
            decision = Some(match (decide(), sub_agent) {
                (Err(error), Some(child)) if error.code() == ErrorCode::UnknownAgent => {
                    spawn(&root, child)?.map_or_else(decide, Ok)?
                }
                (decision, _) => decision?,
            });
        }
        (Happening::Result(result), _) => unless_unknown(session.report(result))?,
        (Happening::SubAgentStart, Some(child)) => drop(spawn(&root, child)?),
        (Happening::SubAgentStop, Some(_)) => unless_unknown(session.report(Body::Exit))?,
        _ => {}
    }
    Ok(Reply { decision, notices })
}

/// The message's session, and if it is new, what its user should know.
fn open(args: &Args, message: &Message) -> Result<(Session, Vec<String>)> {
    ensure!(!message.session.is_empty(), "`session_id` is empty");
    let mut id = format!("{}-{}", args.agent.name(), message.session);
    // Two hooks with policies of their own must not share counts and marks.
    if !args.policy.is_empty() {
        id.extend(['-'].into_iter().chain(gate::digest(args.policy.join("\n")).chars().take(6)));
    }
    let store = gate::store()?;
    if let Some(known) = store.session(&id).map_err(toolgate::Error::Store)? {
        return Ok((Setup::from_labels(known.labels)?.policy()?.resume(store, &id)?, Vec::new()));
    }
    let (host, folder) = (Host::Agent(args.agent), &message.folder);
    let given = args.policy.iter().map(|name| Layer { name: name.clone(), untrusted: false });
    let setup = match args.policy.is_empty() {
        true => Setup::discover(host, folder)?,
        false => Setup::given(host, folder, given.collect())?,
    };
    // Even under a faulty policy the session begins here. A later call may come from a folder with none.
    let policy = setup.policy().or_else(|fault| {
        setup.start(&Policy::from_text("{}")?, store.clone(), id.clone())?;
        Err(fault)
    })?;
    Ok((setup.start(&policy, store, id)?, setup.notices(&policy)?))
}

fn decide(session: &Session, call: Call, agent: Agent) -> toolgate::Result<Decision> {
    loop {
        let decision = gate::admit(session, call.clone())?;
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
    match gate::decide(root, Spawn { child: child.into(), ..Spawn::default() }) {
        Err(error) if error.code() == ErrorCode::DuplicateAgent => Ok(None),
        decision => Ok(Some(decision?).filter(|it| it.decision != Verdict::Allow)),
    }
}

/// A hook may hear of the end of something that began before it was set up, or hear of it twice.
fn unless_unknown<T>(reported: toolgate::Result<T>) -> toolgate::Result<()> {
    match reported {
        Err(error) if !matches!(error.code(), ErrorCode::UnknownCall | ErrorCode::UnknownAgent) => Err(error),
        _ => Ok(()),
    }
}
