//! A policy as a host hands it over, and its settings as they come out.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use crate::{Amount, Duration, Risk, YIELDING_PROFILE, json};

/// The texts of a policy. The core reads no files, so the host hands it each one by name.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(optional_fields))]
#[serde(deny_unknown_fields)]
pub struct PolicySource {
    /// The profiles to layer, such as the organisation's, the user's and the project's.
    pub layers: Vec<Layer>,
    /// The text of each layer, and of each file that one extends.
    #[serde(default, deserialize_with = "json::map", skip_serializing_if = "BTreeMap::is_empty")]
    #[cfg_attr(feature = "typescript", ts(as = "Option<_>", optional))]
    pub files: BTreeMap<String, String>,
}

/// One profile of a policy.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(optional_fields))]
#[serde(deny_unknown_fields)]
pub struct Layer {
    /// A key of `files`, or else a built-in's name.
    pub name: String,
    /// Only what tightens counts.
    #[serde(default, skip_serializing_if = "crate::is_false")]
    #[cfg_attr(feature = "typescript", ts(as = "Option<_>", optional))]
    pub untrusted: bool,
}

impl PolicySource {
    /// A policy of one profile: its text, or a built-in's name.
    pub fn from_text(text: impl Into<String>) -> Self {
        let (name, mut files) = (String::from("policy"), BTreeMap::new());
        files.insert(name.clone(), text.into());
        Self { files, layers: vec![Layer { name, untrusted: false }] }
    }

    /// The files that it would use if they were there, and that `load` therefore never reports as missing. One
    /// can lie beside each file that `was_read` from disk.
    pub fn optional_files(&self, was_read: impl Fn(&String) -> bool) -> Vec<String> {
        let mut names = Vec::new();
        if self.layers.iter().any(|layer| layer.name == YIELDING_PROFILE) {
            names.push(YIELDING_PROFILE.into());
        }
        for (name, text) in &self.files {
            if was_read(name) && text.contains(YIELDING_PROFILE) {
                names.push(format!("{}{YIELDING_PROFILE}", name.trim_end_matches(|c| c != '/' && c != '\\')));
            }
        }
        names
    }
}

/// A policy's settings, with everything that it extends and layers worked in.
#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(optional_fields))]
pub struct Profile {
    /// Its name.
    pub name: Option<String>,
    /// What it is for.
    pub description: Option<String>,
    /// It is one of the five that ship with toolgate.
    pub built_in: bool,
    /// The SHA-256 of its texts, whatever their file names.
    pub digest: String,
    /// Its guards.
    pub guards: Guards,
    /// Its approval gate.
    pub approval: Approval,
    /// Its safeguards.
    pub safeguards: Safeguards,
    /// Each tool result has to be explained.
    pub explanation_required: bool,
}

/// Bounds that only an approver lifts.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(optional_fields))]
pub struct Guards {
    /// Tools that ask.
    pub tool_denylist: Vec<String>,
    /// If present, every other tool asks.
    pub tool_allowlist: Option<Vec<String>>,
    /// Calls in one step.
    pub max_tool_calls_per_step: Option<u64>,
    /// Cost over the whole tree.
    pub max_total_cost: Option<Amount>,
    /// Tokens over the whole tree.
    pub max_total_tokens: Option<u64>,
    /// A call that is not known only to read asks.
    pub require_approval_for_writes: bool,
    /// The tool `__apply__` asks.
    pub require_approval_for_apply: bool,
}

/// The approval gate's settings.
#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(optional_fields))]
#[serde(default, deny_unknown_fields)]
pub struct Approval {
    /// The gate allows everything.
    pub auto_approve: bool,
    /// This risk and above ask.
    pub risk_threshold: Risk,
    /// The answer for a tool, with no prompt.
    pub tool_overrides: BTreeMap<String, bool>,
    /// How long a request stays pending.
    pub timeout: Option<Duration>,
}

impl Default for Approval {
    fn default() -> Self {
        Self { auto_approve: false, risk_threshold: Risk::Medium, tool_overrides: BTreeMap::new(), timeout: None }
    }
}

/// Bounds on runaways. One that is absent is off.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(optional_fields))]
pub struct Safeguards {
    /// A parent's running children, and those finished in this step.
    pub max_children: Option<u32>,
    /// Levels below the root.
    pub max_depth_below: Option<u32>,
    /// Agents in the whole tree, the root included, running or finished in this step.
    pub max_agents: Option<u32>,
    /// The session's length.
    pub max_duration: Option<Duration>,
    /// Identical calls in a row.
    pub repeat_call_limit: Option<u32>,
    /// Rounds of the same few calls.
    pub cycle_limit: Option<u32>,
    /// Results that repeat, with nothing new between.
    pub stall_limit: Option<u32>,
    /// Input tokens of one turn.
    pub per_turn_input_max: Option<u64>,
}

/// A question for a profile's guards alone.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(optional_fields))]
#[serde(deny_unknown_fields)]
pub struct GuardQuery {
    /// The tool.
    pub tool: String,
    /// The call changes something.
    #[serde(default, skip_serializing_if = "crate::is_false")]
    #[cfg_attr(feature = "typescript", ts(as = "Option<_>", optional))]
    pub is_write: bool,
    /// What has been spent. It cannot be negative.
    pub cost_so_far: Option<f64>,
    /// The calls made in this step. It cannot be negative.
    pub calls_so_far: Option<i64>,
}

/// What a profile's guards say.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct GuardResult {
    /// No guard blocks the call.
    pub allowed: bool,
    /// Which guard does.
    pub reason: Option<String>,
    /// An approver could let it run.
    pub requires_approval: bool,
}

impl GuardResult {
    /// No guard blocks the call.
    pub fn allowed() -> Self {
        Self { allowed: true, reason: None, requires_approval: false }
    }

    /// A guard blocks the call until it is approved.
    pub fn blocked(reason: impl Into<String>) -> Self {
        Self { allowed: false, reason: Some(reason.into()), requires_approval: true }
    }
}
