//! The audit log: each event and its answer as a JSON line, chained by hash within its session.

use toolgate_protocol::{Answer, Body, CallResult, Error, Event, LogEntry, Recorded, Response};

use super::analysis::Analysis;
use super::{Session, result};
use crate::digest::Digest;
use crate::json::{answer_text, json};
use crate::state::LogHead;

/// The version of a line's layout.
pub const FORMAT: u32 = 1;
/// Names the code that gives the answers: the release, and a digest of its source from `build.rs`.
pub const BUILD: &str = env!("TOOLGATE_BUILD");
/// What stands before the digest that replaces a model's words.
const DIGEST_PREFIX: &str = "sha256:";

impl Session {
    /// Answers an event, and writes the line that records it. A bad event is recorded too.
    pub fn record(&mut self, event: Event) -> Recorded {
        let (answer, entry) = self.record_analysed(event, None);
        Recorded { answer: answer_text(&answer), entry: Some(entry) }
    }

    #[inline(never)]
    pub(crate) fn record_analysed(
        &mut self,
        event: Event,
        analysis: Option<Analysis>,
    ) -> (Result<Answer, Error>, LogEntry) {
        let (agent, key) = (event.agent.clone(), event.key.clone());
        let logged = json(&Event { body: redacted(&event.body), agent, at: event.at, key });
        let policy = self.policy_for(&event);
        let answer = self.handle_analysed(event, analysis);

        let LogHead { seq, hash: prev } = self.state.log;
        let seq = seq.saturating_add(1);
        let (session, given) = (json(&self.context.id), answer_text(&answer));
        // The hash covers the line's own bytes up to itself, so checking it needs no canonical form.
        let body = format!(
            r#"{{"log":{FORMAT},"session":{session},"seq":{seq},"build":"{BUILD}","policy":"{policy}","event":{logged},"answer":{given},"prev":"{prev}""#
        );
        let hash = Digest::of(&body);
        self.state.log = LogHead { seq, hash };
        (answer, LogEntry { seq, hash: hash.to_string(), line: format!(r#"{body},"hash":"{hash}"}}"#) })
    }

    /// The digest of the policy that would answer this event.
    #[doc(hidden)]
    pub fn policy_for(&self, event: &Event) -> Digest {
        if matches!(event.body, Body::Start(_)) { self.opened_with.digest } else { self.policy.digest }
    }
}

/// The event with what a tool or a model wrote replaced by its digest. It still gets the same answer.
pub fn redacted(body: &Body) -> Body {
    match body {
        Body::Result(it) if it.output.is_some() => {
            let digest = Some(result::digest(it).to_string());
            Body::Result(CallResult {
                id: it.id.clone(),
                output: None,
                digest,
                failed: it.failed,
                unconfirmed: it.unconfirmed,
                cost: it.cost,
                cancelled: it.cancelled,
            })
        }
        Body::Response(response) => {
            let text = response.text.as_deref().map(str::trim).map(|text| match text.strip_prefix(DIGEST_PREFIX) {
                Some(hex) if hex.parse::<Digest>().is_ok() => text.into(),
                _ if text.is_empty() => String::new(),
                _ => format!("{DIGEST_PREFIX}{}", Digest::of(text)),
            });
            Body::Response(Response {
                text,
                model: response.model.clone(),
                usage: response.usage.clone(),
                cost: response.cost,
            })
        }
        other => other.clone(),
    }
}
