//! Tells a conversation what has become of its queued calls.

use toolgate_protocol::wording::{NEWS, QUEUED_MARK};
use toolgate_protocol::{ROOT, RequestOutcome, RequestState, Untold};

/// The states after which there is nothing more to tell.
const FINAL: [RequestState; 6] = [
    RequestState::Done,
    RequestState::Failed,
    RequestState::Refused,
    RequestState::Expired,
    RequestState::Denied,
    RequestState::Cancelled,
];

/// A message with the outcomes that the history lacks, if it lacks any.
pub fn message(untold: &Untold) -> Option<String> {
    let is_told = |request: &str, state| untold.marks.contains(&told_mark(request, state));
    let is_open = |request: &str| {
        let was_queued = untold.marks.contains(&QUEUED_MARK.replace("{request}", request));
        was_queued && !FINAL.into_iter().any(|state| is_told(request, state))
    };

    let mut lines = vec![NEWS.to_owned()];
    // The calls whose next request has taken the place of one that was queued.
    let mut replaced: Vec<&str> = Vec::new();
    for outcome in untold.outcomes.iter().filter(|outcome| outcome.agent == ROOT) {
        let is_successor = replaced.contains(&outcome.id.as_str());
        replaced.retain(|id| *id != outcome.id);
        if !is_successor && !is_open(&outcome.request) {
            continue;
        }
        if outcome.state == RequestState::Replaced {
            replaced.push(&outcome.id);
        }
        if !is_told(&outcome.request, outcome.state) {
            lines.push(line_of(outcome, untold));
        }
    }
    (lines.len() > 1).then(|| lines.join("\n"))
}

fn line_of(outcome: &RequestOutcome, untold: &Untold) -> String {
    let RequestOutcome { request, id, tool, state, message, .. } = outcome;
    let mark = told_mark(request, *state);
    match (state, untold.outputs.get(request)) {
        (RequestState::Denied, _) if untold.for_client => {
            format!("{mark} The call `{id}` to `{tool}`, which waited for approval, was denied, and did not run.")
        }
        (RequestState::Done | RequestState::Failed, Some(output)) => {
            format!("{mark} {message} The tool's output, as JSON: {output}")
        }
        _ => format!("{mark} {message}"),
    }
}

fn told_mark(request: &str, state: RequestState) -> String {
    let name = serde_json::to_value(state).unwrap_or_default();
    format!("({request}: {})", name.as_str().unwrap_or_default())
}
