//! A session: one agent and its sub-agents, as a state that only events change.
//!
//! Each handler checks its event before it changes anything, so a bad event leaves no trace.

mod agents;
mod call;
mod calls;
mod claims;
mod clock;
mod grants;
mod history;
mod hold;
mod keys;
mod ledger;
mod lifecycle;
pub mod log;
mod marks;
mod policy;
mod probe;
mod query;
mod resolve;
mod result;
mod snapshot;
mod turn;

use std::rc::Rc;

use serde::{Deserialize, Serialize};
use toolgate_protocol::{
    Answer, Body, Context, Decision, Error, ErrorCode, Event, PolicySource, ROOT, Receipt, Tools, Verdict,
};

use self::agents::Agents;
pub use self::agents::{Agent, Lineage};
use self::calls::Calls;
pub use self::calls::{Approval, Open, Phase};
use self::claims::OldClaims;
use self::clock::Setback;
pub use self::grants::Grant;
use self::grants::Grants;
pub use self::history::Streak;
use self::keys::{Keys, OldKeys};
pub use self::ledger::Spent;
use crate::Policy;
use crate::digest::Digest;

/// Names are kept in the state, so their length is bounded.
const MOST_NAME_BYTES: usize = 1024;
/// Each link is compared with each path of its call.
const MOST_LINKS: usize = 1024;

/// One agent and its sub-agents, under a policy.
#[derive(Clone, Debug)]
pub struct Session {
    /// The policy that the session was opened with, to which a `start` returns.
    opened_with: Rc<Policy>,
    policy: Rc<Policy>,
    context: Rc<Context>,
    state: State,
}

/// All that events have changed. With the context, this is a snapshot.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct State {
    /// The latest time that any event stated.
    pub now: u64,
    /// The first time that any event stated.
    pub began: Option<u64>,
    /// Counts calls and requests, to name and order them.
    serial: u64,
    pub agents: Agents,
    calls: Calls,
    pub grants: Grants,
    keys: Keys,
    /// The policy that an event put in place of the host's.
    replacement: Option<PolicySource>,
    log: log::Head,

    /// How many of the changes in `Session::migrate` it has been through, or never needed.
    #[serde(default)]
    revision: u32,
    /// The authored digest of the host's policy that `replacement` stands in for.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    replaced: Option<Digest>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    setback: Option<Setback>,
    /// The folders that `workspace` events have added.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    checkouts: Vec<String>,
    #[serde(default, skip_serializing_if = "OldClaims::is_empty")]
    old_claims: OldClaims,
    #[serde(default, skip_serializing_if = "OldKeys::is_empty")]
    old_keys: OldKeys,
}

impl State {
    fn next_serial(&mut self) -> u64 {
        self.serial = self.serial.saturating_add(1);
        self.serial
    }
}

impl Session {
    /// A session with an empty context, until a `start` event gives it one.
    pub fn new(policy: Rc<Policy>) -> Self {
        let state = State { revision: snapshot::REVISION, ..State::default() };
        Self { opened_with: policy.clone(), policy, context: Rc::default(), state }
    }

    /// Answers an event's JSON text.
    ///
    /// # Errors
    /// As [`handle`](Self::handle), and for text that is no event.
    pub fn handle_json(&mut self, text: &str) -> Result<Answer, Error> {
        self.handle(text.parse()?)
    }

    /// Answers an event.
    ///
    /// # Errors
    /// When the event does not fit the session, which is then as it was.
    pub fn handle(&mut self, mut event: Event) -> Result<Answer, Error> {
        check_sizes(&event)?;
        let keyed = event.key.take().map(|key| (key, keys::fingerprint(&event)));
        if let Some((key, print)) = &keyed
            && let Some(first) = self.state.recall(key, *print)?
        {
            return Ok(first);
        }
        if matches!(event.body, Body::Start(_)) && event.agent.as_deref().is_none_or(|agent| agent == ROOT) {
            *self = Self::new(self.opened_with.clone());
        }
        let answer = self.dispatch_in_time(event)?;
        let answer = if self.context.shadow { in_shadow(answer) } else { answer };
        if let Some((key, print)) = keyed {
            self.state.remember(key, print, &answer);
        }
        Ok(answer)
    }

    /// Moves the clock to the event's time, and back again if the event is bad.
    fn dispatch_in_time(&mut self, Event { body, agent, at, .. }: Event) -> Result<Answer, Error> {
        let agent = agent.as_deref().unwrap_or(ROOT);
        let Some(at) = at else { return self.dispatch(agent, body) };
        let clock = (self.state.now, self.state.began, self.state.setback);
        let deadlines = self.state.is_set_back_by(at).then(|| (self.state.grants.clone(), self.state.calls.clone()));
        self.state.advance(at);
        let answer = self.dispatch(agent, body);
        if answer.is_err() {
            (self.state.now, self.state.began, self.state.setback) = clock;
            if let Some(deadlines) = deadlines {
                (self.state.grants, self.state.calls) = deadlines;
            }
        }
        answer
    }

    fn dispatch(&mut self, agent: &str, body: Body) -> Result<Answer, Error> {
        use Answer::{Decision, Receipt};
        if agent != ROOT && matches!(body, Body::Start(_) | Body::User | Body::Policy(_)) {
            return Err(bad_event("only the root agent takes `start`, `user` and `policy`"));
        }
        if matches!(body, Body::User) {
            self.state.agents.get_mut(ROOT)?.has_exited = false;
        }
        self.state.agents.get(agent)?.check_running()?;
        Ok(match body {
            Body::Call(call) => Decision(self.call(agent, call)?),
            Body::Result(result) => Receipt(self.result(agent, &result)?),
            Body::Resolve(resolve) => Decision(self.resolve(agent, resolve)?),
            Body::Turn(turn) => Decision(self.turn(agent, &turn)?),
            Body::Response(response) => Receipt(self.response(agent, &response)?),
            Body::Start(context) => Receipt(self.start(context)),
            Body::Step => Receipt(self.step(agent)?),
            Body::User => Receipt(self.user()?),
            Body::Spawn(spawn) => Decision(self.spawn(agent, spawn)?),
            Body::Exit => Receipt(self.exit(agent)?),
            Body::Grant(grant) => Receipt(self.grant(&grant)?),
            Body::Revoke(revoke) => Receipt(self.revoke(&revoke)?),
            Body::Budget(budget) => Receipt(self.set_budget(agent, &budget)?),
            Body::Policy(replacement) => Receipt(self.replace_policy(replacement)?),
            Body::Workspace(workspace) => Receipt(self.add_checkout(workspace.path)?),
            Body::Mark(mark) => Receipt(self.mark(&mark.name)),
            _ => return Err(bad_event("this release does not know the event")),
        })
    }

    fn lineage(&self, agent: &str) -> Result<Lineage<'_>, Error> {
        self.state.agents.lineage(agent, &self.policy)
    }

    /// Whether a verdict lets things go ahead, as any does in shadow mode.
    fn goes_ahead(&self, decision: &Decision) -> bool {
        decision.decision == Verdict::Allow || self.context.shadow
    }
}

fn bad_event(cause: impl std::fmt::Display) -> Error {
    Error::new(ErrorCode::BadEvent, format!("Bad event: {cause}."))
}

fn check_sizes(event: &Event) -> Result<(), Error> {
    let name = |field: &str, name: Option<&String>| match name.map(String::len) {
        Some(0) => Err(bad_event(format_args!("`{field}` is empty"))),
        Some(1..=MOST_NAME_BYTES) | None => Ok(()),
        Some(_) => Err(bad_event(format_args!("`{field}` is longer than {MOST_NAME_BYTES} bytes"))),
    };
    let links = |count: usize| match count {
        ..=MOST_LINKS => Ok(()),
        _ => Err(bad_event(format_args!("there are more than {MOST_LINKS} `links`"))),
    };
    name("key", event.key.as_ref())?;
    match &event.body {
        Body::Call(call) => name("id", Some(&call.id))
            .and(name("tool", Some(&call.tool)))
            .and(name("server", call.server.as_ref()))
            .and(links(call.links.len())),
        Body::Resolve(resolve) => links(resolve.links.len()),
        Body::Spawn(spawn) => name("child", Some(&spawn.child)),
        Body::Workspace(workspace) => name("path", Some(&workspace.path)),
        Body::Mark(mark) => name("name", Some(&mark.name)),
        _ => Ok(()),
    }
}

/// The answer with its verdict reported, and nothing in it that a host would enforce.
fn in_shadow(answer: Answer) -> Answer {
    match answer {
        Answer::Receipt(receipt) => Answer::Receipt(Receipt {
            shadow: true,
            reminder: None,
            explained: receipt.explained.map(|_| false),
            ..receipt
        }),
        Answer::Decision(decision) => Answer::Decision(Decision {
            decision: Verdict::Allow,
            would: Some(decision.decision),
            shadow: true,
            tools: decision.tools.map(|_| Tools::All),
            hidden: Vec::new(),
            result: None,
            warning: None,
            ..decision
        }),
    }
}
