//! Why an event, a query or a snapshot is turned down.

use std::fmt::Display;

use toolgate_protocol::json::Object;
use toolgate_protocol::{Error, ErrorCode};

use super::outcome;
use crate::json::json;
use crate::source::Fault;
use crate::state::EndedRequest;
use crate::text::quote;

fn bad_event(cause: &str) -> Error {
    Error::new(ErrorCode::BadEvent, format!("Bad event: {cause}."))
}

pub fn unknown_event() -> Error {
    bad_event("this release does not know the event")
}

pub fn empty_name(field: &str) -> Error {
    bad_event(&format!("`{field}` is empty"))
}

pub fn long_name(field: &str, max_bytes: usize) -> Error {
    bad_event(&format!("`{field}` is longer than {max_bytes} bytes"))
}

pub fn only_for_root() -> Error {
    bad_event("only the root agent takes `start`, `user`, `policy`, `shadow` and `vars`")
}

pub fn bad_grant(fault: &Fault) -> Error {
    bad_event(&fault.message)
}

pub fn text_or_source() -> Error {
    bad_event("a `policy` event needs either `text` or `source`")
}

pub fn resolve_of_nothing() -> Error {
    bad_event("a `resolve` needs the call's `id`, its `request`, or both")
}

pub fn no_spent_budget() -> Error {
    bad_event("this request met no spent budget; send a `budget` event to set one")
}

pub fn names_no_paths() -> Error {
    bad_event("only a `call` or a `resolve` names paths")
}

pub fn has_no_facts() -> Error {
    bad_event("only a `call` has facts")
}

pub fn has_no_context() -> Error {
    bad_event("only a `start` has a context")
}

pub fn is_no_turn() -> Error {
    bad_event("the task `begin_turn` takes a `turn`")
}

pub fn cannot_be_explained() -> Error {
    bad_event("only a `call` can be explained")
}

pub fn cannot_be_run() -> Error {
    bad_event("only a `call` can be admitted or run")
}

pub fn wrong_reply() -> Error {
    bad_event("the step `ask` takes a `resolve` or a `result`, and the step `run` a `result` or a `give_back`")
}

pub fn unknown_agent(id: &str) -> Error {
    Error::new(ErrorCode::UnknownAgent, format!("No agent called `{}` is running. A `spawn` starts one.", quote(id)))
}

pub fn root_has_exited() -> Error {
    Error::new(ErrorCode::UnknownAgent, "The root agent has exited. Send `user` or `start` to go on.")
}

pub fn duplicate_agent(id: &str) -> Error {
    Error::new(ErrorCode::DuplicateAgent, format!("An agent called `{}` is already running.", quote(id)))
}

pub fn unknown_call(id: &str) -> Error {
    let message = format!("No call `{}` is open: it was never made, or already has its result.", quote(id));
    Error::new(ErrorCode::UnknownCall, message)
}

pub fn not_pending() -> Error {
    let message = "No such request is pending: it has been answered, cancelled or replaced, or was never made.";
    Error::new(ErrorCode::UnknownRequest, message)
}

pub fn answered_late(ended: &EndedRequest, now: u64) -> Error {
    Error::new(ErrorCode::UnknownRequest, outcome::why_late(ended, now))
}

pub fn not_expired() -> Error {
    bad_event("the request's time is not up")
}

pub fn role_required(role: &str) -> Error {
    let message = format!("Only an approver with the role `{}` can approve this. It is still pending.", quote(role));
    Error::new(ErrorCode::RoleRequired, message)
}

pub fn unknown_grant(rule: &str) -> Error {
    Error::new(ErrorCode::UnknownGrant, format!("`{}` is not among the grants.", quote(rule)))
}

pub fn key_reused(key: &str) -> Error {
    Error::new(ErrorCode::KeyReused, format!("The key `{}` was used for another event.", quote(key)))
}

pub fn large_grant(max_bytes: usize) -> Error {
    Error::new(ErrorCode::TooLarge, format!("A granted rule can be at most {} KiB.", max_bytes >> 10))
}

pub fn large_profile(max_bytes: usize) -> Error {
    Error::new(ErrorCode::TooLarge, format!("A sub-agent's profile can be at most {} KiB.", max_bytes >> 10))
}

pub fn too_many_checkouts(max: usize) -> Error {
    Error::new(ErrorCode::TooLarge, format!("A session can have at most {max} further folders."))
}

pub fn unnamed_tool() -> Error {
    Error::new(ErrorCode::Validation, "The tool's name is empty.")
}

pub fn negative(field: &str) -> Error {
    Error::new(ErrorCode::BadArgument, format!("`{field}` cannot be negative."))
}

/// The protocol's enums may grow, so each match on one has a last arm.
pub fn unknown_request() -> Error {
    Error::new(ErrorCode::BadArgument, "This release does not know the request.")
}

pub fn session_not_begun() -> Error {
    Error::new(ErrorCode::UnknownHandle, "The store has no such session. Send `start` first.")
}

pub fn needs_event() -> Error {
    Error::new(ErrorCode::BadArgument, "Bad request: `drive` needs either an `event` or its `text`.")
}

pub fn no_shared_records() -> Error {
    Error::new(ErrorCode::Store, "The store keeps no shared counters or policies. The built-in stores do.")
}

pub fn corrupt_record(name: &str, cause: &dyn Display) -> Error {
    Error::new(
        ErrorCode::Store,
        format!("The store's record `{}` cannot be read: {:.400}", quote(name), cause.to_string()),
    )
}

pub fn not_in_fleet(kind: &str, labels: &Object) -> Error {
    Error::new(ErrorCode::BadArgument, format!("No {kind} has exactly the labels {}.", quote(&json(labels))))
}

pub fn large_fleet(max_bytes: usize) -> Error {
    let message =
        format!("A fleet's stops, rollouts and candidates can take at most {} KiB. End some.", max_bytes >> 10);
    Error::new(ErrorCode::TooLarge, message)
}

/// For the error that comes of reading a mere name as a policy.
pub fn unknown_profile(name: &str, mut error: Error) -> Error {
    error.message =
        format!("No profile is called `{}`, among the built-in ones or in the session's store.", quote(name));
    error
}

pub fn policy_not_stored() -> Error {
    let message = "The store does not have this session's policy. Take the session up with that policy: \
        its next event stores it.";
    Error::new(ErrorCode::UnknownPolicy, message)
}

fn bad_snapshot(cause: &str) -> Error {
    Error::new(ErrorCode::BadSnapshot, format!("The snapshot {cause:.400}."))
}

pub fn corrupt_snapshot(cause: &dyn Display) -> Error {
    bad_snapshot(&format!("is corrupt: {cause}"))
}

pub fn wrong_checksum() -> Error {
    corrupt_snapshot(&"its checksum does not match")
}

pub fn agents_form_no_tree() -> Error {
    corrupt_snapshot(&"its agents do not form a tree")
}

pub fn requests_do_not_match() -> Error {
    corrupt_snapshot(&"its pending requests are not those that it was stored with")
}

pub fn newer_snapshot(format: u64, newest: u64) -> Error {
    bad_snapshot(&format!("is in format {format}, and this release reads formats 1 to {newest}; a newer toolgate may"))
}

pub fn snapshot_with_bad_policy(error: &Error) -> Error {
    bad_snapshot(&format!("holds a policy that does not load: {error}"))
}
