//! Makes a connection, with TLS or without.

use tokio::task::JoinHandle;
use tokio_postgres::config::{Host, SslMode as DriverMode};
use tokio_postgres::tls::MakeTlsConnect;
use tokio_postgres::{NoTls, Socket};

use super::settings::{Settings, SslMode};
use crate::store::StoreError;

/// A client, and the task that has its socket.
type Connected = (tokio_postgres::Client, JoinHandle<Result<(), tokio_postgres::Error>>);

/// Tries with TLS and without, in the order that `sslmode` gives.
pub async fn negotiate(settings: &Settings) -> Result<Connected, StoreError> {
    let is_tcp = |host| matches!(host, &Host::Tcp(_));
    let uses_tcp = settings.config.get_hosts().iter().any(is_tcp) || !settings.config.get_hostaddrs().is_empty();
    let plain = attempt(settings, DriverMode::Disable, NoTls);
    match settings.ssl_mode {
        SslMode::Disable => plain.await,
        // A Unix socket never has TLS.
        _ if !uses_tcp => plain.await,
        SslMode::Allow | SslMode::Prefer if !cfg!(feature = "postgres-tls") => plain.await,
        SslMode::Allow => either(plain, attempt_tls(settings, DriverMode::Require)).await,
        SslMode::Prefer => either(attempt_tls(settings, DriverMode::Prefer), plain).await,
        _ => attempt_tls(settings, DriverMode::Require).await,
    }
}

async fn either(
    first: impl Future<Output = Result<Connected, StoreError>>,
    second: impl Future<Output = Result<Connected, StoreError>>,
) -> Result<Connected, StoreError> {
    let first_error = match first.await {
        Ok(connected) => return Ok(connected),
        Err(error) => error,
    };
    second.await.map_err(|second_error| {
        let [first, second] = [first_error, second_error].map(with_causes);
        if first == second { first.into() } else { format!("{first}; and on the second attempt: {second}").into() }
    })
}

fn with_causes(error: StoreError) -> String {
    let causes = std::iter::successors(Some(&*error as &dyn std::error::Error), |error| error.source());
    causes.map(ToString::to_string).collect::<Vec<_>>().join(": ")
}

#[cfg(feature = "postgres-tls")]
async fn attempt_tls(settings: &Settings, mode: DriverMode) -> Result<Connected, StoreError> {
    attempt(settings, mode, super::tls::connector(settings)?).await
}

#[cfg(not(feature = "postgres-tls"))]
async fn attempt_tls(_: &Settings, _: DriverMode) -> Result<Connected, StoreError> {
    Err("this `sslmode` needs TLS, which is the cargo feature `postgres-tls`".into())
}

async fn attempt<T>(settings: &Settings, mode: DriverMode, tls: T) -> Result<Connected, StoreError>
where
    T: MakeTlsConnect<Socket, Stream: Send + 'static>,
{
    let (client, connection) = settings.config.clone().ssl_mode(mode).connect(tls).await?;
    Ok((client, tokio::spawn(connection)))
}
