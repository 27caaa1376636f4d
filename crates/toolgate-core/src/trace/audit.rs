//! Reads the audit log that `session::log` writes, in this release or in any other.

use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;
use toolgate_protocol::{CandidateVerdict, Error, Event};

use super::Place;
use super::witness::Witness;
use toolgate_decider::digest::Digest;
use toolgate_decider::session::SharedReadings;
use toolgate_decider::session::log::FORMAT;
use toolgate_decider::state::LogHead;
use toolgate_decider::text::quote;

pub struct Line<'a> {
    text: &'a str,
    pub format: u32,
    pub session: Option<String>,
    /// What wrote it. The lines of release 0.1.0 do not say.
    pub build: Option<String>,
    /// What it records, or why this release cannot read that.
    pub exchange: Result<Exchange<'a>, String>,
    prev: Digest,
    head: LogHead,
}

/// An event, and the answer that it got under the policy with this digest.
pub struct Exchange<'a> {
    pub policy: &'a str,
    pub event: Event,
    pub answer: &'a str,
    pub is_redacted: bool,
    pub readings: SharedReadings,
    /// The digest of the policy that ran in shadow.
    pub candidate: Option<String>,
}

impl<'a> Line<'a> {
    /// Reads any line that has a place in a chain.
    pub fn read(text: &'a str) -> Result<Self, String> {
        #[derive(Deserialize)]
        struct Fields<'a> {
            log: u32,
            session: Option<String>,
            seq: u64,
            prev: Digest,
            hash: Digest,
            // Another format may hold anything in these, or lack them.
            #[serde(borrow)]
            build: Option<&'a RawValue>,
            policy: Option<&'a RawValue>,
            event: Option<&'a RawValue>,
            answer: Option<&'a RawValue>,
            redacted: Option<&'a RawValue>,
            shared: Option<&'a RawValue>,
            candidate: Option<&'a RawValue>,
        }

        let bad = |error: serde_json::Error| format!("Bad line of an audit log: {:.400}.", error.to_string());
        let Fields { log, session, seq, prev, hash, build, policy, event, answer, redacted, shared, candidate } =
            serde_json::from_str(text).map_err(bad)?;
        let exchange = match (log, policy, event, answer) {
            (FORMAT, Some(policy), Some(event), Some(answer)) => {
                let (policy, answer) = (serde_json::from_str(policy.get()).map_err(bad)?, answer.get());
                let event = event.get().parse().map_err(|error: Error| error.message);
                let readings = serde_json::from_str(shared.map_or("{}", RawValue::get)).map_err(bad)?;
                let candidate = candidate.map(|it| serde_json::from_str::<CandidateVerdict>(it.get()));
                let candidate = candidate.transpose().map_err(bad)?.map(|it| it.policy);
                event.map(|event| Exchange {
                    policy,
                    event,
                    answer,
                    is_redacted: redacted.is_some(),
                    readings,
                    candidate,
                })
            }
            (FORMAT, ..) => return Err("Bad line of an audit log: it lacks `policy`, `event` or `answer`.".into()),
            _ => Err(format!("The log is in format {log}, and this release reads format {FORMAT}.")),
        };
        let build = build.and_then(|build| serde_json::from_str(build.get()).ok());
        Ok(Self { text, format: log, session, build, exchange, prev, head: LogHead { seq, hash } })
    }

    /// The chain that this line follows, or should. Sessions need have no id, so the hash comes first.
    pub fn find_chain(&self, chains: &mut dyn DoubleEndedIterator<Item = (usize, &Chain)>) -> Option<usize> {
        if self.head.seq == 1 {
            return None;
        }
        let mut namesake = None;
        for (index, chain) in chains.rev() {
            if chain.head.hash == self.prev {
                return Some(index);
            }
            namesake = namesake.or((chain.session == self.session).then_some(index));
        }
        namesake
    }

    /// For the first line that is seen of a session: what is wrong, if it is not the session's first.
    pub fn missing_beginning(&self) -> Option<String> {
        (self.head.seq != 1).then(|| {
            format!(
                "This is entry {} of {}, and those before it are missing, or more sessions came between than are followed at once.",
                self.head.seq,
                name(self.session.as_deref())
            )
        })
    }

    /// What is wrong, if the line is not as it was written or does not follow the chain's last.
    pub fn broken_link(&self, chain: &Chain) -> Option<String> {
        let (before, seq) = (chain.head.seq, self.head.seq);
        if !self.has_its_hash() {
            return Some(match self.format {
                FORMAT => "The line was changed: it does not match its hash.".into(),
                format => {
                    format!("The line does not match its hash: it was changed, or format {format} hashes otherwise.")
                }
            });
        }
        if self.prev == chain.head.hash && before.checked_add(1) == Some(seq) {
            return None;
        }
        let cause = match seq.saturating_sub(before) {
            _ if before == 0 && seq != 1 => return self.missing_beginning(),
            0 => "a line was moved or repeated",
            1 => "that line or this one was rewritten",
            _ => "what lay between them was removed",
        };
        Some(format!("Entry {seq} of {} does not follow from entry {before}: {cause}.", name(self.session.as_deref())))
    }

    fn has_its_hash(&self) -> bool {
        let body = self.text.strip_suffix(&format!(r#","hash":"{}"}}"#, self.head.hash));
        body.is_some_and(|body| Digest::of(body) == self.head.hash)
    }
}

impl Exchange<'_> {
    /// The event was turned down, and changed nothing.
    pub fn is_error(&self) -> bool {
        self.answer.starts_with(r#"{"error""#)
    }

    /// The token of the ask that the event got, if it got one.
    pub fn request(&self) -> Option<String> {
        let answer = self.answer.starts_with(r#"{"decision":"ask""#).then_some(self.answer)?;
        Some(serde_json::from_str::<Value>(answer).ok()?.get("request")?.as_str()?.into())
    }
}

/// One session's lines so far.
pub struct Chain {
    pub session: Option<String>,
    pub head: LogHead,
    pub file: String,
    pub line: u64,
    /// There is one only when the log is being verified.
    pub witness: Option<Witness>,
}

impl Chain {
    pub fn new(first: &Line<'_>) -> Self {
        Self { session: first.session.clone(), head: LogHead::default(), file: String::new(), line: 0, witness: None }
    }

    pub fn extend(&mut self, place: Place<'_>, line: &Line<'_>) {
        self.head = line.head;
        self.line = place.line;
        place.file.clone_into(&mut self.file);
    }
}

pub fn name(session: Option<&str>) -> String {
    session.map_or("a session with no id".into(), |id| format!("session `{}`", quote(id)))
}
