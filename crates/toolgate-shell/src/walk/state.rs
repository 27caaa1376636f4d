//! What is known of the shell at one point in a line.

use std::rc::Rc;

use crate::table::variables;
use crate::text::{self, ANY, HOME, NUMBER, START};
use crate::{Target, path};

/// With more possible directories than this, the directory is unknown.
const MAX_DIRS: usize = 8;
/// A deeper one is unknown, or each `cd` in a line would make every later path dearer to judge.
const MAX_DIR_DEPTH: usize = 32;
/// A longer value is unknown, which keeps comparing states cheap.
const MAX_VALUE: usize = 4096;

#[derive(Clone, PartialEq)]
struct Entry {
    fact: Fact,
    name: Rc<str>,
    value: Rc<str>,
}

/// Cheap to clone, since every branch of a line has its own.
#[derive(Clone, PartialEq)]
pub(crate) struct State {
    /// Each directory that the shell may be in.
    pub dirs: Rc<[String]>,
    /// Sorted by fact and name. Whoever adds one pays for [`Self::weight`], which keeps the list short.
    facts: Rc<Vec<Entry>>,
    /// False after `exit`. What follows is still judged, but does not count where branches meet.
    pub is_reachable: bool,
}

/// A fact that is present may hold. Its value is unknown unless all paths agree on it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Fact {
    Variable,
    /// A variable that is not harmless and that later programs may see.
    Exported,
    ReadOnly,
    Array,
    Function,
    Alias,
    /// The shell's own options and directory stack.
    Setting,
}

impl State {
    pub fn new() -> Self {
        Self { dirs: Rc::new([START.into()]), facts: Rc::default(), is_reachable: true }
    }

    fn search(&self, fact: Fact, name: &str) -> Result<usize, usize> {
        self.facts.binary_search_by(|entry| (entry.fact, &*entry.name).cmp(&(fact, name)))
    }

    pub fn get(&self, fact: Fact, name: &str) -> Option<&str> {
        Some(&self.facts.get(self.search(fact, name).ok()?)?.value)
    }

    pub fn has(&self, fact: Fact, name: &str) -> bool {
        self.get(fact, name).is_some()
    }

    pub fn set(&mut self, fact: Fact, name: &str, value: &str) {
        let value = if value.len() > MAX_VALUE { ANY } else { value }.into();
        let place = self.search(fact, name);
        let facts = Rc::make_mut(&mut self.facts);
        match place.ok().and_then(|at| facts.get_mut(at)) {
            Some(entry) => entry.value = value,
            None => facts.insert(place.unwrap_or_else(|at| at), Entry { fact, name: name.into(), value }),
        }
    }

    pub fn set_unknown(&mut self, fact: Fact, name: &str) {
        self.set(fact, name, ANY);
    }

    /// Roughly the cost of copying or comparing it.
    pub fn weight(&self) -> usize {
        self.facts.iter().map(|entry| 16 + (entry.name.len() + entry.value.len()) / 16).sum()
    }

    pub fn exported(&self) -> impl Iterator<Item = (&str, &str)> {
        let exported = self.facts.iter().filter(|entry| entry.fact == Fact::Exported);
        exported.map(|entry| (&*entry.name, &*entry.value))
    }

    /// What `$name` gives.
    pub fn value(&self, name: &str) -> String {
        match (self.get(Fact::Variable, name), name, &*self.dirs) {
            (Some(value), ..) => value.to_owned(),
            (None, "HOME", _) => HOME.into(),
            (None, "PWD", [dir]) => dir.clone(),
            _ if variables::is_numeric(name) => NUMBER.into(),
            _ => ANY.into(),
        }
    }

    /// Whether `path` names a descriptor that may hold a file which was opened only for reading.
    /// Linux opens that file anew, so a write to `/dev/stdin` changes it.
    pub fn may_reopen(&self, path: &str) -> bool {
        match path.strip_prefix("/dev/") {
            Some("stdout" | "stderr" | "fd/1" | "fd/2") => self.has(Fact::Setting, "outputs"),
            Some(_) => path::is_input(path),
            None => false,
        }
    }

    pub fn dirs_as_targets(&self) -> Vec<Target> {
        self.dirs.iter().map(|dir| path::target(dir, ".")).collect()
    }

    /// Moves to `path` from each directory that it may be in.
    pub fn change_dir(&mut self, path: &str, join: fn(&str, &str) -> String) {
        let dirs = self.dirs.iter().map(|dir| join(dir, path));
        let known = |dir: &String| {
            text::is_fixed(dir) && dir.len() <= path::MAX_PATH && dir.matches('/').count() <= MAX_DIR_DEPTH
        };
        self.dirs = distinct(&mut dirs.map(|dir| if known(&dir) { dir } else { ANY.into() }));
    }

    /// The directory may also be any other.
    pub fn doubt_dir(&mut self) {
        self.dirs = distinct(&mut self.dirs.iter().cloned().chain([ANY.into()]));
    }

    /// After code that cannot be followed, and in another process, no value is certain.
    pub fn forget_all(&mut self) {
        self.forget(|_| true);
    }

    /// Makes unknown the variables and settings whose names `which` picks.
    pub fn forget(&mut self, which: fn(&str) -> bool) {
        if self.facts.is_empty() {
            return;
        }
        for Entry { fact, name, value } in Rc::make_mut(&mut self.facts) {
            if matches!(fact, Fact::Variable | Fact::Setting) && which(name) {
                *value = ANY.into();
            }
        }
    }

    /// What holds where two paths meet.
    pub fn merge(mut self, other: &Self) -> Self {
        if self.is_reachable != other.is_reachable {
            return if self.is_reachable { self } else { other.clone() };
        }
        if !Rc::ptr_eq(&self.dirs, &other.dirs) {
            self.dirs = distinct(&mut self.dirs.iter().chain(other.dirs.iter()).cloned());
        }
        if !Rc::ptr_eq(&self.facts, &other.facts) {
            for Entry { fact, name, value } in Rc::make_mut(&mut self.facts) {
                match other.get(*fact, name) {
                    Some(theirs) if *theirs == **value => {}
                    Some(theirs) if text::is_number(theirs) && text::is_number(value) => {
                        *value = NUMBER.to_string().into();
                    }
                    _ => *value = ANY.into(),
                }
            }
            for Entry { fact, name, .. } in other.facts.iter() {
                if !self.has(*fact, name) {
                    self.set_unknown(*fact, name);
                }
            }
        }
        self
    }
}

fn distinct(dirs: &mut dyn Iterator<Item = String>) -> Rc<[String]> {
    let mut kept: Vec<String> = Vec::new();
    for dir in dirs {
        let dir = if kept.len() < MAX_DIRS || kept.contains(&dir) { dir } else { ANY.into() };
        if !kept.contains(&dir) {
            kept.push(dir);
        }
    }
    kept.into()
}
