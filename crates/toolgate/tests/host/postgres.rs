//! The PostgreSQL store, on a real server that each test starts on loopback.

use std::fs;
use std::net::TcpListener;
use std::os::unix::fs::{MetadataExt, chown};
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::Command;
use std::sync::Arc;

use serde_json::json;
use toolgate::store::{PostgresStore, Store};
use toolgate::{Code, Event, Policy, Verdict};

use crate::{call, named};

/// PostgreSQL refuses to run as root.
const NOBODY: u32 = 65534;

pub struct Server {
    programs: PathBuf,
    folder: tempfile::TempDir,
    port: u16,
}

impl Server {
    pub fn new() -> Option<Self> {
        let on_path = std::env::split_paths(&std::env::var_os("PATH")?).collect::<Vec<_>>();
        let debian = glob::glob("/usr/lib/postgresql/*/bin").unwrap().flatten();
        let Some(programs) = debian.chain(on_path).find(|folder| folder.join("initdb").exists()) else {
            crate::skip("PostgreSQL is not installed; on Debian it is the package `postgresql`");
            return None;
        };
        let folder = tempfile::tempdir().unwrap();
        if folder.path().metadata().unwrap().uid() == 0 {
            chown(&folder, Some(NOBODY), Some(NOBODY)).unwrap();
        }
        let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
        let server = Self { programs, folder, port };
        assert!(
            server.run("initdb", &["--username=test", "--auth=trust", "--no-sync", "--encoding=UTF8", "--no-locale"])
        );
        let settings = format!("port = {port}\nlisten_addresses = '127.0.0.1'\nunix_socket_directories = ''\n");
        fs::write(server.folder.path().join("data/postgresql.auto.conf"), settings).unwrap();
        server.start();
        Some(server)
    }

    pub fn url(&self) -> String {
        format!("postgres://test@127.0.0.1:{}/postgres", self.port)
    }

    pub fn store(&self) -> Arc<dyn Store> {
        Arc::new(PostgresStore::connect(&self.url()).unwrap())
    }

    pub fn start(&self) {
        assert!(self.run("pg_ctl", &["start", "--wait", "--log=log"]));
    }

    /// Ends every process at once, so that the next start has to recover from the write-ahead log.
    pub fn crash(&self) -> bool {
        self.run("pg_ctl", &["stop", "--wait", "--mode=immediate"])
    }

    fn run(&self, program: &str, args: &[&str]) -> bool {
        let mut command = Command::new(self.programs.join(program));
        if self.folder.path().metadata().unwrap().uid() == NOBODY {
            command.uid(NOBODY).gid(NOBODY);
        }
        let output = command.args(args).current_dir(&self.folder).env("PGDATA", "data").output().unwrap();
        eprint!("{}", String::from_utf8_lossy(&output.stderr));
        output.status.success()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.crash();
    }
}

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
