//! Builtins that set variables.

use super::Job;
use crate::Nature;
use crate::text::{self, ANY, Arg, UNKNOWN};
use crate::walk::{Content, Fact, Outcome, State};

impl Job<'_, '_> {
    pub(super) fn sets_variables(&mut self) {
        let call = self.call;
        let mut after = self.state.clone();
        // A flag that is not in the table may evaluate code: `declare -i`, `-n`, `mapfile -C`.
        let is_unread = call.may_hide_flags || call.flags.iter().any(|flag| !flag.is_known);
        if let Some(last) = call.words.last().filter(|_| is_unread && &*call.program != "wait") {
            self.opaque(last);
        }
        match &*call.program {
            "read" => return self.read_line(),
            "let" => call.args().for_each(|arg| self.walker.evaluate(&arg.text, &arg.span, &self.scope, &mut after)),
            "printf" => {
                let format = call.args().next().map_or("", |format| &format.text);
                let mut conversions = format
                    .split('%')
                    .skip(1)
                    .map(|c| c.trim_start_matches(|c: char| !c.is_ascii_alphabetic() && c != '\\' && c != ' '));
                let assigns = conversions.any(|c| c.trim_start_matches(['l', 'h']).starts_with('n'));
                let names = call
                    .args()
                    .skip(1)
                    .filter(|name| assigns || (text::has_unknown(format) && crate::syntax::is_name(&name.text)));
                for name in call.values("-v").chain(names) {
                    self.store(name, &name.text, ANY, false, &mut after);
                }
            }
            "wait" => call.values("-p").for_each(|name| self.store(name, &name.text, ANY, false, &mut after)),
            "getopts" => {
                call.args().skip(1).take(1).for_each(|name| self.store(name, &name.text, ANY, false, &mut after))
            }
            "unset" | "mapfile" => {
                for name in call.args() {
                    self.store(name, &name.text, ANY, false, &mut after);
                    if &*call.program == "mapfile" {
                        self.walker.note(Fact::Array, &name.text, &mut after);
                    }
                }
            }
            _ => self.declare(&mut after),
        }
        self.outcome = Some(Outcome::of(after));
    }

    fn store(&mut self, word: &Arg, name: &str, value: &str, exports: bool, state: &mut State) {
        if self.walker.store(name, value, exports, &word.span, &self.scope, state) {
            self.raise(Nature::Program);
        }
    }

    /// `export`, `declare` and their kin.
    fn declare(&mut self, after: &mut State) {
        let call = self.call;
        let exports = &*call.program == "export" || call.has("-x");
        let is_array = call.has("-a") || call.has("-A");
        // With no operand they print every variable.
        if call.operands.is_empty() || call.has("-f") || call.has("-p") {
            self.raise(Nature::Program);
        }
        for arg in call.args() {
            let (name, written) = arg.text.split_once('=').map_or((&*arg.text, None), |(n, v)| (n, Some(v)));
            let appends = name.ends_with('+');
            let name = name.trim_end_matches('+');
            let is_list = written.is_some_and(|value| value.chars().eq(['(', UNKNOWN, ')']));
            // For an array, a quoted `(...)` is expanded once more.
            let may_expand = |value: &str| value.starts_with(['(', UNKNOWN]);
            if (is_array || after.has(Fact::Array, name)) && !is_list && written.is_some_and(may_expand) {
                self.opaque(arg);
            }
            let value = match written {
                // Outside a function `local` fails, and leaves the old value.
                _ if appends || is_list || is_array || &*call.program == "local" => ANY.into(),
                Some(value) => value.to_owned(),
                None if exports => after.value(name),
                None => ANY.into(),
            };
            self.store(arg, name, &value, exports, after);
            if is_array || is_list {
                self.walker.note(Fact::Array, name, after);
            }
            if &*call.program == "readonly" || call.has("-r") {
                self.walker.note(Fact::ReadOnly, name, after);
            }
        }
    }

    /// `find ... | while read -r file` gives the variable one of the paths.
    fn read_line(&mut self) {
        let call = self.call;
        let takes_line =
            |name: &str, value: Option<&Arg>| name == "-r" || (name == "-d" && value.is_some_and(|d| d.is("")));
        let is_whole = call.operands.len() == 1 && call.flags.iter().all(|f| takes_line(&f.name, f.value.as_ref()));
        let line = match &self.scope.input {
            Content::Lines(lines) if is_whole && lines.len() == 1 && !self.state.has(Fact::Variable, "IFS") => {
                lines.first().cloned()
            }
            _ => None,
        };
        let mut failed = self.state.clone();
        for name in call.args().chain(call.values("-a")) {
            self.store(name, &name.text, ANY, false, &mut failed);
        }
        call.values("-a").for_each(|name| self.walker.note(Fact::Array, &name.text, &mut failed));
        let mut succeeded = failed.clone();
        if let (Some(line), Some(name)) = (line, call.args().next()) {
            self.store(name, &name.text, &line, false, &mut succeeded);
        }
        self.outcome = Some(Outcome { succeeded, failed, output: Content::Unknown });
    }
}
