//! Claude Code attaches the file of each `@path` in a skill's text, and runs no hook for that read.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde_json::Value;
use toolgate::Call;

use crate::gate::{Agent, places};
use crate::text;

/// Adds the files that a call will have attached, as the fact that the `claude-code` set reads.
pub fn add(call: &mut Call, project: &Path) -> Result<()> {
    if call.server.is_some() || call.tool != "Skill" {
        return Ok(());
    }
    let cwd = Path::new(call.cwd.as_deref().unwrap_or_default());
    let skill = call.args.get("skill").and_then(Value::as_str).unwrap_or_default();
    let texts = skill_texts(skill, project)?;

    let mut files = Vec::new();
    for mention in texts.iter().flat_map(|text| mentions(text)) {
        let file = match mention.strip_prefix("~/") {
            Some(rest) => places::home()?.join(rest),
            None => cwd.join(mention),
        };
        // Most words with an `@` name a person or a package.
        if file.is_file() {
            files.push(file.to_string_lossy().into_owned());
        }
    }
    files.sort();
    files.dedup();
    if !files.is_empty() {
        call.facts.insert("attached".into(), files.into());
    }
    Ok(())
}

/// The text of each skill or command of that name that the user or the project has.
fn skill_texts(name: &str, project: &Path) -> Result<Vec<String>> {
    let name = name.trim().trim_start_matches('/');
    let as_path = name.replace(':', "/");
    let mut texts = Vec::new();
    for scope in project.ancestors().map(Some).chain([None]) {
        let settings = Agent::Claude.folder(scope)?;
        let skills = settings.join("skills");
        let commands = settings.join("commands");
        let by_path = [skills.join(&as_path).join("SKILL.md"), commands.join(format!("{as_path}.md"))];
        texts.extend(by_path.iter().filter_map(|file| text_of(file)));

        let all = entries(&skills).map(|skill| skill.join("SKILL.md")).chain(entries(&commands));
        texts.extend(all.filter_map(|file| text_of(&file)).filter(|text| declares_name(text, name)));
    }
    Ok(texts)
}

fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path())
}

fn text_of(file: &Path) -> Option<String> {
    if !file.is_file() {
        return None;
    }
    let bytes = fs::read(file).ok()?;
    Some(text::lossy(&bytes).replace("${CLAUDE_SKILL_DIR}", &file.parent()?.to_string_lossy()))
}

/// A skill also answers to the `name` in its front matter.
fn declares_name(text: &str, name: &str) -> bool {
    let mut values = text.lines().filter_map(|line| line.strip_prefix("name:"));
    values.any(|value| value.split(" #").next().unwrap_or(value).trim().trim_matches(['"', '\'']) == name)
}

/// The paths in `@a.md`, `@a.md#L10`, `@"a b.md"` and `@a.md,`.
fn mentions(text: &str) -> Vec<&str> {
    let mut paths = Vec::new();
    for (at, _) in text.match_indices('@') {
        let (before, mention) = text.split_at(at);
        if before.ends_with(|c: char| c.is_ascii_graphic()) {
            continue;
        }
        let path = match mention.strip_prefix("@\"").and_then(|rest| rest.split_once('"')) {
            Some((quoted, _)) => quoted,
            None => {
                let word = mention.split(char::is_whitespace).next().unwrap_or(mention);
                let word = word.strip_prefix('@').unwrap_or(word);
                word.trim_end_matches(|c: char| !c.is_ascii_alphanumeric() && c != '_')
            }
        };
        paths.extend(path.split('#').next());
    }
    paths
}
