//! Arithmetic, in which bash evaluates the value of each variable as more arithmetic. A value such
//! as `a[$(cmd)]` runs `cmd`, so every variable must be known to hold a number.

use std::ops::Range;

use super::{Scope, ShellState, Walker};
use crate::search::Search;
use crate::syntax::{self, Part};
use crate::text::{self, NUMBER};

impl Walker<'_> {
    pub(super) fn arithmetic(
        &mut self,
        parts: &[Part<'_>],
        span: &Range<usize>,
        scope: &Scope,
        state: &mut ShellState,
    ) {
        let expression = self.quoted(parts, span, scope, state);
        self.evaluate(&expression, span, scope, state);
    }

    pub fn evaluate(&mut self, expression: &str, span: &Range<usize>, scope: &Scope, state: &mut ShellState) {
        if expression.len() > super::MAX_SCANNED {
            return self.report_opaque(expression, span, state);
        }
        let in_token = |c: char| c.is_ascii_alphanumeric() || matches!(c, '_' | '#' | NUMBER);
        let is_operator = |c: char| " \t\n+-*/%<>=!&|^~?:,;()[]".contains(c);
        let mut is_safe = expression.chars().all(|c| in_token(c) || is_operator(c));
        let assigns = expression.has_byte(b'=') || expression.has_text("++") || expression.has_text("--");
        let is_conditional = expression.contains(['?', '&', '|', '/', '%', '[']);
        let number = String::from(NUMBER);
        for clause in expression.split([',', ';']) {
            let mut rest = clause.trim_start_matches(|c| !in_token(c));
            let mut assigned = Vec::new();
            while !rest.is_empty() && is_safe && self.spend(super::ITEM_COST) {
                let (token, after) = rest.split_at(rest.find(|c| !in_token(c)).unwrap_or(rest.len()));
                rest = after.trim_start_matches(|c| !in_token(c));
                if token.starts_with(|c: char| c.is_ascii_digit() || c == NUMBER) {
                    continue;
                }
                let after = after.trim_start();
                let is_target = after.starts_with('=') && !after.starts_with("==");
                let is_number = text::is_number(&state.value(token));
                is_safe = syntax::is_name(token) && (is_target || is_number) && !after.starts_with('[');
                if assigns {
                    assigned.push((token, is_number || !is_conditional));
                }
            }
            for (name, is_certain) in assigned {
                let value = if is_certain { number.clone() } else { text::ANY.into() };
                self.assign(name, &value, span, scope, state);
            }
        }
        if !is_safe {
            self.report_opaque(&format!("(({expression}))"), span, state);
        }
    }
}
