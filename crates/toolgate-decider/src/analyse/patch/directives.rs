//! The format of `apply_patch`, in which a line such as `*** Add File: a.txt` names each file in full.

use toolgate_shell::AccessKind::{Read, Write};

use super::PatchedFile;

const BEGIN: &str = "*** Begin Patch";
const UPDATE: &str = "*** Update File:";
const MOVE: &str = "*** Move to:";
const NAMING: [&str; 4] = ["*** Add File:", UPDATE, "*** Delete File:", MOVE];

pub fn files(patch: &str) -> Vec<PatchedFile<'_>> {
    let mut files = Vec::new();
    if !patch.lines().any(|line| line.trim() == BEGIN || name_in(line).is_some()) {
        return files;
    }
    let mut previous = "";
    for line in patch.lines().map(str::trim_start) {
        if let Some(name) = name_in(line) {
            files.push(PatchedFile::new(Write, vec![name]));
        }
        // What is moved is shown under its new name.
        if line.starts_with(MOVE)
            && let Some(source) = previous.strip_prefix(UPDATE)
        {
            files.push(PatchedFile::new(Read, vec![source.trim()]));
        }
        previous = line;
    }
    files
}

/// Whether a line belongs to this format, though it begins as a context diff's header does.
pub fn is_directive(line: &str) -> bool {
    name_in(line).is_some() || matches!(line.trim_end(), BEGIN | "*** End Patch" | "*** End of File")
}

fn name_in(line: &str) -> Option<&str> {
    NAMING.iter().find_map(|start| line.strip_prefix(start)).map(str::trim)
}
