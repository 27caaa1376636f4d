//! A time on the command line.

use std::time::{SystemTime, UNIX_EPOCH};

/// In milliseconds since 1970.
pub fn moment(text: &str) -> Result<u64, String> {
    let ago = humantime::parse_duration(text).map(|ago| SystemTime::now().checked_sub(ago).unwrap_or(UNIX_EPOCH));
    let at = |text: &str| humantime::parse_rfc3339_weak(text).ok();
    let moment =
        ago.ok().or_else(|| at(text)).or_else(|| at(&format!("{text}:00"))).or_else(|| at(&format!("{text} 00:00:00")));
    let moment = moment.ok_or("expected a time ago such as 7d, or a date such as 2026-03-01")?;
    Ok(moment.duration_since(UNIX_EPOCH).map_or(0, |since| since.as_millis() as u64))
}
