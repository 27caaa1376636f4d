//! A call's effects in this session, and the paths that a host has to look up for them.

use toolgate_protocol::{Body, Call, Error, Event, NamedPaths, ROOT};

use super::Session;
use super::resolve::edited;
use crate::analyse::{Scene, analyse};
use crate::decide::{Case, Sending};
use crate::effect::{AnalysedCall, Effect, Effects, UnreadTask};
use crate::path::{Naming, Surroundings};
use crate::render::errors;
use crate::state::{Lineage, OpenCall};

/// What a call was found to do before its paths were looked up.
pub struct Analysis {
    effects: Effects,
    /// That of the session when this was made.
    generation: u64,
    /// The call has since gained links or matches, so only its commands are still of use.
    pub is_outdated: bool,
    /// The workspace, if the call leaves it and a rule cares whether it goes to a worktree.
    pub wants_worktrees_of: Option<String>,
}

impl Analysis {
    pub fn unread_tasks(&self) -> &[UnreadTask] {
        &self.effects.unread_tasks
    }

    /// The call's directory, if it matters which repository that lies in.
    pub fn wants_repository_of(&self) -> Option<String> {
        self.effects.world.get()?.wants_repository_of()
    }
}

impl Session {
    /// What a host should look up in the file system before it sends this `call`, or this `resolve` with an edit.
    ///
    /// # Errors
    /// For any other event, and for an unknown agent or request.
    pub fn paths(&self, event: &Event) -> Result<NamedPaths, Error> {
        Ok(self.survey(event)?.0)
    }

    /// The same, with the analysis that named those paths.
    pub(crate) fn survey(&self, event: &Event) -> Result<(NamedPaths, Analysis), Error> {
        let agent = event.agent.as_deref().unwrap_or(ROOT);
        let (named, effects) = match &event.body {
            Body::Call(call) => self.survey_call(agent, call)?,
            Body::Resolve(resolve) => {
                let open = self.addressed(agent, resolve)?;
                match open.request() {
                    Some(request) => self.survey_call(&open.agent, &edited(request.call.clone(), resolve))?,
                    None => Default::default(),
                }
            }
            _ => return Err(errors::names_no_paths()),
        };
        let wants_worktrees_of = self.workspace_left_by(&effects);
        Ok((named, Analysis { effects, generation: self.generation, is_outdated: false, wants_worktrees_of }))
    }

    fn workspace_left_by(&self, effects: &Effects) -> Option<String> {
        if effects.is_only_tool() || self.context.workspace.is_none() {
            return None;
        }
        let world = effects.world();
        let mut places = effects.list.iter().filter_map(Effect::place).filter(|place| place.resolved().is_some());
        let leaves = places.any(|place| !world.in_workspace(place))
            || effects.commands.iter().any(|command| !world.runs_in_workspace(command));
        if !leaves || !self.policy.cares_for_worktrees() {
            return None;
        }
        Some(world.show(world.main_workspace()?))
    }

    fn survey_call(&self, agent: &str, call: &Call) -> Result<(NamedPaths, Effects), Error> {
        let lineage = self.lineage(agent)?;
        let mut effects = self.analyse(&lineage, call, Naming::Kept, None);
        if effects.is_only_tool() {
            return Ok((NamedPaths::default(), effects));
        }
        // The paths of rules and of protected places may lie behind links themselves.
        let world = effects.world();
        for (_, policy) in lineage.policies() {
            for pattern in policy.path_patterns() {
                pattern.name_anchors(world);
            }
        }
        for path in &self.context.protected {
            world.locate_from_workspace(path);
        }
        let named = effects.world.get_mut().map(|world| world.finish_naming()).unwrap_or_default();
        Ok((named, effects))
    }

    /// A call's effects. They are worked out only as far as `earlier` has not done so.
    pub(super) fn effects_of(&self, lineage: &Lineage<'_>, call: &Call, earlier: Option<Analysis>) -> Effects {
        match earlier {
            Some(earlier) if earlier.generation != self.generation => self.effects_of(lineage, call, None),
            Some(Analysis { effects, is_outdated: false, .. }) => effects,
            earlier => self.analyse(lineage, call, Naming::Forgotten, earlier.map(|earlier| earlier.effects)),
        }
    }

    fn analyse(&self, lineage: &Lineage<'_>, call: &Call, naming: Naming, earlier: Option<Effects>) -> Effects {
        let surroundings = Surroundings {
            context: &self.context,
            workspaces: &self.policy.workspaces,
            checkouts: &self.state.checkouts,
        };
        let profiles = &lineage.profiles();
        let scene = Scene { surroundings, policy: &self.policy, profiles, plain_world: &self.plain_world };
        analyse(call, scene, naming, earlier)
    }

    /// All that the stages are given.
    pub(super) fn case<'a>(
        &'a self,
        lineage: Lineage<'a>,
        call: &'a Call,
        effects: &'a Effects,
        open: &'a OpenCall,
        sending: Sending,
    ) -> Case<'a> {
        let streaks = match sending {
            Sending::First => lineage.agent.history.streaks(open.fingerprint.short()),
            Sending::Again => Vec::new(),
        };
        Case {
            call: AnalysedCall::new(call, &self.context, effects),
            defers_risk: call.defer_risk,
            context: &self.context,
            candidate: self.candidate.as_deref(),
            state: &self.state,
            safeguards: lineage.safeguards(),
            open,
            sending,
            lineage,
            streaks,
        }
    }

    /// Notes that calls may have other effects from now on.
    pub(super) fn outdate_analyses(&mut self) {
        self.generation += 1;
        self.plain_world.take();
    }
}
