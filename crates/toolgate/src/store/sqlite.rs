//! The SQLite store.

mod connect;
mod read_only;
mod records;
mod rows;
mod upkeep;

use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::Duration;

use rusqlite::Connection;
use rusqlite::TransactionBehavior::Immediate;
use rusqlite::config::DbConfig;
use toolgate_protocol::json::Object;
use toolgate_protocol::{FLEET_RECORD, SharedRecord, WantedRecords, WantedRequests};

use self::connect::connect;
use super::parts::{FoundRequests, change_of};
use super::{
    LockedSession, PartReader, PendingFilter, QueueQuery, QueueState, RecordStep, SessionRecord, Step, StepInParts,
    Store, StoreError, StoreInParts, StoredPending, check_some_labels, has_labels, millis,
};
use crate::system::{lock, now};

/// A write-ahead log up to this size costs the next process less to read than this one to fold in.
const KEPT_LOG_BYTES: u64 = 256 << 10;

/// A store in one file, which any number of processes on a machine may share.
#[derive(Debug)]
pub struct SqliteStore {
    connection: Mutex<Connection>,
    path: PathBuf,
}

impl SqliteStore {
    /// Opens the file. If it or its folder is new, it is created for its owner alone. An earlier release's
    /// file is upgraded.
    ///
    /// # Errors
    /// [`Error::Store`](crate::Error::Store) if it cannot be opened, or is a later release's.
    pub fn open(path: impl AsRef<Path>) -> crate::Result<Self> {
        Self::open_with(path.as_ref(), connect)
    }

    /// Opens a store that is there already, and never changes it. The file may be read-only, and an earlier release's
    /// is read as it is. Each method that writes fails.
    ///
    /// A file that this process may not write, and that no other has open, is read without locks. Open it again
    /// to see what has been written since.
    ///
    /// # Errors
    /// As for [`open`](Self::open), and if there is no such file or it holds no store.
    pub fn open_read_only(path: impl AsRef<Path>) -> crate::Result<Self> {
        Self::open_with(path.as_ref(), read_only::connect)
    }

    fn open_with(path: &Path, connect: fn(&Path) -> Result<Connection, StoreError>) -> crate::Result<Self> {
        let open = || -> Result<Self, StoreError> {
            // An absolute path is never taken for `:memory:` or a URI.
            let path = std::path::absolute(path)?;
            Ok(Self { connection: Mutex::new(connect(&path)?), path })
        };
        open().map_err(|error| crate::Error::Store(format!("{}: {error}", path.display()).into()))
    }

    /// Commits without waiting for the disk. A process that is killed still loses nothing, but a
    /// power cut may lose the latest events.
    ///
    /// # Errors
    /// [`Error::Store`](crate::Error::Store) if SQLite refuses.
    pub fn without_sync(self) -> crate::Result<Self> {
        let relaxed = lock(&self.connection).pragma_update(None, "synchronous", "NORMAL");
        relaxed.map_err(|error| crate::Error::Store(error.into()))?;
        Ok(self)
    }

    /// Whether SQLite finds the file damaged, or to be no database. It reads all of it.
    #[doc(hidden)]
    pub fn is_corrupt(path: &Path) -> bool {
        upkeep::is_corrupt(path)
    }

    /// Gives the room that pruning has left back to the file system.
    #[doc(hidden)]
    pub fn shrink(&self) -> Result<(), StoreError> {
        Ok(upkeep::shrink(&mut lock(&self.connection))?)
    }

    fn beside(&self, suffix: &str) -> PathBuf {
        [self.path.as_os_str(), suffix.as_ref()].join("".as_ref()).into()
    }
}

impl Store for SqliteStore {
    fn transact(&self, id: &str, step: &mut Step<'_>) -> Result<(), StoreError> {
        let mut connection = lock(&self.connection);
        let transaction = connection.transaction_with_behavior(Immediate)?;
        let before = rows::read_whole(&transaction, id)?.map(|session| session.snapshot);
        if let Some(commit) = step(before, None) {
            rows::write_change(&transaction, id, &change_of(commit)?)?;
        }
        Ok(transaction.commit()?)
    }

    fn session(&self, id: &str) -> Result<Option<SessionRecord>, StoreError> {
        rows::read_whole(&lock(&self.connection), id)
    }

    fn labels(&self, id: &str) -> Result<Option<Object>, StoreError> {
        let connection = lock(&self.connection);
        let mut query = connection.prepare_cached("SELECT labels FROM sessions WHERE id = ?")?;
        let mut rows = query.query([id])?;
        let Some(row) = rows.next()? else { return Ok(None) };
        Ok(Some(serde_json::from_str(row.get_ref(0)?.as_str()?)?))
    }

    fn sessions(&self) -> Result<Vec<String>, StoreError> {
        let connection = lock(&self.connection);
        let mut query = connection.prepare("SELECT id FROM sessions ORDER BY updated_at DESC, id")?;
        Ok(query.query_map([], |row| row.get(0))?.collect::<Result<_, _>>()?)
    }

    fn log(&self, id: &str) -> Result<Vec<String>, StoreError> {
        let connection = lock(&self.connection);
        let mut query = connection.prepare("SELECT line FROM log WHERE session = ? ORDER BY seq")?;
        Ok(query.query_map([id], |row| row.get(0))?.collect::<Result<_, _>>()?)
    }

    fn pending(&self, filter: &PendingFilter) -> Result<Vec<StoredPending>, StoreError> {
        Ok(filter.select(rows::list(&lock(&self.connection), QueueState::Waiting, filter.request.as_deref())?))
    }

    fn queue(&self, query: &QueueQuery) -> Result<Vec<StoredPending>, StoreError> {
        Ok(query.select(rows::list(&lock(&self.connection), query.state, query.request.as_deref())?))
    }

    fn prune(&self, idle: Duration) -> Result<u64, StoreError> {
        let now = now() as i64;
        let delete = |connection: &Connection| {
            let pruned = connection.execute("DELETE FROM sessions WHERE updated_at <= ?", [now - millis(idle)])?;
            connection.execute("DELETE FROM records WHERE expires_at <= ?", [now])?;
            Ok(pruned)
        };
        Ok(upkeep::even_on_a_full_disk(&mut lock(&self.connection), delete)? as u64)
    }

    fn delete(&self, labels: &Object) -> Result<u64, StoreError> {
        check_some_labels(labels)?;
        let mut connection = lock(&self.connection);
        let transaction = connection.transaction_with_behavior(Immediate)?;
        let sessions: Vec<(String, String)> = transaction
            .prepare("SELECT id, labels FROM sessions")?
            .query_map([], |row| row.try_into())?
            .collect::<Result<_, _>>()?;
        let mut deleted = 0;
        for (id, own) in sessions {
            if has_labels(&serde_json::from_str(&own)?, labels) {
                deleted += transaction.execute("DELETE FROM sessions WHERE id = ?", [id])?;
            }
        }
        transaction.commit()?;
        Ok(deleted as u64)
    }

    fn files(&self) -> Vec<PathBuf> {
        ["", "-wal", "-shm", "-journal"].map(|suffix| self.beside(suffix)).into()
    }

    fn in_parts(&self) -> Option<&dyn StoreInParts> {
        Some(self)
    }
}

impl StoreInParts for SqliteStore {
    fn transact_in_parts(&self, id: &str, step: &mut StepInParts<'_>) -> Result<(), StoreError> {
        let mut connection = lock(&self.connection);
        let transaction = connection.transaction_with_behavior(Immediate)?;
        let head = rows::read_head(&transaction, id)?;
        let fleet = records::read(&transaction, FLEET_RECORD)?;
        let reader = &mut Reader { connection: &transaction, id };
        if let Some(change) = step(LockedSession { head, now: None, fleet, reader }) {
            rows::write_change(&transaction, id, &change)?;
            records::write(&transaction, &change.records)?;
        }
        Ok(transaction.commit()?)
    }

    fn records(&self, names: &[String]) -> Result<Vec<Option<String>>, StoreError> {
        records::read_each(&lock(&self.connection), names)
    }

    fn records_under(&self, prefix: &str) -> Result<Vec<SharedRecord>, StoreError> {
        records::read_under(&lock(&self.connection), prefix)
    }

    fn change_record(&self, name: &str, step: &mut RecordStep<'_>) -> Result<(), StoreError> {
        let mut connection = lock(&self.connection);
        let transaction = connection.transaction_with_behavior(Immediate)?;
        records::write(&transaction, &step(records::read(&transaction, name)?))?;
        Ok(transaction.commit()?)
    }
}

struct Reader<'a> {
    connection: &'a Connection,
    id: &'a str,
}

impl PartReader for Reader<'_> {
    fn requests(&mut self, wanted: &WantedRequests) -> Result<FoundRequests, StoreError> {
        rows::read_requests(self.connection, self.id, wanted)
    }

    fn records(&mut self, wanted: &WantedRecords) -> Result<Vec<Option<String>>, StoreError> {
        records::read_each(self.connection, &wanted.names)
    }
}

/// A hook is a process for one event, and would spend most of its time on SQLite's closing syncs.
impl Drop for SqliteStore {
    fn drop(&mut self) {
        let small = self.beside("-wal").metadata().is_ok_and(|log| log.len() <= KEPT_LOG_BYTES);
        let _ = lock(&self.connection).set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, small);
    }
}
