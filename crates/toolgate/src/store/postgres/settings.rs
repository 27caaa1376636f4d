//! Reads a URL or a `key=value` string. The driver does most of that, and refuses the keys that are taken out here.

use std::collections::BTreeMap;
use std::env;
use std::time::Duration;

use percent_encoding::percent_decode_str;
use tokio_postgres::Config;

use crate::store::StoreError;

pub const DEFAULT_CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
/// Longer than the schema lets an event wait for its session's lock.
const DEFAULT_QUERY_TIMEOUT: Duration = Duration::from_secs(30);
const LONG_WORK_FACTOR: u32 = 20;
const OWN_KEYS: [&str; 3] = ["sslmode", "sslrootcert", "query_timeout"];

/// How long a statement may keep a sound server silent.
#[derive(Clone, Copy)]
pub enum Work {
    Brief,
    /// It goes through the whole store.
    Long,
}

#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum SslMode {
    Disable,
    /// TLS is used only if there is no connecting without it.
    Allow,
    Prefer,
    Require,
    VerifyCa,
    VerifyFull,
}

pub struct Settings {
    pub config: Config,
    pub ssl_mode: SslMode,
    #[cfg(feature = "postgres-tls")]
    pub ssl_root_cert: Option<String>,
    /// For all that it takes to connect to one host.
    pub connect_timeout: Duration,
    query_timeout: Duration,
}

type OwnValues = BTreeMap<String, String>;

impl Settings {
    pub fn parse(text: &str) -> Result<Self, StoreError> {
        let is_url = text.starts_with("postgres://") || text.starts_with("postgresql://");
        let (rest, mut own) = if is_url { split_url(text)? } else { split_pairs(text) };
        let mut config: Config = rest.parse()?;
        if config.get_password().is_none()
            && let Some(password) = variable("PGPASSWORD")
        {
            config.password(password);
        }
        if config.get_tcp_user_timeout().is_none() {
            config.tcp_user_timeout(DEFAULT_CONNECT_TIMEOUT).keepalives_idle(DEFAULT_CONNECT_TIMEOUT);
        }
        // The driver starts no TLS without a host's name.
        if config.get_hosts().is_empty() {
            for address in config.get_hostaddrs().to_vec() {
                config.host(address.to_string());
            }
        }
        let connect_timeout = config.get_connect_timeout().copied().unwrap_or(DEFAULT_CONNECT_TIMEOUT);
        // The driver's limit is for one socket. This leaves time for a host's second address.
        config.connect_timeout(connect_timeout / 2);

        let query_timeout = match own.get("query_timeout").map(|millis| millis.parse::<u32>()) {
            None => DEFAULT_QUERY_TIMEOUT,
            Some(Ok(millis @ 1..)) => Duration::from_millis(millis.into()),
            Some(_) => return Err("`query_timeout` has to be a number of milliseconds, above 0".into()),
        };
        let mut tls_setting = |key, name| own.remove(key).or(variable(name).filter(|_| cfg!(feature = "postgres-tls")));
        let ssl_root_cert = tls_setting("sslrootcert", "PGSSLROOTCERT").filter(|file| !file.is_empty());
        let ssl_mode = ssl_mode(tls_setting("sslmode", "PGSSLMODE").as_deref(), ssl_root_cert.as_deref())?;
        Ok(Self {
            config,
            ssl_mode,
            #[cfg(feature = "postgres-tls")]
            ssl_root_cert,
            connect_timeout,
            query_timeout,
        })
    }

    pub fn patience(&self, work: Work) -> Duration {
        match work {
            Work::Brief => self.query_timeout,
            Work::Long => self.query_timeout * LONG_WORK_FACTOR,
        }
    }
}

fn variable(name: &str) -> Option<String> {
    env::var(name).ok().filter(|value| !value.is_empty())
}

fn ssl_mode(name: Option<&str>, root_cert: Option<&str>) -> Result<SslMode, StoreError> {
    // Anybody can have a public authority sign a certificate for some name.
    if root_cert == Some("system") {
        return match name {
            None | Some("verify-full") => Ok(SslMode::VerifyFull),
            Some(_) => Err("`sslrootcert=system` needs `sslmode=verify-full`".into()),
        };
    }
    Ok(match name {
        Some("disable") => SslMode::Disable,
        Some("allow") => SslMode::Allow,
        Some("prefer") | None => SslMode::Prefer,
        Some("require") => SslMode::Require,
        Some("verify-ca") => SslMode::VerifyCa,
        Some("verify-full") => SslMode::VerifyFull,
        Some(_) => return Err("`sslmode` has to be disable, allow, prefer, require, verify-ca or verify-full".into()),
    })
}

fn split_url(url: &str) -> Result<(String, OwnValues), StoreError> {
    // As for the driver, all before the first `@` is the user and the password, which may hold a `?`.
    let (credentials, place) = url.split_at(url.find('@').unwrap_or(0));
    let (place, query) = place.split_once('?').unwrap_or((place, ""));
    let (mut kept, mut own) = (Vec::new(), OwnValues::new());
    for pair in query.split('&') {
        match pair.split_once('=') {
            Some((key, value)) if OWN_KEYS.contains(&key) => {
                own.insert(key.into(), percent_decode_str(value).decode_utf8()?.into());
            }
            _ => kept.push(pair),
        }
    }
    Ok((format!("{credentials}{place}?{}", kept.join("&")), own))
}

/// What is malformed stays, for the driver to refuse.
fn split_pairs(mut text: &str) -> (String, OwnValues) {
    let (mut kept, mut own) = (String::new(), OwnValues::new());
    while let Some((key, after_key)) = text.split_once('=')
        && let Some((value, rest)) = read_value(after_key.trim_start())
    {
        if OWN_KEYS.contains(&key.trim()) {
            own.insert(key.trim().into(), value);
        } else {
            kept.extend(text.strip_suffix(rest));
        }
        text = rest;
    }
    (kept + text, own)
}

/// The value at the start of `text`, which may be in single quotes and have backslashes, and what follows it.
fn read_value(text: &str) -> Option<(String, &str)> {
    let quoted = text.strip_prefix('\'');
    let mut chars = quoted.unwrap_or(text).chars();
    let mut value = String::new();
    loop {
        match chars.next() {
            None if quoted.is_some() => return None,
            None => break,
            Some('\'') if quoted.is_some() => break,
            Some(c) if c.is_whitespace() && quoted.is_none() => break,
            Some('\\') => value.extend(chars.next()),
            Some(c) => value.push(c),
        }
    }
    Some((value, chars.as_str()))
}
