//! The claimed calls that newer ones have pushed out. They may still be running, so none may be claimed again.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use super::open_call::OpenCall;
use crate::digest::{Digest, Hasher};

/// Only a host that never reports results comes near this many.
const MAX_CLAIMS: usize = 20_000;

/// For each call, oldest first: short digests of its agent and id, and of its tool and arguments.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct OldClaims(VecDeque<(u64, u64)>);

impl OldClaims {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn add(&mut self, open: &OpenCall) {
        if self.0.len() >= MAX_CLAIMS {
            self.0.pop_front();
        }
        self.0.push_back((name(&open.agent, &open.id), open.fingerprint.short()));
    }

    pub fn holds(&self, agent: &str, id: &str, fingerprint: Digest) -> bool {
        !self.is_empty() && self.0.contains(&(name(agent, id), fingerprint.short()))
    }

    /// Forgets the latest call with this id, which has its result, and tells whether there was one.
    pub fn remove(&mut self, agent: &str, id: &str) -> bool {
        let ended = name(agent, id);
        let place = self.0.iter().rposition(|(name, _)| *name == ended);
        place.and_then(|place| self.0.remove(place)).is_some()
    }
}

fn name(agent: &str, id: &str) -> u64 {
    Hasher::default().text(agent).text(id).finish().short()
}
