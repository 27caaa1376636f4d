//! The pattern with which an approval is remembered.

use super::admit::harmless_options;
use crate::call::Call;
use crate::command::{Breadth, Prefix};
use crate::table::Role;
use crate::text::{self, Arg, HOME};
use crate::{Command, Nature, Target};

/// Longer words are content rather than names.
const MAX_WORD: usize = 200;
const MAX_WORDS: usize = 24;

impl Command {
    /// The narrowest useful text for `run(...)` that admits this command, such as `kubectl get *`.
    ///
    /// It is never an interpreter or a wrapper at large, never holds a flag's value, which may be
    /// a secret, and never widens a critical command. `None` if there is no such pattern. A path
    /// in it is relative to the call's directory.
    pub fn narrowest_pattern(&self) -> Option<String> {
        let shape = &self.shape;
        let call = shape.call.as_ref().filter(|_| self.nature != Nature::Opaque && !shape.is_shadowed)?;
        let spelled: Vec<&Prefix> = shape.prelude.iter().map(|p| &**p).filter(|p| !p.is_harmless).collect();
        let is_critical = self.nature == Nature::Critical || shape.is_privileged;
        let count = match shape.breadth {
            Breadth::Never => return None,
            Breadth::Stem(count) if !is_critical => Some(count),
            _ => None,
        };
        let mut words = Vec::new();
        for prefix in spelled {
            let is_search_path = |word: &Arg| word.text.split_once('=').is_some_and(|(name, _)| name.ends_with("PATH"));
            let is_safe = match prefix.program {
                Some(_) => !may_hold_value(&prefix.words),
                None => prefix.words.iter().all(is_search_path),
            };
            words.extend(is_safe.then_some(&prefix.words)?);
        }
        let skipped = harmless_options(call, shape, count.is_some());
        let own = call.words.iter().enumerate().take(count.unwrap_or(usize::MAX));
        let own: Vec<(usize, &Arg)> = own.filter(|(index, _)| !skipped.contains(index)).collect();
        if own.len() > MAX_WORDS || own.iter().any(|&(index, word)| is_value(call, index, word)) {
            return None;
        }
        words.extend(own.iter().map(|&(_, word)| word));
        let mut pattern = words.iter().map(|word| self.written(&word.text)).collect::<Option<Vec<_>>>()?;
        pattern.extend(count.map(|_| "*".to_owned()));
        Some(pattern.join(" "))
    }

    /// A word as a pattern must spell it.
    fn written(&self, word: &str) -> Option<String> {
        let (home, rest) = word.strip_prefix(HOME).map_or(("", word), |rest| ("~", rest));
        let has_credentials = rest.contains("://") && rest.contains(['@', '?']);
        if text::has_marks(rest) || rest.len() > MAX_WORD || rest.contains(char::is_control) || has_credentials {
            return None;
        }
        let is_relative =
            home.is_empty() && rest.contains('/') && !rest.starts_with(['/', '-']) && !rest.contains([':', '=', ' ']);
        let (home, rest) = match self.dirs.as_slice() {
            [Target::Literal(dir)] if is_relative && dir != "." => {
                let joined = format!("{dir}/{}", rest.trim_start_matches("./"));
                joined.strip_prefix("~/").map_or(("", joined.clone()), |rest| ("~", format!("/{rest}")))
            }
            [Target::Literal(_)] => (home, rest.to_owned()),
            _ if is_relative => return None,
            _ => (home, rest.to_owned()),
        };
        let is_plain = |c: char| c.is_alphanumeric() || "-_./:=@%+,^".contains(c);
        Some(match rest.strip_prefix('/').filter(|_| !home.is_empty()) {
            _ if rest.chars().all(is_plain) && !(home.is_empty() && rest.is_empty()) => {
                format!("{home}{rest}")
            }
            Some(below) => format!("~/'{}'", below.replace('\'', r"'\''")),
            None => format!("'{}'", rest.replace('\'', r"'\''")),
        })
    }
}

/// Whether the word at `index` is, or may be, the value of a flag or a variable.
fn is_value(call: &Call, index: usize, word: &Arg) -> bool {
    if call.rest.is_some_and(|(start, _)| index > start) {
        return call.words.get(index - 1..=index).is_none_or(may_hold_value);
    }
    let holds_it = |flag: &&crate::call::Flag| flag.words.contains(&index) && !flag.roles.has(Role::Module);
    let is_letters = |flag: &crate::call::Flag| !flag.is_known && word.text.len() <= 4;
    call.flags.iter().filter(holds_it).any(|flag| flag.value.is_some() && !is_letters(flag))
        || call
            .operands
            .iter()
            .any(|operand| operand.index == index && operand.is_doubtful && !word.text.starts_with('+'))
        || word.text.contains('=')
}

/// The same, for words that were not read by the table.
fn may_hold_value(words: &[Arg]) -> bool {
    let is_flag = |word: &Arg| word.text.starts_with('-') && !word.is("--") && !word.is("-m");
    let is_glued =
        |word: &Arg| word.text.contains('=') || (is_flag(word) && !word.text.starts_with("--") && word.text.len() > 4);
    words.iter().any(is_glued)
        || words.iter().zip(words.iter().skip(1)).any(|(flag, next)| is_flag(flag) && !is_flag(next))
}
