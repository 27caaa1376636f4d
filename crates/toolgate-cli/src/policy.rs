//! The arguments by which a command is given a policy.

use std::fmt;
use std::path::PathBuf;

use toolgate::protocol::PolicySource;
use toolgate::{Policy, PolicyBuilder};

use crate::gate::Host;

#[derive(clap::Args)]
pub struct PolicyArgs {
    /// A policy file, or the name of a built-in profile
    pub policy: PathBuf,
    /// A further layer: rules are pooled, and each setting takes the strictest value
    #[arg(long, value_name = "POLICY")]
    pub layer: Vec<PathBuf>,
    /// A further layer of which only what tightens counts
    #[arg(long, value_name = "POLICY")]
    pub untrusted_layer: Vec<PathBuf>,
    /// Describe this agent's tools as its hook does, or with `mcp`, what the proxy sends
    #[arg(long, value_name = "AGENT")]
    pub hook: Option<Host>,
}

impl PolicyArgs {
    pub fn builder(&self) -> PolicyBuilder {
        let base = self.hook.map_or_else(Policy::builder, Host::tools);
        let trusted = self.layer.iter().fold(base.layer(&self.policy), PolicyBuilder::layer);
        self.untrusted_layer.iter().fold(trusted, PolicyBuilder::untrusted_layer)
    }

    pub fn load(&self) -> anyhow::Result<Policy> {
        load(self.builder())
    }
}

/// Loads a policy so that a failure is shown against its source.
pub fn load(mut builder: PolicyBuilder) -> anyhow::Result<Policy> {
    builder.load().map_err(|error| LoadError { error, source: builder.source().clone() }.into())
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
