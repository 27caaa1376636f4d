//! Idempotency keys: an event that is retried gets its first answer.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use super::SessionState;
use super::table::Table;
use crate::digest::Digest;

/// The latest keys are kept in full.
const MAX_LATEST_KEYS: usize = 256;
const MAX_LATEST_BYTES: usize = 24 << 20;
/// What one batch of older keys holds: so many keys, or so many bytes of different answers.
const MAX_BATCH_KEYS: usize = 10_000;
const MAX_BATCH_BYTES: usize = 4 << 20;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Keys(VecDeque<Keyed>);

#[derive(Clone, Debug, Default)]
pub struct Keyed {
    pub key: String,
    pub event: Digest,
    /// As JSON text, which is far smaller than the type.
    pub answer: String,
}

/// Earlier keys, in two batches. When the newer is full, the older is forgotten.
#[derive(Clone, Debug, Default)]
pub struct OldKeys {
    pub newer: Batch,
    pub older: Batch,
}

#[derive(Clone, Debug, Default)]
pub struct Batch {
    /// By a key's short digest: those of its event and of its answer.
    pub entries: Table<u64, (u64, u64)>,
    /// Most answers are alike, so each is kept once, with its short digest.
    pub answers: Table<String, u64>,
    pub bytes: usize,
}

impl SessionState {
    /// The short digest of the event that first had this key, and the text of its answer.
    pub fn recall(&self, key: &str) -> Option<(u64, &str)> {
        match self.keys.0.iter().find(|keyed| keyed.key == key) {
            Some(keyed) => Some((keyed.event.short(), &keyed.answer)),
            None => self.old_keys.find(key),
        }
    }

    pub fn remember(&mut self, key: String, event: Digest, answer: String) {
        let Keys(latest) = &mut self.keys;
        latest.push_back(Keyed { key, event, answer });
        while latest.len() > MAX_LATEST_KEYS
            || latest.iter().map(|keyed| keyed.answer.len()).sum::<usize>() > MAX_LATEST_BYTES
        {
            if let Some(oldest) = latest.pop_front() {
                self.old_keys.add(oldest);
            }
        }
    }
}

impl OldKeys {
    pub fn is_empty(&self) -> bool {
        self.newer.entries.is_empty()
    }

    /// The short digest of the key's event, and its answer.
    fn find(&self, key: &str) -> Option<(u64, &str)> {
        let key = Digest::of(key).short();
        self.newer.find(key).or_else(|| self.older.find(key))
    }

    fn add(&mut self, keyed: Keyed) {
        if self.newer.entries.len() >= MAX_BATCH_KEYS || self.newer.bytes >= MAX_BATCH_BYTES {
            self.older = std::mem::take(&mut self.newer);
        }
        self.newer.add(keyed);
    }
}

impl Batch {
    fn find(&self, key: u64) -> Option<(u64, &str)> {
        let &(event, wanted) = self.entries.get(&key)?;
        let (answer, _) = self.answers.iter().find(|&(_, &digest)| digest == wanted)?;
        Some((event, answer))
    }

    fn add(&mut self, Keyed { key, event, answer }: Keyed) {
        let (digest, bytes) = (Digest::of(&answer).short(), answer.len());
        if self.answers.insert(answer, digest).is_none() {
            self.bytes = self.bytes.saturating_add(bytes);
        }
        self.entries.insert(Digest::of(&key).short(), (event.short(), digest));
    }
}
