//! Idempotency keys: an event that is retried gets its first answer.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};
use toolgate_protocol::{Answer, Error, ErrorCode, Event, ROOT};

use super::log;
use crate::digest::Digest;
use crate::output::json;
use crate::text::quote;

/// A retry follows its event closely, so only the latest are kept.
const MOST_KEYS: usize = 256;
const MOST_BYTES: usize = 24 << 20;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Keys(VecDeque<Keyed>);

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Keyed {
    key: String,
    event: Digest,
    /// As JSON text, which is far smaller than the type.
    answer: String,
}

/// A retry is the same event though it comes later, and though a log has replaced its output by a digest.
pub fn fingerprint(event: &Event) -> Digest {
    let agent = event.agent.clone().filter(|agent| agent != ROOT);
    let event = Event { body: log::redacted(&event.body), agent, at: None, key: None };
    Digest::of(&json(&event))
}

impl Keys {
    pub fn recall(&self, key: &str, event: Digest) -> Result<Option<Answer>, Error> {
        match self.0.iter().find(|keyed| keyed.key == key) {
            None => Ok(None),
            Some(keyed) if keyed.event == event => Answer::from_json(&keyed.answer).map(Some),
            Some(_) => {
                Err(Error::new(ErrorCode::KeyReused, format!("The key `{}` was used for another event.", quote(key))))
            }
        }
    }

    pub fn remember(&mut self, key: String, event: Digest, answer: &Answer) {
        self.0.push_back(Keyed { key, event, answer: json(answer) });
        while self.0.len() > MOST_KEYS || self.0.iter().map(|keyed| keyed.answer.len()).sum::<usize>() > MOST_BYTES {
            self.0.pop_front();
        }
    }
}
