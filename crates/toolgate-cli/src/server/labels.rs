//! `--label KEY=VALUE`. A command line has only text, and a program may have stored `42` as a number.

use std::collections::BTreeMap;

use anyhow::{Result, ensure};
use serde_json::Value;
use toolgate::Error;
use toolgate::protocol::json::Object;
use toolgate::store::Store;

/// Each such label doubles the queries.
const MAX_AMBIGUOUS: usize = 6;

#[derive(clap::Args)]
pub struct LabelArgs {
    /// Only the sessions that have this label. It may be repeated
    #[arg(long, value_name = "KEY=VALUE", value_parser = pair)]
    label: Vec<(String, String)>,
}

fn pair(text: &str) -> Result<(String, String), &'static str> {
    match text.split_once('=') {
        Some((key, value)) if !key.is_empty() => Ok((key.into(), value.into())),
        _ => Err("expected a label's name, `=` and its value"),
    }
}

impl LabelArgs {
    pub fn is_empty(&self) -> bool {
        self.label.is_empty()
    }

    /// Each way in which a store may have these labels. No session fits two of them.
    pub fn spellings(&self) -> Result<Vec<Object>> {
        let mut given = BTreeMap::new();
        for (key, text) in &self.label {
            let earlier = given.insert(key, text);
            ensure!(
                earlier.is_none_or(|earlier| earlier == text),
                "--label gives `{key}` two values, and a session has one"
            );
        }
        let ambiguous = given.values().filter(|text| other_than_text(text).is_some()).count();
        ensure!(ambiguous <= MAX_AMBIGUOUS, "at most {MAX_AMBIGUOUS} labels may be numbers, `true` or `false`");

        let mut spellings = vec![Object::new()];
        for (key, text) in given {
            let mut longer = Vec::new();
            for value in [Value::from(text.as_str())].into_iter().chain(other_than_text(text)) {
                for mut labels in spellings.iter().cloned() {
                    labels.insert(key.clone(), value.clone());
                    longer.push(labels);
                }
            }
            spellings = longer;
        }
        Ok(spellings)
    }

    /// Those of these sessions that have the labels.
    pub fn choose(&self, store: &dyn Store, ids: Vec<String>) -> Result<Vec<String>> {
        if self.is_empty() {
            return Ok(ids);
        }
        let spellings = self.spellings()?;
        let mut chosen = Vec::new();
        for id in ids {
            let own = store.labels(&id).map_err(Error::Store)?.unwrap_or_default();
            if spellings.iter().any(|labels| labels.iter().all(|(key, value)| own.get(key) == Some(value))) {
                chosen.push(id);
            }
        }
        Ok(chosen)
    }
}

/// The number or truth value that is written just so. `007` and `1e3` are only text.
fn other_than_text(text: &str) -> Option<Value> {
    let value: Value = text.parse().ok()?;
    let written = value.to_string();
    ((value.is_number() || value.is_boolean()) && written == text).then_some(value)
}

/// "plan=free tenant=42".
pub fn in_words(labels: &Object) -> String {
    let pair = |(key, value): (&String, &Value)| match value {
        Value::String(text) => format!("{key}={text}"),
        other => format!("{key}={other}"),
    };
    labels.iter().map(pair).collect::<Vec<_>>().join(" ")
}
