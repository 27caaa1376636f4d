//! The files that a patch changes.
//!
//! `patch`, `git apply` and `apply_patch` each pick their own headers out of a text and skip the rest,
//! and a call does not say which it has. So the text is read in both formats.

mod diff;
mod directives;
mod header;
mod hunk;

use toolgate_shell::AccessKind;

use crate::sort::sort_and_dedup;

/// One file of a patch.
pub struct PatchedFile<'a> {
    pub access: AccessKind,
    /// Each path that the tool may take it to be. There is none where its name cannot be read.
    pub names: Vec<&'a str>,
}

impl<'a> PatchedFile<'a> {
    /// A quoted name has escapes, and tools differ on which control characters end one.
    fn new(access: AccessKind, mut names: Vec<&'a str>) -> Self {
        if names.iter().any(|name| name.contains(|c: char| c == '"' || c.is_control())) {
            names.clear();
        }
        sort_and_dedup(&mut names);
        Self { access, names }
    }

    fn unknown() -> Self {
        Self::new(AccessKind::Write, Vec::new())
    }
}

/// Each file that `patch` names, or one with no name if none is found.
#[inline(never)]
pub fn files(patch: &str) -> Vec<PatchedFile<'_>> {
    let mut files = directives::files(patch);
    files.extend(diff::files(patch));
    if files.is_empty() {
        files.push(PatchedFile::unknown());
    }
    files
}
