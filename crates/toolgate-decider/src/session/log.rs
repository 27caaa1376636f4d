//! The audit log: each event and its answer as a JSON line, chained by hash within its session.

use toolgate_protocol::{Answer, Body, CallResult, Error, Event, LogEntry, ROOT, Recorded, Response};

use super::analysis::Analysis;
use super::redact::Redactor;
use super::{Session, result, with_edit};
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
        let (logged, is_redacted) = self.as_logged(&event);
        let policy = self.policy_for(&event);
        let tried = self.try_candidate(&event);
        let answer = self.handle_analysed(event, analysis);
        let decision = answer.as_ref().ok().and_then(Answer::decision);

        let given = match (&answer, &logged.body) {
            (Ok(answer), Body::Resolve(resolve)) if is_redacted => {
                json(&with_edit(answer.clone(), resolve.args.as_ref()))
            }
            _ => answer_text(&answer),
        };
        let mut more = String::new();
        if is_redacted {
            more += r#","redacted":true"#;
        }
        if let Some(readings) = self.take_readings() {
            more += &format!(r#","shared":{}"#, json(&readings));
        }
        if let Some(candidate) = self.compare_candidate(tried, decision) {
            self.tell_of_candidate(&candidate);
            more += &format!(r#","candidate":{}"#, json(&candidate));
        }

        let LogHead { seq, hash: prev } = self.state.log;
        let seq = seq.saturating_add(1);
        let (session, logged) = (json(&self.context.id), json(&logged));
        // The hash covers the line's own bytes up to itself, so checking it needs no canonical form.
        let body = format!(
            r#"{{"log":{FORMAT},"session":{session},"seq":{seq},"build":"{BUILD}","policy":"{policy}","event":{logged},"answer":{given}{more},"prev":"{prev}""#
        );
        let hash = Digest::of(&body);
        self.state.log = LogHead { seq, hash };
        (answer, LogEntry { seq, hash: hash.to_string(), line: format!(r#"{body},"hash":"{hash}"}}"#) })
    }

    /// The event as the log has it, and whether anything in it has been masked.
    fn as_logged(&self, event: &Event) -> (Event, bool) {
        let (agent, key) = (event.agent.clone(), event.key.clone());
        let mut logged = Event { body: with_digests(&event.body), agent, at: event.at, key };
        let agent = event.agent.as_deref().unwrap_or(ROOT);
        let redactor = match (&event.body, self.lineage(agent)) {
            (Body::Start(_), _) => Redactor::new(self.opened_with.redactions.iter()),
            (Body::Resolve(resolve), _) => self.redactor_for_answer(agent, resolve),
            (_, Ok(lineage)) => Redactor::new(lineage.redactions()),
            (_, Err(_)) => Redactor::new(self.policy.redactions.iter()),
        };
        let Some(mut redactor) = redactor else { return (logged, false) };
        match &mut logged.body {
            Body::Resolve(resolve) if !self.is_awaited(agent, resolve) => redactor.mask_late_answer(resolve),
            body => redactor.mask_event(body),
        }
        if let Some(key) = &mut logged.key {
            redactor.mask_text(key);
        }
        (logged, redactor.has_masked())
    }

    /// The digest of the policy that would answer this event.
    #[doc(hidden)]
    pub fn policy_for(&self, event: &Event) -> Digest {
        if matches!(event.body, Body::Start(_)) { self.opened_with.digest } else { self.policy.digest }
    }
}

/// The event with what a tool or a model wrote replaced by its digest. It still gets the same answer.
pub fn with_digests(body: &Body) -> Body {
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
        Body::Response(Response { text, model, usage, cost }) => {
            let text = text.as_deref().map(digest_of_words);
            Body::Response(Response { text, model: model.clone(), usage: usage.clone(), cost: *cost })
        }
        Body::FullResponse(response) => {
            let mut response = response.clone();
            response.text = response.text.as_deref().map(digest_of_words);
            Body::FullResponse(response)
        }
        other => other.clone(),
    }
}

fn digest_of_words(text: &str) -> String {
    let text = text.trim();
    match text.strip_prefix(DIGEST_PREFIX) {
        Some(hex) if hex.parse::<Digest>().is_ok() => text.into(),
        _ if text.is_empty() => String::new(),
        _ => format!("{DIGEST_PREFIX}{}", Digest::of(text)),
    }
}
