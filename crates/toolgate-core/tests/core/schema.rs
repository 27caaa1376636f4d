#[test]
#[cfg(feature = "schema")]
fn the_shipped_schema_is_what_the_types_generate() {
    let (path, text) = (concat!(env!("CARGO_MANIFEST_DIR"), "/policy.schema.json"), toolgate_core::generate_schema());
    if std::env::var_os("UPDATE_GOLDEN").is_some() {
        std::fs::write(path, &text).unwrap();
    }
    assert!(std::fs::read_to_string(path).unwrap() == text, "the schema is out of date; run with UPDATE_GOLDEN=1");
}
