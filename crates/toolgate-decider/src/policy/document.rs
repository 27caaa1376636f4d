//! A profile as it is written. The doc comments here are what editors show, through the JSON Schema.

use serde::{Deserialize, Deserializer};
use serde_json::Value;
use toolgate_protocol::json::Strict;
use toolgate_protocol::{Amount, Code, Duration, Risk};
use toolgate_shell::{Consequence, Program};

use super::audit::AuditDoc;
use super::counter::Cap;
use super::hooks::HooksDoc;
use super::node::{Named, Several};
use super::settings::Setting;
use super::window::Window;
use crate::pattern::Sensitive;
use crate::source::{At, Text};

/// Tests on a call's arguments, by dotted path.
pub type When = Named<TestDoc>;

/// A toolgate profile. Every key is optional.
#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Document {
    /// The format's version, which is 1.
    pub version: Option<At<u64>>,
    /// One or two segments of A-Z a-z 0-9 _ -, such as `acme/coder`.
    pub name: Option<Text>,
    /// What the profile is for.
    pub description: Option<String>,
    /// A built-in profile (manual, cautious, trusted, developer, auto, full-auto) or a file to start from. Of a list,
    /// each overrides those before it.
    pub extends: Option<Several<Text>>,
    /// Shipped sets of tool descriptions and rules.
    #[serde(rename = "use")]
    pub sets: Several<Text>,
    /// Further folders that count as the workspace. A name may hold wildcards, as in `../app-*`.
    pub workspaces: Vec<Text>,
    /// What each tool does. A key may be `server/name` and may hold `*`. Of a list, the first that fits counts.
    pub tools: Named<Several<ToolDoc>>,
    /// Additions to the table of programs. A key may name several with the same grammar, separated by spaces.
    pub programs: Named<Program>,
    /// Servers whose own claims about their tools are believed.
    pub trust_annotations: Vec<Text>,
    /// What runs without asking, whatever its risk.
    pub allow: Vec<RuleDoc>,
    /// What always needs a person.
    pub ask: Vec<RuleDoc>,
    /// What never runs.
    pub deny: Vec<RuleDoc>,
    /// What is excused from the rules that this profile takes from shipped sets and profiles.
    pub except: Vec<SelectorDoc>,
    /// Facts about a session's history, for `after` and `unless_after`.
    pub marks: Named<MarkDoc>,
    /// Counts, sums and rates, over the whole agent tree or across sessions.
    pub limits: Vec<LimitDoc>,
    /// Caps on cost and tokens that no approver lifts, for a session or across sessions.
    pub budgets: Vec<At<BudgetDoc>>,
    /// What each model costs. A key may hold `*`.
    pub prices: Named<Price>,
    /// Bounds that only an approver lifts.
    pub guards: GuardsDoc,
    /// The approval gate.
    pub approval: ApprovalDoc,
    /// Bounds on runaways. `null` switches one off.
    pub safeguards: SafeguardsDoc,
    /// The rule that each tool result be explained.
    pub explanation: ExplanationDoc,
    /// What the audit log keeps.
    pub audit: AuditDoc,
    /// Settings for the hooks and the proxy of the `toolgate` command.
    pub hooks: HooksDoc,
    /// Calls and the verdicts that they should get, for `toolgate test`.
    pub tests: Vec<At<CaseDoc>>,
}

/// What a tool does. Effects name arguments by dotted path; a final `?` makes one optional.
#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct ToolDoc {
    /// This description fits only calls whose arguments pass these tests.
    pub when: When,
    /// The argument that holds a command line or an argument vector.
    pub runs: Option<Several<Text>>,
    /// The arguments that hold paths which it reads. An optional one defaults to the working directory.
    pub reads: Option<Several<Text>>,
    /// The arguments that hold paths which it writes or deletes.
    pub writes: Option<Several<Text>>,
    /// The arguments that hold URLs.
    pub fetches: Option<Several<Text>>,
    /// The argument that holds a patch, whose files it writes.
    pub patches: Option<Several<Text>>,
    /// The arguments that hold the URIs of resources. A `file:` URI or an absolute path is a read.
    pub opens: Option<Several<Text>>,
    /// The arguments that hold globs which aim its search at some names, if given.
    pub filter: Option<Several<Text>>,
    /// The argument that holds the directory in which it works, if given.
    pub cwd: Option<Text>,
    /// It reads or writes all that lies beneath the paths.
    pub recursive: Option<bool>,
    /// It shows only the names and attributes of what it reads.
    pub names_only: Option<bool>,
    /// What comes of using it, for `does(...)`.
    pub does: Option<Several<Consequence>>,
    /// The language of its command lines: `bash`, or `powershell`, of which little is read. Any other is opaque.
    pub dialect: Option<String>,
    /// Its own risk, apart from its effects.
    pub risk: Option<Risk>,
    /// It asks however low its risk.
    pub requires_approval: Option<bool>,
    /// Whether it changes anything, for `require_approval_for_writes`.
    pub is_write: Option<bool>,
    /// What a call costs.
    pub cost: Option<Amount>,
}

/// A rule: a pattern such as `run(git push)`, or a map.
#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
#[cfg_attr(feature = "schema", schemars(transform = super::schema::or_pattern))]
pub struct RuleDoc {
    /// `tool(...)`, `run(...)`, `read(...)`, `write(...)`, `fetch(...)` or `does(...)`, or a list of them.
    #[serde(rename = "match")]
    pub patterns: At<Several<Text>>,
    /// Patterns of effects that the rule leaves alone.
    #[serde(default)]
    pub unless: Several<Text>,
    /// Tests on the call's arguments, by dotted path, or on `$facts.name`. `*` is any key or item, and `**` any depth.
    #[serde(default)]
    pub when: When,
    /// The rule holds only once this mark is set.
    pub after: Option<Text>,
    /// The rule holds only until this mark is set.
    pub unless_after: Option<Text>,
    /// What the model or the approver is told.
    pub reason: Option<String>,
    /// For an ask rule: the role that the approver needs.
    pub approver: Option<Text>,
    /// Its name in decisions, logs and reports, in place of its pattern.
    pub id: Option<Text>,
}

/// Calls to look for: a pattern, or a map.
#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
#[cfg_attr(feature = "schema", schemars(transform = super::schema::or_pattern))]
pub struct SelectorDoc {
    /// A pattern, or a list of them.
    #[serde(rename = "match")]
    pub patterns: At<Several<Text>>,
    /// Patterns of effects to leave out.
    #[serde(default)]
    pub unless: Several<Text>,
    /// Tests on the call's arguments.
    #[serde(default)]
    pub when: When,
}

/// Tests on one value, all of which must hold. An operand `$name` is one of the session's `vars`.
#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct TestDoc {
    /// It equals this.
    #[serde(deserialize_with = "present")]
    pub eq: Option<At<Json>>,
    /// It is one of these.
    #[serde(rename = "in", deserialize_with = "present")]
    pub one_of: Option<At<Json>>,
    /// It is a number above this.
    #[serde(deserialize_with = "present")]
    pub gt: Option<At<Json>>,
    /// It is a number at or above this.
    #[serde(deserialize_with = "present")]
    pub gte: Option<At<Json>>,
    /// It is a number below this.
    #[serde(deserialize_with = "present")]
    pub lt: Option<At<Json>>,
    /// It is a number at or below this.
    #[serde(deserialize_with = "present")]
    pub lte: Option<At<Json>>,
    /// It is text that this glob matches whole.
    pub glob: Option<Text>,
    /// It is text in which this regular expression is found.
    pub matches: Option<Text>,
    /// Somewhere in it is a `card_number`, or a `secret` in a well-known format. Of a list, any one.
    pub holds: Option<Several<Sensitive>>,
    /// It is present, or absent.
    pub exists: Option<bool>,
    /// It fails these tests.
    pub not: Option<Box<At<TestDoc>>>,
    /// Some item of it passes these tests.
    pub any: Option<Box<At<TestDoc>>>,
    /// Every item of it passes these tests.
    pub all: Option<Box<At<TestDoc>>>,
}

/// What sets and clears a mark.
#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct MarkDoc {
    /// Calls that set it.
    pub set_by: Several<SelectorDoc>,
    /// Calls that clear it.
    pub cleared_by: Several<SelectorDoc>,
}

/// A cap on matching calls.
#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct LimitDoc {
    /// A pattern, or a list of them that share the cap.
    #[serde(rename = "match")]
    pub patterns: At<Several<Text>>,
    /// Patterns of effects that do not count.
    #[serde(default)]
    pub unless: Several<Text>,
    /// Tests on the call's arguments.
    #[serde(default)]
    pub when: When,
    /// The argument to add up. Without it, matches are counted.
    pub sum: Option<Text>,
    /// The most that is allowed.
    pub max: Cap,
    /// The window. Without it, the count never starts again.
    pub per: Option<Window>,
    /// A `$variable`. The sessions of a store in which it has the same value share the count.
    pub by: Option<Text>,
    /// What happens past the cap. The default is deny.
    pub then: Option<Then>,
    /// What the model or the approver is told.
    pub reason: Option<String>,
    /// Its name in decisions, logs and reports. With one, the count stays when its `match` or `when` changes.
    pub id: Option<Text>,
}

/// A cap on what models and tools cost, on tokens, or on both.
#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct BudgetDoc {
    /// Its name in decisions, logs and reports.
    pub id: Option<Text>,
    /// A `$variable`. The sessions of a store in which it has the same value share the budget.
    pub by: Option<Text>,
    /// The cap on cost.
    pub cost: Option<Cap>,
    /// The cap on input and output tokens.
    pub tokens: Option<Cap>,
    /// The window. Without it, the count never starts again.
    pub per: Option<Window>,
}

/// What happens past a limit, or where it cannot be told whether a rule applies.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Then {
    Ask,
    Deny,
}

/// What a million tokens of a model cost.
#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Price {
    /// Input tokens.
    pub input: Amount,
    /// Output tokens.
    pub output: Amount,
    /// Input tokens read from a cache. The default is the input price.
    pub cached: Option<Amount>,
    /// Input tokens written to a cache. The default is the input price.
    pub cache_write: Option<Amount>,
}

/// Bounds that only an approver lifts.
#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct GuardsDoc {
    /// Tools that always ask. For a hard block, use `deny`.
    pub tool_denylist: Vec<Text>,
    /// Every other tool asks. `null` is no list, and `[]` a list with nothing on it.
    pub tool_allowlist: Setting<Vec<Text>>,
    /// Calls in one step.
    pub max_tool_calls_per_step: Setting<u64>,
    /// Cost over the whole tree.
    pub max_total_cost: Setting<Amount>,
    /// Tokens over the whole tree.
    pub max_total_tokens: Setting<u64>,
    /// A call that is not known only to read asks.
    pub require_approval_for_writes: Option<bool>,
    /// The tool `__apply__`, which makes staged work real, asks.
    pub require_approval_for_apply: Option<bool>,
}

/// The approval gate.
#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct ApprovalDoc {
    /// The gate allows everything. Rules, guards and safeguards still hold.
    pub auto_approve: Option<bool>,
    /// This risk and above ask. The default is medium.
    pub risk_threshold: Option<Risk>,
    /// The answer for a tool, with no prompt: true allows and false denies.
    pub tool_overrides: Named<bool>,
    /// How long a request stays pending.
    pub timeout: Setting<Duration>,
    /// What a call gets when it cannot be told whether a rule or limit applies. The default is ask.
    pub unresolved: Option<Then>,
    /// The role that an approver needs for each ask that names none.
    pub default_role: Setting<Text>,
}

/// Bounds on runaways.
#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct SafeguardsDoc {
    /// A parent's running children, and those finished in this step.
    pub max_children: Setting<At<u64>>,
    /// Levels of sub-agents below the root.
    pub max_depth_below: Setting<At<u64>>,
    /// Agents in the whole tree, the root included.
    pub max_agents: Setting<At<u64>>,
    /// The session's length.
    pub max_duration: Setting<Duration>,
    /// Identical calls in a row.
    pub repeat_call_limit: Setting<At<u64>>,
    /// Rounds of the same 2 to 8 calls.
    pub cycle_limit: Setting<At<u64>>,
    /// Results or errors that repeat, in any order, with nothing new between.
    pub stall_limit: Setting<At<u64>>,
    /// Input tokens of one turn.
    pub per_turn_input_max: Setting<At<u64>>,
    /// Input tokens that a turn adds to the agent's last one.
    pub per_turn_growth_max: Setting<At<u64>>,
    /// Calls that are meant to repeat.
    pub polling: Vec<PollDoc>,
}

/// A call that is meant to repeat, for a time.
#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct PollDoc {
    /// A pattern, or a list of them.
    #[serde(rename = "match")]
    pub patterns: At<Several<Text>>,
    /// Tests on the call's arguments.
    #[serde(default)]
    pub when: When,
    /// How long it may go on.
    #[serde(rename = "for")]
    pub duration: Duration,
}

/// The rule that each tool result be explained.
#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct ExplanationDoc {
    /// Switches the rule on.
    pub required: Option<bool>,
    /// The text that follows each result, in place of the default.
    pub reminder: Option<String>,
}

/// A test: one call with `tool` and `expect`, or a sequence with `steps`.
#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct CaseDoc {
    /// What it shows.
    pub name: Option<String>,
    /// Fields of the `start` event, such as `vars`.
    pub context: Option<At<Json>>,
    /// The tool to call.
    pub tool: Option<String>,
    /// Its server.
    pub server: Option<String>,
    /// Its arguments.
    pub args: Option<Json>,
    /// What the host knows about the call.
    pub facts: Option<Json>,
    /// allow, ask, deny or stop, or a map of the answer's fields.
    pub expect: Option<At<Json>>,
    /// The code to expect as well.
    pub code: Option<Code>,
    /// Events to send in order.
    pub steps: Vec<StepDoc>,
}

/// One event of a test.
#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct StepDoc {
    /// The event.
    pub send: At<Json>,
    /// allow, ask, deny or stop, or a map of the answer's fields.
    pub expect: Option<At<Json>>,
}

/// Any value.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(inline))]
pub struct Json(pub Value);

impl<'de> Deserialize<'de> for Json {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Strict::deserialize(deserializer).map(|Strict(value)| Self(value))
    }
}

/// Reads `null` as a value, where serde would take it for an absent key.
fn present<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<At<Json>>, D::Error> {
    At::deserialize(deserializer).map(Some)
}
