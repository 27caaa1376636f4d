//! The statements of one transaction, and values on their way into and out of rows.

use postgres::Row;
use postgres::types::Type;
use toolgate_protocol::{Change, WantedRecords, WantedRequests};

use super::client::{Client, Transaction};
use super::settings::Work;
use crate::store::parts::FoundRequests;
use crate::store::{FoundLine, PartReader, StoreError, StoredPending};

/// Begins a transaction with one of the schema's locking functions, and gives its row.
pub fn lock<'a>(client: &'a mut dyn Client, sql: &str, id: &[u8]) -> Result<(Transaction<'a>, Row), StoreError> {
    let transaction = Transaction::begin(client)?;
    let row = transaction.client.query(Work::Brief, sql, &[(&id, Type::BYTEA)])?.pop().ok_or("no row came back")?;
    Ok((transaction, row))
}

pub struct Reader<'a> {
    pub client: &'a mut dyn Client,
    pub id: &'a [u8],
}

impl PartReader for Reader<'_> {
    fn requests(&mut self, wanted: &WantedRequests) -> Result<FoundRequests, StoreError> {
        let rows = self.client.query(
            Work::Brief,
            "SELECT * FROM toolgate_wanted($1, $2, $3)",
            &[(&self.id, Type::BYTEA), (&wanted.keys, Type::TEXT_ARRAY), (&i64::from(wanted.oldest), Type::INT8)],
        )?;
        rows.iter().map(|row| Ok((row.try_get(0)?, row.try_get(1)?))).collect()
    }

    fn records(&mut self, wanted: &WantedRecords) -> Result<Vec<Option<String>>, StoreError> {
        read_records(self.client, &wanted.names, &wanted.lock)
    }
}

pub fn read_records(
    client: &mut dyn Client,
    names: &[String],
    lock: &[String],
) -> Result<Vec<Option<String>>, StoreError> {
    let sql = "SELECT value FROM toolgate_read_records($1, $2)";
    let rows = client.query(Work::Brief, sql, &[(&names, Type::TEXT_ARRAY), (&lock, Type::TEXT_ARRAY)])?;
    rows.iter().map(|row| Ok(row.try_get(0)?)).collect()
}

pub fn save(client: &mut dyn Client, id: &[u8], change: &Change) -> Result<(), StoreError> {
    let lines: Vec<_> = change.entries.iter().map(|entry| &entry.line).collect();
    let last = change.entries.last().ok_or("a change has no line of the log")?;
    client.query(
        Work::Brief,
        "SELECT toolgate_save($1, $2, $3, $4, $5, $6, $7, $8, $9, $10)",
        &[
            (&id, Type::BYTEA),
            (&change.head, Type::TEXT),
            (&serde_json::to_string(&change.labels)?, Type::TEXT),
            (&i64::try_from(last.seq)?, Type::INT8),
            (&last.hash, Type::TEXT),
            (&lines, Type::TEXT_ARRAY),
            (&change.clear, Type::BOOL),
            (&Vec::from_iter(change.delete.iter().map(|place| place.cast_signed())), Type::INT8_ARRAY),
            (&serde_json::to_string(&change.put)?, Type::TEXT),
            (&serde_json::to_string(&change.records)?, Type::TEXT),
        ],
    )?;
    Ok(())
}

pub fn request_in(row: &Row) -> Result<StoredPending, StoreError> {
    Ok(StoredPending {
        session: String::from_utf8(row.try_get(0)?)?,
        labels: serde_json::from_str(row.try_get(1)?)?,
        pending: serde_json::from_str(row.try_get(2)?)?,
    })
}

pub fn line_in(row: &Row) -> Result<FoundLine, StoreError> {
    Ok(FoundLine {
        session: String::from_utf8(row.try_get(0)?)?,
        labels: serde_json::from_str(row.try_get(1)?)?,
        at: unsigned(row, 2)?,
        seq: unsigned(row, 3)?,
        line: row.try_get(4)?,
    })
}

/// A name as JSON text, which can hold a NUL.
pub fn as_json(name: Option<&String>) -> serde_json::Result<Option<String>> {
    name.map(serde_json::to_string).transpose()
}

pub fn signed(number: u64) -> i64 {
    number.try_into().unwrap_or(i64::MAX)
}

pub fn unsigned(row: &Row, column: usize) -> Result<u64, StoreError> {
    Ok(row.try_get::<_, i64>(column)?.try_into()?)
}
