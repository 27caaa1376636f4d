//! The calls that have arrived and have no result yet.

use std::collections::VecDeque;
use std::hash::BuildHasher;

use hashbrown::{DefaultHashBuilder, HashTable};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::value::RawValue;
use toolgate_protocol::{Call, Decision, Pending, Risk};

use super::hold::Hold;
use crate::decide::Shown;
use crate::digest::{Digest, Hasher};

/// How many pending, running and denied calls are kept. Past that the oldest of a kind is dropped.
const CAPS: [usize; 3] = [256, 1024, 256];
/// Pending requests keep their arguments, for the approver to see.
const MOST_PENDING_BYTES: usize = 24 << 20;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Open {
    pub serial: u64,
    pub agent: String,
    pub id: String,
    /// Of its server, tool, working directory and arguments.
    pub fingerprint: Digest,
    pub sends: u32,
    pub phase: Phase,
    pub approval: Option<Approval>,
    pub hold: Option<Hold>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Phase {
    Pending(Box<Request>),
    Allowed,
    /// It has been claimed.
    Started,
    /// Until the agent's `epoch` moves on. With a `standing` answer, a resend gets that and is not judged again.
    Denied {
        epoch: u64,
        standing: Option<Box<Decision>>,
    },
}

/// An ask that waits for its answer.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Request {
    pub at: u64,
    #[serde(deserialize_with = "afresh")]
    pub call: Call,
    pub ask: Decision,
    pub shown: Vec<Shown>,
    /// The size of the call as JSON.
    pub bytes: usize,
}

/// What approvers have lifted for one call.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Approval {
    pub lifted: Vec<u64>,
    pub risk: Risk,
    /// The role that it was last approved in. Whatever else it comes to ask about needs that role too.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub role: Option<String>,
}

/// Arguments lie deeper in a snapshot than in their event, which may already be at the limit of nesting.
fn afresh<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Call, D::Error> {
    serde_json::from_str(Box::<RawValue>::deserialize(deserializer)?.get()).map_err(serde::de::Error::custom)
}

pub fn fingerprint(call: &Call) -> Digest {
    let mut hasher = Hasher::default();
    hasher.optional(call.server.as_deref()).text(&call.tool).optional(call.cwd.as_deref()).object(&call.args).finish()
}

impl Request {
    pub fn has_expired(&self, now: u64) -> bool {
        self.ask.expires_at.is_some_and(|deadline| now > deadline)
    }
}

impl Open {
    pub fn new(serial: u64, agent: &str, call: &Call, fingerprint: Digest) -> Self {
        let (agent, id) = (agent.into(), call.id.clone());
        Self { serial, agent, id, fingerprint, sends: 1, phase: Phase::Allowed, approval: None, hold: None }
    }

    fn name(&self) -> (&str, &str) {
        (&self.agent, &self.id)
    }

    pub fn request(&self) -> Option<&Request> {
        if let Phase::Pending(request) = &self.phase { Some(request) } else { None }
    }

    pub fn as_pending(&self, now: u64) -> Option<Pending> {
        let Request { at, call, ask, .. } = self.request().filter(|request| !request.has_expired(now))?;
        Some(Pending {
            request: ask.request.clone()?,
            agent: self.agent.clone(),
            at: *at,
            call: call.clone(),
            ask: ask.clone(),
        })
    }
}

/// Kept on three shelves, each oldest first, so that a flood of one kind cannot push out another.
#[derive(Clone, Debug, Default)]
pub struct Calls {
    /// By agent and id.
    table: HashTable<Box<Open>>,
    hasher: DefaultHashBuilder,
    shelves: [VecDeque<Ticket>; 3],
    pending_bytes: usize,
}

/// Stands on a shelf for a call in the table.
#[derive(Clone, Copy, Debug)]
struct Ticket {
    serial: u64,
    hash: u64,
}

impl Calls {
    pub fn get(&self, agent: &str, id: &str) -> Option<&Open> {
        self.table.find(self.hasher.hash_one((agent, id)), |open| open.name() == (agent, id)).map(Box::as_ref)
    }

    pub fn take(&mut self, agent: &str, id: &str) -> Option<Box<Open>> {
        self.remove(self.hasher.hash_one((agent, id)), &|open| open.name() == (agent, id))
    }

    pub fn put(&mut self, open: Box<Open>) {
        let ticket = Ticket { serial: open.serial, hash: self.hasher.hash_one(open.name()) };
        self.pending_bytes = self.pending_bytes.saturating_add(open.request().map_or(0, |request| request.bytes));
        let (shelf, place) = self.place(&open);
        shelf.insert(place, ticket);
        self.table.insert_unique(ticket.hash, open, |open| self.hasher.hash_one(open.name()));
    }

    /// Takes out the oldest call of a kind that is over its cap.
    pub fn overflow(&mut self) -> Option<Box<Open>> {
        let caps = [if self.pending_bytes > MOST_PENDING_BYTES { 1 } else { CAPS[0] }, CAPS[1], CAPS[2]];
        let oldest = *self.shelves.iter().zip(caps).find(|(shelf, cap)| shelf.len() > *cap)?.0.front()?;
        self.remove(oldest.hash, &|open| open.serial == oldest.serial)
    }

    fn remove(&mut self, hash: u64, is_it: &dyn Fn(&Open) -> bool) -> Option<Box<Open>> {
        let (open, _) = self.table.find_entry(hash, |open| is_it(open)).ok()?.remove();
        self.pending_bytes = self.pending_bytes.saturating_sub(open.request().map_or(0, |request| request.bytes));
        let (shelf, place) = self.place(&open);
        shelf.remove(place);
        Some(open)
    }

    /// A call's shelf, and where on that it belongs. That is nearly always at one end.
    fn place(&mut self, open: &Open) -> (&mut VecDeque<Ticket>, usize) {
        let [pending, running, denied] = &mut self.shelves;
        let shelf = match open.phase {
            Phase::Pending(_) => pending,
            Phase::Allowed | Phase::Started => running,
            Phase::Denied { .. } => denied,
        };
        let is_older = |ticket: &Ticket| ticket.serial < open.serial;
        let place = match shelf.front().zip(shelf.back()) {
            Some((_, last)) if is_older(last) => shelf.len(),
            Some((first, _)) if is_older(first) => shelf.partition_point(is_older),
            _ => 0,
        };
        (shelf, place)
    }

    fn redeem(&self, ticket: &Ticket) -> Option<&Open> {
        self.table.find(ticket.hash, |open| open.serial == ticket.serial).map(Box::as_ref)
    }

    pub fn iter(&self) -> impl Iterator<Item = &Open> {
        self.shelves.iter().flatten().filter_map(|ticket| self.redeem(ticket))
    }

    pub fn pending(&self) -> impl Iterator<Item = &Open> {
        self.shelves[0].iter().filter_map(|ticket| self.redeem(ticket))
    }

    /// Puts the deadline of each request that has one in the past.
    pub fn expire_timed(&mut self) {
        for open in &mut self.table {
            if let Phase::Pending(request) = &mut open.phase
                && let Some(deadline) = &mut request.ask.expires_at
            {
                *deadline = 0;
            }
        }
    }

    /// What the calls that were let run and have not ended hold.
    pub fn holds(&self) -> impl Iterator<Item = &Hold> {
        self.iter().filter_map(|open| open.hold.as_ref())
    }
}

impl Serialize for Calls {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.iter())
    }
}

impl<'de> Deserialize<'de> for Calls {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let mut calls = Self::default();
        Vec::deserialize(deserializer)?.into_iter().for_each(|open| calls.put(open));
        Ok(calls)
    }
}
