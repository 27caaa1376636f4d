//! Control flow: which states reach which commands.

use std::ops::Range;

use super::{Content, Fact, ITEM_COST, Outcome, Scope, Source, State, Walker};
use crate::Nature;
use crate::syntax::{Chain, List, Node, Pipeline, RunsAfter, Stage, Word};
use crate::text::{self, NUMBER, SPILL, UNKNOWN};

/// A loop over more words than this is walked once, with its variable unknown.
const MAX_UNROLLED: usize = 32;

pub(super) fn end_of(chain: &Chain<'_>) -> usize {
    let stage = chain.pipelines.last().and_then(|pipeline| pipeline.stages.last());
    stage.map_or(0, |stage| stage.span.end)
}

/// Whether the chain ends in `|| exit 1`, so that going on proves what came before.
fn exits_on_failure(chain: &Chain<'_>, state: &State) -> bool {
    let Some(Pipeline { runs_after: RunsAfter::Failure, negated: false, stages }) = chain.pipelines.last() else {
        return false;
    };
    let [Stage { node: Node::Simple { words, .. }, redirects, .. }] = stages.as_slice() else {
        return false;
    };
    let is_failure = |code: &Word<'_>| code.as_bare().is_some_and(text::is_failure_status);
    matches!(words.as_slice(), [name, code] if name.as_bare() == Some("exit") && is_failure(code))
        && redirects.is_empty()
        && !state.has(Fact::Function, "exit")
}

impl Walker<'_> {
    pub(super) fn list(&mut self, list: &List<'_>, scope: &Scope, state: State) -> Outcome {
        if !self.descend() {
            return Outcome::of(state);
        }
        let outcome = match list.as_slice() {
            [only] if !only.background => self.chain(only, scope, state),
            _ => self.sequence(list, scope, state),
        };
        self.ascend();
        outcome
    }

    /// Chains that run one after another, or in the background.
    fn sequence(&mut self, list: &List<'_>, scope: &Scope, state: State) -> Outcome {
        let mut outcome = Outcome::of(state);
        let mut inner = scope.aside();
        for (index, chain) in list.iter().enumerate() {
            if self.is_spent() {
                break;
            }
            let state = outcome.either();
            let counts = !chain.background && (index + 1 == list.len() || exits_on_failure(chain, &state));
            inner.proves_success = scope.proves_success && counts;
            outcome = if chain.background {
                self.chain(chain, &inner, state.clone());
                Outcome::of(state)
            } else {
                self.chain(chain, &inner, state)
            };
            outcome.output = Content::Unknown;
        }
        outcome
    }

    fn chain(&mut self, chain: &Chain<'_>, scope: &Scope, state: State) -> Outcome {
        if let [only] = chain.pipelines.as_slice() {
            return self.pipeline(only, scope, state);
        }
        let tested = chain.pipelines.len() - usize::from(exits_on_failure(chain, &state));
        let last_or =
            chain.pipelines.iter().take(tested).rposition(|pipeline| pipeline.runs_after == RunsAfter::Failure);
        let mut inner = scope.aside();
        let mut so_far = Outcome::of(state);
        for (index, pipeline) in chain.pipelines.iter().enumerate() {
            if self.is_spent() {
                break;
            }
            inner.proves_success = scope.proves_success && index < tested && last_or.is_none_or(|or| index > or);
            let Outcome { succeeded, failed, .. } = so_far;
            so_far = if pipeline.runs_after == RunsAfter::Failure {
                let next = self.pipeline(pipeline, &inner, failed);
                Outcome { succeeded: succeeded.merge(&next.succeeded), ..next }
            } else if index == 0 {
                self.pipeline(pipeline, &inner, succeeded)
            } else {
                let next = self.pipeline(pipeline, &inner, succeeded);
                Outcome { failed: failed.merge(&next.failed), ..next }
            };
        }
        Outcome { output: Content::Unknown, ..so_far }
    }

    fn pipeline(&mut self, pipeline: &Pipeline<'_>, scope: &Scope, state: State) -> Outcome {
        if let [only] = pipeline.stages.as_slice()
            && !pipeline.negated
        {
            return self.stage(only, scope, state);
        }
        let pipefail = state.get(Fact::Setting, "pipefail") == Some("on");
        let mut inner = scope.clone();
        let mut outcome = Outcome::of(state.clone());
        for (index, stage) in pipeline.stages.iter().enumerate() {
            if index > 0 {
                inner.source = Source::Pipe;
                inner.input = outcome.output;
            }
            let counts = pipefail || index + 1 == pipeline.stages.len();
            inner.proves_success = scope.proves_success && counts && !pipeline.negated;
            outcome = self.stage(stage, &inner, state.clone());
        }
        if pipeline.stages.len() > 1 {
            // Some shells run the last stage themselves, and others in a subshell.
            let output = std::mem::take(&mut outcome.output);
            outcome = Outcome { output, ..Outcome::of(state.merge(&outcome.either())) };
        }
        if pipeline.negated {
            std::mem::swap(&mut outcome.succeeded, &mut outcome.failed);
        }
        outcome
    }

    fn stage(&mut self, stage: &Stage<'_>, scope: &Scope, mut state: State) -> Outcome {
        if !self.spend(ITEM_COST + state.weight() + scope.prelude.len() * 8) {
            return Outcome::of(state);
        }
        let span = scope.locate(&stage.span);
        let before = if stage.redirects.is_empty() { None } else { Some(state.clone()) };
        let mut outcome = if let Node::Simple { assignments, words } = &stage.node {
            self.simple(assignments, words, &stage.redirects, &span, scope, state)
        } else {
            let redirected = self.redirects(&stage.redirects, scope, &mut state);
            let inner = redirected.scope(scope);
            self.attach(redirected, None, &span, &state);
            Outcome { output: Content::Unknown, ..self.compound(&stage.node, &span, &inner, state) }
        };
        // If a redirect fails, the command does not run at all.
        if let Some(before) = before {
            outcome.failed = outcome.failed.merge(&before);
        }
        outcome
    }

    #[inline(never)]
    fn compound(&mut self, node: &Node<'_>, span: &Range<usize>, scope: &Scope, mut state: State) -> Outcome {
        let aside = scope.aside();
        match node {
            Node::Group(list) => return self.list(list, scope, state),
            Node::Subshell(list) => {
                self.list(list, scope, state.clone());
            }
            Node::If { arms, otherwise } => state = self.conditional(arms, otherwise, &aside, state),
            Node::While { until, condition, body } => {
                state = self.repeat(state, &mut |walker, state| {
                    let Outcome { succeeded, failed, .. } = walker.list(condition, &aside, state);
                    let (stays, leaves) = if *until { (failed, succeeded) } else { (succeeded, failed) };
                    walker.list(body, &aside, stays).either().merge(&leaves)
                });
            }
            Node::For { name, words, body } => {
                state = self.for_loop(name, words.as_deref(), body, span, &aside, state);
            }
            Node::ArithmeticFor { header, body } => {
                self.arithmetic(header, span, &aside, &mut state);
                state = self.repeat(state, &mut |walker, state| {
                    let end = walker.list(body, &aside, state).either();
                    let mut state = walker.merge_jumps(end);
                    walker.arithmetic(header, span, &aside, &mut state);
                    state
                });
            }
            Node::Case { words, arms } => {
                for word in words {
                    self.unsplit(word, &aside, &mut state);
                }
                // An arm may fall through, so each starts from all that came before it.
                for arm in arms {
                    if !self.spend(state.weight()) {
                        break;
                    }
                    state = self.list(arm, &aside, state.clone()).either().merge(&state);
                }
            }
            Node::Test(words) => self.test(words, span, scope, &mut state),
            Node::Arithmetic(parts) => self.arithmetic(parts, span, &aside, &mut state),
            Node::Function { name, body } => state = self.function(name, body, span, &aside, state),
            Node::Coprocess(body) => {
                let piped = Scope { source: Source::Pipe, input: Content::Unknown, ..aside };
                self.report("coproc".into(), span.clone(), Nature::Program, &state);
                if self.descend() {
                    self.stage(body, &piped, state.clone());
                    self.ascend();
                }
                state.forget_all();
            }
            Node::Simple { .. } => {}
        }
        Outcome::of(state)
    }

    fn conditional(
        &mut self,
        arms: &[(List<'_>, List<'_>)],
        otherwise: &List<'_>,
        scope: &Scope,
        mut state: State,
    ) -> State {
        let mut ends = Vec::new();
        for (condition, body) in arms {
            if !self.spend(state.weight()) {
                break;
            }
            let tested = self.list(condition, scope, state);
            ends.push(self.list(body, scope, tested.succeeded).either());
            state = tested.failed;
        }
        ends.iter().fold(self.list(otherwise, scope, state).either(), State::merge)
    }

    /// What holds in `state`, or after any `break` or `continue` so far.
    pub fn merge_jumps(&self, state: State) -> State {
        match &self.jumps {
            Some(jumped) => state.merge(jumped),
            None => state,
        }
    }

    /// Walks a loop's body once, and returns every state in which that may end.
    fn once(&mut self, state: State, body: &mut dyn FnMut(&mut Self, State) -> State) -> State {
        let outer = self.jumps.take();
        let end = body(self, state);
        let end = self.merge_jumps(end);
        // `break 2` leaves the outer loop too.
        self.jumps = match (outer, self.jumps.take()) {
            (Some(outer), Some(inner)) => Some(outer.merge(&inner)),
            (outer, inner) => outer.or(inner),
        };
        end
    }

    /// Walks a loop's body from a state that covers every round. Merging only ever loses
    /// knowledge, so such a state is soon found.
    fn repeat(&mut self, mut state: State, body: &mut dyn FnMut(&mut Self, State) -> State) -> State {
        let first = self.commands.len();
        loop {
            let placed = self.placements.len();
            let end = self.once(state.clone(), body);
            let wider = state.clone().merge(&end);
            // What one round moves or links, the next may use.
            let is_settled = wider == state && self.placements.len() == placed;
            if is_settled || !self.spend(ITEM_COST) {
                self.mark_repeating(first);
                return wider;
            }
            self.commands.truncate(first);
            state = wider;
        }
    }

    fn for_loop(
        &mut self,
        name: &str,
        words: Option<&[Word<'_>]>,
        body: &List<'_>,
        span: &Range<usize>,
        scope: &Scope,
        mut state: State,
    ) -> State {
        let mut values: Vec<String> = match words {
            Some(words) => {
                let args = self.expand(words, scope, &mut state);
                args.iter().map(|arg| arg.text.to_string()).collect()
            }
            None => vec![SPILL.into()],
        };
        let unrolls = (1..=MAX_UNROLLED).contains(&values.len());
        let numeric = !values.is_empty() && values.iter().all(|value| text::is_number(value));
        if numeric || !unrolls {
            values = vec![if numeric { NUMBER } else { SPILL }.into()];
        }
        for value in values {
            let is_single = text::is_fixed(&value);
            let value = if text::spills(&value) { UNKNOWN.into() } else { value };
            let mut round = |walker: &mut Self, mut state: State| {
                walker.assign(name, &value, span, scope, &mut state);
                walker.list(body, scope, state).either()
            };
            state = if is_single { self.once(state, &mut round) } else { self.repeat(state, &mut round) };
        }
        state
    }

    /// A function may be called from anywhere, even by a later line, so its body is judged where
    /// it is defined, with nothing taken for granted.
    fn function(
        &mut self,
        name: &str,
        body: &Stage<'_>,
        span: &Range<usize>,
        scope: &Scope,
        mut state: State,
    ) -> State {
        self.report(format!("{}()", text::display([name])), span.clone(), Nature::Program, &state);
        state.set(Fact::Function, name, "");
        let first = self.commands.len();
        let mut anywhere = state.clone();
        anywhere.forget_all();
        anywhere.doubt_dir();
        let scope = Scope { source: Source::Inherited, input: Content::Unknown, ..scope.clone() };
        let mut after =
            self.once(anywhere, &mut |walker, state| walker.stage(body, &scope, state.clone()).either().merge(&state));
        self.mark_repeating(first);
        after.dirs = state.dirs.clone();
        state.merge(&after)
    }
}
