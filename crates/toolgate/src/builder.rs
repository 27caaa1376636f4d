//! Gathers a policy's texts. The module reads no files, so it names each one that it lacks.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use encoding_rs::{UTF_8, UTF_16BE, UTF_16LE};
use serde::de::DeserializeOwned;
use toolgate_protocol::{
    self as protocol, Diagnostic, ErrorCode, Layer, MAX_ENCODED_POLICY_BYTES, PolicySource, Request,
};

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
    pub(crate) missing_files: MissingFiles,
}

/// What becomes of the files whose texts have not been given.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum MissingFiles {
    AreRead,
    AreErrors,
}

impl PolicyBuilder {
    pub(crate) fn new(missing_files: MissingFiles) -> Self {
        Self { source: PolicySource::default(), files: Vec::new(), memory_limit: DEFAULT_MEMORY_LIMIT, missing_files }
    }

    /// Adds a layer: a built-in's name, or else a file.
    #[must_use]
    pub fn layer(mut self, name: impl AsRef<Path>) -> Self {
        self.source.layers.push(Layer { name: system::text(name.as_ref()), untrusted: false });
        self
    }

    /// Adds a layer of which only what tightens counts.
    #[must_use]
    pub fn untrusted_layer(mut self, name: impl AsRef<Path>) -> Self {
        self.source.layers.push(Layer { name: system::text(name.as_ref()), untrusted: true });
        self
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
        let instance = Instance::new(self.memory_limit)?;
        match self.send(&instance, Request::Check) {
            Err(Error::Policy(error)) if !error.diagnostics.is_empty() => Ok(error.diagnostics),
            checked => checked,
        }
    }

    /// The texts that have been given or read so far, by the names that diagnostics use.
    pub fn source(&self) -> &PolicySource {
        &self.source
    }

    /// Sends the request again and again, each time with the file that the module lacked.
    fn send<T: DeserializeOwned>(&mut self, instance: &Instance, request: fn(PolicySource) -> Request) -> Result<T> {
        loop {
            for name in self.source.optional_files(|name| self.files.contains(&place_of(name))) {
                self.offer(name);
            }
            let error = match instance.request(&request(self.source.clone())) {
                Err(Error::Policy(error) | Error::Request(error)) => error,
                reply => return reply,
            };
            let reads_files = self.missing_files == MissingFiles::AreRead;
            let name = match &error.file {
                Some(name) if reads_files && !self.source.files.contains_key(name) => name.clone(),
                _ => return Err(Error::Policy(error)),
            };
            let text = self.read(&name).map_err(|cause| unreadable(&name, error, &cause))?;
            self.files.push(place_of(&name));
            self.source.files.insert(name, text);
        }
    }

    /// Gives the module a file that would come before a built-in profile. If there is none, an agent must not make one.
    fn offer(&mut self, name: String) {
        if self.missing_files != MissingFiles::AreRead
            || self.source.files.contains_key(&name)
            || place_of(&name).is_dir()
        {
            return;
        }
        if !self.files.contains(&place_of(&name)) {
            self.files.push(place_of(&name));
        }
        if let Ok(text) = self.read(&name) {
            self.source.files.insert(name, text);
        }
    }

    fn read(&self, name: &str) -> io::Result<String> {
        // Only a trusted layer may be a pipe: a project's policy must not be able to make the gate hang.
        let is_trusted_layer = self.source.layers.iter().any(|layer| layer.name == name && !layer.untrusted);
        if !is_trusted_layer && !place_of(name).metadata()?.is_file() {
            return Err(io::Error::other("it is not a regular file"));
        }
        let mut bytes = Vec::new();
        File::open(place_of(name))?.take(MAX_ENCODED_POLICY_BYTES as u64 + 1).read_to_end(&mut bytes)?;
        if bytes.len() > MAX_ENCODED_POLICY_BYTES {
            return Err(io::Error::new(io::ErrorKind::FileTooLarge, "it is larger than 1 MiB"));
        }
        decode(&bytes)
    }
}

/// Where the file of this name is. A leading `~/` is the home folder.
fn place_of(name: &str) -> PathBuf {
    match (name.strip_prefix("~/"), std::env::home_dir()) {
        (Some(rest), Some(home)) => home.join(rest),
        _ => std::path::absolute(name).unwrap_or_else(|_| name.into()),
    }
}

/// A file's text, without its byte order mark.
fn decode(bytes: &[u8]) -> io::Result<String> {
    // Policies in UTF-16 with no mark have always loaded, so they must go on loading. A policy begins
    // with ASCII, so a zero byte gives them away.
    let encoding_if_unmarked = match bytes {
        [1..=0xff, 0, ..] => UTF_16LE,
        [0, 1..=0xff, ..] => UTF_16BE,
        _ => UTF_8,
    };
    let (text, _, is_malformed) = encoding_if_unmarked.decode(bytes);
    if is_malformed {
        let line = 1 + text.lines().take_while(|line| !line.contains(char::REPLACEMENT_CHARACTER)).count();
        return Err(io::Error::new(io::ErrorKind::InvalidData, format!("line {line} is neither UTF-8 nor UTF-16")));
    }
    Ok(text.into_owned())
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
        diagnostic.message = message.clone();
        diagnostic.hint = None;
    }
    Error::Policy(protocol::Error { message: message + ".", ..error })
}
