use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::Mutex;
use std::time::Duration;

use toolgate_protocol::{Commit, Pending};

use super::{PendingFilter, SessionRecord, Step, Store, StoreError, StoredPending, millis};
use crate::system::{lock, now};

/// A store that lasts as long as its process.
#[derive(Debug, Default)]
pub struct MemoryStore(Mutex<BTreeMap<String, Entry>>);

#[derive(Debug)]
struct Entry {
    session: SessionRecord,
    pending: Vec<Pending>,
    log: Vec<String>,
}

impl Store for MemoryStore {
    fn transact(&self, id: &str, step: &mut Step<'_>) -> Result<(), StoreError> {
        let mut entries = lock(&self.0);
        let before = entries.get(id).map(|entry| entry.session.snapshot.clone());
        if let Some(Commit { snapshot, entry, labels, pending }) = step(before, None) {
            let mut log = entries.remove(id).map_or_else(Vec::new, |old| old.log);
            log.push(entry.line);
            let session = SessionRecord { snapshot, labels, seq: entry.seq, head: entry.hash, updated_at: now() };
            entries.insert(id.into(), Entry { session, pending, log });
        }
        Ok(())
    }

    fn session(&self, id: &str) -> Result<Option<SessionRecord>, StoreError> {
        Ok(lock(&self.0).get(id).map(|entry| entry.session.clone()))
    }

    fn sessions(&self) -> Result<Vec<String>, StoreError> {
        let entries = lock(&self.0);
        let mut entries: Vec<_> = entries.iter().collect();
        entries.sort_by_key(|(_, entry)| Reverse(entry.session.updated_at));
        Ok(entries.into_iter().map(|(id, _)| id.clone()).collect())
    }

    fn log(&self, id: &str) -> Result<Vec<String>, StoreError> {
        Ok(lock(&self.0).get(id).map_or_else(Vec::new, |entry| entry.log.clone()))
    }

    fn pending(&self, filter: &PendingFilter) -> Result<Vec<StoredPending>, StoreError> {
        let mut all = Vec::new();
        for (id, entry) in lock(&self.0).iter() {
            all.extend(entry.pending.iter().cloned().map(|pending| StoredPending {
                session: id.clone(),
                labels: entry.session.labels.clone(),
                pending,
            }));
        }
        Ok(filter.select(all, now()))
    }

    fn prune(&self, idle: Duration) -> Result<u64, StoreError> {
        let cutoff = now() as i64 - millis(idle);
        let mut entries = lock(&self.0);
        Ok(entries.extract_if(.., |_, entry| entry.session.updated_at as i64 <= cutoff).count() as u64)
    }
}
