//! Counts the results that an agent has had over again since it last learned anything.

use std::collections::VecDeque;

/// How many different results are recognised.
const MAX_KNOWN: usize = 32;

#[derive(Clone, Debug, Default)]
pub struct Stall {
    /// The latest results, the newest at the back.
    pub known: VecDeque<u64>,
    /// How many of them have come since the last new one, and that one itself. Going over old ground
    /// once, as in reading files again or running checks after an edit, is not yet repeating.
    pub since_news: usize,
    /// The rounds in which one of those came again.
    pub repeats: u32,
    /// The round that was last counted.
    pub counted: Round,
}

/// Calls that the model made before it saw any of their results, and so could not have known better.
#[derive(Clone, Copy, Debug, Default)]
pub struct Round {
    /// The last call that had been made.
    pub serial: u64,
    /// The agent's count of turns, which stays 0 under a host that reports none.
    pub epoch: u64,
}

impl Stall {
    /// Takes the result of call `serial`, by each of the ways in which it could be known.
    pub fn note(&mut self, keys: &[u64], serial: u64, now: Round) {
        let age = self.known.iter().rev().position(|known| keys.contains(known));
        let is_counted = serial <= self.counted.serial || (now.epoch > 0 && now.epoch == self.counted.epoch);
        match age {
            None => {
                self.since_news = 0;
                self.repeats = 0;
                self.counted = now;
            }
            Some(age) if age < self.since_news && !is_counted => {
                self.repeats = self.repeats.saturating_add(1);
                self.counted = now;
            }
            Some(_) => {}
        }
        for key in keys {
            let age = self.known.iter().rev().position(|known| known == key);
            if age.is_none_or(|age| age >= self.since_news) {
                self.since_news = self.since_news.saturating_add(1).min(MAX_KNOWN);
            }
            self.known.retain(|known| known != key);
            self.known.push_back(*key);
        }
        while self.known.len() > MAX_KNOWN {
            self.known.pop_front();
        }
    }
}
