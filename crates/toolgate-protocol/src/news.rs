//! What a host can hear of a session: its decisions, and what becomes of its requests.

use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use crate::json::Object;
use crate::{Code, Decision, Pending, Verdict};

/// Something that has happened in a session. In a store, it has been committed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum News {
    /// A verdict was given.
    Decision(Box<DecisionNews>),
    /// A request was made, or has ended.
    Request(Box<RequestNews>),
}

/// A verdict, and what it is about. The claim of a call that has just been allowed is not a second one.
#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(optional_fields))]
#[non_exhaustive]
pub struct DecisionNews {
    /// The session's id.
    pub session: Option<String>,
    /// The session's labels.
    #[cfg_attr(feature = "typescript", ts(type = "Record<string, unknown>"))]
    pub labels: Object,
    /// The agent.
    pub agent: String,
    /// When.
    pub at: u64,
    /// The kind of event that was answered.
    #[cfg_attr(feature = "typescript", ts(type = "'turn' | 'call' | 'resolve' | 'expire' | 'spawn'"))]
    pub event: String,
    /// The call's id.
    pub id: Option<String>,
    /// The call's tool.
    pub tool: Option<String>,
    /// The digest of the policy that decided.
    pub policy: String,
    /// The decision, without an approver's edited arguments.
    pub decision: Decision,
    /// What a candidate in shadow made of the event.
    pub candidate: Option<CandidateVerdict>,
}

impl DecisionNews {
    /// A decision on this kind of event, with all else still to be filled in.
    pub fn new(event: impl Into<String>, decision: Decision) -> Self {
        Self {
            session: None,
            labels: Object::new(),
            agent: String::new(),
            at: 0,
            event: event.into(),
            id: None,
            tool: None,
            policy: String::new(),
            decision,
            candidate: None,
        }
    }
}

/// A policy that runs in shadow beside the live one. It has a decision only where its verdict is another.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(optional_fields))]
#[non_exhaustive]
pub struct CandidateVerdict {
    /// Its digest.
    pub policy: String,
    /// The verdict.
    pub decision: Option<Verdict>,
    /// Why.
    pub code: Option<Code>,
    /// The rule that decided.
    pub rule: Option<String>,
}

/// A request that was made, or has ended.
#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(optional_fields))]
#[non_exhaustive]
pub struct RequestNews {
    /// What has happened to it.
    pub change: RequestChange,
    /// The session's id.
    pub session: Option<String>,
    /// The session's labels.
    #[cfg_attr(feature = "typescript", ts(type = "Record<string, unknown>"))]
    pub labels: Object,
    /// The request, with an approver's edit. Nothing in it is redacted.
    pub pending: Pending,
    /// How it has ended.
    pub outcome: Option<RequestOutcome>,
}

impl RequestNews {
    /// News of a request, with its session still to be filled in.
    pub fn new(change: RequestChange, pending: Pending) -> Self {
        Self { change, session: None, labels: Object::new(), pending, outcome: None }
    }
}

/// What can happen to a request.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum RequestChange {
    /// It waits for an approver.
    Made,
    /// An approver said yes or no.
    Answered,
    /// Nobody answered in time.
    Expired,
    /// It needs no answer any more: its call was cancelled, or judged again with another result.
    Withdrawn,
}

/// What has become of a request that has ended, and of its call.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(optional_fields))]
#[non_exhaustive]
pub struct RequestOutcome {
    /// Its token.
    pub request: String,
    /// Who asked.
    pub agent: String,
    /// The call's id.
    pub id: String,
    /// The call's tool.
    pub tool: String,
    /// How it stands.
    pub state: RequestState,
    /// When the request ended.
    pub at: u64,
    /// Who answered.
    pub by: Option<String>,
    /// The approver's reason, or else why the call was denied.
    pub reason: Option<String>,
    /// The approver changed the arguments.
    pub edited: bool,
    /// All this in words, for the model.
    pub message: String,
}

/// How a request that has ended stands. Only `approved` and `started` can still change.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum RequestState {
    /// Its call may run, and has not been claimed.
    Approved,
    /// Its call has been claimed, and has no result. If the worker died, it may or may not have run.
    Started,
    /// Its call has run.
    Done,
    /// Its call ran, and failed.
    Failed,
    /// An approver said no.
    Refused,
    /// Nobody answered in time.
    Expired,
    /// Its call was judged again, and denied.
    Denied,
    /// Its call was judged again, and waits under a new request.
    Replaced,
    /// Its call was judged again, and needed no approval any more.
    Unneeded,
    /// Its call was cancelled.
    #[default]
    Cancelled,
}
