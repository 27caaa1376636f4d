//! What a line has moved, copied or linked so far.
//!
//! A host looks at the disk before the line runs. After `ln -s a b` or `mv a b`, a path through `b`
//! leads somewhere that it cannot see, so such a path is traced back to `a`. A placement is known by
//! its last name alone, since its folder can be spelled in many ways.

use super::{ITEM_COST, Walker};
use crate::glob::{Case, Comparison};
use crate::path::is_entry;
use crate::search::Search;
use crate::text::{self, DEEP, START};
use crate::{Access, AccessKind, Glob, Target, path};

/// A path that leads back to more places than this is unknown.
const MAX_TRAILS: usize = 128;
/// So is one that goes on for more segments past a placement, since each is looked up.
const MAX_SEGMENTS: usize = 32;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum PlacementKind {
    /// A new symbolic link to the source.
    Link,
    /// The source itself or a copy, with any symbolic links that it holds.
    Tree,
}

#[derive(PartialEq)]
pub(crate) struct Placement {
    pub kind: PlacementKind,
    /// The last segments of where it now is.
    pub names: Vec<String>,
    /// An absolute path.
    pub source: String,
}

/// Where a path leads, in terms of the disk as it was before the line.
#[derive(Default)]
struct Origins {
    /// What it names through new links.
    linked: Vec<String>,
    /// Where its parts lay before they were moved.
    moved: Vec<String>,
    is_unknown: bool,
}

/// A path that is still to be traced back.
#[derive(Clone)]
struct Trail {
    path: String,
    /// The placements that led to it. Each counts once, or `ln -s ../a a` would never end.
    used: Vec<usize>,
    /// Whether one of them is a [`PlacementKind::Tree`].
    was_moved: bool,
}

impl Walker<'_> {
    pub fn place(&mut self, placement: Placement) {
        if self.spend(16 * self.placements.len() + placement.source.len()) && !self.placements.contains(&placement) {
            self.placements.push(placement);
        }
    }

    /// The access to the absolute `path`, and those that it may turn out to be.
    #[inline(never)]
    pub(super) fn after_placements(&mut self, mut access: Access, path: String) -> Vec<Access> {
        // Removing a link leaves its target alone, so only the way to it counts.
        let (folder, name) = match path.rsplit_once_byte(b'/') {
            Some((folder, name))
                if access.kind == AccessKind::Delete && is_entry(name) && !text::has_mark(folder, DEEP) =>
            {
                (folder, format!("/{name}"))
            }
            _ => (path.as_str(), String::new()),
        };
        let mut origins = self.origins(folder.to_owned());
        if !self.spend(origins.linked.iter().chain(&origins.moved).map(|path| ITEM_COST + path.len()).sum()) {
            origins = Origins::unknown();
        }
        let target = |path: &str| path::target(&String::from(START), path);
        let linked = origins.linked.iter().map(|folder| target(&format!("{folder}{name}")));
        let mut targets: Vec<Target> = linked.collect();
        if origins.is_unknown {
            targets.push(Target::Unknown);
        }
        let mut accesses = Vec::new();
        for target in targets {
            accesses.push(Access { target, is_alternative: true, may_be_link: true, ..access.clone() });
        }
        for moved in origins.moved.iter().filter(|moved| access.may_be_link || !text::has_mark(moved, DEEP)) {
            let moved = target(moved);
            if !access.moved_from.contains(&moved) {
                access.moved_from.push(moved);
            }
        }
        accesses.insert(0, access);
        accesses
    }

    fn origins(&mut self, path: String) -> Origins {
        let mut origins = Origins::default();
        // Shorter trails come first, so that they stand in for longer ones to the same place.
        let mut trails = vec![Trail { path, used: Vec::new(), was_moved: false }];
        let mut next = 0;
        while let Some(trail) = trails.get(next).cloned() {
            next += 1;
            let segments: Vec<&str> = trail.path.split('/').filter(|segment| *segment != ".").collect();
            let cost = self.placements.len() * (segments.len() + trail.path.len() / 16);
            if !self.spend(cost) {
                return Origins::unknown();
            }
            for (index, placement) in self.placements.iter().enumerate() {
                if trail.used.contains(&index) {
                    continue;
                }
                for (source, rest) in placement.passages(&segments) {
                    if rest.len() > MAX_SEGMENTS {
                        return Origins::unknown();
                    }
                    // A relative link means something else once it has been moved.
                    origins.is_unknown |= trail.was_moved && placement.kind == PlacementKind::Link;
                    let was_moved = trail.was_moved || placement.kind == PlacementKind::Tree;
                    let steps = steps_from(source, rest);
                    let path = steps.last().cloned().unwrap_or_default();
                    let onward = Trail { path, used: [&trail.used[..], &[index]].concat(), was_moved };
                    if trails.iter().any(|earlier| earlier.stands_in_for(&onward)) {
                        continue;
                    }
                    if trails.len() > MAX_TRAILS {
                        return Origins::unknown();
                    }
                    if was_moved {
                        origins.moved.extend(steps);
                    } else {
                        origins.linked.push(onward.path.clone());
                    }
                    trails.push(onward);
                }
            }
        }
        origins
    }
}

impl Origins {
    fn unknown() -> Self {
        Self { is_unknown: true, ..Self::default() }
    }
}

impl Trail {
    /// Whether `other` can lead nowhere that this does not.
    fn stands_in_for(&self, other: &Self) -> bool {
        self.was_moved == other.was_moved
            && self.path == other.path
            && self.used.iter().all(|index| other.used.contains(index))
    }
}

/// `a`, `a/b` and `a/b/c`, for `a` and the segments `b` and `c`.
fn steps_from(start: String, segments: &[&str]) -> Vec<String> {
    let mut path = start;
    let mut steps = vec![path.clone()];
    for segment in segments {
        path = format!("{}/{segment}", path.trim_end_matches('/'));
        steps.push(path.clone());
    }
    steps
}

impl Placement {
    /// Each way in which a path may pass through this: the source that it then reaches, and what follows.
    fn passages<'a>(&self, segments: &'a [&'a str]) -> Vec<(String, &'a [&'a str])> {
        let mut passages = Vec::new();
        for (at, window) in segments.windows(self.names.len()).enumerate() {
            if passages.len() > MAX_TRAILS || !window.iter().zip(&self.names).all(|(a, b)| may_be_same(a, b)) {
                continue;
            }
            let (Some(&last), Some(name)) = (window.last(), self.names.last()) else { continue };
            // A walk goes on below a folder, but does not follow a link.
            let is_walk = text::has_mark(last, DEEP);
            if is_walk && self.kind == PlacementKind::Link {
                continue;
            }
            let skipped = if is_walk { window.len() - 1 } else { window.len() };
            // After `mv a/* .`, `b` is `a/b`.
            let keeps_name = text::has_wildcard(name) && name == text::base_name(&self.source) && text::is_fixed(last);
            let source =
                if keeps_name { format!("{}/{last}", path::parent(&self.source)) } else { self.source.clone() };
            passages.push((source, segments.get(at + skipped..).unwrap_or_default()));
        }
        passages
    }
}

fn may_be_same(segment: &str, name: &str) -> bool {
    if !is_entry(segment) {
        return false;
    }
    if !text::has_marks(segment) && !text::has_marks(name) {
        return segment.eq_ignore_ascii_case(name);
    }
    match (Glob::parse(&text::to_glob(segment)), Glob::parse(&text::to_glob(name))) {
        (Ok(segment), Ok(name)) => segment.overlaps_under(&name, Comparison { dots: true, case: Case::Insensitive }),
        _ => true,
    }
}
