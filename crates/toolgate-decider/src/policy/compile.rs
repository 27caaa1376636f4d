//! Turns the documents of a policy's layers into one [`Policy`].

use std::mem::take;
use std::rc::Rc;

use toolgate_protocol::{Error, Verdict};

use super::audit::Redaction;
use super::budgets::Budget;
use super::counter::parse_id;
use super::document::{Document, RuleDoc, SelectorDoc};
use super::files::Files;
use super::limits::{Limit, Poll};
use super::load::Layer;
use super::marks::{LayerMarks, Side};
use super::node::latest_of_each;
use super::rules::Rule;
use super::safeguards::SafeguardLimits;
use super::settings::{Merge, Settings};
use super::tests::Test;
use super::tools::ToolTable;
use super::{Policy, selectors, shipped, workspaces};
use crate::digest::{Digest, Hasher};
use crate::pattern::{Selector, ToolPattern, Wildcard};
use crate::sort::sort_and_dedup;
use crate::source::{Fault, Span, Text, or_note, parse_each};
use crate::text::quote;

/// With any `faults` from loading there is no policy, and compiling only finds the rest.
pub fn policy(mut layers: Vec<Layer>, files: Files, faults: Vec<Fault>) -> Result<Policy, Error> {
    let mut builder = Builder { faults, ..Builder::default() };
    builder.policy.digest = digest(&layers, &files);
    builder.policy.files = files;
    builder.policy.layers = layers.iter().map(Layer::as_given).collect();
    for document in layers.iter_mut().filter(|layer| !layer.trusted).flat_map(|layer| &mut layer.documents) {
        builder.drop_what_loosens(document);
    }
    // Patterns are read against the table of programs, so it is completed first.
    for document in layers.iter().flat_map(|layer| &layer.documents) {
        for (name, program) in &document.programs.0 {
            if let Err(message) = builder.policy.programs.add(&name.value, program.clone()) {
                builder.faults.push(Fault::new(name.span, message));
            }
        }
    }
    for layer in &layers {
        builder.add_layer(layer, if layers.len() == 1 { "" } else { &layer.name });
    }
    if !builder.faults.is_empty() {
        return Err(builder.policy.files.error(builder.faults));
    }
    builder.finish();
    Ok(builder.policy)
}

/// File names stay out, so that a policy has one digest on every machine.
fn digest(layers: &[Layer], files: &Files) -> Digest {
    let mut hasher = Hasher::default();
    for layer in layers {
        hasher.number(layer.trusted.into()).number(layer.documents.len() as u64);
    }
    for file in &files.0 {
        if !shipped::is_profile_name(&file.text) {
            hasher.text(&file.text);
        }
    }
    hasher.finish()
}

#[derive(Default)]
struct Builder {
    policy: Policy,
    faults: Vec<Fault>,
    trusted: Settings,
    untrusted: Settings,
    reminder: Option<String>,
    /// The first `default_role` of a layer that is not trusted.
    untrusted_role: Option<String>,
}

impl Builder {
    #[inline(never)]
    fn drop_what_loosens(&mut self, document: &mut Document) {
        let mut ignore = |span: Span| {
            let message = "this is ignored: from a layer that is not trusted, only what tightens counts";
            if !self.policy.files.is_shipped(span) {
                self.policy.doubts.push(Fault::new(span, message));
            }
        };
        for rule in take(&mut document.allow) {
            rule.patterns.value.0.iter().for_each(|pattern| ignore(pattern.span));
        }
        for exception in take(&mut document.except) {
            // What a shipped profile excepts is part of that profile.
            if self.policy.files.is_shipped(exception.patterns.span) {
                document.except.push(exception);
            } else {
                exception.patterns.value.0.iter().for_each(|pattern| ignore(pattern.span));
            }
        }
        for poll in take(&mut document.safeguards.polling) {
            poll.patterns.value.0.iter().for_each(|pattern| ignore(pattern.span));
        }
        take(&mut document.workspaces).iter().for_each(|folder| ignore(folder.span));
        take(&mut document.trust_annotations).iter().for_each(|server| ignore(server.span));
        take(&mut document.programs.0).iter().for_each(|(name, _)| ignore(name.span));
        take(&mut document.prices.0).iter().for_each(|(model, _)| ignore(model.span));
        for (tool, allows) in take(&mut document.approval.tool_overrides.0) {
            if allows {
                ignore(tool.span);
            } else {
                document.approval.tool_overrides.0.push((tool, allows));
            }
        }
        // Whoever is being watched does not get to say what the log leaves out.
        take(&mut document.audit.redact).iter().for_each(|redaction| ignore(redaction.span));
        document.hooks.take_what_loosens().into_iter().for_each(ignore);
        document.explanation.reminder = None;
    }

    /// `scope` keeps the layer's marks apart from those of other layers.
    fn add_layer(&mut self, layer: &Layer, scope: &str) {
        let mut marks = LayerMarks::compile(scope, &layer.documents, &self.policy.programs, &mut self.faults);
        let mut settings = Settings::default();
        let exceptions: Vec<Vec<Selector>> = layer.documents.iter().map(|it| self.exceptions(it)).collect();
        for (place, document) in layer.documents.iter().enumerate() {
            // A document comes after all that it extends and uses.
            let later: Rc<[Selector]> = exceptions.iter().skip(place + 1).flatten().cloned().collect();
            check_header(document, &mut self.faults);
            settings = settings.merge(Merge::Override, Settings::read(document, &mut self.faults));
            self.add_lists(document);
            for (verdict, rules) in
                [(Verdict::Allow, &document.allow), (Verdict::Ask, &document.ask), (Verdict::Deny, &document.deny)]
            {
                for rule in rules {
                    self.add_rule(verdict, rule, layer, &later, &mut marks);
                }
            }
        }
        let pool = if layer.trusted { &mut self.trusted } else { &mut self.untrusted };
        *pool = pool.merge(Merge::Strictest, settings);
        self.policy.tools.push(ToolTable::compile(layer, &mut self.faults));
        self.add_overridable(layer);
        if let Some(own) = layer.documents.last() {
            self.add_own(own);
        }
    }

    fn exceptions(&mut self, document: &Document) -> Vec<Selector> {
        let Self { policy, faults, .. } = self;
        let compile =
            |it: &SelectorDoc| selectors::compile(&it.patterns, &it.unless.0, &it.when, &policy.programs, faults);
        let exceptions: Vec<Selector> = document.except.iter().flat_map(compile).collect();
        policy.exceptions.extend(exceptions.iter().cloned());
        exceptions
    }

    /// Adds what a document adds to those that it extends.
    fn add_lists(&mut self, document: &Document) {
        let Self { policy, faults, .. } = self;
        if let Some(set) = document.sets.0.first()
            && !policy.files.is_shipped(set.span)
        {
            policy.first_use.get_or_insert(set.span);
        }
        for entry in &document.workspaces {
            policy.workspaces.extend(or_note(workspaces::parse(entry), faults).unwrap_or_default());
            policy.doubts.extend(workspaces::doubt(entry));
        }
        policy.trusted_servers.append(&mut parse_each(&document.trust_annotations, &Wildcard::parse, faults));
        policy.guards.denylist.append(&mut parse_each(&document.guards.tool_denylist, &ToolPattern::parse, faults));
        policy.hooks.add(&document.hooks, &policy.files, faults);
        for doc in &document.limits {
            let limit = Limit::compile(doc, &policy.programs, faults);
            if let Some(id) = doc.id.as_ref().filter(|_| policy.limits.iter().any(|other| limit.clashes_with(other))) {
                let fault = Fault::new(id.span, format!("another limit has the id `{}`", quote(&id.value)));
                faults.push(fault.hint("To count several patterns together, list them in one `match`."));
            }
            policy.limits.push(limit);
        }
        for budget in &document.budgets {
            policy.budgets.append(&mut Budget::compile(budget, faults));
        }
        for redaction in &document.audit.redact {
            policy.redactions.append(&mut Redaction::compile(redaction, faults));
        }
        for poll in &document.safeguards.polling {
            policy.polls.append(&mut Poll::compile(poll, &policy.programs, faults));
        }
    }

    #[inline(never)]
    fn add_rule(
        &mut self,
        verdict: Verdict,
        doc: &RuleDoc,
        layer: &Layer,
        exceptions: &Rc<[Selector]>,
        marks: &mut LayerMarks<'_>,
    ) {
        let Self { policy, faults, .. } = self;
        if let Some(approver) = &doc.approver
            && verdict != Verdict::Ask
        {
            faults.push(Fault::new(approver.span, "only an ask rule can have an `approver`"));
        }
        let (set, side_after, side_unless_after) = match verdict {
            Verdict::Allow => (&mut policy.loosening, Side::Unproven, Side::Seen),
            _ => (&mut policy.tightening, Side::Seen, Side::Unproven),
        };
        let mut watches = Vec::new();
        for (mark, side) in [(&doc.after, side_after), (&doc.unless_after, side_unless_after)] {
            if let Some(mark) = mark {
                watches.push(marks.watch(mark, side, &mut policy.watches, &mut policy.doubts));
            }
        }
        let reason = doc.reason.as_deref().map(Rc::<str>::from);
        let id = doc.id.as_ref().and_then(|id| or_note(parse_id(id), faults)).map(Rc::<str>::from);
        let text = |written: &Option<Text>| written.as_ref().map(|it| it.value.clone());
        for selector in selectors::compile(&doc.patterns, &doc.unless.0, &doc.when, &policy.programs, faults) {
            let shipped = policy.files.is_shipped(selector.pattern.span).then(|| Rc::clone(exceptions));
            // An exception that is the rule's own pattern takes the rule away.
            let is_it = |exception: &Selector| exception.is_bare() && exception.pattern.text == selector.pattern.text;
            if verdict != Verdict::Allow && shipped.is_some() && exceptions.iter().any(is_it) {
                policy.removals.extend(exceptions.iter().filter(|it| is_it(it)).map(|it| it.pattern.span));
                continue;
            }
            set.push(Rule {
                id: id.clone(),
                shipped,
                verdict,
                selector,
                watches: watches.clone(),
                reason: reason.clone(),
                approver: text(&doc.approver),
                is_trusted: layer.trusted,
                after: text(&doc.after),
                unless_after: text(&doc.unless_after),
            });
        }
    }

    /// Adds what the last of a layer's documents to mention it decides.
    fn add_overridable(&mut self, Layer { documents, trusted, .. }: &Layer) {
        let Self { policy, faults, .. } = self;
        let (mut allowlist, mut default_role) = (None, None);
        for document in documents {
            allowlist = document.guards.tool_allowlist.clone().or(allowlist);
            default_role = document.approval.default_role.clone().or(default_role);
            if document.explanation.reminder.is_some() {
                self.reminder.clone_from(&document.explanation.reminder);
            }
        }
        // No role is stricter than another, so the first layer to name one has its way, and a trusted one before any other.
        if let Some(role) = default_role {
            if role.value.is_empty() {
                faults.push(Fault::new(role.span, "the role is empty").hint("Write `null` for none."));
            }
            let first = if *trusted { &mut policy.gate.default_role } else { &mut self.untrusted_role };
            first.get_or_insert(role.value);
        }
        if let Some(tools) = allowlist {
            policy.guards.allowlists.push(parse_each(&tools, &ToolPattern::parse, faults));
        }
        for (tool, allows) in latest_of_each(documents.iter().map(|it| &it.approval.tool_overrides)) {
            if let Some(pattern) = or_note(ToolPattern::parse(tool), faults) {
                policy.gate.overrides.push((pattern, *allows));
            }
        }
        for (model, price) in latest_of_each(documents.iter().map(|it| &it.prices)) {
            if let Some(pattern) = or_note(Wildcard::parse(model), faults) {
                policy.prices.push((pattern, price.clone()));
            }
        }
    }

    /// Adds what a layer does not take from the documents that it extends.
    fn add_own(&mut self, own: &Document) {
        if let Some(name) = &own.name {
            self.policy.name = Some(name.value.clone());
        }
        if own.description.is_some() {
            self.policy.description.clone_from(&own.description);
        }
        for case in &own.tests {
            self.policy.tests.extend(or_note(Test::read(case), &mut self.faults));
        }
    }

    fn finish(&mut self) {
        let policy = &mut self.policy;
        let settings = Settings::DEFAULTS.merge(Merge::Override, self.trusted).merge(Merge::Strictest, self.untrusted);
        policy.stated = self.trusted.merge(Merge::Strictest, self.untrusted);
        policy.guards.set(&settings);
        policy.gate.set(&settings);
        policy.gate.default_role = policy.gate.default_role.take().or(self.untrusted_role.take());
        policy.safeguards = SafeguardLimits::default().with(&settings);
        policy.requires_explanation = settings.explanation_required == Some(true);
        policy.reminder = self.reminder.take();

        for rule in policy.tightening.iter().filter(|rule| rule.verdict == Verdict::Deny && rule.is_unconditional()) {
            policy.hidden.extend(rule.selector.pattern.tool().map(|tool| tool.text.clone()));
        }
        policy.hidden.extend(policy.gate.denied().map(|tool| tool.text.clone()));
        sort_and_dedup(&mut policy.hidden);
    }
}

/// Whether a profile could be called this.
pub fn is_name(text: &str) -> bool {
    let is_segment = |it: &str| !it.is_empty() && it.bytes().all(|c| c.is_ascii_alphanumeric() || b"_-".contains(&c));
    text.splitn(2, '/').all(is_segment)
}

fn check_header(document: &Document, faults: &mut Vec<Fault>) {
    if let Some(version) = document.version.as_ref().filter(|version| version.value != 1) {
        let fault = Fault::new(version.span, format!("version {} is not one that this release reads", version.value));
        faults.push(fault.hint("The only version is 1."));
    }
    if let Some(name) = document.name.as_ref().filter(|name| !is_name(&name.value)) {
        let fault = Fault::new(name.span, format!("`{}` is not a valid name", quote(&name.value)));
        faults.push(fault.hint("A name is one or two segments of A-Z a-z 0-9 _ -, such as `acme/coder`."));
    }
}
