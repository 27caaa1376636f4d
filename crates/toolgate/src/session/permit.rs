//! The two steps of a call that the driver leaves to others: asking the approver, and running the tool.

use std::{fmt, mem};

use serde::Serialize;
use serde_json::Value;
use toolgate_protocol::json::RawJson;
use toolgate_protocol::{
    Call, CallResult, Decision, Event, GiveBack, Pending, Question, ROOT, Receipt, Resolve, Resume, Task,
};

use super::drive::{Progress, read_answer};
use super::inspection::{Inspector, inspected};
use super::{Session, decision, deny, log_decision, receipt};
use crate::approver::{Consulted, consult};
use crate::driver::Driver;
use crate::instance::raw;
use crate::{Error, Result, system};

/// The right to run one call, once. Dropped unsettled, it reports that the call failed.
#[derive(Debug)]
#[must_use = "dropping a permit reports that the call failed"]
pub struct Permit {
    open: OpenCall,
    decision: Decision,
}

impl Permit {
    /// The arguments to run the tool with. An approver may have edited them.
    pub fn args(&self) -> Value {
        self.open.call.args.clone().into()
    }

    /// The decision that allowed the call. Its `warning` is for the model.
    pub fn decision(&self) -> &Decision {
        &self.decision
    }

    /// Reports how the call ended. The receipt's `reminder` is for the model.
    ///
    /// # Errors
    /// As for [`Session::handle`].
    pub async fn settle<T: Serialize, E>(self, outcome: &Result<T, E>) -> Result<Receipt> {
        let (result, output) = result_of(outcome);
        self.settle_with_output(result, output).await
    }

    /// Reports a result in full, as with its `cost`. The `id` is filled in.
    ///
    /// # Errors
    /// As for [`Session::handle`].
    pub async fn settle_with(self, result: CallResult) -> Result<Receipt> {
        self.settle_with_output(result, None).await
    }

    /// Reports that the call failed before it did anything. It gets back what it took of limits and budgets.
    ///
    /// # Errors
    /// As for [`Session::handle`].
    pub async fn give_back(self) -> Result<Receipt> {
        self.open.step(|open| open.end(GiveBack::new(&open.call.id).into(), None)).await.1
    }

    pub(super) async fn settle_with_output(self, result: CallResult, output: Option<RawJson>) -> Result<Receipt> {
        self.open.step(|open| open.close(result, output)).await.1
    }
}

impl Session {
    /// Decides a call, asks the approver if need be, and claims it. This is the first half of
    /// [`run_async`](Self::run_async), for frameworks whose hooks come before and after a tool.
    ///
    /// An approver who has not answered when the request expires is dropped. A call with an empty `id` gets a fresh
    /// one. If the future is dropped, the call is cancelled.
    ///
    /// # Errors
    /// The decision by which the call does not run. Its `result` is the text to give the model.
    pub async fn admit(&self, mut call: Call) -> Result<Permit, Box<Decision>> {
        name_if_unnamed(&mut call);
        self.admit_for(call, Task::Run, None).await
    }

    pub(super) async fn admit_for(
        &self,
        call: Call,
        task: Task,
        inspector: Option<&dyn Inspector>,
    ) -> Result<Permit, Box<Decision>> {
        let open = OpenCall { session: self.clone(), call, task, request: None, stage: Stage::Closed };
        let (mut open, mut next) = open.step(OpenCall::begin).await;
        loop {
            let (request, wait) = match next {
                Turn::Ask(request, wait) => (request, wait),
                Turn::Run(decision) => return Ok(Permit { open, decision }),
                Turn::NotRun(decision) => return Err(decision.into()),
            };
            let ask = request.ask.clone();
            let mut reply = Resume::default();
            let answer = match (consult(self.approver.as_deref(), *request, wait).await, inspector) {
                (Consulted::Answered(answer), Some(inspector)) if answer.approve => {
                    reply.fresh_facts = true;
                    inspected(*answer, &open.call.args, inspector).await
                }
                (Consulted::Answered(answer), _) => *answer,
                (Consulted::TimedOut, _) => {
                    reply.timed_out = true;
                    Resolve::default()
                }
                (Consulted::LeftPending, _) => {
                    open.stage = Stage::Closed;
                    return Err(ask.into());
                }
            };
            (open, next) = open.step(|open| open.resolve(answer, reply)).await;
        }
    }
}

pub fn name_if_unnamed(call: &mut Call) {
    if call.id.is_empty() {
        call.id = system::fresh_id();
    }
}

/// Whose turn it is with a call.
enum Turn {
    /// With the milliseconds for which the request stays pending.
    Ask(Box<Pending>, Option<u64>),
    Run(Decision),
    NotRun(Decision),
}

/// A call that the session may be waiting to hear the end of.
struct OpenCall {
    session: Session,
    call: Call,
    task: Task,
    /// The token of the latest ask.
    request: Option<String>,
    stage: Stage,
}

enum Stage {
    /// Nothing is owed.
    Closed,
    Asking(Driver),
    Running(Driver),
}

impl OpenCall {
    /// The call goes along with the work, so that if the future is dropped meanwhile, the call is
    /// settled after that work and not before it.
    async fn step<T: Send + 'static>(mut self, work: impl FnOnce(&mut Self) -> T + Send + 'static) -> (Self, T) {
        let session = self.session.clone();
        let work = move |_: &Session| {
            let done = work(&mut self);
            (self, done)
        };
        session.unblock(work).await
    }

    fn begin(&mut self) -> Turn {
        let task = self.session.task(self.task, &mut Event::from(self.call.clone()));
        let progress = task.and_then(|task| self.session.drive(task));
        self.follow(progress)
    }

    fn resolve(&mut self, answer: Resolve, reply: Resume) -> Turn {
        let Stage::Asking(driver) = mem::replace(&mut self.stage, Stage::Closed) else {
            return Turn::NotRun(deny(Error::unexpected_step()));
        };
        if driver.is_lost() {
            return self.resolve_after_trap(answer);
        }
        let progress = self.session.reply_with(driver, answer.into(), reply);
        if progress.is_err() {
            // The driver is gone, and nobody will answer its request again.
            _ = self.session.report(CallResult { id: self.call.id.clone(), cancelled: true, ..CallResult::default() });
        }
        self.follow(progress)
    }

    /// A trap takes the driver, but not a stored session. The answer goes by itself, and a new driver finds it.
    fn resolve_after_trap(&mut self, answer: Resolve) -> Turn {
        let answer = Resolve { id: Some(self.call.id.clone()), request: self.request.take(), ..answer };
        match self.session.send(answer).and_then(decision) {
            Ok(decision) => {
                self.note(&decision);
                self.begin()
            }
            Err(error) => Turn::NotRun(deny(error)),
        }
    }

    fn follow(&mut self, progress: Result<Progress>) -> Turn {
        match progress {
            Ok(Progress::Ask(driver, question)) => {
                self.stage = Stage::Asking(driver);
                self.request.clone_from(&question.ask.request);
                self.note(&question.ask);
                let wait = question.wait;
                Turn::Ask(self.pending(*question).into(), wait)
            }
            Ok(Progress::Run(driver, allowed)) => {
                self.stage = Stage::Running(driver);
                self.note(&allowed);
                Turn::Run(*allowed)
            }
            Ok(Progress::Done(text)) => {
                let last = read_answer(&text).and_then(decision).unwrap_or_else(deny);
                self.note(&last);
                Turn::NotRun(last)
            }
            Err(error) => Turn::NotRun(deny(error)),
        }
    }

    fn note(&mut self, decision: &Decision) {
        log_decision(self.session.agent.as_deref(), Some(&self.call.tool), decision);
        if let Some(edited) = &decision.args {
            self.call.args.clone_from(edited);
        }
    }

    fn pending(&self, Question { ask, at, .. }: Question) -> Pending {
        Pending {
            request: ask.request.clone().unwrap_or_default(),
            agent: self.session.agent.as_deref().unwrap_or(ROOT).into(),
            at,
            call: Call { claim: false, ..self.call.clone() },
            ask,
        }
    }

    fn close(&mut self, result: CallResult, output: Option<RawJson>) -> Result<Receipt> {
        self.end(CallResult { id: self.call.id.clone(), ..result }.into(), output)
    }

    fn end(&mut self, ending: Event, output: Option<RawJson>) -> Result<Receipt> {
        let settled = match mem::replace(&mut self.stage, Stage::Closed) {
            Stage::Asking(driver) | Stage::Running(driver) if !driver.is_lost() => self.settle(driver, ending, output),
            // A trap takes the driver, but not a stored session.
            _ => self.session.send_ending(ending, output),
        };
        settled.inspect_err(|error| tracing::error!(%error, id = self.call.id, "a call was not settled"))
    }

    fn settle(&self, driver: Driver, ending: Event, output: Option<RawJson>) -> Result<Receipt> {
        match self.session.reply(driver, ending, output)? {
            Progress::Done(text) => receipt(read_answer(&text)?),
            Progress::Ask(..) | Progress::Run(..) => Err(Error::unexpected_step()),
        }
    }
}

impl Drop for OpenCall {
    fn drop(&mut self) {
        let result = match self.stage {
            Stage::Closed => return,
            Stage::Asking(_) => CallResult { cancelled: true, ..CallResult::default() },
            Stage::Running(_) => CallResult { failed: true, ..CallResult::default() },
        };
        _ = self.close(result, None);
    }
}

impl fmt::Debug for OpenCall {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("OpenCall").field("session", &self.session).field("call", &self.call).finish_non_exhaustive()
    }
}

/// How a tool ended, and its output. One that JSON cannot hold is left out.
pub fn result_of<T: Serialize, E>(outcome: &Result<T, E>) -> (CallResult, Option<RawJson>) {
    match outcome {
        Ok(output) => (CallResult::default(), raw(output).ok()),
        Err(_) => (CallResult { failed: true, ..CallResult::default() }, None),
    }
}
