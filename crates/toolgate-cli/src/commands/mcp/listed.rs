//! The tools as the server has listed them to this client, and whether one has changed from how it is known.
//!
//! A change that is undone before it is approved does not ask. A tool that is listed twice asks if either has changed.
//! A change is only a fact on the call. The rule that asks about it is in the proxy's layer of the policy.

use std::collections::HashMap;

use anyhow::Result;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use toolgate::Call;
use toolgate::protocol::Annotations;

use super::definition::Definition;
use super::known::{Definitions, Known};
use super::message::{annotations, field};
use super::recent::Recent;

const FACT: &str = "changed_definition";
/// The fact goes into the log, and into a form that a person has to read.
const MAX_DESCRIPTION_CHARS: usize = 2000;

#[derive(Serialize, Deserialize)]
pub struct Change {
    pub parts: Vec<String>,
    /// The new description, if that has changed.
    pub description: Option<String>,
    definition: Definition,
}

pub fn change_in(call: &Call) -> Option<Change> {
    Change::deserialize(call.facts.get(FACT)?).ok()
}

pub struct Listed {
    known: Known,
    tools: HashMap<String, Tool>,
    /// Counts the times that the client has begun at the first page.
    listing: u64,
    /// The calls that have asked about a change, by id.
    asked: Recent<Asked>,
}

struct Tool {
    listing: u64,
    definition: Definition,
    description: Option<String>,
    annotations: Option<Annotations>,
    /// The last definition that this proxy found to be the known one. It stays good here when another proxy,
    /// in front of a newer version of the server, has a different one approved.
    accepted: Option<Definition>,
}

struct Asked {
    call: String,
    tool: String,
    definition: Definition,
}

impl Listed {
    pub fn new(known: Known) -> Self {
        Self { known, tools: HashMap::new(), listing: 0, asked: Recent::default() }
    }

    pub fn begin_listing(&mut self) {
        self.listing += 1;
    }

    /// Takes one page of `tools/list`. A tool that has never been seen is known by this definition from now on.
    pub fn note_page(&mut self, page: &[Value]) -> Result<()> {
        for listed in page {
            let Some(name) = field(listed, "name").as_str() else { continue };
            let mut tool = Tool {
                listing: self.listing,
                definition: Definition::of(listed),
                description: field(listed, "description").as_str().map(shortened),
                annotations: Some(annotations(listed)),
                accepted: None,
            };
            if let Some(earlier) = self.tools.remove(name) {
                tool.accepted = earlier.accepted;
                if earlier.listing == self.listing {
                    tool.definition.add(earlier.definition);
                }
            }
            self.tools.insert(name.into(), tool);
        }
        self.compare()?;
        Ok(())
    }

    /// What the server claimed no longer counts, until the client lists the tools again.
    pub fn forget_annotations(&mut self) {
        self.tools.values_mut().for_each(|tool| tool.annotations = None);
    }

    /// Gives a call its tool's annotations, and the fact if the tool has changed.
    pub fn describe(&mut self, call: &mut Call) -> Result<()> {
        call.facts.remove(FACT);
        let Some(tool) = self.tools.get(&call.tool) else { return Ok(()) };
        call.annotations.clone_from(&tool.annotations);
        if tool.accepted.as_ref() == Some(&tool.definition) {
            return Ok(());
        }
        let (definition, description) = (tool.definition.clone(), tool.description.clone());
        // Another proxy may have had the change approved by now.
        let parts = self.compare()?.get(&call.tool).map(|known| known.parts_unlike(&definition)).unwrap_or_default();
        if !parts.is_empty() {
            let description = if parts.iter().any(|part| part == "description") { description } else { None };
            call.facts.insert(FACT.into(), json!(Change { parts, description, definition }));
        }
        Ok(())
    }

    pub fn note_ask(&mut self, call: &Call) {
        if let Some(Change { definition, .. }) = change_in(call) {
            self.asked.take(&call.id);
            self.asked.add(call.id.clone(), Asked { call: call.id.clone(), tool: call.tool.clone(), definition });
        }
    }

    /// The id of a call that asked about a definition which has changed again since. To the session it is the
    /// same rule, so an approval of that call would pass for an approval of the second change.
    pub fn take_outdated_ask(&mut self) -> Option<String> {
        let is_outdated = |it: &Asked| self.tools.get(&it.tool).is_some_and(|tool| tool.definition != it.definition);
        self.asked.take_first(is_outdated).map(|asked| asked.call)
    }

    /// A call has been approved. If it asked about a change, that definition is now the known one.
    pub fn accept(&mut self, call: &Call) -> Result<()> {
        let Some(Change { definition, .. }) = change_in(call) else { return Ok(()) };
        self.asked.take(&call.id);
        self.known.update(|known| _ = known.insert(call.tool.clone(), definition))?;
        self.compare()?;
        Ok(())
    }

    /// Stores the tools that are new, notes which are as they are known, and gives all that is known.
    fn compare(&mut self) -> Result<Definitions> {
        let known = self.known.update(|known| {
            for (name, tool) in &self.tools {
                known.entry(name.clone()).or_insert_with(|| tool.definition.clone());
            }
        })?;
        for (name, tool) in &mut self.tools {
            if known.get(name) == Some(&tool.definition) {
                tool.accepted = Some(tool.definition.clone());
            }
        }
        Ok(known)
    }
}

fn shortened(description: &str) -> String {
    let mut kept: String = description.chars().take(MAX_DESCRIPTION_CHARS).collect();
    if kept.len() < description.len() {
        kept += " [the rest is not shown]";
    }
    kept
}
