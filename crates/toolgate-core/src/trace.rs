//! Reads recorded runs, to replay them, calibrate the safeguards or suggest rules.
//!
//! Text is cut into records (`frames`), and `records` tells what each is: an event, a line of an audit
//! log (`audit`), or part of a transcript (`messages`) or of a coding agent's log (`agents`) that becomes events. A
//! run's events go through a session of its own (`player`), and `playback` keeps the figures. `verify` checks a
//! log's chains, and `witness` its answers. All that is kept has a bound, however long the input.

mod agents;
mod audit;
mod calibrate;
mod file_notes;
mod frames;
mod messages;
mod overview;
mod playback;
mod player;
mod policies;
mod records;
mod replay;
mod row;
mod run;
mod suggest;
mod tools;
mod verify;
mod witness;

use toolgate_protocol::{Error, FullReport, FullRow, PolicySource, SharedRecord, TraceExtras, TraceNote, TraceOptions};

use self::frames::Frames;
use self::records::Records;
use crate::memory::Memory;

/// Takes the text of files piece by piece, and gives a report.
pub struct Reader {
    file: Option<(String, Frames)>,
    records: Records,
    /// After a fault the figures would be short, so it is the answer to all that follows.
    fault: Option<Error>,
}

/// Where a record begins.
#[derive(Clone, Copy)]
struct Place<'a> {
    file: &'a str,
    line: u64,
}

impl Place<'_> {
    fn note(self, message: String) -> TraceNote {
        TraceNote { file: self.file.into(), line: self.line, message }
    }
}

impl Reader {
    #[inline(never)]
    pub fn open(source: &PolicySource, options: TraceOptions, extras: TraceExtras) -> Result<Self, Error> {
        Ok(Self { file: None, records: Records::new(source, options, extras)?, fault: None })
    }

    /// Only verifying has a use for it.
    pub fn add_policy(&mut self, record: SharedRecord) {
        if let Some(auditor) = &mut self.records.auditor {
            auditor.policies.add(record);
        }
    }

    /// Reads a piece of a file. Another name, or `end`, ends the file.
    pub fn feed(&mut self, file: &str, text: &str, end: bool, memory: &Memory) -> Result<Vec<FullRow>, Error> {
        if self.fault.is_none() {
            self.fault = self.read(file, text, end, memory).err();
        }
        match &self.fault {
            Some(fault) => Err(fault.clone()),
            None => Ok(self.records.playback.take_rows()),
        }
    }

    pub fn finish(mut self, memory: &Memory) -> Result<FullReport, Error> {
        if let Some(fault) = self.fault {
            return Err(fault);
        }
        self.end_file(memory)?;
        self.records.finish()
    }

    fn read(&mut self, file: &str, text: &str, end: bool, memory: &Memory) -> Result<(), Error> {
        if self.file.as_ref().is_some_and(|(name, _)| name != file) {
            self.end_file(memory)?;
        }
        let (_, frames) = self.file.get_or_insert_with(|| (file.into(), Frames::default()));
        frames.push(text, &mut |frame| self.records.take(file, frame, memory))?;
        if end { self.end_file(memory) } else { Ok(()) }
    }

    fn end_file(&mut self, memory: &Memory) -> Result<(), Error> {
        if let Some((file, frames)) = self.file.take() {
            let contents = frames.finish(&mut |frame| self.records.take(&file, frame, memory))?;
            self.records.end_file(&file, contents);
        }
        Ok(())
    }
}
