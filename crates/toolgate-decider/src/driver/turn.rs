//! The beginning of the root's turn, in a framework that pauses a call to ask the person who is chatting.

use toolgate_protocol::{Answer, Body, Drive, Error, Event, Pending, ROOT, Resolve, TurnBegun};

use super::exchange::Exchange;
use super::visit::{Looking, Visit};
use crate::render::errors;

/// A request with no role is over once its call has a result, or the person has talked past it. One with a role
/// waits on, whatever the conversation does.
pub async fn begin(exchange: &Exchange, event: Event, drive: &Drive) -> Result<TurnBegun, Error> {
    let mut visit = Visit::begin(exchange, &event).await?;
    let waiting = visit.look(Looking::AtAll, event.at, |session, at| session.status(Some(at)).pending).await?;
    let is_left_behind = |pending: &&Pending| {
        pending.agent == ROOT
            && pending.ask.role.is_none()
            && (drive.from_user || drive.answered.contains(&pending.call.id))
    };
    let refusal = |pending: &Pending| Resolve { request: Some(pending.request.clone()), ..Resolve::default() }.into();
    let mut first: Vec<Event> = waiting.iter().filter(is_left_behind).map(refusal).collect();
    if drive.from_user {
        first.push(Body::User.into());
    }
    visit.send_each(first, event.at).await?;

    let answer = visit.send(event).await?;
    visit.end().await?;
    let Answer::Decision(turn) = answer? else { return Err(errors::is_no_turn()) };
    Ok(TurnBegun::new(turn, waiting.iter().any(|pending| pending.ask.role.is_some())))
}
