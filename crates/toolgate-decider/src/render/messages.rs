//! What a session says that no finding gives: how a request ended, and notes for the model or the host.

use toolgate_protocol::{Code, Decision, Error, Verdict};

use crate::digest::Digest;
use crate::policy::Policy;
use crate::text::{join, quote, visible};

/// An approver's reason is kept until the next turn, so its length is bounded.
const MAX_REASON_CHARS: usize = 2000;

const DEFAULT_REMINDER: &str = "REMINDER: explain this tool result before calling any other tools. \
    Begin with the heading \"### Summary of Tool Result:\", then say what it showed and what follows from it.";

pub const NOTHING_TO_REMEMBER: &str = "The call was approved once: no rule that is safe to remember would cover it.";
pub const NOBODY_ANSWERED: &str = "Nobody answered in time.";
pub const REPLACEMENT_HOLDS: &str = "The session runs under the policy that a `policy` event put in place of this one.";
pub const REPLACEMENT_LAPSED: &str =
    "The policy has changed since a `policy` event replaced it, so that replacement no longer holds.";

pub const LABELS_REDACTED: &str = "Some labels hold what `audit.redact` names, and are kept masked. \
    No stop, rollout, search or deletion finds the session by those, so label it with an id instead.";

pub fn context_kept(kind: &str, name: &str) -> String {
    format!(
        "The session keeps the vars and labels that it has, though the {kind} `{}` was given another value. \
         The event `vars` changes its vars.",
        quote(name)
    )
}

pub fn other_policy(before: Digest, now: Digest) -> String {
    format!(
        "The session last ran under another policy ({}), and goes on under this one ({}). \
         Unless that is a deploy, take it up through its fleet, which knows its policy.",
        before.short_hex(),
        now.short_hex()
    )
}

/// What each turn, call, approval and sub-agent gets while a stop of the fleet holds.
pub fn halted(why: &str) -> Decision {
    let reason = match why {
        "" => "An operator has stopped this agent.".into(),
        why => join(&["An operator has stopped this agent: ", &visible(why, MAX_REASON_CHARS)]),
    };
    Decision::new(Verdict::Stop, Code::Halted, reason)
}

pub fn turn_allowed() -> Decision {
    Decision::new(Verdict::Allow, Code::WithinLimits, "The turn is within every limit.")
}

pub fn spawn_allowed() -> Decision {
    Decision::new(Verdict::Allow, Code::WithinLimits, "The sub-agent is within every limit.")
}

/// Adds the text that stands in for the result of a sub-agent that does not start.
pub fn not_started(refusal: Decision) -> Decision {
    Decision { result: Some(join(&["The sub-agent did not start. ", &refusal.reason])), ..refusal }
}

/// Adds the text that stands in for the result of a call that does not run.
pub fn mark_not_run(decision: &mut Decision) {
    if decision.decision >= Verdict::Deny {
        decision.result = Some(join(&["This call did not run. ", &decision.reason]));
    }
}

/// What an ask becomes where there is nobody to put it to.
pub fn no_approver(ask: Decision) -> Decision {
    Decision {
        decision: Verdict::Deny,
        code: Code::NoApprover,
        reason: join(&[&ask.reason, " There is nobody to ask, so go on without it."]),
        request: None,
        expires_at: None,
        role: None,
        remember: Vec::new(),
        ..ask
    }
}

pub fn already_started() -> Decision {
    denial(Code::AlreadyStarted, "The same call has already been started, and runs only once.")
}

pub fn expired() -> Decision {
    denial(Code::Expired, "Nobody approved the call in time. Go on without it, or tell the user.")
}

pub fn refused(reason: Option<&str>) -> Decision {
    match reason.map(str::trim) {
        None | Some("") => denial(
            Code::Refused,
            "The approver refused the call. Do not try it again; go on without it, or ask what to do.",
        ),
        Some(reason) => {
            denial(Code::Refused, &join(&["The approver refused the call: ", &visible(reason, MAX_REASON_CHARS)]))
        }
    }
}

pub fn never_settled() -> Decision {
    denial(Code::Refused, "Each answer of the approver led to another question. Go on without the call.")
}

pub fn approval_spent() -> Decision {
    let reason = "Its approval has been used already, has expired, or was never asked for. \
        If it was used, the call ran then: do not make it again without asking the user.";
    denial(Code::Refused, reason)
}

pub fn call_altered() -> Decision {
    denial(Code::Refused, "It is not the call that was put up for approval.")
}

/// An answer that the session would not take, as when somebody else answered first.
pub fn answer_refused(error: &Error) -> Decision {
    denial(Code::Refused, &error.message)
}

fn denial(code: Code, reason: &str) -> Decision {
    let mut decision = Decision::new(Verdict::Deny, code, reason);
    mark_not_run(&mut decision);
    decision
}

/// What follows each result that has to be explained.
pub fn reminder(policy: &Policy) -> String {
    policy.reminder.as_deref().unwrap_or(DEFAULT_REMINDER).into()
}

pub fn unwatched_mark(name: &str) -> String {
    format!("No rule of this policy depends on the mark `{}`.", quote(name))
}
