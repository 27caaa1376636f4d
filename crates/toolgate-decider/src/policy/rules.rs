//! `allow`, `ask` and `deny` rules, and the index by which a call finds those that concern it.

use std::rc::Rc;

use hashbrown::HashMap;
use toolgate_protocol::Verdict;
use toolgate_shell::Command;

use crate::digest::Hasher;
use crate::effect::{AnalysedCall, Effect, EffectKind, ToolName};
use crate::pattern::{Key, Selector};

/// An `allow`, `ask` or `deny` rule with one pattern.
#[derive(Debug)]
pub struct Rule {
    pub id: Option<Rc<str>>,
    pub verdict: Verdict,
    pub selector: Selector,
    /// Indices into the policy's watches. A rule that tightens needs them all raised, and one that loosens none.
    pub watches: Vec<usize>,
    pub reason: Option<Rc<str>>,
    pub approver: Option<String>,
    /// It is from a layer that is trusted.
    pub is_trusted: bool,
    /// The marks that it names, as it is written.
    pub after: Option<String>,
    pub unless_after: Option<String>,
    /// For a rule that comes with toolgate: the `except` entries of the profiles that take it.
    pub shipped: Option<Rc<[Selector]>>,
}

impl Rule {
    pub fn is_shipped(&self) -> bool {
        self.shipped.is_some()
    }

    pub fn is_unconditional(&self) -> bool {
        self.watches.is_empty() && self.selector.is_bare()
    }

    /// Adds what tells it from other rules. Stored approvals are named by the result, so it never changes.
    pub fn identify(&self, hasher: &mut Hasher) {
        hasher.number((self.verdict == Verdict::Deny).into());
        self.selector.identify(hasher);
        hasher.optional(self.after.as_deref()).optional(self.unless_after.as_deref());
    }

    pub fn always_denies(&self, tool: ToolName<'_>) -> bool {
        let names_it = self.selector.pattern.tool().is_some_and(|pattern| pattern.meets(tool));
        self.verdict == Verdict::Deny && self.is_unconditional() && names_it
    }
}

/// Rules, indexed so that a call meets only those that could match it.
#[derive(Debug, Default)]
pub struct RuleSet {
    rules: Vec<Rule>,
    by_tool: HashMap<String, Vec<usize>>,
    by_program: HashMap<String, Vec<usize>>,
    any_tool: Vec<usize>,
    any_program: Vec<usize>,
    targets: Vec<usize>,
    kinds: Vec<usize>,
}

impl RuleSet {
    pub fn push(&mut self, rule: Rule) {
        let list = match rule.selector.pattern.key() {
            Key::Tool(Some(name)) => self.by_tool.entry(name.into()).or_default(),
            Key::Program(Some(name)) => self.by_program.entry(name.into()).or_default(),
            Key::Tool(None) => &mut self.any_tool,
            Key::Program(None) => &mut self.any_program,
            Key::Target => &mut self.targets,
            Key::Kind => &mut self.kinds,
        };
        list.push(self.rules.len());
        self.rules.push(rule);
    }

    pub fn iter(&self) -> impl Iterator<Item = &Rule> + Clone {
        self.rules.iter()
    }

    /// Visits each rule that might match `effect`, with its index.
    pub fn candidates<'a>(&'a self, call: &AnalysedCall<'_>, effect: &Effect, visit: &mut dyn FnMut(usize, &'a Rule)) {
        if self.rules.is_empty() {
            return;
        }
        match effect.kind {
            EffectKind::Tool => {
                call.tool.for_each_index_key(&mut |key| self.visit(filed_under(&self.by_tool, key), visit));
                self.visit(&self.any_tool, visit);
            }
            EffectKind::Run => match call.effects.readable_command(effect).and_then(Command::programs) {
                Some(programs) => {
                    for program in programs {
                        self.visit(filed_under(&self.by_program, program), visit);
                    }
                    self.visit(&self.any_program, visit);
                }
                None => return self.rules.iter().enumerate().for_each(|(index, rule)| visit(index, rule)),
            },
            _ => self.visit(&self.targets, visit),
        }
        if !effect.kinds().is_empty() {
            self.visit(&self.kinds, visit);
        }
    }

    fn visit<'a>(&'a self, indices: &[usize], visit: &mut dyn FnMut(usize, &'a Rule)) {
        for &index in indices {
            if let Some(rule) = self.rules.get(index) {
                visit(index, rule);
            }
        }
    }
}

/// The items that an index holds under a key.
pub fn filed_under<'a>(index: &'a HashMap<String, Vec<usize>>, key: &str) -> &'a [usize] {
    index.get(key).map_or(&[], Vec::as_slice)
}
