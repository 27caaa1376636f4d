//! JSON read strictly: where parsers disagree on a text's meaning, it is refused.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt;
use std::marker::PhantomData;
use std::str::FromStr;

use serde::de::{self, DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_json::value::RawValue;

/// The largest integer that every JSON reader holds exactly.
pub const MAX_SAFE_INTEGER: u64 = (1 << 53) - 1;

/// As in `serde_json`, which has to be able to read whatever an event could hold.
pub const MAX_DEPTH: usize = 128;

/// A JSON object, as a call's arguments are.
pub type Object = serde_json::Map<String, Value>;

/// JSON that is kept as its text, for whoever reads it next.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(transparent)]
pub struct RawJson(Box<RawValue>);

impl RawJson {
    /// The JSON of a value.
    ///
    /// # Errors
    /// If the value has none, as a map does whose keys are no text.
    pub fn of(value: &impl Serialize) -> serde_json::Result<Self> {
        serde_json::value::to_raw_value(value).map(Self)
    }

    /// Its text.
    pub fn get(&self) -> &str {
        self.0.get()
    }
}

impl PartialEq for RawJson {
    fn eq(&self, other: &Self) -> bool {
        self.get() == other.get()
    }
}

/// The key of an object, borrowed from the text unless it holds an escape.
#[doc(hidden)]
#[derive(Deserialize)]
#[serde(transparent)]
#[non_exhaustive]
pub struct Key<'a> {
    #[serde(borrow)]
    pub text: Cow<'a, str>,
}

/// A value that holds no duplicate key. The gate might read one of the two and the tool the other.
pub struct Strict(pub Value);

impl<'de> Deserialize<'de> for Strict {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        StrictVisitor { depth: 0 }.deserialize(deserializer).map(Self)
    }
}

#[derive(Clone, Copy)]
struct StrictVisitor {
    /// How many lists and objects are around the value.
    depth: usize,
}

impl StrictVisitor {
    /// The value of one of an event's fields.
    const IN_EVENT: Self = Self { depth: 1 };

    fn inner<E: de::Error>(self) -> Result<Self, E> {
        let depth = self.depth + 1;
        if depth >= MAX_DEPTH {
            return Err(E::custom(format_args!("nested {MAX_DEPTH} levels deep or more")));
        }
        Ok(Self { depth })
    }
}

impl<'de> DeserializeSeed<'de> for StrictVisitor {
    type Value = Value;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Value, D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for StrictVisitor {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a JSON value")
    }

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_bool<E>(self, value: bool) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_u64<E>(self, value: u64) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_i64<E>(self, value: i64) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_f64<E>(self, value: f64) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_str<E>(self, value: &str) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut seq: A) -> Result<Value, A::Error> {
        let inner = self.inner()?;
        let mut items = Vec::new();
        while let Some(item) = seq.next_element_seed(inner)? {
            items.push(item);
        }
        Ok(items.into())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Value, A::Error> {
        let inner = self.inner()?;
        let mut object = Object::new();
        while let Some(key) = map.next_key::<String>()? {
            match object.entry(key) {
                serde_json::map::Entry::Vacant(slot) => slot.insert(map.next_value_seed(inner)?),
                serde_json::map::Entry::Occupied(slot) => return Err(duplicate(slot.key())),
            };
        }
        Ok(object.into())
    }
}

fn duplicate<E: de::Error>(key: &str) -> E {
    E::custom(format_args!("duplicate key `{key:.64}`"))
}

pub(crate) fn value<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Value>, D::Error> {
    StrictVisitor::IN_EVENT.deserialize(deserializer).map(Some)
}

pub(crate) fn object<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Object, D::Error> {
    Ok(optional_object(deserializer)?.unwrap_or_default())
}

pub(crate) fn optional_object<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Object>, D::Error> {
    match StrictVisitor::IN_EVENT.deserialize(deserializer)? {
        Value::Object(object) => Ok(Some(object)),
        Value::Null => Ok(None),
        _ => Err(de::Error::custom("expected an object")),
    }
}

/// A count, which some languages write as `900.0`.
pub(crate) fn count<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<u64>, D::Error> {
    match Option::<f64>::deserialize(deserializer)? {
        Some(number) if number < 0.0 || number.fract() != 0.0 => {
            Err(de::Error::custom("expected a whole number that is not negative"))
        }
        number => Ok(number.map(|number| (number as u64).min(MAX_SAFE_INTEGER))),
    }
}

/// A map that holds no duplicate key.
pub(crate) fn map<'de, D: Deserializer<'de>, V: Deserialize<'de>>(from: D) -> Result<BTreeMap<String, V>, D::Error> {
    struct Unique<V>(PhantomData<V>);

    impl<'de, V: Deserialize<'de>> Visitor<'de> for Unique<V> {
        type Value = BTreeMap<String, V>;

        fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.write_str("an object")
        }

        fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
            let mut entries = BTreeMap::new();
            while let Some(key) = map.next_key::<String>()? {
                if entries.contains_key(&key) {
                    return Err(duplicate(&key));
                }
                entries.insert(key, map.next_value()?);
            }
            Ok(entries)
        }
    }

    from.deserialize_map(Unique(PhantomData))
}

/// Reads a string and parses it, for types that are written as text.
///
/// # Errors
/// When the value is no string, naming `expected`, or does not parse.
pub fn parsed<'de, D: Deserializer<'de>, T: FromStr<Err = String>>(from: D, expected: &str) -> Result<T, D::Error> {
    struct Text<'a, T>(&'a str, PhantomData<T>);

    impl<T: FromStr<Err = String>> Visitor<'_> for Text<'_, T> {
        type Value = T;

        fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.write_str(self.0)
        }

        fn visit_str<E: de::Error>(self, text: &str) -> Result<T, E> {
            text.parse().map_err(E::custom)
        }
    }

    from.deserialize_str(Text(expected, PhantomData))
}
