//! How a field is written and read. Each module has a `write` and a `read`.

/// As its type says.
pub mod plain {
    use serde::Deserialize;
    use serde::de::MapAccess;

    pub fn write<T>(value: &T) -> &T {
        value
    }

    pub fn read<'de, A: MapAccess<'de>, T: Deserialize<'de>>(map: &mut A) -> Result<T, A::Error> {
        map.next_value()
    }
}

/// An amount as text, since a JSON number would round a long one.
pub mod exact {
    use toolgate_protocol::Amount;

    pub use super::plain::read;

    pub fn write(amount: &Amount) -> String {
        amount.to_string()
    }
}

/// A call, read by a parser of its own. Its arguments lie deeper in a snapshot than in their event,
/// which may already be at the limit of nesting.
pub mod afresh {
    use serde::de::{Error, MapAccess};
    use serde_json::value::RawValue;
    use toolgate_protocol::Call;

    pub use super::plain::write;

    pub fn read<'de, A: MapAccess<'de>>(map: &mut A) -> Result<Call, A::Error> {
        serde_json::from_str(map.next_value::<&RawValue>()?.get()).map_err(Error::custom)
    }
}
