//! A real PostgreSQL server on loopback, for one test. The command's tests use it too.

use std::fs;
use std::net::TcpListener;
use std::os::unix::fs::{MetadataExt, chown};
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::Command;
use std::sync::Arc;

use toolgate::store::{PostgresStore, Store};

/// PostgreSQL refuses to run as root.
const NOBODY: u32 = 65534;

pub struct Server {
    programs: PathBuf,
    folder: tempfile::TempDir,
    pub port: u16,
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

    /// A file in the server's folder.
    pub fn file(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn sql(&self, statements: &str) {
        fs::write(self.file("input.sql"), statements).unwrap();
        assert!(self.run("psql", &["-X", "--set=ON_ERROR_STOP=1", "--file=input.sql", &self.url()]));
    }

    /// All that the database holds, less the key that differs in each dump.
    pub fn dump(&self) -> String {
        assert!(self.run("pg_dump", &["--file=dump.sql", &self.url()]));
        let dump = fs::read_to_string(self.file("dump.sql")).unwrap();
        dump.split_inclusive('\n').filter(|line| !line.contains("restrict ")).collect()
    }

    /// Makes `NAME.crt` and `NAME.key`, with these further arguments of `openssl req`.
    pub fn certificate(&self, name: &str, arguments: &str) {
        let key = format!("-newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout {name}.key");
        self.openssl(&format!("req -x509 {key} -out {name}.crt {arguments}"));
    }

    pub fn openssl(&self, arguments: &str) {
        assert!(self.run_here(Command::new("openssl").args(arguments.split(' '))));
    }

    /// Restarts it with this certificate, and refusing connections without TLS.
    pub fn require_tls(&self, name: &str) {
        assert!(self.crash());
        let settings = format!("ssl = on\nssl_cert_file = '../{name}.crt'\nssl_key_file = '../{name}.key'\n");
        fs::write(self.file("data/postgresql.conf"), settings).unwrap();
        let rules = "hostssl all test 127.0.0.1/32 trust\nhostssl all all 127.0.0.1/32 scram-sha-256\n";
        fs::write(self.file("data/pg_hba.conf"), rules).unwrap();
        self.start();
    }

    pub fn start(&self) {
        assert!(self.run("pg_ctl", &["start", "--wait", "--log=log"]));
    }

    /// Ends every process at once, so that the next start has to recover from the write-ahead log.
    pub fn crash(&self) -> bool {
        self.run("pg_ctl", &["stop", "--wait", "--mode=immediate"])
    }

    fn run(&self, program: &str, args: &[&str]) -> bool {
        self.run_here(Command::new(self.programs.join(program)).args(args))
    }

    fn run_here(&self, command: &mut Command) -> bool {
        if self.folder.path().metadata().unwrap().uid() == NOBODY {
            command.uid(NOBODY).gid(NOBODY);
        }
        let output = command.current_dir(&self.folder).env("PGDATA", "data").output().unwrap();
        eprint!("{}", String::from_utf8_lossy(&output.stderr));
        output.status.success()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.crash();
    }
}
