//! Matching as a rule that tightens: generously, and `Maybe` where it cannot be known.

use super::{Fit, Form, SamePath, Word};
use crate::Command;
use crate::call::{self, Call, Flag, Operand};
use crate::table::Roles;
use crate::text;

/// One program of a pattern, read as a command would be.
#[derive(Clone, Debug)]
pub(super) struct Wanted {
    /// The program's name, with aliases resolved.
    name: Word,
    /// Where the pattern gives a path outside the system's directories.
    path: Option<Word>,
    subcommands: Vec<Word>,
    operands: Vec<Word>,
    flags: Vec<WantedFlag>,
    /// A final `--` asks for one with an operand after it, as in `git checkout -- file`.
    ends_in_dashes: bool,
}

#[derive(Clone, Debug)]
struct WantedFlag {
    name: Word,
    value: Option<Word>,
    /// Whether the table lacks it, so that its value may as well be the next word.
    is_undescribed: bool,
}

impl Form {
    pub(super) fn meets(&self, command: &Command, same_path: SamePath<'_>) -> Fit {
        let shape = &command.shape;
        let has_variable = |wanted: &Word| {
            let set = shape.prelude.iter().flat_map(|prefix| &prefix.words);
            best(set.map(|word| wanted.meets(&word.text, same_path)))
        };
        let variables = worst(self.words.iter().take(self.variables).map(has_variable));
        let Some((first, inner)) = self.chain.split_first() else { return variables };
        let among = |wanted: &Wanted, calls: &mut dyn Iterator<Item = &std::sync::Arc<Call>>, unknown: bool| {
            let fit = best(calls.map(|call| wanted.meets(call, same_path)));
            if unknown { fit.max(Fit::Maybe) } else { fit }
        };
        let own = among(first, &mut shape.call.iter().chain(&shape.stands_for), shape.stands_for_unknown);
        let runs = inner.iter().map(|wanted| {
            let unknown = shape.runs_unknown || shape.stands_for_unknown;
            among(wanted, &mut shape.runs.iter().chain(&shape.stands_for), unknown)
        });
        worst([variables, own].into_iter().chain(runs))
    }
}

fn best(fits: impl Iterator<Item = Fit>) -> Fit {
    fits.max().unwrap_or(Fit::No)
}

fn worst(mut fits: impl Iterator<Item = Fit>) -> Fit {
    fits.try_fold(Fit::Yes, |all, fit| (fit > Fit::No).then(|| all.min(fit))).unwrap_or(Fit::No)
}

impl Wanted {
    pub fn new(call: &Call) -> Result<Self, String> {
        let written = call::bare_name(call.words.first().map_or("", |word| &word.text));
        let path = written.contains('/').then(|| Word::new(written)).transpose()?;
        let (mut subcommands, mut operands, mut flags) = (Vec::new(), Vec::new(), Vec::new());
        for flag in &call.flags {
            let is_undescribed = flag.roles == Roles::default();
            let is_letters = |value: &&text::Arg| flag.name.len() == 2 && value.text.starts_with(char::is_alphanumeric);
            let value = flag.value.as_ref().filter(|value| !(is_undescribed && is_letters(value)));
            // What follows an unknown flag is looked for as its value, however that is attached.
            let mut next = call.operands.iter().filter(|operand| operand.index == flag.words.end);
            let is_last =
                call.flags.iter().rfind(|other| other.words == flag.words).is_some_and(|last| std::ptr::eq(last, flag));
            let next = next.find(|operand| operand.is_doubtful && !operand.is_subcommand && is_undescribed && is_last);
            let value = value.or(next.map(|operand| &operand.arg)).map(|value| Word::new(&value.text));
            flags.push(WantedFlag { name: Word::new(&flag.name)?, value: value.transpose()?, is_undescribed });
        }
        for operand in &call.operands {
            let is_one_name = !operand.arg.text.contains([',', '/']);
            let word = Word::new(operand.names.first().filter(|_| is_one_name).unwrap_or(&operand.arg.text))?;
            if operand.is_subcommand {
                subcommands.push(word);
            } else if !operand.is_doubtful || operand.arg.text.starts_with('+') {
                operands.push(word);
            }
        }
        let ends_in_dashes = call.dashes.is_some_and(|at| at + 1 == call.words.len());
        Ok(Self { name: Word::new(&call.program)?, path, subcommands, operands, flags, ends_in_dashes })
    }

    pub fn key(&self) -> Option<&str> {
        self.name.glob.as_literal().filter(|_| self.path.is_none())
    }

    fn meets(&self, call: &Call, same_path: SamePath<'_>) -> Fit {
        let written = call.words.first().map_or("", |word| &word.text);
        let is_named = self.name.glob.matches(&call.program, false)
            || (self.name.glob.as_literal().is_none() && self.name.glob.matches(text::base_name(written), false));
        let program = match &self.path {
            // The same name from another directory may be the same file.
            Some(path) if path.is_path() => path
                .meets(written, same_path)
                .max(if is_named && self.name.glob.as_literal().is_some() { Fit::Maybe } else { Fit::No }),
            _ if is_named => Fit::Yes,
            _ => Fit::No,
        };
        if program == Fit::No {
            return program;
        }
        let flags = self.flags.iter().map(|flag| flag.meets(call, same_path));
        let dashes = match call.dashes {
            _ if !self.ends_in_dashes => Fit::Yes,
            Some(at) if at + 1 < call.words.len() => Fit::Yes,
            _ if call.may_hide_flags => Fit::Maybe,
            _ => Fit::No,
        };
        worst([program, dashes, self.meets_operands(call, same_path)].into_iter().chain(flags))
    }

    /// Subcommands must come first, and the other operands in order with any between them.
    fn meets_operands(&self, call: &Call, same_path: SamePath<'_>) -> Fit {
        let wanted = || self.subcommands.iter().chain(&self.operands);
        // reached[n]: how surely the first n words have been found.
        let mut reached = vec![Fit::No; wanted().count() + 1];
        reached.iter_mut().take(1).for_each(|start| *start = Fit::Yes);
        for operand in &call.operands {
            let is_many = text::is_many(&operand.arg.text);
            let mut advanced = Fit::No;
            for (index, (cell, word)) in reached.iter_mut().zip(wanted().map(Some).chain([None])).enumerate() {
                let here = *cell;
                let is_anchored = index < self.subcommands.len() && !operand.is_doubtful;
                let stays = match is_anchored {
                    false => here,
                    true if is_many => here.min(Fit::Maybe),
                    true => Fit::No,
                };
                *cell = stays.max(advanced);
                // A word that becomes several may supply the next one too.
                let from = if is_many { here.max(advanced.min(Fit::Maybe)) } else { here };
                advanced = word
                    .filter(|_| from > Fit::No)
                    .map_or(Fit::No, |word| from.min(operand_meets(word, operand, same_path)));
            }
        }
        reached.last().copied().unwrap_or(Fit::No)
    }
}

fn operand_meets(word: &Word, operand: &Operand, same_path: SamePath<'_>) -> Fit {
    if operand.names.iter().any(|name| word.glob.matches(name, false)) {
        return Fit::Yes;
    }
    word.meets(&operand.arg.text, same_path)
}

impl WantedFlag {
    fn meets(&self, call: &Call, same_path: SamePath<'_>) -> Fit {
        let written = call.flags.iter().filter(|flag| self.is_spelled_by(flag));
        let fit = best(written.map(|flag| self.meets_value(flag, call, same_path)));
        if call.may_hide_flags { fit.max(Fit::Maybe) } else { fit }
    }

    fn is_spelled_by(&self, flag: &Flag) -> bool {
        let may_abbreviate = flag.roles == Roles::default() && flag.name.starts_with("--") && flag.name.len() > 2;
        // `--force` is a flag of its own beside `--force-with-lease`.
        let rest = self.name.text.strip_prefix(&*flag.name).filter(|_| may_abbreviate);
        let others = flag.spellings.iter().flat_map(|spellings| spellings.split_whitespace());
        let mut names = others.chain([&*flag.name]);
        names.any(|name| self.name.glob.matches(name, false)) || rest.is_some_and(|rest| !rest.starts_with('-'))
    }

    fn meets_value(&self, flag: &Flag, call: &Call, same_path: SamePath<'_>) -> Fit {
        let Some(wanted) = &self.value else { return Fit::Yes };
        let attached = flag.value.iter().map(|value| wanted.meets(&value.text, same_path));
        let loose = call.operands.iter().filter(|_| self.is_undescribed);
        best(attached.chain(loose.map(|operand| operand_meets(wanted, operand, same_path))))
    }
}
