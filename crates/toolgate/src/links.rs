//! Looks up the paths that a call names. What is found goes into the event, so that a replay agrees.

use std::collections::{BTreeMap, HashMap};
use std::fs;
use std::path::{Component, Path, PathBuf};

use glob::{MatchOptions, Pattern};
use toolgate_protocol::NamedPaths;

use crate::system::text;

/// Linux gives up after 40 links, and no system follows more than this.
const MOST_HOPS: usize = 64;
/// The folder entries that one call's globs may read. Past that, the rest stay unexpanded.
const MOST_ENTRIES: usize = 4096;

/// Each symbolic link with its target, and each glob with its matches.
#[derive(Default)]
pub struct Found {
    pub links: BTreeMap<String, String>,
    pub globs: BTreeMap<String, Vec<String>>,
    /// Where each path that was looked at points. Most of a call's paths begin alike.
    targets: HashMap<PathBuf, Option<PathBuf>>,
}

pub fn look_up(named: NamedPaths) -> Found {
    let (mut found, mut entries) = (Found::default(), MOST_ENTRIES);
    for path in &named.paths {
        found.follow(Path::new(path));
    }
    for glob in named.globs {
        let matches = expand(&glob, &mut entries);
        // The links before the first wildcard count even where the matches are not known.
        for path in matches.iter().flatten().map(PathBuf::as_path).chain([Path::new(&glob)]) {
            found.follow(path);
        }
        if let Some(matches) = matches {
            found.globs.insert(glob, matches.iter().map(|path| text(path)).collect());
        }
    }
    found
}

/// A path made absolute, with its links followed. It need not exist.
pub fn real(path: &Path) -> PathBuf {
    std::path::absolute(path).map_or_else(|_| path.into(), |path| Found::default().follow(&path))
}

impl Found {
    fn follow(&mut self, path: &Path) -> PathBuf {
        match path.is_absolute() {
            true => self.walk(path, &mut 0),
            false => path.into(),
        }
    }

    /// Goes on past a part that does not exist, since the same command may create it.
    fn walk(&mut self, path: &Path, hops: &mut usize) -> PathBuf {
        let mut reached = PathBuf::new();
        for part in path.components() {
            if part == Component::ParentDir {
                reached.pop();
                continue;
            }
            reached.push(part);
            let target = self.targets.entry(reached.clone()).or_insert_with(|| fs::read_link(&reached).ok());
            if let Some(target) = target.as_ref().filter(|_| *hops < MOST_HOPS) {
                *hops += 1;
                let target = reached.parent().unwrap_or(&reached).join(target);
                self.links.insert(text(&reached), text(&target));
                reached = self.walk(&target, hops);
            }
        }
        reached
    }
}

/// The matches of a glob that holds only `*` and `?`. Shells differ on the rest, and a glob with no
/// matches given is judged by all that it could match.
fn expand(glob: &str, entries: &mut usize) -> Option<Vec<PathBuf>> {
    if !Path::new(glob).is_absolute() || glob.contains(['[', '{', '(', '\\']) || glob.contains("**") {
        return None;
    }
    let mut paths = vec![PathBuf::new()];
    for part in Path::new(glob).components() {
        let name = part.as_os_str().to_str()?;
        if name.contains(['*', '?']) {
            let pattern = Pattern::new(name).ok()?;
            let matches = paths.iter().map(|folder| list(folder, &pattern, entries));
            paths = matches.collect::<Option<Vec<_>>>()?.concat();
        } else {
            paths.iter_mut().for_each(|path| path.push(part));
        }
    }
    paths.retain(|path| path.symlink_metadata().is_ok());
    paths.sort();
    Some(paths)
}

fn list(folder: &Path, pattern: &Pattern, entries: &mut usize) -> Option<Vec<PathBuf>> {
    let as_in_bash = MatchOptions { require_literal_leading_dot: true, ..MatchOptions::new() };
    // `.*` matches `..` in older shells, which no listing shows.
    if pattern.matches_with("..", as_in_bash) {
        return None;
    }
    let mut matches = Vec::new();
    for entry in fs::read_dir(folder).into_iter().flatten() {
        *entries = entries.checked_sub(1)?;
        let name = entry.ok()?.file_name();
        if pattern.matches_with(name.to_str()?, as_in_bash) {
            matches.push(folder.join(name));
        }
    }
    Some(matches)
}
