//! Other checkouts of the project, such as git worktrees. A rule about `vendor/**` is about theirs too.

use toolgate_shell::Fit;

use super::path::{Path, Place, Segment};
use super::world::World;

/// Claude Code makes each of its worktrees in this folder of the workspace.
const WORKTREES: [&str; 2] = [".claude", "worktrees"];

impl World<'_> {
    /// What a place in another checkout would be in the workspace.
    pub fn counterparts(&self, place: &Place) -> Vec<Place> {
        let Some(workspace) = self.workspaces.first().and_then(Place::resolved) else { return Vec::new() };
        let mut counterparts = Vec::new();
        for path in &place.names {
            for inside in self.in_checkouts(path, place.recursive) {
                let path = Path { segments: [&workspace.segments, inside].concat(), dots: path.dots };
                counterparts.push(Place { names: vec![path], ..*place });
            }
        }
        counterparts
    }

    /// The part of a path that is inside each checkout which it reaches.
    fn in_checkouts<'p>(&self, path: &'p Path, recursive: bool) -> Vec<&'p [Segment]> {
        const ANYTHING: &[Segment] = &[Segment::Deep];
        let mut parts = Vec::new();
        for checkout in self.checkouts.iter().filter_map(Place::resolved) {
            match path.relation(&checkout.segments, self.ignore_case) {
                (Fit::No, _) => {}
                (_, Some(inside)) => parts.push(inside),
                (_, None) => parts.extend(recursive.then_some(ANYTHING)),
            }
        }
        let is_named = |segment: &Segment, name| segment.may_be(name, path.dots, self.ignore_case);
        let mut rest = self.in_main_workspace(path).unwrap_or_default();
        while let [first, after_first @ ..] = rest
            && is_named(first, WORKTREES[0])
        {
            match after_first {
                [second, ..] if !is_named(second, WORKTREES[1]) => break,
                [] | [_] => parts.extend(recursive.then_some(ANYTHING)),
                [_, Segment::Deep, ..] => parts.push(after_first.get(1..).unwrap_or_default()),
                [_, _, inside @ ..] => parts.push(inside),
            }
            // A worktree may hold worktrees.
            rest = after_first.get(2..).unwrap_or_default();
        }
        parts
    }
}
