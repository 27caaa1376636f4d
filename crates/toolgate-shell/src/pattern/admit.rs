//! Matching as a rule that loosens: only what is proven.

use super::{Alternative, PatternWord, SamePath};
use crate::Command;
use crate::call::{Call, Flag};
use crate::command::Invocation;
use crate::table::{Role, Roles};
use crate::text::Arg;

/// Options past this many must be spelled.
const MAX_OPTIONS: usize = 64;

impl Alternative {
    pub(super) fn admits(&self, command: &Command, same_path: SamePath<'_>) -> bool {
        let invocation = &command.invocation;
        if self.words.is_empty() {
            return true;
        }
        // Each wrapper and variable must be spelled, unless it is harmless.
        let mut words = self.words.as_slice();
        for prefix in &invocation.prelude {
            let first = if prefix.program.is_some() { FirstWord::Program } else { FirstWord::Variable };
            let spelled = after(words, &prefix.words, first, same_path);
            match spelled {
                Some(rest) if !(prefix.is_harmless && rest.is_empty()) => words = rest,
                _ if prefix.is_harmless => {}
                _ => return false,
            }
        }
        let Some(call) = &invocation.call else { return words.is_empty() && !invocation.prelude.is_empty() };
        // A final `*` never stands for the program.
        if words.is_empty() || invocation.is_shadowed {
            return false;
        }
        if self.spells(words, &call.words, same_path) {
            return true;
        }
        let skipped = harmless_options(call, invocation, self.is_open);
        if skipped.is_empty() {
            return false;
        }
        let mut kept = Vec::new();
        // One word past the pattern's is enough to tell that there are more.
        for (index, word) in call.words.iter().enumerate().take(skipped.len() + words.len() + 1) {
            if !skipped.contains(&index) {
                kept.push(word.clone());
            }
        }
        self.spells(words, &kept, same_path)
    }

    fn spells(&self, words: &[PatternWord], actual: &[Arg], same_path: SamePath<'_>) -> bool {
        let (head, further) = actual.split_at(words.len().min(actual.len()));
        let unmatched = after(words, head, FirstWord::Program, same_path);
        unmatched.is_some_and(<[PatternWord]>::is_empty) && (self.is_open || further.is_empty())
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum FirstWord {
    Program,
    Variable,
}

/// The pattern's words that are left after those that spell all of `actual`.
fn after<'w>(
    mut words: &'w [PatternWord],
    actual: &[Arg],
    first: FirstWord,
    same_path: SamePath<'_>,
) -> Option<&'w [PatternWord]> {
    for (index, arg) in actual.iter().enumerate() {
        let word = words.split_off_first()?;
        let is_program = index == 0 && first == FirstWord::Program;
        let fits =
            if is_program { word.admits_program(&arg.text, same_path) } else { word.admits(&arg.text, same_path) };
        if !fits {
            return None;
        }
    }
    Some(words)
}

/// The places of options before the subcommand that a pattern need not spell.
///
/// Where a program also takes them after the subcommand, an open pattern admits them there
/// already, so it admits them before it too.
pub(super) fn harmless_options(call: &Call, invocation: &Invocation, is_open: bool) -> Vec<usize> {
    let Some(first) = call.operands.iter().find(|operand| !operand.is_doubtful) else {
        return Vec::new();
    };
    let end = call.last_subcommand().unwrap_or(first).index;
    let skips_plain =
        first.is_subcommand && (is_open || invocation.has_leading_options) && !invocation.has_risky_setting;
    let is_harmless = |flag: &Flag| {
        let is_plain = flag.roles == Roles::of(Role::Plain) && skips_plain;
        let is_single = flag.value.as_ref().is_none_or(|value| !crate::text::is_many(&value.text));
        flag.is_known && is_single && (is_plain || flag.roles == Roles::of(Role::Cd))
    };
    let count = call.flags.iter().take(MAX_OPTIONS).take_while(|flag| flag.words.start < end).count();
    let (leading, _) = call.flags.split_at(count);
    let mut places = Vec::new();
    for flag in leading {
        // Every flag of a cluster must be harmless.
        let mut cluster = leading.iter().filter(|other| other.words.start == flag.words.start);
        if cluster.all(is_harmless) {
            places.extend(flag.words.clone());
        }
    }
    places
}
