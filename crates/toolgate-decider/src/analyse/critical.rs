//! The writes whose risk is critical.

use toolgate_shell::Fit;

use crate::path::{Place, World};
use crate::pattern::PathPattern;

thread_local! {
    static PLACES: Vec<(PathPattern, Option<PathPattern>)> = lines().filter_map(parse).collect();
}

fn lines() -> impl Iterator<Item = &'static str> {
    include_str!("../../data/critical-paths.txt").lines().filter(|line| !line.is_empty() && !line.starts_with('#'))
}

/// A place, and its exceptions.
fn parse(line: &str) -> Option<(PathPattern, Option<PathPattern>)> {
    match line.split_once(" unless ") {
        Some((place, except)) => Some((PathPattern::parse(place).ok()?, Some(PathPattern::parse(except).ok()?))),
        None => Some((PathPattern::parse(line).ok()?, None)),
    }
}

fn meets_any(world: &World, place: &Place, at_least: Fit) -> bool {
    let meets = |(pattern, except): &(PathPattern, Option<PathPattern>)| {
        pattern.meets(world, place) >= at_least && !except.as_ref().is_some_and(|it| it.admits(world, place))
    };
    PLACES.with(|places| places.iter().any(meets))
}

/// Whether a write to a known place might change what gets run or who may do what.
pub fn is_sensitive(world: &World, place: &Place) -> bool {
    place.resolved().is_some() && meets_any(world, place, Fit::Maybe)
}

/// Whether deleting this takes a whole workspace or the home folder with it, as `rm -r *` does.
pub fn is_wipe(world: &World, place: &Place) -> bool {
    if !place.recursive {
        return false;
    }
    let mut emptied = place.clone();
    for path in &mut emptied.names {
        path.segments.pop_if(|last| last.is_star());
    }
    world.holds_workspace_or_home(&emptied)
}

/// Whether an allow pattern's author plainly meant such a place: it spells one out, or has no wildcard.
pub fn is_named_by(world: &World, pattern: &PathPattern) -> bool {
    let is_exact = |place: &Place| place.resolved().is_some_and(|path| path.is_literal());
    pattern.as_places(world).all(|place| is_exact(&place) || meets_any(world, &place, Fit::Yes))
}

#[test]
fn every_line_is_a_pattern() {
    assert_eq!(PLACES.with(Vec::len), lines().count());
}
