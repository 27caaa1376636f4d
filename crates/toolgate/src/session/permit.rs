//! Seeing a call through the gate: decide, ask, claim, and settle whatever happens.

use serde::Serialize;
use serde_json::Value;
use sha2::{Digest, Sha256};
use toolgate_protocol::{Call, CallResult, Decision, ErrorCode, Pending, ROOT, Receipt, Resolve, Verdict};

use super::{Session, decision, deny};
use crate::approver::nobody;
use crate::{Error, Result, system};

/// An edit can meet a new ask, and so can that one's. This ends an approver that never settles.
const MOST_ASKS: usize = 16;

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
        self.settle_with(result_of(outcome)).await
    }

    /// Reports a result in full, as with its `cost`. The `id` is filled in.
    ///
    /// # Errors
    /// As for [`Session::handle`].
    pub async fn settle_with(self, result: CallResult) -> Result<Receipt> {
        self.open.step(|open| open.close(result)).await.1
    }
}

impl Session {
    /// Decides a call, asks the approver if need be, and claims it. This is the first half of
    /// [`run_async`](Self::run_async), for frameworks whose hooks come before and after a tool.
    ///
    /// A call with an empty `id` gets a fresh one. If the future is dropped, the call is cancelled.
    ///
    /// # Errors
    /// The decision by which the call does not run. Its `result` is the text to give the model.
    pub async fn admit(&self, mut call: Call) -> Result<Permit, Box<Decision>> {
        if call.id.is_empty() {
            call.id = system::fresh_id();
        }
        call.claim = true;
        let open = OpenCall { session: self.clone(), call, stage: Stage::Closed };
        let (mut open, mut decision) = open.step(OpenCall::claim).await;
        for _ in 0..MOST_ASKS {
            if decision.decision != Verdict::Ask {
                break;
            }
            let request = open.pending(decision.clone());
            let answer = match &self.approver {
                Some(approver) => approver.ask(request).await,
                None => Some(nobody()),
            };
            let Some(answer) = answer else {
                open.stage = Stage::Closed;
                break;
            };
            let answer = Resolve { id: Some(open.call.id.clone()), request: decision.request, ..answer };
            (open, decision) = open.step(|open| open.resolve(answer)).await;
        }
        if decision.decision != Verdict::Allow {
            return Err(Box::new(decision));
        }
        open.stage = Stage::Running;
        Ok(Permit { open, decision })
    }
}

/// A call that the session may be waiting to hear the end of.
#[derive(Debug)]
struct OpenCall {
    session: Session,
    call: Call,
    stage: Stage,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Stage {
    /// Nothing is owed. After `already_started`, the call is somebody else's to settle.
    Closed,
    /// Pending or claimed, but the tool has not begun.
    Waiting,
    Running,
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

    fn claim(&mut self) -> Decision {
        let decision = self.session.decide(self.call.clone());
        self.note(decision)
    }

    fn resolve(&mut self, answer: Resolve) -> Decision {
        match self.session.send(answer).and_then(decision).map(|decision| self.note(decision)) {
            Ok(Decision { decision: Verdict::Allow, remember, args, .. }) => {
                Decision { remember, args, ..self.claim() }
            }
            Ok(decision) => decision,
            // Somebody else answered first, and the call itself finds out how.
            Err(error) if error.code() == ErrorCode::UnknownRequest => self.claim(),
            Err(error) => deny(error),
        }
    }

    fn note(&mut self, decision: Decision) -> Decision {
        if let Some(edited) = &decision.args {
            self.call.args = edited.clone();
        }
        self.stage = if decision.decision <= Verdict::Ask { Stage::Waiting } else { Stage::Closed };
        decision
    }

    fn pending(&self, ask: Decision) -> Pending {
        Pending {
            request: ask.request.clone().unwrap_or_default(),
            agent: self.session.agent.as_deref().unwrap_or(ROOT).into(),
            at: system::now(),
            call: Call { claim: false, ..self.call.clone() },
            ask,
        }
    }

    fn close(&mut self, result: CallResult) -> Result<Receipt> {
        self.stage = Stage::Closed;
        let unsettled = |error: &Error| tracing::error!(%error, id = self.call.id, "a call was not settled");
        self.session.report(CallResult { id: self.call.id.clone(), ..result }).inspect_err(unsettled)
    }
}

impl Drop for OpenCall {
    fn drop(&mut self) {
        if self.stage != Stage::Closed {
            let failed = self.stage == Stage::Running;
            let _ = self.close(CallResult { failed, cancelled: !failed, ..CallResult::default() });
        }
    }
}

/// Only a digest of the output is sent, so that no output is too large or too deep to settle its call.
pub fn result_of<T: Serialize, E>(outcome: &Result<T, E>) -> CallResult {
    let output = outcome.as_ref().ok().and_then(|output| serde_json::to_value(output).ok());
    let digest = output.map(|mut output| {
        output.sort_all_objects();
        format!("{:x}", Sha256::digest(output.to_string()))
    });
    CallResult { digest, failed: outcome.is_err(), ..CallResult::default() }
}
