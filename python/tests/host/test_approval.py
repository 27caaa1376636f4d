"""The terminal approver on a real terminal, and what a session reports. features/ has the approval gate's rules."""

import io
import json
import os
import pty
import signal
import subprocess
import sys
from pathlib import Path

import pytest

import toolgate
from toolgate import ApprovalGate, DeniedError, ToolgateError, load_policy, terminal_approver

ENV = {**os.environ, "PYTHONPATH": str(Path(toolgate.__file__).parents[1])}
PROGRAM = """
import sys, toolgate
session = toolgate.load_policy("manual").session(approver=toolgate.terminal_approver(by="desk"), log=sys.argv[1])
deploy = session.wrap("deploy", lambda region: region)
for _ in range(2):
    try:
        print("RAN", deploy("eu\\x1b[2J"))
    except toolgate.DeniedError as denied:
        print("DENIED", denied.decision["code"])
"""


def at_terminal(typed, log):
    keyboard, terminal = pty.openpty()
    os.write(keyboard, typed.encode())
    try:
        return subprocess.check_output(
            [sys.executable, "-c", PROGRAM, log], stdin=terminal, env=ENV, text=True, timeout=60
        )
    finally:
        os.close(keyboard)
        os.close(terminal)


def test_a_person_approves_and_refuses(tmp_path):
    shown = at_terminal("y\nn\n", tmp_path / "log")
    assert shown.count("RAN") == shown.count("DENIED refused") == 1
    assert "\x1b" not in shown.partition("RAN")[0]
    events = [json.loads(line)["event"] for line in (tmp_path / "log").read_text().splitlines()]
    assert [event["by"] for event in events if event["event"] == "resolve"] == ["desk", "desk"]


def test_a_bad_edit_is_asked_for_again_and_the_end_of_input_refuses(tmp_path):
    shown = at_terminal('e {\ne {"region": "us"}\n\x04', tmp_path / "log")
    assert "RAN us" in shown and "DENIED refused" in shown


EXPIRING = """
import asyncio, signal, sys, toolgate
signal.signal(signal.SIGINT, signal.default_int_handler)  # A job in the background starts with it ignored.
session = toolgate.load_policy("approval: { timeout: 300ms }").session(approver=toolgate.terminal_approver())
patient = toolgate.load_policy("manual").session(approver=toolgate.terminal_approver())
async def deploy():
    return "RAN"
for gate in (session, patient):
    try:
        print(asyncio.run(gate.wrap(deploy)()))
    except toolgate.DeniedError as denied:
        print("DENIED", denied.decision["code"], flush=True)
    if gate is session:
        open(sys.argv[1]).read()
"""


def read_until(program, text):
    shown = b""
    while text not in shown:
        shown += (more := os.read(program.stdout.fileno(), 1000))
        assert more, shown
    return shown


def test_a_late_yes_does_not_answer_the_next_question_and_ctrl_c_ends_the_wait(tmp_path):
    os.mkfifo(tmp_path / "go")
    keyboard, terminal = pty.openpty()
    command = [sys.executable, "-c", EXPIRING, tmp_path / "go"]
    with subprocess.Popen(
        command, stdin=terminal, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, env=ENV
    ) as program:
        shown = read_until(program, b"DENIED")
        if b"has expired" not in shown:
            read_until(program, b"has expired")
        os.write(keyboard, b"y\n")
        assert os.read(keyboard, 10).startswith(b"y")  # The terminal has it.
        (tmp_path / "go").write_text("")
        read_until(program, b"Approve?")
        program.send_signal(signal.SIGINT)
        assert b"RAN" not in program.communicate(timeout=60)[0]
    os.close(keyboard)
    os.close(terminal)


def test_with_no_terminal_it_denies_at_once(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.StringIO("y\n"))
    with pytest.raises(DeniedError) as denied:
        load_policy("manual").session(approver=terminal_approver()).wrap("deploy", lambda: None)()
    assert denied.value.decision["code"] == "no_approver"


@pytest.mark.parametrize(
    ("callback", "approved"), [(lambda *_: True, True), (lambda *_: "no", False), (lambda: 0, False)]
)
def test_only_a_callback_that_says_true_approves(callback, approved):
    assert ApprovalGate(callback).approved("deploy", risk="high") is approved


def test_a_listener_may_use_its_session_and_may_fail(caplog):
    waiting = []
    session = load_policy("manual").session(
        on_request=lambda _: waiting.append(len(session.status()["pending"])), on_decision=lambda _: 1 / 0
    )
    assert session.send({"event": "call", "id": "1", "tool": "deploy"})["decision"] == "ask"
    assert waiting == [1]
    assert "A listener failed" in caplog.text


def test_nothing_is_allowed_while_the_log_cannot_be_written_and_its_chain_stays_whole(tmp_path):
    log = tmp_path / "logs/log.jsonl"
    with pytest.raises(ToolgateError, match="audit log cannot be written"):
        load_policy("full-auto").session(log=log)
    log.parent.mkdir()
    session = load_policy("full-auto").session(log=log)
    assert log.stat().st_mode & 0o777 == 0o600

    def call(id):
        return session.send({"event": "call", "id": id, "tool": id})["code"]

    log.parent.rename(tmp_path / "away")
    assert [call("a"), call("b")] == ["gate_error", "gate_error"]
    (tmp_path / "away").rename(log.parent)
    assert call("c") == "auto_approve"
    assert [json.loads(line)["seq"] for line in log.read_text().splitlines()] == [1, 2, 3]
