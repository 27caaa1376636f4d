//! A host that speaks the driver's JSON.

use std::collections::BTreeMap;

use serde_json::{Value, json};
use toolgate_core::Engine;
use toolgate_core::protocol::PolicySource;

use crate::support::{merged, with_tools};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Keeping {
    InModule,
    Whole,
    InParts,
}

pub struct Host {
    engine: Engine,
    keeping: Keeping,
    /// The field of `drive` that names the session.
    home: Value,
    /// What lies at each path. The folders on the way need not be listed.
    pub disk: BTreeMap<String, Value>,
    texts: BTreeMap<String, String>,
    pub snapshot: Option<String>,
    pub rows: BTreeMap<u64, Value>,
    pub records: BTreeMap<String, Value>,
    /// How many records each step `records` has locked.
    pub locks: Vec<usize>,
    pub log: Vec<Value>,
    pub listens: bool,
    pub news: Vec<Value>,
    /// The name of each step so far.
    pub steps: Vec<String>,
    pub rows_read: usize,
    pub rows_written: usize,
}

impl Host {
    /// A session in `/ws` under `policy` and the usual tools.
    pub fn new(keeping: Keeping, policy: &str) -> Self {
        Self::with_context(keeping, &with_tools(policy), json!({}))
    }

    pub fn with_context(keeping: Keeping, policy: &str, context: Value) -> Self {
        let mut host = Self {
            engine: Engine::new(|| 0),
            keeping,
            home: Value::Null,
            disk: BTreeMap::new(),
            texts: BTreeMap::new(),
            snapshot: None,
            rows: BTreeMap::new(),
            records: BTreeMap::new(),
            locks: Vec::new(),
            log: Vec::new(),
            listens: false,
            news: Vec::new(),
            steps: Vec::new(),
            rows_read: 0,
            rows_written: 0,
        };
        let policy = host.request(&json!({ "load": PolicySource::from_text(policy) }))["policy"].clone();
        host.home = match keeping {
            Keeping::InModule => json!({ "session": host.request(&json!({ "open": { "policy": policy } })) }),
            _ => json!({ "policy": policy }),
        };
        let start = merged(json!({ "event": "start", "workspace": "/ws", "home": "/home/dev" }), context);
        assert_eq!(host.send(start)["ok"], true);
        host.steps.clear();
        host.locks.clear();
        host
    }

    pub fn request(&mut self, request: &Value) -> Value {
        let mut answer = Vec::new();
        self.engine.call(0, request.to_string().as_bytes(), &mut answer);
        serde_json::from_slice(&answer).unwrap()
    }

    pub fn send(&mut self, event: Value) -> Value {
        self.drive(json!({ "event": event }))
    }

    /// Starts a driver, and gives its first `ask` or `run`, or else what it ends in.
    pub fn drive(&mut self, fields: Value) -> Value {
        let drive = merged(merged(json!({ "disk": "unix", "listens": self.listens }), self.home.clone()), fields);
        self.take_steps(json!({ "drive": drive }))
    }

    pub fn reply(&mut self, waiting: &Value, fields: Value) -> Value {
        self.take_steps(json!({ "resume": merged(json!({ "driver": waiting["driver"] }), fields) }))
    }

    fn take_steps(&mut self, mut request: Value) -> Value {
        loop {
            let next = self.request(&request);
            let Some((name, step)) = next["step"].as_object().and_then(|step| step.iter().next()) else { return next };
            self.steps.push(name.clone());
            let fields = match name.as_str() {
                "links" => json!({ "links": Vec::from_iter(texts(step).map(|path| self.kind_of(path))) }),
                "entries" => json!({ "entries": Vec::from_iter(texts(&step["folders"]).map(|it| self.list(it))) }),
                "texts" => json!({ "texts": Vec::from_iter(texts(&step["files"]).map(|it| self.text_of(it, step))) }),
                "open" => json!({ "snapshot": self.snapshot, "in_parts": self.keeping == Keeping::InParts }),
                "read" => json!({ "snapshot": self.assembled() }),
                "release" => json!({}),
                "requests" => json!({ "requests": self.find(step) }),
                "records" => {
                    self.locks.push(texts(&step["lock"]).count());
                    json!({ "records": Vec::from_iter(texts(&step["names"]).map(|name| self.records.get(name))) })
                }
                "commit" | "save" => self.write(step),
                "tell" => {
                    self.news.extend_from_slice(step.as_array().unwrap());
                    json!({})
                }
                _ => return next,
            };
            request = json!({ "resume": merged(json!({ "driver": next["driver"] }), fields) });
        }
    }

    pub fn write_file(&mut self, path: &str, text: &str) {
        self.disk.insert(path.into(), json!("file"));
        self.texts.insert(path.into(), text.into());
    }

    fn text_of(&self, file: &str, step: &Value) -> Option<String> {
        Some(self.texts.get(file)?.chars().take(step["max"].as_u64().unwrap() as usize).collect())
    }

    fn kind_of(&self, path: &str) -> Value {
        let is_folder = || self.disk.keys().any(|other| other.starts_with(&format!("{path}/")));
        self.disk.get(path).cloned().unwrap_or_else(|| json!(if is_folder() { "folder" } else { "absent" }))
    }

    fn list(&self, folder: &str) -> Value {
        let mut listing = json!({ "files": [], "folders": [], "links": [] });
        let mut names = Vec::from_iter(self.disk.keys().filter_map(|it| it.strip_prefix(folder)?.split('/').next()));
        names.dedup();
        for name in names {
            let list = match self.kind_of(&format!("{folder}{name}")).as_str() {
                Some("file") => "files",
                Some(_) => "folders",
                None => "links",
            };
            listing[list].as_array_mut().unwrap().push(name.into());
        }
        listing
    }

    fn parked(&self) -> impl Iterator<Item = &Value> {
        self.rows.values().filter(|row| row["approved"] == false)
    }

    fn find(&mut self, wanted: &Value) -> Vec<Value> {
        let has_key = |row: &Value| texts(&row["keys"]).any(|key| texts(&wanted["keys"]).any(|it| it == key));
        let rows = (0..).zip(self.parked()).filter(|(n, row)| Some(*n) < wanted["oldest"].as_u64() || has_key(row));
        let found = Vec::from_iter(rows.map(|(_, row)| json!([row["state"], row["body"]])));
        self.rows_read += found.len();
        found
    }

    fn write(&mut self, change: &Value) -> Value {
        self.snapshot = change["snapshot"].as_str().or(change["head"].as_str()).map(String::from);
        let entries = change["entries"].as_array().into_iter().flatten().chain(change.get("entry"));
        self.log.extend(entries.map(|entry| entry["line"].clone()));
        for record in change["records"].as_array().into_iter().flatten() {
            self.records.insert(record["name"].as_str().unwrap().into(), record["value"].clone());
        }
        if change["clear"] == true {
            self.rows.clear();
        }
        for place in change["delete"].as_array().into_iter().flatten() {
            self.rows.remove(&place.as_u64().unwrap()).unwrap();
        }
        for row in change["put"].as_array().into_iter().flatten() {
            self.rows.insert(row["place"].as_u64().unwrap(), row.clone());
            self.rows_written += 1;
        }
        json!({})
    }

    fn assembled(&self) -> String {
        let mut snapshot = self.snapshot.clone().unwrap();
        if self.parked().count() > 0 {
            let pair = |row: &Value| format!("[{},{}]", row["state"].as_str().unwrap(), row["body"].as_str().unwrap());
            snapshot.pop();
            snapshot += &format!(r#","requests":[{}]}}"#, Vec::from_iter(self.parked().map(pair)).join(","));
        }
        snapshot
    }

    /// A stored session's state, opened and saved again.
    pub fn whole_snapshot(&mut self) -> Value {
        let snapshot = self.assembled();
        let session = self.request(&json!({ "restore": { "policy": self.home["policy"], "snapshot": snapshot } }));
        self.request(&json!({ "snapshot": { "session": session } }))
    }
}

fn texts(list: &Value) -> impl Iterator<Item = &str> {
    list.as_array().unwrap().iter().map(|text| text.as_str().unwrap())
}

pub fn call(id: &str, tool: &str, args: Value) -> Value {
    json!({ "event": "call", "id": id, "tool": tool, "args": args })
}
