//! What every store has to do.

use std::sync::Arc;
use std::time::Duration;

use serde_json::{Value, json};
use toolgate::store::{MemoryStore, PendingFilter, Store};
use toolgate::{Code, Context, Error, Policy, Resolve, Verdict};

use crate::{call, named, yes};

/// `open` gives a new connection to one store, as another process would have.
pub fn conforms(open: &dyn Fn() -> Arc<dyn Store>) {
    an_approval_outlives_its_process(open);
    requests_are_listed_by_label_and_token(open);
    an_expired_request_is_not_listed(open);
    a_pruned_session_denies(open);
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
        rusqlite::Connection::open(&file).unwrap().execute_batch("PRAGMA user_version = 2").unwrap();
        assert!(SqliteStore::open(&file).unwrap_err().to_string().contains("version 2"));

        std::fs::write(&file, "my notes").unwrap();
        assert!(SqliteStore::open(&file).unwrap_err().to_string().contains("not a database"));
        assert_eq!(std::fs::read_to_string(&file).unwrap(), "my notes");
    }
}
