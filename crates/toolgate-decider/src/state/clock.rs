//! A session's time, which only events tell.
//!
//! `SessionState::now` never goes back, so that a late event frees no room in a limit's window. But after one
//! reading from the future it would stand still, and nothing would expire. So deadlines follow the
//! host's clock back, and those that were set by the faulty one end.

use super::SessionState;
use super::calls::Calls;
use super::grants::Grants;

/// Machines' clocks differ by less than this, and events overtake each other by less.
const MAX_SKEW_MILLIS: u64 = 5 * 60 * 1000;

/// The host's clock, while it is behind a time that it gave earlier.
#[derive(Clone, Copy, Debug, Default)]
pub struct Setback {
    /// The reading that it went back to.
    pub(super) first: u64,
    pub(super) latest: u64,
}

/// What the time of an event has changed.
pub struct ClockBefore {
    now: u64,
    began: Option<u64>,
    setback: Option<Setback>,
    deadlines: Option<Box<(Grants, Calls)>>,
}

impl SessionState {
    /// The time by which grants, requests and polls run out.
    pub fn clock(&self) -> u64 {
        self.setback.map_or(self.now, |setback| setback.latest)
    }

    /// How long the session has run at least, if any event has stated a time.
    pub fn elapsed(&self) -> Option<u64> {
        let since_setback = self.setback.map_or(0, |setback| setback.latest.saturating_sub(setback.first));
        Some(self.now.saturating_sub(self.began?).max(since_setback))
    }

    pub fn is_set_back_by(&self, at: u64) -> bool {
        at.saturating_add(MAX_SKEW_MILLIS) < self.clock()
    }

    /// Takes the time of an event, and gives what it takes to undo that.
    pub fn advance(&mut self, at: u64) -> ClockBefore {
        let mut before = ClockBefore { now: self.now, began: self.began, setback: self.setback, deadlines: None };
        self.began = self.began.or(Some(at));
        if self.is_set_back_by(at) {
            before.deadlines = Some(Box::new((self.grants.clone(), self.calls.clone())));
            // Either reading may be the wrong one, so there is no telling how long these have left.
            self.grants.end_timed();
            self.calls.expire_timed();
            self.setback = Some(Setback { first: at, latest: at });
        } else if at >= self.now {
            self.now = at;
            self.setback = None;
        } else if let Some(setback) = &mut self.setback {
            setback.latest = setback.latest.max(at);
        }
        before
    }

    pub fn turn_back(&mut self, before: ClockBefore) {
        self.now = before.now;
        self.began = before.began;
        self.setback = before.setback;
        if let Some(deadlines) = before.deadlines {
            (self.grants, self.calls) = *deadlines;
        }
    }
}
