//! A policy, compiled: text goes in once, and what decisions need comes out.

pub mod audit;
pub mod budgets;
mod compile;
mod conditions;
mod contents;
pub mod counter;
pub mod document;
pub mod files;
pub mod gate;
pub mod guards;
mod hooks;
pub mod limits;
mod load;
pub mod marks;
mod node;
pub mod rules;
pub mod safeguards;
mod salvage;
#[cfg(feature = "schema")]
mod schema;
mod selectors;
pub mod settings;
pub mod shipped;
pub mod tests;
pub mod tools;
pub mod window;
mod workspaces;
mod yaml;

use toolgate_protocol::{
    Amount, Error, FullResponse, FullUsage, HookSettings, Layer, LayerFile, PolicySource, Profile,
};
use toolgate_shell::Programs;

use self::audit::Redaction;
use self::budgets::{Budget, Measure};
pub use self::compile::is_name;
use self::counter::Counter;
use self::document::Price;
use self::files::{Files, Origin};
use self::gate::Gate;
use self::guards::Guards;
use self::hooks::Hooks;
use self::limits::{Limit, Poll};
use self::marks::Watch;
use self::rules::RuleSet;
use self::safeguards::SafeguardLimits;
use self::settings::Settings;
use self::tests::Test;
use self::tools::{Entry, ToolTable};
use crate::digest::{Digest, Hasher};
use crate::effect::ToolName;
use crate::path::Syntax;
use crate::pattern::{PathPattern, Pattern, Selector, Shape, Wildcard};
use crate::source::{Fault, Span};

/// What sessions run under: one profile, or several layered.
#[derive(Debug, Default)]
pub struct Policy {
    #[doc(hidden)]
    pub name: Option<String>,
    pub(crate) description: Option<String>,
    #[doc(hidden)]
    pub digest: Digest,
    #[doc(hidden)]
    pub files: Files,
    layers: Vec<Layer>,

    pub(crate) tools: Vec<ToolTable>,
    #[doc(hidden)]
    pub programs: Programs,
    #[doc(hidden)]
    pub workspaces: Vec<(String, Syntax)>,
    pub(crate) trusted_servers: Vec<Wildcard>,
    pub(crate) prices: Vec<(Wildcard, Price)>,

    /// `allow` rules.
    #[doc(hidden)]
    pub loosening: RuleSet,
    /// `ask` and `deny` rules.
    #[doc(hidden)]
    pub tightening: RuleSet,
    /// The `except` entries of every layer. Each shipped rule has those that bear on it.
    #[doc(hidden)]
    pub exceptions: Vec<Selector>,
    /// Where those of them are written that have taken a whole rule away.
    #[doc(hidden)]
    pub removals: Vec<Span>,
    pub(crate) watches: Vec<Watch>,
    #[doc(hidden)]
    pub limits: Vec<Limit>,
    pub(crate) budgets: Vec<Budget>,
    pub(crate) polls: Vec<Poll>,
    #[doc(hidden)]
    pub guards: Guards,
    #[doc(hidden)]
    pub gate: Gate,
    /// What its layers set, without the defaults, so that a sub-agent's profile inherits the rest.
    pub(crate) stated: Settings,
    #[doc(hidden)]
    pub safeguards: SafeguardLimits,
    pub(crate) requires_explanation: bool,
    /// What follows each result that has to be explained, where that is not the usual text.
    pub(crate) reminder: Option<String>,
    /// The tools that are always denied.
    pub(crate) hidden: Vec<String>,
    pub(crate) hooks: Hooks,
    pub(crate) redactions: Vec<Redaction>,

    #[doc(hidden)]
    pub tests: Vec<Test>,
    /// Warnings that only the documents show. `check` adds those that the compiled rules do.
    #[doc(hidden)]
    pub doubts: Vec<Fault>,
    /// Where an author first names a shipped set.
    #[doc(hidden)]
    pub first_use: Option<Span>,
}

impl Policy {
    /// Compiles a policy.
    ///
    /// # Errors
    /// `bad_policy` with the place of each fault, or `missing_file` naming a text that `source` lacks.
    pub fn load(source: &PolicySource) -> Result<Self, Error> {
        let mut files = Files::default();
        let mut faults = Vec::new();
        let layers = load::layers(source, &mut files, &mut faults)?;
        compile::policy(layers, files, faults)
    }

    /// The next file that a host should add to `source` if it can. What else is wrong is for [`Self::load`] to tell.
    pub fn wanted_file(source: &PolicySource, tried: &[String]) -> Option<String> {
        let is_new = |name: &String| !tried.contains(name) && !source.files.contains_key(name);
        let missing = || load::layers(source, &mut Files::default(), &mut Vec::new()).err()?.file;
        let optional = source.optional_files(|name| tried.contains(name));
        optional.into_iter().find(is_new).or_else(|| missing().filter(is_new))
    }

    /// The texts to load it from again, without those that it did not read.
    pub(crate) fn source(&self) -> PolicySource {
        let mut source = PolicySource { layers: self.layers.clone(), ..PolicySource::default() };
        for file in self.files.0.iter().filter(|file| file.origin == Origin::Authored) {
            source.files.insert(file.name.clone(), file.text.clone());
        }
        source
    }

    /// Those of its limits and budgets.
    pub(crate) fn counters(&self) -> impl Iterator<Item = &Counter> {
        self.limits.iter().map(|limit| &limit.counter).chain(self.budgets.iter().map(|budget| &budget.counter))
    }

    /// Whether any of its limits and budgets has a `by`.
    #[doc(hidden)]
    pub fn shares_counters(&self) -> bool {
        self.counters().any(|counter| counter.by.is_some())
    }

    /// Its settings, with everything that it extends and layers worked in.
    pub fn profile(&self) -> Profile {
        Profile {
            name: self.name.clone(),
            description: self.description.clone(),
            built_in: self
                .files
                .0
                .iter()
                .all(|file| file.origin == Origin::Shipped || shipped::is_profile_name(&file.text)),
            digest: self.digest.to_string(),
            guards: self.guards.view(),
            approval: self.gate.view(),
            safeguards: self.safeguards.view(),
            explanation_required: self.requires_explanation,
        }
    }

    /// What it tells the command's hooks.
    pub fn hook_settings(&self) -> HookSettings {
        self.hooks.settings.clone()
    }

    /// The files of each layer, the layer's own first.
    pub fn layer_files(&self) -> Vec<Vec<LayerFile>> {
        contents::of_layers(&self.files)
    }

    /// Whether every call to this tool is denied, so that a host need not offer it.
    pub fn hides(&self, server: Option<&str>, name: &str) -> bool {
        let tool = ToolName::new(server, name);
        self.gate.denies(tool) || self.tightening.iter().any(|rule| rule.always_denies(tool))
    }

    /// A digest of what its authors wrote, which stays the same when a release changes a shipped set.
    pub(crate) fn authored_digest(&self) -> Digest {
        let mut hasher = Hasher::default();
        for file in self.files.0.iter().filter(|file| !shipped::is_profile_name(&file.text)) {
            hasher.text(if file.origin == Origin::Shipped { &file.name } else { &file.text });
        }
        hasher.finish()
    }

    /// Whether it matters to a rule which folders are the workspace's worktrees.
    pub(crate) fn cares_for_worktrees(&self) -> bool {
        let cares = |it: &Pattern| matches!(it.shape, Shape::Does(_)) || it.path().is_some_and(PathPattern::has_zone);
        self.selectors().any(|selector| cares(&selector.pattern))
    }

    /// Each pattern over paths whose own path is followed through links. The shipped allows are too many for that.
    pub(crate) fn path_patterns(&self) -> impl Iterator<Item = &PathPattern> {
        let allows = self.loosening.iter().filter(|rule| !rule.is_shipped()).map(|rule| &rule.selector);
        let selectors = self.tightening_selectors().chain(allows).chain(&self.exceptions);
        let patterns = selectors.flat_map(|it| [&it.pattern].into_iter().chain(&*it.unless));
        patterns.filter_map(Pattern::path)
    }

    /// Those of its rules, exceptions, limits and marks.
    pub(crate) fn selectors(&self) -> impl Iterator<Item = &Selector> {
        self.tightening_selectors().chain(self.loosening.iter().map(|rule| &rule.selector)).chain(&self.exceptions)
    }

    fn tightening_selectors(&self) -> impl Iterator<Item = &Selector> {
        let rules = self.tightening.iter().map(|rule| &rule.selector);
        let limits = self.limits.iter().flat_map(|limit| &limit.selectors);
        let marks = self.watches.iter().flat_map(|watch| watch.raised_by.iter().chain(&watch.lowered_by));
        rules.chain(limits).chain(marks)
    }

    /// The tool descriptions of every layer.
    #[doc(hidden)]
    pub fn described(&self) -> impl Iterator<Item = &Entry> {
        self.tools.iter().flat_map(|table| &table.entries)
    }

    /// Whether any layer says what a tool does.
    #[doc(hidden)]
    pub fn describes(&self, tool: ToolName<'_>) -> bool {
        self.tools.iter().any(|table| !table.best_entries(tool).is_empty())
    }

    /// Whether it caps cost, and cannot tell what this reply has cost.
    #[doc(hidden)]
    pub fn lacks_price_for(&self, response: &FullResponse) -> bool {
        let Some(usage) = response.usage.as_ref().filter(|_| response.cost.is_none()) else { return false };
        let has_cap = self.guards.view().max_total_cost.is_some() || self.has_budget_of_cost();
        has_cap && self.cost(response.model.as_deref().unwrap_or_default(), usage).is_none()
    }

    pub(crate) fn has_budget_of_cost(&self) -> bool {
        self.budgets.iter().any(|budget| budget.measure == Measure::Cost)
    }

    /// What a model's usage costs. Of several prices that fit, the most specific counts, then the dearest.
    pub(crate) fn cost(&self, model: &str, usage: &FullUsage) -> Option<Amount> {
        let input = usage.input_tokens.unwrap_or(0);
        let cached = usage.cached_tokens.unwrap_or(0);
        let written = usage.cache_write_tokens.unwrap_or(0);
        let of = |tokens, per_million: Amount| per_million.scaled(tokens, 1_000_000);
        let cost = |price: &Price| {
            of(input.saturating_sub(cached).saturating_sub(written), price.input)
                .plus(of(written, price.cache_write.unwrap_or(price.input)))
                .plus(of(cached, price.cached.unwrap_or(price.input)))
                .plus(of(usage.output_tokens.unwrap_or(0), price.output))
        };
        let fitting = self.prices.iter().filter(|(name, _)| name.matches(model));
        fitting.map(|(name, price)| (name.specificity(), cost(price))).max().map(|(_, cost)| cost)
    }
}
