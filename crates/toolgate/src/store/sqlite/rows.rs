//! Reads and writes one session, whole or in parts.

use rusqlite::{Connection, OptionalExtension, params};
use toolgate_protocol::{Change, WantedRequests};

use crate::store::parts::{FoundRequests, whole_snapshot};
use crate::store::{QueueState, SessionRecord, StoreError, StoredPending};
use crate::system::now;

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
    Ok(Some(SessionRecord {
        snapshot: whole_snapshot(row.get(0)?, row.get_ref(5)?.as_str_or_null()?.unwrap_or_default()),
        labels: serde_json::from_str(row.get_ref(1)?.as_str()?)?,
        seq: row.get::<_, i64>(2)?.try_into()?,
        head: row.get(3)?,
        updated_at: row.get::<_, i64>(4)?.try_into()?,
    }))
}

pub fn read_requests(connection: &Connection, id: &str, wanted: &WantedRequests) -> Result<FoundRequests, StoreError> {
    // A row that only lists its request has no keys.
    let mut index = connection
        .prepare_cached("SELECT rowid, keys FROM requests WHERE session = ? AND keys <> '' ORDER BY place")?;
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
    write_session(connection, id, change)?;
    if change.clear {
        connection.execute("DELETE FROM requests WHERE session = ?", [id])?;
    }
    for place in change.delete.iter().chain(change.put.iter().map(|row| &row.place)) {
        let mut delete = connection.prepare_cached("DELETE FROM requests WHERE session = ? AND place = ?")?;
        delete.execute(params![id, place.cast_signed()])?;
    }
    for row in &change.put {
        let place = row.place.cast_signed();
        let keys = row.keys.join(" ");
        let values = params![id, place, row.request, time(row.expires_at), keys, row.state, row.body, row.approved];
        connection.prepare_cached("INSERT INTO requests VALUES (?, ?, ?, ?, ?, ?, ?, ?)")?.execute(values)?;
    }
    Ok(())
}

fn write_session(connection: &Connection, id: &str, change: &Change) -> Result<(), StoreError> {
    let last = change.entries.last().ok_or("a change has no line of the log")?;
    let mut upsert = connection.prepare_cached(
        "INSERT INTO sessions VALUES (?1, ?2, ?3, ?4, ?5, ?6) ON CONFLICT DO UPDATE
         SET labels = ?2, seq = ?3, head = ?4, updated_at = ?5, snapshot = ?6",
    )?;
    let labels = serde_json::to_string(&change.labels)?;
    upsert.execute(params![id, labels, i64::try_from(last.seq)?, last.hash, now().cast_signed(), change.head])?;
    for entry in &change.entries {
        let values = params![id, i64::try_from(entry.seq)?, entry.line];
        connection.prepare_cached("INSERT INTO log VALUES (?, ?, ?)")?.execute(values)?;
    }
    Ok(())
}

/// The requests of all sessions that are in this state, or the one among them that has a token.
pub fn list(connection: &Connection, state: QueueState, token: Option<&str>) -> Result<Vec<StoredPending>, StoreError> {
    let mut query = connection.prepare(
        "SELECT session, labels, body, approved, expires_at FROM requests JOIN sessions ON id = session
         WHERE ?1 IS NULL OR request = ?1 ORDER BY session, place",
    )?;
    let mut rows = query.query([token])?;
    let (mut all, now) = (Vec::new(), now());
    while let Some(row) = rows.next()? {
        let expires_at = row.get::<_, Option<i64>>(4)?.map(i64::cast_unsigned);
        if QueueState::of(row.get(3)?, expires_at, now) == state {
            all.push(StoredPending {
                session: row.get(0)?,
                labels: serde_json::from_str(row.get_ref(1)?.as_str()?)?,
                pending: serde_json::from_str(row.get_ref(2)?.as_str()?)?,
            });
        }
    }
    Ok(all)
}

pub fn time(millis: Option<u64>) -> Option<i64> {
    millis.map(|millis| millis.try_into().unwrap_or(i64::MAX))
}
