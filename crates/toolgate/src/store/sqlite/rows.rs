//! Reads and writes one session, whole or in parts.

use rusqlite::{Connection, OptionalExtension, params};
use toolgate_protocol::json::Object;
use toolgate_protocol::{Change, Commit, LogEntry, WantedRequests};

use crate::store::parts::FoundRequests;
use crate::store::{SessionRecord, StoreError};
use crate::system::now;

const INSERT_REQUEST: &str = "INSERT INTO requests VALUES (?, ?, ?, ?, ?, ?, ?)";
const DELETE_ALL_REQUESTS: &str = "DELETE FROM requests WHERE session = ?";

pub fn read_head(connection: &Connection, id: &str) -> Result<Option<String>, StoreError> {
    let mut query = connection.prepare_cached("SELECT snapshot FROM sessions WHERE id = ?")?;
    Ok(query.query_row([id], |row| row.get(0)).optional()?)
}

/// The snapshot has the requests that are kept in rows put back into it.
pub fn read_whole(connection: &Connection, id: &str) -> Result<Option<SessionRecord>, StoreError> {
    let mut query = connection.prepare_cached(
        "SELECT snapshot, labels, seq, head, updated_at,
           (SELECT group_concat('[' || state || ',' || body || ']' ORDER BY place) FROM requests WHERE session = id)
         FROM sessions WHERE id = ?",
    )?;
    let mut rows = query.query([id])?;
    let Some(row) = rows.next()? else { return Ok(None) };
    let mut snapshot: String = row.get(0)?;
    if let Some(requests) = row.get_ref(5)?.as_str_or_null()? {
        snapshot.pop();
        snapshot.extend([r#","requests":["#, requests, "]}"]);
    }
    Ok(Some(SessionRecord {
        snapshot,
        labels: serde_json::from_str(row.get_ref(1)?.as_str()?)?,
        seq: row.get::<_, i64>(2)?.try_into()?,
        head: row.get(3)?,
        updated_at: row.get::<_, i64>(4)?.try_into()?,
    }))
}

pub fn read_requests(connection: &Connection, id: &str, wanted: &WantedRequests) -> Result<FoundRequests, StoreError> {
    let mut index = connection.prepare_cached("SELECT rowid, keys FROM requests WHERE session = ? ORDER BY place")?;
    let mut content = connection.prepare_cached("SELECT state, body FROM requests WHERE rowid = ?")?;
    let mut rows = index.query([id])?;
    let mut found = Vec::new();
    while let Some(row) = rows.next()? {
        let is_among_oldest = found.len() < wanted.oldest as usize;
        let mut keys = row.get_ref(1)?.as_str()?.split(' ');
        if is_among_oldest || keys.any(|key| wanted.keys.iter().any(|wanted| wanted == key)) {
            found.push(content.query_row([row.get::<_, i64>(0)?], |row| row.try_into())?);
        }
    }
    Ok(found)
}

pub fn write_change(connection: &Connection, id: &str, change: &Change) -> Result<(), StoreError> {
    write_session(connection, id, &change.head, &change.labels, &change.entry)?;
    if change.clear {
        connection.execute(DELETE_ALL_REQUESTS, [id])?;
    }
    for place in change.delete.iter().chain(change.put.iter().map(|row| &row.place)) {
        let mut delete = connection.prepare_cached("DELETE FROM requests WHERE session = ? AND place = ?")?;
        delete.execute(params![id, place.cast_signed()])?;
    }
    for row in &change.put {
        let place = row.place.cast_signed();
        let values = params![id, place, row.request, time(row.expires_at), row.keys.join(" "), row.state, row.body];
        connection.prepare_cached(INSERT_REQUEST)?.execute(values)?;
    }
    Ok(())
}

/// The requests are in the snapshot, so their rows only list them.
pub fn write_whole(connection: &Connection, id: &str, commit: &Commit) -> Result<(), StoreError> {
    write_session(connection, id, &commit.snapshot, &commit.labels, &commit.entry)?;
    connection.execute(DELETE_ALL_REQUESTS, [id])?;
    for (place, pending) in (0_i64..).zip(&commit.pending) {
        let body = serde_json::to_string(pending)?;
        let values = params![id, place, pending.request, time(pending.ask.expires_at), "", None::<String>, body];
        connection.prepare_cached(INSERT_REQUEST)?.execute(values)?;
    }
    Ok(())
}

fn write_session(
    connection: &Connection,
    id: &str,
    snapshot: &str,
    labels: &Object,
    entry: &LogEntry,
) -> Result<(), StoreError> {
    let seq = i64::try_from(entry.seq)?;
    let mut upsert = connection.prepare_cached(
        "INSERT INTO sessions VALUES (?1, ?2, ?3, ?4, ?5, ?6) ON CONFLICT DO UPDATE
         SET labels = ?2, seq = ?3, head = ?4, updated_at = ?5, snapshot = ?6",
    )?;
    upsert.execute(params![id, serde_json::to_string(labels)?, seq, entry.hash, now().cast_signed(), snapshot])?;
    connection.prepare_cached("INSERT INTO log VALUES (?, ?, ?)")?.execute(params![id, seq, entry.line])?;
    Ok(())
}

fn time(millis: Option<u64>) -> Option<i64> {
    millis.map(|millis| millis.try_into().unwrap_or(i64::MAX))
}
