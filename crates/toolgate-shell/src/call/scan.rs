//! The pass over a command's words, and how it reads subcommands and operands.

use std::sync::Arc;

use super::{Call, Operand, UNDESCRIBED};
use crate::search::Search;
use crate::table::{Kind, ProgramSpec, Reader, Role, Roles, Style};
use crate::text::{self, Arg};

/// How many later words, or pieces of one word, an operand makes it look at.
const MAX_LOOKAHEAD: usize = 32;

pub(super) struct CallScanner<'a, 'p> {
    pub call: &'a mut Call,
    pub words: &'a [Arg],
    pub next: usize,
    pub root: &'p ProgramSpec,
    pub leaf: &'p ProgramSpec,
    /// Entries above `leaf` whose flags still hold.
    pub parents: Vec<&'p ProgramSpec>,
    slot: usize,
    flags_ended: bool,
    /// After an interpreter's script, flags are the script's own.
    pub in_script: bool,
    pub after_unknown_flag: bool,
}

impl<'a, 'p> CallScanner<'a, 'p> {
    pub fn new(call: &'a mut Call, words: &'a [Arg], root: &'p ProgramSpec) -> Self {
        Self {
            call,
            words,
            next: 1,
            root,
            leaf: root,
            parents: Vec::new(),
            slot: 0,
            flags_ended: false,
            in_script: false,
            after_unknown_flag: false,
        }
    }

    pub fn run(&mut self) {
        while self.call.rest.is_none()
            && let Some(word) = self.words.get(self.next)
        {
            let index = self.next;
            self.next += 1;
            let doubtful = std::mem::take(&mut self.after_unknown_flag);
            let takes_flags = !self.flags_ended && self.leaf.style != Style::None;
            if takes_flags && word.is("--") {
                self.flags_ended = true;
                self.call.dashes = Some(index);
            } else if takes_flags && word.text.starts_with('-') && word.text.len() > 1 {
                self.flag(word, index);
            } else {
                self.operand(word, index, doubtful);
                let is_own = self.call.rest.is_none();
                self.call.may_hide_flags |= is_own && takes_flags && text::may_hide_flag(&word.text);
            }
        }
        self.assign_roles();
    }

    /// Goes to the subcommand at `path`, as if that had been written.
    pub fn restart(&mut self, root: &'p ProgramSpec, path: &[Arc<str>], index: usize) {
        self.root = root;
        self.leaf = root;
        self.parents.clear();
        self.call.operands.retain(|operand| !operand.is_subcommand);
        let Some(word) = self.words.get(index) else { return };
        for name in path {
            let (name, spec) = self.leaf.command(name).unwrap_or((name, &*UNDESCRIBED));
            self.push(word.with(name), index).is_subcommand = true;
            self.enter(spec);
        }
    }

    fn enter(&mut self, spec: &'p ProgramSpec) {
        if self.leaf.style != Style::Leading {
            self.parents.push(self.leaf);
        }
        self.leaf = spec;
    }

    fn push(&mut self, arg: Arg, index: usize) -> &mut Operand {
        let operand = Operand {
            arg,
            index,
            roles: Roles::default(),
            names: Vec::new(),
            is_subcommand: false,
            is_doubtful: false,
        };
        self.call.operands.push_mut(operand)
    }

    /// Adds a word that may be a flag's value as well as an operand in `role`.
    pub fn push_doubtful(&mut self, arg: Arg, index: usize, role: Role) {
        let operand = self.push(arg, index);
        operand.is_doubtful = true;
        operand.roles = Roles::of(role);
    }

    fn operand(&mut self, word: &Arg, index: usize, doubtful: bool) {
        if self.may_be_switch_value(word, index) {
            self.push_doubtful(word.clone(), index, Role::Text);
            return;
        }
        if self.slot == 0 && self.leaf.has_commands() && self.subcommand(word, index, doubtful) {
            return;
        }
        let skipped = usize::from(self.call.has_role(Role::First) && self.leaf.operands.len() > 1);
        let waits_for_dashes = self.leaf.style == Style::Dashes;
        let slot = if waits_for_dashes && self.flags_ended { usize::MAX } else { self.slot + skipped };
        let role = self.leaf.operand(slot);
        if matches!(role, Role::Command | Role::Line) && !self.in_script {
            if self.root.reader == Some(Reader::Env) && (word.text.has_byte(b'=') || word.is("-")) {
                self.push(word.clone(), index);
                return;
            }
            // Before a `--`, what follows an unknown flag is more likely its value.
            let later = self.words.get(index..).unwrap_or_default();
            let may_be_own = doubtful || (waits_for_dashes && !self.flags_ended);
            if !(may_be_own && later.iter().take(MAX_LOOKAHEAD).any(|word| word.is("--"))) {
                self.call.rest = Some((index, role));
                return;
            }
        }
        let names = if self.root.has_synonyms() { self.synonyms(word) } else { Vec::new() };
        let operand = self.push(word.clone(), index);
        operand.is_doubtful = doubtful;
        operand.names = names;
        self.slot += 1;
        self.in_script |= role == Role::Script;
        self.flags_ended |= self.leaf.style == Style::Leading && !self.in_script;
    }

    /// The usual name of each piece of `pods,svc/web` that has one.
    #[inline(never)]
    fn synonyms(&self, word: &Arg) -> Vec<Arc<str>> {
        let pieces = word.text.split([',', '/']).take(MAX_LOOKAHEAD);
        pieces.filter_map(|piece| self.root.synonym(piece).cloned()).collect()
    }

    /// In `npm --dry-run false publish`, a flag that needs no value takes the next word for one.
    fn may_be_switch_value(&self, word: &Arg, index: usize) -> bool {
        let follows_switch = self.call.flags.last().is_some_and(|flag| flag.value.is_none() && flag.words.end == index);
        let awaits_name = self.leaf.has_commands() || self.leaf.packages || self.leaf.kind == Kind::Runner;
        follows_switch
            && awaits_name
            && self.slot == 0
            && index + 1 < self.words.len()
            && matches!(&*word.text, "true" | "false" | "null" | "always")
    }

    /// Returns false if the word is an ordinary operand after all.
    fn subcommand(&mut self, word: &Arg, index: usize, doubtful: bool) -> bool {
        let found = self.leaf.command(&word.text);
        if doubtful && found.is_some() {
            self.call.doubtful_subcommand.get_or_insert(index);
        }
        match found {
            Some((_, spec)) if !spec.means.is_empty() => self.restart(self.root, &spec.means, index),
            Some((name, spec)) => {
                let operand = self.push(word.clone(), index);
                operand.is_doubtful = doubtful;
                operand.is_subcommand = true;
                operand.names.push(Arc::clone(name));
                self.enter(spec);
            }
            None if !self.leaf.operands.is_empty() => {
                // `git reflog ex"$X"` may name a subcommand after all.
                self.call.may_hide_flags |= !text::is_fixed(&word.text);
                return false;
            }
            // `cargo +nightly test` names a toolchain first.
            None if doubtful || word.text.starts_with('+') => {
                self.push(word.clone(), index).is_doubtful = true;
            }
            None => {
                self.push(word.clone(), index).is_subcommand = true;
                self.enter(&UNDESCRIBED);
            }
        }
        true
    }

    /// Roles come last, since a later flag may take the first operand's place.
    fn assign_roles(&mut self) {
        let skipped = self.call.has_role(Role::First) || self.call.has_role(Role::Code);
        let operands = self.call.operands.iter_mut().filter(|operand| !operand.is_subcommand);
        let mut slot = usize::from(skipped);
        let mut shifted = false;
        for operand in operands {
            if operand.roles != Roles::default() {
                continue;
            }
            operand.roles = Roles::of(self.leaf.operand(slot));
            // A word that may become several fills later places too, and pushes the others along.
            shifted |= slot + 1 < self.leaf.operands.len() && text::is_many(&operand.arg.text);
            if shifted {
                for &later in self.leaf.operands.iter().skip(slot) {
                    operand.roles = operand.roles.and(Roles::of(later));
                }
            }
            slot += 1;
        }
    }
}
