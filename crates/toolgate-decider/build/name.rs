//! Names this build by all that its answers depend on, for each line of an audit log to carry.
//!
//! The name is a digest of source text and of the versions of dependencies. So it changes with any
//! edit, and is the same for every host, machine and compiler that has the same source.

use std::collections::BTreeSet;
use std::path::Path;
use std::{env, fs, io};

use sha2::{Digest, Sha256};

/// The crates that decide. They lie side by side.
const CRATES: [&str; 3] = ["toolgate-decider", "toolgate-protocol", "toolgate-shell"];
/// The folders of a crate that no answer depends on.
const IGNORED_FOLDERS: [&str; 2] = ["tests", "target"];

pub fn declare() -> io::Result<()> {
    let decider = env::current_dir()?;
    let crates = decider.parent().unwrap_or(&decider);
    let mut hasher = Sha256::new();
    for name in CRATES {
        for entry in entries(&crates.join(name))? {
            if !IGNORED_FOLDERS.contains(&entry.as_str()) {
                let path = crates.join(name).join(&entry);
                println!("cargo::rerun-if-changed={}", path.display());
                add_source(&mut hasher, &format!("{name}/{entry}"), &path)?;
            }
        }
    }
    // A vendored copy has no lock file beside it.
    let lock_file = crates.with_file_name("Cargo.lock");
    if lock_file.exists() {
        println!("cargo::rerun-if-changed={}", lock_file.display());
        for package in dependencies(&fs::read_to_string(lock_file)?) {
            hasher.update(package + "\0");
        }
    }
    let digest = format!("{:x}", hasher.finalize());
    println!("cargo::rustc-env=TOOLGATE_BUILD={}+{digest:.16}", env!("CARGO_PKG_VERSION"));
    Ok(())
}

/// The names in a folder, in order, without what editors and file managers leave there.
fn entries(folder: &Path) -> io::Result<BTreeSet<String>> {
    let mut names = BTreeSet::new();
    for entry in fs::read_dir(folder)? {
        let name = entry?.file_name().to_string_lossy().into_owned();
        if !name.starts_with(['.', '#']) && !name.ends_with('~') {
            names.insert(name);
        }
    }
    Ok(names)
}

fn add_source(hasher: &mut Sha256, name: &str, path: &Path) -> io::Result<()> {
    if path.is_dir() {
        for entry in entries(path)? {
            add_source(hasher, &format!("{name}/{entry}"), &path.join(&entry))?;
        }
        return Ok(());
    }
    // Git may check text out with either kind of line break.
    let mut bytes = fs::read(path)?;
    bytes.retain(|&byte| byte != b'\r');
    hasher.update(format!("{name}\0{}\0", bytes.len()));
    hasher.update(bytes);
    Ok(())
}

/// The name and version of each package that this crate reaches in the lock file. The rest of that file
/// differs with what else is in the workspace.
fn dependencies(lock_file: &str) -> BTreeSet<String> {
    let mut found = BTreeSet::new();
    let mut wanted = vec![env!("CARGO_PKG_NAME")];
    while let Some(dependency) = wanted.pop() {
        for package in lock_file.split("[[package]]") {
            let field = |key| package.lines().find_map(|line| line.strip_prefix(key)).unwrap_or_default();
            let (name, version) = (field("name = ").trim_matches('"'), field("version = ").trim_matches('"'));
            let exact = format!("{name} {version}");
            // A dependency has its version only where the file holds several.
            if (dependency == name || dependency == exact) && found.insert(exact) {
                wanted.extend(package.lines().filter_map(|line| line.strip_prefix(" \"")?.strip_suffix("\",")));
            }
        }
    }
    found
}
