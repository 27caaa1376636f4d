//! Reads the logs that coding agents keep for themselves, into the events that each one's hook would have sent.

mod claude_code;
mod codex;
mod folders;
mod gemini;
mod seen;
mod time;

use std::collections::VecDeque;

use hashbrown::HashSet;
use serde_json::Value;
use toolgate_decider::digest::Digest;
use toolgate_protocol::{Body, Call, CallResult, Context, Event, Resolve};

use self::claude_code::Family;
use self::codex::Rollout;
use self::gemini::Chat;
use self::seen::Seen;
use super::Place;
use super::playback::Playback;
use super::run::Run;
use super::tools::{CLAUDE_CODE, CODEX, CodingAgent, GEMINI_CLI};

/// A Claude Code session's sub-agents have files of their own, which come soon before or after its own.
const MAX_FAMILIES: usize = 256;
const MAX_ENDED: usize = 100_000;

/// What a record of a log comes to.
enum Entry {
    /// A run begins, and the one before it ends.
    Begin(Box<Context>),
    New(Event),
    /// A call that another log holds too, as a fork holds those of its parent. It sets marks, and is not counted.
    Repeated(Event),
    /// A script has a call that the log does not spell out.
    Unread,
}

/// A log that is all in one file.
enum Log {
    Codex(Box<Rollout>),
    Gemini(Chat),
}

#[derive(Default)]
pub struct AgentLogs {
    /// The one that was last seen is at the back.
    families: VecDeque<(Box<Run>, Family)>,
    /// The sessions that have made room for others. Older releases keep sub-agents' files far from their session's.
    ended: HashSet<u64>,
    log: Option<Log>,
    /// The run of `log`, once that has begun.
    run: Option<Box<Run>>,
    seen: Seen,
}

impl AgentLogs {
    /// Plays a record. There is nothing if it is no agent's.
    pub fn take(&mut self, playback: &mut Playback, place: Place<'_>, record: &Value) -> Option<Result<(), String>> {
        if let Some(message) = claude_code::message(record) {
            return Some(self.claude_code(playback, place, &message));
        }
        if gemini::opens(record) || (self.log.is_none() && gemini::goes_on(record)) {
            self.end_file(playback);
            self.log = Some(Log::Gemini(Chat::default()));
        } else if codex::opens(record) && !matches!(self.log, Some(Log::Codex(_))) {
            self.end_file(playback);
            self.log = Some(Log::Codex(Box::default()));
        }
        let (agent, read) = match &mut self.log {
            Some(Log::Codex(rollout)) if rollout.has(record) => {
                (&CODEX, rollout.read(place.file, record, &mut self.seen))
            }
            Some(Log::Gemini(chat)) if gemini::has(record) => {
                (&GEMINI_CLI, chat.read(place.file, record, &mut self.seen))
            }
            _ => return claude_code::is_bookkeeping(record).then_some(Ok(())),
        };
        Some(read.map(|entries| play(playback, place, agent, &mut self.run, entries)))
    }

    fn claude_code(&mut self, playback: &mut Playback, place: Place<'_>, record: &Value) -> Result<(), String> {
        let id = claude_code::session(record).unwrap_or(place.file);
        let known = self.families.iter().rposition(|(_, family)| family.id == id);
        let (mut run, mut family) = match known.and_then(|index| self.families.remove(index)) {
            Some((run, family)) => (Some(run), family),
            None => (None, Family::new(id)),
        };
        let read = family.read(place.file, record, &mut self.seen);
        let read = read.map(|entries| play(playback, place, &CLAUDE_CODE, &mut run, entries));
        if let Some(run) = run.as_mut().filter(|_| known.is_none()) {
            run.is_continuation = self.ended.contains(&Digest::of(id).short());
        }
        self.families.extend(run.map(|run| (run, family)));
        if self.families.len() > MAX_FAMILIES
            && let Some((run, family)) = self.families.pop_front()
        {
            if self.ended.len() < MAX_ENDED {
                self.ended.insert(Digest::of(&family.id).short());
            }
            playback.end(&run);
        }
        read
    }

    pub fn end_file(&mut self, playback: &mut Playback) {
        self.log = None;
        if let Some(run) = self.run.take() {
            playback.end(&run);
        }
    }

    pub fn finish(self, playback: &mut Playback) {
        for (run, _) in &self.families {
            playback.end(run);
        }
    }
}

fn play(
    playback: &mut Playback,
    place: Place<'_>,
    agent: &'static CodingAgent,
    run: &mut Option<Box<Run>>,
    entries: Vec<Entry>,
) {
    for entry in entries {
        match (entry, run.as_deref_mut()) {
            (Entry::Begin(context), _) => {
                if let Some(earlier) = run.replace(playback.begin_hooked(place, *context, agent)) {
                    playback.end(&earlier);
                }
            }
            (Entry::New(event), Some(run)) => playback.step(run, place, &event, None),
            (Entry::Repeated(event), Some(run)) => run.play_uncounted(&event, None),
            (Entry::Unread, Some(run)) => run.unread_calls += 1,
            (_, None) => {}
        }
    }
}

/// A person has refused a call at the agent's own prompt.
fn refusal(result: CallResult) -> [Body; 2] {
    let answer = Resolve { id: Some(result.id.clone()), approve: false, ..Resolve::default() };
    [Body::Resolve(answer), Body::Result(CallResult { cancelled: true, ..result })]
}

/// The call with `mcp__server__tool` taken apart.
fn with_server(call: Call) -> Call {
    match call.tool.strip_prefix("mcp__").and_then(|name| name.split_once("__")) {
        Some((server, tool)) => Call { server: Some(server.into()), tool: tool.into(), ..call },
        None => call,
    }
}
