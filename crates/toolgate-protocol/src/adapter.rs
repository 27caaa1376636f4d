//! What the adapters for agent frameworks ask of the module, so that those of every host behave alike.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::{Decision, RequestOutcome};

/// A question that needs no policy and no session.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
#[expect(missing_docs, reason = "each query's own line covers its fields")]
#[non_exhaustive]
pub enum AdapterQuery {
    /// Whether a turn's `hidden` patterns cover a tool that goes by any of these `names`: `Flag`.
    Withheld { patterns: Vec<String>, server: Option<String>, names: Vec<String> },
    /// The first of these `tools` that `name` looks like a try at: `OptionalText`.
    Misspelt { name: String, tools: Vec<String> },
    /// The answer to an ask about a handoff between agents, unless that is for an approver to give: `OptionalResolve`.
    Handoff { ask: Box<Decision> },
    /// The name to report for a reply, given those of the model that was `asked` and that `answered`: `OptionalText`.
    Priced { asked: Option<String>, answered: Option<String> },
    /// A message with what a conversation has not heard of its queued calls: `OptionalText`.
    Untold(Untold),
}

/// What a conversation has been told is read from its own history, so nothing more is stored, and a run that
/// fails loses no news.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Untold {
    /// Each piece of the history's text that matches `MARK_PATTERN`.
    pub marks: Vec<String>,
    /// What the task `outcomes` gave.
    pub outcomes: Vec<RequestOutcome>,
    /// The JSON text of what the tools gave, by the token of each call's request. A session keeps no output.
    pub outputs: BTreeMap<String, String>,
    /// The end user's client keeps the history, so no rule's reason goes in it. An approver's still does.
    pub for_client: bool,
}
