//! The profiles and sets that come with toolgate. Each is a file under `data/`.

use std::collections::BTreeMap;

macro_rules! files {
    ($folder:literal: $($name:literal),*) => {
        &[$(($name, include_str!(concat!("../../data/", $folder, "/", $name, ".yaml")))),*]
    };
}

/// Texts by name.
pub struct Catalogue(&'static [(&'static str, &'static str)]);

/// The built-in profiles, from the strictest.
pub const PROFILES: Catalogue = Catalogue(files!("profiles": "manual", "cautious", "trusted", "auto", "full-auto"));

/// What `use` can name.
pub const SETS: Catalogue = Catalogue(
    files!("sets": "claude-code", "codex", "gemini-cli", "mcp-filesystem", "secrets", "git-history", "destructive"),
);

impl Catalogue {
    pub fn get(&self, name: &str) -> Option<&'static str> {
        self.0.iter().find(|(known, _)| *known == name).map(|(_, text)| *text)
    }

    pub fn names(&self) -> Vec<&'static str> {
        self.0.iter().map(|(name, _)| *name).collect()
    }
}

/// Whether a policy's whole text is the name of a built-in profile.
pub fn is_profile_name(text: &str) -> bool {
    PROFILES.get(text.trim()).is_some()
}

pub fn texts() -> BTreeMap<String, String> {
    let mut texts = BTreeMap::new();
    for &(name, text) in PROFILES.0.iter().chain(SETS.0) {
        texts.insert(name.to_owned(), text.to_owned());
    }
    texts
}
