//! How far an approval of a command may be widened.

use super::{CommandAnalyser, wrappers};
use crate::call::Call;
use crate::command::ApprovalBreadth;
use crate::search::Search;
use crate::table::{Kind, Role};

impl CommandAnalyser<'_, '_> {
    /// How much of the command names the kind of thing that it does.
    pub(super) fn breadth(&self) -> ApprovalBreadth {
        let Call { operands, words, .. } = self.call;
        let subcommand = operands.iter().rfind(|operand| operand.is_subcommand);
        let first = operands.iter().find(|operand| !operand.is_subcommand);
        let through = |index: usize| ApprovalBreadth::Stem(index + 1);
        let is_word = |text: &str| text.bytes().all(|b| b.is_ascii_lowercase() || b"-_:".contains(&b));
        match (self.leaf.kind, subcommand, first) {
            (Kind::Transparent | Kind::Critical, ..) => ApprovalBreadth::Exact,
            (Kind::Interpreter, ..) if self.call.has_role(Role::Code) => ApprovalBreadth::Never,
            (Kind::Runner | Kind::Interpreter, _, Some(first)) if !first.arg.is("-") => through(first.index),
            (Kind::Interpreter, ..) if self.call.flags.is_empty() || first.is_some() => ApprovalBreadth::Never,
            (Kind::Interpreter, ..) if !self.call.has_role(Role::Query) => ApprovalBreadth::Never,
            (Kind::Runner | Kind::Interpreter, ..) => ApprovalBreadth::Exact,
            _ if self.leaf.has_commands() || self.leaf.operands.iter().any(|r| wrappers::runs(*r)) => {
                ApprovalBreadth::Exact
            }
            _ if self.leaf.operands.contains(&Role::Unsafe) => ApprovalBreadth::Exact,
            (_, Some(subcommand), _) => through(subcommand.index),
            _ if !self.leaf.operands.is_empty() || words.first().is_some_and(|w| w.text.has_byte(b'/')) => through(0),
            // Nothing is known of it. A first word is likely a subcommand; it may also be an interpreter.
            (_, None, Some(first))
                if first.index == 1 && (is_word(&first.arg.text) || first.arg.text.has_byte(b'.')) =>
            {
                through(1)
            }
            _ => ApprovalBreadth::Exact,
        }
    }
}
