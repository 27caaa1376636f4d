//! Paths, as sequences of segments from the root.

use std::rc::Rc;

use toolgate_shell::{Fit, Glob};

use crate::pattern::fit;
use crate::text::same_name;

#[derive(Clone, Debug)]
pub enum Segment {
    /// Shared, since most paths begin with a copy of the working directory.
    Name(Rc<str>),
    /// A glob, and its text.
    Wild(Glob, String),
    /// `**`: any number of segments.
    Deep,
}

impl Segment {
    /// A glob with no wildcard becomes the name that it matches.
    pub fn simplified(self) -> Self {
        match &self {
            Self::Wild(glob, _) => glob.as_literal().map(|name| Self::Name(name.into())).unwrap_or(self),
            _ => self,
        }
    }

    pub fn name(&self) -> Option<&str> {
        if let Self::Name(name) = self { Some(name) } else { None }
    }

    pub fn text(&self) -> &str {
        match self {
            Self::Name(text) => text,
            Self::Wild(_, text) => text,
            Self::Deep => "**",
        }
    }

    /// This segment in glob syntax.
    pub fn escaped(&self) -> String {
        self.name().map_or_else(|| self.text().into(), Glob::escape)
    }
}

/// An absolute path, or a glob of them. On Windows the first segment is the drive or the server.
#[derive(Clone, Debug, Default)]
pub struct Path {
    pub segments: Vec<Segment>,
    /// Its wildcards match a leading dot.
    pub dots: bool,
}

impl Path {
    pub fn is_literal(&self) -> bool {
        self.segments.iter().all(|segment| segment.name().is_some())
    }

    /// Whether this has an extension, as a file does, and a name that `names` does not match.
    fn is_file_unlike(&self, names: &Glob) -> bool {
        let name = self.segments.last().map_or("", Segment::text);
        name.trim_start_matches('.').contains('.') && !names.matches(name, true)
    }

    /// What follows `directory`, if this is certainly it or inside it.
    pub fn below(&self, directory: &[Segment], ignore_case: bool) -> Option<&[Segment]> {
        let (fit, rest) = self.relation(directory, ignore_case);
        rest.filter(|_| fit == Fit::Yes)
    }

    /// Whether this lies on one line with `directory`, and what follows it. Nothing does if this is above it.
    pub fn relation(&self, directory: &[Segment], ignore_case: bool) -> (Fit, Option<&[Segment]>) {
        let (mut rest, mut so_far) = (self.segments.as_slice(), Fit::Yes);
        for name in directory.iter().map(Segment::text) {
            let Some((segment, tail)) = rest.split_first() else { return (so_far, None) };
            so_far = so_far.min(match segment {
                Segment::Name(own) => fit(same_name(own, name, ignore_case)),
                Segment::Wild(_, text) if name.starts_with('.') && !self.dots && !text.starts_with('.') => Fit::No,
                Segment::Wild(glob, _) => fit(glob.matches(name, ignore_case)).min(Fit::Maybe),
                Segment::Deep => return (Fit::Maybe, Some(rest)),
            });
            if so_far == Fit::No {
                break;
            }
            rest = tail;
        }
        (so_far, Some(rest))
    }
}

/// A file or directory that a call touches.
#[derive(Clone, Debug, Default)]
pub struct Place {
    /// The resolved path, then its other names through symbolic links. None if it cannot be known.
    pub names: Vec<Path>,
    /// All that lies beneath it is touched too.
    pub recursive: bool,
}

impl Place {
    pub fn resolved(&self) -> Option<&Path> {
        self.names.first()
    }

    /// Whether this is `other`, lies in it, or recursively holds it.
    pub fn touches(&self, other: &Self, ignore_case: bool) -> Fit {
        let touch = |(path, other): (&Path, &Path)| match path.relation(&other.segments, ignore_case) {
            (_, None) if !self.recursive => Fit::No,
            (_, Some([Segment::Deep, Segment::Wild(names, _)])) if !self.recursive && other.is_file_unlike(names) => {
                Fit::No
            }
            (fit, _) => fit,
        };
        let pairs = self.names.iter().flat_map(|path| other.names.iter().map(move |other| (path, other)));
        pairs.map(touch).max().unwrap_or(Fit::Maybe)
    }
}
