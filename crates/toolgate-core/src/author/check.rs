//! Finds what is wrong with a policy, and what loads but cannot do what its author meant.

use std::rc::Rc;

use toolgate_protocol::{Call, Context, Diagnostic, EffectKind, Error, ErrorCode, PolicySource, Severity, Verdict};
use toolgate_shell::{Fit, Input};

use crate::Policy;
use crate::effects::{Destination, Surroundings, World};
use crate::pattern::{Key, Pattern, Shape, ToolName};
use crate::policy::files::{Fault, Span};
use crate::policy::rules::Rule;
use crate::policy::tools::{Description, Entry, Use};

/// A policy's errors or, if it loads, its warnings.
///
/// # Errors
/// `missing_file`, naming a text that `source` lacks.
pub fn check(source: &PolicySource) -> Result<Vec<Diagnostic>, Error> {
    let policy = match Policy::load(source) {
        Ok(policy) => policy,
        Err(error) if error.code == ErrorCode::BadPolicy => return Ok(error.diagnostics),
        Err(error) => return Err(error),
    };
    let (context, call) = (Context::default(), Call::default());
    let checker = Checker {
        policy: &policy,
        world: World::new(Surroundings { context: &context, policy: &policy, checkouts: &[] }, &call, false),
    };
    let rules = checker.rules();
    let mut doubts = policy.doubts.clone();
    doubts.extend(
        rules.filter(|it| !policy.files.is_shipped(it.selector.pattern.span)).filter_map(|it| checker.rule(it)),
    );
    doubts.extend(checker.settings());
    doubts.retain(|doubt| doubt.span.is_some_and(|span| !policy.files.is_shipped(span)));
    doubts.extend(checker.idle_sets());
    doubts.extend(checker.empty_files());
    Ok(policy.files.diagnose(Severity::Warning, doubts))
}

struct Checker<'a> {
    policy: &'a Policy,
    world: World<'a>,
}

impl Checker<'_> {
    fn rule(&self, rule: &Rule) -> Option<Fault> {
        let pattern = &rule.selector.pattern;
        let doubt = |what: &str, hint: &str| Fault::new(pattern.span, format!("`{}` {what}", pattern.text)).hint(hint);
        let never = |why: &str, hint| doubt(&format!("can never take effect: {why}"), hint);
        if !self.has_tool_for(pattern.kind()) {
            let hint = "Describe one under `tools`, such as `bash: { runs: command }`, or `use` a set of descriptions.";
            return Some(never("no tool is described as having that effect", hint));
        }
        if pattern.kind() == EffectKind::Run && pattern.text.ends_with(":*)") && !pattern.text.ends_with(" :*)") {
            return Some(doubt(
                "matches only a word with a colon in it",
                "For any further words, end it in ` *` instead.",
            ));
        }
        if let Some(other) = rule.selector.unless.iter().find(|it| it.kind() != pattern.kind()) {
            let doubt = Fault::new(other.span, format!("`{}` can never excuse `{}`", other.text, pattern.text));
            let is_for_another = || {
                self.rules().any(|it| {
                    Rc::ptr_eq(&it.selector.unless, &rule.selector.unless) && it.selector.pattern.kind() == other.kind()
                })
            };
            if !is_for_another() {
                return Some(
                    doubt
                        .hint("An `unless` excuses only the effect that it matches, so it has to be of the same kind."),
                );
            }
        }
        if let Some(other) = self.shadow(rule) {
            let why = format!("it is shadowed by the {} rule `{}`", other.verdict, other.selector.pattern.text);
            return Some(never(
                &why,
                "The strictest rule wins, whatever the order. To make an exception, give that rule an `unless`.",
            ));
        }
        if rule.verdict != Verdict::Allow {
            return None;
        }
        if let Some(guard) = self.defeat(pattern) {
            return Some(never(guard, "An allow rule acts only inside the approval gate."));
        }
        let is_shell = |tool| {
            self.policy.described().any(|it| it.key.admits(tool) && it.descriptions.iter().any(|it| it.uses(Use::Runs)))
        };
        let admits_anything = match &pattern.shape {
            Shape::Run(run) => run.admits_anything(),
            Shape::Tool(tool) => is_shell(ToolName::split(&tool.text)) || tool.text == "*",
            _ => false,
        };
        let hint = "Name the script or the subcommand, as in `run(python scripts/*.py *)`.";
        (admits_anything && rule.is_unconditional())
            .then(|| doubt("admits anything, since what it allows can run any code", hint))
    }

    fn rules(&self) -> impl Iterator<Item = &Rule> {
        self.policy.loosening.iter().chain(self.policy.tightening.iter())
    }

    fn has_tool_for(&self, kind: EffectKind) -> bool {
        let any = |usage| self.policy.described().flat_map(|entry| &entry.descriptions).any(|it| it.uses(usage));
        any(Use::Runs)
            || match kind {
                EffectKind::Read => any(Use::Reads) || any(Use::Opens),
                EffectKind::Write => any(Use::Writes) || any(Use::Patches),
                EffectKind::Fetch => any(Use::Fetches),
                kind => kind == EffectKind::Tool,
            }
    }

    /// A stricter rule that always matches when this one does.
    fn shadow(&self, rule: &Rule) -> Option<&Rule> {
        let mut stricter =
            self.policy.tightening.iter().filter(|it| it.verdict > rule.verdict && it.is_unconditional());
        stricter
            .find(|other| self.holds(&other.selector.pattern, &rule.selector.pattern, rule.verdict != Verdict::Allow))
    }

    /// Whether `outer`, which tightens, matches all that `inner` does. It is tried on `inner` with its wildcards left in.
    fn holds(&self, outer: &Pattern, inner: &Pattern, inner_tightens: bool) -> bool {
        let text = inner.text.split_once('(').and_then(|(_, rest)| rest.strip_suffix(')')).unwrap_or_default();
        match (&outer.shape, &inner.shape) {
            (Shape::Tool(outer), Shape::Tool(inner)) => outer.meets(ToolName::split(&inner.text)),
            (Shape::Run(run), Shape::Run(_)) => {
                let is_rival = match (outer.key(), inner.key()) {
                    (Key::Program(Some(ours)), Key::Program(theirs)) => theirs == Some(ours),
                    _ => true,
                };
                let commands =
                    || toolgate_shell::analyse(Input::Line(text.trim_end_matches(" *")), &self.policy.programs);
                is_rival && commands().iter().any(|command| run.meets(command, &|a, b| a == b) == Fit::Yes)
            }
            (Shape::Read(outer), Shape::Read(inner)) | (Shape::Write(outer), Shape::Write(inner)) => {
                let reaches_further = inner_tightens && inner.floats() && !outer.floats();
                !reaches_further
                    && inner.as_places(&self.world).all(|place| outer.meets(&self.world, &place) == Fit::Yes)
            }
            (Shape::Fetch(outer), Shape::Fetch(_)) => {
                let scheme = if text.contains("://") { "" } else { "any://" };
                let example = Destination::of(&format!("{scheme}{}", text.replace('*', "any--name")));
                matches!(example, Destination::Remote(address) if outer.meets(&address) == Fit::Yes)
            }
            _ => false,
        }
    }

    /// The setting that leaves an allow rule nothing to do.
    fn defeat(&self, pattern: &Pattern) -> Option<&'static str> {
        let Policy { guards, gate, .. } = self.policy;
        let tool = pattern.tool().map(|tool| ToolName::split(&tool.text));
        let is_one_tool = pattern.tool().is_some_and(|tool| tool.literal_name().is_some());
        let defeats = [
            (tool.is_some_and(|it| guards.denylists(it)), "the guard `tool_denylist` asks anyway"),
            (tool.is_some_and(|it| is_one_tool && guards.omits(it)), "the guard `tool_allowlist` asks anyway"),
            (tool.is_some_and(|it| gate.denies(it)), "`tool_overrides` denies the tool"),
            (
                pattern.kind() == EffectKind::Write && guards.asks_for_writes,
                "the guard `require_approval_for_writes` asks anyway",
            ),
            (gate.auto_approve, "`auto_approve` allows everything already"),
        ];
        defeats.into_iter().find(|(holds, _)| *holds).map(|(_, why)| why)
    }

    fn settings(&self) -> Vec<Fault> {
        let Policy { guards, gate, limits, .. } = self.policy;
        let mut doubts = Vec::new();
        if let Some(listed) = guards.denylist.first() {
            let doubt = Fault::new(listed.span, "`tool_denylist` asks rather than blocks, like every guard");
            doubts.push(doubt.hint(format!("For a hard block, write `deny: [tool({})]`.", listed.text)));
        }
        for (tool, _) in gate.overrides.iter().filter(|(_, allows)| !allows && gate.auto_approve) {
            let doubt = Fault::new(tool.span, "this override can never take effect: `auto_approve` comes first");
            doubts.push(doubt.hint(format!("Write `deny: [tool({})]`, which holds under `auto_approve`.", tool.text)));
        }
        for Entry { key, .. } in
            self.policy.described().filter(|entry| !entry.descriptions.iter().any(Description::tells_risk))
        {
            let doubt = Fault::new(
                key.span,
                format!("`{}` has neither a risk nor an effect, so it counts as high risk", key.text),
            );
            doubts.push(doubt.hint("Give it a `risk`."));
        }
        let unmet =
            limits.iter().flat_map(|it| &it.selectors).map(|it| &it.pattern).filter(|it| !self.has_tool_for(it.kind()));
        let never =
            |it: &Pattern| format!("`{}` can never take effect: no tool is described as having that effect", it.text);
        doubts.extend(unmet.map(|pattern| Fault::new(pattern.span, never(pattern))));
        doubts
    }

    /// A save that fails halfway leaves nothing, or only the opening comments, and that loads as a profile with no rules.
    fn empty_files(&self) -> impl Iterator<Item = Fault> {
        let says_nothing = |line: &str| matches!(line.trim(), "" | "---") || line.trim_start().starts_with('#');
        let files = self.policy.files.0.iter().enumerate();
        files.filter(move |(_, file)| file.text.lines().all(says_nothing)).map(|(index, _)| {
            let doubt = Fault::new(Span::new(index, 0, 0), "the file is empty or all comments, so it holds no rules");
            doubt.hint("If a save failed, restore it. For a policy that is meant to say nothing, write `{}`.")
        })
    }

    /// Shipped rules are not the author's to mend, unless no tool is described for any of them to meet.
    fn idle_sets(&self) -> Option<Fault> {
        let shipped = self
            .policy
            .tightening
            .iter()
            .map(|it| &it.selector.pattern)
            .filter(|it| self.policy.files.is_shipped(it.span));
        let kinds: Vec<_> = shipped.map(Pattern::kind).collect();
        let is_idle = !kinds.is_empty() && !kinds.iter().any(|&kind| self.has_tool_for(kind));
        let message =
            "the rules that `use` brings in can never take effect: no tool is described as having their effects";
        is_idle.then(|| {
            Fault::new(self.policy.first_use.unwrap_or_default(), message).hint("Describe your tools under `tools`.")
        })
    }
}
