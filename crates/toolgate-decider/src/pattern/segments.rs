//! Globs over a sequence of segments, as in a path or a URL, matched in one pass with no backtracking.

use toolgate_shell::Fit;

use crate::path::{Segment, fit};

/// More than any pattern needs, and few enough that the positions in one fit a word.
const MAX_SEGMENTS: usize = 63;

#[derive(Clone, Debug)]
pub struct Segments {
    list: Vec<Segment>,
    /// The positions that a `**` follows.
    deep: Positions,
    /// The position of the first segment that is neither `*` nor `**`.
    first_name: Option<usize>,
}

/// A set of positions in a pattern. Bit `n` means that its first `n` segments are matched.
type Positions = u64;

/// How names are compared.
#[derive(Clone, Copy, Default)]
pub struct Rules {
    pub ignore_case: bool,
    /// The wildcards of the subject, if it is a glob itself, match a leading dot.
    pub dots: bool,
    /// The subject only narrows a search, so a chance overlap with it does not count.
    pub is_filter: bool,
}

/// Where in a subject a pattern may begin.
#[derive(Clone, Copy, PartialEq)]
pub enum Depth {
    Fixed,
    /// The unknown depths of a `**` in the subject are not held against such a pattern: its last name
    /// has to meet one that the subject spells out.
    Any,
}

/// Whether what a subject holds counts, besides the subject itself.
#[derive(Clone, Copy, PartialEq)]
pub enum Contents {
    Ignored,
    Counted,
}

impl Segments {
    pub fn parse(parts: &[&str]) -> Result<Self, String> {
        let mut list = Vec::with_capacity(parts.len());
        for &part in parts {
            match part {
                "" => {}
                "**" => list.push(Segment::Deep),
                _ => list.push(Segment::wild(part)?),
            }
        }
        Self::bounded(list)
    }

    fn bounded(list: Vec<Segment>) -> Result<Self, String> {
        if list.len() > MAX_SEGMENTS {
            return Err(format!("it has more than {MAX_SEGMENTS} segments"));
        }
        Ok(Self::new(list))
    }

    fn new(list: Vec<Segment>) -> Self {
        let mut deep = 0;
        for (position, segment) in list.iter().enumerate() {
            if matches!(segment, Segment::Deep) {
                deep |= 1 << position;
            }
        }
        let first_name = list.iter().position(|own| own.glob().is_some_and(|glob| !glob.is_star()));
        Self { list, deep, first_name }
    }

    /// The same pattern with `**` before it.
    pub fn at_any_depth(&self) -> Result<Self, String> {
        Self::bounded([&[Segment::Deep], self.list.as_slice()].concat())
    }

    /// The pattern as a subject, to compare it with another pattern.
    pub fn as_subject(&self) -> impl Iterator<Item = Segment> {
        self.list.iter().cloned().map(Segment::simplified)
    }

    /// The names that it begins with, up to the first wildcard.
    pub fn leading_names(&self) -> impl Iterator<Item = &str> {
        self.list.iter().map_while(|own| own.glob()?.as_literal())
    }

    /// The pattern without its first `count` segments.
    pub fn after(&self, count: usize) -> Self {
        Self::new(self.list.iter().skip(count).cloned().collect())
    }

    pub fn len(&self) -> usize {
        self.list.len()
    }

    pub fn is_empty(&self) -> bool {
        self.list.is_empty()
    }

    pub fn ends_in_star(&self) -> bool {
        self.list.last().is_some_and(Segment::is_star)
    }

    /// Whether this matches the whole of everything that `subject` could stand for.
    pub fn covers(&self, subject: &[Segment], rules: Rules) -> bool {
        let step = |at, segment| self.step(at, |own| compare(own, segment, rules) == Fit::Yes);
        subject.iter().fold(self.skip_deep(1), step) & self.end() != 0
    }

    /// Whether this matches `subject` or a directory that holds it, or with `contents` something that it holds.
    pub fn meets(&self, subject: &[Segment], depth: Depth, contents: Contents, rules: Rules) -> Fit {
        let mut certain = self.skip_deep(1);
        let mut possible = certain;
        let mut found = Fit::No;
        for segment in subject {
            if certain & self.end() != 0 {
                return Fit::Yes;
            }
            if certain | possible == 0 {
                return found;
            }
            found = found.max(fit(possible & self.end() != 0).min(Fit::Maybe));
            certain = self.step(certain, |own| compare(own, segment, rules) == Fit::Yes);
            possible = match segment {
                Segment::Deep => self.reach(possible, depth),
                _ => self.step(possible, |own| compare(own, segment, rules) != Fit::No),
            };
        }
        // Past a `**` there is no telling whether the subject holds a match, or is even a directory.
        let before_any_deep = (self.deep | self.end()).trailing_zeros();
        let (sure, open) = match contents {
            Contents::Ignored => (0, 0),
            Contents::Counted if depth == Depth::Any => (0, self.after_first_name()),
            Contents::Counted => ((1 << before_any_deep) - 1, Positions::MAX),
        };
        let is_sure = certain & (self.end() | sure) != 0;
        found.max(fit(is_sure)).max(fit(possible & (self.end() | open) != 0).min(Fit::Maybe))
    }

    /// Whether some segment of `subject` might be its first name. If none might, it meets `subject` at no depth.
    pub fn may_begin_among(&self, subject: &[Segment], rules: Rules) -> bool {
        let Some(first) = self.first_name.and_then(|position| self.list.get(position)) else { return true };
        subject.iter().any(|segment| matches!(segment, Segment::Deep) || compare(first, segment, rules) != Fit::No)
    }

    /// Any folder might hold `**/.github/workflows`, but `.github` is the very one that does.
    fn after_first_name(&self) -> Positions {
        self.first_name.map_or(0, |first| Positions::MAX << (first + 1))
    }

    fn end(&self) -> Positions {
        1 << self.list.len()
    }

    /// The positions after one more segment of the subject, which the segments that pass `takes` match.
    fn step(&self, at: Positions, takes: impl Fn(&Segment) -> bool) -> Positions {
        let mut next = at & self.deep;
        let mut untried = at & !self.deep;
        while let Some(own) = self.list.get(untried.trailing_zeros() as usize) {
            next |= Positions::from(takes(own)) << (untried.trailing_zeros() + 1);
            untried &= untried - 1;
        }
        self.skip_deep(next)
    }

    /// A `**` may match nothing.
    fn skip_deep(&self, at: Positions) -> Positions {
        pass(at, self.deep)
    }

    /// The positions after any number of unknown segments.
    fn reach(&self, at: Positions, depth: Depth) -> Positions {
        let last_name = self.list.iter().rposition(|own| !matches!(own, Segment::Deep));
        let furthest = match (depth, last_name) {
            (Depth::Any, Some(last_name)) => last_name,
            _ => self.list.len(),
        };
        pass(at, (1 << furthest) - 1)
    }
}

/// Adds the positions that lie beyond `passable` ones.
fn pass(mut at: Positions, passable: Positions) -> Positions {
    while (at & passable) << 1 & !at != 0 {
        at |= (at & passable) << 1;
    }
    at
}

fn compare(own: &Segment, subject: &Segment, rules: Rules) -> Fit {
    let Segment::Wild(own) = own else { return Fit::No };
    match subject {
        Segment::Name(name) => fit(own.glob.matches(name, rules.ignore_case)),
        Segment::Wild(other) if own.glob.is_star() || own.text == other.text => Fit::Yes,
        Segment::Wild(filter) if rules.is_filter => {
            fit(filter.glob.aims_at(&own.glob, rules.ignore_case)).min(Fit::Maybe)
        }
        Segment::Wild(other) => fit(own.glob.overlaps(&other.glob, rules.dots, rules.ignore_case)).min(Fit::Maybe),
        Segment::Deep => Fit::No,
    }
}
