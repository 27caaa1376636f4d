//! Adds a rule to a policy's text. A YAML library would drop the comments, so the line is put in by
//! hand, and the result is read back to prove that nothing else has changed.

use anyhow::{Context, Result, ensure};
use jsonc_parser::cst::CstInputValue;
use serde_json::Value;

use crate::edit;

pub fn allow(text: &str, rule: &str) -> Result<String> {
    let (settings, mut rules) = parts(text)?;
    if rules.iter().any(|known| known == rule) {
        return Ok(text.into());
    }
    let after = in_json(text, rule).unwrap_or_else(|| in_yaml(text, rule));
    rules.push(rule.into());
    let is_exact = |(new_settings, new_rules): (Value, Vec<Value>)| {
        new_settings == settings && new_rules.len() == rules.len() && rules.iter().all(|rule| new_rules.contains(rule))
    };
    ensure!(parts(&after).is_ok_and(is_exact), "its layout is unusual; add the rule by hand");
    Ok(after)
}

/// Everything but the allow rules, and those.
fn parts(text: &str) -> Result<(Value, Vec<Value>)> {
    let mut settings = match serde_yaml::from_str(text)? {
        Value::Null => serde_json::Map::new(),
        Value::Object(settings) => settings,
        _ => anyhow::bail!("it is not a map of keys"),
    };
    let rules: Option<Vec<Value>> =
        serde_json::from_value(settings.remove("allow").unwrap_or_default()).context("`allow` is not a list")?;
    Ok((settings.into(), rules.unwrap_or_default()))
}

fn in_json(text: &str, rule: &str) -> Option<String> {
    let root = edit::json(text).ok()?;
    root.object_value()?.array_value_or_set("allow").append(CstInputValue::String(rule.into()));
    Some(root.to_string())
}

fn in_yaml(text: &str, rule: &str) -> String {
    let end = if text.contains("\r\n") { "\r\n" } else { "\n" };
    let quoted = Value::from(rule).to_string();
    let is_plain = serde_yaml::from_str::<Vec<Value>>(&format!("- {rule}")).is_ok_and(|list| list == [rule]);
    let item = if is_plain { rule } else { &quoted };
    let mut lines: Vec<String> = text.split_inclusive('\n').map(String::from).collect();
    if let Some(last) = lines.last_mut()
        && !last.ends_with('\n')
    {
        last.push_str(end);
    }

    let keys = ["allow:", "\"allow\":", "'allow':"];
    let Some(key) = lines.iter().position(|line| keys.iter().any(|key| line.starts_with(key))) else {
        return format!("{}allow:{end}  - {item}{end}", lines.concat());
    };
    let is_content = |text: &str| !text.trim().is_empty() && !text.trim_start().starts_with('#');
    let is_inside = |line: &String| !is_content(line) || line.starts_with([' ', '-']);
    let below = lines.iter().enumerate().skip(key + 1).take_while(|(_, line)| is_inside(line));
    let below: Vec<_> = below.filter(|(_, line)| is_content(line)).collect();
    let beside = lines.get(key).and_then(|line| line.split_once(':')).map(|(_, value)| value);
    let beside = beside.filter(|value| is_content(value)).map(|value| (key, value));

    match beside.or(below.first().map(|(at, line)| (*at, line.as_str()))) {
        Some((at, value)) if value.trim_start().starts_with('[') => {
            let rest = value.trim_start().trim_start_matches('[').trim_start();
            let comma = match rest.chars().next() {
                Some(']') => "",
                Some(_) => ", ",
                None => ",",
            };
            if let Some(line) = lines.get_mut(at) {
                *line = line.replacen('[', &format!("[{quoted}{comma}"), 1);
            }
        }
        _ => {
            let indent = below.first().map_or(2, |(_, line)| line.len() - line.trim_start().len());
            let last = below.last().map_or(key, |(at, _)| *at);
            lines.insert(last + 1, format!("{:indent$}- {item}{end}", ""));
        }
    }
    lines.concat()
}
