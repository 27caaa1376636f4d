//! Calls that a framework has paused or queued, and whose answers come after the run that asked has ended.

use toolgate_protocol::{ALIAS_FACT, Answer, Body, Call, CallResult, Code, Decision, Error, ErrorCode, Event};
use toolgate_protocol::{Pending, ROOT, Receipt, Verdict};

use super::exchange::Exchange;
use super::reading::{self, View};
use super::visit;
use crate::render::{errors, messages};
use crate::session::Search;

/// Answers a paused call, if it is the very call that its request showed. The answer spends the request's
/// token, so neither a replayed nor a forged one runs anything.
pub async fn redeem(exchange: &Exchange, call_event: Event, answer: Event) -> Result<Decision, Error> {
    let (Body::Call(call), Body::Resolve(resolve)) = (&call_event.body, &answer.body) else {
        return Err(errors::cannot_be_run());
    };
    let token = resolve.request.as_deref().unwrap_or_default();
    let Some(shown) = find_pending(exchange, Search::Token(token), call_event.at).await?.pop() else {
        // It may have been answered through the session itself, and not have run yet.
        let decision = Box::pin(reading::explain(exchange, call_event)).await?.explanation.decision;
        let stands = if decision.code == Code::Approved { resolve.approve } else { decision.decision == Verdict::Deny };
        return Ok(if stands { decision } else { messages::approval_spent() });
    };
    let is_as_shown = shown.call.id == call.id && shown.call.tool == call.tool && shown.call.args == call.args;
    if !is_as_shown || !has_alias_of(&shown, call) {
        return Ok(messages::call_altered());
    }
    // Whoever answers through a framework has no role.
    if shown.ask.role.is_some() {
        return Ok(shown.ask);
    }
    match Box::pin(visit::send(exchange, Event { at: call_event.at, ..answer })).await {
        Ok(Answer::Decision(decision)) => Ok(decision),
        Ok(Answer::Receipt(_)) => Err(errors::cannot_be_run()),
        Err(error) if error.code == ErrorCode::UnknownRequest => Ok(messages::approval_spent()),
        Err(error) => Ok(messages::answer_refused(&error)),
    }
}

/// A model that is told that its call waits will often make it again, and it has to wait as one request.
/// This cancels a call that has just been judged if the same one was queued before it, and gives that one's ask.
///
/// Looking first would let two processes both find nothing. Looking afterwards, each sees the requests in the
/// one order that the session gave them, and all but the first withdraw.
pub async fn withdraw_repeat(exchange: &Exchange, event: Event) -> Result<Answer, Error> {
    let Body::Call(call) = &event.body else { return Err(errors::cannot_be_run()) };
    let alike = find_pending(exchange, Search::Like(call), event.at).await?;
    let is_queued = |pending: &Pending| pending.agent == ROOT && pending.ask.role.is_some();
    match alike.into_iter().find(|pending| is_queued(pending) && has_alias_of(pending, call)) {
        Some(first) if first.call.id != call.id => {
            let cancelled = CallResult { id: call.id.clone(), cancelled: true, ..CallResult::default() };
            // It may be over already.
            _ = Box::pin(visit::send(exchange, Event { at: event.at, ..cancelled.into() })).await;
            Ok(Answer::Decision(first.ask))
        }
        _ => Ok(Answer::Receipt(Receipt { ok: true, ..Receipt::default() })),
    }
}

async fn find_pending(exchange: &Exchange, search: Search<'_>, at: Option<u64>) -> Result<Vec<Pending>, Error> {
    let View { session, now, .. } = Box::pin(reading::read(exchange)).await?;
    Ok(session.borrow().find_pending(search, now.or(at)))
}

/// A request that was stored with no alias fits any.
fn has_alias_of(pending: &Pending, call: &Call) -> bool {
    pending.call.facts.get(ALIAS_FACT).is_none_or(|alias| Some(alias) == call.facts.get(ALIAS_FACT))
}
