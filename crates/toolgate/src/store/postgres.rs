//! The PostgreSQL store.

mod client;
mod negotiate;
mod pool;
mod rows;
mod schema;
mod settings;
mod timed;
#[cfg(feature = "postgres-tls")]
mod tls;
#[cfg(feature = "postgres-tls")]
mod verifier;

use std::time::Duration;

use postgres::Row;
use postgres::types::Type;
use toolgate_protocol::SharedRecord;
use toolgate_protocol::json::Object;

use self::client::{Client, Transaction, Values};
use self::pool::Pool;
use self::rows::{Reader, as_json, line_in, lock, read_records, request_in, save, signed, unsigned};
use self::settings::{Settings, Work};
use self::timed::TimedClient;
use super::parts::change_of;
use super::{
    FoundLine, LockedSession, LogQuery, PendingFilter, QueueQuery, QueueState, RecordStep, SessionRecord, Step,
    StepInParts, Store, StoreError, StoreInParts, StoredPending, check_some_labels, millis, search,
};
use crate::Error;

/// A store for a fleet, on the same schema as the npm package's. Events take their time from the
/// database. A lost connection is made again at the next event.
pub struct PostgresStore {
    pool: Pool,
    /// Of the schema. It is an earlier one only in a store that is read-only.
    version: i32,
    is_read_only: bool,
}

impl PostgresStore {
    /// Connects, given a URL or a `key=value` string, and creates or upgrades the schema.
    ///
    /// With the cargo feature `postgres-tls`, it uses TLS as `sslmode` and `sslrootcert` say. It gives up on a
    /// silent server after `connect_timeout` seconds, or in a query after `query_timeout` milliseconds.
    ///
    /// # Errors
    /// [`Error::Store`] if the database cannot be reached, or has the schema of a later release.
    pub fn connect(url: &str) -> crate::Result<Self> {
        pool_for(url).and_then(Self::writable).map_err(Error::Store)
    }

    /// Connects in the same way to a store that is there already, and never changes it. `SELECT` is the only
    /// privilege that it needs, and an earlier release's schema is read as it is. Each method that writes fails.
    ///
    /// # Errors
    /// As for [`connect`](Self::connect), and if the database has no store.
    pub fn connect_read_only(url: &str) -> crate::Result<Self> {
        let open = || {
            let pool = pool_for(url)?;
            let version = pool.with(schema::readable_version)?;
            Ok(Self { pool, version, is_read_only: true })
        };
        open().map_err(Error::Store)
    }

    /// Makes each connection with your own function, as for a client certificate or for credentials that rotate.
    /// Such a connection has only the time-outs that you give it.
    ///
    /// # Errors
    /// As for [`connect`](Self::connect).
    pub fn with_connector(
        connect: impl Fn() -> Result<postgres::Client, postgres::Error> + Send + Sync + 'static,
    ) -> crate::Result<Self> {
        Pool::new(None, move || Ok(Box::new(connect()?))).and_then(Self::writable).map_err(Error::Store)
    }

    fn writable(pool: Pool) -> Result<Self, StoreError> {
        pool.with(schema::bring_up_to_date)?;
        Ok(Self { pool, version: schema::LATEST, is_read_only: false })
    }

    fn query(&self, sql: &str, values: &Values<'_>) -> Result<Vec<Row>, StoreError> {
        self.pool.with(|client| client.query(Work::Brief, sql, values))
    }

    /// A setting of the connection would not do for refusing: a pooler would pass it on to other programs.
    fn write<T: Send>(
        &self,
        work: impl FnOnce(&mut dyn Client) -> Result<T, StoreError> + Send,
    ) -> Result<T, StoreError> {
        if self.is_read_only {
            return Err("it was opened only for reading".into());
        }
        self.pool.with(work)
    }

    fn delete_sessions(&self, sql: &str, values: &Values<'_>) -> Result<u64, StoreError> {
        number_in(&self.write(|client| client.query(Work::Long, sql, values))?)
    }

    /// Before version 3 there are no records, no rows for approved calls, and no functions that search.
    fn is_before_fleets(&self) -> bool {
        self.version < 3
    }

    fn queue_before_fleets(&self, query: &QueueQuery) -> Result<Vec<StoredPending>, StoreError> {
        if query.state == QueueState::Approved {
            return Ok(Vec::new());
        }
        let rows = self.query(
            "SELECT session, labels, body FROM toolgate_requests JOIN toolgate_sessions ON id = session
             WHERE coalesce(expires_at <= (SELECT toolgate_now()), false) = $1",
            &[(&(query.state == QueueState::Overdue), Type::BOOL)],
        )?;
        Ok(query.select(rows.iter().map(request_in).collect::<Result<_, _>>()?))
    }
}

fn pool_for(url: &str) -> Result<Pool, StoreError> {
    let settings = Settings::parse(url)?;
    Pool::new(Some(settings.patience(Work::Brief)), move || Ok(Box::new(TimedClient::connect(&settings)?)))
}

fn number_in(rows: &[Row]) -> Result<u64, StoreError> {
    unsigned(rows.first().ok_or("no row came back")?, 0)
}

impl Store for PostgresStore {
    fn transact(&self, id: &str, step: &mut Step<'_>) -> Result<(), StoreError> {
        let id = id.as_bytes();
        self.write(|client| {
            let (transaction, locked) = lock(client, "SELECT * FROM toolgate_lock($1)", id)?;
            if let Some(commit) = step(locked.try_get(0)?, Some(unsigned(&locked, 1)?)) {
                save(transaction.client, id, &change_of(commit)?)?;
            }
            transaction.commit()
        })
    }

    fn session(&self, id: &str) -> Result<Option<SessionRecord>, StoreError> {
        let snapshot = if self.version == 1 { "snapshot" } else { "toolgate_snapshot(id)" };
        let sql = format!("SELECT {snapshot}, labels, seq, head, updated_at FROM toolgate_sessions WHERE id = $1");
        let rows = self.query(&sql, &[(&id.as_bytes(), Type::BYTEA)])?;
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
        if self.is_before_fleets() {
            return self.queue_before_fleets(query);
        }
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
        if self.is_before_fleets() {
            return search::scan(self, query);
        }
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
        self.delete_sessions("SELECT toolgate_prune($1)", &[(&millis(idle), Type::INT8)])
    }

    fn delete(&self, labels: &Object) -> Result<u64, StoreError> {
        check_some_labels(labels)?;
        self.delete_sessions("SELECT toolgate_delete($1)", &[(&serde_json::to_string(labels)?, Type::TEXT)])
    }

    fn now(&self) -> Result<u64, StoreError> {
        number_in(&self.query("SELECT toolgate_now()", &[])?)
    }

    fn in_parts(&self) -> Option<&dyn StoreInParts> {
        Some(self)
    }
}

impl StoreInParts for PostgresStore {
    fn transact_in_parts(&self, id: &str, step: &mut StepInParts<'_>) -> Result<(), StoreError> {
        let id = id.as_bytes();
        self.write(|client| {
            let (transaction, locked) = lock(client, "SELECT * FROM toolgate_lock_head($1)", id)?;
            let (head, now, fleet) = (locked.try_get(0)?, Some(unsigned(&locked, 1)?), locked.try_get(2)?);
            let reader = &mut Reader { client: transaction.client, id };
            if let Some(change) = step(LockedSession { head, now, fleet, reader }) {
                save(transaction.client, id, &change)?;
            }
            transaction.commit()
        })
    }

    fn records(&self, names: &[String]) -> Result<Vec<Option<String>>, StoreError> {
        if self.is_before_fleets() {
            return Ok(vec![None; names.len()]);
        }
        self.pool.with(|client| read_records(client, names, &[]))
    }

    fn records_under(&self, prefix: &str) -> Result<Vec<SharedRecord>, StoreError> {
        if self.is_before_fleets() {
            return Ok(Vec::new());
        }
        let sql = "SELECT name, value FROM toolgate_records WHERE starts_with(name, $1) ORDER BY name";
        let record = |row: &Row| Ok(SharedRecord::new(row.try_get::<_, String>(0)?, row.try_get(1)?));
        self.query(sql, &[(&prefix, Type::TEXT)])?.iter().map(record).collect()
    }

    fn change_record(&self, name: &str, step: &mut RecordStep<'_>) -> Result<(), StoreError> {
        let names = [name.to_owned()];
        self.write(|client| {
            let transaction = Transaction::begin(client)?;
            let put = serde_json::to_string(&step(read_records(transaction.client, &names, &names)?.pop().flatten()))?;
            transaction.client.query(Work::Brief, "SELECT toolgate_put_records($1)", &[(&put, Type::TEXT)])?;
            transaction.commit()
        })
    }
}
