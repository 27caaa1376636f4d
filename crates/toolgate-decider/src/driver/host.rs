//! The driver's end of its conversation with a host.

use std::cell::Cell;
use std::future::poll_fn;
use std::task::Poll;

use toolgate_protocol::{Error, Event, Resume, Step, WantedRecords};

use crate::render::errors;

/// Holds one step on its way out, or one reply on its way in.
#[derive(Default)]
pub struct Host {
    step: Cell<Option<Box<Step>>>,
    reply: Cell<Option<Box<HostReply>>>,
}

pub struct HostReply {
    pub reply: Resume,
    /// The event in the reply, as it was read.
    pub event: Option<Result<Event, Error>>,
}

impl Host {
    /// Has the host take a step, and gives its reply.
    pub fn perform(&self, step: Step) -> impl Future<Output = Box<HostReply>> {
        self.step.set(Some(step.into()));
        poll_fn(|_| self.reply.take().map_or(Poll::Pending, Poll::Ready))
    }

    /// A reply with too few values must not pass for counters that are empty.
    pub async fn read_records(&self, wanted: WantedRecords) -> Result<Vec<Option<String>>, Error> {
        let count = wanted.names.len();
        let values = self.perform(Step::Records(wanted)).await.reply.records;
        if values.len() != count {
            return Err(errors::no_shared_records());
        }
        Ok(values)
    }

    pub async fn read_record(&self, name: &str) -> Result<Option<String>, Error> {
        Ok(self.read_records(wanting(name)).await?.pop().flatten())
    }

    pub fn take_step(&self) -> Option<Step> {
        self.step.take().map(|step| *step)
    }

    pub fn deliver(&self, reply: HostReply) {
        self.reply.set(Some(reply.into()));
    }
}

pub fn wanting(name: &str) -> WantedRecords {
    let mut wanted = WantedRecords::default();
    wanted.names.push(name.into());
    wanted
}
