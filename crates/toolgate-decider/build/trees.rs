//! Parses each shipped policy into a `Tree` of `policy/shipped.rs`, written as Rust.

use std::error::Error;
use std::path::PathBuf;
use std::{env, fmt, fs};

use serde::de::{DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};

pub fn write() -> Result<(), Box<dyn Error>> {
    let out = PathBuf::from(env::var("OUT_DIR")?);
    for folder in ["profiles", "sets"] {
        fs::create_dir_all(out.join(folder))?;
        for entry in fs::read_dir(format!("data/{folder}"))? {
            let file = entry?.path();
            if file.extension().is_some_and(|extension| extension == "yaml") {
                let text = fs::read_to_string(&file)?.replace("\r\n", "\n");
                let tree = TreeWriter { text: &text }.deserialize(serde_yaml::Deserializer::from_str(&text));
                let tree = tree.map_err(|error| format!("{}: {error}", file.display()))?;
                fs::write(out.join(file.strip_prefix("data")?).with_extension("rs"), tree)?;
            }
        }
    }
    Ok(())
}

#[derive(Clone, Copy)]
struct TreeWriter<'a> {
    text: &'a str,
}

impl<'de> DeserializeSeed<'de> for TreeWriter<'_> {
    type Value = String;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<String, D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for TreeWriter<'_> {
    type Value = String;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("text, a whole number, true, false, null, a list or a map")
    }

    fn visit_unit<E>(self) -> Result<String, E> {
        Ok("Tree::Null".into())
    }

    fn visit_bool<E>(self, value: bool) -> Result<String, E> {
        Ok(format!("Tree::Bool({value})"))
    }

    fn visit_u64<E>(self, value: u64) -> Result<String, E> {
        Ok(format!("Tree::Whole({value})"))
    }

    /// Text with no escape in it is lent as a slice of the file, whose address tells its place.
    fn visit_str<E>(self, value: &str) -> Result<String, E> {
        Ok(match value.as_ptr().addr().checked_sub(self.text.as_ptr().addr()) {
            Some(start) if start < self.text.len() => format!("Tree::Written({start}..{})", start + value.len()),
            _ => format!("Tree::Unescaped({value:?})"),
        })
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut seq: A) -> Result<String, A::Error> {
        let mut items = Vec::new();
        while let Some(item) = seq.next_element_seed(self)? {
            items.push(item);
        }
        Ok(format!("Tree::List(&[{}])", items.join(", ")))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<String, A::Error> {
        let mut entries = Vec::new();
        while let Some((key, value)) = map.next_entry_seed(self, self)? {
            entries.push(format!("({key}, {value})"));
        }
        Ok(format!("Tree::Map(&[{}])", entries.join(", ")))
    }
}
