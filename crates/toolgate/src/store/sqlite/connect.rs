//! Opens the file, and brings its schema up to date.

use std::io::ErrorKind;
use std::path::Path;
use std::thread::sleep;
use std::time::{Duration, Instant};

use rusqlite::TransactionBehavior::Immediate;
use rusqlite::{Connection, ErrorCode};

use crate::store::StoreError;
use crate::system;

/// What makes each version of the schema from the one before it.
const MIGRATIONS: [&str; 3] =
    [include_str!("version-1.sql"), include_str!("version-2.sql"), include_str!("version-3.sql")];
/// Agents let a call run when its hook times out, which by default is later than this.
const PATIENCE: Duration = Duration::from_secs(15);
/// SQLite's own waits grow to 100 ms, which starves those who have waited longest.
const PAUSE: Duration = Duration::from_millis(2);

pub fn connect(path: &Path) -> Result<Connection, StoreError> {
    // Only a new file is opened here: closing an old one would drop this process's locks on it.
    match system::private(path)?.create_new(true).open(path) {
        Err(error) if error.kind() != ErrorKind::AlreadyExists => return Err(error.into()),
        created => drop(created),
    }
    let mut connection = Connection::open(path)?;
    connection.busy_handler(Some(wait_for_turn))?;
    connection.execute_batch("PRAGMA foreign_keys = ON; PRAGMA synchronous = FULL")?;
    if !migrations_due(&connection)?.is_empty() {
        use_write_ahead_log(&connection)?;
        migrate(&mut connection)?;
    }
    Ok(connection)
}

pub fn wait_for_turn(tries: i32) -> bool {
    sleep(PAUSE);
    PAUSE * tries.unsigned_abs() < PATIENCE
}

/// The version of the file's schema, if this release can read it. A file with no store has 0.
pub fn version(connection: &Connection) -> Result<usize, StoreError> {
    Ok(MIGRATIONS.len() - migrations_due(connection)?.len())
}

fn migrations_due(connection: &Connection) -> Result<&'static [&'static str], StoreError> {
    let version: i64 = connection.query_row("PRAGMA user_version", [], |row| row.get(0))?;
    let due = usize::try_from(version).ok().and_then(|version| MIGRATIONS.get(version..));
    let latest = MIGRATIONS.len();
    Ok(due.ok_or_else(|| format!("its schema is version {version}, and this release reads up to version {latest}"))?)
}

fn use_write_ahead_log(connection: &Connection) -> rusqlite::Result<()> {
    // Processes that race to change the journal are turned away without the busy handler being asked.
    let start = Instant::now();
    while let Err(error) = connection.pragma_update(None, "journal_mode", "WAL") {
        if error.sqlite_error_code() != Some(ErrorCode::DatabaseBusy) || start.elapsed() > PATIENCE {
            return Err(error);
        }
        sleep(PAUSE);
    }
    Ok(())
}

fn migrate(connection: &mut Connection) -> Result<(), StoreError> {
    let transaction = connection.transaction_with_behavior(Immediate)?;
    // Another process may have been here first.
    for migration in migrations_due(&transaction)? {
        transaction.execute_batch(migration)?;
    }
    Ok(transaction.commit()?)
}
