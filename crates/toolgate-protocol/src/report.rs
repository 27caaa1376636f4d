//! What a report on recorded runs holds beside a [`TraceReport`].

use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use crate::{Overview, TraceNote, TraceReport};

/// All that a reader reports. On the wire it is one object, which also reads as a [`TraceReport`].
#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(optional_fields))]
#[non_exhaustive]
pub struct FullReport {
    /// What was read, and what came of it.
    #[serde(flatten)]
    pub report: TraceReport,
    /// With `verify`: how far the log's lines were checked.
    pub coverage: Option<Coverage>,
    /// With `overview`: what the policy would have meant for a person.
    pub overview: Option<Overview>,
    /// With `lenient`: how many lines could not be read, unless none.
    pub unread_lines: Option<u64>,
}

/// How far the lines of an audit log were checked. A line with a fault is in neither count.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct Coverage {
    /// The lines whose hash and link hold, and which were judged again with the same answer, byte for byte.
    pub judged_again: u64,
    /// The lines whose hash and link hold, and whose answer is not confirmed.
    pub chain_only: u64,
    /// Those lines by cause.
    pub causes: Vec<ChainOnly>,
}

/// The lines whose answers are not confirmed, for one cause.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct ChainOnly {
    /// Why.
    pub cause: ChainOnlyCause,
    /// How many.
    pub lines: u64,
    /// The first of them.
    pub first: TraceNote,
}

/// Why the answer in a line of an audit log is not confirmed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ChainOnlyCause {
    /// It, or an earlier line of its session, was written under another policy.
    OtherPolicy,
    /// Another build wrote it or an earlier line. This one gives the same verdict and code, with other details.
    OtherDetails,
    /// Another build wrote it or an earlier line. This one gives another verdict or code.
    OtherVerdict,
    /// It, or an earlier line of its session, holds an event that this release cannot read.
    UnknownEvent,
    /// It, or an earlier line of its session, is in a format that this release does not know.
    UnknownFormat,
    /// An earlier line of its session has a fault.
    EarlierFault,
    /// It, or an earlier line of its session, has had values redacted, and the answer turns on them.
    Redacted,
}

impl From<TraceReport> for FullReport {
    fn from(report: TraceReport) -> Self {
        Self { report, ..Self::default() }
    }
}

impl ChainOnly {
    /// The first line with this cause.
    pub fn new(cause: ChainOnlyCause, first: TraceNote) -> Self {
        Self { cause, lines: 1, first }
    }
}
