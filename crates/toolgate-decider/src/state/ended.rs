//! The latest requests that have ended, and what has become of their calls. They hold no arguments.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};
use toolgate_protocol::RequestState;

/// Every event of a stored session reads and writes these, so they are few.
const MAX_ENDED: usize = 32;

/// Oldest first.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct EndedRequests(VecDeque<EndedRequest>);

#[derive(Clone, Debug, Default)]
pub struct EndedRequest {
    pub token: String,
    /// That of its call.
    pub serial: u64,
    pub agent: String,
    pub id: String,
    pub tool: String,
    pub state: RequestState,
    pub at: u64,
    pub by: Option<String>,
    pub reason: Option<String>,
    pub is_edited: bool,
    /// It expired while nothing waited for it, and its agent has had no turn since.
    pub is_untold: bool,
}

impl EndedRequests {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn add(&mut self, ended: EndedRequest) {
        if self.0.len() >= MAX_ENDED {
            self.0.pop_front();
        }
        self.0.push_back(ended);
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &EndedRequest> {
        self.0.iter()
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut EndedRequest> {
        self.0.iter_mut()
    }

    /// Notes how far the call with this serial has come, if it was approved.
    pub fn follow(&mut self, serial: u64, state: RequestState) {
        let is_under_way = |ended: &EndedRequest| matches!(ended.state, RequestState::Approved | RequestState::Started);
        for ended in self.0.iter_mut().filter(|ended| ended.serial == serial && is_under_way(ended)) {
            ended.state = state;
        }
    }
}
