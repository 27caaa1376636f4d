//! The profiles and sets that come with toolgate. Each is a file under `data/`, which the build has parsed
//! already, since a hook loads several of them for every call.

use std::collections::BTreeMap;
use std::ops::Range;

use super::node::{Kind, Node};
use crate::source::Span;

macro_rules! files {
    ($folder:literal: $($name:literal),*) => {
        &[$(Shipped {
            name: $name,
            text: include_str!(concat!("../../data/", $folder, "/", $name, ".yaml")),
            tree: include!(concat!(env!("OUT_DIR"), "/", $folder, "/", $name, ".rs")),
        }),*]
    };
}

pub struct Catalogue(&'static [Shipped]);

pub struct Shipped {
    name: &'static str,
    pub text: &'static str,
    tree: Tree,
}

/// A parsed file, as a constant.
#[allow(dead_code, reason = "the shipped files need not hold every kind of value")]
enum Tree {
    Null,
    Bool(bool),
    Whole(u64),
    /// Text that stands in the file as it is.
    Written(Range<usize>),
    Unescaped(&'static str),
    List(&'static [Tree]),
    Map(&'static [(Tree, Tree)]),
}

/// The built-in profiles: five by their threshold, from the strictest, and the one for coding agents.
pub static PROFILES: Catalogue =
    Catalogue(files!("profiles": "manual", "cautious", "trusted", "auto", "full-auto", "developer"));

/// What `use` can name.
pub static SETS: Catalogue = Catalogue(files!("sets":
    "claude-code", "codex", "gemini-cli", "copilot-cli", "cursor", "opencode", "mcp-filesystem",
    "secrets", "git-history", "destructive"
));

impl Catalogue {
    pub fn get(&self, name: &str) -> Option<&'static Shipped> {
        self.0.iter().find(|shipped| shipped.name == name)
    }

    pub fn names(&self) -> Vec<&'static str> {
        self.0.iter().map(|shipped| shipped.name).collect()
    }
}

impl Shipped {
    /// What parsing it as this file of a policy would give. `text` is its own, with plain line breaks.
    pub(super) fn node(&self, file: usize, text: &str) -> Node {
        self.tree.node(text, Span::new(file, 0, 0))
    }
}

impl Tree {
    /// `near` is the place of a value that has none of its own.
    fn node(&self, text: &str, near: Span) -> Node {
        let mut span = near;
        let kind = match self {
            Self::Null => Kind::Null,
            Self::Bool(flag) => Kind::Bool(*flag),
            Self::Whole(number) => Kind::Number((*number).into()),
            Self::Written(range) => {
                span = Span::new(near.file(), range.start, range.len());
                Kind::Text(text.get(range.clone()).unwrap_or_default().into())
            }
            Self::Unescaped(value) => Kind::Text((*value).into()),
            Self::List(items) => Kind::List(items.iter().map(|item| item.node(text, near)).collect()),
            Self::Map(entries) => {
                let mut nodes = Vec::with_capacity(entries.len());
                for (key, value) in *entries {
                    let key = key.node(text, near);
                    let value = value.node(text, key.span);
                    nodes.push((key, value));
                }
                span = nodes.first().map_or(near, |(key, _)| key.span);
                Kind::Map(nodes)
            }
        };
        Node { span, kind }
    }
}

/// Whether a policy's whole text is the name of a built-in profile.
pub fn is_profile_name(text: &str) -> bool {
    PROFILES.get(text.trim()).is_some()
}

pub fn texts() -> BTreeMap<String, String> {
    let mut texts = BTreeMap::new();
    for shipped in PROFILES.0.iter().chain(SETS.0) {
        texts.insert(shipped.name.to_owned(), shipped.text.to_owned());
    }
    texts
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::policy::yaml;

    /// Every value, and the place of each text and map, which are what a rule is located by.
    fn outline(Node { span, kind }: &Node) -> String {
        match kind {
            Kind::Text(text) => format!("{text:?} at {span:?}"),
            Kind::List(items) => format!("{:?}", Vec::from_iter(items.iter().map(outline))),
            Kind::Map(entries) => {
                let entries = entries.iter().map(|(key, value)| format!("{}: {}", outline(key), outline(value)));
                format!("{{{}}} at {span:?}", Vec::from_iter(entries).join(", "))
            }
            plain => format!("{plain:?}"),
        }
    }

    #[test]
    fn the_build_parses_each_file_as_loading_it_would() {
        for shipped in PROFILES.0.iter().chain(SETS.0) {
            let text = shipped.text.replace("\r\n", "\n");
            let parsed = yaml::parse(3, &text).map(|node| outline(&node));
            assert_eq!(parsed.ok(), Some(outline(&shipped.node(3, &text))), "{}", shipped.name);
        }
    }
}
