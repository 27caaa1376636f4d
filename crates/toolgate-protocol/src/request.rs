//! What a host asks of the module, apart from events.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use crate::json::Object;
use crate::{
    AdapterQuery, Approval, CounterStatus, Decision, Diagnostic, Drive, DriverId, Event, Explanation, FleetAction,
    FullExplanation, FullReport, FullRow, GuardQuery, GuardResult, HookSettings, LayerFile, NamedPaths, NextStep,
    Pending, PolicySource, Profile, Receipt, RecordChange, RequestOutcome, Resolve, Resume, Risk, SharedRecord, Status,
    TestReport, TraceExtras, TraceOptions, TraceReport, TraceRow, TurnBegun,
};

/// Names a policy, session, registry or reader inside one instance of the module. It is never 0, nor used twice.
pub type Handle = u32;

/// A request to the module. Each names the [`Reply`] that it gets, unless it fails.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
#[expect(missing_docs, reason = "each request's own line covers its fields")]
#[non_exhaustive]
pub enum Request {
    /// Tells the module the cap on its memory in bytes, so that it refuses work before that: `Done`.
    Configure { memory: u32 },
    /// Compiles a policy: `Loaded`.
    Load(PolicySource),
    /// Finds a policy's errors and warnings: `Diagnostics`.
    Check(PolicySource),
    /// The JSON Schema of a profile: `Text`.
    Schema {},
    /// The text of a built-in profile or a shipped set, by name: `Texts`.
    Shipped {},
    /// Runs a policy's own tests: `Tests`.
    Test { policy: Handle },
    /// Asks a policy's guards alone: `Guard`.
    Guard { policy: Handle, query: GuardQuery },
    /// Tells for each tool whether every call to it is denied: `Flags`.
    Hidden { policy: Handle, server: Option<String>, tools: Vec<String> },
    /// Opens a session, with an empty context until a `start` event: `Handle`.
    Open { policy: Handle },
    /// Opens a session from a snapshot: `Handle`.
    Restore { policy: Handle, snapshot: String },
    /// A session's whole state: `Text`.
    Snapshot { session: Handle },
    /// A session's requests, grants and budgets as of `at`, or of its latest event: `Status`.
    Status { session: Handle, at: Option<u64> },
    /// The paths that a `call` event names, or a `resolve` with edited arguments: `Paths`.
    Paths { session: Handle, event: Box<Event> },
    /// How a `call` event would be decided: `FullExplanation`, which also reads as an `Explanation`.
    Explain { session: Handle, event: Box<Event> },
    /// Handles an event's text and writes its line of the audit log: `Recorded`.
    Record { session: Handle, event: String },
    /// One step of a stored session, from its snapshot (none if it is new) to the next. `at` replaces
    /// the event's time. A `start` resumes a session that has a snapshot: `Transaction`.
    Transact { policy: Handle, snapshot: Option<String>, event: String, at: Option<u64> },
    /// Asks an approval gate alone: `Decision`.
    Gate { settings: Approval, tool: String, risk: Risk, requires_approval: bool },
    /// The question that a terminal approver shows: `Text`.
    Prompt(Box<Prompt>),
    /// What a line typed in answer to that question means: `Typed`.
    Typed { line: String, can_remember: bool },
    /// Whether a line typed at a question that offers only yes and no means yes: `Flag`.
    Confirms { line: String },
    /// Opens a registry that holds the built-in profiles: `Handle`.
    OpenRegistry {},
    /// Reads or changes a registry.
    Registry { registry: Handle, action: RegistryAction },
    /// Opens a reader of recorded runs: `Handle`.
    OpenTrace { policy: PolicySource, options: Box<TraceOptions> },
    /// Gives a reader the next piece of a file. Another name, or `end`, ends the file: `FullRows`, which also
    /// reads as `Rows`.
    Feed { reader: Handle, file: String, text: String, end: bool },
    /// Closes a reader: `FullReport`, which also reads as a `Report`.
    Finish { reader: Handle },
    /// Frees a handle. A policy's sessions outlive it: `Done`.
    Close { handle: Handle },
    /// Whether the policy reads the facts of a `call` event: `Flag`.
    ReadsFacts { session: Handle, event: Box<Event> },
    /// Starts a driver: `Step`, or what its task ends in.
    Drive(Box<Drive>),
    /// Answers a driver's step: `Step`, or what its task ends in.
    Resume(Box<Resume>),
    /// Frees a driver that waits. Its call stays as it is, so a request goes on waiting: `Done`.
    Leave { driver: DriverId },
    /// The SHA-256 of a text, in hexadecimal: `Text`.
    Digest { text: String },
    /// What a policy tells the command's hooks: `HookSettings`.
    HookSettings { policy: Handle },
    /// The files of each of a policy's layers, the layer's own first: `LayerFiles`.
    LayerFiles { policy: Handle },
    /// Acts on the value of a store's record `fleet`, at the store's time: `RecordChange`, with a `FleetState`.
    Fleet { record: Option<String>, at: u64, action: FleetAction },
    /// Acts on the value of a store's record `profiles`: `RecordChange`, with what the action gets.
    StoredRegistry { record: Option<String>, action: RegistryAction },
    /// Gives a reader the record of a further policy, under which to verify the lines that name it: `Done`.
    AddPolicy { reader: Handle, record: SharedRecord },
    /// Opens a reader of recorded runs, with further options: `Handle`.
    OpenTraceWith { policy: PolicySource, options: Box<TraceOptions>, extras: Box<TraceExtras> },
    /// The next file to add to a source if it can be read, of those that have not been `tried`: `OptionalText`.
    WantedFile { source: PolicySource, tried: Vec<String> },
    /// Answers a question of a framework's adapter.
    Adapter(AdapterQuery),
}

/// The requests that come before a first decision, or with each one. A JavaScript runtime compiles a function when
/// it is first called, and reading these apart spares it the reader of all the others, which is the module's largest.
#[doc(hidden)]
#[derive(Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
#[non_exhaustive]
pub enum FrequentRequest {
    Configure { memory: u32 },
    WantedFile { source: PolicySource, tried: Vec<String> },
    Load(PolicySource),
    Open { policy: Handle },
    Drive(Box<Drive>),
    Resume(Box<Resume>),
}

impl FrequentRequest {
    /// Gives nothing for any other text. Reading that as a [`Request`] tells what is wrong with it, if anything is.
    pub fn read(text: &str) -> Option<Self> {
        serde_json::from_str(text).ok()
    }
}

/// What can be done with a registry of profiles.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
#[expect(missing_docs, reason = "each action's own line covers its fields")]
#[non_exhaustive]
pub enum RegistryAction {
    /// Adds a profile, under the `name` in its text: `Profile`.
    Create { text: String },
    /// Replaces the profile that has the `name` in this text: `Profile`.
    Update { text: String },
    /// Removes a profile: `Done`.
    Delete { name: String },
    /// One profile: `Profile`.
    Get { name: String },
    /// The texts to load a profile from: `Source`.
    Source { name: String },
    /// Every profile, the built-ins first: `Profiles`.
    List {},
    /// Sets or clears the global default: `Done`.
    SetDefault { name: Option<String> },
    /// The profile that applies: `Profile`.
    Effective(ProfileChoice),
    /// Asks one profile's guards: `Guard`.
    Guard { name: String, query: GuardQuery },
}

/// The places that may name a profile. The first that does wins, with the registry's own default
/// coming before `environment`, and `manual` last.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(optional_fields))]
#[serde(deny_unknown_fields)]
pub struct ProfileChoice {
    /// The plan's.
    pub plan: Option<String>,
    /// The action's.
    pub action: Option<String>,
    /// The project's default.
    pub project: Option<String>,
    /// The value of `TOOLGATE_PROFILE`, which the host fills in.
    pub environment: Option<String>,
}

/// A call to show to a person.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(optional_fields))]
#[serde(deny_unknown_fields)]
pub struct Prompt {
    /// The tool.
    pub tool: String,
    /// Its arguments.
    #[cfg_attr(feature = "typescript", ts(type = "Record<string, unknown>"))]
    pub args: Object,
    /// Its risk.
    pub risk: Risk,
    /// A session's ask. With one, the prompt gives the reasons and offers more than yes and no.
    pub ask: Option<Decision>,
}

/// The module's reply to a [`Request`]. On the wire it is the bare value.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(untagged)]
#[expect(missing_docs, reason = "the requests say what each means")]
#[non_exhaustive]
pub enum Reply {
    Done(Receipt),
    Handle(Handle),
    Text(String),
    Texts(BTreeMap<String, String>),
    Flag(bool),
    Flags(Vec<bool>),
    Loaded(Loaded),
    Diagnostics(Vec<Diagnostic>),
    Tests(Vec<TestReport>),
    Guard(GuardResult),
    Decision(Decision),
    Status(Status),
    Paths(NamedPaths),
    Explanation(Explanation),
    Recorded(Recorded),
    Transaction(Transaction),
    Typed(Typed),
    Profile(Profile),
    Profiles(Vec<Profile>),
    Source(PolicySource),
    Rows(Vec<TraceRow>),
    Report(Box<TraceReport>),
    FullReport(Box<FullReport>),
    Step(NextStep),
    HookSettings(HookSettings),
    LayerFiles(Vec<Vec<LayerFile>>),
    RecordChange(RecordChange),
    TurnBegun(Box<TurnBegun>),
    Usage(Vec<CounterStatus>),
    Outcomes(Vec<RequestOutcome>),
    FullExplanation(Box<FullExplanation>),
    FullRows(Vec<FullRow>),
    OptionalText(Option<String>),
    OptionalResolve(Option<Box<Resolve>>),
}

/// A compiled policy.
#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(optional_fields))]
pub struct Loaded {
    /// Its handle.
    pub policy: Handle,
    /// Its settings.
    pub profile: Profile,
    /// Some tool is described as naming paths, so calls need their `links` looked up.
    pub names_paths: bool,
    /// The first tool that is described as running bash, for trying a command line.
    pub shell: Option<ShellTool>,
}

/// How to call a policy's shell.
#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(optional_fields))]
pub struct ShellTool {
    /// The tool.
    pub tool: String,
    /// Its server.
    pub server: Option<String>,
    /// The dotted path of the argument that holds the command line.
    pub argument: String,
}

/// An answer, with its line of the audit log.
#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(optional_fields))]
pub struct Recorded {
    /// The answer's exact text.
    pub answer: String,
    /// The line. There is none for text that is no event, nor for a `start` that resumes.
    pub entry: Option<LogEntry>,
}

/// A line of the audit log.
#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(optional_fields))]
pub struct LogEntry {
    /// Its place in its session's chain, from 1.
    pub seq: u64,
    /// Its hash, which is the chain's new head.
    pub hash: String,
    /// The JSON text, without a line break.
    pub line: String,
}

/// The outcome of one step of a stored session.
#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(optional_fields))]
pub struct Transaction {
    /// The answer's exact text.
    pub answer: String,
    /// What to store, all or nothing, before the answer is given. Absent when nothing changed.
    pub commit: Option<Commit>,
}

/// A stored session's next state.
#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(optional_fields))]
pub struct Commit {
    /// Its snapshot.
    pub snapshot: String,
    /// The line to add to its log.
    pub entry: LogEntry,
    /// Its labels.
    #[cfg_attr(feature = "typescript", ts(type = "Record<string, unknown>"))]
    pub labels: Object,
    /// All its pending requests, so that a store can list them without opening it.
    pub pending: Vec<Pending>,
}

/// What a person typed at a terminal approver.
#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(optional_fields))]
pub struct Typed {
    /// The answer, lacking only `id` and `request`. Whatever is not understood refuses.
    pub resolve: Option<Resolve>,
    /// In place of an answer: text to show before reading another line, as when an edit is not JSON.
    pub again: Option<String>,
}
