//! From a session's audit log to what a person wants of it: one entry for each call, with what came of it.

use std::collections::HashMap;
use std::fmt;

use anyhow::Result;
use clap::builder::styling::Style;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use toolgate::protocol::CandidateVerdict;
use toolgate::protocol::json::Object;
use toolgate::store::FoundLine;
use toolgate::{Body, Code, Decision, Event, Resolve, Verdict};

use crate::gate::requests::CallLine;
use crate::mask::masked;
use crate::output::{self, Safe};
use crate::server::cursor;
use crate::table::time;

/// Enough to recognise a call. `--json` has all of it.
const MAX_CALL_CHARS: usize = 160;
/// A call that is sent again this soon has come through a second hook, or is being claimed.
const SAME_CALL_MILLIS: u64 = 2_000;

/// In order of strictness.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, clap::ValueEnum)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    Allow,
    /// Nothing but its risk stood against it, so it was left to the agent's own prompt
    Left,
    Ask,
    Deny,
    Stop,
}

#[derive(Serialize)]
pub struct Entry {
    pub at: u64,
    pub session: String,
    pub workspace: String,
    pub verdict: Outcome,
    /// Not in a pause, and not under a hook in shadow.
    pub enforced: bool,
    pub code: Code,
    pub rule: Option<String>,
    /// The rules that would have spared an ask.
    pub remember: Vec<String>,
    pub reason: String,
    pub call: String,
    pub request: Option<String>,
    pub answer: Option<Answer>,
    #[serde(flatten)]
    pub found: Option<Found>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub candidate: Option<Candidate>,
    #[serde(skip)]
    pub sending: Option<Sending>,
}

/// Which call a line that was found is about.
pub struct Sending {
    pub agent: Option<String>,
    pub id: String,
    pub is_claim: bool,
}

/// What a search adds to an entry.
#[derive(Serialize)]
pub struct Found {
    pub labels: Object,
    /// For `--after`.
    pub cursor: String,
}

/// The verdict of a policy that runs in shadow, where it is another.
#[derive(Serialize)]
pub struct Candidate {
    policy: String,
    pub verdict: Verdict,
    code: Option<Code>,
    rule: Option<String>,
}

/// What became of an ask.
#[derive(Clone, Serialize)]
pub struct Answer {
    pub approved: bool,
    pub by: String,
    pub reason: Option<String>,
}

#[derive(Deserialize)]
struct Line {
    event: Event,
    answer: Value,
    #[serde(default)]
    candidate: CandidateVerdict,
}

/// The entry for one line, if a person would look for it: not for an ordinary turn, or for a mere yes or no.
pub fn of_found(found: &FoundLine) -> Result<Option<Entry>> {
    let Line { event, answer, candidate } = serde_json::from_str(&found.line)?;
    let Ok(decision) = Decision::deserialize(answer) else { return Ok(None) };
    let CandidateVerdict { policy, decision: other_verdict, code, rule, .. } = candidate;
    let candidate = other_verdict.map(|verdict| Candidate { policy, verdict, code, rule });
    let is_held = decision.would.unwrap_or(decision.decision) != Verdict::Allow && decision.code != Code::Refused;
    let is_notable = is_held || candidate.is_some();
    let mut sending = None;
    let call = match event.body {
        Body::Call(call) if decision.code != Code::AlreadyStarted => {
            sending = Some(Sending { agent: event.agent, id: call.id.clone(), is_claim: call.claim });
            CallLine(&call).to_string()
        }
        Body::Spawn(spawn) => format!("sub-agent {}", Safe(spawn.child)),
        Body::Turn(_) if is_notable => "a turn of the model".into(),
        Body::Resolve(Resolve { request, id, .. }) if is_notable => {
            format!("the answer to {}", Safe(request.or(id).unwrap_or_default()))
        }
        Body::Expire(expire) => format!("request {}", Safe(expire.request)),
        _ => return Ok(None),
    };
    let workspace = found.labels.get("workspace").and_then(Value::as_str).unwrap_or_default();
    let entry = Entry::new(found.at, &found.session, workspace, call, decision);
    let found = Found { labels: found.labels.clone(), cursor: cursor::write(found.at, &found.session, found.seq) };
    Ok(Some(Entry { found: Some(found), candidate, sending, ..entry }))
}

pub fn of_session(session: &str, labels: &Object, lines: &[String]) -> Result<Vec<Entry>> {
    let workspace = labels.get("workspace").and_then(Value::as_str).unwrap_or_default();
    let mut entries: Vec<Entry> = Vec::new();
    // The place of the entry of each call that has had no result, by its agent and id.
    let mut open: HashMap<(Option<String>, String), usize> = HashMap::new();
    for line in lines {
        let Line { event, answer, .. } = serde_json::from_str(line)?;
        let at = event.at.unwrap_or_default();
        let entry = |call, decision| Entry::new(at, session, workspace, call, decision);
        match (event.body, Decision::deserialize(answer)) {
            (Body::Call(call), Ok(decision)) if decision.code != Code::AlreadyStarted => {
                let entry = entry(CallLine(&call).to_string(), decision);
                let key = (event.agent, call.id);
                match open.get(&key).and_then(|&place| entries.get_mut(place)).filter(|earlier| entry.repeats(earlier))
                {
                    Some(earlier) if entry.verdict > earlier.verdict && earlier.answer.is_none() => *earlier = entry,
                    Some(_) => {}
                    None => {
                        open.insert(key, entries.len());
                        entries.push(entry);
                    }
                }
            }
            (Body::Spawn(spawn), Ok(decision)) => {
                entries.push(entry(format!("sub-agent {}", Safe(spawn.child)), decision))
            }
            (Body::Resolve(resolve), Ok(_)) => note_answer(&mut entries, resolve),
            (Body::Result(result), _) => {
                let entry = open.remove(&(event.agent, result.id)).and_then(|place| entries.get_mut(place));
                // It has run, so somebody said yes.
                if let Some(entry) = entry.filter(|entry| entry.request.is_some() && !result.cancelled) {
                    entry.answer.get_or_insert(Answer {
                        approved: true,
                        by: "the agent's prompt".into(),
                        reason: None,
                    });
                }
            }
            _ => {}
        }
    }
    Ok(entries)
}

fn note_answer(entries: &mut [Entry], Resolve { request, approve, by, reason, .. }: Resolve) {
    let answer = Answer { approved: approve, by: by.unwrap_or("?".into()), reason };
    for entry in entries.iter_mut().filter(|entry| entry.request.is_some() && entry.request == request) {
        entry.answer.get_or_insert(answer.clone());
    }
}

impl Entry {
    fn new(at: u64, session: &str, workspace: &str, call: String, decision: Decision) -> Self {
        let verdict = match decision.would.unwrap_or(decision.decision) {
            Verdict::Allow if decision.code == Code::RiskThreshold => Outcome::Left,
            Verdict::Allow => Outcome::Allow,
            Verdict::Ask => Outcome::Ask,
            Verdict::Deny => Outcome::Deny,
            Verdict::Stop => Outcome::Stop,
        };
        let Decision { code, rule, remember, reason, request, shadow, .. } = decision;
        let (session, workspace) = (session.into(), workspace.into());
        Self {
            at,
            session,
            workspace,
            verdict,
            enforced: !shadow,
            code,
            rule,
            remember,
            reason,
            call,
            request,
            answer: None,
            found: None,
            candidate: None,
            sending: None,
        }
    }

    /// Whether it only shows an earlier entry's call once more: to a second hook, or after a wait for its answer.
    fn repeats(&self, earlier: &Self) -> bool {
        let follows_answer = earlier.answer.is_some() && matches!(self.code, Code::Approved | Code::Refused);
        self.call == earlier.call && (follows_answer || self.at < earlier.at + SAME_CALL_MILLIS)
    }

    pub fn mask(&mut self) {
        self.call = masked(&self.call);
        self.reason = masked(&self.reason);
        self.remember = self.remember.iter().map(|rule| masked(rule)).collect();
    }
}

impl Candidate {
    /// Its rule, or else its code.
    pub fn cause(&self) -> String {
        self.rule.clone().or(self.code.map(|code| code.to_string())).unwrap_or_default()
    }
}

impl Outcome {
    pub fn verdict(self) -> Verdict {
        match self {
            Self::Allow | Self::Left => Verdict::Allow,
            Self::Ask => Verdict::Ask,
            Self::Deny => Verdict::Deny,
            Self::Stop => Verdict::Stop,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Allow => "allow",
            Self::Left => "left",
            Self::Ask => "ask",
            Self::Deny => "deny",
            Self::Stop => "stop",
        }
    }

    fn style(self) -> Style {
        match self {
            Self::Allow => output::GOOD,
            Self::Left => output::BOLD,
            Self::Ask => output::DOUBTFUL,
            Self::Deny | Self::Stop => output::BAD,
        }
    }
}

impl fmt::Display for Entry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const INDENT: &str = "                            ";
        let (style, verdict) = (self.verdict.style(), self.verdict.name());
        let cut = if self.call.chars().nth(MAX_CALL_CHARS).is_some() { "..." } else { "" };
        writeln!(
            f,
            "{}  {style}{verdict:5}{style:#} {:17} {:.MAX_CALL_CHARS$}{cut}",
            time(self.at),
            Safe(self.code),
            self.call
        )?;
        match self.verdict {
            Outcome::Allow => {}
            Outcome::Left => writeln!(f, "{INDENT}Left to the agent's own rules and prompt.")?,
            _ if self.enforced => writeln!(f, "{INDENT}{}", Safe(&self.reason))?,
            _ => writeln!(f, "{INDENT}Not enforced, in a pause or in shadow. {}", Safe(&self.reason))?,
        }
        if let Some(candidate) = &self.candidate {
            writeln!(f, "{INDENT}The candidate would {}: {}", candidate.verdict, Safe(candidate.cause()))?;
        }
        if let (Some(request), Some(Answer { approved, by, reason })) = (&self.request, &self.answer) {
            let answer = if *approved { "approved" } else { "refused" };
            let why = reason.as_ref().map_or(".".into(), |reason| format!(": {reason}"));
            writeln!(f, "{INDENT}Request {} was {answer} by {}{}", Safe(request), Safe(by), Safe(why))?;
        }
        Ok(())
    }
}
