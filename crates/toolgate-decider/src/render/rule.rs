//! Rules and limits in words.
//!
//! Snapshots in format 1 name meters and approvals by these words, so `session::migrate` needs them as they
//! are. Its tests say so if they change.

use std::borrow::Cow;

use crate::digest::Digest;
use crate::pattern::{Conditions, Operand, Selector, Test};
use crate::policy::limits::Limit;
use crate::policy::rules::Rule;

/// How much of its conditions a rule spells out.
const MAX_CONDITION_CHARS: usize = 200;

/// A rule with its conditions and marks.
pub fn label(rule: &Rule) -> Cow<'_, str> {
    let mut label = selector(&rule.selector);
    if let Some(mark) = &rule.after {
        label = format!("{label} after {mark}").into();
    }
    if let Some(mark) = &rule.unless_after {
        label = format!("{label} unless after {mark}").into();
    }
    label
}

/// What a limit measures, with these exceptions.
pub fn measure(limit: &Limit, exceptions: &[&str]) -> String {
    let mut words = match &limit.sum {
        Some(path) => format!("total {path} of "),
        None => "count of ".into(),
    };
    words += &Vec::from_iter(limit.selectors.iter().map(|it| selector(it).into_owned())).join(", ");
    if !exceptions.is_empty() {
        words += &format!(" unless {}", exceptions.join(", "));
    }
    if let Some(window) = limit.counter.per {
        words += &format!(" per {window}");
    }
    words
}

fn selector(Selector { pattern, when, .. }: &Selector) -> Cow<'_, str> {
    if when.is_empty() {
        pattern.text.as_str().into()
    } else {
        format!("{} when {}", pattern.text, conditions(when)).into()
    }
}

#[inline(never)]
fn conditions(when: &Conditions) -> String {
    let mut each = Vec::new();
    for (path, tests) in &*when.tests {
        each.extend(tests.iter().map(|it| format!("{path} {}", test(it))));
    }
    let words = each.join(" and ");
    if words.chars().count() <= MAX_CONDITION_CHARS {
        return words;
    }
    // Two rules may differ only in what is cut off.
    format!("{words:.MAX_CONDITION_CHARS$}... ({:012x})", Digest::of(&words).short())
}

fn test(test: &Test) -> String {
    match test {
        Test::Eq(value) => format!("= {}", operand(value)),
        Test::In(list) => format!("in {}", operand(list)),
        Test::Order(comparison, bound) => format!("{} {}", comparison.sign(), operand(bound)),
        Test::Glob(text, _) => format!("like {text}"),
        Test::Matches(regex) => format!("matches {regex}"),
        Test::Holds(kinds) => format!("holds {}", Vec::from_iter(kinds.iter().map(|kind| kind.name())).join(" or ")),
        Test::Exists(true) => "is present".into(),
        Test::Exists(false) => "is absent".into(),
        Test::Not(tests) => nested("not", tests),
        Test::Any(tests) => nested("any", tests),
        Test::All(tests) => nested("all", tests),
    }
}

fn nested(word: &str, tests: &[Test]) -> String {
    let inner = Vec::from_iter(tests.iter().map(test)).join(" and ");
    if tests.len() > 1 { format!("{word} ({inner})") } else { format!("{word} {inner}") }
}

fn operand(written: &Operand) -> String {
    match written {
        Operand::Value(value) => value.to_string(),
        Operand::Variable(path) => path.text().into(),
        Operand::List(items) => format!("[{}]", Vec::from_iter(items.iter().map(operand)).join(", ")),
    }
}
