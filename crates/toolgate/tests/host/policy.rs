use std::fs;

use serde_json::json;
use toolgate::{Code, Context, Error, ErrorCode, GuardQuery, Policy, Verdict};

use crate::call;

#[test]
fn a_bad_policy_gives_its_place_and_a_hint() {
    let Err(Error::Policy(error)) = Policy::from_text("name: x\nguards:\n  max_total_cots: 1\n") else {
        panic!("it loaded");
    };
    let fault = &error.diagnostics[0];
    assert_eq!((fault.location.line, fault.location.column), (3, 3));
    assert!(fault.hint.as_ref().unwrap().contains("max_total_cost"));
}

#[test]
fn every_encoding_gives_the_same_policy() {
    let text = "description: café 🙂\nextends: cautious\n";
    let marked = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let wide = |text: &str, bytes: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(bytes).collect();
    let file = tempfile::NamedTempFile::new().unwrap();
    for bytes in [
        marked.clone().into_bytes(),
        wide(&marked, u16::to_le_bytes),
        wide(&marked, u16::to_be_bytes),
        wide(text, u16::to_le_bytes),
        wide(text, u16::to_be_bytes),
    ] {
        fs::write(&file, bytes).unwrap();
        assert_eq!(Policy::from_file(&file).unwrap().profile(), Policy::from_text(text).unwrap().profile());
    }
}

#[test]
fn a_file_that_cannot_be_read_says_why() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("policy.yaml");
    for (bytes, code, cause) in [
        (b"#\nname: caf\xe9".to_vec(), ErrorCode::BadPolicy, "line 2 is neither UTF-8 nor UTF-16"),
        (b"\xff\xfe#\0\n".to_vec(), ErrorCode::BadPolicy, "neither UTF-8 nor UTF-16"),
        (vec![b'#'; 3 << 20], ErrorCode::TooLarge, "1 MiB"),
        (b"extends: ./absent.yaml".to_vec(), ErrorCode::MissingFile, "absent.yaml"),
        (b"extends: ..".to_vec(), ErrorCode::MissingFile, "not a regular file"),
    ] {
        fs::write(&file, bytes).unwrap();
        let error = Policy::from_file(&file).unwrap_err();
        assert!(matches!(&error, Error::Policy(error) if error.code == code), "{error:?}");
        assert!(error.to_string().contains(cause), "{error}");
    }
}

#[test]
fn a_file_extends_one_beside_it_and_both_are_protected() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("base.yaml"), "{extends: full-auto, tools: {edit: {writes: path}}}").unwrap();
    fs::write(folder.path().join("policy.yaml"), "extends: base.yaml").unwrap();
    let policy = Policy::from_file(folder.path().join("policy.yaml")).unwrap();
    let workspace = Some(folder.path().display().to_string());
    let session = policy.session(Context { workspace, ..Context::default() }).unwrap();
    let code = |path| session.decide(call(path, "edit", json!({ "path": path }))).code;
    assert_eq!(
        ["policy.yaml", "base.yaml", "notes.md"].map(code),
        [Code::Protected, Code::Protected, Code::AutoApprove]
    );
}

#[test]
fn text_reads_no_files() {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, "extends: full-auto").unwrap();
    let error = Policy::from_value(&json!({ "extends": file.path() })).unwrap_err();
    assert_eq!(error.code(), ErrorCode::MissingFile);
}

#[test]
fn an_untrusted_layer_only_tightens() {
    let builder = Policy::builder().layer("cautious").text("project", "{allow: [tool(a)], deny: [tool(b)]}");
    let verdicts = |mut builder: toolgate::PolicyBuilder| {
        let session = builder.load().unwrap().session(Context::default()).unwrap();
        ["a", "b"].map(|tool| session.decide(call(tool, tool, json!({}))).decision)
    };
    assert_eq!(verdicts(builder.clone().layer("project")), [Verdict::Allow, Verdict::Deny]);
    assert_eq!(verdicts(builder.untrusted_layer("project")), [Verdict::Ask, Verdict::Deny]);
}

#[test]
fn a_cost_that_is_no_number_is_refused() {
    let policy = Policy::from_text("guards: { max_total_cost: 1 }").unwrap();
    for cost in [f64::NAN, f64::INFINITY] {
        let query = GuardQuery { tool: "t".into(), cost_so_far: Some(cost), ..GuardQuery::default() };
        assert_eq!(policy.check_guard(query).unwrap_err().code(), ErrorCode::BadArgument);
    }
}

#[test]
fn a_file_called_developer_is_found_by_each_spelling_of_its_folder() {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in [("a.yaml", "extends: developer"), ("b.yaml", "extends: developer"), ("developer", "{}")] {
        std::fs::write(folder.path().join(name), text).unwrap();
    }
    let mut layers = Policy::builder().layer(folder.path().join("./a.yaml")).layer(folder.path().join("b.yaml"));
    layers.load().unwrap();
    assert_eq!(layers.source().files.keys().filter(|name| name.ends_with("developer")).count(), 2);
}
