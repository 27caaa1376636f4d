//! `budgets`: caps on cost and tokens that sessions may share, and that no approver lifts.

use super::counter::{Counter, CounterKeys};
use super::document::BudgetDoc;
use crate::digest::Hasher;
use crate::source::{At, Fault};

/// One cap of an entry of `budgets`, which may have one for each measure.
#[derive(Debug)]
pub struct Budget {
    pub measure: Measure,
    pub counter: Counter,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Measure {
    Cost,
    Tokens,
}

impl Measure {
    /// Its key. Meters are named by this.
    pub fn key(self) -> &'static str {
        match self {
            Self::Cost => "cost",
            Self::Tokens => "tokens",
        }
    }
}

impl Budget {
    pub fn compile(At { value: doc, span }: &At<BudgetDoc>, faults: &mut Vec<Fault>) -> Vec<Self> {
        let mut budgets = Vec::new();
        for (measure, max) in [(Measure::Cost, &doc.cost), (Measure::Tokens, &doc.tokens)] {
            let Some(max) = max else { continue };
            let keys = CounterKeys { id: doc.id.as_ref(), by: doc.by.as_ref(), per: doc.per, max };
            let window = doc.per.map(|window| window.to_string());
            let mut counter = Counter::compile(&keys, Hasher::default().optional(window.as_deref()), faults);
            // One id may stand for both measures.
            counter.meter = Hasher::default().text(measure.key()).text(&counter.meter).finish().medium_hex();
            budgets.push(Self { measure, counter });
        }
        if budgets.is_empty() {
            faults.push(Fault::new(*span, "this budget has no cap").hint("Give it `cost`, `tokens` or both."));
        }
        budgets
    }
}
