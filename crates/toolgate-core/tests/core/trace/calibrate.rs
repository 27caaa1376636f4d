use serde_json::{Value, json};

use super::*;

fn calibrate(text: &str, rate: f64) -> Value {
    read("full-auto", json!({ "task": "calibrate", "false_stop_rate": rate }), text)["calibration"].clone()
}

fn curve<'a>(calibration: &'a Value, setting: &str) -> &'a Value {
    calibration["safeguards"].as_array().unwrap().iter().find(|it| it["setting"] == setting).unwrap()
}

/// Seeded runs that loop, stall, grow their input, spawn and take their time.
fn varied_runs() -> String {
    let mut random = fastrand::Rng::with_seed(7);
    let mut events = Vec::new();
    for index in 0..25 {
        events.push(start(&index.to_string(), Some(random.bool())));
        let (kinds, outputs, is_cycle) = (random.u32(1..5), random.u32(1..3), random.bool());
        let (mut agents, mut at) = (vec!["root".to_owned()], 0);
        for step in 0..random.u32(1..25) {
            at += random.u64(..60_000);
            let command = if is_cycle { step % kinds } else { random.u32(..kinds) };
            events.extend([
                json!({ "event": "turn", "at": at, "input_tokens": random.u32(..30_000) }),
                call("c", &format!("job {command}")),
                json!({ "event": "result", "id": "c", "output": random.u32(..outputs) }),
            ]);
            if random.u8(..4) == 0 {
                events.push(json!({ "event": "spawn", "agent": random.choice(&agents), "child": format!("k{step}") }));
                agents.push(format!("k{step}"));
            }
        }
    }
    lines(&events)
}

#[test]
fn each_point_of_each_curve_is_what_a_replay_at_that_value_does() {
    let text = varied_runs();
    let calibration = calibrate(&text, 0.0);
    let settings = pick(&calibration["safeguards"], &["setting"]);
    for setting in &settings {
        let candidates = curve(&calibration, setting)["candidates"].as_array().unwrap();
        assert_ne!(candidates[1]["stopped"]["total"], 0, "{setting}");
        for candidate in candidates.iter().take(6) {
            let mut limits = Value::from_iter(settings.iter().map(|it| (it.clone(), Value::Null)));
            limits[setting] = match setting.as_str() {
                "max_duration" => format!("{}ms", candidate["value"]).into(),
                _ => candidate["value"].clone(),
            };
            let report = read(&json!({ "extends": "full-auto", "safeguards": limits }).to_string(), json!({}), &text);
            let mut refused = pick(&report["rows"], &["run", "decision"]);
            refused.retain(|row| !row.ends_with("allow"));
            refused.dedup();
            assert_eq!(candidate["stopped"]["total"], refused.len(), "{limits}");
            if refused.iter().all(|row| row.ends_with("stop")) {
                assert_eq!(candidate["stopped"], report["replay"]["stopped"], "{limits}");
                assert_eq!(candidate["calls_saved"], report["replay"]["calls_saved"], "{limits}");
            }
        }
    }
}

#[test]
fn the_recommendation_is_the_tightest_within_the_rate() {
    let runs = |solved| [2, 2, 3, 8].map(|times| run("r", solved, &vec!["ls"; times])).concat();
    // Runs with no label stand in for solved ones.
    for text in [runs(Some(true)) + &run("u", Some(false), &["ls"; 30]), runs(None)] {
        for (rate, expected) in [(0.0, 8), (0.24, 8), (0.25, 3), (0.5, 2), (1.0, 1)] {
            assert_eq!(curve(&calibrate(&text, rate), "repeat_call_limit")["recommended"], expected, "{rate}");
        }
    }
}

#[test]
fn the_rate_holds_for_all_safeguards_together() {
    let text = run("repeats", Some(true), &["ls"; 4])
        + &run("cycles", Some(true), &["a", "b"].repeat(4))
        + &run("stuck", Some(false), &["ls"; 3]);
    let calibration = calibrate(&text, 0.5);
    assert_eq!(calibration["recommended"], json!({ "total": 2, "solved": 1, "unsolved": 1 }));
    assert_eq!(curve(&calibration, "cycle_limit")["recommended"], 4);
}

#[test]
fn nothing_is_recommended_without_evidence() {
    let calibration = calibrate(&run("r", Some(true), &["ls"]), 0.0);
    assert_eq!(
        curve(&calibration, "max_children"),
        &json!({ "setting": "max_children", "current": 20, "peak": 0, "candidates": [] })
    );
    let calibration = calibrate(&run("r", Some(false), &["ls"]), 0.0);
    assert_eq!(curve(&calibration, "repeat_call_limit").get("recommended"), None);
    assert_eq!(
        read("manual", json!({ "task": "calibrate", "false_stop_rate": 2 }), "")["error"]["code"],
        "bad_argument"
    );
}
