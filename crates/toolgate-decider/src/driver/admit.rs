//! Sees a call through the gate: decide, ask, claim, run, and settle whatever happens.

use toolgate_protocol::{
    Answer, Body, Call, CallResult, Code, Decision, Error, ErrorCode, Event, GiveBack, Question, Resolve, Step, Verdict,
};

use super::exchange::Exchange;
use super::host::HostReply;
use super::visit::{self, Looking, Visit};
use crate::render::{errors, messages};
use crate::session::edited;

/// An edit can meet a new ask, and so can that one's. This ends an approver that never settles.
const MAX_ASKS: usize = 16;
/// A host's timer may fire a moment early, and the session should see that the time is up.
const TIMER_MARGIN_MILLIS: u64 = 10;

/// When a call is claimed, so that it runs at most once.
#[derive(Clone, Copy, PartialEq)]
pub enum Claim {
    /// At once, and the host then runs it.
    ToRun,
    /// The same, but it runs only on an approver's word. Two hosts can both find an approval unused. By the
    /// time that the slower one claims, the call is over and its id names a new one, which a grant would allow.
    ToRunIfApproved,
    /// Only to use up an approval. A hook that two settings files both name sees every other call twice.
    OnlyApproval,
    /// The call is from a record, which holds its claim and its result if it had them.
    Never,
}

/// A call on its way through the gate.
struct GatedCall<'a> {
    exchange: &'a Exchange,
    claim: Claim,
    id: String,
    agent: Option<String>,
    /// The time of the host's latest event.
    at: Option<u64>,
    /// Only the links and matches that the host gave with the call. Those that were found are looked up afresh.
    given: Call,
    /// The call as it stands, once it has had to wait.
    call: Option<Call>,
    /// Nothing but an approval lets it run, not even a grant.
    needs_approval: bool,
    /// What approvers have done on the way, for the last decision to tell.
    is_edited: bool,
    remembered: Vec<String>,
}

/// Ends with the last decision on a call that the host does not run, and else with the receipt for its result.
pub async fn see_call_through(exchange: &Exchange, mut event: Event, claim: Claim) -> Result<Answer, Error> {
    let Body::Call(call) = &mut event.body else { return Err(errors::cannot_be_run()) };
    call.claim |= matches!(claim, Claim::ToRun | Claim::ToRunIfApproved);
    let mut gated = GatedCall {
        exchange,
        claim,
        id: call.id.clone(),
        agent: event.agent.clone(),
        at: event.at,
        given: Call { links: call.links.clone(), globs: call.globs.clone(), ..Call::default() },
        call: None,
        needs_approval: claim == Claim::ToRunIfApproved,
        is_edited: false,
        remembered: Vec::new(),
    };
    let claims_if_approved = claim == Claim::OnlyApproval && !call.claim;
    if claims_if_approved {
        gated.call = Some(call.clone());
    }

    let mut decision = match claim {
        Claim::ToRunIfApproved => Box::pin(gated.claim_if_open(event)).await?,
        _ => gated.decide(event).await?,
    };
    if claims_if_approved && decision.code == Code::Approved {
        decision = gated.claim_again().await?;
    }
    let mut asks = 0;
    while decision.decision == Verdict::Ask {
        asks += 1;
        if asks > MAX_ASKS {
            return gated.give_up(messages::never_settled()).await;
        }
        decision = match gated.ask(decision).await? {
            Answer::Decision(next) => next,
            cancelled => return Ok(cancelled),
        };
    }
    gated.add_what_approvers_did(&mut decision);
    gated.call = None;
    // The model hears that the call did not run, and may make it again. So nobody may approve or finish this one.
    if decision.code == Code::Halted && asks > 0 {
        return gated.give_up(decision).await;
    }
    if decision.decision != Verdict::Allow {
        return Ok(Answer::Decision(decision));
    }
    if gated.needs_approval && decision.code != Code::Approved {
        return gated.give_up(messages::approval_spent()).await;
    }
    match claim {
        Claim::OnlyApproval | Claim::Never => Ok(Answer::Decision(decision)),
        Claim::ToRun | Claim::ToRunIfApproved => gated.run(decision).await,
    }
}

fn decision_in(answer: Answer) -> Result<Decision, Error> {
    match answer {
        Answer::Decision(decision) => Ok(decision),
        Answer::Receipt(_) => Err(errors::cannot_be_run()),
    }
}

impl GatedCall<'_> {
    async fn send(&self, event: Event) -> Result<Answer, Error> {
        Box::pin(visit::send(self.exchange, event)).await
    }

    async fn decide(&self, event: Event) -> Result<Decision, Error> {
        decision_in(self.send(event).await?)
    }

    /// Sending a call that is over would make a new one of it, and ask somebody about that.
    async fn claim_if_open(&self, event: Event) -> Result<Decision, Error> {
        let mut visit = Visit::begin(self.exchange, &event).await?;
        let is_open = visit.look(Looking::AtOverdue, self.at, |session, _| session.has_answer_for(&event)).await?;
        let answer = if is_open { visit.send(event).await? } else { Ok(Answer::Decision(messages::approval_spent())) };
        visit.end().await?;
        decision_in(answer?)
    }

    fn event(&self, body: Body) -> Event {
        Event { body, agent: self.agent.clone(), at: self.at, key: None }
    }

    /// The call is judged once more, with its paths as they are now.
    async fn claim_again(&self) -> Result<Decision, Error> {
        let (links, globs) = (self.given.links.clone(), self.given.globs.clone());
        let call = Call { id: self.id.clone(), claim: true, links, globs, ..self.call.clone().unwrap_or_default() };
        self.decide(self.event(Body::Call(call))).await
    }

    /// Puts an ask to the approver. It gives the next decision, or a receipt if the host cancels the call.
    async fn ask(&mut self, mut ask: Decision) -> Result<Answer, Error> {
        let waiting = self.exchange.take_waiting().ok_or_else(errors::not_pending)?;
        self.call = Some(waiting.call);
        self.add_edit(&mut ask);
        let token = ask.request.clone();
        let wait = ask.expires_at.map(|deadline| deadline.saturating_sub(waiting.now) + TIMER_MARGIN_MILLIS);
        let question = Question::new(ask, waiting.since, wait);

        let HostReply { reply, event } = *self.exchange.host.perform(Step::Ask(question.into())).await;
        let mut resolve = match self.take_time(event) {
            Ok(Body::Resolve(resolve)) => resolve,
            Ok(Body::Result(result)) => return self.settle(result).await,
            Ok(_) => return self.fail(errors::wrong_reply()).await,
            Err(error) => return self.fail(error).await,
        };
        if reply.timed_out {
            resolve = Resolve { reason: Some(messages::NOBODY_ANSWERED.into()), ..Resolve::default() };
        }
        resolve.id = Some(self.id.clone());
        resolve.request = token;
        if let Some(mut call) = self.call.take() {
            if reply.fresh_facts {
                call.facts.clear();
            }
            if let Some(args) = reply.args {
                call.args = args;
            }
            self.call = Some(edited(call, &resolve));
        }
        self.answer(resolve).await.map(Answer::Decision)
    }

    async fn answer(&mut self, resolve: Resolve) -> Result<Decision, Error> {
        let is_plain_yes = resolve.approve && resolve.args.is_none();
        match self.decide(self.event(Body::Resolve(resolve))).await {
            Ok(decision) => {
                self.is_edited |= decision.args.is_some();
                if decision.decision != Verdict::Allow || self.claim == Claim::Never {
                    return Ok(decision);
                }
                self.remembered = decision.remember;
                self.claim_again().await
            }
            Err(error) if error.code != ErrorCode::UnknownRequest => self.fail(error).await,
            // Somebody else answered first. After a plain yes, the claim finds out what they said.
            // They may have run the call already, and their grant must not run it again.
            Err(_) if is_plain_yes && self.claim != Claim::Never => {
                self.needs_approval = true;
                self.claim_again().await
            }
            Err(error) => Ok(messages::answer_refused(&error)),
        }
    }

    async fn run(&mut self, allowed: Decision) -> Result<Answer, Error> {
        let event = self.exchange.host.perform(Step::Run(allowed.into())).await.event;
        match self.take_time(event) {
            Ok(Body::Result(result)) => self.settle(result).await,
            Ok(Body::GiveBack(_)) => self.send(self.event(Body::GiveBack(GiveBack::new(&self.id)))).await,
            faulty => {
                // The tool has had its chance, so the call must not stay open.
                self.settle(CallResult { failed: true, ..CallResult::default() }).await?;
                Err(faulty.err().unwrap_or_else(errors::wrong_reply))
            }
        }
    }

    async fn settle(&self, result: CallResult) -> Result<Answer, Error> {
        self.send(self.event(Body::Result(CallResult { id: self.id.clone(), ..result }))).await
    }

    /// Ends a call that will not run. Should even that fail, the call is only kept until newer ones push it out.
    async fn cancel(&self) {
        if self.claim != Claim::Never {
            _ = self.settle(CallResult { cancelled: true, ..CallResult::default() }).await;
        }
    }

    async fn give_up(&self, denial: Decision) -> Result<Answer, Error> {
        self.cancel().await;
        Ok(Answer::Decision(denial))
    }

    async fn fail<T>(&self, error: Error) -> Result<T, Error> {
        self.cancel().await;
        Err(error)
    }

    /// What the host's event says. Its time holds for the events that the driver makes of it.
    fn take_time(&mut self, event: Option<Result<Event, Error>>) -> Result<Body, Error> {
        let event = event.unwrap_or_else(|| Err(errors::wrong_reply()))?;
        self.at = event.at;
        Ok(event.body)
    }

    fn add_edit(&self, decision: &mut Decision) {
        if self.is_edited {
            decision.args = self.call.as_ref().map(|call| call.args.clone());
        }
    }

    fn add_what_approvers_did(&mut self, last: &mut Decision) {
        self.add_edit(last);
        if last.decision == Verdict::Allow && last.remember.is_empty() {
            last.remember = std::mem::take(&mut self.remembered);
        }
    }
}
