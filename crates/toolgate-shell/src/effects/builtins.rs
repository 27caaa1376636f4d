//! Builtins that change the shell or steer it.

use std::borrow::Cow;
use std::rc::Rc;

use super::Job;
use super::wrappers::joined;
use crate::command::Breadth;
use crate::search::Search;
use crate::text::{self, ANY, Arg, UNKNOWN};
use crate::walk::{Content, Fact, ITEM_COST, Outcome, State};
use crate::{AccessKind, Nature, path, syntax};

const HARMLESS_OPTIONS: [&str; 10] = [
    "errexit",
    "nounset",
    "pipefail",
    "xtrace",
    "verbose",
    "noclobber",
    "errtrace",
    "inherit_errexit",
    "globstar",
    "failglob",
];

/// Whether `operator` asks `test` about the file that follows.
pub(crate) fn tests_file(operator: &str) -> bool {
    matches!(operator.as_bytes(), [b'-', letter] if b"bcdefghkprsuwxGLNOS".contains(letter))
}

/// Options of `set` and `shopt` under which a line still does what it appears to.
///
/// `nullglob` is none of them: `grep -r x *.c` may lose its last word, and search everything.
pub(super) fn is_harmless_option(name: &str) -> bool {
    HARMLESS_OPTIONS.contains(&name)
}

impl<'a> Job<'a, '_> {
    #[inline(never)]
    pub(super) fn builtin(&mut self) {
        let call = self.call;
        let mut after = self.state.clone();
        match &*call.program {
            "cd" | "pushd" | "popd" => return self.change_dir(),
            "eval" => return self.eval(),
            "echo" => self.echo(),
            "pwd" => self.output = self.working_dir(),
            "test" => self.test(),
            "set" => self.set(&mut after),
            "shopt" => self.shopt(&mut after),
            "source" => self.source(&mut after),
            "alias" | "hash" | "enable" => self.rename(&mut after),
            "trap" => self.trap(),
            "shift" => after.forget(text::is_number),
            "exec" => {
                self.walker.may_end_early |= call.rest.is_some();
                self.wrapped();
            }
            "exit" | "return" | "break" | "continue" => self.leave(&mut after),
            _ => return self.sets_variables(),
        }
        self.outcome = Some(Outcome::of(after));
    }

    #[inline(never)]
    fn change_dir(&mut self) {
        let call = self.call;
        let before = self.state.clone();
        let path = self.destination();
        let mut after = before.clone();
        after.change_dir(&path, path::change_dir);
        let steps_up = if path.has_text("..") { path.matches("..").count() } else { 0 };
        for dir in before.dirs.iter() {
            if self.walker.spend(steps_up.saturating_mul(ITEM_COST + dir.len() + path.len())) {
                let folders = path::backed_out_of(dir, &path);
                self.backs_out_of.extend(folders.iter().map(|folder| path::target(folder, ".")));
            }
        }
        let previous = if let [only] = &*before.dirs { only } else { ANY };
        after.set(Fact::Variable, "OLDPWD", previous);
        after.forget(|name| name == "PWD" || name == "stack");
        if &*call.program == "pushd" {
            after.set(Fact::Setting, "stack", previous);
        }
        // The shell may outlive the line, so where it goes must be somewhere that it may look.
        if let Some(word) = call.words.last() {
            let first = self.accesses.len();
            for dir in after.dirs.iter() {
                self.touch(AccessKind::Read, &word.with(dir));
            }
            self.accesses.dedup();
            self.mark_alternatives(first + 1);
        }
        self.outcome = Some(Outcome { succeeded: after, failed: before, output: Content::Unknown });
    }

    /// Where `cd`, `pushd` or `popd` is asked to go.
    fn destination(&self) -> Cow<'a, str> {
        let call = self.call;
        let state = &self.state;
        let mut args = call.args();
        let dir = args.next();
        let is_plain = call.flags.iter().all(|flag| *flag.name == *"-L") && !state.has(Fact::Setting, "globs");
        if !is_plain || args.next().is_some() {
            return ANY.into();
        }
        match (&*call.program, dir) {
            ("cd", None) => state.value("HOME").into(),
            ("popd", None) => state.get(Fact::Setting, "stack").unwrap_or(ANY).to_owned().into(),
            ("cd", Some(dash)) if dash.is("-") => state.value("OLDPWD").into(),
            ("cd" | "pushd", Some(dir)) if !dir.text.starts_with(['+', '-']) => {
                let searches = state.has(Fact::Variable, "CDPATH") || state.has(Fact::Variable, "cdpath");
                let is_direct =
                    || path::is_absolute(&dir.text) || matches!(dir.text.split('/').next(), Some("." | ".."));
                if searches && !is_direct() { ANY.into() } else { Cow::Borrowed(&dir.text) }
            }
            _ => ANY.into(),
        }
    }

    fn working_dir(&self) -> Content {
        match &*self.state.dirs {
            [dir] if self.call.flags.is_empty() => Content::Text(Rc::clone(dir)),
            _ => Content::Unknown,
        }
    }

    #[inline(never)]
    fn echo(&mut self) {
        let words = self.call.tail();
        let is_plain = |word: &Arg| !word.text.has_byte(b'\\') && !text::has_wildcard(&word.text);
        let has_flag = words.first().is_some_and(|first| first.text.starts_with('-'));
        if !has_flag && words.iter().all(is_plain) {
            let line = joined(words).text.replace(text::SPILL, ANY);
            self.output = Content::Text(format!("{line}\n").into());
        }
        // A glob lists a directory.
        for word in words.iter().filter(|word| text::has_wildcard(&word.text)) {
            let listed = word.text.split(text::is_mark).next().unwrap_or_default();
            if listed.has_byte(b'/') || word.text.starts_with(text::HOME) {
                self.touch(AccessKind::Read, word);
            }
        }
    }

    #[inline(never)]
    fn eval(&mut self) {
        let words = after_dashes(self.call.tail());
        self.shape.breadth = Breadth::Never;
        self.outcome = Some(self.run_line(&joined(words), 1));
    }

    /// `-v name` evaluates a subscript in the name, and an unknown word may be that `-v`.
    #[inline(never)]
    fn test(&mut self) {
        let words = self.call.tail();
        let is_binary =
            |word: &Arg| word.text.starts_with(['-', '=', '!', '<', '>', ']']) && !text::has_marks(&word.text);
        for (index, word) in words.iter().enumerate() {
            let next = words.get(index + 1);
            let may_ask = word.is("-v") || word.text.starts_with(UNKNOWN);
            let may_evaluate = |name: &Arg| !syntax::is_name(&name.text) && !is_binary(name);
            if text::spills(&word.text) || (may_ask && next.is_some_and(may_evaluate)) {
                return self.opaque(word);
            }
            if let Some(file) = next.filter(|next| tests_file(&word.text) && !is_binary(next)) {
                self.touch(AccessKind::Read, file);
            }
        }
    }

    #[inline(never)]
    fn set(&mut self, after: &mut State) {
        let mut words = self.call.tail().iter();
        // With no operand it prints every variable.
        let mut is_harmless = words.len() > 0;
        while let Some(word) = words.next() {
            let letters = word.text.strip_prefix(['-', '+']).filter(|l| !matches!(*l, "" | "-"));
            let Some(letters) = letters else {
                is_harmless &= word.is("--") || !text::may_hide_flag(&word.text);
                after.forget(text::is_number);
                break;
            };
            for letter in letters.chars() {
                let name = match letter {
                    'o' => words.next().map_or("errexit", |name| &name.text),
                    'a' => "allexport",
                    'e' | 'u' | 'x' | 'v' | 'C' | 'E' => continue,
                    _ => "",
                };
                match name {
                    "pipefail" => after.set(Fact::Setting, name, if word.text.starts_with('-') { "on" } else { "off" }),
                    "allexport" => after.set(Fact::Setting, name, ""),
                    _ if is_harmless_option(name) => continue,
                    // `-k`, `-n` and history expansion change what later words mean.
                    _ if !matches!(letter, 'f' | 'm' | 'b') && word.text.starts_with('-') => self.opaque(word),
                    _ => after.set(Fact::Setting, "globs", ""),
                }
                is_harmless &= name == "pipefail";
            }
        }
        if !is_harmless {
            self.raise(Nature::Program);
        }
    }

    #[inline(never)]
    fn shopt(&mut self, after: &mut State) {
        let changes = self.call.has("-s") || self.call.has("-u") || self.call.may_hide_flags;
        if changes && (self.call.has("-o") || !self.call.args().all(|name| is_harmless_option(&name.text))) {
            after.forget(|name| name == "pipefail");
            after.set(Fact::Setting, "globs", "");
            self.raise(Nature::Program);
            if self.call.has("-o")
                && let Some(option) = self.call.args().next()
            {
                self.opaque(option);
            }
        }
    }

    #[inline(never)]
    fn source(&mut self, after: &mut State) {
        let words = after_dashes(self.call.tail());
        let through_file = self.call.words.len() - words.len() + 1;
        self.raise(Nature::Program);
        match words.first() {
            Some(file) if file.is("/dev/stdin") => self.code_from_input(),
            Some(file) if path::is_input(&file.text) => self.code_from_pipe(file),
            _ => {
                self.shape.breadth = if words.is_empty() { Breadth::Never } else { Breadth::Stem(through_file) };
                self.script_file(words);
            }
        }
        after.forget_all();
    }

    /// `alias`, `hash -p` and `enable` give a name another meaning.
    #[inline(never)]
    fn rename(&mut self, after: &mut State) {
        let call = self.call;
        let is_alias = &*call.program == "alias";
        for arg in call.args() {
            let (name, value) = arg.text.split_once_byte(b'=').unwrap_or((&arg.text, ""));
            if !text::is_fixed(name) {
                self.opaque(arg);
            } else if is_alias && name.len() < arg.text.len() {
                self.helper(&arg.with(value));
            } else if is_alias || call.flags.is_empty() {
                continue;
            }
            self.walker.note(Fact::Alias, name, after);
            self.raise(Nature::Program);
        }
    }

    /// A handler runs later, anywhere. One for `EXIT` can change the status, and no more.
    #[inline(never)]
    fn trap(&mut self) {
        let mut args = self.call.args();
        let Some(handler) = args.next().filter(|handler| !handler.is("-") && !handler.is("")) else {
            return;
        };
        let before = self.state.clone();
        self.state.forget_all();
        self.state.doubt_dir();
        self.scope = self.scope.aside();
        let after = self.run_line(handler, 1).either();
        if after.is_reachable && after != self.state && !args.all(|signal| signal.is("EXIT") || signal.is("0")) {
            self.opaque(handler);
        }
        self.state = before;
        self.raise(Nature::Program);
        self.shape.breadth = Breadth::Exact;
    }

    #[inline(never)]
    fn leave(&mut self, after: &mut State) {
        let call = self.call;

        if &*call.program == "exit" {
            self.walker.may_end_early |= !matches!(call.tail(), [code] if text::is_failure_status(&code.text));
            // With two operands it complains and goes on.
            after.is_reachable &= call.tail().len() > 1 || call.tail().iter().any(|code| text::has_marks(&code.text));
        } else {
            self.walker.may_end_early |= &*call.program == "return";
            self.walker.jumps = Some(self.walker.merge_jumps(after.clone()));
        }
    }
}

fn after_dashes(words: &[Arg]) -> &[Arg] {
    match words {
        [first, rest @ ..] if first.is("--") => rest,
        _ => words,
    }
}
