//! Turns the documents of a policy's layers into one [`Policy`].

use std::collections::BTreeMap;

use toolgate_protocol::{Error, Safeguards, Verdict};

use super::document::{Document, Text};
use super::files::{Fault, Files, Span};
use super::load::Layer;
use super::rules::{self, Marks};
use super::settings::{Merge, Settings};
use super::tools::ToolTable;
use super::{Policy, workspaces};
use crate::author::Test;
use crate::digest::{Digest, Hasher};
use crate::pattern::{ToolPattern, Wildcard};
use crate::text::quote;

const DEFAULT_REMINDER: &str = "REMINDER: explain this tool result before calling any other tools. \
    Begin with the heading \"### Summary of Tool Result:\", then say what it showed and what follows from it.";

pub fn policy(mut layers: Vec<Layer>, files: Files) -> Result<Policy, Error> {
    let mut build = Builder::default();
    build.policy.digest = digest(&layers, &files);
    for document in layers.iter_mut().filter(|layer| !layer.trusted).flat_map(|layer| &mut layer.documents) {
        build.drop_what_loosens(document);
    }
    // Patterns are read against the table of programs, so it is completed first.
    for (name, program) in layers.iter().flat_map(|layer| &layer.documents).flat_map(|it| &it.programs.0) {
        let added = build.policy.programs.add(&name.value, program.clone());
        build.faults.extend(added.err().map(|message| Fault::new(name.span, message)));
    }
    for layer in &layers {
        build.layer(layer, if layers.len() == 1 { "" } else { &layer.name });
    }
    if !build.faults.is_empty() {
        return Err(files.error(build.faults));
    }
    Ok(Policy { files, ..build.finish() })
}

/// File names stay out, so that a policy has one digest on every machine.
fn digest(layers: &[Layer], files: &Files) -> Digest {
    let mut hasher = Hasher::default();
    for layer in layers {
        hasher.number(layer.trusted.into()).number(layer.documents.len() as u64);
    }
    let texts = files.0.iter().filter(|file| super::shipped::PROFILES.get(file.text.trim()).is_none());
    texts.fold(&mut hasher, |hasher, file| hasher.text(&file.text)).finish()
}

#[derive(Default)]
struct Builder {
    policy: Policy,
    faults: Vec<Fault>,
    trusted: Settings,
    untrusted: Settings,
    reminder: Option<String>,
}

impl Builder {
    fn drop_what_loosens(&mut self, document: &mut Document) {
        let mut spans: Vec<Span> = Vec::new();
        spans.extend(document.allow.drain(..).flat_map(|rule| rule.patterns.value.0).map(|at| at.span));
        spans.extend(document.safeguards.polling.drain(..).flat_map(|poll| poll.patterns.value.0).map(|at| at.span));
        spans.extend(document.workspaces.drain(..).chain(document.trust_annotations.drain(..)).map(|at| at.span));
        spans.extend(document.programs.0.drain(..).map(|(at, _)| at.span));
        spans.extend(document.prices.0.drain(..).map(|(at, _)| at.span));
        spans.extend(document.approval.tool_overrides.0.extract_if(.., |(_, allows)| *allows).map(|(at, _)| at.span));
        document.explanation.reminder = None;
        let doubt =
            |span| Fault::new(span, "this is ignored: from a layer that is not trusted, only what tightens counts");
        self.policy.doubts.extend(spans.into_iter().map(doubt));
    }

    /// `scope` keeps the layer's marks apart from those of other layers.
    fn layer(&mut self, layer: &Layer, scope: &str) {
        let Self { policy, faults, .. } = self;
        let mut marks = Marks::new(scope, &layer.documents);
        let mut settings = Settings::default();
        let mut allowlist = None;
        let (mut overrides, mut prices) = (BTreeMap::new(), BTreeMap::new());
        for document in &layer.documents {
            header(document, faults);
            settings = settings.merge(Merge::Override, Settings::read(document, faults));
            allowlist = document.guards.tool_allowlist.clone().or(allowlist);
            overrides.extend(document.approval.tool_overrides.0.iter().map(|entry| (&entry.0.value, entry)));
            prices.extend(document.prices.0.iter().map(|entry| (&entry.0.value, entry)));
            self.reminder = document.explanation.reminder.clone().or(self.reminder.take());

            policy.first_use = policy.first_use.or(document.sets.0.first().map(|set| set.span));
            policy.workspaces.extend(each(&document.workspaces, workspaces::parse, faults).into_iter().flatten());
            policy.doubts.extend(document.workspaces.iter().filter_map(workspaces::doubt));
            policy.trusted_servers.extend(each(&document.trust_annotations, Wildcard::parse, faults));
            policy.guards.denylist.extend(each(&document.guards.tool_denylist, ToolPattern::parse, faults));
            rules::compile(document, &mut marks, policy, faults);
        }
        marks.finish(policy, faults);
        policy.tools.push(ToolTable::compile(&layer.documents, layer.trusted, faults));
        policy.guards.allowlists.extend(allowlist.map(|list| each(&list, ToolPattern::parse, faults)));
        for (name, allows) in overrides.into_values() {
            policy.gate.overrides.extend(each([name], ToolPattern::parse, faults).into_iter().map(|it| (it, *allows)));
        }
        for (name, price) in prices.into_values() {
            policy.prices.extend(each([name], Wildcard::parse, faults).into_iter().map(|it| (it, price.clone())));
        }
        if let Some(own) = layer.documents.last() {
            policy.name = own.name.as_ref().map(|name| name.value.clone()).or(policy.name.take());
            policy.description = own.description.clone().or(policy.description.take());
            policy
                .tests
                .extend(own.tests.iter().filter_map(|case| Test::read(case).map_err(|it| faults.push(it)).ok()));
        }
        let pool = if layer.trusted { &mut self.trusted } else { &mut self.untrusted };
        *pool = pool.merge(Merge::Strictest, settings);
    }

    fn finish(self) -> Policy {
        let Self { mut policy, trusted, untrusted, reminder, .. } = self;
        let settings = Settings::DEFAULTS.merge(Merge::Override, trusted).merge(Merge::Strictest, untrusted);
        policy.stated = trusted.merge(Merge::Strictest, untrusted);
        policy.guards.set(&settings);
        policy.gate.set(&settings);
        policy.safeguards = settings.safeguards(&Safeguards::default());
        if settings.explanation_required == Some(true) {
            policy.reminder = Some(reminder.unwrap_or_else(|| DEFAULT_REMINDER.into()));
        }
        let by_rule = policy.tightening.iter().filter(|rule| rule.verdict == Verdict::Deny && rule.is_unconditional());
        let by_rule = by_rule.filter_map(|rule| rule.selector.pattern.tool());
        policy.hidden = by_rule.chain(policy.gate.denied()).map(|tool| tool.text.clone()).collect();
        policy.hidden.sort_unstable();
        policy.hidden.dedup();
        policy
    }
}

fn header(document: &Document, faults: &mut Vec<Fault>) {
    if let Some(version) = document.version.as_ref().filter(|version| version.value != 1) {
        let fault = Fault::new(version.span, format!("version {} is not one that this release reads", version.value));
        faults.push(fault.hint("The only version is 1."));
    }
    let is_segment = |it: &str| !it.is_empty() && it.bytes().all(|c| c.is_ascii_alphanumeric() || b"_-".contains(&c));
    if let Some(name) = document.name.as_ref().filter(|name| !name.value.splitn(2, '/').all(is_segment)) {
        let fault = Fault::new(name.span, format!("`{}` is not a valid name", quote(&name.value)));
        faults.push(fault.hint("A name is one or two segments of A-Z a-z 0-9 _ -, such as `acme/coder`."));
    }
}

/// Parses each text, keeping the faults aside so that one load reports them all.
pub fn each<'a, T>(
    texts: impl IntoIterator<Item = &'a Text>,
    parse: impl Fn(&Text) -> Result<T, Fault>,
    faults: &mut Vec<Fault>,
) -> Vec<T> {
    texts.into_iter().filter_map(|text| parse(text).map_err(|fault| faults.push(fault)).ok()).collect()
}
