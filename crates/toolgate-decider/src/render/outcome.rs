//! What has become of a request, in words.

use toolgate_protocol::{RequestOutcome, RequestState};

use crate::state::EndedRequest;
use crate::text::{join, quote};

pub fn outcome(ended: &EndedRequest) -> RequestOutcome {
    let mut outcome = RequestOutcome::default();
    outcome.request.clone_from(&ended.token);
    outcome.agent.clone_from(&ended.agent);
    outcome.id.clone_from(&ended.id);
    outcome.tool.clone_from(&ended.tool);
    outcome.state = ended.state;
    outcome.at = ended.at;
    outcome.by.clone_from(&ended.by);
    outcome.reason.clone_from(&ended.reason);
    outcome.edited = ended.is_edited;
    outcome.message = for_the_model(ended);
    outcome
}

pub fn for_the_model(ended: &EndedRequest) -> String {
    let approved = if ended.is_edited { "was approved with changed arguments" } else { "was approved" };
    let fate = match ended.state {
        RequestState::Approved => join(&[approved, ", and has not run yet"]),
        RequestState::Started => join(&[approved, ", and has begun to run"]),
        RequestState::Done => join(&[approved, ", and has run"]),
        RequestState::Failed => join(&[approved, ", and failed when it ran"]),
        RequestState::Refused => "was refused, and did not run".into(),
        RequestState::Expired => "was not approved in time, and did not run".into(),
        RequestState::Denied => "was denied when it was judged again, and did not run".into(),
        RequestState::Replaced => "now waits for another approval".into(),
        RequestState::Unneeded => "came to need none".into(),
        _ => "was cancelled, and did not run".into(),
    };
    let reason = ended.reason.as_ref().map(|reason| format!(" The reason given: {reason}")).unwrap_or_default();
    format!("The call `{}` to `{}`, which waited for approval, {fate}.{reason}", quote(&ended.id), quote(&ended.tool))
}

pub fn why_late(ended: &EndedRequest, now: u64) -> String {
    let by = ended.by.as_ref().map(|by| format!(" by `{by}`")).unwrap_or_default();
    let ago = ago(now.saturating_sub(ended.at));
    let fate = match ended.state {
        RequestState::Approved => format!("it was approved{by} {ago}, and its call has not run yet"),
        RequestState::Started => format!("it was approved{by} {ago}, and its call has begun to run"),
        RequestState::Done => format!("it was approved{by} {ago}, and its call has run"),
        RequestState::Failed => format!("it was approved{by} {ago}, and its call has failed"),
        RequestState::Refused => format!("it was refused{by} {ago}"),
        RequestState::Expired => format!("it expired {ago}"),
        RequestState::Denied => format!("its call was judged again {ago}, and denied"),
        RequestState::Replaced => format!("a new request took its place {ago}"),
        RequestState::Unneeded => format!("its call was judged again {ago}, and needed no approval"),
        _ => format!("its call was cancelled {ago}"),
    };
    format!("The request is no longer pending: {fate}.")
}

fn ago(millis: u64) -> String {
    match millis / 60_000 {
        0..2 => "just now".into(),
        minutes @ 2..120 => format!("{minutes} minutes ago"),
        minutes @ 120..2880 => format!("{} hours ago", minutes / 60),
        minutes => format!("{} days ago", minutes / 1440),
    }
}
