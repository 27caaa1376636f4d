//! The one function from request bytes to answer bytes, and the handles behind it.

use std::rc::Rc;

use hashbrown::HashMap;
use serde::Serialize;
use toolgate_protocol::{
    Answer, Error, ErrorCode, Failure, Handle, Loaded, PolicySource, Receipt, Recorded, Reply, Request,
};

use crate::decide::Gate;
use crate::memory::Memory;
use crate::output::write_json;
use crate::policy::shipped;
use crate::registry::Registry;
use crate::session::log::answer_text;
use crate::trace::Reader;
use crate::{Policy, Session, author, prompt};

/// Every policy, session, registry and reader of one instance of the module.
pub struct Engine {
    policies: HashMap<Handle, Rc<Policy>>,
    sessions: HashMap<Handle, Box<Session>>,
    registries: HashMap<Handle, Registry>,
    /// There are seldom more than one or two.
    readers: Vec<(Handle, Box<Reader>)>,
    last_handle: Handle,
    memory: Memory,
}

impl Engine {
    /// An engine that refuses work when `memory_in_use`, in bytes, nears the cap.
    pub fn new(memory_in_use: fn() -> usize) -> Self {
        let (policies, sessions, registries, readers) = Default::default();
        Self { policies, sessions, registries, readers, last_handle: 0, memory: Memory::new(memory_in_use) }
    }

    /// Answers `input` into `out`. For `target` 0 it is a [`Request`], and for a session's handle an event.
    pub fn call(&mut self, target: Handle, input: &[u8], out: &mut Vec<u8>) {
        match target {
            0 => write(self.reply(input), out),
            session => write(self.event(session, input), out),
        }
    }

    fn event(&mut self, session: Handle, input: &[u8]) -> Result<Answer, Error> {
        let not_text = |error| Error::new(ErrorCode::BadEvent, format!("Bad event: it is not UTF-8 text: {error}."));
        // One that is past the limit gets that error, whatever memory is left.
        if input.len() <= toolgate_protocol::MAX_EVENT_BYTES {
            self.memory.admit_input(input)?;
        }
        self.session(session)?.handle_json(str::from_utf8(input).map_err(not_text)?)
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

    fn reply(&mut self, input: &[u8]) -> Result<Reply, Error> {
        if !input.starts_with(br#"{"close""#) {
            self.memory.admit_input(input)?;
        }
        let malformed = |error: &dyn std::fmt::Display| {
            Error::new(ErrorCode::BadArgument, format!("Bad request: {:.400}.", error.to_string()))
        };
        let text = str::from_utf8(input).map_err(|error| malformed(&error))?;
        self.dispatch(serde_json::from_str(text).map_err(|error| malformed(&error))?)
    }

    fn dispatch(&mut self, request: Request) -> Result<Reply, Error> {
        let done = Reply::Done(Receipt::default());
        Ok(match request {
            Request::Configure { memory } => {
                self.memory.cap = memory as usize;
                done
            }
            Request::Load(source) => Reply::Loaded(self.load(&source)?),
            Request::Check(source) => {
                Reply::Diagnostics(self.admit_policy(&source).and_then(|()| author::check(&source))?)
            }
            Request::Schema {} => Reply::Text(author::SCHEMA.into()),
            Request::Shipped {} => Reply::Texts(shipped::texts()),
            Request::Test { policy } => Reply::Tests(author::run_tests(&self.policy(policy)?)),
            Request::Guard { policy, query } => Reply::Guard(self.policy(policy)?.check_guard(query)?),
            Request::Hidden { policy, server, tools } => {
                let policy = self.policy(policy)?;
                Reply::Flags(tools.iter().map(|tool| policy.hides(server.as_deref(), tool)).collect())
            }
            Request::Open { policy } => self.open(Session::new(self.policy(policy)?))?,
            Request::Restore { policy, snapshot } => {
                self.memory.admit_input(snapshot.as_bytes())?;
                self.open(Session::restore(self.policy(policy)?, &snapshot)?)?
            }
            Request::Snapshot { session } => Reply::Text(self.session(session)?.snapshot()),
            Request::Status { session, at } => Reply::Status(self.session(session)?.status(at)),
            Request::Paths { session, event } => Reply::Paths(self.session(session)?.paths(&event)?),
            Request::ReadsFacts { session, event } => Reply::Flag(self.session(session)?.reads_facts(&event)?),
            Request::Explain { session, event } => Reply::Explanation(self.session(session)?.explain(*event)?),
            Request::Record { session, event } => {
                self.memory.admit_input(event.as_bytes())?;
                let session = self.session(session)?;
                let unrecorded = |error| Recorded { answer: answer_text(Err(error)), entry: None };
                Reply::Recorded(event.parse().map_or_else(unrecorded, |event| session.record(event)))
            }
            Request::Transact { policy, snapshot, event, at } => {
                snapshot.iter().chain([&event]).try_for_each(|text| self.memory.admit_input(text.as_bytes()))?;
                Reply::Transaction(Session::transact(self.policy(policy)?, snapshot.as_deref(), &event, at)?)
            }
            Request::Gate { settings, tool, risk, requires_approval } => {
                Reply::Decision(Gate::query(&settings, &tool, risk, requires_approval)?)
            }
            Request::Prompt(question) => Reply::Text(prompt::question(&question)),
            Request::Typed { line, can_remember } => Reply::Typed(prompt::typed(&line, can_remember)),
            Request::Confirms { line } => Reply::Flag(prompt::confirms(&line)),
            Request::OpenRegistry {} => {
                let handle = self.new_handle()?;
                self.registries.insert(handle, Registry::default());
                Reply::Handle(handle)
            }
            Request::Registry { registry, action } => {
                self.registries.get_mut(&registry).ok_or_else(|| unknown("registry"))?.act(action)?
            }
            Request::OpenTrace { policy, options } => {
                [&policy].into_iter().chain(&options.against).try_for_each(|it| self.admit_policy(it))?;
                let reader = Reader::open(&policy, *options)?;
                let handle = self.new_handle()?;
                self.readers.push((handle, reader.into()));
                Reply::Handle(handle)
            }
            Request::Feed { reader, file, text, end } => {
                let found = self.readers.iter_mut().find(|(handle, _)| *handle == reader);
                let (_, reader) = found.ok_or_else(|| unknown("reader"))?;
                Reply::Rows(reader.feed(&file, &text, end, &self.memory)?)
            }
            Request::Finish { reader } => {
                let reader = self.take_reader(reader).ok_or_else(|| unknown("reader"))?;
                Reply::FullReport(reader.finish(&self.memory)?.into())
            }
            Request::Close { handle } => self.close(handle).then_some(done).ok_or_else(|| unknown("handle"))?,
            _ => return Err(unsupported()),
        })
    }

    fn admit_policy(&self, source: &PolicySource) -> Result<(), Error> {
        self.memory
            .admit_handle(source.files.values().map(|text| text.len().min(toolgate_protocol::MAX_POLICY_BYTES)).sum())
    }

    fn load(&mut self, source: &PolicySource) -> Result<Loaded, Error> {
        self.admit_policy(source)?;
        let policy = Policy::load(source)?;
        let names_paths = policy.described().flat_map(|entry| &entry.descriptions).any(|it| !it.arguments.is_empty());
        let shell = policy.described().find_map(|entry| entry.as_shell());
        let loaded = Loaded { policy: self.new_handle()?, profile: policy.profile(), names_paths, shell };
        self.policies.insert(loaded.policy, Rc::new(policy));
        Ok(loaded)
    }

    fn open(&mut self, session: Session) -> Result<Reply, Error> {
        let handle = self.new_handle()?;
        self.sessions.insert(handle, session.into());
        Ok(Reply::Handle(handle))
    }

    fn close(&mut self, handle: Handle) -> bool {
        self.sessions.remove(&handle).is_some()
            || self.policies.remove(&handle).is_some()
            || self.registries.remove(&handle).is_some()
            || self.take_reader(handle).is_some()
    }

    fn take_reader(&mut self, handle: Handle) -> Option<Box<Reader>> {
        let index = self.readers.iter().position(|(known, _)| *known == handle)?;
        Some(self.readers.swap_remove(index).1)
    }

    fn new_handle(&mut self) -> Result<Handle, Error> {
        self.memory.admit_handle(0)?;
        let exhausted = || Error::new(ErrorCode::OutOfMemory, "This instance of the module has used up its handles.");
        self.last_handle = self.last_handle.checked_add(1).ok_or_else(exhausted)?;
        Ok(self.last_handle)
    }

    fn policy(&self, handle: Handle) -> Result<Rc<Policy>, Error> {
        self.policies.get(&handle).cloned().ok_or_else(|| unknown("policy"))
    }

    fn session(&mut self, handle: Handle) -> Result<&mut Session, Error> {
        self.sessions.get_mut(&handle).map(Box::as_mut).ok_or_else(|| unknown("session"))
    }
}

/// The protocol's enums may grow, so each match on one has a last arm.
pub(crate) fn unsupported() -> Error {
    Error::new(ErrorCode::BadArgument, "This release does not know the request.")
}

fn unknown(kind: &str) -> Error {
    Error::new(ErrorCode::UnknownHandle, format!("The {kind} is closed, or was never opened."))
}

fn write(outcome: Result<impl Serialize, Error>, out: &mut Vec<u8>) {
    /// One large answer should not keep its memory for good.
    const KEPT_BYTES: usize = 64 << 10;
    out.clear();
    out.shrink_to(KEPT_BYTES);
    match outcome {
        Ok(answer) => write_json(&answer, out),
        Err(error) => write_json(&Failure { error }, out),
    }
}
