//! The events by which a person changes what a running session may do.

use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use super::Remember;
use crate::json::{self, Object};
use crate::{Amount, PolicySource};

/// Caps on what an agent and its descendants may spend in all.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(optional_fields))]
#[serde(deny_unknown_fields)]
pub struct Budget {
    /// The cap on cost.
    #[serde(alias = "max_total_cost")]
    pub cost: Option<Amount>,
    /// The cap on tokens.
    #[serde(alias = "max_total_tokens")]
    pub tokens: Option<u64>,
}

/// A grant to add.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(optional_fields))]
#[serde(deny_unknown_fields)]
pub struct NewGrant {
    /// A pattern, such as `run(kubectl get *)`.
    pub rule: String,
    /// For how long. The default is the session.
    pub remember: Option<Remember>,
}

/// A grant to end.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(optional_fields))]
#[serde(deny_unknown_fields)]
pub struct Revoke {
    /// Its pattern, as listed.
    pub rule: String,
}

/// A policy to run under from now on. It is given by one of the two fields.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(optional_fields))]
#[serde(deny_unknown_fields)]
pub struct Replacement {
    /// One profile's text, or a built-in's name.
    pub text: Option<String>,
    /// Layers and their files.
    pub source: Option<PolicySource>,
}

/// A further folder that the agent works in, such as a git worktree. It makes nothing less risky.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Workspace {
    /// The folder. A relative path begins at the session's workspace.
    pub path: String,
}

impl Workspace {
    /// The event for this folder.
    pub fn new(path: impl Into<String>) -> Self {
        Self { path: path.into() }
    }
}

/// A mark that the host knows to be set, as when a session inherits what another has read.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Mark {
    /// Its name under `marks`, in any layer.
    pub name: String,
}

impl Mark {
    /// The event for this mark.
    pub fn new(name: impl Into<String>) -> Self {
        Self { name: name.into() }
    }
}

/// Whether verdicts are only reported from now on. Counts, marks and waiting requests stay as they are.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Shadow {
    /// With `false`, they are enforced.
    pub on: bool,
}

impl Shadow {
    /// The event that switches shadow mode on or off.
    pub fn new(on: bool) -> Self {
        Self { on }
    }
}

/// Variables to set from now on. The others stay as they are.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Vars {
    /// The new values. A null takes its variable away.
    #[serde(deserialize_with = "json::object")]
    #[cfg_attr(feature = "typescript", ts(type = "Record<string, unknown>"))]
    pub vars: Object,
}

impl Vars {
    /// The event that sets these.
    pub fn new(vars: Object) -> Self {
        Self { vars }
    }
}
