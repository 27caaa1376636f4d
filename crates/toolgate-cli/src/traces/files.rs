//! Finds the files of recorded runs in what a command line names.

use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime, UNIX_EPOCH};
use std::{fs, io};

use anyhow::{Context, Result, bail, ensure};

#[derive(Default)]
pub struct Files {
    pub found: Vec<PathBuf>,
    /// What lies in a folder, and cannot be looked at.
    pub faults: Vec<(PathBuf, io::Error)>,
    /// A folder's file that was last written before this holds nothing that counts.
    since: Option<SystemTime>,
    has_older: bool,
    endings: &'static [&'static str],
}

impl Files {
    /// A name that leads nowhere is a slip of the person's, so that alone is an error.
    pub fn find(named: &[PathBuf], since: Option<u64>, endings: &'static [&'static str]) -> Result<Self> {
        let mut files =
            Self { since: since.map(|millis| UNIX_EPOCH + Duration::from_millis(millis)), endings, ..Self::default() };
        for path in named {
            let unreadable = || format!("{} cannot be read", path.display());
            if path.as_os_str() != "-" && path.metadata().with_context(unreadable)?.is_dir() {
                files.add_folder(path).with_context(unreadable)?;
            } else {
                files.found.push(path.clone());
            }
        }
        if !named.is_empty() && files.found.is_empty() && files.faults.is_empty() {
            let folders = Vec::from_iter(named.iter().map(|folder| folder.display().to_string())).join(", ");
            ensure!(!files.has_older, "No log has been written since then, in {folders}.");
            bail!("{folders} holds no {} file.", endings.join(" or "));
        }
        Ok(files)
    }

    /// The files come in an order that puts a Claude Code session just before its sub-agents.
    fn add_folder(&mut self, folder: &Path) -> io::Result<()> {
        let mut wanted = Vec::new();
        for entry in fs::read_dir(folder)? {
            let entry = entry?;
            let name = entry.file_name().to_string_lossy().into_owned();
            if entry.file_type()?.is_dir() {
                wanted.push((name + "/", entry.path()));
            } else if self.endings.iter().any(|ending| name.trim_end_matches(".gz").ends_with(ending)) {
                wanted.push((name, entry.path()));
            }
        }
        wanted.sort();
        for (_, path) in wanted {
            if let Err(error) = self.add(&path) {
                self.faults.push((path, error));
            }
        }
        Ok(())
    }

    fn add(&mut self, path: &Path) -> io::Result<()> {
        let metadata = path.metadata()?;
        if metadata.is_dir() {
            return self.add_folder(path);
        }
        let is_older = self.since.is_some_and(|since| metadata.modified().is_ok_and(|written| written < since));
        self.has_older |= is_older;
        // A pipe would never end.
        if metadata.is_file() && !is_older {
            self.found.push(path.into());
        }
        Ok(())
    }
}
