//! A public type that users could build or match exhaustively can never grow, so there are to be no more of them.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use syn::{Attribute, Item, UseTree, Visibility};

/// The exhaustive types of the first release. Nothing is ever added to the list.
const RELEASED: &str = include_str!("exhaustive.txt");

#[test]
fn each_new_public_type_is_non_exhaustive() {
    let mut found = BTreeSet::new();
    for name in ["toolgate", "toolgate-core", "toolgate-protocol"] {
        let source = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("../../crates/{name}/src"));
        let types = Module::read(&source.join("lib.rs"), source.clone()).exhaustive_types(&source);
        found.extend(types.iter().map(|it| format!("{name} {it}")));
    }
    let released: BTreeSet<String> = RELEASED.lines().map(String::from).collect();
    let new = Vec::from_iter(found.difference(&released));
    assert!(new.is_empty(), "These new public types need #[non_exhaustive]: {new:?}");
    let gone = Vec::from_iter(released.difference(&found));
    assert!(gone.is_empty(), "These released types are gone, or no longer exhaustive: {gone:?}");
}

struct Module {
    items: Vec<Item>,
    /// Where the files of its own modules are.
    folder: PathBuf,
}

impl Module {
    fn read(file: &Path, folder: PathBuf) -> Self {
        Self { items: syn::parse_file(&fs::read_to_string(file).unwrap()).unwrap().items, folder }
    }

    fn child(&self, name: &str) -> Option<Self> {
        let declared = self.items.iter().find_map(|item| match item {
            Item::Mod(module) if module.ident == name => Some(module),
            _ => None,
        })?;
        let folder = self.folder.join(name);
        Some(match &declared.content {
            Some((_, items)) => Self { items: items.clone(), folder },
            None if folder.join("mod.rs").exists() => Self::read(&folder.join("mod.rs"), folder),
            None => Self::read(&folder.with_extension("rs"), folder),
        })
    }

    /// The exhaustive structs and enums that can be named through this module. `source` is the crate's `src`.
    fn exhaustive_types(&self, source: &Path) -> Vec<String> {
        let mut names = Vec::new();
        for item in &self.items {
            match item {
                // A private field keeps users from building a struct, as the attribute does.
                Item::Struct(it) if is_public(&it.vis) && it.fields.iter().all(|field| is_public(&field.vis)) => {
                    names.extend(is_exhaustive(&it.attrs).then(|| it.ident.to_string()));
                }
                Item::Enum(it) if is_public(&it.vis) && is_exhaustive(&it.attrs) => names.push(it.ident.to_string()),
                Item::Mod(it) if is_public(&it.vis) => {
                    names.extend(self.child(&it.ident.to_string()).unwrap().exhaustive_types(source));
                }
                Item::Use(it) if is_public(&it.vis) => names.extend(self.exported_by(&it.tree, source)),
                _ => {}
            }
        }
        names
    }

    fn exported_by(&self, tree: &UseTree, source: &Path) -> Vec<String> {
        let only = |name: &syn::Ident| self.exhaustive_types(source).into_iter().filter(|it| name == it).collect();
        match tree {
            UseTree::Path(path) if path.ident == "self" => self.exported_by(&path.tree, source),
            UseTree::Path(path) if path.ident == "crate" => {
                Self::read(&source.join("lib.rs"), source.into()).exported_by(&path.tree, source)
            }
            // What is no module of this crate is another crate.
            UseTree::Path(path) => match self.child(&path.ident.to_string()) {
                Some(child) => child.exported_by(&path.tree, source),
                None => Vec::new(),
            },
            UseTree::Group(group) => group.items.iter().flat_map(|tree| self.exported_by(tree, source)).collect(),
            UseTree::Glob(_) => self.exhaustive_types(source),
            UseTree::Name(it) => only(&it.ident),
            UseTree::Rename(it) if it.ident == "toolgate_protocol" => Vec::new(),
            UseTree::Rename(it) => only(&it.ident),
        }
    }
}

fn is_public(visibility: &Visibility) -> bool {
    matches!(visibility, Visibility::Public(_))
}

fn is_exhaustive(attributes: &[Attribute]) -> bool {
    !attributes.iter().any(|attribute| attribute.path().is_ident("non_exhaustive"))
}
