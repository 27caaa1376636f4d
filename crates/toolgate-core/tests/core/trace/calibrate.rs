use serde_json::{Value, json};

use super::*;

fn calibrate(text: &str, rate: f64) -> Value {
    read("full-auto", json!({ "task": "calibrate", "false_stop_rate": rate }), text)["calibration"]
        .clone()
}

fn curve<'a>(calibration: &'a Value, setting: &str) -> &'a Value {
    calibration["safeguards"]
        .as_array()
        .unwrap()
        .iter()
        .find(|it| it["setting"] == setting)
        .unwrap()
}

#[test]
fn the_recommendation_is_the_tightest_within_the_rate() {
    let runs = |solved| [2, 2, 3, 8].map(|times| run("r", solved, &vec!["ls"; times])).concat();
    // Runs with no label stand in for solved ones.
    for text in [runs(Some(true)) + &run("u", Some(false), &["ls"; 30]), runs(None)] {
        for (rate, expected) in [(0.0, 8), (0.24, 8), (0.25, 3), (0.5, 2), (1.0, 1)] {
            assert_eq!(
                curve(&calibrate(&text, rate), "repeat_call_limit")["recommended"],
                expected,
                "{rate}"
            );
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
