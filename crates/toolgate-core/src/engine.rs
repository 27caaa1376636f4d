//! The one function from request bytes to answer bytes.

mod drivers;
mod handles;
mod records;
mod requests;

use toolgate_decider::json::{write_answer, write_json};
use toolgate_protocol::{Answer, Error, ErrorCode, Failure, FrequentRequest, Handle, MAX_EVENT_BYTES, Reply, Request};

use self::drivers::Drivers;
use self::handles::Handles;
use crate::memory::Memory;

/// The target that takes requests, where any other is a session.
const REQUESTS: Handle = 0;
/// One large answer should not keep its memory for good.
const KEPT_ANSWER_BYTES: usize = 64 << 10;

/// Every policy, session, registry, reader and driver of one instance of the module.
pub struct Engine {
    handles: Handles,
    drivers: Drivers,
    memory: Memory,
}

impl Engine {
    /// An engine that refuses work when `memory_in_use`, in bytes, nears the cap.
    pub fn new(memory_in_use: fn() -> usize) -> Self {
        Self { handles: Handles::default(), drivers: Drivers::default(), memory: Memory::new(memory_in_use) }
    }

    /// Answers `input` into `out`. For `target` 0 it is a [`Request`], and for a session's handle an event.
    pub fn call(&mut self, target: Handle, input: &[u8], out: &mut Vec<u8>) {
        out.clear();
        out.shrink_to(KEPT_ANSWER_BYTES);
        let reply = match target {
            REQUESTS => self.reply(input),
            session => self.event(session, input).map(requests::reply_of),
        };
        match reply {
            Ok(Reply::Decision(decision)) => write_answer(&Answer::Decision(decision), out),
            Ok(Reply::Done(receipt)) => write_answer(&Answer::Receipt(receipt), out),
            Ok(reply) => write_json(&reply, out),
            Err(error) => write_json(&Failure { error }, out),
        }
    }

    /// Answers a [`Request`]. `finish` gets [`Reply::Report`], which has no room for the keys that
    /// [`call`](Self::call) writes beside it.
    ///
    /// # Errors
    /// `bad_argument` if it is malformed, and whatever the request itself fails with.
    pub fn request(&mut self, input: &[u8]) -> Result<Reply, Error> {
        Ok(match self.reply(input)? {
            Reply::FullReport(full) => Reply::Report(full.report.into()),
            reply => reply,
        })
    }

    fn event(&mut self, session: Handle, input: &[u8]) -> Result<Answer, Error> {
        let not_text = |error| Error::new(ErrorCode::BadEvent, format!("Bad event: it is not UTF-8 text: {error}."));
        // One that is past the limit gets that error, whatever memory is left.
        if input.len() <= MAX_EVENT_BYTES {
            self.memory.admit_input(input)?;
        }
        self.handles.session(session)?.borrow_mut().handle_json(str::from_utf8(input).map_err(not_text)?)
    }

    #[inline(never)]
    fn reply(&mut self, input: &[u8]) -> Result<Reply, Error> {
        let frees_memory = input.starts_with(br#"{"close""#) || input.starts_with(br#"{"leave""#);
        if !frees_memory {
            self.memory.admit_input(input)?;
        }
        let malformed = |error: &dyn std::fmt::Display| {
            Error::new(ErrorCode::BadArgument, format!("Bad request: {:.400}.", error.to_string()))
        };
        let text = str::from_utf8(input).map_err(|error| malformed(&error))?;
        if let Some(request) = FrequentRequest::read(text) {
            return self.dispatch(request);
        }
        self.dispatch_rarer(read_any_request(text).map_err(|error| malformed(&error))?)
    }
}

#[inline(never)]
fn read_any_request(text: &str) -> serde_json::Result<Request> {
    serde_json::from_str(text)
}
