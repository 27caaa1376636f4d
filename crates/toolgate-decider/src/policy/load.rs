//! Follows `extends` and `use`, from a policy's source to the documents of each layer.

use toolgate_protocol::text::without_bom;
use toolgate_protocol::{Error, ErrorCode, PolicySource, YIELDING_PROFILE, spelling};

use super::document::Document;
use super::files::{File, Files, Origin};
use super::node::Kind;
use super::shipped::{PROFILES, SETS, Shipped};
use super::{salvage, yaml};
use crate::source::{Fault, Text};
use crate::text::quote;

/// Far more than any real policy has, and few enough to bound the work of loading one.
const MAX_FILES: usize = 64;

const FILE_AS_TEXT: &str = "This is a file's name, given as a policy's text. To read the file, pass a `Path` in Python, \
                            or use `loadPolicyFile` in JavaScript or `Policy::from_file` in Rust.";

/// The documents of one layer. Each overrides those before it, and the layer's own is last.
pub struct Layer {
    pub name: String,
    pub trusted: bool,
    pub documents: Vec<Document>,
}

impl Layer {
    pub fn as_given(&self) -> toolgate_protocol::Layer {
        toolgate_protocol::Layer { name: self.name.clone(), untrusted: !self.trusted }
    }
}

/// Faults that do not end the reading are added to `faults`.
pub fn layers(source: &PolicySource, files: &mut Files, faults: &mut Vec<Fault>) -> Result<Vec<Layer>, Error> {
    if source.layers.is_empty() {
        return Err(Error::new(ErrorCode::BadArgument, "A policy needs at least one layer."));
    }
    // A host asks again with each file that is missing, so nothing is parsed until every layer is here.
    let is_absent = |name: &&String| !source.files.contains_key(*name) && PROFILES.get(name).is_none();
    if let Some(name) = source.layers.iter().map(|layer| &layer.name).find(is_absent) {
        return Err(missing(files, name, None, &[]));
    }
    let load = |layer: &toolgate_protocol::Layer| {
        let mut loader = Loader { source, files, faults, read: Vec::new(), documents: Vec::new(), taker: None };
        loader.profile(&layer.name, None)?;
        Ok(Layer { name: layer.name.clone(), trusted: !layer.untrusted, documents: loader.documents })
    };
    source.layers.iter().map(load).collect()
}

#[derive(Clone, Copy)]
enum Content<'a> {
    Authored(&'a str),
    Shipped(&'static Shipped),
}

struct Loader<'a> {
    source: &'a PolicySource,
    files: &'a mut Files,
    faults: &'a mut Vec<Fault>,
    read: Vec<String>,
    documents: Vec<Document>,
    /// The file whose `extends` and `use` are being followed, as an index.
    taker: Option<usize>,
}

impl Loader<'_> {
    /// Reads a layer, or what `extended_by` names.
    fn profile(&mut self, name: &str, extended_by: Option<&Text>) -> Result<(), Error> {
        if let Some(at) = extended_by
            && self.read.iter().any(|read| read == name)
        {
            if self.is_being_read(name) {
                return Err(self.fail(Fault::new(at.span, format!("`{}` extends itself", quote(&at.value)))));
            }
            // Two of a list have the same base, which counts once.
            return Ok(());
        }
        match (self.source.files.get(name), PROFILES.get(name)) {
            // No file that happens to lie beside a policy can stand in for the built-in that it extends.
            (_, Some(built_in)) if extended_by.is_some() && name != YIELDING_PROFILE => {
                self.document(name, Content::Shipped(built_in))
            }
            (Some(text), _) => self.document(name, Content::Authored(text)),
            (None, Some(built_in)) => self.document(name, Content::Shipped(built_in)),
            (None, None) => Err(missing(self.files, name, extended_by, self.faults)),
        }
    }

    fn document(&mut self, name: &str, content: Content<'_>) -> Result<(), Error> {
        if self.files.0.len() == MAX_FILES {
            return Err(Error::new(ErrorCode::TooLarge, format!("The policy has more than {MAX_FILES} files.")));
        }
        let (text, origin) = match content {
            Content::Authored(text) => (without_bom(text), Origin::Authored),
            Content::Shipped(shipped) => (shipped.text, Origin::Shipped),
        };
        let text = text.replace("\r\n", "\n");
        let tree = match content {
            Content::Authored(_) => yaml::parse(self.files.0.len(), &text),
            Content::Shipped(shipped) => Ok(shipped.node(self.files.0.len(), &text)),
        };
        let taken_by = self.taker.replace(self.files.0.len());
        self.files.0.push(File { name: name.into(), text, origin, taken_by });
        self.read.push(name.into());
        let tree = tree.map_err(|fault| self.fail(fault))?;
        if let Kind::Text(word) = &tree.kind {
            let hint = match word.rsplit_once('.') {
                Some((_, "yaml" | "yml" | "json")) => FILE_AS_TEXT.into(),
                _ => spelling::hint(word, &PROFILES.names()),
            };
            let fault = Fault::new(tree.span, "expected a map of keys, or a built-in profile's name").hint(hint);
            self.document(word, Content::Shipped(PROFILES.get(word).ok_or_else(|| self.fail(fault))?))?;
            self.taker = taken_by;
            return Ok(());
        }
        let document = salvage::document(&tree, self.faults).map_err(|fault| self.fail(fault))?;
        for base in document.extends.iter().flat_map(|bases| &bases.0) {
            let file = beside(name, &base.value);
            let is_own_file = base.value == YIELDING_PROFILE && self.source.files.contains_key(&file);
            let is_name = self.is_registered(&base.value) || (PROFILES.get(&base.value).is_some() && !is_own_file);
            self.profile(if is_name { &base.value } else { &file }, Some(base))?;
        }
        document.sets.0.iter().try_for_each(|set| self.set(set))?;
        self.documents.push(document);
        self.taker = taken_by;
        Ok(())
    }

    fn is_being_read(&self, name: &str) -> bool {
        let file = |index: Option<usize>| self.files.0.get(index?);
        std::iter::successors(file(self.taker), |taker| file(taker.taken_by)).any(|taker| taker.name == name)
    }

    /// A registry hands over its profiles by name, and a name has no dot as a file's does.
    fn is_registered(&self, name: &str) -> bool {
        !name.contains('.') && self.source.files.contains_key(name)
    }

    fn set(&mut self, set: &Text) -> Result<(), Error> {
        let name = format!("use: {}", set.value);
        match SETS.get(&set.value) {
            Some(_) if self.read.contains(&name) => Ok(()),
            Some(shipped) => self.document(&name, Content::Shipped(shipped)),
            None => {
                let fault = Fault::new(set.span, format!("no shipped set is called `{}`", quote(&set.value)));
                self.faults.push(fault.hint(spelling::hint(&set.value, &SETS.names())));
                Ok(())
            }
        }
    }

    fn fail(&self, fault: Fault) -> Error {
        self.files.error([self.faults.as_slice(), &[fault]].concat())
    }
}

fn missing(files: &Files, name: &str, extended_by: Option<&Text>, earlier: &[Fault]) -> Error {
    let written = extended_by.map_or(name, |at| &at.value);
    let hint = spelling::hint(written, &PROFILES.names());
    let message = format!("`{}` is neither a built-in profile nor a file that could be read", quote(written));
    let error = match extended_by {
        Some(at) => files.error([earlier, &[Fault::new(at.span, message).hint(hint)]].concat()),
        None => Error::new(ErrorCode::MissingFile, format!("{message}. {hint}")),
    };
    Error { code: ErrorCode::MissingFile, file: Some(name.into()), ..error }
}

/// The name of the file that `file` calls `relative`. A leading `~/` stays, for the host to take as the home folder.
fn beside(file: &str, relative: &str) -> String {
    const SEPARATORS: [char; 2] = ['/', '\\'];
    if relative.starts_with(SEPARATORS) || relative.starts_with("~/") || relative.get(1..2) == Some(":") {
        return relative.into();
    }
    let folder = file.trim_end_matches(|c| !SEPARATORS.contains(&c));
    format!("{folder}{}", relative.trim_start_matches("./"))
}
