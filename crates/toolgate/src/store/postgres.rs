use std::thread;
use std::time::Duration;

use deadpool::managed::{Manager, Metrics, Pool, PoolError, RecycleResult};
use futures_lite::future::block_on;
use postgres::types::{ToSql, Type};
use postgres::{Client, Config, IsolationLevel, NoTls, Row, Transaction};
use toolgate_protocol::json::Object;
use toolgate_protocol::{Commit, WantedRequests};

use super::parts::FoundRequests;
use super::{
    LockedSession, PendingFilter, SessionRecord, Step, StepInParts, Store, StoreError, StoreInParts, StoredPending,
    millis,
};
use crate::Error;

/// The most connections that one store opens. An event holds one for about a millisecond.
const MAX_CONNECTIONS: usize = 4;
/// How long a server may be silent before it counts as down.
const PATIENCE: Duration = Duration::from_secs(10);

/// How the pool makes and tests connections. `deadpool` does both on the caller's thread, so a failure
/// comes back at once, with its cause.
struct Connector(Box<dyn Fn() -> Result<Client, postgres::Error> + Send + Sync>);

impl Manager for Connector {
    type Type = Client;
    type Error = postgres::Error;

    async fn create(&self) -> Result<Client, postgres::Error> {
        (self.0)()
    }

    async fn recycle(&self, client: &mut Client, _: &Metrics) -> RecycleResult<postgres::Error> {
        Ok(client.is_valid(PATIENCE)?)
    }
}

/// A store for a fleet, on the same schema as the npm package's. Events take their time from the
/// database. A lost connection is made again at the next event.
pub struct PostgresStore {
    pool: Pool<Connector>,
}

impl PostgresStore {
    /// Connects without TLS, given a URL or a `key=value` string, and creates or upgrades the schema.
    ///
    /// # Errors
    /// [`Error::Store`] if the database cannot be reached, or has the schema of a later release.
    pub fn connect(url: &str) -> crate::Result<Self> {
        let mut config = url.parse::<Config>().map_err(|error| Error::Store(error.into()))?;
        if config.get_connect_timeout().is_none() {
            config.connect_timeout(PATIENCE);
        }
        if config.get_tcp_user_timeout().is_none() {
            config.tcp_user_timeout(PATIENCE).keepalives_idle(PATIENCE);
        }
        Self::with_connector(move || config.connect(NoTls))
    }

    /// Makes each connection with your own function, as for TLS or for credentials that rotate.
    ///
    /// # Errors
    /// As for [`connect`](Self::connect).
    pub fn with_connector(
        connect: impl Fn() -> Result<Client, postgres::Error> + Send + Sync + 'static,
    ) -> crate::Result<Self> {
        let pool = Pool::builder(Connector(Box::new(connect))).max_size(MAX_CONNECTIONS).build();
        let store = Self { pool: pool.map_err(|error| Error::Store(error.into()))? };
        let schema = include_str!("postgres.sql");
        store.with(|client| Ok(client.batch_execute(schema)?)).map_err(Error::Store)?;
        Ok(store)
    }

    fn with<T: Send>(&self, work: impl FnOnce(&mut Client) -> Result<T, StoreError> + Send) -> Result<T, StoreError> {
        apart(|| match block_on(self.pool.get()) {
            Ok(mut client) => work(&mut client),
            Err(PoolError::Backend(error)) => Err(error.into()),
            Err(error) => Err(error.into()),
        })?
    }

    fn query(&self, sql: &str, values: &[(&(dyn ToSql + Sync), Type)]) -> Result<Vec<Row>, StoreError> {
        self.with(|client| Ok(client.query_typed(sql, values)?))
    }

    fn number(&self, sql: &str, values: &[(&(dyn ToSql + Sync), Type)]) -> Result<u64, StoreError> {
        unsigned(self.query(sql, values)?.first().ok_or("no row came back")?, 0)
    }
}

impl Store for PostgresStore {
    fn transact(&self, id: &str, step: &mut Step<'_>) -> Result<(), StoreError> {
        let id = id.as_bytes();
        self.with(|client| {
            let (mut transaction, snapshot, now) = lock(client, "SELECT * FROM toolgate_lock($1)", id)?;
            let Some(Commit { snapshot, entry, labels, pending }) = step(snapshot, Some(now)) else {
                return Ok(transaction.commit()?);
            };
            let pending: Vec<_> = pending.iter().map(serde_json::to_string).collect::<Result<_, _>>()?;
            transaction.query_typed(
                "SELECT toolgate_commit($1, $2, $3, $4, $5, $6, $7)",
                &[
                    (&id, Type::BYTEA),
                    (&snapshot, Type::TEXT),
                    (&serde_json::to_string(&labels)?, Type::TEXT),
                    (&i64::try_from(entry.seq)?, Type::INT8),
                    (&entry.hash, Type::TEXT),
                    (&entry.line, Type::TEXT),
                    (&pending, Type::TEXT_ARRAY),
                ],
            )?;
            Ok(transaction.commit()?)
        })
    }

    fn session(&self, id: &str) -> Result<Option<SessionRecord>, StoreError> {
        let sql = "SELECT toolgate_snapshot(id), labels, seq, head, updated_at FROM toolgate_sessions WHERE id = $1";
        let rows = self.query(sql, &[(&id.as_bytes(), Type::BYTEA)])?;
        let Some(row) = rows.first() else { return Ok(None) };
        Ok(Some(SessionRecord {
            snapshot: row.try_get(0)?,
            labels: serde_json::from_str(row.try_get(1)?)?,
            seq: unsigned(row, 2)?,
            head: row.try_get(3)?,
            updated_at: unsigned(row, 4)?,
        }))
    }

    fn labels(&self, id: &str) -> Result<Option<Object>, StoreError> {
        let rows =
            self.query("SELECT labels FROM toolgate_sessions WHERE id = $1", &[(&id.as_bytes(), Type::BYTEA)])?;
        let Some(row) = rows.first() else { return Ok(None) };
        Ok(Some(serde_json::from_str(row.try_get(0)?)?))
    }

    fn sessions(&self) -> Result<Vec<String>, StoreError> {
        let rows = self.query("SELECT id FROM toolgate_sessions ORDER BY updated_at DESC, id", &[])?;
        rows.iter().map(|row| Ok(String::from_utf8(row.try_get(0)?)?)).collect()
    }

    fn log(&self, id: &str) -> Result<Vec<String>, StoreError> {
        let sql = "SELECT line FROM toolgate_log WHERE session = $1 ORDER BY seq";
        let rows = self.query(sql, &[(&id.as_bytes(), Type::BYTEA)])?;
        rows.iter().map(|row| Ok(row.try_get(0)?)).collect()
    }

    fn pending(&self, PendingFilter { labels, request }: &PendingFilter) -> Result<Vec<StoredPending>, StoreError> {
        let labels = serde_json::to_string(labels)?;
        let sql = "SELECT session, labels, body FROM toolgate_pending($1, $2)";
        let waiting = |row: &Row| {
            Ok(StoredPending {
                session: String::from_utf8(row.try_get(0)?)?,
                labels: serde_json::from_str(row.try_get(1)?)?,
                pending: serde_json::from_str(row.try_get(2)?)?,
            })
        };
        self.query(sql, &[(&labels, Type::TEXT), (request, Type::TEXT)])?.iter().map(waiting).collect()
    }

    fn prune(&self, idle: Duration) -> Result<u64, StoreError> {
        self.number("SELECT toolgate_prune($1)", &[(&millis(idle), Type::INT8)])
    }

    fn now(&self) -> Result<u64, StoreError> {
        self.number("SELECT toolgate_now()", &[])
    }

    fn in_parts(&self) -> Option<&dyn StoreInParts> {
        Some(self)
    }
}

impl StoreInParts for PostgresStore {
    fn transact_in_parts(&self, id: &str, step: &mut StepInParts<'_>) -> Result<(), StoreError> {
        let id = id.as_bytes();
        self.with(|client| {
            let (mut transaction, head, now) = lock(client, "SELECT * FROM toolgate_lock_head($1)", id)?;
            let read_requests = &mut |wanted: &WantedRequests| read_requests(&mut transaction, id, wanted);
            let Some(change) = step(LockedSession { head, now: Some(now), read_requests }) else {
                return Ok(transaction.commit()?);
            };
            transaction.query_typed(
                "SELECT toolgate_save($1, $2, $3, $4, $5, $6, $7, $8, $9)",
                &[
                    (&id, Type::BYTEA),
                    (&change.head, Type::TEXT),
                    (&serde_json::to_string(&change.labels)?, Type::TEXT),
                    (&i64::try_from(change.entry.seq)?, Type::INT8),
                    (&change.entry.hash, Type::TEXT),
                    (&change.entry.line, Type::TEXT),
                    (&change.clear, Type::BOOL),
                    (&Vec::from_iter(change.delete.iter().map(|place| place.cast_signed())), Type::INT8_ARRAY),
                    (&serde_json::to_string(&change.put)?, Type::TEXT),
                ],
            )?;
            Ok(transaction.commit()?)
        })
    }
}

/// Begins a transaction with one of the schema's locking functions, which give a snapshot and the time.
fn lock<'a>(
    client: &'a mut Client,
    sql: &str,
    id: &[u8],
) -> Result<(Transaction<'a>, Option<String>, u64), StoreError> {
    let mut transaction = client.build_transaction().isolation_level(IsolationLevel::ReadCommitted).start()?;
    let rows = transaction.query_typed(sql, &[(&id, Type::BYTEA)])?;
    let row = rows.first().ok_or("no row came back")?;
    Ok((transaction, row.try_get(0)?, unsigned(row, 1)?))
}

fn read_requests(
    transaction: &mut Transaction<'_>,
    id: &[u8],
    wanted: &WantedRequests,
) -> Result<FoundRequests, StoreError> {
    let rows = transaction.query_typed(
        "SELECT * FROM toolgate_wanted($1, $2, $3)",
        &[(&id, Type::BYTEA), (&wanted.keys, Type::TEXT_ARRAY), (&i64::from(wanted.oldest), Type::INT8)],
    )?;
    rows.iter().map(|row| Ok((row.try_get(0)?, row.try_get(1)?))).collect()
}

impl Drop for PostgresStore {
    fn drop(&mut self) {
        let _ = apart(|| self.pool.close());
    }
}

/// The driver runs an async runtime of its own, and panics on a thread that is already in one.
fn apart<T: Send>(work: impl FnOnce() -> T + Send) -> Result<T, StoreError> {
    thread::scope(|scope| {
        let worker = thread::Builder::new().spawn_scoped(scope, work)?;
        worker.join().map_err(|_| "the PostgreSQL driver panicked".into())
    })
}

fn unsigned(row: &Row, column: usize) -> Result<u64, StoreError> {
    Ok(row.try_get::<_, i64>(column)?.try_into()?)
}
