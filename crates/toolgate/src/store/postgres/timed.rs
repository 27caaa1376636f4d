//! A connection that gives up on a silent server, and then closes its socket.

use std::time::Duration;

use tokio::runtime::{self, Runtime};
use tokio::task::JoinHandle;
use tokio::time::timeout;
use tokio_postgres::Row;

use super::client::{Client, Values};
use super::negotiate::negotiate;
use super::settings::{Settings, Work};
use crate::store::StoreError;

/// For telling the server that the connection ends, which spares its log a complaint.
const FAREWELL: Duration = Duration::from_millis(100);

pub struct TimedClient {
    /// Until the server has been silent for too long.
    live: Option<Live>,
    for_ping: Duration,
    for_brief_work: Duration,
    for_long_work: Duration,
}

struct Live {
    client: tokio_postgres::Client,
    /// The task that has the socket.
    connection: JoinHandle<Result<(), tokio_postgres::Error>>,
    runtime: Runtime,
}

impl TimedClient {
    pub fn connect(settings: &Settings) -> Result<Self, StoreError> {
        let runtime = runtime::Builder::new_current_thread().enable_all().build()?;
        let hosts = settings.config.get_hosts().len().max(1);
        let patience = settings.connect_timeout.saturating_mul(hosts.try_into()?);
        let (client, connection) = match within(&runtime, patience, negotiate(settings)).flatten() {
            Ok(connected) => connected,
            Err(error) => {
                // Dropping it would wait for a name that is still being looked up.
                runtime.shutdown_background();
                return Err(error);
            }
        };
        Ok(Self {
            live: Some(Live { client, connection, runtime }),
            for_ping: settings.connect_timeout.min(settings.patience(Work::Brief)),
            for_brief_work: settings.patience(Work::Brief),
            for_long_work: settings.patience(Work::Long),
        })
    }

    fn patience(&self, work: Work) -> Duration {
        match work {
            Work::Brief => self.for_brief_work,
            Work::Long => self.for_long_work,
        }
    }

    fn ask<T>(
        &mut self,
        patience: Duration,
        question: impl AsyncFnOnce(&tokio_postgres::Client) -> Result<T, tokio_postgres::Error>,
    ) -> Result<T, StoreError> {
        let live = self.live.as_ref().ok_or("the server did not answer in time")?;
        let answer = within(&live.runtime, patience, question(&live.client));
        if answer.is_err() {
            self.live = None;
        }
        Ok(answer??)
    }
}

impl Client for TimedClient {
    fn query(&mut self, work: Work, sql: &str, values: &Values<'_>) -> Result<Vec<Row>, StoreError> {
        self.ask(self.patience(work), async |client| client.query_typed(sql, values).await)
    }

    fn run(&mut self, work: Work, sql: &str) -> Result<(), StoreError> {
        self.ask(self.patience(work), async |client| client.batch_execute(sql).await)
    }

    fn ping(&mut self) -> Result<(), StoreError> {
        self.ask(self.for_ping, async |client| client.batch_execute("").await)
    }

    fn is_closed(&self) -> bool {
        self.live.as_ref().is_none_or(|live| live.client.is_closed())
    }
}

impl Drop for TimedClient {
    fn drop(&mut self) {
        if let Some(Live { client, connection, runtime }) = self.live.take() {
            drop(client);
            _ = within(&runtime, FAREWELL, connection);
        }
    }
}

fn within<T>(runtime: &Runtime, patience: Duration, work: impl Future<Output = T>) -> Result<T, StoreError> {
    let outcome = runtime.block_on(async { timeout(patience, work).await });
    outcome.map_err(|_| format!("the server did not answer in {patience:?}").into())
}
