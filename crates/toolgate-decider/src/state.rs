//! All that events have changed in a session, as data. `format` says how it is stored.

mod agents;
mod calls;
mod claims;
mod clock;
mod debt;
mod ended;
mod format;
mod grants;
mod history;
mod keys;
mod lineage;
mod marks;
mod meters;
mod open_call;
mod reservation;
mod shared;
mod spent;
mod table;

use toolgate_protocol::PolicySource;

pub use self::agents::{Agent, Agents, OwnProfile, Stop};
pub use self::calls::{Calls, MAX_PENDING, MAX_PENDING_BYTES, Parked};
pub use self::claims::OldClaims;
use self::clock::Setback;
pub use self::debt::Debt;
pub use self::ended::{EndedRequest, EndedRequests};
pub use self::format::{FORMAT, ParkedCall, REVISION};
pub use self::grants::{Grant, Grants};
pub use self::history::{Entry, History, Outcome, Streak};
use self::keys::{Keys, OldKeys};
pub use self::lineage::Lineage;
pub use self::marks::{Flag, Touched};
pub use self::meters::{Charge, Meter, is_shared};
pub use self::open_call::{Approval, Concern, Denial, OpenCall, PendingRequest, Phase, fingerprint, untimed, weight};
pub use self::reservation::Reservation;
pub use self::shared::{SharedCounters, StoredCounters};
pub use self::spent::Spent;
pub use self::table::Table;
use crate::digest::Digest;

/// With the context, this is a snapshot.
#[derive(Clone, Debug, Default)]
pub struct SessionState {
    /// The latest time that any event stated.
    pub now: u64,
    /// The first time that any event stated.
    pub began: Option<u64>,
    pub setback: Option<Setback>,
    /// Counts calls and requests, to name and order them.
    pub serial: u64,
    pub agents: Agents,
    pub calls: Calls,
    /// The pending calls that a store keeps apart, and that are not among `calls` now.
    pub parked: Parked,
    pub old_claims: OldClaims,
    pub ended: EndedRequests,
    pub grants: Grants,
    keys: Keys,
    old_keys: OldKeys,
    /// The folders that `workspace` events have added.
    pub checkouts: Vec<String>,
    /// The policy that an event put in place of the host's.
    pub replacement: Option<PolicySource>,
    /// The authored digest of the host's policy that `replacement` stands in for.
    pub replaced: Option<Digest>,
    /// In a store: the policy that a host last brought.
    pub host_policy: Option<HostPolicy>,
    pub shared: SharedCounters,
    pub log: LogHead,
    /// How many of the changes in `session::migrate` it has been through, or never needed.
    pub revision: u32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct HostPolicy {
    pub digest: Digest,
    /// That of what its authors wrote.
    pub authored: Digest,
}

/// The end of a session's chain in the audit log.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct LogHead {
    pub seq: u64,
    pub hash: Digest,
}

impl SessionState {
    pub fn new() -> Self {
        Self { revision: REVISION, ..Self::default() }
    }

    pub fn next_serial(&mut self) -> u64 {
        self.serial = self.serial.saturating_add(1);
        self.serial
    }
}
