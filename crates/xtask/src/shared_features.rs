//! Checks that the crate `shared-features` is complete. Where it is not, all still builds, but for minutes longer.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, ensure};

use crate::run::{Run, command};

/// Each package, and every list of features that it is built with.
type Builds = BTreeMap<String, BTreeSet<String>>;

pub fn check() -> Result<()> {
    let mut under_wasmtime = Builds::new();
    add_builds(&mut under_wasmtime, "--package wasmtime --edges no-dev")?;
    let mut builds = Builds::new();
    add_builds(&mut builds, "--workspace --all-features")?;
    add_builds(&mut builds, "--workspace --all-features --edges no-dev")?;

    builds.retain(|package, features| under_wasmtime.contains_key(package) && features.len() > 1);
    ensure!(
        builds.is_empty(),
        "wasmtime would be built more than once. In crates/shared-features/Cargo.toml, give each of these \
         packages all of its features: {builds:#?}"
    );
    Ok(())
}

fn add_builds(builds: &mut Builds, selection: &str) -> Result<()> {
    let tree = command(&format!("cargo tree --locked --prefix none --format {{p}}|{{f}} {selection}")).read()?;
    for line in tree.lines() {
        if let Some((package, features)) = line.trim_end_matches(" (*)").split_once('|') {
            builds.entry(package.into()).or_default().insert(features.into());
        }
    }
    Ok(())
}
