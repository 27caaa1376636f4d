//! What one command does, by the roles in its entry and, for a few programs, a reader of its own.
//!
//! Readers are `#[inline(never)]`. V8 compiles a whole function at its first call, so a reader that
//! was merged into its caller would delay the first command of every other program.

mod archives;
mod awk;
mod builtins;
mod copy;
mod filters;
mod find;
mod folders;
mod git;
mod guesses;
mod network;
mod operands;
mod output;
mod packages;
mod roles;
mod sed;
mod shell;
mod ssh;
mod tar;
mod variables;
mod wrappers;
mod xargs;

use std::rc::Rc;
use std::sync::Arc;

pub(crate) use builtins::tests_file;

use crate::call::{self, Call, Entries};
use crate::command::{Breadth, Depth, Prefix, Shape};
use crate::search::Search;
use crate::table::{self, Kind, Reader, Role, Spec, Style};
use crate::text::{self, Arg};
use crate::walk::{Content, Fact, ITEM_COST, MAX_SCANNED, Outcome, Scope, State, Walker};
use crate::{Access, AccessKind, Nature, Target, path};

/// One command, while it is being judged.
struct Job<'a, 'p> {
    walker: &'a mut Walker<'p>,
    call: &'a Call,
    program: &'p Spec,
    leaf: &'p Spec,
    /// What the commands that it runs inherit.
    scope: Scope,
    /// The shell as the program finds it, after its own changes of directory.
    state: State,
    /// How a builtin leaves the shell.
    outcome: Option<Outcome>,
    output: Content,
    nature: Nature,
    accesses: Vec<Access>,
    backs_out_of: Vec<Target>,
    shape: Shape,
    /// Whether an operand or flag makes it write the files that it would otherwise read.
    in_place: bool,
}

/// Judges one command and whatever it runs. The command itself is reported first.
pub(crate) fn run(walker: &mut Walker<'_>, words: Vec<Arg>, scope: &Scope, state: State) -> Outcome {
    let (Some(first), Some(last)) = (words.first(), words.last()) else {
        return Outcome::of(state);
    };
    let span = first.span.start.min(last.span.start)..first.span.end.max(last.span.end);
    if !walker.spend(words.iter().map(cost_of_reading).sum()) || !walker.descend() {
        return Outcome::of(state);
    }
    let shown = text::display(words.iter().map(|word| &*word.text));
    let place = walker.report(shown, span, Nature::Opaque, &state);
    let (call, entries) = Call::read(words, walker.programs);
    let call = Arc::new(call);
    let mut job = Job::new(walker, &call, &entries, scope, &state);
    job.judge();
    job.heed_surroundings(place, scope, &state);
    let Job { nature, accesses, backs_out_of, mut shape, outcome, output, state: inside, .. } = job;
    walker.ascend();

    let name = call.program_word();
    let mut outcome = match outcome {
        // `/usr/bin/cd` is a program, and leaves the shell alone.
        Some(outcome) if name.has_byte(b'/') => Outcome::of(outcome.either().merge(&state)),
        Some(outcome) => outcome,
        None => Outcome::of(state.clone()),
    };
    if shape.is_shadowed {
        let mut after = outcome.either().merge(&state);
        after.forget_all();
        after.doubt_dir();
        outcome = Outcome::of(after);
    } else if nature == Nature::Transparent {
        outcome.output = output;
    }
    if let Some(command) = walker.commands.get_mut(place) {
        if !Rc::ptr_eq(&inside.dirs, &state.dirs) {
            command.dirs = inside.dirs_as_targets();
        }
        command.proves_success = scope.proves_success && !shape.is_shadowed;
        command.backs_out_of = backs_out_of;
        shape.call = Some(call);
        command.nature = nature;
        command.accesses = accesses;
        command.shape = shape;
    }
    outcome
}

/// Whether it is certain which program a command's first word names.
fn names_one_program(word: &str) -> bool {
    if text::has_marks(word) && (text::is_many(word) || !text::is_fixed(text::base_name(word))) {
        return false;
    }
    let may_be_assignment = word.has_byte(b'=') && !word.has_byte(b'/');
    !may_be_assignment && !crate::syntax::is_reserved(word)
}

/// Each letter of a cluster may become a flag of its own.
fn cost_of_reading(word: &Arg) -> usize {
    let letters = if word.text.starts_with('-') { word.text.len().min(call::MAX_CLUSTER) } else { 0 };
    ITEM_COST * (1 + letters / 2) + word.text.len() / 8
}

/// Reports `NAME=value` as a command, which a pattern can spell.
pub(crate) fn report_assignment(walker: &mut Walker<'_>, word: Arg, state: &State) {
    let place = walker.report(text::display([&*word.text]), word.span.clone(), Nature::Program, state);
    if let Some(command) = walker.commands.get_mut(place) {
        let prefix = Prefix { words: vec![word], program: None, is_harmless: false };
        command.shape.prelude.push(Arc::new(prefix));
    }
}

impl<'a, 'p> Job<'a, 'p> {
    fn new(walker: &'a mut Walker<'p>, call: &'a Call, entries: &Entries<'p>, scope: &Scope, state: &State) -> Self {
        let Entries { program, leaf, is_certain } = *entries;
        let name = call.program_word();

        // `crontab -l` raises nothing, but `sudo -l` is still `sudo`.
        let only_looks = call.has_role(Role::Query) && !leaf.operands.contains(&Role::Command);
        let nature = match leaf.kind {
            _ if !names_one_program(name) => Nature::Opaque,
            Kind::Critical if !only_looks => Nature::Critical,
            Kind::Transparent if is_certain => Nature::Transparent,
            _ => Nature::Program,
        };
        let shape = Shape { has_leading_options: program.style == Style::Leading, ..Shape::default() };
        Self {
            walker,
            call,
            program,
            leaf,
            scope: scope.clone(),
            state: state.clone(),
            outcome: None,
            output: Content::Unknown,
            nature,
            accesses: Vec::new(),
            backs_out_of: Vec::new(),
            shape,
            in_place: call.has_role(Role::InPlace),
        }
    }

    fn judge(&mut self) {
        self.shape.breadth = self.breadth();
        self.flags();
        self.filters();
        self.other_reading();
        if self.nature > Nature::Transparent
            && let Some(name) = self.call.words.first()
            && call::bare_name(&name.text).has_byte(b'/')
        {
            self.touch(AccessKind::Mention, name);
        }
        match self.program.reader {
            None if call::is_undescribed(self.leaf) => {
                self.by_roles();
                self.guess_wrapped();
                self.guess_own_script();
            }
            None => self.by_roles(),
            Some(Reader::Awk) => self.awk(),
            Some(Reader::Builtin) => self.builtin(),
            Some(reader @ (Reader::Copy | Reader::Move | Reader::Link | Reader::Sync)) => self.copy(reader),
            Some(Reader::Chmod) => self.chmod(),
            Some(Reader::Compress) => self.compress(),
            Some(Reader::Curl) => self.curl(),
            Some(Reader::Date) => self.date(),
            Some(Reader::Dd) => self.dd(),
            Some(Reader::Diff) => self.diff(),
            Some(Reader::Env) => self.env(),
            Some(Reader::Fd) => self.fd(),
            Some(Reader::Find) => self.find(),
            Some(Reader::Folders) => self.folders(),
            Some(Reader::ForeignShell) => self.foreign_shell(),
            Some(Reader::Git) => self.git(),
            Some(Reader::Jq) => self.jq(),
            Some(Reader::Packages) => self.package_manager(),
            Some(Reader::Sed) => self.sed(),
            Some(Reader::Shell) => self.shell(),
            Some(Reader::Ssh) => self.ssh(),
            Some(Reader::Strings) => self.strings(),
            Some(Reader::Tar) => self.tar(),
            Some(Reader::Tree) => self.tree(),
            Some(Reader::Wget) => self.wget(),
            Some(Reader::Xargs) => self.xargs(),
            Some(Reader::Zip) => self.zip(),
        }
    }

    /// In `npm --unknown x publish`, either word may be the subcommand.
    fn other_reading(&mut self) {
        let Some(index) = self.call.doubtful_subcommand else { return };
        let mut words = self.call.words.clone();
        if let Some(word) = words.get_mut(index) {
            *word = word.with("");
        }
        let (call, _) = Call::read(words, self.walker.programs);
        self.shape.stands_for_unknown |= call.doubtful_subcommand.is_some();
        self.shape.stands_for.push(Arc::new(call));
    }

    /// Applies what the wrappers, variables and definitions around it mean for this command.
    fn heed_surroundings(&mut self, place: usize, scope: &Scope, state: &State) {
        let Some(name) = self.call.words.first() else { return };
        if !self.program.builtin {
            self.inherit_exported(name, state);
        }
        // A harmless wrapper leaves it to the command that it runs to answer for the prelude.
        let later = self.walker.commands.get(place + 1..).unwrap_or_default();
        let is_answered = !self.shape.runs.is_empty() && later.iter().any(|c| c.nature > Nature::Transparent);
        let only_passes_on = is_answered && self.nature == Nature::Transparent;
        // A program may take a variable for a file or an address.
        for prefix in scope.prelude.iter().filter(|prefix| prefix.program.is_none() && !prefix.is_harmless) {
            if let [word] = prefix.words.as_slice()
                && !only_passes_on
                && text::is_fixed(&word.text)
                && !self.walker.is_spent()
            {
                self.mention(&word.with(word.text.split_once_byte(b'=').map_or("", |pair| pair.1)));
            }
        }
        self.shape.is_privileged = scope.is_privileged;
        self.shape.prelude.extend(scope.prelude.iter().cloned());
        if !is_answered && self.shape.prelude.iter().any(|prefix| !prefix.is_harmless) {
            self.raise(Nature::Program);
        }
        let is_alias = state.has(Fact::Alias, &name.text);
        if is_alias || state.has(Fact::Function, &name.text) {
            self.shape.is_shadowed = true;
            self.raise(Nature::Program);
        }
        if is_alias {
            self.opaque(name);
        }
    }

    fn inherit_exported(&mut self, name: &Arg, state: &State) {
        for (variable, value) in state.exported() {
            let matters = self.nature > Nature::Transparent || table::variables::is_system(variable);
            if matters && self.walker.spend(ITEM_COST + value.len()) {
                let words = vec![name.with(&format!("{variable}={value}"))];
                let is_harmless = table::variables::is_harmless(variable, value);
                self.shape.prelude.push(Arc::new(Prefix { words, program: None, is_harmless }));
            }
        }
    }

    /// How much of the command names the kind of thing that it does.
    fn breadth(&self) -> Breadth {
        let Call { operands, words, .. } = self.call;
        let subcommand = operands.iter().rfind(|operand| operand.is_subcommand);
        let first = operands.iter().find(|operand| !operand.is_subcommand);
        let through = |index: usize| Breadth::Stem(index + 1);
        let is_word = |text: &str| text.bytes().all(|b| b.is_ascii_lowercase() || b"-_:".contains(&b));
        match (self.leaf.kind, subcommand, first) {
            (Kind::Transparent | Kind::Critical, ..) => Breadth::Exact,
            (Kind::Interpreter, ..) if self.call.has_role(Role::Code) => Breadth::Never,
            (Kind::Runner | Kind::Interpreter, _, Some(first)) if !first.arg.is("-") => through(first.index),
            (Kind::Interpreter, ..) if self.call.flags.is_empty() || first.is_some() => Breadth::Never,
            (Kind::Interpreter, ..) if !self.call.has_role(Role::Query) => Breadth::Never,
            (Kind::Runner | Kind::Interpreter, ..) => Breadth::Exact,
            _ if self.leaf.has_commands() || self.leaf.operands.iter().any(|r| wrappers::runs(*r)) => Breadth::Exact,
            _ if self.leaf.operands.contains(&Role::Unsafe) => Breadth::Exact,
            (_, Some(subcommand), _) => through(subcommand.index),
            _ if !self.leaf.operands.is_empty() || words.first().is_some_and(|w| w.text.has_byte(b'/')) => through(0),
            // Nothing is known of it. A first word is likely a subcommand; it may also be an interpreter.
            (_, None, Some(first))
                if first.index == 1 && (is_word(&first.arg.text) || first.arg.text.has_byte(b'.')) =>
            {
                through(1)
            }
            _ => Breadth::Exact,
        }
    }

    fn raise(&mut self, nature: Nature) {
        self.nature = self.nature.max(nature);
    }

    /// Reports that `word` may make it run commands which cannot be seen.
    fn opaque(&mut self, word: &Arg) {
        let shown = text::display(self.call.words.iter().map(|word| &*word.text));
        self.walker.report(shown, word.span.clone(), Nature::Opaque, &self.state);
        self.shape.runs_unknown = true;
    }

    /// Records an access to `path` alone.
    fn touch(&mut self, kind: AccessKind, path: &Arg) {
        self.touch_to_depth(kind, path, Depth::Shallow);
    }

    fn touch_to_depth(&mut self, kind: AccessKind, path: &Arg, depth: Depth) {
        if kind == AccessKind::Write && self.state.may_reopen(&path.text) {
            return self.touch(kind, &unknown(path));
        }
        if path.is("") || (kind != AccessKind::Delete && path::is_stream(&path.text)) {
            return;
        }
        let first = self.accesses.len();
        self.walker.add_accesses(kind, path, depth, &self.state.dirs, &mut self.accesses);
        if text::spills(&path.text) && self.accesses.iter().skip(first).all(|access| access.target != Target::Unknown) {
            self.walker.add_accesses(kind, &unknown(path), depth, &self.state.dirs, &mut self.accesses);
        }
    }

    /// Each access from `first` on happens only in place of the one before it.
    fn mark_alternatives(&mut self, first: usize) {
        for access in self.accesses.iter_mut().skip(first) {
            access.is_alternative = true;
        }
    }

    /// The accesses from `first` on take their last name from `source`. If `find` listed that, it may be a hidden one.
    fn keep_hidden_names(&mut self, first: usize, source: &Arg) {
        for access in self.accesses.iter_mut().skip(first) {
            if let Target::Glob { dots, .. } = &mut access.target {
                *dots |= text::has_mark(&source.text, text::DEEP);
            }
        }
    }

    /// An access to `path`, which the command implies without naming it.
    fn touch_implied(&mut self, kind: AccessKind, path: &str, depth: Depth) {
        if let Some(name) = self.call.words.first() {
            self.touch_to_depth(kind, &name.with(path), depth);
        }
    }
}

fn unknown(at: &Arg) -> Arg {
    at.with(text::ANY)
}

/// Whether a script in a program's own language is known well enough to be searched.
fn is_scannable(script: &str) -> bool {
    let is_unknown = |c| text::is_mark(c) && c != text::NUMBER;
    script.len() <= MAX_SCANNED && !(text::has_marks(script) && script.contains(is_unknown))
}
