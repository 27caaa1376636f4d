//! A session's methods. They are the same whether its state is in the module or in a store.

mod admission;
mod drive;
mod inspection;
mod memory;
mod permit;
mod run;
mod stored;
mod typed;
mod views;

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use serde::Serialize;
use serde::de::DeserializeOwned;
use toolgate_protocol::json::RawJson;
use toolgate_protocol::{
    Answer, Body, CallResult, Context, Decision, DecisionNews, Drive, Event, Handle, MAX_EVENT_BYTES, ROOT, Receipt,
    Replacement, Request, RequestNews, Task,
};

pub use self::admission::Admission;
use self::drive::read_answer;
use self::memory::InMemory;
pub use self::permit::Permit;
pub use self::run::{CallError, Outcome};
use self::stored::Stored;
pub use self::typed::TypedTool;
use crate::instance::{Owned, raw, to_json};
use crate::listeners::Listeners;
use crate::store::Store;
use crate::{Approver, Error, Policy, Result, system, telemetry};

/// One agent and its sub-agents, under a policy. Clones are the same session.
///
/// From the highest level down: [`wrap`](Self::wrap) and [`run`](Self::run) see a tool call through;
/// [`decide`](Self::decide) and [`send`](Self::send) add to one event what this machine knows;
/// [`handle`](Self::handle) and [`handle_json`](Self::handle_json) add nothing.
#[derive(Clone)]
pub struct Session {
    policy: Policy,
    backing: Arc<Backing>,
    approver: Option<Arc<dyn Approver>>,
    listeners: Listeners,
    agent: Option<String>,
}

/// Where a session's state is.
enum Backing {
    InMemory(InMemory),
    Stored(Stored),
}

impl Session {
    /// The same session, with somebody to answer the asks of [`wrap`](Self::wrap) and [`run`](Self::run).
    #[must_use]
    pub fn with_approver(self, approver: impl Approver) -> Self {
        Self { approver: Some(Arc::new(approver)), ..self }
    }

    /// The same session, with one more listener for each verdict that is given through it. In a store, that has been
    /// committed by then. A listener runs on the caller's thread, so it should hand slow work to another.
    #[must_use]
    pub fn on_decision(self, listener: impl Fn(&DecisionNews) + Send + Sync + 'static) -> Self {
        Self { listeners: self.listeners.with_decisions(listener), ..self }
    }

    /// The same, for each request that is made, is answered, expires or is withdrawn through it.
    #[must_use]
    pub fn on_request(self, listener: impl Fn(&RequestNews) + Send + Sync + 'static) -> Self {
        Self { listeners: self.listeners.with_requests(listener), ..self }
    }

    /// The same session, with its decisions and requests counted in events that the `MetricsLayer` of
    /// `tracing-opentelemetry` exports.
    #[must_use]
    pub fn with_counters(self) -> Self {
        self.on_decision(telemetry::count_decision).on_request(telemetry::count_request)
    }

    /// The same session, speaking for a sub-agent wherever it fills in an event.
    #[must_use]
    pub fn for_agent(&self, agent: impl Into<String>) -> Self {
        Self { agent: Some(agent.into()), ..self.clone() }
    }

    /// Appends each event and its answer to an audit log, created for its owner alone. Call this
    /// before [`start`](Self::start).
    ///
    /// # Errors
    /// If the file cannot be opened, or the session has a log already, as every stored one does.
    pub fn log_to(&self, file: impl AsRef<Path>) -> Result<()> {
        match &*self.backing {
            Backing::InMemory(session) => session.log_to(file.as_ref()),
            Backing::Stored(_) => Err(Error::bad_argument("A stored session's log is in its store.")),
        }
    }

    /// Sends `start`. The context gains this machine's platform and home folder, its folders are
    /// made absolute, and the files of the policy, the log and the store are protected.
    ///
    /// # Errors
    /// As for [`handle`](Self::handle).
    pub fn start(&self, context: Context) -> Result<Receipt> {
        let own = match &*self.backing {
            Backing::InMemory(session) => session.files(),
            Backing::Stored(session) => session.store.files(),
        };
        let event = Event::from(context);
        let mut drive = Drive::default();
        drive.disk = Some(system::SYSTEM);
        drive.machine = Some(system::machine(self.policy.files().iter().chain(&own)).into());
        drive.event = Some(raw(&event)?);
        let receipt = receipt(self.note(&event, read_answer(&self.drive_to_end(drive)?)?))?;
        warn_of(&receipt);
        Ok(receipt)
    }

    /// Answers an event just as it is given.
    ///
    /// # Errors
    /// [`Error::Event`] for a bad event, [`Error::Trap`] if the session is lost, and [`Error::Store`].
    pub fn handle(&self, event: &Event) -> Result<Answer> {
        let answer = self.exchange(&to_json(event)?, read_answer)??;
        Ok(self.note(event, answer))
    }

    /// Answers an event's text with the module's exact text, which for a bad event is `{"error": ...}`.
    ///
    /// # Errors
    /// [`Error::Trap`] if the session is lost, and [`Error::Store`].
    pub fn handle_json(&self, event: &str) -> Result<String> {
        let answer = self.exchange(event, str::to_owned)?;
        if tracing::enabled!(tracing::Level::INFO)
            && let (Ok(Answer::Decision(decision)), Ok(event)) = (Answer::from_json(&answer), event.parse())
        {
            log_event(&event, &decision);
        }
        Ok(answer)
    }

    /// Fills in the time, the agent, and the links on a call's paths, and answers the event.
    ///
    /// # Errors
    /// As for [`handle`](Self::handle).
    pub fn send(&self, event: impl Into<Event>) -> Result<Answer> {
        let mut event = event.into();
        let answer = read_answer(&self.drive_to_end(self.task(Task::Send, &mut event)?)?)?;
        Ok(self.note(&event, answer))
    }

    /// [Sends](Self::send) a `turn`, `call`, `resolve` or `spawn`, and fails closed: an error is a
    /// denial with the code `gate_error`.
    pub fn decide(&self, event: impl Into<Event>) -> Decision {
        self.send(event).and_then(decision).unwrap_or_else(deny)
    }

    /// [Sends](Self::send) an event that needs no decision, such as a `response` or an `exit`.
    ///
    /// # Errors
    /// As for [`handle`](Self::handle).
    pub fn report(&self, event: impl Into<Event>) -> Result<Receipt> {
        receipt(self.send(event)?)
    }

    /// [Reports](Self::report) how a call ended, with its output. Only a digest of that is kept, so it may
    /// be larger and deeper than an event.
    ///
    /// # Errors
    /// As for [`handle`](Self::handle), and if JSON cannot hold the output.
    pub fn report_output(&self, result: CallResult, output: &impl Serialize) -> Result<Receipt> {
        self.send_ending(result.into(), Some(raw(output)?))
    }

    /// Runs under another policy from now on, keeping counts and pending requests.
    ///
    /// # Errors
    /// As for [`handle`](Self::handle). The old policy then stays.
    pub fn replace_policy(&self, policy: &Policy) -> Result<()> {
        let replacement = Replacement { text: None, source: Some(policy.source().clone()) };
        self.handle(&replacement.into())?;
        Ok(())
    }

    /// Sends any request, given this session's handle. What it changes in a stored session is not kept.
    #[doc(hidden)]
    pub fn request<T: DeserializeOwned>(&self, about: impl FnOnce(Handle) -> Request) -> Result<T> {
        match &*self.backing {
            Backing::InMemory(session) => session.state.request(about),
            Backing::Stored(session) => self.policy.open_state(Some(session.snapshot()?))?.request(about),
        }
    }

    pub(crate) fn in_memory(policy: &Policy, state: Owned, id: Option<String>) -> Self {
        let session = InMemory::new(state);
        session.name(id);
        Self::new(policy, Backing::InMemory(session))
    }

    pub(crate) fn stored(policy: &Policy, store: Arc<dyn Store>, id: String) -> Self {
        Self::new(policy, Backing::Stored(Stored { store, id, keeps_policy: false }))
    }

    pub(crate) fn under_its_own_policy(
        stand_in: &Policy,
        store: Arc<dyn Store>,
        id: String,
        listeners: Listeners,
    ) -> Self {
        Self { listeners, ..Self::new(stand_in, Backing::Stored(Stored { store, id, keeps_policy: true })) }
    }

    fn new(policy: &Policy, backing: Backing) -> Self {
        let listeners = Listeners::default();
        Self { policy: policy.clone(), backing: Arc::new(backing), approver: None, listeners, agent: None }
    }

    fn id(&self) -> Option<String> {
        match &*self.backing {
            Backing::InMemory(session) => session.id(),
            Backing::Stored(session) => Some(session.id.clone()),
        }
    }

    fn exchange<T>(&self, event: &str, read: impl FnOnce(&str) -> T) -> Result<T> {
        // One character past the limit is enough for the module to refuse the event.
        let event = event.get(..event.ceil_char_boundary(MAX_EVENT_BYTES + 1)).unwrap_or(event);
        if let Backing::InMemory(session) = &*self.backing
            && !session.has_log()
            && self.listeners.is_empty()
        {
            return session.state.instance.call(session.state.handle, event.as_bytes(), read);
        }
        let mut drive = Drive::default();
        drive.task = Task::Handle;
        drive.text = Some(event.into());
        Ok(read(&self.drive_to_end(drive)?))
    }

    fn send_ending(&self, mut ending: Event, output: Option<RawJson>) -> Result<Receipt> {
        let mut drive = self.task(Task::Send, &mut ending)?;
        drive.output = output;
        receipt(read_answer(&self.drive_to_end(drive)?)?)
    }

    /// Passes an answer on, once what the host keeps of it has been kept.
    fn note(&self, event: &Event, answer: Answer) -> Answer {
        if let (Body::Start(context), Backing::InMemory(session)) = (&event.body, &*self.backing) {
            session.name(context.id.clone());
        }
        if let Answer::Decision(decision) = &answer {
            log_event(event, decision);
        }
        answer
    }
}

impl fmt::Debug for Session {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Session").field("policy", &self.policy).finish_non_exhaustive()
    }
}

fn decision(answer: Answer) -> Result<Decision> {
    match answer {
        Answer::Decision(decision) => Ok(decision),
        Answer::Receipt(_) => Err(Error::bad_argument("That event gets a receipt, not a decision.")),
    }
}

fn receipt(answer: Answer) -> Result<Receipt> {
    match answer {
        Answer::Receipt(receipt) => Ok(receipt),
        Answer::Decision(_) => Err(Error::bad_argument("That event gets a decision, not a receipt.")),
    }
}

fn warn_of(receipt: &Receipt) {
    if let Some(warning) = &receipt.warning {
        tracing::warn!("{warning}");
    }
}

fn deny(error: Error) -> Decision {
    tracing::error!(%error, "the gate could not decide, and denies");
    error.into()
}

fn log_event(event: &Event, decision: &Decision) {
    let tool = match &event.body {
        Body::Call(call) => Some(call.tool.as_str()),
        _ => None,
    };
    log_decision(event.agent.as_deref(), tool, decision);
}

/// Arguments and reasons may hold secrets, so they are left to the audit log.
fn log_decision(agent: Option<&str>, tool: Option<&str>, Decision { decision, code, notice, .. }: &Decision) {
    let agent = agent.unwrap_or(ROOT);
    tracing::debug!(agent, tool, %decision, %code, "decided");
    if let Some(notice) = notice {
        tracing::info!(agent, tool, %notice, "the explanation rule acted");
    }
}
