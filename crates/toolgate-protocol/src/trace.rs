//! Reading recorded runs: what a host asks for, and the reports that it gets.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use crate::{Code, PolicySource, Verdict};

/// What to make of a trace.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(optional_fields))]
#[serde(deny_unknown_fields)]
pub struct TraceOptions {
    /// The default is `replay`.
    pub task: Option<TraceTask>,
    /// The workspace of runs that state none.
    pub workspace: Option<String>,
    /// The home folder of runs that state none.
    pub home: Option<String>,
    /// The most entries in each list of the report. The default is 1,000, or 20 for `suggest`.
    pub limit: Option<u32>,
    /// How many interleaved sessions are followed at once. The default is 4,096.
    pub max_sessions: Option<u32>,
    /// For `replay`: feeding returns a row for each decision.
    pub rows: Option<bool>,
    /// For `replay`: the label by which runs are grouped. The default is `source`.
    pub by: Option<String>,
    /// For `replay`: a second policy, whose verdicts are compared with the first's.
    pub against: Option<PolicySource>,
    /// For `replay`: checks an audit log's chains and, where this build and policy can, its answers.
    pub verify: Option<bool>,
    /// With `verify`: the hash that each session's log has to end on, as its store has it.
    pub heads: Option<BTreeMap<String, String>>,
    /// For `calibrate`: the share of good runs that may be stopped. The default is 0.001.
    pub false_stop_rate: Option<f64>,
}

/// The things that can be done with a trace.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum TraceTask {
    /// Judges each event, taking each ask as approved once.
    #[default]
    Replay,
    /// Measures how near each run came to each safeguard.
    Calibrate,
    /// Finds the allow rules that would have removed the most prompts.
    Suggest,
}

/// One decision of a replay: on a call, on a sub-agent, or on a turn that is not allowed.
#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(optional_fields))]
pub struct TraceRow {
    /// The run's id, or else where it begins.
    pub run: String,
    /// The file.
    pub file: String,
    /// The line on which the record begins, from 1.
    pub line: u64,
    /// The agent, unless it is the root.
    pub agent: Option<String>,
    /// The tool, as `server/name` if it has a server. A turn or a sub-agent has none.
    pub tool: Option<String>,
    /// The arguments in short, on one line.
    pub summary: String,
    /// The verdict.
    pub decision: Verdict,
    /// Why.
    pub code: Code,
    /// The rule that decided.
    pub rule: Option<String>,
    /// The second policy's decision, where its verdict is another.
    pub against: Option<OtherDecision>,
}

/// What a second policy decides.
#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(optional_fields))]
pub struct OtherDecision {
    /// The verdict.
    pub decision: Verdict,
    /// Why.
    pub code: Code,
    /// The rule that decided.
    pub rule: Option<String>,
}

/// What was read, and what came of it. Of the last five fields, those that were asked for are present.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(optional_fields))]
pub struct TraceReport {
    /// The runs.
    pub runs: Runs,
    /// The events, after a transcript has been turned into them.
    pub events: u64,
    /// The tool calls. One that was sent again counts once.
    pub calls: u64,
    /// Events that did not fit their session, such as those of a sub-agent that was refused.
    pub skipped: u64,
    /// What was odd about the input, such as a torn last line.
    pub warnings: Vec<TraceNote>,
    /// What the policy decides.
    pub replay: Option<Replay>,
    /// What the second policy would change.
    pub against: Option<Comparison>,
    /// Whether the audit log is whole.
    pub verification: Option<Verification>,
    /// What each safeguard would stop.
    pub calibration: Option<Calibration>,
    /// Rules to allow.
    pub suggestions: Option<Suggestions>,
}

/// A number of runs, split by their label `solved`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Runs {
    /// All of them.
    pub total: u64,
    /// Those where it is true.
    pub solved: u64,
    /// Those where it is false.
    pub unsolved: u64,
}

/// A remark on a place in a trace.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct TraceNote {
    /// The file.
    pub file: String,
    /// The line, from 1.
    pub line: u64,
    /// The remark.
    pub message: String,
}

/// What a policy decides on recorded runs.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Replay {
    /// The decisions by verdict, code and rule. Turns that are allowed are left out.
    pub decisions: Vec<DecisionCount>,
    /// The runs in which an agent would have been stopped.
    pub stopped: Runs,
    /// The calls that those runs made from their first stop on.
    pub calls_saved: u64,
    /// The first stop of each of those runs.
    pub stops: Vec<StoppedRun>,
    /// The same figures for each value of the label `by`.
    pub groups: Vec<RunGroup>,
}

/// How often one decision was made.
#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(optional_fields))]
pub struct DecisionCount {
    /// The verdict.
    pub decision: Verdict,
    /// Why.
    pub code: Code,
    /// The rule that decided.
    pub rule: Option<String>,
    /// How often.
    pub count: u64,
}

/// A run that would have been stopped.
#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(optional_fields))]
pub struct StoppedRun {
    /// Its first stop.
    pub at: TraceRow,
    /// Its label `solved`.
    pub solved: Option<bool>,
    /// The calls that it made from there on.
    pub calls_saved: u64,
}

/// The runs that share a label's value.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct RunGroup {
    /// The value.
    pub name: String,
    /// The runs.
    pub runs: Runs,
    /// Those that would have been stopped.
    pub stopped: Runs,
    /// The calls that they made from their first stop on.
    pub calls_saved: u64,
}

/// How a second policy differs on the same runs.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Comparison {
    /// How many verdicts it makes stricter.
    pub stricter: u64,
    /// How many it makes looser.
    pub looser: u64,
    /// Those decisions.
    pub changes: Vec<TraceRow>,
}

/// Whether an audit log is as it was written. Having no faults does not mean that every answer was
/// checked: the report's `coverage` says which were.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Verification {
    /// The lines whose answer the policy gave again.
    pub reproduced: u64,
    /// The sessions whose last line was compared with a head. Any other may have lost its tail.
    pub anchored: u64,
    /// How many faults there are.
    pub failed: u64,
    /// The faults.
    pub faults: Vec<TraceNote>,
}

/// What the safeguards would stop at other values.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Calibration {
    /// The share of good runs that the recommended values may stop between them.
    pub false_stop_rate: f64,
    /// The runs that count as good: the solved ones or, with none, those with no label.
    pub good_runs: u64,
    /// The runs that the policy's values stop between them.
    pub current: Runs,
    /// The runs that the recommended values do.
    pub recommended: Runs,
    /// Each safeguard.
    pub safeguards: Vec<Curve>,
}

/// One safeguard over a range of values. Durations are in milliseconds.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(optional_fields))]
pub struct Curve {
    /// Its key in a policy.
    pub setting: String,
    /// The policy's value, unless it is off.
    pub current: Option<u64>,
    /// The tightest value within the rate. There is none where no good run bears on it.
    pub recommended: Option<u64>,
    /// The lowest value that would let every run through.
    pub peak: u64,
    /// From the tightest up. It is empty where no run bears on the safeguard.
    pub candidates: Vec<Candidate>,
}

/// One value of a safeguard.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Candidate {
    /// The value.
    pub value: u64,
    /// The runs for which it is the tightest candidate that lets them through.
    pub reached: Runs,
    /// The runs that it would stop, or refuse a sub-agent.
    pub stopped: Runs,
    /// The calls that those runs made from there on.
    pub calls_saved: u64,
}

/// The allow rules that would have removed the most prompts.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Suggestions {
    /// All prompts.
    pub prompts: u64,
    /// Those for which there is no rule that is safe to offer.
    pub without_rule: u64,
    /// The best first.
    pub allow: Vec<Suggestion>,
}

/// A rule to allow, or a few that only help together.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Suggestion {
    /// The patterns.
    pub rules: Vec<String>,
    /// The prompts that they remove at least, on top of the suggestions before them.
    pub prompts: u64,
}

impl Runs {
    /// One run with this label.
    pub fn one(solved: Option<bool>) -> Self {
        let is = |label| u64::from(solved == Some(label));
        Self { total: 1, solved: is(true), unsolved: is(false) }
    }

    /// Those with no label.
    pub fn unlabelled(self) -> u64 {
        self.total.saturating_sub(self.solved + self.unsolved)
    }
}

impl std::ops::AddAssign for Runs {
    fn add_assign(&mut self, more: Self) {
        self.total += more.total;
        self.solved += more.solved;
        self.unsolved += more.unsolved;
    }
}
