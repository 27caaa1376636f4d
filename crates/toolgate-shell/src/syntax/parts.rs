//! The list of a word's parts.

use std::ops::Deref;

use super::Part;

/// Nearly every word has one part, which takes no allocation here.
pub(crate) enum Parts<'a> {
    One([Part<'a>; 1]),
    Many(Vec<Part<'a>>),
}

impl<'a> Parts<'a> {
    pub fn new() -> Self {
        Self::Many(Vec::new())
    }

    pub fn with(self, part: Part<'a>) -> Self {
        match self {
            Self::Many(parts) if parts.is_empty() => Self::One([part]),
            Self::One([first]) => Self::Many(vec![first, part]),
            Self::Many(mut parts) => {
                parts.push(part);
                Self::Many(parts)
            }
        }
    }
}

impl<'a> Deref for Parts<'a> {
    type Target = [Part<'a>];

    fn deref(&self) -> &Self::Target {
        match self {
            Self::One(part) => part,
            Self::Many(parts) => parts,
        }
    }
}
