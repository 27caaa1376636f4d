//! One permission rule of Claude Code, as patterns. Where the two differ, the result is the stricter.

use serde_json::{Value, json};

use super::draft::List;

/// The arguments that a rule of the form `Tool(name:value)` cannot test.
const MAIN_FIELDS: [&str; 5] = ["command", "file_path", "path", "notebook_path", "url"];
/// Those of the shell and file tools that it can. Any other word before a colon belongs to a command or path.
const PARAMETERS: [&str; 10] = [
    "run_in_background",
    "dangerouslyDisableSandbox",
    "timeout",
    "description",
    "offset",
    "limit",
    "pages",
    "replace_all",
    "output_mode",
    "prompt",
];

const ANY_TEXT: &str = r"[\s\S]*";

#[derive(Default)]
pub struct Rule {
    patterns: Vec<String>,
    unless: Vec<String>,
    when: Option<Value>,
    /// A regular expression for command lines that it also matches.
    line: Option<String>,
    /// It is about paths from the working directory, so that an exception can reach it.
    is_relative: bool,
}

pub enum Outcome {
    /// With how its meaning has changed, if it has.
    Carried(Rule, Option<String>),
    Exception(Rule),
    Dropped(String),
    Inert(String),
}

impl Rule {
    pub fn of(patterns: impl IntoIterator<Item = String>) -> Self {
        Self { patterns: patterns.into_iter().collect(), ..Self::default() }
    }

    fn tool(name: &str, when: Option<Value>) -> Self {
        Self { when, ..Self::of([format!("tool({name})")]) }
    }

    fn for_line(tool: &str, regex: &str) -> Self {
        Self::tool(&family(tool), Some(json!({ "command": { "matches": regex } })))
    }

    pub fn except(&mut self, exception: &Self) {
        let is_read = |rule: &Self| rule.patterns.iter().any(|it| it.starts_with("read("));
        if self.is_relative && is_read(self) == is_read(exception) {
            self.unless.extend(exception.patterns.iter().cloned());
        }
    }

    /// Its entries in a policy's list.
    pub fn entries(&self) -> Vec<Value> {
        let by_line = self.line.iter().flat_map(|line| Self::for_line("Bash", line).entries());
        let by_pattern = match (&self.when, self.unless.as_slice()) {
            (Some(when), _) => vec![json!({ "match": self.patterns, "when": when })],
            (None, []) => self.patterns.iter().map(|pattern| json!(pattern)).collect(),
            (None, unless) => vec![json!({ "match": self.patterns, "unless": unless })],
        };
        by_pattern.into_iter().chain(by_line).collect()
    }
}

fn same(rule: Rule) -> Outcome {
    Outcome::Carried(rule, None)
}

fn changed(rule: Rule, how: &str) -> Outcome {
    Outcome::Carried(rule, Some(how.into()))
}

pub fn convert(text: &str, list: List, anchor: &str) -> Outcome {
    let text = text.trim();
    let (tool, specifier) = match text.split_once('(') {
        Some((tool, rest)) => match rest.strip_suffix(')') {
            Some(specifier) => (tool.trim(), Some(specifier.trim())),
            None => return Outcome::Inert("Its bracket is never closed.".into()),
        },
        None => (text, None),
    };
    if let Some(name) = tool.strip_prefix("mcp__") {
        return match specifier {
            Some(_) => Outcome::Inert("Claude Code skips an MCP rule with brackets.".into()),
            None => mcp(name, list),
        };
    }
    if tool == "Cd" {
        return Outcome::Inert("It governs the user's /cd, which is no tool call.".into());
    }
    if tool.contains('*') && list == List::Allow {
        return Outcome::Inert("Claude Code skips an allow rule with a wildcard for its tool.".into());
    }
    let name = family(tool);
    let Some(specifier) = specifier.filter(|it| !matches!(*it, "" | "*")) else {
        let how = "An MCP tool is now matched by its own name, without `mcp__server__`.";
        let is_wild = tool.contains('*') && tool != "*";
        return Outcome::Carried(Rule::tool(&name, None), is_wild.then(|| how.into()));
    };
    if let Some(outcome) = parameter(tool, specifier, list) {
        return outcome;
    }
    match tool {
        "Bash" => command(specifier, list),
        "PowerShell" => powershell(specifier, list),
        "Read" | "Edit" => path(tool, specifier, list, anchor),
        "Write" | "MultiEdit" | "NotebookEdit" | "Glob" | "Grep" => {
            Outcome::Inert(format!("Claude Code ignores a path on {tool}. Only Read(...) and Edit(...) take one."))
        }
        "WebFetch" => match specifier.strip_prefix("domain:").map(str::trim) {
            Some(host) => {
                let host = host.trim_end_matches('.').to_lowercase();
                let how = "It also holds for commands that fetch, such as curl.";
                changed(Rule::of([format!("fetch({host})")]), how)
            }
            None => Outcome::Inert("WebFetch takes only `domain:`.".into()),
        },
        "Agent" | "Task" => same(Rule::tool(&name, Some(test("subagent_type", specifier)))),
        "Skill" => {
            let open = specifier.strip_suffix(" *").or(specifier.strip_suffix(":*"));
            let skill = open.unwrap_or(specifier);
            let rule = Rule::tool(&name, Some(test("skill", skill)));
            match skill.contains(' ') {
                true => Outcome::Dropped("A skill's arguments cannot be matched.".into()),
                false if open.is_some() => same(rule),
                false => changed(rule, "It holds whatever the skill's arguments."),
            }
        }
        _ => Outcome::Dropped(format!("What {tool} makes of its brackets is not known.")),
    }
}

/// The tools that a rule with this name governs.
fn family(tool: &str) -> String {
    match tool {
        "Bash" => "{Bash,Monitor}".into(),
        "Read" => "{Read,Grep,Glob,LSP}".into(),
        "Edit" => "{Edit,Write,MultiEdit,NotebookEdit}".into(),
        "Agent" | "Task" => "{Agent,Task}".into(),
        _ => literal(tool, "?[{}"),
    }
}

fn mcp(name: &str, list: List) -> Outcome {
    let (server, tool) = name.split_once("__").unwrap_or((name, "*"));
    if list == List::Allow && server.contains('*') {
        return Outcome::Inert("Claude Code skips an allow rule with a wildcard for its server.".into());
    }
    same(Rule::tool(&literal(&format!("{server}/{tool}"), "?[{}"), None))
}

fn parameter(tool: &str, specifier: &str, list: List) -> Option<Outcome> {
    let (name, value) = specifier.split_once(':').map(|(name, it)| (name.trim(), it.trim()))?;
    let has_own_grammar = matches!(tool, "Bash" | "PowerShell" | "Read" | "Edit" | "WebFetch" | "Skill");
    let is_name = name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    // `Bash(timeout:*)` and `Bash(command:*)` are prefixes of commands.
    if !is_name || (has_own_grammar && value == "*") {
        return None;
    }
    if MAIN_FIELDS.contains(&name) {
        return Some(Outcome::Inert(format!("Claude Code ignores a test on `{name}`.")));
    }
    if has_own_grammar && !PARAMETERS.contains(&name) {
        return None;
    }
    Some(match list {
        List::Allow => Outcome::Inert("Claude Code tests parameters only to ask or deny.".into()),
        _ => same(Rule::tool(&family(tool), Some(test(name, value)))),
    })
}

fn test(argument: &str, value: &str) -> Value {
    match value.parse() {
        Ok(value @ (Value::Bool(_) | Value::Number(_))) => json!({ argument: { "eq": value } }),
        _ if value == "*" => json!({ argument: { "exists": true } }),
        _ if value.contains(['*', '$']) => {
            json!({ argument: { "matches": format!("^{}$", regex(value)) } })
        }
        _ => json!({ argument: { "eq": value } }),
    }
}

fn command(specifier: &str, list: List) -> Outcome {
    let prefix = specifier.strip_suffix(":*").or(specifier.strip_suffix(" *"));
    let text = prefix.unwrap_or(specifier).trim();
    let words = match words(text) {
        Ok(words) if !words.is_empty() => words,
        // No pattern can say this, so a rule that tightens goes on testing the text.
        Err(why) if list != List::Allow => {
            let how = format!("{why} It is matched against the text of the command line.");
            return changed(Rule::for_line("Bash", &regex(text)), &how);
        }
        Err(why) => return Outcome::Dropped(why.into()),
        Ok(_) => return Outcome::Inert("It names no command.".into()),
    };
    let has_star = text.contains('*');
    let is_open = prefix.is_some() || text.ends_with('*');
    if list == List::Allow {
        let rule = Rule::of([format!("run({}{})", words.join(" "), if is_open { " *" } else { "" })]);
        let how = "A `*` stays within one word and takes no flag, so it allows less.";
        return if has_star { changed(rule, how) } else { same(rule) };
    }
    let rule = Rule::of([format!("run({})", words.join(" "))]);
    match (has_star, is_open) {
        // A pattern's `*` stays within a word, so the text is tested as well.
        (true, _) => {
            let body = regex(text).replace(ANY_TEXT, r"[^;&|\n]*");
            let line = format!(r"(^|[;&|(`\n])\s*{body}($|[\s;&|)`])");
            let how = "It is matched both word by word and against the text of the command line.";
            changed(Rule { line: Some(line), ..rule }, how)
        }
        (false, false) => changed(rule, "It also matches the command with further words."),
        (false, true) => same(rule),
    }
}

/// A command's words as a pattern writes them: quotes stay, and only `*` is a wildcard.
fn words(text: &str) -> Result<Vec<String>, &'static str> {
    let (mut words, mut word, mut quote) = (Vec::new(), String::new(), None);
    let mut chars = text.chars();
    while let Some(c) = chars.next() {
        match (quote, c) {
            (None | Some('"'), '\\') => word.extend([c].into_iter().chain(chars.next())),
            (None | Some('"'), '$' | '`') => return Err("A pattern cannot hold an expansion."),
            (None, '&' | '|' | ';' | '<' | '>' | '(' | ')' | '\n' | '#') => {
                return Err("A pattern is one command, with no operator or redirect.");
            }
            (None, c) if c.is_whitespace() => words.push(std::mem::take(&mut word)),
            (None, '?' | '[' | '{' | '}') => word.extend(['\\', c]),
            (Some(open), '*') => word.extend([open, c, open]),
            (None, '\'' | '"') => {
                quote = Some(c);
                word.push(c);
            }
            (_, c) => {
                quote = quote.filter(|open| *open != c);
                word.push(c);
            }
        }
    }
    words.push(word);
    words.retain(|word| !word.is_empty());
    quote.map_or(Ok(words), |_| Err("A quote is never closed."))
}

fn powershell(specifier: &str, list: List) -> Outcome {
    if list == List::Allow {
        return Outcome::Dropped("toolgate does not read PowerShell, so it cannot allow a command.".into());
    }
    let text = specifier.strip_suffix(":*").or(specifier.strip_suffix(" *")).unwrap_or(specifier);
    let how = "It is matched against the text of the command line, and aliases are not resolved.";
    changed(Rule::for_line("PowerShell", &format!("(?i){}", regex(text))), how)
}

fn path(tool: &str, specifier: &str, list: List, anchor: &str) -> Outcome {
    let exception = specifier.strip_prefix('!');
    let written = literal(exception.unwrap_or(specifier), "{}");
    let is_folder = written.ends_with('/');
    let glob = written.strip_suffix('/').filter(|it| !it.is_empty()).unwrap_or(&written);
    let is_relative = !glob.starts_with(['/', '~']);
    let relative = glob.strip_prefix("./").unwrap_or(glob);
    let floats = !relative.contains('/')
        || (list != List::Allow && relative.strip_suffix("/**").is_some_and(|it| !it.contains('/')));
    let glob = match glob.strip_prefix('/') {
        Some(rest) if rest.starts_with('/') => rest.into(),
        Some(rest) => format!("{anchor}/{rest}"),
        None if !is_relative => glob.into(),
        None if matches!(relative, "." | "**") => "./**".into(),
        None if floats => format!("**/{relative}"),
        None => relative.into(),
    };
    // A pattern that tightens covers what a folder holds by itself.
    let names_file = relative.rsplit('/').next().is_some_and(|name| name.contains(['*', '.']));
    let loosens = list == List::Allow || exception.is_some();
    let inside = (loosens && (is_folder || !names_file)).then(|| format!("{glob}/**"));
    let kinds: &[&str] = match (tool, list) {
        ("Read", List::Deny) => &["read", "write"],
        ("Read", _) => &["read"],
        _ => &["write"],
    };
    let globs = Vec::from_iter([glob].into_iter().chain(inside));
    let patterns = kinds.iter().flat_map(|kind| globs.iter().map(move |it| format!("{kind}({it})")));
    let rule = Rule { is_relative, ..Rule::of(patterns) };
    match exception {
        None => same(rule),
        Some(_) if list != List::Allow && is_relative => Outcome::Exception(rule),
        Some(_) => Outcome::Inert("`!` makes exceptions only to relative ask and deny rules.".into()),
    }
}

/// A glob in which each of `special` stands for itself.
pub fn literal(text: &str, special: &str) -> String {
    text.chars().map(|c| if special.contains(c) { format!("[{c}]") } else { c.into() }).collect()
}

/// A regular expression for a text in which only `*` is special.
fn regex(text: &str) -> String {
    let piece = |c| match c {
        '*' => ANY_TEXT.into(),
        c if r"\.+?()|[]{}^$".contains(c) => format!("\\{c}"),
        c => c.to_string(),
    };
    text.chars().map(piece).collect()
}
