//! The store that holds the sessions of the hooks and the proxy.

use std::sync::Arc;

use anyhow::Result;
use toolgate::store::{SqliteStore, Store};

use super::places;

/// The agent waits for every commit, so none waits for the disk.
pub fn store() -> Result<Arc<dyn Store>> {
    Ok(Arc::new(SqliteStore::open(places::state()?.join("sessions.db"))?.without_sync()?))
}
