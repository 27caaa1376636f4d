//! Reading a store changes nothing in it, and no command makes a store in a place that is named.

use std::collections::BTreeMap;
use std::fs::{self, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::Command;
use std::sync::Arc;

use toolgate::store::SqliteStore;
use toolgate::{Call, Context, Policy};

use crate::postgres::Server;
use crate::{Folder, Ran};

const RELEASE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/compat/releases/0.1.0");
/// Each command that reads, and what it prints only if it has found something.
const READING: [(&str, &str); 8] = [
    ("pending", "toolgate approve"),
    ("pending --limit 1", "toolgate approve"),
    ("pending --approved", "No approved call"),
    ("log --verdict ask", "asked"),
    ("log --sessions", "Z  "),
    ("suggest manual", "allow:"),
    ("replay --verify", "line"),
    ("fleet", "no stop"),
];
const WRITING: [&str; 5] = ["approve 000000000000", "refuse 000000000000", "prune", "prune --label a=b", "fleet stop"];
/// Permissions do not hold for root.
const NOBODY: u32 = 65534;

fn released(file: &str) -> String {
    fs::read_to_string(format!("{RELEASE}/{file}")).unwrap()
}

fn run(folder: &Folder, line: &str, place: &str) -> Ran {
    folder.run(&line.split(' ').chain(["--store", place]).collect::<Vec<_>>())
}

#[track_caller]
fn read_all(run: impl Fn(&str) -> Ran) {
    for (line, words) in READING {
        let ran = run(line);
        assert!(ran.code == 0 && ran.stdout.contains(words), "{line}: {ran:?}");
    }
}

fn ask_in(store: Arc<dyn toolgate::store::Store>) {
    let session = Policy::from_text("manual").unwrap().stored_session(store, Context::default()).unwrap();
    session.decide(Call::new("1", "mail", Default::default()));
}

fn released_file(folder: &Folder, name: &str) {
    // Its requests would have expired by now.
    let sql =
        released("recorded/sqlite.sql") + "UPDATE sessions SET pending = replace(pending, 'expires_at', 'ended_at')";
    rusqlite::Connection::open(folder.path(name)).unwrap().execute_batch(&sql).unwrap();
}

#[test]
fn a_file_keeps_its_bytes_whichever_release_wrote_it() {
    let folder = Folder::new();
    released_file(&folder, "old.db");
    ask_in(Arc::new(SqliteStore::open(folder.path("new.db")).unwrap()));
    for name in ["old.db", "new.db"] {
        let bytes = || [name, &format!("{name}-wal")].map(|file| fs::read(folder.path(file)).unwrap_or_default());
        let before = bytes();
        read_all(|line| run(&folder, line, name));
        assert_eq!(run(&folder, "approve 000000000000", name).code, 2);
        assert!(bytes() == before, "{name}");
    }
    assert!(!folder.path("home").exists());
}

#[test]
fn a_user_who_may_not_write_reads_it_and_leaves_nothing_beside_it() {
    let folder = Folder::new().with("data 100%?/notes", "");
    released_file(&folder, "data 100%?/old.db");
    ask_in(Arc::new(SqliteStore::open(folder.path("data 100%?/new.db")).unwrap()));
    let data = folder.path("data 100%?");
    let files = || -> BTreeMap<PathBuf, Vec<u8>> {
        fs::read_dir(&data).unwrap().flatten().map(|file| (file.path(), fs::read(file.path()).unwrap())).collect()
    };
    let set_mode = |path: &PathBuf, mode| fs::set_permissions(path, Permissions::from_mode(mode)).unwrap();
    // The other user may have no way to where it was built.
    fs::copy(env!("CARGO_BIN_EXE_toolgate"), folder.path("toolgate")).unwrap();
    set_mode(&folder.path(""), 0o755);
    let before = files();
    before.keys().for_each(|file| set_mode(file, 0o444));

    for (folder_mode, name) in [(0o555, "old.db"), (0o555, "new.db"), (0o777, "old.db"), (0o777, "new.db")] {
        set_mode(&data, folder_mode);
        read_all(|line| {
            let mut command = Command::new("env");
            if data.metadata().unwrap().uid() == 0 {
                command.uid(NOBODY).gid(NOBODY);
            }
            command.arg(folder.path("toolgate")).args(line.split(' ')).args(["--store", name]);
            Ran::of(command.current_dir(&data), "")
        });
        assert!(files() == before, "{name}");
    }
}

#[test]
fn a_role_with_only_select_reads_a_database_whichever_release_wrote_it() {
    let Some(server) = Server::new() else { return };
    let folder = Folder::new();
    server.sql(&released("recorded/postgres.sql"));
    server.sql("CREATE ROLE auditor LOGIN");
    for version in ["released", "upgraded"] {
        server.sql("GRANT SELECT ON ALL TABLES IN SCHEMA public TO auditor");
        let before = server.dump();
        read_all(|line| run(&folder, line, &server.url()));
        read_all(|line| run(&folder, line, &server.url().replace("test@", "auditor@")));
        assert_eq!(server.dump(), before, "{version}");
        ask_in(server.store());
    }
}

#[test]
fn a_released_session_is_answered_only_with_its_policy() {
    let Some(server) = Server::new() else { return };
    let folder = Folder::new().with("p.yaml", released("sessions/stored/policy.yaml"));
    server.sql(&released("recorded/postgres.sql"));
    let before = server.dump();
    let approve = "approve 60b8bbd4b602 --role manager";
    assert!(run(&folder, approve, &server.url()).stderr.contains("Give it with --policy"));
    assert_eq!(server.dump(), before);
    let ran = run(&folder, &format!("{approve} --policy p.yaml"), &server.url());
    assert!(ran.code == 0 && ran.stdout.contains("Approved mail"), "{ran:?}");
}

#[test]
fn no_store_is_made_where_there_is_none() {
    let folder = Folder::new().with("empty.db", "").with("notes.txt", "These are notes, and no database.");
    let other = "CREATE TABLE sessions (user); PRAGMA user_version = 1";
    rusqlite::Connection::open(folder.path("other.db")).unwrap().execute_batch(other).unwrap();
    let refuses = |place: &str, words: &str| {
        for line in READING.map(|(line, _)| line).into_iter().chain(WRITING) {
            let ran = run(&folder, line, place);
            assert!(ran.code == 2 && ran.stderr.contains(words), "{line} {place}: {ran:?}");
        }
    };
    for (name, words) in [
        ("absent.db", "no store at absent.db"),
        ("empty.db", "holds no toolgate store"),
        ("other.db", "holds no toolgate store"),
        ("notes.txt", "not a database"),
    ] {
        let before = fs::read(folder.path(name)).ok();
        refuses(name, words);
        assert_eq!(fs::read(folder.path(name)).ok(), before);
    }
    assert_eq!(fs::read_dir(folder.path("")).unwrap().count(), 3);

    let Some(server) = Server::new() else { return };
    let before = server.dump();
    refuses(&server.url(), "holds no toolgate store");
    assert_eq!(server.dump(), before);
}
