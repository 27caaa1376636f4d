//! Programs in which one operand is a small language of its own.

use super::Job;
use crate::Nature;
use crate::table::Role;
use crate::text::{self, Arg, NUMBER};
use crate::walk::Content;

impl Job<'_, '_> {
    /// `date +%s` prints a number, and an operand without `+` sets the clock.
    pub(super) fn date(&mut self) {
        if self.call.args().any(|arg| !arg.text.starts_with('+')) {
            self.raise(Nature::Program);
        }
        if self.call.flags.is_empty() && self.call.args().any(|arg| arg.is("+%s") || arg.is("+%s%N")) {
            self.output = Content::Text(NUMBER.to_string().into());
        }
    }

    /// A filter can load files and read the environment.
    pub(super) fn jq(&mut self) {
        let filter = self.call.args().next().filter(|_| !self.call.has_role(Role::First));
        let reaches_out = |filter: &Arg| {
            let mut words = filter.text.split(|c: char| !c.is_ascii_alphanumeric() && !"._$".contains(c));
            let outside = ["import", "include", "modulemeta", "env", "$ENV"];
            text::has_unknown(&filter.text) || words.any(|w| outside.contains(&w.split('.').next().unwrap_or(w)))
        };
        if filter.is_some_and(reaches_out) {
            self.raise(Nature::Program);
        }
        self.operands();
    }
}
