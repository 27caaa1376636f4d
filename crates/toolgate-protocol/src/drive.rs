//! The driver: a host starts it with an event, and takes its steps until it is done. docs/abi.md has examples.

use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use crate::json::{Object, RawJson};
use crate::{Change, Commit, Decision, Handle, News, Platform, WantedRecords, WantedRequests};

/// Names a driver that waits for its host, inside one instance of the module.
pub type DriverId = u64;

/// Starts a driver. It is answered with a [`NextStep`], or at once with what its [`Task`] ends in.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(optional_fields))]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Drive {
    /// A session in the module.
    pub session: Option<Handle>,
    /// Or the policy of a session in a store.
    pub policy: Option<Handle>,
    /// With `policy`: that one only stands in, and the session goes on under the one that it last ran under.
    #[serde(skip_serializing_if = "crate::is_false")]
    #[cfg_attr(feature = "typescript", ts(as = "Option<_>", optional))]
    pub keeps_policy: bool,
    /// What to do.
    #[cfg_attr(feature = "typescript", ts(as = "Option<_>", optional))]
    pub task: Task,
    /// The system whose disk the host can look at. With none, no path is looked up.
    pub disk: Option<System>,
    /// The host keeps a log of this session in the module.
    #[serde(skip_serializing_if = "crate::is_false")]
    #[cfg_attr(feature = "typescript", ts(as = "Option<_>", optional))]
    pub logs: bool,
    /// The host wants the step `tell`.
    #[serde(skip_serializing_if = "crate::is_false")]
    #[cfg_attr(feature = "typescript", ts(as = "Option<_>", optional))]
    pub listens: bool,
    /// Events to handle first, in the same transaction where a store can. Their answers are only logged.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[cfg_attr(feature = "typescript", ts(optional, type = "Array<Event>"))]
    pub before: Vec<RawJson>,
    /// With the task `begin_turn`: the ids of the calls that have a result in the model's input.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[cfg_attr(feature = "typescript", ts(as = "Option<_>", optional))]
    pub answered: Vec<String>,
    /// With the task `begin_turn`: the model's input ends in something that a person said.
    #[serde(skip_serializing_if = "crate::is_false")]
    #[cfg_attr(feature = "typescript", ts(as = "Option<_>", optional))]
    pub from_user: bool,
    /// The time, for an event that has none.
    pub at: Option<u64>,
    /// The event.
    #[cfg_attr(feature = "typescript", ts(optional, type = "Event"))]
    pub event: Option<RawJson>,
    /// Or its text, where that may be no JSON.
    pub text: Option<String>,
    /// With a `result`: what the tool returned, however deep. See `MAX_OUTPUT_BYTES`.
    #[cfg_attr(feature = "typescript", ts(optional, type = "unknown"))]
    pub output: Option<RawJson>,
    /// With the task `redeem`: the `resolve` that came back for the call.
    #[cfg_attr(feature = "typescript", ts(optional, type = "Event"))]
    pub answer: Option<RawJson>,
    /// With a `start`: what its context is completed from.
    pub machine: Option<Box<Machine>>,
}

/// What a driver does with its event.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Task {
    /// Looks up its paths, and ends in its answer.
    #[default]
    Send,
    /// The same, with nothing looked up.
    Handle,
    /// Sees a call through to its result. It ends in the receipt for that, or in the decision by which it does not run.
    Run,
    /// The same, for a call that may run only on an approver's word.
    RunIfApproved,
    /// Sees a call through its asks, for a host that neither runs it nor claims it. An approval is used
    /// up. It ends in the last decision.
    Admit,
    /// Sees a recorded call through its asks, with nothing looked up or claimed. It ends in the last decision.
    Replay,
    /// Gives a call that a framework has paused its `answer`, if it is the call that was asked about and needs
    /// no role. It ends in a decision, and claims nothing.
    Redeem,
    /// Cancels a call that has just been judged if the same one waits for an approver with a role. It ends in
    /// the earlier one's ask, or in a receipt if there is none.
    WithdrawRepeat,
    /// Looks up a call's paths, and ends in its `FullExplanation`.
    Explain,
    /// Takes up a stored session, and ends in the receipt of a `start` that resumes it. It needs no event.
    Join,
    /// Sends the root's `turn` for a framework that pauses. First it refuses the requests with no role that the
    /// conversation has left behind, and sends `user` if a person spoke. It ends in a `TurnBegun`.
    BeginTurn,
    /// Ends in the session's `Status`. It needs no event.
    Status,
    /// Ends in a `CounterStatus` for each limit and budget. With a `start`, that is of the shared ones, for a
    /// session with this context. Otherwise it needs no event.
    Usage,
    /// Ends in a `RequestOutcome` for each of the latest requests that have ended. It needs no event.
    Outcomes,
    /// Ends in whether the policy reads the facts of a call.
    ReadsFacts,
}

/// What the task `begin_turn` ends in.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct TurnBegun {
    /// The decision on the turn.
    pub turn: Decision,
    /// Some request waits for an approver with a role.
    pub has_queued: bool,
}

impl TurnBegun {
    /// A turn's decision, and whether anything is queued.
    pub fn new(turn: Decision, has_queued: bool) -> Self {
        Self { turn, has_queued }
    }
}

/// A host's operating system, as far as its files differ.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum System {
    /// Linux, and any other that is not listed.
    Unix,
    /// macOS, whose names ignore case.
    Macos,
    /// Windows.
    Windows,
}

impl System {
    /// How it writes paths.
    pub fn platform(self) -> Platform {
        if self == Self::Windows { Platform::Windows } else { Platform::Posix }
    }
}

/// What a host's process knows.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(optional_fields))]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Machine {
    /// Its working directory.
    pub cwd: Option<String>,
    /// Its user's home folder.
    pub home: Option<String>,
    /// The absolute paths of the files that hold the policy, the log and the store.
    pub protect: Vec<String>,
}

/// A driver that waits, and what for.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct NextStep {
    /// Its name, for [`Resume`].
    pub driver: DriverId,
    /// What the host has to do.
    pub step: Step,
}

impl NextStep {
    /// A step of this driver.
    pub fn new(driver: DriverId, step: Step) -> Self {
        Self { driver, step }
    }
}

/// What a driver needs its host to do. Each names the fields of [`Resume`] that answer it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "snake_case")]
#[expect(missing_docs, reason = "each step's own line covers its fields")]
#[non_exhaustive]
pub enum Step {
    /// Tell what lies at each of these paths, without following it: `links`.
    Links(Vec<String>),
    /// List each of these folders. More than `max` entries of one are not needed: `entries`.
    Entries { folders: Vec<String>, max: u32 },
    /// Give the text of the first `max` bytes of each of these, if it is a regular file or a link to one: `texts`.
    Texts { files: Vec<String>, max: u32 },
    /// Add this line to the log.
    Log(String),
    /// Read the whole session from its store, with no lock: `snapshot`, `now`, `in_parts` and `fleet`.
    Read {},
    /// Lock the session in its store, and read it: `snapshot`, `now`, `in_parts` and `fleet`. The lock holds
    /// until `commit`, `save` or `release`, or the driver's end.
    Open {},
    /// Read these rows of a session that is kept in parts: `requests`.
    Requests(WantedRequests),
    /// Read these records of a store that keeps sessions in parts: `records`, `now` and `in_parts`.
    Records(WantedRecords),
    /// Write the whole session, and end the lock: nothing, or `conflict`.
    Commit(Box<Commit>),
    /// Write what has changed of a session that is kept in parts, and end the lock.
    Save(Box<Change>),
    /// End the lock with nothing written: nothing, or `conflict`.
    Release {},
    /// Ask the approver: `event`, which is a `resolve`, or a `result` to cancel the call.
    Ask(Box<Question>),
    /// Run the tool, with the decision's `args` if it has any: `event`, which is a `result` or a `give_back`, and
    /// `output`.
    Run(Box<Decision>),
    /// Pass these on to whoever listens.
    Tell(Vec<News>),
}

/// An ask, for an approver.
#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(optional_fields))]
#[non_exhaustive]
pub struct Question {
    /// The ask. After an edit, its `args` are those that it is about.
    pub ask: Decision,
    /// When the request was made.
    pub at: u64,
    /// For a request that expires: the milliseconds after which to reply `timed_out`.
    pub wait: Option<u64>,
}

impl Question {
    /// A question about this ask.
    pub fn new(ask: Decision, at: u64, wait: Option<u64>) -> Self {
        Self { ask, at, wait }
    }
}

/// A host's reply to a [`Step`]. It is answered as a [`Drive`] is.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(optional_fields))]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Resume {
    /// The driver.
    pub driver: DriverId,
    /// What lies at each path.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[cfg_attr(feature = "typescript", ts(as = "Option<_>", optional))]
    pub links: Vec<FileKind>,
    /// What each folder holds.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[cfg_attr(feature = "typescript", ts(as = "Option<_>", optional))]
    pub entries: Vec<Listing>,
    /// What each file holds, or null. What is not UTF-8 in one is U+FFFD.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[cfg_attr(feature = "typescript", ts(as = "Option<_>", optional))]
    pub texts: Vec<Option<String>>,
    /// The session's snapshot, unless the store has no such session.
    pub snapshot: Option<String>,
    /// The store's time, if it keeps one. It replaces the event's.
    pub now: Option<u64>,
    /// The store keeps pending requests in rows of their own, and records that its sessions share.
    #[serde(skip_serializing_if = "crate::is_false")]
    #[cfg_attr(feature = "typescript", ts(as = "Option<_>", optional))]
    pub in_parts: bool,
    /// The value of the store's record `fleet`.
    pub fleet: Option<String>,
    /// The value of each record that was wanted, or null.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[cfg_attr(feature = "typescript", ts(as = "Option<_>", optional))]
    pub records: Vec<Option<String>>,
    /// The session has changed since `open`, so nothing was written. The driver then begins again, with `open`.
    #[serde(skip_serializing_if = "crate::is_false")]
    #[cfg_attr(feature = "typescript", ts(as = "Option<_>", optional))]
    pub conflict: bool,
    /// The `state` and the `body` of each row that was wanted.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[cfg_attr(feature = "typescript", ts(as = "Option<_>", optional))]
    pub requests: Vec<(String, String)>,
    /// A `resolve`, a `result` or a `give_back`, with its time. The driver fills in which call it is about.
    #[cfg_attr(feature = "typescript", ts(optional, type = "Event"))]
    pub event: Option<RawJson>,
    /// With a `result`: what the tool returned, however deep. See `MAX_OUTPUT_BYTES`.
    #[cfg_attr(feature = "typescript", ts(optional, type = "unknown"))]
    pub output: Option<RawJson>,
    /// With a `resolve`: the arguments that the tool would now get, where they can have changed under the host.
    #[cfg_attr(feature = "typescript", ts(optional, type = "Record<string, unknown>"))]
    pub args: Option<Object>,
    /// With a `resolve`: the approver did not answer in time.
    #[serde(skip_serializing_if = "crate::is_false")]
    #[cfg_attr(feature = "typescript", ts(as = "Option<_>", optional))]
    pub timed_out: bool,
    /// With a `resolve`: its `facts` were looked up again, so they stand even if there are none.
    #[serde(skip_serializing_if = "crate::is_false")]
    #[cfg_attr(feature = "typescript", ts(as = "Option<_>", optional))]
    pub fresh_facts: bool,
}

/// What lies at a path, or why that cannot be told.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum FileKind {
    /// Anything but a folder or a link.
    File,
    /// A folder.
    Folder,
    /// A symbolic link to this. What is not Unicode in it is U+FFFD.
    Link(String),
    /// Nothing.
    Absent,
    /// The host has no permission to look.
    Closed,
    /// The system refuses the path for its length.
    TooLong,
    /// Looking failed in any other way.
    Failed,
}

/// The names in a folder. What is not Unicode in one is U+FFFD.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(optional_fields))]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Listing {
    /// Those that are neither folders nor links.
    pub files: Vec<String>,
    /// Those that are folders.
    pub folders: Vec<String>,
    /// Those that are symbolic links.
    pub links: Vec<String>,
    /// Why the folder could not be read, if it could not.
    pub fault: Option<FileKind>,
}
