//! Builtins that set variables.

use super::CommandAnalyser;
use crate::Nature;
use crate::search::Search;
use crate::text::{self, ANY, Arg, UNKNOWN};
use crate::walk::{Export, Namespace, Outcome, ShellState, StreamContent};

impl CommandAnalyser<'_, '_> {
    #[inline(never)]
    pub(super) fn sets_variables(&mut self) {
        let call = self.call;
        let mut after = self.state.clone();
        // A flag that is not in the table may evaluate code: `declare -i`, `-n`, `mapfile -C`.
        let is_unread = call.may_hide_flags || call.flags.iter().any(|flag| !flag.is_known);
        if is_unread
            && &*call.program != "wait"
            && let Some(last) = call.words.last()
        {
            self.report_opaque(last);
        }
        match &*call.program {
            "read" => return self.read_line(),
            "let" => {
                for arg in call.args() {
                    self.walker.evaluate(&arg.text, &arg.span, &self.scope, &mut after);
                }
            }
            "printf" => self.printf(&mut after),
            "wait" => {
                for name in call.values("-p") {
                    self.store_unknown(name, &mut after);
                }
            }
            "getopts" => {
                if let Some(name) = call.args().nth(1) {
                    self.store_unknown(name, &mut after);
                }
            }
            "unset" | "mapfile" => {
                for name in call.args() {
                    self.store_unknown(name, &mut after);
                    if &*call.program == "mapfile" {
                        self.walker.declare_unknown(Namespace::Array, &name.text, &mut after);
                    }
                }
            }
            _ => self.declare(&mut after),
        }
        self.outcome = Some(Outcome::of(after));
    }

    /// Both `-v name` and the conversion `%n` set a variable.
    fn printf(&mut self, after: &mut ShellState) {
        let call = self.call;
        for name in call.values("-v") {
            self.store_unknown(name, after);
        }
        let mut args = call.args();
        let Some(format) = args.next() else { return };
        let assigns = format.text.split('%').skip(1).any(is_count_conversion);
        let may_assign = text::has_unknown(&format.text);
        for name in args {
            if assigns || (may_assign && crate::syntax::is_name(&name.text)) {
                self.store_unknown(name, after);
            }
        }
    }

    fn store_unknown(&mut self, name: &Arg, state: &mut ShellState) {
        self.store(name, &name.text, ANY, Export::AsBefore, state);
    }

    fn store(&mut self, word: &Arg, name: &str, value: &str, export: Export, state: &mut ShellState) {
        if self.walker.store(name, value, export, &word.span, &self.scope, state) {
            self.raise_nature(Nature::Program);
        }
    }

    /// `export`, `declare` and their kin.
    #[inline(never)]
    fn declare(&mut self, after: &mut ShellState) {
        let call = self.call;
        let exports = &*call.program == "export" || call.has("-x");
        let export = if exports { Export::Now } else { Export::AsBefore };
        let is_array = call.has("-a") || call.has("-A");
        // With no operand they print every variable.
        if call.operands.is_empty() || call.has("-f") || call.has("-p") {
            self.raise_nature(Nature::Program);
        }
        for arg in call.args() {
            let (name, written) = match arg.text.split_once_byte(b'=') {
                Some((name, value)) => (name, Some(value)),
                None => (&*arg.text, None),
            };
            let appends = name.ends_with('+');
            let name = name.trim_end_matches('+');
            let is_list = written.is_some_and(|value| value.chars().eq(['(', UNKNOWN, ')']));
            // For an array, a quoted `(...)` is expanded once more.
            let may_expand = |value: &str| value.starts_with(['(', UNKNOWN]);
            if (is_array || after.has(Namespace::Array, name)) && !is_list && written.is_some_and(may_expand) {
                self.report_opaque(arg);
            }
            let value = match written {
                // Outside a function `local` fails, and leaves the old value.
                _ if appends || is_list || is_array || &*call.program == "local" => ANY.into(),
                Some(value) => value.to_owned(),
                None if exports => after.value(name),
                None => ANY.into(),
            };
            self.store(arg, name, &value, export, after);
            if is_array || is_list {
                self.walker.declare_unknown(Namespace::Array, name, after);
            }
            if &*call.program == "readonly" || call.has("-r") {
                self.walker.declare_unknown(Namespace::ReadOnly, name, after);
            }
        }
    }

    /// `find ... | while read -r file` gives the variable one of the paths.
    #[inline(never)]
    fn read_line(&mut self) {
        let call = self.call;
        let takes_line =
            |name: &str, value: Option<&Arg>| name == "-r" || (name == "-d" && value.is_some_and(|d| d.is("")));
        let is_whole = call.operands.len() == 1 && call.flags.iter().all(|f| takes_line(&f.name, f.value.as_ref()));
        let line = match &self.scope.input {
            StreamContent::Lines(lines)
                if is_whole && lines.len() == 1 && !self.state.has(Namespace::Variable, "IFS") =>
            {
                lines.first().cloned()
            }
            _ => None,
        };
        let mut failed = self.state.clone();
        for name in call.args().chain(call.values("-a")) {
            self.store_unknown(name, &mut failed);
        }
        for name in call.values("-a") {
            self.walker.declare_unknown(Namespace::Array, &name.text, &mut failed);
        }
        let mut succeeded = failed.clone();
        if let (Some(line), Some(name)) = (line, call.args().next()) {
            self.store(name, &name.text, &line, Export::AsBefore, &mut succeeded);
        }
        self.outcome = Some(Outcome { succeeded, failed, output: StreamContent::Unknown });
    }
}

/// Whether what follows a `%` is `n`, after any flags, width and size.
fn is_count_conversion(text: &str) -> bool {
    let letters = text.trim_start_matches(|c: char| !c.is_ascii_alphabetic() && c != '\\' && c != ' ');
    letters.trim_start_matches(['l', 'h']).starts_with('n')
}
