//! One recorded run, while it is being played.

use toolgate_protocol::{Event, Runs, TraceRow};

use super::calibrate::Gauge;
use super::player::Player;
use super::tools::CodingAgent;

pub struct Run {
    pub name: String,
    pub solved: Option<bool>,
    /// The value of the label by which runs are grouped.
    pub group: Option<String>,
    pub agent: Option<&'static CodingAgent>,
    /// It is read from its agent's own log, as that agent's hook would have seen it.
    pub is_hooked: bool,
    pub has_workspace: bool,
    /// It lies outside the folder that was asked for.
    pub is_elsewhere: bool,
    /// Some of it is too early to count, or counts in another run.
    pub has_uncounted: bool,
    /// It is more of a run that has been counted.
    pub is_continuation: bool,
    pub calls: u64,
    /// The calls of scripts whose arguments are not in the record.
    pub unread_calls: u64,
    /// Its first stop, and the calls before that.
    pub stop: Option<(Box<TraceRow>, u64)>,
    pub gauge: Gauge,
    pub player: Player,
    pub other_player: Option<Box<Player>>,
}

impl Run {
    pub fn start(&mut self, start: &Event) {
        self.play_unjudged(start, None);
    }

    /// Plays an event for its effect on what follows.
    pub fn play_uncounted(&mut self, event: &Event, logged: Option<&str>) {
        self.has_uncounted = true;
        self.play_unjudged(event, logged);
    }

    fn play_unjudged(&mut self, event: &Event, logged: Option<&str>) {
        for player in [&mut self.player].into_iter().chain(self.other_player.as_deref_mut()) {
            _ = player.play(event, logged);
        }
    }

    /// Itself, as a number of runs.
    pub fn tally(&self) -> Runs {
        if self.is_continuation { Runs::default() } else { Runs::one(self.solved) }
    }

    /// Whether it belongs in the report at all.
    pub fn counts(&self) -> bool {
        !self.is_elsewhere && (self.calls > 0 || !self.has_uncounted)
    }
}
