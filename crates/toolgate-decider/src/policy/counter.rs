//! What an entry of `limits` and one of `budgets` have in common: a meter, who shares it, and a cap.

use std::fmt;

use serde::de::{self, Deserialize, Deserializer};
use serde_json::Value;
use toolgate_protocol::Amount;
use toolgate_protocol::json::Object;

use super::document::Json;
use super::window::Window;
use crate::digest::Hasher;
use crate::pattern::{ArgumentPath, number};
use crate::source::{Fault, Text, or_note};
use crate::text::quote;

/// What begins the name of each meter that sessions share. A store has a record of that name.
pub const SHARED_PREFIX: &str = "counter:";
const MAX_ID_CHARS: usize = 100;

#[derive(Debug)]
pub struct Counter {
    pub id: Option<String>,
    /// Names its meter: a digest of its `id`, or else of what it measures, so a new cap keeps the count.
    pub meter: String,
    /// Sessions in which this variable has the same value share the meter.
    pub by: Option<ArgumentPath>,
    pub per: Option<Window>,
    pub max: Cap,
}

/// An amount, or a `$variable` that holds one.
#[derive(Clone, Debug)]
pub enum Cap {
    Fixed(Amount),
    Variable(ArgumentPath),
}

/// The keys of an entry that make its counter.
pub struct CounterKeys<'a> {
    pub id: Option<&'a Text>,
    pub by: Option<&'a Text>,
    pub per: Option<Window>,
    pub max: &'a Cap,
}

/// Why a counter cannot be kept in a session.
#[derive(Clone, Copy)]
pub enum Unkept<'a> {
    /// Its `by` is not set to a text or a number.
    NoSharer(&'a ArgumentPath),
    /// Its cap is not set to an amount.
    NoCap(&'a ArgumentPath),
    /// The session has no store with shared counters.
    NoStore,
}

impl Counter {
    /// `measure` holds what tells the entry from others, but for these keys.
    pub fn compile(keys: &CounterKeys<'_>, measure: &mut Hasher, faults: &mut Vec<Fault>) -> Self {
        let id = keys.id.and_then(|id| or_note(parse_id(id), faults));
        let by = keys.by.and_then(|by| or_note(variable(&by.value).map_err(|why| Fault::new(by.span, why)), faults));
        let window = keys.per.map(|window| window.to_string());
        let meter = match &id {
            Some(id) => Hasher::default().text("id").text(id).optional(window.as_deref()).finish(),
            None if keys.per.is_some_and(Window::is_calendar) => measure.optional(window.as_deref()).finish(),
            None => measure.finish(),
        };
        Self { id, meter: meter.medium_hex(), by, per: keys.per, max: keys.max.clone() }
    }

    /// The name of its meter in a session with these variables. It shows nothing of their values.
    pub fn meter_in(&self, vars: &Object) -> Result<String, Unkept<'_>> {
        let Some(by) = &self.by else { return Ok(self.meter.clone()) };
        // One process may have a customer's id as a number, and another as text.
        let sharer = match by.get_variable(vars) {
            Some(Value::String(text)) if !text.is_empty() => text.clone(),
            Some(Value::Number(number)) => number.to_string(),
            _ => return Err(Unkept::NoSharer(by)),
        };
        let digest = Hasher::default().text(&self.meter).text(by.text()).text(&sharer).finish();
        Ok(format!("{SHARED_PREFIX}{}", digest.medium_hex()))
    }

    pub fn has_meter_of(&self, other: &Self) -> bool {
        self.meter == other.meter
            && self.by.as_ref().map(ArgumentPath::text) == other.by.as_ref().map(ArgumentPath::text)
    }

    pub fn max_in(&self, vars: &Object) -> Result<Amount, Unkept<'_>> {
        match &self.max {
            Cap::Fixed(max) => Ok(*max),
            Cap::Variable(path) => {
                let max = path.get_variable(vars).and_then(number).and_then(|max| max.as_f64());
                max.and_then(|max| max.try_into().ok()).ok_or(Unkept::NoCap(path))
            }
        }
    }
}

/// An id stands where a pattern would, in decisions and reports, so it must not look like one.
pub fn parse_id(id: &Text) -> Result<String, Fault> {
    let is_plain = |c: char| c.is_alphanumeric() || "_-./:".contains(c);
    if (1..=MAX_ID_CHARS).contains(&id.value.chars().count()) && id.value.chars().all(is_plain) {
        return Ok(id.value.clone());
    }
    let hint = format!("An id is up to {MAX_ID_CHARS} letters, digits and _ - . / :, such as `daily-refunds`.");
    Err(Fault::new(id.span, format!("`{}` is not a valid id", quote(&id.value))).hint(hint))
}

fn variable(text: &str) -> Result<ArgumentPath, String> {
    let path = ArgumentPath::new(text);
    if !path.is_one_variable() {
        return Err(format!("`{}` is not one of the session's variables, such as `$customer`", quote(text)));
    }
    Ok(path)
}

impl<'de> Deserialize<'de> for Cap {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let Json(written) = Json::deserialize(deserializer)?;
        let cap = match &written {
            Value::String(text) if text.starts_with('$') => variable(text).map(Self::Variable),
            Value::String(text) => text.parse().map(Self::Fixed),
            Value::Number(amount) if amount.is_f64() => amount.as_f64().unwrap_or_default().try_into().map(Self::Fixed),
            Value::Number(whole) => whole.to_string().parse().map(Self::Fixed),
            _ => Err("expected an amount such as 2.50, or a `$variable`".into()),
        };
        cap.map_err(de::Error::custom)
    }
}

impl fmt::Display for Cap {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Fixed(amount) => amount.fmt(f),
            Self::Variable(path) => path.fmt(f),
        }
    }
}
