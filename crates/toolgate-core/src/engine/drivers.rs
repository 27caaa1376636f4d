//! The requests `drive`, `resume` and `leave`.

use hashbrown::HashMap;
use toolgate_decider::driver::{Driver, Home, Outcome, Progress, StoreHome};
use toolgate_decider::fleet::CompiledPolicies;
use toolgate_protocol::{Drive, DriverId, Error, ErrorCode, NextStep, Reply, Resume};

use super::Engine;
use super::handles::unknown;
use super::requests::reply_of;

/// The drivers that wait for their hosts.
#[derive(Default)]
pub struct Drivers {
    waiting: HashMap<DriverId, Driver>,
    last: DriverId,
    /// The policies that they have read from stores.
    compiled: CompiledPolicies,
}

impl Engine {
    pub(super) fn drive(&mut self, mut drive: Box<Drive>) -> Result<Reply, Error> {
        let malformed = |cause| Error::new(ErrorCode::BadArgument, format!("Bad request: `drive` needs {cause}."));
        let home = match (drive.session, drive.policy) {
            (Some(session), None) => Home::Module(self.handles.session(session)?.clone()),
            (None, Some(policy)) => Home::Store(StoreHome {
                policy: self.handles.policy(policy)?.clone(),
                keeps_policy: drive.keeps_policy,
                compiled: self.drivers.compiled.clone(),
            }),
            _ => return Err(malformed("either a `session` or a `policy`")),
        };
        let event = match (drive.event.take(), drive.text.take()) {
            (None, None) => None,
            (Some(json), None) => Some(json.get().parse()?),
            (None, Some(text)) => {
                self.memory.admit_input(text.as_bytes())?;
                Some(text.parse()?)
            }
            _ => return Err(malformed("either an `event` or its `text`")),
        };
        self.drivers.last += 1;
        self.drivers.reply_to(self.drivers.last, Driver::start(home, drive, event))
    }

    /// A reply that there is no room for leaves the driver waiting, for the host to leave it.
    #[inline(never)]
    pub(super) fn resume(&mut self, mut reply: Resume) -> Result<Reply, Error> {
        let bodies = reply.requests.iter().map(|(_, body)| body);
        for stored in bodies.chain(&reply.snapshot).chain(reply.records.iter().flatten()) {
            self.memory.admit_input(stored.as_bytes())?;
        }
        let id = reply.driver;
        let driver = self.drivers.take(id)?;
        let event = reply.event.take().map(|json| json.get().parse());
        self.drivers.reply_to(id, driver.resume(reply, event))
    }
}

impl Drivers {
    pub fn take(&mut self, id: DriverId) -> Result<Driver, Error> {
        self.waiting.remove(&id).ok_or_else(|| unknown("driver"))
    }

    fn reply_to(&mut self, id: DriverId, progress: Progress) -> Result<Reply, Error> {
        match progress {
            Progress::Waiting(step, driver) => {
                self.waiting.insert(id, driver);
                Ok(Reply::Step(NextStep::new(id, step)))
            }
            Progress::Done(outcome) => Ok(match outcome? {
                Outcome::Answer(answer) => reply_of(answer),
                Outcome::Other(reply) => *reply,
            }),
        }
    }
}
