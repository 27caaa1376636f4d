"""The compiled module on disk. Each case is a new process with a home folder of its own."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import toolgate

USUAL = ".local/share/toolgate/compiled"
PROGRAM = """
import sys, toolgate
session = toolgate.load_policy("{extends: full-auto, tools: {bash: {runs: command}}}").session()
for command in ["ls", *sys.argv[1:]]:
    print(session.send({"event": "call", "id": command, "tool": "bash", "args": {"command": command}})["code"])
"""


def start(home, *commands, **variables):
    """The codes of the commands' decisions, and any warning."""
    env = {"HOME": str(home), "PYTHONPATH": str(Path(toolgate.__file__).parents[1]), **variables}
    done = subprocess.run(
        [sys.executable, "-c", PROGRAM, *commands], env=env, capture_output=True, text=True, check=True
    )
    first, *codes = done.stdout.split()
    assert first == "auto_approve"
    return codes, done.stderr


def code_in(folder):
    return [file for file in folder.rglob("*") if file.is_file() and file.stat().st_size > 100_000]


@pytest.fixture(scope="module")
def first_home(tmp_path_factory):
    home = tmp_path_factory.mktemp("home")
    assert start(home) == ([], "")
    return home


@pytest.fixture
def home(first_home, tmp_path):
    return shutil.copytree(first_home, tmp_path / "hôme 'x\"")


def test_a_second_process_uses_what_the_first_compiled(home):
    [code] = code_in(home / USUAL)
    before = code.stat()
    assert start(home) == ([], "")
    assert (code_in(home), code.stat().st_ino, code.stat().st_mtime_ns) == ([code], before.st_ino, before.st_mtime_ns)
    assert (home / USUAL).stat().st_mode & 0o777 == 0o700


def test_an_agent_has_to_ask_to_write_there_even_under_full_auto(home):
    writes = [f"cp x ~/{USUAL}/y", "rm -r ~/.local/share/toolgate", "cd ~/.local/share && tar xf x -C toolgate"]
    assert start(home, *writes, "cp x ~/.local/share/other")[0] == ["protected"] * 3 + ["auto_approve"]


def test_a_file_that_is_cut_short_is_compiled_again(home):
    [code] = code_in(home)
    size = code.stat().st_size
    os.truncate(code, size // 2)
    assert start(home) == ([], "")
    assert code.stat().st_size > size // 2


def test_a_folder_that_others_can_enter_is_not_used(tmp_path):
    (tmp_path / USUAL).mkdir(parents=True)
    (tmp_path / USUAL).chmod(0o777)
    assert "not this user's alone" in start(tmp_path)[1]
    assert code_in(tmp_path) == []


def test_with_nowhere_to_write_it_says_so_and_decides(tmp_path):
    (tmp_path / "file").touch()
    assert "not cached" in start(tmp_path / "file")[1]


def test_a_folder_of_your_own_is_protected_and_keeps_its_other_files(tmp_path):
    (tmp_path / "own").mkdir()
    (tmp_path / "own/notes").touch()
    assert start(tmp_path, f"cp x {tmp_path}/own/compiled/y", TOOLGATE_CACHE="~/own") == (
        ["protected"],
        "",
    )
    assert len(code_in(tmp_path / "own")) == len(code_in(tmp_path)) == 1
    assert (tmp_path / "own/notes").exists()


def test_it_can_be_switched_off(tmp_path):
    assert start(tmp_path, TOOLGATE_CACHE="off") == ([], "")
    assert list(tmp_path.iterdir()) == []
