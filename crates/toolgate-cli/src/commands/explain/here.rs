//! Explains a call as the hook in this folder would judge it, at the start of a session.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use toolgate::protocol::{Explanation, FullExplanation};
use toolgate::{Call, Code, Context, Policy, Verdict};

use crate::commands::hook;
use crate::gate::hooks::{self, Options};
use crate::gate::layers::{Layers, PolicyFile};
use crate::gate::{Agent, Host, Setup, pause, places};

/// The hook that holds in a folder.
pub struct Here {
    pub agent: Agent,
    /// There are none if no hook is set up.
    options: Option<Options>,
    folder: PathBuf,
    setup: Setup,
}

pub struct Answer {
    pub explanation: FullExplanation,
    /// The policy files that decided.
    pub files: Vec<String>,
    pub notes: Vec<String>,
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

    pub fn explain(&self, mut call: Call, context: Context) -> Result<Answer> {
        let layers = self.setup.load()?;
        call.defer_risk = self.options.as_ref().is_some_and(|options| !options.has("--only-gate"));
        call.cwd = Some(self.folder.join(context.cwd.unwrap_or_default()).to_string_lossy().into());
        hook::add_readings(self.agent, &mut call, &self.setup.workspace)?;
        let session = layers.policy.session(Context { vars: context.vars, ..self.setup.context()? })?;
        let full = session.explain_in_full(call)?;
        let notes = self.notes(&layers, full.explanation.decision.decision)?;
        Ok(Answer { files: deciding_files(&layers.policy, &full.explanation)?, explanation: full, notes })
    }

    fn notes(&self, layers: &Layers, verdict: Verdict) -> Result<Vec<String>> {
        let agent = self.agent;
        let mut notes = vec![match &self.options {
            None => format!("No hook is set up here. This is what one for {agent} would say as the only gate."),
            Some(options) if options.has("--shadow") => {
                format!("This is what the hook for {agent} logs. It is in shadow, and enforces nothing.")
            }
            Some(_) => format!("This is what the hook for {agent} says here."),
        }];
        notes.extend(hooks::gated_above(agent, &self.folder)?.map(|above| hooks::only_from(agent, &above)));
        if let Some(pause) = pause::covering(&self.setup.workspace)
            && pause::forbidden_by(&layers.policy)?.is_none()
        {
            notes.push(format!("{} Until then only a change to the gate is held.", pause.reminder()));
        }
        if verdict != Verdict::Allow {
            notes.extend(layers.files.iter().filter_map(PolicyFile::distrust));
        }
        Ok(notes)
    }
}

/// A shipped rule is blamed on the files that take it, and a risk on those that set the threshold.
fn deciding_files(policy: &Policy, Explanation { location, decision, .. }: &Explanation) -> Result<Vec<String>> {
    let by_threshold = matches!(decision.code, Code::RiskThreshold | Code::BelowThreshold | Code::AutoApprove);
    let mut files = Vec::new();
    // The first layer only describes the agent's tools.
    for layer in policy.layer_files()?.iter().skip(1) {
        let Some(own) = layer.first() else { continue };
        match location.as_ref().map(|at| layer.iter().find(|file| file.name == at.file)) {
            Some(Some(file)) if file.content.is_some() => files.push(file.name.clone()),
            Some(Some(_)) => files.push(own.name.clone()),
            None if by_threshold && has_the_gate_of(&own.name, policy) => files.push(own.name.clone()),
            _ => {}
        }
    }
    files.dedup();
    Ok(files)
}

fn has_the_gate_of(layer: &str, policy: &Policy) -> bool {
    let gate = |policy: &Policy| (policy.profile().approval.risk_threshold, policy.profile().approval.auto_approve);
    Policy::from_file(layer).is_ok_and(|alone| gate(&alone) == gate(policy))
}
