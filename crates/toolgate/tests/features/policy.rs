//! Steps on policies, guards and the registry.

use cucumber::{given, when};
use serde_json::{Value, from_value, json};
use toolgate::{GuardQuery, GuardResult, Policy, Registry, Result};

use crate::{Text, World};

#[given(regex = "^the policy `(.*)`$")]
fn policy(world: &mut World, text: String) {
    world.policy_text = text;
}

#[when(regex = "^the policy is loaded from (.*)$")]
fn load(world: &mut World, source: String) {
    let text = &world.policy_text.clone();
    let loaded = match source.as_str() {
        "YAML text" => Policy::from_text(text),
        "a YAML file" => {
            let file = tempfile::NamedTempFile::new().unwrap();
            std::fs::write(&file, text).unwrap();
            Policy::from_file(&file)
        }
        "the registry" => {
            let registry = registry(world);
            registry.create(text).and_then(|profile| registry.policy(&profile.name.unwrap()))
        }
        "a plain object" => Policy::from_value(&text.parse().unwrap()),
        _ => panic!("unknown source"),
    };
    world.policy = loaded.as_ref().ok().cloned();
    world.answered(loaded.map(|policy| policy.profile().clone()));
}

#[when(regex = "^the guards check (.*)$")]
fn check(world: &mut World, query: Value) {
    let result = world.policy().check_guard(from_value(query).unwrap());
    world.answered(result);
}

#[when("a result is built by hand as allowed")]
fn allowed(world: &mut World) {
    world.answered(Ok(GuardResult::allowed()));
}

#[when(regex = r#"^a result is built by hand as blocked by (".*")$"#)]
fn blocked(world: &mut World, reason: Text) {
    world.answered(Ok(GuardResult::blocked(reason.0)));
}

fn registry(world: &mut World) -> &Registry {
    world.registry.get_or_insert_with(|| Registry::new().unwrap())
}

fn ask<T: serde::Serialize>(world: &mut World, action: impl FnOnce(&Registry) -> Result<T>) {
    let answer = action(registry(world));
    world.answered(answer);
}

#[given(regex = r#"^TOOLGATE_PROFILE is (".*")$"#)]
fn environment(world: &mut World, name: Text) {
    world.environment = Some(name.0);
}

#[given(regex = "^the registry (creates|updates) `(.*)`$")]
#[when(regex = "^the registry (creates|updates) `(.*)`$")]
fn write(world: &mut World, action: String, text: String) {
    let write = if action == "creates" { Registry::create } else { Registry::update };
    ask(world, |registry| write(registry, &text));
}

#[when(regex = r#"^the registry gets (".*")$"#)]
fn get(world: &mut World, name: Text) {
    ask(world, |registry| registry.get(&name.0));
}

#[when(regex = r#"^the registry deletes (".*")$"#)]
fn delete(world: &mut World, name: Text) {
    ask(world, |registry| registry.delete(&name.0).map(|()| json!({})));
}

#[given(regex = r#"^the registry defaults to (".*")$"#)]
fn default(world: &mut World, name: Text) {
    ask(world, |registry| registry.set_default(Some(&name.0)).map(|()| json!({})));
}

#[when("the registry lists its profiles")]
fn list(world: &mut World) {
    ask(world, |registry| {
        Ok(json!({ "names": Vec::from_iter(registry.list()?.into_iter().map(|profile| profile.name)) }))
    });
}

#[when(regex = "^the registry picks a profile for (.*)$")]
fn pick(world: &mut World, choice: Value) {
    // SAFETY: every step runs on the main thread, and no other thread reads the environment.
    #[expect(unsafe_code, reason = "the host itself has to read the variable")]
    unsafe {
        match &world.environment {
            Some(name) => std::env::set_var("TOOLGATE_PROFILE", name),
            None => std::env::remove_var("TOOLGATE_PROFILE"),
        }
    }
    ask(world, |registry| registry.effective(from_value(choice).unwrap()));
}

#[when(regex = r#"^the registry checks (".*") under (".*")$"#)]
fn evaluate(world: &mut World, tool: Text, name: Text) {
    let query = GuardQuery { tool: tool.0, ..GuardQuery::default() };
    ask(world, |registry| registry.evaluate_guard(&name.0, query));
}
