//! The open calls of a session.

use std::collections::VecDeque;
use std::hash::BuildHasher;

use hashbrown::{DefaultHashBuilder, HashTable};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::open_call::{OpenCall, Phase};

/// Past so many calls of a kind, the oldest of that kind is dropped.
pub const MAX_PENDING: usize = toolgate_protocol::MAX_PENDING_REQUESTS;
const MAX_RUNNING: usize = 1024;
const MAX_DENIED: usize = 256;
/// Pending requests keep their arguments, for the approver to see.
pub const MAX_PENDING_BYTES: usize = 24 << 20;

/// Each kind has a queue, oldest first, so that a flood of one kind cannot push out another.
#[derive(Clone, Debug, Default)]
pub struct Calls {
    /// By agent and id, each with its hash.
    table: HashTable<(u64, Box<OpenCall>)>,
    hasher: DefaultHashBuilder,
    pending: VecDeque<Queued>,
    running: VecDeque<Queued>,
    denied: VecDeque<Queued>,
    pub pending_bytes: usize,
}

/// Stands in a queue for a call in the table.
#[derive(Clone, Copy, Debug)]
struct Queued {
    serial: u64,
    hash: u64,
}

/// The pending calls that a store keeps apart from the rest of the state.
#[derive(Clone, Copy, Debug, Default)]
pub struct Parked {
    pub count: usize,
    pub bytes: usize,
    /// How many of them have raised a mark, and so bear on other calls.
    pub raising: usize,
    /// None of them expires before this.
    pub first_deadline: Option<u64>,
}

impl Parked {
    pub fn is_empty(&self) -> bool {
        self.count == 0
    }

    pub fn add(&mut self, open: &OpenCall) {
        self.count += 1;
        self.bytes += pending_bytes(open);
        self.raising += usize::from(has_raised_a_mark(open));
        let deadline = open.request().and_then(|request| request.ask.expires_at);
        self.first_deadline = self.first_deadline.into_iter().chain(deadline).min();
    }

    pub fn remove(&mut self, open: &OpenCall) {
        self.count = self.count.saturating_sub(1);
        self.bytes = self.bytes.saturating_sub(pending_bytes(open));
        self.raising = self.raising.saturating_sub(has_raised_a_mark(open).into());
        if self.is_empty() {
            self.first_deadline = None;
        }
    }
}

fn pending_bytes(open: &OpenCall) -> usize {
    open.request().map_or(0, |request| request.bytes)
}

fn has_raised_a_mark(open: &OpenCall) -> bool {
    open.reservation.as_ref().is_some_and(|reservation| !reservation.raised.is_empty())
}

impl Calls {
    fn hash(&self, agent: &str, id: &str) -> u64 {
        self.hasher.hash_one((agent, id))
    }

    pub fn get(&self, agent: &str, id: &str) -> Option<&OpenCall> {
        let (_, open) = self.table.find(self.hash(agent, id), |(_, open)| open.id == id && open.agent == agent)?;
        Some(open)
    }

    pub fn take(&mut self, agent: &str, id: &str) -> Option<Box<OpenCall>> {
        self.remove(self.hash(agent, id), &|open| open.id == id && open.agent == agent)
    }

    pub fn put(&mut self, open: Box<OpenCall>) {
        let queued = Queued { serial: open.serial, hash: self.hash(&open.agent, &open.id) };
        self.pending_bytes = self.pending_bytes.saturating_add(pending_bytes(&open));
        let queue = self.queue_of(&open);
        if queue.back().is_none_or(|last| last.serial < queued.serial) {
            queue.push_back(queued);
        } else {
            queue.insert(place_in(queue, queued.serial), queued);
        }
        self.table.insert_unique(queued.hash, (queued.hash, open), |(hash, _)| *hash);
    }

    /// Takes out the oldest call of a kind that is over its cap. The newest request stays, however large.
    pub fn take_overflow(&mut self, parked: Parked) -> Option<Box<OpenCall>> {
        let is_heavy = self.pending_bytes.saturating_add(parked.bytes) > MAX_PENDING_BYTES && self.pending.len() > 1;
        let oldest = if is_heavy || self.pending.len() + parked.count > MAX_PENDING {
            self.pending.front()
        } else if self.running.len() > MAX_RUNNING {
            self.running.front()
        } else if self.denied.len() > MAX_DENIED {
            self.denied.front()
        } else {
            None
        };
        let Queued { serial, hash } = *oldest?;
        self.remove(hash, &|open| open.serial == serial)
    }

    /// Takes out the pending call that has waited longest.
    pub fn take_oldest_pending(&mut self) -> Option<Box<OpenCall>> {
        let Queued { serial, hash } = *self.pending.front()?;
        self.remove(hash, &|open| open.serial == serial)
    }

    fn remove(&mut self, hash: u64, is_it: &dyn Fn(&OpenCall) -> bool) -> Option<Box<OpenCall>> {
        let ((_, open), _) = self.table.find_entry(hash, |(_, open)| is_it(open)).ok()?.remove();
        self.pending_bytes = self.pending_bytes.saturating_sub(pending_bytes(&open));
        let queue = self.queue_of(&open);
        // It is nearly always the newest, which has its result, or the oldest, which makes way.
        if queue.back().is_some_and(|last| last.serial == open.serial) {
            queue.pop_back();
        } else if queue.front().is_some_and(|first| first.serial == open.serial) {
            queue.pop_front();
        } else {
            queue.remove(place_in(queue, open.serial));
        }
        Some(open)
    }

    fn queue_of(&mut self, open: &OpenCall) -> &mut VecDeque<Queued> {
        match open.phase {
            Phase::Pending(_) => &mut self.pending,
            Phase::Allowed | Phase::Started => &mut self.running,
            Phase::Denied(_) => &mut self.denied,
        }
    }

    fn look_up(&self, queued: &Queued) -> Option<&OpenCall> {
        let (_, open) = self.table.find(queued.hash, |(_, open)| open.serial == queued.serial)?;
        Some(open)
    }

    /// The pending calls, then the running, then the denied, each oldest first.
    pub fn all(&self) -> Vec<&OpenCall> {
        self.list(&[&self.pending, &self.running, &self.denied])
    }

    pub fn pending(&self) -> Vec<&OpenCall> {
        self.list(&[&self.pending])
    }

    /// The call that waits under this token. It is most often the newest.
    pub fn find_request(&self, token: &str) -> Option<&OpenCall> {
        self.pending.iter().rev().filter_map(|queued| self.look_up(queued)).find(|open| open.token() == Some(token))
    }

    fn list(&self, queues: &[&VecDeque<Queued>]) -> Vec<&OpenCall> {
        let mut calls = Vec::new();
        for queued in queues.iter().copied().flatten() {
            calls.extend(self.look_up(queued));
        }
        calls
    }

    /// Puts the deadline of each request that has one in the past.
    pub fn expire_timed(&mut self) {
        for open in self.iter_mut() {
            if let Phase::Pending(request) = &mut open.phase
                && let Some(deadline) = &mut request.ask.expires_at
            {
                *deadline = 0;
            }
        }
    }

    /// Every call, in no order. Neither its names nor the kind of its phase may be changed.
    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut OpenCall> {
        self.table.iter_mut().map(|(_, open)| &mut **open)
    }
}

fn place_in(queue: &VecDeque<Queued>, serial: u64) -> usize {
    queue.partition_point(|queued| queued.serial < serial)
}

impl Serialize for Calls {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.all())
    }
}

impl<'de> Deserialize<'de> for Calls {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let mut calls = Self::default();
        for open in Vec::deserialize(deserializer)? {
            calls.put(open);
        }
        Ok(calls)
    }
}
