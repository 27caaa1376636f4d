//! The paths among the words of a `run(...)` pattern.

use toolgate_shell::Command;

use super::path::PathPattern;
use super::tool::Wildcard;
use crate::path::World;

/// Whether a command's word is a path that `pattern` names, wherever the command runs.
pub fn is_only(world: &World, command: &Command, pattern: &str, word: &str) -> bool {
    // The word may be no path, and to docker `evil/../acme/x` is not `acme/x`.
    let backs_out = word.split('/').skip_while(|part| matches!(*part, "." | "..")).any(|part| part == "..");
    let admits = |path: PathPattern| world.operand(command, word).all(|place| path.admits(world, &place));
    !backs_out && as_path(world, pattern).is_some_and(admits)
}

/// Whether a command's word is, by any name, a path that `pattern` names. It may be no path at all, like `origin/main`.
pub fn may_be(world: &World, command: &Command, pattern: &str, word: &str) -> bool {
    let names = |path: PathPattern| world.operand(command, word).any(|place| path.names(world, &place));
    Wildcard::new(pattern).is_ok_and(|text| text.matches(word)) || as_path(world, pattern).is_some_and(names)
}

/// `build/` names all that is in that folder too. But nearly every operand is in `/`, `~/` or `./`, so
/// a folder that holds the workspace or the home folder names only itself.
fn as_path(world: &World, pattern: &str) -> Option<PathPattern> {
    if pattern.ends_with('/') && world.holds_workspace_or_home(&world.locate_from_workspace(pattern)) {
        return PathPattern::parse(&format!("{pattern}.")).ok();
    }
    PathPattern::parse(pattern).ok()
}
