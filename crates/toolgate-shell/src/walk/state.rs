//! What is known of the shell at one point in a line.

use std::collections::BTreeMap;
use std::rc::Rc;

use crate::path;
use crate::table::variables;
use crate::text::{self, HOME, NUMBER, START, UNKNOWN};

/// With more possible directories than this, the directory is unknown.
const MAX_DIRS: usize = 8;
/// A longer value is unknown, which keeps comparing states cheap.
const MAX_VALUE: usize = 4096;

type Facts = BTreeMap<(Fact, Rc<str>), Rc<str>>;

/// Cheap to clone, since every branch of a line has its own.
#[derive(Clone, PartialEq)]
pub(crate) struct State {
    /// Each directory that the shell may be in.
    pub dirs: Rc<[String]>,
    facts: Rc<Facts>,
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

    pub fn get(&self, fact: Fact, name: &str) -> Option<&str> {
        if self.facts.is_empty() {
            return None;
        }
        self.facts.get(&(fact, name.into())).map(|value| &**value)
    }

    pub fn has(&self, fact: Fact, name: &str) -> bool {
        self.get(fact, name).is_some()
    }

    pub fn set(&mut self, fact: Fact, name: &str, value: &str) {
        let value = if value.len() > MAX_VALUE { unknown() } else { value.into() };
        Rc::make_mut(&mut self.facts).insert((fact, name.into()), value);
    }

    pub fn set_unknown(&mut self, fact: Fact, name: &str) {
        self.set(fact, name, &unknown());
    }

    /// Roughly the cost of copying or comparing it.
    pub fn weight(&self) -> usize {
        self.facts.iter().map(|((_, name), value)| 16 + (name.len() + value.len()) / 16).sum()
    }

    pub fn exported(&self) -> impl Iterator<Item = (&str, &str)> {
        let exported = self.facts.iter().filter(|((fact, _), _)| *fact == Fact::Exported);
        exported.map(|((_, name), value)| (&**name, &**value))
    }

    /// What `$name` gives.
    pub fn value(&self, name: &str) -> String {
        match (self.get(Fact::Variable, name), name, &*self.dirs) {
            (Some(value), ..) => value.to_owned(),
            (None, "HOME", _) => HOME.into(),
            (None, "PWD", [dir]) => dir.clone(),
            _ if variables::is_numeric(name) => NUMBER.into(),
            _ => UNKNOWN.into(),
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

    /// Moves to `path` from each directory that it may be in.
    pub fn change_dir(&mut self, path: &str, join: fn(&str, &str) -> String) {
        let dirs = self.dirs.iter().map(|dir| join(dir, path));
        let known = |dir: &String| text::is_fixed(dir) && dir.len() <= path::MAX_PATH;
        self.dirs = distinct(dirs.map(|dir| if known(&dir) { dir } else { UNKNOWN.into() }));
    }

    /// The directory may also be any other.
    pub fn doubt_dir(&mut self) {
        self.dirs = distinct(self.dirs.iter().cloned().chain([UNKNOWN.into()]));
    }

    /// After code that cannot be followed, and in another process, no value is certain.
    pub fn forget(&mut self, which: impl Fn(&str) -> bool) {
        if self.facts.is_empty() {
            return;
        }
        for ((fact, name), value) in Rc::make_mut(&mut self.facts) {
            if matches!(fact, Fact::Variable | Fact::Setting) && which(name) {
                *value = unknown();
            }
        }
    }

    /// What holds where two paths meet.
    pub fn merge(mut self, other: &Self) -> Self {
        if self.is_reachable != other.is_reachable {
            return if self.is_reachable { self } else { other.clone() };
        }
        if !Rc::ptr_eq(&self.dirs, &other.dirs) {
            self.dirs = distinct(self.dirs.iter().chain(other.dirs.iter()).cloned());
        }
        if !Rc::ptr_eq(&self.facts, &other.facts) {
            let facts = Rc::make_mut(&mut self.facts);
            for (key, value) in facts.iter_mut() {
                match other.facts.get(key) {
                    Some(theirs) if theirs == value => {}
                    Some(theirs) if text::is_number(theirs) && text::is_number(value) => {
                        *value = NUMBER.to_string().into();
                    }
                    _ => *value = unknown(),
                }
            }
            for key in other.facts.keys() {
                facts.entry(key.clone()).or_insert_with(unknown);
            }
        }
        self
    }
}

fn unknown() -> Rc<str> {
    UNKNOWN.to_string().into()
}

fn distinct(dirs: impl Iterator<Item = String>) -> Rc<[String]> {
    let mut kept: Vec<String> = Vec::new();
    for dir in dirs {
        let dir = if kept.len() < MAX_DIRS || kept.contains(&dir) { dir } else { UNKNOWN.into() };
        if !kept.contains(&dir) {
            kept.push(dir);
        }
    }
    kept.into()
}
