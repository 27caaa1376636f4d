//! What both a hook and the reader of an agent's log have to know of that agent, so that they judge alike.

use serde_json::Value;

use crate::{PolicySource, Profile};

/// How the prompts begin that Claude Code writes itself, for a finished task or another agent's message.
pub const CLAUDE_NOTIFICATIONS: [&str; 6] = [
    "<task-notification>",
    "<teammate-message",
    "<cross-session-message",
    "<agent-message",
    "<channel source=",
    "Another Claude session sent a message",
];
/// The tools of Claude Code that run a command line.
pub const CLAUDE_SHELLS: [&str; 3] = ["Bash", "PowerShell", "Monitor"];
/// How the prompt begins that Gemini CLI writes itself for a finished background command.
pub const GEMINI_NOTIFICATION: &str = "User steering update:\n<user_input>\n[Background command completed";

/// The text of a layer that describes an agent's tools. `powershell` is its shell, where that is not bash.
pub fn tools_layer(set: &str, powershell: Option<&str>) -> String {
    match powershell {
        Some(shell) => format!("use: {set}\ntools: {{ {shell}: {{ dialect: powershell }} }}"),
        None => format!("use: {set}"),
    }
}

/// Whether JavaScript takes a character for a space, as Gemini CLI does.
pub fn is_javascript_space(c: char) -> bool {
    c == '\u{feff}' || (c.is_whitespace() && c != '\u{85}')
}

/// The URLs that Gemini CLI's `web_fetch` finds among the words of a prompt.
pub fn gemini_urls(prompt: &str) -> Vec<String> {
    prompt.split(is_javascript_space).filter(|word| word.contains("://")).map(String::from).collect()
}

/// What Gemini CLI tells the model of a command. How it ended is in lines after its output.
#[non_exhaustive]
pub struct GeminiShellReport {
    /// The report, without the process id that always differs.
    pub output: Value,
    /// It exited with a code other than 0.
    pub has_failed: bool,
    /// It may still be running, or was killed.
    pub is_unconfirmed: bool,
}

impl GeminiShellReport {
    /// Reads the report of a call with these arguments.
    pub fn read(report: &str, args: &Value) -> Self {
        let lines = || report.lines().filter(|line| !line.starts_with("Process Group PGID:"));
        let says = |start: &str| lines().any(|line| line.starts_with(start));
        let is_background = args.get("is_background") == Some(&Value::Bool(true));
        Self {
            output: Vec::from_iter(lines()).join("\n").into(),
            has_failed: lines().filter_map(|line| line.strip_prefix("Exit Code: ")).any(|code| code != "0"),
            is_unconfirmed: is_background || !says("Output:") || says("Signal:") || says("Background PIDs:"),
        }
    }
}

/// Each setting of a policy that can have no effect in a hook or the proxy, with a sentence.
///
/// `hook` is its name on the command line, and `host` its name in a sentence. `usual` is the profile of an empty policy.
pub fn unenforced(
    hook: &str,
    host: &str,
    profile: &Profile,
    source: &PolicySource,
    usual: &Profile,
) -> Vec<(&'static str, String)> {
    let Profile { guards, safeguards, .. } = profile;
    let usual = &usual.safeguards;
    let is_set = |own: Option<u32>, usual| own.is_some() && own != usual;
    // Nobody needs telling of a limit that they did not write.
    let is_written = |key: &str| source.files.values().any(|text| text.contains(key));
    let has_own_ceiling = safeguards.per_turn_input_max.is_some_and(|max| Some(max) != usual.per_turn_input_max);
    let misses_children = matches!(hook, "mcp" | "gemini" | "cursor");
    let settings = [
        ("max_total_tokens", guards.max_total_tokens.is_some(), "tokens"),
        ("per_turn_input_max", has_own_ceiling && is_written("per_turn_input_max"), "tokens"),
        ("per_turn_growth_max", is_written("per_turn_growth_max"), "tokens"),
        ("explanation.required", profile.explanation_required, "what the model says"),
        ("max_children", misses_children && is_set(safeguards.max_children, usual.max_children), "sub-agents"),
        ("max_agents", misses_children && is_set(safeguards.max_agents, usual.max_agents), "sub-agents"),
        ("max_depth_below", is_set(safeguards.max_depth_below, usual.max_depth_below), "which agent starts which"),
    ];
    let mut notices = Vec::new();
    for (name, is_unenforced, unseen) in settings {
        if is_unenforced {
            notices.push((name, format!("`{name}` is not enforced: {host} cannot see {unseen}.")));
        }
    }
    if guards.max_total_cost.is_some() {
        let notice = format!("`max_total_cost` counts only tools' declared costs: {host} cannot see the model's.");
        notices.push(("max_total_cost", notice));
    }
    if is_written("unless_after") && hook == "codex" {
        let notice = format!("No shell command can lift an `unless_after` rule: {host} cannot see exit codes.");
        notices.push(("unless_after", notice));
    }
    notices
}
