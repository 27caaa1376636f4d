//! A reader that goes on past what it cannot read.

use super::*;

fn leniently(files: &[(&str, &str)]) -> Value {
    read_files("full-auto", json!({ "extras": { "lenient": true } }), files, 1 << 16)
}

#[test]
fn a_bad_line_is_a_warning_with_its_place_wherever_it_stands() {
    let good = [call("1", "a"), call("2", "b")].map(|it| it.to_string());
    for bad in [
        "hello",
        r#"{"event":"call","id":"#,
        r#"{"event":"user","#,
        r#"{"a":"b"#,
        r#"{"event":"cal"}"#,
        r#"{"name":1}"#,
        "\0\0",
    ] {
        for place in 0..2 {
            let mut all = good.to_vec();
            all.insert(place, bad.into());
            let report = leniently(&[("t", &all.join("\n"))]);
            assert_eq!(pick(&report["rows"], &["summary"]), ["a", "b"], "{all:?}");
            assert_eq!(pick(&report["warnings"], &["file", "line"]), [format!("t {}", place + 1)], "{all:?}");
            assert_eq!(report["unread_lines"], 1);
        }
    }
}

#[test]
fn records_that_share_a_line_are_all_read_by_any_reader() {
    let text = format!("{}\n{}{} {}\n", call("1", "a"), call("2", "}{"), call("3", "c"), call("4", "d"));
    let report = read("full-auto", json!({}), &text);
    assert_eq!(pick(&report["rows"], &["line", "summary"]), ["1 a", "2 }{", "2 c", "2 d"]);
    assert_eq!(report["warnings"], json!([]));
}

#[test]
fn a_file_of_nonsense_leaves_room_for_the_warnings_of_others() {
    let report = leniently(&[("a", &"nonsense\n".repeat(500)), ("b", &format!("x\n{}", call("1", "ls")))]);
    assert_eq!(pick(&report["warnings"], &["file", "line"]), ["a 1", "a 2", "a 3", "a 4", "b 1"]);
    assert!(report["warnings"][3]["message"].as_str().unwrap().contains("500 lines"));
    assert_eq!([&report["calls"], &report["unread_lines"]], [1, 501]);
}

#[test]
fn a_record_that_is_too_large_is_passed_over() {
    let text = lines(&[call("1", "a"), call("2", &"x".repeat(65 << 20)), call("3", "c")]);
    let report = leniently(&[("t", &text)]);
    assert_eq!(pick(&report["rows"], &["line", "summary"]), ["1 a", "3 c"]);
    assert_eq!(pick(&report["warnings"], &["line"]), ["2"]);
}

#[test]
fn other_json_is_passed_over_in_silence_unless_it_is_damaged_or_all_there_is() {
    let (log, other) = (call("1", "ls").to_string(), ("a.meta.json", r#"{"agentType":"x"}"#));
    assert_eq!(leniently(&[other, ("t", &log)])["warnings"], json!([]));
    assert_eq!(pick(&leniently(&[other])["warnings"], &["file"]), ["a.meta.json"]);
    let cut = ("chat.json", "{\n \"sessionId\": \"s\",\n \"messages\": [");
    assert_eq!(pick(&leniently(&[cut, ("t", &log)])["warnings"], &["file"]), ["chat.json"]);
}

#[test]
fn a_torn_last_line_counts_as_unread() {
    assert_eq!(leniently(&[("t", &format!("{}\n{{\"event\":", call("1", "ls")))])["unread_lines"], 1);
}
