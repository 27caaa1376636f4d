//! The PostgreSQL store, on a real server that each test starts on loopback.

#[cfg_attr(not(feature = "postgres-tls"), allow(dead_code))]
mod server;
mod silence;
#[cfg(feature = "postgres-tls")]
mod tls;

use std::time::Duration;

use serde_json::json;
use toolgate::store::{PostgresStore, Store};
use toolgate::{Code, Event, Fleet, Policy, Verdict};

pub use self::server::Server;
use crate::{call, named};

#[test]
fn conforms() {
    let Some(server) = Server::new() else { return };
    crate::stores::conforms(&|| server.store());
}

#[test]
fn an_event_writes_the_same_however_much_waits() {
    let Some(server) = Server::new() else { return };
    let written = || {
        let mut client = postgres::Client::connect(&server.url(), postgres::NoTls).unwrap();
        let row = client.query_one("SELECT (pg_current_wal_insert_lsn() - '0/0')::bigint", &[]).unwrap();
        row.get::<_, i64>(0) as u64
    };
    crate::stores::an_event_writes_the_same_however_much_waits(&server.store(), &written);
}

/// It runs inside tokio, where the driver alone would panic.
#[tokio::test]
async fn time_is_the_databases_and_a_restart_is_ridden_out() {
    let Some(server) = Server::new() else { return };
    let store = server.store();
    let session = Policy::from_text("full-auto").unwrap().stored_session(store.clone(), named("s")).unwrap();
    let before = store.now().unwrap();
    session.handle(&Event::from(call("1", "a", json!({}))).at(before + 3_600_000)).unwrap();
    let now = session.status().unwrap().now;
    assert!((before..=store.now().unwrap()).contains(&now));

    assert!(server.crash());
    let outcome = session.run_async(call("2", "b", json!({})), async |args| Ok::<_, ()>(args)).await;
    assert_eq!((outcome.decision.code, outcome.result), (Code::GateError, None));
    let error = PostgresStore::connect(&server.url()).err().unwrap();
    assert!(error.to_string().contains("refused"), "{error}");

    server.start();
    assert_eq!(session.decide(call("3", "c", json!({}))).decision, Verdict::Allow);
    assert_eq!(session.status().unwrap().agents[0].totals.calls, 2);
}

#[test]
fn a_connector_of_your_own_conforms() {
    let Some(server) = Server::new() else { return };
    crate::stores::conforms(&|| {
        let url = server.url();
        let connect = move || postgres::Client::connect(&url, postgres::NoTls);
        std::sync::Arc::new(PostgresStore::with_connector(connect).unwrap())
    });
}

#[test]
fn a_read_only_store_refuses_each_change_though_its_role_could_make_it() {
    let Some(server) = Server::new() else { return };
    let policy = Policy::from_text("full-auto").unwrap();
    policy.stored_session(server.store(), named("s")).unwrap();
    let before = server.dump();

    let store = std::sync::Arc::new(PostgresStore::connect_read_only(&server.url()).unwrap());
    assert_eq!(policy.resume(store.clone(), "s").unwrap().decide(call("1", "a", json!({}))).code, Code::GateError);
    assert!(store.prune(Duration::ZERO).unwrap_err().to_string().contains("only for reading"));
    assert!(Fleet::new(store).unwrap().stop(Default::default(), None).is_err());
    assert_eq!(server.dump(), before);
}

#[test]
fn a_reader_finds_the_store_that_a_writer_would() {
    let Some(server) = Server::new() else { return };
    Policy::from_text("manual").unwrap().stored_session(server.store(), named("s")).unwrap();
    server.sql("CREATE SCHEMA test; CREATE SCHEMA staging");
    assert_eq!(PostgresStore::connect_read_only(&server.url()).unwrap().sessions().unwrap(), ["s"]);
    assert_eq!(server.store().sessions().unwrap(), ["s"]);

    let staging = format!("{}?options=-csearch_path%3Dstaging,public", server.url());
    let error = PostgresStore::connect_read_only(&staging).err().unwrap();
    assert!(error.to_string().contains("one in the schema public"), "{error}");
    assert!(PostgresStore::connect(&staging).unwrap().sessions().unwrap().is_empty());
    assert!(PostgresStore::connect_read_only(&staging).unwrap().sessions().unwrap().is_empty());
}
