//! Compiles `match`, `unless` and `when`, wherever they stand together.

use std::rc::Rc;

use toolgate_shell::Programs;

use super::conditions;
use super::document::When;
use super::node::Several;
use crate::pattern::{Pattern, Selector};
use crate::source::{At, Fault, Text, parse_each};

/// A selector for each pattern.
pub fn compile(
    patterns: &At<Several<Text>>,
    unless: &[Text],
    when: &When,
    programs: &Programs,
    faults: &mut Vec<Fault>,
) -> Vec<Selector> {
    if patterns.value.0.is_empty() {
        faults.push(Fault::new(patterns.span, "an empty `match` matches nothing"));
    }
    let parse = |text: &Text| Pattern::parse(text, programs);
    let unless: Rc<[Pattern]> = parse_each(unless, &parse, faults).into();
    let when = conditions::compile(when, faults);
    let selector = |pattern| Selector { pattern, unless: unless.clone(), when: when.clone() };
    parse_each(&patterns.value.0, &parse, faults).into_iter().map(selector).collect()
}
