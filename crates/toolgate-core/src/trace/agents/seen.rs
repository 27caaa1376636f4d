//! Remembers the calls that have been read, since agents write one call in several places.

use hashbrown::HashSet;
use toolgate_decider::digest::Hasher;
use toolgate_protocol::Call;

/// At least this many of the latest are remembered, which is years of a person's work, in a few megabytes.
const MAX_RECENT: usize = 400_000;

#[derive(Default)]
pub struct Seen {
    recent: HashSet<u64>,
    older: HashSet<u64>,
}

impl Seen {
    /// Notes a call, and tells whether it was met before with the same `marks`, such as its session or its time.
    pub fn has_met(&mut self, call: &Call, marks: &[&str]) -> bool {
        if self.recent.len() == MAX_RECENT {
            self.older = std::mem::take(&mut self.recent);
        }
        let key = key(call, marks);
        !self.recent.insert(key) || self.older.contains(&key)
    }

    /// The same, without noting it.
    pub fn holds(&self, call: &Call, marks: &[&str]) -> bool {
        let key = key(call, marks);
        self.recent.contains(&key) || self.older.contains(&key)
    }
}

fn key(call: &Call, marks: &[&str]) -> u64 {
    let mut hasher = Hasher::default();
    hasher.text(&call.id).text(&call.tool).object(&call.args);
    for mark in marks {
        hasher.text(mark);
    }
    hasher.finish().short()
}
