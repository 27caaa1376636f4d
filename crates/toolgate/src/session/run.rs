//! Tools behind the gate. The async forms need no particular runtime.

use std::pin::Pin;
use std::sync::Arc;

use futures_lite::future::block_on;
use serde::Serialize;
use serde_json::Value;
use toolgate_protocol::json::Object;
use toolgate_protocol::{ALIAS_FACT, Call, Decision, Event, Pending, Receipt, Task};
use tracing::Instrument;

use super::inspection::Inspector;
use super::permit::{name_if_unnamed, result_of};
use super::{Backing, Session, deny};
use crate::{Error, system, telemetry};

/// What became of a call.
#[derive(Debug)]
#[non_exhaustive]
pub struct Outcome<T, E> {
    /// The last decision about it. Give the model its `warning`, and its `result` if the tool did not run.
    pub decision: Decision,
    /// What the tool returned, if it ran.
    pub result: Option<Result<T, E>>,
    /// Text to give the model straight after the result, when it owes an explanation.
    pub reminder: Option<String>,
}

/// Why a wrapped tool gave no output.
#[derive(Debug, thiserror::Error)]
pub enum CallError<E> {
    /// The tool did not run. This displays as the text to give the model. On `stop`, end the agent.
    #[error("{}", .0.result.as_ref().unwrap_or(&.0.reason))]
    Denied(Box<Decision>),
    /// The tool ran, and failed.
    #[error(transparent)]
    Failed(E),
}

pub type Wrapped<T, E> = Pin<Box<dyn Future<Output = Result<T, CallError<E>>> + Send>>;

impl<T, E> Outcome<T, E> {
    /// The tool's output, or why there is none.
    ///
    /// # Errors
    /// If the tool did not run, or failed.
    pub fn into_result(self) -> Result<T, CallError<E>> {
        self.result.ok_or(CallError::Denied(self.decision.into()))?.map_err(CallError::Failed)
    }
}

impl Session {
    /// Puts a tool behind the gate: each call of the returned function is a [`run`](Self::run).
    pub fn wrap<F, T, E>(&self, name: &str, tool: F) -> impl Fn(Value) -> Result<T, CallError<E>> + use<F, T, E>
    where
        F: Fn(Value) -> Result<T, E>,
        T: Serialize,
    {
        let (session, name) = (self.clone(), name.to_owned());
        move |args| session.run(call(&name, args)?, &tool).into_result()
    }

    /// Puts an async tool behind the gate: each call of the returned function is a
    /// [`run_async`](Self::run_async), whose future can be spawned.
    pub fn wrap_async<F, Running, T, E>(
        &self,
        name: &str,
        tool: F,
    ) -> impl Fn(Value) -> Wrapped<T, E> + Clone + use<F, Running, T, E>
    where
        F: Fn(Value) -> Running + Send + Sync + 'static,
        Running: Future<Output = Result<T, E>> + Send,
        T: Serialize + Send + 'static,
        E: Send + 'static,
    {
        let shared = Arc::new((self.clone(), name.to_owned(), tool));
        move |args| {
            let shared = Arc::clone(&shared);
            Box::pin(async move {
                let (session, name, tool) = &*shared;
                let call = call::<E>(name, args)?;
                session.run_async(call, tool).await.into_result()
            })
        }
    }

    /// Decides a call, asks the approver if need be, claims it, runs the tool with the arguments that
    /// were allowed, and reports the result. A tool that panics is reported as failed.
    ///
    /// A call with an empty `id` gets a fresh one. This blocks while the approver decides.
    pub fn run<T: Serialize, E>(&self, call: Call, tool: impl FnOnce(Value) -> Result<T, E>) -> Outcome<T, E> {
        block_on(self.run_async(call, |args| async { tool(args) }))
    }

    /// [`run`](Self::run), for async hosts. If the future is dropped the call is settled there and then:
    /// as cancelled if the tool had not begun, and otherwise as failed.
    pub async fn run_async<T: Serialize, E, Running: Future<Output = Result<T, E>>>(
        &self,
        call: Call,
        tool: impl FnOnce(Value) -> Running,
    ) -> Outcome<T, E> {
        self.see_through(call, Task::Run, None, tool, |_| false).await
    }

    /// Runs a call that was approved and has not run, as a store lists it after a crash. It is judged once more, and
    /// runs only on that approval, so of several workers that try at once one runs it. The `facts` take the place of those
    /// that it was approved on, and nobody is asked about anything new.
    pub fn finish<T: Serialize, E>(
        &self,
        approved: Pending,
        facts: Object,
        tool: impl FnOnce(Value) -> Result<T, E>,
    ) -> Outcome<T, E> {
        block_on(self.finish_async(approved, facts, |args| async { tool(args) }))
    }

    /// [`finish`](Self::finish), for async hosts.
    pub async fn finish_async<T: Serialize, E, Running: Future<Output = Result<T, E>>>(
        &self,
        approved: Pending,
        facts: Object,
        tool: impl FnOnce(Value) -> Running,
    ) -> Outcome<T, E> {
        let Pending { agent, mut call, .. } = approved;
        call.facts.retain(|name, _| name == ALIAS_FACT);
        call.facts.extend(facts);
        let session = Self { approver: None, ..self.for_agent(agent) };
        session.see_through(call, Task::RunIfApproved, None, tool, |_| false).await
    }

    pub(super) async fn see_through<T: Serialize, E, Running: Future<Output = Result<T, E>>>(
        &self,
        mut call: Call,
        task: Task,
        inspector: Option<&dyn Inspector>,
        tool: impl FnOnce(Value) -> Running,
        did_nothing: impl FnOnce(&E) -> bool,
    ) -> Outcome<T, E> {
        name_if_unnamed(&mut call);
        let span = telemetry::span_of_call(&call, self.agent.as_deref(), self.id().as_deref());
        let run = async {
            let permit = match self.admit_for(call, task, inspector).await {
                Ok(permit) => permit,
                Err(decision) => {
                    return Outcome { decision: *decision, result: None, reminder: None };
                }
            };
            let decision = permit.decision().clone();
            let result = tool(permit.args()).await;
            // The tool has run, so its output is handed over even if the gate cannot be told.
            let receipt = if result.as_ref().err().is_some_and(did_nothing) {
                permit.give_back().await
            } else {
                let (ended, output) = result_of(&result);
                permit.settle_with_output(ended, output).await
            };
            let receipt = receipt.unwrap_or_default();
            Outcome { decision, result: Some(result), reminder: receipt.reminder }
        };
        let outcome = run.instrument(span.clone()).await;
        telemetry::note_decision(&span, &outcome.decision);
        if matches!(outcome.result, Some(Err(_))) {
            telemetry::note_failure(&span, std::any::type_name::<E>());
        }
        outcome
    }

    /// [`decide`](Self::decide), without blocking on a store.
    pub async fn decide_async(&self, event: impl Into<Event>) -> Decision {
        let event = event.into();
        self.unblock(|session| session.decide(event)).await
    }

    /// [`report`](Self::report), without blocking on a store.
    ///
    /// # Errors
    /// As for [`handle`](Self::handle).
    pub async fn report_async(&self, event: impl Into<Event>) -> crate::Result<Receipt> {
        let event = event.into();
        self.unblock(|session| session.report(event)).await
    }

    /// A session in memory answers in microseconds. A stored one does I/O, which goes to another thread.
    pub(super) async fn unblock<T: Send + 'static>(&self, work: impl FnOnce(&Self) -> T + Send + 'static) -> T {
        if matches!(*self.backing, Backing::InMemory(_)) {
            return work(self);
        }
        let session = self.clone();
        system::unblock(move || work(&session)).await
    }
}

pub fn call<E>(tool: &str, args: Value) -> Result<Call, CallError<E>> {
    let Value::Object(args) = args else {
        let error = Error::bad_argument("A tool's arguments must be a JSON object.");
        return Err(CallError::Denied(deny(error).into()));
    };
    Ok(Call::new("", tool, args))
}
