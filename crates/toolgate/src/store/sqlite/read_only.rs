//! Opens the file so that nothing in it changes, whichever version of the schema it has.

use std::fmt::Write;
use std::path::Path;

use rusqlite::{Connection, ErrorCode, MAIN_DB, OpenFlags};

use super::connect::{version, wait_for_turn};
use crate::store::StoreError;

// An earlier schema is shown as the latest through views. Those are in memory, and come before the file's tables.
const REQUESTS_OF_VERSION_1: &str = "
    CREATE TEMP VIEW requests AS
    SELECT sessions.id AS session, key AS place, value ->> '$.request' AS request,
      value ->> '$.ask.expires_at' AS expires_at, '' AS keys, NULL AS state, value AS body, 0 AS approved
    FROM sessions, json_each(pending);";
const REQUESTS_OF_VERSION_2: &str = "CREATE TEMP VIEW requests AS SELECT *, 0 AS approved FROM main.requests;";
const NO_RECORDS: &str = "CREATE TEMP VIEW records AS SELECT '' AS name, '' AS value WHERE false;";

pub fn connect(path: &Path) -> Result<Connection, StoreError> {
    // SQLite's own words for a missing file do not say that it is missing.
    let connection = open(&path.canonicalize()?)?;
    let has_sessions = connection.column_exists(None, "sessions", "snapshot")?;
    let views = match if has_sessions { version(&connection)? } else { 0 } {
        0 => return Err("it holds no toolgate store".into()),
        1 => [REQUESTS_OF_VERSION_1, NO_RECORDS].concat(),
        2 => [REQUESTS_OF_VERSION_2, NO_RECORDS].concat(),
        _ => String::new(),
    };
    connection.execute_batch(&format!("PRAGMA temp_store = MEMORY; {views} PRAGMA query_only = ON"))?;
    Ok(connection)
}

/// A reader shares locks with the writers through two files beside the store, and makes them if they are missing.
fn open(path: &Path) -> Result<Connection, StoreError> {
    let has_log = Path::new(&[path.as_os_str(), "-wal".as_ref()].join("".as_ref())).exists();
    // The store's owner could not write to files that a mere reader has made.
    if has_log || may_write(path)? {
        let mut connection = Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_ONLY)?;
        connection.busy_handler(Some(wait_for_turn))?;
        match connection.query_row("PRAGMA user_version", [], |_| Ok(())) {
            Ok(()) => return Ok(connection),
            Err(error) if !is_of_unwritable_folder(&error) => return Err(error.into()),
            Err(_) if has_log => return Err("its -wal file cannot be read without its -shm file".into()),
            Err(_) => {}
        }
    }
    // With no log, nobody has it open, and the file is all that there is.
    let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI;
    Ok(Connection::open_with_flags(uri(path)? + "?immutable=1", flags)?)
}

/// SQLite has to be the one to try: closing the file here would drop this process's locks on it.
fn may_write(path: &Path) -> rusqlite::Result<bool> {
    Ok(!Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_WRITE)?.is_readonly(MAIN_DB)?)
}

fn is_of_unwritable_folder(error: &rusqlite::Error) -> bool {
    matches!(error.sqlite_error_code(), Some(ErrorCode::CannotOpen | ErrorCode::ReadOnly))
}

fn uri(path: &Path) -> Result<String, std::fmt::Error> {
    let mut uri = String::from("file:");
    for byte in path.as_os_str().as_encoded_bytes() {
        write!(uri, "%{byte:02x}")?;
    }
    Ok(uri)
}
