//! What a policy says that its tools do.

use std::collections::BTreeMap;

use hashbrown::HashMap;
use toolgate_protocol::{Amount, Risk, ShellTool};
use toolgate_shell::Fit;

use super::compile::each;
use super::document::{Document, Text, ToolDoc};
use super::files::Fault;
use crate::pattern::{ArgumentPath, Conditions, Inputs, ToolName, ToolPattern};

/// How a tool uses one of its arguments.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Use {
    Runs,
    Reads,
    Writes,
    Fetches,
    Patches,
    Opens,
    Filters,
}

#[derive(Debug, PartialEq)]
pub struct Argument {
    pub usage: Use,
    pub path: ArgumentPath,
    pub optional: bool,
}

#[derive(Debug)]
pub struct Description {
    when: Conditions,
    pub arguments: Vec<Argument>,
    pub cwd: Option<ArgumentPath>,
    pub recursive: bool,
    pub is_bash: bool,
    pub risk: Option<Risk>,
    pub requires_approval: bool,
    pub is_write: Option<bool>,
    pub cost: Option<Amount>,
}

impl Description {
    /// Whether this makes of an argument all that `other` does.
    pub fn covers(&self, argument: &Argument, other: &Self) -> bool {
        self.arguments.contains(argument) && self.recursive >= other.recursive && self.is_bash == other.is_bash
    }

    /// A cost or a flag alone says nothing of what the tool could do.
    pub fn tells_risk(&self) -> bool {
        self.risk.is_some() || self.tells_effects()
    }

    /// `opens` and `filter` add to what a tool does, but neither is all of it.
    pub fn tells_effects(&self) -> bool {
        self.arguments.iter().any(|argument| !matches!(argument.usage, Use::Opens | Use::Filters))
    }

    pub fn reads_facts(&self) -> bool {
        let mut paths = self.arguments.iter().map(|argument| &argument.path).chain(&self.cwd);
        self.when.reads_facts() || paths.any(ArgumentPath::is_fact)
    }

    pub fn uses(&self, usage: Use) -> bool {
        self.arguments.iter().any(|argument| argument.usage == usage)
    }
}

#[derive(Debug)]
pub struct Entry {
    pub key: ToolPattern,
    pub descriptions: Vec<Description>,
}

impl Entry {
    /// Whether the tool is said to write, or writes whatever its arguments are.
    pub fn is_write(&self) -> bool {
        let writes = |description: &Description| description.uses(Use::Writes) || description.uses(Use::Patches);
        self.descriptions.iter().any(|description| description.is_write == Some(true))
            || (!self.descriptions.is_empty() && self.descriptions.iter().all(writes))
    }

    /// How to call this tool, if it is one tool and runs bash unless told otherwise.
    pub fn as_shell(&self) -> Option<ShellTool> {
        let description = self.descriptions.last().filter(|it| it.is_bash && it.when.is_empty())?;
        let argument = description.arguments.iter().find(|it| it.usage == Use::Runs)?.path.to_string();
        let server = ToolName::split(&self.key.text).server.map(String::from);
        Some(ShellTool { tool: self.key.literal_name()?.into(), server, argument })
    }
}

/// One layer's tool descriptions.
#[derive(Debug, Default)]
pub struct ToolTable {
    trusted: bool,
    exact: HashMap<String, Vec<usize>>,
    wild: Vec<usize>,
    pub entries: Vec<Entry>,
}

impl ToolTable {
    pub fn compile(documents: &[Document], trusted: bool, faults: &mut Vec<Fault>) -> Self {
        let mut merged = BTreeMap::<&str, (&Text, Vec<ToolDoc>)>::new();
        for (key, docs) in documents.iter().flat_map(|document| &document.tools.0) {
            let (latest, base) = merged.entry(&key.value).or_insert((key, Vec::new()));
            (*latest, *base) = (key, overlay(std::mem::take(base), &docs.0));
        }
        let mut table = Self { trusted, ..Self::default() };
        for (key, docs) in merged.into_values() {
            let descriptions = docs.iter().map(|doc| describe(doc, faults)).collect();
            let Some(key) = each([key], ToolPattern::parse, faults).pop() else { continue };
            match key.index_key() {
                Some(name) => table.exact.entry(name.into()).or_default().push(table.entries.len()),
                None => table.wild.push(table.entries.len()),
            }
            table.entries.push(Entry { key, descriptions });
        }
        table
    }

    /// The entries whose keys say most about a tool.
    pub fn best_entries(&self, tool: ToolName<'_>) -> Vec<&Entry> {
        let indices = tool.index_keys().filter_map(|key| self.exact.get(&*key)).flatten().chain(&self.wild);
        let candidates = indices.filter_map(|&index| self.entries.get(index));
        let mut entries: Vec<_> = candidates.filter(|entry| entry.key.meets(tool)).collect();
        let rank = |entry: &&Entry| (entry.key.admits(tool), entry.key.specificity());
        let best = entries.iter().map(rank).max();
        entries.retain(|entry| Some(rank(entry)) == best);
        entries
    }

    /// Visits the descriptions that may fit a call, telling for each whether it may loosen.
    ///
    /// A key that names the tool but not its server can only tighten.
    pub fn describe<'a>(
        &'a self,
        tool: ToolName<'_>,
        inputs: Inputs<'_>,
        visit: &mut dyn FnMut(&'a Description, bool),
    ) {
        for entry in self.best_entries(tool) {
            for description in &entry.descriptions {
                if description.when.admits(inputs) {
                    visit(description, self.trusted && entry.key.admits(tool));
                    break;
                }
                if description.when.meets(inputs) != Fit::No {
                    visit(description, false);
                }
            }
        }
    }
}

/// One plain description adds to what it extends, so that giving a tool a cost keeps its effects.
fn overlay(base: Vec<ToolDoc>, over: &[ToolDoc]) -> Vec<ToolDoc> {
    let [over] = over else { return over.to_vec() };
    if base.is_empty() || !over.when.0.is_empty() {
        return vec![over.clone()];
    }
    let merge = |base: ToolDoc| {
        let over = over.clone();
        ToolDoc {
            when: base.when,
            runs: over.runs.or(base.runs),
            reads: over.reads.or(base.reads),
            writes: over.writes.or(base.writes),
            fetches: over.fetches.or(base.fetches),
            patches: over.patches.or(base.patches),
            opens: over.opens.or(base.opens),
            filter: over.filter.or(base.filter),
            cwd: over.cwd.or(base.cwd),
            recursive: over.recursive.or(base.recursive),
            dialect: over.dialect.or(base.dialect),
            risk: over.risk.or(base.risk),
            requires_approval: over.requires_approval.or(base.requires_approval),
            is_write: over.is_write.or(base.is_write),
            cost: over.cost.or(base.cost),
        }
    };
    base.into_iter().map(merge).collect()
}

fn describe(doc: &ToolDoc, faults: &mut Vec<Fault>) -> Description {
    let uses = [
        (Use::Runs, &doc.runs),
        (Use::Reads, &doc.reads),
        (Use::Writes, &doc.writes),
        (Use::Fetches, &doc.fetches),
        (Use::Patches, &doc.patches),
        (Use::Opens, &doc.opens),
        (Use::Filters, &doc.filter),
    ];
    let mut arguments = Vec::new();
    for (usage, names) in uses {
        let parse = |name: &Text| {
            let bare = Text { value: name.value.trim_end_matches('?').into(), span: name.span };
            let optional = name.value.ends_with('?') || usage == Use::Filters;
            Ok(Argument { usage, path: ArgumentPath::parse(&bare)?, optional })
        };
        arguments.extend(each(names.iter().flat_map(|names| &names.0), parse, faults));
    }
    Description {
        when: Conditions::compile(&doc.when, faults),
        arguments,
        cwd: each(&doc.cwd, ArgumentPath::parse, faults).pop(),
        recursive: doc.recursive.unwrap_or(false),
        is_bash: doc.dialect.as_deref().is_none_or(|dialect| dialect == "bash"),
        risk: doc.risk,
        requires_approval: doc.requires_approval.unwrap_or(false),
        is_write: doc.is_write,
        cost: doc.cost,
    }
}
