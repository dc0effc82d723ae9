"""`gbdsl lint` and `gbdsl path`, as an author runs them."""

import json
import shlex
from pathlib import Path

import pytest
from click.testing import CliRunner
from helpers import run_gbdsl

from gbdsl.cli import gbdsl
from gbdsl.runtime.values import SettingError

CASES = Path(__file__).parent / "cases"

BASE = """game "Base"
option fare = 1
stat coins = 2
include "parts/two.gb"
stage one:
  choose:
    "Pay" if coins >= fare -> two
    "Swim" if coins > 2: end wet
"""
CHAPTER = "stage two:\n  win across\n"


def run(*arguments):
    return CliRunner().invoke(gbdsl, list(map(str, arguments)), standalone_mode=False)


def found(*arguments):
    return [
        (Path(each["file"]).name, each["code"])
        for each in json.loads(run("lint", "--json", *arguments).stdout)["diagnostics"]
    ]


@pytest.fixture
def shelf(tmp_path):
    (tmp_path / "parts").mkdir()
    (tmp_path / "base.gb").write_text(BASE)
    (tmp_path / "parts" / "two.gb").write_text(CHAPTER)
    return tmp_path


def test_a_folder_is_its_games_without_their_chapters_and_libraries(shelf):
    (shelf / "rules.gb").write_text('rule rest:\n  say "Ah."\n')
    assert found(shelf) == [("base.gb", "never-offered")]
    assert "1 warning. " in run("lint", shelf).stdout


def test_a_stray_file_with_stages_is_not_passed_over(shelf):
    (shelf / "stray.gb").write_text("stage lost:\n  end lost\n")
    assert "stray.gb" in dict(found(shelf))


def test_a_fault_that_variants_share_is_told_once(shelf):
    (shelf / "parts" / "two.gb").write_text("stage two:\n  > To be written.\n")
    (shelf / "variant.gb").write_text('extends "base.gb"\ngame "Variant"\n')
    assert found(shelf).count(("two.gb", "dead-end")) == 1
    assert "in 2 games" in run("lint", shelf).stdout


def test_a_variant_is_not_blamed_for_what_it_stops_using(shelf):
    (shelf / "rich.gb").write_text('extends "base.gb"\ngame "Rich"\noverride stat coins = 1\n')
    assert found(shelf / "rich.gb") == []


def test_a_folder_with_no_game_is_an_error(tmp_path):
    assert "no `.gb` file" in str(run("lint", tmp_path).exception)


def test_only_strict_fails_on_a_warning(shelf):
    assert run("lint", shelf).return_value == 0
    assert run("lint", shelf, "--strict").return_value == 1
    assert run("lint", shelf, "--strict", "--quick").return_value == 0


def test_an_option_is_set_in_the_games_that_have_it(shelf):
    (shelf / "other.gb").write_text('game "Other"\nstage a: win b\n')
    assert ("base.gb", "no-choice") in found(shelf, "--set", "fare=3")
    assert isinstance(run("lint", shelf, "--set", "fair=3").exception, SettingError)


def test_the_command_in_a_hint_replays_the_fault(shelf):
    (shelf / "base.gb").write_text(BASE.replace("stage one:", "stage one:\n  coins -= d2 - 1"))
    report = json.loads(run("lint", shelf, "--json", "--set", "fare=2").stdout)
    (fault,) = [each for each in report["diagnostics"] if each["code"] == "no-choice"]

    played = run_gbdsl(*shlex.split(fault["hint"].partition("To see it: gbdsl ")[2]))

    assert played.returncode == 1
    assert "no-choice" in played.stderr


def test_annotations_are_one_escaped_line_each(tmp_path):
    path = tmp_path / "a,b.gb"
    path.write_text('game "T"\nstage a:\n  chance 50%: win w\n')
    annotation, _summary = run("lint", path, "--github").stdout.splitlines()
    assert annotation.startswith("::error file=")
    assert "a%2Cb.gb,line=2,col=7,title=dead-end::" in annotation
    assert "%0A  a: the 50%25 chance fails%0A" in annotation


def test_path_shows_a_way_and_how_to_play_it():
    done = run("path", CASES / "clean_thirty_lucky_rolls.gb", "Summit")
    assert done.return_value == 0
    assert 'climb: roll 20 on d20, choose "Keep climbing" (29 times)' in done.stdout
    assert "gbdsl play" in done.stdout


def test_path_says_why_there_is_none():
    done = run("path", CASES / "locked_vault.gb", "vault")
    assert done.return_value == 1
    assert "`key` is gained only in `vault`" in done.stdout


def test_path_takes_endings_settings_and_a_start():
    def way(*arguments):
        return json.loads(
            run("path", CASES / "locked_vault.gb", "rich", "--json", *arguments).stdout
        )

    assert way()["reachable"] is False
    assert way("--set", "key=true")["witness"] == ['hall: choose "Open the vault"', "vault"]
    assert way("--start", "vault")["replay"]["start"] == "vault"
    assert way("--max-states", "1")["reachable"] is None


def test_path_gives_up_where_the_player_would(tmp_path):
    rules = "".join(f"rule r{n}: do r{n + 1}; do r{n + 1}\n" for n in range(40))
    path = tmp_path / "doubling.gb"
    path.write_text(f'game "T"\n{rules}rule r40:\n  > Tick.\nstage a: do r0; end done\n')
    assert (
        json.loads(run("path", path, "done", "--json", "--max-states", 20_000).stdout)["reachable"]
        is None
    )


def test_path_suggests_the_name_that_was_meant():
    assert "Did you mean `vault`?" in str(run("path", CASES / "locked_vault.gb", "valt").exception)
