//! Processes that race on one stored session or on one shared counter, while some of them or the database are killed.

use std::collections::BTreeSet;
use std::io::{self, BufRead, BufReader, Lines, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};
use std::sync::Arc;
use std::{env, fs, thread};

use serde_json::{Value, json};
use toolgate::store::{PostgresStore, SqliteStore, Store};
use toolgate::{Body, Context, Event, Policy, runtime};

use crate::named;
use crate::postgres::Server;

const POLICY: &str = "
allow: [tool(work), tool(pay)]
limits:
  - { match: tool(work), max: 100 }
  - { match: tool(pay), sum: amount, max: 500, by: $customer }
";
const WORKERS: usize = 8;
const CALLS_EACH: usize = 30;

fn open(location: &str) -> Arc<dyn Store> {
    match location.starts_with("postgres:") {
        true => Arc::new(PostgresStore::connect(location).unwrap()),
        false => Arc::new(SqliteStore::open(location).unwrap()),
    }
}

/// The twin of fleet/worker.mjs and worker.py. The tests below start this binary again to run it.
#[test]
#[ignore = "it is a worker process, not a test"]
fn worker() {
    let (Ok(store), Ok(compiled)) = (env::var("FLEET_STORE"), env::var("FLEET_MODULE")) else {
        return;
    };
    // SAFETY: the parent wrote this private file from `precompile`.
    #[expect(unsafe_code, reason = "fifty processes would each compile the module")]
    unsafe { runtime::use_precompiled(fs::read(compiled).unwrap().leak()) }.unwrap();
    let (policy, store) = (Policy::from_text(POLICY).unwrap(), open(&store));
    let mut session = policy.stored_session(store.clone(), named("shared")).unwrap();
    println!("\n> ready");
    for event in io::stdin().lines().map(Result::unwrap) {
        if let Body::Start(context) = event.parse::<Event>().unwrap().body {
            session = policy.stored_session(store.clone(), context).unwrap();
        }
        let failed = |error: toolgate::Error| json!({ "error": error.detail() }).to_string();
        println!("> {}", session.handle_json(&event).unwrap_or_else(failed));
    }
}

struct Worker {
    process: Child,
    answers: Lines<BufReader<ChildStdout>>,
}

impl Worker {
    fn send(&mut self, event: &Value) {
        writeln!(self.process.stdin.as_ref().unwrap(), "{event}").unwrap();
    }

    fn read(&mut self) -> Option<String> {
        self.answers.find_map(|line| Some(line.ok()?.strip_prefix("> ")?.to_owned()))
    }

    fn answer(&mut self) -> Value {
        self.read().expect("the worker ended").parse().unwrap()
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        let _ = (self.process.kill(), self.process.wait());
    }
}

#[derive(Clone, Copy)]
enum Host {
    Rust,
    Node,
    Python,
}

const CHECKOUT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");
const PYTHON: &str = "target/python/bin/python";

impl Host {
    fn worker(self) -> Command {
        let twins = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/host/fleet");
        let (program, args) = match self {
            Self::Rust => (env::current_exe().unwrap(), vec!["fleet::worker", "--exact", "--ignored", "--nocapture"]),
            Self::Node => ("node".into(), vec!["worker.mjs"]),
            Self::Python => (Path::new(CHECKOUT).join(PYTHON), vec!["worker.py"]),
        };
        let mut command = Command::new(program);
        command.args(args).current_dir(twins);
        command
    }

    fn is_ready(self) -> bool {
        let built = match self {
            Self::Rust => return true,
            Self::Node => "pkg/dist",
            Self::Python => PYTHON,
        };
        let is_there = Path::new(CHECKOUT).join(built).exists();
        if !is_there {
            crate::skip(&format!("{built} is not there; `cargo xtask test rust` makes it"));
        }
        is_there
    }
}

/// Starts so many workers of these hosts in turn, all at once, so that they also race to create the schema and the session.
fn start(location: &str, count: usize, hosts: &[Host]) -> Vec<Worker> {
    static COMPILED: std::sync::OnceLock<Vec<u8>> = std::sync::OnceLock::new();
    let compiled = tempfile::NamedTempFile::new().unwrap();
    fs::write(&compiled, COMPILED.get_or_init(|| runtime::precompile(env!("TOOLGATE_TARGET")).unwrap())).unwrap();
    let spawn = |host: &Host| {
        let mut command = host.worker();
        command.env("FLEET_STORE", location).env("FLEET_POLICY", POLICY).env("FLEET_MODULE", compiled.path());
        let mut process = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        Worker { answers: BufReader::new(process.stdout.take().unwrap()).lines(), process }
    };
    let hosts: Vec<Host> = hosts.iter().copied().filter(|host| host.is_ready()).collect();
    let mut workers: Vec<_> = hosts.iter().cycle().take(count).map(spawn).collect();
    for worker in &mut workers {
        assert_eq!(worker.read().as_deref(), Some("ready"));
    }
    workers
}

fn postgres() -> Option<(Server, Vec<Worker>)> {
    let server = Server::new()?;
    let workers = start(&server.url(), WORKERS, &[Host::Rust, Host::Python, Host::Node]);
    Some((server, workers))
}

/// JavaScript has no store for SQLite.
fn sqlite(count: usize) -> (tempfile::TempDir, String, Vec<Worker>) {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("state.db").display().to_string();
    let workers = start(&file, count, &[Host::Rust, Host::Python]);
    (folder, file, workers)
}

/// The key makes it safe to send again when its answer was lost.
fn work(worker: usize, n: usize) -> Value {
    let id = format!("w{worker}-{n}.");
    json!({ "event": "call", "id": id, "key": id, "tool": "work", "args": { "id": id } })
}

/// Gives every worker the same stretch of its calls, without waiting for the answers.
fn send_work(workers: &mut [Worker], calls: std::ops::Range<usize>) {
    for n in calls {
        workers.iter_mut().enumerate().for_each(|(index, worker)| worker.send(&work(index, n)));
    }
}

fn answers(workers: &mut [Worker], each: usize) -> Vec<Value> {
    thread::scope(|scope| {
        let read = |worker: &mut Worker| Vec::from_iter((0..each).map(|_| worker.answer()));
        let readers: Vec<_> = workers.iter_mut().map(|worker| scope.spawn(move || read(worker))).collect();
        readers.into_iter().flat_map(|reader| reader.join().unwrap()).collect()
    })
}

fn count(answers: &[Value], field: &str, value: &str) -> usize {
    answers.iter().filter(|answer| answer[field] == value).count()
}

fn counted_calls(location: &str) -> u64 {
    let session = Policy::from_text(POLICY).unwrap().resume(open(location), "shared").unwrap();
    session.status().unwrap().agents[0].totals.calls
}

/// The ids of the calls in the log, which has no gap.
fn logged(location: &str) -> BTreeSet<String> {
    let store = open(location);
    let log = store.log("shared").unwrap();
    assert_eq!(log.len() as u64, store.session("shared").unwrap().unwrap().seq);
    log.iter().filter_map(|line| Some(line.split_once(r#""key":""#)?.1.split_once('"')?.0.into())).collect()
}

fn exactly_100_are_allowed(location: &str, workers: &mut [Worker], each: usize) {
    send_work(workers, 0..each);
    let answers = answers(workers, each);
    assert_eq!(count(&answers, "decision", "allow"), 100);
    assert_eq!(count(&answers, "code", "usage_limit"), answers.len() - 100);
    assert_eq!((counted_calls(location), logged(location).len()), (100, answers.len()));
}

fn one_claim_wins(workers: &mut [Worker]) {
    for round in 0..5 {
        let mut call = json!({ "event": "call", "id": format!("r{round}"), "tool": "refund", "args": { "n": round } });
        workers[0].send(&call);
        let request = workers[0].answer()["request"].clone();
        let approver = workers.last_mut().unwrap();
        approver.send(&json!({ "event": "resolve", "request": request, "approve": true }));
        assert_eq!(approver.answer()["code"], "approved");

        call["claim"] = true.into();
        workers.iter_mut().for_each(|worker| worker.send(&call));
        let claims = answers(workers, 1);
        assert_eq!(
            (count(&claims, "decision", "allow"), count(&claims, "code", "already_started")),
            (1, claims.len() - 1)
        );
    }
}

/// Kills the first and the last worker in mid-stream. The others then send all that those were given.
fn killed_workers_lose_nothing(location: &str, mut workers: Vec<Worker>) {
    send_work(&mut workers, 0..CALLS_EACH);
    let mut answered = Vec::new();
    for index in [WORKERS - 1, 0] {
        let mut victim = workers.remove(index);
        let first = [victim.read(), victim.read()];
        victim.process.kill().unwrap();
        let said = first.into_iter().flatten().chain(std::iter::from_fn(|| victim.read()));
        answered.push((index, said.map(|answer| answer.parse().unwrap()).collect::<Vec<Value>>()));
    }
    let mut all = answers(&mut workers, CALLS_EACH);
    let log = logged(location);
    for (index, before) in answered {
        assert!((0..before.len()).all(|n| log.contains(work(index, n)["id"].as_str().unwrap())));
        (0..CALLS_EACH).for_each(|n| workers[0].send(&work(index, n)));
        let again = answers(&mut workers[..1], CALLS_EACH);
        assert_eq!(again[..before.len()], before);
        all.extend(again);
    }
    assert_eq!((count(&all, "decision", "allow"), counted_calls(location)), (100, 100));
}

/// A conversation of the one customer, with its one payment. All workers together try to pay 600.
fn payment(worker: usize, n: usize) -> [Value; 2] {
    let id = format!("w{worker}-{n}");
    let start = json!({ "event": "start", "id": id, "vars": { "customer": "c1" } });
    [start, json!({ "event": "call", "id": id, "key": id, "tool": "pay", "args": { "amount": 2.5 }, "claim": true })]
}

/// Kills the workers in `victims` in mid-stream. Another then sends all that those were given.
fn exactly_the_cap_is_paid(location: &str, mut workers: Vec<Worker>, victims: &[usize]) {
    for n in 0..CALLS_EACH {
        for (index, worker) in workers.iter_mut().enumerate() {
            payment(index, n).iter().for_each(|event| worker.send(event));
        }
    }
    for (order, &index) in victims.iter().enumerate() {
        let mut victim = workers.remove(index);
        (0..3 + 4 * order).for_each(|_| _ = victim.answer());
    }
    let mut all = answers(&mut workers, 2 * CALLS_EACH);
    for &index in victims {
        (0..CALLS_EACH).flat_map(|n| payment(index, n)).for_each(|event| workers[0].send(&event));
        all.extend(answers(&mut workers[..1], 2 * CALLS_EACH));
    }
    assert_eq!(
        (count(&all, "decision", "allow"), count(&all, "code", "usage_limit")),
        (200, WORKERS * CALLS_EACH - 200)
    );

    let vars = serde_json::from_value(json!({ "customer": "c1" })).unwrap();
    let usage = Policy::from_text(POLICY).unwrap().usage(open(location), Context { vars, ..Context::default() });
    assert_eq!(usage.unwrap()[0].used, 500.into());
}

/// Each host has one among them.
const VICTIMS: [usize; 4] = [7, 5, 2, 0];

#[test]
fn all_three_hosts_pay_exactly_a_shared_cap_on_postgres() {
    let Some((server, workers)) = postgres() else { return };
    exactly_the_cap_is_paid(&server.url(), workers, &[]);
}

#[test]
fn a_shared_cap_is_paid_exactly_while_half_the_workers_on_postgres_are_killed() {
    let Some((server, workers)) = postgres() else { return };
    exactly_the_cap_is_paid(&server.url(), workers, &VICTIMS);
}

#[test]
fn a_shared_cap_is_paid_exactly_while_half_the_workers_on_sqlite_are_killed() {
    let (_folder, file, workers) = sqlite(WORKERS);
    exactly_the_cap_is_paid(&file, workers, &VICTIMS);
}

#[test]
fn eight_processes_race_on_sqlite() {
    let (_folder, file, mut workers) = sqlite(WORKERS);
    exactly_100_are_allowed(&file, &mut workers, CALLS_EACH);
    one_claim_wins(&mut workers);
}

#[test]
fn fifty_processes_race_on_sqlite() {
    let (_folder, file, mut workers) = sqlite(50);
    exactly_100_are_allowed(&file, &mut workers, 4);
}

#[test]
fn killing_workers_on_sqlite_loses_no_answer() {
    let (_folder, file, workers) = sqlite(WORKERS);
    killed_workers_lose_nothing(&file, workers);
}

#[test]
fn all_three_hosts_race_on_postgres() {
    let Some((server, mut workers)) = postgres() else { return };
    exactly_100_are_allowed(&server.url(), &mut workers, CALLS_EACH);
    one_claim_wins(&mut workers);
}

#[test]
fn killing_workers_on_postgres_loses_no_answer() {
    let Some((server, workers)) = postgres() else { return };
    killed_workers_lose_nothing(&server.url(), workers);
}

#[test]
fn killing_the_database_loses_no_answer_and_allows_nothing() {
    let Some((server, mut workers)) = postgres() else { return };
    send_work(&mut workers, 0..CALLS_EACH);
    let first = answers(&mut workers, 1);
    assert!(server.crash());
    let rest = answers(&mut workers, CALLS_EACH - 1);

    send_work(&mut workers, CALLS_EACH..CALLS_EACH + 2);
    for answer in answers(&mut workers, 2) {
        assert!(answer["error"].is_object() || answer["code"] == "gate_error", "{answer}");
    }

    server.start();
    let log = logged(&server.url());
    send_work(&mut workers, 0..CALLS_EACH);
    let again = answers(&mut workers, CALLS_EACH);
    for (index, n) in (0..WORKERS).flat_map(|index| (0..CALLS_EACH).map(move |n| (index, n))) {
        let before = if n == 0 { &first[index] } else { &rest[index * (CALLS_EACH - 1) + n - 1] };
        if before["decision"].is_string() && before["code"] != "gate_error" {
            assert!(log.contains(work(index, n)["id"].as_str().unwrap()));
            assert_eq!(&again[index * CALLS_EACH + n], before);
        }
    }
    assert_eq!((count(&again, "decision", "allow"), counted_calls(&server.url())), (100, 100));
}
