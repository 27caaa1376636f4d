//! What queries show of a session or a policy. None of them changes anything.

use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use crate::json::Object;
use crate::{Budget, Call, Code, Decision, Effect, Location, Totals, Verdict};

/// A session as it stands.
#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(optional_fields))]
pub struct Status {
    /// Its id.
    pub id: Option<String>,
    /// Its labels.
    #[cfg_attr(feature = "typescript", ts(type = "Record<string, unknown>"))]
    pub labels: Object,
    /// The digest of the policy that it runs under.
    pub policy: String,
    /// The time of its latest event.
    pub now: u64,
    /// The requests that wait for an approver, oldest first.
    pub pending: Vec<Pending>,
    /// The remembered approvals.
    pub grants: Vec<Grant>,
    /// The running agents, each after its parent.
    pub agents: Vec<AgentStatus>,
    /// The marks that are set.
    pub marks: Vec<String>,
}

/// A request that waits for an approver.
#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(optional_fields))]
pub struct Pending {
    /// The token to echo in `resolve`.
    pub request: String,
    /// Who asked.
    pub agent: String,
    /// When.
    pub at: u64,
    /// The call.
    pub call: Call,
    /// The ask, as it was answered.
    pub ask: Decision,
}

/// A remembered approval.
#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(optional_fields))]
pub struct Grant {
    /// Its pattern.
    pub rule: String,
    /// When it ends, in milliseconds. With none, it lasts for the session.
    pub expires_at: Option<u64>,
}

/// What an agent has spent, and has left.
#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(optional_fields))]
pub struct AgentStatus {
    /// Its name.
    pub id: String,
    /// Its parent's name.
    pub parent: Option<String>,
    /// Levels below the root.
    pub depth: u32,
    /// What it and its descendants have used.
    pub totals: Totals,
    /// Its own caps.
    pub budget: Budget,
    /// What it may still spend, under its own caps and its ancestors'.
    pub left: Budget,
    /// The code of the stop that it last met.
    pub stop_reason: Option<Code>,
}

/// What a host should look up in the file system before it sends a call.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(optional_fields))]
pub struct NamedPaths {
    /// Absolute paths, with `..` left in. Each symbolic link on the way belongs in the call's `links`.
    pub paths: Vec<String>,
    /// Absolute globs of `*`, `?` and `**`. Each link that one matches or leads through belongs in the
    /// call's `links`, and its matches may go in `globs`.
    pub globs: Vec<String>,
}

/// How a call would be decided.
#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(optional_fields))]
pub struct Explanation {
    /// What it does.
    pub effects: Vec<Effect>,
    /// What each stage says, in order.
    pub stages: Vec<StageReport>,
    /// The outcome.
    pub decision: Decision,
    /// Where the rule that decided is written.
    pub location: Option<Location>,
}

/// An [`Explanation`] with all that the module says. On the wire it is one object, which also reads as the other.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct FullExplanation {
    /// How the call would be decided.
    #[serde(flatten)]
    pub explanation: Explanation,
    /// What comes of its effects, as `does(...)` knows it.
    pub consequences: Vec<Consequence>,
}

impl FullExplanation {
    /// Joins its parts.
    pub fn new(explanation: Explanation, consequences: Vec<Consequence>) -> Self {
        Self { explanation, consequences }
    }
}

/// One thing that comes of one effect.
#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(optional_fields))]
#[non_exhaustive]
pub struct Consequence {
    /// Its name in `does(...)`, such as `share`.
    pub kind: String,
    /// The effect's target.
    pub target: Option<String>,
    /// The effect's span.
    pub span: Option<(u32, u32)>,
}

impl Consequence {
    /// That of this effect.
    pub fn new(kind: &str, effect: &Effect) -> Self {
        Self { kind: kind.into(), target: effect.target.clone(), span: effect.span }
    }
}

/// The stages of a decision, in order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Stage {
    /// Loops and duration.
    Safeguards,
    /// The explanation rule.
    Explanation,
    /// The described arguments.
    Arguments,
    /// `ask` and `deny` rules.
    Rules,
    /// `limits`.
    Limits,
    /// The policy and the gate's own state.
    Protected,
    /// `guards`.
    Guards,
    /// The approval gate.
    Approval,
}

/// What one stage says about a call.
#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(optional_fields))]
pub struct StageReport {
    /// The stage.
    pub stage: Stage,
    /// Its verdict. A stage with nothing against the call allows, and has no code.
    pub decision: Verdict,
    /// Why, for a program.
    pub code: Option<Code>,
    /// Why, for a person.
    pub reason: Option<String>,
    /// The `id` of the rule that it met, or else its pattern.
    pub rule: Option<String>,
    /// Where that rule is written.
    pub location: Option<Location>,
}

/// The outcome of one of a policy's own tests.
#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(optional_fields))]
pub struct TestReport {
    /// Its name, or else its call.
    pub name: String,
    /// Where it is written; for a sequence that failed, the step.
    pub location: Location,
    /// What was expected and what came instead, if it failed.
    pub failure: Option<String>,
}
