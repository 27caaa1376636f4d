//! How the counter of a limit or a budget stands in a session.

use toolgate_protocol::json::Object;
use toolgate_protocol::{Amount, ROOT};

use crate::policy::counter::{Counter, Unkept};
use crate::state::{Charge, SessionState};

/// A session, as far as counters need it.
#[derive(Clone, Copy)]
pub struct Books<'a> {
    pub state: &'a SessionState,
    pub vars: &'a Object,
}

#[derive(Clone, Copy)]
pub struct Reading {
    pub used: Amount,
    pub max: Amount,
}

impl Books<'_> {
    /// `owner` is the agent whose policy has the counter.
    pub fn read<'c>(self, owner: &str, counter: &'c Counter) -> Result<Reading, Unkept<'c>> {
        let max = counter.max_in(self.vars)?;
        Ok(Reading { used: self.used(owner, counter)?, max })
    }

    pub fn used<'c>(self, owner: &str, counter: &'c Counter) -> Result<Amount, Unkept<'c>> {
        let meter = counter.meter_in(self.vars)?;
        self.state.used(keeper(owner, counter), &meter, counter.per).ok_or(Unkept::NoStore)
    }

    /// Adds a charge to a list, with the agent that keeps its meter. Entries with the same meter share one, and
    /// where they disagree on the amount, the largest counts.
    pub fn add_charge(self, charges: &mut Vec<(String, Charge)>, owner: &str, counter: &Counter, amount: Amount) {
        let Ok(meter) = counter.meter_in(self.vars) else { return };
        let keeper = keeper(owner, counter);
        match charges.iter_mut().find(|(agent, charge)| agent == keeper && charge.meter == meter) {
            Some((_, charge)) => charge.amount = charge.amount.max(amount),
            None => charges.push((keeper.into(), Charge { meter, amount, window: counter.per, at: self.state.now })),
        }
    }
}

/// A shared meter is the same one whichever agent's policy names it.
fn keeper<'a>(owner: &'a str, counter: &Counter) -> &'a str {
    if counter.by.is_some() { ROOT } else { owner }
}
