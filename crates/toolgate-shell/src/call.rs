//! A command's words, sorted into subcommands, flags and operands by the program's entry.
//!
//! Commands and patterns are both read this way, which is what lets `-df` meet `--force -d`.

use std::sync::{Arc, LazyLock};

use crate::table::{self, Found, Programs, Reader, Role, Roles, Spec, Style, Takes};
use crate::text::{self, Arg};

/// Directories whose programs are taken to be what their names say.
const SYSTEM_DIRS: [&str; 7] =
    ["/bin/", "/sbin/", "/usr/bin/", "/usr/sbin/", "/usr/local/bin/", "/usr/local/sbin/", "/opt/homebrew/bin/"];
/// A longer run of letters is a value, not a cluster of flags.
const MAX_CLUSTER: usize = 32;

static UNDESCRIBED: LazyLock<Spec> = LazyLock::new(Spec::default);

#[derive(Clone, Debug)]
pub(crate) struct Call {
    pub words: Vec<Arg>,
    /// The program's name, without its directory and with aliases resolved.
    pub program: Arc<str>,
    /// Subcommands first.
    pub operands: Vec<Operand>,
    pub flags: Vec<Flag>,
    /// Where the command that it runs begins in `words`, and in what role.
    pub rest: Option<(usize, Role)>,
    /// Whether an unknown word stands where it could be a flag.
    pub may_hide_flags: bool,
    /// The place of the `--` that ends its flags.
    pub dashes: Option<usize>,
    /// A word that was taken for a subcommand, but may be the value of an unknown flag.
    pub doubtful_subcommand: Option<usize>,
}

#[derive(Clone, Debug)]
pub(crate) struct Operand {
    pub arg: Arg,
    pub index: usize,
    pub roles: Roles,
    /// The usual names for it, where it is an alias or a synonym.
    pub names: Vec<Arc<str>>,
    pub is_subcommand: bool,
    /// It may really be the value of an unknown flag.
    pub is_doubtful: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct Flag {
    pub name: Arc<str>,
    /// The other ways to write it, separated by spaces.
    pub spellings: Option<Arc<str>>,
    pub value: Option<Arg>,
    /// Empty if the entry lacks the flag.
    pub roles: Roles,
    /// Whether the entry has it in just this spelling.
    pub is_known: bool,
    /// Its places in the command's words.
    pub words: std::ops::Range<usize>,
}

/// The entries that describe a call.
pub(crate) struct Entries<'p> {
    pub program: &'p Spec,
    /// That of the innermost subcommand.
    pub leaf: &'p Spec,
    /// Whether the program's word surely names the program that the entry describes.
    pub is_certain: bool,
}

/// A program's word without a system directory before it.
pub(crate) fn bare_name(word: &str) -> &str {
    let bare = SYSTEM_DIRS.iter().find_map(|dir| word.strip_prefix(dir));
    bare.filter(|name| !name.contains('/')).unwrap_or(word)
}

/// Also knows `GIT.EXE` and `python3.12`, though not for certain.
fn find_loosely<'p>(name: &str, programs: &'p Programs) -> Option<Found<'p>> {
    let lower = name.to_ascii_lowercase();
    let name = lower.strip_suffix(".exe").unwrap_or(&lower);
    let unversioned = name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
    let versioned = || programs.find(unversioned).filter(|f| f.spec.kind != table::Kind::Transparent);
    programs.find(name).or_else(versioned)
}

impl Call {
    pub fn read(words: Vec<Arg>, programs: &Programs) -> (Self, Entries<'_>) {
        let word = words.first().map_or("", |word| &word.text);
        let name = text::base_name(word);
        let exact = programs.find(name);
        let is_certain = exact.is_some() && bare_name(word) == name;
        let found = exact.or_else(|| find_loosely(name, programs));
        let mut call = Self {
            words: Vec::new(),
            program: found.map_or(name, |found| found.name).into(),
            operands: Vec::new(),
            flags: Vec::new(),
            rest: None,
            may_hide_flags: false,
            dashes: None,
            doubtful_subcommand: None,
        };
        let program = found.map_or(&*UNDESCRIBED, |found| found.spec);
        let mut scan = Scan::new(&mut call, &words, program);
        if let Some((name, path)) = program.means.split_first() {
            scan.call.program = Arc::clone(name);
            scan.restart(programs.find(name).map_or(&*UNDESCRIBED, |found| found.spec), path, 0);
        }
        scan.run();
        let entries = Entries { program: scan.root, leaf: scan.leaf, is_certain };
        call.words = words;
        (call, entries)
    }

    pub fn flag(&self, name: &str) -> Option<&Flag> {
        self.flags.iter().rfind(|flag| *flag.name == *name)
    }

    pub fn has(&self, name: &str) -> bool {
        self.flag(name).is_some()
    }

    pub fn has_role(&self, role: Role) -> bool {
        self.flags.iter().any(|flag| flag.roles.has(role))
    }

    pub fn value(&self, name: &str) -> Option<&Arg> {
        self.flag(name)?.value.as_ref()
    }

    pub fn values<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a Arg> {
        self.flags.iter().filter(move |flag| *flag.name == *name).filter_map(|f| f.value.as_ref())
    }

    /// The operands that are not subcommands.
    pub fn args(&self) -> impl Iterator<Item = &Arg> {
        self.operands.iter().filter(|operand| !operand.is_subcommand).map(|operand| &operand.arg)
    }

    /// The words after the program's.
    pub fn tail(&self) -> &[Arg] {
        self.words.get(1..).unwrap_or_default()
    }

    /// The words of the command that it runs.
    pub fn inner(&self) -> &[Arg] {
        self.rest.and_then(|(start, _)| self.words.get(start..)).unwrap_or_default()
    }
}

/// One pass over the words.
struct Scan<'a, 'p> {
    call: &'a mut Call,
    words: &'a [Arg],
    next: usize,
    root: &'p Spec,
    leaf: &'p Spec,
    /// Entries above `leaf` whose flags still hold.
    parents: Vec<&'p Spec>,
    slot: usize,
    flags_ended: bool,
    /// After an interpreter's script, flags are the script's own.
    in_script: bool,
    after_unknown_flag: bool,
}

impl<'a, 'p> Scan<'a, 'p> {
    fn new(call: &'a mut Call, words: &'a [Arg], root: &'p Spec) -> Self {
        Self {
            call,
            words,
            next: 1,
            root,
            leaf: root,
            parents: Vec::new(),
            slot: 0,
            flags_ended: false,
            in_script: false,
            after_unknown_flag: false,
        }
    }

    fn run(&mut self) {
        while let (Some(word), None) = (self.words.get(self.next), self.call.rest) {
            let index = self.next;
            self.next += 1;
            let doubtful = std::mem::take(&mut self.after_unknown_flag);
            let takes_flags = !self.flags_ended && self.leaf.style != Style::None;
            if takes_flags && word.is("--") {
                self.flags_ended = true;
                self.call.dashes = Some(index);
            } else if takes_flags && word.text.starts_with('-') && word.text.len() > 1 {
                self.flag(word, index);
            } else {
                self.operand(word, index, doubtful);
                let is_own = self.call.rest.is_none();
                self.call.may_hide_flags |= is_own && takes_flags && text::may_hide_flag(&word.text);
            }
        }
        self.assign_roles();
    }

    /// Goes to the subcommand at `path`, as if that had been written.
    fn restart(&mut self, root: &'p Spec, path: &[Arc<str>], index: usize) {
        (self.root, self.leaf) = (root, root);
        self.parents.clear();
        self.call.operands.retain(|operand| !operand.is_subcommand);
        let Some(word) = self.words.get(index) else { return };
        for name in path {
            self.push(word.with(name), index, false).is_subcommand = true;
            self.enter(self.leaf.command(name).map_or(&*UNDESCRIBED, |(_, spec)| spec));
        }
    }

    fn enter(&mut self, spec: &'p Spec) {
        if self.leaf.style != Style::Leading {
            self.parents.push(self.leaf);
        }
        self.leaf = spec;
    }

    fn push(&mut self, arg: Arg, index: usize, is_doubtful: bool) -> &mut Operand {
        let (roles, names) = (Roles::default(), Vec::new());
        let operand = Operand { arg, index, roles, names, is_subcommand: false, is_doubtful };
        self.call.operands.push_mut(operand)
    }

    fn operand(&mut self, word: &Arg, index: usize, doubtful: bool) {
        if self.slot == 0 && self.leaf.has_commands() && self.subcommand(word, index, doubtful) {
            return;
        }
        let skipped = usize::from(self.call.has_role(Role::First) && self.leaf.operands.len() > 1);
        let role = self.leaf.operand(self.slot + skipped);
        if matches!(role, Role::Command | Role::Line) && !self.in_script {
            if self.root.reader == Some(Reader::Env) && (word.text.contains('=') || word.is("-")) {
                self.push(word.clone(), index, false);
                return;
            }
            // Before a `--`, what follows an unknown flag is more likely its value.
            let later = self.words.get(index..).unwrap_or_default();
            if !(doubtful && later.iter().take(MAX_CLUSTER).any(|word| word.is("--"))) {
                self.call.rest = Some((index, role));
                return;
            }
        }
        let pieces = word.text.split([',', '/']).take(MAX_CLUSTER);
        let root = self.root;
        let names = if root.has_synonyms() {
            pieces.filter_map(|piece| root.synonym(piece).cloned()).collect()
        } else {
            Vec::new()
        };
        self.push(word.clone(), index, doubtful).names = names;
        self.slot += 1;
        self.in_script |= role == Role::Script;
        self.flags_ended |= self.leaf.style == Style::Leading && !self.in_script;
    }

    /// Returns false if the word is an ordinary operand after all.
    fn subcommand(&mut self, word: &Arg, index: usize, doubtful: bool) -> bool {
        let found = self.leaf.command(&word.text);
        if doubtful && found.is_some() {
            self.call.doubtful_subcommand.get_or_insert(index);
        }
        match found {
            Some((_, spec)) if !spec.means.is_empty() => self.restart(self.root, &spec.means, index),
            Some((name, spec)) => {
                let operand = self.push(word.clone(), index, doubtful);
                operand.is_subcommand = true;
                operand.names.push(Arc::clone(name));
                self.enter(spec);
            }
            None if !self.leaf.operands.is_empty() => return false,
            // `cargo +nightly test` names a toolchain first.
            None if doubtful || word.text.starts_with('+') => {
                self.push(word.clone(), index, true);
            }
            None => {
                self.push(word.clone(), index, false).is_subcommand = true;
                self.enter(&UNDESCRIBED);
            }
        }
        true
    }

    /// Roles come last, since a later flag may take the first operand's place.
    fn assign_roles(&mut self) {
        let skipped = self.call.has_role(Role::First) || self.call.has_role(Role::Code);
        let operands = self.call.operands.iter_mut().filter(|operand| !operand.is_subcommand);
        let mut slot = usize::from(skipped);
        let mut shifted = false;
        for operand in operands {
            if operand.roles != Roles::default() {
                continue;
            }
            operand.roles = Roles::of(self.leaf.operand(slot));
            // A word that may become several fills later places too, and pushes the others along.
            shifted |= text::is_many(&operand.arg.text);
            if shifted {
                let later = self.leaf.operands.iter().skip(slot);
                operand.roles = later.fold(operand.roles, |roles, &role| roles.and(Roles::of(role)));
            }
            slot += 1;
        }
    }

    fn entries(&self) -> impl Iterator<Item = &'p Spec> {
        let all = std::iter::once(self.leaf).chain(self.parents.iter().rev().copied());
        all.take(if self.in_script { 0 } else { usize::MAX })
    }

    fn find(&self, spelling: &str) -> Option<&'p table::Flag> {
        self.entries().find_map(|spec| spec.flag(spelling))
    }

    fn abbreviated(&self, prefix: &str) -> Vec<&'p table::Flag> {
        let mut each = self.entries().map(|spec| spec.abbreviated(prefix));
        each.find(|flags| !flags.is_empty()).unwrap_or_default()
    }

    fn flag(&mut self, word: &Arg, index: usize) {
        let (spelling, attached) = match word.text.split_once('=') {
            Some((spelling, value)) => (spelling, Some(value)),
            None => (&*word.text, None),
        };
        let whole_words = self.root.style == Style::Words && !self.in_script;
        let one_dash = spelling.strip_prefix('-').filter(|rest| whole_words && rest.starts_with('-'));
        let spelling = one_dash.unwrap_or(spelling);
        let is_long = whole_words || spelling.starts_with("--");
        // `head -20`: an entry lists such counts as `-NUM`.
        let is_count = text::is_number(&word.text);
        let exact = self.find(spelling).filter(|_| is_long || spelling.len() > 2 || attached.is_none());
        if let Some(flag) = exact.or_else(|| self.find("-NUM").filter(|_| is_count)) {
            self.take(flag, true, attached, word, index);
        } else if !is_long {
            self.cluster(word, index);
        } else if let [flag] = self.abbreviated(spelling).as_slice() {
            self.take(flag, false, attached, word, index);
        } else {
            self.unknown(spelling, attached.map(|value| word.with(value)), index);
            // An ambiguous prefix may be any of them.
            let candidates: Vec<&str> = self.abbreviated(spelling).iter().map(|flag| &*flag.spellings).collect();
            if let Some(flag) = self.call.flags.last_mut() {
                flag.spellings = Some(candidates.join(" ").into());
            }
        }
    }

    fn cluster(&mut self, word: &Arg, index: usize) {
        let mut letters = word.text.get(1..).unwrap_or_default().chars();
        let mut spelling = String::with_capacity(2);
        for position in 0..MAX_CLUSTER {
            let Some(letter) = letters.next() else { return };
            let after = letters.as_str();
            spelling.clear();
            spelling.extend(['-', letter]);
            let count = || self.find("-NUM").filter(|_| letter.is_ascii_digit());
            match self.find(&spelling).or_else(count) {
                Some(flag) if flag.takes == Takes::Nothing => self.take(flag, true, None, word, index),
                Some(flag) => {
                    // Programs with subcommands read `-n=x` as `-n x`.
                    let value = after.strip_prefix('=').filter(|_| self.root.has_commands());
                    let attached = value.or(Some(after).filter(|after| !after.is_empty()));
                    return self.take(flag, true, attached, word, index);
                }
                None => {
                    let is_value = !after.starts_with(|c: char| c.is_ascii_alphanumeric());
                    let value = after.trim_start_matches('=');
                    let may_be_value = !value.is_empty() && (is_value || position == 0);
                    self.unknown(&spelling, may_be_value.then(|| word.with(value)), index);
                    if is_value {
                        self.call.may_hide_flags |= after.starts_with(text::is_mark);
                        return;
                    }
                }
            }
        }
        self.unknown("-", None, index);
        self.call.may_hide_flags = true;
    }

    fn unknown(&mut self, spelling: &str, value: Option<Arg>, index: usize) {
        self.after_unknown_flag = value.is_none();
        self.call.may_hide_flags |= !text::is_fixed(spelling);
        self.note_spill(value.as_ref(), index);
        let (name, roles) = (spelling.into(), Roles::default());
        self.call.flags.push(Flag { name, spellings: None, value, roles, is_known: false, words: index..self.next });
    }

    fn take(&mut self, flag: &table::Flag, mut is_known: bool, attached: Option<&str>, word: &Arg, index: usize) {
        let mut value = attached.map(|value| word.with(value));
        self.note_spill(value.as_ref(), index);
        let separate = match flag.takes {
            Takes::One => usize::from(value.is_none()),
            Takes::Two => 1 + usize::from(value.is_none()),
            Takes::Nothing | Takes::Attached => 0,
        };
        for next in self.words.iter().skip(self.next).take(separate) {
            value = Some(next.clone());
            is_known &= !self.may_be_risky_flag(&next.text);
            self.note_spill(Some(next), self.next);
            if text::has_wildcard(&next.text) && !flag.roles.has(Role::Selects) {
                self.push(next.clone(), self.next, true).roles = Roles::of(Role::Read);
            }
            self.next += 1;
        }
        if flag.roles.has(Role::Module) {
            self.call.rest = Some((self.next - 1, Role::Module));
        }
        self.in_script |= flag.roles.has(Role::Code) && self.leaf.style == Style::Leading;
        let names = if flag.means.is_empty() { std::slice::from_ref(&flag.name) } else { &flag.means };
        self.call.flags.extend(names.iter().map(|name| Flag {
            name: Arc::clone(name),
            spellings: Some(Arc::clone(&flag.spellings)),
            value: value.clone(),
            roles: flag.roles,
            is_known,
            words: index..self.next,
        }));
    }

    /// Subcommands and versions differ in which flags take a value, so one must not hide another.
    fn may_be_risky_flag(&self, value: &str) -> bool {
        let risky = [Role::Write, Role::Run, Role::Unsafe, Role::InPlace];
        let is_risky =
            || self.find(value.split('=').next().unwrap_or(value)).is_some_and(|flag| flag.roles.has_any(&risky));
        value.starts_with("--") && (self.root.has_commands() || is_risky())
    }

    /// An unquoted unknown value may be followed by any words at all.
    fn note_spill(&mut self, value: Option<&Arg>, index: usize) {
        if let Some(value) = value.filter(|value| text::spills(&value.text)) {
            self.call.may_hide_flags = true;
            let more = value.with(&text::SPILL.to_string());
            self.push(more, index, true).roles = Roles::of(Role::Mention);
        }
    }
}
