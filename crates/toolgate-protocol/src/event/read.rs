//! Reads an event in one pass.
//!
//! serde's own tagged and flattened forms buffer the whole input and cannot refuse unknown fields.
//! Here the kind is found first, and its fields are read straight from the text while [`Envelope`]
//! picks out those that every event shares.

use std::borrow::Cow;
use std::fmt;
use std::marker::PhantomData;
use std::str::FromStr;

use serde::Deserialize;
use serde::de::value::{MapAccessDeserializer, StrDeserializer};
use serde::de::{self, DeserializeOwned, DeserializeSeed, Deserializer, IgnoredAny, MapAccess};

use super::{Body, Event, FullResponse};
use crate::json::{Key, MAX_SAFE_INTEGER};
use crate::text::without_bom;
use crate::{Error, ErrorCode, MAX_EVENT_BYTES, spelling};

const KINDS: [&str; 20] = [
    "start",
    "step",
    "user",
    "turn",
    "response",
    "call",
    "resolve",
    "result",
    "spawn",
    "exit",
    "grant",
    "revoke",
    "budget",
    "policy",
    "workspace",
    "mark",
    "shadow",
    "vars",
    "expire",
    "give_back",
];
const SHARED_FIELDS: [&str; 4] = ["event", "agent", "at", "key"];

impl FromStr for Event {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        if text.len() > MAX_EVENT_BYTES {
            let message = "The event is larger than 16 MiB. Send a large result as a `digest`.";
            return Err(Error::new(ErrorCode::TooLarge, message));
        }
        let text = without_bom(text);
        let bad = |error: serde_json::Error| bad_event(&error.to_string(), ".");
        let event = match &*kind_of(text).map_err(bad)? {
            "call" => read(text, Body::Call),
            "result" => read(text, Body::Result),
            "turn" => read(text, Body::Turn),
            "response" => read(text, FullResponse::into_body),
            "start" => read(text, Body::Start),
            "step" => read(text, |NoFields {}| Body::Step),
            "user" => read(text, |NoFields {}| Body::User),
            "resolve" => read(text, Body::Resolve),
            "spawn" => read(text, Body::Spawn),
            "exit" => read(text, |NoFields {}| Body::Exit),
            "grant" => read(text, Body::Grant),
            "revoke" => read(text, Body::Revoke),
            "budget" => read(text, Body::Budget),
            "policy" => read(text, Body::Policy),
            "workspace" => read(text, Body::Workspace),
            "mark" => read(text, Body::Mark),
            "shadow" => read(text, Body::Shadow),
            "vars" => read(text, Body::Vars),
            "expire" => read(text, Body::Expire),
            "give_back" => read(text, Body::GiveBack),
            other => {
                let hint = spelling::hint(other, &KINDS);
                return Err(bad_event(&format!("unknown event `{other:.64}`"), &format!(". {hint}")));
            }
        };
        event.map_err(bad)
    }
}

/// The cause is cut short, since it may quote a large value.
fn bad_event(cause: &str, ending: &str) -> Error {
    Error::new(ErrorCode::BadEvent, format!("Bad event: {cause:.400}{ending}"))
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct NoFields {}

fn kind_of(text: &str) -> serde_json::Result<Cow<'_, str>> {
    #[derive(Deserialize)]
    #[serde(expecting = "an object with an `event` field")]
    struct Tagged<'a> {
        #[serde(borrow)]
        event: Cow<'a, str>,
    }

    match text.strip_prefix(r#"{"event":""#).and_then(|rest| rest.split_once('"')) {
        Some((kind, _)) if !kind.contains('\\') => Ok(kind.into()),
        _ => serde_json::from_str::<Tagged<'_>>(text).map(|tagged| tagged.event),
    }
}

#[inline(never)]
fn read<T: DeserializeOwned>(text: &str, wrap: fn(T) -> Body) -> serde_json::Result<Event> {
    struct Fields<'a, T>(&'a mut Shared, PhantomData<T>);

    impl<'de, T: Deserialize<'de>> de::Visitor<'de> for Fields<'_, T> {
        type Value = T;

        fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.write_str("an object with an `event` field")
        }

        fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<T, A::Error> {
            T::deserialize(MapAccessDeserializer::new(Envelope { map, shared: self.0, field: Cow::Borrowed("") }))
        }
    }

    let mut shared = Shared::default();
    let mut json = serde_json::Deserializer::from_str(text);
    // Whatever can nest is read by `crate::json`, which has a limit of its own and words it.
    json.disable_recursion_limit();
    let fields = json.deserialize_map(Fields(&mut shared, PhantomData))?;
    json.end()?;
    Ok(Event { body: wrap(fields), agent: shared.agent, at: shared.at, key: shared.key })
}

#[derive(Default)]
struct Shared {
    seen: [bool; SHARED_FIELDS.len()],
    agent: Option<String>,
    at: Option<u64>,
    key: Option<String>,
}

/// An event's entries without the shared ones, which it keeps aside.
struct Envelope<'a, 'de, A> {
    map: A,
    shared: &'a mut Shared,
    field: Cow<'de, str>,
}

impl<'de, A: MapAccess<'de>> Envelope<'_, 'de, A> {
    fn next_own_field(&mut self) -> Result<Option<&str>, A::Error> {
        while let Some(Key { text: field }) = self.map.next_key()? {
            self.field = field;
            let Some((_, seen)) =
                SHARED_FIELDS.iter().zip(&mut self.shared.seen).find(|(name, _)| self.field == **name)
            else {
                return Ok(Some(&self.field));
            };
            if std::mem::replace(seen, true) {
                return Err(de::Error::custom(format_args!("duplicate field `{}`", self.field)));
            }
            match &*self.field {
                "agent" => self.shared.agent = self.next_value()?,
                "key" => self.shared.key = self.next_value()?,
                "at" => self.shared.at = millis(self.next_value()?)?,
                _ => _ = self.next_value::<IgnoredAny>()?,
            }
        }
        Ok(None)
    }
}

impl<'de, A: MapAccess<'de>> MapAccess<'de> for Envelope<'_, 'de, A> {
    type Error = A::Error;

    fn next_key_seed<K: DeserializeSeed<'de>>(&mut self, seed: K) -> Result<Option<K::Value>, A::Error> {
        let Some(field) = self.next_own_field()? else { return Ok(None) };
        seed.deserialize(StrDeserializer::<FieldError>::new(field)).map(Some).map_err(de::Error::custom)
    }

    fn next_value_seed<V: DeserializeSeed<'de>>(&mut self, seed: V) -> Result<V::Value, A::Error> {
        self.map.next_value_seed(seed).map_err(|error| in_field(&self.field, error))
    }
}

fn in_field<E: de::Error>(field: &str, error: E) -> E {
    E::custom(format_args!("in `{field}`, {error}"))
}

fn millis<E: de::Error>(at: Option<f64>) -> Result<Option<u64>, E> {
    match at {
        None => Ok(None),
        Some(at) if (0.0..=MAX_SAFE_INTEGER as f64).contains(&at) => Ok(Some(at as u64)),
        Some(_) => Err(E::custom("`at` must be a time in milliseconds, from 0 to 2^53")),
    }
}

/// The error of reading a field's name. serde's own would keep no more than a sentence of it.
#[derive(Debug)]
struct FieldError(String);

impl de::Error for FieldError {
    fn custom<T: fmt::Display>(message: T) -> Self {
        Self(message.to_string())
    }

    fn unknown_field(field: &str, own: &'static [&'static str]) -> Self {
        let known = [own, &SHARED_FIELDS].concat();
        Self(format!("unknown field `{field:.64}` ({})", spelling::hint(field, &known)))
    }
}

impl fmt::Display for FieldError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for FieldError {}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Call;

    fn fault(text: &str) -> String {
        text.parse::<Event>().unwrap_err().message
    }

    #[test]
    fn fields_come_in_any_order() {
        let expected = Event::from(Call::new("c", "ls", Default::default())).for_agent("k").at(5);
        let text = serde_json::to_string(&expected).unwrap();
        assert_eq!(text, r#"{"event":"call","id":"c","tool":"ls","args":{},"agent":"k","at":5}"#);
        assert_eq!(text.parse(), Ok(expected.clone()));
        assert_eq!(r#" {"at":5.7, "tool":"ls", "event":"c\u0061ll", "id":"c", "agent":"k"} "#.parse(), Ok(expected));
    }

    #[test]
    fn a_fault_names_its_cause() {
        for (text, cause) in [
            (r#"{"event":"cal"}"#, "Did you mean `call`?"),
            (r#"{"event":"resolve","id":"a","aprove":true}"#, "Did you mean `approve`?"),
            (r#"{"event":"step","agnt":"a"}"#, "Did you mean `agent`?"),
            (r#"{"event":"call","id":"a"}"#, "missing field `tool`"),
            (r#"{"event":"call","id":"a","tool":"t","args":{"a":{"b":1,"b":2}}}"#, "in `args`, duplicate key `b`"),
            (r#"{"event":"call","id":"a","tool":"t","args":[]}"#, "in `args`, expected an object"),
            (r#"{"event":"step","event":"user"}"#, "duplicate field `event`"),
            (r#"{"event":"step","at":-1}"#, "`at` must be a time"),
            (r#"{"event":"response","cost":-1}"#, "in `cost`, an amount cannot be negative"),
            (r#"{"event":"turn","input_tokens":9.0,"input_chars":1.5}"#, "in `input_chars`, expected a whole"),
            (r#"{"event":"step"} x"#, "trailing characters"),
            (r#"["step"]"#, "an object with an `event` field"),
        ] {
            assert!(fault(text).contains(cause), "{text}: {}", fault(text));
        }
        let deep = format!(r#"{{"event":"result","id":"a","output":{}}}"#, "[".repeat(200));
        assert!(fault(&deep).contains("128 levels"));
    }
}
