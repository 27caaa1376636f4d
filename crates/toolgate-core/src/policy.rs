//! A policy, compiled: text goes in once, and what decisions need comes out.

mod compile;
pub mod document;
pub mod files;
mod load;
pub mod node;
pub mod rules;
pub mod settings;
pub mod shipped;
pub mod tools;
mod workspaces;
mod yaml;

use toolgate_protocol::{Amount, Error, GuardQuery, GuardResult, PolicySource, Profile, Safeguards, Usage};
use toolgate_shell::Programs;

use self::document::Price;
use self::files::{Fault, Files, Span};
use self::rules::{Limit, Poll, Rule, RuleSet, Watch};
use self::settings::Settings;
use self::tools::{Entry, ToolTable};
use crate::author::Test;
use crate::decide::{Gate, Guards};
use crate::digest::{Digest, Hasher};
use crate::effects::Syntax;
use crate::pattern::{PathPattern, Pattern, Selector, ToolName, Wildcard};

/// What sessions run under: one profile, or several layered.
#[derive(Debug, Default)]
pub struct Policy {
    pub(crate) name: Option<String>,
    pub(crate) description: Option<String>,
    pub(crate) digest: Digest,
    pub(crate) files: Files,

    pub(crate) tools: Vec<ToolTable>,
    pub(crate) programs: Programs,
    pub(crate) workspaces: Vec<(String, Syntax)>,
    pub(crate) trusted_servers: Vec<Wildcard>,
    pub(crate) prices: Vec<(Wildcard, Price)>,

    /// `allow` rules.
    pub(crate) loosening: RuleSet,
    /// `ask` and `deny` rules.
    pub(crate) tightening: RuleSet,
    pub(crate) watches: Vec<Watch>,
    pub(crate) limits: Vec<Limit>,
    pub(crate) polls: Vec<Poll>,
    pub(crate) guards: Guards,
    pub(crate) gate: Gate,
    /// What its layers set, without the defaults, so that a sub-agent's profile inherits the rest.
    pub(crate) stated: Settings,
    pub(crate) safeguards: Safeguards,
    /// What follows each result, if results have to be explained.
    pub(crate) reminder: Option<String>,
    /// The tools that are always denied.
    pub(crate) hidden: Vec<String>,

    pub(crate) tests: Vec<Test>,
    /// Warnings that only the documents show. `check` adds those that the compiled rules do.
    pub(crate) doubts: Vec<Fault>,
    /// Where a shipped set is first named.
    pub(crate) first_use: Option<Span>,
}

impl Policy {
    /// Compiles a policy.
    ///
    /// # Errors
    /// `bad_policy` with the place of each fault, or `missing_file` naming a text that `source` lacks.
    pub fn load(source: &PolicySource) -> Result<Self, Error> {
        let mut files = Files::default();
        let layers = load::layers(source, &mut files)?;
        compile::policy(layers, files)
    }

    /// Its settings, with everything that it extends and layers worked in.
    pub fn profile(&self) -> Profile {
        Profile {
            name: self.name.clone(),
            description: self.description.clone(),
            built_in: self.files.0.iter().all(|file| file.shipped || shipped::PROFILES.get(file.text.trim()).is_some()),
            digest: self.digest.to_string(),
            guards: self.guards.view(),
            approval: self.gate.view(),
            safeguards: self.safeguards.clone(),
            explanation_required: self.reminder.is_some(),
        }
    }

    /// Whether every call to this tool is denied, so that a host need not offer it.
    pub fn hides(&self, server: Option<&str>, name: &str) -> bool {
        let tool = ToolName::new(server, name);
        self.gate.denies(tool) || self.tightening.iter().any(|rule| rule.always_denies(tool))
    }

    /// Asks the guards alone, outside any session. A tool that is described as writing writes, whatever the query says.
    pub(crate) fn check_guard(&self, query: GuardQuery) -> Result<GuardResult, Error> {
        let tool = ToolName::split(&query.tool);
        let is_write =
            query.is_write || self.tools.iter().flat_map(|table| table.best_entries(tool)).any(Entry::is_write);
        self.guards.query(&GuardQuery { is_write, ..query })
    }

    /// A digest of what its authors wrote, which stays the same when a release changes a shipped set.
    pub(crate) fn authored_digest(&self) -> Digest {
        let mut hasher = Hasher::default();
        for file in self.files.0.iter().filter(|file| shipped::PROFILES.get(file.text.trim()).is_none()) {
            hasher.text(if file.shipped { &file.name } else { &file.text });
        }
        hasher.finish()
    }

    pub(crate) fn is_shipped(&self, rule: &Rule) -> bool {
        self.files.is_shipped(rule.selector.pattern.span)
    }

    /// Each pattern over paths, wherever it stands.
    pub(crate) fn path_patterns(&self) -> impl Iterator<Item = &PathPattern> {
        let patterns = self.selectors().flat_map(|it| [&it.pattern].into_iter().chain(&*it.unless));
        patterns.filter_map(Pattern::path)
    }

    /// Those of its rules, limits and marks.
    pub(crate) fn selectors(&self) -> impl Iterator<Item = &Selector> {
        let rules = self.tightening.iter().chain(self.loosening.iter()).map(|rule| &rule.selector);
        let limits = self.limits.iter().flat_map(|limit| &limit.selectors);
        let marks = self.watches.iter().flat_map(|watch| watch.raised_by.iter().chain(&watch.lowered_by));
        rules.chain(limits).chain(marks)
    }

    /// The tool descriptions of every layer.
    pub(crate) fn described(&self) -> impl Iterator<Item = &Entry> {
        self.tools.iter().flat_map(|table| &table.entries)
    }

    /// What a model's usage costs. Of several prices that fit, the most specific counts, then the dearest.
    pub(crate) fn cost(&self, model: &str, usage: &Usage) -> Option<Amount> {
        let input = usage.input_tokens.unwrap_or(0);
        let cached = usage.cached_tokens.unwrap_or(0);
        let cost = |price: &Price| {
            [
                (price.input, input.saturating_sub(cached)),
                (price.cached.unwrap_or(price.input), cached),
                (price.output, usage.output_tokens.unwrap_or(0)),
            ]
            .into_iter()
            .fold(Amount::ZERO, |sum, (price, tokens)| sum.plus(price.scaled(tokens, 1_000_000)))
        };
        let fitting = self.prices.iter().filter(|(name, _)| name.matches(model));
        fitting.map(|(name, price)| (name.specificity(), cost(price))).max().map(|(_, cost)| cost)
    }
}
