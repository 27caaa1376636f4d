//! Which of the source's files may import which.

#![allow(clippy::unwrap_used, clippy::indexing_slicing, reason = "a test's helpers fail by panicking")]

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

/// A module's names, from its crate's root down.
type Module = Vec<String>;

const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");

/// Each module of a crate, with its code less the comments.
fn modules_of(name: &str) -> BTreeMap<Module, String> {
    let mut modules = BTreeMap::new();
    let mut folders = vec![(Path::new(ROOT).join("crates").join(name).join("src"), Module::new())];
    while let Some((folder, parent)) = folders.pop() {
        for file in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
            let stem = file.file_stem().unwrap().to_str().unwrap();
            let is_root = parent.is_empty() && ["lib", "main"].contains(&stem);
            let module = if is_root { Module::new() } else { [parent.clone(), vec![stem.into()]].concat() };
            if file.is_dir() {
                folders.push((file, module));
            } else if file.extension().is_some_and(|end| end == "rs") {
                let text = fs::read_to_string(file).unwrap();
                let code = text.lines().filter(|line| !line.trim_start().starts_with("//"));
                modules.insert(module, code.collect());
            }
        }
    }
    modules
}

/// Each path that a module's code begins with `crate::` or `super::`, in a `use` or anywhere else.
fn paths_in(module: &Module, code: &str) -> Vec<Module> {
    let mut paths = Vec::new();
    for keyword in ["crate::", "super::"] {
        for (before, rest) in code.match_indices(keyword).map(|(start, _)| code.split_at(start)) {
            if !before.ends_with(':') {
                read_tree(rest, module.clone(), &mut paths);
            }
        }
    }
    paths
}

/// Reads a tree such as `a::{b, c::d}` from the start of `text`, and gives the text after it.
fn read_tree<'a>(text: &'a str, mut path: Module, paths: &mut Vec<Module>) -> &'a str {
    if let Some(mut rest) = text.trim_start().strip_prefix('{') {
        loop {
            rest = read_tree(rest, path.clone(), paths);
            let (separator, after) = rest.split_at(rest.find([',', '}']).unwrap()).1.split_at(1);
            if separator == "}" {
                return after;
            }
            rest = after;
        }
    }
    let text = text.trim_start();
    let (name, rest) = text.split_at(text.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap());
    match name {
        "" => return rest,
        "crate" => path.clear(),
        "super" => _ = path.pop(),
        _ => path.push(name.into()),
    }
    match rest.strip_prefix("::") {
        Some(rest) => read_tree(rest, path, paths),
        None => {
            paths.push(path);
            rest
        }
    }
}

/// The first column of the manual's table of layers.
fn layers() -> Vec<String> {
    let page = fs::read_to_string(Path::new(ROOT).join("docs/architecture.md")).unwrap();
    let rows = page.lines().skip_while(|line| !line.starts_with("| Layer")).take_while(|line| line.starts_with('|'));
    let cells = rows.map(|row| row.split('|').nth(1).unwrap());
    cells.flat_map(|cell| cell.split('`').skip(1).step_by(2)).map(String::from).collect()
}

#[test]
fn no_import_runs_against_the_layers() {
    let layers = layers();
    let rank = |module: &Module| layers.iter().position(|layer| Some(layer) == module.first());
    let (mut imports, mut faults) = (0, Vec::new());
    for (module, code) in modules_of("toolgate-decider").iter().filter(|(module, _)| !module.is_empty()) {
        assert!(rank(module).is_some(), "docs/architecture.md gives `{}` no layer", module[0]);
        for path in paths_in(module, code) {
            imports += 1;
            if rank(&path).is_none() || rank(&path) > rank(module) {
                faults.push(format!("{} imports {}", module.join("::"), path.join("::")));
            }
        }
    }
    assert!(imports > 100);
    assert_eq!(faults, [""; 0]);
}

#[test]
fn no_files_of_the_command_import_each_other_in_a_circle() {
    let modules = modules_of("toolgate-cli");
    let home_of = |mut path: Module| {
        while !modules.contains_key(&path) {
            path.pop();
        }
        path
    };
    let mut imports = BTreeMap::<_, BTreeSet<_>>::new();
    for (module, code) in &modules {
        let mut imported = BTreeSet::from_iter(paths_in(module, code).into_iter().map(home_of));
        // A module stands on its children, but for those whose items it only passes on.
        let is_child = |other: &&Module| other.split_last().is_some_and(|(_, parent)| parent == module);
        let is_used = |child: &&Module| !code.contains(&format!("pub use self::{}::", child[module.len()]));
        imported.extend(modules.keys().filter(is_child).filter(is_used).cloned());
        imported.remove(module);
        imports.insert(module.clone(), imported);
    }
    assert!(imports.values().flatten().count() > 100);
    // Files that import nothing are taken away, until only circles and what imports them are left.
    while let Some(leaf) = imports.iter().find(|(_, imported)| imported.is_empty()).map(|(leaf, _)| leaf.clone()) {
        imports.remove(&leaf);
        for imported in imports.values_mut() {
            imported.remove(&leaf);
        }
    }
    assert_eq!(imports, BTreeMap::new());
}
