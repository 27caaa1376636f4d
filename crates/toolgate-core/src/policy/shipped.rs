//! The profiles and sets that come with toolgate. Each is a file under `data/`.

use std::collections::BTreeMap;

macro_rules! files {
    ($folder:literal: $($name:literal),*) => {
        &[$(($name, include_str!(concat!("../../data/", $folder, "/", $name, ".yaml")))),*]
    };
}

/// Texts by name.
pub struct Shelf(&'static [(&'static str, &'static str)]);

/// The built-in profiles, from the strictest.
pub const PROFILES: Shelf = Shelf(files!("profiles": "manual", "cautious", "trusted", "auto", "full-auto"));

/// What `use` can name.
pub const SETS: Shelf = Shelf(
    files!("sets": "claude-code", "codex", "gemini-cli", "mcp-filesystem", "secrets", "git-history", "destructive"),
);

impl Shelf {
    pub fn get(&self, name: &str) -> Option<&'static str> {
        self.0.iter().find(|(known, _)| *known == name).map(|(_, text)| *text)
    }

    pub fn names(&self) -> Vec<&'static str> {
        self.0.iter().map(|(name, _)| *name).collect()
    }
}

pub fn texts() -> BTreeMap<String, String> {
    let mut texts = BTreeMap::new();
    texts.extend(PROFILES.0.iter().chain(SETS.0).map(|&(name, text)| (name.to_owned(), text.to_owned())));
    texts
}
