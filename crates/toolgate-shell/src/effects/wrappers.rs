//! Programs that run other commands.

use std::sync::Arc;

use super::{Job, run};
use crate::command::{Breadth, Prefix};
use crate::search::Search;
use crate::table::{Kind, Role};
use crate::text::{self, Arg};
use crate::walk::{Content, Dialect, ITEM_COST, Outcome, Scope, Source, State};
use crate::{AccessKind, Nature};

/// `was_downloaded` looks at this many of the latest commands.
const MAX_LOOKBACK: usize = 16;
/// Only `$0` to `$9` are followed into a script.
const MAX_PARAMETERS: usize = 10;

/// Where a command runs, which says whether its accesses are to the files that rules are about.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Machine {
    This,
    Other,
}

pub(super) fn runs(role: Role) -> bool {
    matches!(role, Role::Command | Role::Line | Role::Run)
}

impl<'a> Job<'a, '_> {
    /// Judges the command in its last operands.
    pub(super) fn wrapped(&mut self) {
        let call = self.call;
        let rest = if call.has_role(Role::Query) { None } else { call.rest };
        let Some((start, role)) = rest else {
            // `sudo -s` and `chroot dir` start a shell.
            let starts_shell = self.nature == Nature::Critical
                && self.leaf.kind == Kind::Critical
                && self.scope.source != Source::Inherited;
            if starts_shell && !call.has_role(Role::Run) {
                self.code_from_input();
            }
            return;
        };
        self.check_own_words(start);
        let mut words = call.inner().to_vec();
        if role == Role::Module
            && let Some(module) = call.flags.last().and_then(|flag| flag.value.as_ref())
            && let Some(first) = words.first_mut()
        {
            *first = module.clone();
        }
        let first = self.walker.commands.len();
        let outcome = match role {
            Role::Line => self.run_line(&joined(&words), start),
            _ => self.run_words(words, start),
        };
        self.widen_as_inner(first, start, role);
        if role == Role::Module {
            self.absorb(first, Machine::This);
        } else if self.leaf.elsewhere {
            self.absorb(first, Machine::Other);
        } else if self.leaf.builtin {
            self.outcome = Some(outcome);
        }
        if role == Role::Command {
            self.guess_line(start);
        }
        if self.leaf.packages {
            self.run_package(start);
        }
    }

    /// If a word before the command may become several, the command may be another.
    pub(super) fn check_own_words(&mut self, start: usize) {
        let Some(word) = self.word_that_may_shift(start) else { return };
        if self.leaf.elsewhere {
            self.shape.stands_for_unknown = true;
        } else {
            self.opaque(word);
        }
    }

    fn word_that_may_shift(&self, start: usize) -> Option<&'a Arg> {
        let call = self.call;
        if let Some(word) = call.words.iter().take(start).skip(1).find(|word| text::is_many(&word.text)) {
            return Some(word);
        }
        // The command's first word may be the value of an unknown flag.
        let unknown_flag = call.flags.iter().rfind(|flag| !flag.is_known && flag.words.end == start)?;
        if unknown_flag.value.is_none() && call.inner().len() > 1 { call.words.get(start) } else { None }
    }

    /// An approval covers as much of the wrapper as it would of the command that it runs.
    fn widen_as_inner(&mut self, first: usize, start: usize, role: Role) {
        self.shape.breadth = match self.walker.commands.get(first).map(|inner| inner.shape.breadth) {
            None | Some(Breadth::Never) => Breadth::Never,
            Some(Breadth::Stem(count)) if role != Role::Line => Breadth::Stem(start + count),
            Some(_) => Breadth::Exact,
        };
    }

    /// Folds the commands from `first` on into this one: tightening patterns still meet them.
    pub(super) fn absorb(&mut self, first: usize, machine: Machine) {
        let first = first.min(self.walker.commands.len());
        for mut command in self.walker.commands.split_off(first) {
            self.shape.stands_for_unknown |= command.nature == Nature::Opaque || command.shape.stands_for_unknown;
            self.shape.stand_for(command.shape);
            if machine == Machine::This {
                self.accesses.append(&mut command.accesses);
            }
        }
        self.raise(Nature::Program);
    }

    /// The surroundings of a command that this one runs, after `own` words of its own.
    fn inherited(&mut self, own: usize) -> (Scope, State) {
        let mut scope = self.scope.clone();
        // `timeout --help make` succeeds without running anything.
        let is_plain = self.call.flags.iter().all(|flag| flag.is_known) && !self.call.has_role(Role::Unsafe);
        scope.proves_success &= is_plain && !self.leaf.hides_status && !self.leaf.repeats;
        scope.is_privileged |= self.nature == Nature::Critical;
        let words: Vec<Arg> = self.call.words.iter().take(own).cloned().collect();
        if self.walker.spend(ITEM_COST * words.len()) {
            let program = Some(Arc::clone(&self.call.program));
            let is_harmless = self.nature == Nature::Transparent;
            scope.prelude.push(Arc::new(Prefix { words, program, is_harmless }));
        }
        let mut state = self.state.clone();
        if !self.leaf.builtin {
            state.forget_all();
        }
        (scope, state)
    }

    fn note_runs(&mut self, first: usize) {
        if self.leaf.repeats {
            self.walker.mark_repeating(first);
        }
        let inner = self.walker.commands.get(first..).unwrap_or_default();
        self.shape.runs_unknown |= inner.iter().any(|command| command.nature == Nature::Opaque);
        for command in inner {
            self.shape.runs.extend(command.shape.own_calls().cloned());
        }
        self.walker.spend(8 * self.shape.runs.len());
    }

    pub(super) fn run_words(&mut self, words: Vec<Arg>, own: usize) -> Outcome {
        let first = self.walker.commands.len();
        let (scope, state) = self.inherited(own);
        let outcome = run(self.walker, words, &scope, state);
        self.note_runs(first);
        outcome
    }

    /// Runs a line in this shell for a builtin, and otherwise in `sh`.
    pub(super) fn run_line(&mut self, line: &Arg, own: usize) -> Outcome {
        let dialect = if self.leaf.builtin { self.scope.dialect } else { Dialect::Posix };
        self.run_script(line, own, dialect, &[])
    }

    pub(super) fn run_script(&mut self, script: &Arg, own: usize, dialect: Dialect, parameters: &[Arg]) -> Outcome {
        let (mut scope, mut state) = self.inherited(own);
        scope.dialect = dialect;
        for (number, parameter) in parameters.iter().enumerate().take(MAX_PARAMETERS) {
            if !text::spills(&parameter.text) {
                state.set(crate::walk::Fact::Variable, &number.to_string(), &parameter.text);
            }
            if text::is_many(&parameter.text) {
                break;
            }
        }
        if text::has_unknown(&script.text) && self.was_downloaded(script) {
            self.raise(Nature::Critical);
        }
        let first = self.walker.commands.len();
        let outcome = self.walker.script(script, &scope, state);
        self.note_runs(first);
        outcome
    }

    /// `bash -c "$(curl ...)"` is a pipe into a shell in all but spelling.
    pub(super) fn was_downloaded(&self, word: &Arg) -> bool {
        let recent = self.walker.commands.iter().rev().take(MAX_LOOKBACK);
        let mut inside = recent.filter(|c| word.span.start <= c.span.start && c.span.end <= word.span.end);
        inside.any(|command| command.accesses.iter().any(|access| access.kind == AccessKind::Fetch))
    }

    /// A command that it starts for its own ends, such as a pager. It needs an allow of its own.
    pub(super) fn helper(&mut self, line: &Arg) {
        let nature = self.nature;
        let scope = self.scope.clone();
        self.scope = Scope { source: Source::Inherited, input: Content::Unknown, ..scope.aside() };
        if nature < Nature::Critical {
            self.nature = Nature::Transparent;
        }
        self.run_line(line, 1);
        self.scope = scope;
        self.raise(nature.max(Nature::Program));
        self.shape.breadth = Breadth::Never;
    }

    /// `env` and `sudo` take `NAME=value` before the command.
    #[inline(never)]
    pub(super) fn env(&mut self) {
        let call = self.call;
        for arg in call.args() {
            match arg.text.split_once_byte(b'=').filter(|(name, _)| text::is_fixed(name)) {
                Some((name, value)) => {
                    let mut scope = self.scope.clone();
                    self.walker.set_for_command(name, &arg.with(value), &mut scope, &mut self.state);
                    // Under `sudo` the variable is spelled among the wrapper's own words.
                    if self.nature == Nature::Transparent {
                        self.scope = scope;
                    }
                }
                None => self.raise(Nature::Program),
            }
        }
        if call.has("-i") || call.has("-u") || call.args().any(|arg| arg.is("-")) {
            self.state.set_unknown(crate::walk::Fact::Variable, "HOME");
        }
        if let Some(line) = call.value("-S") {
            let words: Vec<Arg> = std::iter::once(line).chain(call.inner()).cloned().collect();
            self.raise(Nature::Program);
            if line.text.has_byte(b'\\') || line.text.trim_start().starts_with('-') {
                self.opaque(line);
            }
            self.run_line(&joined(&words), 1);
        } else if call.has("-e") {
            for file in call.inner() {
                self.touch(AccessKind::Write, file);
            }
        } else {
            // With no command, `env` prints every secret in the environment.
            if call.rest.is_none() {
                self.raise(Nature::Program);
            }
            self.wrapped();
        }
    }

    /// `words` with `item` for each `placeholder`.
    pub(super) fn substitute(&mut self, words: &[Arg], placeholder: &str, item: &str) -> Vec<Arg> {
        let mut substitute = |word: &Arg| {
            let growth = word.text.matches(placeholder).count().saturating_mul(item.len());
            let is_paid = self.walker.spend(word.text.len().saturating_add(growth));
            if is_paid && growth > 0 { word.with(&word.text.replace(placeholder, item)) } else { word.clone() }
        };
        words.iter().map(&mut substitute).collect()
    }
}

/// Words joined by spaces, as `eval` and `ssh` do it.
pub(super) fn joined(words: &[Arg]) -> Arg {
    let texts: Vec<&str> = words.iter().map(|word| &*word.text).collect();
    let start = words.first().map_or(0, |word| word.span.start);
    Arg::new(&texts.join(" "), start..words.last().map_or(0, |word| word.span.end).max(start))
}
