//! The approval gate by itself.

use std::io::{self, BufRead, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};

use serde::Serialize;
use toolgate_protocol::json::Object;
use toolgate_protocol::{Approval, Code, Decision, Prompt, Request, Risk, Verdict};

use crate::request;
use crate::terminal::{Streams, standard_input};

/// The approval gate alone: yes or no to one call, with no policy or session.
pub struct ApprovalGate {
    settings: Approval,
    asker: Asker,
    last: Option<GateDecision>,
}

type Callback = dyn FnMut(&str, &Object, Risk) -> bool + Send + Sync;

/// How a gate gets its yes or no.
enum Asker {
    Streams(Streams),
    Callback(Box<Callback>),
}

impl Asker {
    fn confirm(&mut self, tool: &str, args: &Object, risk: Risk) -> bool {
        match self {
            Self::Streams(streams) => {
                streams.confirm(Prompt { tool: tool.into(), args: args.clone(), risk, ask: None })
            }
            // The callback can reach none of the gate's state, so a panic leaves that whole.
            Self::Callback(callback) => catch_unwind(AssertUnwindSafe(|| callback(tool, args, risk))).unwrap_or(false),
        }
    }
}

/// What an [`ApprovalGate`] decided.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct GateDecision {
    /// The tool.
    pub tool: String,
    /// The outcome.
    pub approved: bool,
    /// The step that made it.
    pub code: Code,
}

impl ApprovalGate {
    /// A gate that prompts on standard input and output.
    pub fn new(settings: Approval) -> Self {
        Self::with_streams(settings, standard_input(), io::stdout())
    }

    /// A gate that prompts on other streams.
    pub fn with_streams(
        settings: Approval,
        input: impl BufRead + Send + Sync + 'static,
        output: impl Write + Send + Sync + 'static,
    ) -> Self {
        Self { settings, asker: Asker::Streams(Streams::new(input, output)), last: None }
    }

    /// A gate that asks a function, which gets the tool, its arguments and its risk. A panic in it is a no.
    pub fn with_callback(
        settings: Approval,
        callback: impl FnMut(&str, &Object, Risk) -> bool + Send + Sync + 'static,
    ) -> Self {
        Self { settings, asker: Asker::Callback(Box::new(callback)), last: None }
    }

    /// Whether the call may run. It asks where the settings leave that open, and any failure is a no.
    pub fn approved(&mut self, tool: &str, args: &Object, risk: Risk, requires_approval: bool) -> bool {
        let settings = self.settings.clone();
        let reply = request(&Request::Gate { settings, tool: tool.into(), risk, requires_approval });
        let Decision { decision, mut code, .. } = reply.unwrap_or_else(Decision::from);
        let mut approved = decision == Verdict::Allow;
        if decision == Verdict::Ask {
            approved = self.asker.confirm(tool, args, risk);
            code = if approved { Code::Approved } else { Code::Refused };
        }
        self.last = Some(GateDecision { tool: tool.into(), approved, code });
        approved
    }

    /// The latest decision.
    pub fn last_decision(&self) -> Option<&GateDecision> {
        self.last.as_ref()
    }
}
