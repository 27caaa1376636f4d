//! One call from its arrival to its result, as a state machine with no I/O.
//!
//! A host starts a [`Driver`] with an event, and answers each [`Step`] that it is given until it is done.
//! The driver is written as `async` functions so that it reads from top to bottom, but there is no runtime
//! and no waiting: each `await` hands one step to the host, and `resume` goes on from there.

mod admit;
mod context;
mod counters;
mod disk;
mod exchange;
mod globs;
mod host;
mod lookup;
mod paused;
mod reading;
mod records;
mod scripts;
mod survey;
mod transaction;
mod turn;
mod visit;
mod worktrees;

use std::cell::RefCell;
use std::pin::Pin;
use std::rc::Rc;
use std::task::{Context, Poll, Waker};

use toolgate_protocol::{Answer, Body, Drive, Error, Event, Reply, Resume, Step, Task};

use self::admit::Claim;
use self::exchange::Exchange;
use self::host::{Host, HostReply};
pub use self::records::StoreHome;
use crate::render::errors;
use crate::session::{Session, digest_of_output};

/// Where a session's state is.
pub enum Home {
    Module(Rc<RefCell<Session>>),
    /// The host brings it from a store for each event.
    Store(StoreHome),
}

/// What a task ends with.
#[allow(clippy::large_enum_variant, reason = "the large one is the usual one, and a box would cost each decision")]
pub enum Outcome {
    Answer(Answer),
    Other(Box<Reply>),
}

#[allow(clippy::large_enum_variant, reason = "the large one is the usual one, and a box would cost each decision")]
pub enum Progress {
    /// The host has to take this step, and then resume the driver.
    Waiting(Step, Driver),
    Done(Result<Outcome, Error>),
}

/// A task that waits for its host.
pub struct Driver {
    work: Pin<Box<dyn Future<Output = Result<Outcome, Error>>>>,
    host: Rc<Host>,
}

impl Driver {
    /// Begins the task that `drive` names.
    pub fn start(home: Home, mut drive: Box<Drive>, mut event: Option<Event>) -> Progress {
        let before = match drive.before.iter().map(|event| event.get().parse()).collect() {
            Ok(before) => before,
            Err(error) => return Progress::Done(Err(error)),
        };
        if let Some(event) = &mut event {
            event.at = event.at.or(drive.at);
            attach_output(event, drive.output.take().as_ref().map(|output| output.get()));
        }
        let host = Rc::new(Host::default());
        let exchange = Exchange::new(home, &drive, before, host.clone());
        Self { work: Box::pin(perform(exchange, drive, event)), host }.advance()
    }

    /// Goes on with the host's reply to the last step. `event` is the one that the reply holds, if any.
    pub fn resume(self, mut reply: Resume, mut event: Option<Result<Event, Error>>) -> Progress {
        if let Some(Ok(event)) = &mut event {
            attach_output(event, reply.output.take().as_ref().map(|output| output.get()));
        }
        self.host.deliver(HostReply { reply, event });
        self.advance()
    }

    fn advance(mut self) -> Progress {
        match self.work.as_mut().poll(&mut Context::from_waker(Waker::noop())) {
            Poll::Ready(outcome) => Progress::Done(outcome),
            Poll::Pending => match self.host.take_step() {
                Some(step) => Progress::Waiting(step, self),
                None => Progress::Done(Err(errors::unknown_request())),
            },
        }
    }
}

async fn perform(exchange: Exchange, drive: Box<Drive>, event: Option<Event>) -> Result<Outcome, Error> {
    let claim = match drive.task {
        Task::Send | Task::Handle => {
            let mut event = event.ok_or_else(errors::needs_event)?;
            if let (Body::Start(context), Some(machine)) = (&mut event.body, &drive.machine) {
                Box::pin(context::complete(context, machine, &exchange)).await;
            }
            return visit::send(&exchange, event).await.map(Outcome::Answer);
        }
        Task::Run => Claim::ToRun,
        Task::RunIfApproved => Claim::ToRunIfApproved,
        Task::Admit => Claim::OnlyApproval,
        Task::Replay => Claim::Never,
        _ => return Box::pin(perform_rarer(&exchange, &drive, event)).await,
    };
    let event = event.ok_or_else(errors::needs_event)?;
    Box::pin(admit::see_call_through(&exchange, event, claim)).await.map(Outcome::Answer)
}

async fn perform_rarer(exchange: &Exchange, drive: &Drive, event: Option<Event>) -> Result<Outcome, Error> {
    let reply = match (drive.task, event) {
        (Task::Join, _) => return reading::join(exchange).await.map(Outcome::Answer),
        (Task::Status, _) => {
            let view = reading::read(exchange).await?;
            Reply::Status(view.session.borrow().status(drive.at.or(view.now)))
        }
        (Task::Usage, event) => Reply::Usage(reading::usage(exchange, event, drive.at).await?),
        (Task::Outcomes, _) => Reply::Outcomes(reading::read(exchange).await?.session.borrow().outcomes()),
        (_, None) => return Err(errors::needs_event()),
        (Task::Explain, Some(event)) => Reply::FullExplanation(reading::explain(exchange, event).await?.into()),
        (Task::ReadsFacts, Some(event)) => {
            Reply::Flag(reading::read(exchange).await?.session.borrow().reads_facts(&event)?)
        }
        (Task::BeginTurn, Some(event)) => Reply::TurnBegun(turn::begin(exchange, event, drive).await?.into()),
        (Task::WithdrawRepeat, Some(event)) => {
            return paused::withdraw_repeat(exchange, event).await.map(Outcome::Answer);
        }
        (Task::Redeem, Some(event)) => {
            let answer = drive.answer.as_ref().ok_or_else(errors::wrong_reply)?.get().parse()?;
            Reply::Decision(paused::redeem(exchange, event, answer).await?)
        }
        _ => return Err(errors::unknown_request()),
    };
    Ok(Outcome::Other(reply.into()))
}

/// Only an output's digest is kept, so it comes beside its `result`, where no limit on events applies.
fn attach_output(event: &mut Event, output: Option<&str>) {
    if let (Body::Result(result), Some(output)) = (&mut event.body, output) {
        result.digest.get_or_insert_with(|| digest_of_output(output).to_string());
    }
}
