//! The store that `--store` or `TOOLGATE_STORE` names. Hooks and the proxy never look at either.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{env, fmt};

use anyhow::{Context, Result, bail, ensure};
use toolgate::store::{PostgresStore, SqliteStore, Store};

use crate::gate;

const VARIABLE: &str = "TOOLGATE_STORE";

#[derive(clap::Args)]
pub struct StoreArgs {
    /// An SQLite file or a PostgreSQL URL. Or set TOOLGATE_STORE, which keeps a password out of `ps`
    #[arg(long, value_name = "STORE")]
    pub store: Option<String>,
}

/// It shows without its URL, which may hold a password in more ways than a mask could find.
#[derive(Clone)]
pub struct Place {
    kind: Kind,
    is_from_variable: bool,
}

#[derive(Clone)]
enum Kind {
    File(PathBuf),
    Url(String),
}

/// What an error of such a store begins with. No cure for the hooks' store fits that error.
#[derive(Debug)]
pub struct InPlace(&'static str);

impl StoreArgs {
    pub fn place(&self) -> Result<Option<Place>> {
        let text = match (&self.store, env::var_os(VARIABLE)) {
            (Some(text), _) => text.clone(),
            (None, Some(text)) if !text.is_empty() => {
                text.into_string().ok().with_context(|| format!("{VARIABLE} is not UTF-8"))?
            }
            (None, _) => return Ok(None),
        };
        Ok(Some(Place { kind: Kind::of(text)?, is_from_variable: self.store.is_none() }))
    }

    /// For a command or an option that has no meaning for the hooks' store.
    pub fn required_by(&self, what: &str) -> Result<Place> {
        self.place()?.with_context(|| format!("{what} needs a store: give --store, or set {VARIABLE}"))
    }
}

impl Kind {
    fn of(text: String) -> Result<Self> {
        if text.starts_with("postgres://") || text.starts_with("postgresql://") {
            return Ok(Self::Url(text));
        }
        if Path::new(&text).is_file() {
            return Ok(Self::File(text.into()));
        }
        ensure!(!text.is_empty(), "--store is empty");
        // A mistyped URL still holds its password.
        if text.contains("://") || text.contains(['@', '=']) {
            bail!("The store is no file, and no URL that begins with postgres:// or postgresql://.");
        }
        bail!("There is no store at {text}.")
    }
}

impl Place {
    pub fn open_read_only(&self) -> toolgate::Result<Arc<dyn Store>> {
        Ok(match &self.kind {
            Kind::File(file) => Arc::new(SqliteStore::open_read_only(file)?),
            Kind::Url(url) => Arc::new(PostgresStore::connect_read_only(url)?),
        })
    }

    pub fn read<T>(&self, work: impl FnOnce(Arc<dyn Store>) -> Result<T>) -> Result<T> {
        self.with(self.open_read_only(), work)
    }

    /// It upgrades an earlier release's store, but makes none.
    pub fn write<T>(&self, work: impl FnOnce(Arc<dyn Store>) -> Result<T>) -> Result<T> {
        let open = || -> toolgate::Result<Arc<dyn Store>> {
            self.open_read_only()?;
            Ok(match &self.kind {
                Kind::File(file) => Arc::new(SqliteStore::open(file)?),
                Kind::Url(url) => Arc::new(PostgresStore::connect(url)?),
            })
        };
        self.with(open(), work)
    }

    /// What to add to a command line for it to reach this store.
    pub fn option(&self) -> String {
        match &self.kind {
            _ if self.is_from_variable => String::new(),
            Kind::File(file) => format!(" --store {}", shlex::try_quote(&file.to_string_lossy()).unwrap_or_default()),
            Kind::Url(_) => " --store URL".into(),
        }
    }

    fn with<T>(
        &self,
        opened: toolgate::Result<Arc<dyn Store>>,
        work: impl FnOnce(Arc<dyn Store>) -> Result<T>,
    ) -> Result<T> {
        opened.map_err(Into::into).and_then(work).map_err(|error| match error.downcast_ref() {
            Some(toolgate::Error::Store(_)) => error.context(InPlace(self.source())),
            _ => error,
        })
    }

    fn source(&self) -> &'static str {
        if self.is_from_variable { VARIABLE } else { "--store" }
    }
}

/// Reads the store that is named, or else that of the hooks.
pub fn read_or_own<T>(place: Option<&Place>, work: impl FnOnce(Arc<dyn Store>) -> Result<T>) -> Result<T> {
    match place {
        Some(place) => place.read(work),
        None => work(gate::store()?),
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the store that {} names", self.source())
    }
}

impl fmt::Display for InPlace {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.0)
    }
}
