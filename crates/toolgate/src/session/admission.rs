//! Seeing a call through its asks, for a host that neither runs the tool nor can wait: a hook or a proxy.

use toolgate_protocol::{Call, CallResult, Decision, Event, Resolve, Task};

use super::drive::{Progress, read_answer};
use super::{Session, decision};
use crate::driver::Driver;
use crate::{Error, Result};

/// How far a call has come.
#[doc(hidden)]
pub enum Admission {
    /// It needs no approver, or none any more.
    Decided(Decision),
    /// It waits for one.
    Asking(OpenAsk),
}

/// An ask that may be answered. Dropped, it stays pending in its session.
#[doc(hidden)]
pub struct OpenAsk {
    /// The ask.
    pub ask: Decision,
    id: String,
    session: Session,
    driver: Driver,
}

impl Session {
    /// Decides a call that will run if it is allowed. An approval is used up, so that it passes once.
    #[doc(hidden)]
    pub fn begin_admission(&self, call: Call) -> Result<Admission> {
        let id = call.id.clone();
        let progress = self.drive(self.task(Task::Admit, &mut Event::from(call))?)?;
        Admission::new(self.clone(), id, progress)
    }
}

impl Admission {
    fn new(session: Session, id: String, progress: Progress) -> Result<Self> {
        match progress {
            Progress::Done(text) => Ok(Self::Decided(decision(read_answer(&text)?)?)),
            Progress::Ask(driver, question) => Ok(Self::Asking(OpenAsk { ask: question.ask, id, session, driver })),
            Progress::Run(..) => Err(Error::unexpected_step()),
        }
    }

    /// The decision so far. An ask stays pending.
    pub fn into_decision(self) -> Decision {
        match self {
            Self::Decided(decision) | Self::Asking(OpenAsk { ask: decision, .. }) => decision,
        }
    }
}

impl OpenAsk {
    /// Goes on with an approver's answer.
    pub fn answer(self, answer: Resolve) -> Result<Admission> {
        let progress = self.session.reply(self.driver, answer.into(), None)?;
        Admission::new(self.session, self.id, progress)
    }

    /// Ends the call, which will not run.
    pub fn cancel(self) -> Result<()> {
        let cancelled = CallResult { id: self.id, cancelled: true, ..CallResult::default() };
        if let Progress::Done(text) = self.session.reply(self.driver, cancelled.into(), None)? {
            read_answer(&text)?;
        }
        Ok(())
    }
}
