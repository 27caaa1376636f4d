//! Seeing a call through its asks, for a host that neither runs the tool nor can wait: a hook or a proxy.

use toolgate_protocol::{Call, CallResult, Decision, Event, Resolve, Task};

use super::drive::{Progress, read_answer};
use super::{Session, decision};
use crate::driver::Driver;
use crate::{Error, Result};

/// How far a call has come. Dropped at an ask, it leaves the request pending in its session.
#[doc(hidden)]
pub struct Admission {
    /// The latest decision.
    pub decision: Decision,
    id: String,
    session: Session,
    /// There is one for as long as the decision is an ask.
    driver: Option<Driver>,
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
        let (decision, driver) = match progress {
            Progress::Done(text) => (decision(read_answer(&text)?)?, None),
            Progress::Ask(driver, question) => (question.ask, Some(driver)),
            Progress::Run(..) => return Err(Error::unexpected_step()),
        };
        Ok(Self { decision, id, session, driver })
    }

    /// Goes on from an ask with an approver's answer.
    pub fn answer(self, answer: Resolve) -> Result<Self> {
        let driver = self.driver.ok_or_else(Error::unexpected_step)?;
        let progress = self.session.reply(driver, answer.into(), None)?;
        Self::new(self.session, self.id, progress)
    }

    /// Ends a call that was asked about, and will not run.
    pub fn cancel(self) -> Result<()> {
        let driver = self.driver.ok_or_else(Error::unexpected_step)?;
        let cancelled = CallResult { id: self.id, cancelled: true, ..CallResult::default() };
        if let Progress::Done(text) = self.session.reply(driver, cancelled.into(), None)? {
            read_answer(&text)?;
        }
        Ok(())
    }
}
