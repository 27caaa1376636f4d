//! Keeps the lines of a file that could not be read, for a reader that goes on past them.

use toolgate_protocol::TraceNote;

use super::Place;
use super::messages::UNKNOWN;

/// A file in which every line is wrong must not use up the warnings of a whole folder.
const MAX_NAMED: usize = 3;

#[derive(Default)]
pub struct BadLines {
    named: Vec<TraceNote>,
    /// The first of those that are not named.
    further: Option<u64>,
    pub count: u64,
    /// Some line is damaged, and not merely of a format that is not known.
    pub has_damage: bool,
}

impl BadLines {
    pub fn add(&mut self, place: Place<'_>, cause: &str) {
        self.count += 1;
        self.has_damage |= cause != UNKNOWN;
        if self.named.len() < MAX_NAMED {
            self.named.push(place.note(format!("{cause} It was left out.")));
        } else {
            self.further.get_or_insert(place.line);
        }
    }

    pub fn warnings(mut self, file: &str) -> Vec<TraceNote> {
        if let Some(line) = self.further {
            let message = format!("In all, {} lines of this file could not be read, and were left out.", self.count);
            self.named.push(Place { file, line }.note(message));
        }
        self.named
    }
}
