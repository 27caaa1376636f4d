//! What every store has to do.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use serde_json::{Value, json};
use toolgate::store::{MemoryStore, PendingFilter, SessionRecord, Step, Store, StoreError, StoredPending};
use toolgate::{Code, Context, Error, Policy, Resolve, Verdict};

use crate::{call, named, yes};

/// `open` gives a new connection to one store, as another process would have.
pub fn conforms(open: &dyn Fn() -> Arc<dyn Store>) {
    an_approval_outlives_its_process(open);
    requests_are_listed_by_label_and_token(open);
    an_expired_request_is_not_listed(open);
    a_pruned_session_denies(open);
    a_store_that_wraps_this_one_shares_its_sessions(open);
}

fn manual() -> Policy {
    Policy::from_text("manual").unwrap()
}

fn an_approval_outlives_its_process(open: &dyn Fn() -> Arc<dyn Store>) {
    let id = "it's \0 é";
    let refund = || call("1", "refund", json!({ "note": "\0\\u0000" }));
    let request = manual().stored_session(open(), named(id)).unwrap().decide(refund()).request;
    assert_eq!(manual().resume(open(), id).unwrap().decide(Resolve { request, ..yes() }).code, Code::Approved);

    let session = manual().stored_session(open(), named(id)).unwrap();
    assert!(session.run(refund(), Ok::<_, ()>).result.is_some());
    assert!(session.handle_json("no event").unwrap().starts_with(r#"{"error""#));

    let (log, stored) = (open().log(id).unwrap(), open().session(id).unwrap().unwrap());
    assert_eq!((log.len(), stored.seq), (5, 5));
    assert!(log[4].contains(&stored.head));
    assert_eq!(stored.snapshot, session.snapshot().unwrap());
    assert_eq!(open().sessions().unwrap(), [id]);
}

fn requests_are_listed_by_label_and_token(open: &dyn Fn() -> Arc<dyn Store>) {
    let object = |value: Value| value.as_object().unwrap().clone();
    let ask = |id: &str, team: &str| {
        let context = Context { labels: object(json!({ "team": team, "tier": 1 })), ..named(id) };
        manual().stored_session(open(), context).unwrap().decide(call("1", "deploy", json!({}))).request
    };
    let (_, second, _) = (ask("a", "red"), ask("b", "blue"), ask("c", "red"));
    let list = |labels, request| {
        let waiting = open().pending(&PendingFilter { labels: object(labels), request }).unwrap();
        waiting.into_iter().map(|waiting| waiting.session).collect::<String>()
    };
    assert_eq!(list(json!({}), None), "abc");
    assert_eq!(list(json!({ "team": "red", "tier": 1 }), None), "ac");
    assert_eq!(list(json!({ "tier": "1" }), None), "");
    assert_eq!(list(json!({}), second.clone()), "b");
    manual().resume(open(), "b").unwrap().decide(Resolve { request: second, ..Resolve::default() });
    assert_eq!(list(json!({}), None), "ac");
}

fn an_expired_request_is_not_listed(open: &dyn Fn() -> Arc<dyn Store>) {
    let policy = Policy::from_text("approval: { timeout: 1ms }").unwrap();
    let session = policy.stored_session(open(), Context::default()).unwrap();
    let request = session.decide(call("1", "deploy", json!({}))).request;
    std::thread::sleep(Duration::from_millis(10));
    assert_eq!(open().pending(&PendingFilter { request: request.clone(), ..PendingFilter::default() }).unwrap(), []);
    assert_eq!(session.pending().unwrap(), []);
    assert_eq!(session.decide(Resolve { request, ..yes() }).code, Code::Expired);
}

fn a_pruned_session_denies(open: &dyn Fn() -> Arc<dyn Store>) {
    let session = Policy::from_text("full-auto").unwrap().stored_session(open(), named("old")).unwrap();
    assert_eq!(open().prune(Duration::MAX).unwrap(), 0);
    assert_eq!(open().prune(Duration::ZERO).unwrap(), 6);
    assert_eq!((open().log("old").unwrap(), open().pending(&PendingFilter::default()).unwrap()), (vec![], vec![]));

    let decision = session.decide(call("1", "ls", json!({})));
    assert_eq!((decision.decision, decision.code), (Verdict::Deny, Code::GateError));
    assert!(session.handle(&toolgate::Body::Step.into()).is_err());
    assert!(matches!(manual().resume(open(), "old"), Err(Error::Store(_))));
}

/// A store of a user's own, which passes on only the methods that it must.
struct Wrapper {
    inner: Arc<dyn Store>,
    /// Runs after the first try of an event, which is then thrown away, as by a store that takes no lock.
    rival: Mutex<Option<Box<dyn FnOnce() + Send>>>,
}

impl Wrapper {
    fn new(inner: Arc<dyn Store>) -> Arc<Self> {
        Arc::new(Self { inner, rival: Mutex::new(None) })
    }
}

impl Store for Wrapper {
    fn transact(&self, session: &str, step: &mut Step<'_>) -> Result<(), StoreError> {
        if let Some(rival) = self.rival.lock().unwrap().take() {
            step(self.session(session)?.map(|session| session.snapshot), None);
            rival();
        }
        self.inner.transact(session, step)
    }

    fn session(&self, id: &str) -> Result<Option<SessionRecord>, StoreError> {
        self.inner.session(id)
    }

    fn sessions(&self) -> Result<Vec<String>, StoreError> {
        self.inner.sessions()
    }

    fn log(&self, session: &str) -> Result<Vec<String>, StoreError> {
        self.inner.log(session)
    }

    fn pending(&self, filter: &PendingFilter) -> Result<Vec<StoredPending>, StoreError> {
        self.inner.pending(filter)
    }

    fn prune(&self, idle: Duration) -> Result<u64, StoreError> {
        self.inner.prune(idle)
    }
}

fn a_store_that_wraps_this_one_shares_its_sessions(open: &dyn Fn() -> Arc<dyn Store>) {
    let direct = manual().stored_session(open(), named("shared")).unwrap();
    let wrapped = manual().resume(Wrapper::new(open()), "shared").unwrap();
    let waiting = || {
        let listed =
            Vec::from_iter(open().pending(&PendingFilter::default()).unwrap().into_iter().map(|it| it.pending));
        assert_eq!(listed, direct.pending().unwrap());
        listed.into_iter().map(|pending| pending.call.id).collect::<String>()
    };
    let mut requests = Vec::new();
    for (id, session) in [("a", &direct), ("b", &wrapped), ("c", &direct), ("d", &direct)] {
        requests.push(session.decide(call(id, "deploy", json!({ "to": id }))).request);
    }
    assert_eq!(waiting(), "abcd");
    for (n, session, left) in [(2, &wrapped, "abd"), (0, &direct, "bd"), (3, &direct, "b")] {
        assert_eq!(session.decide(Resolve { request: requests[n].clone(), ..yes() }).code, Code::Approved);
        assert_eq!(waiting(), left);
    }
}

#[test]
fn a_store_that_takes_no_lock_may_try_an_event_again() {
    let policy = Policy::from_text("{extends: full-auto, limits: [{ match: tool(pay), max: 1, then: deny }]}").unwrap();
    let store = Wrapper::new(Arc::new(MemoryStore::default()));
    let session = policy.stored_session(store.clone(), named("s")).unwrap();
    let other = policy.resume(store.inner.clone(), "s").unwrap();
    let rival = move || assert_eq!(other.decide(call("1", "pay", json!({}))).decision, Verdict::Allow);
    *store.rival.lock().unwrap() = Some(Box::new(rival));
    let outcome = session.run(call("2", "pay", json!({})), Ok::<_, ()>);
    assert_eq!((outcome.decision.code, outcome.result), (Code::UsageLimit, None));
}

/// `written` tells how many bytes the database has put in its write-ahead log so far.
pub fn an_event_writes_the_same_however_much_waits(store: &Arc<dyn Store>, written: &dyn Fn() -> u64) {
    let cost_beside = |waiting: usize| {
        let session = manual().stored_session(store.clone(), named(&format!("beside {waiting}"))).unwrap();
        for n in 0..waiting {
            // Text that cannot be compressed.
            let text: String = (0..32).map(|_| uuid::Uuid::new_v4().simple().to_string()).collect();
            assert_eq!(session.decide(call(&n.to_string(), "deploy", json!({ "text": text }))).decision, Verdict::Ask);
        }
        let before = written();
        for _ in 0..10 {
            session.report(toolgate::Body::Step).unwrap();
        }
        assert_eq!(session.pending().unwrap().len(), waiting);
        written() - before
    };
    let (alone, beside_many) = (cost_beside(0), cost_beside(256));
    assert!(alone > 0 && beside_many < 2 * alone, "{alone} bytes, and {beside_many} beside 256 requests");
}

#[test]
fn memory_conforms() {
    let store = Arc::new(MemoryStore::default());
    conforms(&|| store.clone());
}

#[test]
fn a_stored_session_takes_a_new_policy() {
    let session = manual().stored_session(Arc::new(MemoryStore::default()), named("s")).unwrap();
    session.replace_policy(&Policy::from_text("deny: [tool(deploy)]").unwrap()).unwrap();
    assert_eq!(session.decide(call("1", "deploy", json!({}))).code, Code::DenyRule);
}

#[cfg(feature = "sqlite")]
mod sqlite {
    use toolgate::store::SqliteStore;

    use super::*;

    #[test]
    fn conforms() {
        let folder = tempfile::tempdir().unwrap();
        super::conforms(&|| Arc::new(SqliteStore::open(folder.path().join("state.db")).unwrap()));
    }

    #[test]
    #[cfg(unix)]
    fn its_files_are_private_and_protected() {
        use std::os::unix::fs::PermissionsExt;

        let folder = tempfile::tempdir().unwrap();
        let at = |name| folder.path().join(name);
        let store = Arc::new(SqliteStore::open(at("new/state.db")).unwrap());
        let policy = Policy::from_text("{extends: full-auto, tools: {edit: {writes: path}}}").unwrap();
        let session = policy.stored_session(store, named("s")).unwrap();
        let files = ["new", "new/state.db", "new/state.db-wal"].map(at);
        assert_eq!(
            files.each_ref().map(|file| file.metadata().unwrap().permissions().mode() & 0o777),
            [0o700, 0o600, 0o600]
        );
        assert_eq!(session.decide(call("1", "edit", json!({ "path": files[2] }))).code, Code::Protected);
    }

    #[test]
    fn many_short_lives_keep_the_write_ahead_log_small() {
        let folder = tempfile::tempdir().unwrap();
        let (policy, file) = (manual(), folder.path().join("state.db"));
        let open = || Arc::new(SqliteStore::open(&file).unwrap());
        for _ in 0..100 {
            policy.stored_session(open(), named("s")).unwrap().report(toolgate::Body::Step).unwrap();
        }
        assert!(file.with_extension("db-wal").metadata().map_or(0, |log| log.len()) <= 256 << 10);
        assert_eq!(open().log("s").unwrap().len(), 101);
    }

    #[test]
    fn an_event_writes_the_same_however_much_waits() {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("state.db");
        let store: Arc<dyn Store> = Arc::new(SqliteStore::open(&file).unwrap());
        // While somebody reads, the log is never begun again, and so only grows.
        let reader = rusqlite::Connection::open(&file).unwrap();
        reader.execute_batch("BEGIN; SELECT * FROM sessions").unwrap();
        let written = || file.with_extension("db-wal").metadata().unwrap().len();
        super::an_event_writes_the_same_however_much_waits(&store, &written);
    }

    #[test]
    fn a_file_of_version_1_is_upgraded_with_its_requests_as_they_were() {
        let session = manual().session(named("s")).unwrap();
        let odd = json!({ "note": "\0\\u0000 é\n", "id": u64::MAX, "share": 0.1 });
        let request = session.decide(call("1", "refund", odd.clone())).request;
        session.decide(call("2", "deploy", json!({})));
        let (pending, file) = (session.pending().unwrap(), tempfile::NamedTempFile::new().unwrap());
        let old = rusqlite::Connection::open(&file).unwrap();
        old.execute_batch(include_str!("../../src/store/sqlite/version-1.sql")).unwrap();
        let row = [serde_json::to_string(&pending).unwrap(), session.snapshot().unwrap()];
        old.execute("INSERT INTO sessions VALUES ('s', '{}', ?, 0, '', 0, ?)", row).unwrap();
        drop(old);

        let store = Arc::new(SqliteStore::open(&file).unwrap());
        let listed =
            || Vec::from_iter(store.pending(&PendingFilter::default()).unwrap().into_iter().map(|it| it.pending));
        assert_eq!(listed(), pending);
        let session = manual().resume(store.clone(), "s").unwrap();
        assert_eq!(session.decide(Resolve { request, ..yes() }).code, Code::Approved);
        assert_eq!(listed(), pending[1..]);
        assert_eq!(session.run(call("1", "refund", odd.clone()), Ok::<_, ()>).result, Some(Ok(odd)));
    }

    #[test]
    fn state_and_log_commit_together() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let store = Arc::new(SqliteStore::open(&file).unwrap());
        let session = Policy::from_text("full-auto").unwrap().stored_session(store, named("s")).unwrap();
        let before = session.snapshot().unwrap();
        let refuse = "CREATE TRIGGER no_room BEFORE INSERT ON log BEGIN SELECT raise(FAIL, 'no room'); END";
        rusqlite::Connection::open(&file).unwrap().execute_batch(refuse).unwrap();

        let decision = session.decide(call("1", "ls", json!({})));
        assert!(decision.code == Code::GateError && decision.reason.contains("no room"), "{decision:?}");
        assert_eq!(session.snapshot().unwrap(), before);
    }

    #[test]
    fn another_file_is_refused_and_left_alone() {
        let file = tempfile::NamedTempFile::new().unwrap();
        rusqlite::Connection::open(&file).unwrap().execute_batch("PRAGMA user_version = 99").unwrap();
        assert!(SqliteStore::open(&file).unwrap_err().to_string().contains("version 99"));

        std::fs::write(&file, "my notes").unwrap();
        assert!(SqliteStore::open(&file).unwrap_err().to_string().contains("not a database"));
        assert_eq!(std::fs::read_to_string(&file).unwrap(), "my notes");
    }
}
