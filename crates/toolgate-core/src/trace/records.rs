//! Tells each record's format by its content, and the run that it belongs to.

use std::collections::VecDeque;

use serde_json::Value;
use toolgate_protocol::{
    Body, Context, Error, ErrorCode, Event, FullReport, PolicySource, TraceExtras, TraceNote, TraceOptions,
};

use super::Place;
use super::agents::AgentLogs;
use super::audit::{Chain, Line};
use super::file_notes::FileNotes;
use super::frames::{self, Contents, Frame};
use super::messages::{self, Dialogue};
use super::playback::Playback;
use super::run::Run;
use super::verify::Auditor;
use crate::memory::Memory;
use toolgate_decider::text::visible;

/// How many interleaved sessions of an audit log are followed at once, by default.
const MAX_SESSIONS: u32 = 4096;

pub struct Records {
    pub playback: Playback,
    pub auditor: Option<Auditor>,
    /// The run that events and messages belong to, since they name none.
    current: Option<(Box<Run>, Dialogue)>,
    /// Sessions that may go on later, the one that was last seen at the back.
    logged: VecDeque<(Box<Run>, Chain)>,
    agent_logs: AgentLogs,
    max_sessions: usize,
    file: FileNotes,
    /// It goes on past a line that it cannot read.
    is_lenient: bool,
    unread_lines: u64,
    /// Why the first file that is no log at all was passed over, in case no other is one either.
    passed_over: Vec<TraceNote>,
}

impl Records {
    pub fn new(source: &PolicySource, mut options: TraceOptions, extras: TraceExtras) -> Result<Self, Error> {
        let verify = options.verify == Some(true);
        let heads = options.heads.take();
        let max_sessions = options.max_sessions.unwrap_or(MAX_SESSIONS).max(1) as usize;
        let is_lenient = extras.lenient == Some(true) && !verify;
        let playback = Playback::new(source, options, extras)?;
        let auditor = verify.then(|| Auditor::new(&playback, heads.unwrap_or_default()));
        Ok(Self {
            playback,
            auditor,
            current: None,
            logged: VecDeque::new(),
            agent_logs: AgentLogs::default(),
            max_sessions,
            file: FileNotes::default(),
            is_lenient,
            unread_lines: 0,
            passed_over: Vec::new(),
        })
    }

    pub fn end_file(&mut self, file: &str, contents: Contents) {
        let notes = std::mem::take(&mut self.file);
        if !(self.is_lenient && notes.is_other_json(file)) {
            self.unread_lines += notes.unread_lines();
            notes.warnings(file, contents).into_iter().for_each(|warning| self.playback.warn(warning));
        } else if self.passed_over.is_empty() {
            self.passed_over = notes.warnings(file, contents);
        }
        self.agent_logs.end_file(&mut self.playback);
        self.end_current();
    }

    pub fn finish(self) -> Result<FullReport, Error> {
        let Self { mut playback, mut auditor, logged, agent_logs, unread_lines, passed_over, is_lenient, .. } = self;
        for (run, chain) in logged {
            if let Some(auditor) = &mut auditor {
                auditor.end(&chain);
            }
            playback.end(&run);
        }
        agent_logs.finish(&mut playback);
        let mut full = playback.finish();
        full.unread_lines = (is_lenient && unread_lines > 0).then_some(unread_lines);
        if full.report.calls == 0 {
            full.report.warnings.extend(passed_over);
        }
        if let Some(auditor) = auditor {
            auditor.finish(&mut full)?;
        }
        Ok(full)
    }

    pub fn take(&mut self, file: &str, frame: Frame<'_>, memory: &Memory) -> Result<(), Error> {
        let (line, text, is_cut) = match frame {
            Frame::Record { line, text, is_cut } => (line, text, is_cut),
            Frame::Fault { line, cause } => {
                self.file.is_damaged = true;
                return self.leave_out(Place { file, line }, cause);
            }
            Frame::ArrayEnd => {
                self.end_current();
                return Ok(());
            }
        };
        if let Some((line, cause)) = self.file.torn.take() {
            self.reject(Place { file, line }, &cause)?;
        }
        let place = Place { file, line };
        if let Err(error) = memory.admit_input(text.as_bytes()) {
            self.file.is_damaged = true;
            return self.leave_out(place, &error.message);
        }

        // The bulk of most traces is read once, straight into its type.
        if text.starts_with(r#"{"log""#)
            && let Ok(entry) = Line::read(text)
        {
            return self.log_line(place, &entry).or_else(|cause| self.leave_out(place, &cause));
        }
        if text.starts_with(r#"{"event""#)
            && self.auditor.is_none()
            && let Ok(event) = text.parse()
        {
            self.event(place, event);
            return Ok(());
        }
        let parsed = frames::parse(text, is_cut);
        self.file.is_damaged |= parsed.is_err();
        match parsed {
            Ok(record) => self.record(place, text, &record),
            Err(_)
                if self.auditor.is_none()
                    && let parts @ [_, _, ..] = frames::apart(text).as_slice() =>
            {
                parts.iter().try_for_each(|text| self.take(file, Frame::Record { line, text, is_cut }, memory))
            }
            // A first line that breaks off has taken the others for the rest of itself.
            Err(_) if self.is_lenient && frames::has_swallowed_lines(text) => {
                let mut lines = (line..).zip(text.lines()).filter(|(_, text)| !text.trim().is_empty());
                lines.try_for_each(|(line, text)| self.take(file, Frame::Record { line, text, is_cut: false }, memory))
            }
            Err(broken) if broken.is_torn => {
                self.file.torn = Some((line, broken.cause));
                Ok(())
            }
            Err(broken) => self.reject(Place { file, line: line + broken.lines_down }, &broken.cause),
        }
    }

    fn record(&mut self, place: Place<'_>, text: &str, record: &Value) -> Result<(), Error> {
        let has = |key| record.get(key).is_some();
        let read = if has("log") && (has("answer") || has("hash")) {
            Line::read(text).and_then(|entry| self.log_line(place, &entry))
        } else if self.auditor.is_some() {
            Err("It is not a line of an audit log.".into())
        } else if has("event") && !has("type") {
            text.parse().map(|event| self.event(place, event)).map_err(|it: Error| it.message)
        } else if let Some(read) = self.agent_logs.take(&mut self.playback, place, record) {
            self.file.is_understood = true;
            read
        } else if let Some((context, messages)) = messages::conversation(record) {
            self.event(place, context.into());
            let read = messages.into_iter().try_for_each(|message| self.message(place, message));
            self.end_current();
            read
        } else {
            self.message(place, record)
        };
        read.or_else(|cause| self.reject(place, &cause))
    }

    /// In a log that is being verified, a line that cannot be read is a line that was changed.
    fn reject(&mut self, place: Place<'_>, cause: &str) -> Result<(), Error> {
        let Some(auditor) = &mut self.auditor else { return self.leave_out(place, cause) };
        auditor.fault(place, cause.into());
        Ok(())
    }

    fn leave_out(&mut self, place: Place<'_>, cause: &str) -> Result<(), Error> {
        if !self.is_lenient {
            return Err(unreadable(place, cause));
        }
        self.file.leave_out(place, cause);
        Ok(())
    }

    fn event(&mut self, place: Place<'_>, event: Event) {
        if matches!(event.body, Body::Start(_)) {
            self.end_current();
        }
        self.file.is_understood = true;
        let begin = || (self.playback.begin(place, context_of(&event)), Dialogue::default());
        let (run, _) = self.current.get_or_insert_with(begin);
        self.playback.step(run, place, &event, None);
    }

    fn message(&mut self, place: Place<'_>, message: &Value) -> Result<(), String> {
        let mut dialogue = self.current.as_mut().map(|(_, kept)| std::mem::take(kept)).unwrap_or_default();
        for body in dialogue.read(message)? {
            self.event(place, body.into());
        }
        if let Some((_, kept)) = &mut self.current {
            *kept = dialogue;
        }
        Ok(())
    }

    fn end_current(&mut self) {
        if let Some((run, _)) = self.current.take() {
            self.playback.end(&run);
        }
    }

    fn log_line(&mut self, place: Place<'_>, line: &Line<'_>) -> Result<(), String> {
        // A chain can be checked without reading the event, and nothing else can.
        if let (Err(cause), None) = (&line.exchange, &self.auditor) {
            return Err(cause.clone());
        }
        self.file.is_understood = true;
        let known = line.find_chain(&mut self.logged.iter().map(|(_, chain)| chain).enumerate());
        let (mut run, mut chain) = known.and_then(|index| self.logged.remove(index)).unwrap_or_else(|| {
            if self.auditor.is_none()
                && let Some(gap) = line.missing_beginning()
            {
                self.playback.warn(place.note(gap));
            }
            let named = Context { id: line.session.clone(), ..Context::default() };
            let context = line.exchange.as_ref().ok().and_then(|it| context_of(&it.event)).unwrap_or(&named);
            (self.playback.begin(place, Some(context)), Chain::new(line))
        });
        if let Some(auditor) = &mut self.auditor {
            auditor.check(&mut chain, place, line);
        }
        chain.extend(place, line);
        match &line.exchange {
            Ok(exchange) if exchange.is_error() => {}
            Ok(exchange) => {
                if exchange.is_redacted {
                    self.playback.note_redaction(place);
                }
                self.playback.step(&mut run, place, &exchange.event, exchange.request().as_deref());
            }
            Err(_) => self.playback.skip(),
        }
        self.logged.push_back((run, chain));
        if self.logged.len() > self.max_sessions
            && let Some((run, chain)) = self.logged.pop_front()
        {
            if let Some(auditor) = &mut self.auditor {
                auditor.end(&chain);
            }
            self.playback.end(&run);
        }
        Ok(())
    }
}

fn context_of(event: &Event) -> Option<&Context> {
    if let Body::Start(context) = &event.body { Some(context) } else { None }
}

fn unreadable(Place { file, line }: Place<'_>, cause: &str) -> Error {
    let file = visible(file, 1024);
    Error::new(ErrorCode::BadTrace, format!("{file}, line {line}: {cause}"))
}
