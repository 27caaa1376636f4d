//! What the JSON Schema says of the types that have no form of their own in a policy's text.

use std::borrow::Cow;
use std::collections::BTreeMap;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use toolgate_protocol::Amount;

use super::audit::{HoldsDoc, RedactionDoc};
use super::counter::Cap;
use super::node::{Named, Several};
use super::settings::Setting;
use crate::source::At;

/// A rule may be written as its pattern alone.
pub fn or_pattern(schema: &mut Schema) {
    let description = schema.remove("description");
    let pattern = json_schema!({ "type": "string", "pattern": r"^\s*(tool|run|read|write|fetch|does)\([\s\S]+\)\s*$" });
    *schema = json_schema!({ "description": description, "anyOf": [pattern, schema] });
}

impl JsonSchema for Cap {
    fn schema_name() -> Cow<'static, str> {
        "Cap".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        let variable = json_schema!({ "type": "string", "pattern": r"^\$" });
        let description = "An amount, or a `$variable` that holds one.";
        json_schema!({ "description": description, "anyOf": [generator.subschema_for::<Amount>(), variable] })
    }
}

impl JsonSchema for RedactionDoc {
    fn schema_name() -> Cow<'static, str> {
        "RedactionDoc".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        let forms = [generator.subschema_for::<String>(), generator.subschema_for::<BTreeMap<String, HoldsDoc>>()];
        let description = "The dotted path of an argument, or a map from paths to what to look for in them.";
        json_schema!({ "description": description, "anyOf": forms })
    }
}

/// Gives a wrapper the schema of what is written for it.
macro_rules! written_as {
    ($($wrapper:ident<T>: |$generator:ident| $schema:expr;)*) => {$(
        impl<T: JsonSchema> JsonSchema for $wrapper<T> {
            fn inline_schema() -> bool {
                true
            }

            fn schema_name() -> Cow<'static, str> {
                format!("{}_{}", stringify!($wrapper), T::schema_name()).into()
            }

            fn json_schema($generator: &mut SchemaGenerator) -> Schema {
                $schema
            }
        }
    )*};
}

written_as! {
    At<T>: |generator| generator.subschema_for::<T>();
    Named<T>: |generator| generator.subschema_for::<BTreeMap<String, T>>();
    Setting<T>: |generator| generator.subschema_for::<Option<T>>();
    Several<T>: |generator| json_schema!({ "anyOf": [generator.subschema_for::<T>(), generator.subschema_for::<Vec<T>>()] });
}
