//! Gathers a policy's texts. The module reads no files, so it names each one that it lacks.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use toolgate_protocol::{self as protocol, Diagnostic, ErrorCode, Layer, MAX_POLICY_BYTES, PolicySource, Request};

use crate::instance::{DEFAULT_MEMORY_LIMIT, Instance};
use crate::{Error, Policy, Result, system};

/// A policy of several layers, such as an organisation's, a user's and a project's.
///
/// ```no_run
/// let policy = toolgate::Policy::builder()
///     .layer("/etc/toolgate/policy.yaml")
///     .layer("cautious")
///     .untrusted_layer("toolgate.yaml")
///     .load()?;
/// # Ok::<(), toolgate::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct PolicyBuilder {
    pub(crate) source: PolicySource,
    /// The files that were read from disk.
    pub(crate) files: Vec<PathBuf>,
    pub(crate) memory_limit: u32,
    pub(crate) reads_files: bool,
}

impl PolicyBuilder {
    pub(crate) fn new(source: PolicySource, reads_files: bool) -> Self {
        Self { source, files: Vec::new(), memory_limit: DEFAULT_MEMORY_LIMIT, reads_files }
    }

    /// Adds a layer: a built-in's name, or else a file.
    #[must_use]
    pub fn layer(self, name: impl AsRef<Path>) -> Self {
        self.push(name.as_ref(), false)
    }

    /// Adds a layer of which only what tightens counts.
    #[must_use]
    pub fn untrusted_layer(self, name: impl AsRef<Path>) -> Self {
        self.push(name.as_ref(), true)
    }

    /// Gives the text of a layer, or of a file that one extends, so that it is not read from disk.
    #[must_use]
    pub fn text(mut self, name: impl Into<String>, text: impl Into<String>) -> Self {
        self.source.files.insert(name.into(), text.into());
        self
    }

    /// Caps the memory of the policy and its sessions, in bytes. The default is 1 GiB.
    #[must_use]
    pub fn memory_limit(self, bytes: u32) -> Self {
        Self { memory_limit: bytes, ..self }
    }

    /// Reads the files and compiles the policy.
    ///
    /// # Errors
    /// [`Error::Policy`] if a file is faulty or cannot be read.
    pub fn load(&mut self) -> Result<Policy> {
        let instance = Instance::new(self.memory_limit)?;
        let loaded = self.send(&instance, Request::Load)?;
        Ok(Policy::new(self.clone(), instance, loaded))
    }

    /// Reads the files and finds their errors and warnings.
    ///
    /// # Errors
    /// [`Error::Policy`] if a layer cannot be read.
    pub fn check(&mut self) -> Result<Vec<Diagnostic>> {
        match self.send(&*Instance::new(self.memory_limit)?, Request::Check) {
            Err(Error::Policy(error)) if !error.diagnostics.is_empty() => Ok(error.diagnostics),
            checked => checked,
        }
    }

    /// The texts that have been given or read so far, by the names that diagnostics use.
    pub fn source(&self) -> &PolicySource {
        &self.source
    }

    fn push(mut self, name: &Path, untrusted: bool) -> Self {
        self.source.layers.push(Layer { name: system::text(name), untrusted });
        self
    }

    fn send<T: DeserializeOwned>(&mut self, instance: &Instance, request: fn(PolicySource) -> Request) -> Result<T> {
        loop {
            let error = match instance.request(&request(self.source.clone())) {
                Err(Error::Policy(error) | Error::Request(error)) => error,
                reply => return reply,
            };
            let wanted = |name: &String| self.reads_files && !self.source.files.contains_key(name);
            let Some(name) = error.file.clone().filter(wanted) else {
                return Err(Error::Policy(error));
            };
            let named = self.source.layers.iter().any(|layer| layer.name == name && !layer.untrusted);
            let text = read(Path::new(&name), named).map_err(|cause| unreadable(&name, error, &cause))?;
            self.files.push(std::path::absolute(&name).unwrap_or_else(|_| name.as_str().into()));
            self.source.files.insert(name, text);
        }
    }
}

/// Only a trusted layer may be a pipe: a project's policy must not be able to make the gate hang.
fn read(path: &Path, may_wait: bool) -> io::Result<String> {
    if !may_wait && !path.metadata()?.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    // UTF-16 takes at most twice the bytes of UTF-8, so what is cut off here is too large anyway.
    let most = 2 * MAX_POLICY_BYTES + 2;
    let mut bytes = Vec::new();
    if File::open(path)?.take(most as u64 + 1).read_to_end(&mut bytes)? > most {
        return Err(io::Error::new(io::ErrorKind::FileTooLarge, "it is larger than 1 MiB"));
    }
    let unit = match bytes.as_slice() {
        [0xff, 0xfe, ..] | [1..=0xff, 0, ..] => u16::from_le_bytes,
        [0xfe, 0xff, ..] | [0, 1..=0xff, ..] => u16::from_be_bytes,
        _ => return String::from_utf8(bytes).map_err(|error| not_text(&error)),
    };
    match bytes.as_chunks() {
        (pairs, []) => char::decode_utf16(pairs.iter().copied().map(unit))
            .collect::<Result<_, _>>()
            .map_err(|error| not_text(&error)),
        _ => Err(not_text(&"it ends in the middle of a character")),
    }
}

fn not_text(cause: &dyn std::fmt::Display) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, format!("it is neither UTF-8 nor UTF-16 ({cause})"))
}

/// For a file that is absent the module's own message stands, with its hint at a misspelt built-in.
fn unreadable(name: &str, mut error: protocol::Error, cause: &io::Error) -> Error {
    let message = format!("`{name}` cannot be read: {cause}");
    match cause.kind() {
        io::ErrorKind::NotFound => return Error::Policy(error),
        io::ErrorKind::FileTooLarge => error.code = ErrorCode::TooLarge,
        io::ErrorKind::InvalidData => error.code = ErrorCode::BadPolicy,
        _ => {}
    }
    for diagnostic in &mut error.diagnostics {
        (diagnostic.message, diagnostic.hint) = (message.clone(), None);
    }
    Error::Policy(protocol::Error { message: message + ".", ..error })
}
