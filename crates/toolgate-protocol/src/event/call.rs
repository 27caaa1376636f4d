//! The events of a tool call's life.

use std::collections::BTreeMap;
use std::str::FromStr;

use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::Value;
use serde_with::skip_serializing_none;

use super::Budget;
use crate::json::{self, Object};
use crate::{Amount, Duration, Risk};

/// A tool call that is about to be made.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(optional_fields))]
#[serde(deny_unknown_fields)]
pub struct Call {
    /// The host's name for the call, by which `resolve` and `result` refer to it.
    pub id: String,
    /// The tool.
    pub tool: String,
    /// Its arguments.
    #[serde(default, deserialize_with = "json::object")]
    #[cfg_attr(feature = "typescript", ts(optional, type = "Record<string, unknown>"))]
    pub args: Object,
    /// The server that offers the tool.
    pub server: Option<String>,
    /// The working directory, where it is not the session's.
    pub cwd: Option<String>,
    /// The symbolic links on the paths that the call names, each with its target. An empty target
    /// means that the host could not tell, and may also be given for a glob that it gave up on.
    #[serde(default, deserialize_with = "json::map", skip_serializing_if = "BTreeMap::is_empty")]
    #[cfg_attr(feature = "typescript", ts(as = "Option<_>", optional))]
    pub links: BTreeMap<String, String>,
    /// The globs that the call names, each with the paths that it matches now.
    #[serde(default, deserialize_with = "json::map", skip_serializing_if = "BTreeMap::is_empty")]
    #[cfg_attr(feature = "typescript", ts(as = "Option<_>", optional))]
    pub globs: BTreeMap<String, Vec<String>>,
    /// What the host knows about this call, for `$facts.` in conditions.
    #[serde(default, deserialize_with = "json::object", skip_serializing_if = "Object::is_empty")]
    #[cfg_attr(feature = "typescript", ts(optional, type = "Record<string, unknown>"))]
    pub facts: Object,
    /// The risk of a tool that the policy does not describe. Otherwise it only tightens.
    pub risk: Option<Risk>,
    /// Flags the tool for approval.
    #[serde(default, skip_serializing_if = "crate::is_false")]
    #[cfg_attr(feature = "typescript", ts(as = "Option<_>", optional))]
    pub requires_approval: bool,
    /// Whether the tool changes anything, where the policy does not say. Otherwise it only tightens.
    pub is_write: Option<bool>,
    /// What the tool's server claims about it. It counts only under `trust_annotations`.
    pub annotations: Option<Annotations>,
    /// The host has a prompt of its own, so a call that would ask for its risk alone is left to
    /// that: it is allowed, with the code `risk_threshold`. A critical call still asks.
    #[serde(default, skip_serializing_if = "crate::is_false")]
    #[cfg_attr(feature = "typescript", ts(as = "Option<_>", optional))]
    pub defer_risk: bool,
    /// Sent just before the call runs. The first claim wins, so a call runs at most once.
    #[serde(default, skip_serializing_if = "crate::is_false")]
    #[cfg_attr(feature = "typescript", ts(as = "Option<_>", optional))]
    pub claim: bool,
}

impl Call {
    /// A call with nothing but its id, tool and arguments.
    pub fn new(id: impl Into<String>, tool: impl Into<String>, args: Object) -> Self {
        Self { id: id.into(), tool: tool.into(), args, ..Self::default() }
    }
}

/// An MCP server's hints about a tool.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(optional_fields))]
#[serde(deny_unknown_fields)]
pub struct Annotations {
    /// It changes nothing.
    pub read_only: Option<bool>,
    /// Its changes may destroy something.
    pub destructive: Option<bool>,
    /// It reaches beyond its own domain, as a web search does.
    pub open_world: Option<bool>,
}

/// An approver's answer to an ask. It names the call by `id`, by `request`, or by both.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(optional_fields))]
#[serde(deny_unknown_fields)]
pub struct Resolve {
    /// The call.
    pub id: Option<String>,
    /// The ask's token. A stale one approves nothing.
    pub request: Option<String>,
    /// Yes or no.
    pub approve: bool,
    /// Arguments to use instead. The edited call is judged again.
    #[serde(default, deserialize_with = "json::optional_object")]
    #[cfg_attr(feature = "typescript", ts(optional, type = "Record<string, unknown>"))]
    pub args: Option<Object>,
    /// The symbolic links on the paths that the edited arguments name.
    #[serde(default, deserialize_with = "json::map", skip_serializing_if = "BTreeMap::is_empty")]
    #[cfg_attr(feature = "typescript", ts(as = "Option<_>", optional))]
    pub links: BTreeMap<String, String>,
    /// What the host knows about the call now, in place of the stored facts. An edit drops those in any case.
    #[serde(default, deserialize_with = "json::object", skip_serializing_if = "Object::is_empty")]
    #[cfg_attr(feature = "typescript", ts(optional, type = "Record<string, unknown>"))]
    pub facts: Object,
    /// Grants the rules that the ask offered under `remember`.
    pub remember: Option<Remember>,
    /// Raises the spent budget that the call met.
    pub budget: Option<Budget>,
    /// Why. With a refusal, the model is told.
    pub reason: Option<String>,
    /// With a refusal: there was nobody to ask, so the code is `no_approver`.
    #[serde(default, skip_serializing_if = "crate::is_false")]
    #[cfg_attr(feature = "typescript", ts(as = "Option<_>", optional))]
    pub no_approver: bool,
    /// Who answered, for the log.
    pub by: Option<String>,
    /// The role that they answered in.
    pub role: Option<String>,
}

/// How long an approval is remembered: `session`, or a duration such as `1h`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(type = "\"session\" | (string & {})"))]
pub enum Remember {
    /// Until the session ends.
    Session,
    /// For this long.
    For(Duration),
}

impl FromStr for Remember {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text {
            "session" => Ok(Self::Session),
            _ => text.parse().map(Self::For).map_err(|error| format!("{error}, nor `session`")),
        }
    }
}

impl Serialize for Remember {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Session => serializer.serialize_str("session"),
            Self::For(duration) => duration.serialize(serializer),
        }
    }
}

impl<'de> Deserialize<'de> for Remember {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        json::parsed(deserializer, "`session` or a duration such as 1h")
    }
}

/// How a call ended.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(optional_fields))]
#[serde(deny_unknown_fields)]
pub struct CallResult {
    /// The call.
    pub id: String,
    /// What the tool returned. Only its digest is kept.
    #[serde(default, deserialize_with = "json::value")]
    #[cfg_attr(feature = "typescript", ts(optional, type = "unknown"))]
    pub output: Option<Value>,
    /// In place of `output`: any text that is equal for equal outputs.
    pub digest: Option<String>,
    /// The tool failed.
    #[serde(default, skip_serializing_if = "crate::is_false")]
    #[cfg_attr(feature = "typescript", ts(as = "Option<_>", optional))]
    pub failed: bool,
    /// The host cannot tell whether it succeeded, so it sets no mark that needs a success.
    #[serde(default, skip_serializing_if = "crate::is_false")]
    #[cfg_attr(feature = "typescript", ts(as = "Option<_>", optional))]
    pub unconfirmed: bool,
    /// What it cost, in place of the tool's declared cost.
    pub cost: Option<Amount>,
    /// The call did not run.
    #[serde(default, skip_serializing_if = "crate::is_false")]
    #[cfg_attr(feature = "typescript", ts(as = "Option<_>", optional))]
    pub cancelled: bool,
}

/// A call that failed before it did anything. It gets back what it took of limits and budgets.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct GiveBack {
    /// The call.
    pub id: String,
}

impl GiveBack {
    /// The event for this call.
    pub fn new(id: impl Into<String>) -> Self {
        Self { id: id.into() }
    }
}

/// A request whose time is up. Its agent hears of that at its next turn.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Expire {
    /// Its token.
    pub request: String,
}

impl Expire {
    /// The event for this request.
    pub fn new(request: impl Into<String>) -> Self {
        Self { request: request.into() }
    }
}
