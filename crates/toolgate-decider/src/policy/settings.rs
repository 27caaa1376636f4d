//! A profile's single values, and how `extends` and layers combine them.

use serde::{Deserialize, Deserializer};
use toolgate_protocol::{Amount, Duration, Risk};

use super::document::{Document, Then};
use crate::source::{At, Fault};

/// Twice the widest fan-out that agents use on purpose.
const DEFAULT_MAX_CHILDREN: u32 = 20;
/// Delegation that means something rarely passes three levels.
const DEFAULT_MAX_DEPTH_BELOW: u32 = 6;
/// Keeps the two limits above from multiplying.
const DEFAULT_MAX_AGENTS: u32 = 200;
/// Leaves room for four retries of a flaky tool.
const DEFAULT_REPEAT_CALL_LIMIT: u32 = 5;
/// A round costs several calls, so it gets one try fewer.
const DEFAULT_CYCLE_LIMIT: u32 = 4;
/// One more than any solved run on record has needed: see docs/calibration.md.
const DEFAULT_STALL_LIMIT: u32 = 6;
/// A common context window: a larger turn is nearly always a runaway result.
const DEFAULT_PER_TURN_INPUT_MAX: u64 = 200_000;

/// The most agents that a session holds, whatever its policy says.
pub const MAX_AGENTS: u32 = 10_000;
/// Loop limits size the history that an agent keeps.
const MAX_REPEATS: u32 = 10_000;

/// A bound that a profile may set, switch off with `null`, or leave to others.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Setting<T> {
    #[default]
    Unset,
    Off,
    On(T),
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Setting<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(Option::deserialize(deserializer)?.map_or(Self::Off, Self::On))
    }
}

impl<T> Setting<T> {
    /// The bound in force, where `default` holds unless this says otherwise.
    pub fn or(self, default: Option<T>) -> Option<T> {
        match self {
            Self::Unset => default,
            Self::Off => None,
            Self::On(value) => Some(value),
        }
    }
}

/// How two values of one setting become one.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Merge {
    /// As `extends` does.
    Override,
    /// As layers do.
    Strictest,
}

impl Merge {
    fn bound<T: Ord + Copy>(self, ours: Setting<T>, theirs: Setting<T>) -> Setting<T> {
        match (self, ours, theirs) {
            (_, _, Setting::Unset) | (Self::Strictest, Setting::On(_), Setting::Off) => ours,
            (Self::Strictest, Setting::On(ours), Setting::On(theirs)) => Setting::On(ours.min(theirs)),
            _ => theirs,
        }
    }

    fn value<T: Copy>(self, ours: Option<T>, theirs: Option<T>, stricter: fn(T, T) -> T) -> Option<T> {
        match (self, ours, theirs) {
            (Self::Strictest, Some(ours), Some(theirs)) => Some(stricter(ours, theirs)),
            _ => theirs.or(ours),
        }
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Settings {
    pub max_tool_calls_per_step: Setting<u64>,
    pub max_total_cost: Setting<Amount>,
    pub max_total_tokens: Setting<u64>,
    pub require_approval_for_writes: Option<bool>,
    pub require_approval_for_apply: Option<bool>,
    pub auto_approve: Option<bool>,
    pub risk_threshold: Option<Risk>,
    pub timeout: Setting<Duration>,
    pub denies_unresolved: Option<bool>,
    pub max_children: Setting<u32>,
    pub max_depth_below: Setting<u32>,
    pub max_agents: Setting<u32>,
    pub max_duration: Setting<Duration>,
    pub repeat_call_limit: Setting<u32>,
    pub cycle_limit: Setting<u32>,
    pub stall_limit: Setting<u32>,
    pub per_turn_input_max: Setting<u64>,
    pub per_turn_growth_max: Setting<u64>,
    pub explanation_required: Option<bool>,
}

impl Settings {
    /// What holds where no trusted layer speaks. An untrusted one has to be stricter than this to count.
    pub const DEFAULTS: Self = Self {
        max_tool_calls_per_step: Setting::Off,
        max_total_cost: Setting::Off,
        max_total_tokens: Setting::Off,
        require_approval_for_writes: Some(false),
        require_approval_for_apply: Some(false),
        auto_approve: Some(false),
        risk_threshold: Some(Risk::Medium),
        timeout: Setting::Off,
        denies_unresolved: Some(false),
        max_children: Setting::On(DEFAULT_MAX_CHILDREN),
        max_depth_below: Setting::On(DEFAULT_MAX_DEPTH_BELOW),
        max_agents: Setting::On(DEFAULT_MAX_AGENTS),
        max_duration: Setting::Off,
        repeat_call_limit: Setting::On(DEFAULT_REPEAT_CALL_LIMIT),
        cycle_limit: Setting::On(DEFAULT_CYCLE_LIMIT),
        stall_limit: Setting::On(DEFAULT_STALL_LIMIT),
        per_turn_input_max: Setting::On(DEFAULT_PER_TURN_INPUT_MAX),
        per_turn_growth_max: Setting::Off,
        explanation_required: Some(false),
    };

    pub fn read(document: &Document, faults: &mut Vec<Fault>) -> Self {
        let Document { guards, approval, safeguards, .. } = document;
        // Whoever writes either of these means the gate to work, whatever they extend.
        let wants_gate =
            approval.risk_threshold.is_some() || approval.tool_overrides.0.iter().any(|(_, allows)| !allows);
        Self {
            max_tool_calls_per_step: guards.max_tool_calls_per_step,
            max_total_cost: guards.max_total_cost,
            max_total_tokens: guards.max_total_tokens,
            require_approval_for_writes: guards.require_approval_for_writes,
            require_approval_for_apply: guards.require_approval_for_apply,
            auto_approve: approval.auto_approve.or(wants_gate.then_some(false)),
            risk_threshold: approval.risk_threshold,
            timeout: approval.timeout,
            denies_unresolved: approval.unresolved.map(|verdict| verdict == Then::Deny),
            max_children: within(&safeguards.max_children, 0, MAX_AGENTS, faults),
            max_depth_below: within(&safeguards.max_depth_below, 0, MAX_AGENTS, faults),
            max_agents: within(&safeguards.max_agents, 1, MAX_AGENTS, faults),
            max_duration: safeguards.max_duration,
            repeat_call_limit: within(&safeguards.repeat_call_limit, 1, MAX_REPEATS, faults),
            cycle_limit: within(&safeguards.cycle_limit, 1, MAX_REPEATS, faults),
            stall_limit: within(&safeguards.stall_limit, 1, MAX_REPEATS, faults),
            per_turn_input_max: within(&safeguards.per_turn_input_max, 1, 1 << 40, faults),
            per_turn_growth_max: within(&safeguards.per_turn_growth_max, 1, 1 << 40, faults),
            explanation_required: document.explanation.required,
        }
    }

    #[must_use]
    pub fn merge(self, how: Merge, other: Self) -> Self {
        Self {
            max_tool_calls_per_step: how.bound(self.max_tool_calls_per_step, other.max_tool_calls_per_step),
            max_total_cost: how.bound(self.max_total_cost, other.max_total_cost),
            max_total_tokens: how.bound(self.max_total_tokens, other.max_total_tokens),
            require_approval_for_writes: how.value(
                self.require_approval_for_writes,
                other.require_approval_for_writes,
                Ord::max,
            ),
            require_approval_for_apply: how.value(
                self.require_approval_for_apply,
                other.require_approval_for_apply,
                Ord::max,
            ),
            auto_approve: how.value(self.auto_approve, other.auto_approve, Ord::min),
            risk_threshold: how.value(self.risk_threshold, other.risk_threshold, Ord::min),
            timeout: how.bound(self.timeout, other.timeout),
            denies_unresolved: how.value(self.denies_unresolved, other.denies_unresolved, Ord::max),
            max_children: how.bound(self.max_children, other.max_children),
            max_depth_below: how.bound(self.max_depth_below, other.max_depth_below),
            max_agents: how.bound(self.max_agents, other.max_agents),
            max_duration: how.bound(self.max_duration, other.max_duration),
            repeat_call_limit: how.bound(self.repeat_call_limit, other.repeat_call_limit),
            cycle_limit: how.bound(self.cycle_limit, other.cycle_limit),
            stall_limit: how.bound(self.stall_limit, other.stall_limit),
            per_turn_input_max: how.bound(self.per_turn_input_max, other.per_turn_input_max),
            per_turn_growth_max: how.bound(self.per_turn_growth_max, other.per_turn_growth_max),
            explanation_required: how.value(self.explanation_required, other.explanation_required, Ord::max),
        }
    }
}

fn within<T>(setting: &Setting<At<u64>>, least: T, most: T, faults: &mut Vec<Fault>) -> Setting<T>
where
    T: TryFrom<u64> + Into<u64> + Copy,
{
    let At { value, span } = match setting {
        Setting::Unset => return Setting::Unset,
        Setting::Off => return Setting::Off,
        Setting::On(at) => at,
    };
    let (least, most) = (least.into(), most.into());
    if !(least..=most).contains(value) {
        let fault = Fault::new(*span, format!("{value} is out of range: expected {least} to {most}"));
        faults.push(fault.hint("Write `null` to switch this safeguard off."));
    }
    T::try_from(*value).map_or(Setting::Unset, Setting::On)
}
