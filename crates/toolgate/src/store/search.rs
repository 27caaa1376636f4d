//! Finds lines in the logs of all a store's sessions.

use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use toolgate_protocol::Verdict;
use toolgate_protocol::json::Object;

use super::{Store, StoreError, has_labels};

const DEFAULT_LIMIT: u32 = 100;

/// Which lines of the logs to find, newest first. The default is the latest 100.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct LogQuery {
    /// Those of sessions that have each of these labels.
    pub labels: Object,
    /// Those of this session.
    pub session: Option<String>,
    /// Those from this time on, in milliseconds.
    pub since: Option<u64>,
    /// Those before this time.
    pub until: Option<u64>,
    /// Those with this verdict. In shadow mode, it is the one that was only reported.
    pub verdict: Option<Verdict>,
    /// Those that this rule decided, by its `id` or else its pattern.
    pub rule: Option<String>,
    /// Those to which a candidate gave another verdict.
    pub differs: bool,
    /// Those that come after this place: a line's time, session and `seq`.
    pub after: Option<(u64, String, u64)>,
    /// At most this many.
    pub limit: u32,
}

/// A line of a session's log.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct FoundLine {
    /// The session's id.
    pub session: String,
    /// The session's labels.
    pub labels: Object,
    /// The time of its event, or 0 if that had none.
    pub at: u64,
    /// Its place in the session's log.
    pub seq: u64,
    /// Its JSON text.
    pub line: String,
}

impl Default for LogQuery {
    fn default() -> Self {
        Self {
            labels: Object::new(),
            session: None,
            since: None,
            until: None,
            verdict: None,
            rule: None,
            differs: false,
            after: None,
            limit: DEFAULT_LIMIT,
        }
    }
}

impl LogQuery {
    /// Finds the next page.
    #[must_use]
    pub fn after(self, last: &FoundLine) -> Self {
        Self { after: Some((last.at, last.session.clone(), last.seq)), ..self }
    }

    fn admits(&self, session: &str, line: &Line) -> bool {
        let at = line.event.at;
        self.since.is_none_or(|since| at >= since)
            && self.until.is_none_or(|until| at < until)
            && (self.verdict.is_none() || self.verdict == line.answer.would.or(line.answer.decision))
            && (self.rule.is_none() || self.rule == line.answer.rule)
            && (!self.differs || line.candidate.decision.is_some())
            && self.after.as_ref().is_none_or(|after| (at, session, line.seq) < (after.0, &after.1, after.2))
    }
}

/// What a search looks at in a line.
#[derive(Deserialize)]
struct Line {
    seq: u64,
    event: Event,
    answer: Answer,
    #[serde(default)]
    candidate: Candidate,
}

#[derive(Deserialize)]
struct Event {
    #[serde(default)]
    at: u64,
}

#[derive(Deserialize)]
struct Answer {
    decision: Option<Verdict>,
    would: Option<Verdict>,
    rule: Option<String>,
}

#[derive(Default, Deserialize)]
struct Candidate {
    decision: Option<IgnoredAny>,
}

/// Reads through each log that could hold such a line, for the stores that have no index.
pub fn scan(store: &(impl Store + ?Sized), query: &LogQuery) -> Result<Vec<FoundLine>, StoreError> {
    let sessions = match &query.session {
        Some(id) => vec![id.clone()],
        None => store.sessions()?,
    };
    let mut found = Vec::new();
    for session in sessions {
        let Some(labels) = store.labels(&session)?.filter(|labels| has_labels(labels, &query.labels)) else { continue };
        for text in store.log(&session)? {
            let line: Line = serde_json::from_str(&text)?;
            if query.admits(&session, &line) {
                let (session, labels) = (session.clone(), labels.clone());
                found.push(FoundLine { session, labels, at: line.event.at, seq: line.seq, line: text });
            }
        }
        found.sort_by(|a, b| (b.at, &b.session, b.seq).cmp(&(a.at, &a.session, a.seq)));
        found.truncate(query.limit as usize);
    }
    Ok(found)
}
