"""The Python host's side of the parity suite. Each line of input is a job in JSON, and gets a line of output."""

import json
import sys
from pathlib import Path

from toolgate import DeniedError, load_policy


def handle(policy, events, snapshot=None):
    """The answers' bytes, in Latin-1, and the snapshot after them."""
    loaded = load_policy(policy)
    with loaded.session() if snapshot is None else loaded.restore(snapshot) as session:
        answers = [session.handle_json(event).encode().decode("latin-1") for event in events]
        return {"answers": answers, "snapshot": session.snapshot()}


def send(policy, workspace, commands):
    """The decision on each command, with the disk as it is."""
    loaded = load_policy(policy)
    calls = [{"event": "call", "id": "1", "tool": "bash", "args": {"command": command}} for command in commands]
    return [loaded.session(workspace=workspace).send(call) for call in calls]


def wrap(policy, workspace, log, cases):
    """What a wrapped shell gives for each command and its approver's answer: its arguments, or a denial's code."""
    answers = []
    session = load_policy(Path(policy)).session(
        id="parity", workspace=workspace, log=log, approver=lambda _: answers[-1]
    )
    bash = session.wrap("bash", lambda **args: args)
    outcomes = []
    for command, answer, *_ in cases:
        answers.append(answer)
        try:
            outcomes.append(bash(command=command))
        except DeniedError as denied:
            outcomes.append(denied.decision["code"])
    return outcomes


for line in sys.stdin.buffer:
    print(json.dumps({"handle": handle, "send": send, "wrap": wrap}[sys.argv[1]](**json.loads(line))))
