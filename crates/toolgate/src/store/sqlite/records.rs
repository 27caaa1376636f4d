//! Reads and writes the records that sessions share. A writer has the whole file, so none needs a lock of its own.

use rusqlite::{Connection, OptionalExtension, params};
use toolgate_protocol::SharedRecord;

use super::rows::time;
use crate::store::StoreError;

pub fn read(connection: &Connection, name: &str) -> Result<Option<String>, StoreError> {
    let mut query = connection.prepare_cached("SELECT value FROM records WHERE name = ?")?;
    Ok(query.query_row([name], |row| row.get(0)).optional()?)
}

pub fn read_each(connection: &Connection, names: &[String]) -> Result<Vec<Option<String>>, StoreError> {
    names.iter().map(|name| read(connection, name)).collect()
}

pub fn read_under(connection: &Connection, prefix: &str) -> Result<Vec<SharedRecord>, StoreError> {
    let mut query = connection.prepare("SELECT name, value FROM records WHERE instr(name, ?) = 1 ORDER BY name")?;
    let records = query.query_map([prefix], |row| Ok(SharedRecord::new(row.get::<_, String>(0)?, row.get(1)?)))?;
    Ok(records.collect::<Result<_, _>>()?)
}

pub fn write(connection: &Connection, records: &[SharedRecord]) -> Result<(), StoreError> {
    for record in records {
        let mut upsert = connection.prepare_cached("INSERT OR REPLACE INTO records VALUES (?, ?, ?)")?;
        upsert.execute(params![record.name, time(record.expires_at), record.value])?;
    }
    Ok(())
}
