//! A store's connections.

use std::time::Duration;
use std::{future, thread};

use deadpool::managed::{self, Manager, Metrics, Object, PoolError, RecycleError, RecycleResult};
use futures_lite::future::{block_on, or};
use futures_timer::Delay;

use super::client::Client;
use crate::store::StoreError;

/// The most connections that one store opens. An event holds one for about a millisecond.
const MAX_CONNECTIONS: usize = 4;

pub struct Pool {
    connections: managed::Pool<Connector>,
    /// How long to wait while all of them are in use.
    patience: Option<Duration>,
}

/// `deadpool` makes connections on the caller's thread, so a failure comes back at once, with its cause.
struct Connector(Box<dyn Fn() -> Result<Box<dyn Client>, StoreError> + Send + Sync>);

impl Manager for Connector {
    type Type = Box<dyn Client>;
    type Error = StoreError;

    async fn create(&self) -> Result<Self::Type, StoreError> {
        (self.0)()
    }

    async fn recycle(&self, client: &mut Self::Type, _: &Metrics) -> RecycleResult<StoreError> {
        if client.is_closed() { Err(RecycleError::message("closed")) } else { Ok(()) }
    }
}

impl Pool {
    pub fn new(
        patience: Option<Duration>,
        connect: impl Fn() -> Result<Box<dyn Client>, StoreError> + Send + Sync + 'static,
    ) -> Result<Self, StoreError> {
        let connections = managed::Pool::builder(Connector(Box::new(connect))).max_size(MAX_CONNECTIONS).build()?;
        Ok(Self { connections, patience })
    }

    pub fn with<T: Send>(
        &self,
        work: impl FnOnce(&mut dyn Client) -> Result<T, StoreError> + Send,
    ) -> Result<T, StoreError> {
        apart(|| work(&mut **self.take_live()?))?
    }

    fn take_live(&self) -> Result<Object<Connector>, StoreError> {
        let mut client = self.take()?;
        let is_new = Object::metrics(&client).recycle_count == 0;
        if is_new || client.ping().is_ok() {
            return Ok(client);
        }
        // The other idle ones are likely to be lost too, and each could take as long to show it.
        drop(Object::take(client));
        self.connections.retain(|_, _| false);
        self.take()
    }

    fn take(&self) -> Result<Object<Connector>, StoreError> {
        let taken = async {
            self.connections.get().await.map_err(|error| match error {
                PoolError::Backend(error) => error,
                other => other.to_string().into(),
            })
        };
        let given_up = async {
            let Some(patience) = self.patience else { return future::pending().await };
            Delay::new(patience).await;
            Err(format!("the server has kept all connections waiting for {patience:?}").into())
        };
        block_on(or(taken, given_up))
    }
}

impl Drop for Pool {
    fn drop(&mut self) {
        _ = apart(|| self.connections.close());
    }
}

/// A connection runs an async runtime of its own, and panics on a thread that is already in one.
fn apart<T: Send>(work: impl FnOnce() -> T + Send) -> Result<T, StoreError> {
    thread::scope(|scope| {
        let worker = thread::Builder::new().spawn_scoped(scope, work)?;
        worker.join().map_err(|_| "the PostgreSQL driver panicked".into())
    })
}
