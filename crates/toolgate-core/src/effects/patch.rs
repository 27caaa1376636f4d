//! The files that a patch changes.

/// The lines that name a file: in the format of `apply_patch`, and in git's headers.
const NAMING: [&str; 7] =
    ["*** Add File:", "*** Update File:", "*** Delete File:", "*** Move to:", "rename from ", "rename to ", "copy to "];

/// Each file that `patch` names. It is nothing where a name cannot be read, and nothing once if none is found.
pub fn files(patch: &str) -> Vec<Option<&str>> {
    let mut files = Vec::new();
    let mut previous = "";
    for line in patch.lines() {
        files.extend(NAMING.iter().find_map(|start| line.trim_start().strip_prefix(start)).map(name));
        if let (Some(old), Some(new)) = (previous.strip_prefix("--- "), line.strip_prefix("+++ ")) {
            files.extend([old, new].map(diff_name).into_iter().filter(|name| *name != Some("/dev/null")));
        }
        // A change of mode or of a binary file has only this header.
        if let Some((_, new)) = line.strip_prefix("diff --git ").and_then(|names| names.rsplit_once(" b/")) {
            files.push(name(new));
        }
        previous = line;
    }
    files.dedup();
    if files.is_empty() { vec![None] } else { files }
}

/// A quoted name has escapes, which are not worth guessing at.
fn name(text: &str) -> Option<&str> {
    Some(text.trim()).filter(|name| !name.starts_with('"'))
}

fn diff_name(text: &str) -> Option<&str> {
    let text = name(text.split('\t').next()?)?;
    text.strip_prefix("a/").or_else(|| text.strip_prefix("b/")).or(Some(text))
}
