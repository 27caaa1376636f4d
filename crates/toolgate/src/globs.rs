//! Finds what a glob of `*`, `?` and `**` matches, for any shell.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::Path;

use glob::Pattern;

/// The folder entries that one call's globs may read.
const MAX_ENTRIES: usize = 500_000;

#[derive(Clone)]
pub struct Match {
    pub path: String,
    /// A wildcard matched the dot that begins a name, as only some shells let it.
    pub is_hidden: bool,
    /// It is a link, or lies behind one that comes after the glob's fixed folder.
    pub is_linked: bool,
    is_folder: bool,
}

pub struct Expansion {
    pub matches: Vec<Match>,
    /// No folder on the way was closed to us, and each name can be written down.
    pub is_complete: bool,
}

/// The glob may match a link that has not been seen.
pub struct GaveUp;

/// Expands the globs of one call.
#[derive(Default)]
pub struct Expander {
    entries_read: usize,
    is_complete: bool,
}

/// The folder that all of a glob's matches lie in, with a final `/`, and the rest of the glob.
pub fn split(glob: &str) -> (&str, &str) {
    let fixed = glob.split(['*', '?', '[']).next().unwrap_or(glob);
    let start = fixed.rfind('/').map_or(0, |slash| slash + 1);
    glob.split_at(start)
}

impl Expander {
    /// `real_folder` is where its fixed folder leads.
    pub fn expand(&mut self, glob: &str, real_folder: &Path) -> Result<Expansion, GaveUp> {
        let (folder, rest) = split(glob);
        let is_folder = real_folder.is_dir();
        // `new/../*` matches nothing now, and everything once the line has made `new`.
        let is_yet_to_open = is_folder && !Path::new(folder).exists();
        let start = if is_yet_to_open { real_folder.to_str().ok_or(GaveUp)? } else { folder };
        let path = start.trim_end_matches('/').into();
        let mut matches = vec![Match { path, is_hidden: false, is_linked: false, is_folder }];
        self.is_complete = !is_yet_to_open;
        for segment in rest.split('/') {
            let mut next = Vec::new();
            for folder in matches.into_iter().filter(Match::leads_to_folder) {
                match segment {
                    "**" => self.descend(folder, &mut next)?,
                    _ if segment.contains(['*', '?']) => next.extend(self.list(&folder, segment)?),
                    _ => next.extend(self.child(&folder, segment)?),
                }
            }
            matches = next;
        }
        Ok(Expansion { matches, is_complete: self.is_complete })
    }

    /// A folder and all beneath it. Where `**` is only `*`, it goes through a linked folder, but no further.
    fn descend(&mut self, folder: Match, found: &mut Vec<Match>) -> Result<(), GaveUp> {
        let mut unread = vec![folder];
        while let Some(folder) = unread.pop() {
            let (folders, others): (Vec<_>, Vec<_>) = self.list(&folder, "*")?.into_iter().partition(|it| it.is_folder);
            unread.extend(folders);
            found.push(folder);
            found.extend(others.into_iter().filter(|other| other.is_linked));
        }
        Ok(())
    }

    fn list(&mut self, folder: &Match, segment: &str) -> Result<Vec<Match>, GaveUp> {
        let pattern = Pattern::new(segment).map_err(|_| GaveUp)?;
        let mut matches = Vec::new();
        for entry in self.unless_absent(fs::read_dir(format!("{}/", folder.path)))?.into_iter().flatten() {
            self.count_entry()?;
            let entry = entry.map_err(|_| GaveUp)?;
            let name = entry.file_name();
            if !pattern.matches(&name.to_string_lossy()) {
                continue;
            }
            let Some(kind) = self.unless_absent(entry.file_type())? else { continue };
            match name.to_str() {
                Some(name) => matches.push(folder.join(name, kind, !segment.starts_with('.'))),
                // A name that is not UTF-8 cannot be looked up again by its text.
                None if kind.is_file() && !folder.is_linked => self.is_complete = false,
                None => return Err(GaveUp),
            }
        }
        Ok(matches)
    }

    fn child(&mut self, folder: &Match, name: &str) -> Result<Option<Match>, GaveUp> {
        self.count_entry()?;
        let found = self.unless_absent(fs::symlink_metadata(format!("{}/{name}", folder.path)))?;
        Ok(found.map(|found| folder.join(name, found.file_type(), false)))
    }

    fn count_entry(&mut self) -> Result<(), GaveUp> {
        self.entries_read += 1;
        if self.entries_read > MAX_ENTRIES { Err(GaveUp) } else { Ok(()) }
    }

    /// What is gone or closed to us is so to the tool as well, unless that runs as another user.
    fn unless_absent<T>(&mut self, looked_up: io::Result<T>) -> Result<Option<T>, GaveUp> {
        match looked_up.map_err(|error| error.kind()) {
            Ok(found) => Ok(Some(found)),
            Err(ErrorKind::NotFound | ErrorKind::NotADirectory) => Ok(None),
            Err(ErrorKind::PermissionDenied) => {
                self.is_complete = false;
                Ok(None)
            }
            Err(_) => Err(GaveUp),
        }
    }
}

impl Match {
    fn join(&self, name: &str, kind: fs::FileType, hides_dot: bool) -> Self {
        Self {
            path: format!("{}/{name}", self.path),
            is_hidden: self.is_hidden || (hides_dot && name.starts_with('.')),
            is_linked: self.is_linked || kind.is_symlink(),
            is_folder: kind.is_dir(),
        }
    }

    fn leads_to_folder(&self) -> bool {
        self.is_folder || (self.is_linked && Path::new(&self.path).is_dir())
    }
}
