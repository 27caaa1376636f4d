//! The sessions of a store, as a replay's input or as what a log is verified against.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use anyhow::{Context, Result, anyhow};
use toolgate::Fleet;
use toolgate::store::Store;

use crate::server::place::Place;
use crate::traces::Reader;

pub struct StoredLogs {
    store: Arc<dyn Store>,
    /// By session: the hash of its last line, and how many lines it had then.
    heads: BTreeMap<String, (String, u64)>,
}

impl StoredLogs {
    /// Those of these sessions, or of all if none is named.
    pub fn open(place: &Place, named: &[String]) -> Result<Self> {
        let store = place.open_read_only().map_err(unreadable)?;
        let ids = if named.is_empty() { store.sessions().map_err(unreadable)? } else { named.into() };
        let mut heads = BTreeMap::new();
        for id in ids {
            let session = store.session(&id).map_err(unreadable)?;
            let session = session.with_context(|| format!("The store has no session `{id}`."))?;
            heads.insert(id, (session.head, session.seq));
        }
        Ok(Self { store, heads })
    }

    pub fn heads(&self) -> impl Iterator<Item = (String, String)> {
        self.heads.iter().map(|(id, (hash, _))| (id.clone(), hash.clone()))
    }

    pub fn add_policies(&self, reader: &Reader<'_>) -> Result<()> {
        let records = Fleet::new(self.store.clone())?.policies().map_err(unreadable)?;
        records.into_iter().try_for_each(|record| reader.add_policy(record))
    }

    pub fn feed(&self, reader: &Reader<'_>) -> Result<()> {
        for (id, (_, length)) in &self.heads {
            let name = format!("session {id}");
            // A session that is still running may have moved on since its head was read.
            for line in self.store.log(id).map_err(unreadable)?.into_iter().take(*length as usize) {
                reader.feed_line(&name, line)?;
            }
        }
        Ok(())
    }
}

fn unreadable(error: impl fmt::Display) -> anyhow::Error {
    anyhow!("The store cannot be read: {error}")
}
