//! `--label KEY=VALUE`.

use anyhow::{Result, ensure};
use serde_json::Value;
use toolgate::Error;
use toolgate::protocol::has_labels;
use toolgate::protocol::json::Object;
use toolgate::store::Store;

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

    pub fn wanted(&self) -> Result<Object> {
        let mut wanted = Object::new();
        for (key, text) in &self.label {
            let earlier = wanted.insert(key.clone(), text.as_str().into());
            ensure!(
                earlier.is_none_or(|earlier| earlier == *text),
                "--label gives `{key}` two values, and a session has one"
            );
        }
        Ok(wanted)
    }

    /// Those of these sessions that have the labels.
    pub fn choose(&self, store: &dyn Store, ids: Vec<String>) -> Result<Vec<String>> {
        if self.is_empty() {
            return Ok(ids);
        }
        let wanted = self.wanted()?;
        let mut chosen = Vec::new();
        for id in ids {
            let own = store.labels(&id).map_err(Error::Store)?.unwrap_or_default();
            if has_labels(&own, &wanted) {
                chosen.push(id);
            }
        }
        Ok(chosen)
    }
}

/// "plan=free tenant=42".
pub fn in_words(labels: &Object) -> String {
    let pair = |(key, value): (&String, &Value)| match value {
        Value::String(text) => format!("{key}={text}"),
        other => format!("{key}={other}"),
    };
    labels.iter().map(pair).collect::<Vec<_>>().join(" ")
}
