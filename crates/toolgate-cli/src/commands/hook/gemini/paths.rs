//! The file that Gemini CLI's file tools take a path to mean.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

/// Past this many folders, the model is told to give the whole path instead.
const MAX_FOLDERS: usize = 5_000;

/// The path without its NULs, and without a leading `@` that is no part of a name on the disk.
pub fn cleaned(written: &str, cwd: &Path) -> String {
    let path = written.replace('\0', "");
    let Some(rest) = path.strip_prefix('@') else { return path };
    let stripped = rest.trim_start_matches(['/', '\\']);
    let first = stripped.split(['/', '\\']).next().unwrap_or_default();
    let is_name = stripped == rest && cwd.join(format!("@{first}")).exists();
    if is_name || stripped.is_empty() || cwd.join(&path).exists() {
        return path;
    }
    stripped.into()
}

/// The file that `replace` edits. For a relative path that is missing, it takes one that ends alike.
pub fn edited(path: String, cwd: &Path) -> Result<String> {
    // It decodes a relative path more than once, and looks for it in between.
    let is_encoded = path.contains('%');
    if Path::new(&path).is_absolute() || (!is_encoded && cwd.join(&path).exists()) {
        return Ok(path);
    }
    let found = if is_encoded { None } else { only_file_ending_in(&path, cwd) };
    let found = found.with_context(|| format!("which file `{path}` means cannot be told; give its absolute path"))?;
    Ok(found.to_string_lossy().into())
}

fn only_file_ending_in(ending: &str, root: &Path) -> Option<PathBuf> {
    let name = Path::new(ending).file_name()?;
    let ending = ending.replace('\\', "/");
    let mut folders = vec![root.to_owned()];
    let mut found = Vec::new();
    for _ in 0..MAX_FOLDERS {
        let Some(folder) = folders.pop() else {
            return if found.len() == 1 { found.pop() } else { None };
        };
        for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
            let path = entry.path();
            if entry.file_type().ok()?.is_dir() {
                folders.push(path);
            } else if entry.file_name() == name && path.to_string_lossy().replace('\\', "/").ends_with(&ending) {
                found.push(path);
            }
        }
    }
    None
}
