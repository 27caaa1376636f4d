//! What hosts and their adapters say for themselves. Each host gets these as generated constants, and fills in
//! whatever stands in braces.

macro_rules! texts {
    ($($(#[doc = $doc:literal])+ $name:ident = $text:expr;)*) => {
        $($(#[doc = $doc])+ pub const $name: &str = $text;)*

        /// Each with its name, and what it is for.
        pub const ALL: &[(&str, &str, &str)] = &[$((stringify!($name), $name, concat!($($doc),+))),*];
    };
}

texts! {
    /// For an end user, where the gate is broken, or an adapter has turned a call down by itself.
    CANNOT = "This cannot be done right now.";
    /// The result of a call that has no `result` from the gate.
    NOT_RUN = "This call did not run. {reason}";
    /// The `reason` for a call that was allowed, and whose claim then asks.
    ASKS_NOW = "As it was about to start, it came to need a new approval. Make the call again to ask for one.";
    /// The `reason` for a sub-agent's call, if the session's approver lacks the role that it needs.
    LACKS_ROLE = "It needs an approver with another role.";
    /// The `reason` for a call of a tool that the agent does not have.
    NO_SUCH_TOOL = "There is no tool `{tool}`.";
    /// The result of a call that waits for an approver with a role.
    QUEUED = "This call is queued for an approver with the role `{role}`, and runs if they approve. {reason} \
              Do not make the call again. Tell the user that it is waiting, and go on.";
    /// Comes before `QUEUED`, for a repeat of that call.
    QUEUED_BEFORE = "The same call was made before, and it runs once at most.";
    /// Comes after `QUEUED`, so that a history shows which of its calls were queued.
    QUEUED_MARK = "(queued as {request})";
    /// A regular expression for `QUEUED_MARK`, and for the marks of what a history has heard of those calls since.
    MARK_PATTERN = r"\((?:queued as [0-9a-f]+|[0-9a-f]{8,}: [a-z]+)\)";
    /// Begins a message that tells what has become of queued calls.
    NEWS = "This is news of queued calls from the approval system. The user did not write it.";
    /// The result of a call that the conversation has left behind, paused or after an error.
    UNANSWERED = "This call has no result. Either its request went unanswered and it did not run, \
                  or it was cut short and may have acted.";
    /// For the parent of a sub-agent that was stopped.
    CHILD_STOPPED = "The sub-agent was stopped ({code}). {reason}";
    /// Stands in for the policy's reminder, when the result that incurred it came in another process.
    EXPLAIN = "Explain the last tool result before calling any other tools.";
    /// Follows an explanation.
    GO_ON = "Go on with the task. If it is done, give your final answer.";
    /// A framework ends its run at a reply with no calls, so an explanation is given a call of this tool.
    /// No model sees it: in their input it is replaced by `GO_ON`.
    CONTINUE_TOOL = "toolgate_continue";
}
