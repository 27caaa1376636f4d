//! The lines of a diff that name one file, and the paths that they may stand for.

use toolgate_shell::AccessKind::{Read, Write};

use super::{PatchedFile, directives};

/// No real header names its file more often. Past this, the file is unknown.
const MAX_NAMES: usize = 16;
/// The side of a diff that a new or a deleted file lacks.
const NO_FILE: &str = "/dev/null";
/// The lines of git that hold nothing but a file's mode.
const MODE_LINES: [&str; 4] = ["new file mode ", "deleted file mode ", "old mode ", "new mode "];
/// The bits of a mode that give the file's type, and their value for a symbolic link.
const TYPE_BITS: u32 = 0o170_000;
const LINK_TYPE: u32 = 0o120_000;

/// The lines that name a file, with the side that they name and how. Those in full are git's alone.
const NAMING: [(&str, Side, Form); 10] = [
    ("--- ", Side::Old, Form::Dated),
    ("*** ", Side::Old, Form::Dated),
    ("Index:", Side::Old, Form::Dated),
    ("+++ ", Side::New, Form::Dated),
    ("rename from ", Side::Old, Form::InFull),
    ("rename old ", Side::Old, Form::InFull),
    ("copy from ", Side::Old, Form::InFull),
    ("rename to ", Side::New, Form::InFull),
    ("rename new ", Side::New, Form::InFull),
    ("copy to ", Side::New, Form::InFull),
];

#[derive(Clone, Copy, PartialEq)]
enum Side {
    Old,
    New,
}

#[derive(Clone, Copy, PartialEq)]
enum Form {
    InFull,
    /// Its first segment may be dropped.
    Prefixed,
    /// The same, and a time may follow.
    Dated,
}

#[derive(Clone, Copy)]
struct Name<'a> {
    text: &'a str,
    side: Side,
    form: Form,
}

#[derive(Default)]
pub struct Header<'a> {
    names: Vec<Name<'a>>,
    is_unknown: bool,
    is_git: bool,
    pub is_of_link: bool,
}

impl<'a> Header<'a> {
    /// Reads the two names after `diff --git`, which may hold spaces themselves.
    pub fn read_git_line(&mut self, names: &'a str) {
        self.is_git = true;
        // Two names of one file are as long as each other.
        let middle = names.len() / 2;
        let middle_space = (names.as_bytes().get(middle) == Some(&b' ')).then_some(middle);
        let space = names.rfind(" b/").or(middle_space).or_else(|| names.rfind(' '));
        match space.and_then(|space| names.split_at_checked(space)) {
            Some((old, new)) => {
                self.add(old, Side::Old, Form::Prefixed);
                self.add(new, Side::New, Form::Prefixed);
            }
            None => self.is_unknown = true,
        }
    }

    pub fn read(&mut self, line: &'a str) {
        self.is_of_link |= self.is_git && mode_in(line).is_some_and(may_be_link);
        if directives::is_directive(line) || is_range(line) {
            return;
        }
        for (start, side, form) in NAMING {
            if let Some(text) = line.strip_prefix(start)
                && (self.is_git || form != Form::InFull)
            {
                self.add(text, side, form);
            }
        }
    }

    fn add(&mut self, text: &'a str, side: Side, form: Form) {
        if self.names.len() < MAX_NAMES {
            self.names.push(Name { text: text.trim_start(), side, form });
        } else {
            self.is_unknown = true;
        }
    }

    /// Git needs no hunk to move a file or change its mode, and some tools make do with a `+++`.
    pub fn counts_without_hunk(&self) -> bool {
        self.is_git || self.names.iter().any(|name| name.side == Side::New)
    }

    pub fn files(&self) -> Vec<PatchedFile<'a>> {
        let (old, new) = (self.paths(Side::Old), self.paths(Side::New));
        let names_differ = self.names_differ();
        let mut files = Vec::new();
        // The new file may get the text of the old.
        if names_differ && !old.is_empty() {
            files.push(PatchedFile::new(Read, old.clone()));
        }
        if names_differ && self.is_git {
            // It is a move or a copy, and even of a copy `patch` may write either side.
            files.extend([old, new].map(|names| PatchedFile::new(Write, names)));
        } else if !self.names.is_empty() {
            files.push(PatchedFile::new(Write, [old, new].concat()));
        }
        if self.is_unknown {
            files.push(PatchedFile::unknown());
        }
        files
    }

    fn present_names(&self) -> impl Iterator<Item = &Name<'a>> {
        self.names.iter().filter(|name| !name.is_absent())
    }

    /// Whether its names differ in more than their prefixes.
    fn names_differ(&self) -> bool {
        let mut paths = self.present_names().map(Name::likeliest_path);
        let first = paths.next();
        paths.any(|path| Some(path) != first)
    }

    /// `patch` drops the first segment of a name or does not, as it is told. Git's own are never folders.
    fn paths(&self, side: Side) -> Vec<&'a str> {
        let has = |prefix: &str| self.names.iter().any(|name| name.text.starts_with(prefix));
        let has_one_side = self.names.iter().any(Name::is_absent);
        let has_git_prefixes = has_one_side || (has("a/") && has("b/"));
        let mut paths = Vec::new();
        for name in self.present_names().filter(|name| name.side == side) {
            for path in name.spellings() {
                if name.form != Form::InFull {
                    paths.extend(without_prefix(path));
                }
                let is_git_prefix = has_git_prefixes && (path.starts_with("a/") || path.starts_with("b/"));
                if name.form == Form::InFull || !is_git_prefix {
                    paths.push(path);
                }
            }
        }
        paths
    }
}

impl<'a> Name<'a> {
    fn is_absent(&self) -> bool {
        self.form == Form::Dated && self.text.split_whitespace().next() == Some(NO_FILE)
    }

    fn before_tab(&self) -> &'a str {
        match self.text.split_once('\t') {
            Some((name, _)) if self.form == Form::Dated => name.trim_end(),
            _ => self.text.trim_end(),
        }
    }

    /// With no tab, `patch` ends a name at its first space, and git before a date, a time and a zone.
    fn spellings(&self) -> Vec<&'a str> {
        let name = self.before_tab();
        if self.form != Form::Dated || self.text.contains('\t') {
            return vec![name];
        }
        let spaces = name.match_indices(' ').take(1).chain(name.rmatch_indices(' ').take(3));
        let shortened = spaces.filter_map(|(space, _)| name.get(..space));
        shortened.map(str::trim_end).chain([name]).collect()
    }

    fn likeliest_path(&self) -> &'a str {
        let name = self.before_tab();
        if self.form == Form::InFull { name } else { without_prefix(name).unwrap_or(name) }
    }
}

/// The mode in `new mode 100755` or in `index 1a2b..3c4d 100644`.
fn mode_in(line: &str) -> Option<&str> {
    if let Some(rest) = line.strip_prefix("index ") {
        return rest.trim().split_once(char::is_whitespace).map(|(_hashes, mode)| mode);
    }
    MODE_LINES.iter().find_map(|start| line.strip_prefix(start))
}

/// Tools differ on what they make of a mode that is no plain number.
fn may_be_link(mode: &str) -> bool {
    match u32::from_str_radix(mode.trim(), 8) {
        Ok(mode) => mode & TYPE_BITS == LINK_TYPE,
        Err(_) => true,
    }
}

fn without_prefix(name: &str) -> Option<&str> {
    name.split_once('/').map(|(_, rest)| rest.trim_start_matches('/'))
}

/// In a context diff, `*** 1,2 ****` and `--- 1,2 ----` give a hunk's lines.
fn is_range(line: &str) -> bool {
    let numbers = line.trim_matches([' ', '*', '-']);
    (line.ends_with(" ****") || line.ends_with(" ----")) && numbers.chars().all(|c| c.is_ascii_digit() || c == ',')
}
