//! Matching as a rule that tightens: generously, and `Maybe` where it cannot be known.

use super::{Alternative, Fit, PatternWord, SamePath};
use crate::Command;
use crate::call::{self, Call, Flag, Operand};
use crate::command::Invocation;
use crate::search::Search;
use crate::table::Roles;
use crate::text::{self, Arg};

/// One program of a pattern, read as a command would be.
#[derive(Clone, Debug)]
pub(super) struct WantedCall {
    /// The program's name, with aliases resolved.
    name: PatternWord,
    /// Where the pattern gives a path outside the system's directories.
    path: Option<PatternWord>,
    subcommands: Vec<PatternWord>,
    operands: Vec<PatternWord>,
    flags: Vec<WantedFlag>,
    /// A final `--` asks for one with an operand after it, as in `git checkout -- file`.
    ends_in_dashes: bool,
}

#[derive(Clone, Debug)]
struct WantedFlag {
    name: PatternWord,
    value: Option<PatternWord>,
    /// Whether the table lacks it, so that its value may as well be the next word.
    is_undescribed: bool,
}

impl Alternative {
    pub(super) fn meets(&self, command: &Command, same_path: SamePath<'_>) -> Fit {
        let invocation = &command.invocation;
        let mut fit = Fit::Yes;
        for wanted in self.words.iter().take(self.variables) {
            fit = fit.min(meets_variable(wanted, invocation, same_path));
        }
        let Some((first, inner)) = self.chain.split_first() else { return fit };
        fit = fit.min(first.meets_own_call(invocation, same_path));
        for wanted in inner {
            if fit == Fit::No {
                break;
            }
            fit = fit.min(wanted.meets_inner_call(invocation, same_path));
        }
        fit
    }
}

fn meets_variable(wanted: &PatternWord, invocation: &Invocation, same_path: SamePath<'_>) -> Fit {
    let mut best = Fit::No;
    for prefix in &invocation.prelude {
        for word in &prefix.words {
            best = best.max(wanted.meets(&word.text, same_path));
        }
    }
    best
}

impl WantedCall {
    pub fn new(call: &Call) -> Result<Self, String> {
        let written = call::bare_name(call.program_word());
        let path = if written.has_byte(b'/') { Some(PatternWord::new(written)?) } else { None };
        let mut flags = Vec::new();
        for flag in &call.flags {
            flags.push(WantedFlag::new(flag, call)?);
        }
        let mut subcommands = Vec::new();
        let mut operands = Vec::new();
        for operand in &call.operands {
            let is_one_name = !operand.arg.text.contains([',', '/']);
            let word = match operand.names.first() {
                Some(usual_name) if is_one_name => PatternWord::new(usual_name)?,
                _ => PatternWord::new(&operand.arg.text)?,
            };
            if operand.is_subcommand {
                subcommands.push(word);
            } else if !operand.is_doubtful || operand.arg.text.starts_with('+') {
                operands.push(word);
            }
        }
        let ends_in_dashes = call.dashes.is_some_and(|at| at + 1 == call.words.len());
        Ok(Self { name: PatternWord::new(&call.program)?, path, subcommands, operands, flags, ends_in_dashes })
    }

    pub fn key(&self) -> Option<&str> {
        if self.path.is_some() { None } else { self.name.glob.as_literal() }
    }

    /// Against the command itself, and what it stands for.
    fn meets_own_call(&self, invocation: &Invocation, same_path: SamePath<'_>) -> Fit {
        let mut best = if invocation.stands_for_unknown { Fit::Maybe } else { Fit::No };
        for call in invocation.own_calls() {
            best = best.max(self.meets(call, same_path));
        }
        best
    }

    /// Against what the command runs.
    fn meets_inner_call(&self, invocation: &Invocation, same_path: SamePath<'_>) -> Fit {
        let mut best = if invocation.runs_unknown || invocation.stands_for_unknown { Fit::Maybe } else { Fit::No };
        for call in invocation.runs.iter().chain(&invocation.stands_for) {
            best = best.max(self.meets(call, same_path));
        }
        best
    }

    fn meets(&self, call: &Call, same_path: SamePath<'_>) -> Fit {
        let mut fit = self.meets_program(call, same_path);
        if fit == Fit::No {
            return fit;
        }
        fit = fit.min(self.meets_dashes(call)).min(self.meets_operands(call, same_path));
        for flag in &self.flags {
            if fit == Fit::No {
                break;
            }
            fit = fit.min(flag.meets(call, same_path));
        }
        fit
    }

    fn meets_program(&self, call: &Call, same_path: SamePath<'_>) -> Fit {
        let name = &self.name.glob;
        let is_literal = name.as_literal().is_some();
        let is_named = name.matches_same_case(&call.program)
            || (!is_literal && name.matches_same_case(text::base_name(call.program_word())));
        match &self.path {
            Some(path) if path.is_path() => {
                // The same name from another directory may be the same file.
                let least = if is_named && is_literal { Fit::Maybe } else { Fit::No };
                path.meets(call.program_word(), same_path).max(least)
            }
            _ if is_named => Fit::Yes,
            _ => Fit::No,
        }
    }

    fn meets_dashes(&self, call: &Call) -> Fit {
        let has_operand_after_dashes = call.dashes.is_some_and(|at| at + 1 < call.words.len());
        if !self.ends_in_dashes || has_operand_after_dashes {
            Fit::Yes
        } else if call.may_hide_flags {
            Fit::Maybe
        } else {
            Fit::No
        }
    }

    /// Subcommands must come first, and the other operands in order with any between them.
    fn meets_operands(&self, call: &Call, same_path: SamePath<'_>) -> Fit {
        let count = self.subcommands.len() + self.operands.len();
        if count == 0 {
            return Fit::Yes;
        }
        // reached[n]: how surely the first n words have been found.
        let mut reached = Vec::with_capacity(count + 1);
        reached.push(Fit::Yes);
        reached.resize(count + 1, Fit::No);
        for operand in &call.operands {
            let is_many = text::is_many(&operand.arg.text);
            let mut wanted = self.subcommands.iter().chain(&self.operands);
            let mut advanced = Fit::No;
            for (index, cell) in reached.iter_mut().enumerate() {
                let here = *cell;
                let may_be_skipped = index >= self.subcommands.len() || operand.is_doubtful;
                let stays = if may_be_skipped {
                    here
                } else if is_many {
                    here.min(Fit::Maybe)
                } else {
                    Fit::No
                };
                *cell = stays.max(advanced);
                // A word that becomes several may supply the next one too.
                let from = if is_many { here.max(advanced.min(Fit::Maybe)) } else { here };
                advanced = match wanted.next() {
                    Some(word) if from > Fit::No => from.min(operand_meets(word, operand, same_path)),
                    _ => Fit::No,
                };
            }
        }
        reached.last().copied().unwrap_or(Fit::No)
    }
}

fn operand_meets(word: &PatternWord, operand: &Operand, same_path: SamePath<'_>) -> Fit {
    if operand.names.iter().any(|name| word.glob.matches_same_case(name)) {
        return Fit::Yes;
    }
    word.meets(&operand.arg.text, same_path)
}

/// What a pattern gives as the value of a flag that the table lacks, however that is attached.
fn likely_value<'a>(flag: &'a Flag, call: &'a Call) -> Option<&'a Arg> {
    if let Some(value) = &flag.value {
        let is_more_letters = flag.name.len() == 2 && value.text.starts_with(char::is_alphanumeric);
        if !is_more_letters {
            return Some(value);
        }
    }
    // Only the last flag of a cluster can take the next word.
    let last = call.flags.iter().rfind(|other| other.words == flag.words)?;
    if !std::ptr::eq(last, flag) {
        return None;
    }
    let may_be_value =
        |operand: &&Operand| operand.index == flag.words.end && operand.is_doubtful && !operand.is_subcommand;
    Some(&call.operands.iter().find(may_be_value)?.arg)
}

impl WantedFlag {
    fn new(flag: &Flag, call: &Call) -> Result<Self, String> {
        let name = PatternWord::new(&flag.name)?;
        let is_undescribed = flag.roles == Roles::default();
        let written = if is_undescribed { likely_value(flag, call) } else { flag.value.as_ref() };
        let value = match written {
            Some(value) => Some(PatternWord::new(&value.text)?),
            None => None,
        };
        Ok(Self { name, value, is_undescribed })
    }

    fn meets(&self, call: &Call, same_path: SamePath<'_>) -> Fit {
        let mut best = if call.may_hide_flags { Fit::Maybe } else { Fit::No };
        for flag in &call.flags {
            if self.is_spelled_by(flag) {
                best = best.max(self.meets_value(flag, call, same_path));
            }
        }
        best
    }

    fn is_spelled_by(&self, flag: &Flag) -> bool {
        let mut spellings = flag.spellings.as_deref().unwrap_or_default().split_whitespace();
        if self.name.glob.matches_same_case(&flag.name) || spellings.any(|name| self.name.glob.matches_same_case(name))
        {
            return true;
        }
        let may_abbreviate = flag.roles == Roles::default() && flag.name.starts_with("--") && flag.name.len() > 2;
        // `--force` is a flag of its own beside `--force-with-lease`.
        may_abbreviate && self.name.text.strip_prefix(&*flag.name).is_some_and(|rest| !rest.starts_with('-'))
    }

    fn meets_value(&self, flag: &Flag, call: &Call, same_path: SamePath<'_>) -> Fit {
        let Some(wanted) = &self.value else { return Fit::Yes };
        let mut best = match &flag.value {
            Some(value) => wanted.meets(&value.text, same_path),
            None => Fit::No,
        };
        if self.is_undescribed {
            for operand in &call.operands {
                best = best.max(operand_meets(wanted, operand, same_path));
            }
        }
        best
    }
}
