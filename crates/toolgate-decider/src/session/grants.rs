//! The `grant` and `revoke` events.

use toolgate_protocol::{Error, NewGrant, Receipt, Remember, Revoke};

use super::Session;
use crate::pattern::Pattern;
use crate::render::errors;

const MAX_RULE_BYTES: usize = 64 << 10;

impl Session {
    pub(super) fn grant(&mut self, grant: &NewGrant) -> Result<Receipt, Error> {
        if grant.rule.len() > MAX_RULE_BYTES {
            return Err(errors::large_grant(MAX_RULE_BYTES));
        }
        self.add_grant(&grant.rule, grant.remember.unwrap_or(Remember::Session))?;
        Ok(Receipt::default())
    }

    pub(super) fn add_grant(&mut self, rule: &str, length: Remember) -> Result<(), Error> {
        let pattern = Pattern::from_text(rule, &self.policy.programs).map_err(|fault| errors::bad_grant(&fault))?;
        let now = self.state.clock();
        self.state.grants.add(pattern, length, now);
        Ok(())
    }

    pub(super) fn revoke(&mut self, Revoke { rule }: &Revoke) -> Result<Receipt, Error> {
        match self.state.grants.remove(rule.trim()) {
            Some(_) => Ok(Receipt::default()),
            None => Err(errors::unknown_grant(rule)),
        }
    }
}
