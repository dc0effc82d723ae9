"""A program that was written against a release gives the same results in every later one."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

FOLDER = Path(__file__).with_name("release_1")
# These tell how the engine got its answer, and so follow the engine.
MAY_CHANGE = {"states", "error_bound", "message", "hint"}


def assert_keeps(then, now, place):
    """Later releases may add fields."""
    if isinstance(then, dict):
        assert then.keys() <= now.keys(), place
        for key in then.keys() - MAY_CHANGE:
            assert_keeps(then[key], now[key], f"{place} / {key}")
    elif isinstance(then, list):
        assert len(then) == len(now), place
        for position, pair in enumerate(zip(then, now, strict=True)):
            assert_keeps(*pair, f"{place} / {position}")
    else:
        assert now == (pytest.approx(then) if isinstance(then, float) else then), place


def test_a_program_for_release_1(tmp_path):
    command = [sys.executable, FOLDER / "program.py"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert_keeps(json.loads((FOLDER / "found.json").read_text()), json.loads(done.stdout), "")
