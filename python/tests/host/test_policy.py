"""Loading policies, and what goes wrong."""

import copy
import json
import pickle
import re
from pathlib import Path

import pytest

import toolgate
from toolgate import DeniedError, ToolgateError, load_policy

CHECKOUT = Path(toolgate.__file__).parents[2]
TEXT = "# Schütze\nextends: full-auto\ntools: { write: { writes: path } }\ndeny: [tool(wipe)]\n"


def verdict(policy, tool, **args):
    answer = policy.session().send({"event": "call", "id": "1", "tool": tool, "args": args})
    return f"{answer['decision']} {answer['code']}"


def fault_of(*layers):
    with pytest.raises(ToolgateError) as raised:
        load_policy(*layers)
    return raised.value


def test_a_fault_has_its_place_and_a_hint(tmp_path):
    (tmp_path / "base.yaml").write_text("name: base\ndeni: []")
    (tmp_path / "policy.yaml").write_text("extends: base.yaml")
    fault = fault_of(tmp_path / "policy.yaml")
    assert (fault.code, fault.file, fault.line, fault.column) == ("bad_policy", f"{tmp_path}/base.yaml", 2, 1)
    assert fault.hint == "Did you mean `deny`?"
    assert "line 2" in str(fault) and fault.hint in str(fault)


def test_errors_cross_between_processes():
    denied = DeniedError({"decision": "deny", "code": "refused", "reason": "No."})
    for error in (fault_of("deni: []"), denied):
        for twin in (pickle.loads(pickle.dumps(error)), copy.copy(error)):
            assert (str(twin), vars(twin)) == (str(error), vars(error))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_a_file_is_the_same_policy_however_it_was_saved(tmp_path, encoding, line_end):
    file = tmp_path / "policy.yaml"
    file.write_bytes(TEXT.replace("\n", line_end).encode(encoding))
    assert load_policy(file).profile == load_policy(file.read_bytes()).profile == load_policy(TEXT).profile


def test_a_file_that_cannot_be_used_says_why(tmp_path):
    (tmp_path / "latin.yaml").write_bytes(TEXT.encode("latin-1"))
    (tmp_path / "huge.yaml").write_text("#" * 3_000_000)
    (tmp_path / "child.yaml").write_text("name: a\nextends: gone.yaml")
    assert "Save it as UTF-8" in str(fault_of(tmp_path / "latin.yaml"))
    assert fault_of(tmp_path / "huge.yaml").code == "too_large"
    assert fault_of(tmp_path).code == fault_of(tmp_path / "gone.yaml").code == "missing_file"
    assert (fault_of(tmp_path / "child.yaml").code, fault_of(tmp_path / "child.yaml").line) == ("missing_file", 2)


def test_text_reads_no_files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "base.yaml").write_text(TEXT)
    assert fault_of("extends: base.yaml").code == "missing_file"


def test_a_mapping_is_a_policy_whose_faults_have_lines():
    assert verdict(load_policy({"deny": ["tool(größe)"]}), "größe") == "deny deny_rule"
    assert fault_of({"name": "a", "deni": []}).line == 3


def test_an_untrusted_layer_only_tightens():
    policy = load_policy("cautious", untrusted=["allow: [tool(deploy)]\ndeny: [tool(wipe)]"])
    assert [verdict(policy, "deploy"), verdict(policy, "wipe")] == ["ask risk_threshold", "deny deny_rule"]


def test_the_files_of_a_policy_are_protected_and_so_is_one_that_would_replace_its_base(tmp_path):
    (tmp_path / "base.yaml").write_text(TEXT)
    (tmp_path / "policy.yaml").write_text("extends: [developer, base.yaml]")
    policy = load_policy(tmp_path / "policy.yaml")
    for name in ("policy.yaml", "base.yaml", "developer"):
        assert verdict(policy, "write", path=str(tmp_path / name)) == "ask protected"
    assert verdict(policy, "write", path=str(tmp_path / "notes")).startswith("allow")

    (tmp_path / "developer").write_text("deny: [tool(own)]")
    assert verdict(load_policy(tmp_path / "policy.yaml"), "own") == "deny deny_rule"


def test_a_bad_event_raises_and_as_json_is_answered():
    with load_policy(TEXT).session() as session:
        with pytest.raises(ToolgateError, match="`tool`") as raised:
            session.handle({"event": "call", "id": "1"})
        assert raised.value.code == json.loads(session.handle_json("{"))["error"]["code"] == "bad_event"


def test_a_misspelt_option_is_refused():
    policy = load_policy(TEXT)
    with pytest.raises(ToolgateError, match="Did you mean `approver`"):
        policy.session(aprover=print)
    with pytest.raises(ToolgateError, match="no option `workspace`"):
        policy.restore(policy.session().snapshot(), workspace=".")


def test_none_is_an_option_that_was_left_out(tmp_path):
    (tmp_path / "notes").symlink_to(".env")
    nothing = dict.fromkeys(["approver", "log", "on_decision", "clock", "local_files", "id"])
    session = load_policy(TEXT + "use: [secrets]\nask: [write(.env)]").session(workspace=tmp_path, **nothing)
    assert session.explain("write", {"path": "notes"})["decision"]["decision"] != "allow"
    assert session.explain("write", {"path": "other"})["decision"]["decision"] == "allow"


def test_what_is_no_policy_says_what_to_pass(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert "`Path`" in fault_of("policy.yaml").hint
    assert "or a Path" in str(fault_of(None))
    assert fault_of(Path("full-auto")).code == "missing_file"
    assert fault_of({"error": 1}).code == "bad_policy"


def test_a_reply_that_ends_in_half_a_character_is_charged():
    session = load_policy(TEXT).session()
    session.send({"event": "response", "text": "Hi \ud83d", "usage": {"output_tokens": 7}})
    assert session.status()["agents"][0]["totals"]["tokens"] == 7


def test_a_session_ends_with_its_block():
    with load_policy(TEXT).session() as session:
        snapshot = session.snapshot()
    with pytest.raises(ToolgateError, match="closed"):
        session.send({"event": "turn"})
    assert load_policy(TEXT).restore(snapshot).send({"event": "turn"})["decision"] == "allow"


def test_the_package_has_the_version_of_the_others():
    version = re.search(r'^version = "(.*)"', (CHECKOUT / "python/pyproject.toml").read_text(), re.MULTILINE)[1]
    assert version == json.loads((CHECKOUT / "package.json").read_text())["version"]
