//! `when`: tests on a call's arguments and on what the host knows.

use std::cmp::Ordering;
use std::rc::Rc;

use regex_lite::Regex;
use serde_json::{Number, Value};
use toolgate_shell::{Fit, expand_braces};

use super::argument::{ArgumentPath, Found};
use super::segments::{Rules, Segments};
use super::sensitive::Sensitive;
use crate::digest::Hasher;
use crate::effect::Inputs;
use crate::path::{Segment, fit};

/// Tests that must all hold, each on the value at a path.
#[derive(Clone, Debug)]
pub struct Conditions {
    pub tests: Rc<[(ArgumentPath, Vec<Test>)]>,
}

#[derive(Debug)]
pub enum Test {
    Eq(Operand),
    In(Operand),
    Order(Comparison, Operand),
    /// A glob as it is written, and each expansion of its braces.
    Glob(String, Vec<Segments>),
    Matches(Regex),
    Holds(Vec<Sensitive>),
    Exists(bool),
    Not(Vec<Test>),
    Any(Vec<Test>),
    All(Vec<Test>),
}

#[derive(Clone, Copy, Debug)]
pub enum Comparison {
    Above,
    AtLeast,
    Below,
    AtMost,
}

#[derive(Debug)]
pub enum Operand {
    Value(Value),
    Variable(ArgumentPath),
    List(Vec<Operand>),
}

impl Conditions {
    /// Adds what tells these from other conditions. Stored state is named by the result, so it never changes.
    pub fn identify(&self, hasher: &mut Hasher) {
        hasher.number(self.tests.len() as u64);
        for (path, tests) in &*self.tests {
            identify_tests(tests, hasher.text(path.text()));
        }
    }

    pub fn is_empty(&self) -> bool {
        self.tests.is_empty()
    }

    pub fn reads_facts(&self) -> bool {
        self.tests.iter().any(|(path, tests)| path.is_fact() || tests.iter().any(Test::reads_facts))
    }

    /// As a rule that tightens: of the values that a wildcard finds, one is enough.
    pub fn meets(&self, inputs: Inputs<'_>) -> Fit {
        let mut least = Fit::Yes;
        for (path, tests) in &*self.tests {
            let found = path.find(inputs);
            least = least.min(some(&found, &|&found| outcome(path, tests, found, inputs)));
        }
        least
    }

    /// As a rule that loosens: each value that a wildcard finds has to pass.
    pub fn admits(&self, inputs: Inputs<'_>) -> bool {
        self.tests.iter().all(|(path, tests)| {
            path.find(inputs).into_iter().all(|found| outcome(path, tests, found, inputs) == Fit::Yes)
        })
    }
}

fn identify_tests(tests: &[Test], hasher: &mut Hasher) {
    hasher.number(tests.len() as u64);
    for test in tests {
        match test {
            Test::Eq(operand) => operand.identify(hasher.text("eq")),
            Test::In(operand) => operand.identify(hasher.text("in")),
            Test::Order(comparison, operand) => operand.identify(hasher.text(comparison.sign())),
            Test::Glob(text, _) => _ = hasher.text("glob").text(text),
            Test::Matches(regex) => _ = hasher.text("matches").text(regex.as_str()),
            Test::Holds(kinds) => {
                for kind in kinds {
                    hasher.text("holds").text(kind.name());
                }
            }
            Test::Exists(is_present) => _ = hasher.text("exists").number((*is_present).into()),
            Test::Not(inner) => identify_tests(inner, hasher.text("not")),
            Test::Any(inner) => identify_tests(inner, hasher.text("any")),
            Test::All(inner) => identify_tests(inner, hasher.text("all")),
        }
    }
}

/// How one of the values at a path does in the tests.
fn outcome(path: &ArgumentPath, tests: &[Test], found: Found<'_>, inputs: Inputs<'_>) -> Fit {
    let absent = |test: &Test| match test {
        Test::Exists(_) => test.apply(None, inputs),
        _ if path.is_from_host() => Fit::Maybe,
        _ => test.apply(None, inputs),
    };
    match found {
        Found::Unknown => Fit::Maybe,
        Found::Absent => every(tests, &absent),
        Found::Value(value) if path.is_open_ended() => outcome_of_any_type(tests, value, inputs),
        Found::Value(value) => apply_all(tests, Some(value), inputs),
    }
}

/// A wildcard finds numbers where the test is about text, and that is no cause for doubt.
fn outcome_of_any_type(tests: &[Test], value: &Value, inputs: Inputs<'_>) -> Fit {
    let inner = |value: &Value| outcome_of_any_type(tests, value, inputs);
    match value {
        _ if tests.iter().all(|test| test.is_about(value)) => apply_all(tests, Some(value), inputs),
        Value::Array(items) => some(items, &inner).min(Fit::Maybe),
        Value::Object(object) => object.values().map(inner).fold(Fit::No, Fit::max).min(Fit::Maybe),
        Value::Number(_) | Value::Bool(_) => outcome_of_any_type(tests, &value.to_string().into(), inputs),
        Value::String(_) | Value::Null => Fit::No,
    }
}

fn apply_all(tests: &[Test], value: Option<&Value>, inputs: Inputs<'_>) -> Fit {
    every(tests, &|test| test.apply(value, inputs))
}

impl Comparison {
    pub fn sign(self) -> &'static str {
        match self {
            Self::Above => ">",
            Self::AtLeast => ">=",
            Self::Below => "<",
            Self::AtMost => "<=",
        }
    }

    fn holds(self, order: Ordering) -> bool {
        match self {
            Self::Above => order.is_gt(),
            Self::AtLeast => order.is_ge(),
            Self::Below => order.is_lt(),
            Self::AtMost => order.is_le(),
        }
    }
}

impl Test {
    pub fn glob(text: &str) -> Result<Self, String> {
        let mut globs = Vec::new();
        for alternative in expand_braces(text)? {
            globs.push(Segments::parse(&Vec::from_iter(parts(&alternative)))?);
        }
        Ok(Self::Glob(text.into(), globs))
    }

    fn reads_facts(&self) -> bool {
        match self {
            Self::Eq(operand) | Self::In(operand) | Self::Order(_, operand) => operand.reads_facts(),
            Self::Glob(..) | Self::Matches(_) | Self::Holds(_) | Self::Exists(_) => false,
            Self::Not(tests) | Self::Any(tests) | Self::All(tests) => tests.iter().any(Self::reads_facts),
        }
    }

    /// Whether a value is of the type that this tests.
    fn is_about(&self, value: &Value) -> bool {
        match self {
            Self::Order(..) => number(value).is_some(),
            Self::Glob(..) | Self::Matches(_) => value.is_string(),
            Self::Eq(Operand::Value(Value::Bool(_))) => value.is_boolean() || value == "true" || value == "false",
            Self::Eq(_) | Self::In(_) | Self::Holds(_) | Self::Exists(_) => true,
            Self::Not(tests) => tests.iter().all(|test| test.is_about(value)),
            Self::Any(tests) | Self::All(tests) => value.is_array() || tests.iter().all(|test| test.is_about(value)),
        }
    }

    fn apply(&self, value: Option<&Value>, inputs: Inputs<'_>) -> Fit {
        let items = || match value {
            Some(Value::Array(items)) => items.as_slice(),
            one => one.map(std::slice::from_ref).unwrap_or_default(),
        };
        let text = |matches: &dyn Fn(&str) -> Fit| match value {
            None | Some(Value::Null) => Fit::No,
            Some(Value::String(text)) => matches(text),
            Some(_) => Fit::Maybe,
        };
        match self {
            Self::Eq(operand) => operand.equals(value, inputs),
            Self::In(Operand::List(operands)) => some(operands, &|operand| operand.equals(value, inputs)),
            Self::In(operand) => match operand.get(inputs) {
                Some(Value::Array(items)) => some(items, &|item| equal(value, item)),
                _ => Fit::Maybe,
            },
            Self::Order(comparison, operand) => {
                let order = || compare(&number(value?)?, &number(operand.get(inputs)?)?);
                order().map_or(Fit::Maybe, |order| fit(comparison.holds(order)))
            }
            Self::Glob(_, globs) => text(&|text| glob(globs, text)),
            Self::Matches(regex) => text(&|text| fit(regex.is_match(text))),
            Self::Holds(kinds) => fit(value.is_some_and(|value| kinds.iter().any(|kind| kind.is_in(value)))),
            Self::Exists(wanted) => fit(value.is_some_and(|value| !value.is_null()) == *wanted),
            Self::Not(tests) => match apply_all(tests, value, inputs) {
                Fit::Maybe => Fit::Maybe,
                inner => fit(inner == Fit::No),
            },
            Self::Any(tests) => some(items(), &|item| apply_all(tests, Some(item), inputs)),
            // An allow that holds for all of a list must not hold for want of one.
            Self::All(_) if value.is_none() => Fit::Maybe,
            Self::All(tests) => every(items(), &|item| apply_all(tests, Some(item), inputs)),
        }
    }
}

impl Operand {
    pub fn new(value: &Value) -> Self {
        let names_variable = |rest: &str| rest.starts_with(|c: char| c.is_alphabetic() || c == '_');
        match (value, value.as_str().and_then(|text| text.strip_prefix('$'))) {
            (_, Some(escaped)) if escaped.starts_with('$') => Self::Value(escaped.into()),
            (_, Some(name)) if names_variable(name) => Self::Variable(ArgumentPath::new(&format!("${name}"))),
            (Value::Array(items), _) => Self::List(items.iter().map(Self::new).collect()),
            _ => Self::Value(value.clone()),
        }
    }

    fn identify(&self, hasher: &mut Hasher) {
        match self {
            Self::Value(value) => _ = hasher.text("value").value(value),
            Self::Variable(path) => _ = hasher.text("variable").text(path.text()),
            Self::List(operands) => {
                hasher.text("list").number(operands.len() as u64);
                for operand in operands {
                    operand.identify(hasher);
                }
            }
        }
    }

    fn reads_facts(&self) -> bool {
        match self {
            Self::Value(_) => false,
            Self::Variable(path) => path.is_fact(),
            Self::List(operands) => operands.iter().any(Self::reads_facts),
        }
    }

    fn get<'a>(&'a self, inputs: Inputs<'a>) -> Option<&'a Value> {
        match self {
            Self::Value(value) => Some(value),
            Self::Variable(path) => path.get(inputs),
            Self::List(_) => None,
        }
    }

    fn equals(&self, value: Option<&Value>, inputs: Inputs<'_>) -> Fit {
        match (self, value) {
            (Self::List(operands), Some(Value::Array(items))) if operands.len() == items.len() => {
                let each = operands.iter().zip(items).map(|(operand, item)| operand.equals(Some(item), inputs));
                each.fold(Fit::Yes, Fit::min)
            }
            (Self::List(_), _) => Fit::No,
            _ => self.get(inputs).map_or(Fit::Maybe, |operand| equal(value, operand)),
        }
    }
}

fn every<T>(items: &[T], test: &dyn Fn(&T) -> Fit) -> Fit {
    items.iter().map(test).fold(Fit::Yes, Fit::min)
}

fn some<T>(items: &[T], test: &dyn Fn(&T) -> Fit) -> Fit {
    items.iter().map(test).fold(Fit::No, Fit::max)
}

/// The parts between slashes. An empty one becomes `/`, so that a leading or doubled slash has to match too.
fn parts(text: &str) -> impl Iterator<Item = &str> {
    text.split('/').map(|part| if part.is_empty() { "/" } else { part })
}

/// The text may be a path or not, so it is left open wherever that would change the answer.
fn glob(globs: &[Segments], text: &str) -> Fit {
    let covers = |subject: &[Segment]| globs.iter().any(|glob| glob.covers(subject, Rules::default()));
    if text.starts_with("//") || parts(text).any(|part| part == "..") {
        return Fit::Maybe;
    }
    let as_path: Vec<_> = parts(text).map(|part| Segment::Name(part.into())).collect();
    fit(covers(&as_path)).max(fit(covers(&[Segment::Name(text.into())])).min(Fit::Maybe))
}

fn equal(value: Option<&Value>, operand: &Value) -> Fit {
    match (value, operand) {
        (None, _) => Fit::No,
        // Two strings are compared as text: order 007 is not order 7.
        (Some(Value::String(a)), Value::String(b)) => fit(a == b),
        // A tool may well read "true" as true, or ["x"] as "x".
        (Some(Value::String(_) | Value::Number(_)), Value::Bool(_)) => Fit::Maybe,
        (Some(Value::Array(items)), one) if !one.is_array() => {
            some(items, &|item| equal(Some(item), one)).min(Fit::Maybe)
        }
        (Some(value), _) => match number(value).zip(number(operand)) {
            Some((a, b)) => fit(compare(&a, &b) == Some(Ordering::Equal)),
            None => fit(value == operand),
        },
    }
}

/// A number, or a string that holds one.
pub fn number(value: &Value) -> Option<Number> {
    match value {
        Value::Number(number) => Some(number.clone()),
        Value::String(text) => match text.trim().parse().ok().and_then(Number::from_i128) {
            Some(whole) => Some(whole),
            None => Number::from_f64(text.trim().parse().ok()?),
        },
        _ => None,
    }
}

fn compare(a: &Number, b: &Number) -> Option<Ordering> {
    match a.as_i128().zip(b.as_i128()) {
        Some((a, b)) => Some(a.cmp(&b)),
        None => a.as_f64()?.partial_cmp(&b.as_f64()?),
    }
}
