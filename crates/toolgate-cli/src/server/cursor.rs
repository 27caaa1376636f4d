//! A place in a listing, as one word that needs no quotes. It holds even when what stood there has gone.

use std::fmt::Display;
use std::str::FromStr;

use url::form_urlencoded;

/// A time, a session, and a place in that session.
pub type Cursor<T> = (u64, String, T);

pub fn write(at: u64, session: &str, within: impl Display) -> String {
    let session: String = form_urlencoded::byte_serialize(session.as_bytes()).collect();
    format!("{at}.{within}.{}", session.replace('*', "%2A"))
}

pub fn read<T: FromStr>(text: &str) -> Result<Cursor<T>, &'static str> {
    let read = || {
        let (at, rest) = text.split_once('.')?;
        let (within, session) = rest.split_once('.')?;
        let session = form_urlencoded::parse(session.as_bytes()).map(|(name, _)| name).collect();
        Some((at.parse().ok()?, session, within.parse().ok()?))
    };
    read().ok_or("expected a cursor, as the end of a page gives it")
}
