//! An entry, checked and arranged for look-up.

use std::sync::Arc;

use super::entry::{self, Kind, Otherwise, Prints, Program, Reader, Role, Style};

/// See [`Program`] for the meaning of the fields.
#[derive(Debug, Default)]
pub(crate) struct Spec {
    pub kind: Kind,
    pub means: Vec<Arc<str>>,
    pub style: Style,
    pub operands: Vec<Role>,
    pub otherwise: Otherwise,
    pub recursive: bool,
    pub prints: Prints,
    pub builtin: bool,
    pub hides_status: bool,
    pub repeats: bool,
    pub elsewhere: bool,
    pub packages: bool,
    pub reader: Option<Reader>,
    /// Every role that one of its flags has.
    pub flag_roles: Roles,
    flags: Vec<Flag>,
    /// Each spelling and its place in `flags`, sorted.
    spellings: Vec<(Arc<str>, usize)>,
    synonyms: Vec<Vec<Arc<str>>>,
    commands: Vec<Subcommand>,
}

#[derive(Debug)]
struct Subcommand {
    name: Arc<str>,
    canonical: Arc<str>,
    spec: Arc<Spec>,
}

#[derive(Debug)]
pub(crate) struct Flag {
    /// Its first spelling, by which the others go.
    pub name: Arc<str>,
    /// All its spellings, separated by spaces.
    pub spellings: Arc<str>,
    pub takes: Takes,
    pub roles: Roles,
    /// The flags that it stands for, if it is a shorthand.
    pub means: Vec<Arc<str>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Takes {
    Nothing,
    Attached,
    One,
    Two,
}

/// A set of roles.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Roles(u32);

impl Roles {
    pub fn of(role: Role) -> Self {
        Self(1 << role as u32)
    }

    pub fn has(self, role: Role) -> bool {
        self.0 & Self::of(role).0 != 0
    }

    pub fn has_any(self, roles: &[Role]) -> bool {
        roles.iter().any(|&role| self.has(role))
    }

    pub fn and(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl Spec {
    pub fn compile(program: &Program) -> Result<Self, String> {
        let words = |text: &str| text.split_whitespace().map(Arc::from).collect::<Vec<_>>();
        let mut spec = Self {
            kind: program.kind,
            means: words(&program.means),
            style: program.style,
            operands: program.operands.clone(),
            otherwise: program.otherwise,
            recursive: program.recursive,
            prints: program.prints,
            builtin: program.builtin,
            hides_status: program.hides_status,
            repeats: program.repeats,
            elsewhere: program.elsewhere,
            packages: program.packages,
            reader: program.reader,
            synonyms: program.synonyms.split_terminator(',').map(words).collect(),
            ..Self::default()
        };
        if spec.operands.iter().any(|&role| only_for_flags(role)) {
            return Err("`operands` holds a role that only a flag can have".into());
        }
        for (role, flags) in &program.flags {
            for flag in flags.split(',').map(str::trim).filter(|flag| !flag.is_empty()) {
                spec.add_flag(flag, *role)?;
            }
        }
        for (shorthand, meaning) in &program.shorthands {
            let place =
                |spelling: &str| spec.place(spelling).ok_or_else(|| format!("`{spelling}` is not among the flags"));
            let places = meaning.split_whitespace().map(place).collect::<Result<Vec<_>, _>>()?;
            let own = place(shorthand)?;
            let means = places.iter().filter_map(|&at| spec.flags.get(at));
            let means = means.map(|flag| Arc::clone(&flag.name)).collect();
            if let Some(flag) = spec.flags.get_mut(own) {
                flag.means = means;
            }
        }
        for (key, command) in &program.commands {
            let compiled = Arc::new(Self::compile(command).map_err(|why| format!("`{key}`: {why}"))?);
            for (name, canonical) in entry::names(key, command) {
                if spec.command(name).is_some() {
                    return Err(format!("the subcommand `{name}` is described twice"));
                }
                let (name, canonical) = (name.into(), canonical.into());
                spec.commands.push(Subcommand { name, canonical, spec: Arc::clone(&compiled) });
            }
        }
        Ok(spec)
    }

    /// A flag that is listed under a second role gains that role.
    fn add_flag(&mut self, text: &str, role: Role) -> Result<(), String> {
        let endings = [("==", Takes::Two), ("=", Takes::One), ("?", Takes::Attached)];
        let (spellings, takes) = endings
            .into_iter()
            .find_map(|(ending, takes)| Some((text.strip_suffix(ending)?, takes)))
            .unwrap_or((text, Takes::Nothing));
        let malformed = |s: &str| !s.starts_with('-') || s.len() < 2 || s.contains(['=', '?']);
        let first = spellings.split_whitespace().next().unwrap_or_default();
        if malformed(first) || spellings.split_whitespace().any(malformed) {
            return Err(format!("`{text}` is not a flag; write them as `-v, -o --output=`"));
        }
        if matches!(role, Role::Command | Role::Line) {
            return Err(format!("`{text}` has a role that only an operand can have; try `run`"));
        }
        if takes == Takes::Nothing && needs_value(role) {
            return Err(format!("`{text}` needs a value for its role; write `{text}=`"));
        }
        let place = self.place(first).unwrap_or(self.flags.len());
        let roles = Roles::of(role);
        self.flag_roles = self.flag_roles.and(roles);
        match self.flags.get_mut(place) {
            Some(flag) if flag.takes == takes => {
                flag.roles = flag.roles.and(roles);
                if spellings.len() > flag.spellings.len() {
                    flag.spellings = spellings.into();
                }
            }
            Some(_) => return Err(format!("`{first}` is listed with and without a value")),
            None => self.flags.push(Flag {
                name: first.into(),
                spellings: spellings.into(),
                takes,
                roles,
                means: Vec::new(),
            }),
        }
        for spelling in spellings.split_whitespace() {
            match self.search(spelling) {
                Err(at) => self.spellings.insert(at, (spelling.into(), place)),
                Ok(_) if self.place(spelling) == Some(place) => {}
                Ok(_) => return Err(format!("`{spelling}` spells two different flags")),
            }
        }
        Ok(())
    }

    fn search(&self, spelling: &str) -> Result<usize, usize> {
        self.spellings.binary_search_by(|(known, _)| known.bytes().cmp(spelling.bytes()))
    }

    fn place(&self, spelling: &str) -> Option<usize> {
        Some(self.spellings.get(self.search(spelling).ok()?)?.1)
    }

    pub fn flag(&self, spelling: &str) -> Option<&Flag> {
        self.flags.get(self.place(spelling)?)
    }

    /// The flags that `prefix` abbreviates.
    pub fn abbreviated(&self, prefix: &str) -> Vec<&Flag> {
        let later = self.spellings.iter().skip(self.search(prefix).unwrap_or_else(|at| at));
        let mut places: Vec<usize> = later.take_while(|(s, _)| s.starts_with(prefix)).map(|row| row.1).collect();
        places.dedup();
        places.into_iter().filter_map(|place| self.flags.get(place)).collect()
    }

    pub fn has_commands(&self) -> bool {
        !self.commands.is_empty()
    }

    pub fn command(&self, name: &str) -> Option<(&Arc<str>, &Spec)> {
        let found = self.commands.iter().find(|command| *command.name == *name)?;
        Some((&found.canonical, &found.spec))
    }

    pub fn has_synonyms(&self) -> bool {
        !self.synonyms.is_empty()
    }

    pub fn synonym(&self, word: &str) -> Option<&Arc<str>> {
        self.synonyms.iter().find(|group| group.iter().any(|name| **name == *word))?.first()
    }

    /// The role of the operand at `slot`.
    pub fn operand(&self, slot: usize) -> Role {
        self.operands.get(slot).or(self.operands.last()).copied().unwrap_or(Role::Mention)
    }
}

fn only_for_flags(role: Role) -> bool {
    use Role::{Filter, First, InPlace, Lists, Module, Query, Recursive};
    matches!(role, Module | Recursive | InPlace | Query | First | Filter | Lists)
}

fn needs_value(role: Role) -> bool {
    let optional = matches!(role, Role::Plain | Role::Text | Role::Unsafe | Role::Code);
    role == Role::Module || !(optional || only_for_flags(role))
}
