//! Profiles by name: the built-ins, and those that a host adds.

use toolgate_protocol::{
    Error, ErrorCode, PolicySource, ProfileChoice, Receipt, RegistryAction, Reply, YIELDING_PROFILE,
};

use toolgate_decider::Policy;
use toolgate_decider::fleet::NamedProfiles;
use toolgate_decider::policy::shipped::PROFILES;
use toolgate_decider::render::errors;
use toolgate_decider::session::ask_guards;
use toolgate_decider::text::quote;

/// What applies when nothing names a profile: the one that asks for everything.
const FALLBACK: &str = "manual";
/// What a text is called until its own name has been read. No profile can be.
const UNNAMED: &str = "the profile";

#[derive(Clone, Default)]
pub struct Registry(pub NamedProfiles);

#[derive(Clone, Copy, PartialEq)]
enum Put {
    Create,
    Update,
}

fn invalid(message: String) -> Error {
    Error::new(ErrorCode::Validation, message)
}

impl Registry {
    #[inline(never)]
    pub fn act(&mut self, action: RegistryAction) -> Result<Reply, Error> {
        let done = |()| Reply::Done(Receipt::default());
        let profile = |policy: Policy| Reply::Profile(policy.profile());
        match action {
            RegistryAction::Create { text } => self.put(text, Put::Create).map(profile),
            RegistryAction::Update { text } => self.put(text, Put::Update).map(profile),
            RegistryAction::Delete { name } => self.delete(&name).map(done),
            RegistryAction::Get { name } => self.load(&name).map(profile),
            RegistryAction::Source { name } => self.source(&name).map(Reply::Source),
            RegistryAction::List {} => {
                self.load_all().map(|all| Reply::Profiles(all.iter().map(Policy::profile).collect()))
            }
            RegistryAction::SetDefault { name } => self.set_default(name).map(done),
            RegistryAction::Effective(choice) => self.load(self.choose(&choice)).map(profile),
            RegistryAction::Guard { name, query } => ask_guards(&self.load(&name)?, &query).map(Reply::Guard),
            _ => Err(errors::unknown_request()),
        }
    }

    fn names(&self) -> Vec<&str> {
        let built_in = PROFILES.names().into_iter().filter(|name| !self.0.texts.contains_key(*name));
        built_in.chain(self.0.texts.keys().map(String::as_str)).collect()
    }

    fn check_known(&self, name: &str) -> Result<(), Error> {
        if name.is_empty() {
            return Err(invalid("The profile's name is empty.".into()));
        }
        if !self.names().contains(&name) {
            let message =
                format!("No profile is called `{}`. The known ones are: {}.", quote(name), self.names().join(", "));
            return Err(Error::new(ErrorCode::UnknownProfile, message));
        }
        Ok(())
    }

    /// The profile's own text, and those of the profiles that it extends.
    fn source(&self, name: &str) -> Result<PolicySource, Error> {
        self.check_known(name)?;
        Ok(self.0.source(name))
    }

    fn load(&self, name: &str) -> Result<Policy, Error> {
        // A registry reads no files, so a base that it lacks is the profile's own fault.
        Policy::load(&self.source(name)?).map_err(|error| Error { code: ErrorCode::BadPolicy, file: None, ..error })
    }

    fn load_all(&self) -> Result<Vec<Policy>, Error> {
        self.names().into_iter().map(|name| self.load(name)).collect()
    }

    fn put(&mut self, text: String, put: Put) -> Result<Policy, Error> {
        let mut trial = self.clone();
        trial.0.texts.insert(UNNAMED.into(), text.clone());
        let name =
            trial.load(UNNAMED)?.name.ok_or_else(|| invalid("A profile in a registry needs a `name`.".into()))?;
        if put == Put::Update {
            self.check_changeable(&name)?;
        } else if self.0.texts.contains_key(&name) || (PROFILES.get(&name).is_some() && name != YIELDING_PROFILE) {
            return Err(invalid(format!("A profile called `{name}` already exists.")));
        }
        trial.0.texts.remove(UNNAMED);
        trial.0.texts.insert(name.clone(), text);
        let policy = trial.load(&name)?;
        *self = trial;
        Ok(policy)
    }

    fn delete(&mut self, name: &str) -> Result<(), Error> {
        self.check_changeable(name)?;
        let mut trial = self.clone();
        trial.0.texts.remove(name);
        trial.0.default.take_if(|default| default == name);
        let extends_it =
            |heir: &&String| self.load(heir).is_ok_and(|it| it.files.0.iter().any(|file| file.name == name));
        if let Some(heir) = trial.0.texts.keys().find(extends_it) {
            return Err(invalid(format!("`{name}` cannot be deleted while `{heir}` extends it.")));
        }
        *self = trial;
        Ok(())
    }

    fn check_changeable(&self, name: &str) -> Result<(), Error> {
        if PROFILES.get(name).is_some() && !self.0.texts.contains_key(name) {
            return Err(invalid(format!("`{name}` is a built-in profile, which cannot be changed or deleted.")));
        }
        self.check_known(name)
    }

    fn set_default(&mut self, name: Option<String>) -> Result<(), Error> {
        if let Some(name) = &name {
            self.check_known(name)?;
        }
        self.0.default = name;
        Ok(())
    }

    fn choose<'a>(&'a self, choice: &'a ProfileChoice) -> &'a str {
        let places = [&choice.plan, &choice.action, &choice.project, &self.0.default, &choice.environment];
        places.into_iter().flatten().find(|name| !name.is_empty()).map_or(FALLBACK, String::as_str)
    }
}
