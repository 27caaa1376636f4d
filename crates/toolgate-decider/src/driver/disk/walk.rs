//! Follows one path as the kernel does, for as far as the disk is known.

use hashbrown::HashMap;
use toolgate_protocol::{FileKind, System};

use super::is_garbled;
use crate::path::{MAX_HOPS, UNKNOWN_TARGET};

/// No file system takes a longer name.
const MAX_NAME_BYTES: usize = 255;
/// Every system takes a path of this length.
const SAFE_PATH_BYTES: usize = 1000;

pub struct Walk {
    /// Where it has come to, with no link on the way and no final `/`. The root of a POSIX system is empty.
    pub reached: String,
    /// Each link that it has passed, with its target.
    pub links: Vec<(String, String)>,
    pub end: End,
    /// It has backed out of something that is no folder now, but that the same command may make one.
    pub has_backed_out_of_nothing: bool,
    /// The names that are still to come, the next one last.
    ahead: Vec<String>,
    /// How many of the last names in `reached` are no folders. It goes on past them.
    missing: usize,
    system: System,
}

/// What a path leads to.
#[derive(Clone, Copy, PartialEq)]
pub enum End {
    Folder,
    File,
    Nothing,
    /// It leads round and round, so nobody can open it.
    Loop,
    Unknown,
}

impl Walk {
    pub fn new(path: &str, system: System) -> Self {
        let mut walk = Self {
            reached: String::new(),
            links: Vec::new(),
            end: End::Folder,
            has_backed_out_of_nothing: false,
            ahead: Vec::new(),
            missing: 0,
            system,
        };
        if is_relative(path, system) {
            walk.stop(End::Unknown)
        } else {
            walk.enter(path)
        }
        walk
    }

    /// Where it leads, if that can be known. It need not exist.
    pub fn destination(&self) -> Option<String> {
        match self.end {
            End::Loop | End::Unknown => None,
            _ if self.reached.contains('/') => Some(self.reached.clone()),
            _ => Some(format!("{}/", self.reached)),
        }
    }

    /// Goes on until it is done, or else gives the path that it has to know about.
    pub fn advance(&mut self, kinds: &HashMap<String, FileKind>) -> Option<String> {
        while let Some(name) = self.ahead.pop() {
            if name == ".." {
                self.go_up();
                continue;
            }
            let folder = self.reached.len();
            self.reached.push('/');
            self.reached.push_str(&name);
            let kind = if self.missing > 0 { Some(&FileKind::Absent) } else { kinds.get(&self.reached) };
            match kind {
                None => {
                    let wanted = self.reached.clone();
                    self.reached.truncate(folder);
                    self.ahead.push(name);
                    return Some(wanted);
                }
                Some(FileKind::Folder) => {}
                Some(FileKind::Link(target)) if is_garbled(target) => self.pass_link(folder, UNKNOWN_TARGET),
                Some(FileKind::Link(target)) => self.pass_link(folder, target),
                // Links can lead deeper than a path may be long. What lies there can be opened, but not looked at.
                Some(FileKind::TooLong) if name.len() <= MAX_NAME_BYTES && self.reached.len() > SAFE_PATH_BYTES => {
                    self.pass_link(folder, UNKNOWN_TARGET);
                }
                Some(other) => {
                    self.missing += 1;
                    self.end = if *other == FileKind::File { End::File } else { End::Nothing };
                }
            }
        }
        None
    }

    fn go_up(&mut self) {
        if let Some(slash) = self.reached.rfind('/') {
            self.reached.truncate(slash);
        }
        if self.missing > 0 {
            self.missing -= 1;
            self.has_backed_out_of_nothing = true;
        }
        self.end = if self.missing > 0 { End::Nothing } else { End::Folder };
    }

    /// `folder` is the length of the link's own folder in `reached`.
    fn pass_link(&mut self, folder: usize, target: &str) {
        self.links.push((self.reached.clone(), target.into()));
        self.reached.truncate(folder);
        if target == UNKNOWN_TARGET {
            self.stop(End::Unknown);
        } else if self.links.len() > MAX_HOPS {
            self.stop(End::Loop);
        } else {
            self.enter(target);
        }
    }

    /// Puts a path, or the target of a link, before the names that are still to come.
    fn enter(&mut self, route: &str) {
        let route = if self.system == System::Windows { route.replace('\\', "/") } else { route.into() };
        let mut route = route.as_str();
        if self.system == System::Windows {
            route = route.strip_prefix("//?/").filter(|rest| drive_of(rest).is_some()).unwrap_or(route);
            // Merely looking at a network path would log in to the host that it names.
            if route.starts_with("//") {
                return self.stop(End::Unknown);
            }
            if let Some((drive, rest)) = drive_of(route) {
                self.reached = drive.into();
                route = rest;
            }
        }
        if route.starts_with('/') {
            self.reached.truncate(self.reached.find('/').unwrap_or(self.reached.len()));
        }
        self.ahead.extend(route.rsplit('/').filter(|name| !matches!(*name, "" | ".")).map(String::from));
    }

    fn stop(&mut self, end: End) {
        self.end = end;
        self.ahead.clear();
    }
}

pub fn is_relative(path: &str, system: System) -> bool {
    match system {
        System::Windows => drive_of(path).is_none() && !path.starts_with("//") && !path.starts_with(r"\\"),
        _ => !path.starts_with('/'),
    }
}

/// The `C:` that a path begins with, and the rest.
fn drive_of(path: &str) -> Option<(&str, &str)> {
    match path.as_bytes() {
        [letter, b':'] | [letter, b':', b'/' | b'\\', ..] if letter.is_ascii_alphabetic() => path.split_at_checked(2),
        _ => None,
    }
}
