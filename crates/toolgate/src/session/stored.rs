//! A session whose state lives in a store. The module keeps nothing of it between events.

use std::sync::Arc;

use toolgate_protocol::{Request, Transaction};

use crate::store::Store;
use crate::{Error, Policy, Result};

pub struct Stored {
    pub store: Arc<dyn Store>,
    pub id: String,
}

impl Stored {
    pub fn snapshot(&self) -> Result<String> {
        let session = self.store.session(&self.id).map_err(Error::Store)?;
        session.map(|session| session.snapshot).ok_or_else(|| self.unknown())
    }

    /// The answer is given only once the store has committed.
    pub fn exchange(&self, policy: &Policy, event: &str) -> Result<String> {
        let mut answer = Err(self.unknown());
        let mut step = |snapshot: Option<String>, at| {
            let event = event.into();
            let done = policy.request(|policy| Request::Transact { policy, snapshot, event, at });
            let commit;
            (answer, commit) = match done {
                Ok(Transaction { answer, commit }) => (Ok(answer), commit),
                Err(error) => (Err(error), None),
            };
            commit
        };
        self.store.transact(&self.id, &mut step).map_err(Error::Store)?;
        answer
    }

    fn unknown(&self) -> Error {
        Error::Store(format!("it has no session {:?}", self.id).into())
    }
}
