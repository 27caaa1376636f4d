//! What a host tells a session.

mod agent;
mod call;
mod control;
mod read;
mod response;

pub use agent::*;
pub use call::*;
pub use control::*;
pub use response::*;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

/// One thing that happens in a session. Every change of a session's state is an event.
#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(optional_fields))]
pub struct Event {
    /// What happens.
    #[serde(flatten)]
    pub body: Body,
    /// To whom. The default is `root`.
    pub agent: Option<String>,
    /// When, in milliseconds. Absent or earlier means the previous time.
    pub at: Option<u64>,
    /// Makes a retry safe: the same event sent again with its key gets the first answer.
    pub key: Option<String>,
}

/// The kinds of event.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(tag = "event", rename_all = "snake_case")]
#[non_exhaustive]
pub enum Body {
    /// Begins a session.
    Start(Context),
    /// The host begins a new unit of work: resets the call count and forgets finished children.
    Step,
    /// A person spoke to the root: a step that also clears its loop streaks and loop stop.
    User,
    /// Before a model request.
    Turn(Turn),
    /// After a model request.
    #[cfg_attr(feature = "typescript", ts(skip))]
    Response(Response),
    /// Before a tool call.
    Call(Call),
    /// An approver answers an ask.
    Resolve(Resolve),
    /// After a tool call.
    Result(CallResult),
    /// Before a sub-agent.
    Spawn(Spawn),
    /// The agent ended, and its descendants with it.
    Exit,
    /// Allows what a pattern covers, as a remembered approval does.
    Grant(NewGrant),
    /// Ends a grant.
    Revoke(Revoke),
    /// Sets the agent's budget, in place of the one from its policy or its parent.
    Budget(Budget),
    /// Replaces the policy, keeping counts and pending requests.
    Policy(Replacement),
    /// The agent also works in another folder, where the rules that tighten hold as in its workspace.
    Workspace(Workspace),
    /// Sets a mark, for the rules that tighten `after` it.
    Mark(Mark),
    /// Puts the session into shadow mode, or takes it out.
    Shadow(Shadow),
    /// Changes the session's variables.
    Vars(Vars),
    /// Ends a request whose time is up.
    Expire(Expire),
    /// In place of a `result`: the call failed before it did anything.
    GiveBack(GiveBack),
    /// After a model request. A `response` is read as this only if a [`Response`] has no room for it.
    #[serde(rename = "response")]
    FullResponse(FullResponse),
}

impl Event {
    /// The same event, for a sub-agent.
    #[must_use]
    pub fn for_agent(self, agent: impl Into<String>) -> Self {
        Self { agent: Some(agent.into()), ..self }
    }

    /// The same event, at a time in milliseconds.
    #[must_use]
    pub fn at(self, millis: u64) -> Self {
        Self { at: Some(millis), ..self }
    }
}

impl From<Body> for Event {
    fn from(body: Body) -> Self {
        Self { body, agent: None, at: None, key: None }
    }
}

macro_rules! event_from {
    ($($variant:ident($fields:ty)),*) => {$(
        impl From<$fields> for Event {
            fn from(fields: $fields) -> Self {
                Body::$variant(fields).into()
            }
        }
    )*};
}

event_from! {
    Start(Context), Turn(Turn), Response(Response), Call(Call), Resolve(Resolve), Result(CallResult), Spawn(Spawn),
    Grant(NewGrant), Revoke(Revoke), Budget(Budget), Policy(Replacement), Workspace(Workspace), Mark(Mark),
    Shadow(Shadow), Vars(Vars), Expire(Expire), GiveBack(GiveBack), FullResponse(FullResponse)
}

impl<'de> Deserialize<'de> for Event {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text = Box::<serde_json::value::RawValue>::deserialize(deserializer)?;
        text.get().parse().map_err(serde::de::Error::custom)
    }
}
