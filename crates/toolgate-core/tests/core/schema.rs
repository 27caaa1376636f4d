#[test]
#[cfg(feature = "schema")]
fn the_shipped_schema_is_what_the_types_generate() {
    crate::support::golden("policy.schema.json", &toolgate_core::generate_schema());
}
