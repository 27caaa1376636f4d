//! An agent's latest calls, and the repetitions among them.

mod stall;

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};
use toolgate_protocol::Duration;

use crate::policy::safeguards::SafeguardLimits;

pub(super) use self::stall::{Round, Stall};

/// The longest block of calls that counts as a cycle.
const MAX_PERIOD: usize = 8;

#[derive(Clone, Debug, Default)]
pub struct History {
    /// Oldest first, and no more than the current repetitions need.
    pub(super) entries: VecDeque<Entry>,
    /// For each period from 1: how many of the latest calls equal the one that many places earlier.
    pub(super) runs: [Run; MAX_PERIOD],
    pub(super) stall: Stall,
}

#[derive(Clone, Debug, Default)]
pub struct Entry {
    pub serial: u64,
    pub fingerprint: u64,
    pub at: u64,
    /// How long it may be repeated, if it is a declared poll.
    pub poll: Option<Duration>,
    /// Until it is reported, it matches any.
    pub outcome: Option<Outcome>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Outcome {
    #[serde(rename = "not_run")]
    NotRun,
    /// Failures are all alike, since their text so often differs only in a timing.
    #[serde(rename = "failed")]
    Failed,
    #[serde(rename = "output")]
    Output(u64),
}

/// A length, and the time of the repetition's first call.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(super) struct Run(u32, u64);

/// A block of calls that has been repeated, and that the next call would begin or carry on once more.
#[derive(Clone, Copy, Debug)]
pub struct Streak {
    /// The calls in the block.
    pub period: usize,
    /// How often it has been made in full.
    pub rounds: u32,
    /// How many of the latest rounds had the same outcomes.
    pub idle_rounds: u32,
    pub since: u64,
    /// The allowance of a declared poll in the block.
    pub poll: Option<Duration>,
}

impl History {
    /// The call that a call made now would repeat with this period.
    fn echo(&self, period: usize, fingerprint: u64) -> Option<&Entry> {
        self.entries.get(self.entries.len().checked_sub(period)?).filter(|entry| entry.fingerprint == fingerprint)
    }

    /// Whether a call is among those recent enough for it to repeat one.
    fn is_recent(&self, fingerprint: u64) -> bool {
        self.entries.iter().rev().take(MAX_PERIOD).any(|entry| entry.fingerprint == fingerprint)
    }

    /// The repetitions that a call made now would carry on.
    pub fn streaks(&self, fingerprint: u64) -> Vec<Streak> {
        let mut streaks = Vec::new();
        if !self.is_recent(fingerprint) {
            return streaks;
        }
        for (period, &Run(length, since)) in (1..).zip(&self.runs) {
            let Some(first) = self.echo(period, fingerprint) else { continue };
            let block = self.entries.iter().rev().take(period);
            if period > 1 && block.clone().all(|entry| entry.fingerprint == fingerprint) {
                continue;
            }
            let calls = (length as usize).saturating_add(period);
            streaks.push(Streak {
                period,
                rounds: (calls / period) as u32,
                idle_rounds: (self.idle_calls(period, calls) / period) as u32,
                since: if length == 0 { first.at } else { since },
                poll: block.filter_map(|entry| entry.poll).min(),
            });
        }
        streaks
    }

    /// How many of the latest `calls` ended as every later one at their place in the block did.
    fn idle_calls(&self, period: usize, calls: usize) -> usize {
        let mut known = [None; MAX_PERIOD];
        let agrees = |(back, entry): &(usize, &Entry)| match (known.get_mut(back % period), entry.outcome) {
            (Some(known), Some(outcome)) => *known.get_or_insert(outcome) == outcome,
            _ => true,
        };
        self.entries.iter().rev().take(calls).enumerate().take_while(agrees).count()
    }

    pub fn push(&mut self, entry: Entry, limits: &SafeguardLimits) {
        let mut needed = MAX_PERIOD;
        if self.is_recent(entry.fingerprint) {
            let repeating = self.extend_runs(entry.fingerprint);
            let compared = limits.repeat_call_limit.max(limits.cycle_limit.map(|rounds| rounds * MAX_PERIOD as u32));
            needed += repeating.min(compared.unwrap_or(0)) as usize;
        } else {
            self.runs = Default::default();
        }
        self.entries.push_back(entry);
        while self.entries.len() > needed {
            self.entries.pop_front();
        }
    }

    /// Carries on each run that a call repeats and ends the others. It gives the length of the longest.
    fn extend_runs(&mut self, fingerprint: u64) -> u32 {
        let mut runs = self.runs;
        for (period, run) in (1..).zip(&mut runs) {
            *run = match (self.echo(period, fingerprint), *run) {
                (None, _) => Run::default(),
                (Some(first), Run(0, _)) => Run(1, first.at),
                (Some(_), Run(length, since)) => Run(length.saturating_add(1), since),
            };
        }
        self.runs = runs;
        runs.iter().map(|run| run.0).max().unwrap_or(0)
    }

    /// The latest call.
    pub fn latest(&self) -> Option<u64> {
        self.entries.back().map(|entry| entry.serial)
    }

    /// How many rounds have only repeated results since the last new one. It is 0 while a result is
    /// awaited, which may be new, and where a plain loop explains it all, since that has its own limit.
    pub fn stalled(&self) -> u32 {
        let repeats = self.stall.repeats;
        let is_awaited = self.entries.back().is_some_and(|entry| entry.outcome.is_none());
        if repeats == 0 || is_awaited {
            return 0;
        }
        let explains = |(period, Run(length, _)): (u32, &Run)| *length > 0 && length.saturating_add(period) > repeats;
        if (1..).zip(&self.runs).any(explains) { 0 } else { repeats }
    }

    /// Takes the result of a call that ran. `output` is its digest, or 0 where none was reported.
    pub fn settle(&mut self, serial: u64, epoch: u64, outcome: Outcome, output: u64) {
        self.report(serial, Some(outcome));
        let succeeded = outcome != Outcome::Failed;
        let now = Round { serial: self.latest().unwrap_or(serial), epoch };
        match (self.entries.iter().rfind(|entry| entry.serial == serial), succeeded, output) {
            (Some(Entry { poll: Some(_), .. }), ..) => {}
            // What cannot be compared may be new.
            (None, ..) | (_, true, 0) => self.stall.note(&[], serial, now),
            (Some(entry), true, _) => self.stall.note(&[entry.fingerprint ^ output], serial, now),
            (Some(entry), false, 0) => self.stall.note(&[entry.fingerprint], serial, now),
            // The same error is nothing new, whichever call met it.
            (Some(entry), false, _) => self.stall.note(&[entry.fingerprint, output], serial, now),
        }
    }

    pub fn report(&mut self, serial: u64, outcome: Option<Outcome>) {
        if let Some(entry) = self.entries.iter_mut().rev().find(|entry| entry.serial == serial) {
            entry.outcome = outcome;
        }
    }
}
