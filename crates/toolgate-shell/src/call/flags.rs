//! How the pass reads flags: clusters, abbreviations and values.

use std::sync::Arc;

use super::Flag;
use super::scan::Scan;
use crate::table::{self, Role, Roles, Spec, Style, Takes};
use crate::text::{self, Arg};

/// A longer run of letters is a value, not a cluster of flags.
const MAX_CLUSTER: usize = 32;

impl<'p> Scan<'_, 'p> {
    fn entries(&self) -> impl Iterator<Item = &'p Spec> {
        let all = std::iter::once(self.leaf).chain(self.parents.iter().rev().copied());
        all.take(if self.in_script { 0 } else { usize::MAX })
    }

    fn find(&self, spelling: &str) -> Option<&'p table::Flag> {
        self.entries().find_map(|spec| spec.flag(spelling))
    }

    fn abbreviated(&self, prefix: &str) -> Vec<&'p table::Flag> {
        let mut each = self.entries().map(|spec| spec.abbreviated(prefix));
        each.find(|flags| !flags.is_empty()).unwrap_or_default()
    }

    pub fn flag(&mut self, word: &Arg, index: usize) {
        let (spelling, attached) = match word.text.split_once('=') {
            Some((spelling, value)) => (spelling, Some(value)),
            None => (&*word.text, None),
        };
        let whole_words = self.root.style == Style::Words && !self.in_script;
        let one_dash = spelling.strip_prefix('-').filter(|rest| whole_words && rest.starts_with('-'));
        let spelling = one_dash.unwrap_or(spelling);
        let is_long = whole_words || spelling.starts_with("--");
        // `head -20`: an entry lists such counts as `-NUM`.
        let is_count = text::is_number(&word.text);
        let exact = self.find(spelling).filter(|_| is_long || spelling.len() > 2 || attached.is_none());
        if let Some(flag) = exact.or_else(|| self.find("-NUM").filter(|_| is_count)) {
            self.take(flag, true, attached, word, index);
        } else if !is_long {
            self.cluster(word, index);
        } else if let [flag] = self.abbreviated(spelling).as_slice() {
            self.take(flag, false, attached, word, index);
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
        for position in 0..MAX_CLUSTER {
            let Some(letter) = letters.next() else { return };
            let after = letters.as_str();
            spelling.clear();
            spelling.extend(['-', letter]);
            let count = || self.find("-NUM").filter(|_| letter.is_ascii_digit());
            match self.find(&spelling).or_else(count) {
                Some(flag) if flag.takes == Takes::Nothing => self.take(flag, true, None, word, index),
                Some(flag) => {
                    // Programs with subcommands read `-n=x` as `-n x`.
                    let value = after.strip_prefix('=').filter(|_| self.root.has_commands());
                    let attached = value.or(Some(after).filter(|after| !after.is_empty()));
                    return self.take(flag, true, attached, word, index);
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
        let (name, roles) = (spelling.into(), Roles::default());
        self.call.flags.push(Flag { name, spellings: None, value, roles, is_known: false, words: index..self.next });
    }

    fn take(&mut self, flag: &table::Flag, mut is_known: bool, attached: Option<&str>, word: &Arg, index: usize) {
        let mut value = attached.map(|value| word.with(value));
        self.note_spill(value.as_ref(), index);
        let separate = match flag.takes {
            Takes::One => usize::from(value.is_none()),
            Takes::Two => 1 + usize::from(value.is_none()),
            Takes::Nothing | Takes::Attached => 0,
        };
        for next in self.words.iter().skip(self.next).take(separate) {
            value = Some(next.clone());
            is_known &= !self.may_be_risky_flag(&next.text);
            self.note_spill(Some(next), self.next);
            if text::has_wildcard(&next.text) && !flag.roles.has(Role::Selects) {
                self.push(next.clone(), self.next, true).roles = Roles::of(Role::Read);
            }
            self.next += 1;
        }
        if flag.roles.has(Role::Module) {
            self.call.rest = Some((self.next - 1, Role::Module));
        }
        self.in_script |= flag.roles.has(Role::Code) && self.leaf.style == Style::Leading;
        self.call.flag_roles = self.call.flag_roles.and(flag.roles);
        let names = if flag.means.is_empty() { std::slice::from_ref(&flag.name) } else { &flag.means };
        self.call.flags.extend(names.iter().map(|name| Flag {
            name: Arc::clone(name),
            spellings: Some(Arc::clone(&flag.spellings)),
            value: value.clone(),
            roles: flag.roles,
            is_known,
            words: index..self.next,
        }));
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
            let more = value.with(&text::SPILL.to_string());
            self.push(more, index, true).roles = Roles::of(Role::Mention);
        }
    }
}
