//! Idempotency keys: an event that is retried gets its first answer.

use std::collections::{BTreeMap, VecDeque};

use serde::{Deserialize, Serialize};
use toolgate_protocol::{Answer, Error, ErrorCode, Event, ROOT};

use super::{State, log};
use crate::digest::Digest;
use crate::output::json;
use crate::text::quote;

/// The latest keys are kept in full.
const MAX_LATEST_KEYS: usize = 256;
const MAX_LATEST_BYTES: usize = 24 << 20;
/// What one batch of older keys holds: so many keys, or so many bytes of different answers.
const MAX_BATCH_KEYS: usize = 10_000;
const MAX_BATCH_BYTES: usize = 4 << 20;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Keys(VecDeque<Keyed>);

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Keyed {
    key: String,
    event: Digest,
    /// As JSON text, which is far smaller than the type.
    answer: String,
}

/// Earlier keys, in two batches. When the newer is full, the older is forgotten.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct OldKeys {
    newer: Batch,
    older: Batch,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
struct Batch {
    /// By a key's short digest: those of its event and of its answer.
    entries: BTreeMap<u64, (u64, u64)>,
    /// Most answers are alike, so each is kept once, with its short digest.
    answers: BTreeMap<String, u64>,
    bytes: usize,
}

/// A retry is the same event though it comes later, and though a log has replaced its output by a digest.
pub fn fingerprint(event: &Event) -> Digest {
    let agent = event.agent.clone().filter(|agent| agent != ROOT);
    let event = Event { body: log::redacted(&event.body), agent, at: None, key: None };
    Digest::of(&json(&event))
}

impl State {
    /// The answer that an event with this key got, if one did.
    pub(super) fn recall(&self, key: &str, event: Digest) -> Result<Option<Answer>, Error> {
        let latest = self.keys.0.iter().find(|keyed| keyed.key == key);
        let known =
            latest.map(|keyed| (keyed.event.short(), keyed.answer.as_str())).or_else(|| self.old_keys.find(key));
        match known {
            None => Ok(None),
            Some((first_event, answer)) if first_event == event.short() => Answer::from_json(answer).map(Some),
            Some(_) => {
                Err(Error::new(ErrorCode::KeyReused, format!("The key `{}` was used for another event.", quote(key))))
            }
        }
    }

    pub(super) fn remember(&mut self, key: String, event: Digest, answer: &Answer) {
        let Keys(latest) = &mut self.keys;
        latest.push_back(Keyed { key, event, answer: json(answer) });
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
        if !self.answers.contains_key(&answer) {
            self.bytes = self.bytes.saturating_add(answer.len());
        }
        let answer = *self.answers.entry(answer).or_insert_with_key(|answer| Digest::of(answer).short());
        self.entries.insert(Digest::of(&key).short(), (event.short(), answer));
    }
}
