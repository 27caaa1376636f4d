//! Limits and budgets in words.

use toolgate_protocol::{Amount, Verdict};

use super::rule;
use crate::decide::LimitStanding;
use crate::policy::budgets::{Budget, Measure};
use crate::policy::counter::{Counter, Unkept};
use crate::policy::limits::Limit;

pub fn measure_of_limit(limit: &Limit) -> String {
    rule::measure(limit, &limit.exceptions()) + &sharing(&limit.counter)
}

pub fn measure_of_budget(Budget { measure, counter }: &Budget) -> String {
    let measure = if *measure == Measure::Cost { "cost" } else { "count of tokens" };
    let window = counter.per.map(|window| format!(" per {window}"));
    format!("{measure}{}{}", window.unwrap_or_default(), sharing(counter))
}

fn sharing(counter: &Counter) -> String {
    counter.by.as_ref().map(|by| format!(" for this {by}")).unwrap_or_default()
}

#[inline(never)]
pub fn past_limit(limit: &Limit, total: Amount, max: Amount) -> String {
    let advice = match (&limit.reason, limit.counter.per) {
        (Some(own), _) => own,
        (None, _) if limit.verdict == Verdict::Ask => "It needs approval.",
        (None, Some(window)) if !window.is_calendar() => "Wait before trying again.",
        (None, _) => "Tell the user.",
    };
    format!("This call would bring the {} to {total}, past the limit of {max}. {advice}", measure_of_limit(limit))
}

/// The first half of a sentence on why it cannot be told whether a call keeps to a limit.
#[inline(never)]
pub fn doubt(limit: &Limit, max: Amount, standing: LimitStanding) -> String {
    let measure = measure_of_limit(limit);
    if standing == LimitStanding::Uncountable {
        format!("The {measure} is limited to {max}, and this call gives no number to add")
    } else {
        format!("This call might take the {measure} past the limit of {max}")
    }
}

#[inline(never)]
pub fn past_budget(budget: &Budget, total: Amount, max: Amount, verdict: Verdict) -> String {
    let measure = measure_of_budget(budget);
    if verdict == Verdict::Stop {
        format!("The budget is spent: the {measure} is {total}, of {max}. Report what is done so far.")
    } else {
        format!("This call would bring the {measure} to {total}, past the budget of {max}. Tell the user.")
    }
}

#[inline(never)]
pub fn unkept(measure: &str, why: Unkept<'_>) -> String {
    let cause = match why {
        Unkept::NoSharer(by) => format!("the session's `vars` do not give `{by}` as a text or a number"),
        Unkept::NoCap(max) => format!("the session's `vars` do not give `{max}` as an amount"),
        Unkept::NoStore => "the session is not in a store that keeps shared counters".into(),
    };
    format!("The cap on the {measure} cannot be kept, since {cause}. Tell the user.")
}
