//! `per`: the stretch of time over which a limit or a budget counts.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Deserializer, Serialize, Serializer};
use time::{Date, OffsetDateTime, Time, UtcOffset};
use toolgate_protocol::{Duration, json};

/// A sliding window is kept in this many slots, so a meter is bounded and errs on the strict side by a thousandth at most.
const SLOTS: u64 = 1000;
const DAY_MILLIS: u64 = 86_400_000;
/// No clock on Earth is further from UTC.
const MAX_OFFSET_HOURS: i8 = 14;

/// A duration that slides, such as `1h`, or `day`, `week` or `month` in UTC or at an offset, such as `day +02:00`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(
    feature = "schema",
    derive(schemars::JsonSchema),
    schemars(with = "String", extend("pattern" = r"^((\d+(ms|s|m|h|d) ?)+|(day|week|month)( (UTC)?[+-]\d\d?(:\d\d)?)?)$"))
)]
pub enum Window {
    Sliding(Duration),
    Calendar(Period, UtcOffset),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Period {
    Day,
    /// It begins on Monday.
    Week,
    Month,
}

impl Window {
    /// When the slot that holds this time begins. A calendar's period is one slot.
    pub fn slot_of(self, at: u64) -> u64 {
        match self {
            Self::Sliding(length) => at - at % length.millis().div_ceil(SLOTS),
            Self::Calendar(period, offset) => period.around(at, offset).0,
        }
    }

    /// When what is used at this time stops counting.
    pub fn end_for(self, at: u64) -> u64 {
        match self {
            Self::Sliding(length) => at.saturating_add(length.millis()),
            Self::Calendar(period, offset) => period.around(at, offset).1,
        }
    }

    pub fn is_calendar(self) -> bool {
        matches!(self, Self::Calendar(..))
    }
}

impl Period {
    const ALL: [Self; 3] = [Self::Day, Self::Week, Self::Month];

    fn name(self) -> &'static str {
        match self {
            Self::Day => "day",
            Self::Week => "week",
            Self::Month => "month",
        }
    }

    /// When the period that holds this time begins, and when the next does. Past the year 9999, all is one period.
    fn around(self, at: u64, offset: UtcOffset) -> (u64, u64) {
        let moment = OffsetDateTime::from_unix_timestamp((at / 1000).cast_signed()).ok();
        let Some(moment) = moment.and_then(|moment| moment.checked_to_offset(offset)) else {
            return (json::MAX_SAFE_INTEGER, u64::MAX);
        };
        let (days_before, days) = self.place_of(moment.date());
        let midnight = moment.replace_time(Time::MIDNIGHT).unix_timestamp() * 1000;
        let start = midnight - i64::from(days_before) * DAY_MILLIS.cast_signed();
        let end = start + i64::from(days) * DAY_MILLIS.cast_signed();
        (start.max(0).cast_unsigned(), end.cast_unsigned())
    }

    /// How many of the period's days come before this one, and how many it has.
    fn place_of(self, date: Date) -> (u8, u8) {
        match self {
            Self::Day => (0, 1),
            Self::Week => (date.weekday().number_days_from_monday(), 7),
            Self::Month => (date.day() - 1, date.month().length(date.year())),
        }
    }
}

impl FromStr for Window {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (name, offset) = text.trim().split_once(' ').unwrap_or((text.trim(), "+0"));
        let Some(period) = Period::ALL.into_iter().find(|period| period.name() == name) else {
            return text.parse().map(Self::Sliding).map_err(|why| format!("{why}, nor `day`, `week` or `month`"));
        };
        match parse_offset(offset.trim()) {
            Some(offset) => Ok(Self::Calendar(period, offset)),
            None => Err(format!("`{offset:.24}` is not an offset from UTC, such as +02:00 or -05:00")),
        }
    }
}

fn parse_offset(text: &str) -> Option<UtcOffset> {
    let (sign, rest) = text.trim_start_matches("UTC").split_at_checked(1)?;
    let (hours, minutes) = rest.split_once(':').unwrap_or((rest, "0"));
    let (hours, minutes): (i8, i8) = (hours.parse().ok()?, minutes.parse().ok()?);
    if !(0..=MAX_OFFSET_HOURS).contains(&hours) || minutes < 0 {
        return None;
    }
    match sign {
        "+" => UtcOffset::from_hms(hours, minutes, 0).ok(),
        "-" => UtcOffset::from_hms(-hours, -minutes, 0).ok(),
        _ => None,
    }
}

/// Snapshots hold this text, and meters are named by it, so it never changes.
impl fmt::Display for Window {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Sliding(length) => length.fmt(f),
            Self::Calendar(period, offset) if offset.is_utc() => f.write_str(period.name()),
            Self::Calendar(period, offset) => {
                let sign = if offset.is_negative() { '-' } else { '+' };
                let minutes = offset.whole_minutes().abs();
                write!(f, "{} {sign}{:02}:{:02}", period.name(), minutes / 60, minutes % 60)
            }
        }
    }
}

impl Serialize for Window {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Window {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        json::parsed(deserializer, "a duration with a unit, such as 10m or 1h30m, or `day`, `week` or `month`")
    }
}
