//! Globs over a sequence of segments, as in a path or a URL, matched in one pass with no backtracking.

use toolgate_shell::{Fit, Glob};

use super::fit;
use crate::effects::Segment;

/// More than any pattern needs, and few enough that the positions in one fit a word.
const MOST_SEGMENTS: usize = 63;

#[derive(Clone, Debug)]
pub struct Segments {
    list: Vec<Segment>,
    /// The positions that a `**` follows.
    deep: Positions,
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

/// Whether what a subject holds counts, besides the subject itself.
#[derive(Clone, Copy, PartialEq)]
pub enum Contents {
    Ignored,
    Counted,
}

impl Segments {
    pub fn parse<'a>(parts: impl IntoIterator<Item = &'a str>) -> Result<Self, String> {
        let segment = |part| match part {
            "**" => Ok(Segment::Deep),
            _ => Glob::parse(part).map(|glob| Segment::Wild(glob, part.into())),
        };
        let segments: Vec<_> =
            parts.into_iter().filter(|part| !part.is_empty()).map(segment).collect::<Result<_, _>>()?;
        if segments.len() > MOST_SEGMENTS {
            return Err(format!("it has more than {MOST_SEGMENTS} segments"));
        }
        let deep = segments.iter().rfold(0, |deep, own| deep << 1 | Positions::from(matches!(own, Segment::Deep)));
        Ok(Self { list: segments, deep })
    }

    /// The pattern as a subject, to compare it with another pattern.
    pub fn as_subject(&self) -> impl Iterator<Item = Segment> {
        self.list.iter().cloned().map(Segment::simplified)
    }

    /// The names that it begins with, up to the first wildcard.
    pub fn leading_names(&self) -> impl Iterator<Item = &str> {
        self.list.iter().map_while(|own| if let Segment::Wild(glob, _) = own { glob.as_literal() } else { None })
    }

    /// The pattern without its first `count` segments.
    pub fn after(&self, count: usize) -> Self {
        Self { list: self.list.iter().skip(count).cloned().collect(), deep: self.deep >> count }
    }

    pub fn len(&self) -> usize {
        self.list.len()
    }

    pub fn is_empty(&self) -> bool {
        self.list.is_empty()
    }

    pub fn ends_in_star(&self) -> bool {
        matches!(self.list.last(), Some(Segment::Wild(glob, _)) if glob.is_star())
    }

    /// Whether this matches the whole of everything that `subject` could stand for.
    pub fn covers(&self, subject: &[Segment], rules: Rules) -> bool {
        let step = |at, segment| self.step(at, |own| compare(own, segment, rules) == Fit::Yes);
        subject.iter().fold(self.skip_deep(1), step) & self.end() != 0
    }

    /// Whether this matches `subject` or a directory that holds it, or with `contents` something that it holds.
    ///
    /// A `floating` pattern could match at any depth, so the unknown depths of a `**` in the subject
    /// are not held against it: its last name has to meet one that the subject spells out.
    pub fn meets(&self, subject: &[Segment], floating: bool, contents: Contents, rules: Rules) -> Fit {
        let start = self.skip_deep(1);
        let (mut certain, mut possible) = (start, start);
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
                Segment::Deep => self.reach(possible, floating),
                _ => self.step(possible, |own| compare(own, segment, rules) != Fit::No),
            };
        }
        // Past a `**` there is no telling whether the subject holds a match, or is even a directory.
        let before_any_deep = (self.deep | self.end()).trailing_zeros();
        let (sure, open) = match contents {
            Contents::Ignored => (0, 0),
            Contents::Counted if floating => (0, self.after_first_name()),
            Contents::Counted => ((1 << before_any_deep) - 1, Positions::MAX),
        };
        let is_sure = certain & (self.end() | sure) != 0;
        found.max(fit(is_sure)).max(fit(possible & (self.end() | open) != 0).min(Fit::Maybe))
    }

    /// Any folder might hold `**/.github/workflows`, but `.github` is the very one that does.
    fn after_first_name(&self) -> Positions {
        let first = self.list.iter().position(|own| matches!(own, Segment::Wild(glob, _) if !glob.is_star()));
        first.map_or(0, |first| Positions::MAX << (first + 1))
    }

    fn end(&self) -> Positions {
        1 << self.list.len()
    }

    /// The positions after one more segment of the subject, which the segments that pass `takes` match.
    fn step(&self, at: Positions, takes: impl Fn(&Segment) -> bool) -> Positions {
        let (mut next, mut untried) = (at & self.deep, at & !self.deep);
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
    fn reach(&self, at: Positions, floating: bool) -> Positions {
        let last_name = self.list.iter().rposition(|own| !matches!(own, Segment::Deep)).filter(|_| floating);
        pass(at, (1 << last_name.unwrap_or(self.list.len())) - 1)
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
    match (own, subject) {
        (Segment::Wild(glob, _), Segment::Name(name)) => fit(glob.matches(name, rules.ignore_case)),
        (Segment::Wild(glob, text), Segment::Wild(_, other)) if glob.is_star() || text == other => Fit::Yes,
        (Segment::Wild(glob, _), Segment::Wild(filter, _)) if rules.is_filter => {
            fit(filter.aims_at(glob, rules.ignore_case)).min(Fit::Maybe)
        }
        (Segment::Wild(glob, _), Segment::Wild(other, _)) => {
            fit(glob.overlaps(other, rules.dots, rules.ignore_case)).min(Fit::Maybe)
        }
        _ => Fit::No,
    }
}
