//! Takes a driver's steps for a session, as far as they go without a person or a tool.

use toolgate_protocol::json::RawJson;
use toolgate_protocol::{Answer, Decision, Drive, Event, News, Question, Resume, Step, Task};

use super::{Backing, Session};
use crate::driver::{Driver, Next};
use crate::instance::raw;
use crate::{Error, Result, system};

/// Where a driver has got to.
pub enum Progress {
    Ask(Driver, Box<Question>),
    Run(Driver, Box<Decision>),
    /// The text that its task ends in.
    Done(String),
}

impl Session {
    /// A task for this event, at this time, and from this agent unless it names one.
    pub(super) fn task(&self, task: Task, event: &mut Event) -> Result<Drive> {
        if event.agent.is_none() {
            event.agent.clone_from(&self.agent);
        }
        if let Backing::InMemory(session) = &*self.backing
            && task != Task::Explain
        {
            session.use_clock();
        }
        let mut drive = Drive::default();
        drive.task = task;
        drive.disk = Some(system::SYSTEM);
        drive.at = Some(system::now());
        drive.event = Some(raw(event)?);
        Ok(drive)
    }

    pub(super) fn drive(&self, mut drive: Drive) -> Result<Progress> {
        drive.listens = !self.listeners.is_empty();
        match &*self.backing {
            Backing::InMemory(session) => {
                drive.session = Some(session.state.handle);
                drive.logs = session.has_log();
                self.take_steps(|| Driver::start(session.state.instance.clone(), drive))
            }
            Backing::Stored(session) => {
                drive.keeps_policy = session.keeps_policy;
                let policy = self.policy.compiled()?;
                drive.policy = Some(policy.handle);
                self.take_steps(|| Driver::start(policy.instance.clone(), drive))
            }
        }
    }

    /// Drives a task that neither asks nor runs, and gives the text that it ends in.
    pub(super) fn drive_to_end(&self, drive: Drive) -> Result<String> {
        match self.drive(drive)? {
            Progress::Done(text) => Ok(text),
            Progress::Ask(..) | Progress::Run(..) => Err(Error::unexpected_step()),
        }
    }

    /// Replies to `ask` or `run` with an event, and with the tool's output if it has run.
    pub(super) fn reply(&self, driver: Driver, event: Event, output: Option<RawJson>) -> Result<Progress> {
        let mut reply = Resume::default();
        reply.output = output;
        self.reply_with(driver, event, reply)
    }

    /// The same, where the rest of the reply is given.
    pub(super) fn reply_with(&self, mut driver: Driver, mut event: Event, mut reply: Resume) -> Result<Progress> {
        event.at = Some(system::now());
        reply.event = Some(raw(&event)?);
        self.take_steps(|| driver.resume(reply).map(|next| (driver, next)))
    }

    /// Listeners hear only once nothing is held, since they may use the session themselves.
    fn take_steps(&self, first: impl FnOnce() -> Result<(Driver, Next)>) -> Result<Progress> {
        let mut news = Vec::new();
        let progress = self.take_steps_and_gather(first, &mut news);
        self.listeners.tell(&news);
        progress
    }

    fn take_steps_and_gather(
        &self,
        first: impl FnOnce() -> Result<(Driver, Next)>,
        news: &mut Vec<News>,
    ) -> Result<Progress> {
        // The log is held while the module decides, so that its lines are in the chain's order.
        let mut log = match &*self.backing {
            Backing::InMemory(session) => session.lock_log(),
            Backing::Stored(_) => None,
        };
        let (mut driver, mut next) = first()?;
        loop {
            next = match (next, &*self.backing, &mut log) {
                (Next::Done(text), ..) => return Ok(Progress::Done(text)),
                (Next::Step(Step::Ask(question)), ..) => return Ok(Progress::Ask(driver, question)),
                (Next::Step(Step::Run(decision)), ..) => return Ok(Progress::Run(driver, decision)),
                (Next::Step(Step::Read {}), Backing::Stored(session), _) => session.read(&mut driver)?,
                (Next::Step(Step::Open {}), Backing::Stored(session), _) => session.transact(&mut driver)?,
                (Next::Step(Step::Records(wanted)), Backing::Stored(session), _) => {
                    session.read_records(&mut driver, &wanted.names)?
                }
                (Next::Step(Step::Tell(more)), ..) => {
                    news.extend(more);
                    driver.resume(Resume::default())?
                }
                (Next::Step(Step::Log(line)), _, Some(log)) => {
                    log.append(line)?;
                    driver.resume(Resume::default())?
                }
                _ => return Err(Error::unexpected_step()),
            };
        }
    }
}

pub fn read_answer(text: &str) -> Result<Answer> {
    Answer::from_json(text).map_err(Error::of_event)
}
