//! An entry as it is written, in the data files and in a policy.

#[cfg(feature = "schema")]
use std::collections::BTreeMap;
use std::fmt;
use std::marker::PhantomData;

use serde::de::{MapAccess, Visitor};
use serde::{Deserialize, Deserializer};

use super::does::Does;
use crate::task::TaskFormat;

/// What a program, or one of its subcommands, does with its flags and operands.
#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Program {
    /// How much of what it does the entry explains.
    pub(super) kind: Kind,
    /// What comes of it: a kind, a list of kinds, or a map from kinds to the forms of the command that have them.
    #[cfg_attr(feature = "schema", schemars(with = "Option<Does>"))]
    pub(super) does: Does,
    /// The kind of file that holds its tasks.
    pub(super) tasks: Option<TaskFormat>,
    /// Other names of the same program, separated by spaces.
    pub(super) aliases: String,
    /// The words that this is short for, as `docker rm` is for `container rm`.
    pub(super) means: String,
    /// How its flags are written.
    pub(super) style: Style,
    /// Flags by role. Commas separate flags and spaces the spellings of one. A final `=` marks a
    /// flag that takes a value, `==` two, and `?` one that may have a value attached.
    #[serde(deserialize_with = "pairs")]
    #[cfg_attr(feature = "schema", schemars(with = "BTreeMap<Role, String>"))]
    pub(super) flags: Vec<(Role, String)>,
    /// Flags that stand for several others, as `-D` does for `-d -f`.
    #[serde(deserialize_with = "pairs")]
    #[cfg_attr(feature = "schema", schemars(with = "BTreeMap<String, String>", extend("default" = {})))]
    pub(super) shorthands: Vec<(String, String)>,
    /// The role of each operand. The last role holds for all further operands.
    pub(super) operands: Vec<Role>,
    /// Operands that mean the same, written like `flags`.
    pub(super) synonyms: String,
    /// What it reads when no operand names a file.
    pub(super) otherwise: Otherwise,
    /// Whether it always goes into the directories that it is given.
    pub(super) recursive: bool,
    /// Whether it looks only at the names and attributes of the files that it reads.
    pub(super) names_only: bool,
    /// What its output is known to be.
    pub(super) prints: Prints,
    /// Whether the shell itself carries it out. This is meant for the built-in table.
    pub(super) builtin: bool,
    /// Whether it may succeed although the command that it runs fails.
    pub(super) hides_status: bool,
    /// Whether it may run its command any number of times, or never.
    pub(super) repeats: bool,
    /// Whether the command that it runs sees other files, in a container or on another machine.
    pub(super) elsewhere: bool,
    /// Whether the command that it runs may be named by its package, as in `npx wrangler@3`.
    pub(super) packages: bool,
    /// Built-in code that reads arguments which roles cannot describe.
    pub(super) reader: Option<Reader>,
    /// Subcommands by name. They also take this entry's flags, unless its style is `leading`.
    #[serde(deserialize_with = "pairs")]
    #[cfg_attr(feature = "schema", schemars(with = "BTreeMap<String, Program>"))]
    pub(super) commands: Vec<(String, Program)>,
}

/// How much of what a program does its entry explains.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub(crate) enum Kind {
    /// It may do anything.
    #[default]
    Program,
    /// It does only what the roles say.
    Transparent,
    /// Its first operand names the task that it runs.
    Runner,
    /// It runs a script, given code or its input.
    Interpreter,
    /// It raises privileges.
    Critical,
}

/// How a program's flags are written.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub(crate) enum Style {
    /// Anywhere before `--`. Short ones cluster.
    #[default]
    Gnu,
    /// Only before the first operand or subcommand.
    Leading,
    /// Whole words after one dash or two.
    Words,
    /// Anywhere before `--`, and the command that it runs comes after that.
    Dashes,
    /// It has none: every word is an operand.
    None,
}

/// What a flag or an operand is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub(crate) enum Role {
    /// A flag that touches nothing.
    Plain,
    /// An operand that is only text.
    Text,
    /// A file that is read.
    Read,
    /// A file that is written.
    Write,
    /// A file that is read and written.
    Edit,
    /// A file that is removed.
    Delete,
    /// Perhaps a file, used in an unknown way.
    Mention,
    /// A URL, with `http://` implied.
    Fetch,
    /// A machine that it connects to.
    Host,
    /// A URL or `host:path` if it looks like one, and otherwise a mention.
    Remote,
    /// A git revision, `revision:path` or pathspec that is read.
    Revision,
    /// Text in which `@file` names a file that is read.
    Data,
    /// A file that lists further files to read.
    Names,
    /// A pattern that picks files by name.
    Selects,
    /// The directory in which it runs.
    Cd,
    /// A shell command line that it runs.
    Run,
    /// The operands from here on are a command that it runs.
    Command,
    /// The operands from here on are joined into a shell command line that it runs.
    Line,
    /// A file of code that it runs.
    Script,
    /// Code that it runs.
    Code,
    /// A flag whose value and all further words are a program and its arguments.
    Module,
    /// With this, it may do anything.
    Unsafe,
    /// A flag that makes it go into directories.
    Recursive,
    /// A flag that makes it write the operands that it reads.
    InPlace,
    /// A flag with which it only looks at its operands.
    Query,
    /// A flag that takes the place of the first operand.
    First,
    /// A plain flag that leaves `prints` true.
    Filter,
    /// A flag with which it prints only the names of files that it reads.
    Lists,
    /// A file of variables or a key that it loads, and does not show. It goes with `read` or `mention`.
    Settings,
    /// What a database client runs. It needs `reader: sql`.
    Statements,
    /// The file that holds its tasks.
    Tasks,
    /// The package of a monorepo whose task it runs. With no value, every package.
    Package,
}

/// What a program reads when no operand names a file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub(crate) enum Otherwise {
    /// Its input, or nothing.
    #[default]
    Input,
    /// The working directory.
    Here,
    /// The working directory, if a flag makes it recursive.
    HereIfRecursive,
    /// The working directory, unless it is given input.
    HereUnlessFed,
}

/// What a program prints, as long as it has only `filter` flags.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub(crate) enum Prints {
    /// Anything.
    #[default]
    Unknown,
    /// Its input, unchanged.
    Input,
    /// Some of the lines of its input.
    Lines,
    /// Numbers.
    Number,
    /// Paths beneath its operands.
    Paths,
}

/// Built-in code for a program whose arguments are a language of their own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub(crate) enum Reader {
    Awk,
    Builtin,
    Chmod,
    Compress,
    Copy,
    Curl,
    Date,
    Dd,
    Diff,
    Documents,
    Env,
    Fd,
    Find,
    Folders,
    ForeignShell,
    Git,
    Jq,
    Link,
    Move,
    Packages,
    Redis,
    Sed,
    Shell,
    Sql,
    Ssh,
    Strings,
    Sync,
    Tar,
    Tree,
    Wget,
    Xargs,
    Zip,
}

/// Reads a map as a list. Nothing is looked up in these, and each kind of tree adds to the module's size.
fn pairs<'de, D: Deserializer<'de>, K: Deserialize<'de>, V: Deserialize<'de>>(
    from: D,
) -> Result<Vec<(K, V)>, D::Error> {
    struct Pairs<K, V>(PhantomData<(K, V)>);

    impl<'de, K: Deserialize<'de>, V: Deserialize<'de>> Visitor<'de> for Pairs<K, V> {
        type Value = Vec<(K, V)>;

        fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.write_str("a map")
        }

        fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
            let mut pairs = Vec::new();
            while let Some(pair) = map.next_entry()? {
                pairs.push(pair);
            }
            Ok(pairs)
        }
    }

    from.deserialize_map(Pairs(PhantomData))
}

/// Each name under which an entry is found, and the name that it then goes by. A key may list
/// several programs that only share their grammar; an alias is the first of them.
pub(super) fn names<'a>(key: &'a str, program: &'a Program) -> Vec<(&'a str, &'a str)> {
    let mut names = Vec::new();
    for name in key.split_whitespace() {
        names.push((name, name));
    }
    if let Some(&(first, _)) = names.first() {
        for alias in program.aliases.split_whitespace() {
            names.push((alias, first));
        }
    }
    names
}
