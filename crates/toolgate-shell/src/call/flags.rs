//! How the pass reads flags: clusters, abbreviations and values.

use std::sync::Arc;

use super::Flag;
use super::scan::CallScanner;
use crate::search::Search;
use crate::table::{self, Role, Roles, Style, Takes};
use crate::text::{self, Arg};

/// A longer run of letters is a value, not a cluster of flags.
pub(crate) const MAX_CLUSTER: usize = 32;
/// How an entry lists a count, such as that of `head -20`.
const COUNT: &str = "-NUM";

/// Whether a flag is written as its entry lists it.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Spelled {
    InFull,
    Abbreviated,
}

impl<'p> CallScanner<'_, 'p> {
    /// The flag of the innermost entry that has one of this spelling.
    fn find(&self, spelling: &str) -> Option<&'p table::FlagSpec> {
        if self.in_script {
            return None;
        }
        if let Some(flag) = self.leaf.flag(spelling) {
            return Some(flag);
        }
        self.parents.iter().rev().find_map(|spec| spec.flag(spelling))
    }

    #[inline(never)]
    fn abbreviated(&self, prefix: &str) -> Vec<&'p table::FlagSpec> {
        if self.in_script {
            return Vec::new();
        }
        for spec in std::iter::once(&self.leaf).chain(self.parents.iter().rev()) {
            let flags = spec.abbreviated(prefix);
            if !flags.is_empty() {
                return flags;
            }
        }
        Vec::new()
    }

    pub fn flag(&mut self, word: &Arg, index: usize) {
        let (mut spelling, attached) = match word.text.split_once_byte(b'=') {
            Some((spelling, value)) => (spelling, Some(value)),
            None => (&*word.text, None),
        };
        let whole_words = self.root.style == Style::Words && !self.in_script;
        if whole_words && spelling.starts_with("--") {
            spelling = spelling.get(1..).unwrap_or_default();
        }
        let is_long = whole_words || spelling.starts_with("--");
        // In `-n=x`, the `=` may be part of the value.
        let may_be_whole = is_long || spelling.len() > 2 || attached.is_none();
        let mut exact = if may_be_whole { self.find(spelling) } else { None };
        if exact.is_none() && text::is_number(&word.text) {
            exact = self.find(COUNT);
        }
        if let Some(flag) = exact {
            self.take(flag, Spelled::InFull, attached, word, index);
        } else if !is_long {
            self.cluster(word, index);
        } else if let [flag] = self.abbreviated(spelling).as_slice() {
            self.take(flag, Spelled::Abbreviated, attached, word, index);
        } else {
            self.unknown(spelling, attached.map(|value| word.with(value)), index);
            // An ambiguous prefix may be any of them.
            let candidates: Vec<&str> = self.abbreviated(spelling).iter().map(|flag| &*flag.spellings).collect();
            if let Some(flag) = self.call.flags.last_mut() {
                flag.spellings = Some(candidates.join(" ").into());
            }
        }
    }

    fn cluster(&mut self, word: &Arg, index: usize) {
        let mut letters = word.text.get(1..).unwrap_or_default().chars();

        let mut spelling = String::with_capacity(2);
        spelling.push('-');
        for position in 0..MAX_CLUSTER {
            let Some(letter) = letters.next() else { return };
            let after = letters.as_str();
            spelling.truncate(1);
            spelling.push(letter);
            let mut flag = self.find(&spelling);
            if flag.is_none() && letter.is_ascii_digit() {
                flag = self.find(COUNT);
            }
            match flag {
                Some(flag) if flag.takes == Takes::Nothing => self.take(flag, Spelled::InFull, None, word, index),
                Some(flag) => {
                    let attached = match after.strip_prefix('=') {
                        // Programs with subcommands read `-n=x` as `-n x`.
                        Some(value) if self.root.has_commands() => Some(value),
                        _ if after.is_empty() => None,
                        _ => Some(after),
                    };
                    return self.take(flag, Spelled::InFull, attached, word, index);
                }
                None => {
                    let is_value = !after.starts_with(|c: char| c.is_ascii_alphanumeric());
                    let value = after.trim_start_matches('=');
                    let may_be_value = !value.is_empty() && (is_value || position == 0);
                    self.unknown(&spelling, may_be_value.then(|| word.with(value)), index);
                    if is_value {
                        self.call.may_hide_flags |= after.starts_with(text::is_mark);
                        return;
                    }
                }
            }
        }
        self.unknown("-", None, index);
        self.call.may_hide_flags = true;
    }

    fn unknown(&mut self, spelling: &str, value: Option<Arg>, index: usize) {
        self.after_unknown_flag = value.is_none();
        self.call.may_hide_flags |= !text::is_fixed(spelling);
        self.note_spill(value.as_ref(), index);
        self.call.flags.push(Flag {
            name: spelling.into(),
            spellings: None,
            value,
            roles: Roles::default(),
            is_known: false,
            words: index..self.next,
        });
    }

    fn take(&mut self, flag: &table::FlagSpec, spelled: Spelled, attached: Option<&str>, word: &Arg, index: usize) {
        let mut is_known = spelled == Spelled::InFull;
        let mut value = attached.map(|value| word.with(value));
        self.note_spill(value.as_ref(), index);
        let separate = match (flag.takes, attached) {
            (Takes::Two, None) => 2,
            (Takes::Two, Some(_)) | (Takes::One, None) => 1,
            _ => 0,
        };
        for next in self.words.iter().skip(self.next).take(separate) {
            value = Some(next.clone());
            is_known &= !self.may_be_risky_flag(&next.text);
            self.note_spill(Some(next), self.next);
            if text::has_wildcard(&next.text) && !flag.roles.has(Role::Selects) {
                self.push_doubtful(next.clone(), self.next, Role::Read);
            }
            self.next += 1;
        }
        if flag.roles.has(Role::Module) {
            self.call.rest = Some((self.next - 1, Role::Module));
        }
        self.in_script |= flag.roles.has(Role::Code) && self.leaf.style == Style::Leading;
        self.call.flag_roles = self.call.flag_roles.and(flag.roles);
        let names = if flag.means.is_empty() { std::slice::from_ref(&flag.name) } else { &flag.means };
        for name in names {
            self.call.flags.push(Flag {
                name: Arc::clone(name),
                spellings: Some(Arc::clone(&flag.spellings)),
                value: value.clone(),
                roles: flag.roles,
                is_known,
                words: index..self.next,
            });
        }
    }

    /// Subcommands and versions differ in which flags take a value, so one must not hide another.
    fn may_be_risky_flag(&self, value: &str) -> bool {
        let risky = [Role::Write, Role::Run, Role::Unsafe, Role::InPlace];
        let is_risky =
            || self.find(value.split('=').next().unwrap_or(value)).is_some_and(|flag| flag.roles.has_any(&risky));
        value.starts_with("--") && (self.root.has_commands() || is_risky())
    }

    /// An unquoted unknown value may be followed by any words at all.
    fn note_spill(&mut self, value: Option<&Arg>, index: usize) {
        if let Some(value) = value.filter(|value| text::spills(&value.text)) {
            self.call.may_hide_flags = true;
            let more = value.with(&String::from(text::SPILL));
            self.push_doubtful(more, index, Role::Mention);
        }
    }
}
