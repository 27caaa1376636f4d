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

    /// Adds a charge to a list, with the agent that keeps its meter. Entries that differ only in their cap share one.
    pub fn add_charge(self, charges: &mut Vec<(String, Charge)>, owner: &str, counter: &Counter, amount: Amount) {
        let Ok(meter) = counter.meter_in(self.vars) else { return };
        let keeper = keeper(owner, counter);
        if !charges.iter().any(|(agent, charge)| agent == keeper && charge.meter == meter) {
            charges.push((keeper.into(), Charge { meter, amount, window: counter.per, at: self.state.now }));
        }
    }
}

/// A shared meter is the same one whichever agent's policy names it.
fn keeper<'a>(owner: &'a str, counter: &Counter) -> &'a str {
    if counter.by.is_some() { ROOT } else { owner }
}
