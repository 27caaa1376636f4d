//! The events of an agent's life: its context, its turns and its children.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_with::skip_serializing_none;

use super::Budget;
use crate::json::{self, Object};

/// Where and for whom a session runs.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(optional_fields))]
#[serde(deny_unknown_fields)]
pub struct Context {
    /// The session's name in a store and in a log.
    pub id: Option<String>,
    /// The folder that the agent works in. With none, relative paths count as inside one.
    pub workspace: Option<String>,
    /// The working directory. The default is the workspace.
    pub cwd: Option<String>,
    /// What `~` means.
    pub home: Option<String>,
    /// How paths are written. The default is `posix`.
    pub platform: Option<Platform>,
    /// Whether file names heed case. The default is true on `posix` and false on `windows`.
    pub case_sensitive: Option<bool>,
    /// Whether there is somebody to ask. The default is true.
    pub interactive: Option<bool>,
    /// Files and folders that hold the policy or the gate's state. A write to one always asks.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[cfg_attr(feature = "typescript", ts(as = "Option<_>", optional))]
    pub protected: Vec<String>,
    /// Values for `$name` in conditions.
    #[serde(default, deserialize_with = "json::object", skip_serializing_if = "Object::is_empty")]
    #[cfg_attr(feature = "typescript", ts(optional, type = "Record<string, unknown>"))]
    pub vars: Object,
    /// The host's own notes, by which stored sessions can be found.
    #[serde(default, deserialize_with = "json::object", skip_serializing_if = "Object::is_empty")]
    #[cfg_attr(feature = "typescript", ts(optional, type = "Record<string, unknown>"))]
    pub labels: Object,
    /// Report verdicts without enforcing them.
    #[serde(default, skip_serializing_if = "crate::is_false")]
    #[cfg_attr(feature = "typescript", ts(as = "Option<_>", optional))]
    pub shadow: bool,
    /// For hosts that cannot pause: a call takes over the request, or the unused approval, of an
    /// earlier one with the same tool and arguments, whatever its id.
    #[serde(default, skip_serializing_if = "crate::is_false")]
    #[cfg_attr(feature = "typescript", ts(as = "Option<_>", optional))]
    pub match_retries: bool,
    /// The host sees nothing that the model says, so no result can be owed an explanation.
    #[serde(default, skip_serializing_if = "crate::is_false")]
    #[cfg_attr(feature = "typescript", ts(as = "Option<_>", optional))]
    pub tools_only: bool,
}

/// A way of writing paths.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "snake_case")]
pub enum Platform {
    /// `/home/dev`
    Posix,
    /// `C:\Users\dev`
    Windows,
}

/// A model request that is about to be made.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(optional_fields))]
#[serde(deny_unknown_fields)]
pub struct Turn {
    /// The size of its input.
    #[serde(default, deserialize_with = "json::count")]
    pub input_tokens: Option<u64>,
    /// The size of its input where tokens are not known. Four characters count as a token.
    #[serde(default, deserialize_with = "json::count")]
    pub input_chars: Option<u64>,
}

/// A sub-agent that is about to start. The event's agent is its parent.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(optional_fields))]
#[serde(deny_unknown_fields)]
pub struct Spawn {
    /// Its name, which no running agent may have.
    pub child: String,
    /// A profile of its own, on top of its ancestors': the name of a built-in or of one in the session's
    /// store, a profile written out, or a policy's source.
    #[serde(default, deserialize_with = "json::value")]
    #[cfg_attr(feature = "typescript", ts(optional, type = "string | Record<string, unknown>"))]
    pub profile: Option<Value>,
    /// A budget of its own, within its ancestors'.
    pub budget: Option<Budget>,
}
