//! The digests that a person has pinned for projects' policies.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{fs, io};

use anyhow::Result;
use toolgate::{Policy, PolicyBuilder};

use super::digest::digest;
use super::places;
use super::store::store;
use crate::edit;
use crate::text::BOM;

/// The digest of a policy's file, and of each that it extends.
pub type Pin = BTreeMap<String, String>;

/// Trusts the texts that `policy` was loaded from. `file` is its one layer, as [`name`] gives it.
pub fn pin(file: &Path, policy: &Policy) -> Result<Pin> {
    let texts = policy.source().files.iter();
    let pin: Pin = texts.map(|(name, text)| (name.clone(), digest(text))).collect();
    // The store makes the state's folder, for its owner alone.
    store()?;
    edit::write(&record(file)?, &serde_json::to_string_pretty(&pin)?)?;
    Ok(pin)
}

/// Tells whether there was anything to forget.
pub fn unpin(file: &Path) -> Result<bool> {
    match fs::remove_file(record(file)?) {
        Ok(()) => Ok(true),
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(false),
        Err(error) => Err(error.into()),
    }
}

/// The project's policy, if it is trusted as it stands.
pub fn load(file: &Path) -> Option<Policy> {
    load_over(Policy::builder(), file)
}

/// The same, on top of other layers. What is compared is what was loaded, so no write can come between.
pub fn load_over(layers: PolicyBuilder, file: &Path) -> Option<Policy> {
    let recorded = fs::read(record(file).ok()?).ok()?;
    let pin: Pin = serde_json::from_slice(&recorded).ok()?;
    if !pin.contains_key(file.to_str()?) || !file.is_file() {
        return None;
    }
    let policy = layers.layer(file).load().ok()?;
    let texts = &policy.source().files;
    for (name, pinned) in &pin {
        if !is_digest_of(pinned, texts.get(name)?) {
            return None;
        }
    }
    Some(policy)
}

/// Release 0.1.0 pinned a file's byte order mark along with its text, and those pins still hold.
fn is_digest_of(pinned: &str, text: &str) -> bool {
    pinned == digest(text) || pinned == digest(format!("{BOM}{text}"))
}

/// A policy's file as a hook will name it. A link stays one, since another project may hold its target.
pub fn name(file: &Path) -> Result<PathBuf> {
    let file = std::path::absolute(file)?;
    match (file.parent(), file.file_name()) {
        (Some(folder), Some(name)) => Ok(places::real(folder)?.join(name)),
        _ => Ok(file),
    }
}

fn record(file: &Path) -> Result<PathBuf> {
    let name = digest(file.as_os_str().as_encoded_bytes());
    Ok(places::state()?.join("trusted").join(name + ".json"))
}
