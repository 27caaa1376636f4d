use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::Mutex;
use std::time::Duration;

use toolgate_protocol::json::Object;
use toolgate_protocol::{Change, FLEET_RECORD, RequestRow, SharedRecord, WantedRecords, WantedRequests};

use super::parts::{FoundRequests, change_of, whole_snapshot};
use super::{
    LockedSession, PartReader, PendingFilter, QueueQuery, QueueState, RecordStep, SessionRecord, Step, StepInParts,
    Store, StoreError, StoreInParts, StoredPending, check_some_labels, has_labels, millis,
};
use crate::system::{lock, now};

/// A store that lasts as long as its process.
#[derive(Debug, Default)]
pub struct MemoryStore(Mutex<Contents>);

#[derive(Debug, Default)]
struct Contents {
    sessions: BTreeMap<String, Entry>,
    records: BTreeMap<String, SharedRecord>,
}

#[derive(Debug, Default)]
struct Entry {
    head: String,
    labels: Object,
    log: Vec<String>,
    /// The place and hash of the log's last line.
    last: (u64, String),
    updated_at: u64,
    rows: BTreeMap<u64, RequestRow>,
}

impl Entry {
    /// The rows that are the only place where their requests are kept, each with its state.
    fn parked(&self) -> impl Iterator<Item = (&String, &RequestRow)> {
        self.rows.values().filter_map(|row| Some((row.state.as_ref()?, row)))
    }

    fn snapshot(&self) -> String {
        let rows: Vec<_> = self.parked().map(|(state, row)| format!("[{state},{}]", row.body)).collect();
        whole_snapshot(self.head.clone(), &rows.join(","))
    }
}

impl Contents {
    fn write(&mut self, id: &str, change: Change) {
        let entry = self.sessions.entry(id.into()).or_default();
        entry.head = change.head;
        entry.labels = change.labels;
        entry.updated_at = now();
        for logged in change.entries {
            entry.log.push(logged.line);
            entry.last = (logged.seq, logged.hash);
        }
        entry.rows.retain(|place, _| !change.clear && !change.delete.contains(place));
        entry.rows.extend(change.put.into_iter().map(|row| (row.place, row)));
        self.put(change.records);
    }

    fn put(&mut self, records: Vec<SharedRecord>) {
        self.records.extend(records.into_iter().map(|record| (record.name.clone(), record)));
    }

    fn value(&self, name: &str) -> Option<String> {
        self.records.get(name).map(|record| record.value.clone())
    }

    fn list(&self, state: QueueState) -> Result<Vec<StoredPending>, StoreError> {
        let (mut all, now) = (Vec::new(), now());
        for (id, entry) in &self.sessions {
            for row in entry.rows.values().filter(|row| QueueState::of(row.approved, row.expires_at, now) == state) {
                let pending = serde_json::from_str(&row.body)?;
                all.push(StoredPending { session: id.clone(), labels: entry.labels.clone(), pending });
            }
        }
        Ok(all)
    }
}

impl Store for MemoryStore {
    fn transact(&self, id: &str, step: &mut Step<'_>) -> Result<(), StoreError> {
        let mut contents = lock(&self.0);
        if let Some(commit) = step(contents.sessions.get(id).map(Entry::snapshot), None) {
            contents.write(id, change_of(commit)?);
        }
        Ok(())
    }

    fn session(&self, id: &str) -> Result<Option<SessionRecord>, StoreError> {
        Ok(lock(&self.0).sessions.get(id).map(|entry| SessionRecord {
            snapshot: entry.snapshot(),
            labels: entry.labels.clone(),
            seq: entry.last.0,
            head: entry.last.1.clone(),
            updated_at: entry.updated_at,
        }))
    }

    fn sessions(&self) -> Result<Vec<String>, StoreError> {
        let contents = lock(&self.0);
        let mut entries: Vec<_> = contents.sessions.iter().collect();
        entries.sort_by_key(|(_, entry)| Reverse(entry.updated_at));
        Ok(entries.into_iter().map(|(id, _)| id.clone()).collect())
    }

    fn log(&self, id: &str) -> Result<Vec<String>, StoreError> {
        Ok(lock(&self.0).sessions.get(id).map_or_else(Vec::new, |entry| entry.log.clone()))
    }

    fn pending(&self, filter: &PendingFilter) -> Result<Vec<StoredPending>, StoreError> {
        Ok(filter.select(lock(&self.0).list(QueueState::Waiting)?))
    }

    fn queue(&self, query: &QueueQuery) -> Result<Vec<StoredPending>, StoreError> {
        Ok(query.select(lock(&self.0).list(query.state)?))
    }

    fn prune(&self, idle: Duration) -> Result<u64, StoreError> {
        let now = now();
        let cutoff = now as i64 - millis(idle);
        let mut contents = lock(&self.0);
        contents.records.retain(|_, record| record.expires_at.is_none_or(|end| end > now));
        Ok(contents.sessions.extract_if(.., |_, entry| entry.updated_at as i64 <= cutoff).count() as u64)
    }

    fn delete(&self, labels: &Object) -> Result<u64, StoreError> {
        check_some_labels(labels)?;
        Ok(lock(&self.0).sessions.extract_if(.., |_, entry| has_labels(&entry.labels, labels)).count() as u64)
    }

    fn in_parts(&self) -> Option<&dyn StoreInParts> {
        Some(self)
    }
}

impl StoreInParts for MemoryStore {
    fn transact_in_parts(&self, id: &str, step: &mut StepInParts<'_>) -> Result<(), StoreError> {
        let mut contents = lock(&self.0);
        let entry = contents.sessions.get(id);
        let head = entry.map(|entry| entry.head.clone());
        let reader = &mut Reader { contents: &contents, entry };
        if let Some(change) = step(LockedSession { head, now: None, fleet: contents.value(FLEET_RECORD), reader }) {
            contents.write(id, change);
        }
        Ok(())
    }

    fn records(&self, names: &[String]) -> Result<Vec<Option<String>>, StoreError> {
        let contents = lock(&self.0);
        Ok(names.iter().map(|name| contents.value(name)).collect())
    }

    fn records_under(&self, prefix: &str) -> Result<Vec<SharedRecord>, StoreError> {
        Ok(lock(&self.0).records.values().filter(|record| record.name.starts_with(prefix)).cloned().collect())
    }

    fn change_record(&self, name: &str, step: &mut RecordStep<'_>) -> Result<(), StoreError> {
        let mut contents = lock(&self.0);
        let records = step(contents.value(name));
        contents.put(records);
        Ok(())
    }
}

struct Reader<'a> {
    contents: &'a Contents,
    entry: Option<&'a Entry>,
}

impl PartReader for Reader<'_> {
    fn requests(&mut self, wanted: &WantedRequests) -> Result<FoundRequests, StoreError> {
        let mut found = Vec::new();
        for (index, (state, row)) in self.entry.iter().flat_map(|entry| entry.parked()).enumerate() {
            if index < wanted.oldest as usize || row.keys.iter().any(|key| wanted.keys.contains(key)) {
                found.push((state.clone(), row.body.clone()));
            }
        }
        Ok(found)
    }

    fn records(&mut self, wanted: &WantedRecords) -> Result<Vec<Option<String>>, StoreError> {
        Ok(wanted.names.iter().map(|name| self.contents.value(name)).collect())
    }
}
