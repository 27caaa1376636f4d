//! Generates the JSON Schema from the types of a profile's document.

use schemars::generate::SchemaSettings;
use toolgate_decider::policy::document::Document;

/// The JSON Schema of a profile, as text.
pub fn generate_schema() -> String {
    let mut schema = SchemaSettings::draft07().into_generator().into_root_schema_for::<Document>();
    schema.insert("title".into(), "toolgate profile".into());
    let mut schema = schema.to_value();
    schema.sort_all_objects();
    format!("{schema:#}\n")
}
