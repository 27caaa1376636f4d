//! Reads the audit log that `session::log` writes, and finds what has been changed or removed.

use std::collections::BTreeMap;
use std::rc::Rc;

use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;
use toolgate_protocol::{Error, ErrorCode, Event, Verification};

use super::Place;
use super::study::Study;
use crate::digest::Digest;
use crate::session::log::{FORMAT, Head};
use crate::text::{Visible, quote};
use crate::{Policy, Session};

pub struct Line<'a> {
    text: &'a str,
    pub session: Option<String>,
    pub event: Event,
    answer: &'a str,
    policy: &'a str,
    prev: Digest,
    head: Head,
}

impl<'a> Line<'a> {
    pub fn read(text: &'a str) -> Result<Self, String> {
        #[derive(Deserialize)]
        struct Fields<'a> {
            log: u32,
            session: Option<String>,
            seq: u64,
            policy: &'a str,
            event: &'a RawValue,
            answer: &'a RawValue,
            prev: Digest,
            hash: Digest,
        }

        let bad = |error: serde_json::Error| format!("Bad line of an audit log: {:.400}.", error.to_string());
        let Fields { log, session, seq, policy, event, answer, prev, hash } =
            serde_json::from_str(text).map_err(bad)?;
        if log != FORMAT {
            return Err(format!("The log is in format {log}, and this release reads format {FORMAT}."));
        }
        let event = event.get().parse().map_err(|error: Error| error.message)?;
        Ok(Self { text, session, event, answer: answer.get(), policy, prev, head: Head { seq, hash } })
    }

    /// The event was turned down, and changed nothing.
    pub fn is_error(&self) -> bool {
        self.answer.starts_with(r#"{"error""#)
    }

    /// The token of the ask that the event got, if it got one.
    pub fn request(&self) -> Option<String> {
        let answer = self.answer.starts_with(r#"{"decision":"ask""#).then_some(self.answer)?;
        Some(serde_json::from_str::<Value>(answer).ok()?.get("request")?.as_str()?.into())
    }

    /// The chain that this line follows, or should. Sessions need have no id, so the hash comes first.
    pub fn find_chain(&self, chains: &mut dyn DoubleEndedIterator<Item = (usize, &Chain)>) -> Option<usize> {
        let mut namesake = None;
        for (index, chain) in chains.rev().take_while(|_| self.head.seq != 1) {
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

    fn has_its_hash(&self) -> bool {
        let body = self.text.strip_suffix(&format!(r#","hash":"{}"}}"#, self.head.hash));
        body.is_some_and(|body| Digest::of(body) == self.head.hash)
    }
}

/// One session's lines so far.
pub struct Chain {
    session: Option<String>,
    head: Head,
    file: String,
    line: u64,
    /// Gives the recorded answers again. After a fault its answers would prove nothing, so there is none.
    witness: Option<Box<Session>>,
}

impl Chain {
    pub fn new(first: &Line<'_>) -> Self {
        let (head, file, line, witness) = Default::default();
        Self { session: first.session.clone(), head, file, line, witness }
    }

    pub fn extend(&mut self, place: Place<'_>, line: &Line<'_>) {
        (self.head, self.line) = (line.head, place.line);
        place.file.clone_into(&mut self.file);
    }
}

pub struct Auditor {
    policy: Rc<Policy>,
    /// Those that no session has been compared with yet.
    heads: BTreeMap<String, String>,
    limit: usize,
    /// Where the latest line was.
    last: Option<(String, u64)>,
    report: Verification,
}

impl Auditor {
    pub fn new(study: &Study, heads: BTreeMap<String, String>) -> Self {
        let (policy, limit) = (study.policy.clone(), study.limit);
        Self { policy, heads, limit, last: None, report: Verification::default() }
    }

    pub fn check(&mut self, chain: &mut Chain, place: Place<'_>, line: &Line<'_>) {
        if chain.head == Head::default() {
            chain.witness = Some(Session::new(self.policy.clone()).into());
        }
        let fault = broken_link(chain, line).or_else(|| other_answer(chain.witness.as_mut()?, line));
        match fault {
            Some(fault) => {
                chain.witness = None;
                self.fault(place, fault);
            }
            None => self.report.reproduced += u64::from(chain.witness.is_some()),
        }
    }

    /// Compares a session's last line with its head, if that is known.
    pub fn end(&mut self, Chain { session, head, file, line, .. }: &Chain) {
        self.last = Some((file.clone(), *line));
        let Some(expected) = session.as_ref().and_then(|id| self.heads.remove(id)) else { return };
        self.report.anchored += 1;
        if expected.parse() != Ok(head.hash) {
            let message = format!(
                "The log of {} ends here, at entry {}, which is not its head: its tail was removed or rewritten.",
                name(session.as_deref()),
                head.seq
            );
            self.fault(Place { file, line: *line }, message);
        }
    }

    pub fn fault(&mut self, place: Place<'_>, message: String) {
        self.report.failed += 1;
        if self.report.faults.len() < self.limit {
            self.report.faults.push(place.note(message));
        }
    }

    pub fn finish(mut self) -> Result<Verification, Error> {
        let no_log = || {
            Error::new(ErrorCode::BadTrace, "Only an audit log can be verified, and the input holds no line of one.")
        };
        let (file, line) = self.last.take().ok_or_else(no_log)?;
        for session in std::mem::take(&mut self.heads).keys() {
            let message = format!("The log holds nothing of {}, which has a head.", name(Some(session)));
            self.fault(Place { file: &file, line }, message);
        }
        Ok(self.report)
    }
}

fn broken_link(chain: &Chain, line: &Line<'_>) -> Option<String> {
    let (before, seq) = (chain.head.seq, line.head.seq);
    if !line.has_its_hash() {
        return Some("The line was changed: it does not match its hash.".into());
    }
    if line.prev == chain.head.hash && before.checked_add(1) == Some(seq) {
        return None;
    }
    let cause = match seq.saturating_sub(before) {
        _ if before == 0 && seq != 1 => return line.missing_beginning(),
        0 => "a line was moved or repeated",
        1 => "that line or this one was rewritten",
        _ => "what lay between them was removed",
    };
    Some(format!("Entry {seq} of {} does not follow from entry {before}: {cause}.", name(line.session.as_deref())))
}

fn other_answer(witness: &mut Session, line: &Line<'_>) -> Option<String> {
    let again = witness.record(line.event.clone());
    let policy = format!(r#","policy":"{}","event":"#, line.policy);
    if !again.entry.is_some_and(|entry| entry.line.contains(&policy)) {
        return Some(format!(
            "From here on {} ran under another policy, whose digest is {}, so its answers cannot be checked.",
            name(line.session.as_deref()),
            quote(line.policy)
        ));
    }
    (again.answer != line.answer).then(|| {
        format!(
            "The log has the answer {}, but the policy gives {}.",
            Visible(line.answer, 400),
            Visible(&again.answer, 400)
        )
    })
}

fn name(session: Option<&str>) -> String {
    session.map_or("a session with no id".into(), |id| format!("session `{}`", quote(id)))
}
