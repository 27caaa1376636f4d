//! Brings a session the shared counters that it touches, and takes back those that it has changed.

use toolgate_protocol::json::MAX_SAFE_INTEGER;
use toolgate_protocol::{Error, SharedRecord, WantedRecords};

use super::host::Host;
use crate::fleet::read_record;
use crate::json::json;
use crate::session::Session;
use crate::sort::sort_and_dedup;

/// The names of the counters that have been read from the store, and of those among them that are locked.
#[derive(Default)]
pub struct Brought {
    read: Vec<String>,
    locked: Vec<String>,
}

impl Brought {
    pub fn holds_locks(&self) -> bool {
        !self.locked.is_empty()
    }

    /// The counters that a session has read and that are not here, and those that it has changed without their locks.
    pub fn lacking_for(&self, session: &mut Session) -> Option<WantedRecords> {
        let stored = session.stored_counters()?;
        let mut wanted = WantedRecords::default();
        wanted.lock.extend(stored.changed.keys().filter(|name| !self.locked.contains(name)).cloned());
        wanted.names.extend(stored.names_read().into_iter().filter(|name| !self.read.contains(name)));
        wanted.names.extend_from_slice(&wanted.lock);
        sort_and_dedup(&mut wanted.lock);
        sort_and_dedup(&mut wanted.names);
        (!wanted.names.is_empty()).then_some(wanted)
    }

    pub async fn bring(&mut self, wanted: WantedRecords, host: &Host, session: &mut Session) -> Result<(), Error> {
        let values = host.read_records(wanted.clone()).await?;
        if let Some(stored) = session.stored_counters() {
            for (name, value) in wanted.names.iter().zip(values) {
                stored.meters.put(name.clone(), read_record(name, value.as_deref())?);
            }
        }
        self.read.extend(wanted.names);
        self.locked.extend(wanted.lock);
        Ok(())
    }

    /// A counter with a window is of no use once all that is in it has stopped counting.
    pub fn changed_in(session: &mut Session) -> Vec<SharedRecord> {
        let Some(stored) = session.stored_counters() else { return Vec::new() };
        let mut records = Vec::new();
        for (name, window) in stored.changed.in_order() {
            let Some(meter) = stored.meters.get(name) else { continue };
            let mut record = SharedRecord::new(name, json(meter));
            record.expires_at = window.map(|window| window.end_for(meter.latest().unwrap_or(0)).min(MAX_SAFE_INTEGER));
            records.push(record);
        }
        records
    }
}
