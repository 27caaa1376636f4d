//! Finds what a glob of `*`, `?` and `**` matches, for any shell.

use toolgate_protocol::{FileKind, Listing};
use toolgate_shell::Glob;

use super::disk::{Disk, End, GaveUp, Walk, is_garbled};

#[derive(Clone)]
pub struct Match {
    /// As the glob spells it.
    pub path: String,
    /// The same, with the links before its last name followed.
    real: String,
    pub kind: Kind,
    /// A wildcard matched the dot that begins a name, as only some shells let it.
    pub is_hidden: bool,
    /// It lies behind a link that comes after the glob's fixed folder.
    pub is_behind_link: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    File,
    Folder,
    Link,
}

pub struct Expansion {
    pub matches: Vec<Match>,
    /// No folder on the way was closed to the host, and each name can be written down.
    pub is_complete: bool,
}

struct Expander<'d, 'h> {
    disk: &'d mut Disk<'h>,
    is_complete: bool,
}

/// The folder that all of a glob's matches lie in, with a final `/`, and the rest of the glob.
pub fn split(glob: &str) -> (&str, &str) {
    let fixed = glob.split(['*', '?', '[']).next().unwrap_or(glob);
    let start = fixed.rfind('/').map_or(0, |slash| slash + 1);
    glob.split_at(start)
}

/// `fixed` is the walk to the glob's fixed folder.
pub async fn expand(glob: &str, fixed: &Walk, disk: &mut Disk<'_>) -> Result<Expansion, GaveUp> {
    if fixed.end != End::Folder {
        return Ok(Expansion { matches: Vec::new(), is_complete: true });
    }
    let (folder, rest) = split(glob);
    // `new/../*` matches nothing now, and everything once the line has made `new`.
    let is_yet_to_open = fixed.has_backed_out_of_nothing;
    let path = if is_yet_to_open { &fixed.reached } else { folder.trim_end_matches('/') };
    let real = fixed.reached.clone();
    let mut matches =
        vec![Match { path: path.into(), real, kind: Kind::Folder, is_hidden: false, is_behind_link: false }];

    let mut expander = Expander { disk, is_complete: !is_yet_to_open };
    for segment in rest.split('/') {
        let folders = expander.folders_among(matches).await?;
        matches = match segment {
            "**" => expander.descend(folders).await?,
            "" | ".." => folders.iter().map(|folder| folder.beside(segment)).collect(),
            _ if segment.contains(['*', '?']) => expander.entries(&folders, segment).await?,
            _ => expander.children(&folders, segment).await?,
        };
    }
    Ok(Expansion { matches, is_complete: expander.is_complete })
}

impl Expander<'_, '_> {
    /// The matches that are folders, or links to them.
    async fn folders_among(&mut self, matches: Vec<Match>) -> Result<Vec<Match>, GaveUp> {
        let links = matches.iter().filter(|found| found.kind == Kind::Link);
        let mut walks = self.disk.follow(links.map(|link| link.real.as_str())).await.into_iter();
        let mut folders = Vec::new();
        for found in matches {
            match found.kind {
                Kind::File => {}
                Kind::Folder => folders.push(found),
                Kind::Link => match walks.next() {
                    Some(Walk { end: End::Folder, reached, .. }) => {
                        folders.push(Match { real: reached, kind: Kind::Folder, is_behind_link: true, ..found });
                    }
                    Some(Walk { end: End::Unknown, .. }) | None => return Err(GaveUp),
                    Some(_) => {}
                },
            }
        }
        Ok(folders)
    }

    /// These folders, all beneath them, and the links in them. Where `**` is only `*`, it goes through a
    /// linked folder, but no further.
    async fn descend(&mut self, mut level: Vec<Match>) -> Result<Vec<Match>, GaveUp> {
        let mut found = Vec::new();
        while !level.is_empty() {
            let listings = self.disk.list(&reals(&level)).await?;
            let mut below = Vec::new();
            for (folder, listing) in level.into_iter().zip(listings) {
                self.check(&listing)?;
                for name in &listing.folders {
                    below.extend(self.entry(&folder, name, Kind::Folder, "*")?);
                }
                for name in &listing.links {
                    found.extend(self.entry(&folder, name, Kind::Link, "*")?);
                }
                found.push(folder);
            }
            level = below;
        }
        Ok(found)
    }

    /// The entries of these folders that a segment with a wildcard matches.
    async fn entries(&mut self, folders: &[Match], segment: &str) -> Result<Vec<Match>, GaveUp> {
        let glob = Glob::parse(segment).map_err(|_| GaveUp)?;
        let mut matches = Vec::new();
        for (folder, listing) in folders.iter().zip(self.disk.list(&reals(folders)).await?) {
            self.check(&listing)?;
            for (names, kind) in
                [(&listing.files, Kind::File), (&listing.folders, Kind::Folder), (&listing.links, Kind::Link)]
            {
                for name in names.iter().filter(|name| glob.matches(name, false)) {
                    matches.extend(self.entry(folder, name, kind, segment)?);
                }
            }
            // Links can make one folder count many times.
            if folder.is_behind_link {
                self.disk.count_entries(listing.files.len() + listing.folders.len() + listing.links.len())?;
            }
        }
        Ok(matches)
    }

    /// What has this very name in these folders.
    async fn children(&mut self, folders: &[Match], name: &str) -> Result<Vec<Match>, GaveUp> {
        self.disk.count_entries(folders.len())?;
        let children: Vec<Match> = folders.iter().map(|folder| folder.child(name, Kind::File)).collect();
        self.disk.look_at(children.iter().map(|child| child.real.clone()).collect()).await;
        let mut present = Vec::new();
        for mut child in children {
            child.kind = match self.disk.kind_of(&child.real) {
                FileKind::File => Kind::File,
                FileKind::Folder => Kind::Folder,
                FileKind::Link(_) => Kind::Link,
                absent => {
                    let absent = absent.clone();
                    self.pass_over(&absent)?;
                    continue;
                }
            };
            present.push(child);
        }
        Ok(present)
    }

    fn entry(&mut self, folder: &Match, name: &str, kind: Kind, segment: &str) -> Result<Option<Match>, GaveUp> {
        if !is_garbled(name) {
            let mut entry = folder.child(name, kind);
            entry.is_hidden |= name.starts_with('.') && !segment.starts_with('.');
            return Ok(Some(entry));
        }
        if kind != Kind::File || folder.is_behind_link {
            return Err(GaveUp);
        }
        self.is_complete = false;
        Ok(None)
    }

    fn check(&mut self, listing: &Listing) -> Result<(), GaveUp> {
        listing.fault.as_ref().map_or(Ok(()), |fault| self.pass_over(fault))
    }

    /// What is gone or closed to the host is so to the tool as well, unless that runs as another user.
    fn pass_over(&mut self, fault: &FileKind) -> Result<(), GaveUp> {
        match fault {
            FileKind::Absent => {}
            FileKind::Closed => self.is_complete = false,
            _ => return Err(GaveUp),
        }
        Ok(())
    }
}

impl Match {
    fn child(&self, name: &str, kind: Kind) -> Self {
        let (path, real) = (format!("{}/{name}", self.path), format!("{}/{name}", self.real));
        Self { path, real, kind, ..*self }
    }

    /// The folder itself after a final `/`, or its parent after `..`.
    fn beside(&self, segment: &str) -> Self {
        let real = match self.real.rsplit_once('/') {
            Some((parent, _)) if segment == ".." => parent,
            _ => &self.real,
        };
        Self { path: format!("{}/{segment}", self.path), real: real.into(), ..*self }
    }
}

fn reals(folders: &[Match]) -> Vec<&str> {
    folders.iter().map(|folder| folder.real.as_str()).collect()
}
