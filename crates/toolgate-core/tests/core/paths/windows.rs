//! Drives, shares and devices.

use serde_json::json;

use crate::support::Gate;

fn on_windows(policy: &str) -> Gate {
    Gate::new(policy).context(json!({ "platform": "windows", "workspace": r"C:\ws", "home": r"C:\Users\dev" }))
}

#[test]
fn a_device_or_a_hidden_share_may_be_any_file() {
    let mut gate = on_windows("extends: full-auto\ndeny: [read(C:/keys/**)]");
    gate.expect("read", "ask", &[r"\\localhost\C$\keys\a", r"\\.\PhysicalDrive0"]);
    gate.expect("read", "allow", &[r"\\keys\share\a", r"C:\ws\a$\b"]);
}

#[test]
fn a_path_climbs_no_higher_than_its_drive() {
    let mut gate = on_windows("extends: full-auto\ndeny: [read(C:/keys/**)]");
    gate.expect("read", "deny", &[r"..\keys\a", r"..\..\..\keys\a"]);
}

#[test]
fn a_path_is_shown_with_its_drive_or_server() {
    for (path, shown) in [(r"D:\a\b", "D:/a/b"), (r"\\server\share\a", "//server/share/a")] {
        let ask = on_windows("").call("read", json!({ "path": path }), json!({}));
        assert_eq!(ask["parts"][0]["target"], shown);
    }
}
