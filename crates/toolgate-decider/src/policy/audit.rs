//! `audit.redact`: the values that are kept out of the log.

use std::fmt;

use serde::Deserialize;
use serde::de::{self, Deserializer, MapAccess, Visitor};

use super::node::Several;
use crate::pattern::{ArgumentPath, Sensitive};
use crate::source::{At, Fault, Text, or_note};
use crate::text::quote;

/// What the audit log keeps.
#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct AuditDoc {
    /// The arguments whose values are masked before a line is written.
    pub redact: Vec<At<RedactionDoc>>,
}

/// The dotted path of an argument, or a map from paths to what to look for in them: `{ "**": { holds: card_number } }`.
#[derive(Clone, Debug)]
pub enum RedactionDoc {
    Whole(String),
    Within(Vec<(Text, HoldsDoc)>),
}

/// What to mask in a value. The rest of it stays.
#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct HoldsDoc {
    /// `card_number`, `secret`, or a list of them.
    pub holds: Several<Sensitive>,
}

#[derive(Debug)]
pub struct Redaction {
    pub path: ArgumentPath,
    /// With none, the whole value is masked.
    pub holds: Vec<Sensitive>,
}

impl Redaction {
    pub fn compile(At { value, span }: &At<RedactionDoc>, faults: &mut Vec<Fault>) -> Vec<Self> {
        match value {
            RedactionDoc::Whole(path) => {
                Vec::from_iter(or_note(Self::new(&At { value: path.clone(), span: *span }, &[]), faults))
            }
            RedactionDoc::Within(entries) => {
                entries.iter().filter_map(|(path, doc)| or_note(Self::new(path, &doc.holds.0), faults)).collect()
            }
        }
    }

    /// Whether it looks for something in every value, wherever that is.
    pub fn is_everywhere(&self) -> bool {
        self.path.text() == "**" && !self.holds.is_empty()
    }

    fn new(written: &Text, holds: &[Sensitive]) -> Result<Self, Fault> {
        let path = ArgumentPath::parse(written)?;
        if path.is_from_host() {
            let fault = Fault::new(written.span, format!("`{}` is not the path of an argument", quote(&written.value)));
            return Err(fault.hint("Leave out the `$`. A path masks facts, variables and labels of that name too."));
        }
        Ok(Self { path, holds: holds.to_vec() })
    }
}

impl<'de> Deserialize<'de> for RedactionDoc {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct PathOrMap;

        impl<'de> Visitor<'de> for PathOrMap {
            type Value = RedactionDoc;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str(r#"a path such as customer.email, or a map such as { "**": { holds: card_number } }"#)
            }

            fn visit_str<E: de::Error>(self, path: &str) -> Result<RedactionDoc, E> {
                Ok(RedactionDoc::Whole(path.into()))
            }

            fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<RedactionDoc, A::Error> {
                let mut entries = Vec::new();
                while let Some(entry) = map.next_entry()? {
                    entries.push(entry);
                }
                Ok(RedactionDoc::Within(entries))
            }
        }

        deserializer.deserialize_any(PathOrMap)
    }
}
