//! Rules, marks, limits and polls: the parts of a policy that are made of patterns.

use std::rc::Rc;

use hashbrown::HashMap;
use toolgate_protocol::{Amount, Duration, Verdict, spelling};
use toolgate_shell::{Command, Programs};

use super::Policy;
use super::compile::each;
use super::document::{Document, SelectorDoc, Text, Then, When};
use super::files::Fault;
use super::node::{At, Several};
use crate::effects::{Act, Effect, What};
use crate::pattern::{ArgumentPath, Conditions, Key, Pattern, Selector, ToolName};
use crate::text::quote;

/// An `allow`, `ask` or `deny` rule with one pattern.
#[derive(Debug)]
pub struct Rule {
    pub verdict: Verdict,
    pub selector: Selector,
    /// Indices into the policy's watches. A rule that tightens needs them all raised, and one that loosens none.
    pub watches: Vec<usize>,
    pub reason: Option<Rc<str>>,
    pub approver: Option<String>,
    /// The rule in words, conditions and marks included.
    pub label: String,
}

impl Rule {
    pub fn is_unconditional(&self) -> bool {
        self.watches.is_empty() && self.selector.is_bare()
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
}

impl RuleSet {
    fn push(&mut self, rule: Rule) {
        let list = match rule.selector.pattern.key() {
            Key::Tool(Some(name)) => self.by_tool.entry(name.into()).or_default(),
            Key::Program(Some(name)) => self.by_program.entry(name.into()).or_default(),
            Key::Tool(None) => &mut self.any_tool,
            Key::Program(None) => &mut self.any_program,
            Key::Target => &mut self.targets,
        };
        list.push(self.rules.len());
        self.rules.push(rule);
    }

    pub fn iter(&self) -> impl Iterator<Item = &Rule> + Clone {
        self.rules.iter()
    }

    /// Visits each rule that might match `effect`.
    pub fn candidates<'a>(&'a self, act: &Act<'_>, effect: &Effect, visit: &mut dyn FnMut(&'a Rule)) {
        if self.rules.is_empty() {
            return;
        }
        let mut list = |indices: Option<&Vec<usize>>| {
            indices.into_iter().flatten().filter_map(|&index| self.rules.get(index)).for_each(&mut *visit);
        };
        match effect.what {
            What::Tool => {
                act.tool().index_keys().for_each(|key| list(self.by_tool.get(&*key)));
                list(Some(&self.any_tool));
            }
            What::Run => match act.readable_command(effect).and_then(Command::programs) {
                Some(programs) => {
                    programs.into_iter().for_each(|program| list(self.by_program.get(program)));
                    list(Some(&self.any_program));
                }
                None => self.rules.iter().for_each(visit),
            },
            _ => list(Some(&self.targets)),
        }
    }
}

/// One side of a mark, as a flag that is raised when the cautious reading holds.
///
/// For a rule that tightens `after` a mark, raised means "it may have been set". For one that
/// tightens `unless_after` it, raised means "it is not proven set". Either way, a call that might
/// raise the flag does so as soon as it is let run, and only a proven success lowers it.
#[derive(Debug)]
pub struct Watch {
    /// Its name in a session's state.
    pub key: String,
    pub mark: String,
    pub side: Side,
    pub raised_by: Vec<Selector>,
    pub lowered_by: Vec<Selector>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    /// Raised when the mark may be set. It begins lowered.
    Seen,
    /// Raised unless the mark is proven set. It begins raised.
    Unproven,
}

impl Side {
    /// The name of this side of a layer's mark, in a session's state.
    pub fn key(self, layer: &str, mark: &str) -> String {
        format!("{layer}\n{}{mark}", self.prefix())
    }

    /// The mark that a key is this side of, in whatever layer.
    pub fn mark_of(self, key: &str) -> Option<&str> {
        key.split_once('\n')?.1.strip_prefix(self.prefix())
    }

    fn prefix(self) -> &'static str {
        match self {
            Self::Seen => "seen ",
            Self::Unproven => "unproven ",
        }
    }
}

/// An entry of `limits`.
#[derive(Debug)]
pub struct Limit {
    pub selectors: Vec<Selector>,
    pub sum: Option<ArgumentPath>,
    pub max: Amount,
    pub per: Option<Duration>,
    pub verdict: Verdict,
    pub reason: Option<String>,
    /// What it measures, in words. This names its meter, so a new `max` keeps the count.
    pub key: String,
    /// Its key with no word of its exceptions, under which older snapshots hold its count.
    pub key_without_exceptions: String,
}

/// An entry of `polling`.
#[derive(Debug)]
pub struct Poll {
    pub selector: Selector,
    pub duration: Duration,
}

/// The marks of one layer, and the sides of them that its rules have asked for.
pub struct Marks<'a> {
    scope: &'a str,
    defined: HashMap<&'a str, [Vec<&'a SelectorDoc>; 2]>,
    wanted: Vec<(&'a Text, Side)>,
}

impl<'a> Marks<'a> {
    pub fn new(scope: &'a str, documents: &'a [Document]) -> Self {
        let mut defined = HashMap::<_, [Vec<_>; 2]>::new();
        for (name, mark) in documents.iter().flat_map(|document| &document.marks.0) {
            let [set_by, cleared_by] = defined.entry(name.value.as_str()).or_default();
            set_by.extend(&mark.set_by.0);
            cleared_by.extend(&mark.cleared_by.0);
        }
        Self { scope, defined, wanted: Vec::new() }
    }

    /// The index that this side will have among the layer's watches.
    fn want(&mut self, mark: &'a Text, side: Side) -> usize {
        self.wanted.iter().position(|(name, its)| name.value == mark.value && *its == side).unwrap_or_else(|| {
            self.wanted.push((mark, side));
            self.wanted.len() - 1
        })
    }

    pub fn finish(self, policy: &mut Policy, faults: &mut Vec<Fault>) {
        let mut compile = |docs: &Vec<&SelectorDoc>| -> Vec<Selector> {
            docs.iter().flat_map(|it| selectors(&it.patterns, &it.unless, &it.when, &policy.programs, faults)).collect()
        };
        let compiled: HashMap<_, _> =
            self.defined.iter().map(|(name, it)| (*name, it.each_ref().map(&mut compile))).collect();
        for (mark, side) in self.wanted {
            let [set_by, cleared_by] = compiled.get(mark.value.as_str()).cloned().unwrap_or_default();
            if set_by.is_empty() {
                let others = compiled.keys().copied().filter(|name| *name != mark.value);
                let hint = spelling::nearest(&mark.value, others).map(|near| spelling::hint(near, &[near]));
                let doubt = Fault::new(mark.span, format!("the mark `{}` is never set", quote(&mark.value)));
                policy.doubts.push(doubt.hint(hint.unwrap_or("Give it a `set_by` under this layer's `marks`.".into())));
            }
            let (raised_by, lowered_by) = match side {
                Side::Seen => (set_by, cleared_by),
                Side::Unproven => (cleared_by, set_by),
            };
            let key = side.key(self.scope, &mark.value);
            policy.watches.push(Watch { key, mark: mark.value.clone(), side, raised_by, lowered_by });
        }
    }
}

/// Adds a document's rules, limits and polls to the policy.
pub fn compile<'a>(document: &'a Document, marks: &mut Marks<'a>, policy: &mut Policy, faults: &mut Vec<Fault>) {
    let lists = [(Verdict::Allow, &document.allow), (Verdict::Ask, &document.ask), (Verdict::Deny, &document.deny)];
    for (verdict, rule) in lists.into_iter().flat_map(|(verdict, list)| list.iter().map(move |rule| (verdict, rule))) {
        if let Some(approver) = rule.approver.as_ref().filter(|_| verdict != Verdict::Ask) {
            faults.push(Fault::new(approver.span, "only an ask rule can have an `approver`"));
        }
        let (set, after, unless_after) = match verdict {
            Verdict::Allow => (&mut policy.loosening, Side::Unproven, Side::Seen),
            _ => (&mut policy.tightening, Side::Seen, Side::Unproven),
        };
        let history = [("after", &rule.after, after), ("unless after", &rule.unless_after, unless_after)];
        let (mut watches, mut words) = (Vec::new(), String::new());
        for (word, mark, side) in history {
            let Some(mark) = mark else { continue };
            watches.push(policy.watches.len() + marks.want(mark, side));
            words += &format!(" {word} {}", mark.value);
        }
        let reason = rule.reason.as_deref().map(Rc::<str>::from);
        for selector in selectors(&rule.patterns, &rule.unless, &rule.when, &policy.programs, faults) {
            let (label, approver) = (format!("{selector}{words}"), rule.approver.as_ref().map(|it| it.value.clone()));
            set.push(Rule { verdict, selector, watches: watches.clone(), reason: reason.clone(), approver, label });
        }
    }
    for limit in &document.limits {
        let selectors = selectors(&limit.patterns, &limit.unless, &limit.when, &policy.programs, faults);
        let sum = each(&limit.sum, ArgumentPath::parse, faults).pop();
        let matched = selectors.iter().map(Selector::to_string).collect::<Vec<_>>().join(", ");
        let measure = sum.as_ref().map_or("count".into(), |sum| format!("total {sum}"));
        let window = limit.per.map(|per| format!(" per {per}")).unwrap_or_default();
        let mut exceptions: Vec<_> = limit.unless.0.iter().map(|pattern| pattern.value.trim()).collect();
        exceptions.sort_unstable();
        let unless = if exceptions.is_empty() { String::new() } else { format!(" unless {}", exceptions.join(", ")) };
        policy.limits.push(Limit {
            key: format!("{measure} of {matched}{unless}{window}"),
            key_without_exceptions: format!("{measure} of {matched}{window}"),
            verdict: if limit.then == Some(Then::Ask) { Verdict::Ask } else { Verdict::Deny },
            reason: limit.reason.clone(),
            max: limit.max,
            per: limit.per,
            selectors,
            sum,
        });
    }
    for poll in &document.safeguards.polling {
        let selectors = selectors(&poll.patterns, &Several::default(), &poll.when, &policy.programs, faults);
        policy.polls.extend(selectors.into_iter().map(|selector| Poll { selector, duration: poll.duration }));
    }
}

fn selectors(
    patterns: &At<Several<Text>>,
    unless: &Several<Text>,
    when: &When,
    programs: &Programs,
    faults: &mut Vec<Fault>,
) -> Vec<Selector> {
    if patterns.value.0.is_empty() {
        faults.push(Fault::new(patterns.span, "an empty `match` matches nothing"));
    }
    let parse = |text: &Text| Pattern::parse(text, programs);
    let unless: Rc<[Pattern]> = each(&unless.0, parse, faults).into();
    let when = Conditions::compile(when, faults);
    let selector = |pattern| Selector { pattern, unless: unless.clone(), when: when.clone() };
    each(&patterns.value.0, parse, faults).into_iter().map(selector).collect()
}
