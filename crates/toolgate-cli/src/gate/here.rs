//! Finds the hook that holds in a folder, for the commands that say what it would do.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use super::agent::Agent;
use super::hooks::{self, Options};
use super::host::Host;
use super::places;
use super::setup::Setup;

/// The hook that holds in a folder.
pub struct Here {
    pub agent: Agent,
    /// There are none if no hook is set up.
    pub options: Option<Options>,
    pub folder: PathBuf,
    pub setup: Setup,
}

impl Here {
    pub fn find(folder: &Path, host: Option<Host>) -> Result<Self> {
        let agents = match host {
            Some(Host::Mcp) => bail!("the proxy has only the policy that it is given, so name that"),
            Some(Host::Agent(agent)) => vec![agent],
            None => Agent::ALL.into(),
        };
        let folder = places::real(folder)?;
        let mut found = Vec::new();
        for &agent in &agents {
            let start = hooks::gated_above(agent, &folder)?.unwrap_or(folder.clone());
            found.extend(hooks::installed(agent, &start)?.into_iter().map(|hook| (agent, hook.options)));
        }
        let agent = found.first().map(|(agent, _)| *agent).or(agents.first().copied()).unwrap_or(Agent::Claude);
        // Of an agent's several hooks, the strictest answer stands.
        let own = found.into_iter().filter(|(of, _)| *of == agent).map(|(_, options)| options);
        let options = own.max_by_key(|options| (!options.has("--shadow"), options.has("--only-gate")));
        let policies = options.as_ref().map(|options| options.values("--policy")).unwrap_or_default();
        Ok(Self { agent, options, setup: Setup::of_hook(Host::Agent(agent), &folder, &policies)?, folder })
    }
}
