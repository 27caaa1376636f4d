//! What the store needs of a connection, whoever has made it.

use postgres::Row;
use postgres::types::{ToSql, Type};

use super::settings::{DEFAULT_CONNECT_TIMEOUT, Work};
use crate::store::StoreError;

pub type Values<'a> = [(&'a (dyn ToSql + Sync), Type)];

pub trait Client: Send {
    fn query(&mut self, work: Work, sql: &str, values: &Values<'_>) -> Result<Vec<Row>, StoreError>;

    /// Runs statements that take no values and give no rows.
    fn run(&mut self, work: Work, sql: &str) -> Result<(), StoreError>;

    /// Asks whether the server is still there.
    fn ping(&mut self) -> Result<(), StoreError>;

    fn is_closed(&self) -> bool;
}

/// One that the program has made itself. It offers no way to end a wait.
impl Client for postgres::Client {
    fn query(&mut self, _: Work, sql: &str, values: &Values<'_>) -> Result<Vec<Row>, StoreError> {
        Ok(self.query_typed(sql, values)?)
    }

    fn run(&mut self, _: Work, sql: &str) -> Result<(), StoreError> {
        Ok(self.batch_execute(sql)?)
    }

    fn ping(&mut self) -> Result<(), StoreError> {
        Ok(self.is_valid(DEFAULT_CONNECT_TIMEOUT)?)
    }

    fn is_closed(&self) -> bool {
        Self::is_closed(self)
    }
}

/// It is rolled back unless it is committed.
pub struct Transaction<'a> {
    pub client: &'a mut dyn Client,
    is_open: bool,
}

impl<'a> Transaction<'a> {
    pub fn begin(client: &'a mut dyn Client) -> Result<Self, StoreError> {
        client.run(Work::Brief, "BEGIN ISOLATION LEVEL READ COMMITTED")?;
        Ok(Self { client, is_open: true })
    }

    pub fn commit(mut self) -> Result<(), StoreError> {
        self.is_open = false;
        self.client.run(Work::Brief, "COMMIT")
    }
}

impl Drop for Transaction<'_> {
    fn drop(&mut self) {
        if self.is_open {
            // This fails only with the connection, and then the server rolls back.
            _ = self.client.run(Work::Brief, "ROLLBACK");
        }
    }
}
