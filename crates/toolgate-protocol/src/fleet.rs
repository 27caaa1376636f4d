//! What the sessions of one store have in common: stops, policies, profiles and counters.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_with::skip_serializing_none;

use crate::json::{Object, RawJson};
use crate::{Amount, PolicySource};

/// The record that holds a store's [`FleetState`].
pub const FLEET_RECORD: &str = "fleet";
/// The record that holds a store's named profiles.
pub const PROFILES_RECORD: &str = "profiles";
/// What stands before a policy's digest in the name of the record that holds its source.
pub const POLICY_RECORD_PREFIX: &str = "policy:";

/// Whether a session's `labels` have each of those that are `wanted`. A number, `true` and `false` count as their
/// text, since one program may have a tenant's id as a number and another as text.
pub fn has_labels(labels: &Object, wanted: &Object) -> bool {
    let comparable = |value: &Value| match value {
        Value::Number(_) | Value::Bool(_) => Value::String(value.to_string()),
        other => other.clone(),
    };
    wanted.iter().all(|(name, wanted)| labels.get(name).map(comparable) == Some(comparable(wanted)))
}

/// Whether these are the same labels, as [`has_labels`] compares them. A stop or a rollout is named by its labels.
pub fn are_same_labels(a: &Object, b: &Object) -> bool {
    a.len() == b.len() && has_labels(a, b)
}

/// A text that a store keeps by name, for all its sessions. Only the core reads it.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(optional_fields))]
#[non_exhaustive]
pub struct SharedRecord {
    /// Its name, in ASCII.
    pub name: String,
    /// Its JSON text.
    pub value: String,
    /// The time after which pruning may delete it.
    pub expires_at: Option<u64>,
}

impl SharedRecord {
    /// A record that is kept for good.
    pub fn new(name: impl Into<String>, value: String) -> Self {
        Self { name: name.into(), value, expires_at: None }
    }
}

/// Which of a store's records to read.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct WantedRecords {
    /// Their names.
    pub names: Vec<String>,
    /// Those to lock first, in this order, whether or not they exist. The locks end with the session's own.
    pub lock: Vec<String>,
}

/// What comes of an action on a record.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct RecordChange {
    /// The records to write, all or none.
    pub put: Vec<SharedRecord>,
    /// The action's own reply.
    #[cfg_attr(feature = "typescript", ts(type = "unknown"))]
    pub reply: RawJson,
}

impl RecordChange {
    /// A reply, and what to write before it is given.
    pub fn new(put: Vec<SharedRecord>, reply: RawJson) -> Self {
        Self { put, reply }
    }
}

/// What an operator has put in force for the sessions of a store.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct FleetState {
    /// The stops, oldest first.
    pub stops: Vec<FleetStop>,
    /// The policies that sessions run under in place of their hosts', oldest first.
    pub rollouts: Vec<Rollout>,
    /// The policies that run in shadow beside the live ones, oldest first.
    pub candidates: Vec<Rollout>,
}

/// A stop of every agent in the sessions that have some labels.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(optional_fields))]
#[non_exhaustive]
pub struct FleetStop {
    /// A session has to have each of these. With none, all are stopped.
    #[cfg_attr(feature = "typescript", ts(type = "Record<string, unknown>"))]
    pub labels: Object,
    /// Why. It is in each stop's reason.
    pub reason: Option<String>,
    /// Since when.
    pub at: u64,
}

/// A policy for the sessions that have some labels.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(optional_fields))]
#[non_exhaustive]
pub struct Rollout {
    /// A session has to have each of these. Of several that fit, the one with most labels holds, then the newest.
    #[cfg_attr(feature = "typescript", ts(type = "Record<string, unknown>"))]
    pub labels: Object,
    /// The policy's digest.
    pub policy: String,
    /// The policy's name.
    pub name: Option<String>,
    /// Since when.
    pub at: u64,
}

/// What can be done with a [`FleetState`]. Each replaces or ends the entry that has the very same labels.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
#[expect(missing_docs, reason = "each action's own line covers its fields")]
#[non_exhaustive]
pub enum FleetAction {
    /// Changes nothing.
    Show {},
    /// Adds a stop.
    Stop { labels: Labels, reason: Option<String> },
    /// Ends a stop.
    LiftStop { labels: Labels },
    /// Adds a rollout. If that policy was the candidate for these labels, it is so no more.
    RollOut { labels: Labels, policy: PolicySource },
    /// Ends a rollout.
    EndRollout { labels: Labels },
    /// Adds a candidate.
    TryCandidate { labels: Labels, policy: PolicySource },
    /// Ends a candidate.
    EndCandidate { labels: Labels },
}

/// Labels that a session has to have.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(type = "Record<string, unknown>"))]
#[non_exhaustive]
pub struct Labels(pub Object);

impl From<Object> for Labels {
    fn from(labels: Object) -> Self {
        Self(labels)
    }
}

/// How an entry of `limits` or `budgets` stands.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(optional_fields))]
#[non_exhaustive]
pub struct CounterStatus {
    /// Its `id`.
    pub id: Option<String>,
    /// What it counts, in words.
    pub measure: String,
    /// The variable by which sessions share it.
    pub by: Option<String>,
    /// What is used in the present window, with what open calls have reserved.
    pub used: Amount,
    /// Its cap, unless that is a variable which is not set.
    pub max: Option<Amount>,
    /// What is left under the cap.
    pub left: Option<Amount>,
    /// For a calendar window: when the next one begins.
    pub resets_at: Option<u64>,
}
