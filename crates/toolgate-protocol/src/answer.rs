//! What a session says back.

mod wire;

use serde::{Deserialize, Deserializer, Serialize};
use serde_with::skip_serializing_none;

use crate::json::Object;
use crate::{Amount, Code, Error, ErrorCode, Failure, Risk, Verdict};

/// The answer to a good event.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(untagged)]
pub enum Answer {
    /// To `turn`, `call`, `resolve`, `expire` and `spawn`.
    Decision(Decision),
    /// To every other event.
    Receipt(Receipt),
}

/// A verdict, and why.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(optional_fields))]
pub struct Decision {
    /// The verdict.
    pub decision: Verdict,
    /// Why, for a program.
    pub code: Code,
    /// Why, for a person or a model: what was met, and what to do next.
    pub reason: String,
    /// The `id` of the rule that decided, or else its pattern.
    pub rule: Option<String>,
    /// The call's risk.
    pub risk: Option<Risk>,
    /// The parts of the call that asked or were denied.
    #[serde(default)]
    #[cfg_attr(feature = "typescript", ts(as = "Option<_>", optional))]
    pub parts: Vec<Effect>,
    /// Something that the model should hear before it meets a limit.
    pub warning: Option<String>,
    /// The limit that was met.
    pub limit: Option<Limit>,
    /// With an ask: the token to echo in `resolve`.
    pub request: Option<String>,
    /// With an ask: what else an approval would lift, besides `reason`.
    #[serde(default)]
    #[cfg_attr(feature = "typescript", ts(as = "Option<_>", optional))]
    pub also: Vec<Concern>,
    /// With an ask: the role that the approver needs.
    pub role: Option<String>,
    /// With an ask: when it expires, in milliseconds.
    pub expires_at: Option<u64>,
    /// With an ask: the rules that remembering it would grant. With an approval: those that it did.
    #[serde(default)]
    #[cfg_attr(feature = "typescript", ts(as = "Option<_>", optional))]
    pub remember: Vec<String>,
    /// After an edit: the arguments that the decision is about. Run the tool with these.
    #[cfg_attr(feature = "typescript", ts(optional, type = "Record<string, unknown>"))]
    pub args: Option<Object>,
    /// For a call that does not run: the text to give the model as its result.
    pub result: Option<String>,
    /// For a turn: whether the model is offered tools.
    pub tools: Option<Tools>,
    /// For a turn: patterns of the tools that are always denied, which need not be offered.
    #[serde(default)]
    #[cfg_attr(feature = "typescript", ts(as = "Option<_>", optional))]
    pub hidden: Vec<String>,
    /// Something for the host to log.
    pub notice: Option<Notice>,
    /// The session is in shadow mode, so `decision` is allow whatever the verdict.
    #[serde(default)]
    #[cfg_attr(feature = "typescript", ts(as = "Option<_>", optional))]
    pub shadow: bool,
    /// In shadow mode: the verdict that `code` and `reason` are about.
    pub would: Option<Verdict>,
}

/// One more thing that asked.
#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(optional_fields))]
pub struct Concern {
    /// What it is, for a program.
    pub code: Code,
    /// What it is, for the approver.
    pub reason: String,
}

/// One thing that a call does.
#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(optional_fields))]
pub struct Effect {
    /// What it does.
    pub kind: EffectKind,
    /// To what: the tool, command, resolved path or URL. Absent where that cannot be known.
    pub target: Option<String>,
    /// The risk of this part alone.
    pub risk: Risk,
    /// Where it stands in the command line: the first UTF-8 byte, and the one after the last.
    pub span: Option<(u32, u32)>,
}

/// The kinds of effect.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "snake_case")]
pub enum EffectKind {
    /// Using the tool at all.
    Tool,
    /// Running a program.
    Run,
    /// Reading a path.
    Read,
    /// Writing or deleting a path.
    Write,
    /// Fetching a URL.
    Fetch,
    /// Handing a word to a program that might take it for a path or URL.
    Mention,
}

/// A limit, and how an agent stood against it. Times are in milliseconds.
#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(optional_fields))]
pub struct Limit {
    /// Whose limit it is.
    pub agent: String,
    /// The policy key that sets it.
    pub setting: String,
    /// The limit.
    pub max: Amount,
    /// What was reached, or would have been.
    pub observed: Amount,
}

/// Whether a turn has tools.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "snake_case")]
pub enum Tools {
    /// Offer them.
    All,
    /// Withhold them: the model owes an explanation.
    None,
}

/// What the explanation rule did.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Notice {
    /// This turn has no tools.
    ToolsWithheld,
    /// This call is one too many for its turn.
    CallDropped,
    /// This turn has tools again.
    ToolsRestored,
}

/// The answer to an event that needs no decision.
#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(optional_fields))]
pub struct Receipt {
    /// Always true.
    pub ok: bool,
    /// To `response`: it was a forced explanation, so the run is not over.
    pub explained: Option<bool>,
    /// To `result`: text to add straight after the result, since an explanation is now owed.
    pub reminder: Option<String>,
    /// Something that the host should pass on, such as a budget that is nearly spent.
    pub warning: Option<String>,
    /// To `exit`: what the agent and its descendants used.
    pub totals: Option<Totals>,
    /// To `exit`: the code of the stop that ended the agent.
    pub stop_reason: Option<Code>,
    /// To `exit`: the limit that stopped it.
    pub limit: Option<Limit>,
    /// To `start`, in a store: the session was known, and goes on.
    #[serde(default, skip_serializing_if = "crate::is_false")]
    #[cfg_attr(feature = "typescript", ts(as = "Option<_>", optional))]
    pub resumed: bool,
    /// The session is in shadow mode.
    #[serde(default, skip_serializing_if = "crate::is_false")]
    #[cfg_attr(feature = "typescript", ts(as = "Option<_>", optional))]
    pub shadow: bool,
}

/// What an agent and its descendants have used.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(optional_fields))]
pub struct Totals {
    /// Calls that were let run.
    pub calls: u64,
    /// Model responses.
    pub turns: u64,
    /// Input and output tokens.
    pub tokens: u64,
    /// Cost, with what open calls have reserved.
    pub cost: Amount,
}

impl Answer {
    /// Reads the module's answer to an event.
    ///
    /// # Errors
    /// The error that the module answered with, or `trap` if the text is no answer at all.
    pub fn from_json(text: &str) -> Result<Self, Error> {
        // The module writes fields in a fixed order, so the first one tells the kind.
        let answer = match text.get(..4) {
            Some(r#"{"de"#) => serde_json::from_str(text).map(|decision| Ok(Self::Decision(decision))),
            Some(r#"{"ok"#) => serde_json::from_str(text).map(|receipt| Ok(Self::Receipt(receipt))),
            _ => serde_json::from_str(text).map(|Failure { error }| Err(error)),
        };
        answer.map_err(|error| Error::new(ErrorCode::Trap, format!("The answer cannot be read: {error}.")))?
    }

    /// The decision, if this is one.
    pub fn decision(&self) -> Option<&Decision> {
        match self {
            Self::Decision(decision) => Some(decision),
            Self::Receipt(_) => None,
        }
    }
}

impl<'de> Deserialize<'de> for Answer {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text = Box::<serde_json::value::RawValue>::deserialize(deserializer)?;
        let text = text.get();
        let answer = serde_json::from_str(text).map(Self::Decision);
        answer.or_else(|_| serde_json::from_str(text).map(Self::Receipt)).map_err(serde::de::Error::custom)
    }
}

impl Decision {
    /// A decision with only a verdict, a code and a reason.
    pub fn new(decision: Verdict, code: Code, reason: impl Into<String>) -> Self {
        Self {
            decision,
            code,
            reason: reason.into(),
            rule: None,
            risk: None,
            parts: Vec::new(),
            warning: None,
            limit: None,
            request: None,
            also: Vec::new(),
            role: None,
            expires_at: None,
            remember: Vec::new(),
            args: None,
            result: None,
            tools: None,
            hidden: Vec::new(),
            notice: None,
            shadow: false,
            would: None,
        }
    }
}

impl Default for Receipt {
    fn default() -> Self {
        Self {
            ok: true,
            explained: None,
            reminder: None,
            warning: None,
            totals: None,
            stop_reason: None,
            limit: None,
            resumed: false,
            shadow: false,
        }
    }
}
