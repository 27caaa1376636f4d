//! A session whose state lives in a store. The module keeps nothing of it between events.

use std::sync::Arc;

use toolgate_protocol::{Change, Commit, FLEET_RECORD, Resume, Step};

use crate::driver::{Driver, Next};
use crate::store::{LockedSession, Store};
use crate::{Error, Result};

pub struct Stored {
    pub store: Arc<dyn Store>,
    pub id: String,
    /// It goes on under the policy that it last ran under, and the one that it was opened with only stands in.
    pub keeps_policy: bool,
}

/// A driver, while its session is locked in the store.
struct Transaction<'a> {
    driver: &'a mut Driver,
    stage: Stage,
}

enum Stage {
    /// The store has not given the session yet.
    Opening,
    /// The store has been given what to write, if anything.
    Ending,
    /// The driver has failed.
    Over(Result<Next>),
}

impl Stored {
    pub fn snapshot(&self) -> Result<String> {
        let session = self.store.session(&self.id).map_err(Error::Store)?;
        session.map(|session| session.snapshot).ok_or_else(|| self.unknown())
    }

    /// Takes the driver's step `read`.
    pub fn read(&self, driver: &mut Driver) -> Result<Next> {
        let mut found = Resume::default();
        found.snapshot = Some(self.snapshot()?);
        if let Some(store) = self.store.in_parts() {
            found.in_parts = true;
            found.fleet = store.records(&[FLEET_RECORD.into()]).map_err(Error::Store)?.pop().flatten();
        }
        driver.resume(found)
    }

    /// Takes the driver's step `records`, where it holds no lock.
    pub fn read_records(&self, driver: &mut Driver, names: &[String]) -> Result<Next> {
        let mut found = Resume::default();
        if let Some(store) = self.store.in_parts() {
            found.in_parts = true;
            found.records = store.records(names).map_err(Error::Store)?;
        }
        driver.resume(found)
    }

    /// Takes the driver's steps from `open` until the lock ends. It goes on only once the store has committed.
    pub fn transact(&self, driver: &mut Driver) -> Result<Next> {
        let mut transaction = Transaction { driver, stage: Stage::Opening };
        let committed = match self.store.in_parts() {
            Some(store) => store.transact_in_parts(&self.id, &mut |session| transaction.decide_in_parts(session)),
            None => self.store.transact(&self.id, &mut |snapshot, now| transaction.decide_whole(snapshot, now)),
        };
        committed.map_err(Error::Store)?;
        match transaction.stage {
            Stage::Opening => Err(self.unknown()),
            Stage::Ending => driver.resume(Resume::default()),
            Stage::Over(next) => next,
        }
    }

    fn unknown(&self) -> Error {
        Error::Store(format!("it has no session {:?}", self.id).into())
    }
}

impl Transaction<'_> {
    fn decide_whole(&mut self, snapshot: Option<String>, now: Option<u64>) -> Option<Commit> {
        let mut opened = Resume::default();
        opened.snapshot = snapshot;
        opened.now = now;
        let next = match self.stage {
            Stage::Opening => self.driver.resume(opened),
            // A store that takes no lock calls again when another has written first.
            Stage::Ending => self.begin_again(opened),
            Stage::Over(_) => return None,
        };
        self.stage = Stage::Ending;
        match next {
            Ok(Next::Step(Step::Commit(commit))) => return Some(*commit),
            Ok(Next::Step(Step::Release {})) => {}
            failed => self.stage = Stage::Over(failed),
        }
        None
    }

    fn begin_again(&mut self, opened: Resume) -> Result<Next> {
        let mut conflict = Resume::default();
        conflict.conflict = true;
        self.driver.resume(conflict)?;
        self.driver.resume(opened)
    }

    fn decide_in_parts(&mut self, session: LockedSession<'_>) -> Option<Change> {
        self.stage = Stage::Ending;
        match self.bring_parts(session) {
            Ok(Next::Step(Step::Save(change))) => return Some(*change),
            Ok(Next::Step(Step::Release {})) => {}
            failed => self.stage = Stage::Over(failed),
        }
        None
    }

    fn bring_parts(&mut self, session: LockedSession<'_>) -> Result<Next> {
        let mut opened = Resume::default();
        opened.snapshot = session.head;
        opened.now = session.now;
        opened.in_parts = true;
        opened.fleet = session.fleet;
        let mut next = self.driver.resume(opened)?;
        loop {
            let mut found = Resume::default();
            match &next {
                Next::Step(Step::Requests(wanted)) => {
                    found.requests = session.reader.requests(wanted).map_err(Error::Store)?
                }
                Next::Step(Step::Records(wanted)) => {
                    found.records = session.reader.records(wanted).map_err(Error::Store)?
                }
                _ => return Ok(next),
            }
            next = self.driver.resume(found)?;
        }
    }
}
