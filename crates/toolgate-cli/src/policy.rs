//! Loading a policy, and keeping its source for the faults that are shown against it.

use std::fmt;

use anyhow::{Result, ensure};
use toolgate::protocol::PolicySource;
use toolgate::protocol::text::is_hidden;
use toolgate::{Policy, PolicyBuilder};

/// Loads a policy so that a failure is shown against its source.
pub fn load(mut builder: PolicyBuilder) -> Result<Policy> {
    builder.load().map_err(|error| LoadError { error, source: builder.source().clone() }.into())
}

/// Loads a policy, unless one of its files is empty.
pub fn load_unless_empty(builder: PolicyBuilder) -> Result<Policy> {
    let loaded = load(builder);
    let source = match &loaded {
        Ok(policy) => Some(policy.source()),
        Err(error) => error.downcast_ref::<LoadError>().map(|error| &error.source),
    };
    if let Some(source) = source {
        refuse_empty(source)?;
    }
    loaded
}

/// A failed save leaves a file with no bytes, or with NULs, and that would load as a policy with no rules.
pub fn is_blank(text: &str) -> bool {
    text.chars().all(|c| c.is_whitespace() || is_hidden(c))
}

pub fn refuse_empty(source: &PolicySource) -> Result<()> {
    for (name, text) in &source.files {
        ensure!(
            !is_blank(text),
            "the policy {name} is empty, as after a failed save; restore it, or write `{{}}` in it if it is to have no rules"
        );
    }
    Ok(())
}

#[derive(Debug)]
pub struct LoadError {
    pub error: toolgate::Error,
    pub source: PolicySource,
}

impl fmt::Display for LoadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.error.fmt(f)
    }
}

impl std::error::Error for LoadError {}
