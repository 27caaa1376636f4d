use std::path::Path;

/// Compares `text` with a file under the crate. `UPDATE_GOLDEN=1` writes the file instead.
#[track_caller]
#[allow(dead_code, reason = "only some features' tests keep golden files")]
pub fn golden(file: &str, text: &str) {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(file);
    if std::env::var_os("UPDATE_GOLDEN").is_some() {
        std::fs::write(&path, text).unwrap();
    }
    assert!(
        std::fs::read_to_string(&path).unwrap() == text,
        "{file} is out of date; run with UPDATE_GOLDEN=1"
    );
}
