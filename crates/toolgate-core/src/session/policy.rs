//! Which policy a session runs under: the host's, or one that a `policy` event put in its place.

use std::rc::Rc;

use toolgate_protocol::{Error, PolicySource, ROOT, Receipt, Replacement};

use super::{Session, bad_event};
use crate::Policy;

impl Session {
    pub(super) fn replace_policy(&mut self, replacement: Replacement) -> Result<Receipt, Error> {
        let source = match (replacement.text, replacement.source) {
            (Some(text), None) => PolicySource::from_text(text),
            (None, Some(source)) => source,
            _ => return Err(bad_event("a `policy` event needs either `text` or `source`")),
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
    pub(super) fn replacement_notice(&self) -> Option<String> {
        self.state.replacement.as_ref()?;
        let notice = match self.replacement_in_force() {
            Some(_) => "The session runs under the policy that a `policy` event put in place of this one.",
            None => "The policy has changed since a `policy` event replaced it, so that replacement no longer holds.",
        };
        Some(notice.into())
    }

    /// Goes on under a policy that may not be the one that the state grew under.
    pub(super) fn adopt(&mut self, policy: Rc<Policy>) -> Result<(), Error> {
        let root = self.state.agents.get_mut(ROOT)?;
        root.marks.adopt(&policy);
        root.meters.adopt(&policy);
        self.state.grants.compile(&policy.programs);
        self.policy = policy;
        Ok(())
    }
}
