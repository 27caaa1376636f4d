//! Which policy a session runs under: the host's, or one that a `policy` event put in its place.

use std::rc::Rc;

use toolgate_protocol::{Error, PolicySource, ROOT, Receipt, Replacement};

use super::Session;
use crate::policy::Policy;
use crate::render::{errors, messages};

impl Session {
    #[inline(never)]
    pub(super) fn replace_policy(&mut self, replacement: Replacement) -> Result<Receipt, Error> {
        let source = match (replacement.text, replacement.source) {
            (Some(text), None) => PolicySource::from_text(text),
            (None, Some(source)) => source,
            _ => return Err(errors::text_or_source()),
        };
        self.adopt(Rc::new(Policy::load(&source)?))?;
        self.state.replacement = Some(source);
        self.state.replaced = Some(self.opened_with.authored_digest());
        Ok(Receipt::default())
    }

    /// A replacement stands in for one policy, so a deploy of another takes effect. It is kept all
    /// the same, for the processes that a rolling deploy has not reached.
    pub(super) fn replacement_in_force(&self) -> Option<&PolicySource> {
        let replacement = self.state.replacement.as_ref()?;
        (self.state.replaced == Some(self.opened_with.authored_digest())).then_some(replacement)
    }

    /// What a host that resumes the session should know, if it may not be under the policy that it expects.
    pub(super) fn replacement_notice(&self) -> Option<&'static str> {
        match (&self.state.replacement, self.replacement_in_force()) {
            (None, _) => None,
            (Some(_), Some(_)) => Some(messages::REPLACEMENT_HOLDS),
            (Some(_), None) => Some(messages::REPLACEMENT_LAPSED),
        }
    }

    /// Goes on under a policy that may not be the one that the state grew under.
    pub(super) fn adopt(&mut self, policy: Rc<Policy>) -> Result<(), Error> {
        let root = self.agent_mut(ROOT)?;
        root.marks.adopt(&policy);
        root.meters.adopt(&policy);
        self.state.grants.compile(&policy.programs);
        self.policy = policy;
        self.outdate_analyses();
        self.migrate();
        Ok(())
    }
}
