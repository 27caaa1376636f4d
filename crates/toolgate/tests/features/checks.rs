use cucumber::gherkin::Step;
use cucumber::{given, then};
use serde_json::{Value, json};

use crate::{Text, World};

fn at<'a>(value: &'a Value, path: &str) -> &'a Value {
    path.split('.').fold(value, |value, key| &value[key])
}

#[given(regex = r#"^`([\w.]+)` is (true|false|null|[\d.]+|["\[{].*)$"#)]
#[then(regex = r#"^`([\w.]+)` is (true|false|null|[\d.]+|["\[{].*)$"#)]
fn is(world: &mut World, path: String, expected: Value) {
    assert!(path.starts_with("error") || world.answer["error"].is_null(), "{world:?}");
    assert_eq!(at(&world.answer, &path), &expected, "`{path}` of {world:?}");
}

#[given(regex = r#"^`([\w.]+)` (contains|lacks|begins with) (".*")$"#)]
#[then(regex = r#"^`([\w.]+)` (contains|lacks|begins with) (".*")$"#)]
fn holds(world: &mut World, path: String, test: String, part: Text) {
    let text = at(&world.answer, &path).as_str().unwrap_or_else(|| panic!("no `{path}` in {world:?}"));
    let holds = match test.as_str() {
        "contains" => text.contains(&part.0),
        "lacks" => !text.contains(&part.0),
        _ => text.starts_with(&part.0),
    };
    assert!(holds, "`{path}` is {text:?}");
}

#[then(regex = r"^`([\w.]+)` is (\d+) short of the policy's `([\w.]+)`$")]
fn is_short(world: &mut World, path: String, margin: i64, setting: String) {
    let setting = at(&json!(world.policy().profile()), &setting).as_i64().unwrap();
    assert_eq!(setting - at(&world.answer, &path).as_i64().unwrap(), margin);
}

#[then("the figures are:")]
fn figures(world: &mut World, step: &Step) {
    let [paths, values] = step.table().unwrap().rows.as_slice() else { panic!("expected one row") };
    for (path, value) in paths.iter().zip(values) {
        is(world, path.clone(), value.parse().unwrap());
    }
}

#[then(regex = r#"^it fails with (".*")$"#)]
fn fails(world: &mut World, code: Value) {
    is(world, "error.code".into(), code);
}
