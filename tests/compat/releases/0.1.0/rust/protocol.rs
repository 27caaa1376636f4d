//! Every public item of `toolgate-protocol`.

use std::collections::BTreeMap;
use std::fmt::{Debug, Display};
use std::hash::Hash;
use std::str::FromStr;

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use toolgate_protocol::json::{self, Object, Strict};
use toolgate_protocol::*;

fields! { Event { body: Body, agent: Option<String>, at: Option<u64>, key: Option<String> } }
variants! { Body {
    Start { 0: Context }, Step {}, User {}, Turn { 0: Turn }, Response { 0: Response }, Call { 0: Call },
    Resolve { 0: Resolve }, Result { 0: CallResult }, Spawn { 0: Spawn }, Exit {}, Grant { 0: NewGrant },
    Revoke { 0: Revoke }, Budget { 0: Budget }, Policy { 0: Replacement },
} .. }
fields! { Context {
    id: Option<String>, workspace: Option<String>, cwd: Option<String>, home: Option<String>,
    platform: Option<Platform>, case_sensitive: Option<bool>, interactive: Option<bool>, protected: Vec<String>,
    vars: Object, labels: Object, shadow: bool, match_retries: bool, tools_only: bool,
} }
variants! { Platform { Posix {}, Windows {} } }
fields! { Turn { input_tokens: Option<u64>, input_chars: Option<u64> } }
fields! { Response { text: Option<String>, model: Option<String>, usage: Option<Usage>, cost: Option<Amount> } }
fields! { Usage { input_tokens: Option<u64>, output_tokens: Option<u64>, cached_tokens: Option<u64> } }
fields! { Spawn { child: String, profile: Option<Value>, budget: Option<Budget> } }
fields! { Call {
    id: String, tool: String, args: Object, server: Option<String>, cwd: Option<String>,
    links: BTreeMap<String, String>, globs: BTreeMap<String, Vec<String>>, facts: Object, risk: Option<Risk>,
    requires_approval: bool, is_write: Option<bool>, annotations: Option<Annotations>, defer_risk: bool, claim: bool,
} }
fields! { Annotations { read_only: Option<bool>, destructive: Option<bool>, open_world: Option<bool> } }
fields! { Resolve {
    id: Option<String>, request: Option<String>, approve: bool, args: Option<Object>, links: BTreeMap<String, String>,
    facts: Object, remember: Option<Remember>, budget: Option<Budget>, reason: Option<String>, no_approver: bool,
    by: Option<String>, role: Option<String>,
} }
variants! { Remember { Session {}, For { 0: Duration } } }
fields! { CallResult {
    id: String, output: Option<Value>, digest: Option<String>, failed: bool, unconfirmed: bool, cost: Option<Amount>,
    cancelled: bool,
} }
fields! { Budget { cost: Option<Amount>, tokens: Option<u64> } }
fields! { NewGrant { rule: String, remember: Option<Remember> } }
fields! { Revoke { rule: String } }
fields! { Replacement { text: Option<String>, source: Option<PolicySource> } }
variants! { Answer { Decision { 0: Decision }, Receipt { 0: Receipt } } }
fields! { Decision {
    decision: Verdict, code: Code, reason: String, rule: Option<String>, risk: Option<Risk>, parts: Vec<Effect>,
    warning: Option<String>, limit: Option<Limit>, request: Option<String>, also: Vec<Concern>, role: Option<String>,
    expires_at: Option<u64>, remember: Vec<String>, args: Option<Object>, result: Option<String>, tools: Option<Tools>,
    hidden: Vec<String>, notice: Option<Notice>, shadow: bool, would: Option<Verdict>,
} }
fields! { Concern { code: Code, reason: String } }
fields! { Effect { kind: EffectKind, target: Option<String>, risk: Risk, span: Option<(u32, u32)> } }
variants! { EffectKind { Tool {}, Run {}, Read {}, Write {}, Fetch {}, Mention {} } }
fields! { Limit { agent: String, setting: String, max: Amount, observed: Amount } }
variants! { Tools { All {}, None {} } }
variants! { Notice { ToolsWithheld {}, CallDropped {}, ToolsRestored {} } .. }
fields! { Receipt {
    ok: bool, explained: Option<bool>, reminder: Option<String>, warning: Option<String>, totals: Option<Totals>,
    stop_reason: Option<Code>, limit: Option<Limit>, resumed: bool, shadow: bool,
} }
fields! { Totals { calls: u64, turns: u64, tokens: u64, cost: Amount } }
variants! { Verdict { Allow {}, Ask {}, Deny {}, Stop {} } }
variants! { Risk { Low {}, Medium {}, High {}, Critical {} } }
variants! { Code {
    RepeatCallLimit {}, CycleLimit {}, StallLimit {}, PollingLimit {}, DurationLimit {}, PerTurnInputExceeded {},
    SpawnLimit {}, DepthLimit {}, AgentLimit {}, ExplanationRequired {}, OneCallPerTurn {}, ExplanationMissing {},
    InvalidArguments {}, DenyRule {}, AskRule {}, Unresolved {}, UsageLimit {}, Protected {}, Denylist {}, Allowlist {},
    CallLimit {}, CostLimit {}, TokenLimit {}, WriteApproval {}, ApplyApproval {}, AutoApprove {}, ToolOverride {},
    AllowRule {}, Grant {}, RequiresApproval {}, RiskThreshold {}, BelowThreshold {}, Approved {}, Refused {},
    Expired {}, NoApprover {}, AlreadyStarted {}, WithinLimits {}, GateError {},
} .. }
fields! { Error { code: ErrorCode, message: String, diagnostics: Vec<Diagnostic>, file: Option<String> } }
variants! { ErrorCode {
    BadPolicy {}, MissingFile {}, BadEvent {}, UnknownAgent {}, DuplicateAgent {}, UnknownCall {}, UnknownRequest {},
    UnknownGrant {}, RoleRequired {}, KeyReused {}, BadSnapshot {}, BadTrace {}, BadArgument {}, Validation {},
    UnknownProfile {}, UnknownHandle {}, TooLarge {}, OutOfMemory {}, Trap {}, Store {},
} .. }
fields! { Failure { error: Error } }
fields! { Diagnostic { severity: Severity, message: String, hint: Option<String>, location: Location } }
variants! { Severity { Error {}, Warning {} } }
fields! { Location { file: String, line: u32, column: u32, length: u32 } }
fields! { PolicySource { layers: Vec<Layer>, files: BTreeMap<String, String> } }
fields! { Layer { name: String, untrusted: bool } }
fields! { Profile {
    name: Option<String>, description: Option<String>, built_in: bool, digest: String, guards: Guards,
    approval: Approval, safeguards: Safeguards, explanation_required: bool,
} }
fields! { Guards {
    tool_denylist: Vec<String>, tool_allowlist: Option<Vec<String>>, max_tool_calls_per_step: Option<u64>,
    max_total_cost: Option<Amount>, max_total_tokens: Option<u64>, require_approval_for_writes: bool,
    require_approval_for_apply: bool,
} }
fields! { Approval {
    auto_approve: bool, risk_threshold: Risk, tool_overrides: BTreeMap<String, bool>, timeout: Option<Duration>,
} }
fields! { Safeguards {
    max_children: Option<u32>, max_depth_below: Option<u32>, max_agents: Option<u32>, max_duration: Option<Duration>,
    repeat_call_limit: Option<u32>, cycle_limit: Option<u32>, stall_limit: Option<u32>, per_turn_input_max: Option<u64>,
} }
fields! { GuardQuery { tool: String, is_write: bool, cost_so_far: Option<f64>, calls_so_far: Option<i64> } }
fields! { GuardResult { allowed: bool, reason: Option<String>, requires_approval: bool } }
fields! { Status {
    id: Option<String>, labels: Object, policy: String, now: u64, pending: Vec<Pending>, grants: Vec<Grant>,
    agents: Vec<AgentStatus>, marks: Vec<String>,
} }
fields! { Pending { request: String, agent: String, at: u64, call: Call, ask: Decision } }
fields! { Grant { rule: String, expires_at: Option<u64> } }
fields! { AgentStatus {
    id: String, parent: Option<String>, depth: u32, totals: Totals, budget: Budget, left: Budget,
    stop_reason: Option<Code>,
} }
fields! { NamedPaths { paths: Vec<String>, globs: Vec<String> } }
fields! { Explanation {
    effects: Vec<Effect>, stages: Vec<StageReport>, decision: Decision, location: Option<Location>,
} }
variants! { Stage {
    Safeguards {}, Explanation {}, Arguments {}, Rules {}, Limits {}, Protected {}, Guards {}, Approval {},
} .. }
fields! { StageReport {
    stage: Stage, decision: Verdict, code: Option<Code>, reason: Option<String>, rule: Option<String>,
    location: Option<Location>,
} }
fields! { TestReport { name: String, location: Location, failure: Option<String> } }
variants! { Request {
    Configure { memory: u32 }, Load { 0: PolicySource }, Check { 0: PolicySource }, Schema {}, Shipped {},
    Test { policy: Handle }, Guard { policy: Handle, query: GuardQuery },
    Hidden { policy: Handle, server: Option<String>, tools: Vec<String> }, Open { policy: Handle },
    Restore { policy: Handle, snapshot: String }, Snapshot { session: Handle },
    Status { session: Handle, at: Option<u64> }, Paths { session: Handle, event: Box<Event> },
    Explain { session: Handle, event: Box<Event> }, Record { session: Handle, event: String },
    Transact { policy: Handle, snapshot: Option<String>, event: String, at: Option<u64> },
    Gate { settings: Approval, tool: String, risk: Risk, requires_approval: bool }, Prompt { 0: Box<Prompt> },
    Typed { line: String, can_remember: bool }, Confirms { line: String }, OpenRegistry {},
    Registry { registry: Handle, action: RegistryAction },
    OpenTrace { policy: PolicySource, options: Box<TraceOptions> },
    Feed { reader: Handle, file: String, text: String, end: bool }, Finish { reader: Handle }, Close { handle: Handle },
} .. }
variants! { RegistryAction {
    Create { text: String }, Update { text: String }, Delete { name: String }, Get { name: String },
    Source { name: String }, List {}, SetDefault { name: Option<String> }, Effective { 0: ProfileChoice },
    Guard { name: String, query: GuardQuery },
} .. }
fields! { ProfileChoice {
    plan: Option<String>, action: Option<String>, project: Option<String>, environment: Option<String>,
} }
fields! { Prompt { tool: String, args: Object, risk: Risk, ask: Option<Decision> } }
variants! { Reply {
    Done { 0: Receipt }, Handle { 0: Handle }, Text { 0: String }, Texts { 0: BTreeMap<String, String> },
    Flag { 0: bool }, Flags { 0: Vec<bool> }, Loaded { 0: Loaded }, Diagnostics { 0: Vec<Diagnostic> },
    Tests { 0: Vec<TestReport> }, Guard { 0: GuardResult }, Decision { 0: Decision }, Status { 0: Status },
    Paths { 0: NamedPaths }, Explanation { 0: Explanation }, Recorded { 0: Recorded }, Transaction { 0: Transaction },
    Typed { 0: Typed }, Profile { 0: Profile }, Profiles { 0: Vec<Profile> }, Source { 0: PolicySource },
    Rows { 0: Vec<TraceRow> }, Report { 0: Box<TraceReport> },
} .. }
fields! { Loaded { policy: Handle, profile: Profile, names_paths: bool, shell: Option<ShellTool> } }
fields! { ShellTool { tool: String, server: Option<String>, argument: String } }
fields! { Recorded { answer: String, entry: Option<LogEntry> } }
fields! { LogEntry { seq: u64, hash: String, line: String } }
fields! { Transaction { answer: String, commit: Option<Commit> } }
fields! { Commit { snapshot: String, entry: LogEntry, labels: Object, pending: Vec<Pending> } }
fields! { Typed { resolve: Option<Resolve>, again: Option<String> } }
fields! { TraceOptions {
    task: Option<TraceTask>, workspace: Option<String>, home: Option<String>, limit: Option<u32>,
    max_sessions: Option<u32>, rows: Option<bool>, by: Option<String>, against: Option<PolicySource>,
    verify: Option<bool>, heads: Option<BTreeMap<String, String>>, false_stop_rate: Option<f64>,
} }
variants! { TraceTask { Replay {}, Calibrate {}, Suggest {} } .. }
fields! { TraceRow {
    run: String, file: String, line: u64, agent: Option<String>, tool: Option<String>, summary: String,
    decision: Verdict, code: Code, rule: Option<String>, against: Option<OtherDecision>,
} }
fields! { OtherDecision { decision: Verdict, code: Code, rule: Option<String> } }
fields! { TraceReport {
    runs: Runs, events: u64, calls: u64, skipped: u64, warnings: Vec<TraceNote>, replay: Option<Replay>,
    against: Option<Comparison>, verification: Option<Verification>, calibration: Option<Calibration>,
    suggestions: Option<Suggestions>,
} }
fields! { Runs { total: u64, solved: u64, unsolved: u64 } }
fields! { TraceNote { file: String, line: u64, message: String } }
fields! { Replay {
    decisions: Vec<DecisionCount>, stopped: Runs, calls_saved: u64, stops: Vec<StoppedRun>, groups: Vec<RunGroup>,
} }
fields! { DecisionCount { decision: Verdict, code: Code, rule: Option<String>, count: u64 } }
fields! { StoppedRun { at: TraceRow, solved: Option<bool>, calls_saved: u64 } }
fields! { RunGroup { name: String, runs: Runs, stopped: Runs, calls_saved: u64 } }
fields! { Comparison { stricter: u64, looser: u64, changes: Vec<TraceRow> } }
fields! { Verification { reproduced: u64, anchored: u64, failed: u64, faults: Vec<TraceNote> } }
fields! { Calibration {
    false_stop_rate: f64, good_runs: u64, current: Runs, recommended: Runs, safeguards: Vec<Curve>,
} }
fields! { Curve {
    setting: String, current: Option<u64>, recommended: Option<u64>, peak: u64, candidates: Vec<Candidate>,
} }
fields! { Candidate { value: u64, reached: Runs, stopped: Runs, calls_saved: u64 } }
fields! { Suggestions { prompts: u64, without_rule: u64, allow: Vec<Suggestion> } }
fields! { Suggestion { rules: Vec<String>, prompts: u64 } }

implement! { [Clone + Debug + DeserializeOwned + PartialEq + Serialize + Send + Sync]:
    Event, Answer, Decision, Concern, Effect, Limit, Profile, Status, Pending, Grant, AgentStatus, Explanation,
    StageReport, TestReport, Request, RegistryAction, Loaded, ShellTool, Recorded, LogEntry, Transaction, Commit, Typed,
    TraceRow, OtherDecision, DecisionCount, StoppedRun,
}
implement! { [Clone + Debug + PartialEq + Serialize + Send + Sync]: Body, Reply }
implement! { [Clone + Debug + Default + DeserializeOwned + PartialEq + Serialize + Send + Sync]:
    Context, Turn, Response, Usage, Spawn, Call, Annotations, Resolve, CallResult, Budget, NewGrant, Revoke,
    Replacement, Receipt, Totals, PolicySource, Layer, Guards, Approval, Safeguards, GuardQuery, NamedPaths,
    ProfileChoice, Prompt, TraceOptions, TraceReport, Replay, RunGroup, Comparison, Verification, Calibration, Curve,
    Candidate, Suggestions, Suggestion,
}
implement! { [Clone + Copy + Debug + DeserializeOwned + Eq + Ord + PartialEq + PartialOrd + Serialize + Send + Sync]:
    Platform, EffectKind, Tools, Notice, Severity, Stage,
}
implement! { [Clone + Copy + Debug + DeserializeOwned + Eq + PartialEq + Serialize + Send + Sync]: Remember }
implement! { [Clone + Copy + Debug + DeserializeOwned + Eq + Hash + Ord + PartialEq + PartialOrd + Serialize + Send + Sync]:
    Verdict, Code,
}
implement! { [Clone + Copy + Debug + Default + DeserializeOwned + Eq + Hash + Ord + PartialEq + PartialOrd + Serialize + Send + Sync]:
    Risk,
}
implement! { [Clone + Debug + DeserializeOwned + Eq + PartialEq + Serialize + Send + Sync]:
    Error, Failure, Diagnostic, GuardResult, TraceNote,
}
implement! { [Clone + Copy + Debug + DeserializeOwned + Eq + Hash + PartialEq + Serialize + Send + Sync]: ErrorCode }
implement! { [Clone + Debug + Default + DeserializeOwned + Eq + Ord + PartialEq + PartialOrd + Serialize + Send + Sync]:
    Location,
}
implement! { [Clone + Copy + Debug + Default + DeserializeOwned + Eq + PartialEq + Serialize + Send + Sync]:
    TraceTask, Runs,
}
implement! { [Copy + Debug + Display + Hash + Ord + Serialize + DeserializeOwned + FromStr<Err = String>]: Amount, Duration }
implement! { [Default + From<u64> + TryFrom<f64, Error = String>]: Amount }
implement! { [Display]: Verdict, Risk, Code, ErrorCode, EffectKind, Stage, Notice, Diagnostic }
implement! { [FromStr<Err = Error>]: Event, Risk }
implement! { [FromStr<Err = String>]: Remember }
implement! { [std::error::Error]: Error }
implement! { [std::ops::AddAssign]: Runs }
implement! { [DeserializeOwned]: Strict }
implement! { [Into<Event>]:
    Body, Context, Turn, Response, Call, Resolve, CallResult, Spawn, NewGrant, Revoke, Budget, Replacement,
}
fields! { Strict { 0: Value } }

const _: (u32, &str, usize, usize, u64) =
    (ABI_VERSION, ROOT, MAX_EVENT_BYTES, MAX_POLICY_BYTES, json::MAX_SAFE_INTEGER);
const _: [Amount; 2] = [Amount::ZERO, Amount::MAX];
const _: fn(Handle, Object) -> (u32, serde_json::Map<String, Value>) = |handle, object| (handle, object);

const _: [fn(Amount, Amount) -> Amount; 2] = [Amount::plus, Amount::minus];
const _: fn(Amount, u64, u64) -> Amount = Amount::scaled;
const _: fn(Amount) -> f64 = Amount::to_f64;
const _: fn(&str) -> Result<Answer, Error> = Answer::from_json;
const _: fn(&Answer) -> Option<&Decision> = Answer::decision;
const _: fn(Event, u64) -> Event = Event::at;
const _: fn() -> GuardResult = GuardResult::allowed;
const _: fn(Option<bool>) -> Runs = Runs::one;
const _: fn(Runs) -> u64 = Runs::unlabelled;
const _: fn() -> String = typescript::declarations;

const fn millis(duration: Duration) -> u64 {
    duration.millis()
}

fn texts(text: impl Into<String> + Copy, event: Event) {
    let _: Call = Call::new(text, text, Object::new());
    let _: Decision = Decision::new(Verdict::Allow, Code::Approved, text);
    let _: Error = Error::new(ErrorCode::BadEvent, text);
    let _: Event = event.for_agent(text);
    let _: GuardResult = GuardResult::blocked(text);
    let _: PolicySource = PolicySource::from_text(text);
}

fn parsed<'de, D: serde::Deserializer<'de>, T: FromStr<Err = String>>(from: D) -> Result<T, D::Error> {
    json::parsed(from, "text")
}
