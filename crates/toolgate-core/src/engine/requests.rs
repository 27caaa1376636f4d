//! What each request does.

use std::cell::RefCell;
use std::rc::Rc;

use toolgate_decider::digest::Digest;
use toolgate_decider::json::answer_text;
use toolgate_decider::policy::shipped;
use toolgate_decider::render::{errors, prompt};
use toolgate_decider::session::{ask_gate, ask_guards};
use toolgate_decider::{Policy, Session};
use toolgate_protocol::{
    Answer, Error, FrequentRequest, Handle, Loaded, MAX_POLICY_BYTES, PolicySource, Receipt, Recorded, Reply, Request,
    TraceExtras, TraceOptions,
};

use super::handles::Opened;
use super::{Engine, records};
use crate::trace::Reader;
use crate::{adapter, author};

impl Engine {
    pub(super) fn dispatch(&mut self, request: FrequentRequest) -> Result<Reply, Error> {
        match request {
            FrequentRequest::Drive(drive) => self.drive(drive),
            FrequentRequest::Resume(reply) => self.resume(*reply),
            FrequentRequest::Configure { memory } => {
                self.memory.cap = memory as usize;
                Ok(done())
            }
            FrequentRequest::WantedFile { source, tried } => {
                self.admit_policy(&source)?;
                Ok(Reply::OptionalText(Policy::wanted_file(&source, &tried)))
            }
            FrequentRequest::Load(source) => self.load(&source).map(Reply::Loaded),
            FrequentRequest::Open { policy } => self.open_session(Session::new(self.handles.policy(policy)?.clone())),
            _ => Err(errors::unknown_request()),
        }
    }

    #[inline(never)]
    pub(super) fn dispatch_rarer(&mut self, request: Request) -> Result<Reply, Error> {
        let session = |handle: Handle| self.handles.session(handle).map(|session| session.borrow());
        let policy = |handle: Handle| self.handles.policy(handle);
        Ok(match request {
            Request::Check(source) => {
                self.admit_policy(&source)?;
                Reply::Diagnostics(author::check(&source)?)
            }
            Request::Schema {} => Reply::Text(author::SCHEMA.into()),
            Request::Shipped {} => Reply::Texts(shipped::texts()),
            Request::Test { policy: handle } => Reply::Tests(author::run_tests(policy(handle)?)),
            Request::Guard { policy: handle, query } => Reply::Guard(ask_guards(policy(handle)?, &query)?),
            Request::Hidden { policy: handle, server, tools } => {
                let policy = policy(handle)?;
                Reply::Flags(tools.iter().map(|tool| policy.hides(server.as_deref(), tool)).collect())
            }
            Request::Restore { policy: handle, snapshot } => {
                self.memory.admit_input(snapshot.as_bytes())?;
                self.open_session(Session::restore(policy(handle)?.clone(), &snapshot)?)?
            }
            Request::Snapshot { session: handle } => Reply::Text(session(handle)?.snapshot()),
            Request::Status { session: handle, at } => Reply::Status(session(handle)?.status(at)),
            Request::Paths { session: handle, event } => Reply::Paths(session(handle)?.paths(&event)?),
            Request::ReadsFacts { session: handle, event } => Reply::Flag(session(handle)?.reads_facts(&event)?),
            Request::Explain { session: handle, event } => {
                Reply::FullExplanation(session(handle)?.explain_in_full(*event)?.into())
            }
            Request::Record { session, event } => Reply::Recorded(self.record(session, &event)?),
            Request::Transact { policy: handle, snapshot, event, at } => {
                self.memory.admit_input(snapshot.as_deref().unwrap_or_default().as_bytes())?;
                self.memory.admit_input(event.as_bytes())?;
                Reply::Transaction(Session::transact(policy(handle)?.clone(), snapshot.as_deref(), &event, at)?)
            }
            Request::Gate { settings, tool, risk, requires_approval } => {
                Reply::Decision(ask_gate(&settings, &tool, risk, requires_approval)?)
            }
            Request::Prompt(question) => Reply::Text(prompt::question(&question)),
            Request::Typed { line, can_remember } => Reply::Typed(prompt::typed(&line, can_remember)),
            Request::Confirms { line } => Reply::Flag(prompt::confirms(&line)),
            Request::OpenRegistry {} => Reply::Handle(self.open(Opened::Registry(Box::default()))?),
            Request::Registry { registry, action } => self.handles.registry(registry)?.act(action)?,
            Request::OpenTrace { policy, options } => self.open_reader(&policy, *options, TraceExtras::default())?,
            Request::OpenTraceWith { policy, options, extras } => self.open_reader(&policy, *options, *extras)?,
            Request::Feed { reader, file, text, end } => {
                Reply::FullRows(self.handles.reader(reader)?.feed(&file, &text, end, &self.memory)?)
            }
            Request::Finish { reader } => {
                Reply::FullReport(self.handles.take_reader(reader)?.finish(&self.memory)?.into())
            }
            Request::Close { handle } => {
                self.handles.remove(handle)?;
                done()
            }
            Request::Digest { text } => Reply::Text(Digest::of(&text).to_string()),
            Request::HookSettings { policy: handle } => Reply::HookSettings(policy(handle)?.hook_settings()),
            Request::LayerFiles { policy: handle } => Reply::LayerFiles(policy(handle)?.layer_files()),
            Request::Fleet { record, at, action } => {
                Reply::RecordChange(records::act_on_fleet(record.as_deref(), action, at)?)
            }
            Request::StoredRegistry { record, action } => {
                Reply::RecordChange(records::act_on_profiles(record.as_deref(), action)?)
            }
            Request::AddPolicy { reader, record } => {
                self.memory.admit_handle(record.value.len())?;
                self.handles.reader(reader)?.add_policy(record);
                done()
            }
            Request::Adapter(query) => adapter::answer(query)?,
            Request::Leave { driver } => {
                self.drivers.take(driver)?;
                done()
            }
            _ => return Err(errors::unknown_request()),
        })
    }

    fn admit_policy(&self, source: &PolicySource) -> Result<(), Error> {
        self.memory.admit_handle(source.files.values().map(|text| text.len().min(MAX_POLICY_BYTES)).sum())
    }

    #[inline(never)]
    fn load(&mut self, source: &PolicySource) -> Result<Loaded, Error> {
        self.admit_policy(source)?;
        let policy = Rc::new(Policy::load(source)?);
        Ok(Loaded {
            profile: policy.profile(),
            names_paths: policy.described().flat_map(|entry| &entry.descriptions).any(|it| !it.arguments.is_empty()),
            shell: policy.described().find_map(|entry| entry.as_shell()),
            policy: self.open(Opened::Policy(policy.clone()))?,
        })
    }

    fn record(&self, session: Handle, event: &str) -> Result<Recorded, Error> {
        self.memory.admit_input(event.as_bytes())?;
        let session = self.handles.session(session)?;
        Ok(match event.parse() {
            Ok(event) => session.borrow_mut().record(event),
            Err(error) => Recorded { answer: answer_text(&Err(error)), entry: None },
        })
    }

    fn open_reader(
        &mut self,
        policy: &PolicySource,
        options: TraceOptions,
        extras: TraceExtras,
    ) -> Result<Reply, Error> {
        self.admit_policy(policy)?;
        if let Some(against) = &options.against {
            self.admit_policy(against)?;
        }
        self.open(Opened::Reader(Reader::open(policy, options, extras)?.into())).map(Reply::Handle)
    }

    fn open_session(&mut self, session: Session) -> Result<Reply, Error> {
        self.open(Opened::Session(Rc::new(RefCell::new(session)))).map(Reply::Handle)
    }

    fn open(&mut self, opened: Opened) -> Result<Handle, Error> {
        self.memory.admit_handle(0)?;
        self.handles.add(opened)
    }
}

pub(super) fn reply_of(answer: Answer) -> Reply {
    match answer {
        Answer::Decision(decision) => Reply::Decision(decision),
        Answer::Receipt(receipt) => Reply::Done(receipt),
    }
}

fn done() -> Reply {
    Reply::Done(Receipt::default())
}
