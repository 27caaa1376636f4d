//! Faults that users report of other gates, each standing for its whole kind.

use std::rc::Rc;

use serde_json::{Value, json};
use toolgate_core::protocol::PolicySource;
use toolgate_core::{Policy, Session};

fn run(cases: &str) {
    let mut failures = Vec::new();
    for case in cases.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()) {
        let policy = Policy::load(&PolicySource::from_text(case["policy"].as_str().unwrap())).unwrap();
        let mut session = Session::new(Rc::new(policy));
        let mut start = case["context"].clone();
        start["event"] = json!("start");
        session.handle_json(&start.to_string()).unwrap();
        for step in case["steps"].as_array().unwrap() {
            let answer = session.handle_json(&step["send"].to_string()).map_or_else(|it| json!(it), |it| json!(it));
            let holds = |(field, wanted): (&String, &Value)| match wanted {
                Value::Array(any) => any.contains(&answer[field]),
                wanted => answer[field] == *wanted,
            };
            if !step["expect"].as_object().into_iter().flatten().all(holds) {
                failures.push(format!("{}\n  {step}\n  got {answer}", case["name"]));
            }
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

macro_rules! cases {
    ($($name:ident),*) => {$(
        #[test]
        fn $name() {
            run(include_str!(concat!("cases/", stringify!($name), ".jsonl")));
        }
    )*};
}

cases!(accidents, approvals, budgets, everyday, explanations, loops, readings, services, shell, targets);
