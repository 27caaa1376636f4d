//! The arguments by which a command is given a policy.

use std::path::PathBuf;

use toolgate::{Policy, PolicyBuilder};

use crate::gate::Host;
use crate::policy;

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
        let mut builder = self.hook.map_or_else(Policy::builder, Host::tools).layer(&self.policy);
        for layer in &self.layer {
            builder = builder.layer(layer);
        }
        for layer in &self.untrusted_layer {
            builder = builder.untrusted_layer(layer);
        }
        builder
    }

    pub fn load(&self) -> anyhow::Result<Policy> {
        policy::load(self.builder())
    }
}
