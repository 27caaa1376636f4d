//! Every public item of `toolgate`, but for those that its documentation hides.

use std::fmt::Debug;
use std::io::{BufRead, Write};
use std::path::{Path, PathBuf};
use std::pin::Pin;
use std::sync::Arc;
use std::time::Duration;

use serde::Serialize;
use serde_json::Value;
use toolgate::protocol::json::Object;
use toolgate::protocol::{
    self, Approval, Commit, Diagnostic, Explanation, Grant, PolicySource, Profile, ProfileChoice, ShellTool, Status,
    TestReport,
};
use toolgate::store::{
    MemoryStore, PendingFilter, PostgresStore, SessionRecord, SqliteStore, Step, Store, StoreError, StoredPending,
};
use toolgate::{
    Answer, ApprovalGate, Approver, Body, Call, CallError, CallResult, Code, Context, Decision, Error, ErrorCode,
    Event, GateDecision, GuardQuery, GuardResult, Outcome, Pending, Permit, Policy, PolicyBuilder, Receipt, Registry,
    Resolve, Response, Result, Risk, Session, Spawn, TerminalApprover, Trap, Turn, Verdict, runtime,
};

type FailedCall = CallError<std::io::Error>;

fields! { GateDecision { tool: String, approved: bool, code: Code } }
fields! { PendingFilter { labels: Object, request: Option<String> } }
fields! { SessionRecord { snapshot: String, labels: Object, seq: u64, head: String, updated_at: u64 } }
fields! { StoredPending { session: String, labels: Object, pending: Pending } }
variants! { FailedCall { Denied { 0: Box<Decision> }, Failed { 0: std::io::Error } } }
variants! { Error {
    Policy { 0: protocol::Error }, Event { 0: protocol::Error }, Request { 0: protocol::Error },
    Trap { 0: Arc<Trap> }, Store { 0: StoreError }, Runtime { 0: String },
} .. }

const _: fn(Trap) -> (String, usize, Vec<String>) = |Trap { cause, lost, lost_ids, .. }| (cause, lost, lost_ids);
const _: fn(Outcome<u8, i8>) -> (Decision, Option<Result<u8, i8>>, Option<String>) =
    |Outcome { decision, result, reminder, .. }| (decision, result, reminder);
const _: fn(Result<u8>) -> std::result::Result<u8, Error> = |result| result;
const _: fn(StoreError) -> Box<dyn std::error::Error + Send + Sync> = |error| error;

implement! { [Send + Sync + 'static]: Permit, Registry, ApprovalGate, Outcome<u8, i8> }
implement! { [Clone + Debug + Send + Sync]: Policy, PolicyBuilder, Session }
implement! { [Clone + Debug + PartialEq + Serialize + Send + Sync]: GateDecision, SessionRecord, StoredPending }
implement! { [Clone + Debug + Default + PartialEq + Send + Sync]: PendingFilter }
implement! { [Eq]: GateDecision }
implement! { [Debug]: Permit, Outcome<u8, i8>, MemoryStore, SqliteStore }
implement! { [Default]: MemoryStore, TerminalApprover }
implement! { [std::error::Error + Send + Sync]: Error, Trap, FailedCall }
implement! { [Into<Decision>]: Error }
implement! { [Store]: MemoryStore, SqliteStore, PostgresStore }
implement! { [Approver]: TerminalApprover }

const _: &[u8] = runtime::MODULE;
const _: fn(&str) -> Result<Vec<u8>> = runtime::precompile;
const _: unsafe fn(&'static [u8]) -> Result<()> = runtime::use_precompiled;

const _: fn(&Error) -> ErrorCode = Error::code;
const _: fn(&Error) -> protocol::Error = Error::detail;
const _: fn(Outcome<u8, i8>) -> Result<u8, CallError<i8>> = Outcome::into_result;

const _: fn(&str) -> Result<Policy> = Policy::from_text;
const _: fn(&Value) -> Result<Policy> = Policy::from_value;
const _: fn(PolicySource) -> Result<Policy> = Policy::from_source;
const _: fn() -> PolicyBuilder = Policy::builder;
const _: fn(&Policy) -> &Profile = Policy::profile;
const _: fn(&Policy) -> Option<&ShellTool> = Policy::shell;
const _: fn(&Policy) -> &PolicySource = Policy::source;
const _: fn(&Policy, Context) -> Result<Session> = Policy::session;
const _: fn(&Policy) -> Result<Session> = Policy::open;
const _: fn(&Policy, &str) -> Result<Session> = Policy::restore;
const _: fn(&Policy, Arc<dyn Store>, Context) -> Result<Session> = Policy::stored_session;
const _: fn(&Policy, Arc<dyn Store>, &str) -> Result<Session> = Policy::resume;
const _: fn(&Policy, GuardQuery) -> Result<GuardResult> = Policy::check_guard;
const _: fn(&Policy, Vec<String>, Option<&str>) -> Result<Vec<String>> = Policy::hidden;
const _: fn(&Policy) -> Result<Vec<TestReport>> = Policy::test;

const _: fn(PolicyBuilder, u32) -> PolicyBuilder = PolicyBuilder::memory_limit;
const _: fn(&mut PolicyBuilder) -> Result<Policy> = PolicyBuilder::load;
const _: fn(&mut PolicyBuilder) -> Result<Vec<Diagnostic>> = PolicyBuilder::check;
const _: fn(&PolicyBuilder) -> &PolicySource = PolicyBuilder::source;

const _: fn(&Session, Context) -> Result<Receipt> = Session::start;
const _: fn(&Session, &Event) -> Result<Answer> = Session::handle;
const _: fn(&Session, &str) -> Result<String> = Session::handle_json;
const _: fn(&Session, Call) -> Result<Explanation> = Session::explain;
const _: fn(&Session) -> Result<Status> = Session::status;
const _: fn(&Session) -> Result<Vec<Pending>> = Session::pending;
const _: fn(&Session) -> Result<Vec<Grant>> = Session::grants;
const _: fn(&Session) -> Result<String> = Session::snapshot;
const _: fn(&Session, &Policy) -> Result<()> = Session::replace_policy;
const _: fn(&Permit) -> Value = Permit::args;
const _: fn(&Permit) -> &Decision = Permit::decision;

const _: fn() -> Result<Registry> = Registry::new;
const _: [fn(&Registry, &str) -> Result<Profile>; 3] = [Registry::create, Registry::update, Registry::get];
const _: fn(&Registry, &str) -> Result<()> = Registry::delete;
const _: fn(&Registry) -> Result<Vec<Profile>> = Registry::list;
const _: fn(&Registry, &str) -> Result<Policy> = Registry::policy;
const _: fn(&Registry, Option<&str>) -> Result<()> = Registry::set_default;
const _: fn(&Registry, ProfileChoice) -> Result<Profile> = Registry::effective;
const _: fn(&Registry, &str, GuardQuery) -> Result<GuardResult> = Registry::evaluate_guard;

const _: fn(Approval) -> ApprovalGate = ApprovalGate::new;
const _: fn(&mut ApprovalGate, &str, &Object, Risk, bool) -> bool = ApprovalGate::approved;
const _: fn(&ApprovalGate) -> Option<&GateDecision> = ApprovalGate::last_decision;
const _: fn() -> TerminalApprover = TerminalApprover::new;

const _: fn(SqliteStore) -> Result<SqliteStore> = SqliteStore::without_sync;
const _: fn(&str) -> Result<PostgresStore> = PostgresStore::connect;
const _: fn(&dyn Store) -> Result<u64, StoreError> = |store| store.now();
const _: fn(&dyn Store) -> Vec<PathBuf> = |store| store.files();

// Each generic function is called with no more than the bounds that it was released with.

fn paths_and_texts(path: impl AsRef<Path> + Copy, text: impl Into<String> + Copy, session: Session) {
    let _: Result<Policy> = Policy::from_file(path);
    let _: PolicyBuilder = Policy::builder().layer(path).untrusted_layer(path).text(text, text);
    let _: Result<SqliteStore> = SqliteStore::open(path);
    let _: Result<()> = session.log_to(path);
    let _: Session = session.for_agent(text);
}

fn streams<I: BufRead + Send + Sync + 'static, O: Write + Send + Sync + 'static>(open: fn() -> (I, O)) {
    let _: ApprovalGate = ApprovalGate::with_streams(Approval::default(), open().0, open().1);
    let _: TerminalApprover = TerminalApprover::with_streams(open().0, open().1);
}

fn connector(connect: impl Fn() -> Result<postgres::Client, postgres::Error> + Send + Sync + 'static) {
    let _: Result<PostgresStore> = PostgresStore::with_connector(connect);
}

async fn events(session: Session, event: impl Into<Event> + Copy) {
    let _: Result<Answer> = session.send(event);
    let _: [Decision; 2] = [session.decide(event), session.decide_async(event).await];
    let _: [Result<Receipt>; 2] = [session.report(event), session.report_async(event).await];
}

async fn tools<T: Serialize, E>(session: Session, call: fn() -> Call, tool: impl Fn(Value) -> Result<T, E> + Copy) {
    let _: Result<T, CallError<E>> = session.wrap("tool", tool)(Value::Null);
    let _: Outcome<T, E> = session.run(call(), tool);
    let _: Outcome<T, E> = session.run_async(call(), |args| async { tool(args) }).await;
    let admitted: Result<Permit, Box<Decision>> = session.admit(call()).await;
    let _: Result<Receipt> = admitted.unwrap().settle(&tool(Value::Null)).await;
    let _: Result<Receipt> = session.admit(call()).await.unwrap().settle_with(CallResult::default()).await;
}

fn wrapped<T: Serialize + Send + 'static, E: Send + 'static, Running: Future<Output = Result<T, E>> + Send>(
    session: Session,
    tool: impl Fn(Value) -> Running + Send + Sync + 'static,
) -> impl Fn(Value) -> Pin<Box<dyn Future<Output = Result<T, CallError<E>>> + Send>> + Clone {
    session.wrap_async("tool", tool)
}

/// A runtime with several threads can take each of these.
fn spawned(session: Session, call: fn() -> Call) -> impl Future + Send + 'static {
    async move {
        session.decide_async(call()).await;
        session.report_async(call()).await;
        session.run_async(call(), |_| async { Ok::<u8, i8>(0) }).await;
        session.admit(call()).await.unwrap().settle(&Ok::<u8, i8>(0)).await;
        session.admit(call()).await.unwrap().settle_with(CallResult::default()).await;
    }
}

fn approvers(session: Session, approver: impl Approver) -> Session {
    session
        .with_approver(approver)
        .with_approver(|_: Pending| async { Resolve::default() })
        .with_approver(|_: Pending| async { None::<Resolve> })
}

/// A user's own approver and store, with only the methods that were required.
struct Own;

impl Approver for Own {
    fn ask(&self, _: Pending) -> Pin<Box<dyn Future<Output = Option<Resolve>> + Send + '_>> {
        Box::pin(async { None })
    }
}

impl Store for Own {
    fn transact(&self, _: &str, step: &mut Step<'_>) -> Result<(), StoreError> {
        let step: &mut (dyn FnMut(Option<String>, Option<u64>) -> Option<Commit> + Send) = step;
        step(None, None);
        Ok(())
    }

    fn session(&self, _: &str) -> Result<Option<SessionRecord>, StoreError> {
        Ok(None)
    }

    fn sessions(&self) -> Result<Vec<String>, StoreError> {
        Ok(Vec::new())
    }

    fn log(&self, _: &str) -> Result<Vec<String>, StoreError> {
        Ok(Vec::new())
    }

    fn pending(&self, _: &PendingFilter) -> Result<Vec<StoredPending>, StoreError> {
        Ok(Vec::new())
    }

    fn prune(&self, _: Duration) -> Result<u64, StoreError> {
        Ok(0)
    }
}
