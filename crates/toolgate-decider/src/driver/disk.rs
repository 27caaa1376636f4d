//! What one event has learnt of the disk. Each thing is asked of the host once, and many things in one step.

mod walk;

use std::rc::Rc;

use hashbrown::HashMap;
use toolgate_protocol::{FileKind, Listing, Step, System};

pub use self::walk::{End, Walk};
use super::host::Host;
use crate::path::UNKNOWN_TARGET;

/// The entries of folders that one call's globs may read.
const MAX_ENTRIES: usize = 500_000;
/// Few enough that one reply stays small.
const MAX_FOLDERS_PER_STEP: usize = 64;

pub struct Disk<'a> {
    host: &'a Host,
    system: System,
    /// What lies at each path that was asked about. No link is on the way to any of them.
    kinds: HashMap<String, FileKind>,
    listings: HashMap<String, Rc<Listing>>,
    entries_read: usize,
}

/// A glob may match a link that has not been seen.
pub struct GaveUp;

impl<'a> Disk<'a> {
    pub fn new(host: &'a Host, system: System) -> Self {
        Self { host, system, kinds: HashMap::new(), listings: HashMap::new(), entries_read: 0 }
    }

    pub fn is_relative(&self, path: &str) -> bool {
        walk::is_relative(path, self.system)
    }

    /// Follows each path, a name at a time, so that the host is never asked about one that leads through a link.
    pub fn follow<'p>(&mut self, paths: impl Iterator<Item = &'p str>) -> impl Future<Output = Vec<Walk>> {
        let walks = paths.map(|path| Walk::new(path, self.system)).collect();
        self.finish(walks)
    }

    pub async fn follow_one(&mut self, path: &str) -> Walk {
        self.finish(vec![Walk::new(path, self.system)]).await.swap_remove(0)
    }

    async fn finish(&mut self, mut walks: Vec<Walk>) -> Vec<Walk> {
        let mut under_way: Vec<&mut Walk> = walks.iter_mut().collect();
        while !under_way.is_empty() {
            let mut wanted = Vec::new();
            under_way.retain_mut(|walk| match walk.advance(&self.kinds) {
                Some(path) => {
                    wanted.push(path);
                    true
                }
                None => false,
            });
            self.look_at(wanted).await;
        }
        walks
    }

    /// Finds what lies at these paths, whose folders have no link on the way.
    pub async fn look_at(&mut self, mut paths: Vec<String>) {
        // Whatever the host leaves out of its reply counts as a link that cannot be read.
        paths.retain(|path| {
            let is_new = !self.kinds.contains_key(path);
            if is_new {
                self.kinds.insert(path.clone(), FileKind::Link(UNKNOWN_TARGET.into()));
            }
            is_new
        });
        if paths.is_empty() {
            return;
        }
        let found = self.host.perform(Step::Links(paths.clone())).await.reply.links;
        for (path, kind) in paths.into_iter().zip(found) {
            self.kinds.insert(path, kind);
        }
    }

    pub fn kind_of(&self, path: &str) -> &FileKind {
        self.kinds.get(path).unwrap_or(&FileKind::Failed)
    }

    /// The entries of each of these folders, which have no link on the way.
    pub async fn list(&mut self, folders: &[&str]) -> Result<Vec<Rc<Listing>>, GaveUp> {
        let unlisted: Vec<&str> = folders.iter().copied().filter(|it| !self.listings.contains_key(*it)).collect();
        for batch in unlisted.chunks(MAX_FOLDERS_PER_STEP) {
            self.count_entries(0)?;
            let step = Step::Entries {
                folders: batch.iter().map(|folder| format!("{folder}/")).collect(),
                max: (MAX_ENTRIES - self.entries_read + 1) as u32,
            };
            for (folder, listing) in batch.iter().zip(self.host.perform(step).await.reply.entries) {
                self.count_entries(listing.files.len() + listing.folders.len() + listing.links.len())?;
                self.listings.insert((*folder).into(), Rc::new(listing));
            }
        }
        folders.iter().map(|folder| self.listings.get(*folder).cloned().ok_or(GaveUp)).collect()
    }

    pub fn count_entries(&mut self, count: usize) -> Result<(), GaveUp> {
        self.entries_read += count;
        if self.entries_read > MAX_ENTRIES { Err(GaveUp) } else { Ok(()) }
    }
}

/// Whether a name was not Unicode, and so cannot be looked up again by its text.
pub fn is_garbled(name: &str) -> bool {
    name.contains(char::REPLACEMENT_CHARACTER)
}
