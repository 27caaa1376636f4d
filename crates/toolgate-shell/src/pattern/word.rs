//! One word of a pattern against one word of a command.

use super::Fit;
use crate::glob::{Case, Comparison};
use crate::search::Search;
use crate::text::{self, HOME, SPILL, START, UNKNOWN};
use crate::{Glob, Target, call, path};

pub(super) type SamePath<'a> = &'a dyn Fn(&str, &str) -> bool;

#[derive(Clone, Debug)]
pub(super) struct PatternWord {
    /// In [`Glob`] syntax.
    pub text: String,
    pub glob: Glob,
    /// Whether it is compared as a path, which a URL, a flag or a setting with a `/` is not.
    is_path: bool,
}

impl PatternWord {
    pub fn new(marked: &str) -> Result<Self, String> {
        let text = if text::has_mark(marked, text::CLASS) { with_classes(marked) } else { text::to_glob(marked) };
        let is_other = marked.starts_with('-') || marked.contains([':', '=', ' ']);
        let is_path = (marked.has_byte(b'/') && !is_other) || marked.starts_with(HOME);
        Ok(Self { glob: Glob::parse(&text)?, text, is_path })
    }

    pub fn is_path(&self) -> bool {
        self.is_path
    }

    /// The strict comparison. A wildcard stays within a segment, and never takes a flag.
    pub fn admits(&self, actual: &str, same_path: SamePath<'_>) -> bool {
        if actual.starts_with('-') && !self.text.starts_with('-') {
            return false;
        }
        if !text::is_fixed(actual) {
            let is_same_glob =
                text::has_wildcard(actual) && !text::has_unknown(actual) && text::to_glob(actual) == self.text;
            return is_same_glob || (self.glob.is_star() && !text::is_many(actual) && !actual.starts_with(UNKNOWN));
        }
        if self.glob.is_star() {
            return true;
        }
        if self.is_path {
            return as_path(actual).is_some_and(|path| same_path(&self.text, &path));
        }
        let actual = shown(actual);
        if let Some(literal) = self.glob.as_literal() {
            return literal == actual;
        }
        let actual = actual.strip_prefix("./").unwrap_or(&actual);
        // A `*` that ends a URL or a setting takes the rest of it.
        let takes_rest = self.text.ends_with("/*") || self.text.ends_with("=*") || self.text.ends_with("**");
        let own = self.text.matches('/').count();
        let their = actual.matches('/').count();
        let head = actual.match_indices('/').nth(own).and_then(|(at, _)| actual.get(..at)).unwrap_or(actual);
        (own == their || takes_rest)
            && self.glob.matches_same_case(head)
            && !actual.split('/').any(|segment| segment == "..")
    }

    /// As [`Self::admits`], for the word that names the program.
    pub fn admits_program(&self, actual: &str, same_path: SamePath<'_>) -> bool {
        let own = call::bare_name(&self.text);
        let actual = call::bare_name(actual);
        if own.has_byte(b'/') != actual.has_byte(b'/') {
            return self.glob.is_star();
        }
        let is_same_name = own == actual && !own.has_byte(b'/');
        is_same_name || self.admits(actual, same_path)
    }

    /// The generous comparison.
    pub fn meets(&self, actual: &str, same_path: SamePath<'_>) -> Fit {
        // `.` and `..` hold no `/`, but are paths.
        let is_place = self.is_path || matches!(self.text.as_str(), "." | "..");
        if text::is_fixed(actual) {
            let plain = shown(actual);
            let trimmed = plain.strip_prefix("./").unwrap_or(&plain).trim_end_matches('/');
            let same_place = || is_place && as_path(actual).is_some_and(|path| same_path(&self.text, &path));
            let same_text = self.glob.matches_same_case(&plain) || self.glob.matches_same_case(trimmed);
            return if same_text || same_place() { Fit::Yes } else { Fit::No };
        }
        // All that a directory holds is as good as the directory.
        let holder = match before_every_entry(actual) {
            Some("") => is_place.then_some("./"),
            holder => holder,
        };
        if holder.is_some_and(|dir| self.meets(dir, same_path) == Fit::Yes) {
            return Fit::Yes;
        }
        let pattern = text::to_glob(actual);
        let known = actual.split(text::is_mark).next().unwrap_or_default();
        let is_certain = self.text.ends_with('*') && self.glob.matches_same_case(known);
        if is_certain || (pattern == self.text && !text::has_unknown(actual)) {
            return Fit::Yes;
        }
        if self.may_be(actual, &pattern) { Fit::Maybe } else { Fit::No }
    }

    /// Whether this may turn out to be among the words that `actual`, which is `pattern` as a glob, becomes.
    fn may_be(&self, actual: &str, pattern: &str) -> bool {
        let overlaps = |own: &str, their: &str, comparison| match (Glob::parse(own), Glob::parse(their)) {
            (Ok(own), Ok(their)) if pattern.len() <= path::MAX_PATH => own.overlaps_under(&their, comparison),
            _ => true,
        };
        if text::has_mark(actual, SPILL) || (self.is_path && text::has_mark(actual, UNKNOWN)) {
            return true;
        }
        if !text::has_wildcard(actual) || text::has_mark(actual, UNKNOWN) {
            return overlaps(&self.text, pattern, Comparison { dots: true, case: Case::Sensitive });
        }
        let name = text::base_name(&self.text);
        let is_nested = actual.trim_start_text("./").has_byte(b'/');
        let comparison = Comparison { dots: text::has_mark(actual, text::DEEP), case: Case::Sensitive };
        !matches!(name, "" | "." | ".." | "~")
            && (self.is_path || !is_nested || self.glob.as_literal().is_none())
            && overlaps(name, text::base_name(pattern), comparison)
    }
}

/// The `dir/` of a glob such as `dir/*`, `dir/*/*` or `dir/?*`. It is empty for a bare `*`.
fn before_every_entry(glob: &str) -> Option<&str> {
    let (dir, wildcards) = glob.split_at(glob.find([text::STAR, text::ONE])?);
    let is_any_name = |name: &str| {
        let stars = name.replacen(text::ONE, "", 1);
        !stars.is_empty() && stars.chars().all(|c| c == text::STAR)
    };
    let is_folder = text::is_fixed(dir) && (dir.is_empty() || dir.ends_with('/'));
    (is_folder && wildcards.split_terminator('/').all(is_any_name)).then_some(dir)
}

/// The word in [`Glob`] syntax. Within a class, a quoted or unquoted wildcard is the character itself.
fn with_classes(marked: &str) -> String {
    let mut text = String::new();
    let mut in_class = false;
    for c in marked.chars() {
        if in_class && c.is_ascii() {
            text.push(c);
        } else {
            text.push_str(&text::to_glob(c.encode_utf8(&mut [0; 4])));
        }
        in_class = if in_class { c != ']' } else { c == text::CLASS };
    }
    text
}

fn shown(fixed: &str) -> std::borrow::Cow<'_, str> {
    if text::has_marks(fixed) { fixed.replace(HOME, "~").replace(START, "$PWD").into() } else { fixed.into() }
}

/// A word as the path that the caller resolves against the command's directories.
fn as_path(word: &str) -> Option<String> {
    // The caller has no way to name the starting directory from within another.
    if word.starts_with(START) {
        return None;
    }
    match path::target(&String::from(START), word) {
        Target::Literal(path) => Some(path),
        _ => None,
    }
}
