use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::{Error, ErrorCode, spelling};

/// What the gate says. The order is strictness, and the strictest verdict stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    /// Go ahead.
    Allow,
    /// A person decides.
    Ask,
    /// This does not run, and the agent goes on.
    Deny,
    /// The agent halts.
    Stop,
}

/// How much harm a call could do.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Risk {
    /// Reading in the workspace.
    #[default]
    Low,
    /// Writing in the workspace, or fetching.
    Medium,
    /// Anything outside the workspace, and whatever nothing describes.
    High,
    /// Gaining privileges, destroying the workspace, or changing what gets run later.
    Critical,
}

/// Why a decision came out as it did.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Code {
    /// The same call was made too often in a row.
    RepeatCallLimit,
    /// The same few calls went round too often.
    CycleLimit,
    /// Too many results in a row brought nothing new.
    StallLimit,
    /// A declared poll outlasted its duration.
    PollingLimit,
    /// The session outlasted `max_duration`.
    DurationLimit,
    /// The turn's input is over the ceiling.
    PerTurnInputExceeded,
    /// The parent has too many children.
    SpawnLimit,
    /// The child would be too far below the root.
    DepthLimit,
    /// The tree has too many agents.
    AgentLimit,
    /// The last result has not been explained.
    ExplanationRequired,
    /// Only the first call of a response runs.
    OneCallPerTurn,
    /// The model kept replying with nothing when asked to explain.
    ExplanationMissing,
    /// A described argument is missing or of the wrong type.
    InvalidArguments,
    /// A `deny` rule matches.
    DenyRule,
    /// An `ask` rule matches.
    AskRule,
    /// A rule or limit might apply, and that cannot be known.
    Unresolved,
    /// An entry of `limits` is used up.
    UsageLimit,
    /// The call would change the policy or the gate's own state.
    Protected,
    /// The tool is on `tool_denylist`.
    Denylist,
    /// The tool is not on `tool_allowlist`.
    Allowlist,
    /// The step has used its calls.
    CallLimit,
    /// The cost budget is spent.
    CostLimit,
    /// The token budget is spent.
    TokenLimit,
    /// Writes need approval.
    WriteApproval,
    /// Applying staged work needs approval.
    ApplyApproval,
    /// `auto_approve` is on.
    AutoApprove,
    /// `tool_overrides` has the answer.
    ToolOverride,
    /// An `allow` rule covers the call.
    AllowRule,
    /// A remembered approval covers the call.
    Grant,
    /// The tool is flagged.
    RequiresApproval,
    /// The risk is at or above the threshold.
    RiskThreshold,
    /// The risk is below the threshold.
    BelowThreshold,
    /// An approver said yes.
    Approved,
    /// An approver said no.
    Refused,
    /// Nobody answered in time.
    Expired,
    /// The call needs approval, and there is nobody to ask.
    NoApprover,
    /// The call has been claimed before.
    AlreadyStarted,
    /// The turn or sub-agent meets no limit.
    WithinLimits,
    /// The host could not get an answer, from the module or from its store, so it denies.
    GateError,
    /// A limit or budget lacks its variable, or the shared counter that it needs.
    CannotCount,
    /// An operator has stopped the agents of this session's store, or those with its labels.
    Halted,
}

impl FromStr for Risk {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        serde_json::from_value(name.into()).map_err(|_| {
            let hint = spelling::hint(name, &["low", "medium", "high", "critical"]);
            Error::new(ErrorCode::BadArgument, format!("Unknown risk `{name:.24}`. {hint}"))
        })
    }
}

/// Displays each of these enums by its name on the wire.
macro_rules! display_wire_name {
    ($($name:ty),*) => {$(
        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.serialize(f)
            }
        }
    )*};
}

display_wire_name!(
    Verdict,
    Risk,
    Code,
    ErrorCode,
    crate::EffectKind,
    crate::Stage,
    crate::Notice,
    crate::RequestChange,
    crate::RequestState
);
