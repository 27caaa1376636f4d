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
            // Were a pruned session to begin again unasked, it would have lost its context and its counts.
            if snapshot.is_none() && !is_start(event) {
                return None;
            }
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

fn is_start(event: &str) -> bool {
    matches!(event.parse(), Ok(crate::Event { body: crate::Body::Start(_), .. }))
}
