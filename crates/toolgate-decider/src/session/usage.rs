//! What a session has used of its limits and budgets.

use toolgate_protocol::{CounterStatus, ROOT};

use super::Session;
use crate::policy::counter::Counter;
use crate::render::counter;

impl Session {
    /// How the limits and budgets of its policy stand at a time. One that it cannot count is left out.
    pub(crate) fn usage(&self, at: Option<u64>) -> Vec<CounterStatus> {
        let mut later = self.clone();
        if let Some(at) = at {
            later.state.advance(at);
        }
        let limits = self.policy.limits.iter().map(|limit| (&limit.counter, counter::measure_of_limit(limit)));
        let budgets = self.policy.budgets.iter().map(|budget| (&budget.counter, counter::measure_of_budget(budget)));
        limits.chain(budgets).filter_map(|(counter, measure)| later.status_of_counter(counter, measure)).collect()
    }

    fn status_of_counter(&self, counter: &Counter, measure: String) -> Option<CounterStatus> {
        let mut status = CounterStatus::default();
        status.used = self.books().used(ROOT, counter).ok()?;
        status.id.clone_from(&counter.id);
        status.measure = measure;
        status.by = counter.by.as_ref().map(ToString::to_string);
        status.max = counter.max_in(&self.context.vars).ok();
        status.left = status.max.map(|max| max.minus(status.used));
        status.resets_at =
            counter.per.filter(|window| window.is_calendar()).map(|window| window.end_for(self.state.now));
        Some(status)
    }
}
