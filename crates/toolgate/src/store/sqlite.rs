use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::thread::sleep;
use std::time::{Duration, Instant};

use rusqlite::TransactionBehavior::Immediate;
use rusqlite::config::DbConfig;
use rusqlite::{Connection, ErrorCode, OptionalExtension, params};
use toolgate_protocol::json::Object;
use toolgate_protocol::{Commit, Pending};

use super::{PendingFilter, SessionRecord, Step, Store, StoreError, StoredPending, millis};
use crate::system::{self, lock, now};

/// Agents let a call run when its hook times out, which by default is later than this.
const PATIENCE: Duration = Duration::from_secs(15);
/// SQLite's own waits grow to 100 ms, which starves those who have waited longest.
const PAUSE: Duration = Duration::from_millis(2);
/// A write-ahead log up to this size costs the next process less to read than this one to fold in.
const KEPT_LOG_BYTES: u64 = 256 << 10;

/// A store in one file, which any number of processes on a machine may share.
#[derive(Debug)]
pub struct SqliteStore {
    connection: Mutex<Connection>,
    path: PathBuf,
}

impl SqliteStore {
    /// Opens the file. If it or its folder is new, it is created for its owner alone.
    ///
    /// # Errors
    /// [`Error::Store`](crate::Error::Store) if it cannot be opened, or is not a store of this release.
    pub fn open(path: impl AsRef<Path>) -> crate::Result<Self> {
        let path = path.as_ref();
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
        relaxed.map(|()| self).map_err(|error| crate::Error::Store(error.into()))
    }

    fn beside(&self, suffix: &str) -> PathBuf {
        [self.path.as_os_str(), suffix.as_ref()].join("".as_ref()).into()
    }
}

fn connect(path: &Path) -> Result<Connection, StoreError> {
    // Only a new file is opened here: closing an old one would drop this process's locks on it.
    match system::private(path)?.create_new(true).open(path) {
        Err(error) if error.kind() != ErrorKind::AlreadyExists => return Err(error.into()),
        created => drop(created),
    }
    let mut connection = Connection::open(path)?;
    connection.busy_handler(Some(|tries: i32| {
        sleep(PAUSE);
        PAUSE * tries.unsigned_abs() < PATIENCE
    }))?;
    connection.execute_batch("PRAGMA foreign_keys = ON; PRAGMA synchronous = FULL")?;
    if version(&connection)? == 0 {
        create(&mut connection)?;
    }
    match version(&connection)? {
        1 => Ok(connection),
        other => Err(format!("its schema is version {other}, and this release reads version 1").into()),
    }
}

fn version(connection: &Connection) -> rusqlite::Result<i64> {
    connection.query_row("PRAGMA user_version", [], |row| row.get(0))
}

fn create(connection: &mut Connection) -> rusqlite::Result<()> {
    // Processes that race to change the journal are turned away without the busy handler being asked.
    let start = Instant::now();
    while let Err(error) = connection.pragma_update(None, "journal_mode", "WAL") {
        if error.sqlite_error_code() != Some(ErrorCode::DatabaseBusy) || start.elapsed() > PATIENCE {
            return Err(error);
        }
        sleep(PAUSE);
    }
    let transaction = connection.transaction_with_behavior(Immediate)?;
    if version(&transaction)? == 0 {
        transaction.execute_batch(include_str!("sqlite.sql"))?;
    }
    transaction.commit()
}

impl Store for SqliteStore {
    fn transact(&self, id: &str, step: &mut Step<'_>) -> Result<(), StoreError> {
        let mut connection = lock(&self.connection);
        let transaction = connection.transaction_with_behavior(Immediate)?;
        let before = transaction
            .prepare_cached("SELECT snapshot FROM sessions WHERE id = ?")?
            .query_row([id], |row| row.get(0))
            .optional()?;
        let Some(Commit { snapshot, entry, labels, pending }) = step(before, None) else {
            return Ok(());
        };
        let labels = serde_json::to_string(&labels)?;
        let pending = (!pending.is_empty()).then(|| serde_json::to_string(&pending)).transpose()?;
        let seq = i64::try_from(entry.seq)?;
        transaction
            .prepare_cached(
                "INSERT INTO sessions VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7) ON CONFLICT DO UPDATE
                 SET labels = ?2, pending = ?3, seq = ?4, head = ?5, updated_at = ?6, snapshot = ?7",
            )?
            .execute(params![id, labels, pending, seq, entry.hash, now() as i64, snapshot])?;
        transaction.prepare_cached("INSERT INTO log VALUES (?, ?, ?)")?.execute(params![id, seq, entry.line])?;
        Ok(transaction.commit()?)
    }

    fn session(&self, id: &str) -> Result<Option<SessionRecord>, StoreError> {
        let connection = lock(&self.connection);
        let mut query =
            connection.prepare_cached("SELECT snapshot, labels, seq, head, updated_at FROM sessions WHERE id = ?")?;
        let mut rows = query.query([id])?;
        let Some(row) = rows.next()? else { return Ok(None) };
        Ok(Some(SessionRecord {
            snapshot: row.get(0)?,
            labels: serde_json::from_str(row.get_ref(1)?.as_str()?)?,
            seq: row.get::<_, i64>(2)?.try_into()?,
            head: row.get(3)?,
            updated_at: row.get::<_, i64>(4)?.try_into()?,
        }))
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
        let connection = lock(&self.connection);
        let mut query =
            connection.prepare("SELECT id, labels, pending FROM sessions WHERE pending NOT NULL ORDER BY id")?;
        let (mut rows, mut all) = (query.query([])?, Vec::new());
        while let Some(row) = rows.next()? {
            let labels: Object = serde_json::from_str(row.get_ref(1)?.as_str()?)?;
            for pending in serde_json::from_str::<Vec<Pending>>(row.get_ref(2)?.as_str()?)? {
                all.push(StoredPending { session: row.get(0)?, labels: labels.clone(), pending });
            }
        }
        Ok(filter.select(all, now()))
    }

    fn prune(&self, idle: Duration) -> Result<u64, StoreError> {
        let cutoff = now() as i64 - millis(idle);
        Ok(lock(&self.connection).execute("DELETE FROM sessions WHERE updated_at <= ?", [cutoff])? as u64)
    }

    fn files(&self) -> Vec<PathBuf> {
        ["", "-wal", "-shm", "-journal"].map(|suffix| self.beside(suffix)).into()
    }
}

/// A hook is a process for one event, and would spend most of its time on SQLite's closing syncs.
impl Drop for SqliteStore {
    fn drop(&mut self) {
        let small = self.beside("-wal").metadata().is_ok_and(|log| log.len() <= KEPT_LOG_BYTES);
        let _ = lock(&self.connection).set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, small);
    }
}
