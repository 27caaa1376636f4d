//! SHA-256, of text and of JSON values.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::Value;
use sha2::{Digest as _, Sha256};
use toolgate_protocol::json::{self, Object};

/// A SHA-256 hash, written in hexadecimal.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Digest([u8; 32]);

impl Digest {
    pub fn of(text: &str) -> Self {
        Self(Sha256::digest(text).into())
    }

    /// The first 48 bits: enough to tell neighbouring calls apart, and exact in any JSON reader.
    pub fn short(self) -> u64 {
        let [a, b, c, d, e, f, ..] = self.0;
        u64::from_be_bytes([0, 0, a, b, c, d, e, f])
    }

    /// The same bits in hexadecimal.
    pub fn short_hex(self) -> String {
        self.hex(6)
    }

    /// The first 128 bits in hexadecimal, which nobody can make two things share.
    pub fn medium_hex(self) -> String {
        self.hex(16)
    }

    fn hex(self, bytes: usize) -> String {
        let mut text = String::with_capacity(2 * bytes);
        for byte in self.0.into_iter().take(bytes) {
            text.extend(char::from_digit(u32::from(byte >> 4), 16));
            text.extend(char::from_digit(u32::from(byte & 15), 16));
        }
        text
    }
}

impl fmt::Display for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.hex(self.0.len()))
    }
}

impl FromStr for Digest {
    type Err = String;

    fn from_str(hex: &str) -> Result<Self, String> {
        let malformed = || "not a SHA-256 digest".to_owned();
        let mut digits = hex.chars().map_while(|digit| digit.to_digit(16));
        let mut bytes = [0; 32];
        for byte in &mut bytes {
            let (Some(high), Some(low)) = (digits.next(), digits.next()) else { return Err(malformed()) };
            *byte = (high << 4 | low) as u8;
        }
        if hex.len() == 2 * bytes.len() { Ok(Self(bytes)) } else { Err(malformed()) }
    }
}

impl Serialize for Digest {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Digest {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        json::parsed(deserializer, "a SHA-256 digest")
    }
}

/// Hashes a sequence of parts so that no two sequences read alike, and equal JSON hashes alike
/// whatever the order of its keys or the spelling of its numbers. Snapshots and logs hold the result.
#[derive(Default)]
pub struct Hasher(Sha256);

impl Hasher {
    pub fn text(&mut self, text: &str) -> &mut Self {
        self.0.update(text);
        // No UTF-8 text holds this byte.
        self.0.update([0xff]);
        self
    }

    pub fn optional(&mut self, text: Option<&str>) -> &mut Self {
        match text {
            Some(text) => self.tag(b's').text(text),
            None => self.tag(b'-'),
        }
    }

    pub fn number(&mut self, number: u64) -> &mut Self {
        self.0.update(number.to_le_bytes());
        self
    }

    pub fn value(&mut self, value: &Value) -> &mut Self {
        match value {
            Value::Null => self.tag(b'-'),
            Value::Bool(flag) => self.tag(if *flag { b't' } else { b'f' }),
            Value::String(text) => self.tag(b's').text(text),
            Value::Array(items) => items.iter().fold(self.tag(b'['), Self::value).tag(b']'),
            Value::Object(object) => self.object(object),
            Value::Number(number) => {
                let float = number.as_f64().unwrap_or_default();
                match number.as_i128().filter(|&whole| whole != float as i128) {
                    Some(too_long_for_a_float) => self.tag(b'i').text(&too_long_for_a_float.to_string()),
                    // Adding zero turns -0 into 0.
                    None => self.tag(b'n').number((float + 0.0).to_bits()),
                }
            }
        }
    }

    pub fn object(&mut self, object: &Object) -> &mut Self {
        // Another crate in a native build may switch serde_json to keeping keys in their given order.
        if !object.keys().is_sorted() {
            let mut sorted = object.clone();
            sorted.sort_keys();
            return self.object(&sorted);
        }
        object.iter().fold(self.tag(b'{'), |this, (key, value)| this.tag(b':').text(key).value(value)).tag(b'}')
    }

    pub fn finish(&mut self) -> Digest {
        Digest(self.0.finalize_reset().into())
    }

    fn tag(&mut self, tag: u8) -> &mut Self {
        self.0.update([tag]);
        self
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn hash(text: &str) -> Digest {
        Hasher::default().value(&serde_json::from_str(text).unwrap()).finish()
    }

    #[test]
    fn equal_json_hashes_alike_and_nothing_else_does() {
        assert_eq!(hash(r#"{"a": 1.0, "b": [-0.0, 1e2]}"#), hash(r#"{"b": [0, 100], "a": 1}"#));
        let distinct = [
            "1",
            r#""1""#,
            "[1]",
            "[[1],2]",
            "[[1,2]]",
            r#"["a","b"]"#,
            r#"["ab"]"#,
            "9007199254740992",
            "9007199254740993",
        ];
        for (index, a) in distinct.iter().enumerate() {
            assert!(distinct[..index].iter().all(|b| hash(a) != hash(b)), "{a}");
        }
        assert_eq!(hash("1").to_string().parse(), Ok(hash("1")));
    }
}
