//! Matching as a rule that loosens: only what is proven.

use super::{Form, SamePath, Word};
use crate::Command;
use crate::call::{Call, Flag};
use crate::command::Shape;
use crate::table::{Role, Roles};
use crate::text::Arg;

impl Form {
    pub(super) fn admits(&self, command: &Command, same_path: SamePath<'_>) -> bool {
        let shape = &command.shape;
        if self.words.is_empty() {
            return true;
        }
        // Each wrapper and variable must be spelled, unless it is harmless.
        let mut words = self.words.as_slice();
        for prefix in &shape.prelude {
            let spelled = after(words, prefix.words.iter(), prefix.program.is_some(), same_path);
            match spelled {
                Some(rest) if !(prefix.is_harmless && rest.is_empty()) => words = rest,
                _ if prefix.is_harmless => {}
                _ => return false,
            }
        }
        let Some(call) = &shape.call else { return words.is_empty() && !shape.prelude.is_empty() };
        // A final `*` never stands for the program.
        if words.is_empty() || shape.is_shadowed {
            return false;
        }
        let skipped = harmless_options(call, shape, self.is_open);
        let kept = call.words.iter().enumerate().filter(|(index, _)| !skipped.contains(index));
        self.spells(words, call.words.iter(), same_path)
            || (!skipped.is_empty() && self.spells(words, kept.map(|(_, word)| word), same_path))
    }

    fn spells<'a>(&self, words: &[Word], mut actual: impl Iterator<Item = &'a Arg>, same_path: SamePath<'_>) -> bool {
        let rest = after(words, actual.by_ref().take(words.len()), true, same_path);
        rest.is_some_and(<[Word]>::is_empty) && (self.is_open || actual.next().is_none())
    }
}

/// The pattern's words that are left after those that spell all of `actual`.
fn after<'w, 'a>(
    mut words: &'w [Word],
    actual: impl Iterator<Item = &'a Arg>,
    is_command: bool,
    same_path: SamePath<'_>,
) -> Option<&'w [Word]> {
    for (index, arg) in actual.enumerate() {
        let word = words.split_off_first()?;
        let is_program = is_command && index == 0;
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
pub(super) fn harmless_options(call: &Call, shape: &Shape, is_open: bool) -> Vec<usize> {
    let Some(first) = call.operands.iter().find(|operand| !operand.is_doubtful) else {
        return Vec::new();
    };
    let end = call.operands.iter().rfind(|operand| operand.is_subcommand).unwrap_or(first).index;
    let skips_plain = first.is_subcommand && (is_open || shape.has_leading_options) && !shape.has_risky_setting;
    let is_harmless = |flag: &Flag| {
        let is_plain = flag.roles == Roles::of(Role::Plain) && skips_plain;
        let is_single = flag.value.as_ref().is_none_or(|value| !crate::text::is_many(&value.text));
        flag.is_known && is_single && (is_plain || flag.roles == Roles::of(Role::Cd))
    };
    let leading = || call.flags.iter().take_while(|flag| flag.words.start < end).take(64);
    // Every flag of a cluster must be harmless.
    let is_clean = |flag: &&Flag| leading().filter(|other| other.words.start == flag.words.start).all(is_harmless);
    leading().filter(is_clean).flat_map(|flag| flag.words.clone()).collect()
}
