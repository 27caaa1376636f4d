//! Finds the symbolic links on the way to a path.

use std::collections::{BTreeMap, HashMap};
use std::fs;
use std::io::ErrorKind;
use std::path::{Component, Path, PathBuf};

use crate::system::text;

/// Linux gives up on a path after this many links, and so does the core.
const MAX_HOPS: usize = 40;
/// No file system takes a longer name.
const MAX_NAME_BYTES: usize = 255;
/// Every system takes a path of this length.
const SAFE_PATH_BYTES: usize = 1000;

/// The target of a link that cannot be read, and of a glob that was given up on.
pub const UNKNOWN: &str = "";

#[derive(Clone, Default)]
pub struct Links {
    /// Each link with its target.
    pub found: BTreeMap<String, String>,
    /// Where each path that was looked at points. Most of a call's paths begin alike.
    targets: HashMap<PathBuf, Option<String>>,
}

/// A path made absolute, with its links followed. It need not exist.
pub fn real(path: &Path) -> PathBuf {
    let followed = std::path::absolute(path).ok().and_then(|path| Links::default().follow(&path));
    followed.unwrap_or_else(|| path.into())
}

impl Links {
    /// Notes each link on the way to an absolute path, and tells where it leads if that can be known.
    pub fn follow(&mut self, path: &Path) -> Option<PathBuf> {
        if path.is_absolute() { self.walk(path, &mut 0) } else { None }
    }

    /// Goes on past a part that does not exist, since the same command may create it.
    fn walk(&mut self, path: &Path, hops: &mut usize) -> Option<PathBuf> {
        let mut reached = PathBuf::new();
        for part in path.components() {
            if part == Component::ParentDir {
                reached.pop();
                continue;
            }
            reached.push(part);
            let Some(target) = self.targets.entry(reached.clone()).or_insert_with(|| target_of(&reached)) else {
                continue;
            };
            self.found.insert(text(&reached), target.clone());
            *hops += 1;
            if target == UNKNOWN || *hops > MAX_HOPS {
                return None;
            }
            reached.pop();
            let target = reached.join(target);
            reached = self.walk(&target, hops)?;
        }
        Some(reached)
    }
}

fn target_of(path: &Path) -> Option<String> {
    match fs::read_link(path) {
        Ok(target) => Some(target.to_str().unwrap_or(UNKNOWN).into()),
        Err(error) if error.kind() == ErrorKind::InvalidFilename && is_too_deep(path) => Some(UNKNOWN.into()),
        Err(_) => None,
    }
}

/// Links can lead deeper than a path may be long. What lies there can be opened, but not looked at.
fn is_too_deep(path: &Path) -> bool {
    path.as_os_str().len() > SAFE_PATH_BYTES
        && path.file_name().is_some_and(|name| name.len() <= MAX_NAME_BYTES)
        && path.parent().is_some_and(Path::is_dir)
}
