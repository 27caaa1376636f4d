//! Explains a call as the hook in this folder would judge it, at the start of a session.

use anyhow::Result;
use toolgate::protocol::{Explanation, FullExplanation};
use toolgate::{Call, Code, Context, Policy, Verdict};

use crate::commands::hook;
use crate::gate::layers::{Layers, PolicyFile};
use crate::gate::{Here, hooks, pause};

pub struct Answer {
    pub explanation: FullExplanation,
    /// The policy files that decided.
    pub files: Vec<String>,
    pub notes: Vec<String>,
}

pub fn explain(here: &Here, mut call: Call, context: Context) -> Result<Answer> {
    let layers = here.setup.load()?;
    call.defer_risk = here.options.as_ref().is_some_and(|options| !options.has("--only-gate"));
    call.cwd = Some(here.folder.join(context.cwd.unwrap_or_default()).to_string_lossy().into());
    hook::add_readings(here.agent, &mut call, &here.setup.workspace)?;
    let session = layers.policy.session(Context { vars: context.vars, ..here.setup.context()? })?;
    let full = session.explain_in_full(call)?;
    let notes = notes(here, &layers, full.explanation.decision.decision)?;
    Ok(Answer { files: deciding_files(&layers.policy, &full.explanation)?, explanation: full, notes })
}

fn notes(here: &Here, layers: &Layers, verdict: Verdict) -> Result<Vec<String>> {
    let agent = here.agent;
    let mut notes = vec![match &here.options {
        None => format!("No hook is set up here. This is what one for {agent} would say as the only gate."),
        Some(options) if options.has("--shadow") => {
            format!("This is what the hook for {agent} logs. It is in shadow, and enforces nothing.")
        }
        Some(_) => format!("This is what the hook for {agent} says here."),
    }];
    notes.extend(hooks::gated_above(agent, &here.folder)?.map(|above| hooks::only_from(agent, &above)));
    if let Some(pause) = pause::covering(&here.setup.workspace)
        && pause::forbidden_by(&layers.policy)?.is_none()
    {
        notes.push(format!("{} Until then only a change to the gate is held.", pause.reminder()));
    }
    if verdict != Verdict::Allow {
        notes.extend(layers.files.iter().filter_map(PolicyFile::distrust));
    }
    Ok(notes)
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
