//! Lists of files that hold no symbolic link, such as `find -type f` prints.
//!
//! A list travels as a pattern, which a later command may lengthen or use from another directory.
//! It then names other files. So each pattern is tagged and kept here, and only a word that is
//! still the same text, in the same directories, is known to name no link.

use std::rc::Rc;

use super::Dirs;
use crate::text::{self, DEEP, TAGS};

#[derive(Default)]
pub(crate) struct LinkFreeLists {
    /// Each tagged pattern, and the directories in which it was listed.
    patterns: Vec<(String, Dirs)>,
}

impl LinkFreeLists {
    /// `pattern` with a tag of its own, or as it is if nothing can be promised of it.
    pub fn tag(&mut self, pattern: String, dirs: &Dirs) -> String {
        // A wildcard in the starting point may match a link.
        let Some((root, names)) = pattern.split_once(DEEP).filter(|(root, _)| text::is_fixed(root)) else {
            return pattern;
        };
        for tag in TAGS {
            let tagged = format!("{root}{DEEP}{tag}{names}");
            if self.holds(&tagged, dirs) {
                return tagged;
            }
            if !self.patterns.iter().any(|(earlier, _)| earlier.contains(tag)) {
                self.patterns.push((tagged.clone(), Rc::clone(dirs)));
                return tagged;
            }
        }
        pattern
    }

    pub fn holds(&self, word: &str, dirs: &Dirs) -> bool {
        self.patterns.iter().any(|(pattern, listed_in)| pattern == word && listed_in == dirs)
    }
}
