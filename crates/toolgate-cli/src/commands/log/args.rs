//! The options of `toolgate log`.

use super::entry::Outcome;
use crate::moment::moment;
use crate::server::cursor::{self, Cursor};
use crate::server::labels::LabelArgs;
use crate::server::place::StoreArgs;

const EXAMPLES: &str = "\
Examples:
  toolgate log                                  the latest decisions, of all sessions
  toolgate log --since 7d --verdict ask,deny
  toolgate log --since 2026-03-01 --here --summary
  toolgate log --sessions
  toolgate log 49b73d82 --json > audit.jsonl
  toolgate log --store gate.db --label tenant=42 --rule big-refunds
  toolgate log --store gate.db --differs --since 1d

Tokens and passwords are masked. With --json and no filter, it prints one session's audit log, which is not.";

/// A screen or two.
pub const DEFAULT_LIMIT: usize = 50;

/// Show what the hooks and the proxy have decided, or search the logs of another store
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Only this session, by any part of its id
    pub session: Option<String>,
    /// Only since then: a time ago such as 2h or 7d, or a date or time in UTC
    #[arg(long, value_name = "WHEN", value_parser = moment)]
    pub since: Option<u64>,
    /// Only before then
    #[arg(long, value_name = "WHEN", value_parser = moment)]
    pub until: Option<u64>,
    /// Only what this rule decided, by its `id` or else its pattern
    #[arg(long)]
    pub rule: Option<String>,
    /// Only these verdicts
    #[arg(long, value_delimiter = ',')]
    pub verdict: Vec<Outcome>,
    /// Only this project, with its worktrees
    #[arg(long, conflicts_with = "store")]
    pub here: bool,
    /// Only the latest N [default: 50, unless a session or a time is named]
    #[arg(long, short = 'n', value_name = "N")]
    pub limit: Option<usize>,
    /// Go on from the end of an earlier page, to older decisions
    #[arg(long, value_name = "CURSOR", value_parser = cursor::read::<u64>)]
    pub after: Option<Cursor<u64>>,
    /// Show where a candidate's verdicts part from the live policy's
    #[arg(long, conflicts_with = "summary")]
    pub differs: bool,
    /// Count the decisions, and list the commonest causes of a hold
    #[arg(long, conflicts_with = "limit")]
    pub summary: bool,
    /// List the sessions instead, the latest first
    #[arg(long, conflicts_with_all = ["session", "verdict", "limit", "summary", "until", "rule", "after", "differs"])]
    pub sessions: bool,
    #[command(flatten)]
    pub store: StoreArgs,
    #[command(flatten)]
    pub labels: LabelArgs,
}

impl Args {
    pub fn needs_search(&self) -> bool {
        self.until.is_some() || self.rule.is_some() || !self.labels.is_empty() || self.differs || self.after.is_some()
    }

    pub fn has_filter(&self) -> bool {
        let narrows = self.since.is_some() || !self.verdict.is_empty() || self.here || self.limit.is_some();
        narrows || self.summary || self.needs_search()
    }

    pub fn limit(&self) -> usize {
        let is_bounded = self.session.is_some() || self.since.is_some() || self.summary;
        self.limit.unwrap_or(if is_bounded { usize::MAX } else { DEFAULT_LIMIT })
    }
}
