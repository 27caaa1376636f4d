//! A session: one agent and its sub-agents, as a state that only events change.
//!
//! Each handler checks its event before it changes anything, so a bad event leaves no trace.

mod analysis;
mod call;
mod candidate;
mod endings;
mod fleet;
mod grants;
mod lifecycle;
pub mod log;
mod migrate;
mod news;
mod parking;
mod probe;
mod prompt;
mod query;
mod redact;
mod replacement;
mod resolve;
mod result;
mod snapshot;
mod stored;
mod turn;
mod usage;

use std::cell::OnceCell;
use std::fmt;
use std::rc::Rc;

use toolgate_protocol::json::Object;
use toolgate_protocol::{Answer, Body, Context, Decision, Error, Event, ROOT, Tools, Verdict};

pub use self::analysis::Analysis;
pub use self::fleet::SharedReadings;
use self::news::Gathered;
pub use self::parking::Unparked;
pub use self::prompt::{Harm, Prompt, Retrial};
pub use self::query::{Search, Waiting, ask_gate, ask_guards};
pub use self::resolve::edited;
pub use self::result::digest_of_output;
pub use self::snapshot::Snapshot;
use crate::decide::Books;
use crate::digest::Digest;
use crate::json::json;
use crate::path::World;
use crate::policy::Policy;
use crate::render::errors;
use crate::state::{Agent, Lineage, SessionState};

/// Names are kept in the state, so their length is bounded.
const MAX_NAME_BYTES: usize = 1024;

/// One agent and its sub-agents, under a policy.
#[derive(Clone)]
pub struct Session {
    /// The policy that the session was opened with, to which a `start` returns.
    opened_with: Rc<Policy>,
    policy: Rc<Policy>,
    context: Rc<Context>,
    state: SessionState,
    /// The world of a call that brings no link, once one has needed it.
    plain_world: OnceCell<Rc<World>>,
    /// Counts the events after which a call may have other effects than it had before.
    generation: u64,
    /// The reason of the stop of its fleet, while one holds.
    halt: Option<String>,
    /// The policy that runs in shadow beside its own.
    candidate: Option<Rc<Policy>>,
    /// There is none while nobody listens.
    news: Option<Box<Gathered>>,
}

impl Session {
    /// A session with an empty context, until a `start` event gives it one.
    pub fn new(policy: Rc<Policy>) -> Self {
        Self::with_state(policy, Context::default(), SessionState::new())
    }

    fn with_state(policy: Rc<Policy>, context: Context, state: SessionState) -> Self {
        Self {
            opened_with: policy.clone(),
            policy,
            context: Rc::new(context),
            state,
            plain_world: OnceCell::new(),
            generation: 0,
            halt: None,
            candidate: None,
            news: None,
        }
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
    pub fn handle(&mut self, event: Event) -> Result<Answer, Error> {
        self.handle_analysed(event, None)
    }

    /// The same, for a call whose effects may have been worked out already.
    pub(crate) fn handle_analysed(&mut self, event: Event, analysis: Option<Analysis>) -> Result<Answer, Error> {
        check_names(&event)?;
        if self.news.is_none() && self.halt.is_none() && event.key.is_none() {
            return self.apply(event, analysis);
        }
        self.handle_in_full(event, analysis)
    }

    /// Apart from the plainest events, so that a first decision has less to compile.
    #[inline(never)]
    fn handle_in_full(&mut self, mut event: Event, analysis: Option<Analysis>) -> Result<Answer, Error> {
        let topic = self.begin_topic(&event);
        let answer = if let Some(stop) = self.meet_halt(&event) {
            Answer::Decision(stop)
        } else if let Some(key) = event.key.take() {
            let fingerprint = fingerprint_of_retries(&event);
            if let Some(first) = self.first_answer(&key, fingerprint, &event)? {
                return Ok(first);
            }
            let answer = self.apply(event, analysis)?;
            self.state.remember(key, fingerprint, json(&with_edit(answer.clone(), None)));
            answer
        } else {
            self.apply(event, analysis)?
        };
        if let (Some(topic), Answer::Decision(decision)) = (topic, &answer) {
            self.tell_of_decision(topic, decision);
        }
        Ok(answer)
    }

    /// The answer that the event got when it was sent before, with this key.
    fn first_answer(&self, key: &str, fingerprint: Digest, event: &Event) -> Result<Option<Answer>, Error> {
        let Some((first, text)) = self.state.recall(key) else { return Ok(None) };
        if first != fingerprint.short() {
            return Err(errors::key_reused(key));
        }
        let answer = Answer::from_json(text)?;
        let was_edited = answer.decision().is_some_and(|decision| decision.args.is_some());
        Ok(Some(match &event.body {
            Body::Resolve(resolve) if was_edited => with_edit(answer, resolve.args.as_ref()),
            _ => answer,
        }))
    }

    /// Moves the clock to the event's time, and back again if the event is bad.
    fn apply(&mut self, Event { body, agent, at, .. }: Event, analysis: Option<Analysis>) -> Result<Answer, Error> {
        let agent = agent.as_deref().unwrap_or(ROOT);
        if matches!(body, Body::Start(_)) && agent == ROOT {
            self.reset();
        }
        let before = at.map(|at| self.state.advance(at));
        let mut answer = self.dispatch(agent, body, analysis);
        match (&mut answer, before) {
            (Ok(answer), _) if self.context.shadow => put_in_shadow(answer),
            (Err(_), Some(before)) => self.state.turn_back(before),
            _ => {}
        }
        answer
    }

    fn dispatch(&mut self, agent: &str, body: Body, analysis: Option<Analysis>) -> Result<Answer, Error> {
        if agent != ROOT
            && matches!(body, Body::Start(_) | Body::User | Body::Policy(_) | Body::Shadow(_) | Body::Vars(_))
        {
            return Err(errors::only_for_root());
        }
        if self.agent(agent)?.has_exited && !matches!(body, Body::User) {
            return Err(errors::root_has_exited());
        }
        match body {
            Body::Call(call) => self.call(agent, call, analysis).map(Answer::Decision),
            Body::Result(result) => self.result(agent, &result).map(Answer::Receipt),
            other => self.dispatch_rarer(agent, other),
        }
    }

    /// Apart from calls and results, so that a first decision has less to compile.
    #[inline(never)]
    fn dispatch_rarer(&mut self, agent: &str, body: Body) -> Result<Answer, Error> {
        let receipt = match body {
            Body::Resolve(resolve) => return self.resolve(agent, resolve).map(Answer::Decision),
            Body::Turn(turn) => return self.turn(agent, &turn).map(Answer::Decision),
            Body::Spawn(spawn) => return self.spawn(agent, spawn).map(Answer::Decision),
            Body::Expire(expire) => return self.expire(expire).map(Answer::Decision),
            Body::Response(response) => self.response(agent, response.into()),
            Body::FullResponse(response) => self.response(agent, response),
            Body::GiveBack(given) => self.give_back(agent, given.id),
            Body::Vars(change) => Ok(self.set_vars(change.vars)),
            Body::Start(context) => Ok(self.start(context)),
            Body::Step => self.step(agent),
            Body::User => self.user(),
            Body::Exit => self.exit(agent),
            Body::Grant(grant) => self.grant(&grant),
            Body::Revoke(revoke) => self.revoke(&revoke),
            Body::Budget(budget) => self.set_budget(agent, &budget),
            Body::Policy(replacement) => self.replace_policy(replacement),
            Body::Workspace(workspace) => self.add_checkout(workspace.path),
            Body::Mark(mark) => Ok(self.mark(&mark.name)),
            Body::Shadow(shadow) => Ok(self.set_shadow(shadow.on)),
            _ => Err(errors::unknown_event()),
        };
        receipt.map(Answer::Receipt)
    }

    fn agent(&self, id: &str) -> Result<&Agent, Error> {
        self.state.agents.get(id).ok_or_else(|| errors::unknown_agent(id))
    }

    fn agent_mut(&mut self, id: &str) -> Result<&mut Agent, Error> {
        self.state.agents.get_mut(id).ok_or_else(|| errors::unknown_agent(id))
    }

    fn lineage(&self, agent: &str) -> Result<Lineage<'_>, Error> {
        Ok(Lineage::of(self.agent(agent)?, &self.state.agents, &self.policy))
    }

    /// Its own policy, and the profiles of its sub-agents.
    fn policies(&self) -> impl Iterator<Item = &Rc<Policy>> {
        let profiles = self.state.agents.top_down().into_iter().filter_map(|agent| agent.profile.as_ref());
        profiles.map(|own| &own.policy).chain([&self.policy])
    }

    fn books(&self) -> Books<'_> {
        Books { state: &self.state, vars: &self.context.vars }
    }

    /// Whether a verdict lets things go ahead, as any does in shadow mode.
    fn goes_ahead(&self, decision: &Decision) -> bool {
        decision.decision == Verdict::Allow || self.context.shadow
    }
}

impl fmt::Debug for Session {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Session").field("context", &self.context).field("state", &self.state).finish_non_exhaustive()
    }
}

fn check_names(event: &Event) -> Result<(), Error> {
    let check = |field: &str, name: Option<&String>| match name.map(String::len) {
        Some(0) => Err(errors::empty_name(field)),
        Some(1..=MAX_NAME_BYTES) | None => Ok(()),
        Some(_) => Err(errors::long_name(field, MAX_NAME_BYTES)),
    };
    check("key", event.key.as_ref())?;
    match &event.body {
        Body::Call(call) => {
            check("id", Some(&call.id))?;
            check("tool", Some(&call.tool))?;
            check("server", call.server.as_ref())
        }
        Body::Spawn(spawn) => check("child", Some(&spawn.child)),
        Body::Workspace(workspace) => check("path", Some(&workspace.path)),
        Body::Mark(mark) => check("name", Some(&mark.name)),
        _ => Ok(()),
    }
}

/// A retry is the same event though it comes later, and though a log has replaced its output by a digest.
#[inline(never)]
fn fingerprint_of_retries(event: &Event) -> Digest {
    let agent = event.agent.clone().filter(|agent| agent != ROOT);
    Digest::of(&json(&Event { body: log::with_digests(&event.body), agent, at: None, key: None }))
}

/// Puts these in place of an answer's edited arguments, if it has any. The state must not keep an edit, which may
/// hold what is to be redacted, and a retry brings it again.
fn with_edit(mut answer: Answer, edit: Option<&Object>) -> Answer {
    if let Answer::Decision(Decision { args: Some(args), .. }) = &mut answer {
        *args = edit.cloned().unwrap_or_default();
    }
    answer
}

/// Leaves an answer with its verdict reported, and nothing in it that a host would enforce.
#[inline(never)]
fn put_in_shadow(answer: &mut Answer) {
    match answer {
        Answer::Receipt(receipt) => {
            receipt.shadow = true;
            receipt.reminder = None;
            receipt.explained = receipt.explained.and(Some(false));
        }
        Answer::Decision(decision) => {
            decision.shadow = true;
            decision.would = Some(decision.decision);
            decision.decision = Verdict::Allow;
            decision.tools = decision.tools.and(Some(Tools::All));
            decision.hidden.clear();
            decision.result = None;
            decision.warning = None;
        }
    }
}
