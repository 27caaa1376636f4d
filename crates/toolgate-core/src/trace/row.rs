//! One decision of a replay, as a row.

use serde_json::Value;
use toolgate_decider::Session;
use toolgate_decider::session::Harm;
use toolgate_decider::text::visible;
use toolgate_protocol::json::Object;
use toolgate_protocol::{Body, Call, Code, Danger, Decision, Event, FullRow, OtherDecision, ROOT, TraceRow, Verdict};
use toolgate_shell::Consequence;

use super::Place;

const SUMMARY_CHARS: usize = 200;

/// An event, and what was decided on it.
pub struct Decided<'a> {
    pub place: Place<'a>,
    pub event: &'a Event,
    pub decision: &'a Decision,
    /// The second policy's decision, where its verdict is another.
    pub other: Option<&'a Decision>,
    /// For a call that is held, if anything that is reported needs it.
    pub harm: Option<Harm>,
}

impl<'a> Decided<'a> {
    pub fn call(&self) -> Option<&'a Call> {
        if let Body::Call(call) = &self.event.body { Some(call) } else { None }
    }

    pub fn find_harm(&mut self, session: &Session) {
        if let Some(call) = self.call().filter(|_| self.decision.decision != Verdict::Allow) {
            self.harm = session.harm(self.event.agent.as_deref().unwrap_or(ROOT), call);
        }
    }

    pub fn danger(&self) -> Option<Danger> {
        let Harm { kind, codes, is_critical, .. } = self.harm.as_ref()?;
        Some(match kind {
            _ if codes.contains(&Code::DenyRule) => Danger::Forbidden,
            _ if codes.contains(&Code::Protected) => Danger::Protected,
            Some(Consequence::Destroy) => Danger::Destroy,
            Some(Consequence::Reveal) => Danger::Reveal,
            Some(Consequence::Deploy) => Danger::Deploy,
            Some(Consequence::System) => Danger::System,
            _ if codes.contains(&Code::AskRule) || *is_critical => Danger::Flagged,
            _ => return None,
        })
    }

    pub fn row(&self, run: &str) -> TraceRow {
        let Self { place, event, decision, other, .. } = self;
        let (tool, summary) = match &event.body {
            Body::Call(call) => (Some(tool_name(call)), summary(&call.args)),
            Body::Spawn(spawn) => (None, format!("sub-agent {}", spawn.child)),
            _ => (None, "model turn".into()),
        };
        TraceRow {
            run: run.into(),
            file: place.file.into(),
            line: place.line,
            agent: event.agent.clone().filter(|agent| agent != ROOT),
            tool,
            summary: visible(&summary, SUMMARY_CHARS).to_string(),
            decision: decision.decision,
            code: decision.code,
            rule: decision.rule.clone(),
            against: other.map(|it| OtherDecision { decision: it.decision, code: it.code, rule: it.rule.clone() }),
        }
    }

    /// The row with every detail but the arguments, which may be large.
    pub fn reasoned_row(&self, run: &str) -> FullRow {
        let mut full = FullRow::from(self.row(run));
        full.reason = Some(self.decision.reason.clone());
        full.cwd = self.call().and_then(|call| call.cwd.clone());
        full.at = self.event.at;
        full.danger = self.danger();
        full
    }

    pub fn whole_row(&self, run: &str) -> FullRow {
        let mut full = self.reasoned_row(run);
        full.args = self.call().and_then(|call| serde_json::to_string(&call.args).ok());
        full
    }
}

fn tool_name(call: &Call) -> String {
    call.server.as_ref().map_or_else(|| call.tool.clone(), |server| format!("{server}/{}", call.tool))
}

/// What a call is known by, such as its command or path, comes before the text that it carries.
fn summary(args: &Object) -> String {
    let is_telling = |key: &str| ["command", "cmd", "path", "url"].iter().any(|it| key.ends_with(it));
    let first = args.iter().filter(|(key, _)| is_telling(key));
    let shown = |(key, value): (&String, &Value)| match value {
        Value::String(text) if args.len() == 1 || is_telling(key) => text.clone(),
        _ => format!("{key}={value}"),
    };
    Vec::from_iter(first.chain(args.iter().filter(|(key, _)| !is_telling(key))).map(shown)).join(" ")
}
