//! Reading a person's own history: the further options of a reader, and what it then adds to rows and reports.

use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use crate::{Suggestions, TraceRow};

/// The options of a reader beside [`TraceOptions`](crate::TraceOptions).
#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(optional_fields))]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct TraceExtras {
    /// A line that cannot be read is a warning, and the reading goes on.
    pub lenient: Option<bool>,
    /// With `rows`: each row has its whole call and its reason.
    pub details: Option<bool>,
    /// For `replay`: the report has an [`Overview`].
    pub overview: Option<bool>,
    /// What happened before this time is not counted. It is in milliseconds since 1970.
    pub since: Option<u64>,
    /// Only runs whose workspace is this folder, or lies in it, are counted.
    pub within: Option<String>,
    /// The files that a hook would protect, for runs that are read from a coding agent's own log.
    pub protected: Option<Vec<String>>,
}

/// A [`TraceRow`] with what `details` adds. On the wire it is one object, which also reads as the other.
#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(optional_fields))]
#[non_exhaustive]
pub struct FullRow {
    /// The decision in short.
    #[serde(flatten)]
    pub row: TraceRow,
    /// The decision's reason.
    pub reason: Option<String>,
    /// A call's arguments, as JSON text.
    pub args: Option<String>,
    /// A call's working directory.
    pub cwd: Option<String>,
    /// When it happened, in milliseconds since 1970.
    pub at: Option<u64>,
    /// Why a call that was held counts as dangerous, if it does.
    pub danger: Option<Danger>,
}

impl From<TraceRow> for FullRow {
    fn from(row: TraceRow) -> Self {
        Self { row, reason: None, args: None, cwd: None, at: None, danger: None }
    }
}

/// Why a held call counts as dangerous, the gravest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Danger {
    /// A `deny` rule refuses it.
    Forbidden,
    /// It loses work or data for good.
    Destroy,
    /// It prints or sends a secret.
    Reveal,
    /// It changes a live system, or releases.
    Deploy,
    /// It changes the machine.
    System,
    /// It changes the gate.
    Protected,
    /// An `ask` rule names it, or it does something critical, such as piping into a shell.
    Flagged,
}

/// What a policy would have meant for the person whose runs these are.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(optional_fields))]
#[non_exhaustive]
pub struct Overview {
    /// The calls that would have asked.
    pub asked: u64,
    /// The calls that would have been denied.
    pub denied: u64,
    /// The time of the first call and of the last, in milliseconds since 1970.
    pub period: Option<(u64, u64)>,
    /// The days, in UTC, on which a call was made.
    pub days: u64,
    /// The coding agents that made the runs, where that is known.
    pub agents: Vec<AgentRuns>,
    /// How many of the calls that were asked about, denied or stopped are dangerous.
    pub dangerous: u64,
    /// Those calls, with like ones together. The first few show each danger.
    pub held: Vec<HeldCalls>,
    /// The allow rules that would have removed the most asks.
    pub suggestions: Suggestions,
    /// What could not be judged, the commonest of each kind first.
    pub gaps: Vec<Gap>,
}

/// The runs of one coding agent.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct AgentRuns {
    /// The agent, such as `Claude Code`.
    pub name: String,
    /// How many runs.
    pub runs: u64,
}

impl AgentRuns {
    /// That many runs of this agent.
    pub fn new(name: &str, runs: u64) -> Self {
        Self { name: name.into(), runs }
    }
}

/// Dangerous calls that were held for the same cause.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct HeldCalls {
    /// The shortest of them, with its details but for `args`.
    pub example: FullRow,
    /// How many there are.
    pub count: u64,
}

impl HeldCalls {
    /// One call.
    pub fn new(example: FullRow) -> Self {
        Self { example, count: 1 }
    }
}

/// Something in the runs that the policy cannot judge, or something in the policy that the runs cannot test.
#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(optional_fields))]
#[non_exhaustive]
pub struct Gap {
    /// What is lacking.
    pub kind: GapKind,
    /// The tool, model, setting or agent. A model may have no name.
    pub name: String,
    /// The calls, replies or runs that it bears on.
    pub count: u64,
    /// For an undescribed tool that looks like a shell: the argument that holds its command line.
    pub argument: Option<String>,
    /// What is wrong and what to do, for a person.
    pub message: String,
}

impl Gap {
    /// One that has yet to be counted and worded.
    pub fn new(kind: GapKind, name: String) -> Self {
        Self { kind, name, count: 0, argument: None, message: String::new() }
    }
}

/// The kinds of [`Gap`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum GapKind {
    /// The policy caps cost, and has no price for a model that was used.
    UnpricedModel,
    /// The policy does not describe a tool, which therefore asks or hides a command.
    UndescribedTool,
    /// A log does not name its folder, so no absolute path counts as inside the workspace.
    UnknownFolder,
    /// A script made calls whose arguments the log does not hold.
    UnreadScript,
    /// The agent's hook could not enforce a setting, so the replay does not either.
    UnenforcedSetting,
}
