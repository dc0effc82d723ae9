"""`gbdsl odds` and `gbdsl simulate`, as an author runs them."""

import json
import subprocess
import sys

import pytest
from click.testing import CliRunner
from helpers import needs, run_gbdsl

from gbdsl.cli import odds, simulate


def printed(command, *arguments):
    result = CliRunner().invoke(command, arguments, catch_exceptions=False)
    assert result.exit_code == 0
    return result.stdout


def test_odds_for_people():
    lines = printed(odds.command, "toll_bridge").splitlines()
    assert lines[0] == "The Toll Bridge: exact odds with random play"
    assert lines[3].split()[:2] == ["home", "92.43%"]
    assert lines[3].count("█") == 27
    assert "On average a game takes 3.63 stages and 1.20 choices." in lines


def test_odds_as_json_with_settings():
    arguments = "toll_bridge", "--json", "--start", "gate", "--set", "gold=0", "--policy", "best"
    result = json.loads(printed(odds.command, *arguments))
    assert result["visits"]["camp"] == 0 and result["unseen_stages"] == ["camp"]
    # The current takes two waders in three, and 2d4 is 6 or more three times in eight.
    assert result["endings"]["drowned"] == pytest.approx(1 / 4)


def test_simulate_for_people_and_as_json():
    arguments = "craps", "-n", "5000", "--seed", "3"
    result = json.loads(printed(simulate.command, *arguments, "--json"))
    low, high = result["intervals"]["wins"]["p1"]
    assert (result["games"], result["seed"], result["cut_off"]) == (5000, 3, 0)
    assert low < 244 / 495 < high

    text = printed(simulate.command, *arguments)
    assert f"{result['wins']['p1']:.2%}" in text and "Length in stages" in text


def test_a_small_chance_never_shows_as_none():
    assert [odds.percent(x) for x in (0, 1e-30, 1 - 1e-9, 1)] == [
        "0.00%",
        "<0.01%",
        ">99.99%",
        "100.00%",
    ]


def test_past_the_budget_the_exit_status_is_one():
    done = run_gbdsl("odds", "slugfest", "--json", "--max-states", 1000)
    assert (done.returncode, json.loads(done.stdout)["code"]) == (1, "too-large")


@pytest.mark.parametrize("command", ["odds", "simulate"])
def test_it_works_with_little_address_space_and_in_an_ascii_locale(command):
    needs(sys.platform == "linux", "only Linux holds a process to `ulimit -v`")
    script = f'ulimit -v 4000000; PYTHONIOENCODING=ascii "$0" -m gbdsl {command} slugfest'
    done = subprocess.run(["sh", "-c", script, sys.executable], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert " 54." in done.stdout or " 55." in done.stdout
