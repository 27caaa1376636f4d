//! `limits`, and the polls that are meant to repeat.

use toolgate_protocol::{Duration, Verdict};
use toolgate_shell::Programs;

use super::counter::{Counter, CounterKeys};
use super::document::{LimitDoc, PollDoc, Then};
use super::selectors;
use super::window::Window;
use crate::digest::Hasher;
use crate::pattern::{ArgumentPath, Selector};
use crate::sort::sort_by;
use crate::source::{Fault, or_note};

/// An entry of `limits`.
#[derive(Debug)]
pub struct Limit {
    pub selectors: Vec<Selector>,
    pub sum: Option<ArgumentPath>,
    pub counter: Counter,
    pub verdict: Verdict,
    pub reason: Option<String>,
}

/// An entry of `polling`.
#[derive(Debug)]
pub struct Poll {
    pub selector: Selector,
    pub duration: Duration,
}

impl Limit {
    pub fn compile(doc: &LimitDoc, programs: &Programs, faults: &mut Vec<Fault>) -> Self {
        let selectors = selectors::compile(&doc.patterns, &doc.unless.0, &doc.when, programs, faults);
        let sum = doc.sum.as_ref().and_then(|path| or_note(ArgumentPath::parse(path), faults));
        let keys = CounterKeys { id: doc.id.as_ref(), by: doc.by.as_ref(), per: doc.per, max: &doc.max };
        let mut counter = Counter::compile(&keys, &mut measure(&selectors, sum.as_ref(), doc.per), faults);
        // One policy may count calls under an id, and another add up money.
        if counter.id.is_some() && sum.is_some() {
            counter.meter = Hasher::default().text("sum").text(&counter.meter).finish().medium_hex();
        }
        Self {
            counter,
            selectors,
            sum,
            verdict: if doc.then == Some(Then::Ask) { Verdict::Ask } else { Verdict::Deny },
            reason: doc.reason.clone(),
        }
    }

    /// The patterns of its `unless`, in order.
    pub fn exceptions(&self) -> Vec<&str> {
        exceptions(&self.selectors)
    }

    /// Whether the two have one id, and would add different things to its count.
    pub fn clashes_with(&self, other: &Self) -> bool {
        let digest = |limit: &Self| measure(&limit.selectors, limit.sum.as_ref(), None).finish();
        let (ours, theirs) = (&self.counter, &other.counter);
        ours.id.is_some() && ours.id == theirs.id && ours.per == theirs.per && digest(self) != digest(other)
    }
}

fn exceptions(selectors: &[Selector]) -> Vec<&str> {
    let patterns = selectors.first().map_or(&[][..], |selector| &selector.unless);
    let mut texts: Vec<_> = patterns.iter().map(|pattern| pattern.text.as_str()).collect();
    sort_by(&mut texts, Ord::cmp);
    texts
}

/// What a limit measures. Stored meters are named by this, so what goes into it never changes.
fn measure(selectors: &[Selector], sum: Option<&ArgumentPath>, per: Option<Window>) -> Hasher {
    let millis = if let Some(Window::Sliding(length)) = per { length.millis() } else { 0 };
    let mut hasher = Hasher::default();
    hasher.optional(sum.map(ArgumentPath::text)).number(millis).number(selectors.len() as u64);
    for selector in selectors {
        selector.identify(&mut hasher);
    }
    for exception in exceptions(selectors) {
        hasher.text(exception);
    }
    hasher
}

impl Poll {
    /// A poll for each pattern.
    pub fn compile(doc: &PollDoc, programs: &Programs, faults: &mut Vec<Fault>) -> Vec<Self> {
        let selectors = selectors::compile(&doc.patterns, &[], &doc.when, programs, faults);
        selectors.into_iter().map(|selector| Self { selector, duration: doc.duration }).collect()
    }
}
