//! `env` and `sudo`, which take `NAME=value` before the command.

use super::CommandAnalyser;
use super::wrappers::joined;
use crate::search::Search;
use crate::text::{self, Arg};
use crate::{AccessKind, Nature};

impl CommandAnalyser<'_, '_> {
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
                None => self.raise_nature(Nature::Program),
            }
        }
        if call.has("-i") || call.has("-u") || call.args().any(|arg| arg.is("-")) {
            self.state.set_unknown(crate::walk::Namespace::Variable, "HOME");
        }
        if let Some(line) = call.value("-S") {
            let words: Vec<Arg> = std::iter::once(line).chain(call.inner()).cloned().collect();
            self.raise_nature(Nature::Program);
            if line.text.has_byte(b'\\') || line.text.trim_start().starts_with('-') {
                self.report_opaque(line);
            }
            self.run_line(&joined(&words), 1);
        } else if call.has("-e") {
            for file in call.inner() {
                self.touch(AccessKind::Write, file);
            }
        } else {
            // With no command, `env` prints every secret in the environment.
            if call.rest.is_none() {
                self.raise_nature(Nature::Program);
            }
            self.wrapped();
        }
    }
}
