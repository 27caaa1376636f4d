mod rows;

use std::thread;
use std::time::Duration;

use deadpool::managed::{Manager, Metrics, Pool, PoolError, RecycleResult};
use futures_lite::future::block_on;
use postgres::types::{ToSql, Type};
use postgres::{Client, Config, NoTls, Row};
use toolgate_protocol::SharedRecord;
use toolgate_protocol::json::Object;

use self::rows::{Reader, as_json, begin, line_in, lock, read_records, request_in, save, signed, unsigned};
use super::parts::change_of;
use super::{
    FoundLine, LockedSession, LogQuery, PendingFilter, QueueQuery, QueueState, RecordStep, SessionRecord, Step,
    StepInParts, Store, StoreError, StoreInParts, StoredPending, check_some_labels, millis,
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
            let (mut transaction, locked) = lock(client, "SELECT * FROM toolgate_lock($1)", id)?;
            if let Some(commit) = step(locked.try_get(0)?, Some(unsigned(&locked, 1)?)) {
                save(&mut transaction, id, &change_of(commit)?)?;
            }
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
        self.query(sql, &[(&labels, Type::TEXT), (request, Type::TEXT)])?.iter().map(request_in).collect()
    }

    fn queue(&self, query: &QueueQuery) -> Result<Vec<StoredPending>, StoreError> {
        let state = match query.state {
            QueueState::Waiting => "waiting",
            QueueState::Approved => "approved",
            QueueState::Overdue => "overdue",
        };
        let after = query.after.as_ref();
        let rows = self.query(
            "SELECT session, labels, body FROM toolgate_queue($1, $2, $3, $4, $5, $6, $7, $8)",
            &[
                (&state, Type::TEXT),
                (&serde_json::to_string(&query.labels)?, Type::TEXT),
                (&query.request, Type::TEXT),
                (&as_json(query.role.as_ref())?, Type::TEXT),
                (&after.map(|(at, ..)| signed(*at)), Type::INT8),
                (&after.map(|(_, session, _)| session.as_bytes()), Type::BYTEA),
                (&after.map(|(.., request)| request), Type::TEXT),
                (&query.limit.map_or(i64::MAX, i64::from), Type::INT8),
            ],
        )?;
        rows.iter().map(request_in).collect()
    }

    fn search(&self, query: &LogQuery) -> Result<Vec<FoundLine>, StoreError> {
        let after = query.after.as_ref();
        let rows = self.query(
            "SELECT * FROM toolgate_search($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11)",
            &[
                (&serde_json::to_string(&query.labels)?, Type::TEXT),
                (&query.session.as_ref().map(String::as_bytes), Type::BYTEA),
                (&query.since.map(signed), Type::INT8),
                (&query.until.map(signed), Type::INT8),
                (&query.verdict.map(|verdict| verdict.to_string()), Type::TEXT),
                (&as_json(query.rule.as_ref())?, Type::TEXT),
                (&query.differs, Type::BOOL),
                (&after.map(|(at, ..)| signed(*at)), Type::INT8),
                (&after.map(|(_, session, _)| session.as_bytes()), Type::BYTEA),
                (&after.map(|(.., seq)| signed(*seq)), Type::INT8),
                (&i64::from(query.limit), Type::INT8),
            ],
        )?;
        rows.iter().map(line_in).collect()
    }

    fn prune(&self, idle: Duration) -> Result<u64, StoreError> {
        self.number("SELECT toolgate_prune($1)", &[(&millis(idle), Type::INT8)])
    }

    fn delete(&self, labels: &Object) -> Result<u64, StoreError> {
        check_some_labels(labels)?;
        self.number("SELECT toolgate_delete($1)", &[(&serde_json::to_string(labels)?, Type::TEXT)])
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
            let (mut transaction, locked) = lock(client, "SELECT * FROM toolgate_lock_head($1)", id)?;
            let (head, now, fleet) = (locked.try_get(0)?, Some(unsigned(&locked, 1)?), locked.try_get(2)?);
            let reader = &mut Reader { transaction: &mut transaction, id };
            if let Some(change) = step(LockedSession { head, now, fleet, reader }) {
                save(&mut transaction, id, &change)?;
            }
            Ok(transaction.commit()?)
        })
    }

    fn records(&self, names: &[String]) -> Result<Vec<Option<String>>, StoreError> {
        self.with(|client| read_records(client, names, &[]))
    }

    fn records_under(&self, prefix: &str) -> Result<Vec<SharedRecord>, StoreError> {
        let sql = "SELECT name, value FROM toolgate_records WHERE starts_with(name, $1) ORDER BY name";
        let record = |row: &Row| Ok(SharedRecord::new(row.try_get::<_, String>(0)?, row.try_get(1)?));
        self.query(sql, &[(&prefix, Type::TEXT)])?.iter().map(record).collect()
    }

    fn change_record(&self, name: &str, step: &mut RecordStep<'_>) -> Result<(), StoreError> {
        let names = [name.to_owned()];
        self.with(|client| {
            let mut transaction = begin(client)?;
            let put = serde_json::to_string(&step(read_records(&mut transaction, &names, &names)?.pop().flatten()))?;
            transaction.query_typed("SELECT toolgate_put_records($1)", &[(&put, Type::TEXT)])?;
            Ok(transaction.commit()?)
        })
    }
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
