//! A call that was held, for those who look back: what it would have done, and the rules that would have spared the question.

use std::rc::Rc;

use toolgate_protocol::{Call, Code, Context, ROOT, Risk};
use toolgate_shell::Consequence;

use super::Session;
use crate::decide::{Case, Finding, Need, findings, needs};
use crate::effect::{Effect, EffectKind, Effects};
use crate::pattern::Pattern;
use crate::policy::Policy;
use crate::state::SessionState;

/// A prompt that allow rules could remove.
pub struct Prompt {
    /// None if no rule for it is safe to suggest.
    pub needs: Option<Vec<Need>>,
    /// None if its verdict depends on what else its session has done.
    pub retrial: Option<Retrial>,
}

/// All that it takes to judge a call again, as text, which is small. The same call in the same place gives the same.
#[derive(PartialEq, Eq, Hash)]
pub struct Retrial(String);

/// The worst that a call does.
pub struct Harm {
    pub kind: Option<Consequence>,
    /// The program and subcommand that do it, such as `git reset`, or else nothing.
    pub command: String,
    /// What the rules have against it. A stop hides that from its decision.
    pub codes: Vec<Code>,
    /// It does something critical, apart from writing a file that runs later.
    pub is_critical: bool,
}

impl Session {
    /// Studies a call that has just been held.
    #[doc(hidden)]
    pub fn harm(&self, agent: &str, call: &Call) -> Option<Harm> {
        let study = |case: &Case<'_>| {
            let effects = case.call.effects;
            let kind = effects.all().filter_map(|effect| effect.does.worst()).max();
            let worst = effects.all().find(|effect| effect.does.worst() == kind);
            let words = worst.and_then(|effect| effects.command(effect)).map(|it| [it.program(), it.subcommand()]);
            Harm {
                kind,
                command: Vec::from_iter(words.into_iter().flatten().flatten()).join(" "),
                codes: findings(case)
                    .iter()
                    .filter(|it| is_about_what_is_known(it, effects))
                    .map(Finding::code)
                    .collect(),
                is_critical: effects.all().any(|effect| effect.risk == Risk::Critical && !effect.is_critical_write()),
            }
        };
        self.consider(agent, call, study).ok()
    }

    /// Studies a call that has just asked. There is nothing if more than its risk stands against it.
    #[doc(hidden)]
    pub fn prompt(&self, agent: &str, call: &Call) -> Option<Prompt> {
        let study = |case: &Case<'_>| {
            needs::is_only_gated(case).then(|| Prompt { needs: needs::of(case), retrial: self.retrial(case, call) })
        };
        self.consider(agent, call, study).ok()?
    }

    fn retrial(&self, case: &Case<'_>, call: &Call) -> Option<Retrial> {
        let depends_on_marks = self.policy.loosening.iter().any(|rule| !rule.watches.is_empty());
        if depends_on_marks || !case.lineage.profiles().is_empty() {
            return None;
        }
        let mut context = Context { id: None, ..Context::clone(&self.context) };
        context.labels.clear();
        let call = Call { id: "1".into(), ..call.clone() };
        serde_json::to_string(&(context, &self.state.checkouts, call)).ok().map(Retrial)
    }
}

/// A command that cannot be read might change the gate, as might a path that is not known. That is no harm to report.
fn is_about_what_is_known(finding: &Finding<'_>, effects: &Effects) -> bool {
    let is_known = |effect: &Effect| match &effect.kind {
        EffectKind::Run => effects.readable_command(effect).is_some(),
        _ => effect.place().is_none_or(|place| place.resolved().is_some()),
    };
    finding.code() != Code::Protected || finding.parts.iter().filter_map(|&index| effects.get(index)).any(is_known)
}

impl Retrial {
    pub fn bytes(&self) -> usize {
        self.0.len()
    }

    /// How many of these patterns, from the first on, it takes to let the call through.
    pub fn patterns_needed(&self, policy: &Rc<Policy>, patterns: &[Pattern]) -> Option<usize> {
        let (context, checkouts, call): (Context, Vec<String>, Call) = serde_json::from_str(&self.0).ok()?;
        let mut state = SessionState::new();
        state.checkouts = checkouts;
        let search = |case: &Case<'_>| {
            let passes = |count: &usize| needs::passes_with(case, patterns.get(..*count).unwrap_or_default());
            let counts: Vec<usize> = (0..=patterns.len()).collect();
            passes(&patterns.len()).then(|| counts.partition_point(|count| !passes(count)))
        };
        Session::with_state(Rc::clone(policy), context, state).consider(ROOT, &call, search).ok()?
    }
}
