//! Reads typed values out of a parsed file, so that every error has a place and a spelling hint.

use std::fmt;
use std::marker::PhantomData;

use serde::de::value::{MapDeserializer, SeqDeserializer};
use serde::de::{self, Deserialize, Deserializer, IntoDeserializer, MapAccess, SeqAccess, Unexpected, Visitor};
use toolgate_protocol::spelling;

use crate::sort::sort_by;
use crate::source::{At, Fault, Span};
use crate::text::quote;

#[derive(Clone, Debug)]
pub struct Node {
    pub span: Span,
    pub kind: Kind,
}

#[derive(Clone, Debug)]
pub enum Kind {
    Null,
    Bool(bool),
    Number(serde_json::Number),
    Text(String),
    List(Vec<Node>),
    Map(Vec<(Node, Node)>),
}

/// A list, which may be written as its only item.
#[derive(Clone, Debug)]
pub struct Several<T>(pub Vec<T>);

impl<T> Default for Several<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

/// A map with keys of the author's choice, in the order of those keys. Nothing is looked up in one.
#[derive(Clone, Debug)]
pub struct Named<T>(pub Vec<(At<String>, T)>);

impl<T> Default for Named<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

/// The entries of several maps, in the order of their keys. Those of one key stay in the order of the maps.
pub fn all_entries<'a, T>(maps: impl Iterator<Item = &'a Named<T>>) -> Vec<&'a (At<String>, T)> {
    let mut entries: Vec<_> = maps.flat_map(|map| &map.0).collect();
    sort_by(&mut entries, |(a, _), (b, _)| a.value.cmp(&b.value));
    entries
}

/// The same, with only the last entry for each key.
pub fn latest_of_each<'a, T>(maps: impl Iterator<Item = &'a Named<T>>) -> Vec<&'a (At<String>, T)> {
    let entries = all_entries(maps);
    entries.chunk_by(|(a, _), (b, _)| a.value == b.value).filter_map(|same| same.last().copied()).collect()
}

/// The names by which [`At`], [`Several`] and [`Named`] ask a [`Node`] for what serde has no word for.
const AT: &str = "$At";
const SEVERAL: &str = "$Several";
const NAMED: &str = "$Named";
/// A struct whose first field has this name may be written as that field alone.
const SHORTHAND: &str = "match";

impl<'de, T: Deserialize<'de>> Deserialize<'de> for At<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let (span, value) = deserializer.deserialize_newtype_struct(AT, FromSeq(PhantomData))?;
        Ok(Self { value, span: Span(span) })
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Several<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_newtype_struct(SEVERAL, FromSeq(PhantomData)).map(Self)
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Named<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_newtype_struct(NAMED, Self::default())
    }
}

impl<'de, T: Deserialize<'de>> Visitor<'de> for Named<T> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a map")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some(entry) = map.next_entry()? {
            self.0.push(entry);
        }
        Ok(self)
    }
}

struct FromSeq<T>(PhantomData<T>);

impl<'de, T: Deserialize<'de>> Visitor<'de> for FromSeq<T> {
    type Value = T;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a value from a policy file")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, seq: A) -> Result<T, A::Error> {
        T::deserialize(de::value::SeqAccessDeserializer::new(seq))
    }
}

impl Node {
    fn text(&self) -> Option<&str> {
        if let Kind::Text(text) = &self.kind { Some(text) } else { None }
    }

    fn place<T>(&self, result: Result<T, Fault>) -> Result<T, Fault> {
        result.map_err(|fault| Fault { span: fault.span.or(Some(self.span)), ..fault })
    }

    fn mismatch(&self, expected: &str) -> Fault {
        let found = match &self.kind {
            Kind::Null => "nothing".into(),
            Kind::Bool(flag) => format!("`{flag}`"),
            Kind::Number(number) => format!("`{number}`"),
            Kind::Text(text) => format!("`{}`", quote(text)),
            Kind::List(_) => "a list".into(),
            Kind::Map(_) => "a map".into(),
        };
        Fault::new(self.span, format!("expected {expected}, found {found}"))
    }

    fn sorted(&self) -> Result<Vec<&(Node, Node)>, Fault> {
        let mut entries = match &self.kind {
            Kind::Map(entries) => Vec::from_iter(entries),
            Kind::Null => Vec::new(),
            _ => return Err(self.mismatch("a map")),
        };
        sort_by(&mut entries, |(a, _), (b, _)| a.text().cmp(&b.text()));
        Ok(entries)
    }

    fn list<'de, 'a, V: Visitor<'de>>(&self, items: Items<'_, 'a>, visitor: V) -> Result<V::Value, Fault> {
        self.place(visitor.visit_seq(SeqDeserializer::new(items)))
    }

    fn map<'de, 'a, V: Visitor<'de>>(&self, entries: Entries<'_, 'a>, visitor: V) -> Result<V::Value, Fault> {
        self.place(visitor.visit_map(MapDeserializer::new(entries)))
    }
}

// Trait objects, so that each visitor is compiled once however a node hands over its parts.
type Items<'i, 'a> = &'i mut dyn Iterator<Item = &'a Node>;
type Entries<'i, 'a> = &'i mut dyn Iterator<Item = (&'a Node, &'a Node)>;

impl<'de> Deserializer<'de> for &Node {
    type Error = Fault;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
        self.place(match &self.kind {
            Kind::Null => visitor.visit_unit(),
            Kind::Bool(flag) => visitor.visit_bool(*flag),
            Kind::Text(text) => visitor.visit_str(text),
            Kind::List(_) => self.deserialize_seq(visitor),
            Kind::Map(_) => self.deserialize_map(visitor),
            Kind::Number(number) => match (number.as_u64(), number.as_i64()) {
                (Some(whole), _) => visitor.visit_u64(whole),
                (_, Some(negative)) => visitor.visit_i64(negative),
                _ => visitor.visit_f64(number.as_f64().unwrap_or_default()),
            },
        })
    }

    fn deserialize_bool<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
        let Kind::Bool(flag) = self.kind else { return Err(self.mismatch("true or false")) };
        visitor.visit_bool(flag)
    }

    fn deserialize_u64<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
        let whole = if let Kind::Number(number) = &self.kind { number.as_u64() } else { None };
        self.place(visitor.visit_u64(whole.ok_or_else(|| self.mismatch("a whole number that is not negative"))?))
    }

    fn deserialize_str<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
        let Kind::Text(text) = &self.kind else {
            return Err(self.mismatch(&(&visitor as &dyn de::Expected).to_string()));
        };
        self.place(visitor.visit_str(text))
    }

    fn deserialize_string<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
        self.deserialize_str(visitor)
    }

    fn deserialize_identifier<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
        self.deserialize_str(visitor)
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
        if matches!(self.kind, Kind::Null) { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
        let items = match &self.kind {
            Kind::List(items) => items.as_slice(),
            Kind::Null => &[],
            _ => return Err(self.mismatch("a list").hint("Write it as [first, second].")),
        };
        self.list(&mut items.iter(), visitor)
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
        self.deserialize_struct("", &[], visitor)
    }

    fn deserialize_struct<V: Visitor<'de>>(self, _: &str, keys: &[&str], visitor: V) -> Result<V::Value, Fault> {
        match (&self.kind, keys.first()) {
            (Kind::Map(entries), _) => self.map(&mut entries.iter().map(|(key, value)| (key, value)), visitor),
            (Kind::Null, _) => self.map(&mut std::iter::empty(), visitor),
            (Kind::Text(_), Some(&SHORTHAND)) => {
                let key = Node { span: self.span, kind: Kind::Text(SHORTHAND.into()) };
                self.map(&mut std::iter::once((&key, self)), visitor)
            }
            (_, Some(_)) => Err(self.mismatch("a map").hint(format!("Its keys are: {}.", keys.join(", ")))),
            (_, None) => Err(self.mismatch("a map")),
        }
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &str,
        names: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Fault> {
        match &self.kind {
            Kind::Text(name) => self.place(visitor.visit_enum(name.as_str().into_deserializer())),
            _ => Err(self.mismatch(&format!("one of {}", names.join(", ")))),
        }
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, name: &str, visitor: V) -> Result<V::Value, Fault> {
        match (name, &self.kind) {
            (AT, _) => {
                let span = Node { span: self.span, kind: Kind::Number(self.span.0.into()) };
                self.list(&mut [&span, self].into_iter(), visitor)
            }
            (SEVERAL, Kind::List(items)) => self.list(&mut items.iter(), visitor),
            (SEVERAL, _) => self.list(&mut std::iter::once(self), visitor),
            (NAMED, _) => self.map(&mut self.sorted()?.into_iter().map(|(key, value)| (key, value)), visitor),
            _ => visitor.visit_newtype_struct(self),
        }
    }

    serde::forward_to_deserialize_any! {
        i8 i16 i32 i64 u8 u16 u32 f32 f64 char bytes byte_buf unit unit_struct tuple tuple_struct ignored_any
    }
}

impl IntoDeserializer<'_, Fault> for &Node {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}

impl de::Error for Fault {
    fn custom<T: fmt::Display>(message: T) -> Self {
        Self { span: None, message: message.to_string(), hint: None }
    }

    fn invalid_type(found: Unexpected<'_>, expected: &dyn de::Expected) -> Self {
        Self::custom(format_args!("expected {expected}, found {}", quote(&found.to_string())))
    }

    fn unknown_field(key: &str, known: &'static [&'static str]) -> Self {
        Self::custom(format_args!("unknown key `{}`", quote(key))).hint(spelling::hint(key, known))
    }

    fn unknown_variant(value: &str, known: &'static [&'static str]) -> Self {
        Self::custom(format_args!("unknown value `{}`", quote(value))).hint(spelling::hint(value, known))
    }

    fn missing_field(key: &'static str) -> Self {
        Self::custom(format_args!("the key `{key}` is missing"))
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Fault {}
