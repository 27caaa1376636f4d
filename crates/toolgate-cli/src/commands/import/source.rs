//! One settings file of Claude Code.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use serde_json::{Value, json};
use toolgate::protocol::json::Object;

use super::escape;
use crate::edit;
use crate::gate::{Agent, places};

/// The kinds of settings file, from the one whose single values count least.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rank {
    User,
    Project,
    Local,
    Other,
    Managed,
}

pub struct Source {
    pub file: PathBuf,
    pub rank: Rank,
    /// What a path that begins with one `/` starts from.
    pub anchor: String,
    pub settings: Settings,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Settings {
    pub permissions: Permissions,
    pub allow_managed_permission_rules_only: bool,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Permissions {
    pub allow: Vec<Value>,
    pub ask: Vec<Value>,
    pub deny: Vec<Value>,
    pub default_mode: Option<String>,
    pub additional_directories: Vec<String>,
    #[serde(flatten)]
    pub other: Object,
}

impl Source {
    pub fn read(file: &Path) -> Result<Self> {
        let text = edit::read(file)?.context("there is no such file")?;
        let value = edit::json(&text)?.to_serde_value().unwrap_or_else(|| json!({}));
        ensure!(value.is_object(), "it is not a JSON object");
        let path = std::path::absolute(file)?;
        let folder = path.parent().unwrap_or(&path);
        let rank = if path.ends_with("managed-settings.json") || folder.ends_with("managed-settings.d") {
            Rank::Managed
        } else if places::real(folder)? == places::real(&Agent::Claude.folder(None)?)? {
            Rank::User
        } else if path.ends_with(".claude/settings.local.json") {
            Rank::Local
        } else if path.ends_with(".claude/settings.json") {
            Rank::Project
        } else {
            Rank::Other
        };
        let anchor = match rank {
            Rank::Project | Rank::Local => ".".into(),
            _ => escape::literal(&folder.to_string_lossy(), "*?[{}"),
        };
        Ok(Self { file: file.into(), rank, anchor, settings: serde_json::from_value(value)? })
    }
}
